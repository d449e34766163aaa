import csv
import json
import subprocess
import sys

import numpy as np
import pytest
import pyvista as pv

from cli.main import main
from planner import Plan, open_case, predict, simulate

SOURCE = ["--side", "left", "--pose", "prone", "--axes", "LPS", "--units", "mm"]
PLAN = ["--quadrant", "UOQ", "--size", "medium", "--density", "B"]


def run(*arguments):
    return main(list(map(str, arguments)))


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.fixture(scope="module")
def cloud_file(generated_cloud, tmp_path_factory):
    path = tmp_path_factory.mktemp("source") / "cloud.xyz"
    np.savetxt(path, generated_cloud[::3], fmt="%.3f")
    return path


@pytest.fixture(scope="module")
def result(cloud_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("result") / "new"
    assert run("predict", cloud_file, *SOURCE, *PLAN, "--simulate", "--out", folder) == 0
    return folder


def test_predict_writes_surfaces_points_and_a_summary_that_agree(result):
    pre, predicted, simulated = (
        pv.read(result / f"{name}.vtp") for name in ("pre", "predicted", "simulated")
    )
    assert np.array_equal(pre.faces, predicted.faces) and np.array_equal(pre.faces, simulated.faces)
    summary = summary_in(result)
    errors = np.linalg.norm(predicted.points - simulated.points, axis=1)
    assert summary["distances"]["p2p"]["mean_mm"] == pytest.approx(errors.mean())
    rows = list(csv.DictReader((result / "points.csv").read_text().splitlines()))
    np.testing.assert_allclose([float(row["p2p_mm"]) for row in rows], errors, atol=1e-4)
    assert (summary["side"], summary["quadrant"], summary["predicted_by"], summary["generic"]) == (
        "left",
        "UOQ",
        "default",
        False,
    )
    assert summary["excised_ml"] == pytest.approx(0.075 * 700, rel=0.02)
    assert set(summary["seconds"]) == {"mesh", "prepare", "predict", "simulate"}
    assert "cloud.xyz" not in json.dumps(summary)
    assert {"views.png", "report.pdf", "case.breastplan"} <= {path.name for path in result.iterdir()}


def test_a_script_gets_the_summary_that_the_command_wrote(result, cloud_file):
    outcome = simulate(
        predict(open_case(cloud_file, "left", "prone", "LPS", "mm"), Plan("B", "UOQ", percent=7.5))
    )
    written = summary_in(result)
    assert outcome.summary() | {"seconds": written["seconds"]} == written
    assert sorted(path.name for path in result.iterdir()) == sorted([*written["files"], "summary.json"])


def test_a_saved_case_needs_no_option_and_takes_a_new_place(result, tmp_path, capsys):
    assert run("predict", result / "case.breastplan", "--out", tmp_path) == 0
    assert summary_in(tmp_path)["distances"] == summary_in(result)["distances"]
    capsys.readouterr()
    assert (
        run(
            "predict",
            result / "case.breastplan",
            "--clock",
            "7:30",
            "--from-nipple",
            "30",
            "--out",
            tmp_path,
            "--json",
        )
        == 0
    )
    assert json.loads(capsys.readouterr().out)["quadrant"] == "LIQ"
    assert not (tmp_path / "simulated.vtp").exists()
    assert run("predict", result / "case.breastplan", "--side", "right", "--out", tmp_path) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--pose", "upright"], "already meshed"),
        (["--margin", "5"], "goes with a tumor's diameter"),
        (["--lesion", "2"], "no labelled tumor"),
        (["--excised-percent", "0"], "excised share"),
        (["--follow-up-axes", "RAS"], "need its scan"),
    ],
)
def test_an_option_that_could_not_take_effect_is_refused(result, tmp_path, capsys, options, cause):
    assert run("predict", result / "case.breastplan", *options, "--out", tmp_path) == 2
    assert cause in capsys.readouterr().err


def test_results_never_remove_or_overwrite_the_users_own_files(result, tmp_path):
    for name in ("patient.pdf", "follow_up.vtp"):
        (tmp_path / name).write_text("mine")
    assert (
        run("predict", result / "case.breastplan", "--clock", "12:30", "--from-nipple", 20, "--out", tmp_path)
        == 0
    )
    assert (
        run(
            "predict",
            result / "case.breastplan",
            "--follow-up",
            tmp_path / "follow_up.vtp",
            "--out",
            tmp_path,
        )
        == 2
    )
    assert {(tmp_path / name).read_text() for name in ("patient.pdf", "follow_up.vtp")} == {"mine"}


def test_axes_or_landmarks_that_would_swap_her_sides_are_refused(result, cloud_file, tmp_path, capsys):
    out = ["--out", tmp_path / "m.vtu"]
    assert run("mesh", result / "pre.vtp", "--side", "left", "--pose", "upright", "--axes", "RPS", *out) == 2
    assert "would mirror her" in capsys.readouterr().err
    (tmp_path / "marks.csv").write_text("name,x,y,z\nright_nipple,80,-90,0\n")
    assert run("mesh", cloud_file, *SOURCE, "--landmarks", tmp_path / "marks.csv", *out) == 2
    assert "not a left nipple" in capsys.readouterr().err


def test_mesh_writes_tetrahedra_only(result, tmp_path):
    assert run("mesh", result / "case.breastplan", "--out", tmp_path / "breast.vtu") == 0
    grid = pv.read(tmp_path / "breast.vtu")
    assert set(grid.celltypes) == {pv.CellType.TETRA}
    assert grid.volume / 1000 == pytest.approx(700, rel=0.02)
    assert grid["nipple"].sum() == 1 and grid["skin"][grid["nipple"] == 1]


def test_a_generic_body_needs_only_its_side_and_stays_marked(tmp_path):
    (tmp_path / "tape.csv").write_text("notch to nipple;22,5 cm\nvolume;450 mL\n")
    assert run("body", "--measurements", tmp_path / "tape.csv", "--out", tmp_path / "body.vtp") == 0
    plan = ["--clock", 2, "--from-nipple", 50, "--diameter", 18, "--density", "c"]
    assert run("predict", tmp_path / "body.vtp", "--side", "right", *plan, "--out", tmp_path) == 0
    summary = summary_in(tmp_path)
    assert (summary["generic"], summary["quadrant"]) == (True, "UIQ")
    assert summary["breast_volume_ml"] == pytest.approx(450, rel=0.02)
    assert summary["nipple_mm"][0] < summary["tumor_mm"][0] < 0


def test_an_mri_supplies_the_tumor_and_refuses_the_other_side(real_data, tmp_path, capsys):
    options = [
        real_data / "mri-labels" / "exam15_simple.mha",
        "--pose",
        "prone",
        "--density",
        "B",
        "--out",
        tmp_path,
    ]
    assert run("predict", *options, "--side", "right") == 2
    assert "LEFT breast" in capsys.readouterr().err
    assert run("predict", *options, "--side", "left") == 0
    summary = summary_in(tmp_path)
    np.testing.assert_allclose(summary["lesions"][0]["scanned_mm"], [63, 3, 32], atol=2)
    assert summary["quadrant"][0] == "U"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda cloud: cloud[:0], "empty"),
        (lambda cloud: cloud * [1, 0, 1], "flat"),
        (lambda cloud: np.vstack([cloud, [np.inf, 0, 0]]), "non-finite"),
        (lambda cloud: cloud[cloud[:, 2] < 0], "cut"),
    ],
)
def test_a_bad_cloud_is_refused_by_its_cause_and_leaves_nothing(
    generated_cloud, tmp_path, capsys, spoil, cause
):
    np.savetxt(tmp_path / "bad.xyz", spoil(generated_cloud[::3]), fmt="%.3f")
    assert run("predict", tmp_path / "bad.xyz", *SOURCE, *PLAN, "--out", tmp_path / "out") == 2
    assert cause in capsys.readouterr().err.splitlines()[-1].replace(str(tmp_path), "")
    assert [path.name for path in tmp_path.iterdir()] == ["bad.xyz"]


@pytest.mark.parametrize("left_out", ["--side", "--pose", "--axes", "--density"])
def test_what_the_file_cannot_tell_is_never_guessed(cloud_file, tmp_path, capsys, left_out):
    options = SOURCE + PLAN
    del options[options.index(left_out) : options.index(left_out) + 2]
    assert run("predict", cloud_file, *options, "--out", tmp_path) == 2
    assert left_out in capsys.readouterr().err


def test_info_names_the_versions_and_the_models(capsys):
    assert run("info", "--json") == 0
    info = json.loads(capsys.readouterr().out)
    assert info["libraries"]["numpy"] == np.__version__
    assert info["models"]["default"]["simulator_version"] == info["simulator_version"]


def test_help_loads_no_heavy_library():
    code = "import sys; from cli.main import build_parser; build_parser(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "PySide6", "vtkmodules"} & set(loaded)
