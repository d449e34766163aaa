"""Finite-difference time-domain runs in 2D, from line currents to the field's spectrum at probes."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.constants import c, epsilon_0
from scipy.sparse import csr_array

from clinical.microwave.simulator.kernel import MARGIN, march
from clinical.microwave.simulator.pulse import PULSE_DELAY_S, pulse
from clinical.microwave.simulator.tissue import RELAXATION_S, Debye, Slice, centred_axis

SIMULATOR_VERSION = 1
BORDER_CELLS = 8
_BORDER_REFLECTION = 1e-5  # in theory, at normal incidence


@dataclass(frozen=True)
class Grid:
    """A square of cells about the axis, free of the absorbing border within ``reach_mm`` of it."""

    reach_mm: float
    outside: Debye
    cell_mm: float = 1.0
    duration_s: float = 4e-9

    @property
    def cells(self) -> int:
        # Whole vectors of eight across the updated part, with room for a probe's stencil.
        return 8 * math.ceil((self.reach_mm / self.cell_mm + 2 + BORDER_CELLS) / 4) + 2 * MARGIN

    @property
    def step_s(self) -> float:
        """At 1 mm, 1/600 ns in air and twice that in fat. The scheme's limit is 0.606 cells a step."""
        return self.cell_mm / 600e9 * (2 if self.outside.infinite >= 3 else 1)

    @property
    def times_s(self) -> np.ndarray:
        """When the currents are sampled: half a step before each record of the field."""
        return (np.arange(round(self.duration_s / self.step_s)) + 0.5) * self.step_s

    @property
    def pulse_a(self) -> np.ndarray:
        return pulse(self.times_s - PULSE_DELAY_S)

    def stencil(self, points_mm: np.ndarray) -> tuple[np.ndarray, csr_array]:
        """Cubic interpolation: flat cell indices (k,), and each point's weights on them (points, k)."""
        position = points_mm[:, :2] / self.cell_mm + (self.cells - 1) / 2
        first = np.floor(position).astype(int) - 1
        t = (position - first)[..., None]
        nodes = np.arange(4)
        basis = np.stack(
            [np.prod((t - nodes[nodes != k]) / (k - nodes[nodes != k]), axis=-1) for k in nodes], axis=-1
        )
        indices = first[..., None] + nodes
        flat = (indices[:, 0, :, None] * self.cells + indices[:, 1, None, :]).reshape(-1, 16)
        cells, slots = np.unique(flat, return_inverse=True)
        weights = (basis[:, 0, :, None] * basis[:, 1, None, :]).astype(np.float32).ravel()
        return cells, csr_array((weights, slots.ravel(), np.arange(len(flat) + 1) * 16))

    def transform(self, frequencies_hz: np.ndarray) -> np.ndarray:
        """The matrix (steps, frequencies) that turns a record into V/m per ampere of the pulse.

        Leapfrog steps answer at ω as the continuum does at (2/Δt) sin(ωΔt/2). Reading the spectrum at
        the frequency that undoes this removes the time step's dispersion.
        """
        omega = 2 / self.step_s * np.arcsin(np.pi * frequencies_hz * self.step_s)
        waves = np.exp(-1j * np.outer(self.times_s, omega))
        fade = np.sin(np.pi / 2 * np.minimum((1 - self.times_s / self.duration_s) / 0.15, 1))[:, None] ** 2
        return (fade * waves * np.exp(-0.5j * omega * self.step_s) / (self.pulse_a @ waves)).astype("c8")


class Simulation:
    """One slice on one grid, ready to be driven from any points."""

    def __init__(self, grid: Grid, tissue: Slice) -> None:
        self.grid = grid
        infinite, step, conductivity = tissue.on_grid(grid.cells, grid.cell_mm, grid.outside)
        share = grid.step_s / (2 * RELAXATION_S + grid.step_s)
        damping = conductivity * grid.step_s / (2 * epsilon_0) + step * share
        self._medium = np.stack(
            [(infinite - damping) / (infinite + damping), 1 / (infinite + damping), step * share]
        ).astype(np.float32)
        self._relax = np.float32(2 * share)
        self._layer = _border(grid)

    def run(self, sources_mm: np.ndarray, currents_a: np.ndarray, probes_mm: np.ndarray) -> np.ndarray:
        """Ez in V/m, (probes, steps), for line currents (steps, sources) along z."""
        grid = self.grid
        source_cells, source_weights = grid.stencil(sources_mm)
        probe_cells, probe_weights = grid.stencil(probes_mm)
        per_ampere = -grid.step_s / (epsilon_0 * (grid.cell_mm * 1e-3) ** 2)
        drive = np.ascontiguousarray((per_ampere * currents_a).astype(np.float32) @ source_weights)
        return (
            probe_weights @ march(self._medium, self._relax, self._layer, source_cells, drive, probe_cells).T
        )

    def ping(self, source_mm: np.ndarray, probes_mm: np.ndarray) -> np.ndarray:
        """``run`` with the pulse on one antenna."""
        return self.run(source_mm[None], self.grid.pulse_a[:, None], probes_mm)


def wavenumber_per_mm(medium: Debye, frequencies_hz: np.ndarray) -> np.ndarray:
    return 2 * np.pi * frequencies_hz * np.sqrt(medium.permittivity(frequencies_hz)) / c * 1e-3


def _border(grid: Grid) -> np.ndarray:
    """Loss and gain per step at whole and at half cells, (4, cells), for a layer graded by the cube."""
    courant = c * grid.step_s / (grid.cell_mm * 1e-3)
    index = np.sqrt(grid.outside.permittivity(6e9)).real
    strongest = -2 * math.log(_BORDER_REFLECTION) * courant / (BORDER_CELLS * index)
    inner = grid.cells / 2 - MARGIN - BORDER_CELLS
    rows = []
    for shift in (0.0, 0.5):
        depth = np.clip((np.abs(centred_axis(grid.cells, 1) + shift) - inner) / BORDER_CELLS, 0, None)
        rate = strongest * depth**3
        rows += [rate / (1 + rate / 2), 9 / 8 * courant / (1 + rate / 2)]
    return np.array(rows, np.float32)
