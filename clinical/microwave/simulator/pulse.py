"""The differentiated Gaussian pulse, whose spectrum peaks at 6 GHz and is within 3 dB from 2.9 to 9.8."""

import numpy as np

CENTRE_HZ = 6e9
_SIGMA_S = 1 / (2 * np.pi * CENTRE_HZ)
PULSE_DELAY_S = 6 * _SIGMA_S
PULSE_WIDTH_S = 7 * _SIGMA_S
"""The span in which the pulse is above about 1 % of its peak."""


def pulse(times_s: np.ndarray) -> np.ndarray:
    """Centred on time zero, with peaks of ±1."""
    t = times_s / _SIGMA_S
    return -t * np.exp((1 - t**2) / 2)


def pulse_spectrum(frequencies_hz: np.ndarray) -> np.ndarray:
    """The Fourier transform of ``pulse``, scaled to a peak of 1."""
    f = frequencies_hz / CENTRE_HZ
    return 1j * f * np.exp((1 - f**2) / 2)
