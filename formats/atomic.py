"""Saves that either finish or leave what was there before, even beside another run or after a kill.

A save writes into ``.breastplan-ID``, and holds ``.breastplan-ID.lock`` for as long as it lives. It then
takes the folder's lock, moves the old files into ``earlier-ID`` and the new ones in. So an ``earlier-ID``
whose lock is free is a swap that never ended.
"""

import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from formats.errors import InputError
from formats.locks import locked

_SCRATCH, _ASIDE = ".breastplan-", "earlier-"
_LEFTOVER = re.compile(r"(?:\.breastplan-|earlier-)([0-9a-f]{12})(?:\.lock)?")
_FOLDER_LOCK = ".breastplan.lock"
_INCOMING = ".incoming.json"
_PATIENCE_S = 60


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same name, and move it onto ``path`` on success."""
    with atomic_folder(path.parent) as scratch:
        check_is_no_folder(path)
        yield scratch / path.name


@contextmanager
def atomic_folder(
    folder: Path, replaces: Callable[[Collection[str]], Iterable[str]] = lambda names: ()
) -> Iterator[Path]:
    """Yield a scratch folder, and move its files into ``folder`` once all are written.

    ``replaces`` hears their names while no other save can change the folder, and may refuse. The files that
    it names go even if nothing takes their place. Use ``formats.writable.ResultFolder`` where the names are
    not the user's own choice.
    """
    if folder.name.startswith(_SCRATCH):  # Part of a larger save.
        yield folder
        return
    run = uuid.uuid4().hex[:12]
    with explained(folder), made(folder), locked(_lock_of(folder, run), _PATIENCE_S):
        scratch = folder / f"{_SCRATCH}{run}"
        try:
            with settled(folder):  # What a killed run left may be what fills the disk.
                scratch.mkdir()
            yield scratch
            written = _flushed(scratch)
            with settled(folder):
                _move_in(folder, run, written, replaces(written))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def settled(folder: Path) -> Iterator[None]:
    """Undo what killed saves left in ``folder``, and keep live ones from changing its files meanwhile."""
    with locked(folder / _FOLDER_LOCK, _PATIENCE_S):
        for run in {found[1] for path in folder.iterdir() if (found := _LEFTOVER.fullmatch(path.name))}:
            with suppress(OSError), locked(_lock_of(folder, run), 0):  # A live run still holds it.
                shutil.rmtree(folder / f"{_SCRATCH}{run}", ignore_errors=True)
                _put_back(folder / f"{_ASIDE}{run}")
        yield


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """The system's refusal to write, in the user's words."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Could not write to {folder}: {error.strerror or error}. Free some space, close any of its "
            "files that are open, or write elsewhere."
        ) from error


def check_is_no_folder(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")


def _lock_of(folder: Path, run: str) -> Path:
    return folder / f"{_SCRATCH}{run}.lock"


@contextmanager
def made(folder: Path) -> Iterator[None]:
    """Make the folder, and take it away again if nothing came to be in it."""
    missing = list(takewhile(lambda path: not path.exists(), (folder, *folder.parents)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for path in missing:
            with suppress(OSError):
                path.rmdir()


def _flushed(scratch: Path) -> list[str]:
    names = sorted(file.name for file in scratch.iterdir())
    for name in names:
        with (scratch / name).open("rb+") as handle:
            os.fsync(handle.fileno())
    return names


def _move_in(folder: Path, run: str, written: list[str], stale: Iterable[str]) -> None:
    scratch, aside = folder / f"{_SCRATCH}{run}", folder / f"{_ASIDE}{run}"
    for name in written:
        check_is_no_folder(folder / name)
    earlier = sorted(name for name in {*written, *stale} if (folder / name).is_file())
    if len({*written, *earlier}) == 1 and written:
        (scratch / written[0]).replace(folder / written[0])
        return
    # Windows will not replace a PDF that is open. So the old files step aside first, and can all return.
    # Should even that fail, they stay where they stepped, in plain sight.
    try:
        aside.mkdir()
        (aside / _INCOMING).write_text(json.dumps({name: _stamp(scratch / name) for name in written}))
        for source, target, names in ((folder, aside, earlier), (scratch, folder, written)):
            for name in names:
                (source / name).replace(target / name)
        aside.replace(scratch / aside.name)  # From this one step on, the new result stands.
    finally:
        _put_back(aside)


def _put_back(aside: Path) -> None:
    """Undo a swap, from wherever it or an earlier undoing stopped."""
    if aside.is_symlink() or not aside.is_dir():
        return
    folder = aside.parent
    with suppress(FileNotFoundError, ValueError):  # Nothing moves before the list is whole.
        incoming = json.loads((aside / _INCOMING).read_bytes())
        for path in [path for path in folder.iterdir() if path.name in incoming]:
            if _stamp(path) == incoming[path.name]:
                path.unlink()
    (aside / _INCOMING).unlink(missing_ok=True)
    names = [path.name for path in aside.iterdir()]
    # A file that the user has saved there since is not ours to replace.
    if not any(os.path.lexists(folder / name) for name in names):
        for name in names:
            (aside / name).replace(folder / name)
        aside.rmdir()


def _stamp(path: Path) -> list[int]:
    """What tells a file from another of its name, and survives a move."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]
