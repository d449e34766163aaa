"""The half chest in each pose, against finite differences and against real women's figures."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshing.body import Measurements, fit_body
from meshing.breast import outward
from meshing.nearest import nearest_on_surface
from meshing.triangles import point_normals, tetrahedron_volumes
from planner import Plan, open_case, predict, simulate
from planner.case import case_from
from planner.chest import PosedChest
from planner.poses import poses
from planner.source import Answers, draft_from
from simulate.body.contact import Contact
from simulate.body.site import QUADRANTS
from simulate.body.support import Support, heights_over
from simulate.solver.equilibrium import settle


@pytest.fixture(scope="module")
def prepared(cloud_cases):
    return cloud_cases["left"].site("A").prepared


@pytest.fixture(scope="module")
def drooping():
    tape = Measurements(
        left_notch_to_nipple_mm=340,
        left_nipple_to_fold_mm=150,
        left_base_width_mm=170,
        nipple_to_nipple_mm=250,
        chest_girth_mm=1020,
    )
    return case_from(draft_from(fit_body(tape), Answers("left")))


def touching(contact, points):
    """Moved back until the first nodes press on the chest."""
    while contact.gaps_mm(points).min() > 1.2:
        points = points + np.array([0, 0.2, 0])
    return points


def forces_of(term, rest, points):
    forces = np.zeros_like(points)
    return term.add_gradient(rest, points, forces), forces


@pytest.mark.parametrize("kind", [Support, Contact])
@given(seed=st.integers(0, 1000))
def test_a_terms_forces_are_the_gradient_of_its_energy(prepared, kind, seed):
    rng, term = np.random.default_rng(seed), prepared.standing_body.term(kind)
    points = prepared.half_chest_mm["supine"] + [-12, 14, 0] + rng.normal(size=prepared.unloaded_mm.shape)
    energy, forces = forces_of(term, prepared.unloaded_mm, points)
    nudge = 1e-5 * rng.normal(size=points.shape)
    ahead, behind = (forces_of(term, prepared.unloaded_mm, points + sign * nudge)[0] for sign in (1, -1))
    assert energy > 0
    assert np.sum(forces * nudge) == pytest.approx((ahead - behind) / 2, rel=1e-3)


@pytest.mark.parametrize("kind", [Support, Contact])
def test_a_terms_tangent_is_the_derivative_of_its_forces_but_for_the_walls_curvature(prepared, kind):
    body = prepared.standing_body
    term, rest = body.term(kind), prepared.unloaded_mm
    # Barely loaded, where the curvature that is left out counts for nothing.
    points = rest if kind is Support else touching(term, prepared.half_chest_mm["upright"])
    blocks = np.zeros((body.structure.neighbours.nnz, 4, 4))
    term.add_tangent(rest, points, body.structure, blocks)
    nudge = 1e-5 * np.random.default_rng(0).normal(size=points.shape)
    change = (forces_of(term, rest, points + nudge)[1] - forces_of(term, rest, points - nudge)[1]) / 2
    expected = np.einsum("nij,nj->ni", blocks[body.structure.diagonal, :3, :3], nudge)
    assert np.linalg.norm(change - expected) < (1e-6 if kind is Support else 0.1) * np.linalg.norm(change)


def test_the_solver_sees_the_wall_that_the_mesher_fitted(prepared):
    half = prepared.breast.half_chest
    heights = heights_over(half.wall, half.nodes_mm, np.arange(len(half.nodes_mm)))[0]
    np.testing.assert_allclose(heights, half.wall.height_mm(half.nodes_mm), atol=1e-6)


def test_every_pose_keeps_the_volume_and_stays_outside_the_chest(prepared):
    tetrahedra = prepared.breast.half_chest.tetrahedra
    for nodes in prepared.half_chest_mm.values():
        volumes = tetrahedron_volumes(nodes, tetrahedra)
        assert volumes.sum() == pytest.approx(
            tetrahedron_volumes(prepared.unloaded_mm, tetrahedra).sum(), rel=0.02
        )
        assert volumes.min() > 0
        assert prepared.standing_body.term(Contact).gaps_mm(nodes).min() > -1


def test_contact_is_what_keeps_a_heavy_breast_out_of_the_chest(drooping):
    prepared = drooping.site("B").prepared
    heavy = replace(prepared.standing_body, weight_pa_mm=(0.0, 10.0, -20.0))
    gaps_mm = heavy.term(Contact).gaps_mm
    assert gaps_mm(settle(heavy.without(Contact), prepared.standing)).min() < -3
    assert gaps_mm(settle(heavy, prepared.standing)).min() > -1.5


def test_the_tissue_slides_on_the_wall_and_stays_on_it(prepared):
    support, (prone, supine) = (
        prepared.standing_body.term(Support),
        (prepared.half_chest_mm[p] for p in ("prone", "supine")),
    )
    nodes = support.nodes[support.springs[:, 0] > 0]
    assert np.linalg.norm(supine - prone, axis=1)[nodes].max() > 15
    assert np.abs(support.wall.height_mm(supine[nodes]) - support.wall.height_mm(prone[nodes])).mean() < 2


@pytest.mark.parametrize(("woman", "side"), [("exam15", "right"), ("exam19", "left")])
def test_a_real_womans_nipple_travels_as_far_as_volunteers_do(real_data, woman, side):
    cloud = open_case(
        next((real_data / "breast-clouds").glob(f"{woman}_{side}.*")), side, "prone", "LPS", "mm"
    )
    found = poses(cloud, "B").summary()
    x, y, z = np.subtract(found["supine"]["nipple_mm"], found["prone"]["nipple_mm"])
    points = cloud.breast.nodes_mm
    inner = points[outward(side) * points[:, 0] < (outward(side) * points[:, 0]).min() + 10]
    ahead_mm = inner[:, 1].max() - found["prone"]["nipple_mm"][1]
    # The lines of 63 volunteers (Auckland Bioengineering Institute), within two standard deviations.
    assert np.linalg.norm([x, y, z]) == pytest.approx(1.034 * ahead_mm - 7.6, abs=24)
    assert x * outward(side) == pytest.approx(0.599 * ahead_mm - 13.5, abs=20)


def test_a_womans_cloud_and_her_mri_stand_alike(real_data):
    cloud = open_case(
        next((real_data / "breast-clouds").glob("exam03_right.*")), "right", "prone", "LPS", "mm"
    )
    mri = open_case(next((real_data / "mri-labels").glob("exam03*")), "right", "prone")
    found = poses(mri, "B")
    assert (
        nearest_on_surface(
            poses(cloud, "B").skin("upright"), found.skin("upright").points_mm
        ).distance_mm.mean()
        < 4
    )
    assert found.summary()["supine"]["tumor_to_wall_mm"] < found.summary()["prone"]["tumor_to_wall_mm"]


@pytest.mark.parametrize("quadrant", QUADRANTS)
def test_a_large_drooping_breast_lies_down_without_flipping_over_her_shoulder(drooping, quadrant):
    plan = Plan("B", quadrant, diameter_mm=15)
    found = poses(drooping, plan).summary()
    assert found["supine"]["nipple_mm"][2] < -100
    assert found["upright"]["specimen_length_mm"] < 1.7 * found["supine"]["specimen_length_mm"]
    assert simulate(predict(drooping, plan)).measures.nipple_shift_mm < 10


def test_a_standing_scan_comes_back_as_scanned_and_is_at_rest(drooping):
    prepared = drooping.site("B").prepared
    assert np.percentile(nearest_on_surface(drooping.chest, prepared.skin().points_mm).distance_mm, 90) < 1
    assert (
        np.abs(settle(prepared.standing_body, prepared.standing) - prepared.half_chest_mm["upright"]).max()
        < 0.1
    )


def test_radiotherapy_leaves_no_ring_at_the_outline(kept_consultation):
    case = kept_consultation.case
    outcome = simulate(predict(case, Plan("B", "UOQ", percent=0.1, radiotherapy=True)))
    chest = PosedChest.of(case, "B")
    after = chest.with_skin(outcome.levelled.after)
    normals = [point_normals(each.points_mm, each.triangles) for each in (chest.before, after)]
    turned_deg = np.degrees(np.arccos(np.sum(normals[0] * normals[1], axis=1).clip(-1, 1)))
    outline = case.markup.outlines_mm["left"]
    upper = outline[outline[:, 2] > outline[:, 2].mean()]
    is_near = np.linalg.norm(chest.before.points_mm[:, None] - upper, axis=2).min(axis=1) < 12
    assert np.percentile(turned_deg[is_near], 95) < 5
