"""The one container for models, cohorts and cases: a zip of a JSON header and plain arrays."""

import json
import math
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from formats.atomic import atomic_file
from formats.errors import InputError
from formats.reading import ZIP_DAMAGE, unpacks_in_steps

MAX_UNPACKED_BYTES = 2_000_000_000
_HEADER = "header.json"
_MOST_HEADER_BYTES = 50_000_000
_MOST_GROWTH = 100  # Real arrays pack to a tenth at best, and zeros to a thousandth.


@dataclass(frozen=True)
class Archive:
    header: dict[str, Any]
    arrays: dict[str, np.ndarray]
    version: int


@dataclass(frozen=True)
class ArchiveFormat:
    """One kind of stored file, such as ``ArchiveFormat("shape model", 1)``."""

    kind: str
    version: int

    def write(self, path: Path, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        """Save atomically. Equal content gives equal bytes."""
        envelope = {"kind": self.kind, "version": self.version, "header": header}
        with atomic_file(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            archive.writestr(_entry(_HEADER), json.dumps(envelope, indent=1))
            for name, array in arrays.items():
                with archive.open(_entry(f"{name}.npy"), "w") as member:
                    np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)

    def read(self, path: Path) -> Archive:
        """Load a file of this kind, refusing a damaged, foreign, oversized or newer one."""
        try:
            with zipfile.ZipFile(path) as archive:
                self._check_size(path, archive)
                with archive.open(_HEADER) as header:
                    envelope = json.loads(header.read(_MOST_HEADER_BYTES))
                self._check(path, envelope)
                members = [entry for entry in archive.infolist() if entry.filename.endswith(".npy")]
                arrays = {entry.filename[:-4]: _read_array(archive, entry) for entry in members}
                return Archive(dict(envelope["header"]), arrays, envelope["version"])
        except InputError:
            raise
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error
        except _DAMAGE as error:
            raise self.damaged(path) from error

    def damaged(self, path: Path) -> InputError:
        return InputError(f"{path.name} is damaged or is not a breastplan {self.kind}. Use another copy.")

    def _check_size(self, path: Path, archive: zipfile.ZipFile) -> None:
        unpacked = sum(entry.file_size for entry in archive.infolist())
        most = min(MAX_UNPACKED_BYTES, _MOST_HEADER_BYTES + _MOST_GROWTH * path.stat().st_size)
        if unpacked > most:
            raise InputError(
                f"{path.name} unpacks to over {most / 1e6:,.0f} MB, which no {self.kind} of its size does. "
                "Use another copy."
            )
        if not all(map(unpacks_in_steps, archive.infolist())):
            raise self.damaged(path)

    def _check(self, path: Path, envelope: dict[str, Any]) -> None:
        if envelope["kind"] != self.kind:
            raise InputError(f"{path.name} holds a {envelope['kind']}, but a {self.kind} is needed here.")
        if envelope["version"] > self.version:
            raise InputError(
                f"{path.name} was saved by a newer breastplan ({self.kind} format {envelope['version']}; "
                f"this one reads up to {self.version}). Update breastplan to open it."
            )


_DAMAGE = (*ZIP_DAMAGE, KeyError, TypeError, ValueError)


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def _read_array(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(entry) as member:
        # numpy allocates what the header claims, so hold the claim against the member's size first.
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if math.prod(shape) * dtype.itemsize != entry.file_size - member.tell():
            raise ValueError("array size differs from its header")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
