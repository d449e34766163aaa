"""The file of tape measurements that a generic body is fitted to: JSON, CSV or typed lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from formats.errors import InputError
from formats.measurement_ranges import check_measurement, in_words, range_of, unit_of
from formats.measurements.lines import Entry, entries_of
from formats.quantities import typed_number
from formats.text import read_text

MAX_FILE_BYTES = 100_000
_FACTORS = {"mm": {"mm": 1.0, "cm": 10.0, "in": 25.4, "m": 1000.0}, "mL": {"ml": 1.0, "l": 1000.0}}


def read_measurements(path: Path) -> dict[str, float]:
    """Millimetres and millilitres, by the field names of `meshing.body.Measurements`."""
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path.name} is over {MAX_FILE_BYTES // 1000} kB. Choose the file of measurements.")
    text = read_text(path).strip()
    lines = _json_lines(path, text) if text.startswith(("{", "[")) else text.splitlines()
    entries = list(entries_of(lines))
    if not entries:
        raise InputError(
            f'{path.name} holds no measurement. Write lines such as "left notch to nipple, 23 cm".'
        )
    unstated = _unstated_unit([e for e in entries if e.unit is None and unit_of(e.name) == "mm"])
    values: dict[str, float] = {}
    for entry in entries:
        value = _value(entry, entry.unit or (unstated if unit_of(entry.name) == "mm" else "ml"))
        check_measurement(entry.name, value)
        if values.setdefault(entry.name, value) != value:
            raise InputError(
                f"The {in_words(entry.name)} is given twice, differently. Keep one, or name the sides."
            )
    return values


def _json_lines(path: Path, text: str) -> list[str]:
    """JSON as the lines that one would type. Objects stay lists of pairs, which keeps a repeated key."""

    def lines(label: str, node: object) -> Iterator[str]:
        if isinstance(node, list):
            for item in node:
                yield from lines(label, item)
        elif not isinstance(node, tuple):
            yield "" if node is None else f"{label}: {node}"
        elif "value" in (keys := {key.lower(): value for key, value in node}):
            label = f"{label} {keys.get('side') or ''} {keys.get('name') or keys.get('measurement') or ''}"
            yield from lines(f"{label} {keys.get('unit') or keys.get('units') or ''}", keys["value"])
        else:
            unit = keys.get("unit") or keys.get("units") or ""
            yield f"unit {unit}" if unit else ""
            for key, value in node:
                if key.lower() not in ("unit", "units"):
                    yield from lines(label if key.lower() == "measurements" else f"{label} {key}", value)

    try:
        return list(lines("", json.loads(text, object_pairs_hook=tuple)))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path.name} is not valid JSON ({error}). Correct it, or save it as CSV."
        ) from error


def _value(entry: Entry, unit: str) -> float:
    factors = _FACTORS[unit_of(entry.name)]
    if unit not in factors:
        raise InputError(f'The unit in "{entry.line}" does not suit it. Give it in {unit_of(entry.name)}.')
    number = entry.number
    if unit in ("mm", "ml") and re.fullmatch(r"\d[.,]\d{3}(\.0+)?", number):  # no range holds a few mm or mL
        number = number[0] + number[2:]
    value = typed_number(number)
    if value is None or re.fullmatch(r"\d{3},\d{3}", number):  # These are two values.
        raise InputError(f'Cannot read the number in "{entry.line}". Write it like 23.5.')
    return round(value * factors[unit], 6)


def _unstated_unit(entries: list[Entry]) -> str:
    """The one unit in which all the bare lengths are plausible."""

    def plausible(entry: Entry, unit: str) -> bool:
        low, high = range_of(entry.name)
        # A nipple may lie closer to its fold than the generic body allows, and that must not pass as cm.
        return (0.6 * low if unit == "mm" else low) <= _value(entry, unit) <= high

    units = [unit for unit in ("mm", "cm", "in") if all(plausible(entry, unit) for entry in entries)]
    if entries and len(units) != 1:
        odd = min(entries, key=lambda entry: plausible(entry, "mm") or plausible(entry, "cm"))
        cause = f"could be in {' or '.join(units)}" if units else "and the other lengths fit no one unit"
        raise InputError(f'"{odd.line}" {cause}. Check the values, and write cm or mm after each.')
    return units[0]
