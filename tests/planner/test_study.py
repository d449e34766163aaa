import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import pyvista as pv
from matplotlib.figure import Figure
from scipy.spatial import KDTree
from sklearn.dummy import DummyRegressor

from cli.main import main
from formats.errors import Cancelled, InputError
from formats.surfaces import write_surface
from planner.study import Study, evaluate
from planner.study_case import Inspection, export_cases
from regress.evaluation.budget import Budget
from regress.evaluation.entrants import USUAL_MODELS, own_regressor, own_surfaces
from regress.evaluation.scores import Answer, score_case
from regress.models import save_model, train
from viewer.study.plots import draw_by_wound
from viewer.study.report import write_report

TINY = Budget(1500, 1, (0.5, 1), 1, 5, 5, 1)


@pytest.fixture(scope="module")
def study(small_cohort, tmp_path_factory):
    return evaluate(small_cohort, USUAL_MODELS, tmp_path_factory.mktemp("study"), TINY)


def skin_moves(case):
    return case.displacement_mm[case.site.prepared.breast.skin_nodes]


def test_no_change_scores_the_simulators_own_displacement_on_visible_skin(study, small_cohort):
    lengths = [np.linalg.norm(skin_moves(case), axis=1) for case in small_cohort]
    scores = study.summary()["models"]["no-change"]
    assert scores["p2p_mean_mm"] == pytest.approx(np.mean([each.mean() for each in lengths]))
    assert scores["p2p_max_mm"] == pytest.approx(np.mean([each.max() for each in lengths]))
    assert scores["p2p_worst_mm"] == pytest.approx(max(each.max() for each in lengths))
    assert scores["whole_surface"]["p2p_mean_mm"] < scores["p2p_mean_mm"]
    assert scores["ratio_to_no_change"] == 1


def test_a_case_is_scored_in_each_direction_with_its_coverage_and_flips(study):
    case = study.case(0)
    pre, truth = case.site.prepared.skin(), skin_moves(case)
    scores = score_case(case, Answer(truth + np.array([0, 3, 4]), None, np.full(len(truth), 5.1)))
    assert (scores["p2p_mean_mm"], scores["p2p_sd_mm"]) == pytest.approx((5, 0), abs=1e-5)
    simulated = pre.points_mm + truth
    nearest = KDTree(simulated).query(simulated + np.array([0, 3, 4]))[0]
    assert scores["global_predicted_to_simulated_mean_mm"] == pytest.approx(nearest.mean(), abs=1e-5)
    assert scores["interval_coverage"] == 1
    assert scores["error_sum_by_wound"] == pytest.approx(5 * scores["points_by_wound"], rel=1e-5)
    assert score_case(case, Answer(truth, None, np.full(len(truth), -1.0)))["interval_coverage"] == 0
    assert score_case(case, Answer(0 * truth))["flipped_triangles"] == 0
    assert score_case(case, Answer(pre.points_mm * [-2, 0, 0]))["flipped_triangles"] > len(pre.triangles) / 3


def test_every_model_is_scored_and_the_default_beats_the_papers_forest(study):
    models = study.summary()["models"]
    assert tuple(models) == USUAL_MODELS
    assert models["default"]["p2p_mean_mm"] < models["forest"]["p2p_mean_mm"] / 2
    assert models["forest"]["hausdorff_objective"]["p2p_mean_mm"] > 0
    assert models["forest"]["interval_coverage"] is None


def test_the_report_stands_alone_beside_the_papers_tables(study):
    page = write_report(study).read_text(encoding="utf-8")
    assert {f"table{number:02}.csv" for number in range(5, 16)} <= {
        path.name for path in study.folder.iterdir()
    }
    table = pd.read_csv(study.folder / "table05.csv", index_col="model")
    assert table["published mean"].tolist() == [1.052, 1.146, 2.206]
    assert table.loc["forest", "mean"] == pytest.approx(study.errors_mm("forest").mean(), abs=1e-4)
    assert page.count("<img") == page.count('src="data:image/png') >= 14
    assert not any(mark in page for mark in ("<script", "<link", "://"))
    assert "not real surgical outcomes" in page


def test_an_own_regressor_never_sees_the_patient_that_it_is_scored_on(small_cohort, tmp_path):
    class Memory:
        def fit(self, features, target):
            self.seen = {row.tobytes() for row in features[:, :3]}

        def predict(self, features):
            return np.array([1000.0 * (row.tobytes() in self.seen) for row in features[:, :3]])

    still = own_regressor("=still", DummyRegressor(strategy="constant", constant=[0, 0, 0]), joint=True)
    study = evaluate(small_cohort, [own_regressor("memory", Memory()), still], tmp_path, TINY)
    for name in ("memory", "=still"):
        np.testing.assert_array_equal(study.errors_mm(name), study.errors_mm("no-change"))


def test_an_own_model_needs_a_free_name_and_finite_answers(small_cohort, tmp_path):
    class Lost(DummyRegressor):
        def predict(self, features):
            return np.full(len(features), np.nan)

    with pytest.raises(InputError, match="is taken"):
        evaluate(small_cohort, [own_regressor("forest", DummyRegressor())], tmp_path, TINY)
    with pytest.raises(InputError, match="no finite"):
        evaluate(small_cohort, [own_regressor("lost", Lost())], tmp_path, TINY)
    assert not list(tmp_path.iterdir())


def test_a_folder_of_surfaces_is_scored_by_the_same_measures(study, small_cohort, tmp_path):
    export_cases(study, tmp_path / "cases")
    folds = pd.read_csv(tmp_path / "cases" / "folds.csv")
    assert folds.groupby("patient")["fold"].unique().map(list).tolist() == [[1], [2], [3]]
    for name in folds["case"]:
        skin = pv.read(tmp_path / "cases" / f"{name}.vtp")
        write_surface(
            tmp_path / f"{name}.vtp", skin.points + 0.75 * skin["simulated_move_mm"], skin.regular_faces
        )
    scored = evaluate(small_cohort, [own_surfaces("mine", tmp_path, small_cohort)], tmp_path / "out")
    assert scored.scores("mine")["ratio_to_no_change"] == pytest.approx(0.25, abs=1e-5)

    first = tmp_path / f"{folds['case'][0]}.vtp"
    np.savetxt(first.with_suffix(".xyz"), pv.read(first).points)
    with pytest.raises(InputError, match="holds both"):
        own_surfaces("mine", tmp_path, small_cohort)
    first.unlink()
    with pytest.raises(InputError, match="do not correspond"):
        evaluate(small_cohort, [own_surfaces("mine", tmp_path, small_cohort)], tmp_path / "out")
    first.with_suffix(".xyz").unlink()
    with pytest.raises(InputError, match="lacks 1 of the 12"):
        own_surfaces("mine", tmp_path, small_cohort)


def test_odd_names_stay_text_in_files_tables_plots_and_the_report(small_cohort, tmp_path):
    names = ["=1+1", "../<b>$x^$</b>", "CON.a&b山"]
    records = tuple(
        replace(r, breast=n, patient=n) for r, n in zip(small_cohort.records[::4], names, strict=True)
    )
    own = own_regressor("_<i>$y^$田", DummyRegressor())
    study = evaluate(replace(small_cohort, records=records), [own], tmp_path / "out", TINY)
    page = write_report(study).read_text(encoding="utf-8")
    assert "<i>" not in page and "<b>" not in page and "_&lt;i&gt;" in page
    assert pd.read_csv(tmp_path / "out" / "cases.csv")["patient"].tolist() == ["'=1+1", *names[1:]]
    draw_by_wound(figure := Figure(), study, study.models)
    assert len(figure.axes[0].get_legend().texts) == 2
    export_cases(study, tmp_path / "cases")
    files = sorted(path.name for path in (tmp_path / "cases").glob("*.vtp"))
    assert files == ["=1+1-01.vtp", "CON_a&b山-01.vtp", "____b_$x_$__b_-01.vtp"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cases", "out"]


def test_each_case_of_a_large_study_reads_back_its_own_answer(study, tmp_path):
    result = study.results["forest"]
    result.write(tmp_path, study.cohort, {case: np.full((2, 5), case, "f4") for case in range(450)[::-1]})
    for case in (0, 199, 200, 449):
        assert result.answer(tmp_path, case, 2).displacement_mm[0, 0] == case


def test_evaluations_add_up_and_a_cancelled_one_changes_nothing(small_cohort, tmp_path):
    def cancel(fraction, stage):
        if fraction > 0.5:
            raise Cancelled

    evaluate(small_cohort, ["heuristic"], tmp_path, TINY)
    with pytest.raises(Cancelled):
        evaluate(small_cohort, ["multi-output"], tmp_path, TINY, cancel)
    evaluate(small_cohort, [], tmp_path)
    assert Study.open(tmp_path).models == ["no-change", "heuristic"]
    assert not Study.of(replace(small_cohort, records=small_cohort.records[1:]), tmp_path).results


def test_two_patients_are_enough_and_one_is_refused(small_cohort, tmp_path):
    two = replace(small_cohort, records=small_cohort.records[3:5])
    study = evaluate(two, ["weighted-forest", "default"], tmp_path, TINY)
    assert "too few to tune" in study.scores("weighted-forest")["notes"][0]
    assert json.loads(json.dumps(study.summary(), allow_nan=False))["patients"] == 2
    with pytest.raises(InputError, match="at least two patients"):
        evaluate(replace(small_cohort, records=small_cohort.records[:2]), ["forest"], tmp_path, TINY)


def test_the_command_scores_a_stored_model_and_warns_of_its_own_training_cases(
    small_cohort, tmp_path, capsys
):
    cohort = replace(
        small_cohort,
        folder=shutil.copytree(small_cohort.folder, tmp_path / "c"),
        records=small_cohort.records[:2],
    )
    cohort.save_index(complete=True)
    save_model(train(cohort), tmp_path / "mine.model")
    command = ["study", "evaluate", str(cohort.folder), "--json"]
    assert main([*command, "--fitted", str(tmp_path / "mine.model")]) == 0
    models = json.loads(capsys.readouterr().out)["models"]
    assert list(models) == ["no-change", "mine.model"]
    assert "too low" in models["mine.model"]["notes"][0]
    assert main([*command, "--paired"]) == 2
    for out in ("c/cohort.index", "c"):
        assert main(["study", "train", str(cohort.folder), "--out", str(tmp_path / out)]) == 2
    assert "%" not in capsys.readouterr().err.rpartition("--paired")[2]
    assert main([*command, "--models", "forrest"]) == 2
    assert main([*command, "--regressor", "sklearn.linear_model:Nothing"]) == 2
    assert "no model 'forrest'" in capsys.readouterr().err


def test_a_case_reads_the_same_errors_as_the_studys_tables(study):
    number = study.worst_case("forest")
    case = Inspection.of_study(study, number)
    errors = case.fields("forest")["p2p_mm"]
    assert errors.mean() == pytest.approx(study.errors_mm("forest").max())
    assert errors[case.worst_point("forest")] == pytest.approx(
        study.errors_mm("forest", "p2p_max_mm")[number]
    )


def test_a_uniform_shrinkage_has_its_exact_strain_and_leaves_no_change_too_far_out(study, tmp_path):
    case = Inspection.of_study(study, 0)
    nodes = case.site.prepared.poses_mm["upright"]
    shrunk = replace(case, simulated_nodes_mm=0.9 * nodes + 0.1 * nodes.mean(axis=0))
    assert np.median(shrunk.fields("no-change")["normal_error_mm"]) > 1
    shrunk.write_fields(tmp_path / "fields.vtu", "no-change")
    grid = pv.read(tmp_path / "fields.vtu")
    np.testing.assert_allclose(grid["strain"], np.sqrt(3) * (1 - 0.81) / 2, rtol=1e-6)
    np.testing.assert_allclose(grid["volume_change"], 0.9**3 - 1, rtol=1e-6)
    assert np.isfinite(grid["p2p_mm"]).sum() == len(case.pre.points_mm)
