"""A fitted model with its card, and what it says about a scan."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from assets import asset_path
from clinical.microwave.learning.detection import Detector, patterns
from clinical.microwave.learning.diagnosis import describe, scan_score, vote_share
from clinical.microwave.rigs import channel_angles_deg, is_pair
from clinical.stored import check_types
from formats.archive import ArchiveFormat
from formats.errors import InputError
from formats.microwave import MicrowaveScan, Rig
from formats.microwave_index import LABELS
from formats.writable import check_writable

if TYPE_CHECKING:
    from formats.trees import Trees

SIMULATED_NOTICE = "trained on simulated scans"
_FORMAT = ArchiveFormat("microwave model", 1)
_LEVEL_MARGIN = 3.0  # about 10 dB


@dataclass(frozen=True)
class MicrowaveCard:
    task: str
    method: str
    trained_on: str
    simulator_version: int | None  # None if no training scan was simulated
    snr_db: float | None
    threshold: float
    held_out: dict[str, tuple[float, float, float]]  # by split: the AUC and its 95 % interval
    levels: tuple[float, float]  # the weakest and the strongest training scan
    has_reference: bool
    settings: list[dict[str, float]]  # what tuning chose for each forest

    @property
    def notice(self) -> str:
        return "trained on measured scans" if self.simulator_version is None else SIMULATED_NOTICE

    @property
    def beats_chance_on_new_breasts(self) -> bool:
        return any(self.held_out[split][1] > 0.5 for split in ("breast", "woman") if split in self.held_out)

    def lines(self) -> list[str]:
        """What must stand beside every answer of the model."""
        tests = {"shape": "new tumors in the training breasts", "breast": "new breasts", "woman": "new women"}
        scores = [
            f"{area:.2f} ({low:.2f} to {high:.2f}) on {tests[split]}"
            for split, (area, low, high) in self.held_out.items()
        ]
        lines = [
            f"Model {self.notice}. For research; not a diagnosis.",
            f"Held-out AUC: {'; '.join(scores) or 'none'}. Chance is 0.50.",
        ]
        if not self.beats_chance_on_new_breasts:
            lines.append("On a breast that it has not seen, this model is not shown to beat chance.")
        return lines


@dataclass(frozen=True)
class Verdict:
    card: MicrowaveCard
    score: float  # from 0 to 1; not a probability
    votes: np.ndarray  # for each channel or difference signal; above ½ is positive, NaN has no vote
    warnings: tuple[str, ...]

    @property
    def label(self) -> str:
        return LABELS[self.card.task][self.score >= self.card.threshold]

    @property
    def headline(self) -> str:
        figures = f"score {self.score:.2f}, threshold {self.card.threshold:.2f}"
        return f"Leans {self.label}: {figures} ({self.card.notice})"

    def as_json(self) -> dict[str, Any]:
        return {
            "task": self.card.task,
            "label": self.label,
            "score": self.score,
            "threshold": self.card.threshold,
            "votes": [None if np.isnan(vote) else round(float(vote), 4) for vote in self.votes],
            "notice": self.card.notice,
            "warnings": [*self.warnings, *self.card.lines()],
            "card": asdict(self.card),
        }


@dataclass(frozen=True)
class MicrowaveModel:
    card: MicrowaveCard
    rig: Rig
    forests: dict[int, "Trees"]  # by channel angle, for diagnosis
    classifier: Detector | None  # for detection

    def classify(self, scan: MicrowaveScan) -> Verdict:
        """Raises ``InputError`` for a scan that is unlike the training scans in rig, frequencies or level."""
        self._check(scan)
        warnings: tuple[str, ...] = ()
        if self.card.task == "diagnosis":
            warnings += ("The model assumes that there is a tumor; it cannot find a breast healthy.",)
        if self.card.simulator_version is not None and not scan.simulated:
            warnings += ("This scan is measured, and the model has never been tested on one.",)
        votes = self.votes(scan)
        score = vote_share(votes) if self.classifier else scan_score(votes, self.card.method)
        return Verdict(self.card, float(score), votes, warnings)

    def votes(self, scan: MicrowaveScan) -> np.ndarray:
        if self.classifier:
            return self.classifier.score(patterns(scan))
        features, angles = describe(scan, self.card.method), channel_angles_deg(self.rig)
        votes = np.full(len(features), np.nan)
        for angle, trees in self.forests.items():
            votes[angles == angle] = trees.predict(features[angles == angle])[:, 0]
        return votes

    def _check(self, scan: MicrowaveScan) -> None:
        weakest, strongest = self.card.levels
        if difference := scan.rig.differs(self.rig):
            cause = f"is from another rig or frequency range than the model's ({self.rig}): {difference}"
        elif (scan.reference is not None) != self.card.has_reference:
            cause = f"has {'no' if self.card.has_reference else 'a'} reference run, unlike the model's scans"
        elif not weakest / _LEVEL_MARGIN <= scan.level <= strongest * _LEVEL_MARGIN:
            cause = (
                f"has a signal level of {scan.level:.3g}, far from the {weakest:.3g} to {strongest:.3g} "
                "of the model's scans, so its calibration or unit differs"
            )
        else:
            return
        raise InputError(f"No verdict: the scan {cause}. Train a model on labelled scans like this one.")


def check_model_path(path: Path) -> None:
    """A model may replace another, but not a scan, a list of scans or any other file."""
    check_writable(path.parent)
    if path.exists() and path.stat().st_size:
        try:
            _FORMAT.read(path)
        except InputError as error:
            raise InputError(f"{path} exists and is not a microwave model. Give another name.") from error


def save_model(path: Path, model: MicrowaveModel) -> None:
    check_model_path(path)
    arrays = {f"rig.{name}": values for name, values in vars(model.rig).items()}
    for angle, trees in model.forests.items():
        arrays |= trees.to_arrays(f"forest{angle}")
    if model.classifier:
        arrays |= {f"classifier.{name}": values for name, values in model.classifier.arrays.items()}
    _FORMAT.write(path, {"card": asdict(model.card), "angles": list(model.forests)}, arrays)


def load_model(path: Path) -> MicrowaveModel:
    archive = _FORMAT.read(path)

    def under(prefix: str) -> dict[str, np.ndarray]:
        return {name.removeprefix(prefix): a for name, a in archive.arrays.items() if name.startswith(prefix)}

    try:
        card, rig = MicrowaveCard(**archive.header["card"]), Rig(**under("rig."))
        check_types(card)
        forests = {angle: _forest(archive.arrays, angle) for angle in archive.header["angles"]}
        classifier = Detector(card.method, under("classifier.")) if card.task == "detection" else None
        model = MicrowaveModel(card, rig, forests, classifier)
        # A dry run finds the parts that do not fit each other.
        flat = MicrowaveScan(rig, np.ones((len(rig.channels), len(rig.frequencies_hz)), complex))
        with np.errstate(all="raise", under="ignore"):
            trial = model.votes(flat)
        votes = trial[~np.isnan(trial)]
        is_sound = (
            trial.ndim == 1 and votes.size and np.isrealobj(votes) and 0 <= votes.min() <= votes.max() <= 1
        )
        if not is_sound or card.task not in LABELS or not card.lines():
            raise ValueError("the model gives no answer")
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise _FORMAT.damaged(path) from error
    return model


def _forest(arrays: dict[str, np.ndarray], angle: int) -> "Trees":
    from formats.trees import Trees

    return Trees.from_arrays(arrays, f"forest{angle}")


def shipped_model(rig: Rig) -> MicrowaveModel:
    """The pair's detection model for the pair's antennas, and otherwise the ring's diagnosis model."""
    return load_model(shipped_path("pair" if is_pair(rig) else "ring", "model"))


def shipped_path(rig: str, kind: str) -> Path:
    """``kind`` is model or evaluation."""
    return asset_path(f"models/microwave-{rig}.{kind}")
