"""A breast at one density, unloaded and in each pose: all that does not depend on the plan."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from meshing.breast import Breast, checked_points
from meshing.nearest import Attachment, nearest_on_surface
from meshing.scan import POSES, Pose, Surface
from meshing.solid import Region
from meshing.triangles import point_normals, tetrahedron_volumes
from simulate.body.assembly import Assembly
from simulate.body.contact import Contact
from simulate.body.tissue import Tissue
from simulate.solver.elastic import ElasticBody
from simulate.solver.equilibrium import Start, factored


@dataclass(frozen=True)
class PreparedBreast:
    assembly: Assembly
    tissue: Tissue
    unloaded_mm: np.ndarray  # (the half chest's nodes, 3), from which she stands
    half_chest_mm: dict[Pose, np.ndarray]  # the same nodes in each pose

    @property
    def breast(self) -> Breast:
        return self.assembly.breast

    @cached_property
    def poses_mm(self) -> dict[Pose, np.ndarray]:
        """The breast's own nodes."""
        return {pose: nodes[: len(self.breast.nodes_mm)] for pose, nodes in self.half_chest_mm.items()}

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        named: dict[str, np.ndarray] = {
            "unloaded": self.unloaded_mm,
            "firmness": np.array(self.tissue.firmness),
            **{str(pose): nodes for pose, nodes in self.half_chest_mm.items()},
        }
        return {f"{prefix}.{name}": array for name, array in named.items()}

    @classmethod
    def from_arrays(
        cls, breast: Breast, tissue: Tissue, arrays: Mapping[str, np.ndarray], prefix: str
    ) -> Self:
        mesh = breast.half_chest or breast

        def shape(name: str) -> np.ndarray:
            nodes = checked_points(arrays[f"{prefix}.{name}"], len(mesh.nodes_mm))
            if tetrahedron_volumes(nodes, mesh.tetrahedra).min() <= 0:
                raise ValueError("an element is inverted")
            return nodes

        tissue = replace(tissue, firmness=arrays[f"{prefix}.firmness"].item())
        if not 0 < tissue.firmness < 100:
            raise ValueError("no tissue is that firm")
        return cls(Assembly(breast), tissue, shape("unloaded"), {pose: shape(pose) for pose in POSES})

    def skin(self, pose: Pose = "upright") -> Surface:
        return self.breast.skin_at(self.poses_mm[pose])

    def nipple_mm(self, pose: Pose = "upright") -> np.ndarray:
        return self.nipple.at(self.poses_mm[pose])[0]

    @cached_property
    def nipple(self) -> Attachment:
        skin = Surface(self.breast.nodes_mm, self.breast.faces_of(Region.SKIN))
        return nearest_on_surface(skin, self.breast.nipple_mm[None]).attachment

    @cached_property
    def standing_body(self) -> ElasticBody:
        return self.assembly.body(self.tissue, "upright", self.unloaded_mm)

    @cached_property
    def standing_tangent(self) -> Start:
        """The standing state with its exact tangent, for estimates that only back-substitute."""
        body, points = self.standing_body, self.half_chest_mm["upright"]
        pressures = body.pressures(points)
        return Start(points, pressures, factored(body, points, pressures))

    @cached_property
    def standing_imbalance(self) -> np.ndarray:
        """(nodes, 4): what contact carries, and what the solver left."""
        start = self.standing_tangent
        return self.standing_body.without(Contact).imbalance(start.points_mm, start.pressures)

    @cached_property
    def standing_normals(self) -> np.ndarray:
        skin = self.skin()
        return point_normals(skin.points_mm, skin.triangles)

    @cached_property
    def from_outline_mm(self) -> np.ndarray:
        """For each point of the skin, as scanned."""
        points = self.breast.skin.points_mm
        return np.asarray(KDTree(points[self.breast.anchored[self.breast.skin_nodes]]).query(points)[0])

    @cached_property
    def standing(self) -> Start:
        """The state from which every operation on this breast is solved."""
        body, points = self.standing_body, self.half_chest_mm["upright"]
        return Start.of(body, points, body.pressures(points))
