"""Surfaces and tetrahedra out, marked as LPS millimetres the way 3D Slicer reads it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from formats.errors import InputError

if TYPE_CHECKING:
    from vtkmodules.vtkCommonDataModel import vtkDataSet

SURFACE_SUFFIXES = (".vtp", ".ply", ".stl")
Arrays = Mapping[str, np.ndarray]


def write_surface(
    path: Path,
    points_mm: np.ndarray,
    triangles: np.ndarray | None,
    point_data: Arrays | None = None,
    fields: Mapping[str, str] | None = None,
) -> None:
    """VTP, PLY or STL, by the suffix. Only VTP takes a cloud and keeps ``point_data``.

    The others list ``fields`` as text.
    """
    suffix = path.suffix.lower()
    comment = " ".join(
        f"{name}={text}" for name, text in {"SPACE": "LPS", "UNITS": "mm", **(fields or {})}.items()
    )
    if suffix == ".vtp":
        from formats.vtk_meshes import surface_mesh

        _write_xml(path, surface_mesh(points_mm, triangles), point_data, None, fields)
    elif suffix in SURFACE_SUFFIXES:
        import trimesh

        data = trimesh.Trimesh(points_mm, triangles, process=False).export(file_type=suffix[1:])
        assert isinstance(data, bytes)
        if suffix == ".stl":
            path.write_bytes(comment.encode().ljust(80)[:80] + data[80:])
        else:
            path.write_bytes(
                data.replace(b"element vertex", f"comment {comment}\nelement vertex".encode(), 1)
            )
    else:
        raise InputError(f"Cannot write {path.name}. Save a surface as VTP, PLY or STL.")


def write_lines(path: Path, lines_mm: Sequence[np.ndarray], fields: Mapping[str, str] | None = None) -> None:
    """A VTP of open curves, (points, 3) each."""
    from formats.vtk_meshes import line_mesh

    _write_xml(path, line_mesh(lines_mm), None, None, fields)


def write_tetrahedra(
    path: Path,
    nodes_mm: np.ndarray,
    tetrahedra: np.ndarray,
    point_data: Arrays | None = None,
    cell_data: Arrays | None = None,
    fields: Mapping[str, str] | None = None,
) -> None:
    from formats.vtk_meshes import solid_mesh

    if path.suffix.lower() != ".vtu":
        raise InputError(f"Tetrahedra are saved as VTU. Name the file {path.stem}.vtu.")
    _write_xml(path, solid_mesh(nodes_mm, tetrahedra), point_data, cell_data, fields)


def _write_xml(
    path: Path,
    mesh: "vtkDataSet",
    point_data: Arrays | None,
    cell_data: Arrays | None,
    fields: Mapping[str, str] | None,
) -> None:
    from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter, vtkXMLUnstructuredGridWriter

    from formats.vtk_meshes import add_arrays

    add_arrays(mesh.GetPointData(), point_data or {})
    add_arrays(mesh.GetCellData(), cell_data or {})
    add_arrays(mesh.GetFieldData(), {"SPACE": "LPS", "UNITS": "mm", **(fields or {})})
    writer = vtkXMLPolyDataWriter() if path.suffix.lower() == ".vtp" else vtkXMLUnstructuredGridWriter()
    writer.SetInputData(mesh)
    writer.SetDataModeToBinary()
    writer.SetCompressionLevel(1)  # Measurements hardly pack further, and more effort takes far longer.
    # Python writes the bytes, because VTK only logs a full disk and carries on.
    writer.WriteToOutputStringOn()
    writer.Write()
    path.write_bytes(writer.GetOutputString().encode())
