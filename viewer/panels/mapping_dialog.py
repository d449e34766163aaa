"""The dialog in which a user says what her table's columns and codes mean."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QWidget

from clinical.cohorts import ColumnMapping, MappedColumn, draft_mapping
from clinical.cohorts.decoding import usual
from clinical.details import VARIABLES
from formats.errors import InputError
from formats.tables import Table
from formats.writable import check_output
from viewer.panels.details_form import MISSING
from viewer.widgets.choice import Choice
from viewer.widgets.layouts import column, form, scrolling
from viewer.widgets.style import label

_MAX_CODES = 20
_UNKNOWN = "?"
_FILTER = "Column mappings (*.json)"


def _column_choice(name: str, table: Table) -> Choice:
    named = {each.name: each.name for each in table.columns if each.name}
    choice = Choice(name, {"": "not in my table"} | named)
    # Otherwise the longest name sets the dialog's width.
    choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    choice.setMinimumContentsLength(20)
    return choice


class VariableRow(QWidget):
    """A variable's column, its unit, and a meaning for each code that is not plain."""

    def __init__(self, key: str, table: Table) -> None:
        super().__init__()
        self._detail = VARIABLES[key]
        self._columns = {each.name: each for each in table.columns}
        self.column = _column_choice(self._detail.label, table)
        self.unit = Choice("Unit", list(self._detail.units))
        self.codes: dict[str, Choice] = {}
        self._saved = MappedColumn("")
        self._form = form(("Unit", self.unit))
        self._form.insertRow(0, self.column)
        self.setLayout(self._form)
        self._form.setRowVisible(1, len(self._detail.units) > 1)
        self.column.currentIndexChanged.connect(self._list_codes)

    def _list_codes(self) -> None:
        while self._form.rowCount() > 2:
            self._form.removeRow(2)
        self.codes = {}
        if not self.column.key or not self._detail.levels:
            return
        labels = self._columns[self.column.key].labels
        values = usual(self._detail.key)(labels)
        unclear = [
            pair for pair in zip(labels, values, strict=True) if np.isinf(pair[1]) or pair[0].isdigit()
        ]
        levels = {level: level for level in self._detail.levels}
        for code, value in sorted(unclear)[:_MAX_CODES]:
            self.codes[code] = Choice("Meaning", {_UNKNOWN: "unknown code", "": MISSING} | levels)
            if not np.isinf(value):
                self.codes[code].show_key("" if np.isnan(value) else self._detail.show(value))
            self._form.addRow(label(f"“{code[:40]}” means", wrap=False), self.codes[code])

    def show_mapped(self, mapped: MappedColumn | None) -> None:
        self._saved = mapped or MappedColumn("")
        self.column.show_key(self._saved.column)
        self.unit.show_key(self._saved.unit)
        for code, level in self._saved.values.items():
            if code in self.codes:
                self.codes[code].show_key(level or "")

    def mapped(self) -> MappedColumn | None:
        if not (name := self.column.key):
            return None
        # A saved mapping may explain codes that are not listed here, such as 99 for a missing size.
        values = dict(self._saved.values) if name == self._saved.column else {}
        for code, choice in self.codes.items():
            values.pop(code, None)
            if choice.key != _UNKNOWN:
                values[code] = choice.key or None
        return MappedColumn(name, self.unit.key or None, values)


class MappingDialog(QDialog):
    def __init__(self, table: Table, reason: str, parent: QWidget, inputs: Sequence[Path] = ()) -> None:
        super().__init__(parent)
        self._inputs = inputs
        self.setWindowTitle("What your columns mean")
        self.resize(520, 620)
        self.message = label(reason, "warning")
        self.rows = {key: VariableRow(key, table) for key in VARIABLES}
        self.identifier = _column_choice("Patient identifier", table)
        rows = [(VARIABLES[key].label, row) for key, row in self.rows.items()]
        fields = form(("Patient identifier", self.identifier), *rows, spacing=6)
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.open_button = self.buttons.addButton("Open mapping…", QDialogButtonBox.ButtonRole.ActionRole)
        self.save_button = self.buttons.addButton("Save mapping…", QDialogButtonBox.ButtonRole.ActionRole)
        self.open_button.clicked.connect(self._open)
        self.save_button.clicked.connect(self._save)
        self.setLayout(column(self.message, scrolling(fields), self.buttons, margin=11))
        self.show_mapping(draft_mapping(table))

    def show_mapping(self, mapping: ColumnMapping) -> None:
        self.identifier.show_key(mapping.id_column)
        for key, row in self.rows.items():
            row.show_mapped(mapping.columns.get(key))

    def mapping(self) -> ColumnMapping:
        columns = {key: mapped for key, row in self.rows.items() if (mapped := row.mapped())}
        return ColumnMapping(columns, self.identifier.key or None)

    def _open(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Open a column mapping", "", _FILTER)[0]:
            try:
                self.show_mapping(ColumnMapping.load(Path(name)))
            except InputError as error:
                self.message.setText(str(error))

    def _save(self) -> None:
        if name := QFileDialog.getSaveFileName(self, "Save the column mapping", "mapping.json", _FILTER)[0]:
            try:
                check_output(Path(name), self._inputs)
                self.mapping().save(Path(name))
            except InputError as error:
                self.message.setText(str(error))
