"""What reaches the screen, through VTK and on a computer without OpenGL."""

import numpy as np
import pytest
from PIL import ImageQt
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication

from viewer.canvas import choice


def on_screen(views):
    """Read from the display itself, where a view can be stale although its own picture is right."""
    corner = views.mapToGlobal(QPoint())
    shot = QApplication.primaryScreen().grabWindow(0, *corner.toTuple(), *views.size().toTuple())
    return np.asarray(ImageQt.fromqpixmap(shot).convert("RGB")).astype(int)


def is_tumor(pixels):
    return pixels[..., 0] > 3 * pixels[..., 1] + 10


@pytest.mark.parametrize("setting", ["", "processor"], ids=["VTK", "fallback"])
def test_from_a_saved_case_by_a_drag_to_the_patients_page(user, monkeypatch, request, setting):
    monkeypatch.setenv(choice.SETTING, setting)
    case_view = request.getfixturevalue("case_view")
    user.wait()
    views = case_view.plan_page.results.views
    assert bool(user.window.findChildren(QOpenGLWidget)) == (not setting)
    start = views.position_of(case_view.session.fresh.outcome.levelled.tumor_mm())
    end = start + QPointF(-30, -5)
    picks = []
    views.dragged.connect(picks.append)
    user.drag(views, start, (start + end) / 2, end)
    user.wait()
    user.qtbot.wait(300)
    down, across = np.argwhere(is_tumor(on_screen(views))).mean(axis=0)
    assert views.position_of(picks[-1].point_mm).toTuple() == pytest.approx(end.toTuple(), abs=1)
    tumor = views.position_of(case_view.session.fresh.outcome.levelled.tumor_mm())
    assert (across, down) == pytest.approx(tumor.toTuple(), abs=1.5) and tumor.x() < start.x() - 20

    user.press(Qt.Key.Key_F5)
    user.qtbot.wait(300)
    views = case_view.patient_page.views
    shown = on_screen(views)
    assert (shown[..., 0] > shown[..., 2] + 10).mean() > 0.4 and not is_tumor(shown).any()
    assert np.abs(shown - user.pixels(views)).mean() < 1
