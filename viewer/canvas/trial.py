"""A program that draws a ball with VTK and prints OpenGL's name. A bad driver crashes it, not the window."""

import faulthandler
import os

from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

_LIMIT_S = 30
_GL_RENDERER = 0x1F01


def request_opengl_format() -> None:
    """Call it before the application is made. pyvistaqt asks only once a window exists, which on macOS and
    Wayland is too late, and leaves the views black."""
    wanted = QSurfaceFormat()
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setVersion(3, 2)
    QSurfaceFormat.setDefaultFormat(wanted)


def _draw_ball() -> str:
    """OpenGL's name if the ball shows, and otherwise nothing."""
    from pyvistaqt import QtInteractor
    from vtkmodules.vtkFiltersSources import vtkSphereSource
    from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper

    view, ball, mapper = QtInteractor(multi_samples=0), vtkSphereSource(), vtkPolyDataMapper()
    mapper.SetInputConnection(ball.GetOutputPort())
    view.renderer.AddActor(vtkActor(mapper=mapper))
    view.renderer.SetBackground(0, 0, 0)
    view.renderer.SetUseFXAA(True)
    view.renderer.SetUseSSAO(True)
    view.renderer.ResetCamera()
    view.resize(32, 32)
    image = view.grabFramebuffer()
    if image.isNull() or image.pixelColor(image.rect().center()).value() <= image.pixelColor(0, 0).value():
        return ""
    view.makeCurrent()
    return str(view.context().functions().glGetString(_GL_RENDERER))


if __name__ == "__main__":
    faulthandler.dump_traceback_later(_LIMIT_S, exit=True)
    request_opengl_format()
    application = QApplication([])
    print(_draw_ball(), flush=True)
    os._exit(0)
