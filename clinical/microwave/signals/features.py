"""The diagnosis paper's 30 features of a time signal. Times and widths are in samples or frequency bins."""

import numba
import numpy as np
from scipy.signal import periodogram, welch

FEATURE_NAMES = (
    "highest peak",
    "place of the highest peak",
    "lowest peak",
    "place of the lowest peak",
    "variance",
    "root mean square",
    "positive peaks",
    "negative peaks",
    "mean positive peak",
    "mean negative peak",
    "width of positive peaks",
    "width of negative peaks",
    "spacing of positive peaks",
    "spacing of negative peaks",
    "zero crossings",
    "integral",
    "integral of the magnitude",
    "positive area, %",
    "negative area, %",
    "autocorrelation: mean",
    "autocorrelation: peaks",
    "autocorrelation: mean peak",
    "autocorrelation: peak width",
    "autocorrelation: peak spacing",
    "Welch density: mean",
    "periodogram: mean",
    "periodogram: peaks",
    "periodogram: mean peak",
    "periodogram: peak width",
    "periodogram: peak spacing",
)
PEAK_FLOOR = 0.05
"""A peak counts if it reaches this share of the curve's largest magnitude. The paper gives no rule."""


def extract_features(signals: np.ndarray) -> np.ndarray:
    """(signals, 30) from (signals, samples). Each row depends on its own signal alone."""
    x = np.ascontiguousarray(signals, dtype=np.float64)
    count = x.shape[1]
    up, down = _peak_summary(x), _peak_summary(-x)
    down[:, 1] *= -1
    area = np.abs(x).sum(axis=1)
    shares = [100 * np.maximum(side, 0).sum(axis=1) / np.where(area > 0, area, 1) for side in (x, -x)]
    circular = np.fft.irfft(np.abs(np.fft.rfft(x, 2 * count)) ** 2)
    autocorrelation = np.ascontiguousarray(np.roll(circular, count - 1, axis=1)[:, :-1])
    density = np.ascontiguousarray(periodogram(x, detrend=False)[1])
    return np.column_stack(
        [
            *(x.max(axis=1), x.argmax(axis=1), x.min(axis=1), x.argmin(axis=1)),
            *(x.var(axis=1), np.sqrt(np.mean(x**2, axis=1))),
            np.stack([up, down], axis=-1).reshape(len(x), 8),
            *(np.count_nonzero(np.diff(x >= 0, axis=1), axis=1), x.sum(axis=1), area, *shares),
            *(autocorrelation.mean(axis=1), _peak_summary(autocorrelation)),
            welch(x, nperseg=count // 3, detrend=False)[1].mean(axis=1),
            *(density.mean(axis=1), _peak_summary(density)),
        ]
    )


@numba.njit(cache=True, nogil=True)
def _peak_summary(curves: np.ndarray) -> np.ndarray:
    """The peaks' number, mean height, mean full width at half maximum and mean spacing; 0 where undefined."""
    summary = np.zeros((len(curves), 4))
    for row, curve in enumerate(curves):
        floor = PEAK_FLOOR * np.abs(curve).max()
        count, first = 0, 0
        for at in range(1, len(curve) - 1):
            if curve[at] > floor and curve[at - 1] < curve[at] >= curve[at + 1]:
                first = first if count else at
                count += 1
                summary[row, 1] += curve[at]
                summary[row, 2] += _half_way(curve, at, 1) - _half_way(curve, at, -1)
                summary[row, 3] = (at - first) / max(count - 1, 1)
        summary[row, 0] = count
        summary[row, 1] /= max(count, 1)
        summary[row, 2] /= max(count, 1)
    return summary


@numba.njit(cache=True, nogil=True)
def _half_way(curve: np.ndarray, peak: int, direction: int) -> float:
    half, at = curve[peak] / 2, peak
    while 0 <= at + direction < len(curve):
        if curve[at + direction] <= half:
            return at + direction * (curve[at] - half) / (curve[at] - curve[at + direction])
        at += direction
    return float(at)
