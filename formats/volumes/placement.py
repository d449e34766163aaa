"""Where the voxels lie in the patient. ITK answers even where a header is silent or contradicts itself."""

import re
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.reading import first_bytes
from formats.volumes import nifti

_MM_PER_UNIT = {"": 1.0, "?": 1.0, "mm": 1.0, "cm": 10.0, "m": 1000.0, "um": 0.001}
# Each is the difference between two steps from a voxel to the next, as a share of the step.
_SAME, _ALIKE = 0.01, 0.25


def checked_affine_mm(path: Path, shown: Path, affine: np.ndarray) -> np.ndarray:
    """ITK's ``affine`` in LPS millimetres, if the header bears it out."""
    if not (np.isfinite(affine).all() and abs(np.linalg.det(affine)) > 0):
        raise _unoriented(shown)
    if path.name.endswith(nifti.SUFFIXES):
        _check_nifti(shown, affine[:3, :3], nifti.stated_steps_mm(path))
        return affine
    head = first_bytes(path).decode("latin-1")
    units = _nrrd_units(shown, head) if head.startswith("NRRD") else _metaimage_units(shown, affine, head)
    if len(units) > 1 or not units <= _MM_PER_UNIT.keys():
        raise InputError(f"{shown.name} gives its lengths in {', '.join(sorted(units))}. Save it in mm.")
    return np.diag([_MM_PER_UNIT[units.pop()]] * 3 + [1]) @ affine


def _check_nifti(path: Path, steps_mm: np.ndarray, stated_mm: list[np.ndarray]) -> None:
    """Programs differ in which of the qform and the sform they trust, so the two must agree."""
    if not stated_mm:
        raise _unoriented(path)
    lengths = np.linalg.norm(steps_mm, axis=0)
    misses = (np.linalg.norm(np.array(stated_mm) - steps_mm, axis=1) / lengths).max(axis=1)
    if not (misses.min() < _SAME and misses.max() < _ALIKE):
        raise _contradictory(path, "qform, sform and voxel size")


def _nrrd_units(path: Path, head: str) -> set[str]:
    header = re.split(r"\r?\n\r?\n", head, maxsplit=1)[0]
    is_anatomical = re.match(r"(?i)left|right|[LR][AP]S", _entry(header, "space"))
    if not (is_anatomical and _entry(header, "space directions")):
        raise _unoriented(path)
    return set(re.findall(r'"([^"]*)"', _entry(header, "space units"))) or {"mm"}


def _metaimage_units(path: Path, affine: np.ndarray, head: str) -> set[str]:
    header = head.partition("ElementDataFile")[0]
    if not _entry(header, "TransformMatrix|Orientation|Rotation"):
        raise _unoriented(path)
    # ITK ignores the letters. Writers that leave the matrix at its default put the truth, or "???", in them.
    if np.array_equal(np.sign(affine[:3, :3]), np.eye(3)):
        letters = _entry(header, "AnatomicalOrientation")
        if "?" in letters:
            raise _unoriented(path)
        if letters.upper() not in ("", "RAI"):  # MetaImage names where the axes come from.
            raise _contradictory(path, "TransformMatrix and AnatomicalOrientation")
    if not _entry(header, "ElementSpacing|ElementSize"):
        raise InputError(f"{path.name} does not give the size of its voxels. Export it again from the MRI.")
    return {_entry(header, "DistanceUnits")}


def _entry(header: str, name: str) -> str:
    match = re.search(rf"(?mi)^[ \t]*(?:{name})[ \t]*[:=](?!=)(.*)", header)
    return match[1].strip() if match else ""


def _unoriented(path: Path) -> InputError:
    return InputError(
        f"{path.name} does not say how the patient lies, so her left cannot be told from her right. "
        "Export it again from the original MRI, with its orientation."
    )


def _contradictory(path: Path, entries: str) -> InputError:
    return InputError(
        f"The header of {path.name} contradicts itself ({entries}), so her left could be taken for her "
        "right. Export it again from the original MRI."
    )
