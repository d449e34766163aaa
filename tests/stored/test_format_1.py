"""Files that release 0.1.0 stored open whole, and show and answer what they did then."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import pyvista as pv

from cli.main import main
from clinical import microwave
from clinical.recurrence import RecurrenceModel
from clinical.treatment import TreatmentModel
from planner import Plan, predict
from planner.case_file import load_consultation, save_consultation
from planner.source import read_source
from planner.study import Study
from planner.study_case import Inspection
from regress.cohort import Cohort
from regress.models import load_model
from simulate.operation import SIMULATOR_VERSION
from tests.stored import readings
from viewer.reports.result_folder import result_folder
from viewer.study.report import write_report

FOLDER = Path(__file__).parent / "format-1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
CASES = ("cloud.breastplan", "scan.breastplan", "mri.breastplan", "generic.breastplan")
SHAPE_MODELS = ("shape-default.model", "shape-paper.model")


def assert_holds(found, expected, where=""):
    """Every expected value is there, to the six decimals kept. A later release may add keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{where}/{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for number, value in enumerate(expected):
            assert_holds(found[number], value, f"{where}/{number}")
    else:
        assert found == pytest.approx(expected, abs=1e-5), where


@pytest.mark.parametrize("name", CASES)
def test_a_case_shows_what_it_stored_and_still_does_once_saved_again(name, tmp_path):
    consultation = load_consultation(FOLDER / name)
    assert_holds(readings.of_consultation(consultation), EXPECTED[name])
    save_consultation(consultation, tmp_path / name)
    assert_holds(readings.of_consultation(load_consultation(tmp_path / name)), EXPECTED[name])


@pytest.mark.parametrize("name", CASES)
def test_every_point_of_a_cases_prediction_is_the_stored_one(name):
    with np.load(FOLDER / name) as stored:
        shown = load_consultation(FOLDER / name).current.predicted.points_mm
        assert np.array_equal(shown, stored["current.predicted"])


def test_a_generic_body_keeps_its_shape_and_measurements():
    assert_holds(readings.of_body(read_source(FOLDER / "body.vtp")), EXPECTED["body.vtp"])


def test_a_cohort_keeps_its_breasts_excisions_and_displacements():
    assert_holds(readings.of_cohort(Cohort.open(FOLDER / "cohort")), EXPECTED["cohort"])


def test_a_study_finds_its_cohort_and_keeps_its_scores_and_answers():
    assert_holds(readings.of_study(Study.open(FOLDER / "study")), EXPECTED["study"])


@pytest.mark.parametrize("name", SHAPE_MODELS)
def test_a_shape_model_gives_the_same_answers_to_the_same_features(name):
    found = readings.of_shape_model(load_model(FOLDER / name), EXPECTED[name]["features"])
    assert_holds(found, EXPECTED[name])


@pytest.mark.parametrize("name", SHAPE_MODELS)
def test_for_an_old_shape_model_the_simulator_answers_and_says_why(name, cloud_cases):
    outcome = predict(cloud_cases["left"], Plan("B", "UOQ", percent=7.5), FOLDER / name)
    assert outcome.predicted_by == "simulator"
    assert "it was fitted to simulator 1, so train it again" in outcome.warnings[-1]


@pytest.mark.parametrize("name", CASES)
def test_an_old_case_writes_what_it_stored_even_when_asked_to_simulate(name, tmp_path):
    assert main(["predict", str(FOLDER / name), "--simulate", "--out", str(tmp_path)]) == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["simulator_version"] == 1
    assert any("simulator 1's" in warning for warning in summary["warnings"])
    assert_holds(summary, EXPECTED[name]["current"]["summary"])
    with np.load(FOLDER / name) as stored:
        np.testing.assert_allclose(
            pv.read(tmp_path / "predicted.vtp").points, stored["current.predicted"], atol=1e-4
        )


@pytest.mark.parametrize("name", CASES)
def test_a_changed_plan_uses_the_new_simulator_and_the_old_one_can_be_kept_beside_it(name, tmp_path):
    old = load_consultation(FOLDER / name)
    new = predict(old.case, replace(old.current.plan, months=6))
    assert new.summary()["simulator_version"] == SIMULATOR_VERSION > 1
    assert new.case.breast.volume_ml == pytest.approx(old.case.breast.volume_ml, rel=0.005)
    save_consultation(replace(old, current=new, kept=(old.current,)), tmp_path / name)
    back = load_consultation(tmp_path / name)
    assert_holds(readings.of_outcome(back.kept[0]), EXPECTED[name]["current"])
    assert np.array_equal(back.current.predicted.points_mm, new.predicted.points_mm)


def test_an_old_study_can_be_inspected_and_reported(tmp_path):
    for part in ("cohort", "study"):
        shutil.copytree(FOLDER / part, tmp_path / part)
    study = Study.open(tmp_path / "study")
    assert Inspection.of_study(study, 0).with_default_features().fields("heuristic")["p2p_mm"].max() > 0
    assert write_report(study).is_file()


def test_a_treatment_model_gives_the_same_shares():
    found = readings.of_treatment_model(TreatmentModel.load(FOLDER / "treatment.model"))
    assert_holds(found, EXPECTED["treatment.model"])


def test_a_recurrence_model_gives_the_same_estimates():
    found = readings.of_recurrence_model(RecurrenceModel.load(FOLDER / "recurrence.model"))
    assert_holds(found, EXPECTED["recurrence.model"])


@pytest.mark.parametrize("rig", ["ring", "pair"])
def test_a_microwave_scan_keeps_its_signals_and_gets_the_same_votes(rig):
    scan = microwave.read_microwave_scan(FOLDER / f"{rig}.npz")
    assert_holds(readings.of_scan(scan), EXPECTED[f"{rig}.npz"])
    model = microwave.load_model(FOLDER / f"{rig}.model")
    assert_holds(readings.of_microwave_model(model, scan), EXPECTED[f"{rig}.model"])


def test_a_microwave_evaluation_keeps_its_scores():
    found = readings.of_microwave_evaluation(microwave.load_evaluation(FOLDER / "pair.evaluation"))
    assert_holds(found, EXPECTED["pair.evaluation"])


def test_a_result_folder_is_known_by_its_summary_and_can_be_replaced(tmp_path):
    for name in ("pre.vtp", "predicted.vtp", "points.csv", "views.png", "report.pdf", "case.breastplan"):
        (tmp_path / name).touch()
    shutil.copyfile(FOLDER / "summary.json", tmp_path / "summary.json")
    with result_folder(tmp_path).writing() as scratch:
        (scratch / "report.pdf").write_text("new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("report.pdf", "new")]
