"""The diagnosis paper's choices: how a channel is described, which channels share a forest, how they vote."""

from dataclasses import dataclass

import numpy as np

from clinical.microwave.rigs import channel_angles_deg
from clinical.microwave.signals.preprocessing import (
    WINDOW_SAMPLES,
    analytic_signals,
    band_means,
    remove_artifacts,
    tumor_windows,
)
from formats.errors import InputError
from formats.microwave import MicrowaveScan, Rig
from formats.microwave_index import ScanRecord

PAPER_PROCESSINGS = ("TW", "FE", "TW+FE")
_BANDS, _ENVELOPE_SAMPLES = 30, 60


@dataclass(frozen=True)
class Topology:
    """``forests`` lists, for each forest, the channel angles that it learns from."""

    name: str
    forests: tuple[tuple[int, ...], ...]


def topologies(rig: Rig) -> list[Topology]:
    """Equal-angle, multiple-angle and combined models: 7, 6 and 6 on the ring."""
    angles = np.unique(channel_angles_deg(rig)).tolist()
    spans = [angles[: last + 1] for last in range(1, len(angles))]
    return [
        *(Topology(f"EA {angle}°", ((angle,),)) for angle in angles),
        *(Topology(f"MA {span[0]}–{span[-1]}°", (tuple(span),)) for span in spans),
        *(Topology(f"EAC {span[0]}–{span[-1]}°", tuple((angle,) for angle in span)) for span in spans),
    ]


def best_topology(rig: Rig) -> Topology:
    """The paper's best: one forest for each of the two smallest angles."""
    choices = topologies(rig)
    return next((choice for choice in choices if len(choice.forests) == 2), choices[0])


def needs_position(processing: str) -> bool:
    return processing.startswith("TW")


def describe(scan: MicrowaveScan, processing: str, record: ScanRecord | None = None) -> np.ndarray:
    """(channels, features). ``default`` is this project's own: two magnitude spectra and the envelope."""
    if needs_position(processing):
        if record is None or record.tumor_mm is None:
            raise InputError(f"{processing} needs each tumor's true position. Give x_mm and y_mm, or use FE.")
        signals = tumor_windows(scan, record.tumor_mm, record.gland_percent or 0.0)
    else:
        cleaned = remove_artifacts(scan)
        echoes = analytic_signals(cleaned, scan.rig.frequencies_hz)
        if processing == "default":
            spectra = [band_means(np.abs(values), _BANDS) for values in (scan.scattered, cleaned)]
            return np.hstack([*spectra, np.abs(echoes[:, :_ENVELOPE_SAMPLES])]).astype(np.float32)
        signals = echoes.real
    if processing == "TW":
        return signals.astype(np.float32)
    from clinical.microwave.signals.features import extract_features

    return extract_features(signals).astype(np.float32)


def feature_names(processing: str, rig: Rig) -> list[str]:
    from clinical.microwave.signals.features import FEATURE_NAMES

    if processing == "TW":
        return [f"sample {number + 1}" for number in range(WINDOW_SAMPLES)]
    if processing != "default":
        return [f"#{number} {name}" for number, name in enumerate(FEATURE_NAMES, 1)]
    bands_ghz = band_means(rig.frequencies_hz, _BANDS) / 1e9
    spectra = [f"{kind} at {ghz:.2f} GHz" for kind in ("scattered", "cleaned") for ghz in bands_ghz]
    return spectra + [f"envelope sample {number + 1}" for number in range(_ENVELOPE_SAMPLES)]


def vote_share(channel_scores: np.ndarray) -> np.ndarray:
    """Antenna grouping along the last axis. A channel at exactly ½ gives half a vote, and NaN gives none."""
    return np.nanmean((np.sign(channel_scores - 0.5) + 1) / 2, axis=-1)


def scan_score(channel_scores: np.ndarray, processing: str) -> np.ndarray:
    """The paper counts votes. The default weighs each by its confidence, which leaves fewer ties."""
    return np.nanmean(channel_scores, axis=-1) if processing == "default" else vote_share(channel_scores)


def nearest_first(rig: Rig, tumor_mm: np.ndarray) -> np.ndarray:
    """For tumors (scans, 3), the channels (scans, channels) by the length of their path through the tumor."""
    paths_mm = np.linalg.norm(rig.ends_mm - tumor_mm[:, None, None], axis=-1).sum(axis=-1)
    return np.argsort(paths_mm.round(6), axis=1, kind="stable")
