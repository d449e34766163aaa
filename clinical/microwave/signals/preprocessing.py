"""From a scan to the signals that are classified: artifact removal, time signals and tumor windows."""

import numpy as np

from clinical.microwave.rigs import is_pair
from clinical.microwave.signals.delays import media_of
from clinical.microwave.simulator.pulse import PULSE_WIDTH_S, pulse_spectrum
from formats.microwave import MicrowaveScan, Rig

SAMPLING_HZ = 30e9
TIMES_S = np.arange(120) / SAMPLING_HZ
WINDOW_SAMPLES = 60
_ALIKE_MM = 2.0


def remove_artifacts(scan: MicrowaveScan) -> np.ndarray:
    """Take away the reference run, then the mean of the channels that differ only by a turn about the axis.

    The first removes the antennas' coupling; the second, as much of the skin's echo as is the same all round.
    """
    return scan.scattered - _mean_of_alike(scan.rig) @ scan.scattered


def _mean_of_alike(rig: Rig) -> np.ndarray:
    ends = rig.ends_mm
    radii = np.sort(np.hypot(ends[..., 0], ends[..., 1]), axis=1)
    layout = [*radii.T, *np.sort(ends[..., 2], axis=1).T, np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)]
    alike = np.all([np.abs(measure[:, None] - measure) < _ALIKE_MM for measure in layout], axis=0)
    counts = alike.sum(axis=1, keepdims=True)
    return (alike * (counts > 1) / counts).astype(np.float32)


def difference_signals(scan: MicrowaveScan) -> np.ndarray:
    """The pair's 40 differences within triplets, (triplet, first or second, receiver) flattened.

    Another rig has no triplets, so its channels stand in, less their artifacts.
    """
    if not is_pair(scan.rig):
        return remove_artifacts(scan)
    return -np.diff(scan.signals.reshape(5, 3, 4, -1), axis=1).reshape(40, -1)


def pulse_weights(frequencies_hz: np.ndarray) -> np.ndarray:
    """The pulse's spectrum, faded out over the band's top fifth so that the edge does not ring."""
    room = (frequencies_hz[-1] - frequencies_hz) / (0.2 * np.ptp(frequencies_hz))
    return pulse_spectrum(frequencies_hz) * np.sin(np.pi / 2 * np.minimum(room, 1)) ** 2 / len(frequencies_hz)


def analytic_signals(
    spectra: np.ndarray, frequencies_hz: np.ndarray, times_s: np.ndarray = TIMES_S
) -> np.ndarray:
    """The answer to the pulse, (channels, times): the real part is the signal, the magnitude its envelope."""
    return (spectra * pulse_weights(frequencies_hz)) @ np.exp(2j * np.pi * np.outer(frequencies_hz, times_s))


def tumor_windows(scan: MicrowaveScan, tumor_mm: tuple[float, ...], gland_percent: float = 0.0) -> np.ndarray:
    """60 samples of each channel, centred on the strongest echo near the time of the tumor's.

    The echo is looked for within 2.5 pulse widths about the round trip. This needs the true position.
    """
    rig, hz = scan.rig, scan.rig.frequencies_hz
    one_way_s = media_of(scan, None, gland_percent).delays_s(rig.antennas_mm, np.array([tumor_mm]))[:, 0]
    spectra = remove_artifacts(scan) * np.exp(2j * np.pi * np.outer(one_way_s[rig.channels].sum(axis=1), hz))
    offsets_s = np.linspace(-1.25, 1.25, 95) * PULSE_WIDTH_S
    peaks_s = offsets_s[np.abs(analytic_signals(spectra, hz, offsets_s)).argmax(axis=1)]
    window_s = (np.arange(WINDOW_SAMPLES) - WINDOW_SAMPLES // 2) / SAMPLING_HZ
    return analytic_signals(spectra * np.exp(2j * np.pi * np.outer(peaks_s, hz)), hz, window_s).real


def band_means(values: np.ndarray, bands: int) -> np.ndarray:
    """Means over at most ``bands`` runs of neighbouring frequencies, along the last axis."""
    edges = np.linspace(0, values.shape[-1], min(bands, values.shape[-1]) + 1).astype(int)
    return np.add.reduceat(values, edges[:-1], axis=-1) / np.diff(edges)
