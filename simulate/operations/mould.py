"""A new unloaded shape for a breast that is removed or rebuilt: her flat chest, with a dome on it.

This is drawing, not mechanics. The skin is laid flat on the chest wall's plan and raised to the dome, and the
nodes inside follow in steps that invert no element.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import KDTree

from formats.progress import Progress, portion
from meshing.breast import outward
from meshing.nearest import Attachment
from meshing.scan import Surface
from meshing.solid import Region
from meshing.triangles import adjacency, point_areas, tetrahedron_volumes, unit
from simulate.body.assembly import ramp
from simulate.body.prepared import PreparedBreast
from simulate.operations.marks import ALONG, drawn_on
from simulate.solver.elastic import ElasticBody, Material, Structure
from simulate.solver.equilibrium import approach
from simulate.solver.pins import Pins

_SLIDING_MM, _BLEND_MM = 14.0, 45.0  # How far from the breast its skin slides, and is smoothed.
_CELL_MM, _BLUR_MM = 4.0, 14.0
_FLAP_MM = (9.0, 16.0)  # Assumed: skin flaps are half as thick as the fat around, within these.
_FROM_MIDLINE_MM = 12.0
_STEPS = 10
_PIN_PER_MM = 1.5  # A point of skin is drawn to its place this much more stiffly than 1 mm of tissue.


@dataclass(frozen=True)
class Dome:
    """On the plan of a left breast: around her chest, and up."""

    centre_mm: np.ndarray  # (2,)
    reach_mm: np.ndarray  # (2,) the half-axes of its foot
    height_mm: float
    fullness: float  # of the upper pole: at 1 it is as round as the lower, and at 0 it slopes
    lift_mm: float = 0.0  # of its summit, toward her head

    def rise(self, plan_mm: np.ndarray) -> np.ndarray:
        """From 0 at its foot to 1."""
        offsets = (plan_mm - self.centre_mm) / self.reach_mm
        radius = np.linalg.norm(offsets, axis=1)
        upward = ramp(offsets[:, 1] / np.hypot(radius, 0.3), -0.3, 1)
        return (1 - radius**2).clip(0) ** (0.7 + (1 - self.fullness) * upward)

    def on_fold(self, reach_mm: np.ndarray, fullness: float) -> "Dome":
        """One of another size that ends at the same fold."""
        centre = self.centre_mm + (reach_mm - self.reach_mm) * [0, 1]
        centre[0] = max(centre[0], reach_mm[0] + _FROM_MIDLINE_MM)
        return Dome(centre, reach_mm, self.height_mm, fullness)

    def along_fold(self, angle: float) -> np.ndarray:
        return self.centre_mm + 0.94 * self.reach_mm * np.hstack(
            [np.sin(angle * ALONG), -np.cos(angle * ALONG)]
        )


@dataclass(frozen=True, eq=False)
class Mould:
    prepared: PreparedBreast

    @cached_property
    def plan_mm(self) -> np.ndarray:
        """The half chest's skin points, laid flat so that each triangle keeps its share of the area."""
        half, plan = self.prepared.breast.simulated, self._own_plan_mm.copy()
        triangles, free = half.skin.triangles, (self._from_breast_mm < _SLIDING_MM) & (self._from_held_mm > 8)
        areas = point_areas(self._skin_mm, triangles)
        i, j = sparse.triu(adjacency(triangles, len(plan)), 1).nonzero()
        weights = 1 / np.linalg.norm(self._skin_mm[i] - self._skin_mm[j], axis=1)
        for _ in range(8):
            graph = sparse.coo_array((weights, (i, j)), shape=(len(plan),) * 2)
            laplacian = sparse.csgraph.laplacian((graph + graph.T).tocsr()).tocsr()[free]
            plan[free] = -sparse.linalg.spsolve(laplacian[:, free].tocsc(), laplacian[:, ~free] @ plan[~free])
            # Springs shorten where they are stiff, so crowded ones are eased.
            crowding = point_areas(_lifted(plan), triangles) / areas
            weights = weights * (crowding[i] * crowding[j]) ** 0.25
        return plan

    @cached_property
    def flat_mm(self) -> np.ndarray:
        """The same points on her chest without a breast."""
        heights = self._floor_at(self.plan_mm)
        own = self.prepared.breast.simulated.wall.height_mm(self._skin_mm)
        drawn = ramp(self._from_breast_mm, _BLEND_MM, _SLIDING_MM / 2) * ramp(self._from_held_mm, 0, 12)
        return self._on_wall(self.plan_mm, own + drawn * (heights - own))

    @cached_property
    def foot(self) -> Dome:
        """That of her own mound: as wide as it is, and down to her fold."""
        breast, standing = self.prepared.breast, self.prepared.poses_mm["upright"]
        wall, skin = breast.simulated.wall, standing[breast.skin_nodes]
        plan = wall.plan_mm(skin) * self._mirror
        rise = wall.height_mm(skin) - self._floor_at(plan)
        laid = self.plan_mm[: len(skin)]
        raised = rise >= min(max(0.15 * rise.max(), 5), np.percentile(rise, 80))
        low, high = np.percentile(plan[raised], [1, 99], axis=0)
        rim = laid[breast.anchored[breast.skin_nodes]]
        low, high = np.maximum(low - 5, rim.min(axis=0) + 4), np.minimum(high + 5, rim.max(axis=0) - 4)
        # Going down her skin along the meridian, the fold is where the mound ends.
        meridian = np.abs(laid[:, 0] - (low[0] + high[0]) / 2) < 15
        past = meridian & ~raised & (laid[:, 1] < laid[rise.argmax(), 1])
        if past.any():
            low[1] = max(low[1], plan[past][laid[past, 1].argmax(), 1])
        return Dome((low + high) / 2, (high - low) / 2, float(rise.max()), 0.0)

    def skin_with(self, dome: Dome | None) -> np.ndarray:
        if dome is None:
            return self.flat_mm
        wall = self.prepared.breast.simulated.wall
        ray = unit((self._on_wall(dome.centre_mm, np.zeros(())) - wall.origin_mm) * [1, 1, 0])
        rise = dome.rise(self.plan_mm) * ramp(self._from_held_mm, 0, 12)
        rise = self.prepared.breast.simulated.skin_averaging @ rise * (self._from_held_mm > 0)
        # It points halfway between straight ahead and straight out of her ribs.
        summit = dome.height_mm * unit(ray + np.array([0, -1, 0])) + np.array([0, 0, dome.lift_mm])
        return self.flat_mm + rise[:, None] * summit

    def volume_ml(self, skin_mm: np.ndarray) -> float:
        """Of the breast under that skin. Where its border with the flank lies inside is interpolated."""
        breast, (inner, solver, coupling) = self.prepared.breast, self._interpolation
        moves = np.zeros_like(self.prepared.unloaded_mm)
        moves[breast.simulated.skin_nodes] = skin_mm - self._skin_mm
        moves[inner] = -solver.solve(coupling @ moves)
        return float(tetrahedron_volumes(self.prepared.unloaded_mm + moves, breast.tetrahedra).sum()) / 1000

    def filled(self, dome: Dome | None, progress: Progress) -> np.ndarray:
        """All nodes, with the skin as near its drawn shape as sound elements allow."""
        skin_mm = self.skin_with(dome)
        half, points = self.prepared.breast.simulated, self.prepared.unloaded_mm
        stiffness = point_areas(skin_mm, half.skin.triangles).clip(10) * _PIN_PER_MM
        before, after = (half.wall.height_mm(each).clip(3) for each in (self._skin_mm, skin_mm))
        ratio = min(float((after / before).min()), 0.9)
        first = tetrahedron_volumes(points, half.tetrahedra)
        for step in range(1, _STEPS + 2):
            # Each step thins the breast by the same factor.
            part = min((1 - ratio ** (step / _STEPS)) / (1 - ratio), 1)
            goal = self._skin_mm + part * (skin_mm - self._skin_mm)
            # Elements that have lost most are stiffest, so that none is crushed.
            kept = tetrahedron_volumes(points, half.tetrahedra) / first
            body = ElasticBody(
                self._structure,
                points,
                Material(1.0, 2.0, 2.0),
                stiffening=(np.median(kept[: len(self.prepared.breast.tetrahedra)]) / kept) ** 1.5,
                terms=(Pins(half.skin_nodes, goal, stiffness),),
            )
            done = (step - 1) / (_STEPS + 1)
            points = approach(body, points, np.zeros(len(points)), portion(progress, done, done)).points_mm
        return points

    def drawn(self, plan_mm: np.ndarray) -> Attachment:
        """Points of the plan, on the skin."""
        flat = Surface(_lifted(self.plan_mm), self.prepared.breast.simulated.skin.triangles)
        return drawn_on(flat, _lifted(plan_mm))

    @property
    def _mirror(self) -> np.ndarray:
        return np.array([outward(self.prepared.breast.side), 1])

    def _on_wall(self, plan_mm: np.ndarray, height_mm: np.ndarray) -> np.ndarray:
        return self.prepared.breast.simulated.wall.point_mm(plan_mm * self._mirror, height_mm)

    @cached_property
    def _skin_mm(self) -> np.ndarray:
        return self.prepared.unloaded_mm[self.prepared.breast.simulated.skin_nodes]

    @cached_property
    def _own_plan_mm(self) -> np.ndarray:
        return self.prepared.breast.simulated.wall.plan_mm(self._skin_mm) * self._mirror

    @cached_property
    def _from_breast_mm(self) -> np.ndarray:
        return self.prepared.assembly.from_breast_mm[self.prepared.breast.simulated.skin_nodes]

    @cached_property
    def _from_held_mm(self) -> np.ndarray:
        breast = self.prepared.breast
        held = breast.held[breast.simulated.skin_nodes]
        return np.asarray(KDTree(self._skin_mm[held]).query(self._skin_mm)[0])

    def _floor_at(self, plan_mm: np.ndarray) -> np.ndarray:
        corner, heights = self._floor
        return ndimage.map_coordinates(heights, ((plan_mm - corner) / _CELL_MM).T, order=1, mode="nearest")

    @cached_property
    def _floor(self) -> tuple[np.ndarray, np.ndarray]:
        """A grid's corner, and on it the height of her flat chest over the smooth wall."""
        half, unloaded = self.prepared.breast.simulated, self.prepared.unloaded_mm
        corner = self._own_plan_mm.min(axis=0)
        shape = (np.ptp(self._own_plan_mm, axis=0) / _CELL_MM).astype(int) + 2
        cells = corner + _CELL_MM * np.indices(shape).reshape(2, -1).T
        under = unloaded[np.unique(half.faces_of(Region.CHEST_WALL))]
        muscle = half.wall.height_mm(under)[KDTree(half.wall.plan_mm(under) * self._mirror).query(cells)[1]]
        nearest = KDTree(self.plan_mm).query(cells)[1]
        own, is_flank = (
            half.wall.height_mm(self._skin_mm)[nearest],
            self._from_breast_mm[nearest] > _SLIDING_MM / 2,
        )
        flap_mm = np.clip(np.median((own - muscle)[is_flank]) / 2, *_FLAP_MM)

        def blurred(values: np.ndarray, by_mm: float) -> np.ndarray:
            return ndimage.gaussian_filter(values.reshape(shape), by_mm / _CELL_MM)

        floor = blurred(np.where(is_flank, own, muscle + flap_mm), _BLUR_MM)
        # Where the muscle has a bump, the skin rises over it.
        short = (blurred(muscle, 4) + 0.7 * _FLAP_MM[0] - floor).clip(0)
        return corner, floor + blurred(ndimage.maximum_filter(short, 5), 8)

    @cached_property
    def _still(self) -> np.ndarray:
        breast = self.prepared.breast
        still = breast.held | (self.prepared.assembly.from_breast_mm > _BLEND_MM)
        still[breast.simulated.faces_of(Region.CHEST_WALL)] = True
        return still

    @cached_property
    def _structure(self) -> Structure:
        half = self.prepared.breast.simulated
        return Structure(
            half.nodes_mm, half.tetrahedra, np.repeat(self._still[:, None], 3, axis=1), plain=True
        )

    @cached_property
    def _interpolation(self) -> tuple[np.ndarray, "sparse.linalg.SuperLU", sparse.csr_array]:
        half = self.prepared.breast.simulated
        inner = np.setdiff1d(np.flatnonzero(~self._still), half.skin_nodes)
        laplacian = sparse.csgraph.laplacian(adjacency(half.tetrahedra, len(half.nodes_mm)) * 1.0).tocsr()[
            inner
        ]
        return inner, sparse.linalg.splu(laplacian[:, inner].tocsc()), laplacian


def _lifted(plan_mm: np.ndarray) -> np.ndarray:
    return np.pad(plan_mm, [(0, 0), (0, 1)])
