"""The middle of the window: tabs, the linked views, and the numbers under them."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QSizePolicy, QTabBar, QWidget

from formats.errors import InputError
from meshing.nearest import nearest_on_surface
from viewer.model import view_sets
from viewer.model.findings import Findings, Step
from viewer.model.session import MOST_KEPT, Session
from viewer.model.view_sets import ViewSet
from viewer.scenes.camera import PRESETS
from viewer.scenes.scene import Pick
from viewer.widgets.choice import Choice
from viewer.widgets.controls import Segments, TextGrid, say
from viewer.widgets.layouts import button, column, framed, row, shares
from viewer.widgets.legend import Legend
from viewer.widgets.style import label
from viewer.widgets.views import LinkedViews

TABS = {
    "plan": "Plan",
    "range": "Range",
    "symmetry": "Symmetry",
    "compare": "Compare",
    "map": "Positions",
    "poses": "Poses",
}
_EXTRA_STEPS: dict[str, tuple[Step, ...]] = {"map": ("map",), "poses": ("poses",)}
_VIEW_SETS = {
    "range": view_sets.range_views,
    "symmetry": view_sets.symmetry_views,
    "map": view_sets.map_views,
    "poses": view_sets.poses_views,
}
_BESIDE_TABLE_PX, _ALL_CONTROLS_PX = 310, 680
_GRAB_MM = 8.0
_DRAG_HINT = "Drag the red tumor to move it. Drag elsewhere to turn her, and scroll to zoom."


class ResultTabs(QWidget):
    refused = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.view_set = ViewSet([])
        self._shown: object = None
        self._framed, self._framed_standing = session.first_body, session.findings is not None
        self.tabs = QTabBar(expanding=False)
        for number, name in enumerate(TABS.values()):
            self.tabs.addTab(name)
            self.tabs.setTabToolTip(number, f"Ctrl+{number + 1}")
        self.preset = Segments(PRESETS, "View")
        self.preset.show_value(0)
        self.close_up = QCheckBox("Close up")
        self.overlay = Choice("Overlay", view_sets.OVERLAYS, self.refresh)
        self.views, self.legend, self.table, self.note = (
            LinkedViews(),
            Legend(),
            TextGrid(),
            label(role="quiet"),
        )
        self.recall_buttons = [
            button(f"Edit {n + 1}", partial(self._recall, n), "segment") for n in range(MOST_KEPT)
        ]
        self.discard_buttons = [
            button(f"Remove {n + 1}", partial(session.discard, n), "segment") for n in range(MOST_KEPT)
        ]
        self._lay_out()
        self.tabs.currentChanged.connect(lambda: session.want(*_EXTRA_STEPS.get(self.tab, ())))
        self.preset.chosen.connect(lambda: self._aim())
        self.close_up.clicked.connect(lambda: self._aim())
        self.views.grabs = self._grabs
        self.views.dragged.connect(self._drag)
        self.views.dropped.connect(session.drop)
        self._aim()

    @property
    def tab(self) -> str:
        return list(TABS)[self.tabs.currentIndex()]

    def refresh(self) -> None:
        session = self._session
        content = (session.findings, session.kept, session.follow_up, self.tab, self.overlay.key)
        state = (*content, session.shown, session.plan is None, session.problem, session.halted)
        if state != self._shown:
            self._shown = state
            self._show(self._view_set())
        # A drag comes here at each move of the mouse, so only words change.
        stale = session.shown and not (session.fresh or self._comparing)
        scenes = [
            replace(scene, title=scene.title + " (out of date)" * bool(stale))
            for scene in self.view_set.scenes
        ]
        self.views.show_scenes(scenes)

    @property
    def _comparing(self) -> bool:
        return self.tab == "compare" and bool(self._session.kept)

    def _show(self, view_set: ViewSet) -> None:
        session, self.view_set = self._session, view_set
        if session.findings and not self._framed_standing:
            self._framed, self._framed_standing = session.findings.body, True
            self._aim()
        self.table.show_rows(view_set.table)
        self.legend.show_scale(view_set.scale)
        self.legend.setVisible(view_set.scale is not None or self.tab == "plan")
        say(self.note, view_set.note)
        self._fit()
        self.overlay.setVisible(self.tab == "plan")
        self.tabs.setTabText(
            list(TABS).index("compare"), TABS["compare"] + f" ({len(session.kept)})" * bool(session.kept)
        )
        for number, pair in enumerate(zip(self.recall_buttons, self.discard_buttons, strict=True)):
            for each in pair:
                each.setVisible(self.tab == "compare" and number < len(session.kept))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """On a small screen the note goes under the table, and the tabs get the room that they need."""
        is_narrow = self.width() - self.table.sizeHint().width() < _BESIDE_TABLE_PX
        self._numbers.setDirection(
            QBoxLayout.Direction.TopToBottom if is_narrow else QBoxLayout.Direction.LeftToRight
        )
        self._numbers.setSpacing(4 if is_narrow else 24)
        self.close_up.setVisible(self.width() > _ALL_CONTROLS_PX or self.close_up.isChecked())

    def _lay_out(self) -> None:
        self.legend.setProperty("fills", True)
        self.legend.setMinimumWidth(110)
        kept = column(row(None, *self.recall_buttons), row(None, *self.discard_buttons), spacing=3)
        beside = column(row(self.legend, self.overlay, spacing=14), kept, self.note, None, spacing=3)
        self._numbers = shares(row(column(row(self.table, None), None), beside, margin=10), 0, 1)
        card = framed(self._numbers)
        # Tall enough for most tables, so that the views do not jump as numbers arrive.
        card.setMinimumHeight(126)
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.footnotes = column()
        top = row(self.tabs, None, self.close_up, self.preset)
        self.setLayout(column(top, self.views, card, self.footnotes))
        self.setProperty("fills", True)

    def _view_set(self) -> ViewSet:
        session, findings = self._session, self._session.findings
        if self._comparing:
            return view_sets.compare_views(session.kept)
        if findings is None or session.shown is None:
            # An earlier plan's picture would pass for this one's.
            body = findings.body if findings else session.first_body
            waiting = session.plan and not (session.problem or session.halted)
            work = view_sets.WAITING if findings else "Preparing the breast…"
            note = work if waiting else session.problem or "No result for this plan yet."
            return ViewSet(
                [
                    body.scene("Before" if findings else "As given", body.before),
                    body.scene("After", note=note),
                ]
            )
        view_set = self._views_of(findings)
        if session.halted:
            view_set = replace(
                view_set,
                scenes=[replace(scene, note=scene.note and "Not simulated") for scene in view_set.scenes],
            )
        return view_set

    def _views_of(self, findings: Findings) -> ViewSet:
        if self.tab == "compare":
            hint = f"Keep up to {MOST_KEPT} plans to see them side by side: set a plan, then press Keep plan."
            return ViewSet(view_sets.before_and_after(findings), note=hint)
        if self.tab == "plan":
            view_set = view_sets.plan_views(findings, self.overlay.key, self._session.follow_up)
            is_plain = not (self.overlay.key or self._session.follow_up)
            hint = _DRAG_HINT * (is_plain and findings.outcome.quadrant is not None)
            return replace(view_set, note=f"{view_set.note}\n{hint}".strip())
        return _VIEW_SETS[self.tab](findings)

    def _aim(self) -> None:
        camera = self._framed.camera(self.close_up.isChecked())
        self.views.look(camera.preset(self.preset.value, self._framed.side))

    def _recall(self, number: int) -> None:
        self._session.set_plan(self._session.kept[number].outcome.plan)
        self.tabs.setCurrentIndex(0)

    def _grabs(self, pick: Pick) -> bool:
        findings = self._session.shown
        if not findings or self.tab not in ("plan", "map") or pick.view:
            return False
        if (tumor_mm := findings.outcome.levelled.tumor_mm()) is None:
            return False
        across = self.views.camera.axes[:2] @ (tumor_mm - pick.point_mm)
        on_breast = (
            nearest_on_surface(findings.outcome.levelled.pre, pick.point_mm[None]).distance_mm[0] < _GRAB_MM
        )
        return bool(
            on_breast and np.linalg.norm(across) < max(findings.outcome.excision.half_width_mm, _GRAB_MM)
        )

    def _drag(self, pick: Pick) -> None:
        try:
            self._session.drag_to(pick.point_mm)
        except InputError as error:
            self.refused.emit(str(error))
