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


def checked_affine_mm(path: Path, shown: Path, affine: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """From voxel indices to LPS millimetres, if the header bears it out. ``affine`` is ITK's."""
    if path.name.endswith(nifti.SUFFIXES):
        affine_mm = _nifti_affine_mm(path, shown)
    else:
        affine_mm = np.diag([_mm_per_unit(path, shown, affine)] * 3 + [1]) @ affine
    if not (np.isfinite(affine_mm).all() and abs(np.linalg.det(affine_mm)) > 0):
        raise _unoriented(shown)
    if _is_default(affine_mm, size):
        raise InputError(
            f"{shown.name} has a library's default header, which does not say how the patient lies, so her "
            "left cannot be told from her right. Save the labels with the header of the MRI that they were "
            "drawn on: in nibabel, Nifti1Image(labels, mri.affine); in SimpleITK, "
            "labels.CopyInformation(mri). If the MRI has lost its own, convert it again from DICOM."
        )
    return affine_mm


def _is_default(affine_mm: np.ndarray, size: tuple[int, ...]) -> bool:
    """Libraries start a bare array at the origin, along LPS (ITK) or RAS (nibabel, MONAI).

    Setting its spacing, cropping or reordering it leaves the voxels in that octant, whole steps from the
    origin. A scanner's origin lies inside the patient.
    """
    steps = affine_mm[:3, :3]
    from_origin = np.linalg.solve(steps, affine_mm[:3, 3])
    is_aligned = np.count_nonzero(np.abs(steps) > 1e-6 * np.abs(steps).max()) == 3
    if not (is_aligned and np.allclose(from_origin, np.rint(from_origin), rtol=0, atol=1e-3)):
        return False
    ends = (np.rint(from_origin) + np.array([(0, 0, 0), np.subtract(size, 1)])) @ steps.T
    return any((ends * octant > -1e-3).all() for octant in ((1, 1, 1), (-1, -1, 1)))


def _nifti_affine_mm(path: Path, shown: Path) -> np.ndarray:
    """The sform comes first, as in nibabel. ITK may prefer the qform, so the two must point the same way."""
    if not (forms := nifti.stated_affines_mm(path)):
        raise _unoriented(shown)
    steps, other_steps = forms[0][:3, :3], forms[-1][:3, :3]
    lengths = np.linalg.norm(steps, axis=0)
    is_alike = np.linalg.norm(other_steps - steps, axis=0) < _ALIKE * lengths
    if not (is_alike.all() and (np.abs(nifti.spacing_mm(path) - lengths) < _SAME * lengths).all()):
        raise _contradictory(shown, "qform, sform and voxel size")
    return forms[0]


def _mm_per_unit(path: Path, shown: Path, affine: np.ndarray) -> float:
    head = first_bytes(path).decode("latin-1")
    units = _nrrd_units(shown, head) if head.startswith("NRRD") else _metaimage_units(shown, affine, head)
    if len(units) > 1 or not units <= _MM_PER_UNIT.keys():
        raise InputError(f"{shown.name} gives its lengths in {', '.join(sorted(units))}. Save it in mm.")
    return _MM_PER_UNIT[units.pop()]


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
