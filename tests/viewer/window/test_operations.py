"""Choosing an operation in the window."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QScrollArea

from planner.plan import SETTINGS, Plan
from simulate.operations.technique import OPERATIONS
from viewer.window.plan_form import PlanForm, Unfinished

Key = Qt.Key
TUMOR = Plan("B", clock_hour=2, from_nipple_mm=50, diameter_mm=18)


@pytest.fixture
def form(qtbot):
    form = PlanForm(SimpleNamespace(side="left", tumors=(), other=object(), proposed_density="B"))
    qtbot.addWidget(form)
    form.show()
    form.show_plan(TUMOR)
    return form


def choose(qtbot, choice, key):
    assert choice.isVisible()
    while steps := choice.findData(key) - choice.currentIndex():
        qtbot.keyClick(choice, Key.Key_Down if steps > 0 else Key.Key_Up)


def tick(qtbot, box):
    assert box.isVisible()
    qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(8, box.height() // 2))


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_shows_only_its_own_settings_with_their_defaults(qtbot, form, name):
    own = form.operation
    choose(qtbot, own.operation, name)
    widgets = own.choices | own.fields | {"remove_nipple": own.remove_nipple, "other_breast": own.match}
    assert {key for key, each in widgets.items() if each.isVisible()} == set(SETTINGS[name]) - {"foci"}
    assert all(field.placeholderText() and not field.text() for field in own.fields.values())
    assert form.plan() == TUMOR.with_operation(name)
    assert own.remove_nipple.isChecked() == form.plan().removes_nipple


def test_settings_are_typed_and_do_not_follow_into_an_operation_that_lacks_them(qtbot, form):
    own = form.operation
    choose(qtbot, own.choices["specimen"], "ball")
    choose(qtbot, own.choices["closure"], "concentric")
    qtbot.keyClicks(own.fields["skin_ellipse_mm"], "1,5 cm")
    tick(qtbot, own.match)
    kept = replace(TUMOR, specimen="ball", other_breast="match")
    assert form.plan() == replace(kept, closure="concentric", skin_ellipse_mm=15)
    choose(qtbot, own.operation, "reduction")
    qtbot.keyClicks(own.fields["keep_ml"], "400")
    qtbot.keyClicks(own.fields["notch_to_nipple_mm"], "21")
    with pytest.raises(Unfinished, match="write 21cm"):
        form.plan()
    qtbot.keyClicks(own.fields["nipple_lift_mm"], "30")
    plan = replace(kept, operation="reduction", keep_ml=400, nipple_lift_mm=30)
    assert form.plan() == plan
    form.show_plan(TUMOR)
    assert form.plan() == TUMOR
    form.show_plan(plan)
    assert form.plan() == plan


def test_a_mastectomy_needs_no_tumor_and_can_keep_the_nipple(qtbot, form):
    form.show_plan(None)
    choose(qtbot, form.operation.operation, "implant")
    qtbot.keyClicks(form.operation.fields["implant_ml"], "300")
    tick(qtbot, form.operation.remove_nipple)
    assert form.plan() == Plan("B", operation="implant", implant_ml=300, remove_nipple=False)


def test_a_second_focus_is_asked_for_in_full_and_can_be_taken_back(qtbot, form):
    tick(qtbot, form.second.present)
    with pytest.raises(Unfinished, match="second focus"):
        form.plan()
    for field, text in zip(form.second.fields.values(), ("4:30", "4cm", "12"), strict=True):
        qtbot.keyClicks(field, text)
    choose(qtbot, form.operation.choices["foci"], "together")
    second = {"second_clock_hour": 4.5, "second_from_nipple_mm": 40, "second_diameter_mm": 12}
    assert form.plan() == replace(TUMOR, **second, foci="together")
    tick(qtbot, form.second.present)
    assert form.plan() == TUMOR


def test_a_slow_operation_is_cancelled_refused_and_shown_and_never_as_the_earlier_picture(user, case_view):
    page, session, qtbot = case_view.plan_page, case_view.session, user.qtbot
    own, results, area = page.form.operation, page.results, page.findChild(QScrollArea)
    assert page.gauge.isVisible() and results.table.rows[1][0] == "Hollow"
    for name in OPERATIONS[1:]:
        choose(qtbot, own.operation, name)
        assert not results.views.scenes[1].layers and not results.table.rows
        assert area.widget().minimumSizeHint().width() <= area.width() - area.verticalScrollBar().width()
    qtbot.waitUntil(user.window.status.progress.stop_button.isVisible, timeout=60_000)
    user.click(user.window.status.progress.stop_button)
    assert "cancelled" in page.problem.text() and not results.views.scenes[1].layers

    user.type(page.form.fields["from_nipple_mm"], "0")
    user.type(page.form.fields["depth_mm"], "12")
    tick(qtbot, own.remove_nipple)
    user.wait()
    assert "leave tumor behind" in page.problem.text() and not results.views.scenes[1].layers

    tick(qtbot, own.remove_nipple)
    results.tabs.setCurrentIndex(4)
    qtbot.waitUntil(lambda: session.fresh is not None, timeout=120_000)
    assert "Choose Lumpectomy" in results.note.text() and not session.halted
    results.tabs.setCurrentIndex(0)
    after = results.views.scenes[1]
    assert len(after.layers) > 1 and after.caption.endswith("by the simulator · illustration")
    assert not page.gauge.isVisible() and "an implant of" in page.detail.text()
    user.window.menu_actions["inspect"].trigger()
    workbench = user.window.research.workbench
    qtbot.waitUntil(lambda: "only lumpectomies" in workbench.failure.text(), timeout=60_000)
