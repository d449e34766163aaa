"""A slice of tissue goes into a rig, and a simulated scan comes out."""

import math
from functools import lru_cache

import numpy as np
from scipy.constants import c
from scipy.special import hankel2

from clinical.microwave.rigs import (
    PAIR_RECEIVER_MM,
    PAIR_TRANSMITTER_MM,
    RIGS,
    RING_RADIUS_MM,
    circle_mm,
    pair_rig,
    ring_rig,
)
from clinical.microwave.simulator.fdtd import Grid, Simulation
from clinical.microwave.simulator.tissue import AIR, EMPTY, FAT, Slice
from formats.errors import InputError
from formats.microwave import MicrowaveScan
from formats.progress import Progress, silent

_CLEARANCE_MM = 3.0
_RELAY_MM = 76.0
_RELAYS = 120
_HEAD_START_S = (PAIR_TRANSMITTER_MM - _RELAY_MM) * 1e-3 / c


def scan_slice(tissue: Slice, rig: str, progress: Progress = silent, cell_mm: float = 1.0) -> MicrowaveScan:
    """Simulate a scan without noise. The ring widens for a breast that would touch it."""
    if rig not in RIGS:
        raise InputError(f"There is no rig called {rig}. Choose ring or pair.")
    if rig == "pair":
        return _scan_with_pair(tissue, cell_mm, progress)
    radius_mm = max(RING_RADIUS_MM, 5.0 * math.ceil((tissue.radius_mm + _CLEARANCE_MM) / 5))
    signals = _ring_signals(tissue, radius_mm, cell_mm, progress)
    return MicrowaveScan(ring_rig(radius_mm), signals, _ring_reference(radius_mm, cell_mm), simulated=True)


def ring_grid(radius_mm: float = RING_RADIUS_MM, cell_mm: float = 1.0) -> Grid:
    return Grid(radius_mm, FAT, cell_mm, duration_s=3e-9 * radius_mm / RING_RADIUS_MM)


def _ring_signals(tissue: Slice, radius_mm: float, cell_mm: float, progress: Progress) -> np.ndarray:
    rig, grid = ring_rig(radius_mm), ring_grid(radius_mm, cell_mm)
    simulation = Simulation(grid, tissue)
    records = []
    for number, antenna_mm in enumerate(rig.antennas_mm):
        progress(number / len(rig.antennas_mm), "Simulating the scan")
        records.append(simulation.ping(antenna_mm, rig.antennas_mm[number:]))
    return np.vstack(records) @ grid.transform(rig.frequencies_hz)


@lru_cache(maxsize=4)
def _ring_reference(radius_mm: float, cell_mm: float) -> np.ndarray:
    reference = _ring_signals(EMPTY, radius_mm, cell_mm, silent)
    reference.flags.writeable = False
    return reference


def _scan_with_pair(tissue: Slice, cell_mm: float, progress: Progress) -> MicrowaveScan:
    if tissue.radius_mm > PAIR_RECEIVER_MM - _CLEARANCE_MM:
        raise InputError(
            f"The breast reaches {tissue.radius_mm:.0f} mm from the axis, and the pair's receiver turns at "
            "70 mm. Use the ring, which widens to fit."
        )
    rig, grid = pair_rig(), Grid(_RELAY_MM, AIR, cell_mm)
    simulation = Simulation(grid, tissue)
    currents_a, transform = _relay_plan(grid)
    records = []
    for stop, (x, y, _) in enumerate(rig.antennas_mm[:15]):
        progress(stop / 15, "Simulating the scan")
        relays_mm = circle_mm(_RELAY_MM, math.degrees(math.atan2(y, x)) + np.arange(_RELAYS) * 360 / _RELAYS)
        records.append(simulation.run(relays_mm, currents_a, rig.ends_mm[rig.channels[:, 0] == stop, 1]))
    return MicrowaveScan(rig, np.vstack(records) @ transform, simulated=True)


@lru_cache(maxsize=1)
def _relay_plan(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Currents (steps, relays) on a small circle that make, inside it, the distant transmitter's field.

    By Graf's addition theorem, mode n of the currents is Hn(k·far) / Hn(k·near). The grid then needs a
    sixth of the cells. The flight to the circle is skipped, and the transform that is returned puts it back.
    """
    padded = 4 * len(grid.times_s)
    stepped_hz = np.fft.rfftfreq(padded, grid.step_s)
    live = (stepped_hz > 0) & (stepped_hz < 40e9)
    hz = np.sin(np.pi * stepped_hz[live, None] * grid.step_s) / (np.pi * grid.step_s)
    k, orders = 2e-3 * np.pi * hz / c, np.arange(_RELAYS // 2)
    modes = hankel2(orders, k * PAIR_TRANSMITTER_MM) / hankel2(orders, k * _RELAY_MM)
    shapes = np.where(orders == 0, 1, 2)[:, None] * np.cos(
        np.outer(orders, np.arange(_RELAYS)) * 2 * np.pi / _RELAYS
    )
    spectra = np.zeros((len(stepped_hz), _RELAYS), complex)
    spectra[live] = modes @ shapes / _RELAYS * np.exp(2j * np.pi * hz * _HEAD_START_S)
    currents_a = np.fft.irfft(spectra * np.fft.rfft(grid.pulse_a, padded)[:, None], padded, axis=0)
    measured_hz = pair_rig().frequencies_hz
    transform = grid.transform(measured_hz) * np.exp(-2j * np.pi * measured_hz * _HEAD_START_S)
    return currents_a[: len(grid.times_s)], transform.astype(np.complex64)
