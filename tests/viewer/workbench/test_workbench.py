import gc
import os
import shutil
import subprocess
import sys
import weakref

import numpy as np
import pandas as pd
import psutil
import pytest
import pyvista as pv
from matplotlib.backend_bases import MouseEvent
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from formats.surfaces import write_surface
from formats.writable import only_run_in
from planner import Case, Plan, predict
from planner.study import Study, evaluate
from regress.cohort import Cohort
from regress.evaluation.budget import Budget
from regress.models import load_model
from viewer.window.research import Research
from viewer.workbench import Workbench

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def study(request, tmp_path_factory):
    if folder := os.environ.get("WORKBENCH_STUDY"):  # from the test that reruns picking at another scale
        return Study.open(folder)
    budget = Budget(1500, 1, (1,), 1, 5, 5, 1)
    return evaluate(
        request.getfixturevalue("small_cohort"),
        ["heuristic", "forest"],
        tmp_path_factory.mktemp("study"),
        budget,
    )


class User:
    def __init__(self, qtbot, monkeypatch, folder):
        self.bot, self.monkeypatch, self.folder = qtbot, monkeypatch, folder
        self.window = Workbench()
        qtbot.addWidget(self.window)
        with qtbot.waitExposed(self.window):
            self.window.show()

    def wait(self):
        self.bot.waitUntil(lambda: not self.window.busy, timeout=600_000)
        self.bot.wait(1)

    def click(self, widget, position=None):
        self.bot.mouseClick(widget, LEFT, pos=position or widget.rect().center())
        self.wait()

    def tick(self, box):
        self.click(box, QPoint(7, box.height() // 2))

    def choose(self, choice, words):
        self.bot.keyClick(choice, Qt.Key.Key_Home)
        for _ in range(choice.findText(words)):
            self.bot.keyClick(choice, Qt.Key.Key_Down)
        assert choice.currentText() == words

    def sort(self, table, column):
        header = table.horizontalHeader()
        self.click(header.viewport(), QPoint(header.sectionViewportPosition(column) + 20, 10))

    def save(self, button, name):
        self.monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(self.folder / name), ""))
        self.click(button)
        return self.folder / name

    def open_study(self, study):
        self.window.open_study(study.folder)
        self.wait()
        return self.window.study_page

    def open_worst_case(self, study):
        self.click(self.open_study(study).worst)
        return self.window.case_page

    def colour_at(self, views, point_mm, view):
        image = self.window.grab().toImage()
        place = (
            views.position_of(point_mm, view) + views.mapTo(self.window, QPoint())
        ) * image.devicePixelRatio()
        return np.array(image.pixelColor(place.toPoint()).getRgb()[:3])


@pytest.fixture
def user(qtbot, monkeypatch, tmp_path):
    return User(qtbot, monkeypatch, tmp_path)


def shown(table):
    model = table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def test_the_worst_point_of_the_worst_case_reads_as_the_exported_csv_holds_it(user, study):
    listing = user.open_study(study)
    cases = pd.read_csv(user.save(listing.export_cases, "cases.csv"))
    user.click(listing.worst)
    page = user.window.tabs.currentWidget()
    assert page.title.text().startswith(cases["case"][cases["forest p2p_mean_mm"].idxmax()])

    user.click(page.worst)
    points = pd.read_csv(user.save(page.export_points, "points.csv"))
    worst, read = points.loc[points["p2p_mm"].idxmax()], dict(shown(page.readout))
    assert page.point_title.text().split(",")[0] == f"Point {worst['point']:.0f}"
    for words, name in (
        ("Error, point to point", "p2p_mm"),
        ("Spread across trees", "spread_mm"),
        ("paper rho", "paper rho"),
    ):
        assert float(read[words]) == pytest.approx(worst[name], abs=6e-4)
    assert points["p2p_mm"].mean() == pytest.approx(cases["forest p2p_mean_mm"].max(), abs=1e-4)
    assert np.nanmax(pv.read(user.save(page.export_fields, "fields.vtu"))["p2p_mm"]) == pytest.approx(
        worst["p2p_mm"], abs=1e-4
    )
    assert "<svg" in user.save(page.export_plot, "histogram.svg").read_text()


def test_a_click_in_any_view_marks_that_point_in_all_three(user, study):
    page = user.open_worst_case(study)
    assert user.window.devicePixelRatio() == float(os.environ.get("QT_SCALE_FACTOR", 1))
    skins = [scene.layers[0] for scene in page.views.scenes]
    for view, point in enumerate(np.argsort(page.case.simulated.points_mm[:, 1])[[0, 25, 50]]):
        user.click(page.views, page.views.position_of(skins[view].points_mm[point], view).toPoint())
        assert page.point_title.text() == f"Point {point}"
        for other, skin in enumerate(skins):
            red, green, blue = user.colour_at(page.views, skin.points_mm[point], other)
            assert blue > green > red + 50
        assert page.views.pick_at(page.views.position_of(skins[view].points_mm[point], view)).index == point


def test_picking_is_right_at_150_percent_scaling(study):
    test = f"{__file__}::test_a_click_in_any_view_marks_that_point_in_all_three"
    scaled = os.environ | {"QT_SCALE_FACTOR": "1.5", "WORKBENCH_STUDY": str(study.folder)}
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", test], env=scaled, capture_output=True, text=True
    )
    assert "1 passed" in run.stdout, run.stdout + run.stderr


def test_cases_sort_and_filter_and_a_click_opens_one(user, study):
    listing = user.open_study(study)
    patient = study.cohort.patients[1]
    user.choose(listing.filters["patient"], patient)
    user.sort(listing.cases, 4)
    rows = shown(listing.cases)
    expected = np.sort(study.errors_mm("forest")[study.groups["patient"] == patient])
    assert [float(row[4]) for row in rows] == pytest.approx(expected, abs=6e-4)
    user.click(listing.cases.viewport(), listing.cases.visualRect(listing.cases.model().index(1, 0)).center())
    page = user.window.tabs.currentWidget()
    assert page.title.text().startswith(rows[1][0])
    user.click(page.steps[1])
    assert page.title.text().startswith(rows[2][0])


def test_every_plot_and_table_saves_and_a_dot_opens_its_case(user, study):
    listing = user.open_study(study)
    for number in range(listing.exhibit.count()):
        is_table = listing.table.isVisible()
        if is_table or number == 0:
            assert (
                user.save(listing.export_exhibit, f"{number}.{'csv' if is_table else 'png'}").stat().st_size
                > 50
            )
        user.bot.keyClick(listing.exhibit, Qt.Key.Key_Down)
    user.bot.keyClick(listing.exhibit, Qt.Key.Key_Home)
    user.choose(listing.exhibit, "Error by patient")
    user.wait()
    axes = listing.plot.figure.axes[0]
    x, y = axes.transData.transform(axes.collections[0].get_offsets()[7])
    listing.plot.callbacks.process("scroll_event", MouseEvent("scroll_event", listing.plot, x, y, step=1))
    assert not user.window.busy
    user.click(listing.plot, QPoint(round(x), round(listing.plot.height() - y)))
    assert user.window.tabs.currentWidget().title.text().startswith(study.cohort.records[7].name)


def test_a_brushed_range_lights_up_its_points_and_lists_them(user, study):
    page = user.open_worst_case(study)
    errors, plot = page.case.fields("forest")["p2p_mm"], page.histogram
    ends = [QPoint(round(plot.axes.transData.transform((mm, 0))[0]), 40) for mm in (2, 6)]
    low, high = (plot.axes.transData.inverted().transform((end.x(), 0))[0] for end in ends)
    user.bot.mousePress(plot, LEFT, pos=ends[0])
    user.bot.mouseRelease(plot, LEFT, pos=ends[1])
    inside = (errors >= low) & (errors <= high)
    assert 0 < inside.sum() < len(errors)
    assert page.points.order == np.flatnonzero(inside).tolist()
    np.testing.assert_array_equal(np.ptp(page.views.scenes[1].layers[0].colors(), axis=1) > 0.1, inside)
    user.click(plot)
    assert len(page.points.order) == len(errors)


def test_two_models_share_a_scale_that_can_be_locked_across_cases(user, study):
    page = user.open_worst_case(study)
    user.choose(page.controls.beside, "heuristic")
    assert [scene.title for scene in page.views.scenes] == ["forest", "heuristic", "Simulated"]
    for scene in page.views.scenes[:2]:
        errors = page.case.fields(scene.title)["p2p_mm"]
        assert errors.max() <= page.legend.scale.high
        np.testing.assert_allclose(scene.layers[0].color, page.legend.scale.colors(errors))
    user.tick(page.controls.lock)
    page.controls.high.selectAll()
    user.bot.keyClicks(page.controls.high, "3")
    user.bot.keyClick(page.controls.high, Qt.Key.Key_Return)
    user.click(page.steps[1])
    assert page.legend.scale.high == 3
    user.choose(page.controls.overlay, "Feature: paper p_x")
    assert page.legend.scale.low < -20


def test_exaggeration_is_labelled_and_arrows_and_the_cut_show(user, study):
    page = user.open_worst_case(study)
    pre, simulated = page.case.pre.points_mm, page.case.simulated.points_mm
    user.choose(page.controls.cut_field, "Wound share")
    cut = page.views.scenes[0].layers[0]
    lateral = 1 if page.case.site.prepared.breast.side == "left" else -1
    assert (lateral * cut.points_mm[:, 0]).max() < (lateral * simulated[:, 0]).max()
    assert len(np.unique(cut.color, axis=0)) > 10
    user.choose(page.controls.exaggeration, "Exaggerated ×2")
    user.tick(page.controls.arrows)
    skin, arrows = page.views.scenes[-1].layers
    np.testing.assert_allclose(skin.points_mm, 2 * simulated - pre)
    assert np.abs(arrows.points_mm[0] - skin.points_mm).sum(axis=1).min() < 1e-9
    assert all("EXAGGERATED ×2" in scene.caption for scene in page.views.scenes)


def test_a_planned_case_is_simulated_and_shown_with_its_interval(user, study):
    site = study.case(0).site
    breast, density = site.prepared.breast, site.prepared.tissue.density
    case = Case("closed cloud", breast.side, {breast.side: breast}, sites={(breast.side, density): site})
    user.window.inspect(predict(case, Plan(density, quadrant="UOQ", percent=5)))
    user.wait()
    page = user.window.tabs.currentWidget()
    user.click(page.worst)
    assert list(page.case.answers) == ["default", "paper", "no-change"]
    assert float(dict(shown(page.readout))["90 % interval"]) > 0
    assert any(row[0].startswith("model ") for row in shown(page.readout))


def test_the_compare_page_measures_two_files_and_names_a_missing_one(user, study, tmp_path):
    skin = study.case(0).site.prepared.skin()
    write_surface(tmp_path / "a.vtp", skin.points_mm, skin.triangles)
    user.window.open_compare()
    page = user.window.tabs.currentWidget()
    user.bot.keyClicks(page.a.line, str(tmp_path / "a.vtp"))
    user.bot.keyClicks(page.b.line, str(tmp_path / "b.xyz"))
    user.click(page.start)
    assert user.window.failure.isVisible()
    assert "b.xyz" in user.window.failure.text()
    np.savetxt(tmp_path / "b.xyz", skin.points_mm + np.array([0, 3, 4]))
    user.tick(page.paired)
    user.click(page.start)
    assert shown(page.table)[0] == ["Point to point", "5.000", "0.000", "5.000", "5.000"]
    assert not user.window.failure.isVisible()
    assert all(scene.layers for scene in page.views.scenes)


def test_a_cohort_is_simulated_and_a_model_trained_cancelled_and_made_active(user, tmp_path):
    page = user.window.run_page
    user.bot.keyClicks(page.folder.line, str(tmp_path / "cohort"))
    user.bot.keyClick(page.limit, Qt.Key.Key_Up)
    user.click(page.simulate)
    assert (
        len(Cohort.open(tmp_path / "cohort").records)
        == len(shown(user.window.tabs.currentWidget().cases))
        == 1
    )
    assert "Simulated 1 of 1" in page.log.toPlainText()

    bar = user.window.tabs.tabBar()
    user.click(bar, bar.tabRect(3).center())
    user.monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "cancelled.model"), "")
    )
    user.bot.mouseClick(page.train, LEFT)
    user.click(user.window.status.progress.stop_button)
    assert not page.use.isEnabled()
    path = user.save(page.train, "mine.model")
    assert not (tmp_path / "cancelled.model").exists()
    with user.bot.waitSignal(user.window.model_chosen) as chosen:
        user.click(page.use)
    assert chosen.args == [path]
    assert load_model(path).card["cases"] == 1


def test_a_run_keeps_out_of_a_folder_that_another_is_filling(user, tmp_path):
    page = user.window.run_page
    user.bot.keyClicks(page.folder.line, str(tmp_path))
    with only_run_in(tmp_path):
        user.click(page.simulate)
    assert "Another run is filling" in user.window.failure.text() and not list(tmp_path.iterdir())


def test_a_report_of_the_users_own_stops_an_evaluation_before_it_starts(user, small_cohort, tmp_path):
    folder = shutil.copytree(small_cohort.folder, tmp_path / "cohort", ignore=lambda *_: ["evaluation"])
    own = folder / "evaluation" / "report.html"
    own.parent.mkdir()
    own.write_text("mine")
    page = user.window.run_page
    user.bot.keyClicks(page.folder.line, str(folder))
    user.click(page.evaluate)
    assert "is in the way" in user.window.failure.text()
    assert list(own.parent.iterdir()) == [own] and own.read_text() == "mine"


def test_closing_in_mid_run_asks_and_leaves_no_worker(user, tmp_path):
    def workers():
        found = psutil.process_iter(["ppid", "cmdline"])
        return [p for p in found if p.info["ppid"] == os.getpid() and "LokyProcess" in str(p.info["cmdline"])]

    page, answers = user.window.run_page, [QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No]
    user.monkeypatch.setattr(QMessageBox, "question", lambda *_: answers.pop())
    user.bot.keyClicks(page.folder.line, str(tmp_path / "cohort"))
    user.bot.mouseClick(page.simulate, LEFT)
    user.bot.waitUntil(lambda: bool(workers()), timeout=60_000)
    assert not user.window.close()
    assert user.window.close()
    user.bot.waitUntil(lambda: not workers(), timeout=60_000)
    user.bot.waitUntil(lambda: [path.name for path in (tmp_path / "cohort").iterdir()] == ["cohort.index"])


def test_a_case_that_was_left_is_freed(user, study):
    page = user.open_worst_case(study)
    first = weakref.ref(page.case)
    user.click(page.steps[1])
    gc.collect()
    assert first() is None


def test_a_table_keeps_the_contract_of_a_qt_model(user, study, qtmodeltester):
    qtmodeltester.check(user.open_study(study).cases.model())


def test_a_workbench_that_was_put_away_comes_back_and_a_closed_one_is_replaced(qtbot):
    qtbot.addWidget(parent := QWidget())
    research = Research(parent)
    first = research.show()
    research.put_away(True)
    assert research.show() is first and first.isVisible()
    first.close()
    assert research.show() is not first
    assert research.close()


def test_a_folder_without_a_cohort_is_refused_in_words(user, tmp_path):
    user.window.open_study(tmp_path)
    user.wait()
    assert "holds no cohort" in user.window.failure.text()
