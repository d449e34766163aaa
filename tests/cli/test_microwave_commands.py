import json
import subprocess
import sys

import numpy as np
import pytest

from cli.main import main
from clinical.microwave import MicrowaveScan, load_evaluation, shipped_model, write_array_file
from clinical.microwave.rigs import pair_rig

NOTICE = "trained on simulated scans"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert main(["microwave", "simulate", "--rig", "ring", "--scans", "6", "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def run(capsys):
    def command(*words, status=0):
        capsys.readouterr()
        assert main(["microwave", *map(str, words)]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in words else printed.out

    return command


def test_the_shipped_model_says_what_it_was_trained_on(run, study):
    assert NOTICE in run("classify", study / "scan0001.npz")
    verdict = run("classify", study / "scan0001.npz", "--json")
    votes = [vote for vote in verdict["votes"] if vote is not None]
    assert len(votes) == 24
    assert verdict["score"] == pytest.approx(np.mean(votes), abs=1e-4)
    assert verdict["notice"] == NOTICE


def test_a_trained_model_classifies_and_is_scored(run, study, tmp_path):
    assert NOTICE in run("train", study, "--trials", 1, "--out", tmp_path / "own.model")
    verdict = run("classify", study / "scan0002.npz", "--model", tmp_path / "own.model", "--json")
    assert verdict["card"]["trained_on"].startswith("6 simulated scans")
    assert (
        run("evaluate", study, "--fitted", tmp_path / "own.model", "--json")["models"]["default"]["auc"]
        >= 0.5
    )


def test_evaluate_prints_the_papers_split_beside_the_leak_free_ones(run, study, tmp_path):
    text = run("evaluate", study, "--trials", 1, "--brief", "--out", tmp_path)
    for words in (
        "by scan (paper)",
        "by shape",
        "by breast",
        "no added noise",
        "noise at 40 dB",
        "shuffled",
        NOTICE,
    ):
        assert words in text
        assert words in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{load_evaluation(tmp_path / 'microwave.evaluation').headline['default'].auc:.2f}" in text


def test_image_finds_a_simulated_tumor_in_a_fatty_breast(run, study, tmp_path):
    image = run("image", study / "scan0001.npz", "--out", tmp_path / "image.png", "--json")
    assert np.linalg.norm(np.subtract(image["peak_mm"], [17, 17, 0])) < 10
    assert image["simulated"]
    assert (tmp_path / "image.png").read_bytes().startswith(b"\x89PNG")


def test_a_scan_from_another_rig_gets_no_verdict(run, real_data):
    merit = real_data / "microwave" / "merit"
    assert "another rig" in run("classify", merit / "B0_P3_p000.csv", "--rig", merit, status=2)


def test_bad_requests_are_refused_and_nothing_is_lost(run, study, tmp_path):
    before = (study / "scans.csv").read_bytes()
    assert "not a microwave model" in run("train", study, "--out", study / "scans.csv", status=2)
    assert ".png" in run("image", study / "scan0001.npz", "--out", study / "scans.csv", status=2)
    assert "1 to 1,080" in run("simulate", "--rig", "ring", "--scans", 0, "--out", tmp_path, status=2)
    assert "out of range" in run("simulate", "--rig", "ring", "--snr-db", "nan", "--out", tmp_path, status=2)
    assert "--side" in run("simulate", "--rig", "ring", "--volume", "a.mha", "--out", tmp_path, status=2)
    assert "no scans.csv" in run("evaluate", tmp_path, status=2)
    assert (study / "scans.csv").read_bytes() == before
    assert not list(tmp_path.iterdir())


def test_opening_the_panels_and_a_verdict_load_no_library_that_they_do_not_need(tmp_path):
    signals = np.random.default_rng(0).normal(size=(60, 1601)) * 1j * shipped_model(pair_rig()).card.levels[0]
    write_array_file(tmp_path / "scan.npz", MicrowaveScan(pair_rig(), signals))
    script = (
        "import sys, viewer.panels.microwave, viewer.panels.recurrence, viewer.panels.treatment;"
        "from cli.main import main; main(['microwave', 'classify', sys.argv[1]]);"
        "print({'sklearn', 'scipy', 'numba', 'matplotlib', 'SimpleITK'} & set(sys.modules))"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "scan.npz"], capture_output=True, text=True
    )
    assert ran.stdout.startswith("Leans")
    assert ran.stdout.endswith("set()\n")
