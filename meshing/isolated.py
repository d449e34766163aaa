"""Meshing runs in a child process, because Open3D and TetGen can crash or hang."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from formats.child import Child, ChildStopped, Result
from formats.errors import InputError
from formats.progress import Progress, silent

TIME_LIMIT_S = 120
_LIBRARIES = ("scipy.ndimage", "scipy.spatial", "scipy.sparse.csgraph", "pyacvd", "tetgen")


def meshing_child() -> Child:
    """For any number of calls. Start it before reading a source, as its libraries take a second to load."""
    return Child("meshing.mesher", *_LIBRARIES, "meshing.bare_open3d")


def run_isolated(
    function: Callable[..., Result], *arguments: Any, progress: Progress = silent, child: Child | None = None
) -> Result:
    """Call a module-level ``function`` in that child, or in one of its own."""

    def waiting(seconds: float) -> None:
        progress(1 - 0.6**seconds, "Meshing the breast")

    try:
        with nullcontext(child) if child else Child() as serving:
            return serving.call(function, *arguments, limit_s=TIME_LIMIT_S, waiting=waiting)
    except TimeoutError as error:
        raise InputError(
            f"Meshing took over {TIME_LIMIT_S} s. Check that the file shows one whole breast."
        ) from error
    except ChildStopped as error:
        raise InputError(
            f"The mesher stopped on this shape ({error}). "
            "Check that the file shows one whole breast, and open it again."
        ) from error
