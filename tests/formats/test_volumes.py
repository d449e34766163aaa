import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
import SimpleITK

from formats.child import Child
from formats.errors import InputError
from formats.volumes import is_volume, read_label_volume
from formats.volumes.voxels import read_with_itk

LABELS = np.random.default_rng(0).integers(-2, 3, (20, 30, 40)).astype(np.float32)


def image_of(voxels, is_vector=False):
    image = SimpleITK.GetImageFromArray(voxels, isVector=is_vector)
    image.SetSpacing((0.5, 1.0, 2.0))
    image.SetOrigin((-10.0, 20.0, 30.0))
    image.SetDirection((-1, 0, 0, 0, 0, -1, 0, 1, 0))
    return image


def saved(path, image):
    SimpleITK.WriteImage(image, str(path), useCompression=True)
    return path


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".nrrd", ".mha"])
def test_voxels_land_where_itk_puts_them_and_a_cut_file_is_refused(tmp_path, suffix):
    image = image_of(LABELS)
    path = saved(tmp_path / f"a{suffix}", image).rename(tmp_path / f"Größe{suffix.upper()}")
    volume = read_label_volume(path)
    assert is_volume(path)
    assert np.array_equal(volume.labels, LABELS.T)
    assert volume.values() == [-2, -1, 0, 1, 2]
    assert volume.positions_mm(np.array([3, 5, 7])) == pytest.approx(
        image.TransformIndexToPhysicalPoint((3, 5, 7))
    )
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="cut off"):
        read_label_volume(path)


def test_a_zip_with_one_volume_is_that_volume(tmp_path):
    with zipfile.ZipFile(tmp_path / "exam.zip", "w") as archive:
        archive.write(saved(tmp_path / "a.mha", image_of(LABELS)), "exam/labels.mha")
        archive.writestr("__MACOSX/exam/._labels.mha", "")
    assert np.array_equal(read_label_volume(tmp_path / "exam.zip").labels, LABELS.T)


def test_overlapping_slicer_segments_are_merged_with_the_smaller_on_top(tmp_path):
    layers = np.zeros((6, 6, 6, 2), np.uint8)
    layers[2:4, 2:4, 2:4, 0] = layers[1:5, 1:5, 1:5, 1] = 1
    image = image_of(layers, is_vector=True)
    for number, name in enumerate(["Tumor", "Breast"]):
        for key, value in {"Name": name, "Layer": number, "LabelValue": 1}.items():
            image.SetMetaData(f"Segment{number}_{key}", str(value))
    volume = read_label_volume(saved(tmp_path / "a.seg.nrrd", image))
    assert {name: (volume.labels == value).sum() for value, name in volume.names.items()} == {
        "Tumor": 8,
        "Breast": 56,
    }


def test_a_grey_level_image_is_refused_with_how_to_segment_it(tmp_path):
    grey = np.random.default_rng(0).integers(0, 900, (9, 9, 9)).astype(np.int16)
    with pytest.raises(InputError, match=r"grey-level.*Segment Editor"):
        read_label_volume(saved(tmp_path / "a.nrrd", image_of(grey)))


@pytest.mark.parametrize(("sizes", "cause"), [("2 2 2", "how the patient lies"), ("1001 1000 1000", "limit")])
def test_a_header_without_orientation_or_past_the_limit_is_refused(tmp_path, sizes, cause):
    header = f"NRRD0004\ntype: uchar\ndimension: 3\nsizes: {sizes}\nencoding: raw\n\n"
    (tmp_path / "a.nrrd").write_bytes(header.encode() + bytes(8))
    with pytest.raises(InputError, match=cause):
        read_label_volume(tmp_path / "a.nrrd")


@pytest.fixture(scope="module")
def read_by_hand(tmp_path_factory):
    """Where the voxel (1, 2, 3) lies. One child serves all these files."""
    folder = tmp_path_factory.mktemp("Müller")

    def read(name, header):
        (folder / name).write_bytes(header + bytes(range(60)))
        volume = child.call(read_with_itk, folder / name, Path(name), limit_s=60)
        return volume.positions_mm(np.argwhere(volume.labels == 1 + 2 * 3 + 3 * 12)[0])

    with Child() as child:
        yield read


def nifti(qform=None, sform=None, spacing=(1, 2, 3), units=2, heights=(-1, -1), shear=0):
    """By the offsets of nifti1.h. A qform is its quaternion's b, c and d, and qfac.

    ``heights`` are those of the first voxel by the qform and by the sform, in slices.
    """
    header = bytearray(352)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, 3, 3, 4, 5, 1, 1, 1, 1)
    struct.pack_into("<2h2x4f", header, 70, 2, 8, qform[3] if qform else 1, *spacing)
    struct.pack_into("<f11xB", header, 108, 352, units)
    struct.pack_into("<2h3f", header, 252, bool(qform), 2 * bool(sform), *(qform or (0, 0, 0))[:3])
    struct.pack_into("<12f", header, 280, *np.diag([*(sform or (0, 0, 0)), 1])[:3].ravel())
    struct.pack_into("<f", header, 276, heights[0] * spacing[2])
    struct.pack_into("<f", header, 324, heights[1] * spacing[2])
    struct.pack_into("<f", header, 288, shear)
    header[344:348] = b"n+1\0"
    return bytes(header)


def nrrd(space, more="", origin="0,0,-3"):
    return (
        f"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 3 4 5\nspace: {space}\n"
        f"space directions: (1,0,0) (0,2,0) (0,0,3)\nspace origin: ({origin})\n{more}encoding: raw\n\n"
    ).encode()


def metaimage(more, origin="0 0 -3"):
    return (
        f"NDims = 3\nTransformMatrix = 1 0 0 0 1 0 0 0 1\nOffset = {origin}\n{more}\nDimSize = 3 4 5\n"
        "ElementType = MET_UCHAR\nElementDataFile = LOCAL\n"
    ).encode()


RAS, LAS, SPACING = (0, 0, 0, 1), (0, 1, 0, -1), "ElementSpacing = 1 2 3\n"
PLACED = {
    "qform.nii": (nifti(RAS), [-1, -4, 6]),
    "left-handed-qform.nii": (nifti(LAS), [1, -4, 6]),
    "sform.nii": (nifti(sform=(-1, 2, 3)), [1, -4, 6]),
    "both.nii": (nifti(LAS, (-1, 2, 3)), [1, -4, 6]),
    "origins-differ.nii": (nifti(LAS, (-1, 2, 3), heights=(40, -1)), [1, -4, 6]),
    "sheared.nii": (nifti(sform=(-1, 2, 3), shear=0.01), [0.97, -4, 6]),
    "metres.nii": (nifti(RAS, spacing=(0.001, 0.002, 0.003), units=1), [-1, -4, 6]),
    "ras.nrrd": (nrrd("right-anterior-superior"), [-1, -4, 6]),
    "las.nrrd": (nrrd("LAS"), [1, -4, 6]),
    "cm.nrrd": (nrrd("LPS", 'space units: "cm" "cm" "cm"\n'), [10, 40, 60]),
    "cm.mha": (metaimage(SPACING + "DistanceUnits = cm"), [10, 40, 60]),
}
IN_DOUBT = {
    "mirrored-forms.nii": (nifti(RAS, (-1, 2, 3)), "contradicts"),
    "negative-spacing.nii": (nifti(sform=(1, 2, 3), spacing=(-1, 2, 3)), "contradicts"),
    "other-spacing.nii": (nifti(sform=(2, 2, 2)), "contradicts"),
    "no-form.nii": (nifti(), "how the patient lies"),
    "nibabel.nii": (nifti(sform=(1, 1, 1), spacing=(1, 1, 1), heights=(0, 0)), "default header"),
    "only-spacing.nii": (nifti(RAS, heights=(0, 0)), "default header"),
    "default.nrrd": (nrrd("LPS", origin="0,0,0"), "default header"),
    "cropped-default.mha": (metaimage(SPACING, origin="7 20 33"), "default header"),
    "scanner.nrrd": (nrrd("scanner-xyz"), "how the patient lies"),
    "letters.mha": (metaimage(SPACING + "AnatomicalOrientation = LAI"), "contradicts"),
    "unknown.mha": (metaimage(SPACING + "AnatomicalOrientation = ???"), "how the patient lies"),
    "no-spacing.mha": (metaimage("BinaryData = True"), "size of its voxels"),
}


@pytest.mark.parametrize("name", PLACED)
def test_a_voxel_lands_where_its_formats_specification_puts_it(read_by_hand, name):
    header, expected_mm = PLACED[name]
    assert read_by_hand(name, header) == pytest.approx(expected_mm, abs=1e-4)


@pytest.mark.parametrize("name", IN_DOUBT)
def test_a_header_that_leaves_her_side_or_size_in_doubt_is_refused(read_by_hand, name):
    header, cause = IN_DOUBT[name]
    with pytest.raises(InputError, match=cause):
        read_by_hand(name, header)


@pytest.mark.parametrize("suffix", [".nii.gz", ".nrrd", ".mha"])
def test_simpleitks_default_header_is_refused_until_the_mris_is_copied(tmp_path, suffix):
    labels = SimpleITK.GetImageFromArray(LABELS)
    with pytest.raises(InputError, match=r"default header.*CopyInformation"):
        read_label_volume(saved(tmp_path / f"a{suffix}", labels))
    mri = SimpleITK.GetImageFromArray(LABELS)
    mri.SetOrigin((-20, -15, -10))
    labels.CopyInformation(mri)
    volume = read_label_volume(saved(tmp_path / f"a{suffix}", labels))
    assert volume.positions_mm(np.array([1, 2, 3])).tolist() == [-19, -13, -7]


def test_labels_that_were_scaled_to_fill_a_byte_are_labels_but_probabilities_are_not(tmp_path):
    def read(values):
        header, low, step = bytearray(nifti(RAS)), values.min(), np.ptp(values) / 255
        struct.pack_into("<2f", header, 112, step, low)
        (tmp_path / "a.nii").write_bytes(header + np.rint((values - low) / step).astype(np.uint8).tobytes())
        return read_label_volume(tmp_path / "a.nii").labels.ravel(order="F")

    labels = np.arange(60) % 12 - 4
    assert np.array_equal(read(labels), labels)
    with pytest.raises(InputError, match="grey-level"):
        read(np.resize([0, 0.03, 1], 60))
