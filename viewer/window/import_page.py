"""The import step: questions on the left, and a preview whose landmarks move by a click."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from formats.child import Child
from formats.errors import InputError
from formats.landmarks import read_landmarks
from formats.progress import Progress
from meshing.orientation import Contradiction
from planner.source import Answers
from viewer.model.importing import LANDMARKS, ROOM, Preview, in_plain_words, raw_view
from viewer.model.opening import ToImport
from viewer.scenes.camera import Camera
from viewer.scenes.scene import MARKER, Pick
from viewer.scenes.shapes import balls
from viewer.widgets.controls import Segments, say
from viewer.widgets.layouts import button, column, framed, row, scrolling, shares
from viewer.widgets.style import label
from viewer.widgets.views import LinkedViews
from viewer.widgets.worker import Worker
from viewer.window.import_form import ImportForm
from viewer.window.lesion_choice import LesionChoice


class ImportPage(QWidget):
    confirmed = Signal(object, object, object)
    """The ``Preview``, which of its tumors to plan on (None for all), and the files that were read."""
    cancelled = Signal()

    def __init__(self, arrival: ToImport, worker: Worker, mesher: Callable[[], Child]) -> None:
        super().__init__()
        self._source, self._worker, self._nipple = arrival.source, worker, arrival.answers.nipple
        self._first_lesion = arrival.plan.lesion if arrival.plan else None
        self._inputs, self._mesher = list(arrival.inputs), mesher
        self.preview: Preview | None = None
        self._held: Pick | None = None
        self.form = ImportForm(arrival.source, arrival.answers, arrival.best)
        self.overrule = QCheckBox("I am sure: overrule the anatomy check.\nEvery picture will say so.")
        self.warnings = label(role="warning")
        self.lesion = LesionChoice("Tumor to plan on")
        self.landmarks_button = button("Load landmarks…", self._load_landmarks)
        self.confirm_button = button("Continue", self._confirm, "primary")
        self.message, self.length = label(role="warning"), label(role="heading")
        self.tool = Segments(LANDMARKS, "Landmark to correct")
        self.views = LinkedViews()
        # The length gives way on a small screen, so that no button loses its R or L.
        tools = row(self.length, label("To correct, choose and click:", "quiet", False), self.tool)
        self._tools = framed(shares(tools, 1), "")
        self._lay_out()
        worker.busy_changed.connect(self._enable)
        worker.busy_changed.connect(self._note_cancelling)
        self.form.edited.connect(self._start_over)
        self.overrule.clicked.connect(self._refresh)
        self.lesion.activated.connect(lambda: self._draw())
        self.views.grabs = self._grabs
        self.views.picked.connect(self._correct)
        self.views.dragged.connect(self._hold)
        self.views.dropped.connect(lambda: self._held and self._correct(self._held))
        self.setFocusProxy(self.form.side.buttons["right"])
        self._start_over()

    def _lay_out(self) -> None:
        questions = column(
            label("About this file", "figure"),
            self.form,
            self.lesion,
            self.landmarks_button,
            None,
            margin=12,
            spacing=10,
        )
        buttons = row(button("Cancel", self.cancelled.emit), None, self.confirm_button)
        ending = column(self.message, self.overrule, buttons, margin=12)
        card = framed(column(scrolling(questions), ending, margin=1, spacing=0))
        card.setFixedWidth(320)
        self.setLayout(row(card, column(self._tools, self.views, self.warnings), margin=10, spacing=10))

    def _start_over(self) -> None:
        """An overruling holds only for the answers that it was given to."""
        self.overrule.setChecked(False)
        self.overrule.hide()
        self._refresh()

    def _refresh(self) -> None:
        self._worker.cancel()
        self.preview = None
        try:
            answers = replace(
                self.form.answers(), nipple=self._nipple, overrule_anatomy=self.overrule.isChecked()
            )
        except InputError as error:
            answers = Answers(self.form.side.value)
            say(self.message, str(error))
        else:
            say(self.message, "")
        scene, camera = raw_view(self._source, answers)
        self.views.show_scenes([scene], camera)
        self._enable()
        if answers.side and answers.pose and answers.axes and answers.units:
            source, mesher = self._source, self._mesher()
            self._run(lambda progress: Preview.of(source, answers, progress, mesher))

    def _run(self, make: Callable[[Progress], Preview]) -> None:
        def job(progress: Progress) -> Preview | InputError:
            try:
                return make(progress)
            except InputError as error:
                return error

        self._worker.submit(job, self._show)

    def _note_cancelling(self, busy: bool) -> None:
        """A result or a changed answer replaces this at once. After the status bar's Cancel it stays."""
        if not busy and self.preview is None:
            say(self.message, "The preview was stopped. Click any answer to make it again.")

    def _show(self, result: Preview | InputError) -> None:
        is_first = self.preview is None
        if isinstance(result, Contradiction):
            say(self.message, in_plain_words(result.finding))
            self.overrule.show()
        else:
            say(self.message, in_plain_words(str(result)) if isinstance(result, InputError) else "")
        if isinstance(result, Preview):
            self.preview = result
            self.length.setText(f"{result.length_to_check()}. Check it with a tape.")
            if is_first:
                self.lesion.show_tumors(result.draft.tumors, self._first_lesion)
                self.tool.show_value(None)
        self._draw(Camera.framing(self.preview.body.points_mm, ROOM) if self.preview and is_first else None)
        self._enable()

    def _draw(self, camera: Camera | None = None) -> None:
        if self.preview:
            self.views.show_scenes([self.preview.scene(self.lesion.number)], camera)

    def _enable(self) -> None:
        movable = self.preview.movable if self.preview else []
        self.confirm_button.setEnabled(self.preview is not None and not self._worker.busy)
        self.lesion.setEnabled(not self._worker.busy)
        self.lesion.setVisible(bool(self.preview and self.preview.draft.tumors))
        warnings = self.preview.draft.warnings if self.preview else ()
        say(self.warnings, "\n".join(map(in_plain_words, warnings)))
        self._tools.setVisible(bool(movable))
        for name, each in self.tool.buttons.items():
            each.setVisible(name in movable)

    def _grabs(self, pick: Pick) -> bool:
        landmark = self.preview and self.preview.landmark_at(pick.point_mm)
        if landmark and (self.tool.value is None or self.tool.value == landmark):
            self.tool.show_value(landmark)
            return True
        return False

    def _hold(self, pick: Pick) -> None:
        if self.preview:
            self._held = pick
            scene = self.preview.scene(self.lesion.number)
            self.views.show_scenes(
                [replace(scene, layers=(*scene.layers, balls(pick.point_mm, 3.5, MARKER, 1, 0.7)))]
            )

    def _correct(self, pick: Pick) -> None:
        self._held = None
        if (preview := self.preview) and (landmark := self.tool.value):
            point_mm = np.array(pick.point_mm)
            self._run(lambda _: preview.corrected(landmark, point_mm))

    def _load_landmarks(self) -> None:
        kinds = "Landmarks (*.csv *.json *.fcsv *.txt);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Load landmarks", "", kinds)[0]:
            try:
                self.form.use_landmarks(read_landmarks(Path(name)))
                self._inputs.append(Path(name))
            except InputError as error:
                say(self.message, in_plain_words(str(error)))

    def _confirm(self) -> None:
        self.confirmed.emit(self.preview, self.lesion.number, tuple(self._inputs))
