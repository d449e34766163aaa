"""A consultation: from a scan to a prediction, changes of plan, the simulation, and the files."""

from benchmarks.speed import qt
from benchmarks.speed.trial import command, job


def example_in_window():
    qt.application()
    from viewer.window import opening
    from viewer.window.main_window import MainWindow

    def step():
        window = MainWindow()
        window.show()
        window.load(opening.example)
        qt.run_until(lambda: window.desk)

    return step


def trials(folder):
    yield command("Help", "", "--help", target_s=0.3)
    yield job("Example", "window", "usual: 450 mL", example_in_window, repeats=0)
