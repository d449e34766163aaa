"""Generated breasts to train on. No real scan goes into them."""

import numpy as np

from formats.child import Child
from meshing.breast import Breast
from meshing.mesher import mesh_solid, with_half_chest
from meshing.scan import Pose, Side
from meshing.solid import Solid

_VOXELS = (58, 72, 74)


def generated_breast(
    rng: np.random.Generator, volume_ml: float, side: Side, pose: Pose, child: Child | None = None
) -> Breast:
    """A standing breast from a generic body, or a lying one on a slab of chest, as an MRI shows it."""
    if pose != "upright":
        alone = mesh_solid(mound_on_slab(rng, volume_ml, side, pose), side, pose, child=child)
        return with_half_chest(alone, child=child)
    from meshing.body import random_body

    body = random_body(rng, volume_ml)
    alone = mesh_solid(body.solid(side), side, pose, body.landmarks_mm[f"{side}_nipple"], child=child)
    return with_half_chest(alone, body.surface(), 0.0, child=child)


def mound_on_slab(rng: np.random.Generator, volume_ml: float, side: Side, pose: Pose) -> Solid:
    """The shape is drawn with an outline about 2 wide, and then scaled to the volume."""
    spacing = 0.05
    origin = -spacing * np.array([_VOXELS[0] / 2, _VOXELS[1] - 20, _VOXELS[2] / 2])
    x, y, z = np.ix_(*(origin[axis] + spacing * np.arange(count) for axis, count in enumerate(_VOXELS)))
    fullness = np.clip(np.log(volume_ml / 150) / np.log(2000 / 150) + rng.normal(0, 0.2), 0, 1.1)

    def relief(size: float) -> np.ndarray:
        waves = rng.normal(0, 2.2, (5, 3))
        return size * np.sum([np.sin(a * x + b * z + 3 * phase) for a, b, phase in waves], axis=0) / 1.6

    length = rng.uniform(1.05, 1.6)
    wall = (
        rng.uniform(0.05, 0.4) * x + rng.uniform(0.03, 0.25) * x**2 + rng.uniform(0, 0.22) * z + relief(0.04)
    )
    slab = rng.uniform(0.16, 0.3) + rng.uniform(0, 0.3) * fullness + relief(0.02) + rng.uniform(0, 0.05) * z
    height = (0.4 + 1.3 * fullness if pose == "prone" else 0.25 + 0.3 * fullness) * rng.uniform(0.8, 1.15)
    lean = rng.normal(0 if pose == "prone" else 0.3, 0.08), rng.normal(-0.03, 0.08)
    rise = np.maximum(-slab - y, 0)
    u = (x - rng.uniform(-0.12, 0.05) - lean[0] * rise) / rng.uniform(0.62, 0.92)
    v = (z - rng.uniform(-0.12, 0.15) - lean[1] * rise) / (length * rng.uniform(0.6, 0.92))
    squareness, bluntness = rng.uniform(2, 2.9), rng.uniform(1.3, 1.9) + fullness * rng.uniform(0, 1.2)
    across = (np.abs(u) ** squareness + np.abs(v * (1 - 0.1 * np.tanh(2 * v))) ** squareness) ** (
        1 / squareness
    )
    mound = 0.7 * ((across**bluntness + (rise / height) ** bluntness) ** (1 / bluntness) - 1) + relief(0.012)

    front = _soft_max(-mound, y + np.maximum(slab, 0.15) - wall, rng.uniform(0.04, 0.09))
    outline = 1 - np.hypot(x, z / length)
    field = -_soft_max(_soft_max(-front, -outline, 0.015), y - np.minimum(wall, 0.85), 0.015)
    scale = np.cbrt(1000 * volume_ml / (np.count_nonzero(field > 0) * spacing**3))
    boundary_mm = scale * (origin + spacing * _zero_crossings(field))
    left = Solid(field > 0, scale * origin, scale * spacing, boundary_mm)
    return left if side == "left" else left.mirrored()


def _soft_max(a: np.ndarray, b: np.ndarray, width: float) -> np.ndarray:
    return width * np.logaddexp(a / width, b / width)


def _zero_crossings(field: np.ndarray) -> np.ndarray:
    crossings = []
    for step in np.eye(3, dtype=int):
        before = np.argwhere(np.diff(field > 0, axis=int(step.argmax())))
        here, there = field[tuple(before.T)], field[tuple((before + step).T)]
        crossings.append(before + np.outer(here / (here - there), step))
    return np.vstack(crossings)
