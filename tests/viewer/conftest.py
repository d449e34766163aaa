import pytest

from viewer.canvas import choice
from viewer.canvas.trial import request_opengl_format

request_opengl_format()


@pytest.fixture(scope="session")
def qapp(qapp):
    """However slow the trial of OpenGL is, no test of the window slips onto the fallback."""
    assert choice.opengl_name(), "The window's tests need OpenGL 3.2, as Mesa gives under Xvfb."
    return qapp
