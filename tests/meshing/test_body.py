import json

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import ConvexHull, KDTree

from formats.errors import InputError
from meshing.body import Body, Measurements, body_of_volume, fit_body, random_body
from meshing.solid import Region

TAPES = {
    "left_notch_to_nipple_mm": 270,
    "right_notch_to_nipple_mm": 250,
    "left_nipple_to_fold_mm": 105,
    "right_nipple_to_fold_mm": 90,
    "left_base_width_mm": 155,
    "right_base_width_mm": 148,
    "nipple_to_nipple_mm": 230,
    "chest_girth_mm": 880,
}


@pytest.fixture(scope="module")
def fitted():
    return fit_body(Measurements(**TAPES))


def as_trimesh(surface):
    return trimesh.Trimesh(surface.points_mm, surface.triangles, process=False)


def centres_mm(solid):
    return solid.origin_mm + solid.spacing_mm * np.argwhere(solid.inside)


def test_a_body_measured_again_returns_its_measurements(fitted):
    measured = fitted.measure().to_dict()
    assert {name: measured[name] for name in TAPES} == pytest.approx(TAPES, abs=3)


def test_another_librarys_sections_give_the_same_lengths(fitted):
    mesh, marks = as_trimesh(fitted.surface()), fitted.landmarks_mm
    assert np.linalg.norm(marks["left_nipple"] - marks["right_nipple"]) == pytest.approx(230, abs=3)
    under_folds = min(fitted.outline_mm(side)[:, 2].min() for side in ("left", "right")) - 2
    breasts = KDTree(np.vstack([fitted.skin(side).points_mm for side in ("left", "right")]))
    on_ribs = (breasts.query(mesh.vertices)[0] > 1e-3)[mesh.faces].any(axis=1)
    ring, faces = trimesh.intersections.mesh_plane(mesh, [0, 0, 1], [0, 0, under_folds], return_faces=True)
    assert ConvexHull(ring[on_ribs[faces], 0, :2]).area == pytest.approx(880, abs=3)
    for side in ("left", "right"):
        nipple = marks[f"{side}_nipple"]
        cut = trimesh.intersections.mesh_plane(mesh, np.cross(nipple, [0, 1, 0]), nipple)
        share = cut.mean(axis=1)[:, 2] / nipple[2]
        cut = cut[(share > 0) & (share < 1) & (cut[:, 0, 1] < 10)]
        along_skin = np.linalg.norm(cut[:, 0] - cut[:, 1], axis=1).sum()
        # A taut tape is no shorter than the chord, and no longer than the skin under it.
        assert np.linalg.norm(nipple) - 1 < TAPES[f"{side}_notch_to_nipple_mm"] < along_skin + 1
        assert along_skin - np.linalg.norm(nipple) < 15


def test_each_side_is_its_own_and_left_is_positive_x(fitted):
    left, right = fitted.solid("left"), fitted.solid("right")
    assert left.boundary_mm[:, 0].min() > 0 > right.boundary_mm[:, 0].max()
    assert centres_mm(left)[:, 0].min() > 0 > centres_mm(right)[:, 0].max()
    assert left.inside.sum() > 1.1 * right.inside.sum()
    assert fitted.landmarks_mm["left_nipple"][2] < fitted.landmarks_mm["right_nipple"][2] - 10


def test_landmarks_and_outlines_lie_on_the_surface(fitted):
    surface = fitted.surface()
    on_skin = np.vstack(
        [*fitted.landmarks_mm.values(), fitted.outline_mm("left"), fitted.outline_mm("right")]
    )
    distances = KDTree(surface.points_mm).query(on_skin)[0]
    assert distances[0] < 4  # the notch may lie inside a triangle
    assert distances[1:].max() < 1e-3


def test_a_side_without_measurements_mirrors_the_other():
    body = fit_body(Measurements(right_volume_ml=800, right_nipple_to_fold_mm=95))
    assert body.left == body.right
    assert body.solid("left").inside.sum() * 0.027 == pytest.approx(800, rel=0.02)


@settings(max_examples=8)
@given(st.integers(0, 10_000), st.floats(150, 2000), st.sampled_from(["left", "right"]))
def test_any_random_body_is_closed_and_its_solid_is_sound(seed, volume_ml, side):
    body = random_body(np.random.default_rng(seed), volume_ml)
    mesh = as_trimesh(body.surface())
    assert mesh.is_volume
    assert mesh.euler_number == 2
    assert 15_000 <= len(mesh.faces) <= 30_000

    solid = body.solid(side)
    assert solid.inside.sum() * solid.spacing_mm**3 / 1000 == pytest.approx(volume_ml, rel=0.02)
    assert ndimage.label(solid.inside)[1] == ndimage.label(~solid.inside)[1] == 1
    # A ball as wide as a voxel's diagonal holds a centre, and this is how far one reaches from a square edge.
    reach_mm = solid.spacing_mm * np.sqrt(3) / 2 * (1 + np.sqrt(2))
    assert KDTree(centres_mm(solid)).query(solid.boundary_mm)[0].max() < reach_mm
    assert set(solid.regions) == set(Region)
    skin, wall = (solid.boundary_mm[solid.regions == region] for region in (Region.SKIN, Region.CHEST_WALL))
    assert KDTree(skin).query(wall)[0].min() > 8
    assert KDTree(solid.boundary_mm).query(body.skin(side).points_mm)[0].max() < 3


def test_a_nipple_can_hang_below_the_fold_with_a_gap_behind_the_breast():
    body = fit_body(Measurements(left_notch_to_nipple_mm=340, left_nipple_to_fold_mm=140))
    lowest_outline = body.outline_mm("left")[:, 2].min()
    assert body.landmarks_mm["left_nipple"][2] < lowest_outline
    skin, whole = body.skin("left").points_mm, body.surface().points_mm
    trunk = whole[(KDTree(skin).query(whole)[0] > 1e-3) & (whole[:, 0] > 0)]
    assert KDTree(trunk).query(skin[skin[:, 2] < lowest_outline - 10])[0].min() > 9


def test_a_small_breast_does_not_droop():
    body = body_of_volume(150)
    assert body.measure().left_volume_ml == 150
    assert body.skin("left").points_mm[:, 2].min() == pytest.approx(body.outline_mm("left")[:, 2].min())


def test_contradictory_measurements_are_refused_by_name():
    with pytest.raises(InputError, match=r"left volume 200 mL|left nipple to fold 200 mm"):
        fit_body(Measurements(left_volume_ml=200, left_nipple_to_fold_mm=200))


@pytest.mark.parametrize("value", [23, float("nan"), "230", True])
def test_an_impossible_measurement_is_refused_by_name(value):
    with pytest.raises(InputError, match="right notch to nipple"):
        Measurements(right_notch_to_nipple_mm=value)


def test_measurements_and_bodies_survive_json(fitted):
    tapes = Measurements(**TAPES)
    assert Measurements.from_dict(json.loads(json.dumps(tapes.to_dict()))) == tapes
    again = Body.from_dict(json.loads(json.dumps(fitted.to_dict())))
    np.testing.assert_array_equal(again.surface().points_mm, fitted.surface().points_mm)


@pytest.mark.parametrize(("change", "message"), [({"version": 2}, "version 2"), ({"left": {}}, "damaged")])
def test_a_newer_or_damaged_stored_body_is_refused(fitted, change, message):
    with pytest.raises(InputError, match=message):
        Body.from_dict(fitted.to_dict() | change)


def test_a_large_girth_alone_keeps_the_breasts_within_range():
    measured = fit_body(Measurements(chest_girth_mm=1350)).measure()
    assert measured.chest_girth_mm == pytest.approx(1350, abs=3)
    assert 150 <= measured.left_volume_ml <= 2000


@pytest.mark.parametrize("value", [1e9, 1e300, 0, -1])
def test_a_stored_body_of_impossible_size_is_refused(value):
    stored = body_of_volume(400).to_dict()
    stored["torso"]["scale"] = value
    with pytest.raises(InputError, match="damaged"):
        Body.from_dict(stored)
