"""Wavefront OBJ. Materials are never opened, so a missing MTL file does not matter."""

import re
from pathlib import Path

import numpy as np

from formats.geometry.base import (
    Geometry,
    check_last_number,
    check_marker_count,
    check_point_count,
    stated_frame,
)
from formats.reading import cut_off
from formats.text import read_text

_USUAL_LINE_BYTES = 24
_MOST_UNUSED_SHARE = 0.2  # scanners leave a few points without faces; lost faces leave many


def read_obj(path: Path) -> Geometry:
    check_marker_count(path, b"\nv ")
    text = read_text(path)
    check_last_number(path, text)
    head, ends_in_line = text[:1000], not text[-1:].isspace()
    if "\\" in text:  # It joins a line to the next.
        text = re.sub(r"\\(?:\r\n?|\n)", " ", text)
    content = np.frombuffer((text + "\n" if text[-1:] != "\n" else text).encode(), np.uint8)
    del text
    points, triangles = _records(path, content)
    if len(triangles) and triangles.min() >= 0 and triangles.max() < len(points):
        _check_faces_are_all_there(path, points, triangles, ends_in_line)
    return Geometry(points, triangles, *stated_frame(head))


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


def _check_faces_are_all_there(
    path: Path, points: np.ndarray, triangles: np.ndarray, ends_in_line: bool
) -> None:
    """OBJ states no counts, so a cut shows only in points that no face uses or in a last face gone astray."""
    unused = np.mean(np.bincount(triangles.ravel(), minlength=len(points)) == 0)
    if unused > (0 if ends_in_line else _MOST_UNUSED_SHARE):
        raise cut_off(path, "its faces stop before all its points are used")
    if ends_in_line and len(triangles) > 100:
        edges = np.linalg.norm(points[triangles[:, 2]] - points[triangles[:, 0]], axis=1)
        if edges[-1] > 2 * edges[:-1].max():
            raise cut_off(path, "it stops in the middle of a face")
