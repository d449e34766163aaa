"""Named points, from a CSV table (``name,x,y,z``) or 3D Slicer's ``.mrk.json`` or ``.fcsv``."""

import json
import math
import re
import unicodedata
from collections.abc import Set
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.geometry.cells import (
    Columns,
    check_is_no_header,
    filled_width,
    find_separator,
    named_columns,
    split,
    with_noted_frame,
)
from formats.quantities import typed_number
from formats.reading import file_size
from formats.text import read_text

MAX_LANDMARK_BYTES = 10_000_000
_SAMPLE_LINES = 100
_FIDUCIALS = re.compile(r"#\s*Markups fiducial file")
_COMMENT = re.compile(r"\s*#+ *[^\W\d]")
_SLICER_AXES = {"LPS": "LPS", "RAS": "RAS", "0": "RAS", "1": "LPS"}  # It wrote numbers up to version 4.10.
# Slicer 5 adds a status after the columns of its header: unplaced, being placed, placed or skipped.
_IS_PLACED = {"": True, "0": False, "1": False, "2": True, "3": False}
_IS_DEFINED = dict.fromkeys(("1", "1.0", "true", "yes", "defined"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "undefined", "preview", "missing"), False
)
_ASIDES = {"the", "of", "breast", "tip", "centre", "center", "point"}
_HINTS = {"nipple": ("nipple", "mamille", "papilla", "nac"), "notch": ("notch", "jugulum", "suprasternal")}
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
    _check_none_is_misnamed(path, points.keys())
    if not points.keys() & _SPELLINGS.keys():
        raise InputError(
            f"{path.name} names no known landmark. Name them sternal_notch, left_nipple and right_nipple."
        )
    return Landmarks(points, axes, units)


_Parsed = tuple[list[tuple[str, list[float]]], str | None, str | None]


def _normal_name(label: str) -> str:
    name = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", label).lower()).strip("_")
    # Slicer names a list's first point after the list, as in "left nipple-1".
    core = "_".join(word for word in name.removesuffix("_1").split("_") if word not in _ASIDES)
    return next((known for known, pattern in _SPELLINGS.items() if re.fullmatch(pattern, core)), name)


def _check_none_is_misnamed(path: Path, names: Set[str]) -> None:
    """A point that may be a missing landmark is not passed over."""
    for missing in sorted(_SPELLINGS.keys() - names):
        hints = _HINTS[missing.partition("_")[2]]
        for name in sorted(names - _SPELLINGS.keys()):
            words = name[:100].split("_")
            if any(hints[0] in word or get_close_matches(word, hints, cutoff=0.8) for word in words):
                raise InputError(
                    f"{path.name} has a point '{name[:40]}', which may be a landmark. "
                    "Name it sternal_notch, left_nipple or right_nipple, or delete it."
                )


def _lines(text: str) -> list[str]:
    """Slicer keeps the carriage return of a Windows file in its last cell, and saves more cells after it."""
    return text.replace("\r", "").split("\n") if "\n" in text.rstrip() else text.splitlines()


def _from_markups(path: Path, text: str) -> _Parsed:
    """Slicer takes the numbers of any model for mm, so its lists are in the scan's own units."""
    try:
        markups = json.loads(text)["markups"]
        (axes,) = {_SLICER_AXES[markup.get("coordinateSystem", "LPS")] for markup in markups}
        named = [
            (str(point["label"]), np.array(point["position"], dtype=float).reshape(3).tolist())
            for markup in markups
            for point in markup.get("controlPoints", [])
            if "label" in point
            and "position" in point
            and _IS_DEFINED[point.get("positionStatus", "defined")]
        ]
    except (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise _not_from_slicer(path) from error
    return named, axes, None


def _from_fiducials(path: Path, text: str) -> _Parsed:
    """Rows of id, x, y, z, four of orientation, three flags, label, description and node."""
    stated = re.search(r"# ?CoordinateSystem ?= ?(\w*)", text)
    rows = [split(line, ",") for line in _lines(text) if line.strip(" ,") and not line.startswith("#")]
    try:
        axes = _SLICER_AXES[stated[1] if stated else ""]
        placed = [cells for cells in rows if _IS_PLACED["".join(cells[14:15])]]
        return [(cells[11], [float(cell) for cell in cells[1:4]]) for cells in placed], axes, None
    except (LookupError, ValueError) as error:
        raise _not_from_slicer(path) from error


def _not_from_slicer(path: Path) -> InputError:
    return InputError(
        f"{path.name} is cut off or is not a 3D Slicer point list in LPS or RAS. Save it again."
    )


def _from_table(path: Path, text: str) -> _Parsed:
    lines = _lines(text)
    separator = find_separator(lines[:_SAMPLE_LINES])
    rows = [split(line, separator) for line in lines]
    start, columns, name_column = _layout(path, lines, rows, separator)
    named, used = [], {}
    for row, cells in enumerate(rows):
        is_landmark = any(_normal_name(cell) in _SPELLINGS for cell in cells)
        values = [typed_number(cells[index]) if index < len(cells) else None for index in columns.indices]
        position = [value for value in values if value is not None]
        where = f"Line {row + 1} of {path.name}"
        if _COMMENT.match(lines[row]) or not (position if row < start else position or is_landmark):
            continue
        if row < start:
            if is_landmark:
                raise InputError(f"{where} is a landmark above the header. Move it below.")
        elif not _is_defined(where, columns, cells):
            continue
        elif len(position) < 3 or name_column >= len(cells) or not (start or filled_width(cells) == 4):
            raise InputError(f"{where} is not a name with x, y and z. Correct or delete it.")
        elif start and filled_width(cells) > max(columns.width, name_column + 1):
            raise InputError(f"{where} has more cells than the header. Correct it.")
        else:
            named.append((cells[name_column], position))
            used[row] = cells
    columns = with_noted_frame(path, columns, lines[: min(used, default=0)], list(used.values()))
    return named, columns.axes, columns.units


def _is_defined(where: str, columns: Columns, cells: list[str]) -> bool:
    """Slicer's table puts a point that was never placed at the origin, and says so in a column."""
    index = columns.index_of("(is ?)?(defined|placed)|(position ?)?status")
    if index is None:
        return True
    state = "".join(cells[index : index + 1]).lower()
    if state not in _IS_DEFINED:
        raise InputError(
            f"{where} has '{state[:20]}' for {columns.names[index]}. Write 1 if the point was placed, or 0."
        )
    return _IS_DEFINED[state]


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
    for line in lines[:_SAMPLE_LINES]:
        check_is_no_header(path, line, separator)
    return 0, Columns((1, 2, 3)), 0
