"""Text files in, CSV files out."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import charset_normalizer

from formats.errors import InputError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


def read_text(path: Path) -> str:
    """The file's text, without a byte-order mark."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(read_bytes(path), cp_isolation=encodings, threshold=1.0)
    if not matches:
        raise InputError(f"{path.name} is not a text file. Save it as UTF-8 text.")
    # Short UTF-8 can look just as much like cp1252, but cp1252 is hardly ever valid UTF-8.
    return str(min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset))


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table whose text a spreadsheet cannot take for a formula."""
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(map(_as_text, header))
    writer.writerows(map(_as_text, row) for row in rows)
    # Without a byte-order mark, Excel garbles all but ASCII.
    text = table.getvalue()
    path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace"))


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
