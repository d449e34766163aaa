import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr

from clinical.recurrence.indicators import Composer, correlations, read_indicators
from clinical.recurrence.regressors import best_constant, time_scores
from clinical.recurrence.survival import SurvivalTimes
from formats.errors import InputError


def test_correlations_agree_with_scipy_and_pass_over_missing_values():
    values, months = np.random.default_rng(0).integers(9, size=(2, 50)).astype(float)
    expected = {"pearson": pearsonr(values, months)[0], "spearman": spearmanr(values, months)[0]}
    assert correlations(np.append(values, np.nan), np.append(months, 3)) == pytest.approx(expected)


def test_an_indicator_is_the_weighted_mean_of_its_items(tmp_path):
    (tmp_path / "weights.csv").write_text("Indicator;Item;Weight\nimmune;CD4;1,5\nImmune;CD8;4,5\n")
    raw = np.array([[4.0, 8], [0, 4], [8, 0]])
    composer = Composer.fit(read_indicators(tmp_path / "weights.csv"), raw, np.arange(3.0))
    np.testing.assert_allclose(composer.transform(raw), [[7], [3], [2]])


@pytest.mark.parametrize("row", ["immune,CD4,11", "immune,,2", "leak,Months,5"])
def test_a_faulty_weight_or_an_outcome_as_item_is_refused(tmp_path, row):
    (tmp_path / "weights.csv").write_text(f"indicator,item,weight\n{row}\n")
    with pytest.raises(InputError, match="Row 2"):
        read_indicators(tmp_path / "weights.csv")


def test_screening_keeps_the_six_most_correlated_of_twelve():
    raw = np.random.default_rng(0).normal(size=(500, 12))
    composer = Composer.fit(
        {f"I{i}": {f"item{i}": 1} for i in range(12)}, raw, raw[:, ::2] @ [1, -1, 1, -1, 1, 1]
    )
    assert composer.names == [f"I{i}" for i in range(0, 12, 2)]


def test_the_constant_is_the_middle_of_the_fullest_year():
    assert best_constant(np.array([1.0, 30, 35, 42, 90, 91])) == 36


def test_hits_and_confusion_leave_out_the_women_whose_truth_is_unknown():
    follow_up = SurvivalTimes(np.array([10.0, 20, 70, 80, 30]), np.array([True, True, True, False, False]))
    scores = time_scores(follow_up, np.array([16.0, 65, 50, 90, 30]))
    assert scores["hit_rate"] == pytest.approx(1 / 3)
    assert scores["confusion_60_months"] == [[1, 1], [1, 1]]
