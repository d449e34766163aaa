"""Voxels, read by ITK in a child process. ``shown`` is the file as the user knows it."""

import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from formats.errors import InputError
from formats.reading import cut_off
from formats.volumes import nifti
from formats.volumes.label_volume import LabelVolume, distinct_values
from formats.volumes.placement import checked_affine_mm

MAX_VOXELS = 1_000_000_000
MAX_VOXEL_BYTES = 2_000_000_000
_MOST_LABELS = 64
_FLOAT_ERROR = 1e-3
_BEST_COMPRESSION = 1032  # of deflate


def read_with_itk(path: Path, shown: Path) -> LabelVolume:
    import SimpleITK

    reader = checked_reader(path, shown)
    fields = {key: reader.GetMetaData(key) for key in reader.GetMetaDataKeys()}
    count = reader.GetDimension()
    affine = np.eye(4)
    affine[:3, :3] = (np.reshape(reader.GetDirection(), (count, count)) * reader.GetSpacing())[:3, :3]
    affine[:3, 3] = reader.GetOrigin()[:3]
    if not _is_whole(path, voxel_bytes(reader)):
        raise cut_off(shown, "it holds fewer voxels than its header promises")
    affine_mm = checked_affine_mm(path, shown, affine, reader.GetSize()[:3])
    try:
        image = reader.Execute()
    except RuntimeError as error:
        raise cut_off(shown, "its voxels cannot be read to the end") from error
    step = nifti.value_step(path) if path.name.endswith(nifti.SUFFIXES) else 0
    voxels = _as_labels(shown, SimpleITK.GetArrayViewFromImage(image), step)
    labels, names = _merged_segments(shown, voxels.reshape(*reader.GetSize()[2::-1], -1).T, fields)
    return LabelVolume(labels, affine_mm, names)


def checked_reader(path: Path, shown: Path) -> Any:
    """A reader that has read the header, and found the size within the limits."""
    import SimpleITK

    os.chdir(path.parent)  # On Windows, ITK cannot follow a path through a folder such as "Müller".
    os.environ["ITK_NIFTI_SFORM_PERMISSIVE"] = "1"  # We place the voxels by the sform itself, shear and all.
    reader: Any = SimpleITK.ImageFileReader()
    reader.SetFileName(path.name)
    try:
        reader.ReadImageInformation()
    except RuntimeError as error:
        raise InputError(
            f"The header of {shown.name} is cut off or damaged, or of a rare kind (NIfTI-2). "
            "Open it in 3D Slicer and save it as NRRD."
        ) from error
    size = reader.GetSize()
    count = math.prod(size) * reader.GetNumberOfComponents()
    if count > MAX_VOXELS or voxel_bytes(reader) > MAX_VOXEL_BYTES:
        raise InputError(
            f"{shown.name} has {count:,} voxels in {voxel_bytes(reader) / 1e9:,.1f} GB, over the limit of "
            "1 billion voxels or 2 GB. Crop or resample it."
        )
    if len(size) < 3 or min(size[:3]) < 2 or any(length > 1 for length in size[3:]):
        raise InputError(
            f"{shown.name} is not one 3D volume: its size is {size}. Save a single segmentation."
        )
    return reader


def voxel_bytes(reader: Any) -> int:
    import SimpleITK

    sample: Any = SimpleITK.Image([1, 1], reader.GetPixelID())
    return math.prod(reader.GetSize()) * reader.GetNumberOfComponents() * sample.GetSizeOfPixelComponent()


def _is_whole(path: Path, promised_bytes: int) -> bool:
    """As far as can be told before ITK allocates what the header promises."""
    if path.name.endswith(nifti.SUFFIXES):
        return nifti.is_whole(path)
    is_header_only = path.suffix.lower() in (".mhd", ".nhdr")
    return is_header_only or promised_bytes <= _BEST_COMPRESSION * path.stat().st_size


def _as_labels(shown: Path, voxels: np.ndarray, step: float) -> np.ndarray:
    """The voxels as the smallest integers that hold them.

    nibabel stores floats as integers that are each worth ``step``, so a label comes back half a step off.
    """
    grey = InputError(
        f"{shown.name} is a grey-level image, not a segmentation. In 3D Slicer's Segment Editor, mark the "
        "body (Threshold), then the chest muscle and the tumor, and open the saved .seg.nrrd here."
    )
    low, high = float(voxels.min()), float(voxels.max())
    if not -(2**31) < low <= high < 2**31 - 1:
        raise grey
    if low == high == 0:
        raise InputError(f"{shown.name} is empty: no voxel has a label. Save the segmentation again.")
    labels = np.empty(voxels.shape, np.min_scalar_type(min(round(low), -round(high) - 1, -1)))
    slack = _FLOAT_ERROR + (step / 2 if step < 0.5 else 0)
    values: set[int] = set()
    for plane, rounded in zip(voxels, labels, strict=True):
        is_float = plane.dtype.kind == "f"
        rounded[:] = np.rint(plane) if is_float else plane
        values.update(distinct_values(rounded))
        if len(values) > _MOST_LABELS or (is_float and np.abs(plane - rounded).max() > slack):
            raise grey
    return labels


def _merged_segments(
    path: Path, layers: np.ndarray, fields: dict[str, str]
) -> tuple[np.ndarray, dict[int, str]]:
    """One label a voxel. 3D Slicer keeps overlapping segments in layers; the smaller one wins."""
    segments = [key.removesuffix("Name") for key in fields if re.fullmatch(r"Segment\d+_Name", key)]
    if len(layers) > 1 and not segments:
        raise InputError(f"{path.name} has several values in each voxel. Save it as a label map.")
    try:
        values = [int(fields.get(f"{segment}LabelValue", 1)) for segment in segments]
        names = [fields[f"{segment}Name"] for segment in segments]
        if len(layers) == 1:
            return layers[0], dict(zip(values, names, strict=True))
        numbers = [int(fields.get(f"{segment}Layer", segment[len("Segment") : -1])) for segment in segments]
        masks = [layers[number] == value for number, value in zip(numbers, values, strict=True)]
    except (IndexError, ValueError) as error:
        raise cut_off(path, "its list of segments does not match its voxels") from error
    labels = np.zeros_like(layers[0])
    for index in np.argsort([-np.count_nonzero(mask) for mask in masks]):
        labels[masks[index]] = index + 1
    return labels, dict(enumerate(names, 1))
