"""What an operation does to one breast, in the case's own frame, in which she is drawn and measured."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from formats.progress import Progress
from meshing.breast import Breast
from meshing.contour import Contour, Defect
from meshing.nearest import nearest_on_surface
from meshing.scan import Pose, Surface
from meshing.triangles import tetrahedron_volumes
from planner.placement import Placement
from regress.regressor import Prediction
from simulate.body.clock import address_of
from simulate.body.site import Site
from simulate.operations.marks import Marks


@dataclass(frozen=True)
class OutcomeRange:
    """Simulated nodes. They span assumptions about surgery and healing, and are no confidence interval."""

    milder_mm: np.ndarray
    stronger_mm: np.ndarray


@dataclass(frozen=True, eq=False)
class Change:
    """Its skins are standing, and all have the same points and triangles."""

    site: Site
    placement: Placement
    marks: Marks
    predicted_mm: np.ndarray  # (skin points, 3)
    predicted_gain_ml: float = 0.0  # of the breast's volume, and so negative
    prediction: Prediction | None = None  # the forest's details, unless the simulator answered
    simulated_nodes_mm: np.ndarray | None = None  # (nodes, 3)
    range: OutcomeRange | None = None
    flank_mm: np.ndarray | None = (
        None  # the half chest's other skin points, where they are not just drawn along
    )

    @classmethod
    def unsimulated(cls, site: Site, placement: Placement) -> Self:
        """As before surgery. Only a lumpectomy's marks are known before it is simulated."""
        before_mm, operation = site.prepared.skin().points_mm, placement.excision
        is_known = operation.surgery.technique.operation == "lumpectomy"
        marks = operation.marks(before_mm) if is_known else Marks.unchanged(site.prepared)
        return cls(site, placement, marks, before_mm)

    def simulate(self, progress: Progress) -> Self:
        prepared, operation = self.site.prepared, self.placement.excision
        nodes = operation.healed(prepared, prepared.tissue.physics.healing, progress)
        healed = replace(self, simulated_nodes_mm=nodes[: len(self.breast.nodes_mm)])
        if (
            operation.surgery.technique.operation == "lumpectomy"
        ):  # drawn like the forest's, to compare the two
            return healed
        skin_mm = nodes[self.breast.simulated.skin_nodes]
        return replace(healed, marks=operation.marks(skin_mm), flank_mm=skin_mm[len(self.predicted_mm) :])

    @property
    def breast(self) -> Breast:
        return self.site.prepared.breast

    @cached_property
    def pre(self) -> Surface:
        return self.site.prepared.skin()

    @cached_property
    def predicted(self) -> Surface:
        return Surface(self.predicted_mm, self.pre.triangles)

    @cached_property
    def simulated(self) -> Surface | None:
        return None if self.simulated_nodes_mm is None else self.breast.skin_at(self.simulated_nodes_mm)

    @property
    def after(self) -> Surface:
        """The best answer so far: the simulator's, once there is one."""
        return self.simulated or self.predicted

    @property
    def gain_ml(self) -> float:
        """Of the best answer."""
        if self.simulated_nodes_mm is None:
            return self.predicted_gain_ml
        nodes = self.simulated_nodes_mm, self.site.prepared.poses_mm["upright"]
        after, before = (tetrahedron_volumes(each, self.breast.tetrahedra).sum() for each in nodes)
        return float(after - before) / 1000

    @property
    def ends_of_range(self) -> tuple["Change", ...]:
        """The milder and the stronger outcome, if there is a range."""
        ends = (self.range.milder_mm, self.range.stronger_mm) if self.range else ()
        return tuple(replace(self, simulated_nodes_mm=nodes, range=None) for nodes in ends)

    def tumor_mm(self, pose: Pose = "upright") -> np.ndarray | None:
        tumor = self.placement.tumor
        return tumor.at(self.site.prepared.poses_mm[pose])[0] if tumor else None

    @cached_property
    def address(self) -> tuple[float, float] | None:
        """Of the supine skin nearest the tumor: its clock hour, and its distance from the nipple."""
        if (tumor_mm := self.tumor_mm("supine")) is None:
            return None
        return address_of(
            self.site, nearest_on_surface(self.site.prepared.skin("supine"), tumor_mm[None]).points_mm[0]
        )

    @property
    def nipple_before_mm(self) -> np.ndarray:
        return self.site.prepared.nipple_mm()

    @property
    def nipple_after_mm(self) -> np.ndarray | None:
        """Of the best answer; None where it was removed."""
        return self.marks.nipple.at(self.with_flank(self.after))[0] if self.marks.nipple else None

    @property
    def incisions_mm(self) -> tuple[np.ndarray, ...]:
        """Lines, (points, 3) each, on the best answer's skin."""
        return tuple(line.at(self.with_flank(self.after)) for line in self.marks.incisions)

    def with_flank(self, skin: Surface) -> np.ndarray:
        """Its points and then the flank's, if those were simulated: all that the marks are tied to."""
        return skin.points_mm if self.flank_mm is None else np.vstack([skin.points_mm, self.flank_mm])

    def defect(self, after_mm: np.ndarray) -> Defect:
        contour: Contour = self.site.memo.setdefault(Contour, Contour(self.pre))
        return contour.defect(after_mm)

    def wound_distance_mm(self) -> np.ndarray:
        """For each node, how far outside the specimen it lay on the table; negative inside."""
        return self.placement.excision.outside_mm(self.site.nodes_mm)
