"""What the treatment and recurrence panels share: her details, the model's card, and retraining."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from clinical.cohorts import ColumnMapping, NeedsMapping, Patients, read_cohort
from clinical.cohorts.reading import open_table
from formats.progress import Progress
from formats.tables import Table
from formats.writable import check_output
from viewer.panels.activity import MODEL_FILES, Activity
from viewer.panels.base import SidePanel
from viewer.panels.details_form import DetailsForm
from viewer.panels.mapping_dialog import MappingDialog
from viewer.widgets.choice import Choice
from viewer.widgets.controls import say
from viewer.widgets.layouts import column, row, scrolling
from viewer.widgets.style import label

_SHARED = ("age_years", "tumor_mm")
_TABLE_FILES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"


class CohortPanel(SidePanel):
    """Subclasses say how to load and train their model, and show its answer in ``results``."""

    def __init__(self, results: QWidget, disclaimer: str, shipped: list[str], parent: QWidget | None) -> None:
        super().__init__(parent)
        self._shipped = shipped
        self.form = DetailsForm()
        self.results = results
        self.activity = Activity(self.worker)
        self.coverage, self.model_title = label(role="warning"), label(role="heading")
        self.card = label(role="quiet")
        self.card.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.shipped_choice = Choice("Shipped model", shipped)
        self.shipped_choice.setPlaceholderText("own model")
        self._lay_out(disclaimer)
        self.form.edited.connect(self._on_edit)
        self.shipped_choice.activated.connect(
            lambda n: self._switch_to(self.load_model(shipped[n]), shipped[n])
        )
        self._use(self.load_model("default"), "default")

    def load_model(self, source: Path | str) -> Any:
        raise NotImplementedError

    def train_model(self, cohort: Patients, progress: Progress) -> Any:
        """Runs off the GUI thread."""
        raise NotImplementedError

    def show_answer(self, answer: Any) -> None:
        """Called only with an answer that has figures."""
        raise NotImplementedError

    def show_shared(self, age_years: float | None, tumor_mm: float | None) -> None:
        texts = self.form.texts()
        for key, value in zip(_SHARED, (age_years, tumor_mm), strict=True):
            # The window echoes each edit back, which must not disturb what is being typed.
            if value != self.form.measurement(key):
                texts[key] = "" if value is None else f"{round(value, 2):g}"
        self.form.show_texts(texts)
        self._refresh()

    def state(self) -> dict[str, Any]:
        details = self.form.texts()
        model = {"model": self.model.card.title, "shipped": self.shipped_choice.key}
        return {"details": details, **model} if details else {}

    def restore(self, state: dict[str, Any]) -> None:
        details = state.get("details")
        self.form.show_texts(details if isinstance(details, dict) else {})
        if (name := state.get("shipped")) in self._shipped:
            self._use(self.load_model(name), name)
        self._refresh()
        saved = state.get("model", self.model.card.title)
        advice = f"Saved with another model ({saved}). Open it to see the same figures."
        self.activity.say("" if saved == self.model.card.title else advice)

    def _lay_out(self, disclaimer: str) -> None:
        choosing = row(
            self.activity.button("Train on my table…", self._choose_tables),
            self.activity.button("Open model…", self._open_model),
            self.shipped_choice,
        )
        her = self.form, self.coverage, self.results, disclaimer
        model = self.model_title, choosing, self.activity, self.card
        self.scroller = scrolling(column(*her, *model, None, margin=9))
        self.setLayout(column(self.scroller))

    def _on_edit(self, key: str) -> None:
        self._refresh()
        self.edited.emit()
        if key in _SHARED:
            self.shared_edited.emit(*map(self.form.measurement, _SHARED))

    def _refresh(self) -> None:
        details = self.form.details()
        answer = self.model.answer(details)
        is_empty = len(answer.coverage.missing) == len(self.model.card.details)
        lines = ["Enter what is known about her."] if is_empty else answer.coverage.describe()
        say(self.coverage, "\n".join(lines))
        self.results.setVisible(not answer.coverage.withheld)
        if not answer.coverage.withheld:
            self.show_answer(answer)

    def _use(self, model: Any, source: Path | str, message: str = "") -> None:
        self.model = model
        self.shipped_choice.setCurrentIndex(self._shipped.index(source) if isinstance(source, str) else -1)
        self.form.offer(model.card.details)
        self.model_title.setText(f"Model: {model.card.title}")
        self.card.setText(model.card.describe())
        self.activity.say(message)
        self._refresh()

    def _switch_to(self, model: Any, source: Path | str, message: str = "") -> None:
        self._use(model, source, message)
        self.edited.emit()

    def _open_model(self) -> None:
        if path := self.activity.ask_file("Open a model", MODEL_FILES):
            self.worker.submit(lambda _: self.load_model(path), lambda model: self._switch_to(model, path))

    def _choose_tables(self) -> None:
        tables = self.activity.ask_files("Tables to train on", _TABLE_FILES)
        if tables and (
            out := self.activity.ask_where_to_save("Save the new model", "own.model", MODEL_FILES)
        ):
            check_output(out, tables)
            self._retrain(tables, out, None)

    def _retrain(self, tables: list[Path], out: Path, mapping: ColumnMapping | None) -> None:
        def job(progress: Progress) -> tuple[Any, str]:
            try:
                cohort = read_cohort(*tables, mapping=mapping)
                model = self.train_model(cohort, progress)
            except NeedsMapping as error:
                return open_table(tables[0]), error.cause
            progress(1, "Saving")
            model.save(out)
            return model, "\n".join([model.card.intake, *cohort.notes])

        def done(result: tuple[Any, str]) -> None:
            if not isinstance(result[0], Table):
                self._switch_to(result[0], out, result[1])
                return
            dialog = MappingDialog(*result, self, tables)
            if mapping:
                dialog.show_mapping(mapping)
            dialog.accepted.connect(lambda: self._retrain(tables, out, dialog.mapping()))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

        self.worker.submit(job, done)
