"""Draws the views where there is no OpenGL, as the reports do."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from viewer.scenes.camera import Camera
from viewer.scenes.raster import render
from viewer.scenes.scene import BACKDROP, Layer


class ProcessorCanvas(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.draw([()], Camera(), still=False)

    @property
    def widget(self) -> QWidget:
        return self

    def draw(self, views: Sequence[tuple[Layer, ...]], camera: Camera, still: bool) -> None:
        self._views, self._camera, self._still = views, camera, still
        self._images: list[QImage] = []
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() / len(self._views)
        self._images = self._images or [self._image(layers, width) for layers in self._views]
        with QPainter(self) as painter:
            for view, image in enumerate(self._images):
                left, right = round(view * width), round((view + 1) * width)
                painter.drawImage(QRectF(left, 0, right - left, self.height()), image)

    def _image(self, layers: tuple[Layer, ...], width: float) -> QImage:
        scale = self.devicePixelRatioF() if self._still else 1
        size = max(round(scale * width), 1), max(round(scale * self.height()), 1)
        pixels = render(layers, self._camera, size, BACKDROP, smooth=self._still and scale == 1)
        # A QImage does not own the memory that it is given.
        return QImage(pixels.data, *size, pixels.strides[0], QImage.Format.Format_RGB888).copy()
