"""Fitting, saving and loading the shape models."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from assets import asset_path
from formats.archive import ArchiveFormat
from formats.errors import InputError
from formats.progress import Progress, silent
from regress.cohort import Cohort, SimulatedCase
from regress.corrector import Corrector
from regress.paper_model import PaperModel
from regress.regressor import Regressor, trained_range
from simulate.operation import SIMULATOR_VERSION

ModelKind = Literal["default", "paper"]
MODEL_FORMAT = ArchiveFormat("shape model", 1)
_KINDS: dict[str, type[Corrector] | type[PaperModel]] = {"default": Corrector, "paper": PaperModel}
SHIPPED = tuple(_KINDS)


def train(
    cohort: Cohort,
    kind: ModelKind = "default",
    patients: Sequence[str] | None = None,
    progress: Progress = silent,
) -> Regressor:
    """Fit on the cases of ``patients``, or of all."""
    if cohort.settings["simulator_version"] != SIMULATOR_VERSION:
        raise InputError(
            f"The cohort in {cohort.folder} comes from another simulator version. Simulate it again."
        )
    records = tuple(record for record in cohort.records if patients is None or record.patient in patients)
    if not records:
        raise InputError(f"The cohort in {cohort.folder} has no finished case to train on. See its failures.")

    def cases() -> Iterator[SimulatedCase]:
        for number, case in enumerate(Cohort(cohort.folder, cohort.settings, records, ())):
            progress(0.7 * number / len(records), "Computing features")
            yield case
        progress(0.7, "Growing trees")

    card = {
        "kind": kind,
        "trained_on": f"simulated operations on {cohort.settings['shapes_from']} shapes; no real outcome",
        "simulator_version": SIMULATOR_VERSION,
        "cohort": cohort.settings,
        "patients": len({record.patient for record in records}),
        "cases": len(records),
        "range": trained_range(records),
    }
    return _KINDS[kind].fit(cases(), len(records), card)


def save_model(model: Regressor, path: Path) -> None:
    MODEL_FORMAT.write(path, model.card, model.to_arrays())


def load_model(name: str | Path = "default") -> Regressor:
    """A shipped model by its name, ``default`` or ``paper``, or a file from ``study train``."""
    return _shipped(name) if name in SHIPPED else _read(Path(name))


@cache
def _shipped(name: str) -> Regressor:
    return _read(asset_path(f"models/shape-{name}.model"))


def _read(path: Path) -> Regressor:
    archive = MODEL_FORMAT.read(path)
    card = archive.header
    try:
        model = _KINDS[card["kind"]].from_arrays(archive.arrays, card)
        # A model of format 1 may know only the paper's operation, without saying so.
        card["range"] = {"specimen": ["cylinder"], "closure": ["open"], "skin_mm": [0, 0]} | card["range"]
        for name in ("specimen", "closure"):
            card["range"][name] = list(map(str, card["range"][name]))
        for name in ("volume_ml", "percent", "months", "radiotherapy", "skin_mm"):
            low, high = card["range"][name]
            card["range"][name] = np.asarray_chkfinite([float(low), float(high)]).tolist()
        card["simulator_version"] = int(card["simulator_version"])
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise MODEL_FORMAT.damaged(path) from error
    return model
