"""Opens 100 cases in one window, and prints its memory as it goes.

    xvfb-run -a python -m benchmarks.many_cases

Every tenth is meshed from a cloud, and the rest are saved. Each gets a new plan, a side panel and the
patient's page.
"""

import tempfile
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication

from benchmarks.speed import inputs, qt
from planner import Plan
from viewer.window.main_window import MainWindow
from viewer.window.menus import PANELS


def consult(window, path, number):
    def wait():
        qt.run_until(lambda: not window.status.busy)

    window.open_path(path)
    wait()
    if page := window.entry:
        for segments, answer in (
            (page.form.side, "left"),
            (page.form.pose, "prone"),
            (page.form.units, "mm"),
        ):
            segments.buttons[answer].click()
        wait()
        page.confirm_button.click()
        wait()
    window.case_view.session.set_plan(Plan("B", quadrant="UOQ", percent=4 + number % 9))
    wait()
    for command in (list(PANELS)[number % len(PANELS)], "patient", "patient"):
        window.menu_actions[command].trigger()
        wait()
    assert window.case_view.session.fresh.has("range")
    window.case_view.session.mark_saved()


def main(folder):
    cloud = inputs.cloud(folder, 20_000, 700)
    saved = inputs.saved_case(inputs.torso(folder, 100_000))
    qt.application()
    window = MainWindow()
    window.show()
    for number in range(1, 101):
        consult(window, cloud[0] if number % 10 == 1 else saved, number)
        if number % 10 == 0:
            megabytes = psutil.Process().memory_info().rss / 1e6
            print(f"{number} cases: {megabytes:.0f} MB, {len(QApplication.allWidgets())} widgets", flush=True)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
