"""Labelled scans from one rig, simulated or measured."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.microwave import MicrowaveScan, Rig
from formats.microwave_index import LABELS, ScanRecord, read_index
from formats.microwave_measured import read_microwave_scan
from formats.progress import Progress, silent

MAX_VALUES = 250_000_000
FEWEST_PER_CLASS = 3


@dataclass(frozen=True)
class ScanStudy:
    scans: Sequence[MicrowaveScan]
    records: Sequence[ScanRecord]

    def __post_init__(self) -> None:
        first, seen = self.scans[0], dict[bytes, str]()
        for scan, record in zip(self.scans, self.records, strict=True):
            if difference := scan.rig.differs(first.rig):
                raise InputError(
                    f"{record.file} is from another rig than {self.records[0].file}: {difference}."
                )
            if (scan.reference is None) != (first.reference is None):
                raise InputError(f"Only one of {record.file} and {self.records[0].file} has a reference run.")
            digest = hashlib.sha256(scan.signals.tobytes()).digest()
            if digest in seen:
                raise InputError(f"{record.file} holds the same signals as {seen[digest]}. Keep one.")
            seen[digest] = record.file

    @property
    def rig(self) -> Rig:
        return self.scans[0].rig

    @property
    def simulated(self) -> bool:
        return any(scan.simulated for scan in self.scans)

    @cached_property
    def task(self) -> str:
        """Diagnosis if every scan is benign or malignant. Beside healthy breasts, both count as lesions."""
        return "diagnosis" if all(r.label in LABELS["diagnosis"] for r in self.records) else "detection"

    @cached_property
    def positive(self) -> np.ndarray:
        return np.array([record.label != LABELS[self.task][0] for record in self.records])

    @cached_property
    def women(self) -> np.ndarray:
        return np.unique([record.woman for record in self.records], return_inverse=True)[1]

    @cached_property
    def shapes(self) -> np.ndarray:
        """A number for each tumor. Where the list names none, a woman's scans of one label count as one."""
        names = [f"s{record.shape}" if record.shape else f"w{record.woman}" for record in self.records]
        return np.unique(2 * np.unique(names, return_inverse=True)[1] + self.positive, return_inverse=True)[1]

    def with_noise(self, snr_db: float | None, seed: int = 0) -> "ScanStudy":
        rng = np.random.default_rng(seed)
        return ScanStudy([scan.with_noise(snr_db, rng) for scan in self.scans], self.records)

    def subset(self, kept: np.ndarray) -> "ScanStudy":
        return ScanStudy(list(compress(self.scans, kept)), list(compress(self.records, kept)))

    @property
    def summary(self) -> str:
        no, yes = LABELS[self.task]
        kind, hits = "simulated" if self.simulated else "measured", self.positive.sum()
        sources = f"{len(set(self.women))} women"
        if self.task == "diagnosis":
            sources = f"{len(set(self.shapes))} tumors in {len(set(self.women))} breasts"
        return f"{len(self.scans):,} {kind} scans ({len(self.scans) - hits} {no}, {hits} {yes}) of {sources}"

    @property
    def is_learnable(self) -> bool:
        groups = self.shapes if self.task == "diagnosis" else self.women
        return all(len(set(groups[self.positive == side])) >= FEWEST_PER_CLASS for side in (False, True))


def load_study(folder: Path, rig_folder: Path | None = None, progress: Progress = silent) -> ScanStudy:
    """Read the scans that ``scans.csv`` in ``folder`` lists."""
    records = read_index(folder)
    scans = []
    for number, record in enumerate(records):
        progress(number / len(records), "Reading the scans")
        scans.append(read_microwave_scan(folder / record.file, rig_folder))
        if scans[0].signals.size * len(records) > MAX_VALUES:
            raise InputError("The study holds over 250 million values. Use fewer scans or frequencies.")
    return ScanStudy(scans, records)
