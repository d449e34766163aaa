"""The consultation's steps in the window, each until its result is painted."""

import itertools
import math
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.speed import qt

_PAUSE_S = 0.25  # between changes, so that each one interrupts the simulation of the last


def plans(**settings):
    from planner import Plan

    for step in itertools.count():
        yield Plan(
            "B",
            clock_hour=(2 + 0.7 * step) % 12,
            from_nipple_mm=30,
            percent=4 + step % 9,
            months=12 - step % 7,
            **settings,
        )


def launching(awaited, *arguments):
    """From the start of the program, as its user starts it, to the start page or the case."""

    def step():
        started = time.perf_counter()
        command = [sys.executable, "-m", __name__, awaited, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as program:
            assert program.stdout.readline()
            return time.perf_counter() - started

    return step


def changing(path, settings=None):
    session, waiting = _opened(path).case_view.session, plans(**settings or {})

    def step():
        resumed = time.perf_counter() + _PAUSE_S
        qt.run_until(lambda: time.perf_counter() > resumed)
        started = time.perf_counter()
        session.set_plan(next(waiting))
        qt.run_until(lambda: session.fresh)
        return time.perf_counter() - started

    return step


def dragging(path):
    """Circles the tumor at 60 moves a second, while a timer notes how long the window's thread was away."""
    from PySide6.QtCore import QPoint, Qt, QTimer
    from PySide6.QtTest import QTest

    window = _opened(path)
    session, views = window.case_view.session, window.case_view.plan_page.results.views

    def step():
        start, before = (
            views.position_of(session.findings.outcome.levelled.tumor_mm()).toPoint(),
            session.plan,
        )
        angles, beats = [turn * math.pi / 30 for turn in range(120)], []

        def move():
            angle = angles.pop() if angles else 0
            QTest.mouseMove(
                views, start + QPoint(round(12 * math.cos(angle)) - 12, round(12 * math.sin(angle)))
            )

        mover = QTimer(interval=16, timeout=move)
        QTest.mousePress(views, Qt.MouseButton.LeftButton, pos=start)
        mover.start()
        qt.run_until(lambda: beats.append(time.perf_counter()) or not angles)
        mover.stop()
        QTest.mouseRelease(views, Qt.MouseButton.LeftButton, pos=start)
        assert session.plan is not before
        qt.run_until(lambda: not window.status.busy)
        return max(later - earlier for earlier, later in itertools.pairwise(beats))

    return step


def turning(path):
    window = _opened(path)

    def step():
        views = window.case_view.plan_page.results.views
        views.look(views.camera.turned(1, 0))
        qt.run_until(lambda: True)

    return step


def asking_for(path, work, folder):
    from PySide6.QtWidgets import QFileDialog

    from viewer.window.result_tabs import TABS

    QFileDialog.getSaveFileName = lambda _, title, name, kinds: (str(Path(folder) / name), "")
    commands = {
        "Patient's page": "patient",
        "Save": "save_as",
        "PDF for her": "patient_pdf",
        "PDF for the record": "record_pdf",
    }

    def step():
        window = _opened(path)
        started = time.perf_counter()
        if work in commands:
            window.menu_actions[commands[work]].trigger()
        else:
            tab = list(TABS.values()).index(work.split()[-1].title())
            window.case_view.plan_page.results.tabs.setCurrentIndex(tab)
        qt.run_until(lambda: not window.status.busy)
        seconds = time.perf_counter() - started
        window.close()
        return seconds

    return step


def on_the_fallback(set_up, *arguments):
    os.environ["BREASTPLAN_RENDERER"] = "processor"
    return globals()[set_up](*arguments)


def _opened(path):
    from viewer.window.main_window import MainWindow

    qt.application()
    window = MainWindow()
    window.show()
    window.open_path(Path(path))
    qt.run_until(lambda: window.case_view and not window.status.busy)
    return window


def _run_program(awaited):
    """The real program, which says when the awaited page has been painted, and stops there."""
    from cli.main import main
    from viewer.window import app

    def watch(window, _):
        qt.run_until(lambda: awaited == "start" or window.message.text() or window.case_view)
        print(window.message.text(), file=sys.stderr) if window.message.text() else print("shown", flush=True)
        os._exit(0)

    app._run_until_closed = watch
    main()


if __name__ == "__main__":
    _run_program(sys.argv.pop(1))
