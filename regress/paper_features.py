"""The 23 features of the shape paper's Tables 4 and 9, at every node of the standing breast."""

import numpy as np

from meshing.triangles import unit
from simulate.body.site import QUADRANTS, Site
from simulate.body.tissue import DENSITIES
from simulate.operations.excision import SIZES_PERCENT, Excision

FEATURE_GROUPS = {
    "coordinate": ("p_x", "p_y", "p_z"),
    "difference to the cylinder": ("disp_x", "disp_y", "disp_z"),
    "distance to the cylinder": ("distance",),
    "polar difference": ("rho", "phi", "z"),
    "tumor size": tuple(f"size_{size}" for size in SIZES_PERCENT),
    "side": ("right", "left"),
    "density": tuple(f"density_{density}" for density in DENSITIES),
    "quadrant": QUADRANTS,
}
FEATURE_NAMES = tuple(name for names in FEATURE_GROUPS.values() for name in names)


def size_class(percent: float) -> str:
    """The nearest of the paper's three sizes."""
    return min(SIZES_PERCENT, key=lambda size: abs(SIZES_PERCENT[size] - percent))


def standing_cylinder(site: Site, excision: Excision) -> tuple[np.ndarray, np.ndarray, float, float]:
    """Base, axis, length and radius: the cylinder's ends move with the tissue, and its volume stays."""
    axis = site.axis_through(excision.surgery.tumor_mm)
    ends = site.ends_along(excision.surgery.tumor_mm, axis)
    base, top = ends.at(site.prepared.poses_mm["upright"])
    length = max(float(np.linalg.norm(top - base)), 1.0)
    return (
        base,
        unit(top - base + 1e-9 * axis),
        length,
        np.sqrt(1000 * excision.volume_ml / (np.pi * length)),
    )


def paper_features(site: Site, excision: Excision) -> np.ndarray:
    """(nodes, 23), in the order of ``FEATURE_NAMES``. Distances are to the solid, so zero inside it."""
    prepared = site.prepared
    nodes = prepared.poses_mm["upright"]
    base, axis, length, radius = standing_cylinder(site, excision)
    along = (nodes - base) @ axis
    radial = nodes - base - np.outer(along, axis)
    rho = np.linalg.norm(radial, axis=1)
    difference = unit(radial) * np.maximum(rho - radius, 0)[:, None] + np.outer(
        along - along.clip(0, length), axis
    )
    distance = np.linalg.norm(difference, axis=1)
    headward = unit(np.array([0, 0, 1]) - axis[2] * axis)
    phi = np.arctan2(radial @ np.cross(axis, headward), radial @ headward)
    choices = {
        f"size_{size_class(excision.percent)}",
        prepared.breast.side,
        f"density_{prepared.tissue.density}",
        site.quadrant_at(excision.surgery.tumor_mm),
    }
    return np.column_stack(
        [
            nodes - nodes.mean(axis=0),
            difference,
            distance,
            np.column_stack([rho, phi, along]) * (distance > 0)[:, None],
            np.tile([name in choices for name in FEATURE_NAMES[10:]], (len(nodes), 1)),
        ]
    )
