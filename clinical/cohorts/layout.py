"""A layout says which columns hold which variable, and how their cells are coded."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from clinical.cohorts.decoding import Decoder, usual
from formats.tables import Column, Table

Values = dict[str, np.ndarray]


def squeeze(name: str) -> str:
    """A column's name as lower-case letters and digits, which is how names are compared."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@dataclass(frozen=True)
class Rule:
    key: str
    names: str
    """A regular expression for squeezed column names."""
    decoder: Decoder | None = None
    exact: str | None = None
    """A name as the user gave it, which tells “ER” from “ER %”."""

    @classmethod
    def named(cls, key: str, name: str, decoder: Decoder | None = None) -> "Rule":
        return cls(key, re.escape(squeeze(name)), decoder, name)

    def columns(self, table: Table) -> list[Column]:
        return [column for column in table.columns if column.name == self.exact] or [
            column for column in table.columns if re.fullmatch(self.names, squeeze(column.name))
        ]

    def decode(self, column: Column) -> np.ndarray:
        return (self.decoder or usual(self.key))(column.labels)[column.codes]


@dataclass(frozen=True)
class Source:
    """What a model's card says about where its patients came from."""

    key: str  # what the code knows it by
    name: str
    credit: str = "The table's owner"
    years: str = "not recorded"
    event: str = "relapse"
    limits: tuple[str, ...] = ()
    banded: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """For a measurement given in bands, the range that the bands are taken to cover."""


@dataclass(frozen=True)
class Layout:
    source: Source
    rules: tuple[Rule, ...]
    signature: tuple[str, ...] = ()
    """Each of these expressions matches a column of every table of this layout."""
    id_names: str = "patientid|patientidentifier|patient|pid|id"
    prepare: Callable[[Table], Table] = lambda table: table
    finish: Callable[[Values], Values] = lambda values: values
    """Derives variables from others. Keys that start with an underscore are dropped afterwards."""
    by_era: bool = False
    """Several columns hold one variable, each for some years, and the first that is filled in counts."""

    def fits(self, table: Table) -> bool:
        names = [squeeze(column.name) for column in table.columns]
        return all(any(re.fullmatch(pattern, name) for name in names) for pattern in self.signature)

    def knows(self, name: str) -> bool:
        return self._every_name.fullmatch(squeeze(name)) is not None

    @cached_property
    def _every_name(self) -> re.Pattern[str]:
        return re.compile("|".join([self.id_names, *(rule.names for rule in self.rules)]))


def first_known(preferred: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(preferred) | np.isnan(other), preferred, other)
