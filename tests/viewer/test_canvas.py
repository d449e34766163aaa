import numpy as np
import pytest
from PySide6.QtGui import QImage

from formats.errors import InputError
from viewer.canvas import choice
from viewer.findings import Findings
from viewer.scenes.boards import plan_board
from viewer.views import LinkedViews


def test_opengl_is_not_touched_unless_it_is_asked_for(monkeypatch):
    monkeypatch.delenv(choice.SETTING, raising=False)
    monkeypatch.setattr(choice, "opengl_renderer", pytest.fail)
    assert not choice.uses_opengl()


@pytest.mark.parametrize(("setting", "cause"), [("opengl", "no OpenGL"), ("metal", "not 'metal'")])
def test_a_renderer_that_cannot_be_had_is_refused(monkeypatch, setting, cause):
    monkeypatch.setenv(choice.SETTING, setting)
    monkeypatch.setattr(choice, "opengl_renderer", lambda: None)
    with pytest.raises(InputError, match=cause):
        choice.uses_opengl()


def test_the_processor_draws_the_picture_that_vtk_draws(qtbot, monkeypatch, kept_consultation):
    findings = Findings.of(kept_consultation.current)
    scenes, camera = plan_board(findings, "Displacement").scenes, findings.stage.camera().turned(25, 10)
    pictures = []
    for renderer in ("opengl", "processor"):
        monkeypatch.setenv(choice.SETTING, renderer)
        views = LinkedViews()
        qtbot.addWidget(views)
        views.resize(900, 400)
        with qtbot.waitExposed(views):
            views.show()
        views.show_scenes(scenes, camera)
        image = views.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
        pictures.append(np.frombuffer(image.constBits(), np.uint8).reshape(400, 900, 4).astype(int))
        views.shut_down()
    assert (pictures[0][..., 0] > 120).mean() > 0.3
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 8).mean() < 0.005
