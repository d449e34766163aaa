"""One simulated scan, of a breast that is described in a few words or cut from a label volume."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clinical.microwave.simulator.designs import POSITIONS_MM
from clinical.microwave.simulator.phantoms import draw_breast, draw_tumor, with_tumor
from clinical.microwave.simulator.tissue import Slice
from formats.errors import InputError
from formats.microwave import MicrowaveScan
from formats.progress import Progress, silent

TUMOR_KINDS = ("malignant", "benign", "none")


@dataclass(frozen=True)
class Scene:
    rig: str = "ring"
    gland_percent: float = 1.0
    tumor: str = "malignant"
    diameter_mm: float = 14.0
    position: str = "upper outer"
    snr_db: float | None = None
    seed: int = 0


@dataclass(frozen=True)
class Simulated:
    scan: MicrowaveScan
    tissue: Slice
    notes: list[str]


def simulate_scan(scene: Scene, progress: Progress = silent) -> Simulated:
    """A new random left breast for each seed; none of them is in a shipped model's training set."""
    if scene.tumor not in TUMOR_KINDS or scene.position not in POSITIONS_MM:
        raise InputError(
            f"Choose a tumor from {', '.join(TUMOR_KINDS)} and a position from {', '.join(POSITIONS_MM)}."
        )
    rng = _generator(scene)
    tissue = draw_breast(rng.uniform(46, 52), scene.gland_percent, rng)
    what = "no tumor"
    if scene.tumor != "none":
        tumor = draw_tumor(scene.diameter_mm, scene.tumor == "malignant", rng)
        tissue = with_tumor(tissue, tumor, POSITIONS_MM[scene.position])
        what = f"a {scene.tumor} tumor of {scene.diameter_mm:g} mm ({scene.position})"
    return _scanned(
        tissue, scene, [f"A left breast with {scene.gland_percent:g} % gland and {what}."], progress
    )


def simulate_volume(path: Path, side: str, scene: Scene, progress: Progress = silent) -> Simulated:
    """The tissue comes from the volume; ``scene`` gives the rig and the noise."""
    from clinical.microwave.simulator.anatomy import slice_volume
    from formats.volumes import read_label_volume

    progress(0, "Cutting the slice")
    tissue, notes = slice_volume(read_label_volume(path), side)
    return _scanned(tissue, scene, [f"The {side} breast of a label volume.", *notes], progress)


def _scanned(tissue: Slice, scene: Scene, notes: list[str], progress: Progress) -> Simulated:
    from clinical.microwave.scanner import scan_slice

    scan = scan_slice(tissue, scene.rig, progress).with_noise(scene.snr_db, _generator(scene))
    return Simulated(scan, tissue, notes)


def _generator(scene: Scene) -> np.random.Generator:
    if scene.seed < 0:
        raise InputError("The seed must be 0 or more.")
    # The studies draw from streams 0 to 5 of a seed.
    return np.random.default_rng([scene.seed, 100])
