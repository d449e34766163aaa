"""Named points, from a CSV table (``name,x,y,z``) or 3D Slicer's ``.mrk.json`` or ``.fcsv``."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.geometry.cells import Columns, filled_width, find_separator, named_columns, number, split
from formats.reading import file_size
from formats.text import read_text

MAX_LANDMARK_BYTES = 10_000_000
_SAMPLE_LINES = 100
_FIDUCIALS = re.compile(r"#\s*Markups fiducial file")
_SLICER_AXES = {"LPS": "LPS", "RAS": "RAS", "0": "RAS", "1": "LPS"}  # It wrote numbers up to version 4.10.
_PLACED = "2"  # the status that Slicer 5 adds after the columns of its header
_SPELLINGS = {
    "sternal_notch": r"(supra_?)?sternal_?notch|jugular_?notch|jugulum|notch|s?sn",
    "left_nipple": r"(left|lt?)_?nipple|nipple_?(left|lt?)|n_?l|l_?n",
    "right_nipple": r"(right|rt?)_?nipple|nipple_?(right|rt?)|n_?r|r_?n",
}


@dataclass(frozen=True)
class Landmarks:
    points: dict[str, np.ndarray]
    """(3,) by name: ``sternal_notch``, ``left_nipple``, ``right_nipple``, and others in snake case."""
    axes: str | None = None  # 3D Slicer states LPS or RAS; otherwise the frame is the scan's
    units: str | None = None  # where a header states them; otherwise they are the scan's


def read_landmarks(path: Path) -> Landmarks:
    if file_size(path) > MAX_LANDMARK_BYTES:
        raise InputError(f"{path.name} is over 10 MB, too large for a list of landmarks. Check the path.")
    text = read_text(path)
    parse = {".json": _from_markups, ".fcsv": _from_fiducials}.get(path.suffix.lower(), _from_table)
    named, axes, units = (_from_fiducials if _FIDUCIALS.match(text) else parse)(path, text)
    points: dict[str, np.ndarray] = {}
    for label, position in named:
        name = _normal_name(label)
        if not all(map(math.isfinite, position)):
            raise InputError(f"{path.name} gives '{label[:40]}' a non-finite position. Place it again.")
        if name in _SPELLINGS and name in points and not np.array_equal(points[name], position):
            raise InputError(f"{path.name} has the {name.replace('_', ' ')} twice. Delete one of them.")
        points[name] = np.array(position)
    if not points.keys() & _SPELLINGS.keys():
        raise InputError(
            f"{path.name} names no known landmark. Name them sternal_notch, left_nipple and right_nipple."
        )
    return Landmarks(points, axes, units)


_Parsed = tuple[list[tuple[str, list[float]]], str | None, str | None]


def _normal_name(label: str) -> str:
    name = re.sub(r"[\W_]+", "_", label.lower()).strip("_")
    return next((known for known, pattern in _SPELLINGS.items() if re.fullmatch(pattern, name)), name)


def _from_markups(path: Path, text: str) -> _Parsed:
    """Slicer takes the numbers of any model for mm, so its lists are in the scan's own units."""
    try:
        markups = json.loads(text)["markups"]
        (axes,) = {_SLICER_AXES[markup.get("coordinateSystem", "LPS")] for markup in markups}
        named = [
            (str(point["label"]), np.array(point["position"], dtype=float).reshape(3).tolist())
            for markup in markups
            for point in markup.get("controlPoints", [])
            if point.get("positionStatus", "defined") == "defined"
        ]
    except (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise _not_from_slicer(path) from error
    return named, axes, None


def _from_fiducials(path: Path, text: str) -> _Parsed:
    """Rows of id, x, y, z, four of orientation, three flags, label, description and node."""
    stated = re.search(r"(?m)^# ?CoordinateSystem ?= ?(\w*)", text)
    rows = [split(line, ",") for line in text.splitlines() if line.strip(" ,") and not line.startswith("#")]
    try:
        axes = _SLICER_AXES[stated[1] if stated else ""]
        placed = [cells for cells in rows if cells[14:15] in ([], [""], [_PLACED])]
        return [(cells[11], [float(cell) for cell in cells[1:4]]) for cells in placed], axes, None
    except (LookupError, ValueError) as error:
        raise _not_from_slicer(path) from error


def _not_from_slicer(path: Path) -> InputError:
    return InputError(
        f"{path.name} is cut off or is not a 3D Slicer point list in LPS or RAS. Save it again."
    )


def _from_table(path: Path, text: str) -> _Parsed:
    lines = text.splitlines()
    separator = find_separator(lines[:_SAMPLE_LINES])
    rows = [split(line, separator) for line in lines]
    start, columns, name_column = _layout(path, lines, rows, separator)
    named = []
    for row, cells in enumerate(rows[start:], start + 1):
        values = [number(cells[index]) if index < len(cells) else None for index in columns.indices]
        position = [value for value in values if value is not None]
        if len(position) == 3 and name_column < len(cells) and (start or filled_width(cells) == 4):
            if start and filled_width(cells) > max(columns.width, name_column + 1):
                raise InputError(f"Line {row} of {path.name} has more cells than the header. Correct it.")
            named.append((cells[name_column], position))
        elif position or any(_normal_name(cell) in _SPELLINGS for cell in cells):
            raise InputError(
                f"Line {row} of {path.name} is not a name with x, y and z. Correct or delete it."
            )
    return named, columns.axes, columns.units


def _layout(
    path: Path, lines: list[str], rows: list[list[str]], separator: str | None
) -> tuple[int, Columns, int]:
    """The first row of data, the coordinates' columns and the names' column."""
    for row, line in enumerate(lines[:_SAMPLE_LINES]):
        if columns := named_columns(path, line, separator):
            named = (
                i
                for cells in rows[row + 1 :]
                for i, cell in enumerate(cells)
                if _normal_name(cell) in _SPELLINGS
            )
            return row + 1, columns, next(named, 0)
    return 0, Columns((1, 2, 3)), 0
