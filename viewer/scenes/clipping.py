"""The surface of the part of a solid where a value is negative."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkTriangleFilter
from vtkmodules.vtkFiltersGeneral import vtkTableBasedClipDataSet
from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter

from formats.vtk_meshes import solid_mesh
from meshing.scan import Surface
from meshing.triangles import submesh


def negative_part(
    nodes_mm: np.ndarray, tetrahedra: np.ndarray, values: np.ndarray
) -> tuple[Surface, np.ndarray] | None:
    """With the element that each triangle belongs to. ``values`` has one for each node."""
    elements = np.flatnonzero((values < 0)[tetrahedra].any(axis=1))
    if not len(elements):
        return None
    grid = solid_mesh(nodes_mm, tetrahedra[elements])
    grid.GetPointData().SetScalars(numpy_to_vtk(values, deep=True))
    grid.GetCellData().SetScalars(numpy_to_vtk(elements, deep=True))
    clip, boundary, triangulation = vtkTableBasedClipDataSet(), vtkGeometryFilter(), vtkTriangleFilter()
    clip.SetInputData(grid)
    clip.InsideOutOn()
    boundary.SetInputConnection(clip.GetOutputPort())
    triangulation.SetInputConnection(boundary.GetOutputPort())
    triangulation.Update()
    part = triangulation.GetOutput()
    triangles = vtk_to_numpy(part.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    surface = submesh(vtk_to_numpy(part.GetPoints().GetData()), triangles)[1]
    return surface, np.array(vtk_to_numpy(part.GetCellData().GetScalars()))
