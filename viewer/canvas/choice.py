"""Whether the user asked for the views to be drawn through OpenGL, and whether this computer can."""

import os
from functools import cache

from PySide6.QtGui import QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from formats.errors import InputError

SETTING = "BREASTPLAN_RENDERER"
_NEEDED_VERSION = (3, 2)
_GL_RENDERER = 0x1F01


def request_opengl_format() -> None:
    """Call it before the application is made. pyvistaqt asks only once a window exists, which on macOS and
    Wayland is too late, and leaves the views black."""
    wanted = QSurfaceFormat()
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setVersion(*_NEEDED_VERSION)
    QSurfaceFormat.setDefaultFormat(wanted)


def uses_opengl() -> bool:
    """Only on request: its libraries take a second to load, and the processor draws quickly enough."""
    setting = os.environ.get(SETTING, "").lower()
    if setting not in ("", "opengl", "processor"):
        raise InputError(f"{SETTING} is 'opengl' or 'processor', not {setting!r}.")
    if setting == "opengl" and not opengl_renderer():
        raise InputError(f"This computer has no OpenGL 3.2. Unset {SETTING}, and the processor draws.")
    return setting == "opengl"


@cache
def opengl_renderer() -> str | None:
    """Its name, or None without OpenGL 3.2. The application must exist."""
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return None
    name = context.functions().glGetString(_GL_RENDERER)
    context.doneCurrent()
    version = context.format().majorVersion(), context.format().minorVersion()
    return str(name) if version >= _NEEDED_VERSION and not context.isOpenGLES() else None
