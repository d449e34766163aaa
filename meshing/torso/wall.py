"""The chest wall behind a breast, as heights over its base plane."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from meshing.scan import Pose
from meshing.torso.footprint import Footprint

WALL_CELL_MM = 3.0
THINNEST_MM = 9.0  # what one layer of elements needs
# Set on half of the segmented MRIs by `benchmarks/chest_wall.py --tune`; see `depth_terms`.
DEPTH_WEIGHTS = np.array([25.0, 12.0, -8.0])
# Those women lay prone, which draws tissue into the outline. No data gives the share for other poses.
_DEPTH_SHARE = {"prone": 1.0, "upright": 0.5, "supine": 0.5}


@dataclass(frozen=True)
class Wall:
    nodes: np.ndarray  # (u, v, 3) a regular grid in the base plane's coordinates, past the outline all round

    @property
    def heights(self) -> np.ndarray:
        return self.nodes[..., 2]

    def with_heights(self, heights: np.ndarray) -> Self:
        return replace(self, nodes=np.dstack([self.nodes[..., :2], heights]))

    def cells(self, local: np.ndarray) -> np.ndarray:
        return (local[..., :2] - self.nodes[0, 0, :2]) / WALL_CELL_MM

    def under(self, local: np.ndarray) -> np.ndarray:
        """The points of the wall under ``local``, (..., 3)."""
        cells = np.moveaxis(self.cells(local), -1, 0)
        heights = scipy.ndimage.map_coordinates(self.heights, cells, order=1, mode="nearest")
        return np.concatenate([local[..., :2], heights[..., None]], axis=-1)


def estimated_wall(footprint: Footprint, pose: Pose) -> Wall:
    """The skin at the outline, carried on beneath the breast, and lowered by the fat under that skin."""
    # The prone depths were set without the bow, and their dome stands for it.
    carried = skin_carried_under(footprint, 0 if pose == "prone" else footprint.bow)
    depths = _DEPTH_SHARE[pose] * depth_terms(footprint, carried) @ DEPTH_WEIGHTS
    return carried.with_heights(carried.heights - depths)


def skin_carried_under(footprint: Footprint, bow: float = 0.0) -> Wall:
    """A rib cage, curved across and bowed upward, bent so that it passes through the outline."""
    curve = footprint.curve[::4] + np.outer(bow * footprint.curve[::4, 1] ** 2, [0, 0, 1])
    counts = np.ceil(np.abs(curve[:, :2]).max(axis=0) / WALL_CELL_MM) + 4
    u, v = np.meshgrid(*(WALL_CELL_MM * np.arange(-count, count + 1) for count in counts), indexing="ij")
    terms = np.column_stack([np.ones(len(curve)), curve[:, :2], curve[:, 0] ** 2])
    curvature = np.clip(np.linalg.lstsq(terms, curve[:, 2])[0][3], -1 / 180, 0)  # radius over 90 mm
    # Inverse squares are Poisson's kernel on a circle, so the rest is spread like a soap film.
    pull = 1 / ((u[..., None] - curve[:, 0]) ** 2 + (v[..., None] - curve[:, 1]) ** 2 + 4)
    rest = pull @ (curve[:, 2] - curvature * curve[:, 0] ** 2) / pull.sum(axis=2)
    return Wall(np.dstack([u, v, curvature * u**2 - bow * v**2 + rest]))


def depth_terms(footprint: Footprint, wall: Wall) -> np.ndarray:
    """What the wall's depth is a weighted sum of, (u, v, 3): a constant, a rise toward the arm, a dome."""
    radius = np.hypot(*footprint.curve[:, :2].T).mean()
    dome = (1 - (wall.nodes[..., :2] ** 2).sum(axis=2) / radius**2).clip(0)
    return np.dstack(np.broadcast_arrays(1.0, footprint.outward * wall.nodes[..., 0] / radius, dome))


def clear_of_skin(wall: Wall, footprint: Footprint) -> Wall:
    """The wall, pushed back smoothly wherever the breast would be too thin to mesh."""
    lowest = np.full(wall.heights.shape, np.inf)
    skin = np.vstack([footprint.skin.points_mm, footprint.curve])
    cells = np.rint(wall.cells(skin)).astype(int)
    over_wall = ((cells >= 0) & (cells < lowest.shape)).all(axis=1)
    np.minimum.at(lowest, tuple(cells[over_wall].T), skin[over_wall, 2])
    excess = (wall.heights + THINNEST_MM - lowest).clip(0)
    return wall.with_heights(
        wall.heights - scipy.ndimage.gaussian_filter(scipy.ndimage.maximum_filter(excess, 5), 1.0)
    )
