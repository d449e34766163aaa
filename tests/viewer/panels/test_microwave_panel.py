import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from clinical.microwave import MicrowaveScan, read_microwave_scan, write_array_file
from clinical.microwave.rigs import ring_rig
from viewer.panels.microwave import MicrowavePanel


@pytest.fixture
def panel(qtbot):
    widget = MicrowavePanel()
    qtbot.addWidget(widget)
    widget.resize(420, 640)
    widget.show()
    yield widget
    widget.shut_down()


@pytest.fixture
def click(qtbot, panel, monkeypatch):
    """Press a button, answer its dialogs with ``path`` and ``save``, and wait for the work."""

    def press(text, path="", save=""):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *arguments: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *arguments: str(path))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *arguments: (str(save), ""))
        (button,) = (each for each in panel.activity.buttons if each.text() == text)
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        qtbot.waitUntil(lambda: not panel.is_busy, timeout=300_000)

    return press


def retype(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)


def test_a_simulated_scan_is_scored_drawn_and_saved(qtbot, panel, click, tmp_path):
    retype(qtbot, panel.form.numbers["diameter_mm"], "12,5")
    click("Simulate")
    view = panel.scan_view
    assert "12.5 mm" in view.source.text()
    assert "trained on simulated scans" in view.verdict.text()
    assert "not shown to beat chance" in view.cautions.text()
    assert len(view.plots["votes"].figure.axes[0].patches) == 24
    assert all("simulated" in plot.figure.axes[0].get_title() for plot in view.plots.values())
    assert panel.tabs.currentWidget().horizontalScrollBar().maximum() == 0
    click("Save…", save=tmp_path / "scan.npz")
    assert read_microwave_scan(tmp_path / "scan.npz").simulated
    click("Open scan…", tmp_path / "absent.npz")
    assert "no such file" in panel.activity.message.text()
    assert not view.isVisible()


@pytest.mark.parametrize(("text", "cause"), [("big", "needs a number"), ("45", "6 to 20 mm")])
def test_an_impossible_tumor_is_explained(qtbot, panel, click, text, cause):
    retype(qtbot, panel.form.numbers["diameter_mm"], text)
    click("Simulate")
    assert cause in panel.activity.message.text()


def test_a_measured_scan_from_another_rig_gets_an_image_and_no_score(panel, click, real_data):
    click("Open scan…", real_data / "microwave/merit/B0_P3_p000.csv")
    assert "Without a rotated scan" in panel.scan_view.peak.text()
    click("Rotated…", real_data / "microwave/merit/absent.csv")
    assert "no such file" in panel.activity.message.text()
    click("Rotated…", real_data / "microwave/merit/B0_P3_p036.csv")
    assert "Without a rotated scan" not in panel.scan_view.peak.text()
    assert panel.scan_view.plots["image"].isVisible()
    assert "another rig" in panel.scan_view.cautions.text()
    assert not panel.scan_view.plots["votes"].isVisible()


def test_a_model_trained_on_her_own_scans_scores_the_open_one(panel, click, tmp_path):
    rng, lines = np.random.default_rng(0), ["file,label,woman"]
    for woman in range(8):
        signals = (1 + woman % 2) * rng.normal(size=(78, 60)) + 0j
        write_array_file(tmp_path / f"{woman}.npz", MicrowaveScan(ring_rig(65), signals))
        lines.append(f"{woman}.npz,{'lesion' if woman % 2 else 'healthy'},{woman}")
    (tmp_path / "scans.csv").write_text("\n".join(lines[:-1]))
    click("Open scan…", tmp_path / "7.npz")
    assert panel.scan_view.verdict.text() == "No score"
    click("Train on my scans…", tmp_path, tmp_path / "own.model")
    assert panel.scan_view.verdict.text().startswith("Leans lesion")
    click("Shipped")
    assert panel.scan_view.verdict.text() == "No score"
    click("Open model…", tmp_path / "own.model")
    assert "trained on measured scans" in panel.scan_view.verdict.text()


@pytest.mark.parametrize(("rig", "last"), [(0, "Feature contributions"), (1, "Decision boundary")])
def test_every_drawing_of_a_shipped_evaluation_can_be_browsed(qtbot, panel, rig, last):
    panel.tabs.setCurrentIndex(2)
    page = panel.evaluation_page
    if rig:
        qtbot.keyClick(page.shipped_choice, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: not panel.is_busy, timeout=60_000)
    assert any("(paper)" in text.get_text() for text in page.plot.figure.legends[0].texts)
    for _ in range(page.choice.count() - 1):
        qtbot.keyClick(page.choice, Qt.Key.Key_Down)
        qtbot.waitUntil(lambda: not panel.is_busy, timeout=60_000)
        assert page.plot.figure.get_suptitle() == page.choice.currentText() + "\ntrained on simulated scans"
    assert page.choice.currentText().startswith(last)


def test_the_form_is_saved_with_the_case_and_restored_quietly(qtbot, panel):
    assert panel.state() == {}
    with qtbot.waitSignal(panel.edited):
        retype(qtbot, panel.form.numbers["gland_percent"], "20")
    state = panel.state()
    with qtbot.assertNotEmitted(panel.edited):
        panel.restore({})
        assert panel.form.scene().gland_percent == 1
        panel.restore(state)
    assert panel.form.scene().gland_percent == 20
