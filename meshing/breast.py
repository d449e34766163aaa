"""One breast as labelled tetrahedra."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from meshing.scan import POSES, SIDES, Pose, Side, Surface
from meshing.solid import Region
from meshing.triangles import averaging, submesh, tetrahedron_volumes


def outward(side: Side) -> float:
    """The sign of x on the way from the midline to that side."""
    return 1.0 if side == "left" else -1.0


def as_left(side: Side) -> np.ndarray:
    """The factors that mirror a right breast into a left one, and back."""
    return np.array([outward(side), 1.0, 1.0])


def checked_points(points: np.ndarray, count: int | None = None) -> np.ndarray:
    """Stored vectors as (points, 3) float64. Raises ``ValueError`` unless they are that, and finite."""
    if points.shape != (len(points) if count is None else count, 3):
        raise ValueError("not the expected number of points")
    return np.asarray_chkfinite(points, float, "C")


def checked_cells(cells: np.ndarray, corners: int, point_count: int) -> np.ndarray:
    """Compiled kernels check no bounds, so stored indices are checked here."""
    if (
        cells.dtype.kind != "i"
        or cells.shape[1:] != (corners,)
        or cells.min() < 0
        or cells.max() >= point_count
    ):
        raise ValueError("a cell names a missing point")
    return cells.astype(np.int64)


@dataclass(frozen=True)
class Breast:
    """LPS millimetres, in the pose in which it was scanned."""

    nodes_mm: np.ndarray  # (nodes, 3)
    tetrahedra: np.ndarray  # (elements, 4), each of positive volume
    faces: np.ndarray  # (faces, 3) the boundary, facing outward
    regions: np.ndarray  # (faces,) Region
    nipple_mm: np.ndarray  # (3,) on the skin
    side: Side
    pose: Pose

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}.{name}": np.asarray(getattr(self, name)) for name in self.__dataclass_fields__}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        """Raises ``KeyError`` or ``ValueError`` for anything but a sound mesh."""
        nodes = checked_points(arrays[f"{prefix}.nodes_mm"])
        breast = cls(
            nodes,
            checked_cells(arrays[f"{prefix}.tetrahedra"], 4, len(nodes)),
            checked_cells(arrays[f"{prefix}.faces"], 3, len(nodes)),
            arrays[f"{prefix}.regions"],
            checked_points(arrays[f"{prefix}.nipple_mm"][None])[0],
            SIDES[SIDES.index(arrays[f"{prefix}.side"].item())],
            POSES[POSES.index(arrays[f"{prefix}.pose"].item())],
        )
        if not (
            breast.regions.shape == (len(breast.faces),)
            and {Region.SKIN, Region.CHEST_WALL} <= set(np.unique(breast.regions))
            and len(np.unique(breast.tetrahedra)) == len(nodes)
            and tetrahedron_volumes(nodes, breast.tetrahedra).min() > 0
        ):
            raise ValueError("not a sound mesh")
        return breast

    @cached_property
    def volume_ml(self) -> float:
        return float(tetrahedron_volumes(self.nodes_mm, self.tetrahedra).sum()) / 1000

    def faces_of(self, region: Region) -> np.ndarray:
        return self.faces[self.regions == region]

    @cached_property
    def skin_nodes(self) -> np.ndarray:
        """The nodes behind the points of ``skin``, in its order."""
        return np.unique(self.faces_of(Region.SKIN))

    @cached_property
    def skin(self) -> Surface:
        return submesh(self.nodes_mm, self.faces_of(Region.SKIN))[1]

    @cached_property
    def skin_averaging(self) -> "scipy.sparse.csr_array":
        """The matrix that smooths values at the skin's points."""
        return averaging(self.skin.triangles, len(self.skin_nodes))

    def skin_at(self, nodes_mm: np.ndarray) -> Surface:
        """The skin when the nodes lie at ``nodes_mm``."""
        return Surface(nodes_mm[self.skin_nodes], self.skin.triangles)

    @cached_property
    def anchored(self) -> np.ndarray:
        """The mask of nodes on the chest wall or a cut face, which the rest of the body holds."""
        mask = np.zeros(len(self.nodes_mm), bool)
        mask[self.faces[self.regions != Region.SKIN]] = True
        return mask
