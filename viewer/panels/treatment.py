"""How often women like her received each plan, and which of her details weigh most."""

from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QLabel, QProgressBar, QWidget

from clinical.cohorts import Patients
from clinical.details import DETAILS
from clinical.sections import percent
from clinical.treatment import PlanShares, TreatmentModel, train
from clinical.treatment.model import DISCLAIMER, SHIPPED
from clinical.treatment.plans import PLANS
from formats.progress import Progress
from viewer.panels.cohort import CohortPanel
from viewer.widgets.layouts import column, framed
from viewer.widgets.style import label

_WEIGHTS_SHOWN = 4


class Bars(QWidget):
    """Rows of a name, a bar from 0 to 1 and a figure, under a heading."""

    def __init__(self, heading: str, note: str, rows: int, color: str) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 4, 0, 4)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(0, 1)
        grid.addWidget(label(heading, "heading"), 0, 0, 1, 3)
        self._rows = [(label(), QProgressBar(maximum=1000, textVisible=False), QLabel()) for _ in range(rows)]
        for row, widgets in enumerate(self._rows, start=1):
            widgets[1].setFixedSize(64, 10)
            widgets[1].setStyleSheet(
                f"QProgressBar {{ border: none; background: #e3e7ec }} "
                f"QProgressBar::chunk {{ background: {color} }}"
            )
            for place, widget in enumerate(widgets):
                grid.addWidget(widget, row, place)
        if note:
            grid.addWidget(label(note, "quiet"), rows + 1, 0, 1, 3)

    def show_rows(self, rows: list[tuple[str, float, str]]) -> None:
        for index, (name, bar, figure) in enumerate(self._rows):
            text, length, value = rows[index] if index < len(rows) else ("", 0, "")
            name.setText(text)
            bar.setValue(round(1000 * length))
            figure.setText(value)
            for widget in (name, bar, figure):
                widget.setVisible(index < len(rows))

    def shown(self) -> dict[str, str]:
        return {
            name.text(): figure.text() for name, _, figure in self._rows if name.isVisibleTo(self.window())
        }


class TreatmentPanel(CohortPanel):
    def __init__(self, parent: QWidget | None = None) -> None:
        plans = Bars("Of similar patients, this share received", "", PLANS, "#2563a8")
        note = (
            "Percentage points that a detail moves between plans, against a woman of whom nothing is known."
        )
        weights = Bars("Her details that weigh most", note, _WEIGHTS_SHOWN, "#8a94a0")
        self.plans, self.weights = plans, weights
        super().__init__(framed(column(plans, weights), ""), DISCLAIMER, list(SHIPPED), parent)

    def load_model(self, source: Path | str) -> TreatmentModel:
        return TreatmentModel.load(source)

    def train_model(self, cohort: Patients, progress: Progress) -> TreatmentModel:
        return train(cohort, progress=progress)

    def show_answer(self, answer: PlanShares) -> None:
        # The order is fixed: a list sorted by share would read as a ranking of what to do.
        self.plans.show_rows([(name, share, percent(share)) for name, share in (answer.shares or {}).items()])
        self.weights.show_rows(
            [
                (DETAILS[each.detail].label, each.shift, f"{100 * each.shift:.0f} pt")
                for each in answer.weights
            ]
        )
