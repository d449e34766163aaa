"""A table that a researcher types to list her scans, one to a row."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from formats.errors import InputError
from formats.tables import read_table

Entry = TypeVar("Entry")
Row = Mapping[str, str]
SIDE_WORDS = {"left": "left", "l": "left", "right": "right", "r": "right"}
POSE_WORDS = {"upright": "upright", "standing": "upright", "prone": "prone", "supine": "supine"}


def read_index(
    index: Path, needed: Sequence[str], optional: Sequence[str], entry: Callable[[Row], Entry]
) -> list[Entry]:
    """What ``entry`` makes of each row. A refusal names the row. An absent optional column reads as empty."""
    known = (*needed, *optional)
    table = read_table(index, lambda name: _plain(name) in known)
    names = [_plain(column.name) for column in table.columns]
    if missing := [name for name in needed if name not in names]:
        raise InputError(f"{index.name} lacks the column {', '.join(missing)}. It needs {', '.join(needed)}.")
    absent = [name for name in optional if name not in names]
    for name, column in zip(names, table.columns, strict=True):
        if name in known and names.count(name) > 1:
            raise InputError(f"{index.name} has two columns for {name}. Keep one.")
        # Passing over "Margin (cm)" would put the usual margin in its place, unnoticed.
        if name not in known and (meant := [each for each in absent if _resembles(name, each)]):
            raise InputError(
                f"The column {column.name!r} of {index.name} is not known. "
                f"If it holds {meant[0]}, name it so; otherwise give it a name unlike that."
            )
    cells = {name: column.cells() for name, column in zip(names, table.columns, strict=True) if name in known}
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


def patient_in(row: Row) -> str:
    """Spelled one way, since two spellings would put one woman in both training and test."""
    words = unicodedata.normalize("NFKC", row["patient"]).lower().split()
    return "".join(filter(str.isprintable, " ".join(words)))


def file_in(row: Row, name: str, index: Path) -> Path:
    return index.parent / row[name].replace("\\", "/")


def _plain(name: str) -> str:
    return "_".join(re.findall("[a-z]+", name.lower().replace("%", " percent")))


def _resembles(name: str, known: str) -> bool:
    return f"{name}_".startswith(known.removesuffix("_mm") + "_")
