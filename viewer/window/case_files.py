"""Saving, exporting and loading a follow-up, each behind its file dialog."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from formats.atomic import atomic_file
from formats.errors import InputError
from formats.progress import Progress
from formats.surfaces import SURFACE_SUFFIXES
from formats.writable import ResultFolder
from planner.case_file import save_consultation
from planner.case_name import CASE_SUFFIX
from planner.export import earlier_surfaces, write_incisions, write_surfaces
from planner.follow_up import FollowUp, load_follow_up
from viewer.model.findings import USUAL_STEPS
from viewer.model.session import Session
from viewer.model.view_sets import ViewSet
from viewer.scenes.camera import Camera
from viewer.widgets.worker import Worker, in_words


class CaseFiles(QObject):
    told = Signal(str)

    def __init__(self, session: Session, worker: Worker, parent: QWidget, path: Path | None) -> None:
        super().__init__(parent)
        self._session, self._worker, self._parent, self.path = session, worker, parent, path
        self.inputs: list[Path] = []  # what the case was made from, which no export may replace

    def save(self, ask: bool = False) -> bool:
        """False if the user called it off or it failed."""
        path = self._ask("Save the case", "case", CASE_SUFFIX) if ask or not self.path else self.path
        if not path:
            return False
        try:
            consultation = self._session.consultation()
            save_consultation(consultation, path)
        except (InputError, MemoryError) as error:
            self._worker.failed.emit(f"The case was not saved. {in_words(error)}")
            return False
        self.path = path
        self._session.mark_saved()
        self.told.emit("Case saved." if consultation.current else "Case saved, without the unfinished plan.")
        return True

    def may_discard(self, is_earlier: bool = False) -> bool:
        """Lets a file that is being written finish, and asks about unsaved changes.

        ``is_earlier`` says that the next patient has been started, under whose name this one could be saved.
        """
        if not self._worker.finish():
            return False
        if not self._session.unsaved:
            return True
        choices = QMessageBox.StandardButton
        earlier = f"The EARLIER case ({self._session.case.side.upper()} breast), not the new one,"
        answer = QMessageBox.question(
            self._parent,
            "Unsaved case",
            f"{earlier if is_earlier else 'This case'} has changes that are not saved. Save them?",
            choices.Save | choices.Discard | choices.Cancel,
            choices.Save,
        )
        return self.save() if answer == choices.Save else answer == choices.Discard

    def export_pdf(self, for_patient: bool) -> None:
        session, findings = self._session, self._session.fresh
        if findings and (
            path := self._ask("Save the PDF", "for-the-patient" if for_patient else "record", ".pdf")
        ):
            rest = session.label, session.kept, session.follow_up
            # The record can say that the simulator gave no answer. Her page shows nothing else.
            steps = ("measures",) if session.halted and not for_patient else USUAL_STEPS

            def write(scratch: Path, progress: Progress) -> None:
                from viewer.reports import pages

                report = pages.Report(findings.after(*steps, progress=progress), *rest)
                progress(0.8, "Writing the PDF")
                pages.write_pdf((pages.patient_pages if for_patient else pages.record_pages)(report), scratch)

            self._write(path, write)

    def export_picture(self, view_set: ViewSet, camera: Camera) -> None:
        if (findings := self._session.fresh) and (path := self._ask("Save the picture", "views", ".png")):
            label = self._session.label

            def write(scratch: Path, progress: Progress) -> None:
                from viewer.reports import pages

                progress(0, "Writing the picture")
                pages.write_picture(pages.Report(findings, label), view_set, camera, scratch)

            self._write(path, write)

    def export_surfaces(self) -> None:
        findings = self._session.fresh
        if not findings or not (
            name := QFileDialog.getExistingDirectory(self._parent, "Folder for the surfaces")
        ):
            return
        if earlier_surfaces(Path(name)):
            answer = QMessageBox.question(
                self._parent, "Replace surfaces", "This folder holds surfaces already. Replace them?"
            )
            if answer != QMessageBox.StandardButton.Yes:
                return

        def job(progress: Progress) -> None:
            progress(0, "Writing the surfaces")
            with ResultFolder(Path(name), earlier_surfaces, self.inputs).writing() as scratch:
                for suffix in SURFACE_SUFFIXES:
                    write_surfaces(findings.outcome, scratch, suffix)
                write_incisions(findings.outcome, scratch)

        self._worker.submit(
            job, lambda _: self.told.emit("Surfaces saved as VTP, PLY and STL, in LPS millimetres.")
        )

    def load_follow_up(self) -> None:
        findings = self._session.fresh
        if findings and (
            name := QFileDialog.getOpenFileName(self._parent, "A later scan of her chest, standing")[0]
        ):
            self.inputs.append(Path(name))
            self._worker.submit(
                lambda progress: load_follow_up(findings.outcome, Path(name), progress=progress), self._use
            )

    def _use(self, follow_up: FollowUp) -> None:
        self._session.set_follow_up(follow_up)
        self.told.emit("Her later scan now shows as post, on the Plan tab.")

    def _write(self, path: Path, write: Callable[[Path, Progress], None]) -> None:
        def job(progress: Progress) -> None:
            with atomic_file(path) as scratch:
                write(scratch, progress)

        self._worker.submit(job, lambda _: self.told.emit(f"{path.suffix[1:].upper()} saved."))

    def _ask(self, title: str, stem: str, suffix: str) -> Path | None:
        name = QFileDialog.getSaveFileName(
            self._parent, title, stem + suffix, f"{suffix[1:]} files (*{suffix})"
        )[0]
        if not name or name.lower().endswith(suffix):
            return Path(name) if name else None
        # The dialog asked about the name as typed, and not about this one.
        path = Path(name + suffix)
        if path.exists():
            answer = QMessageBox.question(
                self._parent, "Replace the file", f"A {suffix} file of that name exists. Replace it?"
            )
            return path if answer == QMessageBox.StandardButton.Yes else None
        return path
