import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn import metrics as sk
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from clinical.auc import auc
from clinical.microwave.learning import metrics
from clinical.microwave.learning.detection import decision_plane, fit_classifier
from clinical.microwave.learning.forest import Binned, ForestSettings
from clinical.microwave.learning.perceptron import determined_weights, jacobian, respond, train_perceptron
from clinical.microwave.learning.tuning import minimise
from formats.trees import Trees


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def disc(rng):
    """600 points in six dimensions; those outside a circle in the first two are positive."""
    rows = rng.normal(size=(600, 6))
    return rows, np.hypot(rows[:, 0], rows[:, 1]) > 1.2


def test_the_forest_is_as_good_as_scikit_learns_and_credits_the_same_features(disc, rng):
    rows, positive = disc
    ours = Binned(rows[:400], positive[:400], np.arange(400)).grow(ForestSettings(100, 0.34, 2), rng)
    theirs = RandomForestClassifier(max_features=2, min_samples_leaf=2, random_state=0, oob_score=True)
    theirs.fit(rows[:400], positive[:400])
    stored = Trees.from_arrays(ours.trees.to_arrays("f"), "f")
    assert np.abs(stored.predict(rows[400:])[:, 0] - theirs.predict_proba(rows[400:])[:, 1]).mean() < 0.04
    assert ours.contributions == pytest.approx(theirs.feature_importances_, abs=0.04)
    assert np.mean((ours.out_of_bag > 0.5) == positive[:400]) == pytest.approx(theirs.oob_score_, abs=0.03)


def test_bags_drawn_by_group_do_not_reward_recognising_the_group(rng):
    groups = np.arange(100).repeat(10)
    rows, positive = rng.normal(size=(100, 4))[groups] + rng.normal(0, 0.01, (1000, 4)), groups % 2 == 0
    by_row, by_group = (
        Binned(rows, positive, bags).grow(ForestSettings(40, 0.5, 1), rng)
        for bags in (np.arange(1000), groups)
    )
    assert auc(positive, by_row.out_of_bag) > 0.99
    assert auc(positive, by_group.out_of_bag) < 0.65


def test_the_bayesian_search_closes_in_on_a_minimum(rng):
    best = minimise(lambda point: np.sum((point - [0.3, 0.8]) ** 2), 2, 16, rng)
    assert best == pytest.approx([0.3, 0.8], abs=0.06)


@pytest.mark.parametrize("k", [1, 3, 5])
def test_nearest_neighbours_agree_with_scikit_learn(disc, rng, k):
    rows, positive = disc
    new = (rows[400:] - rows[:400].mean(axis=0)) / rows[:400].std(axis=0)
    expected = KNeighborsClassifier(k).fit(scale(rows[:400]), positive[:400]).predict_proba(new)[:, 1]
    assert fit_classifier(f"{k}NN", rows[:400], positive[:400], rng).score(rows[400:]) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(("name", "degree"), [("SVM-L", 1), ("SVM-Q", 2)])
def test_a_stored_svm_agrees_with_scikit_learn(disc, rng, name, degree):
    rows, positive = disc
    svm = SVC(kernel=lambda a, b: (1 + a @ b.T / 6) ** degree).fit(scale(rows), positive)
    expected = 1 / (1 + np.exp(-svm.decision_function(scale(rows))))
    assert fit_classifier(name, rows, positive, rng).score(rows) == pytest.approx(expected, abs=0.01)


def test_the_quadratic_boundary_of_a_disc_is_its_circle(disc):
    x, y, scores = decision_plane("SVM-Q", disc[0][:, :2], disc[1])
    assert np.mean((scores > 0.5) == (np.hypot(x, y[:, None]) > 1.2)) > 0.99


def test_the_perceptrons_jacobian_matches_finite_differences(rng):
    rows, weights = rng.normal(size=(5, 3)), rng.normal(size=4 * 5 + 1)
    assert jacobian(weights, rows) == pytest.approx(
        approx_fprime(weights, lambda w: respond(w, rows)), abs=1e-5
    )


@pytest.mark.parametrize("name", ["MLP-LM", "MLP-BR"])
def test_the_perceptron_learns_a_circle(disc, rng, name):
    rows, positive = disc[0][:, :2], disc[1]
    scores = fit_classifier(name, rows[:400], positive[:400], rng).score(rows[400:])
    assert np.mean((scores > 0.5) == positive[400:]) > 0.95


def test_bayesian_regularisation_recovers_a_noisy_trend_better(rng):
    rows = rng.normal(size=(360, 8))
    trend = 0.5 * np.tanh(rows[:, 0])
    targets = trend[:60] + rng.normal(0, 0.2, 60)
    plain, bayesian = (
        respond(train_perceptron(rows[:60], targets, flag, rng), rows[60:]) - trend[60:]
        for flag in (False, True)
    )
    assert bayesian.std() < 0.5 * plain.std()
    assert determined_weights(np.diag([1.0, 3, 0]), 1) == pytest.approx(1 / 2 + 3 / 4)


@given(st.integers(0, 9999))
def test_metrics_agree_with_scikit_learn_even_with_ties(seed):
    rng = np.random.default_rng(seed)
    positive = np.arange(40) % 3 == 0
    scores = (rng.random(40) + 0.3 * positive).round(1)
    called = scores > 0.6
    assert auc(positive, scores) == pytest.approx(sk.roc_auc_score(positive, scores))
    assert np.trapezoid(metrics.roc(positive, scores), dx=0.02) == pytest.approx(
        auc(positive, scores), abs=0.02
    )
    expected = {
        "accuracy": sk.accuracy_score(positive, called),
        "sensitivity": sk.recall_score(positive, called),
        "specificity": sk.recall_score(~positive, ~called),
        "ppv": sk.precision_score(positive, called),
        "npv": sk.precision_score(~positive, ~called),
        "mcc": sk.matthews_corrcoef(positive, called),
        "youden": sk.balanced_accuracy_score(positive, called, adjusted=True),
    }
    assert metrics.rates(metrics.confusion(positive, called)) == pytest.approx(expected, abs=1e-4)


def test_the_threshold_falls_between_the_classes():
    assert metrics.best_threshold(
        np.array([False, False, True, True]), np.array([0.1, 0.2, 0.4, 0.9])
    ) == pytest.approx(0.3)


def test_repeating_a_groups_scans_does_not_narrow_the_interval(rng):
    positive, scores, groups = np.arange(30) % 2 == 0, rng.random(30), np.arange(30)
    repeated = metrics.auc_interval(positive.repeat(5), scores.repeat(5), groups.repeat(5))
    assert repeated == pytest.approx(metrics.auc_interval(positive, scores, groups))
