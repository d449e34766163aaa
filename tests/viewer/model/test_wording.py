from dataclasses import replace

import numpy as np
import pytest

from planner import Plan
from planner.change import Change
from planner.placement import place
from viewer.model import tables, view_sets, wording
from viewer.model.findings import Findings
from viewer.scenes.excision import tumor_layers


@pytest.fixture(scope="module")
def findings(kept_consultation):
    found = Findings.of(kept_consultation.current).after("measures")
    return replace(found, range_measures=(found.measures,) * 3)


def planned(findings, plan):
    """Placed but not simulated, which is enough for its words."""
    case, site = findings.outcome.case, findings.outcome.site
    changes = {case.side: Change.unsimulated(site, place(case, site, plan))}
    return replace(findings, outcome=replace(findings.outcome, plan=plan, changes=changes))


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        ({}, "A hollow", "illustration"),
        ({"from_nipple_mm": 10, "remove_nipple": True}, "including the nipple", "may move"),
        ({"operation": "round-block"}, "ring of skin", "including"),
        ({"operation": "flap"}, "space filled", "including"),
        ({"operation": "reduction"}, "smaller breast", "hollow"),
        ({"operation": "mastectomy"}, "including the nipple, and the chest closed flat", "may move"),
        ({"operation": "implant", "remove_nipple": False}, "keeping the nipple, and an implant", "%"),
    ],
)
def test_her_sentence_is_true_of_each_operation(findings, settings, said, unsaid):
    words = wording.for_patient(planned(findings, replace(findings.outcome.plan, **settings)))
    assert said in words and unsaid not in words


def test_the_hollow_leads_the_changes_and_stands_with_symmetry(findings):
    symmetry = view_sets.symmetry_views(findings)
    for table in (tables.change_table(findings), symmetry.table):
        assert [row[0] for row in table[1:3]] == ["Hollow", "Turned area"]
    assert "do not see a hollow" in symmetry.note


def test_a_mastectomy_without_a_tumor_has_no_hollow_place_or_nipple_shift(findings):
    flat = planned(findings, Plan("B", operation="mastectomy"))
    rows = {row[0]: row[1:] for row in tables.plans_table([findings, flat])}
    assert rows["Tumor"] == ["upper outer", "–"]
    assert (rows["Hollow"][1], rows["Nipple shift"][1]) == ("–", "removed")
    assert [row[0] for row in tables.change_table(flat)] == ["Change", "Volume change"]
    assert not tumor_layers(flat.outcome) and "not varied" in wording.range_basis(flat.outcome.plan)


def test_every_focus_is_drawn(findings):
    plan = replace(
        findings.outcome.plan, second_clock_hour=8, second_from_nipple_mm=40, second_diameter_mm=10
    )
    (layer,) = tumor_layers(planned(findings, plan).outcome)
    sizes_mm = [np.ptp(points[:, 2]) for points in np.split(layer.points_mm, 2)]
    assert sizes_mm == pytest.approx([18, 10])


def test_a_fade_draws_nothing_anew(findings, monkeypatch):
    monkeypatch.delattr(type(findings.body), "after")
    before, half, after = (view_sets.fading(findings, share).layers for share in (0, 0.5, 1))
    np.testing.assert_allclose(half[0].points_mm, (before[0].points_mm + after[0].points_mm) / 2)
    assert len(after) == 2
