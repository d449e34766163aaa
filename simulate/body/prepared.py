"""A breast at one density, unloaded and in each pose: all that does not depend on the plan."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from formats.progress import Progress, portion, silent
from meshing.breast import Breast, checked_points, outward
from meshing.nearest import Attachment, nearest_on_surface
from meshing.scan import POSES, Pose, Surface
from meshing.solid import Region
from meshing.triangles import point_normals, tetrahedron_volumes
from simulate.body.contact import Contact
from simulate.body.tissue import Tissue
from simulate.solver.compiling import compiling_reported
from simulate.solver.elastic import ElasticBody, Structure
from simulate.solver.equilibrium import Start, factored, settle
from simulate.solver.skin import Skin
from simulate.solver.unloading import unload

_LEAN = 0.25


@dataclass(frozen=True)
class PreparedBreast:
    breast: Breast
    tissue: Tissue
    unloaded_mm: np.ndarray  # (nodes, 3)
    poses_mm: dict[Pose, np.ndarray]  # (nodes, 3) in each pose

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        named = [
            ("unloaded", self.unloaded_mm),
            ("firmness", np.array(self.tissue.firmness)),
            *self.poses_mm.items(),
        ]
        return {f"{prefix}.{name}": array for name, array in named}

    @classmethod
    def from_arrays(
        cls, breast: Breast, tissue: Tissue, arrays: Mapping[str, np.ndarray], prefix: str
    ) -> Self:
        def shape(name: str) -> np.ndarray:
            nodes = checked_points(arrays[f"{prefix}.{name}"], len(breast.nodes_mm))
            if tetrahedron_volumes(nodes, breast.tetrahedra).min() <= 0:
                raise ValueError("an element is inverted")
            return nodes

        tissue = replace(tissue, firmness=arrays[f"{prefix}.firmness"].item())
        if not 0 < tissue.firmness < 10:
            raise ValueError("no tissue is that firm")
        return cls(breast, tissue, shape("unloaded"), {pose: shape(pose) for pose in POSES})

    def body(self, pose: Pose) -> ElasticBody:
        return replace(
            self._scanned_body, rest_mm=self.unloaded_mm, weight_pa_mm=self.tissue.weight_pa_mm(pose)
        )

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
        return self.body("upright")

    @cached_property
    def standing_tangent(self) -> Start:
        """The standing state with its exact tangent, for estimates that only back-substitute."""
        body, points = self.standing_body, self.poses_mm["upright"]
        pressures = body.pressures(points)
        return Start(points, pressures, factored(body, points, pressures))

    @cached_property
    def standing_imbalance(self) -> np.ndarray:
        """(nodes, 4): what the chest carries, and what the solver left."""
        start = self.standing_tangent
        return self.standing_body.without(Contact).imbalance(start.points_mm, start.pressures)

    @cached_property
    def standing_normals(self) -> np.ndarray:
        skin = self.skin()
        return point_normals(skin.points_mm, skin.triangles)

    @cached_property
    def from_outline_mm(self) -> np.ndarray:
        """For each point of the skin as scanned, the distance to the nearest that is held."""
        points = self.breast.skin.points_mm
        return np.asarray(KDTree(points[self.breast.anchored[self.breast.skin_nodes]]).query(points)[0])

    @cached_property
    def standing(self) -> Start:
        """The state from which every operation on this breast is solved."""
        body, points = self.standing_body, self.poses_mm["upright"]
        return Start.of(body, points, body.pressures(points))

    @cached_property
    def _scanned_body(self) -> ElasticBody:
        return scanned_body(self.breast, self.tissue)


def scanned_body(breast: Breast, tissue: Tissue) -> ElasticBody:
    """The breast under gravity as it was scanned, with the scan standing in for the unloaded shape."""
    return ElasticBody(
        Structure(breast.nodes_mm, breast.tetrahedra, np.repeat(breast.anchored[:, None], 3, axis=1)),
        breast.nodes_mm,
        tissue.material,
        tissue.weight_pa_mm(breast.pose),
        terms=(
            Skin(breast.faces_of(Region.SKIN), tissue.skin_modulus_pa_mm, tissue.physics.skin_stiffening),
            Contact.behind(breast, tissue.physics.contact_pa_mm2),
        ),
    )


def prepare(breast: Breast, tissue: Tissue, progress: Progress = silent) -> PreparedBreast:
    """Scanned pose → unloaded → the other two poses. Raises ``NotConverged`` rather than guess."""
    scanned = scanned_body(breast, tissue)
    with compiling_reported(progress):  # Unloading is the first to use the solver's kernels.
        unloaded, share = unload(scanned, portion(progress, 0, 0.6))
    if share < 1:
        tissue = replace(tissue, firmness=tissue.firmness / share)
        scanned = scanned_body(breast, tissue)
    hanging = replace(scanned, rest_mm=unloaded)
    start = Start.of(hanging, breast.nodes_mm, np.zeros(len(unloaded)))

    def lay(pose: Pose) -> np.ndarray:
        if pose == breast.pose:
            return breast.nodes_mm
        body = replace(hanging, weight_pa_mm=tissue.weight_pa_mm(pose))
        # A tall breast could topple either way on the table. Real ones go outward, so it is started that way.
        weight = body.weight_pa_mm[1]
        leaning = replace(body, weight_pa_mm=(_LEAN * weight * outward(breast.side), weight, 0.0))
        return settle(body, start, portion(progress, 0.6, 1), leaning if pose == "supine" else None)

    with ThreadPoolExecutor(len(POSES)) as pool:
        prepared = PreparedBreast(
            breast, tissue, unloaded, dict(zip(POSES, pool.map(lay, POSES), strict=True))
        )
    vars(prepared)["_scanned_body"] = scanned
    return prepared
