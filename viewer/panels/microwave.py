"""The microwave panel: simulate or open a scan, score it, train a model, and browse an evaluation."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QInputDialog, QTabWidget, QWidget

from clinical import microwave
from clinical.microwave.learning.model import check_model_path
from clinical.microwave.scenes import Simulated
from formats.microwave_measured import needs_rig_folder
from formats.progress import Progress, portion
from viewer.panels.activity import MODEL_FILES, Activity
from viewer.panels.base import SidePanel
from viewer.panels.microwave_evaluation import EvaluationPage
from viewer.panels.microwave_form import SceneForm
from viewer.panels.microwave_reading import NotedScan, ReadingView, ScanReading, read
from viewer.widgets.layouts import column, row, scrolling
from viewer.widgets.style import label

_SCANS = "Scans (*.npz *.csv *.s*p *.S*P *.ts);;All files (*)"
_VOLUMES = "Label volumes (*.nii *.gz *.nrrd *.mha *.zip);;All files (*)"
_SHIPPED = "Shipped models, trained on simulated scans: diagnosis for the ring, detection for the pair."
_TO_TRAIN = (
    "To train, choose a folder with your scans and a scans.csv whose columns are file, label and woman. "
    "The labels are benign and malignant, or healthy and lesion."
)


class MicrowavePanel(SidePanel):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.subject: NotedScan | None = None
        self.model: microwave.MicrowaveModel | None = None  # None stands for the shipped ones
        self._rig_folder: Path | None = None
        self.activity, self.tabs = Activity(self.worker), QTabWidget()
        self.form, self.scan_view, self.card = SceneForm(), ReadingView(), label(_SHIPPED)
        self.evaluation_page = EvaluationPage(self.activity)
        self._of_scan = QWidget()
        self._lay_out()
        self.form.edited.connect(self.edited)
        self._forget_scan()

    def state(self) -> dict[str, Any]:
        return dict(self.form.changes())

    def restore(self, state: dict[str, Any]) -> None:
        """The scan on show may be another woman's, so it goes."""
        self.worker.cancel()
        self.form.show_texts(state)
        self._forget_scan()

    def _lay_out(self) -> None:
        button = self.activity.button
        self._of_scan.setLayout(row(button("Rotated…", self._open_rotated), button("Save…", self._save_scan)))
        simulating = row(button("Simulate", self._simulate), button("From a label volume…", self._cut_volume))
        opening = row(button("Open scan…", self._open_file), button("Open folder…", self._open_folder))
        opening.addWidget(self._of_scan)
        scan = column(self.form, simulating, opening, self.scan_view, None, margin=9)
        choosing = row(
            button("Train on my scans…", self._train),
            button("Open model…", self._open_model),
            button("Shipped", lambda: self._use(None)),
        )
        model = column(self.card, choosing, _TO_TRAIN, None, margin=9)
        for title, page in (("Scan", scan), ("Model", model), ("Evaluation", column(self.evaluation_page))):
            self.tabs.addTab(scrolling(page), title)
        self.activity.setContentsMargins(9, 0, 9, 0)
        self.setLayout(column(self.activity, self.tabs))

    def _forget_scan(self) -> None:
        self.subject = None
        self.scan_view.hide()
        self._of_scan.setEnabled(False)

    def _read(self, source: Callable[[Progress], NotedScan], is_same_scan: bool = False) -> None:
        """The last scan goes first, so that its score never stands beside another's name or failure."""
        model = self.model
        if not is_same_scan:
            self._forget_scan()
        self.worker.submit(lambda progress: read(source(progress), model), self._show_reading)

    def _show_reading(self, reading: ScanReading) -> None:
        self.subject = reading.subject
        self.scan_view.show_reading(reading)
        self.scan_view.show()
        self._of_scan.setEnabled(True)

    def _simulate(self) -> None:
        scene = self.form.scene()
        self._read(lambda progress: _subject(microwave.simulate_scan(scene, progress)))

    def _cut_volume(self) -> None:
        scene = self.form.scene()
        if path := self.activity.ask_file("Open a label volume", _VOLUMES):
            side, accepted = QInputDialog.getItem(
                self, "Side", "Which of her breasts?", ["", "left", "right"], editable=False
            )
            if accepted:
                self._read(lambda progress: _subject(microwave.simulate_volume(path, side, scene, progress)))

    def _open_file(self) -> None:
        self._open_scan(self.activity.ask_file("Open a scan", _SCANS))

    def _open_folder(self) -> None:
        self._open_scan(self.activity.ask_folder("Open a folder with a Touchstone file for each channel"))

    def _open_scan(self, path: Path | None) -> None:
        if path:
            rig = self._rig_folder = (
                self.activity.ask_folder("The folder that describes the rig")
                if needs_rig_folder(path)
                else None
            )
            self._read(lambda _: NotedScan(microwave.read_microwave_scan(path, rig), [path.name]))

    def _open_rotated(self) -> None:
        subject = self.subject
        if subject and (path := self.activity.ask_file("Open the same breast, with the rig turned", _SCANS)):
            source = path.parent if path.suffix.lower() in (".s1p", ".s2p") else path
            rig = self._rig_folder if needs_rig_folder(source) else None
            self._read(lambda _: replace(subject, rotated=microwave.read_microwave_scan(source, rig)), True)

    def _save_scan(self) -> None:
        subject = self.subject
        if subject and (
            path := self.activity.ask_where_to_save("Save the scan", "scan.npz", "Scans (*.npz)")
        ):
            microwave.write_array_file(path, subject.scan)

    def _train(self) -> None:
        folder = self.activity.ask_folder("The folder with scans.csv")
        if not folder or not (
            out := self.activity.ask_where_to_save("Save the model", "own.model", MODEL_FILES)
        ):
            return

        def job(progress: Progress) -> microwave.MicrowaveModel:
            check_model_path(out)
            study = microwave.load_study(folder, progress=portion(progress, 0, 0.1))
            model = microwave.train(study, progress=portion(progress, 0.1, 1))
            progress(1, "Saving")
            microwave.save_model(out, model)
            return model

        self.worker.submit(job, self._use)

    def _open_model(self) -> None:
        if path := self.activity.ask_file("Open a model", MODEL_FILES):
            self.worker.submit(lambda _: microwave.load_model(path), self._use)

    def _use(self, model: microwave.MicrowaveModel | None) -> None:
        self.model = model
        self.card.setText(_SHIPPED)
        if model:
            about = f"Own {model.card.task} model for {model.rig}, fitted on {model.card.trained_on}."
            self.card.setText("\n".join([about, *model.card.lines()]))
        if subject := self.subject:
            self._read(lambda _: subject)


def _subject(simulated: Simulated) -> NotedScan:
    return NotedScan(simulated.scan, simulated.notes, simulated.tissue)
