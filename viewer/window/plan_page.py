"""The surgeon's page: the plan on the left, its outcome in the middle, and a side panel on the right."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from formats.errors import InputError
from planner.outcome import Outcome
from planner.plan import Plan
from viewer.model import wording
from viewer.model.importing import in_plain_words
from viewer.model.session import Session
from viewer.widgets.controls import say
from viewer.widgets.layouts import button, column, framed, row, scrolling, shares
from viewer.widgets.style import label
from viewer.window.gauge import ShareGauge
from viewer.window.menus import Actions
from viewer.window.plan_form import PlanForm, Unfinished
from viewer.window.result_tabs import ResultTabs
from viewer.window.side_panels import SidePanels

_ROOM_FOR_ALL_PX, _ROOM_FOR_WARNINGS_PX = 1260, 600


class PlanPage(QWidget):
    def __init__(self, session: Session, actions: Actions, lesion: int | None = None) -> None:
        super().__init__()
        self._session, case = session, session.case
        self._plan_in_form: Plan | None = None
        self._prompt = ""
        self.banner = label(f"Patient's {case.side.upper()} breast", "banner", wrap=False)
        self.source = label(wording.source(case), "quiet", wrap=False)
        self.case_label = QLineEdit(
            session.label, placeholderText="Case label (no name)", maxLength=wording.MOST_LABEL_LETTERS
        )
        self.case_label.setAccessibleName("Case label")
        self.buttons = {
            "keep": button("&Keep plan", actions["keep"].trigger),
            "patient_pdf": button("PDF for &her…", actions["patient_pdf"].trigger),
            "patient": button("Show the &patient", actions["patient"].trigger, "primary"),
        }
        self._actions = actions
        self.form, self.results, self.panels = (
            PlanForm(case, lesion),
            ResultTabs(session),
            SidePanels(session),
        )
        self.removed, self.detail, self.gauge = (
            label(role="figure", wrap=False),
            label(role="quiet"),
            ShareGauge(),
        )
        self.problem, self.warnings = label(role="warning"), label(role="quiet")
        self.offer_button = button("Use the &nearest plan that fits", lambda: session.set_plan(session.offer))
        self.resume_button = button("Try a&gain", session.resume)
        self._lay_out()
        self.panels.toggled.connect(self._fit)
        self.form.edited.connect(self._read_form)
        self.case_label.textEdited.connect(session.annotate)
        self.setFocusProxy(self.form.report_button)
        if session.plan is None:
            self._read_form("")

    def refresh(self) -> None:
        session, findings = self._session, self._session.fresh
        if session.plan != self._plan_in_form:
            self._plan_in_form = session.plan
            self.form.show_plan(session.plan)
        # The last figure stays, greyed, until the next one comes, so that a drag does not flicker.
        shown = session.shown
        self.removed.setText(wording.removed(shown.outcome) if shown else "– mL, – %")
        self.removed.setEnabled(findings is not None)
        self.gauge.show_share(shown.outcome.excision.percent if shown else None)
        self.gauge.setVisible(self.form.operation.name == "lumpectomy")  # Its marks are a lumpectomy's.
        self.detail.setText(_detail(shown.outcome) if shown else self._prompt or "removed")
        say(self.problem, session.problem or session.halted)
        self.offer_button.setVisible(session.offer is not None)
        self.resume_button.setVisible(bool(session.halted))
        warnings = shown.outcome.warnings if shown else session.case.warnings
        say(self.warnings, " ".join(map(in_plain_words, warnings)))
        for name, each in self.buttons.items():
            each.setEnabled(self._actions[name].isEnabled())
        self.results.refresh()
        self.panels.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """On a small screen an open panel takes the views' place."""
        is_alone = not self.panels.isHidden() and self.width() < _ROOM_FOR_ALL_PX
        self.results.setHidden(is_alone)
        self.panels.setMaximumWidth(_ROOM_FOR_ALL_PX if is_alone else self.panels.minimumWidth())
        # Under the form they are out of sight until it is scrolled, so they go there only for want of room.
        has_room = self.height() > _ROOM_FOR_WARNINGS_PX and not is_alone
        if (place := self.results.footnotes if has_room else self._under_form).indexOf(self.warnings) < 0:
            place.addWidget(self.warnings)

    def _lay_out(self) -> None:
        self.source.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.case_label.setFixedWidth(160)
        top = row(self.banner, self.source, self.case_label, *self.buttons.values(), margin=8, spacing=8)
        share = column(
            self.problem,
            self.offer_button,
            self.resume_button,
            self.removed,
            self.detail,
            self.gauge,
            margin=12,
            spacing=3,
        )
        self._under_form = column(self.warnings)
        fields = scrolling(column(self.form, 2, self._under_form, None, margin=12))
        card = framed(column(framed(column(fields), "bar"), share, margin=1, spacing=0))
        card.setFixedWidth(288)
        self.setLayout(
            column(
                framed(shares(top, 0, 1), "bar"),
                row(card, self.results, self.panels, margin=8, spacing=8),
                spacing=0,
            )
        )

    def _read_form(self, gesture: str) -> None:
        plan, problem, self._prompt = None, "", ""
        try:
            plan = self.form.plan()
        except Unfinished as lack:
            self._prompt = str(lack)
        except InputError as error:
            problem = str(error)
        self._plan_in_form = plan
        self._session.set_plan(plan, gesture, problem)


def _detail(outcome: Outcome) -> str:
    """What follows the figure of how much is removed."""
    place, added = outcome.place_in_words, wording.added(outcome)
    parts = [
        "removed",
        place and f"tumor {'at ' * place[0].isdigit()}{place}",
        added and f"{added} added",
        len(outcome.changes) > 1 and f"other breast {wording.matched(outcome)}",
        outcome.is_illustration and "illustration",
    ]
    return " · ".join(part for part in parts if part)
