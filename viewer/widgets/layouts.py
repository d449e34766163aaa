"""Rows, columns, forms, frames and buttons, from which every window is put together."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from viewer.widgets.style import label

Part = QWidget | QLayout | str | int | None
"""In a row or column, a text is a quiet label, a number is a gap, and None takes up the spare room."""


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def shares(layout: QBoxLayout, *stretches: int) -> QBoxLayout:
    """Divides the spare room among the layout's first parts."""
    for place, stretch in enumerate(stretches):
        layout.setStretch(place, stretch)
    return layout


def framed(layout: QLayout, role: str = "card") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def form(*fields: tuple[str, QWidget], spacing: int = 3) -> QFormLayout:
    """Each field beside its words."""
    layout = QFormLayout(verticalSpacing=spacing)
    layout.setContentsMargins(0, 0, 0, 0)
    for words, field in fields:
        layout.addRow(label(words, wrap=False), field)
    return layout


def titled(*fields: tuple[str, QWidget]) -> QGridLayout:
    """Side by side, each field under its words."""
    layout = QGridLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(1)
    layout.setHorizontalSpacing(3)
    for across, (words, field) in enumerate(fields):
        layout.addWidget(label(words, "quiet", wrap=False), 0, across)
        layout.addWidget(field, 1, across)
        field.setMaximumWidth(120)
    return layout


def scrolling(layout: QLayout) -> QScrollArea:
    """For screens that are smaller than the content."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(framed(layout, ""))
    return area


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: clicked())
    return widget


def _filled(layout: QBoxLayout, parts: Iterable[Part], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, str):
            layout.addWidget(label(part, "quiet", wrap=isinstance(layout, QVBoxLayout)))
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            # A stretch inside a sibling would otherwise take as much room as the views.
            layout.addWidget(part, stretch=int(bool(part.property("fills"))))
    return layout
