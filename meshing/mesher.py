"""From a closed cloud or a filled region to a checked, labelled ``Breast``."""

from dataclasses import replace
from importlib import import_module

import numpy as np
import scipy

from formats.child import Child
from formats.errors import InputError
from formats.progress import Progress, silent
from meshing.breast import Breast, as_left, outward
from meshing.checks import LARGEST_BREAST_MM, check_cloud, check_size
from meshing.half_chest import joined_to_flank
from meshing.isolated import run_isolated
from meshing.labelling import propose_nipple, regions_from_shape, tidied
from meshing.pivoting import candidate_solids
from meshing.remeshing import candidate_surfaces, mean_edge_mm, offsets_from, tetrahedra_in
from meshing.scan import Pose, Side, Surface
from meshing.solid import Region, Solid
from meshing.triangles import boundary_faces

ELEMENTS_ACROSS = 13.0
"""Surface edges per cube root of the volume: 7.7 mm for a litre."""
_NIPPLE_TOLERANCE_MM = 15.0


def mesh_cloud(
    points_mm: np.ndarray,
    side: Side,
    pose: Pose,
    nipple_mm: np.ndarray | None = None,
    progress: Progress = silent,
    child: Child | None = None,
) -> Breast:
    """Mesh a closed cloud, (points, 3) in LPS millimetres, of one breast with its chest wall."""
    check_cloud(points_mm)
    check_size(points_mm, LARGEST_BREAST_MM)
    # Centred and mirrored to the left, so that neither position nor side can change the mesh.
    centre = points_mm.mean(axis=0)
    left = run_isolated(
        _mesh_cloud, (points_mm - centre) * as_left(side), pose, progress=progress, child=child
    )
    return with_nipple(_placed(left, side, centre), nipple_mm)


def mesh_solid(
    solid: Solid,
    side: Side,
    pose: Pose,
    nipple_mm: np.ndarray | None = None,
    elements_across: float = ELEMENTS_ACROSS,
    progress: Progress = silent,
    child: Child | None = None,
) -> Breast:
    """Mesh a breast that was cut from a torso scan, an MRI or a generic body."""
    solid = solid if side == "left" else solid.mirrored()
    left = run_isolated(_mesh_solid, solid, pose, elements_across, progress=progress, child=child)
    return with_nipple(_placed(left, side, np.zeros(3)), nipple_mm)


def with_half_chest(
    breast: Breast,
    chest: Surface | None = None,
    midline_x_mm: float | None = None,
    elements_across: float = ELEMENTS_ACROSS,
    progress: Progress = silent,
    child: Child | None = None,
) -> Breast:
    """The breast as the simulator needs it. Without her ``chest``, it is grafted on an ordinary trunk."""
    side, centre = breast.side, breast.nodes_mm.mean(axis=0)
    flip, turn = as_left(side), int(outward(side))
    left = breast.moved(-centre).mirrored() if side == "right" else breast.moved(-centre)
    if chest:
        chest = Surface((chest.points_mm - centre) * flip, chest.triangles[:, ::turn])
    midline = None if midline_x_mm is None else (midline_x_mm - centre[0]) * turn
    joined = run_isolated(
        joined_to_flank, left, chest, midline, elements_across, progress=progress, child=child
    )
    return with_nipple(_placed(joined, side, centre), None)


def with_nipple(breast: Breast, nipple_mm: np.ndarray | None) -> Breast:
    """The breast with its nipple at the skin point nearest ``nipple_mm``; None keeps the proposed one."""
    from meshing.nearest import nearest_on_surface

    given = breast.nipple_mm if nipple_mm is None else np.asarray(nipple_mm, float)
    on_skin = nearest_on_surface(breast.skin, given[None]).points_mm[0]
    gap = float(np.linalg.norm(on_skin - given))
    if not gap <= _NIPPLE_TOLERANCE_MM:
        raise InputError(
            f"The nipple given lies {gap:.0f} mm from the skin of the {breast.side} breast. "
            "Check its side, and give it in the file's own axes and units."
        )
    return replace(breast, nipple_mm=on_skin)


def _mesh_cloud(points_mm: np.ndarray, pose: Pose) -> Breast:
    import_module("meshing.bare_open3d")
    for solid in candidate_solids(points_mm):
        if breast := _first_sound_mesh(solid, pose, ELEMENTS_ACROSS):
            return breast
    raise InputError(
        "The cloud is not closed: part of it is missing or cut off, or it holds more than one breast. "
        "Export the whole breast with the chest wall behind it, or a scan of the whole chest."
    )


def _mesh_solid(solid: Solid, pose: Pose, elements_across: float) -> Breast:
    if breast := _first_sound_mesh(solid, pose, elements_across):
        return breast
    raise InputError("The breast inside this outline is too thin or ragged to mesh. Correct the outline.")


def _first_sound_mesh(solid: Solid, pose: Pose, elements_across: float) -> Breast | None:
    for surface in candidate_surfaces(solid, elements_across):
        if not _agrees(surface, solid.boundary_mm, elements_across):
            return None
        if filled := tetrahedra_in(surface, 0.6 * mean_edge_mm(surface) ** 3):
            nodes, tetrahedra = filled
            boundary = Surface(nodes, boundary_faces(tetrahedra))
            regions = _regions(boundary, solid)
            nipple = propose_nipple(boundary, regions, pose)
            return Breast(nodes, tetrahedra, boundary.triangles, regions, nipple, "left", pose)
    return None


def _agrees(surface: Surface, cloud_mm: np.ndarray, elements_across: float) -> bool:
    """The cloud lies on the surface, and no large part of the surface was made up."""
    edge = mean_edge_mm(surface) * elements_across / ELEMENTS_ACROSS
    _, distance, height = offsets_from(surface, cloud_mm)
    off_surface = np.mean((distance > 1.5 * edge) | (np.abs(height) > 0.5 * edge))
    spacing = max(edge * np.sqrt(1200 / len(cloud_mm)), _slice_gap_mm(cloud_mm))
    unsupported = np.mean(
        scipy.spatial.KDTree(cloud_mm).query(surface.points_mm)[0] > 1.5 * max(edge, spacing)
    )
    return bool(off_surface < 0.02 and unsupported < 0.02)


def _slice_gap_mm(cloud_mm: np.ndarray) -> float:
    """How far apart the slices lie on which outlines were drawn. It is next to nothing for other clouds."""
    return max(float(np.median(np.diff(np.unique(levels)))) for levels in cloud_mm.round(2).T)


def _regions(boundary: Surface, solid: Solid) -> np.ndarray:
    if solid.regions is None:
        regions = regions_from_shape(boundary)
    else:
        centres = boundary.points_mm[boundary.triangles].mean(axis=1)
        regions = tidied(
            boundary.triangles, solid.regions[scipy.spatial.KDTree(solid.boundary_mm).query(centres)[1]]
        )
    if not {Region.SKIN, Region.CHEST_WALL} <= set(regions):
        raise InputError(
            "The shape has no skin in front or no chest wall behind. Check its axes and outline."
        )
    return regions


def _placed(left: Breast, side: Side, centre_mm: np.ndarray) -> Breast:
    return (left.mirrored() if side == "right" else left).moved(centre_mm)
