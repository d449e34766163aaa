"""The card that travels inside a model's file, and the loading that both kinds of model share."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from clinical.cohorts import Intake, Patients
from clinical.details import DETAILS, labels
from clinical.encoding import Encoder, Support
from clinical.stored import check_types
from formats.archive import Archive, ArchiveFormat

Model = TypeVar("Model")


@dataclass(frozen=True)
class Card:
    cohort: str
    years: str
    credit: str
    women: int
    intake: str
    outcome: str
    method: str
    details: list[str]
    validation: list[str]
    limits: list[str]

    @classmethod
    def of(
        cls,
        cohort: Patients,
        intake: Intake,
        keys: Sequence[str],
        *,
        limits: Sequence[str],
        **fields: Any,
    ) -> Self:
        """Notes on single cells stay off the card: they quote the table, and the file may be passed on."""
        source = cohort.source
        return cls(
            cohort=source.name,
            years=source.years,
            credit=source.credit,
            women=intake.used,
            intake=intake.describe(),
            details=list(keys),
            limits=[*limits, *source.limits],
            **fields,
        )

    @property
    def title(self) -> str:
        years = f", {self.years}" if self.years[:1].isdigit() else ""
        return f"{self.cohort}, {self.women:,} women{years}"

    def describe(self) -> str:
        return "\n".join(
            [
                f"Cohort: {self.title}. {self.intake}",
                f"Credit: {self.credit}.",
                f"Outcome: {self.outcome}.",
                f"Method: {self.method}.",
                f"Details: {labels(self.details)}.",
                "Validation:",
                *(f"• {line}" for line in self.validation),
                "Limits:",
                *(f"• {line}" for line in self.limits),
            ]
        )


def common_header(card: Card, support: Support) -> dict[str, Any]:
    return {"card": asdict(card), "support": support.spans}


def load_model(
    path: Path,
    kind: ArchiveFormat,
    build: Callable[[Archive, Card, Encoder, Support], Model],
    try_out: Callable[[Model, np.ndarray], np.ndarray],
) -> Model:
    """Read a model, and refuse it unless it gives shares for made-up women, some with details missing."""
    archive = kind.read(path)
    try:
        card = Card(**archive.header["card"])
        check_types(card)
        if not all(np.isrealobj(array) and np.isfinite(array).all() for array in archive.arrays.values()):
            raise ValueError("an array holds more than real numbers")
        support = Support({key: archive.header["support"][key] for key in card.details})
        check_types(support)
        if len(support.spans) < len(card.details):
            raise ValueError("a detail stands twice")
        model = build(archive, card, Encoder.from_arrays(card.details, archive.arrays), support)
        rows = np.array([_ends(key, span) for key, span in support.spans.items()], dtype=float).T
        rows = np.vstack([rows, np.where(np.tri(rows.shape[1], dtype=bool), np.nan, rows[0])])
        with np.errstate(all="raise", under="ignore"):
            shares = try_out(model, rows)
        is_sound = np.all((shares >= 0) & (shares <= 1))
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise kind.damaged(path) from error
    if not is_sound:
        raise kind.damaged(path)
    return model


def _ends(key: str, span: list[float]) -> tuple[float, float]:
    return (0, len(span) - 1) if DETAILS[key].levels else (span[0], span[-1])
