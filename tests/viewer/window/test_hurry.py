"""A user who does the next thing before the last one is done."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from meshing.mri import Lesion
from meshing.torso import Markup
from planner.plan import Plan
from viewer.model import opening
from viewer.model.importing import Preview
from viewer.scenes.camera import Camera
from viewer.scenes.raster import render
from viewer.scenes.scene import BACKDROP, SKIN
from viewer.scenes.shapes import balls

Key = Qt.Key


def test_a_correction_on_the_tape_form_calls_off_the_body_that_is_being_made(user):
    user.ctrl(Key.Key_N)
    tape = user.window.entry
    user.click(tape.side.buttons["left"])
    user.type(tape.fields["left_volume_ml"], "400")
    for correct in (
        lambda: user.click(tape.side.buttons["right"]),
        lambda: user.type(tape.fields["left_volume_ml"], "500"),
    ):
        user.click(tape.confirm_button)
        assert user.window.status.busy
        correct()
        assert not user.window.status.busy and user.window.entry is tape


def test_a_case_takes_no_command_while_the_next_one_opens_and_is_released_by_cancel(user, case_view):
    user.ctrl(Key.Key_O)
    user.press(Key.Key_F5)
    assert not (
        case_view.with_patient or case_view.isEnabled() or user.window.menu_actions["save_as"].isEnabled()
    )
    user.window.status.progress.stop_button.click()
    user.press(Key.Key_F5)
    assert user.window.case_view is case_view and case_view.with_patient and case_view.isEnabled()


def test_the_patient_does_not_see_a_message_about_another_patients_file(user, case_view, tmp_path):
    user.file = tmp_path / "Mary Roe.xyz"
    user.file.write_text("no points")
    user.ctrl(Key.Key_O)
    user.qtbot.waitUntil(user.window.message.isVisible, timeout=60_000)
    assert "Mary Roe" in user.window.message.text()
    user.press(Key.Key_F5)
    assert case_view.with_patient and not user.window.message.isVisible()
    case_view.writer.failed.emit("Her PDF was not written.")
    assert user.window.message.isVisible()


def test_nothing_of_the_earlier_case_passes_for_the_next(user, case_view):
    user.type(case_view.plan_page.case_label, "first")
    user.window.menu_actions["inspect"].trigger()
    user.answer = QMessageBox.StandardButton.Cancel
    user.window.menu_actions["open"].trigger()
    user.qtbot.waitUntil(lambda: "NOT opened" in user.window.status.currentMessage(), timeout=60_000)
    user.answer = QMessageBox.StandardButton.Discard
    user.window.menu_actions["open"].trigger()
    user.qtbot.waitUntil(lambda: user.window.case_view is not case_view, timeout=60_000)
    assert user.questions[-1].startswith("The EARLIER case (LEFT breast), not the new one,")
    assert user.window.research.workbench is None and not user.window.status.currentMessage()


def test_the_tumor_chosen_in_the_import_step_overrules_the_command_lines(kept_consultation):
    centre_mm = kept_consultation.current.levelled.tumor_mm()
    tumors = tuple(Lesion(centre_mm, 1.0, size, "left", True) for size in (20.0, 9.0))
    case = replace(kept_consultation.case, tumors=tumors)
    ready = opening.from_case(case, lambda *_: None, Plan("B"), lesion=1)
    assert ready.opened.current.outcome.plan.lesion == 1


def test_a_landmark_under_the_skin_still_shows():
    markup = Markup(nipples_mm={"left": np.array([0.0, -44.0, 0.0])})
    draft = SimpleNamespace(
        markup=markup, tumors=(), side="left", kind="torso scan", pose="upright", caveats=()
    )
    scene = Preview(draft, balls(np.zeros(3), 50, SKIN)).scene()
    red, _, blue = render(scene.layers, Camera(span_mm=(100, 100)), (100, 100), BACKDROP)[50, 50]
    assert blue > red
