"""Breast slices and tumor outlines, drawn at random."""

from dataclasses import dataclass

import numpy as np

from clinical.microwave.simulator.tissue import Slice, TissueKind, centred_axis
from formats.errors import InputError

PIXEL_MM = 0.25
SKIN_MM = 1.5
DIAMETERS_MM = (6.0, 20.0)
GLAND_PERCENTS = (1.0, 27.0)
SPICULATION = {False: (0.0, 0.25), True: (0.5, 0.9)}
"""The diagnosis paper's ranges for a benign and for a malignant tumor."""
_ANGLES = np.linspace(-np.pi, np.pi, 720, endpoint=False)
_PIXELS = 448


@dataclass(frozen=True)
class Tumor:
    radii_mm: np.ndarray  # (720,) from the centre to the border, all the way round
    malignant: bool

    @property
    def diameter_mm(self) -> float:
        """Of the disc with the same area."""
        return float(2 * np.sqrt(np.mean(self.radii_mm**2)))


def draw_tumor(diameter_mm: float, malignant: bool, rng: np.random.Generator) -> Tumor:
    """A lobed ellipse with 6 to 12 spicules, scaled to the area of a disc of ``diameter_mm``.

    The classes differ in the spicules' length alone: on average, the spiculation times the core's radius.
    """
    if not DIAMETERS_MM[0] <= diameter_mm <= DIAMETERS_MM[1]:
        raise InputError(f"A tumor of {diameter_mm:g} mm is outside the simulator's range. Give 6 to 20 mm.")
    turned = _ANGLES - rng.uniform(0, np.pi)
    core = _wobble(rng, 0.03) / np.hypot(np.cos(turned), np.sin(turned) * rng.uniform(1, 1.5))
    count = rng.integers(6, 13)
    tips = 2 * np.pi * (np.arange(count) + rng.uniform(-0.3, 0.3, count) + rng.uniform()) / count
    off_tip = np.abs(np.angle(np.exp(1j * (_ANGLES[:, None] - tips))))
    spicules = rng.uniform(0.6, 1.4, count) * np.clip(1 - off_tip / rng.uniform(0.15, 0.3, count), 0, None)
    radii = core * (1 + rng.uniform(*SPICULATION[malignant]) * spicules.max(axis=1))
    return Tumor(radii * diameter_mm / Tumor(radii, malignant).diameter_mm, malignant)


def draw_breast(radius_mm: float, gland_percent: float, rng: np.random.Generator) -> Slice:
    """A slightly uneven disc of fat under skin, with clusters of gland that thin out toward the skin."""
    from scipy.ndimage import gaussian_filter, zoom

    if not GLAND_PERCENTS[0] <= gland_percent <= GLAND_PERCENTS[1]:
        raise InputError(
            f"A gland share of {gland_percent:g} % is outside the simulator's range. Give 1 to 27."
        )
    distance_mm, border_mm = _polar(centred_axis(_PIXELS, PIXEL_MM), (0, 0), radius_mm * _wobble(rng, 0.012))
    inside = distance_mm < border_mm - SKIN_MM
    clusters = zoom(gaussian_filter(rng.standard_normal((_PIXELS // 4,) * 2), 2.5), 4, order=1)
    richness = clusters / clusters.std() - 3 * (distance_mm / border_mm) ** 2
    gland = inside & (richness > np.percentile(richness[inside], 100 - gland_percent))
    labels = np.select(
        [gland, inside, distance_mm < border_mm], [TissueKind.GLAND, TissueKind.FAT, TissueKind.SKIN]
    )
    return Slice(labels.astype(np.uint8), PIXEL_MM)


def with_tumor(breast: Slice, tumor: Tumor, centre_mm: tuple[float, float]) -> Slice:
    """The tumor takes the place of fat and gland."""
    distance_mm, border_mm = _polar(breast.axis_mm, centre_mm, tumor.radii_mm)
    covered = (distance_mm < border_mm) & np.isin(breast.labels, (TissueKind.FAT, TissueKind.GLAND))
    return Slice(np.where(covered, np.uint8(TissueKind.TUMOR), breast.labels), breast.pixel_mm)


def _wobble(rng: np.random.Generator, size: float) -> np.ndarray:
    orders = np.arange(2, 5)[:, None]
    waves = rng.uniform(0, 4 * size / orders) * np.cos(orders * _ANGLES + rng.uniform(0, 2 * np.pi, (3, 1)))
    return 1 + waves.sum(axis=0)


def _polar(
    axis_mm: np.ndarray, centre_mm: tuple[float, float], radii_mm: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's distance from the centre, and the outline's distance in the same direction."""
    offset = (axis_mm[:, None] - centre_mm[0]) + 1j * (axis_mm - centre_mm[1])
    return np.abs(offset), np.interp(np.angle(offset), _ANGLES, radii_mm, period=2 * np.pi)
