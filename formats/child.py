"""Runs functions in a child process, where a native library's crash or hang harms nothing.

Data travels through pipes and never touches the disk. The child does not outlive its parent.
"""

import faulthandler
import os
import pickle
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import RLock, Thread
from typing import IO, Any, Self, TypeVar

from formats.errors import InputError
from formats.memory import tells_of_no_memory

_POLL_S = 0.1
_PULSE = b"\0"
_KILLED = -9  # The return code after SIGKILL.
Result = TypeVar("Result")


class ChildStopped(Exception):
    """The child crashed. The text is its last words."""


class Child:
    """A context manager. The child starts at once and imports ``modules`` while the parent does other work.

    It removes the folder ``scratch`` if the parent is killed before it can.
    """

    def __init__(self, *modules: str, scratch: str = "") -> None:
        self._arguments, self._lock = [scratch, *modules], RLock()
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        self._process.kill()  # Ends a call in another thread, which holds the lock.
        with self._lock:
            self._stop()

    def call(
        self,
        function: Callable[..., Result],
        *arguments: Any,
        limit_s: float,
        waiting: Callable[[float], None] = lambda seconds: None,
    ) -> Result:
        """Call a module-level function, or raise ``ChildStopped``, ``TimeoutError`` or ``MemoryError``.

        ``waiting`` hears of the time that has passed, and may raise to cancel.
        """
        with self._lock:
            if self._process.poll() is not None:
                self._stop()
                self._start()
            try:
                result = self._exchange((function, arguments, limit_s), limit_s, waiting)
            except (EOFError, pickle.UnpicklingError) as error:
                killed = self._was_killed()
                self._stop()
                words = self._words.decode(errors="replace").strip().splitlines()
                if tells_of_no_memory(" ".join(words[-2:])) or killed:
                    raise MemoryError from error
                raise ChildStopped(words[-1] if words else "it crashed") from error
        if isinstance(result, Exception):
            raise result
        return result

    def _start(self) -> None:
        search = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
        # -P keeps the working folder, where a user may have a formats.py of her own, off the import path.
        # Without -u, what a library printed earlier would come after the last words of a crash.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", __name__, *self._arguments],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._words, self._closed = b"", False
        self._listener = Thread(target=self._listen, args=(self._process.stderr,), daemon=True)
        self._listener.start()

    def _listen(self, stream: IO[bytes]) -> None:
        while heard := os.read(stream.fileno(), 65_536):
            self._words = (self._words + heard.replace(_PULSE, b""))[-2000:]

    def _exchange(self, request: object, limit_s: float, waiting: Callable[[float], None]) -> Any:
        process, started = self._process, time.monotonic()

        def ask() -> Any:
            assert process.stdin and process.stdout
            with suppress(OSError):  # A child that has died shows in the missing reply.
                pickle.dump(request, process.stdin, protocol=5)
                process.stdin.flush()
            return pickle.load(process.stdout)

        with ThreadPoolExecutor(1) as pool:
            reply = pool.submit(ask)
            try:
                while not wait([reply], _POLL_S).done:
                    if time.monotonic() - started > limit_s:
                        raise TimeoutError
                    waiting(time.monotonic() - started)
            finally:
                if not reply.done():
                    self._kill()
        return reply.result()

    def _was_killed(self) -> bool:
        """By someone else and outright, which is how Linux and macOS take memory back."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        return self._process.returncode == _KILLED and not self._closed

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _stop(self) -> None:
        self._kill()
        self._listener.join()
        for pipe in filter(None, (self._process.stdin, self._process.stdout, self._process.stderr)):
            with suppress(OSError):
                pipe.close()


def _serve(scratch: str, *modules: str) -> None:
    def end() -> None:
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    def end_with_parent() -> None:
        # Writing fails once the parent is gone. A waiting read would block the loading of DLLs on Windows.
        with suppress(OSError):
            while os.write(2, _PULSE):
                time.sleep(_POLL_S)
        end()

    # The libraries print to standard output, so replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    Thread(target=end_with_parent, daemon=True).start()
    with suppress(ImportError):  # The call that needs the library reports it.
        for module in modules:
            import_module(module)
    with suppress(BrokenPipeError):
        while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            function, arguments, limit_s = pickle.load(sys.stdin.buffer)
            # A library that hangs can hold the interpreter's lock, which this watchdog does not need.
            faulthandler.dump_traceback_later(limit_s + 5, exit=True)
            try:
                result = function(*arguments)
            except (InputError, ImportError) as error:
                result = error
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(result, replies, protocol=5)
            replies.flush()
            del function, arguments, result
    end()


if __name__ == "__main__":
    _serve(*sys.argv[1:])
