from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMessageBox

from cli import options
from formats.geometry import read_geometry
from formats.surfaces import write_surface
from meshing.mri import Lesion
from planner import Plan
from planner.case_file import load_consultation
from viewer.widgets.controls import HourField
from viewer.window.plan_form import PlanForm

Key = Qt.Key


def test_the_tumor_is_dragged_but_not_onto_the_other_breast_and_one_undo_puts_it_back(user, case_view):
    session, views = case_view.session, case_view.plan_page.results.views
    first, outcome = session.plan, session.fresh.outcome
    nipple = outcome.levelled.nipple_before_mm
    path = [
        outcome.levelled.tumor_mm(),
        nipple + np.array([0, 0, 35]),
        nipple + np.array([-35, 0, 0]),
        nipple * [-1, 1, 1],
    ]
    user.drag(views, *map(views.position_of, path))
    assert session.plan.clock_hour == pytest.approx(9, abs=0.7)
    assert "not on the patient's LEFT breast" in user.window.status.currentMessage()
    assert case_view.plan_page.form.plan() == session.plan
    user.ctrl(Key.Key_Z)
    assert session.plan == first and case_view.plan_page.form.fields["clock_hour"].text() == "2"
    user.ctrl(Key.Key_Y)
    assert session.plan.clock_hour > 8


def test_a_plan_that_leaves_the_breast_is_refused_with_the_nearest_that_fits(user, case_view):
    page = case_view.plan_page
    user.type(page.form.fields["from_nipple_mm"], "300")
    user.wait()
    assert "the breast ends" in page.problem.text() and page.gauge.percent is None
    user.click(page.offer_button)
    user.qtbot.waitUntil(lambda: case_view.session.fresh is not None, timeout=60_000)
    assert 50 < float(page.form.fields["from_nipple_mm"].text()) < 200
    assert page.gauge.percent == case_view.session.fresh.outcome.excision.percent


def test_a_cancelled_simulation_says_so_and_can_be_resumed(user, case_view):
    user.qtbot.waitUntil(user.window.status.progress.stop_button.isVisible, timeout=60_000)
    user.click(user.window.status.progress.stop_button)
    assert not case_view.session.busy and "cancelled" in case_view.plan_page.problem.text()
    user.click(case_view.plan_page.resume_button)
    assert case_view.session.busy


def test_unsaved_work_is_asked_about_and_saved_with_the_panels(user, case_view):
    panels = case_view.plan_page.panels
    assert not panels.isVisible() and not panels.panels
    user.window.menu_actions["treatment"].trigger()
    assert panels.panels["treatment"].form.measurement("age_years") == 58
    user.type(case_view.plan_page.form.fields["diameter_mm"], "21")
    user.qtbot.waitUntil(
        lambda: panels.panels["treatment"].form.measurement("tumor_mm") == 21, timeout=60_000
    )
    user.type(panels.panels["treatment"].form.fields["age_years"], "61")
    user.type(case_view.plan_page.case_label, "<b>x</b>")
    user.answer = QMessageBox.StandardButton.Cancel
    assert not user.window.close()
    user.answer = QMessageBox.StandardButton.Save
    assert user.window.close()
    saved = load_consultation(user.file)
    assert (saved.label, saved.current.plan.diameter_mm, saved.notes["age_years"]) == ("<b>x</b>", 21, 61)
    assert saved.notes["treatment"]["details"]["age_years"] == "61"


def test_surfaces_a_picture_and_the_record_are_exported(user, case_view, tmp_path):
    for name, file in (
        ("surfaces", tmp_path),
        ("picture", tmp_path / "v.png"),
        ("record_pdf", tmp_path / "r.pdf"),
    ):
        user.wait()
        user.file = file
        user.window.menu_actions[name].trigger()
    user.wait()
    points = case_view.session.fresh.outcome.simulated.points_mm
    for suffix in ("stl", "ply", "vtp"):
        read = read_geometry(tmp_path / f"simulated.{suffix}")
        assert read.axes == "LPS"
        assert read.points.min(axis=0) == pytest.approx(points.min(axis=0), abs=0.01)
    assert (tmp_path / "v.png").read_bytes().startswith(b"\x89PNG")
    assert len(pypdfium2.PdfDocument((tmp_path / "r.pdf").read_bytes())) == 2


def test_her_scan_called_pre_survives_an_export_and_an_earlier_export_does_not(
    user, case_view, tmp_path, qtbot
):
    def export():
        user.wait()
        user.window.menu_actions["surfaces"].trigger()
        user.wait()

    (folder := tmp_path / "hers").mkdir()
    user.file, user.answer = folder, QMessageBox.StandardButton.Yes
    (folder / "pre.ply").write_text("her scan")
    with qtbot.waitSignal(case_view.writer.failed) as failure:
        export()
    assert "pre.ply is in the way" in failure.args[0]
    assert [path.read_text() for path in folder.iterdir()] == ["her scan"]
    (folder / "pre.ply").unlink()
    with qtbot.assertNotEmitted(case_view.writer.failed):
        export()
        export()
    assert len(user.questions) == 1 and len(list(folder.iterdir())) == 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("".join(f"{n % 40} {n // 40} 0\n" for n in range(1600)), "flat"),
        ("1 2 nan\n" * 900, "finite"),
    ],
    ids=["empty", "flat", "not finite"],
)
def test_a_dropped_file_that_is_no_breast_gets_a_message(user, tmp_path, text, cause):
    (tmp_path / "bad.xyz").write_text(text)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "bad.xyz")])
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *nothing))
    user.wait()
    assert cause in user.window.message.text() and user.window.message.isVisible()
    assert user.window.start_page.isVisible()


def test_choosing_a_lesion_lets_the_mri_give_place_and_size(qtbot, kept_consultation):
    tumors = tuple(Lesion(np.zeros(3), 1.0, size, "left", True) for size in (20.0, 9.0))
    form = PlanForm(replace(kept_consultation.case, tumors=tumors))
    qtbot.addWidget(form)
    form.show_plan(Plan("C", quadrant="LIQ", percent=5.0))
    assert form.lesion.currentText() == "All labelled tumors" and form.plan().lesion is None
    qtbot.keyClick(form.lesion, Key.Key_End)
    assert form.lesion.currentText() == "Tumor 2: 9 mm, 1.0 mL"
    assert form.plan() == Plan("C", lesion=1)
    qtbot.keyClick(form.lesion, Key.Key_Home)
    qtbot.keyClick(form.operation.choices["foci"], Key.Key_Down)
    assert form.plan() == Plan("C", foci="together")


@pytest.mark.parametrize(
    ("text", "hour"),
    [("2:30", 2.5), ("2.5", 2.5), ("2,5", 2.5), ("2.30", 2.5), ("2.50", 2.5), ("2.75", 2.75), ("12:30", 0.5)],
)
def test_the_window_and_the_command_line_read_an_hour_alike_however_it_is_typed(qtbot, text, hour):
    field = HourField("Clock hour")
    qtbot.addWidget(field)
    qtbot.keyClicks(field, text)
    assert field.value() == options.hour(text) == hour
    field.show_value(hour)
    assert field.value() == hour


def test_a_later_scan_takes_the_place_of_the_simulated_post(user, case_view, tmp_path):
    findings = case_view.session.fresh
    later = findings.body.chest.with_skin(findings.outcome.levelled.after)
    user.file = tmp_path / "later.stl"
    write_surface(user.file, later.points_mm + np.array([10, 50, 0]), later.triangles)
    user.ctrl(Key.Key_L)
    user.wait()
    results = case_view.plan_page.results
    assert results.views.scenes[2].title == "Post, her later scan"
    assert "residual of 0." in results.note.text() and len(results.table.rows) == 5
