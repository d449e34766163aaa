import pytest

from viewer.widgets.plot import Plot


@pytest.fixture
def plot(qtbot):
    widget = Plot(100)
    qtbot.addWidget(widget, before_close_func=lambda widget: widget.worker.close())
    widget.show()
    return widget


def color_once_drawn(qtbot, plot):
    qtbot.waitUntil(lambda: not plot.worker.busy, timeout=60_000)
    return plot.grab().toImage().pixelColor(plot.width() - 5, 90).name()


def test_the_old_picture_goes_at_once_and_the_new_one_follows_the_width(qtbot, plot):
    plot.show_drawing(lambda figure: figure.set_facecolor("#ff0000"))
    assert color_once_drawn(qtbot, plot) == "#ff0000"
    plot.show_drawing(lambda figure: figure.set_facecolor("#0000ff"))
    assert plot.grab().toImage().pixelColor(5, 90).name() != "#ff0000"
    plot.resize(plot.width() + 100, 100)
    assert color_once_drawn(qtbot, plot) == "#0000ff"
