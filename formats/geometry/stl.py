"""STL, binary or text."""

import re
from pathlib import Path

import numpy as np

from formats.geometry.base import Geometry, check_point_count, with_stated_frame
from formats.quantities import with_decimal_points
from formats.reading import cut_off, first_bytes
from formats.text import read_text

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])


def read_stl(path: Path) -> Geometry:
    head = first_bytes(path, 1000)
    count = int.from_bytes(head[80:_HEADER_BYTES], "little")
    spare_bytes = path.stat().st_size - _HEADER_BYTES - count * _FACET.itemsize
    # Binary files may begin with "solid" too, so their size decides.
    if spare_bytes != 0 and re.search(rb"(?is)solid.*(facet|endsolid)", head):
        corners, title = _text_corners(path), head[:200]
    else:
        check_point_count(path, count // 2)  # a surface has two triangles to a point
        if spare_bytes < 0:
            raise cut_off(path, "it holds fewer triangles than its header promises")
        if spare_bytes >= 10 * _FACET.itemsize:  # Some writers pad the end, or add a closing line.
            raise cut_off(path, "it holds more triangles than its header declares")
        corners = np.fromfile(path, _FACET, count, offset=_HEADER_BYTES)["corners"].reshape(-1, 3)
        title = head[:80]
    triangles = np.arange(len(corners)).reshape(-1, 3)
    return with_stated_frame(path, Geometry(corners, triangles), title.decode("latin-1"))


def _text_corners(path: Path) -> np.ndarray:
    text = read_text(path).lower()
    if "endsolid" not in text[-1000:]:
        raise cut_off(path, "its closing line is missing")
    rows = re.findall(r"(?m)^[ \t]*vertex[ \t](.*)", with_decimal_points(text.replace("\r", "\n")))
    try:
        return np.fromstring(" ".join(rows), sep=" ").reshape(len(rows) // 3, 9).reshape(-1, 3)
    except ValueError as error:
        raise cut_off(path, "a triangle does not have three corners of three numbers") from error
