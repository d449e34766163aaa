"""Whole visits, by clicks and keys."""

import numpy as np
import pytest
import trimesh
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from planner import Plan, predict, simulate
from viewer.window.report_dialog import ReportDialog

Key = Qt.Key


def test_from_tape_measurements_and_a_pasted_report_to_a_pdf_in_twelve_actions(user, tmp_path):
    user.click(user.window.start_page.tiles["tape"])
    tape = user.window.entry
    user.click(tape.side.buttons["right"])
    for name, text in {"right_notch_to_nipple_mm": "22,5", "nipple_to_nipple_mm": "20"}.items():
        user.click(tape.fields[name])
        user.type(tape.fields[name], text)
    user.press(Key.Key_Return)
    user.wait()
    user.ctrl(Key.Key_R)
    dialog = user.window.findChild(ReportDialog)
    QApplication.clipboard().setText(
        "Jane Doe. Right breast, 2:00, 4 cm from the nipple, 1,8 cm mass. Density B."
    )
    user.actions += 1
    user.qtbot.keyClick(dialog.text, Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert ["Diameter", "18 mm"] in dialog.table.rows
    user.click(dialog.use_button)
    user.wait()
    user.file = tmp_path / "her"
    user.click(user.window.case_view.plan_page.buttons["patient_pdf"])
    user.wait()

    assert user.actions <= 12
    assert (tmp_path / "her.pdf").read_bytes().startswith(b"%PDF")
    outcome = user.window.case_view.session.fresh.outcome
    assert outcome.plan == Plan("B", clock_hour=2, from_nipple_mm=40, diameter_mm=18)
    assert (outcome.case.side, outcome.quadrant) == ("right", "UIQ")
    assert user.window.case_view.plan_page.detail.text() == "removed · tumor upper inner"
    nipples = outcome.case.markup.nipples_mm
    assert np.linalg.norm(nipples["left"] - nipples["right"]) == pytest.approx(200, abs=3)

    user.activate()
    user.file = tmp_path / "case.breastplan"
    user.ctrl(Key.Key_S)
    header = next(text for name, text in np.load(user.file).items() if name.endswith(".json"))
    assert b"Jane" not in header and str(tmp_path).encode() not in header


def test_from_a_torso_scan_to_two_compared_plans_saved_and_reopened_by_keys(
    user, kept_consultation, tmp_path
):
    chest = kept_consultation.case.chest
    trimesh.Trimesh(chest.points_mm * [-0.001, -0.001, 0.001], chest.triangles).export(tmp_path / "torso.ply")

    def choose(widget, key=Key.Key_Space):
        user.tab_to(widget)
        user.press(key)
        user.wait()

    user.file = tmp_path / "torso.ply"
    choose(user.window.start_page.tiles["scan"])
    page = user.window.entry
    choose(page.form.side.buttons["left"])
    choose(page.form.pose.buttons["upright"])
    assert (page.form.answers().axes, page.form.units.value) == ("RAS", "m")
    true_nipples = kept_consultation.case.markup.nipples_mm
    length_cm = float(page.length.text().split(": ")[1].split(" cm")[0])
    assert length_cm == pytest.approx(
        np.linalg.norm(true_nipples["left"] - true_nipples["right"]) / 10, abs=1.5
    )
    correct_landmarks(user, page, true_nipples["left"])
    corrected = page.preview.draft.markup
    choose(page.confirm_button)

    case_view = user.window.case_view
    form = case_view.plan_page.form
    assert np.linalg.norm(case_view.session.case.breast.nipple_mm - corrected.nipples_mm["left"]) < 2
    choose(form.density.buttons["B"])
    choose(form.sizes.buttons[7.5])
    for _ in range(2):
        choose(form.face, Key.Key_Right)
        user.ctrl(Key.Key_K)
    user.ctrl(Key.Key_4)
    table, kept = case_view.plan_page.results.table.rows, case_view.session.kept
    assert table[2] == ["Tumor", "upper outer", "lower outer"]
    user.file = tmp_path / "two.breastplan"
    user.ctrl(Key.Key_S)
    user.ctrl(Key.Key_W)
    assert user.window.case_view is None and not user.questions

    user.open(tmp_path / "two.breastplan")
    user.ctrl(Key.Key_4)
    results = user.window.case_view.plan_page.results
    assert results.table.rows == table
    for scene, before in zip(results.views.scenes, kept, strict=True):
        assert np.array_equal(scene.layers[0].points_mm, before.healed[0].points_mm)


def correct_landmarks(user, page, nipple_mm):
    views = page.views
    user.click(page.tool.buttons["left"])
    user.click(views, views.position_of(nipple_mm * [-1, 1, 1]))
    user.wait()
    assert "other side" in page.message.text()
    target = nipple_mm + np.array([4, 0, 4])
    user.click(views, views.position_of(target))
    user.wait()
    assert page.preview.draft.markup.nipples_mm["left"][::2] == pytest.approx(target[::2], abs=1)

    user.click(page.tool.buttons["notch"])
    user.click(views, views.position_of(np.array([2.0, 0, -12])))
    user.wait()
    assert page.preview.draft.markup.notch_mm[::2] == pytest.approx([2, -12], abs=1)

    user.click(page.tool.buttons["outline"])
    top = max(page.preview.draft.markup.outlines_mm["left"], key=lambda point: point[2])
    user.drag(views, views.position_of(top), views.position_of(top) - QPointF(0, 8))
    user.wait()
    raised_mm = page.preview.draft.markup.outlines_mm["left"][:, 2].max() - top[2]
    assert raised_mm == pytest.approx(8 / views.camera.pixels_per_mm(views.view_size), abs=1)


def test_from_a_cloud_to_the_overlay_with_the_numbers_of_the_python_api(
    user, generated_cloud, cloud_cases, tmp_path
):
    np.savetxt(tmp_path / "breast.xyz", generated_cloud, fmt="%.5f")
    user.file = tmp_path / "breast.xyz"
    user.click(user.window.start_page.tiles["scan"])
    user.wait()
    page = user.window.entry
    user.click(page.form.side.buttons["left"])
    user.click(page.form.pose.buttons["prone"])
    user.click(page.form.units.buttons["mm"])
    user.wait()
    user.click(page.confirm_button)
    user.wait()
    page = user.window.case_view.plan_page
    assert "mirroring not verified" in page.source.text()
    assert page.results.views.scenes[0].caption == "Patient's LEFT · prone"
    user.click(page.form.face, page.form.face.position_of(1.5))
    user.click(page.form.sizes.buttons[7.5])
    user.click(page.form.density.buttons["B"])
    user.wait()
    views = page.results.views
    plain = user.pixels(views)
    user.qtbot.keyClick(page.results.overlay, Key.Key_Down)
    painted = user.pixels(views)

    summary = simulate(predict(cloud_cases["left"], Plan("B", quadrant="UOQ", percent=7.5))).summary()
    assert page.removed.text() == f"{summary['excised_ml']:.0f} mL, 7.5 %"
    for row, name in zip(page.results.table.rows[1:], ("predicted", "simulated"), strict=True):
        expected = [
            summary["distances"][f"{name}_displacement"][key] for key in ("mean_mm", "sd_mm", "max_mm")
        ]
        assert list(map(float, row[1:])) == pytest.approx(expected, abs=0.011)
    third = views.width() // 3
    tumor = views.position_of(user.window.case_view.session.fresh.outcome.levelled.tumor_mm()).toPoint()
    assert plain[tumor.y(), tumor.x(), 0] > 3 * plain[tumor.y(), tumor.x(), 1]
    # Skin has more red than green, and the scale has not.
    for view, is_painted in enumerate((False, True, True)):
        before, after = (each[:, view * third : (view + 1) * third] for each in (plain, painted))
        recolored = (before[..., 0] > before[..., 1] + 5) & (after[..., 0] < after[..., 1] - 5)
        assert (recolored.sum() > 2000) == is_painted
