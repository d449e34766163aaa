"""Wavefront OBJ. Materials are never opened, so a missing MTL file does not matter."""

import re
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.geometry.base import (
    Geometry,
    check_last_number,
    check_marker_count,
    check_point_count,
    ends_in_comment,
    with_stated_frame,
)
from formats.reading import cut_off
from formats.text import read_text

_USUAL_LINE_BYTES = 24
_MOST_UNUSED_SHARE = 0.2  # scanners leave a few points without faces; lost faces leave many
_MOST_UNUSED_SHARE_IN_LINE = 0.001  # where the file also stops inside a line


def read_obj(path: Path) -> Geometry:
    check_marker_count(path, b"\nv ")
    text = read_text(path)
    check_last_number(path, text)
    head, ends_in_line, is_closed = text[:1000], not text[-1:].isspace(), ends_in_comment(text)
    if "\\" in text:  # It joins a line to the next.
        text = re.sub(r"\\(?:\r\n?|\n)", " ", text)
    content = np.frombuffer((text + "\n" if text[-1:] != "\n" else text).encode(), np.uint8)
    del text
    points, triangles = _records(path, content)
    if not is_closed:  # A closing comment, such as MeshLab's, shows that the end is there.
        _check_is_whole(path, head, points, triangles, ends_in_line)
    return with_stated_frame(path, Geometry(points, triangles), head)


def _records(path: Path, content: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from formats.geometry.kernels import obj_records

    # There is room for lines as short as scanners write. A file with shorter ones is read twice.
    point_count = triangle_count = len(content) // _USUAL_LINE_BYTES
    while True:
        points, triangles = np.empty((point_count, 3)), np.empty((triangle_count, 3), np.int64)
        point_count, triangle_count, fault = obj_records(content, points, triangles)
        if fault >= 0:
            line = np.count_nonzero(content[:fault] == ord("\n")) + 1
            raise cut_off(path, f"the point or face on line {line} is incomplete")
        check_point_count(path, max(point_count, triangle_count // 3))
        if point_count <= len(points) and triangle_count <= len(triangles):
            return points[:point_count], triangles[:triangle_count]


def _check_is_whole(
    path: Path, head: str, points: np.ndarray, triangles: np.ndarray, ends_in_line: bool
) -> None:
    """Without MeshLab's counts, a cut shows only in points that no face uses or a last face gone astray."""
    counts = re.search(r"(?m)^# Vertices: (\d{1,12})\s+# Faces: (\d{1,12})", head)
    if counts and (len(points) < int(counts[1]) or len(triangles) < int(counts[2])):
        raise cut_off(path, f"its header promises {counts[1]} points and {counts[2]} faces")
    if len(triangles) == 0 or triangles.min() < 0 or triangles.max() >= len(points):
        return
    unused = np.mean(np.bincount(triangles.ravel(), minlength=len(points)) == 0)
    if not counts and unused > (_MOST_UNUSED_SHARE_IN_LINE if ends_in_line else _MOST_UNUSED_SHARE):
        raise InputError(
            f"{path.name} looks cut off: its faces stop before all its points are used. Copy it again or, "
            "if faces were deleted on purpose, export it as PLY."
        )
    if ends_in_line and len(triangles) > 100:
        edges = np.linalg.norm(points[triangles[:, 2]] - points[triangles[:, 0]], axis=1)
        if edges[-1] > 2 * edges[:-1].max():
            raise cut_off(path, "it stops in the middle of a face")
