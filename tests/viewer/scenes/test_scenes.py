import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

from meshing.subdivision import subdivided
from meshing.triangles import edges_with_counts, enclosed_volume
from planner import Plan, predict
from viewer.model import view_sets
from viewer.model.findings import Findings
from viewer.scenes.camera import Camera
from viewer.scenes.colors import ColorScale
from viewer.scenes.excision import excision_layers
from viewer.scenes.raster import render
from viewer.scenes.scene import Layer, pick, side_marks
from viewer.scenes.shapes import balls

SIZE = (300, 300)


def test_her_left_is_on_the_right_of_a_front_view_and_turns_with_her():
    left, right = side_marks(np.array([[-100.0, 0, 0], [100, 50, 50]]))
    assert Camera().project(left.point_mm, SIZE)[0] > 150 > Camera().project(right.point_mm, SIZE)[0]
    assert Camera(azimuth=180).project(left.point_mm, SIZE)[0] < 150
    side = Camera().preset(90, "left")
    assert side.faces(left.point_mm) and not side.faces(right.point_mm)


@given(st.floats(-180, 180), st.floats(-80, 80), st.integers(120, 180), st.integers(120, 180))
def test_a_pick_lands_on_the_near_side_under_its_pixel(azimuth, elevation, x, y):
    camera = Camera(azimuth=azimuth, elevation=elevation)
    found = pick(balls(np.zeros(3), 60, (1, 1, 1)), camera, np.array([x, y]), SIZE)
    across, down, near = camera.project(found.point_mm, SIZE)
    assert (across, down) == pytest.approx((x, y), abs=0.01)
    assert near == pytest.approx(np.sqrt(60**2 - (x - 150) ** 2 - (y - 150) ** 2), abs=2.5)


def test_a_rendered_ball_covers_its_disc_and_is_lit_evenly_from_both_sides():
    image = render([balls(np.zeros(3), 60, (1, 1, 1))], Camera(), SIZE, "#000000").astype(int)
    assert (image[..., 0] > 20).sum() == pytest.approx(np.pi * 60**2, rel=0.03)
    assert np.abs(image - image[:, ::-1]).mean() < 0.3


def test_a_lifted_layer_shows_through_the_skin():
    skin, inside = (
        balls(np.zeros(3), 60, (0, 0, 1)),
        {"centres_mm": np.zeros(3), "radius_mm": 9, "color": (1, 0, 0)},
    )
    assert render([skin, balls(**inside)], Camera(), SIZE, "#000000")[150, 150].argmax() == 2
    assert render([skin, balls(**inside, lift=1)], Camera(), SIZE, "#000000")[150, 150].argmax() == 0


def test_subdivision_keeps_a_ball_closed_and_round():
    ball = trimesh.creation.icosphere(3)
    matrix, triangles = subdivided(np.array(ball.faces), len(ball.vertices))
    points = matrix @ ball.vertices
    assert set(edges_with_counts(triangles)[1]) == {2}
    assert np.linalg.norm(points, axis=1) == pytest.approx(1, abs=0.01)
    assert enclosed_volume(points, triangles) == pytest.approx(4 / 3 * np.pi, rel=0.03)


def test_the_colour_scale_darkens_steadily_so_that_it_needs_no_colour_vision():
    scale = ColorScale.covering("Displacement", np.array([0.0, 13.2]))
    assert (scale.low, scale.high) == (0, 15)
    assert (np.diff(scale.colors(np.linspace(0, 15, 20)) @ [0.2126, 0.7152, 0.0722]) < 0).all()


def test_the_drawn_excision_holds_the_volume_that_is_reported(kept_consultation):
    outcome = kept_consultation.current
    for pose in ("supine", "upright"):
        wound = excision_layers(outcome, pose)[0]
        volume_ml = enclosed_volume(wound.points_mm, wound.triangles) / 1000
        assert volume_ml == pytest.approx(outcome.excision.volume_ml, rel=0.1)


@pytest.mark.parametrize(("side", "quadrant"), [("left", "UOQ"), ("right", "UIQ")])
def test_two_oclock_is_upper_outer_on_the_left_and_upper_inner_on_the_right(cloud_cases, side, quadrant):
    outcome = predict(cloud_cases[side], Plan("B", clock_hour=2, from_nipple_mm=40, diameter_mm=16))
    findings = Findings.of(outcome)
    scene, camera = view_sets.plan_views(findings).scenes[0], findings.body.camera()
    red, green, _ = render(scene.layers, camera, SIZE, "#000000").astype(int).transpose(2, 0, 1)
    down, across = np.argwhere(red > 3 * green + 10).mean(axis=0)
    nipple = camera.project(outcome.levelled.nipple_before_mm, SIZE)
    assert outcome.quadrant == quadrant
    # Clockwise as seen facing her on both sides: up, and toward the mark L.
    assert down < nipple[1] and across > nipple[0]
    assert camera.project(next(mark for mark in scene.marks if mark.text == "L").point_mm, SIZE)[0] > across


def test_a_prone_scan_is_never_captioned_as_standing_until_it_has_been_stood_up(cloud_cases):
    from viewer.scenes.body import DrawnBody

    case = cloud_cases["left"]
    scanned, standing = DrawnBody.as_scanned(case), DrawnBody.of(case, "B")
    assert scanned.caption == "Patient's LEFT · prone"
    assert standing.caption == "Patient's LEFT · standing (simulated)"
    assert standing.nipples_mm[0][2] < scanned.nipples_mm[0][2] - 10


@given(st.lists(st.floats(-400, 400), min_size=6, max_size=6))
def test_a_triangle_covers_the_pixels_that_matplotlib_finds_inside_it(coordinates):
    corners = np.insert(np.reshape(coordinates, (3, 2)), 1, 0, axis=1)
    camera, size = Camera(), (40, 30)
    drawn = render([Layer(corners, np.array([[0, 1, 2]]))], camera, size, "#000000", smooth=False)
    covered = drawn.any(axis=2)
    outline = Path(camera.project(corners, size)[[0, 1, 2, 0], :2], closed=True)
    centres = np.indices(size).T.reshape(-1, 2) + 0.5
    # A centre on the outline may go either way.
    nudged = [
        outline.contains_points(centres + step)
        for step in 1e-4 * np.array([[1, 2], [-2, 1], [-1, -2], [2, -1]])
    ]
    assert covered.ravel()[np.all(nudged, axis=0)].all()
    assert covered.sum() <= np.any(nudged, axis=0).sum() + 3
