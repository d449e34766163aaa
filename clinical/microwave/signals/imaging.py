"""Delay-and-sum images."""

from dataclasses import dataclass

import numpy as np

from clinical.microwave.signals.delays import media_of
from clinical.microwave.signals.preprocessing import remove_artifacts
from formats.errors import InputError
from formats.microwave import MicrowaveScan, Rig

_STEP_MM = 2.0
_MOST_STEPS = 80
_MOST_DELAYS = 200_000_000
_FLAT_MM = 5.0


@dataclass(frozen=True)
class Image:
    axes_mm: tuple[np.ndarray, np.ndarray, np.ndarray]
    energy: np.ndarray  # (x, y, z), 1 at the peak and NaN where nothing was imaged
    permittivity: float
    simulated: bool
    warnings: tuple[str, ...]

    @property
    def peak_index(self) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(np.nanargmax(self.energy), self.energy.shape)))

    @property
    def peak_mm(self) -> tuple[float, ...]:
        return tuple(float(axis[at]) for axis, at in zip(self.axes_mm, self.peak_index, strict=True))

    @property
    def headline(self) -> str:
        place = ", ".join(f"{value:.0f}" for value in self.peak_mm)
        scan = "simulated scan" if self.simulated else "scan"
        return f"Brightest point of the {scan}: x, y, z = {place} mm in the rig's frame."


def form_image(
    scan: MicrowaveScan, rotated: MicrowaveScan | None = None, permittivity: float | None = None
) -> Image:
    """Focus the scan on each point between the antennas.

    ``rotated`` is the same breast with the rig turned; subtracting it removes the skin. Without it,
    the mean of like channels is subtracted. Either way a tumor on the axis is removed too.
    """
    if rotated is not None and (difference := rotated.rig.differs(scan.rig)):
        raise InputError(f"The rotated scan is from another rig: {difference}. Give two scans of one rig.")
    spectra = remove_artifacts(scan) if rotated is None else scan.signals - rotated.signals
    if not spectra.any():
        raise InputError(
            "Nothing is left after subtraction: the signals are the same. Give another rotated scan."
        )
    rig, media = scan.rig, media_of(scan, permittivity)
    axes_mm, points_mm, inside = _region(rig, media.radius_mm)
    if len(rig.antennas_mm) * inside.sum() > _MOST_DELAYS:
        raise InputError(f"A rig of {len(rig.antennas_mm):,} antennas is too large to image. Use fewer.")
    points_mm = points_mm[inside]
    delays_s = np.vstack([media.delays_s(antenna[None], points_mm) for antenna in rig.antennas_mm])
    # Each channel goes to time once, finely enough to interpolate, instead of once for every point.
    count = min(int(32 * np.ptp(delays_s) * rig.frequencies_hz[-1]) + 2, 4000)
    times_s = np.linspace(2 * delays_s.min(), 2 * delays_s.max(), count)
    echoes = spectra @ np.exp(2j * np.pi * np.outer(rig.frequencies_hz, times_s))
    focused = sum(
        np.interp(delays_s[a] + delays_s[b], times_s, echo)
        for (a, b), echo in zip(rig.channels, echoes, strict=True)
    )
    energy = np.full(inside.shape, np.nan)
    energy[inside] = np.abs(focused) ** 2
    warnings: tuple[str, ...] = (
        "Every image has a brightest point. It may be gland or skin, and not a tumor.",
    )
    if rotated is None:
        warnings += ("Without a rotated scan, much of the skin's echo remains and often outshines a tumor.",)
    return Image(axes_mm, energy / np.nanmax(energy), media.inside**2, scan.simulated, warnings)


def _region(
    rig: Rig, radius_mm: float
) -> tuple[tuple[np.ndarray, np.ndarray, np.ndarray], np.ndarray, np.ndarray]:
    """A lattice, and which of its points lie well among the antennas. A flat rig gets a plane."""
    from scipy.spatial import Delaunay, QhullError

    antennas = rig.antennas_mm
    flat = np.ptp(antennas[:, 2]) < _FLAT_MM
    radius_mm = min(radius_mm, 0.85 * np.hypot(antennas[:, 0], antennas[:, 1]).max())
    step_mm = max(_STEP_MM, max(2 * radius_mm, np.ptp(antennas[:, 2])) / _MOST_STEPS)
    across = step_mm * np.arange(-(radius_mm // step_mm), radius_mm // step_mm + 1)
    heights = (
        antennas[:, 2].mean(keepdims=True)
        if flat
        else np.arange(antennas[:, 2].min(), antennas[:, 2].max(), step_mm)
    )
    points = np.stack(np.meshgrid(across, across, heights, indexing="ij"), axis=-1)
    used = 2 if flat else 3
    try:
        among = Delaunay(antennas[:, :used]).find_simplex(points[..., :used]) >= 0
    except QhullError:
        among = np.zeros(points.shape[:-1], bool)
    inside = among & (np.hypot(points[..., 0], points[..., 1]) <= radius_mm)
    if not inside.any():
        raise InputError(
            "The antennas do not surround the z axis, so there is nothing to image. Check the rig."
        )
    return (across, across, heights), points, inside
