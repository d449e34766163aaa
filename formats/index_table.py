"""A table that a researcher types to list her scans, one to a row."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, TypeVar

from formats.errors import InputError
from formats.quantities import typed_number
from formats.tables import Column, read_table

Entry = TypeVar("Entry")
Row = Mapping[str, str]
SIDE_WORDS = {"left": "left", "l": "left", "right": "right", "r": "right"}
POSE_WORDS = {"upright": "upright", "standing": "upright", "prone": "prone", "supine": "supine"}
# Whole names that can mean nothing else.
_SYNONYMS = {
    "patient": "patient_id",
    "side": "laterality",
    "clock": "clock_(hour|position)|o_?clock",
    "radiotherapy": "(adjuvant_)?(radio_?therapy|radiation(_therapy)?|irradiat(ed|ion)|x?rt)(_y_n|_yes_no)?",
    "operation": "(type_of_)?(operation|surgery|procedure)(_type)?",
    "second_clock": "second_clock_hour",
    "remove_nipple": "nipple_removed",
    **{f"{name}_ml": f"{name}(_volume|(_volume)?_(m_?l|cc))" for name in ("flap", "keep", "implant")},
}
# Words that suggest a column, in a name that is not understood as a whole.
_HINTS = {
    "radiotherapy": r"(ir)?radiat\w*|radio(t\w*)?|(x|eb|wb|pm)?rtx?|wbi|boost|gy|\w*strahl\w*",
    "margin_mm": "margins?|clearance",
    "depth_mm": "depth|deep|(from|to|under|below) skin|skin distance",
    "diameter_mm": "diam(eter)?|(tumou?r|lesion) size",
    "clock": "o?clock",
    "axes": "axes|axis|orientation|coordinates?",
    "units": "units?",
    "landmarks": "landmarks?|markups?|fiducials?",
    "overrule_anatomy": r"over(rul|rid)\w*",
    "operation": "procedure|technique|mastectomy",
    "remove_nipple": "nipple (remov|spar|kept|preserv|excis)[a-z]*|keep nipple",
    "other_breast": "contralateral|symmetri[sz][a-z]*",
    "flap_ml": "flap",
    "implant_ml": "implant",
    "gland_percent": "gland(ular)?",
    **{f"{axis}_mm": f"(tumou?r|lesion|pos|position) {axis}" for axis in "xyz"},
}
_MISSPELT = 0.82  # difflib's ratio: one slip in a word of six letters


def read_index(
    index: Path, needed: Sequence[str], optional: Sequence[str], entry: Callable[[Row], Entry]
) -> list[Entry]:
    """What ``entry`` makes of each row. A refusal names the row. An absent optional column reads as empty."""
    known = (*needed, *optional)
    table = read_table(index, lambda name: _plain(name) in known)
    columns = {name: found for name in known if (found := _column_for(name, table.columns, index))}
    if missing := [name for name in needed if name not in columns]:
        raise InputError(f"{index.name} lacks the column {', '.join(missing)}. It needs {', '.join(needed)}.")
    taken = {column.name for column in columns.values()}
    for other in (column.name for column in table.columns if column.name not in taken):
        # Passing over "Margin (cm)" would put the usual margin in its place, unnoticed.
        if meant := [name for name in optional if name not in columns and _resembles(_plain(other), name)]:
            raise InputError(
                f"The column {other!r} of {index.name} is not known. "
                f"If it holds {meant[0]}, name it so; otherwise delete it or name it 'notes'."
            )
    cells = {name: column.cells() for name, column in columns.items()}
    entries = []
    for place, number in enumerate(table.row_numbers):
        row = {name: cells[name][place] if name in cells else "" for name in known}
        try:
            if empty := [name for name in needed if not row[name]]:
                raise InputError(f"The cell for {empty[0]} is empty. Fill it in.")
            entries.append(entry(row))
        except InputError as error:
            raise InputError(f"Row {number} of {index.name}: {error}") from error
    return entries


def choice(row: Row, name: str, words: Mapping[str, Any]) -> Any:
    if row[name].lower() not in words:
        raise InputError(f"The {name} is one of {', '.join(filter(None, words))}, not {row[name]!r}.")
    return words[row[name].lower()]


def is_blank(cell: str) -> bool:
    """The cell is empty, or says that it is."""
    return cell.lower() in ("", "na", "n/a", "#n/a", "nan", "-")


def number_in(row: Row, name: str) -> float | None:
    if is_blank(row[name]):
        return None
    value = typed_number(row[name])
    if value is None or not math.isfinite(value):
        raise InputError(f"It has {row[name]!r} for {name}. Give a plain number, without a unit.")
    return value


def name_in(row: Row, name: str) -> str:
    """Spelled one way, since two spellings would put one woman in both training and test."""
    words = unicodedata.normalize("NFKC", row[name]).casefold().split()
    return "".join(filter(str.isprintable, " ".join(words)))


def file_in(row: Row, name: str) -> str:
    """A path from the index's folder, which may have been typed on Windows."""
    return row[name].replace("\\", "/")


def _column_for(name: str, columns: Sequence[Column], index: Path) -> Column | None:
    for pattern in (name, _SYNONYMS.get(name, name)):
        found = [column for column in columns if re.fullmatch(pattern, _plain(column.name))]
        if len(found) > 1:
            raise InputError(f"{index.name} has two columns for {name}. Keep one.")
        if found:
            return found[0]
    return None


def _plain(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("%", " percent")
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", spaced).casefold()))


def _resembles(name: str, known: str) -> bool:
    stem, words = known.removesuffix("_mm"), re.findall(r"[^\W\d_]+", name[:100])
    start = "_".join(words[: stem.count("_") + 1])
    return (
        SequenceMatcher(None, start, stem).ratio() >= _MISSPELT
        or sorted(start) == sorted(stem)
        or "".join(words) == known.replace("_", "")
        or sorted(words) == sorted(known.split("_"))
        or bool(known in _HINTS and re.search(rf"\b({_HINTS[known]})\b", " ".join(words)))
    )
