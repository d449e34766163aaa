"""Scans of two spherical caps on a flat chest, whose volumes are known, and of real torsos."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formats.errors import InputError
from formats.geometry import Geometry, read_geometry
from formats.landmarks import read_landmarks
from meshing.frames import to_lps_mm
from meshing.mesher import mesh_solid
from meshing.orientation import judge
from meshing.scan import SIDES, Scan
from meshing.solid import Region
from meshing.torso import (
    Markup,
    breast_solid,
    crop_chest,
    is_single_closed_breast,
    propose_markup,
    repropose_outline,
)
from meshing.torso.closing import closed_solid
from meshing.torso.proposal import breast_footprint
from meshing.torso.wall import skin_carried_under
from meshing.triangles import area_vectors
from planner.source import Answers, draft_from

RADIUS, HEIGHTS = 65.0, {"left": 55.0, "right": 42.0}
CENTRES = {side: np.array([x, RADIUS - HEIGHTS[side], 0]) for side, x in (("left", 90), ("right", -90))}
TIPS = {side: centre - [0, RADIUS, 0] for side, centre in CENTRES.items()}


def sphere(count, radius=RADIUS):
    directions = np.random.default_rng(1).normal(size=(count, 3))
    return radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)


def two_caps():
    plate = np.random.default_rng(0).uniform([-190, 0, -120], [190, 0, 120], (16_000, 3))
    for centre in CENTRES.values():
        plate = plate[np.linalg.norm(plate - centre, axis=1) > RADIUS]
    balls = np.vstack([sphere(9000) + centre for centre in CENTRES.values()])
    return np.vstack([plate, balls[balls[:, 1] < 0]])


def cut_out(points, pose="prone", side="left", **landmarks):
    scan = Scan(points, pose, landmarks_mm=landmarks)
    chest = crop_chest(scan)
    return chest, propose_markup(scan, chest, side)


def volume_ml(solid):
    return solid.inside.sum() * solid.spacing_mm**3 / 1000


def ring(side, radius=78):
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    return np.column_stack([CENTRES[side][0] + radius * np.cos(angles), 0 * angles, radius * np.sin(angles)])


def distance_to_caps(points):
    return np.abs(
        np.min(
            [-points[:, 1], *(np.linalg.norm(points - c, axis=1) - RADIUS for c in CENTRES.values())], axis=0
        )
    )


@pytest.fixture(scope="module")
def caps():
    return cut_out(two_caps())


def test_the_chest_lies_on_the_scan_and_faces_outward(caps):
    chest, _ = caps
    assert 15_000 <= len(chest.triangles) <= 30_000
    assert distance_to_caps(chest.points_mm).mean() < 0.3
    assert np.mean(area_vectors(chest.points_mm, chest.triangles)[:, 1] < 0) > 0.999


@pytest.mark.parametrize("side", SIDES)
def test_the_nipple_is_the_tip_and_the_outline_lies_just_outside_the_foot(caps, side):
    _, markup = caps
    foot = np.sqrt(HEIGHTS[side] * (2 * RADIUS - HEIGHTS[side]))
    radii = np.linalg.norm((markup.outlines_mm[side] - CENTRES[side])[:, ::2], axis=1)
    assert np.linalg.norm(markup.nipples_mm[side] - TIPS[side]) < 4
    assert foot + 2 < radii.min() <= radii.max() < foot + 16
    assert markup.notch_mm is None


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("turn", [1, -1])
def test_a_solid_holds_the_cap_and_the_disc_behind_it_whichever_way_the_outline_runs(caps, side, turn):
    chest, markup = caps
    footprint = breast_footprint(chest, markup.with_outline(side, ring(side)[::turn]), side)
    wall = skin_carried_under(footprint)
    solid = closed_solid(footprint, wall.with_heights(wall.heights - 12))
    cap = np.pi * HEIGHTS[side] ** 2 * (RADIUS - HEIGHTS[side] / 3)
    assert volume_ml(solid) == pytest.approx((cap + np.pi * 78**2 * 12) / 1000, rel=0.03)
    by_region = {region: solid.boundary_mm[solid.regions == region] for region in Region}
    assert by_region[Region.CHEST_WALL][:, 1] == pytest.approx(12, abs=1)
    assert np.hypot(*(by_region[Region.CUT] - CENTRES[side]).T[::2]) == pytest.approx(78, abs=1.5)
    assert distance_to_caps(by_region[Region.SKIN]).max() < 3


def test_the_mesher_keeps_the_solids_volume(caps):
    solid = breast_solid(*caps, "right")
    assert mesh_solid(solid, "right", "prone", TIPS["right"]).volume_ml == pytest.approx(
        volume_ml(solid), rel=0.02
    )


def test_noise_strays_a_hole_and_a_false_back_change_little(caps):
    rng, points = np.random.default_rng(2), two_caps()
    points = points[np.linalg.norm(points - [120, -45, 10], axis=1) > 14]
    back = rng.uniform([-190, 70, -120], [190, 70, 120], (16_000, 3))
    chest, markup = cut_out(
        np.vstack([points + rng.normal(0, 0.7, points.shape), back, rng.uniform(-400, 400, (300, 3))])
    )
    assert chest.points_mm[:, 1].max() < 10
    assert volume_ml(breast_solid(chest, markup, "left")) == pytest.approx(
        volume_ml(breast_solid(*caps, "left")), rel=0.05
    )


@settings(max_examples=2)
@given(st.tuples(*[st.floats(-900, 900)] * 3))
def test_a_moved_mirror_image_gives_the_same_breast_on_the_other_side(caps, shift):
    chest, markup = cut_out(two_caps() * [-1, 1, 1] + shift)
    assert (markup.nipples_mm["right"] - shift) * [-1, 1, 1] == pytest.approx(
        caps[1].nipples_mm["left"], abs=1
    )
    assert volume_ml(breast_solid(chest, markup, "right")) == pytest.approx(
        volume_ml(breast_solid(*caps, "left")), rel=0.02
    )


def test_given_landmarks_win(caps):
    nipple = CENTRES["left"] + RADIUS * np.array([0, -0.96, -0.28])
    markup = propose_markup(Scan(two_caps(), "prone", landmarks_mm={"left_nipple": nipple}), caps[0], "left")
    assert np.array_equal(markup.nipples_mm["left"], nipple)


def test_a_corrected_nipple_brings_the_outline_back(caps):
    chest, markup = caps
    astray = markup.with_outline("left", ring("right"))
    with pytest.raises(InputError, match="outside"):
        breast_solid(chest, astray, "left")
    assert repropose_outline(chest, astray, "left").outlines_mm["left"] == pytest.approx(
        markup.outlines_mm["left"]
    )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda markup: markup.with_nipple("left", TIPS["right"]), "other side"),
        (lambda markup: markup.with_nipple("left", TIPS["left"] * 3), "from the skin"),
        (
            lambda markup: markup.with_outline(
                "left", ring("left")[[0, 1, 2, 3, 12, 11, 10, 9, 8, 7, 6, 5, 4, 13, 14, 15]]
            ),
            "outline",
        ),
        (lambda markup: replace(markup, outlines_mm={}), "no outline"),
    ],
)
def test_a_markup_that_cannot_be_right_is_refused(caps, spoil, cause):
    with pytest.raises(InputError, match=cause):
        breast_solid(caps[0], spoil(caps[1]), "left")


def test_a_markup_survives_json(caps):
    markup = caps[1].with_notch(np.array([0.0, 1, 2])).with_outline_point("left", 3, np.array([4.0, 5, 6]))
    restored = Markup.from_json(json.loads(json.dumps(markup.to_json())))
    assert restored.to_json() == markup.to_json()
    assert (restored.outlines_mm["left"][3].tolist(), restored.pose) == ([4, 5, 6], "prone")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda points: points[points[:, 2] > -15], "lower part is missing"),
        (lambda points: points[points[:, 0] < 115], "patient's left is missing"),
        (lambda points: points * [1, 0, 1], "flat"),
        (lambda points: points / 1000, "units"),
        (lambda points: points[:100], "too few points: 100"),
    ],
)
def test_a_scan_too_partial_to_plan_on_is_refused_with_what_is_missing(spoil, cause):
    with pytest.raises(InputError, match=cause):
        cut_out(spoil(two_caps()))


def test_only_a_whole_closed_breast_counts_as_one():
    dome = sphere(3000)
    closed = np.column_stack([dome[:, 0], dome[:, 1].clip(max=0), dome[:, 2]])
    assert is_single_closed_breast(Scan(closed, "prone"))
    for points in (dome[dome[:, 1] < 0], 3 * closed, two_caps(), closed[closed[:, 2] < 10]):
        assert not is_single_closed_breast(Scan(points, "prone"))
    with pytest.raises(InputError, match="upper part is missing"):
        crop_chest(Scan(closed[closed[:, 2] < 10], "prone"))


def test_every_real_cloud_counts_as_closed(real_data):
    clouds = [read_geometry(path).points for path in (real_data / "breast-clouds").glob("exam*")]
    assert len(clouds) == 56
    assert all(is_single_closed_breast(Scan(points, "prone")) for points in clouds)


@pytest.fixture(scope="module")
def mean_torso(real_data):
    return to_lps_mm(
        read_geometry(real_data / "torso/regensburg-mean/lirbsm_mean_mm.ply").points, "LSA", "mm"
    )


def test_the_mean_torso_gives_its_listed_landmarks_and_two_like_volumes(real_data, mean_torso):
    draft = draft_from(Geometry(mean_torso, None), Answers("left", "upright", "LPS", "mm"))
    markup = draft.markup
    listed = read_landmarks(real_data / "torso/regensburg-mean/landmarks_mm.csv").points
    proposed = {f"{side}_nipple": markup.nipples_mm[side] for side in SIDES} | {
        "sternal_notch": markup.notch_mm
    }
    for name, point in proposed.items():
        assert np.linalg.norm(draft.to_source.apply(point) - to_lps_mm(listed[name], "LSA", "mm")) < 10
    volumes = [volume_ml(draft.solid(markup, side)) for side in SIDES]
    assert max(volumes) / min(volumes) < 1.1


def test_the_left_half_of_a_torso_is_never_taken_for_a_right_breast(mean_torso):
    half = mean_torso[mean_torso[:, 0] > -10]
    _, markup = cut_out(half, "upright")
    assert list(markup.outlines_mm) == ["left"]
    assert "not the patient's RIGHT" in judge(Scan(half, "upright"), "right").contradiction
    assert judge(Scan(half, "upright"), "left").contradiction is None


@pytest.mark.parametrize(
    ("name", "axes", "units", "pose", "sides"),
    [
        ("torso/visible-human/VH_F_Skin.glb", "LSA", "m", "upright", 2),
        ("torso/auckland-prone/prone_surface_2024-06.obj", "LPS", "mm", "prone", 2),
        ("torso/radiotherapy-contours/body.xyz", "LPS", "mm", "supine", 2),
        ("other-shapes/laser-phantom/scan.csv", "RSP", "mm", "prone", 1),
    ],
)
def test_real_scans_give_a_breast_of_ordinary_size(real_data, name, axes, units, pose, sides):
    geometry = read_geometry(real_data / name)
    scan = Scan(to_lps_mm(geometry.points, axes, units), pose, geometry.triangles)
    chest = crop_chest(scan)
    markup = propose_markup(scan, chest, "left")
    assert not is_single_closed_breast(scan)
    assert len(markup.outlines_mm) == sides
    assert 300 < volume_ml(breast_solid(chest, markup, "left")) < 900
