"""Proposing a markup, and cutting a breast out by one."""

from contextlib import suppress

import numpy as np

from formats.errors import InputError
from meshing.frames import check_landmark_sides
from meshing.scan import Scan, Side, Surface
from meshing.solid import Solid
from meshing.torso.closing import closed_solid
from meshing.torso.footprint import Footprint, curve_on_skin, footprint_of, scan_ends
from meshing.torso.front_view import find_mounds, front_view
from meshing.torso.markup import Markup
from meshing.torso.nipple import propose_nipple
from meshing.torso.notch import propose_notch
from meshing.torso.outline import propose_ring
from meshing.torso.samples import points_on_triangles
from meshing.torso.skin import ChestSkin
from meshing.torso.wall import estimated_wall

_OFF_SKIN_MM = 20.0
_SKIN_AROUND_NIPPLE_MM = 48.0


def propose_markup(scan: Scan, chest: Surface, side: Side) -> Markup:
    """Notch, nipples and outlines. The scan's own landmarks win.

    The breast on ``side`` must be whole, or the scan is refused; the other is left out if it is not.
    """
    # The mesh's own points are too sparse for the pixels, which would make the midline and the notch jitter.
    skin, view = ChestSkin(chest), front_view(points_on_triangles(chest.points_mm, chest.triangles, 2.0)[0])
    mounds, given = find_mounds(view, scan.breastbone_mm), scan.landmarks_mm
    check_landmark_sides(given)
    starts: dict[Side, np.ndarray] = {side: mounds.centres_mm[0]}
    midline = None
    if mounds.sternum_mm is not None:
        starts = {"right": mounds.centres_mm[0], "left": mounds.centres_mm[1]}
        midline = float((mounds.sternum_mm if scan.breastbone_mm is None else scan.breastbone_mm)[0])
    elif f"{side}_nipple" not in given and given.keys() & {"left_nipple", "right_nipple"}:
        raise InputError(
            f"The scan shows one breast, and its landmark is not a {side} nipple. Check the side."
        )
    # A prone scan fades out at the neck, where its ragged edge passes for a notch.
    notch = given.get("sternal_notch", None if scan.pose == "prone" else propose_notch(view, mounds))
    markup = _with_breast(
        skin, Markup(notch, midline_x_mm=midline, pose=scan.pose), side, starts.pop(side), scan
    )
    for other, start in starts.items():
        with suppress(InputError):
            markup = _with_breast(skin, markup, other, start, scan)
    return markup


def repropose_outline(chest: Surface, markup: Markup, side: Side) -> Markup:
    """The markup with a new outline around that side's nipple, as after the nipple was corrected."""
    return _with_outline(ChestSkin(chest), markup, side)


def outline_curve(chest: Surface, control_mm: np.ndarray) -> np.ndarray:
    """The closed curve on the skin, (points, 3), that the control points stand for."""
    return curve_on_skin(ChestSkin(chest), control_mm)


def breast_solid(chest: Surface, markup: Markup, side: Side) -> Solid:
    """The tissue inside that side's outline, down to an estimate of the chest wall."""
    footprint = breast_footprint(chest, markup, side)
    return closed_solid(footprint, estimated_wall(footprint, markup.pose))


def breast_footprint(chest: Surface, markup: Markup, side: Side) -> Footprint:
    if side not in markup.outlines_mm:
        raise InputError(
            f"The {side} breast has no outline: the scan does not show it whole. Check the side."
        )
    skin = ChestSkin(chest)
    _check_nipple(skin, markup, side)
    footprint = footprint_of(skin, markup.outlines_mm[side], markup.midline_x_mm)
    nipple = footprint.plane.local(skin.snapped(markup.nipples_mm[side]))
    if np.linalg.norm(footprint.skin.points_mm - nipple, axis=1).min() > 6:
        raise InputError(f"The {side} nipple lies outside the {side} breast's outline. Correct one of them.")
    return footprint


def _with_breast(skin: ChestSkin, markup: Markup, side: Side, start_mm: np.ndarray, scan: Scan) -> Markup:
    nipple = scan.landmarks_mm.get(f"{side}_nipple")
    if nipple is None:
        first_guess = footprint_of(skin, propose_ring(skin, start_mm, markup), markup.midline_x_mm)
        nipple = propose_nipple(skin, first_guess, side, scan.pose)
    markup = _with_outline(skin, markup.with_nipple(side, nipple), side)
    footprint_of(skin, markup.outlines_mm[side], markup.midline_x_mm)  # refuses a breast that is not whole
    return markup


def _with_outline(skin: ChestSkin, markup: Markup, side: Side) -> Markup:
    _check_nipple(skin, markup, side)
    return markup.with_outline(side, propose_ring(skin, markup.nipples_mm[side], markup))


def _check_nipple(skin: ChestSkin, markup: Markup, side: Side) -> None:
    if side not in markup.nipples_mm:
        raise InputError(f"The {side} nipple is not marked. Place it first.")
    nipple = markup.nipples_mm[side]
    if (distance := skin.tree.query(nipple)[0]) > _OFF_SKIN_MM:
        raise InputError(
            f"The {side} nipple lies {distance:.0f} mm from the skin. Give it in the scan's frame and units."
        )
    if np.linalg.norm(to_border := skin.to_border_mm(nipple)) < _SKIN_AROUND_NIPPLE_MM:
        raise scan_ends(to_border)
    if markup.midline_x_mm is not None and (nipple[0] > markup.midline_x_mm) != (side == "left"):
        raise InputError(
            f"The {side} nipple is marked on the patient's other side. Check the side and the axes."
        )
