"""The skin inside an outline, and the checks that it is a whole breast."""

from dataclasses import dataclass

import numpy as np
import scipy

from formats.errors import InputError
from meshing.scan import Surface
from meshing.torso.base_plane import BasePlane
from meshing.torso.closed import part_name
from meshing.torso.skin import ChestSkin
from meshing.triangles import submesh

_CURVE_POINTS = 320
_WAYPOINT_STRIDE = 5
_NARROWEST_MM = 70.0
_LOWEST_MOUND_MM = 8.0
_STILL_ROUND = 1 / 170  # 1/mm
_STEP_AT_EDGE_MM = 22.0
_MOST_BOW = 1 / 600


@dataclass(frozen=True)
class Footprint:
    """In the coordinates of ``plane``."""

    plane: BasePlane
    curve: np.ndarray  # (points, 3) the outline
    skin: Surface
    rim: np.ndarray  # (edges, 2) the skin's border, directed as in its triangles
    outward: float  # the sign of u toward her arm; 0 if the scan shows no midline
    bow: float = 0.0  # in 1/mm: the breastbone beside it falls back by this times the square of v


def curve_on_skin(skin: ChestSkin, control_mm: np.ndarray) -> np.ndarray:
    """The closed curve through an outline's control points, (points, 3)."""
    distinct = control_mm[np.linalg.norm(control_mm - np.roll(control_mm, 1, axis=0), axis=1) > 0.1]
    if len(distinct) < 4:
        raise InputError("The outline has fewer than four points. Draw it around the breast.")
    closed = np.vstack([distinct, distinct[:1]])
    along = np.append(0, np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum())
    spline = scipy.interpolate.CubicSpline(along, closed, bc_type="periodic")
    return skin.snapped(spline(np.linspace(0, along[-1], _CURVE_POINTS, endpoint=False)))


def footprint_of(skin: ChestSkin, control_mm: np.ndarray, midline_x_mm: float | None) -> Footprint:
    """The skin that an outline encloses. A breast that the scan does not show whole is refused."""
    curve = curve_on_skin(skin, control_mm)
    plane = BasePlane.through(curve)
    at_border = np.linalg.norm(skin.to_border_mm(curve), axis=1) < 6
    _check_outline(plane, plane.local(curve), at_border)
    # A dome that ends all round at one level is a phantom or a tight crop; on one side only, it is cut.
    if 0.1 < at_border.mean() < 0.7 and np.mean(skin.doming[skin.nearest(curve[at_border])]) > _STILL_ROUND:
        raise scan_ends(curve[at_border].mean(axis=0) - plane.centre_mm)
    local = plane.local(skin.points_mm)
    free = ~_fence(skin, curve)
    pieces = scipy.sparse.csgraph.connected_components(skin.edge_lengths[free][:, free], directed=False)[1]
    middle = np.hypot(*local[free, :2].T).argmin()
    inside = np.zeros(len(free), bool)
    inside[free] = pieces == pieces[middle]
    patch = submesh(skin.points_mm, skin.triangles[inside[skin.triangles].any(axis=1)])[1]
    rim = _directed_border(patch.triangles)
    distance, nearest = scipy.spatial.KDTree(curve).query(patch.points_mm[rim[:, 0]])
    if distance.max() > 20:
        where = part_name((patch.points_mm[rim[distance.argmax(), 0]] - plane.centre_mm) * [1, 0, 1])
        raise _hole(f" in its {where}")
    patch.points_mm[rim[:, 0]] = curve[nearest]  # from the mesh's zigzag onto the curve
    outward = 0.0 if midline_x_mm is None else float(np.sign(plane.centre_mm[0] - midline_x_mm))
    enclosed = Surface(plane.local(patch.points_mm), patch.triangles)
    if _over_ribs(enclosed.points_mm, plane.local(curve), np.ones(len(curve))).max() < _LOWEST_MOUND_MM:
        raise InputError("No breast stands out inside the outline. Check the axes, the side and the outline.")
    heights = curve[:, 2].min(), curve[:, 2].max()
    breastbone = None if midline_x_mm is None else skin.breastbone(midline_x_mm, *heights)
    bow = 0.0 if breastbone is None else float(np.clip(breastbone[0], 0, _MOST_BOW))
    return Footprint(plane, plane.local(curve), enclosed, rim, outward, bow)


def doubles_back(curve_mm: np.ndarray) -> bool:
    spokes = BasePlane.through(curve_mm).local(curve_mm)[:, :2] @ [1, 1j]
    turns = np.angle(np.roll(spokes, -1) * spokes.conj())
    return bool(abs(turns.sum()) < 6 or np.abs(turns).sum() > 2 * np.pi + 0.8)


def scan_ends(direction: np.ndarray) -> InputError:
    return InputError(
        f"The scan ends on the breast: its {part_name(direction * [1, 0, 1])} is missing. "
        "Scan the whole breast, with 2 cm of chest around it."
    )


def _over_ribs(points: np.ndarray, curve: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Heights over the rib cage, curved across and straight upward, that best fits the outline."""
    fitted, asked = (np.column_stack([np.ones(len(at)), at[:, :2], at[:, 0] ** 2]) for at in (curve, points))
    return points[:, 2] - asked @ np.linalg.lstsq(fitted * trust[:, None], curve[:, 2] * trust)[0]


def _hole(where: str) -> InputError:
    return InputError(
        f"The scan of the breast has a hole{where} that is too large to fill. Scan that part again."
    )


def _check_outline(plane: BasePlane, curve: np.ndarray, at_border: np.ndarray) -> None:
    spokes = curve[:, 0] + 1j * curve[:, 1]
    is_small = np.ptp(curve[:, :2], axis=0).min() < _NARROWEST_MM
    # Where the scan ends on the mound, the outline climbs over it and leaves the shape of a rib cage.
    steps = _over_ribs(curve, curve, np.where(at_border, 0.1, 1.0)) * at_border
    if at_border.any() and (is_small or steps.max() > _STEP_AT_EDGE_MM):
        worst = curve[np.where(at_border, steps - np.abs(spokes), -np.inf).argmax()]
        raise scan_ends(worst[:2] @ plane.axes[:2])
    if is_small:
        raise InputError(
            f"The outline is under {_NARROWEST_MM:.0f} mm across. Draw it around the whole breast."
        )
    if doubles_back(plane.placed(curve)):
        raise InputError("The outline crosses or doubles back on itself. Move its points into a simple ring.")


def _fence(skin: ChestSkin, curve_mm: np.ndarray) -> np.ndarray:
    """The mask of an unbroken loop of mesh points along the curve."""
    posts = skin.nearest(curve_mm[::_WAYPOINT_STRIDE])
    previous = scipy.sparse.csgraph.dijkstra(
        skin.edge_lengths, directed=False, indices=posts, limit=70, return_predecessors=True
    )[1]
    fence = np.zeros(len(skin.points_mm), bool)
    fence[posts] = True
    for paths, post, point in zip(previous, posts, np.roll(posts, -1), strict=True):
        while point != post:
            if (point := paths[point]) < 0:
                raise _hole(" on its outline")
            fence[point] = True
    return fence


def _directed_border(triangles: np.ndarray) -> np.ndarray:
    edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    base = triangles.max() + 1
    return edges[~np.isin(edges @ [base, 1], edges @ [1, base])]
