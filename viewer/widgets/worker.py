"""Slow work off the GUI thread, as numbered requests of which only the latest counts."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from formats.errors import Cancelled, InputError
from formats.memory import OUT_OF_MEMORY, is_out_of_memory
from formats.progress import Progress

Result = TypeVar("Result")


def in_words(error: BaseException) -> str:
    """What the window says of a failure."""
    if isinstance(error, InputError):
        return str(error)
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    return f"This step failed unexpectedly ({type(error).__name__}: {error})."


class Worker(QObject):
    """Runs one job at a time. A new request cancels the one before, whose result is dropped."""

    progressed = Signal(float, str)
    failed = Signal(str)
    busy_changed = Signal(bool)
    _reported = Signal(int, float, str)
    _ended = Signal(int, object, object)

    def __init__(self, parent: QObject | None = None, delay_s: float = 0.0) -> None:
        """A job waits ``delay_s`` before it starts, which leaves the window time to paint."""
        super().__init__(parent)
        self._delay_s = delay_s
        self._future: Future[Any] | None = None
        self._pool = ThreadPoolExecutor(max_workers=1)
        self._latest = 0
        self.busy = False
        self._reported.connect(self._relay, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        """Run ``job`` in the background, then hand its result to ``done`` on the GUI thread."""
        self._latest += 1
        number = self._latest
        told = None

        def progress(fraction: float, stage: str) -> None:
            nonlocal told
            if number != self._latest:
                raise Cancelled
            if told != (fraction, stage):
                told = fraction, stage
                self._reported.emit(number, fraction, stage)

        def run() -> Result:
            if number == self._latest:
                time.sleep(self._delay_s)
            if number != self._latest:
                raise Cancelled
            return job(progress)

        self._set_busy(True)
        self._future = self._pool.submit(run)
        self._future.add_done_callback(lambda future: self._ended.emit(number, future, done))

    def finish(self) -> bool:
        """Wait for the job under way. False if it fails, which is then reported as usual."""
        return not (self.busy and self._future and self._future.exception())

    def cancel(self) -> None:
        self._latest += 1
        self._set_busy(False)

    def close(self) -> None:
        """Cancel, and wait until the running job has noticed."""
        self.cancel()
        self._pool.shutdown(cancel_futures=True)

    def _relay(self, number: int, fraction: float, stage: str) -> None:
        if number == self._latest:
            self.progressed.emit(fraction, stage)

    def _deliver(self, number: int, future: Future[Any], done: Callable[[Any], object]) -> None:
        if number != self._latest:
            return
        self._future = None
        self._set_busy(False)
        error = future.exception()
        if error is None:
            done(future.result())
        else:
            self.failed.emit(in_words(error))

    def _set_busy(self, busy: bool) -> None:
        if busy != self.busy:
            self.busy = busy
            self.busy_changed.emit(busy)
