"""Locks between processes. The system frees a killed holder's, and a freed one leaves no file."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_POLL_S = 0.01


@contextmanager
def locked(path: Path, patience_s: float) -> Iterator[None]:
    """Raises ``TimeoutError`` if another process or thread still holds it after ``patience_s``."""
    from filelock import FileLock

    with FileLock(path, patience_s, poll_interval=_POLL_S):
        try:
            yield
        finally:
            # filelock removes the file on Windows alone. Elsewhere it sees that one it has opened is gone.
            if sys.platform != "win32":
                path.unlink(missing_ok=True)
