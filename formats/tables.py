"""Tables as people save them: delimited text or a workbook, with anything above the header."""

import csv
import io
import itertools
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.text import read_bytes, read_text

MAX_TEXT_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 20_000_000
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_HEADER_WITHIN_ROWS = 50
_ROWS_AT_ONCE = 256

NameTest = Callable[[str], bool]
Rows = Iterator[list[str]]


@dataclass(frozen=True)
class Column:
    """Each distinct text is kept once, so that half a million cells are decoded in a few calls."""

    name: str
    labels: tuple[str, ...]
    codes: np.ndarray  # (rows,) indices into `labels`

    def cells(self) -> np.ndarray:
        return np.array(self.labels, dtype=object)[self.codes]

    def where(self, test: Callable[[str], bool]) -> np.ndarray:
        return np.array([test(label) for label in self.labels], dtype=bool)[self.codes]

    def take(self, rows: np.ndarray) -> "Column":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.labels)) > 0
        return Column(self.name, tuple(itertools.compress(self.labels, used)), (np.cumsum(used) - 1)[codes])


@dataclass(frozen=True)
class Table:
    file_name: str
    columns: tuple[Column, ...]
    row_numbers: np.ndarray  # (rows,) as a spreadsheet counts them


def read_table(path: Path, is_known: NameTest = lambda name: False) -> Table:
    """Read the rows below the header, without empty rows and totals.

    The header is the row, of any sheet and under any separator, with the most names that ``is_known``.
    """
    is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    limit = MAX_WORKBOOK_BYTES if is_workbook else MAX_TEXT_BYTES
    if path.is_file() and path.stat().st_size > limit:
        raise InputError(f"{path.name} is over {limit // 10**6} MB. Export fewer columns or rows, as CSV.")
    header, header_index, body = (_read_workbook if is_workbook else _read_delimited)(path, is_known)
    columns, row_numbers = _gather(path, header, body, header_index + 2)
    filled = np.any([column.where(bool) for column in columns], axis=0)
    rows = np.flatnonzero(filled & ~columns[0].where(lambda text: text.casefold() in ("total", "sum")))
    if not rows.size:
        raise InputError(f"{path.name} has no rows below its header. Give a table with one row a patient.")
    return Table(path.name, tuple(column.take(rows) for column in columns), row_numbers[rows])


def _gather(path: Path, header: list[str], body: Rows, first_number: int) -> tuple[list[Column], np.ndarray]:
    """Turn rows into columns a few at a time, so that a large table never exists as separate cells."""
    width, numbers = len(header), array("q")

    def even_rows() -> Rows:
        for number, row in enumerate(body, first_number):
            if len(row) > width and "".join(row[width:]).strip():
                raise InputError(
                    f"Row {number} of {path.name} has more cells than the header. "
                    "Put quotes around a cell that holds the separator."
                )
            if any(row):
                numbers.append(number)
                yield row if len(row) == width else row[:width] + [""] * (width - len(row))

    rows = even_rows()
    code_of: list[dict[str, int]] = [defaultdict(itertools.count().__next__) for _ in header]
    codes = [array("i") for _ in header]
    while chunk := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        if len(numbers) * width > MAX_CELLS:
            raise InputError(f"{path.name} has over {MAX_CELLS:,} cells. Export fewer columns or rows.")
        for known, column, cells in zip(code_of, codes, zip(*chunk, strict=True), strict=True):
            column.fromlist(list(map(known.__getitem__, cells)))
    columns = [
        Column(name.strip(), tuple(map(str.strip, known)), np.asarray(column))
        for name, known, column in zip(header, code_of, codes, strict=True)
    ]
    return columns, np.asarray(numbers)


def _find_header(path: Path, readings: Sequence[list[list[str]]], is_known: NameTest) -> tuple[int, int]:
    """Which of the ``readings`` holds the header, and in which row."""

    def merit(place: tuple[int, int]) -> tuple[bool, bool, int, int]:
        row, *below = readings[place[0]][place[1] :]
        known = sum(map(is_known, set(row[:MAX_COLUMNS])))
        is_comment = row[0].startswith("#") and len(row[0]) > 1
        # A sheet that only explains the columns repeats their names above a few rows.
        heads_many_rows = known >= 3 and len(below) >= 5
        words = sum(any(map(str.isalpha, cell)) for cell in row)
        return known > 0 and not is_comment, heads_many_rows, known, words

    places = [(which, at) for which, rows in enumerate(readings) for at, row in enumerate(rows) if any(row)]
    if not places:
        raise InputError(f"{path.name} is empty. Give a table with a header and one row a patient.")
    which, at = max(places, key=merit)
    if len(readings[which][at]) > MAX_COLUMNS:
        raise InputError(f"{path.name} has over {MAX_COLUMNS} columns. Keep the clinical ones only.")
    return which, at


def _read_delimited(path: Path, is_known: NameTest) -> tuple[list[str], int, Rows]:
    content = read_text(path).encode()
    if b"\0" in content:
        raise InputError(f"{path.name} holds NUL bytes, so it is not a table. Save it again as CSV or XLSX.")

    def lines() -> Iterator[str]:
        # A StringIO would take four bytes for each character.
        return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")

    top, separators = list(itertools.islice(lines(), _HEADER_WITHIN_ROWS)), ",;\t|"
    readings = [list(_split(path, top, separator)) for separator in separators]
    which, at = _find_header(path, readings, is_known)
    # The reader lets a quote stay open at the end. The NUL then lands inside it, and not on a row of its own.
    rows = _split(path, itertools.chain(lines(), "\0"), separators[which])

    def body() -> Rows:
        for number, row in enumerate(rows, 1):
            if row == ["\0"]:
                return
            if row and row[-1].endswith("\0"):
                raise InputError(f"Row {number} of {path.name} has an unclosed quote. Mend that row.")
            if number > at + 1:
                yield row

    return readings[which][at], at, body()


def _split(path: Path, lines: Iterable[str], separator: str) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(
            f"{path.name} has an unclosed quote or an overlong cell by line {reader.line_num}. Mend it."
        ) from error


def _read_workbook(path: Path, is_known: NameTest) -> tuple[list[str], int, Rows]:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = []
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        for name in book.sheet_names:
            sheets.append(book.get_sheet_by_name(name, load_merged_cells=False))
            height, width = (last + 1 for last in sheets[-1].end or (0, 0))
            if height * width > MAX_SHEET_CELLS:
                raise InputError(
                    f"Sheet “{name}” of {path.name} reaches row {height:,} and column {width:,}. "
                    "Delete stray cells far from the table, or save the table as CSV."
                )
    except CalamineError as error:
        raise InputError(
            f"{path.name} is damaged, locked or not a workbook ({error}). Save it again as XLSX."
        ) from error

    def texts(which: int, count: int | None) -> Rows:
        return (
            list(map(_cell_text, row)) for row in sheets[which].to_python(False, count, preserve_errors=True)
        )

    tops = [list(texts(which, _HEADER_WITHIN_ROWS)) for which in range(len(sheets))]
    which, at = _find_header(path, tops, is_known)
    return tops[which][at], at, itertools.islice(texts(which, None), at + 1, None)


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))  # An error, such as #DIV/0!, holds its text.
    # A fourth decimal keeps a number such as 1.838 from looking like one with a thousands separator.
    text = f"{cell:.15g}"
    return text + "0" if text[-4:-3] == "." else text
