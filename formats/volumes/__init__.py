"""Label volumes: NIfTI, NRRD (3D Slicer's ``.seg.nrrd`` too) and MetaImage, alone or as one file in a zip."""

import tempfile
from pathlib import Path

from formats.errors import InputError
from formats.reading import file_size, read_in_child
from formats.volumes.label_volume import LabelVolume
from formats.volumes.unpacking import WHOLE_SUFFIXES, needs_unpacking, read_unpacked
from formats.volumes.voxels import read_with_itk

__all__ = ["VOLUME_SUFFIXES", "LabelVolume", "is_volume", "read_label_volume"]

VOLUME_SUFFIXES = (*WHOLE_SUFFIXES, ".nhdr", ".mhd", ".zip")


def is_volume(path: Path) -> bool:
    return path.name.lower().endswith(VOLUME_SUFFIXES)


def read_label_volume(path: Path) -> LabelVolume:
    """Read a segmentation. A grey-level image, or one that does not say how the patient lies, is refused."""
    file_size(path)
    if not is_volume(path):
        raise InputError(f"{path.name} is not a label volume. Save it as NIfTI, NRRD or MetaImage.")
    if not needs_unpacking(path):
        return read_in_child(read_with_itk, path, path)
    try:
        with tempfile.TemporaryDirectory(prefix="breastplan-") as folder:
            return read_in_child(read_unpacked, path, Path(folder), scratch=folder)
    except OSError as error:
        raise InputError(
            f"There is no temporary folder to unpack {path.name} in: {error.strerror}. Free some space."
        ) from error
