"""The whole chest, the measures, the range, the position map and the follow-up."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from formats.errors import InputError
from meshing.nearest import nearest_on_surface
from meshing.scan import Scan
from meshing.torso import crop_chest
from meshing.triangles import area_vectors, point_normals, tetrahedron_volumes, unit
from planner import Plan, predict, simulate
from planner.case_file import Consultation, load_consultation, save_consultation
from planner.chest import PosedChest
from planner.follow_up import ON_BREAST, ON_CHEST, align_follow_up, follow_up_summary
from planner.variations import position_map
from regress.models import load_model


@pytest.fixture(scope="module")
def outcome(kept_consultation):
    return kept_consultation.current


@pytest.fixture(scope="module")
def chest(outcome):
    return PosedChest.of(outcome.case, "B")


def test_the_chest_follows_the_operated_skin_without_a_seam(outcome, chest):
    after = chest.with_skin(outcome.levelled.after)
    moved_mm = np.linalg.norm(after.points_mm - chest.before.points_mm, axis=1)
    assert moved_mm[chest.before.points_mm[:, 0] < -20].max() < 1e-6
    assert (
        np.percentile(
            nearest_on_surface(outcome.levelled.after, after.points_mm[moved_mm > 1]).distance_mm, 95
        )
        < 1.5
    )
    turned = [unit(area_vectors(each.points_mm, each.triangles)) for each in (chest.before, after)]
    assert np.sum(turned[0] * turned[1], axis=1).min() > 0


def test_a_chest_whose_other_breast_cannot_be_posed_is_not_shown(outcome):
    one_breast = replace(outcome.case, breasts={"left": outcome.case.breast})
    assert PosedChest.of(one_breast, "B", "supine") is None


def test_the_volume_change_is_that_of_the_tetrahedra(outcome):
    tetrahedra, standing = outcome.case.breast.tetrahedra, outcome.site.prepared.poses_mm["upright"]
    before, after = (
        tetrahedron_volumes(nodes, tetrahedra).sum()
        for nodes in (standing, outcome.levelled.simulated_nodes_mm)
    )
    assert outcome.measures.volume_change_ml == pytest.approx((after - before) / 1000, abs=0.5)


def test_a_known_dent_is_measured(outcome):
    pre = outcome.pre
    centre = pre.points_mm[np.linalg.norm(pre.points_mm - outcome.levelled.tumor_mm(), axis=1).argmin()]
    depth_mm = 4 * np.exp(-np.sum((pre.points_mm - centre) ** 2, axis=1) / 200)
    dented = pre.points_mm - depth_mm[:, None] * point_normals(pre.points_mm, pre.triangles)
    measures = outcome.with_change(predicted_mm=dented, simulated_nodes_mm=None).measures
    assert measures.deepest_dent_mm == pytest.approx(4, abs=0.1)
    assert measures.nipple_shift_mm < 0.05
    assert measures.before.values["bra_mm"] < 0.5


def test_one_breast_alone_has_reasons_in_place_of_symmetry(cloud_cases):
    measures = predict(cloud_cases["left"], Plan("B", quadrant="UOQ", percent=7.5)).measures
    assert not measures.after.values
    assert measures.after.left_out["lbc_mm"] == "It needs the right breast."


def test_the_range_runs_from_milder_to_stronger(outcome):
    lost_ml = [-each.volume_change_ml for each in outcome.with_range().range_measures.values()]
    assert 0 < lost_ml[0] < lost_ml[1] < lost_ml[2]


def test_the_position_map_agrees_with_a_plan_at_that_position(outcome):
    turned_cm2 = outcome.position_map()
    nearest = np.linalg.norm(
        outcome.site.prepared.skin("supine").points_mm - outcome.levelled.tumor_mm("supine"), axis=1
    )
    expected_cm2 = predict(outcome.case, outcome.plan).measures.turned_cm2
    assert turned_cm2[nearest.argmin()] == pytest.approx(expected_cm2, rel=0.2)
    offsets = outcome.site.prepared.skin("supine").points_mm - outcome.site.nipple_mm
    upper_outer, lower_pole = (
        turned_cm2[np.linalg.norm(offsets - 45 * way @ outcome.site.axes[:2], axis=1).argmin()]
        for way in np.array([[0.7, 0.7], [0, -1]])
    )
    assert lower_pole > 1.5 * upper_outer


def test_the_position_map_is_that_of_the_outcomes_own_forest(outcome):
    papers = predict(outcome.case, replace(outcome.plan, percent=7.5, diameter_mm=None), "paper")
    assert papers.predicted_by == "paper"
    expected_mm = position_map(papers.levelled, load_model("paper"))
    assert np.array_equal(papers.position_map(), expected_mm)
    assert not np.allclose(position_map(papers.levelled, load_model()), expected_mm, atol=0.05)


def test_an_outcome_can_change_both_breasts_and_be_saved(outcome, tmp_path):
    case, plan = outcome.case, Plan("B", quadrant="LOQ", percent=15)
    left, right = (simulate(predict(replace(case, side=side), plan)) for side in ("left", "right"))
    both = replace(left, changes=left.changes | right.changes)
    assert left.measures.after.values["bra_mm"] > 3
    assert both.measures.after.values["bra_mm"] < 1
    save_consultation(Consultation(case, both), tmp_path / "both")
    assert load_consultation(tmp_path / "both").current.measures == both.measures


TURN, SHIFT_MM = Rotation.from_euler("xyz", [5, -4, 8], degrees=True), np.array([120, -60, 300])


def rescanned(surface, count, scale=1.0):
    """Moved, resampled, and with 0.5 mm of noise."""
    mesh = trimesh.Trimesh(surface.points_mm, surface.triangles, process=False)
    points = trimesh.sample.sample_surface(mesh, count, seed=0)[0]
    points = scale * points + np.random.default_rng(0).normal(0, 0.5, points.shape)
    return Scan(TURN.apply(points) + SHIFT_MM, "upright")


@pytest.mark.parametrize("aligned_on", [ON_CHEST, ON_BREAST], ids=["chest", "breast"])
def test_a_moved_resampled_and_noisy_follow_up_aligns_within_a_millimetre(outcome, chest, aligned_on):
    scan = (
        rescanned(chest.with_skin(outcome.levelled.after), 30_000)
        if aligned_on == ON_CHEST
        else rescanned(outcome.levelled.after, 8_000)
    )
    later = align_follow_up(outcome, scan)
    true_mm = TURN.inv().apply(crop_chest(scan).points_mm - SHIFT_MM)
    error_mm = np.linalg.norm(later.surface.points_mm - true_mm, axis=1)
    print(
        f"off by {error_mm.mean():.2f} mm on average, {error_mm.max():.2f} at "
        f"most; residual {later.residual_mm:.2f}"
    )
    assert later.aligned_on == aligned_on
    assert error_mm.max() < 1
    assert follow_up_summary(outcome, later)["distances"]["pre_to_follow_up"]["max_mm"] > 5


def test_a_much_larger_womans_scan_is_refused(outcome, chest):
    with pytest.raises(InputError, match="same patient"):
        align_follow_up(outcome, rescanned(chest.before, 20_000, scale=1.4))
