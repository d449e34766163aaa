import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, roc_auc_score

from clinical.encoding import Encoder
from clinical.extras import lacking
from clinical.treatment.classifiers import CANDIDATES, choose, fit_logistic
from clinical.treatment.learners import LEARNERS
from clinical.treatment.scores import HeldOutShares, score
from clinical.treatment.selection import METHODS, Selector
from clinical.treatment.shapley import shapley_values

NAMES = list("ABCDEFGH")


def guesses(seed, count=400):
    random = np.random.default_rng(seed)
    plans = random.integers(8, size=count)
    odds = np.exp(random.normal(size=(count, 8)) + np.eye(8)[plans])
    return HeldOutShares(plans, np.zeros(count), odds / odds.sum(axis=1, keepdims=True))


def test_logistic_regression_agrees_with_scikit_learn():
    held_out = guesses(0)
    inputs = np.log(held_out.shares[:, :3]) + 2
    expected = LogisticRegression(tol=1e-8, max_iter=1000).fit(inputs, held_out.plans).predict_proba(inputs)
    np.testing.assert_allclose(
        fit_logistic(inputs, held_out.plans, np.eye(8)).predict(inputs), expected, atol=1e-3
    )


def test_scores_agree_with_scikit_learn():
    held_out = guesses(1)
    scores, likeliest = score([held_out], NAMES), held_out.shares.argmax(axis=1)
    assert scores["auc"] == pytest.approx(roc_auc_score(held_out.plans, held_out.shares, multi_class="ovr"))
    assert scores["confusion"] == confusion_matrix(held_out.plans, likeliest).tolist()
    ours = [[plan[measure] for plan in scores["plans"].values()] for measure in ("precision", "recall", "f1")]
    np.testing.assert_allclose(ours, precision_recall_fscore_support(held_out.plans, likeliest)[:3])


def test_the_auc_interval_is_as_wide_as_the_spread_between_samples():
    scores = [score([guesses(seed)], NAMES) for seed in range(150)]
    claimed = np.mean([np.ptp(each["auc_interval"]) for each in scores]) / 3.92
    assert claimed == pytest.approx(np.std([each["auc"] for each in scores]), rel=0.15)


def test_calibration_error_is_the_gap_between_claimed_and_observed_shares():
    shares = np.tile([0.9, 0.1, 0, 0, 0, 0, 0, 0], (100, 1))
    scores = score([HeldOutShares(np.arange(100) % 2, np.zeros(100), shares)], NAMES)
    assert scores["calibration"]["error"] == pytest.approx(2 * 0.4 / 8)


@pytest.mark.parametrize("count", [4, 12])
def test_shapley_values_split_a_product_evenly_and_give_a_term_to_its_owner(count):
    def predict(rows):
        known = np.nan_to_num(rows)
        return (known[:, 0] * known[:, 1] + 5 * known[:, 2])[:, None]

    values = shapley_values(predict, np.arange(2.0, 2 + count)[None])
    np.testing.assert_allclose(values[0, :, 0], [3, 3, 20] + [0] * (count - 3), atol=1e-12)


def test_the_forest_is_chosen_where_only_it_can_follow_the_rule_and_keeps_the_plans_numbers():
    raw = np.random.default_rng(0).uniform(20, 80, (500, 2))
    plans = np.where((raw[:, 0] > 50) == (raw[:, 1] > 50), 6, 3)
    encoder = Encoder.fit(("age_years", "tumor_mm"), raw)
    inputs = encoder.inputs(raw)
    assert choose(encoder, inputs, plans, seed=0) == "forest"
    shares = CANDIDATES["forest"].fit(encoder, inputs, plans, 0).predict(encoder.with_splines(inputs))
    assert np.mean(shares.argmax(axis=1) == plans) > 0.9


def two_details_decide(count=400):
    inputs = np.random.default_rng(0).normal(size=(count, 5))
    return inputs, 4 * (inputs[:, 1] > 0) + (inputs[:, 3] > 0)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("mask", [5, 4])
def test_shap_values_and_importances_point_to_the_deciding_detail(name, mask):
    if why := lacking(LEARNERS[name].library) or lacking("shap"):
        pytest.skip(why)
    inputs, plans = two_details_decide()
    fitted = LEARNERS[name].fit(inputs, plans & mask, seed=0)
    values = fitted.shap_values(inputs[:50])
    assert fitted.importances().argmax() in (1, 3)
    assert np.corrcoef(values[:, 1, 4], inputs[:50, 1] > 0)[0, 1] > 0.7
    assert not values[:, :, 7].any()


@pytest.mark.parametrize("method", METHODS)
def test_selection_drops_the_noise_and_keeps_what_decides(method):
    if "shap" in method and (why := lacking("shap")):
        pytest.skip(why)
    inputs, plans = two_details_decide(800)
    choice = Selector(LEARNERS["tree"], inputs, np.arange(5), plans, seed=0).select(method)
    assert choice.kept == (1, 3)
