"""What the views ask of a renderer, and the one that this computer gets."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from PySide6.QtWidgets import QWidget

from viewer.canvas.choice import has_graphics_card, uses_opengl

if TYPE_CHECKING:
    from viewer.scenes.camera import Camera
    from viewer.scenes.scene import Layer


class Canvas(Protocol):
    @property
    def widget(self) -> QWidget: ...

    def draw(self, views: Sequence[tuple["Layer", ...]], camera: "Camera", still: bool) -> None:
        """Side by side, at the next paint. A ``still`` picture is finer, and takes longer."""

    def close(self) -> object: ...


def canvas_in(parent: QWidget) -> Canvas:
    if uses_opengl():
        from viewer.canvas.opengl import OpenGLCanvas

        return OpenGLCanvas(parent, shades_hollows=has_graphics_card())
    from viewer.canvas.processor import ProcessorCanvas

    return ProcessorCanvas(parent)
