"""How well each of the 24 rotations fits a scan's anatomy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from meshing.orientation.chest import chest_readings
from meshing.orientation.evidence import Reading
from meshing.orientation.lone import closed_readings, has_central_dome, open_readings
from meshing.orientation.mirror import Mirror
from meshing.pivoting import without_strays
from meshing.scan import Scan, Side
from meshing.torso.closed import is_single_closed_breast
from meshing.torso.samples import cell_means
from meshing.triangles import area_vectors

_SPACING_MM = 4.5
_MOST_POINTS = 120_000
_ROOM_MM = 1300.0  # from the middle of the scan
_BACKDROP_MM2 = 150.0**2  # A larger triangle is no skin.
_SURE_PAIR, _FAINT_PAIR = 4.0, 2.0


@dataclass(frozen=True)
class Survey:
    kind: Literal["chest", "closed breast", "open breast"]
    readings: dict[str, Reading]  # by the axes that each gives the points; LPS is the scan as it lies
    mirror: Mirror | None = None  # of a chest

    @classmethod
    def of(cls, scan: Scan) -> Self:
        samples = _samples(scan)
        if is_single_closed_breast(scan):
            return cls("closed breast", _by_axes(closed_readings(without_strays(samples))))
        mirror = Mirror(samples, _SPACING_MM)
        chests = chest_readings(samples, mirror)
        has_pair = any(each.likeness > (_FAINT_PAIR if each.is_trunk else _SURE_PAIR) for each in chests)
        stated = chests[0]
        # A back has no pair either, and must not pass for one breast.
        if has_pair or (stated.is_trunk and not has_central_dome(stated.pair)):
            return cls("chest", _by_axes(chests), mirror)
        return cls("open breast", _by_axes(open_readings(samples)))

    @property
    def chest_likeness(self) -> float:
        """Whichever way she lies. It is 0 for one breast alone."""
        return max(0, *(each.likeness for each in self.readings.values())) if self.kind == "chest" else 0.0

    def fits(self, side: Side | None = None) -> dict[str, float]:
        """The evidence for each code less that for the best, which comes first."""
        evidence = {axes: reading.evidence(side) for axes, reading in self.readings.items()}
        evidence["LPS"] += 0.3  # A tie leaves the scan as it lies.
        best = max(evidence.values())
        ranked = sorted(evidence, key=lambda axes: -evidence[axes])
        return {axes: evidence[axes] - best for axes in ranked}


def _by_axes(readings: Iterable[Reading]) -> dict[str, Reading]:
    return {reading.axes: reading for reading in readings}


def _samples(scan: Scan) -> np.ndarray:
    """About one point in each cube of the spacing, found in a time that no file's size changes."""
    rng, points, triangles = np.random.default_rng(0), scan.points_mm, scan.triangles
    if triangles is not None and len(triangles) < _MOST_POINTS:
        areas = np.linalg.norm(area_vectors(points, triangles), axis=1)
        areas[areas > _BACKDROP_MM2] = 0
        count = int(min(3 * areas.sum() / _SPACING_MM**2, _MOST_POINTS))
        if count > len(points):
            corners = points[triangles[rng.choice(len(areas), count, p=areas / areas.sum())]]
            points = np.vstack([points, np.einsum("ij,ijk->ik", rng.dirichlet([1, 1, 1], count), corners)])
    if len(points) > _MOST_POINTS:
        points = points[rng.integers(len(points), size=_MOST_POINTS)]
    middle = points[np.abs(points - np.median(points, axis=0)).max(axis=1).argmin()]
    return cell_means(points[np.abs(points - middle).max(axis=1) < _ROOM_MM], _SPACING_MM)
