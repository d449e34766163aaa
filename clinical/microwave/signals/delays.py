"""How long a pulse takes from an antenna to a point in the breast, along a straight line."""

from dataclasses import dataclass

import numpy as np

from clinical.microwave.rigs import RING_RADIUS_MM, is_pair
from clinical.microwave.simulator.phantoms import SKIN_MM
from clinical.microwave.simulator.pulse import CENTRE_HZ
from clinical.microwave.simulator.tissue import FAT, GLAND, LIGHT_M_S, SKIN, Debye
from formats.errors import InputError
from formats.microwave import MicrowaveScan

PHANTOM_PERMITTIVITY = 8.0
"""What MERIT's examples assume for their measured phantoms."""
BREAST_RADIUS_MM = 49.0
"""The middle of the simulated breasts' range."""


@dataclass(frozen=True)
class Media:
    """Refractive indices outside a breast on the axis and inside it, its skin and its radius."""

    outside: float
    inside: float
    skin_mm: float = 0.0
    radius_mm: float = np.inf

    def delays_s(self, antennas_mm: np.ndarray, points_mm: np.ndarray) -> np.ndarray:
        """One way, (antennas, points)."""
        paths = antennas_mm[:, None] - points_mm
        length_mm = np.linalg.norm(paths, axis=-1)
        along = np.einsum("apk,pk->ap", paths, points_mm) / np.maximum(length_mm, 1e-9)
        room = np.maximum(along**2 + self.radius_mm**2 - (points_mm**2).sum(axis=1), 0)
        within_mm = np.clip(np.sqrt(room) - along, 0, length_mm)
        optical_mm = self.outside * (length_mm - within_mm) + self.inside * within_mm
        return (optical_mm + (_index(SKIN) - self.inside) * self.skin_mm) * 1e-3 / LIGHT_M_S


def media_of(scan: MicrowaveScan, permittivity: float | None = None, gland_percent: float = 0.0) -> Media:
    """The simulator's media for its own scans and for the pair's geometry; otherwise one even medium."""
    if permittivity is not None and not 1 <= permittivity <= 80:
        raise InputError(f"A relative permittivity of {permittivity:g} is out of range. Give 1 to 80.")
    in_air = is_pair(scan.rig)
    if not (in_air or scan.simulated):
        index = (permittivity or PHANTOM_PERMITTIVITY) ** 0.5
        return Media(index, index)
    mixed = _index(FAT) + gland_percent / 100 * (_index(GLAND) - _index(FAT))
    inside = permittivity**0.5 if permittivity else mixed
    if in_air:
        return Media(1.0, inside, SKIN_MM, BREAST_RADIUS_MM)
    widened_mm = max(np.linalg.norm(scan.rig.antennas_mm[0]) - RING_RADIUS_MM, 0)
    return Media(_index(FAT), inside, SKIN_MM, BREAST_RADIUS_MM + float(widened_mm))


def _index(medium: Debye) -> float:
    return float(np.sqrt(medium.permittivity(CENTRE_HZ)).real)
