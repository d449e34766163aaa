"""The dialog in which a user says what her table's columns and codes mean."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from clinical.cohorts import ColumnMapping, MappedColumn, draft_mapping
from clinical.cohorts.decoding import usual
from clinical.details import VARIABLES
from formats.errors import InputError
from formats.tables import Table
from formats.writable import check_output
from viewer.panels.details_form import MISSING, Choice
from viewer.widgets.style import label

_MAX_CODES = 20
_FILTER = "Column mappings (*.json)"


def _column_choice(table: Table) -> Choice:
    choice = Choice(["not in my table", *(column.name for column in table.columns if column.name)])
    # Otherwise the longest name sets the dialog's width.
    choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    choice.setMinimumContentsLength(20)
    return choice


class VariableRow(QWidget):
    """A variable's column, its unit, and a meaning for each code that is not plain."""

    def __init__(self, key: str, table: Table) -> None:
        super().__init__()
        self._detail = VARIABLES[key]
        self._columns = [column for column in table.columns if column.name]
        self.column = _column_choice(table)
        self.unit = Choice(list(self._detail.units))
        self.codes: dict[str, Choice] = {}
        self._saved = MappedColumn("")
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow(self.column)
        self._form.addRow("Unit", self.unit)
        self._form.setRowVisible(1, len(self._detail.units) > 1)
        self.column.currentIndexChanged.connect(self._list_codes)

    def _list_codes(self) -> None:
        while self._form.rowCount() > 2:
            self._form.removeRow(2)
        self.codes = {}
        if not self.column.currentIndex() or not self._detail.levels:
            return
        labels = self._columns[self.column.currentIndex() - 1].labels
        values = usual(self._detail.key)(labels)
        unclear = [
            pair for pair in zip(labels, values, strict=True) if np.isinf(pair[1]) or pair[0].isdigit()
        ]
        for code, value in sorted(unclear)[:_MAX_CODES]:
            self.codes[code] = Choice(["unknown code", MISSING, *self._detail.levels])
            self.codes[code].setCurrentText(self._detail.show(value))
            self._form.addRow(label(f"“{code[:40]}” means", wrap=False), self.codes[code])

    def show_mapped(self, mapped: MappedColumn | None) -> None:
        names = [column.name for column in self._columns]
        self.column.setCurrentIndex(
            names.index(mapped.column) + 1 if mapped and mapped.column in names else 0
        )
        self._saved = mapped or MappedColumn("")
        self.unit.setCurrentText(self._saved.unit or "")
        for code, level in self._saved.values.items():
            if code in self.codes:
                self.codes[code].setCurrentText(level or MISSING)

    def mapped(self) -> MappedColumn | None:
        if not self.column.currentIndex():
            return None
        name = self._columns[self.column.currentIndex() - 1].name
        # A saved mapping may explain codes that are not listed here, such as 99 for a missing size.
        values = dict(self._saved.values) if name == self._saved.column else {}
        for code, choice in self.codes.items():
            values.pop(code, None)
            if choice.currentIndex():
                values[code] = None if choice.currentText() == MISSING else choice.currentText()
        return MappedColumn(name, self.unit.currentText() or None, values)


class MappingDialog(QDialog):
    def __init__(self, table: Table, reason: str, parent: QWidget, inputs: Sequence[Path] = ()) -> None:
        super().__init__(parent)
        self._inputs = inputs
        self.setWindowTitle("What your columns mean")
        self.resize(520, 620)
        self.message = label(reason, "warning")
        self.rows = {key: VariableRow(key, table) for key in VARIABLES}
        self.identifier = _column_choice(table)
        body = QWidget()
        form = QFormLayout(body)
        form.addRow("Patient identifier", self.identifier)
        for key, row in self.rows.items():
            form.addRow(VARIABLES[key].label, row)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(body)
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.open_button = self.buttons.addButton("Open mapping…", QDialogButtonBox.ButtonRole.ActionRole)
        self.save_button = self.buttons.addButton("Save mapping…", QDialogButtonBox.ButtonRole.ActionRole)
        self.open_button.clicked.connect(self._open)
        self.save_button.clicked.connect(self._save)
        layout = QVBoxLayout(self)
        for widget in (self.message, scroll, self.buttons):
            layout.addWidget(widget)
        self.show_mapping(draft_mapping(table))

    def show_mapping(self, mapping: ColumnMapping) -> None:
        self.identifier.setCurrentIndex(max(self.identifier.findText(mapping.id_column or ""), 0))
        for key, row in self.rows.items():
            row.show_mapped(mapping.columns.get(key))

    def mapping(self) -> ColumnMapping:
        columns = {key: mapped for key, row in self.rows.items() if (mapped := row.mapped())}
        return ColumnMapping(
            columns, self.identifier.currentText() if self.identifier.currentIndex() else None
        )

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
