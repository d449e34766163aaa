"""Finding out before slow work, and not after it, that its result cannot be saved."""

import os
from collections.abc import Iterable
from pathlib import Path

from formats.atomic import atomic_folder, check_is_no_folder
from formats.errors import InputError


def check_writable(folder: Path) -> None:
    """Raises ``InputError`` as a save into ``folder`` would. Nothing is left behind, not even the folder."""
    with atomic_folder(next(filter(os.path.lexists, (folder, *folder.absolute().parents)), folder)):
        pass


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """The same for one file, which must not be one of the ``inputs`` either."""
    check_writable(path.parent)
    check_is_no_folder(path)
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is one of the files being read. Give another name to write to.")
