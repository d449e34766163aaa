"""What an evaluation found, and the file that keeps it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from clinical.stored import check_types
from formats.archive import ArchiveFormat

FALSE_RATES = np.linspace(0, 1, 51)
PAPER_SPLITS = {"diagnosis": "scan", "detection": "signal"}
HEADLINE_SPLITS = {"diagnosis": "shape", "detection": "woman"}
_FORMAT = ArchiveFormat("microwave evaluation", 1)


@dataclass(frozen=True)
class Performance:
    """One model under one split and one level of noise."""

    part: str  # splits, shuffled, topology, gland or shares
    model: str
    split: str  # what is never on both sides: signal, scan, shape, breast or woman
    snr_db: float | None  # of the noise that was added
    auc: float
    interval: tuple[float, float]
    roc: list[float]  # true positive rates at FALSE_RATES
    confusion: list[list[int]]
    rates: dict[str, float | None]
    channel_auc: float  # before antenna grouping
    variant: str = ""  # the topology, the gland share or the share for training
    thresholds: list[float] = field(default_factory=list)  # one for each training fold
    needs_position: bool = False


@dataclass(frozen=True)
class MicrowaveEvaluation:
    task: str
    simulated: bool
    summary: str
    snr_db: float | None
    results: list[Performance]
    topology_scans: str = ""
    nearest: dict[str, list[float]] = field(default_factory=dict)  # AUC of the 1, 2, ... nearest channels
    contributions: dict[str, dict[str, float]] = field(default_factory=dict)
    plane: list[tuple[float, float, bool]] = field(default_factory=list)  # two components, and lesion

    def part(self, name: str) -> list[Performance]:
        return [result for result in self.results if result.part == name]

    @property
    def headline(self) -> dict[str, Performance]:
        """Each model on the leak-free split, with noise."""
        wanted = HEADLINE_SPLITS[self.task], self.snr_db
        return {
            result.model: result for result in self.part("splits") if (result.split, result.snr_db) == wanted
        }

    def as_json(self) -> dict[str, Any]:
        clean = {(r.model, r.split): r.auc for r in self.part("splits") if r.snr_db is None}
        models = {
            name: {**asdict(r), "auc_without_noise": clean[name, r.split]}
            for name, r in self.headline.items()
        }
        return {"models": models, **asdict(self)}


def save_evaluation(path: Path, evaluation: MicrowaveEvaluation) -> None:
    _FORMAT.write(path, asdict(evaluation), {})


def load_evaluation(path: Path) -> MicrowaveEvaluation:
    header = _FORMAT.read(path).header
    try:
        evaluation = MicrowaveEvaluation(
            **{**header, "results": [Performance(**result) for result in header["results"]]}
        )
        check_types(evaluation)
        if not evaluation.headline or any(
            len(result.roc) != len(FALSE_RATES) for result in evaluation.results
        ):
            raise _FORMAT.damaged(path)
    except (KeyError, TypeError) as error:
        raise _FORMAT.damaged(path) from error
    return evaluation
