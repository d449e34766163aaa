"""A smooth surface through oriented samples.

This is Poisson's reconstruction (Kazhdan, Bolitho and Hoppe 2006) on a plain grid. On an open scan its level
drifts, so the level is taken locally from the samples, and the caller trims the surface back to them.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import scipy

from meshing.scan import Surface
from meshing.torso.samples import OrientedSamples
from meshing.triangles import averaging, edges_with_counts, point_normals

_MARGIN_CELLS = 6


@dataclass(frozen=True)
class BodyField:
    """Negative inside the body and positive outside."""

    values: np.ndarray  # (nx, ny, nz)
    origin_mm: np.ndarray  # (3,)
    cell_mm: float

    def at(self, points_mm: np.ndarray) -> np.ndarray:
        indices = (points_mm - self.origin_mm) / self.cell_mm
        return scipy.ndimage.map_coordinates(self.values, indices.T, order=1, mode="nearest")


def body_field(samples: OrientedSamples, cell_mm: float) -> BodyField:
    low, high = samples.points_mm.min(axis=0), samples.points_mm.max(axis=0)
    shape = [scipy.fft.next_fast_len(int(n) + 2 * _MARGIN_CELLS, real=True) for n in (high - low) / cell_mm]
    origin = (low + high - (np.array(shape) - 1) * cell_mm) / 2
    indices = (samples.points_mm - origin) / cell_mm
    spread = _Spreader(indices, shape)
    blur = max(0.5, 0.55 * np.sqrt(np.median(samples.areas_mm2)) / cell_mm)
    flux = samples.normals * samples.areas_mm2[:, None] / cell_mm**2
    divergence = sum(np.gradient(spread(flux[:, axis]), axis=axis) for axis in range(3))
    waves = sum(np.ix_(*(2 - 2 * np.cos(np.pi * np.arange(n, dtype=np.float32) / n) for n in shape)))
    gain = -np.exp(-0.5 * blur**2 * waves) / np.where(waves > 0, waves, np.inf)
    values = scipy.fft.idctn(scipy.fft.dctn(divergence) * gain).astype(np.float32)
    for scale in (6.0, 2.5 * blur):
        level = scipy.ndimage.map_coordinates(values, indices.T, order=1)
        weight, total = (
            scipy.ndimage.gaussian_filter(spread(samples.areas_mm2 * factor), scale, truncate=3.0)
            for factor in (1, level - level.mean())
        )
        values -= level.mean() + total / (weight + 0.01 * weight.max())
    return BodyField(values, origin, cell_mm)


def zero_level(field: BodyField) -> Surface:
    """The surface where the field is zero, with normals that point outward."""
    from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
    from vtkmodules.vtkCommonDataModel import vtkImageData
    from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

    image: Any = vtkImageData()
    image.SetDimensions(*field.values.shape)
    image.GetPointData().SetScalars(numpy_to_vtk(-field.values.ravel(order="F"), deep=True))
    contour: Any = vtkFlyingEdges3D()
    contour.SetInputData(image)
    contour.SetValue(0, 0.0)
    contour.ComputeNormalsOff()
    contour.Update()
    mesh = contour.GetOutput()
    points = field.origin_mm + field.cell_mm * vtk_to_numpy(mesh.GetPoints().GetData()).astype(float)
    return Surface(
        points, vtk_to_numpy(mesh.GetPolys().GetConnectivityArray()).reshape(-1, 3).astype(np.int64)
    )


def relaxed(surface: Surface, field: BodyField) -> Surface:
    """Even triangles in place of the grid's slivers, and a smooth border in place of its steps."""
    points, triangles = surface.points_mm.copy(), surface.triangles
    edges, counts = edges_with_counts(triangles)
    border = np.unique(edges[counts == 1])
    mean, along_border = averaging(triangles, len(points)), averaging(edges[counts == 1], len(points))[border]
    for step in range(8):
        smoothed = mean @ points
        smoothed[border] = along_border @ points
        points = smoothed
        if step % 2:
            half_step = point_normals(points, triangles) * field.cell_mm / 2
            slope = np.maximum(field.at(points + half_step) - field.at(points - half_step), 0.05)
            points -= half_step * (mean @ (2 * field.at(points) / slope).clip(-1, 1))[:, None]
    return Surface(points, triangles)


class _Spreader:
    """Shares a value at each point among the eight grid nodes around it."""

    def __init__(self, indices: np.ndarray, shape: list[int]) -> None:
        corners = np.floor(indices).astype(int) + np.array(list(product((0, 1), repeat=3)))[:, None]
        self._weights = (1 - np.abs(corners - indices)).prod(axis=2)
        self._nodes = np.ravel_multi_index(tuple(corners.reshape(-1, 3).T), shape)
        self._shape = shape

    def __call__(self, values: np.ndarray) -> np.ndarray:
        totals = np.bincount(self._nodes, (self._weights * values).ravel(), int(np.prod(self._shape)))
        return totals.reshape(self._shape).astype(np.float32)
