"""Arrays as VTK's meshes. PyVista does the same, but takes longer to load than a saved case takes to open."""

from collections.abc import Mapping, Sequence

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints, vtkStringArray
from vtkmodules.vtkCommonDataModel import (
    VTK_TETRA,
    vtkCellArray,
    vtkFieldData,
    vtkPolyData,
    vtkUnstructuredGrid,
)


def surface_mesh(points: np.ndarray, triangles: np.ndarray | None) -> vtkPolyData:
    """Without triangles each point is a cell, since ParaView draws no point outside one."""
    mesh = vtkPolyData()
    mesh.SetPoints(_points(points))
    if triangles is None:
        mesh.SetVerts(_cells(np.arange(len(points))[:, None]))
    else:
        mesh.SetPolys(_cells(triangles))
    return mesh


def line_mesh(lines: Sequence[np.ndarray]) -> vtkPolyData:
    mesh, cells, start = vtkPolyData(), vtkCellArray(), 0
    for line in lines:
        cells.InsertNextCell(len(line), range(start, start + len(line)))
        start += len(line)
    mesh.SetPoints(_points(np.vstack([np.empty((0, 3)), *lines])))
    mesh.SetLines(cells)
    return mesh


def solid_mesh(nodes: np.ndarray, tetrahedra: np.ndarray) -> vtkUnstructuredGrid:
    mesh = vtkUnstructuredGrid()
    mesh.SetPoints(_points(nodes))
    mesh.SetCells(VTK_TETRA, _cells(tetrahedra))
    return mesh


def add_arrays(data: vtkFieldData, named: Mapping[str, np.ndarray | str]) -> None:
    for name, values in named.items():
        if isinstance(values, str):
            array = vtkStringArray()
            array.InsertNextValue(values)
        else:
            array = numpy_to_vtk(values.astype(np.uint8) if values.dtype == bool else values, deep=True)
        array.SetName(name)
        data.AddArray(array)


def _points(coordinates: np.ndarray) -> vtkPoints:
    points = vtkPoints()
    points.SetData(numpy_to_vtk(coordinates, deep=True))
    return points


def _cells(corners: np.ndarray) -> vtkCellArray:
    cells = vtkCellArray()
    offsets = corners.shape[1] * np.arange(len(corners) + 1)
    cells.SetData(
        *(numpy_to_vtkIdTypeArray(a.astype(np.int64).ravel(), deep=True) for a in (offsets, corners))
    )
    return cells
