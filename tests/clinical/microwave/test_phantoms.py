import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinical.auc import auc
from clinical.microwave import Settings, load_study, simulate_study
from clinical.microwave.simulator import designs
from clinical.microwave.simulator.anatomy import slice_volume
from clinical.microwave.simulator.phantoms import draw_breast, draw_tumor, with_tumor
from clinical.microwave.simulator.tissue import TissueKind
from formats.errors import Cancelled, InputError
from formats.volumes import LabelVolume, read_label_volume


@settings(max_examples=8)
@given(st.floats(1, 27), st.floats(6, 20), st.booleans(), st.integers(0, 999))
def test_a_phantom_has_the_gland_share_and_tumor_area_asked_for(percent, diameter_mm, malignant, seed):
    rng = np.random.default_rng(seed)
    breast = draw_breast(50, percent, rng)
    labels = with_tumor(breast, draw_tumor(diameter_mm, malignant, rng), (17, -17)).labels
    assert breast.gland_percent == pytest.approx(percent, abs=0.01)
    assert np.sum(labels == TissueKind.TUMOR) / 16 == pytest.approx(np.pi * diameter_mm**2 / 4, rel=0.03)
    assert breast.axis_mm[np.argwhere(labels == TissueKind.TUMOR)].mean(axis=0) == pytest.approx(
        [17, -17], abs=1.5
    )
    assert np.sum(labels == TissueKind.SKIN) / 16 == pytest.approx(2 * np.pi * 49.25 * 1.5, rel=0.02)


def test_roughness_gives_away_a_tumors_class_and_size_does_not():
    tumors = [designs.ring_tumor(number, 0) for number in range(72)]
    malignant = np.array([tumor.malignant for tumor in tumors])
    roughness = np.array([np.abs(np.diff(tumor.radii_mm)).sum() / tumor.diameter_mm for tumor in tumors])
    assert auc(malignant, np.array([tumor.diameter_mm for tumor in tumors])) == pytest.approx(0.5, abs=0.02)
    assert auc(malignant, roughness) > 0.99


def test_the_designs_have_the_papers_counts(monkeypatch):
    monkeypatch.setattr(designs, "with_tumor", lambda *arguments: None)
    ring = [designs.ring_case(number, 0)[1] for number in range(1080)]
    assert len({(record.woman, record.shape, record.tumor_mm) for record in ring}) == 3 * 72 * 5
    assert {record.gland_percent for record in ring} == {1, 5, 27}
    pair = [designs.pair_case(number, 0)[1] for number in range(23)]
    assert len({record.woman for record in pair}) == 18
    assert sum(record.label == "lesion" for record in pair) == 11


def test_an_interrupted_study_resumes_and_never_mixes_with_another(tmp_path):
    def stop_after_one(fraction, stage):
        if fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        simulate_study(tmp_path, Settings(), 3, 1, stop_after_one)
    first = tmp_path / "scan0001.npz"
    written = first.stat().st_mtime_ns
    (tmp_path / "scan0002.npz").write_bytes(first.read_bytes()[:900])
    simulate_study(tmp_path, Settings(), 3, 2)
    assert first.stat().st_mtime_ns == written
    assert load_study(tmp_path).positive.tolist() == [False, True, False]
    assert len(simulate_study(tmp_path, Settings(), 1)) == 3
    with pytest.raises(InputError, match="other settings"):
        simulate_study(tmp_path, Settings(snr_db=30), 3)


def test_a_folder_of_someones_own_scans_is_left_alone(tmp_path):
    (tmp_path / "scans.csv").write_text("mine")
    with pytest.raises(InputError, match="already holds other scans"):
        simulate_study(tmp_path, Settings(), 1)
    assert (tmp_path / "scans.csv").read_text() == "mine"


def two_breasts(names):
    """Stored as RAS. The left breast has a tumor 10 mm further left than its centre and 16 mm higher."""
    affine = np.array([[-2.0, 0, 0, 130], [0, -2, 0, 10], [0, 0, 2, -60], [0, 0, 0, 1]])
    x, y, z = np.meshgrid(
        130 - 2.0 * np.arange(131), 10 - 2.0 * np.arange(30), 2.0 * np.arange(61) - 60, indexing="ij"
    )
    labels = ((y > 0) | (np.hypot(np.abs(x) - 70, z) < 40)).astype(np.int8)
    labels[np.sqrt((x - 80) ** 2 + (y + 20) ** 2 + (z - 16) ** 2) < 8] = 2
    return LabelVolume(labels, affine, names)


def test_a_slice_of_a_volume_comes_from_the_side_asked_for():
    volume = two_breasts({1: "Body", 2: "Tumour"})
    (left, notes), (right, _) = slice_volume(volume, "left"), slice_volume(volume, "right")
    assert left.axis_mm[np.argwhere(left.labels == TissueKind.TUMOR)].mean(axis=0) == pytest.approx(
        [10, 16], abs=1
    )
    assert left.radius_mm == pytest.approx(40, abs=2)
    assert TissueKind.SKIN in left.labels
    assert TissueKind.TUMOR not in right.labels
    assert any("does not mark gland" in note for note in notes)


@pytest.mark.parametrize(
    "name", ["Segment_2", "Tumor bed", "no tumor", "Tumor margin", "Breast implant", "Scar tissue", "Ribbon"]
)
def test_a_segment_whose_name_is_not_understood_as_a_whole_is_refused(name):
    with pytest.raises(InputError, match=f"{name} is unknown"):
        slice_volume(two_breasts({1: "Body", 2: name}), "left")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Breast DCIS", TissueKind.TUMOR),
        ("Lesion_1", TissueKind.TUMOR),
        ("Dense tissue", TissueKind.GLAND),
        ("Left FGT", TissueKind.GLAND),
        ("Fatty tissue", TissueKind.FAT),
    ],
)
def test_a_segment_is_what_its_whole_name_says(name, kind):
    tissue, notes = slice_volume(two_breasts({1: "Breast", 2: name}), "left")
    assert (TissueKind.TUMOR in tissue.labels) == (kind == TissueKind.TUMOR)
    assert any("does not mark gland" in note for note in notes) == (kind != TissueKind.GLAND)


def test_a_mask_of_the_tumor_alone_is_not_taken_for_a_breast():
    volume = two_breasts({1: "Tumor"})
    with pytest.raises(InputError, match="only segment is Tumor"):
        slice_volume(LabelVolume(volume.labels.clip(0, 1), volume.affine_mm, volume.names), "left")


def test_a_real_volumes_slice_has_her_gland_and_tumor(real_data):
    tissue, _ = slice_volume(read_label_volume(real_data / "mri-labels" / "exam15_detailed.mha"), "left")
    assert set(np.unique(tissue.labels)) == set(TissueKind)
