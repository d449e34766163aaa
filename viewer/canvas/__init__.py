"""Where the 3D views are drawn: by the processor, or on request by VTK through OpenGL."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from PySide6.QtWidgets import QWidget

from viewer.canvas.choice import uses_opengl

if TYPE_CHECKING:
    from viewer.scenes.camera import Camera
    from viewer.scenes.scene import Layer


class Canvas(Protocol):
    @property
    def widget(self) -> QWidget: ...

    def draw(self, views: Sequence[tuple["Layer", ...]], camera: "Camera", smooth: bool) -> None:
        """Side by side, at the next paint. ``smooth`` edges take longer."""

    def close(self) -> object: ...


def canvas_in(parent: QWidget) -> Canvas:
    if uses_opengl():
        from viewer.canvas.opengl import OpenGLCanvas

        return OpenGLCanvas(parent)
    from viewer.canvas.processor import ProcessorCanvas

    return ProcessorCanvas(parent)
