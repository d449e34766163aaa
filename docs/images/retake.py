"""Retakes the manual's screenshots, all of a generic body.

xvfb-run -a -s "-screen 0 1920x1200x24" python docs/images/retake.py
"""

import tempfile
from pathlib import Path

import trimesh
from PIL import Image

from meshing.frames import axes_matrix
from planner import Plan
from viewer.model import opening
from viewer.window.app import start_application, wait_until_idle
from viewer.window.main_window import MainWindow

PLAN = Plan("B", clock_hour=2, from_nipple_mm=50, diameter_mm=18)


def take(window, name, width=900):
    wait_until_idle(window)
    path = Path(__file__).with_name(f"{name}.png")
    window.grab().save(str(path))
    image = Image.open(path).convert("RGB")
    image.thumbnail((width, width), Image.Resampling.LANCZOS)
    image.save(path, optimize=True)


def take_import(window, folder):
    """The generic body's chest, read back as a scan that states no axes."""
    chest = window.case_view.session.case.chest
    trimesh.Trimesh(chest.points_mm @ axes_matrix("LSA").T, chest.triangles).export(folder / "chest.ply")
    window.open_path(folder / "chest.ply")
    wait_until_idle(window)
    window.entry.form.side.buttons["left"].click()
    window.entry.form.pose.buttons["upright"].click()
    take(window, "import")


def main():
    start_application()
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    window.load(opening.example)
    wait_until_idle(window)
    session, results = window.case_view.session, window.case_view.plan_page.results
    for plan in (PLAN.with_operation("implant"), PLAN.with_operation("round-block"), PLAN):
        session.set_plan(plan)
        wait_until_idle(window)
        session.keep()
    take(window, "window", 1366)
    results.tabs.setCurrentIndex(3)
    take(window, "compare")
    window.menu_actions["patient"].trigger()
    take(window, "patient")
    window.menu_actions["patient"].trigger()
    with tempfile.TemporaryDirectory() as folder:
        take_import(window, Path(folder))
    session.mark_saved()
    window.close()


if __name__ == "__main__":
    main()
