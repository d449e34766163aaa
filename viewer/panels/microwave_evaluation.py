"""The microwave panel's page for browsing an evaluation: a shipped one, a saved one or a new one."""

from collections.abc import Callable

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from clinical import microwave
from clinical.microwave.learning.model import shipped_path
from clinical.microwave.learning.summary import opening
from clinical.microwave.rigs import RIGS
from formats.progress import Progress, portion
from viewer.panels.activity import Activity
from viewer.widgets.choice import Choice
from viewer.widgets.layouts import column, row, shares
from viewer.widgets.plot import Drawing, Plot
from viewer.widgets.style import label
from viewer.widgets.worker import Worker


class EvaluationPage(QWidget):
    def __init__(self, activity: Activity) -> None:
        super().__init__()
        self._activity = activity
        self._drawings: list[Drawing] = []
        # A worker of its own, so that a look at this page does not cancel the panel's training.
        self._loader = Worker(self)
        self.shipped_choice = Choice("Shipped evaluation", {rig: f"Shipped: {rig}" for rig in RIGS})
        self.choice, self.plot, self.summary = Choice("Plot"), Plot(420), label(role="quiet")
        self.choice.setMinimumWidth(100)
        buttons = (
            activity.button("Open evaluation…", self._open),
            activity.button("Evaluate…", self._evaluate),
        )
        top = shares(row(self.shipped_choice, *buttons), 1)
        self.setLayout(column(top, self.choice, self.plot, self.summary, None, margin=9))
        self._loader.failed.connect(activity.say)
        self.shipped_choice.activated.connect(self._load_shipped)
        self.choice.currentIndexChanged.connect(self._draw)

    def showEvent(self, event: QEvent) -> None:
        if not (self._drawings or self._loader.busy):
            self._load_shipped(0)

    def _load_shipped(self, index: int) -> None:
        self._load(lambda: microwave.load_evaluation(shipped_path(RIGS[index], "evaluation")), index)

    def _open(self) -> None:
        if path := self._activity.ask_file("Open an evaluation", "Evaluations (*.evaluation);;All files (*)"):
            self._load(lambda: microwave.load_evaluation(path))

    def _evaluate(self) -> None:
        if folder := self._activity.ask_folder("The folder with scans.csv"):

            def job(progress: Progress) -> microwave.MicrowaveEvaluation:
                study = microwave.load_study(folder, progress=portion(progress, 0, 0.02))
                return microwave.evaluate(study, progress=portion(progress, 0.02, 1))

            self._activity.worker.submit(job, lambda evaluation: self._load(lambda: evaluation))

    def _load(self, source: Callable[[], microwave.MicrowaveEvaluation], shipped: int = -1) -> None:
        def job(progress: Progress) -> tuple[dict[str, Drawing], str]:
            from viewer.reports.microwave import drawings

            evaluation = source()
            return drawings(evaluation), opening(evaluation)

        def done(loaded: tuple[dict[str, Drawing], str]) -> None:
            drawings, summary = loaded
            self._drawings = list(drawings.values())
            self.shipped_choice.setCurrentIndex(shipped)
            self.summary.setText(summary)
            self.choice.clear()
            self.choice.addItems(list(drawings))

        self._loader.submit(job, done)

    def _draw(self, index: int) -> None:
        if index >= 0:
            self.plot.show_drawing(self._drawings[index])
