"""Lines of coordinates as spreadsheets and scanners write them, split into cells."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from formats.errors import InputError
from formats.quantities import LENGTH_UNITS, typed_number, unit_named

_LENGTH = r"(?:mm|cm|m|in|inch(?:es)?|(?:milli|centi)?met(?:er|re)s?)"
_ASIDE = r"(?:pos(?:ition)?|points?|[ck]oord[a-z]*|value|vertex|world|loc(?:ation)?|cent(?:er|re)|axis|achse)"
_AXIS = re.compile(
    rf"(?:{_ASIDE} ?)*(?P<letter>[a-z])(?: ?{_ASIDE})*"
    rf"(?: (?P<axes>lps|ras))?(?: ?(?:in )?(?P<unit>{_LENGTH}))?"
)
_PARAVIEW_AXIS = re.compile(r"points ([012])")
_FRAME_COLUMNS = {"units?": "units", "space|axes|frame|coordinate ?system": "axes"}
_UNITS_ROW = re.compile(rf"(?i)\W*({_LENGTH}\b\W*){{3}}")
_FRAME_REMARK = re.compile(
    rf"(?i)\b(?:(?:units?|coordinates(?: are)? in)\W+(?P<units>{_LENGTH})"
    r"|(?:space|axes|coordinate ?system)\W+(?P<axes>lps|ras))\b(?! \w)"
)


@dataclass(frozen=True)
class Columns:
    """Where a header row puts the coordinates, and what it says about them."""

    indices: tuple[int, ...]
    axes: str | None = None
    units: str | None = None
    names: tuple[str, ...] = ()  # the header's cells in small letters, up to the last that is named

    @property
    def width(self) -> int:
        return len(self.names)

    def index_of(self, pattern: str) -> int | None:
        return next((index for index, name in enumerate(self.names) if re.fullmatch(pattern, name)), None)


def find_separator(lines: Sequence[str]) -> str | None:
    """What parts the cells of these lines; None for blanks."""
    separators = (";", "\t", "|", ",", None)
    rows_of_numbers = [
        sum(sum(typed_number(cell) is not None for cell in split(line, separator)) >= 3 for line in lines)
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


def named_columns(path: Path, line: str, separator: str | None) -> Columns | None:
    """The coordinate columns of a header row: x, y, z, or 3D Slicer's l, p, s and r, a, s."""
    if separator is None:  # Blanks also follow a comment's mark, and come before a unit.
        line = re.sub(rf"[ ](?=[(\[]{_LENGTH}[)\]])", "", line.lstrip("#/ "))
    cells = split(line, separator)
    names = tuple(map(_plain, cells[: filled_width(cells)]))
    found = [(index, match) for index, name in enumerate(names) if (match := _axis(name))]
    for letters in ("xyz", "lps", "ras"):
        columns = [each for letter in letters for each in found if each[1]["letter"] == letter]
        if len({match["letter"] for _, match in columns}) < 3:
            continue
        if len(columns) > 3:
            raise InputError(f"{path.name} has two columns for one of x, y and z. Keep one of each.")
        indices = tuple(index for index, _ in columns)
        if separator is None and max(indices) - min(indices) > 2:  # as in "x left y back z up"
            raise InputError(
                f"The header of {path.name} has more words between x, y and z. "
                "Delete that line if it is a remark, or give each column one word."
            )
        units = _agreed(path, "units", [unit_named(match["unit"] or "") for _, match in columns])
        axes = _agreed(path, "axes", [match["axes"] for _, match in columns]) if letters == "xyz" else letters
        return Columns(indices, axes and axes.upper(), units, names)
    return None


def check_is_no_header(path: Path, line: str, separator: str | None) -> None:
    """Reading by position would pass over a header that swaps the axes or names a strange unit."""
    letters = [{"x", "y", "z"}.intersection(_plain(cell).split()) for cell in split(line, separator)]
    if len({each.pop() for each in letters if len(each) == 1}) > 1:
        raise InputError(
            f"The header of {path.name}, '{line.strip()[:80]}', is not understood. "
            "Name the columns x, y and z, with a unit of mm, cm, m or in if you like, as in 'x (cm)'."
        )


def with_noted_frame(path: Path, columns: Columns, above: Sequence[str], rows: list[list[str]]) -> Columns:
    """Add the units and axes that the lines ``above`` the points state, or a column of these ``rows``."""
    stated = {"units": [columns.units], "axes": [columns.axes]}
    for match in _FRAME_REMARK.finditer("\n".join(above)):
        stated[str(match.lastgroup)].append(match[str(match.lastgroup)])
    stated["units"] += [
        unit for line in above if _UNITS_ROW.fullmatch(line) for unit in re.findall(r"\w+", line)
    ]
    for pattern, kind in _FRAME_COLUMNS.items():
        if (index := columns.index_of(pattern)) is not None:
            stated[kind] += [cells[index] for cells in rows if index < len(cells)]
    units = [unit_named(text.lower()) or text for text in stated["units"] if text]
    axes = [text.upper() for text in stated["axes"] if text and typed_number(text) is None]
    if odd := [*(set(units) - set(LENGTH_UNITS)), *(set(axes) - {"LPS", "RAS"})]:
        raise InputError(
            f"{path.name} gives '{odd[0][:20]}' for its unit or axes. "
            "Write mm, cm, m or in, and LPS or RAS, or delete that column."
        )
    return replace(columns, axes=_agreed(path, "axes", axes), units=_agreed(path, "units", units))


def _plain(cell: str) -> str:
    if "=" in cell or re.search(r":(\s|$)", cell):  # a remark, such as "x: her left"
        return ""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[XYZ])", " ", cell[:60]).lower()))


def _axis(name: str) -> re.Match[str] | None:
    paraview = _PARAVIEW_AXIS.fullmatch(name)
    return _AXIS.fullmatch("xyz"[int(paraview[1])] if paraview else name)


def _agreed(path: Path, kind: str, stated: Sequence[str | None]) -> str | None:
    if len(distinct := set(filter(None, stated))) > 1:
        raise InputError(f"{path.name} gives its points in different {kind}. Save them all in the same.")
    return next(iter(distinct), None)


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells, without empty ones at the end."""
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)
