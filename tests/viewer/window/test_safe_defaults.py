"""What the window does unasked, where a slip would mislead or expose a patient."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel

from formats.geometry import Geometry
from formats.volumes import LabelVolume
from meshing.mri import LabelRoles
from planner.frame_proposal import BestFrame, best_frame
from planner.outcome import DISCLAIMER
from planner.source import Answers
from viewer.scenes.scene import SCAR
from viewer.window.import_form import ImportForm
from viewer.window.report_dialog import ReportDialog
from viewer.window.result_tabs import TABS

Key = Qt.Key
EXPORTS = ("patient_pdf", "record_pdf", "picture", "surfaces", "patient")


def visible_text(window):
    widgets = [*window.findChildren(QLabel), *window.findChildren(QAbstractButton)]
    return " ".join([window.windowTitle(), *(widget.text() for widget in widgets if widget.isVisible())])


@pytest.fixture
def form_for(qtbot):
    def make(source):
        form = ImportForm(
            source, Answers(), best_frame(source) if isinstance(source, Geometry) else BestFrame()
        )
        qtbot.addWidget(form)
        return form

    return make


def test_no_side_is_preselected_for_tape_measurements(user):
    user.click(user.window.start_page.tiles["tape"])
    tape = user.window.entry
    user.type(tape.fields["left_volume_ml"], "400")
    user.click(tape.confirm_button)
    assert tape.message.text() == "Choose the breast that is to be operated on."
    user.click(tape.side.buttons["left"])
    user.type(tape.fields["chest_girth_mm"], "820")
    user.click(tape.confirm_button)
    assert tape.message.text() == "Chest girth: give 60 to 140 cm, not 820."
    assert not user.window.status.busy


def test_side_and_pose_are_asked_for_each_file(form_for, generated_cloud):
    answers = form_for(Geometry(generated_cloud)).answers()
    assert (answers.side, answers.pose) == (None, None)


def test_units_are_proposed_only_when_one_reading_is_plausible(form_for, generated_cloud):
    assert form_for(Geometry(generated_cloud / 1000)).answers().units == "m"
    assert form_for(Geometry(generated_cloud / 10)).answers().units is None


def test_a_scan_is_reflected_only_when_the_user_says_so(form_for, generated_cloud):
    form = form_for(Geometry(generated_cloud, axes="LPS"))
    assert (form.answers().axes, form.answers().side_verified) == ("LPS", False)
    form.mirroring.show_key("verified")
    assert (form.answers().axes, form.answers().side_verified) == ("LPS", True)
    form.mirroring.show_key("mirrored")
    assert form.answers().axes == "RPS"


def test_unknown_mri_labels_are_mapped_by_the_user(form_for, qtbot):
    form = form_for(LabelVolume(np.arange(27).reshape(3, 3, 3) % 3 * 10, np.eye(4)))
    with pytest.raises(ValueError, match="No label is mapped to breast tissue"):
        form.answers()
    qtbot.keyClicks(form.roles[10], "t")
    qtbot.keyClicks(form.roles[20], "mal")
    assert form.answers().roles == LabelRoles(tissue=(10,), malignant=(20,))
    assert not form.units.isVisibleTo(form)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Right breast, 2 o'clock, 5 cm from the nipple, 18 mm", "this case is of the patient's LEFT"),
        ("Left 2 o'clock 18 mm mass; right breast mass", "both sides"),
        ("Left breast, two masses at 2 o'clock", "more than one lesion"),
        ("Left breast, 2 o'clock, upper inner quadrant", "is UOQ, but the text says UIQ"),
        ("Left breast, 2 o'clock, mass measuring 18", "unit"),
    ],
)
def test_a_doubtful_report_stops_for_a_decision(qtbot, text, cause):
    dialog = ReportDialog("left", None)
    qtbot.addWidget(dialog)
    qtbot.keyClicks(dialog.text, text)
    assert cause in dialog.questions.text()
    assert not dialog.use_button.isEnabled()


def test_a_bi_rads_digit_is_not_taken_for_a_density(qtbot):
    dialog = ReportDialog("left", None)
    qtbot.addWidget(dialog)
    qtbot.keyClicks(dialog.text, "Left breast, 2 o'clock, 18 x 12 mm. BI-RADS 4.")
    assert ["Breast density", "not stated"] in dialog.table.rows
    assert ["Diameter", "18 mm"] in dialog.table.rows


def test_every_view_names_the_side_and_carries_the_disclaimer(user, case_view):
    results = case_view.plan_page.results
    for number, name in enumerate(TABS):
        user.ctrl(Key(Key.Key_1.value + number))
        user.wait()
        assert results.tab == name
        for scene in results.views.scenes:
            assert scene.caption.startswith("Patient's LEFT · generic body")
            assert scene.footer == DISCLAIMER
            assert {mark.text: mark.point_mm[0] > 0 for mark in scene.marks} == {"L": True, "R": False}
    tumors = [scene.layers[-1].points_mm.mean(axis=0) for scene in results.views.scenes]
    outcome = case_view.session.fresh.outcome
    assert np.allclose(
        tumors, [outcome.levelled.tumor_mm(pose) for pose in ("prone", "supine", "upright")], atol=0.01
    )
    user.ctrl(Key.Key_1)
    assert all(" to " in row[2] for row in results.table.rows[1:])
    assert "Jane" not in visible_text(user.window)


def test_any_change_blocks_export_until_the_result_is_fresh(user, case_view):
    page, actions = case_view.plan_page, user.window.menu_actions
    user.click(page.form.sizes.buttons[5.0])
    assert not any(actions[name].isEnabled() for name in EXPORTS)
    assert all("out of date" in scene.title for scene in page.results.views.scenes)
    user.qtbot.waitUntil(lambda: all(actions[name].isEnabled() for name in EXPORTS), timeout=60_000)
    user.type(page.form.fields["percent"], "a")
    assert "not a number" in page.problem.text()
    assert not any(actions[name].isEnabled() for name in EXPORTS)
    assert not page.results.views.scenes[1].layers


def test_too_large_an_excision_is_refused_without_touching_the_margin(user, case_view):
    page = case_view.plan_page
    user.type(page.form.fields["diameter_mm"], "140")
    user.wait()
    assert "nearest plan that fits" in page.problem.text()
    assert "margin" not in page.problem.text() and "eligible" not in visible_text(user.window)
    assert case_view.session.offer.margin_mm == 10


def test_patient_mode_shows_her_body_and_nothing_else_and_one_key_blanks_it(user, case_view):
    user.qtbot.keyClick(case_view.plan_page.results.overlay, Key.Key_Down)
    user.window.menu_actions["treatment"].trigger()
    user.press(Key.Key_F5)
    user.wait()
    page = case_view.patient_page
    assert not (user.window.menuBar().isVisible() or case_view.plan_page.panels.isVisible())
    assert not any(user.window.menu_actions[name].isEnabled() for name in ("recurrence", "inspect", "open"))
    for name in ("fade", "range", "pair"):
        user.click(page.arrangement.buttons[name])
        for scene in page.views.scenes:
            body, *scars = scene.layers
            assert all(scar.color == SCAR for scar in scars)
            assert body.points_mm[:, 0].min() < -100 < 100 < body.points_mm[:, 0].max()
            assert np.ptp(body.colors(), axis=1).max() < 0.2
    healed = case_view.session.fresh.body.after(case_view.session.fresh.outcome)[0]
    assert np.array_equal(page.views.scenes[1].layers[0].points_mm, healed.points_mm)
    assert "deform" not in visible_text(user.window).lower()

    def skin_pixels():
        pixels = user.pixels(user.window)
        return (pixels[..., 0] > pixels[..., 2] + 12).mean()

    assert skin_pixels() > 0.2
    user.press(Key.Key_B)
    assert skin_pixels() < 0.001
    user.press(Key.Key_B)
    user.tab_to(page.months)
    user.press(Key.Key_PageDown)
    user.click(
        page.radiotherapy,
        page.radiotherapy.rect().toRectF().translated(8 - page.radiotherapy.width() / 2, 0).center(),
    )
    user.qtbot.waitUntil(
        lambda: page.views.scenes[1].title == "After, at 6 months, with radiotherapy", timeout=60_000
    )
    user.press(Key.Key_Escape)
    assert case_view.plan_page.form.fields["months"].text() == "6"
