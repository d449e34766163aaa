"""A plan that is pasted from a report, or typed."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from planner.plan import Plan
from viewer.window.plan_form import PlanForm, Unfinished
from viewer.window.report_dialog import ReportDialog

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def form(qtbot):
    form = PlanForm(SimpleNamespace(side="left", tumors=(), other=None))
    qtbot.addWidget(form)
    form.show()
    qtbot.mouseClick(form.density.buttons["B"], LEFT)
    return form


@pytest.fixture
def dialog(qtbot, form):
    qtbot.mouseClick(form.report_button, LEFT)
    return form.findChild(ReportDialog)


def marked(dialog):
    return {mark.cursor.selectedText() for mark in dialog.text.extraSelections()}


def test_the_words_behind_each_value_are_marked_and_the_values_fill_the_form(qtbot, form, dialog):
    QApplication.clipboard().setText(
        "🩺 Right breast clear.\nLeft 2:00 N+5: 18 mm mass, 6 mm from the skin. "
    )
    qtbot.keyClick(dialog.text, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(dialog.text, "Node 9 mm. BI-RADS 5.")
    assert marked(dialog) == {"Left", "2:00", "N+5", "18 mm", "6 mm from the skin"}
    assert all(mark.format.background().color().alpha() == 255 for mark in dialog.text.extraSelections())
    qtbot.mouseClick(dialog.use_button, LEFT)
    assert form.plan() == Plan("B", clock_hour=2, from_nipple_mm=50, depth_mm=15, diameter_mm=18)


def test_a_mark_goes_when_its_value_falls_into_doubt(qtbot, dialog):
    qtbot.keyClicks(dialog.text, "Left 18 mm mass at 2:00")
    assert "2:00" in marked(dialog)
    qtbot.keyClicks(dialog.text, " to 4:00")
    assert marked(dialog) == {"Left", "18 mm"} and not dialog.use_button.isEnabled()


def test_a_tiny_tumor_behind_the_nipple_needs_no_hour_and_no_query(qtbot, form, dialog):
    qtbot.keyClicks(dialog.text, "Left retroareolar mass, 4 mm")
    qtbot.mouseClick(dialog.use_button, LEFT)
    assert form.plan() == Plan("B", clock_hour=12, from_nipple_mm=0, diameter_mm=4)


def test_lengths_that_look_like_centimetres_wait_for_their_unit(qtbot, form):
    for name, text in {"clock_hour": "2 o'clock", "from_nipple_mm": "5", "diameter_mm": "1,8"}.items():
        qtbot.keyClicks(form.fields[name], text)
    with pytest.raises(Unfinished, match=r"write 5cm, or 5mm.*write 1\.8cm"):
        form.plan()
    qtbot.keyClicks(form.fields["from_nipple_mm"], "mm")
    qtbot.keyClicks(form.fields["diameter_mm"], " cm")
    plan = Plan("B", clock_hour=2, from_nipple_mm=5, diameter_mm=18)
    assert form.plan() == plan
    form.show_plan(plan)
    assert form.plan() == plan
