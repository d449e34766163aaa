"""The piece that a lumpectomy takes, as it lies on the table: a union of balls, or of cylinders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from formats.errors import InputError
from meshing.triangles import unit
from simulate.body.site import Site
from simulate.operations.technique import AREOLA_RADIUS_MM, Surgery
from simulate.solver.vectors import dot, kernel, row

EDGE_MM = 4.0  # The cut fades over this width, so that shares change smoothly as it moves.
# A lattice in a tetrahedron, spread so that it has the solid's second moments.
_FINE_SAMPLES = 0.25 + (np.array([k for k in np.ndindex(4, 4, 4, 4) if sum(k) == 3]) - 0.75) / np.sqrt(21)
_RADIUS = np.array([0.0, 0, 0, 1])  # its column among a ball's
_APEX_MM = 8.0  # A wedge ends this far short of the nipple.


@dataclass(frozen=True)
class Specimen:
    centre_mm: np.ndarray  # (3,)
    axis: np.ndarray  # (3,) from muscle to skin
    balls_mm: np.ndarray  # (balls, 4) centres and radii
    through: bool  # Each ball is drawn out along the axis, from skin to muscle.

    @property
    def half_width_mm(self) -> float:
        return float(self.balls_mm[:, 3].max())

    def outside_mm(self, points_mm: np.ndarray) -> np.ndarray:
        """How far each of (..., 3) lies outside it; negative inside."""
        flat = np.ascontiguousarray(points_mm.reshape(-1, 3))
        return _outside(flat, self.balls_mm, self.axis * self.through).reshape(points_mm.shape[:-1])

    def widened(self, by_mm: float) -> "Specimen":
        return replace(self, balls_mm=self.balls_mm + by_mm * _RADIUS)

    def moved(self, by_mm: np.ndarray) -> "Specimen":
        return replace(self, centre_mm=self.centre_mm + by_mm, balls_mm=self.balls_mm + np.append(by_mm, 0))

    def radial(self, site: Site) -> np.ndarray:
        """Away from the nipple, along the chest wall. Behind the nipple it is headward."""
        away = self.centre_mm - site.nipple_mm + 2 * site.axes[1]
        return unit(away - (away @ self.axis) * self.axis)

    def entry_mm(self, site: Site) -> np.ndarray:
        """The point of the skin over it."""
        return site.ends_along(self.centre_mm, self.axis).at(site.nodes_mm)[1]


def outside_mm(specimens: Sequence[Specimen], points_mm: np.ndarray) -> np.ndarray:
    return np.min([specimen.outside_mm(points_mm) for specimen in specimens], axis=0)


def cut_out(site: Site, surgery: Surgery) -> tuple[tuple[Specimen, ...], np.ndarray]:
    """The specimens, and how far each of the site's samples lies outside them."""
    reach_mm = surgery.reach_mm or 0.0
    # A wedge's taper depends on its width, so a share of the breast takes a second pass.
    for _ in range(1 + (surgery.percent is not None and surgery.technique.specimen == "wedge")):
        specimens = _shaped(site, surgery, reach_mm)
        outside = outside_mm(specimens, site.samples_mm)
        if surgery.percent is not None:
            more_mm = widening_mm(site, outside, surgery.percent)
            specimens, outside = tuple(each.widened(more_mm) for each in specimens), outside - more_mm
            reach_mm += more_mm
    return specimens, outside


def widening_mm(
    site: Site, outside: np.ndarray, percent: float, others: np.ndarray | float = np.inf
) -> float:
    """How much wider a specimen must be to take ``percent`` of the breast, with any ``others``."""
    fractions = 100 * site.volumes_mm3 / site.volumes_mm3.sum()

    def excess(by_mm: float) -> float:
        return float(np.einsum("i,i->", shares_of(np.minimum(outside - by_mm, others)), fractions)) - percent

    return float(brentq(excess, min(outside.min(), 0) - EDGE_MM, outside.max() + EDGE_MM, xtol=1e-3))


def fine_shares(site: Site, specimens: Sequence[Specimen], outside: np.ndarray) -> np.ndarray:
    """For a ball, which can be as small as a few elements. Those that it cuts are sampled at 20 points."""
    shares, cut = shares_of(outside), np.abs(outside).min(axis=1) < np.ptp(outside, axis=1) + EDGE_MM
    points = _FINE_SAMPLES @ site.nodes_mm[site.prepared.breast.tetrahedra[cut]]
    # An edge that fades gains more outside a sphere than it loses inside: its variance over the radius.
    shares[cut] = shares_of(
        outside_mm(specimens, points) + EDGE_MM**2 / 20 / max(specimens[0].half_width_mm, 2)
    )
    return shares


def clearance_mm(specimens: Sequence[Specimen], tumor_mm: np.ndarray) -> float:
    """The narrowest margin around a tumor's balls, but for skin and muscle. Negative if tumor is left."""
    return float(-(outside_mm(specimens, tumor_mm[:, :3]) + tumor_mm[:, 3]).max())


def is_behind_nipple(site: Site, point_mm: np.ndarray) -> bool:
    """Too nearly for a wedge to have a direction."""
    return bool(np.linalg.norm(np.cross(site.nipple_mm - point_mm, site.axis_through(point_mm))) < _APEX_MM)


def centre_of(balls_mm: np.ndarray) -> np.ndarray:
    return np.average(balls_mm[:, :3], axis=0, weights=balls_mm[:, 3] ** 3 + 1e-9)


def _shaped(site: Site, surgery: Surgery, reach_mm: float) -> tuple[Specimen, ...]:
    technique, foci = surgery.technique, surgery.tumors_mm
    centres = [surgery.tumor_mm, *map(centre_of, foci[1:])]
    groups = [list(zip(centres, foci, strict=True))]
    if not technique.together:
        groups = [[each] for each in groups[0]]
    specimens = [_around(site, group, technique.specimen, reach_mm) for group in groups]
    first = specimens[0]
    # What takes skin must reach the skin.
    if technique.removes_nipple:
        top = np.append(site.nipple_mm, AREOLA_RADIUS_MM - reach_mm * (surgery.percent is not None))
    elif technique.skin_ellipse_mm and not first.through:
        top = np.append(first.entry_mm(site), technique.skin_ellipse_mm / 2)
    else:
        return tuple(specimens)
    if surgery.percent is not None:  # It widens with the rest.
        top[3] = min(top[3], reach_mm)
    bridge = _between(np.append(first.centre_mm, min(first.half_width_mm, top[3])), top)
    return replace(first, balls_mm=np.vstack([first.balls_mm, bridge])), *specimens[1:]


def _around(site: Site, foci: list[tuple[np.ndarray, np.ndarray]], shape: str, reach_mm: float) -> Specimen:
    centre = np.mean([centre for centre, _ in foci], axis=0)
    axis = site.axis_through(centre)
    balls, cores = [], []
    for middle, own in foci:
        if shape != "ball":  # the narrowest cylinder about its centre that holds it
            off_axis = _outside(np.ascontiguousarray(own[:, :3]), np.append(middle, 0.0)[None], axis)
            own = np.append(middle, (off_axis + own[:, 3]).max())[None]
        balls.append(own + reach_mm * _RADIUS)
        cores.append(balls[-1][own[:, 3].argmax()])
    balls += [_between(cores[0], core) for core in cores[1:]]
    if shape == "wedge":
        inward = site.nipple_mm - centre
        inward -= (inward @ axis) * axis
        if is_behind_nipple(site, centre):
            raise InputError("A wedge points at the nipple, and this tumor lies behind the nipple.")
        apex = np.append(centre + inward - _APEX_MM * unit(inward), 1.0)
        balls += [_between(core, apex) for core in cores]
    return Specimen(centre, axis, np.vstack(balls), shape != "ball")


def _between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Balls that fill the hull of two."""
    return np.linspace(start, end, 2 + int(np.linalg.norm(end[:3] - start[:3]) / 4))[1:]


@kernel
def _outside(points: np.ndarray, balls: np.ndarray, axis: np.ndarray) -> np.ndarray:
    distances = np.full(len(points), np.inf)
    for index in range(len(points)):
        x, y, z = row(points, index)
        for ball in range(len(balls)):
            offset = (x - balls[ball, 0], y - balls[ball, 1], z - balls[ball, 2])
            squared = dot(offset, offset) - dot(offset, (axis[0], axis[1], axis[2])) ** 2
            distances[index] = min(distances[index], np.sqrt(max(squared, 0.0)) - balls[ball, 3])
    return distances


def shares_of(outside_mm: np.ndarray, edge_mm: float = EDGE_MM) -> np.ndarray:
    """How much of each element lies inside, from how far its samples, (elements, samples), lie outside."""
    return _shares(outside_mm, float(edge_mm))


@kernel
def _shares(outside: np.ndarray, width: float) -> np.ndarray:
    shares = np.zeros(len(outside))
    for element in range(len(outside)):
        for sample in range(outside.shape[1]):
            depth = min(max(0.5 - outside[element, sample] / width, 0.0), 1.0)
            shares[element] += depth * depth * (3 - 2 * depth) / outside.shape[1]
    return shares
