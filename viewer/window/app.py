"""Starts the window, and takes its screenshot once the results are in."""

import builtins
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from formats.atomic import atomic_file
from formats.errors import InputError
from formats.memory import is_out_of_memory
from viewer.canvas.choice import start_choosing
from viewer.canvas.trial import request_opengl_format
from viewer.model import opening
from viewer.widgets.style import apply_style
from viewer.widgets.worker import Worker, in_words
from viewer.window.main_window import MainWindow

_POLL_MS = 150
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_window(
    start: opening.Job | Path | None = None, screenshot: Path | None = None, meshes: bool = True
) -> None:
    """``start`` is a way into a case, or a study's folder."""
    application = start_application()
    if isinstance(start, Path):
        _run_workbench(start, screenshot)
        return
    window = MainWindow()
    if not screenshot:
        window.resize(window.size().boundedTo(window.screen().availableSize()))
    window.show()
    application.processEvents()
    if start:
        window.load(start, meshes)
    elif not screenshot:
        window.loader.get_ready()
    if not screenshot:
        _run_until_closed(window, window.complain)
        return
    try:
        with failures_told(window.complain):
            wait_until_idle(window)
        if failure := window.message.text() or (window.case_view and window.case_view.session.halted):
            raise InputError(failure)
        save_screenshot(window, screenshot)
    finally:
        if window.case_view:
            window.case_view.session.mark_saved()
        window.close()


def start_application() -> QApplication:
    # PySide reads the source of every module that is imported after it, for a `__feature__` that none uses.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    start_choosing()
    request_opengl_format()
    application = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(application, QApplication)
    apply_style(application)
    # After each NumPy call, the window waits this long for a busy worker to let go of the interpreter.
    sys.setswitchinterval(0.0005)
    return application


@contextmanager
def failures_told(complain: Callable[[str], None]) -> Iterator[None]:
    """Of an error in a slot or a paint, Qt only prints the traceback, which a user may never see."""

    def tell(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if not is_out_of_memory(error):
            usual(kind, error, trace)
        complain(in_words(error))

    usual, sys.excepthook = sys.excepthook, tell
    try:
        yield
    finally:
        sys.excepthook = usual


def wait_until_idle(window: QWidget) -> None:
    """Idle twice in a row, since one step may start the next."""
    idle, heard = 0, []
    # Qt would swallow a KeyboardInterrupt in a slot or a paint, and go on with that step half done.
    handlers = {number: signal.signal(number, lambda *_: heard.append(True)) for number in _STOP_SIGNALS}
    while idle < 2 and not heard:
        loop = QEventLoop()
        QTimer.singleShot(_POLL_MS, loop.quit)
        loop.exec()
        idle = 0 if any(worker.busy for worker in window.findChildren(Worker)) else idle + 1
    for number, handler in handlers.items():
        signal.signal(number, handler)
    if heard:
        raise KeyboardInterrupt


def save_screenshot(window: QWidget, path: Path) -> None:
    with atomic_file(path) as scratch:
        if not window.grab().save(os.fspath(scratch), "PNG"):
            raise InputError(f"Could not write {path}. Choose another folder or free some space.")


def _run_workbench(folder: Path, screenshot: Path | None) -> None:
    from viewer.workbench import Workbench

    workbench = Workbench()
    workbench.show()
    workbench.open_study(folder)
    if not screenshot:
        _run_until_closed(workbench, workbench.complain)
        return
    failures: list[str] = []
    for worker in workbench.findChildren(Worker):
        worker.failed.connect(lambda text: failures.append(text))
    try:
        with failures_told(failures.append):
            wait_until_idle(workbench)
        if failures:
            raise InputError(failures[0])
        save_screenshot(workbench, screenshot)
    finally:
        workbench.close()


def _run_until_closed(window: QWidget, complain: Callable[[str], None]) -> None:
    """Ctrl-C closes the window as its own button does, with the question about unsaved work."""

    def close() -> None:
        if not isinstance(QApplication.activeModalWidget(), QMessageBox):  # A second Ctrl-C asks no more.
            window.close()

    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: QTimer.singleShot(0, close))
    # Python handles a signal only when it gets to run.
    pulse = QTimer(window, interval=300)
    pulse.timeout.connect(lambda: None)
    pulse.start()
    with failures_told(complain):
        QApplication.exec()
