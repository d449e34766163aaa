"""A picture's content: coloured triangles, marks that stay on the body, and its captions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meshing.scan import Side
from meshing.triangles import pierced, point_normals
from planner.outcome import DISCLAIMER
from viewer.scenes.camera import Camera

Color = tuple[float, float, float]
SKIN: Color = (0.87, 0.82, 0.77)  # like unglazed clay, and no one's own colour
TUMOR: Color = (0.80, 0.16, 0.22)
WOUND: Color = (0.98, 0.62, 0.12)
SCAR: Color = (0.55, 0.27, 0.33)
MARKER: Color = (0.11, 0.55, 0.85)
BACKDROP = "#33404d"

AMBIENT = 0.23
SHEEN, SHEEN_POWER = 0.3, 5  # A broad highlight, which shows a hollow in skin that faces the light.
LIGHTS = (((0.0, 0.6, 0.8), 0.48), ((0.0, -0.2, 0.98), 0.24))
"""Toward each light (right, up, to the viewer), and its strength. Even from both sides: a light from one
side would make equal breasts look unequal."""
SEE_THROUGH_MM = 500.0


@dataclass(frozen=True, eq=False)
class Layer:
    points_mm: np.ndarray  # (points, 3)
    triangles: np.ndarray  # (triangles, 3)
    color: Color | np.ndarray = SKIN  # from 0 to 1; one, or (points, 3)
    opacity: float = 1.0
    lift: int = 0  # A higher one shows through a lower, as a tumor does through the skin.
    normals: np.ndarray | None = None  # (points, 3), if the caller has them
    one_sided: bool = False  # Its inside is not drawn, which is quicker.

    def colors(self) -> np.ndarray:
        return np.broadcast_to(self.color, self.points_mm.shape)

    @cached_property
    def sheen_color(self) -> np.ndarray:
        """Its mean colour, as a white highlight would bleach a small coloured thing."""
        return self.colors().sum(axis=0) / max(len(self.points_mm), 1)

    @property
    def hides_inside(self) -> bool:
        return self.one_sided or self.opacity < 1

    @cached_property
    def unit_normals(self) -> np.ndarray:
        normals = point_normals(self.points_mm, self.triangles) if self.normals is None else self.normals
        return np.ascontiguousarray(normals, float).reshape(self.points_mm.shape)


@dataclass(frozen=True)
class Mark:
    text: str
    point_mm: np.ndarray


@dataclass(frozen=True, eq=False)
class Scene3D:
    """Clicks land on the first layer."""

    title: str
    caption: str
    layers: tuple[Layer, ...] = ()
    marks: tuple[Mark, ...] = ()
    note: str = ""  # shown in the middle, as when there is nothing to draw yet
    footer: str = DISCLAIMER


@dataclass(frozen=True)
class Pick:
    view: int
    point_mm: np.ndarray  # on the first layer
    index: int  # its nearest point of that layer


def side_caption(side: Side, *more: str) -> str:
    """Such as "Patient's LEFT · generic body · standing"."""
    return " · ".join([f"Patient's {side.upper()}", *more])


def side_marks(points_mm: np.ndarray) -> tuple[Mark, Mark]:
    """L and R beside the body, where they turn with it."""
    low, high = points_mm.min(axis=0), points_mm.max(axis=0)
    middle, reach = (low + high) / 2, np.array([0.54 * (high - low)[0], 0, 0])
    middle[2] = low[2] + 0.15 * (high - low)[2]  # under the breasts, which they would hide from the side
    return Mark("L", middle + reach), Mark("R", middle - reach)


def pick(
    layer: Layer, camera: Camera, pixel: np.ndarray, size: tuple[float, float], view: int = 0
) -> Pick | None:
    """The point of the layer that shows at ``pixel`` in a view of that width and height."""
    projected = camera.project(layer.points_mm, size)
    # A ray exactly through an edge would hit neither of its triangles.
    offsets = projected[:, :2] - pixel - [1.1e-4, 0.7e-4]
    a, b, c = ((offsets[:, 0] > 0) + 2 * (offsets[:, 1] > 0).astype(np.int8))[layer.triangles.T]
    around = layer.triangles[(a ^ b) | (a ^ c) == 3]  # with corners on both sides of the pixel, both ways
    weights, hit = pierced(offsets[around])
    if not hit.any():
        return None
    corners = around[hit]
    front = np.sum(weights * projected[corners, 2], axis=1).argmax()
    return Pick(
        view, weights[front] @ layer.points_mm[corners[front]], int(corners[front, weights[front].argmax()])
    )
