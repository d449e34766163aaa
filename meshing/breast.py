"""One breast as labelled tetrahedra, and the half chest whose core it is."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from formats.errors import InputError
from meshing.chest_wall import ChestWall
from meshing.scan import POSES, SIDES, Pose, Side, Surface, other_side
from meshing.solid import Region
from meshing.triangles import averaging, submesh, tetrahedron_volumes

_MIRROR = np.array([-1.0, 1, 1])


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
class _Mesh:
    """LPS millimetres, in the pose in which she was scanned."""

    nodes_mm: np.ndarray  # (nodes, 3)
    tetrahedra: np.ndarray  # (elements, 4), each of positive volume
    faces: np.ndarray  # (faces, 3) the boundary, facing outward
    regions: np.ndarray  # (faces,) Region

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
        """The mask of nodes on the chest wall or a cut face, where the rest of the body joins."""
        mask = np.zeros(len(self.nodes_mm), bool)
        mask[self.faces[self.regions != Region.SKIN]] = True
        return mask

    def mirrored(self) -> Self:
        """In the plane x = 0."""
        return replace(
            self,
            nodes_mm=self.nodes_mm * _MIRROR,
            tetrahedra=self.tetrahedra[:, [1, 0, 2, 3]],
            faces=self.faces[:, [1, 0, 2]],
        )

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}.{each.name}": getattr(self, each.name) for each in fields(_Mesh)}


def _checked_mesh(
    arrays: Mapping[str, np.ndarray], prefix: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    nodes, regions = checked_points(arrays[f"{prefix}.nodes_mm"]), arrays[f"{prefix}.regions"]
    tetrahedra = checked_cells(arrays[f"{prefix}.tetrahedra"], 4, len(nodes))
    faces = checked_cells(arrays[f"{prefix}.faces"], 3, len(nodes))
    if not (
        regions.shape == (len(faces),)
        and {Region.SKIN, Region.CHEST_WALL} <= set(np.unique(regions))
        and len(np.unique(tetrahedra)) == len(nodes)
        and tetrahedron_volumes(nodes, tetrahedra).min() > 0
    ):
        raise ValueError("not a sound mesh")
    return nodes, tetrahedra, faces, regions


@dataclass(frozen=True)
class HalfChest(_Mesh):
    """What the simulator moves. Its first nodes, skin points and elements are the breast's."""

    wall: ChestWall

    def mirrored(self) -> Self:
        return replace(super().mirrored(), wall=replace(self.wall, origin_mm=self.wall.origin_mm * _MIRROR))

    def moved(self, shift_mm: np.ndarray) -> Self:
        wall = replace(self.wall, origin_mm=self.wall.origin_mm + shift_mm)
        return replace(self, nodes_mm=self.nodes_mm + shift_mm, wall=wall)

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        wall = np.vstack([self.wall.origin_mm, self.wall.coefficients_mm])
        return super().to_arrays(prefix) | {f"{prefix}.wall": wall}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        wall = checked_points(arrays[f"{prefix}.wall"], 5)
        return cls(*_checked_mesh(arrays, prefix), ChestWall(wall[0], wall[1:]))


@dataclass(frozen=True)
class Breast(_Mesh):
    nipple_mm: np.ndarray  # (3,) on the skin
    side: Side
    pose: Pose
    half_chest: HalfChest | None = None
    gland: np.ndarray | None = None  # (elements,) the share of each that is gland, where labels give it

    @property
    def gland_share(self) -> float | None:
        volumes = tetrahedron_volumes(self.nodes_mm, self.tetrahedra)
        return None if self.gland is None else float(self.gland @ volumes / volumes.sum())

    @property
    def simulated(self) -> HalfChest:
        if self.half_chest is None:
            raise InputError(
                "This breast was meshed without its flank, as for simulator 1, so it can only be shown."
            )
        return self.half_chest

    @cached_property
    def held(self) -> np.ndarray:
        """The mask of the half chest's nodes that stay still: on its cut faces, and past the midline."""
        half = self.simulated
        mask = outward(self.side) * (half.nodes_mm[:, 0] - half.wall.origin_mm[0]) < 0
        mask[: len(self.nodes_mm)] = False
        mask[half.faces_of(Region.CUT)] = True
        return mask

    def mirrored(self) -> Self:
        half = self.half_chest and self.half_chest.mirrored()
        return replace(
            super().mirrored(),
            nipple_mm=self.nipple_mm * _MIRROR,
            side=other_side(self.side),
            half_chest=half,
        )

    def moved(self, shift_mm: np.ndarray) -> Self:
        half = self.half_chest and self.half_chest.moved(shift_mm)
        return replace(
            self, nodes_mm=self.nodes_mm + shift_mm, nipple_mm=self.nipple_mm + shift_mm, half_chest=half
        )

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        own = {"nipple_mm": self.nipple_mm, "side": self.side, "pose": self.pose, "gland": self.gland}
        return (
            super().to_arrays(prefix)
            | {f"{prefix}.{name}": np.asarray(value) for name, value in own.items() if value is not None}
            | (self.half_chest.to_arrays(f"{prefix}.half_chest") if self.half_chest else {})
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        """Raises ``KeyError`` or ``ValueError`` for anything but a sound mesh."""
        nodes, tetrahedra, *boundary = _checked_mesh(arrays, prefix)
        half, gland = None, arrays.get(f"{prefix}.gland")
        if f"{prefix}.half_chest.wall" in arrays:
            half = HalfChest.from_arrays(arrays, f"{prefix}.half_chest")
        if gland is not None and not np.all(np.abs(gland.reshape(len(tetrahedra)) - 0.5) <= 0.5):
            raise ValueError("not shares")
        breast = cls(
            nodes,
            tetrahedra,
            boundary[0],
            boundary[1],
            checked_points(arrays[f"{prefix}.nipple_mm"][None])[0],
            SIDES[SIDES.index(arrays[f"{prefix}.side"].item())],
            POSES[POSES.index(arrays[f"{prefix}.pose"].item())],
            half,
            gland,
        )
        for name in ("nodes_mm", "tetrahedra", "skin_nodes") if half else ():
            if not np.array_equal(own := getattr(breast, name), getattr(half, name)[: len(own)]):
                raise ValueError("the breast is not the core of its half chest")
        return breast
