"""A breast's outline: the ring that best follows the hollow around its foot.

The skin is cut along spokes from the middle of the breast. Each spoke offers a hollow (the fold, the
cleavage) or none (the upper pole of a standing breast), and the cheapest smooth ring through them is chosen.
"""

import numpy as np
import scipy

from meshing.torso.base_plane import BasePlane
from meshing.torso.footprint import curve_on_skin, doubles_back
from meshing.torso.markup import Markup
from meshing.torso.skin import ChestSkin

CONTROL_POINTS = 16
_SPOKES = 2 * CONTROL_POINTS
_STEP_MM = 3.0
_STEPS = 115
_BEND_STEPS = 5  # a bend is measured between chords of this many steps
_FULL_BEND = np.radians(45)
_RADII_MM = np.geomspace(50, 130, 9)  # of a breast's foot
_USUAL_RADIUS_MM = 76.0
# Each of these costs as much as a full bend earns, as a share of the radius.
_OFF_CIRCLE, _JUMP, _UNUSUAL_SIZE = 0.5, 0.2, 1.0
_MARGIN_STEPS = 3  # beyond the hollow, so that the fold can move
_MIDLINE_GAP_MM = 3.0
_BELOW_NOTCH_MM = 45.0  # a breast starts at the second rib
_NIPPLE_ROOM_MM = 50.0  # along the skin; an outline nearer to the nipple pays for it
_STEEP = np.radians(55)  # skin that falls away faster is still the breast's flank
_DOME_CURVATURE = 1 / 400  # a rib cage is flatter than this, and a breast rounder
_DOME_REACH_MM = 30.0  # enclosing this much more of a dome earns as much as a full bend
_FLAT_COST = 0.25  # of enclosing flat chest, against what a dome earns
_RAISED_MM = 40.0  # above the last ring's plane, this costs as much as a full bend earns
_LEAST_LEAN = 0.15  # the sine of the angle by which a chest faces upward
_OFF_CHEST_MM = 30.0  # in front of the ribs; likewise
_RIB_FALL = 40 / 150**3  # they lie 40 mm behind the breastbone at 150 mm from it
_PASSES, _MOST_SMOOTHINGS = 4, 12
_DOUBT, _SIZE_DOUBT = 0.2, 1.0  # a ring, and a size, that cost this much more count 1/e as much


def propose_ring(skin: ChestSkin, start_mm: np.ndarray, markup: Markup) -> np.ndarray:
    """Control points, (16, 3), around the breast whose nipple is at or near ``start_mm``."""
    start = skin.snapped(start_mm)
    from_nipple = scipy.sparse.csgraph.dijkstra(
        skin.edge_lengths, False, skin.nearest(start), limit=_NIPPLE_ROOM_MM
    )
    crowding = (1 - from_nipple / _NIPPLE_ROOM_MM).clip(0)
    domed = (skin.doming / _DOME_CURVATURE - 1).clip(-_FLAT_COST, 1)
    off_chest = (_ahead_of_ribs_mm(skin, start, markup).clip(0) / _OFF_CHEST_MM) ** 2
    if markup.pose == "upright":  # A nipple that points down is far from the middle of its breast.
        near = skin.points_mm[skin.tree.query_ball_point(start, 90)]
        start = skin.snapped(scipy.special.softmax(-near[:, 1] / 3) @ near)
    plane = BasePlane.facing(start, skin.normals[skin.tree.query_ball_point(start, 90)].sum(axis=0))
    for attempt in range(_PASSES):  # each ring gives a better middle, tilt and size for the next
        spokes, ends = _spokes(skin, start, plane)
        local = plane.local(spokes)
        bends, steepness = _hollowness(local, ends)
        ends = np.minimum(ends, _last_allowed_steps(spokes, markup))
        # A ring that has crossed a hollow is on the belly or an arm; a steep one has stopped short.
        crossed = np.maximum.accumulate(scipy.ndimage.shift(bends, (0, _BEND_STEPS), order=0), axis=1)
        passed = skin.nearest(spokes)
        enclosed = domed[passed].cumsum(axis=1) * _STEP_MM / _DOME_REACH_MM
        short_of_nipple = np.maximum.accumulate(crowding[passed][:, ::-1], axis=1)[:, ::-1]
        costs = 0.7 * crossed - bends - enclosed + steepness + 12 * short_of_nipple**2 + off_chest[passed]
        if attempt:
            costs += (local[..., 2].clip(0) / _RAISED_MM) ** 2
        steps = _expected_steps(local, np.where(np.arange(_STEPS) > ends[:, None], np.inf, costs))
        plane = BasePlane.through(_at_steps(spokes, steps))
        if markup.midline_x_mm is not None:
            plane = _leaning_back(plane)
        start = _over_centre(skin, plane)
    ring = _at_steps(spokes, np.minimum(steps + _MARGIN_STEPS, ends))
    for _ in range(_MOST_SMOOTHINGS):
        ring = 0.6 * ring + 0.2 * (np.roll(ring, 1, axis=0) + np.roll(ring, -1, axis=0))
        control = skin.snapped(ring[::2])
        if not doubles_back(curve_on_skin(skin, control)):
            break
    return control


def _ahead_of_ribs_mm(skin: ChestSkin, nipple_mm: np.ndarray, markup: Markup) -> np.ndarray:
    """How far each point lies in front of an ordinary rib cage behind her breastbone, if she stands.

    Without this, a ring round a large hanging breast settles on its slope.
    """
    x, y, z = skin.points_mm.T
    if markup.pose != "upright" or markup.midline_x_mm is None:
        return np.zeros(len(x))
    low, high = nipple_mm[2] - 60, nipple_mm[2] + 140
    if (breastbone := skin.breastbone(markup.midline_x_mm, low, high)) is None:
        return np.zeros(len(x))
    return np.polyval(breastbone, z.clip(low, high)) + _RIB_FALL * np.abs(x - markup.midline_x_mm) ** 3 - y


def _last_allowed_steps(spokes: np.ndarray, markup: Markup) -> np.ndarray:
    allowed = np.ones(spokes.shape[:2], bool)
    if markup.midline_x_mm is not None:
        across = spokes[..., 0] - markup.midline_x_mm
        allowed &= across * np.sign(across[0, 0]) > _MIDLINE_GAP_MM
    if markup.notch_mm is not None:
        allowed &= spokes[..., 2] < markup.notch_mm[2] - _BELOW_NOTCH_MM
    return (np.logical_and.accumulate(allowed, axis=1).sum(axis=1) - 1).clip(0)


def _leaning_back(plane: BasePlane) -> BasePlane:
    """A plane that faces down has climbed the slope of a hanging breast."""
    x, y, z = plane.axes[2]
    return BasePlane.facing(plane.centre_mm, np.array([x, y, max(z, _LEAST_LEAN)]))


def _over_centre(skin: ChestSkin, plane: BasePlane) -> np.ndarray:
    local = plane.local(skin.points_mm)
    off_axis = np.hypot(local[:, 0], local[:, 1]) + 100 * (skin.normals @ plane.axes[2] < 0)
    return skin.snapped(plane.placed(local[off_axis.argmin()] * [0, 0, 1]))


def _spokes(skin: ChestSkin, start_mm: np.ndarray, plane: BasePlane) -> tuple[np.ndarray, np.ndarray]:
    """Points at even steps along the skin, (spokes, steps, 3), and each spoke's last step on the scan."""
    angles = np.linspace(0, np.pi, _SPOKES // 2, endpoint=False)
    pairs = [skin.sections(start_mm, np.cos(a) * plane.axes[1] - np.sin(a) * plane.axes[0]) for a in angles]
    spokes, ends = [], []
    for curve in [pair[half] for half in (0, 1) for pair in pairs]:
        along = np.append(0, np.linalg.norm(np.diff(curve, axis=0), axis=1).cumsum())
        spokes.append(np.column_stack([np.interp(_STEP_MM * np.arange(_STEPS), along, x) for x in curve.T]))
        ends.append(min(int(np.ceil(along[-1] / _STEP_MM)), _STEPS - 1))
    return np.array(spokes), np.array(ends)


def _hollowness(local: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each spoke bends outward onto the chest at each step, and how steep it is beyond; 0 to 1."""
    angles = np.linspace(0, 2 * np.pi, _SPOKES, endpoint=False)[:, None]
    profile = local[..., 0] * np.cos(angles) + local[..., 1] * np.sin(angles) + 1j * local[..., 2]
    steps = np.arange(_STEPS)
    before = profile - profile[:, (steps - _BEND_STEPS).clip(0)]
    after = profile[:, (steps + _BEND_STEPS).clip(max=_STEPS - 1)] - profile
    bends = np.where((steps > 10) & (steps < ends[:, None] - 1), np.angle(after * before.conj()), 0)
    onward = np.take_along_axis(after, np.minimum(steps, (ends[:, None] - 3).clip(0)), axis=1)
    fall = (
        -np.angle(onward * np.exp(0.5j * np.pi)) + np.pi / 2
    )  # from 90° up to 270° down, overhangs included
    steepness = ((fall - _STEEP) / np.radians(25)).clip(0, 1)
    # A flank that never levels out, as under the arm, is as good in one place as in the next.
    needless = steepness - scipy.ndimage.minimum_filter1d(steepness, 11, axis=1, origin=-5)
    return np.tanh(bends / _FULL_BEND) * (1 - needless), needless


def _expected_steps(local: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The step on each spoke, averaged over all rings and sizes by how cheap they are.

    The cheapest ring alone jumps between near equals, so that two like breasts would get unlike volumes.
    """
    radii, heights = np.hypot(local[..., 0], local[..., 1]), local[..., 2]
    jumps = (radii[:, :, None] - np.roll(radii, 1, axis=0)[:, None]) ** 2
    jumps += 0.5 * (heights[:, :, None] - np.roll(heights, 1, axis=0)[:, None]) ** 2
    totals, steps = zip(
        *(
            _ring_posterior(
                costs
                + ((radii / radius - 1) / _OFF_CIRCLE) ** 2
                + (np.log(radius / _USUAL_RADIUS_MM) / _UNUSUAL_SIZE) ** 2,
                jumps / (radius * _JUMP) ** 2,
            )
            for radius in _RADII_MM
        ),
        strict=True,
    )
    return np.asarray(scipy.special.softmax(-np.array(totals) / _SIZE_DOUBT) @ np.array(steps))


def _ring_posterior(costs: np.ndarray, jumps: np.ndarray) -> tuple[float, np.ndarray]:
    """The rings' free energy and mean steps, by messages passed twice round each way.

    ``jumps`` is (spokes, steps, steps on the spoke before).
    """
    least = costs.min(axis=1, keepdims=True)
    likely = np.exp((least - costs) / _DOUBT)
    links = np.exp(-(jumps / _DOUBT).clip(max=60).astype(np.float32)).astype(float)
    forward, backward, totals = np.ones_like(likely), np.ones_like(likely), np.ones(_SPOKES)
    for spoke in [*range(_SPOKES)] * 2:
        forward[spoke] = likely[spoke] * (links[spoke] @ forward[spoke - 1])
        totals[spoke] = forward[spoke].sum()
        forward[spoke] /= totals[spoke]
        after = _SPOKES - 1 - spoke
        message = (likely[after] * backward[after]) @ links[after]
        backward[after - 1] = message / message.sum()
    chances = forward * backward
    return float(least.sum() - _DOUBT * np.log(totals).sum()), chances @ np.arange(_STEPS) / chances.sum(
        axis=1
    )


def _at_steps(spokes: np.ndarray, steps: np.ndarray) -> np.ndarray:
    whole = steps.astype(int).clip(max=_STEPS - 2)
    near, far = (spokes[np.arange(_SPOKES), whole + onward] for onward in (0, 1))
    return np.asarray(near + (steps - whole)[:, None] * (far - near))
