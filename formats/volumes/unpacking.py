"""A volume that ITK cannot open where it lies is read from a copy.

ITK reads no zip, knows its suffixes in small letters only, and on Windows takes ASCII names only.
"""

import zipfile
import zlib
from pathlib import Path
from typing import IO

from formats.errors import InputError
from formats.reading import cut_off, unpacks_in_steps
from formats.volumes.label_volume import LabelVolume
from formats.volumes.voxels import checked_reader, read_with_itk, voxel_bytes

WHOLE_SUFFIXES = (".nii", ".nii.gz", ".nrrd", ".mha")
"""Of the files that hold both header and voxels."""
_CHUNK_BYTES = 1 << 20  # holds any header
_TEXT_GROWTH = 4  # a byte written out as digits and a blank


def needs_unpacking(path: Path) -> bool:
    if path.name.lower().endswith(WHOLE_SUFFIXES):
        return not (path.name.isascii() and path.name.endswith(WHOLE_SUFFIXES))
    return path.suffix.lower() == ".zip"


def read_unpacked(path: Path, folder: Path) -> LabelVolume:
    try:
        if path.suffix.lower() != ".zip":
            with path.open("rb") as file:
                return _read_copy(file, path, folder)
        with zipfile.ZipFile(path) as archive, archive.open(name := _only_volume(path, archive)) as member:
            return _read_copy(member, Path(name), folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise cut_off(path, "it cannot be unpacked") from error
    except OSError as error:
        raise InputError(
            f"Could not unpack {path.name} in {folder.parent}: {error.strerror}. Free some space there."
        ) from error


def _only_volume(path: Path, archive: zipfile.ZipFile) -> str:
    names = [
        name
        for name in archive.namelist()
        if name.lower().endswith(WHOLE_SUFFIXES) and not Path(name).name.startswith(".")
    ]
    if len(names) != 1:
        raise InputError(f"{path.name} holds {len(names)} volumes. Unpack it and open the one you need.")
    if not unpacks_in_steps(archive.getinfo(names[0])):
        raise InputError(f"{path.name} is packed in a rare way. Unpack it and open the volume.")
    return names[0]


def _read_copy(source: IO[bytes], shown: Path, folder: Path) -> LabelVolume:
    """The header is checked first, and no more is unpacked than its voxels can take."""
    copy = folder / next(
        f"volume{suffix}" for suffix in WHOLE_SUFFIXES if shown.name.lower().endswith(suffix)
    )
    copy.write_bytes(source.read(_CHUNK_BYTES))
    most_bytes = _TEXT_GROWTH * voxel_bytes(checked_reader(copy, shown)) + 2 * _CHUNK_BYTES
    with copy.open("ab") as file:
        while chunk := source.read(_CHUNK_BYTES):
            if file.tell() > most_bytes:
                raise cut_off(shown, "it is far longer than its header says")
            file.write(chunk)
    return read_with_itk(copy, shown)
