"""Surfaces and point clouds: ``read_geometry(path) -> Geometry``.

PLY, OBJ, STL, GLB, VTP, VTK and VTU (the boundary of a volume mesh), XYZ, CSV and TXT. Colour and texture
are dropped, polygons are split into triangles and seams are welded.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.geometry.base import MAX_POINTS, Geometry, welded
from formats.geometry.glb import read_glb
from formats.geometry.obj import read_obj
from formats.geometry.ply import read_ply
from formats.geometry.point_table import read_point_table
from formats.geometry.stl import read_stl
from formats.geometry.vtk_files import read_vtk
from formats.reading import file_size

__all__ = ["GEOMETRY_SUFFIXES", "MAX_FILE_BYTES", "MAX_POINTS", "Geometry", "read_geometry"]

MAX_FILE_BYTES = 2_100_000_000  # a binary STL of 20 million points takes 2 GB
_READERS: dict[str, Callable[[Path], Geometry]] = {
    ".ply": read_ply,
    ".obj": read_obj,
    ".stl": read_stl,
    ".glb": read_glb,
    ".vtp": read_vtk,
    ".vtk": read_vtk,
    ".vtu": read_vtk,
    ".xyz": read_point_table,
    ".csv": read_point_table,
    ".txt": read_point_table,
}
GEOMETRY_SUFFIXES = tuple(_READERS)


def read_geometry(path: Path) -> Geometry:
    """Read a whole file, or refuse it with the cause."""
    size = file_size(path)
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        kinds = ", ".join(suffix[1:].upper() for suffix in _READERS)
        raise InputError(f"{path.name} is not a kind of scan that can be read. Export it as one of {kinds}.")
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{path.name} takes {size / 1e9:.1f} GB, more than a scan at the limit of 20 million points. "
            "Export it at a lower resolution."
        )
    return _checked(path, reader(path))


def _checked(path: Path, geometry: Geometry) -> Geometry:
    points, triangles = geometry.points, geometry.triangles
    if len(points) == 0:
        raise InputError(f"{path.name} is empty: it holds no points. Export the scan again.")
    if not np.isfinite(points).all():
        count = np.count_nonzero(~np.isfinite(points).all(axis=1))
        raise InputError(
            f"{path.name} has non-finite coordinates (NaN or infinity) in {count} of its points. "
            "Remove those points or export the scan again."
        )
    if triangles is None or len(triangles) == 0:
        return replace(geometry, points=np.ascontiguousarray(points, dtype=float), triangles=None)
    if triangles.min() < 0 or triangles.max() >= len(points):
        raise InputError(f"{path.name} is damaged: a face names a missing point. Export the scan again.")
    points, triangles = welded(points, triangles)
    return replace(geometry, points=points, triangles=triangles if len(triangles) else None)
