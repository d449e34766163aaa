"""Research: cohorts, training and evaluation; the workbench; comparing shapes; aligning a later scan.

Twelve cases are simulated as input. Where more are needed, they are repeated as new patients.
"""

import os
import tempfile
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

from benchmarks.speed import qt
from benchmarks.speed.trial import SIZES, command, job

SEED = 7301
COPIES = (1, 24, 240)
POINTS = (10_000, 100_000, 1_000_000)
SWITCHES = 100


def write_studies(folder):
    from planner.study import evaluate
    from regress.evaluation.entrants import stored_model
    from regress.simulation import CohortSettings, simulate_cohort

    cohort = simulate_cohort(folder / "seed", CohortSettings(seed=SEED, limit=12))
    study = evaluate(cohort, ["heuristic", stored_model("default", cohort)])
    for size, copies in zip(SIZES, COPIES, strict=True):
        write_repeated(study, copies, folder / size)


def write_repeated(study, copies, into):
    from regress.cohort import breast_file

    cohort, step, records = study.cohort, max(study.cohort.breast_numbers) + 1, []
    (into / "breasts").mkdir(parents=True)
    for copy in range(copies):
        for number in cohort.breast_numbers:
            os.link(breast_file(cohort.folder, number), breast_file(into, number + copy * step))
        for r in cohort.records:
            name = f"{r.patient}-{copy}"
            records.append(replace(r, breast_number=r.breast_number + copy * step, breast=name, patient=name))
    larger = replace(cohort, folder=into, records=tuple(records))
    larger.save_index(complete=True)
    for label, result in study.results.items():
        answers = [study.answer(label, case).packed() for case in range(len(cohort.records))] * copies
        scores = {name: values[list(range(len(values))) * copies] for name, values in result.scores.items()}
        replace(result, scores=scores).write(
            into / "evaluation" / "results", larger, dict(enumerate(answers))
        )


def write_scans(folder):
    """A saved case, and noisy clouds of her chest: before surgery, and after it from another stance."""
    import numpy as np
    import trimesh
    from scipy.spatial.transform import Rotation

    from meshing.body import random_body
    from planner import Plan, open_case, predict
    from planner.case_file import Consultation, save_consultation
    from planner.chest import PosedChest
    from planner.generic import save_body

    rng = np.random.default_rng(SEED)
    save_body(random_body(rng, 600), folder / "body.vtp")
    outcome = predict(open_case(folder / "body.vtp", side="left"), Plan("B", quadrant="UOQ", percent=10))
    save_consultation(Consultation(outcome.case, outcome), folder / "case.breastplan")
    chest = PosedChest.of(outcome.case, "B", "upright")
    turn = Rotation.from_euler("z", 3, degrees=True)
    for points in POINTS:
        for name, surface in (("before", chest.before), ("after", chest.with_skin(outcome.levelled.after))):
            mesh = trimesh.Trimesh(surface.points_mm, surface.triangles, process=False)
            cloud = trimesh.sample.sample_surface(mesh, points, seed=rng.integers(2**31))[0]
            cloud = cloud + rng.normal(0, 0.3, cloud.shape)
            # A scanner gives its points line by line.
            cloud = cloud[np.lexsort((cloud[:, 0], cloud[:, 2].round()))]
            cloud = turn.apply(cloud) + 2 if name == "after" else cloud
            trimesh.PointCloud(cloud).export(folder / f"{name}{points}.ply")


def cohort_in_python(folder, cases):
    def step():
        from regress.simulation import CohortSettings, simulate_cohort

        simulate_cohort(Path(tempfile.mkdtemp(dir=folder)), CohortSettings(seed=SEED, limit=cases))

    return step


def train_in_python(study):
    def step():
        from regress.cohort import Cohort
        from regress.models import train

        train(Cohort.open(Path(study)))

    return step


def evaluate_in_python(study, out):
    def step():
        from planner.study import evaluate
        from regress.cohort import Cohort
        from viewer.study.report import write_report

        write_report(evaluate(Cohort.open(Path(study)), ["forest"], Path(out)))

    return step


def compare_in_python(a, b):
    def step():
        from planner.comparison import compare_files

        compare_files(a, b).summary()

    return step


def nearest_points(library, a, b):
    """Both ways, between clouds that are already in memory. The peers may use every core."""
    import numpy as np

    from formats.geometry import read_geometry

    a, b = (np.array(read_geometry(Path(path)).points, float) for path in (a, b))
    if library == "Open3D":
        import open3d as o3d

        x, y = (o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points)) for points in (a, b))
        return lambda: (x.compute_point_cloud_distance(y), y.compute_point_cloud_distance(x))
    if library == "SciPy":
        from scipy.spatial import KDTree

        return lambda: (KDTree(b).query(a, workers=-1), KDTree(a).query(b, workers=-1))
    from meshing.distances import to_nearest_both_ways

    return lambda: to_nearest_both_ways(a, b)


def follow_up_in_python(case, scan):
    from planner.case_file import load_consultation
    from planner.follow_up import follow_up_summary, load_follow_up

    outcome = load_consultation(Path(case)).current
    return lambda: follow_up_summary(outcome, load_follow_up(outcome, Path(scan)))


def follow_up_in_window(case, scan):
    qt.application()
    from PySide6.QtWidgets import QFileDialog

    from viewer.window.app import wait_until_idle
    from viewer.window.main_window import MainWindow

    window = MainWindow()
    window.show()
    window.open_path(Path(case))
    wait_until_idle(window)
    QFileDialog.getOpenFileName = lambda *_: (scan, "")

    def step():
        earlier = window.case_view.session.follow_up
        window.menu_actions["follow_up"].trigger()
        qt.run_until(lambda: window.case_view.session.follow_up is not earlier or window.message.text())
        assert not window.message.text(), window.message.text()

    return step


def workbench(study=None):
    qt.application()
    from viewer.workbench import Workbench

    window = Workbench()
    window.show()
    if study:
        window.open_study(study)
    finish(window)
    return window


def finish(window):
    qt.run_until(lambda: not window.busy)
    assert not window.failure.isVisible(), window.failure.text()


def study_in_window(study):
    windows = []
    return lambda: windows.append(workbench(study))


def switch_in_window(study, slowest):
    """To a random case. With ``slowest``, a step is a hundred switches and tells the longest."""
    import numpy as np

    window, rng = workbench(study), np.random.default_rng(SEED)
    page = window.study_page

    def switch():
        started = time.perf_counter()
        page.case_chosen.emit(int(rng.integers(len(page.study.cohort.records))))
        finish(window)
        return time.perf_counter() - started

    if not slowest:
        return switch
    switch()
    return lambda: max(switch() for _ in range(SWITCHES))


def run_in_window(action, folder):
    from PySide6.QtWidgets import QFileDialog

    window, numbers = workbench(), count()
    page = window.run_page
    page.limit.setValue(3)
    page.seed.setValue(SEED)
    for name, box in page.models.items():
        box.setChecked(name == "forest")
    QFileDialog.getSaveFileName = lambda *_: (f"{folder}.model", "")

    def step():
        page.folder.line.setText(f"{folder}{next(numbers)}" if action == "simulate" else folder)
        getattr(page, action).click()
        finish(window)

    return step


def compare_in_window(a, b):
    window = workbench()
    window.open_compare()
    window.compare_page.a.line.setText(a)
    window.compare_page.b.line.setText(b)

    def step():
        window.compare_page.start.click()
        finish(window)

    return step


def workbench_trials(folder):
    for size, copies in zip(SIZES, COPIES, strict=True):
        words, study = f"{size}: {12 * copies:,} cases", folder / size
        yield job("Start and open a study", "window", words, study_in_window, study, repeats=1)
        yield job("Switch case", "window", words, switch_in_window, study, False, repeats=15, target_s=0.2)
    feature = f"Switch case, slowest of {SWITCHES}"
    yield job(feature, "window", words, switch_in_window, study, True, repeats=0, target_s=0.2)


def study_trials(folder):
    small, usual, out = folder / "small", folder / "usual", folder / "out"
    few, twelve, all_288 = "small: 3 cases", "small: 12 cases", "usual: 288 cases"
    cohort = ("study", "cohort", "--seed", SEED, "--out")
    yield command("Simulate a cohort", few, *cohort, folder / "three", "--limit", 3)
    yield job("Simulate a cohort", "Python", few, cohort_in_python, folder, 3, repeats=0)
    yield job("Simulate a cohort", "window", few, run_in_window, "simulate", folder / "run", repeats=0)
    yield command("Simulate a cohort", all_288, *cohort, folder / "whole")
    yield command("Train", twelve, "study", "train", small, "--out", folder / "small.model")
    yield job("Train", "Python", twelve, train_in_python, small, repeats=1)
    yield job("Train", "window", twelve, run_in_window, "train", small, repeats=0)
    yield command("Train", all_288, "study", "train", usual, "--out", folder / "usual.model")
    feature = "Tune, score and report the forest"
    yield command(feature, twelve, "study", "evaluate", small, "--models", "forest", "--out", out / "1")
    yield job(feature, "Python", twelve, evaluate_in_python, small, out / "2", repeats=0)
    yield job(feature, "window", twelve, run_in_window, "evaluate", small, repeats=0)
    stored = ("--fitted", "default", "--out", out / "3")
    yield command("Score and report a stored model", all_288, "study", "evaluate", usual, *stored)


def scan_trials(folder):
    case = folder / "case.breastplan"
    for size, points in zip(SIZES, POINTS, strict=True):
        words, scans = (
            f"{size}: {points:,} points",
            [folder / f"{n}{points}.ply" for n in ("before", "after")],
        )
        yield command("Compare", words, "compare", *scans)
        yield job("Compare", "Python", words, compare_in_python, *scans, repeats=1)
        yield job("Compare", "window", words, compare_in_window, *scans, repeats=1)
        if size != "small":
            yield command(
                "Compare, align and save", words, "compare", *scans, "--align", "--out", folder / "out"
            )
            for library in ("Python", "Open3D", "SciPy"):
                yield job("Nearest points", library, words, nearest_points, library, *scans, repeats=1)
        yield job("Align a later scan", "Python", words, follow_up_in_python, case, scans[1], repeats=1)
        if size == "usual":
            yield job("Align a later scan", "window", words, follow_up_in_window, case, scans[1], repeats=0)
            later = ("--follow-up", scans[1], "--out", folder / "later")
            yield command("Align a later scan and report", words, "predict", case, *later)


def trials(folder):
    write_studies(folder)
    write_scans(folder)
    for part in (workbench_trials, study_trials, scan_trials):
        yield from part(folder)
