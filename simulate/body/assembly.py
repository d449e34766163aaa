"""Her half chest as an elastic body: its materials, its skin, and what holds it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from meshing.breast import Breast, outward
from meshing.scan import Pose
from meshing.solid import Region
from meshing.triangles import point_areas
from simulate.body.contact import Contact
from simulate.body.support import Support
from simulate.body.tissue import Tissue
from simulate.solver.elastic import ElasticBody, Structure
from simulate.solver.skin import Skin

_FIRMING_MM = (30.0, 90.0)  # from the breast


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Rises smoothly from 0 at ``low`` to 1 at ``high``."""
    part = np.clip((values - low) / (high - low), 0, 1)
    return part * part * (3 - 2 * part)


@dataclass(frozen=True)
class Assembly:
    """What all bodies of one breast share, whatever their tissue and pose."""

    breast: Breast

    def body(self, tissue: Tissue, pose: Pose, rest_mm: np.ndarray | None = None) -> ElasticBody:
        """Without ``rest_mm``, the scan stands in for the unloaded shape."""
        half, physics = self.breast.simulated, tissue.physics
        stiffer, heavier = tissue.contrasts(self.breast.gland, len(half.tetrahedra))
        firmer = 1 + (physics.flank_stiffening - 1) * ramp(self.elements_from_breast_mm, *_FIRMING_MM)
        on_wall, on_skin = (
            point_areas(half.nodes_mm, half.faces_of(each)) for each in (Region.CHEST_WALL, Region.SKIN)
        )
        near_bone, below_fold = self._bound
        tether = (physics.wall_sliding_pa_mm + physics.breastbone_tether_pa_mm * near_bone) * on_wall
        tether += physics.fold_tether_pa_mm * below_fold * (on_wall + on_skin)
        springs = tissue.firmness * np.column_stack([physics.wall_lifting_pa_mm * on_wall, tether])
        held = np.flatnonzero(springs.any(axis=1))
        contact = self._contact
        return ElasticBody(
            self._structure,
            half.nodes_mm if rest_mm is None else rest_mm,
            tissue.material,
            tissue.weight_pa_mm(pose),
            stiffening=stiffer * firmer,
            heaviness=heavier,
            terms=(
                Skin(half.faces_of(Region.SKIN), tissue.skin_modulus_pa_mm, physics.skin_stiffening),
                Support(half.wall, held, springs[held]),
                replace(contact, traits=contact.traits * [physics.contact_pa_mm2, 1]),
            ),
        )

    @cached_property
    def from_breast_mm(self) -> np.ndarray:
        """For each node, as scanned."""
        return np.asarray(KDTree(self.breast.nodes_mm).query(self.breast.simulated.nodes_mm)[0])

    @cached_property
    def from_flank_mm(self) -> np.ndarray:
        """For each of the breast's nodes, as scanned."""
        nodes = self.breast.nodes_mm
        return np.asarray(KDTree(self.breast.simulated.nodes_mm[len(nodes) :]).query(nodes)[0])

    @cached_property
    def elements_from_flank_mm(self) -> np.ndarray:
        return self.from_flank_mm[self.breast.tetrahedra].mean(axis=1)

    @cached_property
    def elements_from_breast_mm(self) -> np.ndarray:
        return self.from_breast_mm[self.breast.simulated.tetrahedra].mean(axis=1)

    @cached_property
    def _bound(self) -> tuple[np.ndarray, np.ndarray]:
        """How far each node is bound to the breastbone, and to the ribs below the fold."""
        half = self.breast.simulated
        around, up = (half.wall.plan_mm(half.nodes_mm) * [outward(self.breast.side), 1]).T
        edge = around[np.unique(self.breast.faces_of(Region.CHEST_WALL))].max()
        # Beside the breast the binding starts lower, so that the breast can slide toward her arm.
        lower = 50 * ramp(around, edge - 25, edge + 15)
        below_fold = ramp(self.from_breast_mm, 0, 8) * ramp(up + lower, -10, -45)
        return ramp(around, 80, 20), below_fold

    @cached_property
    def _structure(self) -> Structure:
        half = self.breast.simulated
        return Structure(half.nodes_mm, half.tetrahedra, np.repeat(self.breast.held[:, None], 3, axis=1))

    @cached_property
    def _contact(self) -> Contact:
        return Contact.around(self.breast, 1.0)
