"""Single-pole Debye tissue, and a slice of it drawn in pixels."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

# As in scipy.constants, which takes longer to load than a scan takes to classify.
LIGHT_M_S, VACUUM_F_M = 299_792_458.0, 8.8541878188e-12
RELAXATION_S = 13e-12


class TissueKind(IntEnum):
    OUTSIDE = 0
    FAT = 1
    GLAND = 2
    TUMOR = 3
    SKIN = 4


@dataclass(frozen=True)
class Debye:
    infinite: float
    step: float
    conductivity_s_m: float

    def permittivity(self, frequencies_hz: np.ndarray | float) -> np.ndarray:
        """Complex relative permittivity, for fields that go as exp(+jωt)."""
        omega = 2 * np.pi * np.asarray(frequencies_hz)
        relaxing = self.step / (1 + 1j * omega * RELAXATION_S)
        return self.infinite + relaxing + self.conductivity_s_m / (1j * omega * VACUUM_F_M)


AIR = Debye(1.0, 0.0, 0.0)
# Single-pole fits to the measurements of Lazebnik and others (2007), taken second-hand.
FAT = Debye(3.06, 1.69, 0.040)
GLAND = Debye(13.83, 35.37, 0.736)
TUMOR = Debye(14.49, 42.19, 0.824)
SKIN = Debye(15.93, 23.83, 0.831)


@dataclass(frozen=True)
class Slice:
    """A coronal slice, centred on the rig's axis. ``labels[x, y]`` is each pixel's ``TissueKind``.

    Seen from the front, x points to the patient's left and y to her head.
    """

    labels: np.ndarray  # (n, n) uint8
    pixel_mm: float

    @property
    def axis_mm(self) -> np.ndarray:
        return centred_axis(len(self.labels), self.pixel_mm)

    @property
    def radius_mm(self) -> float:
        """How far tissue reaches from the axis."""
        x, y = self.axis_mm[np.argwhere(self.labels)].T
        return float(np.hypot(x, y).max(initial=0))

    @property
    def gland_percent(self) -> float:
        counts = np.bincount(self.labels.ravel(), minlength=len(TissueKind))
        return float(
            100 * counts[TissueKind.GLAND] / max(counts[TissueKind.GLAND] + counts[TissueKind.FAT], 1)
        )

    def on_grid(self, cells: int, cell_mm: float, outside: Debye) -> np.ndarray:
        """The three Debye constants of each cell, (3, cells, cells), averaged by area.

        The electric field runs along every interface, so the plain mean is the right one.
        """
        table = np.array([list(vars(medium).values()) for medium in (outside, FAT, GLAND, TUMOR, SKIN)])
        gap_mm = np.abs(centred_axis(cells, cell_mm)[:, None] - self.axis_mm)
        overlap = np.clip((cell_mm + self.pixel_mm) / 2 - gap_mm, 0, min(cell_mm, self.pixel_mm)) / cell_mm
        contrasts = (table - table[0]).T
        return (
            np.stack([overlap @ row[self.labels] @ overlap.T for row in contrasts]) + table[0, :, None, None]
        )


EMPTY = Slice(np.zeros((1, 1), np.uint8), 1.0)


def centred_axis(count: int, spacing_mm: float) -> np.ndarray:
    return (np.arange(count) - (count - 1) / 2) * spacing_mm
