from dataclasses import replace

import numpy as np
import pytest

from clinical import microwave
from clinical.microwave import Effort, MicrowaveScan, Rig, ScanStudy
from clinical.microwave.learning.detection import CLASSIFIERS, patterns
from clinical.microwave.learning.detection_study import monte_carlo
from clinical.microwave.learning.diagnosis import best_topology, nearest_first, topologies, vote_share
from clinical.microwave.learning.diagnosis_study import describe_study
from clinical.microwave.learning.model import shipped_path
from clinical.microwave.learning.nested import CrossValidation
from clinical.microwave.learning.splits import draw_training, make_folds
from clinical.microwave.learning.summary import opening, tables
from clinical.microwave.rigs import pair_rig, ring_rig
from clinical.microwave.simulator.fdtd import SIMULATOR_VERSION
from formats.errors import Cancelled, InputError

QUICK = Effort(trials=1, rounds=2, shuffles=4, jobs=1)


@pytest.fixture(scope="module")
def diagnosis(toy_diagnosis):
    return microwave.evaluate(toy_diagnosis, QUICK)


@pytest.fixture(scope="module")
def model(toy_diagnosis):
    return microwave.train(toy_diagnosis.subset(toy_diagnosis.women < 2), effort=QUICK)


def test_the_ring_has_the_papers_19_models():
    choices = {choice.name: choice.forests for choice in topologies(ring_rig())}
    assert len(choices) == 19
    assert choices["EA 180°"] == ((180,),)
    assert choices["MA 0–60°"] == ((0, 30, 60),)
    assert choices["EAC 0–60°"] == ((0,), (30,), (60,))
    assert best_topology(ring_rig()).name == "EAC 0–30°"


def test_a_tied_channel_gives_half_a_vote_and_an_unused_one_none():
    assert vote_share(np.array([0.9, 0.5, 0.1, 0.2, np.nan])) == 1.5 / 4


def test_the_nearest_channel_is_the_nearest_antennas_own():
    assert ring_rig().channels[nearest_first(ring_rig(), np.array([[0, 30.0, 0]]))[0, 0]].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("split", "apart"),
    [("scan", []), ("shape", ["shapes"]), ("woman", ["women"]), ("breast", ["shapes", "women"])],
)
def test_folds_test_each_scan_once_and_keep_their_groups_apart(toy_diagnosis, split, apart):
    folds = make_folds(toy_diagnosis, toy_diagnosis.positive, split, np.random.default_rng(0))
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(36))
    for fold in folds:
        for groups in (np.arange(36), *(getattr(toy_diagnosis, name) for name in apart)):
            assert not set(groups[fold.train]) & set(groups[fold.test])


def test_folds_by_shape_do_not_depend_on_the_labels(toy_diagnosis):
    rng = np.random.default_rng(0)
    shuffled = rng.permutation(np.arange(12) % 2 == 0)[toy_diagnosis.shapes]
    real, other = (
        make_folds(toy_diagnosis, labels, "shape", rng) for labels in (toy_diagnosis.positive, shuffled)
    )
    assert [fold.test.tolist() for fold in real] == [fold.test.tolist() for fold in other]


def test_a_rare_class_is_spread_over_the_folds(toy_diagnosis):
    rare = np.array([record.diameter_mm in (6, 7, 16) for record in toy_diagnosis.records])
    folds = make_folds(toy_diagnosis, rare, "shape", np.random.default_rng(0))
    assert [rare[fold.train].any() for fold in folds] == [True] * 5


def test_monte_carlo_draws_whole_women():
    women = np.arange(20).repeat(2)
    train = draw_training(women, women % 2 == 0, 0.3, np.random.default_rng(0))
    assert len(set(women[train])) == 6
    assert train.sum() == 12


def test_a_folds_tuning_and_threshold_never_see_its_test_scans(toy_diagnosis):
    features, topology = describe_study(toy_diagnosis, "FE"), best_topology(ring_rig())
    effort = replace(QUICK, trials=2)
    first = CrossValidation(toy_diagnosis, features, "FE", "shape", effort)
    fold = first.folds[0]
    blanked = features.copy()
    blanked[fold.test] = 0
    second = CrossValidation(toy_diagnosis, blanked, "FE", "shape", effort)
    np.testing.assert_array_equal(*(each.channel_scores(topology)[0, fold.train] for each in (first, second)))
    assert first.result(topology, "", None).thresholds[0] == second.result(topology, "", None).thresholds[0]


def test_the_diagnosis_study_finds_a_real_difference_under_every_split(diagnosis):
    results = diagnosis.part("splits")
    assert len({(r.model, r.split, r.snr_db) for r in results}) == 4 * 3 * 2
    assert min(result.auc for result in results) > 0.9
    assert {r.model for r in results if r.needs_position} == {"TW", "TW+FE"}
    default = diagnosis.as_json()["models"]["default"]
    assert (default["split"], default["snr_db"]) == ("shape", 40)
    assert default["auc_without_noise"] > 0.9


def test_the_diagnosis_study_covers_topology_gland_nearest_channels_and_features(diagnosis):
    assert len(diagnosis.part("topology")) == 3 * 19
    assert {result.variant for result in diagnosis.part("gland")} == {"5 % gland"}
    everything = next(r for r in diagnosis.part("topology") if (r.model, r.variant) == ("FE", "EAC 0–180°"))
    assert len(diagnosis.nearest["FE"]) == 78
    assert diagnosis.nearest["FE"][-1] == pytest.approx(everything.auc, abs=1e-4)
    assert sum(diagnosis.contributions["FE"].values()) == pytest.approx(1, abs=0.01)
    assert len(tables(diagnosis)) == 7


def test_shuffled_labels_score_about_a_half(diagnosis):
    by_shape = next(result for result in diagnosis.part("shuffled") if result.split == "shape")
    assert by_shape.auc == pytest.approx(0.5, abs=0.2)


def test_the_papers_split_scores_high_on_women_who_differ_in_nothing_but_identity(toy_detection):
    study = toy_detection(effect=0)
    rows = np.array([patterns(scan) for scan in study.scans])
    assert monte_carlo(study, rows, "SVM-Q", "signal", 0.4, Effort(jobs=1)).auc > 0.95
    assert monte_carlo(
        study, rows, "SVM-Q", "woman", 0.4, Effort(jobs=1), shuffled=True
    ).auc == pytest.approx(0.5, abs=0.1)


def test_the_detection_study_runs_every_classifier_and_survives_a_file(toy_detection, tmp_path):
    microwave.save_evaluation(tmp_path / "e", microwave.evaluate(toy_detection(effect=2), QUICK))
    evaluation = microwave.load_evaluation(tmp_path / "e")
    assert set(evaluation.headline) == {"default", *CLASSIFIERS}
    assert min(result.auc for result in evaluation.headline.values()) > 0.9
    # Two rounds, each with one decision for each of the ten women left out.
    assert np.sum(evaluation.headline["default"].confusion) == 20
    assert len(tables(evaluation)[-1].header) == 1 + 4
    assert "simulated" not in opening(evaluation)


def test_a_saved_model_diagnoses_a_breast_that_it_has_not_seen(model, toy_diagnosis, tmp_path):
    microwave.save_model(tmp_path / "own.model", model)
    loaded, new = microwave.load_model(tmp_path / "own.model"), toy_diagnosis.subset(toy_diagnosis.women == 2)
    assert [loaded.classify(scan).label for scan in new.scans] == [record.label for record in new.records]
    assert microwave.score_model(loaded, new) == pytest.approx((1, 1, 1))
    assert loaded.card.notice == "trained on measured scans"


@pytest.mark.parametrize("method", ["3nn", "MLP-BR", "default"])
def test_a_saved_detector_gives_the_same_votes(toy_detection, tmp_path, method):
    study = toy_detection(effect=2)
    fitted = microwave.train(study, method, QUICK)
    microwave.save_model(tmp_path / "m", fitted)
    verdict = microwave.load_model(tmp_path / "m").classify(study.scans[1])
    assert verdict.votes == pytest.approx(fitted.votes(study.scans[1]))
    assert verdict.label == "lesion"


def test_a_model_refuses_a_scan_unlike_its_own(model, toy_diagnosis):
    scan, rig = toy_diagnosis.scans[0], model.rig
    for other, cause in (
        (replace(scan, rig=ring_rig(65)), "5.0 mm off"),
        (replace(scan, rig=replace(rig, frequencies_hz=rig.frequencies_hz / 2)), "to 7.5 GHz, not"),
        (
            MicrowaveScan(Rig(rig.antennas_mm, rig.channels[1:], rig.frequencies_hz), scan.signals[1:]),
            "77 channels",
        ),
        (replace(scan, signals=scan.signals / 100), "calibration or unit"),
        (replace(scan, reference=scan.signals / 9), "reference run"),
    ):
        with pytest.raises(InputError, match=f"No verdict.*{cause}"):
            model.classify(other)


def test_a_model_neither_replaces_another_file_nor_loads_with_parts_missing(model, tmp_path):
    (tmp_path / "scans.csv").write_text("file,label,woman")
    with pytest.raises(InputError, match="not a microwave model"):
        microwave.save_model(tmp_path / "scans.csv", model)
    microwave.save_model(tmp_path / "m", replace(model, forests={}))
    with pytest.raises(InputError, match="damaged"):
        microwave.load_model(tmp_path / "m")


def test_studies_that_cannot_be_learnt_from_are_refused(toy_diagnosis):
    scans, records = toy_diagnosis.scans, toy_diagnosis.records
    with pytest.raises(InputError, match="3 tumors in each class"):
        microwave.train(toy_diagnosis.subset(np.arange(36) < 12))
    with pytest.raises(InputError, match="same signals"):
        ScanStudy([scans[0], scans[0]], records[:2])
    with pytest.raises(InputError, match="another rig"):
        ScanStudy([scans[0], replace(scans[1], rig=ring_rig(70))], records[:2])
    with pytest.raises(InputError, match="cannot use TW"):
        microwave.train(toy_diagnosis, "TW")


@pytest.mark.parametrize(("name", "rig"), [("ring", ring_rig()), ("pair", pair_rig())])
def test_shipped_models_belong_to_todays_simulator_and_say_that_they_are_simulated(name, rig):
    shipped = microwave.shipped_model(rig)
    assert shipped.card.simulator_version == SIMULATOR_VERSION
    assert not shipped.rig.differs(rig)
    assert "trained on simulated scans" in shipped.card.lines()[0]
    assert "trained on simulated scans" in opening(
        microwave.load_evaluation(shipped_path(name, "evaluation"))
    )


def test_training_can_be_stopped_between_the_folds_of_one_split(toy_diagnosis):
    asked = []

    def stop_at_the_second_fold(fraction, stage):
        asked.append(stage)
        if asked.count("Cross-validating by shape") > 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        microwave.train(toy_diagnosis, effort=Effort(trials=1, jobs=1), progress=stop_at_the_second_fold)
    assert asked[-1] == "Cross-validating by shape"
