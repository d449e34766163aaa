"""A clinic's own table: columns with plain names, or any columns through a saved mapping."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from clinical.cohorts.decoding import choice, measure, plain
from clinical.cohorts.layout import Layout, Rule, Source, squeeze
from clinical.details import VARIABLES
from formats.atomic import atomic_file
from formats.errors import InputError
from formats.text import read_text

_KIND, _VERSION = "breastplan column mapping", 1
OWN_TABLE = Source("own", "Own table")

_SIZE = "(tumou?r)?(size|diameter)?(in)?"
_TIME = "(followup|relapse|rfs|time|timetorelapse)?(in)?"
_PLAIN_NAMES = {
    "age_years": "age(atdiagnosis)?(years)?",
    "tumor_mm": _SIZE + "mm",
    "grade": "(tumou?r)?grade",
    "nodes_positive": "nodes|positive(lymph)?nodes",
    "er": "erstatus",
    "pr": "prstatus",
    "her2": "her2status",
    "menopause": "menopausalstatus",
    "side": "laterality",
    "radiotherapy": "radiation",
    "chemotherapy": "chemo",
    "relapse": "recurrence",
    "months": _TIME + "months",
}
OTHER_UNITS = {
    ("tumor_mm", "cm"): _SIZE + "cm",
    ("months", "days"): _TIME + "days",
    ("months", "years"): "(followup|relapse|rfs|time|timetorelapse)(in)?years",
}

PLAIN = Layout(
    OWN_TABLE,
    (
        *(
            Rule(key, "|".join([squeeze(key), squeeze(detail.caption), _PLAIN_NAMES.get(key, squeeze(key))]))
            for key, detail in VARIABLES.items()
        ),
        *(
            Rule(key, names, measure(VARIABLES[key], VARIABLES[key].units[unit]))
            for (key, unit), names in OTHER_UNITS.items()
        ),
    ),
)


@dataclass(frozen=True)
class MappedColumn:
    column: str
    unit: str | None = None
    values: Mapping[str, str | None] = field(default_factory=dict)
    """The level that each of the table's codes stands for. None marks a code for "missing"."""


@dataclass(frozen=True)
class ColumnMapping:
    columns: Mapping[str, MappedColumn]
    """By variable, such as ``age_years``."""
    id_column: str | None = None

    def layout(self) -> Layout:
        rules = tuple(_rule(key, mapped) for key, mapped in self.columns.items())
        ids = re.escape(squeeze(self.id_column)) if self.id_column else PLAIN.id_names
        return Layout(OWN_TABLE, rules, id_names=ids)

    def save(self, path: Path) -> None:
        content = {"format": _KIND, "version": _VERSION, **asdict(self)}
        with atomic_file(path) as scratch:
            scratch.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        text = read_text(path)
        try:
            content = json.loads(text)
            if content["format"] != _KIND or content["version"] > _VERSION:
                raise InputError(f"{path.name} is not a {_KIND} of version {_VERSION}. Make a new one.")
            columns = {key: MappedColumn(**entry) for key, entry in content["columns"].items()}
            mapping = cls(columns, content.get("id_column"))
            mapping.layout()
        except InputError:
            raise
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
            raise InputError(
                f"{path.name} is not a valid column mapping ({error}). "
                "Mend it, or start again from “breastplan treatment mapping TABLE --out FILE”."
            ) from error
        return mapping


def _rule(key: str, mapped: MappedColumn) -> Rule:
    if key not in VARIABLES:
        raise InputError(f"The mapping names “{key}”, which is no variable. Use: {', '.join(VARIABLES)}.")
    detail = VARIABLES[key]
    for level in mapped.values.values():
        if level is not None and level not in detail.levels:
            allowed = ", ".join([*(f'"{level}"' for level in detail.levels), "null"])
            raise InputError(f"The mapping reads a code of {key} as “{level}”. Use one of: {allowed}.")
    if mapped.unit not in detail.units and (mapped.unit is not None or len(detail.units) > 1):
        raise InputError(f"The mapping's unit for {key} must be one of: {', '.join(detail.units) or 'null'}.")
    codes = {re.escape(plain(code)): level for code, level in mapped.values.items()}
    if detail.levels:
        decoder = choice(key, codes)
    else:
        decoder = measure(detail, detail.units.get(mapped.unit or "", 1), dict.fromkeys(codes, math.nan))
    return Rule.named(key, mapped.column, decoder)
