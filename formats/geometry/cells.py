"""Lines of coordinates as spreadsheets and scanners write them, split into cells."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from formats.errors import InputError

_UNITS = "(mm|cm|m|in)"
_UNIT = rf"(?:[ _]*[(\[]?(?:in )?{_UNITS}[)\]]?)?"
_AXIS = re.compile(
    rf"(?:(?:pos(?:ition)?|points?|coord\w*?)[ _.:]?)?([a-z])(?:[ _-]?(?:value|pos\w*?|[ck]oord\w*?))?{_UNIT}"
)
_PARAVIEW_AXIS = re.compile(r"points[:_]([012])")


@dataclass(frozen=True)
class Columns:
    """Where a header row puts the coordinates, and what it says about them."""

    indices: tuple[int, ...]
    axes: str | None = None
    units: str | None = None
    width: int = 0  # the header's cells, up to the last that is named


def find_separator(lines: Sequence[str]) -> str | None:
    """What parts the cells of these lines; None for blanks."""
    separators = (";", "\t", "|", ",", None)
    rows_of_numbers = [
        sum(sum(number(cell) is not None for cell in split(line, separator)) >= 3 for line in lines)
        for separator in separators
    ]
    return separators[rows_of_numbers.index(max(rows_of_numbers))]


def split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return line.split()
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return [line]


def number(cell: str) -> float | None:
    """The cell's value, with a decimal point or comma; None for text."""
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def named_columns(path: Path, line: str, separator: str | None) -> Columns | None:
    """The coordinate columns of a header row: x, y, z, or 3D Slicer's l, p, s and r, a, s."""
    if separator is None:  # Blanks also follow a comment's mark, and come before a unit.
        line = re.sub(rf"[ ](?=[(\[]{_UNITS}[)\]])", "", line.lstrip("#/ "))
    names = [cell.lower().lstrip("#/ ").strip('"') for cell in split(line, separator)]
    found: dict[str, tuple[int, str | None]] = {}
    for index, name in enumerate(names):
        if match := _PARAVIEW_AXIS.fullmatch(name):
            found.setdefault("xyz"[int(match[1])], (index, None))
        elif len(name) < 40 and (match := _AXIS.fullmatch(name)):
            found.setdefault(match[1], (index, match[2]))
    for letters in ("xyz", "lps", "ras"):
        if set(letters) <= found.keys():
            indices, units = zip(*(found[letter] for letter in letters), strict=True)
            if len(stated := set(units) - {None}) > 1:
                raise InputError(f"{path.name} gives x, y and z in different units. Save all three in mm.")
            axes = None if letters == "xyz" else letters.upper()
            return Columns(indices, axes, next(iter(stated), None), filled_width(names))
    return None


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells, without empty ones at the end."""
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)
