import numpy as np
import pytest

from clinical.cohorts import read_cohort
from clinical.recurrence import RecurrenceModel, Settings, evaluate, train
from clinical.recurrence.curves import Curves
from clinical.recurrence.model import SHIPPED
from clinical.recurrence.survival import SurvivalTimes
from formats.errors import InputError
from tests.clinical.simulated import monthly_hazard, women, write

SMALL = {"particles": 8, "iterations": 5, "trials": 1, "max_trees": 12}


def test_mclernons_figures_are_reproduced_and_the_default_beats_them(real_data):
    folder = real_data / "cohorts" / "rotterdam-gbsg"
    cohorts = read_cohort(folder / "rotterdam.csv"), read_cohort(folder / "gbsg.csv")
    models = evaluate(*cohorts, Settings(models=["mclernon"])).result["models"]
    assert models["mclernon"]["c_index_apparent"] == pytest.approx(0.682, abs=0.005)
    assert models["mclernon"]["c_index"] == pytest.approx(0.652, abs=0.005)
    assert 0.68 <= models["default"]["c_index"] < 0.71
    assert models["default"]["calibration"]["observed_over_expected"] == pytest.approx(1, abs=0.1)
    assert models["default"]["calibration_10_years"] is None


def test_shuffled_outcomes_score_one_half(tmp_path):
    table = women(1500)
    order = np.random.default_rng(0).permutation(1500)
    table |= {key: table[key][order] for key in ("relapse", "months")}
    settings = Settings(models=["linear", "forest-pso"], **SMALL)
    for scores in (
        evaluate(read_cohort(write(tmp_path / "t.csv", table)), None, settings).result["models"].values()
    ):
        assert scores["c_index"] == pytest.approx(0.5, abs=0.04)


def test_only_the_papers_protocol_lets_the_tested_women_steer_the_swarm(tmp_path):
    cohort, test = read_cohort(write(tmp_path / "a.csv", women(500))), women(500, seed=1)
    relapsed = (test["relapse"] == "yes") & (test["months"] >= 6) & (test["months"] <= 60)
    altered = test | {"months": np.where(relapsed, 66 - test["months"], test["months"]).round(2)}

    def errors_seen(table, protocol):
        settings = Settings(models=["forest-pso"], protocol=protocol, **SMALL)
        evaluation = evaluate(cohort, read_cohort(write(tmp_path / "b.csv", table)), settings)
        if protocol == "paper":
            assert 6 <= evaluation.timing.true_months.min() <= evaluation.timing.true_months.max() <= 60
        return evaluation.timing.searches["forest-pso"].objectives.tolist()

    assert errors_seen(test, "nested") == errors_seen(altered, "nested")
    assert errors_seen(test, "paper") != errors_seen(altered, "paper")


def test_the_interval_covers_the_true_curve_in_about_95_of_100_cohorts():
    truth, covered = np.exp(-np.array([60, 120]) * monthly_hazard(2, 3)), []
    for seed in range(400):
        table = women(1200, seed)
        raw = np.column_stack([table["grade"] - 1.0, table["nodes"]])
        follow_up = SurvivalTimes(table["months"], table["relapse"] == "yes")
        curves = Curves.fit(["grade", "nodes_positive"], raw, follow_up, "cox-spline")
        _, low, high = curves.relapse_free(np.array([[2.0, 2]]))[0][:, [60, 120]]
        covered.append((low < truth) & (truth < high))
    assert len(curves.periods) == 2
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.03)


def test_a_stored_model_answers_as_before_and_widens_for_a_missing_detail(tmp_path):
    trained = train(read_cohort(write(tmp_path / "t.csv", women(1500))), ["grade", "nodes_positive"])
    trained.save(tmp_path / "own.model")
    model = RecurrenceModel.load(tmp_path / "own.model")
    known, unknown = model.answer({"grade": 3, "nodes_positive": 2}).at(5), model.answer({"grade": 3}).at(5)
    assert known == trained.answer({"grade": 3, "nodes_positive": 2}).at(5)
    assert unknown.high - unknown.low > 2 * (known.high - known.low)


def test_no_figure_is_given_beyond_the_follow_up(tmp_path):
    table = women(400)
    table |= {
        "relapse": np.where(table["months"] > 80, "no", table["relapse"]),
        "months": table["months"].clip(0, 80),
    }
    answer = train(read_cohort(write(tmp_path / "t.csv", table))).answer({"grade": 2})
    assert answer.at(5) is not None
    assert answer.at(10) is None


def test_a_table_with_hardly_any_relapse_is_refused(tmp_path):
    table = women(100) | {"relapse": ["yes"] * 3 + ["no"] * 97}
    with pytest.raises(InputError, match="20 relapses"):
        train(read_cohort(write(tmp_path / "t.csv", table)))


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_curves_fall_with_time_nodes_and_size(name):
    model = RecurrenceModel.load(name)

    def curve(nodes, size):
        return model.answer({"age_years": 55, "grade": 2, "nodes_positive": nodes, "tumor_mm": size}).curve

    estimate, low, high = curve(0, 15)
    assert np.all((low <= estimate) & (estimate <= high))
    assert np.all(np.diff(curve(0, 15)) <= 0)
    assert estimate[60] > curve(0, 45)[0, 60] > curve(8, 45)[0, 60]
    assert model.answer({"age_years": 55, "tumor_mm": 300}).curve is None
