"""Points as rows of text: XYZ and CSV."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.geometry.base import Geometry, check_last_number, check_marker_count, with_stated_frame
from formats.geometry.cells import (
    Columns,
    check_is_no_header,
    filled_width,
    find_separator,
    named_columns,
    split,
    with_noted_frame,
)
from formats.quantities import typed_number, with_decimal_points
from formats.reading import cut_off
from formats.text import read_text

_SAMPLE_LINES = 100
_MOST_TITLES = 8  # that hold three numbers, such as the rows of a matrix
_SURELY_DATA = frozenset("-0123456789")  # a first character that spares the slower test
# An empty row or a comment; a spreadsheet's #N/A or #VALUE! is neither.
_NO_DATA = re.compile(r'[\s;,|"]*(?:$|#(?!N/A|NV|[A-Z/0]+[!?]))')


def read_point_table(path: Path) -> Geometry:
    check_marker_count(path, b"\n")
    text = read_text(path)
    check_last_number(path, text)
    lines = text.splitlines()
    separator = find_separator(lines[:_SAMPLE_LINES])
    start, columns = _layout(path, lines, separator)
    points = _points(path, lines, start, separator, columns.indices)
    above = [[cell for cell in split(line, separator) if cell] for line in lines[:start]]
    counts = [int(cells[0]) for cells in above if _is_count(cells)]
    if counts and len(points) < counts[-1]:
        raise cut_off(path, f"it promises {counts[-1]:,} points and holds {len(points):,}")
    spread = (split(line, separator) for line in lines[start :: len(lines) // _SAMPLE_LINES + 1])
    columns = with_noted_frame(path, columns, lines[:start], list(filter(_is_point, spread)))
    return with_stated_frame(
        path, Geometry(points, None, columns.axes, columns.units), " ".join(lines[:start])
    )


def _layout(path: Path, lines: list[str], separator: str | None) -> tuple[int, Columns]:
    """The first line of data, and the columns that hold the coordinates."""
    sample = [split(line, separator) for line in lines[:_SAMPLE_LINES]]
    rows = [(row, cells) for row, cells in enumerate(sample) if _is_point(cells)]
    # On a grid of 1 mm, x counts up as row numbers do, but starts again. So look all through the file.
    spread = (split(line, separator) for line in lines[_SAMPLE_LINES :: len(lines) // 50 + 1])
    later = list(filter(_is_point, spread))
    # A title may hold a date or an origin, but below many points a line is a remark and no header.
    for row, line in enumerate(lines[: rows[_MOST_TITLES][0] if len(rows) > _MOST_TITLES else _SAMPLE_LINES]):
        if columns := named_columns(path, line, separator):
            below = [cells for other, cells in rows if other > row]
            start = row + 1 + any(map(_is_count, sample[row + 1 : row + 2]))
            return start, _matched(path, columns, sample[row], below + later, separator) if below else columns
    if not rows:
        raise InputError(
            f"{path.name} is empty of points: no line holds three numbers. Save x, y and z on each line."
        )
    start, first = rows[0]
    for line in lines[:start]:
        check_is_no_header(path, line, separator)
    numeric = _numeric(first)
    if len(numeric) > 3:
        leading = _leading([cells for _, cells in rows] + later)
        if _rises(leading) and (leading[1 : len(rows)] == leading[: len(rows) - 1] + 1).all():
            numeric = numeric[1:]
        elif (leading == np.round(leading)).all() and (len(numeric) in (4, 5) or _rises(leading)):
            raise _which_columns(path, f"has {len(numeric)} columns of numbers, and the first may not be x")
    return start, Columns(tuple(numeric[:3]))


def _matched(
    path: Path, columns: Columns, header: list[str], rows: list[list[str]], separator: str | None
) -> Columns:
    """A header may have fewer cells than the rows, or more, and then need not stand over its columns."""
    spare = filled_width(rows[0]) - columns.width
    first = _leading([[cells[0].strip('"')] for cells in rows])
    if spare == 1 and _rises(first):  # R's row names
        return replace(columns, indices=tuple(index + 1 for index in columns.indices))
    if spare == 1 and (first == np.round(first)).all():
        raise _which_columns(path, "has a column more than its header, and the first may not be x")
    # A mark in a cell of its own either opens a comment or heads the rows' numbers.
    is_unnumbered = len(rows[0]) < columns.width or (first > np.floor(first)).any()
    if separator and header[0] in ("#", "//") and is_unnumbered and not _rises(first):
        return replace(columns, indices=tuple(index - 1 for index in columns.indices))
    if spare < 0 and separator is None and columns.indices != (0, 1, 2):
        raise _which_columns(path, "has more words in its header than columns")
    return columns


def _which_columns(path: Path, doubt: str) -> InputError:
    return InputError(
        f"{path.name} {doubt}. Give it a header line with one word a column, among them x, y and z."
    )


def _is_point(cells: Sequence[str]) -> bool:
    return len(_numeric(cells)) >= 3 and not cells[0].startswith("#")


def _is_count(cells: Sequence[str]) -> bool:
    return len(cells) == 1 and cells[0].isdecimal() and len(cells[0]) < 20


def _leading(rows: list[list[str]]) -> np.ndarray:
    """The first number of each row; NaN where there is none."""
    firsts = (
        next((value for value in map(typed_number, cells) if value is not None), np.nan) for cells in rows
    )
    return np.fromiter(firsts, float)


def _rises(values: np.ndarray) -> bool:
    """As the numbers of rows do, from which some may have been deleted."""
    return bool(len(values) > 1 and (values == np.round(values)).all() and (values[1:] > values[:-1]).all())


def _numeric(cells: Sequence[str]) -> list[int]:
    return [index for index, cell in enumerate(cells) if typed_number(cell) is not None]


def _points(
    path: Path, lines: list[str], start: int, separator: str | None, columns: tuple[int, ...]
) -> np.ndarray:
    filled = [
        row
        for row in range(start, len(lines))
        if lines[row][:1] in _SURELY_DATA or not _NO_DATA.match(lines[row])
    ]
    if not filled:
        return np.empty((0, 3))
    if separator == ",":
        _check_commas_are_separators(path, lines, filled[:_SAMPLE_LINES], start)
    rows = (lines[row] if separator == "," else with_decimal_points(lines[row]) for row in filled)
    try:
        return np.loadtxt(rows, delimiter=separator, usecols=columns, quotechar='"', comments=None, ndmin=2)
    except ValueError:
        pass  # the slow way reads more spellings, and can name the line
    points = np.empty((len(filled), 3))
    for point, row in zip(points, filled, strict=True):
        cells = split(lines[row], separator)
        values = [typed_number(cells[column]) if column < len(cells) else None for column in columns]
        if None in values and row == len(lines) - 1 and _numeric(cells):
            raise cut_off(path, "its last line is incomplete")
        if None in values:
            raise InputError(
                f"Line {row + 1} of {path.name} lacks a number for x, y or z. Correct or delete it."
            )
        point[:] = values
    return points


def _check_commas_are_separators(path: Path, lines: list[str], rows: list[int], start: int) -> None:
    """``1,5,2,25,3,5`` is three numbers with decimal commas, or six without."""
    table = [split(lines[row], ",") for row in rows]
    if all(len(cells) > 3 for cells in table[:1]) and not any(
        "." in lines[row] or '"' in lines[row] for row in rows
    ):
        header = split(lines[start - 1], ",") if start else []
        if len(header) != len(table[0]):
            raise InputError(
                f"{path.name} may use commas both between and inside its numbers. "
                "Save it with semicolons between the columns, or with decimal points."
            )
