"""VTP, VTU and legacy VTK. VTK's readers can crash on a damaged file, so they run in a child process."""

import mmap
import re
from pathlib import Path
from typing import Any

import numpy as np

from formats.errors import InputError
from formats.geometry.base import MAX_POINTS, Geometry, check_point_count, with_stated_frame
from formats.reading import cut_off, first_bytes, read_in_child

_CELLS_PER_POINT = 7  # of a mesh of tetrahedra
_XML_COUNT = re.compile(
    rb"""NumberOf(Points|Cells|Polys|Strips|Lines|Verts|Tuples)\s*=\s*["']\s*(\d{1,30})"""
)


def read_vtk(path: Path) -> Geometry:
    head = first_bytes(path).decode("latin-1")
    if "<VTKFile" in head:
        _check_xml(path)
    else:
        _check_legacy(path, head)
    points, triangles, fields = read_in_child(_read, path)
    stated = " ".join(f"{name.upper()}={text}" for name, text in fields.items())
    return with_stated_frame(path, Geometry(points, triangles, fields=fields), f"{stated} {head[:400]}")


def _check_xml(path: Path) -> None:
    """VTK allocates what each piece claims before it reads any of it."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        claims = [(kind, int(count)) for kind, count in _XML_COUNT.findall(content)]
        is_closed = b"</VTKFile>" in content[-1000:]
    check_point_count(path, sum(count for kind, count in claims if kind == b"Points"))
    if (cells := sum(count for kind, count in claims if kind != b"Points")) > _CELLS_PER_POINT * MAX_POINTS:
        raise InputError(
            f"{path.name} holds {cells:,} cells, over the limit. Export it at a lower resolution."
        )
    if not is_closed:
        raise cut_off(path, "its closing tag is missing")


def _check_legacy(path: Path, head: str) -> None:
    if re.search(r"(?mi)^\s?DATASET\s+(STRUCTURED_POINTS|RECTILINEAR_GRID)", head):
        raise InputError(f"{path.name} holds voxels, not a surface. Save a label volume as NRRD or NIfTI.")
    check_point_count(path, sum(map(int, re.findall(r"(?mi)^POINTS +(\d{1,30})", head))))


def _read(path: Path) -> tuple[np.ndarray, np.ndarray, dict[str, str]]:
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
    from vtkmodules.vtkIOLegacy import vtkDataSetReader
    from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLUnstructuredGridReader

    complaints = vtkStringOutputWindow()  # VTK logs an error and carries on.
    vtkOutputWindow.SetInstance(complaints)
    readers: dict[str, Any] = {".vtp": vtkXMLPolyDataReader, ".vtu": vtkXMLUnstructuredGridReader}
    reader = readers.get(path.suffix.lower(), vtkDataSetReader)()
    reader.SetFileName(str(path))
    reader.Update()
    if complaints.GetOutput():
        raise cut_off(path, "it could not be read to the end")
    data = reader.GetOutput()
    check_point_count(path, data.GetNumberOfPoints())
    return *_surface(data), _text_fields(data)


def _surface(data: Any) -> tuple[np.ndarray, np.ndarray]:
    """The triangles of a surface or of a volume mesh's boundary; all the points if there are none."""
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkFiltersCore import vtkTriangleFilter
    from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter

    boundary, splitter = vtkDataSetSurfaceFilter(), vtkTriangleFilter()
    boundary.SetInputData(data)
    splitter.SetInputConnection(boundary.GetOutputPort())
    splitter.Update()
    surface = splitter.GetOutput()
    triangles = vtk_to_numpy(surface.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    points = (surface if len(triangles) else data).GetPoints()
    return np.array(vtk_to_numpy(points.GetData()) if points else np.empty((0, 3))), triangles.astype(
        np.int64
    )


def _text_fields(data: Any) -> dict[str, str]:
    fields = data.GetFieldData()
    arrays = [fields.GetAbstractArray(index) for index in range(fields.GetNumberOfArrays())]
    return {
        str(array.GetName()): str(array.GetValue(0))
        for array in arrays
        if array.IsA("vtkStringArray") and array.GetNumberOfValues()
    }
