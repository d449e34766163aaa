"""Whether VTK draws the window. It does wherever a trial in another process shows that it can."""

import os
import subprocess
import sys
import time
from concurrent.futures import Future, wait
from functools import cache
from threading import Thread

from formats.errors import InputError
from viewer.canvas import trial
from viewer.canvas.display import has_display

SETTING = "BREASTPLAN_RENDERER"
_PATIENCE_S = 4.0
_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


def start_choosing() -> None:
    """The trial runs while the window opens and its libraries load."""
    if _setting() == "opengl" and not opengl_name():
        raise InputError(f"This computer has no working OpenGL 3.2. Unset {SETTING} to draw without it.")
    if not _setting():
        _trial()


def uses_opengl() -> bool:
    """A driver that hangs is not waited for. Views that are made meanwhile draw without it."""
    if _setting() == "processor":
        return False
    name, deadline = _trial()
    return bool(wait([name], max(deadline - time.monotonic(), 0)).done and name.result())


def opengl_name() -> str:
    """Empty if OpenGL is missing, too old or broken. This waits for the trial's end."""
    return _trial()[0].result()


def has_graphics_card() -> bool:
    return not any(word in opengl_name().lower() for word in _SOFTWARE)


def describe_renderer() -> str:
    if _setting() == "processor":
        return f"the fallback rasteriser ({SETTING}=processor)"
    if name := opengl_name():
        return f"VTK, on {name}"
    return "the fallback rasteriser (VTK needs a working OpenGL 3.2)"


def _setting() -> str:
    setting = os.environ.get(SETTING, "").lower()
    if setting not in ("", "opengl", "processor"):
        raise InputError(f"{SETTING} is 'opengl' or 'processor', not {setting!r}.")
    return setting


@cache
def _trial() -> tuple[Future[str], float]:
    """OpenGL's name, and the time until which it is worth waiting for."""
    name: Future[str] = Future()
    # A pool's thread would keep the program from ending while a driver hangs.
    Thread(target=lambda: name.set_result(_tried() if has_display() else ""), daemon=True).start()
    return name, time.monotonic() + _PATIENCE_S


def _tried() -> str:
    done = subprocess.run(
        [sys.executable, "-P", trial.__file__],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    # A driver may print lines of its own first.
    return "" if done.returncode else done.stdout.decode(errors="replace").splitlines()[-1]
