"""Where the nipple and the scars are after an operation, tied to the points of the half chest's skin."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from meshing.breast import checked_cells
from meshing.nearest import Attachment, nearest_on_surface
from meshing.scan import Surface
from meshing.triangles import area_vectors, unit
from simulate.body.prepared import PreparedBreast
from simulate.operations.technique import AREOLA_RADIUS_MM, Technique

ALONG = np.linspace(-0.5, 0.5, 41)[:, None]
"""The places of a line's points, in its length."""


@dataclass(frozen=True)
class Marks:
    nipple: Attachment | None  # None where it was removed
    incisions: tuple[Attachment, ...] = ()

    @classmethod
    def unchanged(cls, prepared: PreparedBreast, *incisions: Attachment) -> Self:
        own = prepared.nipple
        return cls(Attachment(np.searchsorted(prepared.breast.skin_nodes, own.nodes), own.weights), incisions)

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        """The nipple's row comes first, and ``lines`` numbers each row's incision from 1."""
        parts = [self.nipple or Attachment(np.zeros((0, 3), int), np.zeros((0, 3))), *self.incisions]
        return {
            f"{prefix}.lines": np.repeat(np.arange(len(parts)), [len(each.nodes) for each in parts]),
            f"{prefix}.points": np.vstack([each.nodes for each in parts]),
            f"{prefix}.weights": np.vstack([each.weights for each in parts]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str, point_count: int) -> Self:
        points = checked_cells(arrays[f"{prefix}.points"], 3, point_count)
        weights = arrays[f"{prefix}.weights"].astype(float).reshape(points.shape)
        lines = arrays[f"{prefix}.lines"].reshape(len(points))
        parts = {line: Attachment(points[lines == line], weights[lines == line]) for line in np.unique(lines)}
        return cls(parts.pop(0, None), tuple(parts.values()))


def drawn_on(skin: Surface, points_mm: np.ndarray) -> Attachment:
    return nearest_on_surface(skin, points_mm).attachment


def facing(skin: Surface, point_mm: np.ndarray, blur_mm: float = 12.0) -> np.ndarray:
    """The skin's outward normal around a point."""
    squared = np.sum((skin.points_mm[skin.triangles].mean(axis=1) - point_mm) ** 2, axis=1)
    weights = np.exp((squared.min() - squared) / (2 * blur_mm**2))
    return unit(weights @ area_vectors(skin.points_mm, skin.triangles))


def arc_about(centre_mm: np.ndarray, axis: np.ndarray, through_mm: np.ndarray, angle: float) -> np.ndarray:
    return centre_mm + Rotation.from_rotvec(angle * ALONG * axis).apply(through_mm - centre_mm)


def around_areola(skin: Surface, nipple_mm: np.ndarray) -> Attachment:
    """It starts and ends at the top."""
    axis = facing(skin, nipple_mm)
    down = unit(np.cross(axis, np.cross(axis, [0.0, 0, 1])))
    return drawn_on(skin, arc_about(nipple_mm, axis, nipple_mm + AREOLA_RADIUS_MM * down, 2 * np.pi))


def too_low_mm(points_mm: np.ndarray, technique: Technique) -> np.ndarray:
    """How far standing points, (..., 3), lie below the nipple's planned place; 0 where none is planned."""
    if technique.notch_to_nipple_mm is not None:
        return np.linalg.norm(points_mm - technique.notch_mm, axis=-1) - technique.notch_to_nipple_mm
    if technique.nipple_level_mm is not None:
        return technique.nipple_level_mm - points_mm[..., 2]
    return 0 * points_mm[..., 2]


def nipple_place(meridian_mm: np.ndarray, technique: Technique, usual: int) -> int:
    """The index of the point at the nipple's planned place, on a line that runs upward."""
    lowest = min(int(meridian_mm[:, 2].argmin()), usual)  # Beyond it the skin turns back to the fold.
    misses = np.abs(too_low_mm(meridian_mm, technique)) + 0.01 * np.abs(np.arange(len(meridian_mm)) - usual)
    return lowest + int(misses[lowest:].argmin())
