import json
import subprocess
import sys
from pathlib import Path

import pytest

from cli.main import main
from clinical.extras import lacking
from tests.clinical.simulated import women, write


@pytest.fixture
def run(capsys):
    def run(*words, status=0):
        assert main(list(map(str, words))) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in words else printed.out

    return run


@pytest.fixture
def table(tmp_path):
    return write(tmp_path / "simulated.csv", women(200))


@pytest.mark.parametrize(("task", "measure"), [("treatment", "auc"), ("recurrence", "c_index")])
def test_a_user_trains_scores_and_predicts_with_her_own_model(run, table, tmp_path, task, measure):
    model, test = tmp_path / "own.model", write(tmp_path / "test.csv", women(300, seed=1))
    assert "200 of 200 rows used" in run(task, "train", table, "--out", model)
    assert run(task, "card", "--model", model, "--json")["women"] == 200
    assert run(task, "evaluate", test, "--fitted", model, "--json")["models"]["default"][measure] > 0.6
    few = write(tmp_path / "few.csv", {"age": [50, 95, 999, 50], "grade": [2, 2, 2, 2], "sex": list("FFFM")})
    patients = run(task, "predict", few, "--model", model, "--json")["patients"]
    assert [bool(each["withheld"]) for each in patients] == [False, True, True, True]
    assert "tumor_mm" in patients[0]["missing"]
    assert "outside the cohort's range" in run(task, "predict", few, "--model", model)


def test_the_treatment_report_holds_every_table_and_plot(run, table, tmp_path):
    test = write(tmp_path / "test.csv", women(100, seed=1))
    options = [
        "--models",
        "tree,xgboost",
        "--features",
        "age_years,tumor_mm,side",
        "--report",
        tmp_path / "r.html",
    ]
    assert "Published" in run("treatment", "evaluate", table, "--test", test, *options)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for caption in (
        "Women by plan",
        "Calibration:",
        "Confusion:",
        "before selection",
        "after selection",
        "SHAP values",
    ):
        assert caption in page


def test_the_recurrence_report_shows_a_users_indicators_as_text(run, tmp_path):
    train, test = (
        write(tmp_path / f"{seed}.csv", women(200, seed) | {"CD4 count": list(range(200))}) for seed in (0, 1)
    )
    weights = {
        "indicator": ["<b>$\\x$", "<b>$\\x$", "腫瘍"],
        "item": ["CD4 count", "grade", "tumor_mm"],
        "weight": [1, 9, 5],
    }
    options = [
        "--indicators",
        write(tmp_path / "w.csv", weights),
        "--max-trees",
        12,
        "--report",
        tmp_path / "r.html",
    ]
    result = run("recurrence", "evaluate", train, "--test", test, *options, "--json")
    assert len(result["models"]) == 14 - bool(lacking("xgboost"))
    assert all(0 < scores["c_index"] < 1 for scores in result["models"].values())
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "2: 腫瘍" in page
    assert page.count("<img") == 5


def test_a_drafted_mapping_is_completed_and_used(run, tmp_path):
    own, mapping = write(tmp_path / "own.csv", {"Alter": [50], "Size (cm)": [2.5]}), tmp_path / "mapping.json"
    assert run("treatment", "mapping", own, "--out", mapping, "--json")["columns"] == ["Alter"]
    content = json.loads(mapping.read_text())
    content["columns"]["age_years"] = {"column": "Alter"}
    mapping.write_text(json.dumps(content))
    clean = write(tmp_path / "clean.csv", {"age": [50], "tumor_mm": [25]})
    assert run("treatment", "predict", own, "--mapping", mapping) == run("treatment", "predict", clean)
    assert "exists" in run("treatment", "mapping", own, "--out", mapping, status=2)


def test_mistakes_are_refused_and_the_table_survives(run, table, tmp_path):
    before = table.read_bytes()
    assert "being read" in run("treatment", "train", table, "--out", table, status=2)
    assert "being read" in run("recurrence", "evaluate", table, "--report", table, status=2)
    assert "also in the training table" in run("treatment", "evaluate", table, "--test", table, status=2)
    assert "no model" in run("treatment", "evaluate", table, "--models", "oracle", status=2)
    assert "Cannot open" in run("recurrence", "predict", tmp_path / "absent.csv", status=2)
    assert "damaged" in run("recurrence", "predict", table, "--model", table, status=2)
    assert table.read_bytes() == before


@pytest.mark.parametrize("task", ["treatment", "recurrence"])
def test_a_woman_with_distant_metastases_gets_no_figure_from_a_model_that_ignores_them(run, tmp_path, task):
    table = {"age": [50] * 3, "metastasis": ["M0", "M1", ""], "stage": ["II", "", "IV"]}
    patients = run(task, "predict", write(tmp_path / "few.csv", table), "--json")["patients"]
    assert ["distant metastases" in str(each["withheld"]) for each in patients] == [False, True, True]


def test_a_tables_text_is_printed_as_it_stands_but_cannot_steer_the_terminal(run, tmp_path):
    (tmp_path / "t.csv").write_text("id,age,\x1b[2Jx\n=1+1 <b>乳</b>,50,1\n", encoding="utf-8")
    printed = run("treatment", "predict", tmp_path / "t.csv")
    assert "\n=1+1 <b>乳</b>\n" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize("words", [("treatment", "train", "--out"), ("recurrence", "evaluate", "--report")])
def test_a_folder_that_cannot_be_written_is_refused_before_the_work(run, table, monkeypatch, words):
    def refuse(*arguments, **options):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "mkdir", refuse)
    assert run(*words, table.parent / "new" / "out", table, status=2).startswith(
        "breastplan: Could not write"
    )


def test_a_prediction_loads_no_heavy_library(table):
    script = (
        "import sys; from cli.main import main;"
        "[main([task, 'predict', sys.argv[1]]) for task in ('treatment', 'recurrence')];"
        "print({'pandas', 'sklearn', 'scipy', 'numba', 'matplotlib', 'shap'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", script, table], capture_output=True, text=True).stdout
    assert printed.count("Model: METABRIC") == 2
    assert printed.endswith("set()\n")
