"""Up to four 3D views with one camera, captions, and picking that holds under any screen scaling."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from viewer.canvas.canvas import canvas_in
from viewer.scenes.camera import Camera
from viewer.scenes.scene import BACKDROP, Pick, Scene3D, pick

_BAND = QColor("#26313c")
_CENTRED, _WRAPPED = int(Qt.AlignmentFlag.AlignCenter), int(Qt.TextFlag.TextWordWrap)
_CLICK_PX = 4
_STILL_MS = 200
_DEGREES_PER_PX = 0.4
_KEY_TURNS = {
    Qt.Key.Key_Left: (10, 0),
    Qt.Key.Key_Right: (-10, 0),
    Qt.Key.Key_Up: (0, -10),
    Qt.Key.Key_Down: (0, 10),
}
_KEY_ZOOMS = {Qt.Key.Key_Plus: 1.15, Qt.Key.Key_Equal: 1.15, Qt.Key.Key_Minus: 1 / 1.15}


class LinkedViews(QWidget):
    """Drag to turn, Shift-drag or right-drag to move, scroll to zoom; the arrow keys, + and - do the same.

    Call ``shut_down`` when the window closes.
    """

    picked = Signal(object)
    """A click without a drag, with its ``Pick``."""
    dragged = Signal(object)
    """Each ``Pick`` of a drag that ``grabs`` claimed."""
    dropped = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.scenes: tuple[Scene3D, ...] = ()
        self.camera = Camera()
        self.text_px = 12
        self.grabs: Callable[[Pick], bool] = lambda _: False
        """Whether a press there drags something, instead of turning the camera."""
        self._canvas = canvas_in(self)
        self._captions = _Captions(self)
        for child in (self._canvas.widget, self._captions):
            child.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            child.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._pressed = self._last = QPointF()
        self._grabbed_view: int | None = None
        self._found: Pick | None = None
        self._moved = False
        self._drawn: tuple[object, bool] = None, False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("3D views")
        self.setProperty("fills", True)
        # The finer picture takes longer, so it waits until nothing moves.
        self._still = QTimer(self, singleShot=True, interval=_STILL_MS)
        self._still.timeout.connect(lambda: self._draw(still=True))
        self.setMinimumSize(320, 140)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_scenes(self, scenes: Sequence[Scene3D], camera: Camera | None = None) -> None:
        """One view for each scene. A layer that is the same object as before costs nothing."""
        self.scenes = tuple(scenes)
        self.look(camera or self.camera)

    def look(self, camera: Camera) -> None:
        self.camera = camera
        self._draw(still=False)
        self._captions.update()
        if self._grabbed_view is None:
            self._still.start()

    @property
    def view_size(self) -> tuple[float, float]:
        return self.width() / max(len(self.scenes), 1), self.height()

    def position_of(self, point_mm: np.ndarray, view: int = 0) -> QPointF:
        """Where a point shows, in this widget's coordinates."""
        x, y, _ = self.camera.project(point_mm, self.view_size)
        return QPointF(x + view * self.view_size[0], y)

    def pick_at(self, position: QPointF, view: int | None = None) -> Pick | None:
        view = int(position.x() // self.view_size[0]) if view is None else view
        if not (0 <= view < len(self.scenes) and self.scenes[view].layers):
            return None
        pixel = np.array([position.x() - view * self.view_size[0], position.y()])
        return pick(self.scenes[view].layers[0], self.camera, pixel, self.view_size, view)

    def shut_down(self) -> None:
        self._still.stop()
        self._canvas.close()

    def _draw(self, still: bool) -> None:
        views = [scene.layers for scene in self.scenes] or [()]
        content = views, self.camera, self.size(), self.devicePixelRatioF()
        if self._drawn not in ((content, still), (content, True)):
            self._drawn = content, still
            self._canvas.draw(views, self.camera, still)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for child in (self._canvas.widget, self._captions):
            child.setGeometry(self.rect())
        self.look(self.camera)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        self._moved = False
        left = event.button() == Qt.MouseButton.LeftButton
        found = self._found = self.pick_at(event.position()) if left else None
        self._grabbed_view = found.view if found and self.grabs(found) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._moved |= (event.position() - self._pressed).manhattanLength() > _CLICK_PX
        if not self._moved:
            return
        step, self._last = event.position() - self._last, event.position()
        if self._grabbed_view is not None:
            if found := self.pick_at(event.position(), self._grabbed_view):
                self.dragged.emit(found)
        elif event.buttons() & Qt.MouseButton.LeftButton and not event.modifiers():
            self.look(self.camera.turned(-_DEGREES_PER_PX * step.x(), _DEGREES_PER_PX * step.y()))
        else:
            shift_mm = (
                [-step.x(), step.y()] @ self.camera.axes[:2] / self.camera.pixels_per_mm(self.view_size)
            )
            self.look(self.camera.looking_at(self.camera.target_mm + shift_mm))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grabbed, self._grabbed_view = self._grabbed_view, None
        self._still.start()
        if grabbed is not None and self._moved:
            self.dropped.emit()
        elif not self._moved and self._found:
            self.picked.emit(self._found)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.look(self.camera.zoomed(1.001 ** event.angleDelta().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _KEY_TURNS:
            self.look(self.camera.turned(*_KEY_TURNS[key]))
        elif key in _KEY_ZOOMS:
            self.look(self.camera.zoomed(_KEY_ZOOMS[key]))
        else:
            super().keyPressEvent(event)


class _Captions(QWidget):
    """Qt draws the words, so that they are as sharp as the rest of the window."""

    def __init__(self, views: LinkedViews) -> None:
        super().__init__(views)
        self._views = views

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self._views.view_size
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for view, scene in enumerate(self._views.scenes):
                frame = QRectF(view * width, 0, width, height)
                painter.setClipRect(frame)
                self._marks(painter, view, frame.adjusted(14, 0, -14, 0))
                self._words(painter, scene, frame)
                if view:
                    painter.fillRect(QRectF(frame.left(), 0, 2, height), QColor("#f4f6f8"))

    def _marks(self, painter: QPainter, view: int, frame: QRectF) -> None:
        views = self._views
        for mark in views.scenes[view].marks:
            if views.camera.faces(mark.point_mm):
                spot = views.position_of(mark.point_mm, view)
                spot.setX(min(max(spot.x(), frame.left()), frame.right()))
                self._pen(painter, 2 if len(mark.text) == 1 else -1, bold=True)
                box = painter.boundingRect(QRectF(spot, spot), _CENTRED, mark.text)
                painter.fillRect(box.adjusted(-4, -1, 4, 1), QColor(BACKDROP))
                painter.drawText(box, _CENTRED, mark.text)

    def _words(self, painter: QPainter, scene: Scene3D, frame: QRectF) -> None:
        """On bands above and below the body."""
        inner = frame.adjusted(10, 6, -8, -4)
        self._pen(painter, 1)
        painter.drawText(inner, _CENTRED | _WRAPPED, scene.note)
        top = frame.top()
        for text, larger, gap in ((scene.title, 2, 1), (scene.caption, -1, 6)):
            self._pen(painter, larger, bold=larger > 0)
            box = painter.boundingRect(inner, _WRAPPED, text)
            bottom = round(box.bottom()) + gap
            painter.fillRect(QRectF(frame.left(), top, frame.width(), bottom - top + 1), _BAND)
            painter.drawText(inner, _WRAPPED, text)
            top = bottom
            inner.setTop(top)
        if footer := scene.footer:
            self._pen(painter, -2)
            length = painter.fontMetrics().horizontalAdvance
            if length(footer.partition(". ")[0]) < inner.width() < length(footer):
                footer = footer.replace(". ", ".\n")
            flags = int(Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter) | _WRAPPED
            top = painter.boundingRect(inner, flags, footer).top() - 4
            painter.fillRect(QRectF(frame.left(), top, frame.width(), frame.bottom() - top), _BAND)
            painter.drawText(inner, flags, footer)

    def _pen(self, painter: QPainter, larger_px: int, bold: bool = False) -> None:
        font = self.font()
        font.setPixelSize(self._views.text_px + larger_px)
        font.setBold(bold)
        painter.setFont(font)
        painter.setPen(QColor("#ffffff" if bold else "#c9d3de"))
