import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from cli.main import main
from formats.surfaces import write_surface
from planner.chest import PosedChest
from viewer.canvas import trial

ROOT = Path(__file__).parents[2]
SCALED = """
import sys, numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from cli.main import main
from viewer.window import app

def save_after_a_pick(window, path, save=app.save_screenshot):
    views, picks = window.case_view.plan_page.results.views, []
    tumor = window.case_view.session.fresh.outcome.levelled.tumor_mm()
    views.picked.connect(picks.append)
    at = views.position_of(tumor).toPoint()
    QTest.mouseClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=views.mapTo(window, at))
    print(*views.mapTo(window, at).toTuple(), np.abs(picks[0].point_mm - tumor)[::2].max())
    print(type(views._canvas).__name__)
    save(window, path)

app.save_screenshot = save_after_a_pick
sys.exit(main(sys.argv[1:]))
"""


def python(code, *arguments, **environment):
    run = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(run, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def no_display(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")


def test_the_empty_window_needs_no_heavy_library():
    loaded = python("import sys, cli.main, viewer.window.app; print(*sys.modules)").split()
    assert not {"numpy", "scipy", "numba", "matplotlib", "pyvista", "sklearn"} & set(loaded)


def test_no_arguments_mean_open_which_needs_a_display(no_display, capsys):
    assert main([]) == 2
    assert "no display" in capsys.readouterr().err


def test_without_a_display_the_demo_writes_its_files(no_display, monkeypatch, tmp_path, kept_consultation):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("planner.case.case_from", lambda *_: kept_consultation.case)  # meshed once, not again
    assert main(["demo"]) == 0
    folder = tmp_path / "breastplan-demo"
    assert {"views.png", "report.pdf", "patient.pdf", "case.breastplan"} < {
        path.name for path in folder.iterdir()
    }
    summary = json.loads((folder / "summary.json").read_text())
    dents = [summary["range"][name]["deepest_dent_mm"] for name in ("milder", "expected", "stronger")]
    assert dents == sorted(dents) and dents[1] == summary["measures"]["deepest_dent_mm"]


def test_predict_reports_distances_to_a_follow_up(kept_case_path, kept_consultation, tmp_path, capsys):
    outcome = kept_consultation.current
    later = PosedChest.of(outcome.case, "B").with_skin(outcome.levelled.after)
    write_surface(tmp_path / "later.ply", later.points_mm + np.array([30, 80, -40]), later.triangles)
    arguments = [
        "predict",
        kept_case_path,
        "--follow-up",
        tmp_path / "later.ply",
        "--out",
        tmp_path / "out",
        "--json",
    ]
    assert main(list(map(str, arguments))) == 0
    figures = json.loads(capsys.readouterr().out)["follow_up"]
    assert figures["alignment_residual_mm"] < 0.5
    assert (
        figures["distances"]["pre_to_follow_up"]["max_mm"]
        > figures["distances"]["predicted_to_follow_up"]["max_mm"]
    )
    assert (tmp_path / "out" / "follow_up.vtp").exists()


@pytest.fixture
def machine(request, tmp_path):
    if request.param != "crashing":
        return request.param
    # Loading a library that is cut short kills the process, as a bad driver does.
    (tmp_path / "swrast_dri.so").write_bytes(Path(np._core._multiarray_umath.__file__).read_bytes()[:4096])
    environment = {"LIBGL_DRIVERS_PATH": str(tmp_path)}
    run = subprocess.run([sys.executable, "-P", trial.__file__], env=os.environ | environment, cwd=tmp_path)
    if run.returncode == 0:
        pytest.skip("this Mesa loads no driver from LIBGL_DRIVERS_PATH")
    assert run.returncode in (-signal.SIGBUS, -signal.SIGSEGV)
    return environment


@pytest.mark.parametrize(
    ("machine", "canvas"),
    [
        ({"BREASTPLAN_RENDERER": "opengl"}, "OpenGLCanvas"),
        ("crashing", "ProcessorCanvas"),
        ({"DISPLAY": "", "WAYLAND_DISPLAY": ""}, "ProcessorCanvas"),
    ],
    ids=["through VTK", "with a driver that crashes", "without a display"],
    indirect=["machine"],
)
def test_at_150_percent_the_screenshot_shows_the_tumor_where_a_click_finds_it(
    kept_case_path, tmp_path, machine, canvas
):
    printed = python(
        SCALED, "open", kept_case_path, "--screenshot", tmp_path / "s.png", QT_SCALE_FACTOR="1.5", **machine
    )
    x, y, error_mm = map(float, printed.split()[:3])
    image = imread(tmp_path / "s.png")
    assert image.shape[:2] == (1152, 2049)
    rows, columns = np.nonzero(image[:, 460:, 0] > 3 * image[:, 460:, 1] + 0.05)
    assert (columns.mean() + 460, rows.mean()) == pytest.approx((1.5 * x, 1.5 * y), abs=3)
    assert error_mm < 1
    assert printed.split()[3] == canvas


@pytest.mark.parametrize(
    ("machine", "renderer"),
    [
        ({}, "VTK, on "),
        ({"QT_XCB_GL_INTEGRATION": "none"}, "the fallback"),
        ({"MESA_GL_VERSION_OVERRIDE": "2.1"}, "the fallback"),
    ],
    ids=["with OpenGL", "without OpenGL", "with OpenGL 2.1"],
)
def test_info_names_what_draws_the_window(machine, renderer):
    assert f"renderer: {renderer}" in python("from cli.main import main; main(['info'])", **machine)
