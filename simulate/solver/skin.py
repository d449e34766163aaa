"""Skin as an incompressible membrane that stiffens with stretch, and wrinkles instead of pushing.

Per unloaded area it stores (G t / 2b)(exp(b (I₁ − 3)) − 1), relaxed as in tension-field theory.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulate.solver.elastic import Structure
from simulate.solver.vectors import add_to, blend, cross, dot, edge, kernel


@dataclass(frozen=True)
class Skin:
    triangles: np.ndarray  # (triangles, 3) nodes
    modulus_pa_mm: float  # shear modulus times thickness
    stiffening: float  # b
    shrinkage: np.ndarray | float = 1.0  # (triangles,) natural over unloaded length
    distortion: np.ndarray | None = None  # (triangles, 2, 2) mixes the unloaded edges into the natural ones

    def add_gradient(self, rest: np.ndarray, points: np.ndarray, gradient: np.ndarray) -> float:
        return _add_gradient(rest, points, self.triangles, self._law, gradient)

    def add_tangent(
        self, rest: np.ndarray, points: np.ndarray, structure: Structure, blocks: np.ndarray
    ) -> None:
        _add_tangent(rest, points, self.triangles, self._law, structure.places_of(self.triangles), blocks)

    @cached_property
    def _law(self) -> tuple[float, float, np.ndarray]:
        scale = np.ones(len(self.triangles)) * self.shrinkage
        mixing = scale[:, None, None] * (np.eye(2) if self.distortion is None else self.distortion)
        return float(self.modulus_pa_mm), float(self.stiffening), mixing


@kernel
def _principal(rest: np.ndarray, points: np.ndarray, corners: np.ndarray, mixing: np.ndarray) -> tuple:
    """Natural area; then stretch, direction and the corners' shape gradients along each principal axis."""
    a, b = edge(rest, corners[0], corners[1]), edge(rest, corners[0], corners[2])
    a, b = blend(mixing[0, 0], a, mixing[1, 0], b), blend(mixing[0, 1], a, mixing[1, 1], b)
    length = math.sqrt(dot(a, a))
    offset, height = dot(a, b) / length, math.sqrt(dot(cross(a, b), cross(a, b))) / length
    gx = (-1 / length, 1 / length, 0.0)
    gy = ((offset / length - 1) / height, -offset / length / height, 1 / height)
    a, b = edge(points, corners[0], corners[1]), edge(points, corners[0], corners[2])
    fx, fy = blend(gx[1], a, gx[2], b), blend(gy[1], a, gy[2], b)
    angle = math.atan2(2 * dot(fx, fy), dot(fx, fx) - dot(fy, fy)) / 2
    c, s = math.cos(angle), math.sin(angle)
    f1, f2 = blend(c, fx, s, fy), blend(-s, fx, c, fy)
    major, minor = math.sqrt(dot(f1, f1)), math.sqrt(dot(f2, f2))
    u1, u2 = blend(1 / major, f1, 0.0, f1), blend(1 / minor, f2, 0.0, f2)
    return length * height / 2, major, minor, u1, u2, blend(c, gx, s, gy), blend(-s, gx, c, gy)


@kernel
def _response(major: float, minor: float, modulus: float, stiffening: float) -> tuple:
    """The energy density, with its first and second derivatives in the two stretches."""
    if major <= 1:
        return 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    if minor * minor * major <= 1:
        excess, d1, d11 = major**2 + 2 / major - 3, 2 * major - 2 / major**2, 2 + 4 / major**3
        d2 = d12 = d22 = 0.0
    else:
        thinning = 1 / (major * minor) ** 2
        excess = major**2 + minor**2 + thinning - 3
        d1, d2 = 2 * (major - thinning / major), 2 * (minor - thinning / minor)
        d11, d12, d22 = (
            2 + 6 * thinning / major**2,
            4 * thinning / (major * minor),
            2 + 6 * thinning / minor**2,
        )
    slope = modulus / 2 * math.exp(stiffening * excess)
    return (
        (slope - modulus / 2) / stiffening,
        slope * d1,
        slope * d2,
        slope * (d11 + stiffening * d1 * d1),
        slope * (d12 + stiffening * d1 * d2),
        slope * (d22 + stiffening * d2 * d2),
    )


@kernel
def _add_gradient(
    rest: np.ndarray, points: np.ndarray, triangles: np.ndarray, law: tuple, gradient: np.ndarray
) -> float:
    energy = 0.0
    for index, corners in enumerate(triangles):
        area, major, minor, u1, u2, g1, g2 = _principal(rest, points, corners, law[2][index])
        density, t1, t2, _, _, _ = _response(major, minor, law[0], law[1])
        energy += area * density
        for corner in range(3):
            add_to(gradient, corners[corner], blend(area * t1 * g1[corner], u1, area * t2 * g2[corner], u2))
    return energy


@kernel
def _add_tangent(
    rest: np.ndarray,
    points: np.ndarray,
    triangles: np.ndarray,
    law: tuple,
    places: np.ndarray,
    blocks: np.ndarray,
) -> None:
    for index in range(len(triangles)):
        area, major, minor, u1, u2, g1, g2 = _principal(rest, points, triangles[index], law[2][index])
        _, t1, t2, k11, k12, k22 = _response(major, minor, law[0], law[1])
        normal = cross(u1, u2)
        turn = (t1 + t2) / (major + minor)
        shear = (t1 - t2) / (major - minor) if major - minor > 1e-6 else k11 - k12
        same, swapped = (shear + turn) / 2, (shear - turn) / 2
        for a in range(3):
            for b in range(3):
                g11, g12, g21, g22 = g1[a] * g1[b], g1[a] * g2[b], g2[a] * g1[b], g2[a] * g2[b]
                from_major = blend(k11 * g11 + same * g22, u1, k12 * g12 + swapped * g21, u2)
                from_minor = blend(k12 * g21 + swapped * g12, u1, k22 * g22 + same * g11, u2)
                lift = t1 / major * g11 + t2 / minor * g22
                for i in range(3):
                    for j in range(3):
                        blocks[places[index, a, b], i, j] += area * (
                            u1[i] * from_major[j] + u2[i] * from_minor[j] + lift * normal[i] * normal[j]
                        )
