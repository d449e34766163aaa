import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinical.recurrence.forest_grid import MAX_DEPTH, ForestGrid, forest
from clinical.recurrence.swarm import dominates, non_dominated, random_search, swarm
from clinical.recurrence.tuning import SEARCHES, SwarmBudget, study_indicators, tune
from clinical.splits import Split


def zdt1(positions):
    """Zitzler, Deb and Thiele's first problem. Its front is f2 = 1 - sqrt(f1)."""
    g = 1 + 9 * positions[:, 1:].mean(axis=1)
    return np.column_stack([positions[:, 0], g * (1 - np.sqrt(positions[:, 0] / g))])


@pytest.mark.parametrize("seed", range(3))
def test_the_swarm_covers_a_known_front_that_random_search_misses(seed):
    bounds = np.array([np.zeros(5), np.ones(5)])
    true = np.column_stack([np.linspace(0, 1, 100), 1 - np.sqrt(np.linspace(0, 1, 100))])

    def distance(search):
        return (
            np.linalg.norm(true[:, None] - search(zdt1, bounds, 50, 100, seed).objectives, axis=2)
            .min(axis=1)
            .mean()
        )

    assert distance(swarm) < 0.02
    assert distance(random_search) > 0.1


def test_the_plain_swarm_finds_the_bottom_of_a_bowl_within_its_budget():
    evaluated = []

    def bowl(positions):
        evaluated.append(len(positions))
        return ((positions - [3, -2]) ** 2).sum(axis=1, keepdims=True)

    search = swarm(bowl, np.array([[-10.0, -10], [10, 10]]), 20, 40, seed=0)
    np.testing.assert_allclose(search.positions, [[3, -2]], atol=1e-3)
    assert sum(evaluated) == 800


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=20))
def test_the_front_holds_each_undominated_point_once(points):
    objectives = np.array(points)
    expected = {point for point in points if not dominates(objectives, np.array(point)).any()}
    assert sorted(map(tuple, objectives[non_dominated(objectives)].tolist())) == sorted(expected)


@pytest.mark.parametrize(("trees", "depth"), [(10, 1), (13, 3), (20, MAX_DEPTH)])
def test_a_look_up_equals_fitting_that_forest(trees, depth):
    random = np.random.default_rng(0)
    inputs = random.random((200, 1))
    months = 40 * inputs[:, 0] + random.normal(0, 5, 200)
    split = Split(np.arange(150), np.arange(150, 200))
    grid = ForestGrid.fit(inputs, months, [split], np.abs, 20, seed=0)
    fitted = forest(trees, depth, 0).fit(inputs[:150], months[:150])
    expected = [
        np.abs(fitted.predict(inputs[150:]) - months[150:]).mean(),
        sum(t.tree_.node_count for t in fitted),
    ]
    np.testing.assert_allclose(grid.at(np.array([[trees, depth]]))[0], expected)


def valley(best_depth, steepness=1.0):
    trees, depths = np.mgrid[1:201, 1 : MAX_DEPTH + 1]
    return ForestGrid(10 + steepness * np.abs(depths - best_depth) + 1 / trees, trees * depths)


@pytest.mark.parametrize("name", SEARCHES)
def test_each_search_finds_the_best_depth_and_only_the_front_trades_trees_for_error(name):
    (trees, depth), _ = tune(valley(6), name, SwarmBudget(trials=2), seed=0)
    assert depth == 6
    assert trees < 30 if name == "forest-mopso" else trees > 150


def test_indicators_are_ranked_by_gain_and_solutions_must_beat_the_start_on_all():
    study = study_indicators([valley(4, 0.1), valley(18)], ["flat", "steep"], SwarmBudget(), seed=0)
    assert [each["indicator"] for each in study["ranking"]] == ["steep", "flat"]
    assert study["ranking"][0]["gain"] == pytest.approx(2 / 12, abs=0.01)
    assert {each["depth"] for each in study["better_on_all"]} >= {17, 18}
    assert min(each["depth"] for each in study["better_on_all"]) >= 16
