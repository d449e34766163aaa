"""An index of real scans before and after surgery, each with the operation that was done."""

import re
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
from planner.plan import (
    LENGTH_FIELDS,
    OPERATION_TITLES,
    LooksLikeCentimetres,
    Plan,
    typed_hour,
    typed_lengths_mm,
)
from simulate.operations.excision import SIZES_PERCENT
from simulate.operations.technique import CLOSURES, OPERATIONS, SPECIMENS

_NEEDED = ("patient", "before", "after", "side", "pose", "density", "months")
_NUMBERS = {"excised_percent": "percent", "months": "months"} | {
    name: name for name in ("flap_ml", "keep_ml", "implant_ml")
}
_HOURS = {"clock": "clock_hour", "second_clock": "second_clock_hour"}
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
_SETTING_WORDS: dict[str, dict[str, Any]] = {
    "operation": {name: name for name in OPERATIONS}
    | {title: name for name, title in OPERATION_TITLES.items()}
    | {"wide local excision": "lumpectomy", "wle": "lumpectomy"},
    "specimen": {name: name for name in SPECIMENS},
    "closure": {name: name for name in CLOSURES}
    | {"left open": "open", "radial seam": "radial", "concentric seam": "concentric"},
    "remove_nipple": {word: is_yes for word, is_yes in _YES_OR_NO.items() if word},
    "foci": {"separate": "separate", "together": "together"},
    "other_breast": dict.fromkeys(("match", "matched", *_YES), "match") | dict.fromkeys(("none", *_NO[:-1])),
}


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
    known = (*_HOURS, *LENGTH_FIELDS, *_NUMBERS, *_SETTING_WORDS, *_OPTIONAL)
    optional = [name for name in known if name not in _NEEDED]
    return read_index(Path(index), _NEEDED, optional, lambda row: _pair(row, Path(index)))


def _pair(row: Row, index: Path) -> Pair:
    numbers = {field: number_in(row, name) for name, field in _NUMBERS.items()}
    numbers |= {field: _hour(row, name) for name, field in _HOURS.items()}
    plan: dict[str, Any] = {field: value for field, value in numbers.items() if value is not None}
    if "months" not in plan:
        raise InputError("The cell for months is empty. Fill it in.")
    if (size := choice(row, "size", _SIZE_WORDS)) and plan.setdefault("percent", size) != size:
        raise InputError("The size and the excised share disagree. Give one of them.")
    plan |= {"density": row["density"].upper(), "quadrant": row["quadrant"].upper() or None} | _lengths_mm(
        row
    )
    plan |= {name: _setting(row, name) for name in _SETTING_WORDS if not is_blank(row[name])}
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


def _setting(row: Row, name: str) -> Any:
    """Letter case, spaces and hyphens do not count."""

    def letters(text: str) -> str:
        return re.sub(r"[\s_()–-]", "", text.lower())

    spelled = next((word for word in _SETTING_WORDS[name] if letters(word) == letters(row[name])), row[name])
    return choice({name: spelled}, name, _SETTING_WORDS[name])


def _hour(row: Row, name: str) -> float | None:
    try:
        return None if is_blank(row[name]) else typed_hour(row[name])
    except ValueError as error:
        raise InputError(f"The {name} is {row[name]!r}. Write 2:30 or 2.5 for half past two.") from error


def _lengths_mm(row: Row) -> dict[str, float]:
    try:
        return typed_lengths_mm({name: row[name] for name in LENGTH_FIELDS if not is_blank(row[name])})
    except LooksLikeCentimetres:
        raise
    except ValueError as error:
        raise InputError(f"{error}. Write 18, 18 mm or 1.8 cm.") from error
