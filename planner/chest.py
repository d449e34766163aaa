"""Her whole chest in any pose, before and after surgery, as one surface without a seam."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from formats.progress import Progress, silent
from meshing.breast import Breast, outward
from meshing.nearest import nearest_on_surface
from meshing.scan import Pose, Surface
from meshing.subdivision import clipped, subdivided, tidy_rim
from meshing.triangles import averaging, point_normals
from planner.case import Case
from simulate.body.assembly import ramp
from simulate.body.tissue import Density

_ON_SKIN_MM, _OFF_SKIN_MM = 6.0, 16.0
_SMOOTHING_PASSES = 4  # The chest's triangles are finer than the simulator's, whose edges would show.
# The flank bulges where it is held, so its outer part is not shown.
_HIDDEN_BEHIND_MM, _HIDDEN_ABOVE_AND_BELOW_MM = 50.0, 20.0


@dataclass(frozen=True)
class PosedChest:
    """Built once for a density; ``with_skin`` is then quick enough for every frame."""

    before: Surface
    skin_mm: np.ndarray  # (skin points, 3) the operated breast before surgery
    carry: sparse.csr_array  # (chest points, the half chest's skin points), of which the breast's come first
    flank: np.ndarray  # (the other skin points, the breast's): how the flank follows the breast

    @classmethod
    def of(
        cls, case: Case, density: Density, pose: Pose = "upright", progress: Progress = silent
    ) -> Self | None:
        """None for a single breast, or where the other one cannot be moved into that pose too."""
        prepared = case.site(density, progress).prepared
        if case.chest is None or pose == case.breast.pose:
            return cls.as_scanned(case)
        if (case.other is None and case.markup.midline_x_mm is not None) or not case.can_pose(density):
            return None
        points, carries = case.chest.points_mm, {}
        for side, breast in case.breasts.items():
            mesh, carries[side] = breast.half_chest or breast, _carry(case.chest, breast)
            posed = case.site(density, progress, side).prepared.half_chest_mm[pose]
            points = points + carries[side] @ (posed - mesh.nodes_mm)[mesh.skin_nodes]
        before = Surface(_ironed(points, case.chest), case.chest.triangles)
        return cls(before, prepared.skin(pose).points_mm, carries[case.side], _following(case.breast))

    @classmethod
    def as_scanned(cls, case: Case) -> Self | None:
        breast = case.breast
        if case.chest is None:
            return None
        return cls(case.chest, breast.skin.points_mm, _carry(case.chest, breast), _following(breast))

    @classmethod
    def of_one_side(cls, breast: Breast, nodes_mm: np.ndarray) -> Self:
        """Only what the simulator moves, with the half chest's nodes lying at ``nodes_mm``."""
        skin = (breast.half_chest or breast).skin_at(nodes_mm)
        carry, triangles = subdivided(skin.triangles, len(skin.points_mm))
        if half := breast.half_chest:
            around, up = (half.wall.plan_mm(carry @ half.skin.points_mm) * [outward(breast.side), 1]).T
            own = half.wall.plan_mm(breast.skin.points_mm) * [outward(breast.side), 1]
            rear = max(around.max() - _HIDDEN_BEHIND_MM, own[:, 0].max() + 5)
            top, bottom = up.max() - _HIDDEN_ABOVE_AND_BELOW_MM, up.min() + _HIDDEN_ABOVE_AND_BELOW_MM
            outside = np.max(
                [-around, around - rear, up - top, min(bottom, own[:, 1].min() - 5) - up], axis=0
            )
            cut, triangles = clipped(triangles, outside)
            used, triangles = np.unique(triangles, return_inverse=True)
            carry, triangles = (cut @ carry)[used], triangles.reshape(-1, 3)
        else:
            carry = carry @ tidy_rim(skin.triangles, len(skin.points_mm))
        before = Surface(carry @ skin.points_mm, triangles)
        return cls(before, breast.skin_at(nodes_mm).points_mm, carry, _following(breast))

    def with_skin(self, skin: Surface) -> Surface:
        """The chest when the operated breast's skin lies as ``skin``, such as ``Outcome.levelled.after``."""
        moved = skin.points_mm - self.skin_mm
        return Surface(
            self.before.points_mm + self.carry @ np.vstack([moved, self.flank @ moved]), self.before.triangles
        )

    def spread(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values at the breast's skin points, at the chest's; and how far each of those is on the breast."""
        own = self.carry[:, : len(self.skin_mm)]
        cover = own.sum(axis=1)
        return own @ values / np.maximum(cover, 1e-9), cover


def _carry(chest: Surface, breast: Breast) -> sparse.csr_array:
    """The half chest's edge never moves, so what lies beyond it needs no blending."""
    skin = (breast.half_chest or breast).skin
    reach = skin.points_mm.min(axis=0) - _OFF_SKIN_MM, skin.points_mm.max(axis=0) + _OFF_SKIN_MM
    rows = np.flatnonzero(((chest.points_mm > reach[0]) & (chest.points_mm < reach[1])).all(axis=1))
    # From just under the skin, so that in a fold each side finds its own.
    nearest = nearest_on_surface(
        skin, (chest.points_mm - 1.5 * point_normals(chest.points_mm, chest.triangles))[rows]
    )
    weights = nearest.attachment.weights * ramp(nearest.distance_mm, _OFF_SKIN_MM, _ON_SKIN_MM)[:, None]
    shape = len(chest.points_mm), len(skin.points_mm)
    carry = sparse.csr_array(
        (weights.ravel(), (rows.repeat(3), nearest.attachment.nodes.ravel())), shape=shape
    )
    carry.eliminate_zeros()
    mean = averaging(chest.triangles, len(chest.points_mm))
    for _ in range(_SMOOTHING_PASSES):
        carry = mean @ carry
    if half := breast.half_chest:  # The other breast must not stir.
        own_side = outward(breast.side) * (chest.points_mm[:, 0] - half.wall.origin_mm[0])
        carry = sparse.csr_array(sparse.diags_array(ramp(own_side, -8, 2)) @ carry)
    return carry


def _ironed(points_mm: np.ndarray, scanned: Surface) -> np.ndarray:
    """Creases finer than the simulator's mesh belong to the scanned pose, so they go where skin moved."""
    mean = averaging(scanned.triangles, len(points_mm))
    strength = ramp(np.linalg.norm(points_mm - scanned.points_mm, axis=1), 1, 8)[:, None]
    for step in (1.0, -0.9) * 12:  # Taubin's pair of steps, which hardly shrinks the shape
        points_mm = points_mm + step * strength * (mean @ points_mm - points_mm)
    return points_mm


def _following(breast: Breast) -> np.ndarray:
    """The smoothest way to carry the breast's movement on to the still edge of the half chest."""
    count, half = len(breast.skin_nodes), breast.half_chest
    if half is None:
        return np.zeros((0, count))
    bending = half.skin_averaging - sparse.eye_array(len(half.skin_nodes))
    stiffness = (bending.T @ bending + 0.02 * -(bending + bending.T)).tocsr()[count:]
    free = np.flatnonzero(~breast.held[half.skin_nodes[count:]])
    following = np.zeros((len(half.skin_nodes) - count, count))
    solver = sparse.linalg.splu(stiffness[free][:, count + free].tocsc())
    following[free] = -solver.solve(stiffness[free][:, :count].toarray())
    return following
