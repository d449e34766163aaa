"""``scans.csv``: the list of a folder's microwave scans, with what is known about each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from formats import index_table
from formats.atomic import atomic_file
from formats.errors import InputError
from formats.index_table import Row, choice, file_in, name_in, number_in
from formats.text import write_csv

INDEX_NAME = "scans.csv"
LABELS = {"diagnosis": ("benign", "malignant"), "detection": ("healthy", "lesion")}
"""Each task's negative and positive class."""
MAX_SCANS = 20_000
_COLUMNS = ("file", "label", "woman", "shape", "gland_percent", "diameter_mm", "x_mm", "y_mm", "z_mm")


@dataclass(frozen=True)
class ScanRecord:
    file: str
    label: str  # benign or malignant; or healthy or lesion
    woman: str  # whose breast, or which phantom
    shape: str = ""  # the same for scans of one tumor
    gland_percent: float | None = None
    diameter_mm: float | None = None
    tumor_mm: tuple[float, float, float] | None = None


def write_index(folder: Path, records: Sequence[ScanRecord]) -> None:
    rows = [
        (r.file, r.label, r.woman, r.shape, r.gland_percent, r.diameter_mm, *(r.tumor_mm or (None,) * 3))
        for r in records
    ]
    with atomic_file(folder / INDEX_NAME) as scratch:
        write_csv(scratch, _COLUMNS, rows)


def read_index(folder: Path) -> list[ScanRecord]:
    path = folder / INDEX_NAME
    if not path.is_file():
        raise InputError(
            f"{folder} has no {INDEX_NAME}. List the scans there with the columns file, label and woman, "
            "or run `microwave simulate` again if it was interrupted."
        )
    files: set[str] = set()

    def new_record(row: Row) -> ScanRecord:
        record = _record(row)
        if record.file in files:
            raise InputError(f"It lists {record.file} a second time. Keep one.")
        if len(files) == MAX_SCANS:
            raise InputError(f"The list goes on past {MAX_SCANS:,} scans. Use a part of them.")
        files.add(record.file)
        return record

    return index_table.read_index(path, _COLUMNS[:3], _COLUMNS[3:], new_record)


def _record(row: Row) -> ScanRecord:
    label = choice(row, "label", {label: label for labels in LABELS.values() for label in labels})
    gland_percent, diameter_mm, x, y, z = (number_in(row, name) for name in _COLUMNS[4:])
    if (x is None) != (y is None):
        raise InputError("The tumor's position needs both x_mm and y_mm. Give both or neither.")
    tumor_mm = None if x is None or y is None else (x, y, z or 0.0)
    woman, shape = name_in(row, "woman"), name_in(row, "shape")
    return ScanRecord(file_in(row, "file"), label, woman, shape, gland_percent, diameter_mm, tumor_mm)
