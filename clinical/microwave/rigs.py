"""The two papers' rigs."""

import numpy as np

from formats.microwave import Rig

RIGS = ("ring", "pair")
RING_RADIUS_MM = 60.0
PAIR_TRANSMITTER_MM = 200.0
PAIR_RECEIVER_MM = 70.0


def circle_mm(radius_mm: float, degrees: np.ndarray) -> np.ndarray:
    angles = np.radians(degrees).ravel()
    return radius_mm * np.column_stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)])


def ring_rig(radius_mm: float = RING_RADIUS_MM) -> Rig:
    """Twelve antennas in a fat-like medium. Reciprocity leaves 78 channels, 12 of them reflections."""
    antennas_mm = circle_mm(radius_mm, np.arange(12) * 30)
    return Rig(antennas_mm, np.column_stack(np.triu_indices(12)), np.arange(1, 61) * 250e6)


def pair_rig() -> Rig:
    """One transmitter and one receiver that turn in air: five triplets, and four receiver angles for each.

    Antennas 0 to 14 are the transmitter's stops, and the 60 others the receiver's.
    """
    stops = (np.arange(5)[:, None] * 72 + np.array([-4.5, 0, 4.5])).reshape(-1, 1)
    listening = stops + np.array([45, 135, 225, 315])
    antennas_mm = np.vstack([circle_mm(PAIR_TRANSMITTER_MM, stops), circle_mm(PAIR_RECEIVER_MM, listening)])
    channels = np.column_stack([np.arange(60) // 4, 15 + np.arange(60)])
    return Rig(antennas_mm, channels, np.linspace(1e9, 9e9, 1601))


def is_pair(rig: Rig) -> bool:
    """Whether the antennas are the rotating pair's, at whatever frequencies."""
    pair = pair_rig()
    return not Rig(rig.antennas_mm, rig.channels, pair.frequencies_hz).differs(pair)


def channel_angles_deg(rig: Rig) -> np.ndarray:
    """The angle about the axis between each channel's antennas, to the nearest 30°."""
    ends = rig.ends_mm[..., 0] + 1j * rig.ends_mm[..., 1]
    return 30 * np.round(np.abs(np.angle(ends[:, 0] * ends[:, 1].conj(), deg=True)) / 30 + 1e-6).astype(int)


def usual_snr_db(rig: Rig) -> float:
    """The pair gets less noise, because its difference signals lie some 40 dB below what it receives."""
    return 60.0 if is_pair(rig) else 40.0
