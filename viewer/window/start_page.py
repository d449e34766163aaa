"""The blank first page. It lists no earlier case, because the next patient can see the screen."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from viewer.widgets.layouts import button, column, row
from viewer.widgets.style import label

_TILES = {
    "tape": ("Tape measurements", "No scan needed. A generic body is fitted to her."),
    "scan": ("Scan or MRI", "A surface scan, a point cloud or a segmented MRI."),
    "case": ("Saved case", "Carry on with a case that was saved here."),
    "example": ("Example", "Try everything on a generic body."),
}


class StartPage(QWidget):
    def __init__(self, actions: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.tiles = {name: self._tile(name, actions[name]) for name in _TILES}
        self.setLayout(
            column(
                None,
                _centred("How may her breast look after surgery?", "title"),
                _centred("Start from what you have, or drop a file on this window.", "quiet"),
                20,
                row(None, *self.tiles.values(), None, spacing=14),
                20,
                _centred("A computer simulation for research use. Nothing leaves this computer.", "quiet"),
                None,
                30,
                margin=16,
            )
        )

    @staticmethod
    def _tile(name: str, action: Callable[[], object]) -> QPushButton:
        title, text = _TILES[name]
        tile, picture = button("", action, "tile"), QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        picture.setPixmap(QIcon(f"icons:{name}.svg").pixmap(52))
        tile.setAccessibleName(title)
        tile.setFixedSize(200, 178)
        tile.setCursor(Qt.CursorShape.PointingHandCursor)
        tile.setLayout(
            column(6, picture, 6, _centred(title, "heading"), _centred(text, "quiet"), None, margin=16)
        )
        return tile


def _centred(text: str, role: str) -> QLabel:
    widget = label(text, role)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget
