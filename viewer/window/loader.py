"""The worker that opens cases, with the process that meshes for it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from formats.child import Child
from meshing.isolated import meshing_child
from viewer.window import opening
from viewer.worker import Worker


class Loader(Worker):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._mesher: Child | None = None

    def open(
        self, job: opening.Job, arrived: Callable[[opening.Ready | opening.ToImport], object], meshes: bool
    ) -> None:
        self.submit(partial(opening.run, job, self.started_mesher() if meshes else None), arrived)

    def started_mesher(self) -> Child:
        """It loads its libraries while the user answers questions, and stays until her case is open."""
        self._mesher = self._mesher or meshing_child()
        return self._mesher

    def get_ready(self) -> None:
        """For when nothing is being opened."""
        self._stop_mesher()
        self.submit(opening.load_ahead, lambda _: None)

    def close(self) -> None:
        super().close()
        self._stop_mesher()

    def _stop_mesher(self) -> None:
        if self._mesher:
            self._mesher.close()
        self._mesher = None
