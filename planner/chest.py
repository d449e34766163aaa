"""Her whole chest standing, before and after surgery, as one surface without a seam."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from formats.progress import Progress, silent
from meshing.breast import Breast
from meshing.nearest import nearest_on_surface
from meshing.scan import Pose, Surface
from meshing.triangles import area_vectors, averaging, point_normals, unit
from planner.case import Case
from simulate.body.tissue import Density

_ON_SKIN_MM = 7.0
_SMOOTHING_PASSES = 4  # The chest's triangles are finer than the simulator's, whose edges would show.


@dataclass(frozen=True)
class PosedChest:
    """Built once for a density; ``with_skin`` is then quick enough for every frame."""

    before: Surface
    skin_mm: np.ndarray  # (skin points, 3) the operated breast before surgery
    carry: sparse.csr_array  # (chest points, skin points)

    @classmethod
    def of(
        cls, case: Case, density: Density, pose: Pose = "upright", progress: Progress = silent
    ) -> Self | None:
        """None for a single breast, or where the other one cannot be moved into that pose too."""
        if case.chest is None:
            return None
        breasts = [case.breast]
        if pose != case.breast.pose:
            if case.other is None and case.markup.midline_x_mm is not None:
                return None
            breasts += [case.other] if case.other else []
        points = case.chest.points_mm
        carries = [_carry(case.chest, breast) for breast in breasts]
        for breast, carry in zip(breasts, carries, strict=True):
            posed = case.site(density, progress, breast.side).prepared.skin(pose)
            points = points + carry @ (posed.points_mm - breast.skin.points_mm)
        return cls(
            Surface(points, case.chest.triangles),
            case.site(density).prepared.skin(pose).points_mm,
            carries[0],
        )

    @classmethod
    def as_scanned(cls, case: Case) -> Self | None:
        return (
            cls(case.chest, case.breast.skin.points_mm, _carry(case.chest, case.breast))
            if case.chest
            else None
        )

    def with_skin(self, skin: Surface) -> Surface:
        """The chest when the operated breast's skin lies as ``skin``, such as ``Outcome.levelled.after``."""
        return Surface(
            self.before.points_mm + self.carry @ (skin.points_mm - self.skin_mm), self.before.triangles
        )


def _carry(chest: Surface, breast: Breast) -> sparse.csr_array:
    """The breast's outline never moves, so what lies outside it needs no blending."""
    nearest = nearest_on_surface(breast.skin, chest.points_mm)
    facing = unit(area_vectors(breast.skin.points_mm, breast.skin.triangles))[nearest.triangle]
    agree = np.sum(facing * point_normals(chest.points_mm, chest.triangles), axis=1) > -0.2
    rows = np.flatnonzero((nearest.distance_mm < _ON_SKIN_MM) & agree)
    weights, columns = nearest.attachment.weights[rows].ravel(), nearest.attachment.nodes[rows].ravel()
    shape = len(chest.points_mm), len(breast.skin_nodes)
    carry = sparse.csr_array((weights, (rows.repeat(3), columns)), shape=shape)
    mean = averaging(chest.triangles, len(chest.points_mm))
    for _ in range(_SMOOTHING_PASSES):
        carry = mean @ carry
    return carry
