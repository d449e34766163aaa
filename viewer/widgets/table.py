"""A table that sorts by value, and remembers each row's place in what it was given."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from formats.result_table import ResultTable, cell_text

Index = QModelIndex | QPersistentModelIndex
_NUMBER_PX = 62
_ROOT = QModelIndex()
_TEXT, _ALIGNMENT = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.TextAlignmentRole)
_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.table = ResultTable()
        self.words: Sequence[str] = []
        self.order: list[int] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.words)

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role not in (_TEXT, _ALIGNMENT) or not index.isValid():
            return None
        cell = self.table.rows[self.order[index.row()]][index.column()]
        return cell_text(cell) if role == _TEXT else None if isinstance(cell, str) else _RIGHT

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        across = role == _TEXT and orientation == Qt.Orientation.Horizontal
        return self.words[section] if across and 0 <= section < len(self.words) else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        if 0 <= column < len(self.words):
            rows = self.table.rows
            filled = [place for place in self.order if rows[place][column] is not None]
            filled.sort(key=lambda place: rows[place][column], reverse=order == Qt.SortOrder.DescendingOrder)
            self.order = filled + [place for place in self.order if rows[place][column] is None]
        self.endResetModel()


class TableView(QTableView):
    chosen = Signal(int)
    """A click or Enter on a row, with its place in the table as given."""

    def __init__(self, name: str, fitted: bool = False) -> None:
        """A ``fitted`` one keeps its order, and its first column takes the width that the others leave."""
        super().__init__()
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(22)
        self.verticalHeader().setResizeContentsPrecision(20)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(not fitted)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.chosen.emit(self.order[index.row()]))

    @property
    def order(self) -> list[int]:
        """The places of the rows that show, from the top."""
        return self._rows.order

    def shown(self) -> ResultTable:
        """As filtered and sorted."""
        table = self._rows.table
        return replace(table, rows=[table.rows[place] for place in self.order])

    def show_table(
        self, table: ResultTable, kept: Iterable[int] | None = None, words: Sequence[str] = ()
    ) -> None:
        """``words`` stand for the table's own header on the screen."""
        rows, header, words = self._rows, self.horizontalHeader(), list(words or table.header)
        sorted_by = (
            rows.words[header.sortIndicatorSection() :][:1] if header.sortIndicatorSection() >= 0 else []
        )
        relaid = words != rows.words
        rows.beginResetModel()
        rows.table, rows.words = table, words
        rows.order = list(range(len(table.rows)) if kept is None else kept)
        rows.endResetModel()
        if self.isSortingEnabled():
            place = next((words.index(name) for name in sorted_by if name in words), -1)
            self.sortByColumn(place, header.sortIndicatorOrder())
        if not self.isSortingEnabled():
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            for place in range(1, len(words)):
                header.resizeSection(place, _NUMBER_PX)
        elif relaid:
            # Qt's own fit leaves room for a sort arrow in every column.
            for place, text in enumerate(words):
                title_px = self.fontMetrics().horizontalAdvance(text) + 16
                header.resizeSection(place, max(title_px, self.sizeHintForColumn(place) + 8))

    def select(self, place: int) -> None:
        if place in self.order:
            self.selectRow(self.order.index(place))
