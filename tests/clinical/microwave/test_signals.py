import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import find_peaks

from clinical.microwave import MicrowaveScan, form_image, read_microwave_scan
from clinical.microwave.rigs import pair_rig, ring_rig
from clinical.microwave.signals.delays import Media
from clinical.microwave.signals.features import FEATURE_NAMES, extract_features
from clinical.microwave.signals.preprocessing import difference_signals, remove_artifacts, tumor_windows
from formats.errors import InputError

# Triangles of heights 4, −2, 2 and −1 at samples 4, 12, 20 and 30; each is 2 wide at half its height.
TRIANGLES = sum(
    h * np.clip(1 - np.abs(np.arange(36) - at) / 2, 0, None)
    for h, at in ((4, 4), (-2, 12), (2, 20), (-1, 30))
)
# Impulses of 2 and 1, 10 apart: the autocorrelation is 2, 5, 2 at lags −10, 0, 10, and 0 at the 68 others.
IMPULSES = 2 * np.eye(36)[5] + np.eye(36)[15]
# Tones of amplitudes 1 and 2 in bins 10 and 25 of 60: densities of a²·60/2 = 30 and 120, among 31 bins.
TONES = np.cos(2 * np.pi * 10 * np.arange(60) / 60) + 2 * np.cos(2 * np.pi * 25 * np.arange(60) / 60)
KNOWN = [
    *((TRIANGLES, value) for value in (4, 4, -2, 12, 37.5 / 36 - (6 / 36) ** 2, (37.5 / 36) ** 0.5)),
    *((TRIANGLES, value) for value in (2, 2, 3, -1.5, 2, 2, 16, 18)),
    (np.sin(2 * np.pi * 3 * (np.arange(60) + 0.5) / 60), 5),
    *((TRIANGLES, value) for value in (6, 18, 200 / 3, 100 / 3)),
    *((IMPULSES, value) for value in (9 / 71, 3, 3, 1, 10)),
    # By Parseval, a unit tone's 11 Welch bins, each 1/20 wide, add up to its power of ½.
    (np.cos(2 * np.pi * np.arange(60) / 4), 0.5 * 20 / 11),
    *((TONES, value) for value in (150 / 31, 2, 75, 1, 15)),
]


@pytest.mark.parametrize("number", range(30), ids=FEATURE_NAMES)
def test_each_feature_has_its_known_value(number):
    signal, expected = KNOWN[number]
    assert extract_features(signal[None])[0, number] == pytest.approx(expected)


@given(st.integers(0, 9999))
def test_peaks_are_those_that_scipy_finds(seed):
    signal = np.random.default_rng(seed).normal(size=60)
    peaks, _ = find_peaks(signal, height=0.05 * np.abs(signal).max())
    expected = [len(peaks), signal[peaks].mean(), np.diff(peaks).mean()]
    assert extract_features(signal[None])[0, [6, 8, 12]] == pytest.approx(expected)


def test_a_flat_signal_has_no_features():
    assert not extract_features(np.zeros((1, 60))).any()


def test_artifact_removal_takes_away_the_reference_and_a_round_skin(point_echo):
    rig = ring_rig()
    coupling = np.random.default_rng(0).normal(size=(78, 60)) + 0j
    gaps_mm = np.linalg.norm(rig.ends_mm[:, 0] - rig.ends_mm[:, 1], axis=1)
    skin = 100 * np.exp(1j * np.outer(gaps_mm, rig.frequencies_hz) / 1e11)
    tumor = point_echo(rig, (20, 10, 0))
    left = remove_artifacts(MicrowaveScan(rig, coupling + skin + tumor, coupling))
    assert np.linalg.norm(left - tumor) < 0.4 * np.linalg.norm(tumor)


def test_windows_line_up_the_tumors_echo_though_its_position_is_4_mm_off(point_echo):
    windows = tumor_windows(MicrowaveScan(ring_rig(), point_echo(ring_rig(), (25, -15, 0))), (28, -13, 0))
    assert windows.shape == (78, 60)
    # The pulse falls through zero at its centre.
    assert np.mean((windows.argmax(axis=1) == 29) & (windows.argmin(axis=1) == 31)) > 0.85


def test_a_delay_adds_up_immersion_skin_and_interior():
    delay_s = Media(1, 3, 0, 50).delays_s(np.array([[70.0, 0, 0]]), np.array([[-10.0, 0, 0], [60, 0, 0]]))[0]
    assert delay_s * 299_792_458e3 == pytest.approx([20 + 3 * 60, 10])
    with_skin = Media(1, 3, 2, 50).delays_s(np.array([[70.0, 0, 0]]), np.array([[-10.0, 0, 0]]))[0, 0]
    # Skin's permittivity at 6 GHz is 35.1 − 11.9j, whose root has the real part 6.01.
    assert with_skin * 299_792_458e3 == pytest.approx(20 + 3 * 58 + 6.01 * 2, abs=0.02)


def test_difference_signals_subtract_neighbours_within_a_triplet():
    stop = np.arange(60)[:, None] // 4
    differences = difference_signals(MicrowaveScan(pair_rig(), stop**2 + np.full(1601, 1j)))
    assert differences[::4, 0].real.tolist() == [-1, -3, -7, -9, -13, -15, -19, -21, -25, -27]


def test_noise_lies_as_far_below_the_signal_as_asked(point_echo):
    scan = MicrowaveScan(ring_rig(), 7 * point_echo(ring_rig(), (0, 0, 0)))
    noise = scan.with_noise(20, np.random.default_rng(0)).signals - scan.signals
    assert noise.std() == pytest.approx(0.7, rel=0.03)


@settings(max_examples=8)
@given(st.floats(10, 40), st.floats(0, 6.28))
def test_the_image_peaks_at_a_point_scatterer(point_echo, radius_mm, angle):
    place = radius_mm * np.array([np.cos(angle), np.sin(angle), 0])
    assert form_image(MicrowaveScan(ring_rig(), point_echo(ring_rig(), place))).peak_mm == pytest.approx(
        place, abs=2
    )


def test_a_scan_cannot_be_its_own_rotation(point_echo):
    scan = MicrowaveScan(ring_rig(), point_echo(ring_rig(), (9, 9, 0)))
    with pytest.raises(InputError, match="the signals are the same"):
        form_image(scan, scan)


@pytest.mark.parametrize("phantom", ["B0_P3", "B0_P5"])
def test_the_image_finds_merits_tumors_within_10_mm_in_the_plane(real_data, phantom):
    scans = (
        read_microwave_scan(real_data / "microwave/merit" / f"{phantom}_p{turn}.csv")
        for turn in ("000", "036")
    )
    x, y, _ = form_image(*scans).peak_mm
    assert np.hypot(x - 15, y) < 10
