"""The fields for one woman's details. An empty field is missing, and looks it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from clinical.cohorts.decoding import usual
from clinical.details import DETAILS, UNREAD
from formats.errors import InputError
from viewer.widgets.choice import Choice

MISSING = "missing"


class DetailsForm(QWidget):
    edited = Signal(str)
    """The user changed the detail with this key."""

    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(1, 1)
        self._grid.setColumnStretch(3, 1)
        self._captions = {key: QLabel(detail.caption, self) for key, detail in DETAILS.items()}
        self.fields = {key: self._field(key) for key in DETAILS}

    def _field(self, key: str) -> QLineEdit | Choice:
        field: QLineEdit | Choice
        if levels := DETAILS[key].levels:
            field = Choice(DETAILS[key].caption, {"": MISSING} | {level: level for level in levels})
            field.activated.connect(lambda: self.edited.emit(key))
        else:
            field = QLineEdit(placeholderText=MISSING, maxLength=24)
            field.textEdited.connect(lambda: self.edited.emit(key))
        field.setParent(self)
        field.setObjectName(key)
        field.setMinimumWidth(70)
        self._captions[key].setBuddy(field)
        return field

    def offer(self, keys: Sequence[str]) -> None:
        """Show only these details, two to a row. The others keep their values."""
        for key in DETAILS:
            for offset, widget in enumerate((self._captions[key], self.fields[key])):
                self._grid.removeWidget(widget)
                widget.setVisible(key in keys)
                if key in keys:
                    row, column = divmod(list(keys).index(key), 2)
                    self._grid.addWidget(widget, row, 2 * column + offset)

    def texts(self) -> dict[str, str]:
        """What is filled in, as it was typed or chosen."""
        texts = {
            key: field.text() if isinstance(field, QLineEdit) else field.key
            for key, field in self.fields.items()
        }
        return {key: text for key, text in texts.items() if text}

    def show_texts(self, texts: Mapping[str, Any]) -> None:
        for key, field in self.fields.items():
            text = str(texts.get(key, ""))
            if isinstance(field, Choice):
                field.show_key(text)
            elif field.text() != text:
                field.setText(text)

    def details(self) -> dict[str, float | str]:
        return {key: text if DETAILS[key].levels else self._read(key) for key, text in self.texts().items()}

    def measurement(self, key: str) -> float | None:
        """None unless the field holds a possible value."""
        value = self._read(key)
        return value if math.isfinite(value) else None

    def _read(self, key: str) -> float:
        """Typed text is read just as a table's cell is."""
        try:
            return float(usual(key)([self.texts().get(key, "")])[0])
        except InputError:
            return UNREAD
