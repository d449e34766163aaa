"""Draws the views without OpenGL, as the reports do."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from viewer.scenes.camera import Camera
from viewer.scenes.raster import Raster
from viewer.scenes.scene import BACKDROP, Layer

_DENSE_SCREEN = 1.5  # From this scaling on, a pixel is too small for its steps to show.


@dataclass(frozen=True)
class _Picture:
    layers: tuple[Layer, ...]
    smooth: bool
    image: QImage


class ProcessorCanvas(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._views: Sequence[tuple[Layer, ...]] = [()]
        self._camera, self._smooth = Camera(), False
        self._framing: object = None
        self._pictures: list[_Picture] = []
        self._bodies: dict[tuple[tuple[Layer, ...], bool], Raster] = {}
        """Each view's first layer alone, over which a moving tumor is drawn."""

    @property
    def widget(self) -> QWidget:
        return self

    def draw(self, views: Sequence[tuple[Layer, ...]], camera: Camera, smooth: bool) -> None:
        self._views, self._camera, self._smooth = views, camera, smooth
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() / len(self._views)
        if self._framing != (framing := (self._camera, width, self.height(), self.devicePixelRatioF())):
            self._framing, self._pictures, self._bodies = framing, [], {}
        self._pictures = [self._picture(layers, width) for layers in self._views]
        under_others = [layers[:1] for layers in self._views if len(layers) > 1]
        self._bodies = {key: body for key, body in self._bodies.items() if key[0] in under_others}
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.devicePixelRatioF() != 1)
            for view, picture in enumerate(self._pictures):
                left, right = round(view * width), round((view + 1) * width)
                painter.drawImage(QRectF(left, 0, right - left, self.height()), picture.image)

    def _picture(self, layers: tuple[Layer, ...], width: float) -> _Picture:
        for picture in self._pictures:
            if picture.layers == layers and picture.smooth >= self._smooth:
                return picture
        scale = self.devicePixelRatioF() if self._smooth else 1
        size = max(round(scale * width), 1), max(round(scale * self.height()), 1)
        body = layers[:1] if layers and layers[0].opacity == 1 else ()
        if (body, self._smooth) not in self._bodies:
            blank = Raster.blank(self._camera, size, BACKDROP, self._smooth and scale < _DENSE_SCREEN)
            self._bodies[body, self._smooth] = blank.with_layers(body)
        pixels = self._bodies[body, self._smooth].with_layers(layers[len(body) :]).pixels()
        # A QImage does not own the memory that it is given.
        return _Picture(layers, self._smooth, QImage(pixels.data, *size, QImage.Format.Format_RGB32).copy())
