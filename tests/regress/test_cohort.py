import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from formats.errors import Cancelled, InputError
from regress.cohort import Cohort, breast_file
from regress.design import Subject, draws, generated_subjects
from regress.simulation import CohortSettings, simulate_cohort
from simulate.body.tissue import Tissue


def test_the_papers_design_has_288_cases_on_three_left_and_three_right_breasts():
    rng = np.random.default_rng(0)
    assert Counter(subject.side for subject in generated_subjects("paper", 6, rng)) == {"left": 3, "right": 3}
    cases = draws("paper", 0, rng)
    assert len(set(cases)) == len(cases) == 4 * 4 * 3
    assert {case.percent for case in cases} == {5, 7.5, 10}


@pytest.mark.parametrize(("density", "glandular"), {"A": 0.1, "B": 0.35, "C": 0.6, "D": 0.85}.items())
def test_each_density_mixes_glandular_tissue_and_fat_as_table_2_does(density, glandular):
    tissue = Tissue(density)
    c1_pa, mass_kg_m3 = glandular * np.array([120, 1020]) + (1 - glandular) * np.array([80, 910])
    assert tissue.material.shear_pa == pytest.approx(2 * c1_pa)
    assert tissue.weight_pa_mm("upright") == pytest.approx((0, 0, -9.81e-3 * mass_kg_m3))


def test_the_wide_design_spans_what_users_bring():
    rng = np.random.default_rng(0)
    subjects, cases = generated_subjects("wide", 300, rng), draws("wide", 1000, rng)
    assert {subject.pose for subject in subjects} == {"prone", "upright", "supine"}
    for values, (low, high) in (
        ([subject.volume_ml for subject in subjects], (150, 2000)),
        ([case.percent for case in cases], (1, 25)),
        ([case.months for case in cases], (0, 24)),
    ):
        assert low <= min(values) < low + 0.03 * high and 0.97 * high < max(values) <= high
    assert {case.quadrant for case in cases} == {None, "UOQ", "UIQ", "LOQ", "LIQ"}


def test_a_limited_cohort_is_spread_over_patients_and_opens_again(small_cohort):
    assert Cohort.open(small_cohort.folder) == small_cohort
    assert list(Counter(record.patient for record in small_cohort.records).values()) == [4, 4, 4]
    for case in small_cohort:
        assert case.excision.percent == pytest.approx(case.record.percent, abs=0.01)
        assert np.abs(case.displacement_mm).max() > 3


def test_a_cohort_with_a_lost_and_a_damaged_breast_resumes_on_a_cluster(small_cohort, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    folder = shutil.copytree(small_cohort.folder, tmp_path / "cohort")
    breast_file(folder, 0).unlink()
    breast_file(folder, 2).write_bytes(b"cut off")
    replace(small_cohort, folder=folder).save_index(complete=False)
    kept = breast_file(folder, 1).stat().st_mtime_ns
    with pytest.raises(InputError, match="unfinished"):
        Cohort.open(folder)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path / "workers")}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        # The workers were started elsewhere, so this relative path means nothing to them.
        monkeypatch.chdir(tmp_path)
        resumed = simulate_cohort(
            folder.relative_to(tmp_path), CohortSettings(limit=12), None, cluster.scheduler_address
        )
    assert breast_file(folder, 1).stat().st_mtime_ns == kept
    for again, first in zip(resumed, small_cohort, strict=True):
        np.testing.assert_allclose(again.displacement_mm, first.displacement_mm, atol=0.05)


def test_a_folder_with_another_cohort_is_left_alone(small_cohort):
    with pytest.raises(InputError, match="other settings"):
        simulate_cohort(small_cohort.folder, CohortSettings(limit=12, seed=1))


def test_a_breast_that_fails_is_listed_case_by_case_and_tried_again(tmp_path):
    flat = Subject(
        "flat", "one", "left", "prone", points_mm=np.random.default_rng(0).normal(size=(500, 3)) * [50, 0, 50]
    )
    cohort = simulate_cohort(tmp_path, CohortSettings("wide", plans=3), [flat])
    assert not cohort.records
    assert [("flat" in failure.reason, failure.breast) for failure in cohort.failures] == [(True, "flat")] * 3
    fractions = []
    simulate_cohort(tmp_path, CohortSettings("wide", plans=3), [flat], None, lambda f, _: fractions.append(f))
    assert fractions[0] == 0


def test_a_cohort_can_be_cancelled(tmp_path):
    def cancel(fraction, stage):
        raise Cancelled

    with pytest.raises(Cancelled):
        simulate_cohort(tmp_path, CohortSettings(), progress=cancel)
    assert not breast_file(tmp_path, 0).exists()


def test_breasts_whose_index_is_gone_do_not_join_a_new_cohort(small_cohort, tmp_path):
    shutil.copytree(small_cohort.folder / "breasts", tmp_path / "breasts")
    with pytest.raises(InputError, match="index is gone"):
        simulate_cohort(tmp_path, CohortSettings(limit=12, seed=1))


def test_breasts_that_would_share_a_file_name_are_numbered(tmp_path):
    subjects = [Subject(name, name, "left", "prone", points_mm=np.eye(3)) for name in ("a.b", "A/B")]
    cohort = simulate_cohort(tmp_path, CohortSettings(limit=2), subjects)
    assert [failure.breast for failure in cohort.failures] == ["1-a.b", "2-A/B"]


@pytest.mark.parametrize("settings", [{"design": "Paper"}, {"shapes": 10**6}, {"plans": 0}])
def test_settings_past_their_limits_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        CohortSettings(**settings)
