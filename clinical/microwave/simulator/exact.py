"""The series solution for a line current beside a lossy cylinder, which the simulator is checked against."""

import numpy as np
from scipy.constants import mu_0
from scipy.special import h2vp, hankel2, jv, jvp

from clinical.microwave.simulator.fdtd import wavenumber_per_mm
from clinical.microwave.simulator.tissue import Debye, Slice, TissueKind, centred_axis


def cylinder(radius_mm: float, tissue: TissueKind, pixel_mm: float = 0.0625) -> Slice:
    axis = centred_axis(2 * int(radius_mm / pixel_mm) + 4, pixel_mm)
    return Slice(np.uint8(tissue) * (np.hypot(axis[:, None], axis) <= radius_mm), pixel_mm)


def direct_field(distances_mm: np.ndarray, medium: Debye, frequencies_hz: np.ndarray) -> np.ndarray:
    """Ez in V/m per ampere, (distances, frequencies), with nothing in the way."""
    phase = np.outer(distances_mm, wavenumber_per_mm(medium, frequencies_hz))
    return -np.pi * frequencies_hz * mu_0 / 2 * hankel2(0, phase)


def scattered_field(
    radius_mm: float,
    inside: Debye,
    outside: Debye,
    source_mm: np.ndarray,
    probes_mm: np.ndarray,
    frequencies_hz: np.ndarray,
) -> np.ndarray:
    """What a cylinder on the axis adds to ``direct_field``, (probes, frequencies)."""
    k_in, k_out = wavenumber_per_mm(inside, frequencies_hz), wavenumber_per_mm(outside, frequencies_hz)
    order = np.arange(int(np.abs(k_out).max() * radius_mm) + 20)[:, None]
    a_in, a_out = k_in * radius_mm, k_out * radius_mm
    slope = k_in / k_out * jvp(order, a_in) / jv(order, a_in)
    reflection = (slope * jv(order, a_out) - jvp(order, a_out)) / (
        h2vp(order, a_out) - slope * hankel2(order, a_out)
    )
    source = complex(*source_mm[:2])
    modes = np.where(order == 0, 1, 2) * reflection * hankel2(order, k_out * abs(source))
    fields = [
        (modes * hankel2(order, k_out * abs(probe)) * np.cos(order * np.angle(probe / source))).sum(axis=0)
        for probe in probes_mm[:, 0] + 1j * probes_mm[:, 1]
    ]
    return -np.pi * frequencies_hz * mu_0 / 2 * np.array(fields)
