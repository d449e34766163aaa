"""What ITK does not tell of a NIfTI-1 file. Offsets and methods are those of nifti1.h."""

import gzip
import math
import struct
import zlib
from io import BufferedIOBase
from pathlib import Path

import numpy as np

SUFFIXES = (".nii", ".nii.gz")
_HEADER_BYTES = 348
_MM_PER_UNIT = {1: 1000.0, 3: 0.001}  # metres and microns; millimetres otherwise


def stated_affines_mm(path: Path) -> list[np.ndarray]:
    """From voxel indices to LPS, (4, 4): by the sform and then by the qform, where the file has them."""
    header = _Header(path)
    has_qform, has_sform = (code > 0 for code in header.at(252, "2h"))
    forms = [np.reshape(header.at(280, "12f"), (3, 4))] if has_sform else []
    if has_qform:
        b, c, d, *origin = header.at(256, "6f")
        cross = np.array([[0, -d, c], [d, 0, -b], [-c, b, 0]])
        turn = np.eye(3) + 2 * np.sqrt(max(1 - b * b - c * c - d * d, 0)) * cross + 2 * cross @ cross
        handedness, x, y, z = header.at(76, "4f")
        forms.append(np.column_stack([turn * [x, y, -z if handedness < 0 else z], origin]))
    to_lps_mm = np.diag([-1, -1, 1]) * header.mm_per_unit
    return [np.vstack([to_lps_mm @ form, [0, 0, 0, 1]]) for form in forms]


def spacing_mm(path: Path) -> np.ndarray:
    header = _Header(path)
    return np.multiply(header.at(80, "3f"), header.mm_per_unit)


def value_step(path: Path) -> float:
    """What one step of a stored integer is worth; 0 where the values are not scaled."""
    return float(np.nan_to_num(abs(_Header(path).at(112, "f")[0])))


def is_whole(path: Path) -> bool:
    """ITK fills the missing part of a file with zeros."""
    header = _Header(path)
    dimensions, *sizes = header.at(40, "8h")
    start = max(int(header.at(108, "f")[0]), _HEADER_BYTES)
    try:
        with _open(path) as file:
            file.seek(start + math.prod(sizes[:dimensions]) * header.at(72, "h")[0] // 8 - 1)
            return bool(file.read(2))  # Asking for one more has gzip test its checksum.
    except (EOFError, OSError, zlib.error):
        return False


class _Header:
    def __init__(self, path: Path) -> None:
        with _open(path) as file:
            self._bytes = file.read(_HEADER_BYTES)
        self._order = "<" if int.from_bytes(self._bytes[:4], "little") == _HEADER_BYTES else ">"
        self.mm_per_unit = _MM_PER_UNIT.get(self.at(123, "B")[0] % 8, 1.0)

    def at(self, offset: int, layout: str) -> tuple:
        return struct.unpack_from(self._order + layout, self._bytes, offset)


def _open(path: Path) -> BufferedIOBase:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")
