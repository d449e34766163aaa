"""To retake a baseline, delete it and run its test, then look at the new picture."""

import time
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, Qt
from pyvistaqt import QtInteractor
from scipy.spatial import Delaunay

from formats.errors import InputError
from viewer.canvas import choice
from viewer.scenes.camera import Camera
from viewer.scenes.scene import BACKDROP, SKIN, TUMOR, WOUND, Layer, Scene3D
from viewer.scenes.shapes import balls
from viewer.widgets.views import LinkedViews

BASELINES = Path(__file__).with_name("baselines")
FRONT = Camera(span_mm=(300, 200))
CAMERAS = {"front": FRONT, "oblique": FRONT.turned(40, 15)}
HOLLOW_MM = np.array([45.0, -48, 22])


def chest(hollow_mm=0.0):
    """Two mounds on a sheet. The hollow is in the upper inner quadrant of her left one."""
    x, z = (each.ravel() for each in np.meshgrid(np.linspace(-130, 130, 105), np.linspace(-80, 80, 65)))

    def bump(across, up, width):
        return np.exp(-((x - across) ** 2 + (z - up) ** 2) / width**2)

    y = hollow_mm * bump(*HOLLOW_MM[::2], 14) - 60 * (bump(65, 0, 50) + bump(-65, 0, 50))
    return Layer(np.c_[x, y, z], Delaunay(np.c_[x, z]).simplices)


def before_and_after():
    wound, tumor = balls(HOLLOW_MM * [1, 0, 1], 22, WOUND, 1, 0.55), balls(HOLLOW_MM * [1, 0, 1], 9, TUMOR, 2)
    return [(chest(), wound, tumor), (chest(8),)]


@pytest.fixture
def views(qtbot):
    made = []

    def views(layers, camera=FRONT):
        made.append(each := LinkedViews())
        each.resize(600, 220)
        with qtbot.waitExposed(each):
            each.show()
        each.show_scenes([Scene3D("", "", view, footer="") for view in layers], camera)
        qtbot.wait(300)  # for the still picture
        return each

    yield views
    for each in made:
        each.shut_down()
        each.close()


def picture(views):
    """Without the captions, whose fonts differ between computers, and too small to show single pixels."""
    return np.asarray(ImageQt.fromqpixmap(views.children()[0].grab()).convert("RGB").reduce(2))


def alike(first, second):
    difference = np.abs(first.astype(int) - second).max(axis=2)
    return difference.mean() < 2 and (difference > 24).mean() < 0.005


def baseline(name, taken):
    path = BASELINES / f"{name}.png"
    if not path.exists():
        Image.fromarray(taken).save(path, optimize=True)
        pytest.fail(f"There was no {path.name}. Look at the new one.")
    return np.asarray(Image.open(path))


@pytest.mark.parametrize("name", CAMERAS)
def test_vtk_draws_the_baseline_and_so_does_the_fallback(views, monkeypatch, name):
    with_vtk = views(before_and_after(), CAMERAS[name])
    expected = baseline(name, picture(with_vtk))
    assert with_vtk.findChild(QtInteractor) and alike(picture(with_vtk), expected)
    monkeypatch.setenv(choice.SETTING, "processor")
    without = views(before_and_after(), CAMERAS[name])
    assert not without.findChild(QtInteractor) and alike(picture(without), expected)


@pytest.mark.parametrize("name", CAMERAS)
def test_a_mirrored_unlit_or_empty_view_is_not_like_its_baseline(name):
    right = np.asarray(Image.open(BASELINES / f"{name}.png"))
    empty = np.asarray(Image.new("RGB", right.shape[1::-1], BACKDROP))
    is_skin = (right[..., 0] > right[..., 2]) & (right[..., 0] < 1.3 * right[..., 2])
    mirrored = np.hstack([view[:, ::-1] for view in np.hsplit(right, 2)])
    for wrong in (mirrored, np.where(is_skin[..., None], 255 * np.array(SKIN), right), empty):
        assert not alike(right, wrong)


def test_a_hollow_of_5_mm_that_faces_the_light_changes_the_skin_by_a_tenth(views):
    whole, hollow = np.hsplit(picture(views([(chest(),), (chest(5),)])).mean(axis=2), 2)
    assert np.abs(hollow / whole - 1).max() > 0.1


def test_on_a_graphics_card_a_hollow_is_darker_and_a_mound_gets_no_rings(views, monkeypatch):
    plain = picture(views([(chest(15),)] * 2)).mean(axis=2)
    monkeypatch.setattr("viewer.canvas.canvas.has_graphics_card", lambda: True)
    shaded = views([(chest(15),)] * 2)
    light = picture(shaded).mean(axis=2) / plain
    for view in range(2):
        hollow, mound = (
            shaded.position_of(mm, view).toPoint() / 2 for mm in (HOLLOW_MM, [-65, 0, 0] * np.ones(3))
        )
        assert light[hollow.y(), hollow.x()] < 0.95
        assert light[mound.y() - 12 : mound.y() + 12, mound.x() - 12 : mound.x() + 12].min() > 0.97


def test_vtk_draws_nothing_again_for_a_click_or_a_new_title(views, qtbot):
    shown, frames = views(before_and_after()), []
    shown.findChild(QtInteractor).render_window.AddObserver("EndEvent", lambda *_: frames.append(1))
    qtbot.mouseClick(shown, Qt.MouseButton.LeftButton, pos=QPoint(150, 130))
    shown.show_scenes([Scene3D("Another", "", scene.layers) for scene in shown.scenes])
    qtbot.wait(300)
    assert not frames
    qtbot.keyClick(shown, Qt.Key.Key_Left)
    qtbot.waitUntil(lambda: bool(frames))


def test_a_driver_that_hangs_is_not_waited_for_and_one_that_is_only_slow_is_used_later(monkeypatch):
    name = Future()
    monkeypatch.setattr(choice, "_trial", lambda: (name, time.monotonic() + 0.01))
    assert not choice.uses_opengl()
    name.set_result("AMD Radeon")
    assert choice.uses_opengl() and choice.has_graphics_card()


def test_opengl_is_not_touched_if_the_user_says_so(monkeypatch):
    monkeypatch.setenv(choice.SETTING, "processor")
    monkeypatch.setattr(choice, "_trial", pytest.fail)
    choice.start_choosing()
    assert not choice.uses_opengl() and "fallback" in choice.describe_renderer()


@pytest.mark.parametrize(("setting", "cause"), [("opengl", "no working OpenGL"), ("metal", "not 'metal'")])
def test_a_renderer_that_cannot_be_had_is_refused(monkeypatch, setting, cause):
    monkeypatch.setenv(choice.SETTING, setting)
    monkeypatch.setattr(choice, "opengl_name", lambda: "")
    with pytest.raises(InputError, match=cause):
        choice.start_choosing()
