"""Hosts the treatment, recurrence and microwave panels, each built when it is first opened."""

from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QStackedWidget

from formats.errors import InputError
from viewer.model.session import Session
from viewer.panels.base import SidePanel
from viewer.widgets.layouts import button, column, row
from viewer.widgets.style import label
from viewer.window.menus import PANELS


class SidePanels(QFrame):
    toggled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.panels: dict[str, SidePanel] = {}
        self._shared: tuple[float | None, float | None] | None = None
        self._title, self._stack = label(role="heading", wrap=False), QStackedWidget()
        self.close_button = button("Close", self.hide, "segment")
        self.setProperty("role", "card")
        self.setMinimumWidth(420)
        self.setLayout(
            column(row(self._title, None, self.close_button, margin=8), self._stack, margin=1, spacing=0)
        )
        self.hide()

    def toggle(self, name: str) -> None:
        if name not in self.panels:
            self._build(name)
        elif self.isVisible() and self._stack.currentWidget() is self.panels[name]:
            self.hide()
            return
        self._title.setText(PANELS[name])
        self._stack.setCurrentWidget(self.panels[name])
        self.show()

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self.toggled.emit()

    def refresh(self) -> None:
        """The plan's tumor size, where it has one, is the panels' too."""
        notes, findings = self._session.notes, self._session.fresh
        if self._session.plan and not findings and self._shared:
            return
        planned_mm = findings.outcome.tumor_diameter_mm if findings else None
        shared = _number(notes.get("age_years")), planned_mm or _number(notes.get("tumor_mm"))
        if shared != self._shared:
            self._shared = shared
            for panel in self.panels.values():
                panel.show_shared(*shared)

    def shut_down(self) -> None:
        for panel in self.panels.values():
            panel.shut_down()

    def _build(self, name: str) -> None:
        panel = self.panels[name] = getattr(import_module(f"viewer.panels.{name}"), f"{name.title()}Panel")()
        self._stack.addWidget(panel)
        saved = self._session.notes.get(name)
        panel.restore(saved if isinstance(saved, dict) else {})
        panel.edited.connect(lambda: self._session.annotate(**{name: panel.state()}))
        panel.shared_edited.connect(self._share)
        self._shared = None
        self.refresh()

    def _share(self, age_years: float | None, tumor_mm: float | None) -> None:
        session = self._session
        if (
            (plan := session.plan)
            and plan.diameter_mm
            and tumor_mm
            and abs(tumor_mm - plan.diameter_mm) > 0.01
        ):
            # A size that no plan can have stays in the panel, which says what is wrong with it.
            with suppress(InputError):
                session.set_plan(replace(plan, diameter_mm=tumor_mm), "shared size")
        session.annotate(age_years=age_years, tumor_mm=tumor_mm)


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) else None
