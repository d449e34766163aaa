"""Saves that either finish or leave what was there before."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from formats.errors import InputError

_SCRATCH = ".breastplan-"


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same name, and move it onto ``path`` on success."""
    with atomic_folder(path.parent) as scratch:
        check_is_no_folder(path)
        yield scratch / path.name


@contextmanager
def atomic_folder(folder: Path, replaces: tuple[str, ...] = ()) -> Iterator[Path]:
    """Yield a scratch folder, and move its files into ``folder`` once all are written.

    Files named in ``replaces`` belong to an earlier result and go even if nothing takes their place.
    Other files in ``folder`` stay.
    """
    try:
        nearest = next((parent for parent in (folder, *folder.absolute().parents) if parent.exists()), folder)
        scratch = nearest / f"{_SCRATCH}{uuid.uuid4().hex[:12]}"
        try:
            scratch.mkdir()
            yield scratch
            _move_in(scratch, folder, replaces)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        if folder.name.startswith(_SCRATCH):  # Part of a larger save, which knows the folder to name.
            raise
        raise InputError(
            f"Could not write to {folder}: {error.strerror or error}. Free some space, close any of its "
            "files that are open, or write elsewhere."
        ) from error


def _move_in(scratch: Path, folder: Path, replaces: tuple[str, ...]) -> None:
    written = sorted(file.name for file in scratch.iterdir())
    for name in written:
        check_is_no_folder(folder / name)
        with (scratch / name).open("rb+") as handle:
            os.fsync(handle.fileno())
    folder.mkdir(parents=True, exist_ok=True)
    earlier = sorted(name for name in {*written, *replaces} if (folder / name).is_file())
    if len({*written, *earlier}) == 1 and written:
        (scratch / written[0]).replace(folder / written[0])
        return
    # Windows will not replace a PDF that is open. So the old files step aside first, and can all return.
    # Should even that fail, they stay where they stepped, in plain sight.
    aside = folder / f"earlier-{scratch.name.removeprefix(_SCRATCH)}"
    aside.mkdir()
    with ExitStack() as undo:
        undo.callback(aside.rmdir)
        for source, target, names in ((folder, aside, earlier), (scratch, folder, written)):
            for name in names:
                undo.callback(_move_back, target / name, source / name)
                (source / name).replace(target / name)
        undo.pop_all()
    shutil.rmtree(aside, ignore_errors=True)


def _move_back(moved: Path, home: Path) -> None:
    if not home.exists():
        moved.replace(home)


def check_is_no_folder(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
