import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from formats.errors import InputError
from planner import Plan, predict
from planner.case_file import CASE_FORMAT, Consultation, load_consultation, save_consultation
from planner.change import OutcomeRange
from planner.follow_up import ON_BREAST, FollowUp
from simulate.healing import Healing
from simulate.physics import Physics


def test_everything_comes_back_from_a_save(kept_consultation, tmp_path):
    outcome = kept_consultation.current
    later = FollowUp(outcome.levelled.after, 0.4, ON_BREAST)
    save_consultation(
        replace(kept_consultation, kept=(outcome,), follow_up=later, label="=1+1"), tmp_path / "c"
    )
    back = load_consultation(tmp_path / "c")
    assert (back.label, back.follow_up.residual_mm, back.follow_up.aligned_on) == ("=1+1", 0.4, ON_BREAST)
    for each in (back.current, *back.kept):
        assert each.plan == outcome.plan
        assert each.excision.volume_ml == outcome.excision.volume_ml
        assert np.array_equal(each.levelled.after.points_mm, outcome.levelled.after.points_mm)
    assert np.array_equal(back.case.chest.points_mm, outcome.case.chest.points_mm)


def test_changed_physics_is_saved_and_the_forest_steps_aside_for_it(cloud_cases, tmp_path):
    physics = Physics(skin_young_pa=20_000, healing=Healing(end_volume=0.5))
    outcome = predict(replace(cloud_cases["left"], physics=physics, sites={}), Plan("B", "UOQ", percent=7.5))
    assert outcome.predicted_by == "simulator"
    save_consultation(Consultation(outcome.case, outcome), tmp_path / "c")
    back = load_consultation(tmp_path / "c")
    assert back.case.physics == physics
    again = predict(back.case, outcome.plan)
    np.testing.assert_allclose(again.predicted.points_mm, outcome.predicted.points_mm, atol=0.02)


def test_a_case_shows_the_excision_and_the_range_that_it_stored(kept_consultation, tmp_path):
    outcome = kept_consultation.current
    placement = outcome.levelled.placement
    wider = (placement.excision.specimens[0].widened(12),)
    odd = replace(placement.excision, specimens=wider, percent=14.0, shares=placement.excision.shares[::-1])
    span = OutcomeRange(outcome.site.prepared.poses_mm["upright"], outcome.levelled.simulated_nodes_mm)
    outcome = outcome.with_change(placement=replace(placement, excision=odd), range=span)
    save_consultation(replace(kept_consultation, current=outcome), tmp_path / "c")
    back = load_consultation(tmp_path / "c").current
    assert (back.summary()["cylinder_radius_mm"], back.summary()["excised_percent"]) == (31, 14)
    assert np.array_equal(back.excision.shares, odd.shares)
    assert back.summary()["range"]["milder"]["nipple_shift_mm"] == 0


def test_a_newer_file_is_refused_by_name(kept_case_path, tmp_path):
    archive = CASE_FORMAT.read(kept_case_path)
    replace(CASE_FORMAT, version=99).write(tmp_path / "next.breastplan", archive.header, {})
    with pytest.raises(
        InputError, match=r"next\.breastplan was saved by a newer breastplan \(case format 99"
    ):
        load_consultation(tmp_path / "next.breastplan")


@pytest.mark.parametrize("damage", [{"kind": "x"}, {"markup": None}, {"current": {"plan": {}}}, {"kept": 3}])
def test_a_damaged_header_is_refused(kept_case_path, tmp_path, damage):
    with zipfile.ZipFile(kept_case_path) as source, zipfile.ZipFile(tmp_path / "c", "w") as copy:
        for name in source.namelist():
            data = source.read(name)
            if name.endswith(".json"):
                envelope = json.loads(data)
                data = json.dumps(envelope | {"header": envelope["header"] | damage})
            copy.writestr(name, data)
    with pytest.raises(InputError, match="damaged"):
        load_consultation(tmp_path / "c")


def test_a_full_disk_leaves_the_old_file_whole(kept_consultation, tmp_path, monkeypatch):
    path: Path = tmp_path / "case.breastplan"
    path.write_bytes(b"the old case")

    def no_space(*_, **__):
        # A kill at this moment would find the old file untouched too.
        assert path.read_bytes() == b"the old case"
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", no_space)
    with pytest.raises(InputError, match="No space left"):
        save_consultation(kept_consultation, path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"the old case"
