"""What an operation does to one breast, in the case's own frame, in which she is drawn and measured."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from meshing.breast import Breast
from meshing.scan import Pose, Surface
from meshing.triangles import tetrahedron_volumes
from planner.placement import Placement
from regress.regressor import Prediction
from simulate.body.site import Site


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
    predicted_mm: np.ndarray  # (skin points, 3)
    predicted_gain_ml: float = 0.0  # of the breast's volume, and so negative
    prediction: Prediction | None = None  # the forest's details, unless the simulator answered
    simulated_nodes_mm: np.ndarray | None = None  # (nodes, 3)
    range: OutcomeRange | None = None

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

    def tumor_mm(self, pose: Pose = "upright") -> np.ndarray:
        return self.placement.tumor.at(self.site.prepared.poses_mm[pose])[0]

    def nipple_on(self, skin: Surface) -> np.ndarray:
        nipple = self.site.prepared.nipple
        return nipple.weights[0] @ skin.points_mm[np.searchsorted(self.breast.skin_nodes, nipple.nodes[0])]

    def wound_distance_mm(self) -> np.ndarray:
        """For each node, how far outside the specimen it lay on the table; negative inside."""
        return self.placement.excision.outside_mm(self.site.nodes_mm)
