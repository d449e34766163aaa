"""Her whole chest in any pose, before and after surgery, as one surface without a seam."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from formats.progress import Progress, silent
from meshing.breast import Breast, outward
from meshing.nearest import nearest_on_surface
from meshing.scan import Pose, Side, Surface
from meshing.subdivision import clipped, subdivided, tidy_rim
from meshing.triangles import averaging, point_normals
from planner.case import Case
from planner.change import Change
from simulate.body.assembly import ramp
from simulate.body.tissue import Density
from simulate.operations.rebuilding import Rebuilding

_ON_SKIN_MM, _OFF_SKIN_MM = 6.0, 16.0
_SMOOTHING_PASSES = 4  # The chest's triangles are finer than the simulator's, whose edges would show.
_NIPPLE_MM = 3.0  # the height of one that is drawn
# The flank bulges where it is held, so its outer part is not shown.
_HIDDEN_BEHIND_MM, _HIDDEN_ABOVE_AND_BELOW_MM = 50.0, 20.0


@dataclass(frozen=True)
class Healed:
    """One breast's operation, on the chest that is drawn."""

    shifts_mm: np.ndarray  # (chest points, 3)
    nipple_mm: np.ndarray | None
    incisions_mm: tuple[np.ndarray, ...]


@dataclass(frozen=True)
class PosedChest:
    """Built once for a density; ``with_skin`` is then quick enough for every frame."""

    before: Surface
    skin_mm: np.ndarray  # (skin points, 3) the operated breast before surgery
    flank_mm: np.ndarray  # the half chest's other skin points
    carry: sparse.csr_array  # (chest points, the half chest's skin points), of which the breast's come first
    flank: np.ndarray  # (the other skin points, the breast's): how the flank follows the breast

    @classmethod
    def of(
        cls,
        case: Case,
        density: Density,
        pose: Pose = "upright",
        progress: Progress = silent,
        side: Side | None = None,
    ) -> Self | None:
        """None for a single breast, or where the other one cannot be moved into that pose too.

        ``side`` is the breast that changes, which is the treated one unless given.
        """
        side = side or case.side
        prepared = case.site(density, progress, side).prepared
        if case.chest is None or pose == case.breast.pose:
            return cls.as_scanned(case, side)
        if (case.other is None and case.markup.midline_x_mm is not None) or not case.can_pose(density):
            return None
        points, carries = case.chest.points_mm, {}
        for each, breast in case.breasts.items():
            mesh, carries[each] = breast.half_chest or breast, _carry(case.chest, breast)
            posed = case.site(density, progress, each).prepared.half_chest_mm[pose]
            points = points + carries[each] @ (posed - mesh.nodes_mm)[mesh.skin_nodes]
        before = Surface(_ironed(points, case.chest), case.chest.triangles)
        return cls._built(before, prepared.breast, prepared.half_chest_mm[pose], carries[side])

    @classmethod
    def as_scanned(cls, case: Case, side: Side | None = None) -> Self | None:
        breast = case.breasts[side or case.side]
        if case.chest is None:
            return None
        return cls._built(
            case.chest, breast, (breast.half_chest or breast).nodes_mm, _carry(case.chest, breast)
        )

    @classmethod
    def _built(cls, before: Surface, breast: Breast, nodes_mm: np.ndarray, carry: sparse.csr_array) -> Self:
        skin_mm, flank_mm = np.split(
            nodes_mm[(breast.half_chest or breast).skin_nodes], [len(breast.skin_nodes)]
        )
        return cls(before, skin_mm, flank_mm, carry, _following(breast))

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
        return cls._built(Surface(carry @ skin.points_mm, triangles), breast, nodes_mm, carry)

    def with_skin(self, skin: Surface) -> Surface:
        """The chest when the operated breast's skin lies as ``skin``, such as ``Outcome.levelled.after``."""
        moved = skin.points_mm - self.skin_mm
        return Surface(
            self.before.points_mm + self.carry @ np.vstack([moved, self.flank @ moved]), self.before.triangles
        )

    def healed(self, change: Change, skin: Surface | None = None) -> "Healed":
        """``skin`` stands in for the best answer: it is the forest's, or an end of the range."""
        skin, operation = skin or change.after, change.placement.excision
        moved = skin.points_mm - self.skin_mm
        flank_mm = self.flank_mm + self.flank @ moved
        if change.flank_mm is not None:
            flank_mm = change.flank_mm + self.flank @ (skin.points_mm - change.after.points_mm)
        old, new = np.vstack([self.skin_mm, self.flank_mm]), np.vstack([skin.points_mm, flank_mm])
        shifts = self.carry @ (new - old)
        nipple_mm = change.marks.nipple.at(new)[0] if change.marks.nipple else None
        # Her nipple and her fold's crease are finer than the simulator's mesh, and must go with their skin.
        if operation.is_illustration or nipple_mm is None:
            gone = ramp(np.linalg.norm(old - change.nipple_before_mm, axis=1), 30, 15)
            if isinstance(operation, Rebuilding):
                gone = ramp(
                    change.site.prepared.assembly.from_breast_mm[change.breast.simulated.skin_nodes], 35, 10
                )
            shifts = self._smoothed(shifts, old, gone, change.breast.simulated.wall.origin_mm[0], nipple_mm)
        return Healed(shifts, nipple_mm, tuple(line.at(new) for line in change.marks.incisions))

    def _smoothed(
        self,
        shifts: np.ndarray,
        old: np.ndarray,
        gone: np.ndarray,
        midline_mm: float,
        nipple_mm: np.ndarray | None,
    ) -> np.ndarray:
        before, cover = self.before.points_mm, self.carry.sum(axis=1)[:, None]
        strength = self.carry @ (
            gone * ramp(np.abs(old[:, 0] - midline_mm), 6, 30)
        )  # Her breastbone keeps its own.
        points = before + shifts + strength[:, None] * (self.carry @ old - cover * before)
        points = _taubin(points, self.before.triangles, (2 * self.carry @ gone).clip(0, 1)[:, None])
        if nipple_mm is not None:
            near = np.linalg.norm(points - nipple_mm, axis=1)
            bump = _NIPPLE_MM * strength * np.exp(-((near / 7) ** 2))
            points += bump[:, None] * point_normals(points, self.before.triangles)
        return points - before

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
    strength = ramp(np.linalg.norm(points_mm - scanned.points_mm, axis=1), 1, 8)[:, None]
    return _taubin(points_mm, scanned.triangles, strength)


def _taubin(points_mm: np.ndarray, triangles: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Smoothing in pairs of steps, which hardly shrinks the shape."""
    mean = averaging(triangles, len(points_mm))
    for step in (1.0, -0.9) * 12:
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
