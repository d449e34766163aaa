"""Which breast, tumor and position each scan of a simulated study has."""

from functools import lru_cache

import numpy as np

from clinical.microwave.simulator.phantoms import (
    DIAMETERS_MM,
    GLAND_PERCENTS,
    Tumor,
    draw_breast,
    draw_tumor,
    with_tumor,
)
from clinical.microwave.simulator.tissue import Slice
from formats.microwave_index import ScanRecord

PAPER_SCANS = {"ring": 1080, "pair": 23}
RING_GLAND_PERCENTS = (1.0, 5.0, 27.0)
POSITIONS_MM = {
    "upper outer": (17.0, 17.0),
    "upper inner": (-17.0, 17.0),
    "lower inner": (-17.0, -17.0),
    "lower outer": (17.0, -17.0),
    "central": (0.0, 0.0),
}
"""In a left breast."""
TUMORS = 72
_BREAST, _TUMOR, _SIZE, _WOMAN, _ORDER, NOISE_STREAM = range(6)


@lru_cache(maxsize=3)
def ring_breast(number: int, seed: int) -> Slice:
    rng = np.random.default_rng([seed, _BREAST, number])
    return draw_breast(rng.uniform(46, 52), RING_GLAND_PERCENTS[number], rng)


def ring_tumor(number: int, seed: int) -> Tumor:
    """Odd numbers are malignant. Each class covers 6 to 20 mm evenly, so size says nothing about it."""
    per_class = TUMORS // 2
    rank = np.random.default_rng([seed, _SIZE]).permutation(per_class)[number // 2]
    rng = np.random.default_rng([seed, _TUMOR, number])
    return draw_tumor(
        float(np.interp(rank + rng.uniform(), (0, per_class), DIAMETERS_MM)), number % 2 == 1, rng
    )


def ring_case(number: int, seed: int) -> tuple[Slice, ScanRecord]:
    """Scan ``number`` of 3 breasts × 72 tumors × 5 positions.

    Each run of 72 scans puts every tumor in one more place, and a benign and a malignant tumor share
    their places, so a study that stops early is balanced too.
    """
    run, shape = divmod(number, TUMORS)
    place = (run + shape // 2) % 15
    breast_number, centre_mm = place % 3, list(POSITIONS_MM.values())[place % 5]
    tumor = ring_tumor(shape, seed)
    record = ScanRecord(
        file=_file(number),
        label="malignant" if tumor.malignant else "benign",
        woman=f"breast {breast_number + 1}",
        shape=f"tumor {shape + 1}",
        gland_percent=RING_GLAND_PERCENTS[breast_number],
        diameter_mm=round(tumor.diameter_mm, 2),
        tumor_mm=(*centre_mm, 0.0),
    )
    return with_tumor(ring_breast(breast_number, seed), tumor, centre_mm), record


def pair_case(number: int, seed: int) -> tuple[Slice, ScanRecord]:
    """Scan ``number`` of groups like the detection paper's: 18 women, 23 breasts, 11 with a lesion.

    Five women give both breasts, which are alike in size and gland share.
    """
    group, seat = divmod(number, PAPER_SCANS["pair"])
    woman = 18 * group + (seat // 2 if seat < 10 else seat - 5)
    build = np.random.default_rng([seed, _WOMAN, woman])
    radius_mm, gland_percent = build.uniform(44, 52), round(build.uniform(*GLAND_PERCENTS), 1)
    rng = np.random.default_rng([seed, _ORDER, number])
    breast = draw_breast(radius_mm + rng.uniform(-1, 1), gland_percent, rng)
    who = f"woman {woman + 1}"
    if seat % 2 == 0:
        return breast, ScanRecord(_file(number), "healthy", who, gland_percent=gland_percent)
    tumor = draw_tumor(rng.uniform(*DIAMETERS_MM), bool(rng.integers(2)), rng)
    centre = np.round((radius_mm - 20) * np.sqrt(rng.uniform()) * np.exp(2j * np.pi * rng.uniform()), 1)
    x, y = float(centre.real), float(centre.imag)
    record = ScanRecord(
        _file(number), "lesion", who, "", gland_percent, round(tumor.diameter_mm, 2), (x, y, 0.0)
    )
    return with_tumor(breast, tumor, (x, y)), record


def _file(number: int) -> str:
    return f"scan{number + 1:04}.npz"
