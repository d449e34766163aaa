"""Finding out before slow work, and not after it, that its result cannot be saved."""

import os
from pathlib import Path

from formats.atomic import atomic_folder


def check_writable(folder: Path) -> None:
    """Raises ``InputError`` as a save into ``folder`` would. Nothing is left behind, not even the folder."""
    with atomic_folder(next(filter(os.path.lexists, (folder, *folder.absolute().parents)), folder)):
        pass
