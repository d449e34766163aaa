"""Files that release 0.1.0 stored open whole, and show and answer what they did then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from clinical import microwave
from clinical.recurrence import RecurrenceModel
from clinical.treatment import TreatmentModel
from planner.case_file import load_consultation, save_consultation
from planner.source import read_source
from planner.study import Study
from regress.cohort import Cohort
from regress.models import load_model
from simulate.operation import SIMULATOR_VERSION
from tests.stored import readings
from viewer.reports.result_folder import result_folder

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


@pytest.mark.skipif(SIMULATOR_VERSION != 1, reason="the features come from the simulator")
@pytest.mark.parametrize("name", SHAPE_MODELS)
def test_with_its_own_simulator_a_shape_model_predicts_the_same_skin(name):
    found = readings.of_shape_prediction(
        load_model(FOLDER / name), next(iter(Cohort.open(FOLDER / "cohort")))
    )
    assert_holds(found, EXPECTED[f"{name} on the first case"])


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
