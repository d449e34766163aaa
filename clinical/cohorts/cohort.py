"""Patients in one coding, and the account of which of them a study could use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clinical.cohorts.layout import Source, Values
from clinical.details import DETAILS, VARIABLES, Details, check_keys, labels
from formats.errors import InputError

MIN_PATIENTS = 50


class NeedsMapping(InputError):
    """The table was read, but its columns or codes need explaining."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Correct the table, or explain its columns with --mapping FILE; "
            "“breastplan treatment mapping TABLE --out FILE” drafts that file."
        )
        self.cause = cause


@dataclass(frozen=True)
class Intake:
    """Every row is either used or left out for exactly one reason."""

    rows: int
    used: int
    left_out: dict[str, int]
    notes: tuple[str, ...]

    def describe(self) -> str:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
        return f"{self.used:,} of {self.rows:,} rows used." + (f" Left out: {reasons}." if reasons else "")


@dataclass(frozen=True)
class Patients:
    source: Source
    ids: np.ndarray  # (rows,) text; the row's number where the table has no identifier
    identities: np.ndarray  # (rows,) text that is equal for the same woman in two files; "" if unknown
    repeated: np.ndarray  # (rows,) bool; the same woman stands in an earlier row
    values: Values  # each (rows,), coded as `clinical.details` says
    notes: tuple[str, ...] = ()

    @classmethod
    def of_one(cls, details: Details) -> Self:
        check_keys(list(details))
        values = {key: np.array([DETAILS[key].encode(value)], float) for key, value in details.items()}
        unnamed = np.array([""], dtype=object)
        return cls(Source("one", "One woman"), unnamed, unnamed, np.array([False]), values)

    def __len__(self) -> int:
        return len(self.ids)

    def column(self, key: str) -> np.ndarray:
        return self.values.get(key, np.full(len(self), np.nan))

    @property
    def male(self) -> np.ndarray:
        return np.isin(self.column("sex"), 1)

    def matrix(self, keys: Sequence[str]) -> np.ndarray:
        """(rows, keys)"""
        return np.column_stack([self.column(key) for key in keys])

    def take(self, rows: np.ndarray) -> Self:
        values = {key: column[rows] for key, column in self.values.items()}
        return replace(
            self,
            ids=self.ids[rows],
            identities=self.identities[rows],
            repeated=self.repeated[rows],
            values=values,
        )

    def not_known(self, key: str) -> dict[str, np.ndarray]:
        """The reasons for leaving out the rows that lack an outcome."""
        name = VARIABLES[key].label.lower()
        if key not in self.values:
            raise NeedsMapping(f"No column for {name} was found in the table (read as: {self.source.name}).")
        column = self.values[key]
        return {
            f"with {name} missing": np.isnan(column),
            f"with an unknown code for {name}": np.isinf(column),
        }

    def select(
        self, reasons: Mapping[str, np.ndarray], seen: "Patients | None" = None
    ) -> tuple[Self, Intake]:
        """The women to whom no reason applies, each once, and none of whom was ``seen`` in training."""
        known = set() if seen is None else set(seen.identities) - {""}
        every_reason = {
            "repeating an earlier patient": self.repeated,
            "also in the training table": np.array([each in known for each in self.identities], dtype=bool),
            "male": self.male,
            **reasons,
            "without any detail": ~np.any([np.isfinite(self.column(key)) for key in DETAILS], axis=0),
        }
        kept = np.ones(len(self), dtype=bool)
        left_out = {}
        for reason, applies in every_reason.items():
            if count := int((kept & applies).sum()):
                left_out[reason] = count
            kept &= ~applies
        intake = Intake(len(self), int(kept.sum()), left_out, self.notes)
        if intake.used < MIN_PATIENTS:
            raise InputError(
                " ".join(
                    [intake.describe(), *self.notes, f"Give a table with {MIN_PATIENTS} usable rows or more."]
                )
            )
        return self.take(kept), intake

    def usable_details(self, wanted: Sequence[str], strict: bool = False) -> tuple[str, ...]:
        """Those ``wanted`` that vary and are known for half of the women. ``strict`` refuses to drop any."""
        check_keys(wanted)

        def is_usable(key: str) -> bool:
            known = self.column(key)[np.isfinite(self.column(key))]
            return 2 * len(known) >= len(self) and known.min() < known.max()

        usable = tuple(key for key in DETAILS if key in wanted and is_usable(key))
        lacking = [key for key in wanted if key not in usable]
        if not usable or (strict and lacking):
            raise NeedsMapping(f"These details are absent, constant or mostly missing: {labels(lacking)}.")
        return usable
