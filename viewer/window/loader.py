"""The worker that opens cases, with the process that meshes for it and the libraries that it loads."""

import gc
import time
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module

from PySide6.QtCore import QObject

from formats.child import Child
from formats.progress import Progress
from meshing.isolated import meshing_child
from viewer.canvas.choice import uses_opengl
from viewer.model.opening import Job, Ready, ToImport
from viewer.widgets.worker import Worker

_PAINT_S = 0.1


class Loader(Worker):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._mesher: Child | None = None

    def open(self, job: Job, arrived: Callable[[Ready | ToImport], object], meshes: bool) -> None:
        self.submit(partial(_run, job, self.started_mesher() if meshes else None), arrived)

    def started_mesher(self) -> Child:
        """It loads its libraries while the user answers questions, and stays until her case is open."""
        self._mesher = self._mesher or meshing_child()
        return self._mesher

    def get_ready(self) -> None:
        """For when nothing is being opened."""
        self._stop_mesher()
        self.submit(_load_ahead, lambda _: None)

    def close(self) -> None:
        super().close()
        self._stop_mesher()

    def _stop_mesher(self) -> None:
        if self._mesher:
            self._mesher.close()
        self._mesher = None


def _run(job: Job, mesher: Child | None, progress: Progress) -> Ready | ToImport:
    progress(0, "Starting")
    from simulate.solver.compiling import compiling_reported

    with compiling_reported(progress):
        result = job(progress, mesher)
    _load_libraries(progress)  # By now the trial of OpenGL has ended, so nothing waits for it.
    return result


def _load_libraries(progress: Progress) -> None:
    """All that the window's own thread would otherwise wait for, the choice of renderer included."""
    import_module("viewer.window.case_view")
    import_module("viewer.window.import_page")
    if uses_opengl():
        import_module("viewer.canvas.opengl")
    else:
        import_module("viewer.scenes.raster").load_kernels(progress)
    _spare_libraries()


def _load_ahead(progress: Progress) -> None:
    """What the user's next step may need, while she reads the screen."""
    time.sleep(_PAINT_S)
    _load_libraries(progress)
    import numpy as np

    from meshing.distances import to_nearest_point
    from regress.models import load_model
    from simulate.solver.compiling import compiling_reported
    from viewer.scenes.colors import ColorScale

    progress(0, "Getting ready")
    load_model()
    # An overlay is worked out on the window's thread.
    with compiling_reported(progress):
        points = np.eye(3)
        ColorScale.covering("", to_nearest_point(points, points))


@cache
def _spare_libraries() -> None:
    """Looking through them for garbage would stop the window for a tenth of a second each time."""
    gc.freeze()
