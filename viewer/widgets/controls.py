"""Small widgets that the window's pages share."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QGridLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QWidget,
)

from formats.errors import InputError
from formats.quantities import typed_number
from viewer.widgets.layouts import row
from viewer.widgets.style import label

SIDE_CHOICES = {"right": "Patient's RIGHT", "left": "Patient's LEFT"}
"""In the order in which they appear to someone facing her."""


def say(widget: QLabel, text: str) -> None:
    """Show the label only while it has something to say."""
    widget.setText(text)
    widget.setVisible(bool(text))


class Segments(QWidget):
    """A row of buttons of which at most one is down. None is, until the user or the case chooses."""

    chosen = Signal(object)

    def __init__(self, choices: Mapping[Any, str], name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.buttons = {value: QPushButton(text) for value, text in choices.items()}
        for value, each in self.buttons.items():
            each.setCheckable(True)
            each.setProperty("role", "segment")
            each.clicked.connect(lambda _=False, value=value: self._choose(value))
        self.setLayout(row(*self.buttons.values(), spacing=3))

    @property
    def value(self) -> Any:
        return next((value for value, each in self.buttons.items() if each.isChecked()), None)

    def show_value(self, chosen: Any) -> None:
        for value, each in self.buttons.items():
            each.setChecked(value == chosen)

    def _choose(self, value: Any) -> None:
        self.show_value(value)
        self.chosen.emit(value)


class NumberField(QLineEdit):
    """Takes a decimal point or comma in any locale. Empty means not given."""

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder, maxLength=14)
        self.setAccessibleName(name)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFixedWidth(62)

    def event(self, event: QEvent) -> bool:
        # Undo and redo belong to the whole plan, and not to this one field.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            if event.matches(keys.Undo) or event.matches(keys.Redo):
                return False
        return super().event(event)

    def value(self) -> float | None:
        if not (text := self.text().strip()):
            return None
        with suppress(ValueError):
            if (number := self.parse(text)) is not None and math.isfinite(number):
                return number
        raise InputError(
            f"{self.accessibleName()}: '{text}' is not a number that can be read. Type it again."
        )

    def parse(self, text: str) -> float | None:
        return typed_number(text)

    def show_value(self, value: float | None) -> None:
        self.setText("" if value is None else f"{value:g}")


class LengthField(NumberField):
    """Millimetres, or a number with its unit, for the plan's field ``key``."""

    def __init__(self, key: str, name: str, placeholder: str = "") -> None:
        super().__init__(name, placeholder)
        self._key = key

    def parse(self, text: str) -> float:
        from planner.plan import typed_length_mm

        return typed_length_mm(text)

    def show_value(self, value: float | None) -> None:
        from planner.plan import length_as_typed

        self.setText("" if value is None else length_as_typed(self._key, value))


class HourField(NumberField):
    """2, 2.5, 2:30 or 2 o'clock."""

    def parse(self, text: str) -> float:
        from planner.plan import typed_hour

        return typed_hour(text)

    def show_value(self, value: float | None) -> None:
        hours, minutes = divmod(round(60 * (value or 0)), 60)
        self.setText("" if value is None else f"{hours % 12 or 12}" + f":{minutes:02}" * bool(minutes))


class TextGrid(QWidget):
    """A few rows of plain text. The first row is the header."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self._cells: dict[tuple[int, int], QLabel] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(22)
        self._grid.setVerticalSpacing(3)

    def show_rows(self, rows: list[list[str]]) -> None:
        self.rows = rows
        texts = {(down, across): text for down, cells in enumerate(rows) for across, text in enumerate(cells)}
        for place in texts.keys() - self._cells.keys():
            cell = self._cells[place] = label(role="" if place[0] else "quiet", wrap=False)
            self._grid.addWidget(
                cell, *place, Qt.AlignmentFlag.AlignRight if place[1] else Qt.AlignmentFlag.AlignLeft
            )
        for place, cell in self._cells.items():
            say(cell, texts.get(place, ""))

    def tint(self, down: int, colour: str) -> None:
        """Colour the ground behind a row's value."""
        self._cells[down, 1].setStyleSheet(f"background: {colour}; padding: 0 3px")
