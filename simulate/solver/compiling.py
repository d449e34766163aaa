"""Tells the user when kernels are missing from Numba's cache, as building them takes a while."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from numba.core import event

from formats.errors import Cancelled
from formats.progress import Progress

STAGE = "Compiling, which only the first run needs"
_KERNELS = 150  # about as many as a first prediction builds, with Numba's own helpers


class _Listener(event.Listener):
    def __init__(self, progress: Progress) -> None:
        self._progress, self._thread, self._count = progress, threading.current_thread(), 0

    def on_start(self, _: event.Event) -> None:
        if threading.current_thread() is self._thread:
            self._count += 1
            # An exception must not pass through the compiler. The work's next report raises it again.
            with suppress(Cancelled):
                self._progress(min(self._count / _KERNELS, 1), STAGE)

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def compiling_reported(progress: Progress) -> Iterator[None]:
    with event.install_listener("numba:compile", _Listener(progress)):
        yield
