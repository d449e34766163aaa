"""A segmentation of two half balls on 16 mm of fat over flat muscle, and a real one."""

from dataclasses import replace

import numpy as np
import pytest

from formats.errors import InputError
from formats.volumes import LabelVolume, read_label_volume
from meshing.mri import LabelRoles, recognise_roles, segmented_chest, tumors_on
from meshing.mri.lesions import find_lesions
from meshing.solid import Region

ROLES = LabelRoles(tissue=(1,), muscle=(2,), malignant=(3,), benign=(4,))
# The first index runs toward her right, the second down and the third back.
AFFINE = np.array([[-2.0, 0, 0, 179], [0, 0, 2, -69], [0, -2, 0, 109], [0, 0, 0, 1]])


def phantom():
    volume = LabelVolume(np.zeros((180, 110, 60), np.int8), AFFINE)
    points = volume.positions_mm(np.moveaxis(np.indices(volume.labels.shape), 0, -1))

    def ball(centre, radius):
        return np.linalg.norm(points - centre, axis=-1) < radius

    volume.labels[(points[..., 1] > 0) | ball([85, 0, 0], 60) | ball([-85, 0, 0], 60)] = 1
    volume.labels[points[..., 1] > 16] = 2
    volume.labels[ball([-80, -20, 10], 10) | ball([-100, -10, -30], 5) | ball([85, -21, 1], 1)] = 3
    volume.labels[ball([70, -20, 0], 7)] = 4
    return volume


@pytest.fixture(scope="module")
def mri():
    return segmented_chest(phantom(), "right", roles=ROLES)


def wall_depths(solid):
    return solid.boundary_mm[solid.regions == Region.CHEST_WALL, 1]


def test_the_muscle_gives_the_chest_wall(mri):
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ring = np.column_stack([-85 + 72 * np.cos(angles), 0 * angles, 72 * np.sin(angles)])
    solid = mri.solid("right", mri.markup.with_outline("right", ring))
    assert wall_depths(solid) == pytest.approx(16, abs=1.5)
    assert solid.inside.sum() * solid.spacing_mm**3 == pytest.approx(
        np.pi * (2 / 3 * 60**3 + 72**2 * 16), rel=0.04
    )


def test_without_muscle_the_wall_is_where_the_tissue_ends():
    solid = segmented_chest(phantom(), "left", roles=replace(ROLES, muscle=())).solid("left")
    assert wall_depths(solid) == pytest.approx(16, abs=1.5)


def test_lesions_come_largest_first_and_a_stray_voxel_is_none(mri):
    assert [(lesion.side, lesion.malignant) for lesion in mri.lesions] == [
        ("right", True),
        ("left", False),
        ("right", True),
    ]
    assert mri.lesions[0].centroid_mm == pytest.approx([-80, -20, 10], abs=0.1)
    assert mri.lesions[0].volume_ml == pytest.approx(4 / 3 * np.pi, rel=0.06)
    assert mri.lesions[0].diameter_mm == pytest.approx(20, abs=1.5)


def test_the_side_without_the_tumor_is_refused(mri):
    assert len(tumors_on(mri.lesions, "right")) == 2
    with pytest.raises(InputError, match="RIGHT breast, but the LEFT"):
        tumors_on(mri.lesions, "left")


def test_one_breast_alone_must_be_the_side_that_its_header_says():
    volume = phantom()
    left_half = replace(volume, labels=volume.labels[:88])
    assert {lesion.side for lesion in segmented_chest(left_half, "left", roles=ROLES).lesions} == {"left"}
    with pytest.raises(InputError, match="not the patient's RIGHT"):
        segmented_chest(left_half, "right", roles=ROLES)


def test_roles_come_from_the_preset_or_segment_names_and_are_otherwise_asked_for():
    def volume(values, names):
        return LabelVolume(np.array(values).reshape(1, 1, -1), AFFINE, names)

    assert recognise_roles(volume([0, 1, -1, -2, -3], {})).malignant == (-3,)
    names = {1: "Breast", 2: "Pectoral muscle", 3: "Breast tumour", 4: "Benign tumor"}
    assert recognise_roles(volume([0, 1, 2, 3, 4], names)) == ROLES
    with pytest.raises(InputError, match=r"\(1, 2\) are not a known scheme"):
        segmented_chest(volume([0, 1, 2], {}), "left")


@pytest.mark.parametrize(
    ("role", "names"),
    [
        (
            "malignant",
            ["Breast DCIS", "IDC (left)", "Tumor_2", "RightBreastCancer", "ductal carcinoma in situ"],
        ),
        ("tissue", ["Left breast", "fat", "whole breast", "Body"]),
        ("gland", ["Fibroglandular tissue", "FGT mask"]),
        ("muscle", ["Pectoralis major muscle", "chest_wall", "Muscles"]),
        ("benign", ["Breast cyst", "fibroadenoma 1", "benign mass"]),
        ("skin", ["Breast skin"]),
    ],
)
def test_a_name_that_is_understood_as_a_whole_gives_its_role(role, names):
    for name in names:
        roles = recognise_roles(LabelVolume(np.arange(3).reshape(3, 1, 1), AFFINE, {1: "Breast", 2: name}))
        assert 2 in getattr(roles, role), name


@pytest.mark.parametrize(
    "name",
    [
        *("Non-tumor tissue", "noncancerous", "Tumor bed", "Breast lesion", "breast implant", "Breast LCIS"),
        *(
            "Fat necrosis",
            "lymph gland",
            "Tumor?",
            "tumor + 10",
            "Skin tumor",
            "Breast 肿瘤",
            "Segment_2",
            "",
        ),
    ],
)
def test_a_segment_whose_name_could_mislead_is_asked_for(name):
    assert recognise_roles(LabelVolume(np.arange(3).reshape(3, 1, 1), AFFINE, {1: "Breast", 2: name})) is None


def test_a_typed_mapping_is_read_or_refused_by_cause():
    assert LabelRoles.parse("Tissue = 1; muscle=2, malignant:3 benign=4") == ROLES
    for text, cause in {
        "tissue=1 skin=1": "two roles",
        "skin=1": "tissue",
        "bone=1": "not a role",
        "1=fat": "Cannot read",
    }.items():
        with pytest.raises(InputError, match=cause):
            LabelRoles.parse(text)


def test_a_real_tumor_is_where_the_index_lists_it_and_inside_its_breast(real_data):
    mri = segmented_chest(read_label_volume(real_data / "mri-labels" / "exam19_detailed.nii.gz"), "left")
    row = next(
        line for line in (real_data / "mri-labels" / "index.csv").read_text().splitlines() if "exam19" in line
    )
    _, _, listed_ml, listed_centroid, _ = row.split(",")
    (tumor,) = tumors_on(mri.lesions, "left")
    assert tumor.centroid_mm == pytest.approx(np.array(listed_centroid.split(), float), abs=1)
    assert tumor.volume_ml == pytest.approx(float(listed_ml), abs=0.1)
    solid = mri.solid("left")
    assert solid.inside[tuple(np.rint((tumor.centroid_mm - solid.origin_mm) / solid.spacing_mm).astype(int))]


def test_a_lesions_balls_hold_all_its_voxels_and_little_more():
    volume = phantom()
    volume.labels[volume.labels == 3] = 1
    volume.labels[115:145, 50:53, 22:25] = 3  # a rod of 60 by 6 by 6 mm
    (rod,) = [lesion for lesion in find_lesions(volume, ROLES, 0) if lesion.malignant]
    everywhere = np.argwhere(np.ones((50, 20, 20))) + np.array([105, 42, 14])
    gaps = (
        np.linalg.norm(volume.positions_mm(everywhere)[:, None] - rod.balls_mm[:, :3], axis=2)
        - rod.balls_mm[:, 3]
    )
    is_tumor = volume.labels[tuple(everywhere.T)] == 3
    assert gaps.min(axis=1)[is_tumor].max() <= 0
    assert np.sum(gaps.min(axis=1) < -0.5) < 1.5 * is_tumor.sum()
