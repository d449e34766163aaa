import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinical.cohorts import read_cohort
from clinical.recurrence.cox import Cox
from clinical.recurrence.patients import follow_up_of
from clinical.recurrence.survival import SurvivalTimes, calibration, concordance, kaplan_meier


def exponential(seed, count=300):
    """The hazard is 0.01 exp(0.7 x) a month."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 1))
    event_months, last_visit = (
        random.exponential(100 * np.exp(-0.7 * x[:, 0])),
        random.uniform(20, 150, count),
    )
    return x, SurvivalTimes(np.minimum(event_months, last_visit), event_months < last_visit)


def test_cox_concordance_and_kaplan_meier_agree_with_statsmodels_and_lifelines_on_gbsg(real_data):
    cohort = read_cohort(real_data / "cohorts" / "rotterdam-gbsg" / "gbsg.csv")
    follow_up = follow_up_of(cohort)
    fit = Cox.fit(cohort.matrix(["age_years", "tumor_mm", "nodes_positive"]), follow_up, np.array([60]), 0)
    np.testing.assert_allclose(fit.coefficients, [-0.0041101, 0.0067938, 0.0536574], atol=1e-6)
    np.testing.assert_allclose(np.sqrt(np.diag(fit.covariance)), [0.005891, 0.0038065, 0.0074368], atol=1e-6)
    assert concordance(follow_up, cohort.column("nodes_positive"))[0] == pytest.approx(0.6452447, abs=1e-6)
    assert kaplan_meier(follow_up, 60) == pytest.approx(0.4916449, abs=1e-6)


def test_hazards_are_unbiased_and_their_variances_match_the_spread_between_cohorts():
    woman, hazards, variances, indices = np.array([[1.5]]), [], [], []
    for seed in range(200):
        x, follow_up = exponential(seed)
        fit = Cox.fit(x, follow_up, np.array([60]), 0)
        hazards.append(fit.hazard(woman).item())
        variances.append(fit.hazard_variance(woman).item())
        indices.append(concordance(follow_up, x[:, 0]))
    assert np.mean(hazards) == pytest.approx(0.6 * np.exp(1.05), rel=0.03)
    assert np.sqrt(np.mean(variances)) == pytest.approx(np.std(hazards), rel=0.15)
    assert np.mean(indices, axis=0)[1] == pytest.approx(np.std(indices, axis=0)[0], rel=0.15)


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(0, 3)), min_size=1, max_size=12))
def test_concordance_counts_the_pairs_as_harrell_defines_them(women):
    pairs = [
        (np.sign(first[2] - second[2]) + 1) / 2
        for first, second in itertools.permutations(women, 2)
        if first[1] and (first[0] < second[0] or (first[0] == second[0] and not second[1]))
    ]
    months, event, risk = map(np.array, zip(*women, strict=True))
    assert concordance(SurvivalTimes(months, event), risk)[0] == pytest.approx(np.mean(pairs or [0.5]))


def test_halving_the_true_risks_doubles_observed_over_expected():
    x, follow_up = exponential(0, 5000)
    risk = 1 - np.exp(-0.6 * np.exp(0.7 * x[:, 0]))
    assert calibration(follow_up, risk / 2, 60)["observed_over_expected"] == pytest.approx(2, rel=0.05)
