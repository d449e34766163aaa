import numpy as np
import pytest

from clinical.microwave import MicrowaveScan, Rig, ScanStudy
from clinical.microwave.rigs import pair_rig, ring_rig
from clinical.microwave.signals.delays import PHANTOM_PERMITTIVITY
from formats.microwave_index import ScanRecord


@pytest.fixture(scope="session")
def point_echo():
    """The echo of a point in an even medium: a pure delay on each channel."""

    def echo(rig, point_mm):
        path_m = np.linalg.norm(rig.ends_mm - point_mm, axis=-1).sum(axis=1) / 1000
        delays_s = path_m * PHANTOM_PERMITTIVITY**0.5 / 299_792_458
        return np.exp(-2j * np.pi * np.outer(delays_s, rig.frequencies_hz))

    return echo


@pytest.fixture(scope="session")
def toy_diagnosis(point_echo):
    """Twelve tumors in three breasts. A malignant one echoes less at high frequencies."""
    rng, rig, scans, records = np.random.default_rng(0), ring_rig(), [], []
    for shape, breast in np.ndindex(12, 3):
        place = (*rng.uniform(-20, 20, 2).round(), 0.0)
        fading = np.exp(-rig.frequencies_hz / (4e9 if shape % 2 else 20e9))
        scans.append(MicrowaveScan(rig, point_echo(rig, place) * fading * rng.uniform(0.9, 1.1)))
        label = "malignant" if shape % 2 else "benign"
        records.append(
            ScanRecord(f"{shape}-{breast}.npz", label, f"b{breast}", f"t{shape}", 5, 6 + shape, place)
        )
    return ScanStudy(scans, records)


@pytest.fixture(scope="session")
def toy_detection():
    """Makes 16 women, each with a spectrum of her own that a lesion makes louder by ``effect``."""
    pair = pair_rig()
    rig = Rig(pair.antennas_mm, pair.channels, pair.frequencies_hz[::200])

    def make(effect):
        rng, scans, records = np.random.default_rng(1), [], []
        for woman in range(16):
            spectrum = rng.uniform(1, 2, 9) * (1 + effect * (woman % 2))
            steps = np.arange(60)[:, None] // 4 % 3
            scans.append(MicrowaveScan(rig, steps * spectrum + rng.normal(0, 0.02, (60, 9)) + 1j))
            records.append(ScanRecord(f"{woman}.npz", "lesion" if woman % 2 else "healthy", f"w{woman}"))
        return ScanStudy(scans, records)

    return make
