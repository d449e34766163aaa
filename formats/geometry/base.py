"""What every geometry reader returns, and the checks that they share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.quantities import typed_number
from formats.reading import cut_off

MAX_POINTS = 20_000_000
_CHUNK_BYTES = 1 << 24
_UNITS_BY_SCALE = {0.1: "cm", 0.001: "m"}


@dataclass(frozen=True)
class Geometry:
    """A file's points, in the file's own frame and units. Only a header's size scale is undone."""

    points: np.ndarray  # (points, 3) float64
    triangles: np.ndarray | None = None  # (triangles, 3) int64
    axes: str | None = None  # where +x, +y and +z point, if a header says so
    units: str | None = None  # mm, cm, m or in, if a header says so
    fields: dict[str, str] = field(default_factory=dict)  # the text field data of a VTK file


def with_stated_frame(path: Path, geometry: Geometry, header: str) -> Geometry:
    """Apply ``SPACE=``, ``SCALE=`` and ``UNITS=``. The first two are 3D Slicer's, which works in mm."""
    space = re.search(r"\bSPACE=([LRPASI]{3})\b(?:;SCALE=([^\s;\0]*))?", header)
    stated = re.search(r"\bUNITS=(mm|cm|m|in)\b", header)
    units = geometry.units or (stated[1] if stated else "mm" if space else None)
    geometry = replace(geometry, axes=geometry.axes or (space[1] if space else None), units=units)
    if space is None or space[2] is None:
        return geometry
    scale = typed_number(space[2])  # Slicer multiplied the millimetres by it.
    if scale is None or not 1e-9 < scale < 1e9:
        raise InputError(f"{path.name} has the size scale '{space[2][:20]}'. Export it with a scale of 1.")
    if scale in _UNITS_BY_SCALE:
        return replace(geometry, units=_UNITS_BY_SCALE[scale])
    return replace(geometry, points=geometry.points.astype(float) / scale)


def check_point_count(path: Path, count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(
            f"{path.name} holds {count:,} points, over the limit of {MAX_POINTS // 10**6} million. "
            "Export it at a lower resolution."
        )


def check_marker_count(path: Path, marker: bytes) -> None:
    """Hold a text file, which has no header to ask, to the limit without loading it."""
    if path.stat().st_size > len(b"0 0 0\n") * MAX_POINTS:
        with path.open("rb") as file:
            chunks = iter(lambda: file.read(_CHUNK_BYTES), b"")
            check_point_count(path, sum(chunk.count(marker) for chunk in chunks))


def ends_in_comment(text: str) -> bool:
    return any(line.lstrip().startswith("#") for line in text[-4000:].rstrip().splitlines()[-1:])


def check_last_number(path: Path, text: str) -> None:
    """Refuse text that stops inside its last number, where the lines before show how long that is."""
    if text[-1:].isspace() or ends_in_comment(text):
        return
    *earlier, last = (re.search(r"(\.\d*)?$", line.rstrip()) for line in text[-4000:].splitlines()[-30:])
    decimals = {len(match[0]) for match in earlier[1:] if match}
    if last and len(earlier) > 10 and len(decimals) == 1 and len(last[0]) < decimals.pop():
        raise cut_off(path, "it stops in the middle of a number")


def fan_triangles(polygons: Sequence[Sequence[int]]) -> np.ndarray:
    fans = [(ring[0], ring[i], ring[i + 1]) for ring in polygons for i in range(1, len(ring) - 1)]
    return np.array(fans, dtype=np.int64).reshape(-1, 3)


def welded(points: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merge equal points, in order of first appearance, and drop the triangles that collapse."""
    from formats.geometry.kernels import first_equal_rows

    # Adding zero makes -0.0 equal to 0.0 bit for bit.
    points = np.add(points, 0, dtype=np.float32 if points.dtype == np.float32 else float, order="C")
    first = first_equal_rows(points.view(f"u{points.itemsize}"))
    kept = first == np.arange(len(points), dtype=np.int32)
    if not kept.all():
        points, triangles = points[kept], (np.cumsum(kept) - 1).take(first).take(triangles)
    a, b, c = triangles.T
    whole = (a != b) & (b != c) & (c != a)
    return points.astype(float, copy=False), triangles if whole.all() else triangles[whole]
