"""A breast joined to its flank, as one graded mesh: fine in the breast and its fold, and coarse beyond."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from formats.errors import InputError
from meshing.breast import Breast, HalfChest
from meshing.chest_wall import PLAN_RADIUS_MM
from meshing.flank import Flank
from meshing.remeshing import clustered_surfaces, contour_of, fitted, tetrahedra_in
from meshing.scan import Surface
from meshing.solid import Region, voxels_inside
from meshing.torso.samples import points_on_triangles
from meshing.triangles import (
    boundary_faces,
    edges_with_counts,
    face_owners,
    incidence,
    largest_patch,
    tetrahedron_volumes,
)

_FINEST_MM, _COARSEST_MM, _AT_CUT_MM = 5.5, 17.0, 12.0
_GROWTH = 0.3  # of an edge's length with its distance from the breast
_WALL_COARSENING = 1.45
_BLURS = (0.6, 1.1, 1.8)  # in voxels. More closes a crack that is too fine to mesh.


def joined_to_flank(
    breast: Breast, chest: Surface | None, midline_x_mm: float | None, elements_across: float
) -> Breast:
    """A left breast, meshed again as the core of her half chest. TetGen can crash: call it in isolation."""
    flank = Flank.around(breast, chest, midline_x_mm)
    scale = 13 / elements_across
    edge_mm = scale * max(10 * np.cbrt(breast.volume_ml) / 13, _FINEST_MM)
    known = _known_points(breast, chest, flank)
    for blur in _BLURS:
        voxels = _Voxels.of(breast, flank, float(np.clip(edge_mm / 3.2, 1.6 * scale, 2.6)), blur)
        contour = contour_of(voxels.body, voxels.origin_mm, voxels.spacing_mm)
        sizes = _edge_lengths_mm(contour.points_mm, breast, flank, edge_mm, scale)
        for surface in clustered_surfaces(contour, sizes):
            if filled := tetrahedra_in(fitted(surface, known), 0.75 * edge_mm**3):
                return _with_breast_first(breast, flank, voxels, *filled)
    raise InputError("The chest around this breast is too ragged to mesh. Check the outline and the axes.")


@dataclass(frozen=True)
class _Voxels:
    body: np.ndarray  # from 0 outside to 1 inside
    breast: np.ndarray
    origin_mm: np.ndarray
    spacing_mm: float

    @classmethod
    def of(cls, breast: Breast, flank: Flank, spacing_mm: float, blur: float) -> Self:
        shell = [flank.points_mm(each).reshape(-1, 3) for each in (flank.floor_mm, flank.cover_mm)]
        extent = np.vstack([breast.nodes_mm, *shell])
        origin = extent.min(axis=0) - 3 * spacing_mm
        shape = np.ceil((extent.max(axis=0) - origin) / spacing_mm).astype(int) + 4
        x, y, z = (origin[k] - flank.wall.origin_mm[k] + spacing_mm * np.arange(shape[k]) for k in range(3))
        around = PLAN_RADIUS_MM * np.arctan2(x[:, None], -y)
        radius = np.hypot(x[:, None], y)[..., None].astype(np.float32)
        # Each column of voxels has one angle, so the radii are tabled by angle and level.
        steps = np.arange(np.floor(around.min()), around.max() + 1, 0.5)
        plan = np.stack(np.meshgrid(steps, z, indexing="ij"), axis=-1)
        ribs = flank.wall.radius_mm(plan[..., 0] / PLAN_RADIUS_MM, plan[..., 1])
        low, high = flank.bounds_mm
        rows = np.rint((around - steps[0]) * 2).astype(int)
        floor, cover, within = (
            table.astype(np.float32)[rows]
            for table in (
                ribs + flank.at(flank.floor_mm, plan),
                ribs + flank.at(flank.cover_mm, plan),
                np.minimum(plan - low, high - plan).min(axis=-1),
            )
        )

        def ramp(depth_mm: np.ndarray) -> np.ndarray:
            return np.clip(depth_mm / np.float32(2 * spacing_mm) + 0.5, 0, 1)

        inside = voxels_inside(Surface(breast.nodes_mm, breast.faces), origin, spacing_mm, shape)
        own = scipy.ndimage.gaussian_filter(inside.astype(np.float32), 0.6)
        body = np.minimum(np.maximum(own, ramp(np.minimum(cover - radius, within))), ramp(radius - floor))
        body = scipy.ndimage.gaussian_filter(body, blur)
        pieces = scipy.ndimage.label(body < 0.5)[0]
        body[(pieces > 0) & (pieces != pieces[0, 0, 0])] = 1  # air that a closed fold has trapped
        pieces = scipy.ndimage.label(body >= 0.5)[0]
        body[(pieces > 0) & (pieces != np.bincount(pieces[pieces > 0]).argmax())] = 0
        return cls(body, own, origin, spacing_mm)

    def breast_share(self, points_mm: np.ndarray) -> np.ndarray:
        cells = np.moveaxis((points_mm - self.origin_mm) / self.spacing_mm, -1, 0)
        own, body = (scipy.ndimage.map_coordinates(each, cells, order=1) for each in (self.breast, self.body))
        return (own / np.maximum(body, 0.05)).clip(0, 1)


def _distances_mm(flank: Flank, points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Over the floor, over the cover, and inside the flank's edge."""
    plan, height = flank.wall.plan_mm(points_mm), flank.wall.height_mm(points_mm)
    low, high = flank.bounds_mm
    within = np.minimum(plan - low, high - plan).min(axis=-1)
    return height - flank.at(flank.floor_mm, plan), height - flank.at(flank.cover_mm, plan), within


def _edge_lengths_mm(
    points_mm: np.ndarray, breast: Breast, flank: Flank, edge_mm: float, scale: float
) -> np.ndarray:
    over_floor, over_cover, within = _distances_mm(flank, points_mm)
    outside = flank.at(flank.outside_mm, flank.wall.plan_mm(points_mm)) * (over_cover < 4)
    sizes = edge_mm * np.where(over_floor < 3, _WALL_COARSENING, 1) + scale * _GROWTH * outside
    coarsest = scale * np.minimum(_COARSEST_MM, _AT_CUT_MM + _GROWTH * within.clip(0))
    return np.minimum(sizes, np.maximum(coarsest, edge_mm))


def _known_points(breast: Breast, chest: Surface | None, flank: Flank) -> np.ndarray:
    """Where the skin and the wall truly lie."""
    skin = points_on_triangles(breast.nodes_mm, breast.faces_of(Region.SKIN), 2.5)[0]
    if chest:
        is_near = scipy.spatial.KDTree(skin).query(chest.points_mm, distance_upper_bound=4)[0] < 4
        skin = points_on_triangles(
            chest.points_mm, chest.triangles[is_near[chest.triangles].all(axis=1)], 2.5
        )[0]
    exposed = skin[_distances_mm(flank, skin)[1] > -1.5]
    cover = flank.points_mm(flank.cover_mm)[flank.outside_mm > 0]
    return np.vstack([exposed, cover, flank.points_mm(flank.floor_mm).reshape(-1, 3)])


def _with_breast_first(
    breast: Breast, flank: Flank, voxels: _Voxels, nodes: np.ndarray, tetrahedra: np.ndarray
) -> Breast:
    faces = boundary_faces(tetrahedra)
    over_floor, over_cover, within = _distances_mm(flank, nodes[faces].mean(axis=1))
    is_cut = (within < 3) & (over_cover < 4) | (within < np.minimum(over_floor, -over_cover))
    is_wall = ~is_cut & (over_floor < np.abs(over_cover)) & (over_floor < 6)
    is_skin = largest_patch(faces, ~is_cut & ~is_wall)
    regions = np.select([is_skin, is_cut], [Region.SKIN, Region.CUT], Region.CHEST_WALL).astype(np.int8)

    chosen = _breast_elements(voxels, nodes, tetrahedra, faces[is_skin], breast.volume_ml)
    priority = np.full(len(nodes), 2)
    priority[tetrahedra[chosen]] = 1
    priority[faces[is_skin & chosen[face_owners(tetrahedra, faces)]]] = 0
    order = np.argsort(priority, kind="stable")
    rank = np.argsort(order)
    tetrahedra, faces = rank[np.vstack([tetrahedra[chosen], tetrahedra[~chosen]])], rank[faces]
    half = HalfChest(nodes[order], tetrahedra, faces, regions, flank.wall)

    own = tetrahedra[: chosen.sum()]
    own_faces = boundary_faces(own)
    region_of = dict(zip(map(frozenset, faces.tolist()), regions.tolist(), strict=True))
    own_regions = np.array(
        [region_of.get(frozenset(face), Region.CUT) for face in own_faces.tolist()], np.int8
    )
    return replace(
        breast,
        nodes_mm=half.nodes_mm[: own.max() + 1],
        tetrahedra=own,
        faces=own_faces,
        regions=own_regions,
        half_chest=half,
    )


def _breast_elements(
    voxels: _Voxels, nodes: np.ndarray, tetrahedra: np.ndarray, skin: np.ndarray, volume_ml: float
) -> np.ndarray:
    """Those most inside the breast that make up its volume, under one patch of skin without holes."""
    corners = nodes[tetrahedra]
    shares = voxels.breast_share(0.45 * corners + 0.55 * corners.mean(axis=1, keepdims=True)).mean(axis=1)
    owners = face_owners(tetrahedra, skin)
    is_own = largest_patch(skin, voxels.breast_share(nodes[skin]).mean(axis=1) + shares[owners] > 1)
    is_own = ~largest_patch(skin, ~is_own)
    shares[owners[~is_own]] = -1
    shares[owners[is_own]] = 2
    order, volumes = np.argsort(-shares, kind="stable"), tetrahedron_volumes(nodes, tetrahedra)
    wanted_mm3, found = 1000 * volume_ml, []
    for _ in range(3):  # Mending the pinches adds a little volume, which the next round takes off.
        chosen = np.zeros(len(tetrahedra), bool)
        chosen[order[: np.abs(volumes[order].cumsum() - wanted_mm3).argmin() + 1]] = True
        found.append(_unpinched(tetrahedra, chosen, shares))
        wanted_mm3 += 1000 * volume_ml - volumes[found[-1]].sum()
    return min(found, key=lambda each: abs(volumes[each].sum() - 1000 * volume_ml))


def _unpinched(tetrahedra: np.ndarray, chosen: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """With the gaps filled around each edge at which two parts of the boundary would meet."""
    around = incidence(tetrahedra, tetrahedra.max() + 1)
    for _ in range(10):
        edges, counts = edges_with_counts(boundary_faces(tetrahedra[chosen]))
        if not len(pinched := edges[counts > 2]):
            break
        rings = around[pinched[:, 0]] * around[pinched[:, 1]]
        for ring in np.split(rings.indices, rings.indptr[1:-1]):
            gaps = ring[~chosen[ring] & (shares[ring] >= 0)]
            if len(gaps):
                chosen[gaps] = True
            else:  # The gaps lie under the flank's skin, so the breast gives way.
                spare = ring[shares[ring] <= 1]
                chosen[spare], shares[spare] = False, -1
    return chosen
