"""What the readers of scans, volumes and landmarks share."""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from formats.child import Child, ChildStopped, Result
from formats.errors import InputError

_TIME_LIMIT_S = 180
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
"""What zipfile raises on a damaged archive."""


def file_size(path: Path) -> int:
    """The size in bytes of a file that can be opened and is not empty."""
    try:
        with path.open("rb"):
            size = path.stat().st_size
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error
    if size == 0:
        raise InputError(f"{path.name} is empty. Export it again.")
    return size


def first_bytes(path: Path, count: int = 65_536) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def cut_off(path: Path, evidence: str) -> InputError:
    return InputError(f"{path.name} is cut off or damaged: {evidence}. Copy or export it again.")


def unpacks_in_steps(member: zipfile.ZipInfo) -> bool:
    """zipfile unpacks bzip2 and LZMA without a bound, whatever size the member states."""
    return member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def read_in_child(read: Callable[..., Result], path: Path, *more: Any, scratch: str = "") -> Result:
    """``read(path, *more)``, for a native library that a damaged file can crash."""
    try:
        with Child(scratch=scratch) as child:
            return child.call(read, path.absolute(), *more, limit_s=_TIME_LIMIT_S)
    except (ChildStopped, TimeoutError) as error:
        raise cut_off(path, "it could not be read to the end") from error
