"""Each operation through the public API, on a generic body of 550 mL."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshing.mri import Lesion
from meshing.nearest import attach_to_tetrahedra, nearest_on_surface
from meshing.scan import Surface
from meshing.solid import Region
from meshing.triangles import tetrahedron_volumes
from planner import InputError, Plan, PlanDoesNotFit, predict, simulate
from planner.case_file import Consultation, load_consultation, save_consultation
from planner.placement import place
from simulate.operations.technique import OPERATIONS, SPECIMENS

TUMOR = {"clock_hour": 2, "from_nipple_mm": 45, "diameter_mm": 16}
SECOND = {"second_clock_hour": 8, "second_from_nipple_mm": 45, "second_diameter_mm": 8}


@pytest.fixture(scope="module")
def case(kept_consultation):
    return kept_consultation.case


def healed(case, **plan):
    return simulate(predict(case, Plan("B", **plan)))


def placed(case, **plan):
    return place(case, case.site("B"), Plan("B", **plan)).excision


@pytest.fixture(scope="module")
def outcomes(case):
    return {name: healed(case, **TUMOR, operation=name) for name in OPERATIONS}


def test_a_ball_inside_the_breast_has_its_spheres_volume(cloud_cases):
    outcome = predict(cloud_cases["left"], Plan("A", "UOQ", diameter_mm=8, margin_mm=7, specimen="ball"))
    assert outcome.excision.volume_ml == pytest.approx(4 / 3 * np.pi * 1.1**3, rel=0.1)
    assert outcome.summary()["specimen_ratio"] == pytest.approx(1, abs=0.1)


@given(st.sampled_from(SPECIMENS), st.floats(0, 12), st.floats(25, 50), st.floats(5, 20), st.floats(0, 10))
def test_every_specimen_holds_the_tumor_and_its_margin(case, specimen, hour, mm, diameter_mm, margin_mm):
    plan = {"clock_hour": hour, "from_nipple_mm": mm, "diameter_mm": diameter_mm, "margin_mm": margin_mm}
    excision, rays = placed(case, **plan, specimen=specimen), np.random.default_rng(0).normal(size=(50, 3))
    shell = (
        excision.surgery.tumor_mm
        + (diameter_mm / 2 + margin_mm) * rays / np.linalg.norm(rays, axis=1)[:, None]
    )
    assert excision.outside_mm(shell).max() < 1e-6


def test_a_wedge_adds_the_tissue_toward_the_nipple(case):
    ball, cylinder, wedge = (placed(case, **TUMOR, specimen=name) for name in ("ball", "cylinder", "wedge"))
    assert ball.volume_ml < cylinder.volume_ml < wedge.volume_ml
    tumor_mm, nipple_mm = wedge.surgery.tumor_mm, wedge.site.nipple_mm
    toward, away = wedge.outside_mm(tumor_mm + np.outer([0.6, -0.6], nipple_mm - tumor_mm))
    assert toward < 0 < away


def test_two_foci_go_in_two_specimens_or_with_the_tissue_between_them(case):
    apart, together = (
        placed(case, **TUMOR, **SECOND, specimen="ball", foci=how) for how in ("separate", "together")
    )
    between = np.mean([focus[0, :3] for focus in apart.surgery.foci], axis=0)[None]
    assert (len(apart.specimens), len(together.specimens)) == (2, 1)
    assert together.outside_mm(between) < 0 < apart.outside_mm(between)
    assert len(apart.marks(between).incisions) == 2


def labelled(case, *balls):
    """With a tumor for each list of balls, placed from the breast's centre."""
    centre = np.append(case.breast.nodes_mm.mean(axis=0), 0)
    shapes = [np.array(each, float) + centre for each in balls]
    lengths = [np.ptp(each[:, :3], axis=0).max() + 2 * each[0, 3] for each in shapes]
    tumors = (
        Lesion(s[:, :3].mean(axis=0), 1, mm, "left", True, s) for s, mm in zip(shapes, lengths, strict=True)
    )
    return replace(case, tumors=tuple(tumors))


def test_a_ball_follows_a_long_thin_tumor_and_holds_it(case):
    long = labelled(case, [[x, -5, 0, 3] for x in range(-30, 31, 2)])
    ball, cylinder = placed(long, specimen="ball", margin_mm=5), placed(long, margin_mm=5)
    assert ball.volume_ml < 0.25 * cylinder.volume_ml
    breast = case.breast
    lying = attach_to_tetrahedra(breast.nodes_mm, breast.tetrahedra, long.tumors[0].balls_mm[:, :3])
    assert ball.outside_mm(lying.at(ball.site.nodes_mm)).max() < -7.9


def test_a_plan_removes_every_labelled_tumor_and_never_part_of_one(case):
    two = labelled(case, [[-15, -5, 0, 12]], [[30, -5, 0, 3]])
    assert (len(placed(two).specimens), len(placed(two, lesion=1).specimens)) == (2, 1)
    with pytest.raises(PlanDoesNotFit, match="leave tumor behind") as refusal:
        placed(two, lesion=0, percent=1)
    assert refusal.value.nearest == Plan("B", lesion=0)
    with pytest.raises(PlanDoesNotFit, match="leave tumor behind"):
        placed(two, lesion=0, diameter_mm=8, margin_mm=2)


@pytest.mark.parametrize(("closure", "lost"), [("open", 0), ("radial", 1), ("concentric", 1)])
def test_only_a_sewn_cavity_has_lost_its_volume_on_the_day(case, closure, lost):
    outcome = healed(case, **TUMOR, **SECOND, closure=closure, months=0)
    assert -outcome.levelled.gain_ml / outcome.excision.volume_ml == pytest.approx(lost, abs=0.05)


def test_under_the_nipple_a_radial_seam_leaves_it_higher_than_a_concentric_one(case):
    low = {"clock_hour": 6, "from_nipple_mm": 45, "percent": 10, "skin_ellipse_mm": 20}
    radial, concentric = (healed(case, **low, closure=name).levelled for name in ("radial", "concentric"))
    assert radial.nipple_after_mm[2] > concentric.nipple_after_mm[2] + 3
    assert np.ptp(radial.incisions_mm[0][:, 0]) < 15 < 40 < np.ptp(concentric.incisions_mm[0][:, 0])


def test_a_deep_ball_leaves_less_of_a_hollow_than_a_shallow_one(case):
    ball = {"clock_hour": 2, "from_nipple_mm": 25, "diameter_mm": 5, "specimen": "ball"}
    shallow, deep = (healed(case, **ball, depth_mm=mm).measures.hollow_mm for mm in (13, 28))
    assert deep < shallow


def test_a_central_excision_can_take_the_nipple(case):
    outcome = healed(
        case, clock_hour=12, from_nipple_mm=5, diameter_mm=15, specimen="ball", remove_nipple=True
    )
    assert outcome.excision.outside_mm(outcome.site.nipple_mm[None]) < -15
    assert outcome.measures.nipple_shift_mm is None
    assert "left nipple" in outcome.measures.after.left_out["bra_mm"]


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_breast_changes_by_what_was_removed_and_added(outcomes, name):
    change, operation = outcomes[name].levelled, outcomes[name].excision
    stays_ml = {"lumpectomy": 0.105 * operation.volume_ml, "flap": 0.85 * operation.added_ml}.get(
        name, operation.added_ml
    )
    assert change.gain_ml == pytest.approx(stays_ml - operation.volume_ml, abs=0.03 * change.breast.volume_ml)
    assert tetrahedron_volumes(change.simulated_nodes_mm, change.breast.tetrahedra).min() > 0
    assert outcomes[name].is_illustration == (name in ("reduction", "mastectomy", "implant"))
    assert (outcomes[name].predicted_by == "simulator") == (name != "lumpectomy")


def test_a_flat_chest_is_flat_and_its_scar_lies_on_it(outcomes):
    change = outcomes["mastectomy"].levelled
    muscle = Surface(change.breast.simulated.nodes_mm, change.breast.simulated.faces_of(Region.CHEST_WALL))
    before, after = (
        nearest_on_surface(muscle, skin.points_mm).distance_mm for skin in (change.pre, change.after)
    )
    assert 5 < np.median(after) < after.max() < 20 < before.max() / 2
    assert np.median(nearest_on_surface(change.after, change.incisions_mm[0]).distance_mm) < 0.01


def test_a_reduction_keeps_the_volume_and_puts_the_nipple_where_it_is_asked(case):
    for notch_mm in (190, 220):
        change = healed(
            case, **TUMOR, operation="reduction", keep_ml=420, notch_to_nipple_mm=notch_mm
        ).levelled
        assert np.linalg.norm(change.nipple_after_mm - case.markup.notch_mm) == pytest.approx(notch_mm, abs=2)
        assert change.breast.volume_ml + change.gain_ml == pytest.approx(420, rel=0.03)


@pytest.mark.parametrize(
    "plan", [{"percent": 15, "diameter_mm": None, "radiotherapy": True}, {"operation": "reduction"}]
)
def test_the_other_breast_is_made_to_match(case, plan):
    outcome = healed(case, **TUMOR | plan, other_breast="match")
    assert outcome.measures.after.values["volume_symmetry"] > 0.95
    assert outcome.measures.after.values["unr_mm"] < 3
    assert outcome.changes["right"].gain_ml < -100
    assert outcome.changes["right"].nipple_after_mm[0] < 0 < outcome.levelled.nipple_after_mm[0]


def test_the_other_breasts_operation_does_not_depend_on_the_date_that_is_shown(case):
    early, late = (healed(case, **TUMOR, radiotherapy=True, other_breast="match", months=m) for m in (1, 24))
    assert early.changes["right"].gain_ml == pytest.approx(late.changes["right"].gain_ml, abs=0.5)
    assert early.levelled.gain_ml > late.levelled.gain_ml + 50


def test_a_kept_nipple_is_checked_against_every_tumor(case):
    second = {"second_clock_hour": 12, "second_from_nipple_mm": 0, "second_diameter_mm": 30}
    under_nipple = np.append(
        case.breast.nipple_mm + np.array([0, 8, 0]) - case.breast.nodes_mm.mean(axis=0), 5
    )
    two = labelled(case, [[0, 0, 30, 5]], [under_nipple])
    for her, plan in ((case, second), (two, {"lesion": 0}), (two, TUMOR)):
        with pytest.raises(InputError, match="keeping the nipple could leave tumor"):
            placed(her, operation="mastectomy", remove_nipple=False, **plan)


def test_a_right_breast_gets_the_mirror_image_of_a_left_ones_operation(cloud_cases):
    plan = Plan("A", "LOQ", diameter_mm=15, operation="reduction")
    left, right = (predict(cloud_cases[side], plan).levelled for side in ("left", "right"))
    np.testing.assert_allclose(left.after.points_mm * [-1, 1, 1], right.after.points_mm, atol=0.5)


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ({"operation": "round-block", "diameter_mm": None, "percent": 30}, "closes up to 25 %"),
        ({"operation": "reduction", "keep_ml": 545}, "leave tumor or its margin behind"),
        ({"operation": "reduction", "keep_ml": 100}, "leave no mound"),
        ({"operation": "reduction", "notch_to_nipple_mm": 330}, "below the summit"),
        ({"operation": "flap", "clock_hour": 10.5}, "does not reach"),
        ({"operation": "flap", "flap_ml": 10}, "does not suit a cavity"),
        (
            {"operation": "implant", "remove_nipple": False, "from_nipple_mm": 0, "depth_mm": 10},
            "leave tumor behind",
        ),
        ({"operation": "implant", "implant_ml": 600, "other_breast": "match"}, "cannot make it larger"),
        ({"remove_nipple": True, "from_nipple_mm": 65}, "Only a central excision"),
        ({"specimen": "wedge", "from_nipple_mm": 0, "depth_mm": 12}, "behind the nipple"),
        ({"operation": "mastectomy", "closure": "radial"}, "has no choice of closure"),
        ({"operation": "reduction", "from_nipple_mm": 0, "depth_mm": 5}, "reaches the nipple"),
        ({"percent": 5, "diameter_mm": None} | SECOND, "give the first one's diameter"),
        ({"specimen": "cube"}, "one of cylinder, ball, wedge"),
        ({"second_clock_hour": 3}, "A second focus needs"),
    ],
)
def test_what_does_not_suit_is_refused_with_the_reason(case, plan, reason):
    with pytest.raises(InputError, match=reason):
        healed(case, **TUMOR | plan)


@pytest.mark.parametrize(
    ("hour", "mm", "words"),
    [(6, 40, "6 o'clock"), (4, 15, "central"), (4, 40, "lower outer"), (0.1, 40, "12 o'clock")],
)
def test_a_tumor_on_a_border_or_near_the_nipple_lies_in_no_quadrant_in_words(case, hour, mm, words):
    outcome = predict(case, Plan("B", clock_hour=hour, from_nipple_mm=mm, percent=5))
    assert outcome.place_in_words == words
    assert outcome.quadrant


def test_a_quadrant_has_a_clock_hour_too(case):
    summary = predict(case, Plan("B", "LIQ", percent=5)).summary()
    assert 6 < summary["clock_hour"] < 9
    assert 20 < summary["from_nipple_mm"] < 90


def test_every_operation_is_saved_and_opens_as_it_was(case, outcomes, tmp_path):
    matched = healed(
        case, operation="implant", implant_ml=250, remove_nipple=False, other_breast="match"
    ).with_range()
    save_consultation(Consultation(case, matched, tuple(outcomes.values())), tmp_path / "c")
    back = load_consultation(tmp_path / "c")
    summaries = [json.loads(json.dumps(each.summary() | {"seconds": 0})) for each in (matched, back.current)]
    assert summaries[0] == summaries[1]
    assert summaries[0]["quadrant"] is None
    for before, after in zip(outcomes.values(), back.kept, strict=True):
        assert (before.plan, before.excision.describe()) == (after.plan, after.excision.describe())
        np.testing.assert_array_equal(
            np.vstack(before.levelled.incisions_mm), np.vstack(after.levelled.incisions_mm)
        )


def test_a_long_operation_reports_its_progress_and_can_be_cancelled(case):
    fractions = []

    def listener(fraction, stage):
        fractions.append(fraction)
        if fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        predict(case, Plan("B", operation="mastectomy"), progress=listener)
    assert fractions == sorted(fractions)
    assert len(set(fractions)) > 5
