"""The import step holds the answers to her anatomy."""

import numpy as np
import pypdfium2
import pytest
import trimesh
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QMessageBox
from scipy.interpolate import griddata

from cli.main import main
from formats.geometry import Geometry
from formats.volumes import LabelVolume
from meshing import frames
from meshing.mri import LabelRoles
from planner.source import Answers
from viewer.model import opening
from viewer.reports.sheet import Sheet
from viewer.window import app
from viewer.window.result_tabs import TABS
from viewer.window.turning import Turning

OVERRULED = "ANATOMY CHECK OVERRULED"


@pytest.fixture
def chest(kept_consultation):
    return kept_consultation.case.chest


def show(user, source, **given):
    user.window.load(lambda progress, _: opening.to_import(source, Answers(**given), progress))
    user.wait()
    return user.window.entry


def answer(user, *buttons):
    for button in buttons:
        user.click(button)
    user.wait()


def overrule(user, page):
    user.click(page.overrule, QPointF(8, page.overrule.height() / 2))
    user.wait()


def is_refused(page, finding):
    assert finding in page.message.text() and "--" not in page.message.text()
    return page.overrule.isVisible() and not (page.overrule.isChecked() or page.confirm_button.isEnabled())


def test_a_scan_without_axes_or_units_opens_upright_and_marked(user, chest):
    page = show(user, Geometry(chest.points_mm[:, [1, 2, 0]] / 25.4, chest.triangles))
    assert page.form.answers() == Answers(axes="PSL", units="in")
    (scene,) = page.views.scenes
    assert np.corrcoef(scene.layers[0].points_mm.ravel(), chest.points_mm.ravel())[0, 1] > 0.999
    at = {mark.text: page.views.position_of(mark.point_mm) for mark in scene.marks}
    assert at["Head"].y() < at["Feet"].y() and at["R"].x() < at["L"].x()
    assert not any(each.isVisible() for each in (page.overrule, page.form.turning.doubt, page.message))
    assert not page.confirm_button.isEnabled()


def test_the_buttons_turn_her_as_they_say_and_reach_all_24_rotations(qtbot):
    turning = Turning("LPS", ())
    qtbot.addWidget(turning)

    buttons = {each.text(): each for each in turning.buttons.values()}

    def after(axes, words):
        turning.show_axes(axes)
        qtbot.mouseClick(buttons[words], Qt.MouseButton.LeftButton)
        return turning.axes

    # The last two letters say where her back and her head then point.
    turns = {
        "Upside down": "RPI",
        "Turn around": "RAS",
        "Clockwise": "IPL",
        "Sideways": "PRS",
        "Forward": "LSA",
    }
    assert {words: after("LPS", words) for words in buttons} == turns
    reached = {"LPS"}
    for _ in range(3):
        reached |= {after(axes, words) for axes in reached for words in buttons}
    assert reached == set(frames.ROTATIONS)


def test_a_round_cloud_is_said_to_fit_several_ways(user):
    ball = trimesh.creation.icosphere(4, radius=60).vertices
    assert "fit alike" in show(user, Geometry(np.array(ball))).form.turning.doubt.text()


def test_a_wrong_header_is_refused_until_she_is_turned(user, chest):
    page = show(user, Geometry(chest.points_mm * [-1, 1, -1], chest.triangles, axes="LPS"))
    form = page.form
    answer(user, form.side.buttons["left"], form.pose.buttons["upright"])
    assert is_refused(page, "As shown, she is upside down")
    answer(user, form.turning.best_button)
    assert page.confirm_button.isEnabled() and not page.overrule.isVisible()
    assert page.preview.draft.markup.nipples_mm["left"][0] > 0 and not page.preview.draft.overruled
    answer(user, form.pose.buttons["supine"])
    assert "Check the pose" in page.warnings.text() and page.confirm_button.isEnabled()


def test_an_mri_that_is_upside_down_is_refused_until_overruled(user, chest):
    x, y, z = (
        np.arange(low, high, 3.0)
        for low, high in zip(*trimesh.PointCloud(chest.points_mm).bounds, strict=True)
    )
    front = chest.points_mm[chest.points_mm[:, 1] < np.percentile(chest.points_mm[:, 1], 85)]
    skin = griddata(front[:, ::2], front[:, 1], (x[:, None], z[None, :]))
    labels = (y[None, :, None] > skin[:, None, :]).astype(np.int8)
    page = show(user, LabelVolume(labels, np.diag([-3.0, 3, -3, 1])), roles=LabelRoles((1,)))
    answer(user, page.form.side.buttons["left"], page.form.pose.buttons["upright"])
    assert is_refused(page, "header she is upside down")
    overrule(user, page)
    assert OVERRULED in page.views.scenes[0].caption and page.confirm_button.isEnabled()


def test_contradicted_options_open_the_step_unless_no_one_is_there(user, chest, tmp_path, monkeypatch):
    trimesh.Trimesh(chest.points_mm, chest.triangles).export(tmp_path / "torso.ply")
    command = [
        "open",
        str(tmp_path / "torso.ply"),
        "--side=left",
        "--pose=upright",
        "--axes=RPI",
        "--units=mm",
    ]
    monkeypatch.setattr("cli.window.has_display", lambda: True)
    monkeypatch.setattr(app, "run_window", lambda job, *_, **__: user.window.load(job) or user.wait())
    main([*command, "--screenshot", str(tmp_path / "window.png")])
    assert user.window.entry is None and "--overrule-anatomy" in user.window.message.text()
    main(command)
    assert is_refused(user.window.entry, "upside down")


def test_a_cloud_overruled_as_the_other_side_says_so_everywhere(user, generated_cloud, tmp_path, monkeypatch):
    np.savetxt(tmp_path / "breast.xyz", generated_cloud)
    user.open(tmp_path / "breast.xyz")
    page = user.window.entry
    form = page.form
    answer(user, form.units.buttons["mm"], form.pose.buttons["prone"], form.side.buttons["right"])
    assert is_refused(page, "not the patient's RIGHT but her LEFT")
    overrule(user, page)
    assert page.confirm_button.isEnabled() and "overruled" in page.warnings.text()
    answer(user, form.pose.buttons["upright"])
    assert is_refused(page, "but her LEFT")
    overrule(user, page)
    answer(user, page.confirm_button)
    form = user.window.case_view.plan_page.form
    user.click(form.face, form.face.position_of(10.5))
    answer(user, form.sizes.buttons[5.0], form.density.buttons["B"])
    user.activate()
    user.ctrl(Qt.Key.Key_K)
    user.file = tmp_path / "case.breastplan"
    for key in (Qt.Key.Key_S, Qt.Key.Key_W, Qt.Key.Key_O):
        user.ctrl(key)
        user.wait()

    caption, case_view = f"Patient's RIGHT · {OVERRULED}", user.window.case_view
    for number in reversed(range(len(TABS))):
        user.ctrl(Qt.Key(Qt.Key.Key_1.value + number))
        user.wait()
        assert {each.caption[: len(caption)] for each in case_view.plan_page.results.views.scenes} == {
            caption
        }

    # The PNG is a rendered PDF, whose words can be read back.
    written, finished = [], Sheet.finished
    monkeypatch.setattr(Sheet, "finished", lambda sheet: written.append(finished(sheet)) or written[-1])
    for name in ("picture", "patient_pdf", "record_pdf"):
        user.file = tmp_path / name
        user.window.menu_actions[name].trigger()
        user.wait()
    assert len(written) == 3 and (tmp_path / "picture.png").exists()
    for document in written:
        with pypdfium2.PdfDocument(document) as pdf:
            for sheet in pdf:
                words = " ".join(sheet.get_textpage().get_text_bounded().split())
                assert f"Patient's RIGHT breast · {OVERRULED}" in words
                assert words.count(caption) == words.count("Patient's RIGHT") - 1
    user.press(Qt.Key.Key_F5)
    user.wait()
    assert {each.caption[: len(caption)] for each in case_view.patient_page.views.scenes} == {caption}


def test_exported_surfaces_never_replace_the_scan_that_was_opened(user, kept_case_path, tmp_path):
    def export():
        user.file, user.answer = tmp_path, QMessageBox.StandardButton.Yes
        user.window.menu_actions["surfaces"].trigger()
        user.wait()

    user.open(kept_case_path)
    export()
    scan = tmp_path / "pre.ply"
    before = scan.read_bytes()
    user.activate()
    user.open(scan)
    page = user.window.entry
    answer(user, page.form.side.buttons["left"], page.form.pose.buttons["upright"])
    answer(user, page.confirm_button)
    form = user.window.case_view.plan_page.form
    user.click(form.face, form.face.position_of(10.5))
    answer(user, form.sizes.buttons[5.0], form.density.buttons["B"])
    export()
    assert "one of the files being read" in user.window.message.text() and scan.read_bytes() == before
