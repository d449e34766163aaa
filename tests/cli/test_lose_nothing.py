"""Every command leaves alone what it reads, and what no earlier result wrote."""

import json
import os
import shutil

import numpy as np
import pytest

from cli.main import main
from formats.memory import OUT_OF_MEMORY

SCAN = "--side left --pose prone --axes LPS --units mm"
PLAN = "--quadrant UOQ --size small --density B"


def content(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own").mkdir()
    return tmp_path / "own"


@pytest.fixture
def refusal(own, capsys):
    def refusal(command):
        """Its one line: any progress would mean that the slow work had begun."""
        before = content(own)
        capsys.readouterr()
        assert main(command.split()) == 2
        assert content(own) == before
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refusal


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("points.csv", f"predict own/points.csv {SCAN} {PLAN} --out own"),
        ("points.csv", f"predict a.ply {SCAN} {PLAN} --landmarks own/points.csv --out own/../own"),
        ("follow_up.vtp", f"predict a.ply {SCAN} {PLAN} --follow-up own/follow_up.vtp --out own"),
        ("report.pdf", f"predict a.ply {SCAN} {PLAN} --model own/report.pdf --out own"),
        ("a_to_b.csv", "compare own/a_to_b.csv b.ply --out own"),
        ("a.vtu", f"mesh a.ply {SCAN} --landmarks own/a.vtu --out own/a.vtu"),
        ("a.vtp", "body --measurements own/a.vtp --out own/a.vtp"),
        ("a.ply", "open own/a.ply --screenshot own/a.ply"),
        ("a.json", "treatment train a.csv --mapping own/a.json --out own/a.json"),
        ("b.csv", "recurrence evaluate a.csv --test c.csv own/b.csv --report own/b.csv"),
        ("a.png", "microwave image a.npz --rotated own/a.png --out own/a.png"),
    ],
)
def test_no_command_writes_over_what_it_reads(own, refusal, name, command):
    (own / name).write_text("hers")
    assert f"{name} is one of the files being read" in refusal(command)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("report.pdf", f"predict a.ply {SCAN} {PLAN} --out own"),
        ("summary.json", f"predict a.ply {SCAN} {PLAN} --out own"),
        ("case.breastplan", "predict own/case.breastplan --out own"),
        ("patient.pdf", "demo --out own"),
        ("b_to_a.csv", "compare a.ply b.ply --out own"),
        ("cases.csv", "study evaluate {cohort} --out own"),
        ("report.html", "study evaluate {cohort} --out own"),
        ("folds.csv", "study export {cohort} --out own"),
        ("report.html", "microwave evaluate scans --out own"),
        ("a-left-ring.npz", "microwave simulate --rig ring --volume a.nrrd --side left --out own"),
    ],
)
def test_no_command_replaces_a_file_that_no_result_wrote(own, refusal, small_cohort, name, command):
    (own / name).write_text('{"files": ["report.pdf", "summary.json"]}')
    assert f"{name} is in the way" in refusal(command.format(cohort=small_cohort.folder))


def test_a_result_is_replaced_from_its_own_case_but_a_case_saved_since_is_not(own, refusal, kept_case_path):
    plan = ["--clock", "3", "--from-nipple", "30"]
    assert main(["predict", str(kept_case_path), *plan, "--out", "own"]) == 0
    (own / "notes.txt").write_text("hers")
    assert "being read" in refusal(f"predict own/pre.vtp {SCAN} {PLAN} --out own")
    os.utime(own / "case.breastplan", (0, (own / "summary.json").stat().st_mtime + 60))
    assert "case.breastplan was saved after" in refusal(f"predict a.ply {SCAN} {PLAN} --out own")
    assert main(["predict", "own/case.breastplan", "--clock", "9", "--out", "own"]) == 0
    summary = json.loads((own / "summary.json").read_text())
    assert summary["plan"]["clock_hour"] == 9
    assert {path.name for path in own.iterdir()} == {*summary["files"], "summary.json", "notes.txt"}


def test_a_comparison_and_an_export_replace_their_own_earlier_files(own, small_cohort):
    np.savetxt("a.xyz", np.random.default_rng(0).uniform(0, 100, (300, 3)))
    shutil.copytree(small_cohort.folder, "cohort")
    for command in ["compare a.xyz a.xyz --out own", "study export cohort --out own"] * 2:
        assert main(command.split()) == 0
    assert len(list(own.iterdir())) == 4 + len(small_cohort.records) + 1


def test_running_out_of_memory_gives_a_plain_message(own, monkeypatch, capsys):
    monkeypatch.setattr("planner.comparison.read_geometry", lambda _: np.ones(2**57))
    assert main(["compare", "a.ply", "b.ply"]) == 1
    assert capsys.readouterr().err.endswith(f"breastplan: {OUT_OF_MEMORY}\n")
