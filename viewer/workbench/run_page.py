"""Starts a cohort, an evaluation or a training run. The window's status bar shows and cancels it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QSpinBox

from formats.progress import Progress, line_by_line, silent
from formats.writable import check_output, only_run_in
from planner.study import evaluate, evaluation_folder
from regress.cohort import Cohort
from regress.evaluation.budget import BUDGETS
from regress.evaluation.entrants import MODELS, USUAL_MODELS
from regress.models import SHIPPED, save_model, train
from viewer.study.report import check_report_folder, write_report
from viewer.widgets.choice import Choice
from viewer.widgets.layouts import button, column, form, row, shares
from viewer.widgets.style import label
from viewer.workbench.parts import PathField, WorkbenchPage, card

_SEARCHES = {"quick": "Quick: minutes", "long": "Long: hours", "paper": "The paper's ranges: days"}


class RunPage(WorkbenchPage):
    study_changed = Signal(object)
    """With the cohort's folder."""
    model_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._model_file: Path | None = None
        self._log_stage: Progress = silent
        self.folder = PathField("Cohort folder", "A new folder to simulate into, or one that holds a cohort")
        self.design = Choice("Design", {"paper": "The paper's 288 cases", "wide": "Wide"})
        self.breasts = PathField("Index of breasts", "Generated shapes", "Table (*.csv *.xlsx)")
        self.shapes, self.limit, self.seed = _count("usual"), _count("all"), _count()
        self.models = {name: QCheckBox(name) for name in MODELS[1:]}
        for name, box in self.models.items():
            box.setChecked(name in USUAL_MODELS)
        self.search = Choice("Search", _SEARCHES)
        self.kind = Choice("Kind of model", SHIPPED)
        self.simulate = button("Simulate", self._simulate, "primary")
        self.evaluate = button("Evaluate", self._evaluate, "primary")
        self.train = button("Train…", self._train, "primary")
        self.use = button("Use as the active model", lambda: self.model_chosen.emit(self._model_file))
        self.use.setEnabled(False)
        self.log = QPlainTextEdit(readOnly=True, placeholderText="Progress shows here.")
        self.log.setAccessibleName("Progress")

        settings = ("Design", self.design), ("Breasts", self.breasts), ("Shapes", self.shapes)
        cards = (
            card(
                label("Simulate a cohort", "heading"),
                "A cancelled run resumes when it is started again with the same settings.",
                form(*settings, ("Cases", self.limit), ("Seed", self.seed)),
                None,
                self.simulate,
            ),
            card(
                label("Score models on held-out patients", "heading"),
                "Each stands beside no change. Tables and a report go into the cohort's folder.",
                *self.models.values(),
                form(("Search", self.search)),
                self.evaluate,
            ),
            card(
                label("Train a model", "heading"),
                "It is fitted on the whole cohort and saved as a file, which can then make the predictions.",
                form(("Kind", self.kind)),
                None,
                self.use,
                self.train,
            ),
        )
        top = card(shares(row("Cohort folder", self.folder), 0, 1))
        self.setLayout(shares(column(top, shares(row(*cards), 1, 1, 1), self.log, margin=10), 0, 0, 1))
        self.worker.progressed.connect(lambda fraction, stage: self._log_stage(fraction, stage))
        self.worker.failed.connect(self.log.appendPlainText)
        for starter in (self.simulate, self.evaluate, self.train):
            self.worker.busy_changed.connect(starter.setDisabled)

    def _run(self, job: Callable[[Path, Progress], str], done: Callable[[Path], object]) -> None:
        if not (folder := self.folder.path):
            self.failed.emit("Choose the cohort's folder first.")
            return

        def finish(words: str) -> None:
            self.log.appendPlainText(words)
            self.said.emit(words.partition("\n")[0])
            done(folder)

        self._log_stage = line_by_line(self.log.appendPlainText)
        self.worker.submit(lambda progress: job(folder, progress), finish)

    def _simulate(self) -> None:
        design: Any = self.design.key
        seed, shapes, limit = self.seed.value(), self.shapes.value() or None, self.limit.value() or None
        index = self.breasts.path

        def job(folder: Path, progress: Progress) -> str:
            from regress.simulation import CohortSettings, simulate_cohort
            from regress.subjects import read_subjects

            settings = CohortSettings(design, seed, shapes, limit=limit)
            subjects = read_subjects(index) if index else None
            with only_run_in(folder):
                cohort = simulate_cohort(folder, settings, subjects, None, progress)
            failures = [f"{each.breast}, {each.case}: {each.reason}" for each in cohort.failures]
            return "\n".join([f"Simulated {len(cohort.records)} cases; {len(failures)} failed.", *failures])

        self._run(job, self.study_changed.emit)

    def _evaluate(self) -> None:
        models, budget = (
            [name for name, box in self.models.items() if box.isChecked()],
            BUDGETS[self.search.key],
        )

        def job(folder: Path, progress: Progress) -> str:
            cohort = Cohort.open(folder)
            check_report_folder(evaluation_folder(cohort, None))
            return f"Report: {write_report(evaluate(cohort, models, None, budget, progress))}"

        self._run(job, self.study_changed.emit)

    def _train(self) -> None:
        kind: Any = self.kind.key
        if not (path := self.ask_to_save(f"{kind}.model", "Shape model (*.model)")):
            return

        def job(folder: Path, progress: Progress) -> str:
            cohort = Cohort.open(folder)
            check_output(path, cohort.files)
            model = train(cohort, kind, progress=progress)
            progress(1, "Saving the model")  # A cancelled run stops here, and replaces no file.
            save_model(model, path)
            return f"Saved {path}"

        def offer(_: Path) -> None:
            self._model_file = path
            self.use.setEnabled(True)

        self._run(job, offer)


def _count(zero_means: str = "") -> QSpinBox:
    box = QSpinBox(maximum=1_000_000)
    box.setSpecialValueText(zero_means)
    return box
