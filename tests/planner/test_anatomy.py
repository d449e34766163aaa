"""The anatomy holds a user's axes, side and units to account, and levels the scan."""

import json

import numpy as np
import pytest
import pyvista as pv
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from cli.main import main
from formats.geometry import Geometry, read_geometry
from meshing.body import body_of_volume
from meshing.frames import ROTATIONS, axes_matrix, to_lps_mm
from meshing.orientation import Contradiction, judge
from meshing.scan import SIDES, Scan
from meshing.symmetry import measure_symmetry
from planner import Plan, open_case, predict
from planner.case_file import load_consultation
from planner.frame_proposal import propose_frames
from planner.source import Answers, draft_from

PLAN = ["--quadrant", "UOQ", "--size", "small", "--density", "B"]


def draft_of(points, triangles=None, pose="upright", side="left", axes="LPS", units="mm"):
    return draft_from(Geometry(points, triangles), Answers(side, pose, axes, units))


def volumes_ml(draft):
    solids = [draft.solid(draft.markup, side) for side in SIDES]
    return np.array([solid.inside.sum() * solid.spacing_mm**3 / 1000 for solid in solids])


def bra_mm(draft):
    return measure_symmetry(draft.markup.notch_mm, draft.markup.nipples_mm, {}, {}).values["bra_mm"]


def sliced(radii_mm, gap_mm):
    """Axial outlines of half an ellipsoid, closed behind."""
    outlines = []
    for z in np.arange(gap_mm / 2 - radii_mm[2], radii_mm[2], gap_mm):
        a, b = radii_mm[:2] * np.sqrt(1 - (z / radii_mm[2]) ** 2)
        angles, back = np.linspace(0, np.pi, round(1.5 * (a + b))), np.arange(-a, a, 1.0)
        ring = np.vstack([np.c_[a * np.cos(angles), -b * np.sin(angles)], np.c_[back, 0 * back]])
        outlines.append(np.c_[ring, np.full(len(ring), z)])
    return np.vstack(outlines)


@pytest.fixture(scope="module")
def torso():
    return body_of_volume(600).surface()


@pytest.fixture(scope="module")
def mean_torso(real_data):
    path = real_data / "torso/regensburg-mean/lirbsm_mean_mm.ply"
    return to_lps_mm(read_geometry(path).points, "LSA", "mm")


@pytest.mark.parametrize("axes", ROTATIONS[1:])
def test_every_wrong_rotation_of_a_torso_is_refused_with_the_right_one(torso, axes):
    with pytest.raises(Contradiction, match="--axes LPS best"):
        draft_of(torso.points_mm, torso.triangles, axes=axes)


@settings(max_examples=6)
@given(st.sampled_from(ROTATIONS))
def test_the_axes_in_which_a_torso_was_saved_are_proposed_first(torso, axes):
    saved = Geometry(torso.points_mm @ axes_matrix(axes).T, torso.triangles)
    best = propose_frames(saved, "left", None, None)[0]
    assert (best.axes, best.units) == (axes, "mm")


@pytest.mark.parametrize(
    ("name", "pose", "axes", "units", "right"),
    [
        ("auckland-prone/prone_surface_2024-06.obj", "prone", "RPI", "mm", "LPS"),
        ("visible-human/VH_F_Skin.glb", "upright", "RSP", "m", "LSA"),
        ("regensburg-mean/lirbsm_mean_mm.ply", "upright", "RIA", "mm", "LSA"),
    ],
)
def test_a_real_woman_upside_down_or_backward_is_refused(real_data, name, pose, axes, units, right):
    with pytest.raises(Contradiction, match=f"--axes {right} best"):
        open_case(real_data / "torso" / name, "left", pose, axes, units)


@pytest.mark.parametrize("roll_deg", [-6, 0, 6])
def test_a_chin_and_a_raised_arm_are_not_taken_for_her_breasts(real_data, roll_deg):
    points = read_geometry(real_data / "torso/radiotherapy-contours/body.xyz").points
    draft = draft_of(Rotation.from_euler("y", roll_deg, degrees=True).apply(points), pose="supine")
    assert volumes_ml(draft)[0] == pytest.approx(400, rel=0.3)  # as her radiotherapist contoured it


def test_a_cropped_back_is_no_chest(real_data):
    points = to_lps_mm(read_geometry(real_data / "torso/visible-human/VH_F_Skin.glb").points, "RSP", "m")
    height = points[:, 2].max() - points[:, 2]
    trunk = points[(height > 250) & (height < 650)]
    with pytest.raises(Contradiction):
        draft_of(trunk[trunk[:, 1] < np.median(trunk[:, 1])])


def test_a_torso_in_inches_is_not_taken_for_centimetres(mean_torso):
    with pytest.raises(Contradiction, match="centimetres and inches"):
        draft_of(mean_torso / 25.4, units="cm")


def test_every_real_cloud_passes_as_her_own_side_and_not_as_the_other(real_data):
    for path in sorted((real_data / "breast-clouds").glob("exam*")):
        scan = Scan(read_geometry(path).points, "prone")
        refused = {side: judge(scan, side).contradiction is not None for side in SIDES}
        assert refused == {side: side not in path.name for side in SIDES}, path.name


@pytest.mark.parametrize("axes", ["RAS", "LSA", "LIP", "ALS"])
def test_a_cloud_that_does_not_face_forward_is_refused(generated_cloud, axes):
    with pytest.raises(Contradiction):
        draft_of(generated_cloud, pose="prone", axes=axes)


def test_a_hanging_breast_described_as_lying_on_her_back_draws_a_warning(generated_cloud):
    assert draft_of(generated_cloud, pose="prone").warnings == ()
    assert "Check the pose" in draft_of(generated_cloud, pose="supine").warnings[0]


@pytest.mark.parametrize("turn_deg", [(0, 5, 0), (0, -15, 0), (15, 0, 0), (0, 0, 15), (-8, 9, -9)])
def test_a_tilt_leaves_the_mean_torso_its_asymmetry_and_volumes(mean_torso, turn_deg):
    level = draft_of(mean_torso)
    tilted = draft_of(Rotation.from_rotvec(turn_deg, degrees=True).apply(mean_torso))
    assert bra_mm(tilted) == pytest.approx(bra_mm(level), abs=5)
    assert volumes_ml(tilted) == pytest.approx(volumes_ml(level), rel=0.06)


@pytest.mark.parametrize("volume_ml", [900, 1100])
def test_a_symmetric_body_read_as_a_scan_has_equal_sides_of_its_own_size(volume_ml):
    surface = body_of_volume(volume_ml).surface()
    left, right = volumes_ml(draft_of(surface.points_mm, surface.triangles))
    assert left == pytest.approx(right, rel=0.03)
    assert left == pytest.approx(volume_ml, rel=0.1)


@pytest.mark.parametrize("gap_mm", [8, 10, 12])
def test_outlines_far_apart_enclose_the_whole_breast(tmp_path, gap_mm):
    radii = np.array([65.0, 75, 60])
    np.savetxt(tmp_path / "outlines.xyz", sliced(radii, gap_mm))
    case = open_case(tmp_path / "outlines.xyz", "left", "prone", "LPS", "mm")
    assert case.breast.volume_ml == pytest.approx(2 / 3 * np.pi * radii.prod() / 1000, rel=0.05)


def test_results_lie_on_the_scan_as_it_was_tilted(torso, tmp_path):
    tilted = Rotation.from_rotvec([0, 12, 6], degrees=True).apply(torso.points_mm) + np.array([40, -300, 900])
    pv.PolyData.from_regular_faces(tilted, torso.triangles).save(tmp_path / "tilted.ply")
    case = open_case(tmp_path / "tilted.ply", "left", "upright", "LPS", "mm")
    outcome = predict(case, Plan("B", quadrant="UOQ", percent=5))
    assert outcome.summary()["levelled_by_deg"] == pytest.approx(13.4, abs=1.5)
    assert np.median(KDTree(tilted).query(outcome.pre.points_mm)[0]) < 3


def test_an_overruled_check_is_said_in_every_output(generated_cloud, tmp_path, capsys):
    np.savetxt(tmp_path / "left.xyz", generated_cloud[::3])
    command = ["predict", str(tmp_path / "left.xyz"), "--side", "right", "--pose", "prone", "--axes", "LPS"]
    command += ["--units", "mm", *PLAN, "--out", str(tmp_path / "out")]
    assert main(command) == 2
    assert "not the patient's RIGHT but her LEFT" in capsys.readouterr().err
    assert main([*command, "--overrule-anatomy"]) == 0
    assert json.loads((tmp_path / "out/summary.json").read_text())["anatomy_overruled"]
    assert pv.read(tmp_path / "out/predicted.vtp").field_data["ANATOMY_CHECK"] == ["overruled"]
    assert load_consultation(tmp_path / "out/case.breastplan").case.caveats == ("ANATOMY CHECK OVERRULED",)
