"""Small solids that mark places on the body."""

import numpy as np

from meshing.triangles import unit
from viewer.scenes.scene import Color, Layer

_AROUND = 20
_CORNERS = np.vstack([np.eye(3), -np.eye(3)])


def grid_triangles(rows: int, columns: int) -> np.ndarray:
    """For points in ``rows`` closed rings of ``columns`` each."""
    here = np.arange((rows - 1) * columns)
    beside = here - here % columns + (here + 1) % columns
    return np.vstack([np.c_[here, here + columns, beside], np.c_[beside, here + columns, beside + columns]])


def balls(
    centres_mm: np.ndarray, radius_mm: float | np.ndarray, color: Color, lift: int = 0, opacity: float = 1.0
) -> Layer:
    down, around = np.meshgrid(
        np.linspace(0, np.pi, 12), np.arange(_AROUND) * 2 * np.pi / _AROUND, indexing="ij"
    )
    ball = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], -1).reshape(
        -1, 3
    )
    centres = np.reshape(centres_mm, (-1, 1, 3))
    triangles = grid_triangles(12, _AROUND) + len(ball) * np.arange(len(centres))[:, None, None]
    points = (centres + np.reshape(radius_mm, (-1, 1, 1)) * ball).reshape(-1, 3)
    return Layer(points, triangles.reshape(-1, 3), color, opacity, lift, np.tile(ball, (len(centres), 1)))


def loop(points_mm: np.ndarray, radius_mm: float, color: Color, lift: int = 0) -> Layer:
    """A thin tube along a closed curve, (points, 3)."""
    return tube(np.vstack([points_mm, points_mm[:1]]), points_mm.mean(axis=0), radius_mm, color, lift)


def tube(points_mm: np.ndarray, aside_mm: np.ndarray, radius_mm: float, color: Color, lift: int = 0) -> Layer:
    """Along an open curve, which never heads for the point ``aside_mm``."""
    along = unit(np.gradient(points_mm, axis=0))
    out = unit(np.cross(along, points_mm - aside_mm))
    angles = np.arange(6)[:, None] * np.pi / 3
    normals = np.cos(angles) * np.cross(along, out)[:, None] + np.sin(angles) * out[:, None]
    points = (points_mm[:, None] + radius_mm * normals).reshape(-1, 3)
    return Layer(points, grid_triangles(len(points_mm), 6), color, 1.0, lift, normals.reshape(-1, 3))


def octahedra(centres_mm: np.ndarray, radius_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """Six points and eight triangles around each centre."""
    faces = np.array([[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]])
    triangles = faces + 6 * np.arange(len(centres_mm))[:, None, None]
    return (centres_mm[:, None] + radius_mm * _CORNERS).reshape(-1, 3), triangles.reshape(-1, 3)


def specks(centres_mm: np.ndarray, radius_mm: float, color: Color) -> Layer:
    """A cloud's points as small octahedra, darker toward her back so that the eye sees depth."""
    points, triangles = octahedra(centres_mm, radius_mm)
    shade = np.interp(points[:, 1:2], np.percentile(centres_mm[:, 1], [0, 95]), [1.1, 0.3])
    return Layer(points, triangles, shade * color, normals=np.tile(_CORNERS, (len(centres_mm), 1)))
