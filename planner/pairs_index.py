"""An index of real scans before and after surgery, each with the operation that was done."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from formats.errors import InputError
from formats.index_table import (
    POSE_WORDS,
    SIDE_WORDS,
    Row,
    choice,
    file_in,
    is_blank,
    name_in,
    number_in,
    read_index,
)
from planner.plan import LENGTH_FIELDS, LooksLikeCentimetres, Plan, typed_hour, typed_lengths_mm
from simulate.operations.excision import SIZES_PERCENT

_NEEDED = ("patient", "before", "after", "side", "pose", "density", "months")
_NUMBERS = {"excised_percent": "percent", "months": "months"}
_OPTIONAL = (
    "axes",
    "units",
    "after_axes",
    "after_units",
    "landmarks",
    "quadrant",
    "size",
    "radiotherapy",
    "overrule_anatomy",
)
_SIZE_WORDS = {**SIZES_PERCENT, "": None}
_YES, _NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0", "")
_YES_OR_NO = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


@dataclass(frozen=True)
class Pair:
    patient: str
    before: Path
    after: Path
    plan: Plan
    source: dict[str, Any]  # what `open_case` needs to know of `before`
    after_axes: str | None = None
    after_units: str | None = None


def read_pairs(index: str | Path) -> list[Pair]:
    """Files are named by their path from the index's folder."""
    optional = [name for name in ("clock", *LENGTH_FIELDS, *_NUMBERS, *_OPTIONAL) if name not in _NEEDED]
    return read_index(Path(index), _NEEDED, optional, lambda row: _pair(row, Path(index)))


def _pair(row: Row, index: Path) -> Pair:
    numbers = {field: number_in(row, name) for name, field in _NUMBERS.items()} | {"clock_hour": _hour(row)}
    plan: dict[str, Any] = {field: value for field, value in numbers.items() if value is not None}
    if "months" not in plan:
        raise InputError("The cell for months is empty. Fill it in.")
    if (size := choice(row, "size", _SIZE_WORDS)) and plan.setdefault("percent", size) != size:
        raise InputError("The size and the excised share disagree. Give one of them.")
    plan |= {"density": row["density"].upper(), "quadrant": row["quadrant"].upper() or None} | _lengths_mm(
        row
    )
    before, after = (index.parent / file_in(row, name) for name in ("before", "after"))
    if before == after:
        raise InputError("The same file stands for before and after. Name the later scan.")
    source = {
        "side": choice(row, "side", SIDE_WORDS),
        "pose": choice(row, "pose", POSE_WORDS),
        "axes": row["axes"].upper() or None,
        "units": row["units"].lower() or None,
        "landmarks": index.parent / file_in(row, "landmarks") if row["landmarks"] else None,
        "overrule_anatomy": choice(row, "overrule_anatomy", _YES_OR_NO),
    }
    return Pair(
        name_in(row, "patient"),
        before,
        after,
        Plan(**plan, radiotherapy=choice(row, "radiotherapy", _YES_OR_NO)),
        source,
        row["after_axes"].upper() or None,
        row["after_units"].lower() or None,
    )


def _hour(row: Row) -> float | None:
    try:
        return typed_hour(row["clock"]) if row["clock"] else None
    except ValueError as error:
        raise InputError(f"The clock is {row['clock']!r}. Write 2:30 or 2.5 for half past two.") from error


def _lengths_mm(row: Row) -> dict[str, float]:
    try:
        return typed_lengths_mm({name: row[name] for name in LENGTH_FIELDS if not is_blank(row[name])})
    except LooksLikeCentimetres:
        raise
    except ValueError as error:
        raise InputError(f"{error}. Write 18, 18 mm or 1.8 cm.") from error
