from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formats.geometry import read_geometry
from meshing.nearest import nearest_on_surface
from meshing.triangles import area_vectors
from planner import InputError, Plan, PlanDoesNotFit, open_case, predict, simulate
from planner.placement import moved_to, place
from simulate.body.clock import skin_path

PLAN = Plan("A", quadrant="UOQ", percent=7.5)
SIDES = pytest.mark.parametrize(("side", "outward"), [("left", 1), ("right", -1)])


def supine_offset(case, plan):
    site = case.site("A")
    placement = place(case, site, plan)
    return placement.quadrant, placement.tumor.at(site.nodes_mm)[0] - site.nipple_mm


@SIDES
@pytest.mark.parametrize("quadrant", ["UOQ", "UIQ", "LOQ", "LIQ"])
def test_the_tumor_lies_in_the_named_quadrant_and_the_skin_moves_most_there(
    cloud_cases, side, outward, quadrant
):
    case, plan = cloud_cases[side], replace(PLAN, quadrant=quadrant)
    expected = [outward if quadrant[1] == "O" else -outward, 1 if quadrant[0] == "U" else -1]
    offset = supine_offset(case, plan)[1]
    outcome = predict(case, plan)
    assert np.sign(offset[2]) == expected[1]
    assert np.sign(offset @ outcome.site.axes[0]) * outward == expected[0]
    assert np.sign(outcome.levelled.tumor_mm()[0] - outcome.levelled.nipple_before_mm[0]) == expected[0]
    peak = np.linalg.norm(outcome.levelled.predicted_mm - outcome.pre.points_mm, axis=1).argmax()
    assert outcome.levelled.wound_distance_mm()[case.breast.skin_nodes[peak]] < 20
    assert outcome.excision.percent == pytest.approx(7.5, abs=0.01)


@pytest.mark.parametrize(("side", "quadrant"), [("left", "UOQ"), ("right", "UIQ")])
def test_two_oclock_is_up_and_toward_her_left_on_both_sides(cloud_cases, side, quadrant):
    plan = Plan("A", clock_hour=2, from_nipple_mm=30, depth_mm=1, diameter_mm=18)
    named, offset = supine_offset(cloud_cases[side], plan)
    across = cloud_cases[side].site("A").axes[0] * (1 if side == "left" else -1)
    assert named == quadrant
    assert np.degrees(np.arctan2(offset @ across, offset[2])) == pytest.approx(60, abs=1)
    assert np.linalg.norm(offset) == pytest.approx(30, abs=1.5)
    assert place(cloud_cases[side], cloud_cases[side].site("A"), plan).excision.half_width_mm == 19


@given(st.integers(1, 48), st.integers(10, 50))
def test_a_point_picked_on_the_standing_skin_gives_back_its_hour_and_distance(cloud_cases, quarter, distance):
    site = cloud_cases["right"].site("A")
    supine = skin_path(site, quarter / 4).at(distance)
    standing = nearest_on_surface(site.prepared.skin("supine"), supine[None]).attachment.at(
        site.prepared.skin().points_mm
    )
    plan = moved_to(site, PLAN, standing[0])
    assert (plan.clock_hour, plan.from_nipple_mm) == (pytest.approx(quarter / 4, abs=0.02), distance)


@pytest.mark.parametrize(
    "plan",
    [
        Plan("A", clock_hour=12, from_nipple_mm=300, percent=5),
        Plan("A", clock_hour=3, from_nipple_mm=30, depth_mm=150, percent=5),
        Plan("A", quadrant="LIQ", diameter_mm=150),
    ],
)
def test_a_plan_that_leaves_the_breast_is_refused_with_one_that_fits(cloud_cases, plan):
    case = cloud_cases["left"]
    with pytest.raises(PlanDoesNotFit) as refusal:
        place(case, case.site("A"), plan)
    assert place(case, case.site("A"), refusal.value.nearest).tumor.weights.min() > -0.05


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"density": "3"}, "BI-RADS digit"),
        ({"percent": float("nan")}, "excised share"),
        ({"months": 36}, "time since surgery"),
        ({"clock_hour": 2, "from_nipple_mm": 40}, "not both"),
        ({"quadrant": None, "clock_hour": 2}, "Give both"),
    ],
)
def test_a_plan_that_makes_no_sense_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        replace(PLAN, **options)


def test_a_plan_without_a_place_needs_a_labelled_tumor(cloud_cases):
    with pytest.raises(InputError, match="where the tumor is"):
        predict(cloud_cases["left"], Plan("A", percent=5))


def test_the_forest_is_far_nearer_the_simulator_than_no_change_and_flips_nothing(cloud_cases):
    outcome = simulate(predict(cloud_cases["left"], replace(PLAN, quadrant="LOQ")))
    distances = outcome.summary()["distances"]
    assert outcome.predicted_by == "default"
    assert distances["p2p"]["mean_mm"] < 0.15 * distances["simulated_displacement"]["mean_mm"]
    before, after = (area_vectors(s.points_mm, s.triangles) for s in (outcome.pre, outcome.predicted))
    assert np.sum(before * after, axis=1).min() > 0


@pytest.mark.parametrize(
    ("model", "change"), [("default", {"percent": 30}), ("paper", {"radiotherapy": True})]
)
def test_outside_its_trained_range_the_simulator_answers_and_says_so(cloud_cases, model, change):
    outcome = predict(cloud_cases["left"], replace(PLAN, **change), model)
    assert outcome.predicted_by == "simulator"
    assert "outside the forest's range" in outcome.warnings[-1]
    assert "p2p" not in outcome.summary()["distances"]
    np.testing.assert_array_equal(outcome.levelled.predicted_mm, outcome.simulated.points_mm)


def test_a_mirrored_cloud_with_the_other_side_gives_the_mirrored_result(cloud_cases):
    left, right = (simulate(predict(cloud_cases[side], PLAN)).levelled for side in ("left", "right"))
    assert np.linalg.norm(left.after.points_mm - right.after.points_mm * [-1, 1, 1], axis=1).mean() < 0.05
    # Rounding can move the estimate's higher terms by as much as the forest's own error.
    assert np.linalg.norm(left.predicted_mm - right.predicted_mm * [-1, 1, 1], axis=1).mean() < 0.26


def test_a_real_cloud_moved_and_given_in_ras_metres_gives_the_same_result(real_data, tmp_path):
    path, shift = real_data / "breast-clouds" / "exam15_left.ply", np.array([130.7, -41.3, 977.1])
    np.savetxt(tmp_path / "ras.xyz", (read_geometry(path).points + shift) * [-1, -1, 1] / 1000, fmt="%.8f")
    plain = predict(open_case(path, "left", "prone", "LPS", "mm"), PLAN)
    moved = predict(open_case(tmp_path / "ras.xyz", "left", "prone", "RAS", "m"), PLAN)
    assert nearest_on_surface(plain.predicted, moved.levelled.predicted_mm - shift).distance_mm.mean() < 0.5


def test_a_prone_scan_says_that_her_standing_shape_is_simulated(cloud_cases, kept_consultation):
    plan = Plan("B", quadrant="UOQ", percent=5)
    assert "simulated from a prone scan" in " ".join(predict(cloud_cases["left"], plan).warnings)
    assert "prone" not in " ".join(predict(kept_consultation.case, plan).warnings)
