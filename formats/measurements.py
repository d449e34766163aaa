"""The file of tape measurements that a generic body is fitted to: JSON, CSV or typed lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from formats.errors import InputError
from formats.measurement_ranges import RANGES, check_measurement, in_words, range_of, unit_of
from formats.text import read_text

MAX_FILE_BYTES = 100_000
_FACTORS = {"mm": {"mm": 1.0, "cm": 10.0, "in": 25.4, "m": 1000.0}, "mL": {"ml": 1.0, "l": 1000.0}}
_SPELLINGS = {
    "mm": "mm|millimet(?:er|re)s?",
    "cm": "cms?|centimet(?:er|re)s?",
    "in": "in|inch|inches",
    "m": "m|met(?:er|re)s?",
    "ml": "ml|cc|ccm|millilit(?:er|re)s?",
    "l": "lit(?:er|re)s?",
}
# A label is matched once its side, unit and filler words are gone.
_LABELS = {
    "notch_to_nipple_mm": "((supra)?sternal |jugular )?notch nipple|nipple (sternal )?notch"
    "|s?sn (n|nipple)|s?snn",
    "nipple_to_fold_mm": "(nipple|n) ((inframammary )?(fold|crease)|imf)|(imf|fold) (nipple|n)|nimf",
    "base_width_mm": "base( width| diameter)?|width|bw|bbw",
    "volume_ml": "vol(ume)?",
    "nipple_to_nipple_mm": "nipple nipple|n n|nn|inter ?nipple|between nipples",
    "chest_girth_mm": "(chest |rib ?cage |under ?bust )?(girth|circumference)|under ?bust",
}
_SIDE_WORDS = {"left": "left", "l": "left", "lt": "left", "right": "right", "r": "right", "rt": "right"}
_FILLERS = {
    "to",
    "the",
    "of",
    "distance",
    "breast",
    "breasts",
    "side",
    "both",
    "each",
    "value",
    "unit",
    "units",
}
_ANATOMY = {"nipple", "notch", "fold", "imf", "base", "width", "girth", "bust", "chest", "volume", "sn"}
_NOT_MEASURES = {
    "patient",
    "id",
    "mrn",
    "case",
    "date",
    "dob",
    "age",
    "weight",
    "height",
    "bmi",
    "bra",
    "page",
}
_TOKEN = re.compile(r"(?:(?<![^\s,;:=])[-−])?\d+(?:[.,/]\d+)*|[^\W\d_]+|[½¼¾]")


@dataclass(frozen=True)
class _Entry:
    name: str
    number: str
    unit: str | None
    line: str


def read_measurements(path: Path) -> dict[str, float]:
    """Millimetres and millilitres, by the field names of `meshing.body.Measurements`."""
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path.name} is over {MAX_FILE_BYTES // 1000} kB. Choose the file of measurements.")
    text = read_text(path).strip()
    lines = _json_lines(path, text) if text.startswith(("{", "[")) else text.splitlines()
    entries = list(_entries(lines))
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


def _entries(lines: list[str]) -> Iterator[_Entry]:
    """A line without a measurement may be a heading, which gives later lines their sides or their unit."""
    heading_sides: list[str] = []
    heading_unit = None
    for line in filter(str.strip, lines):
        tokens = _tokens(line, comma_separates=len(heading_sides) == 2)
        numbers = [token for token in tokens if not token.isalpha()]
        sides = [_SIDE_WORDS[token] for token in tokens if token in _SIDE_WORDS]
        units = [unit for token in tokens if (unit := _unit(token))]
        words = [t for t in tokens if t.isalpha() and not (t in _SIDE_WORDS or t in _FILLERS or _unit(t))]
        kind = next((kind for kind, label in _LABELS.items() if re.fullmatch(label, " ".join(words))), None)
        if kind is None and not numbers and not _ANATOMY.intersection(words) - {"chest"}:
            heading_sides = sides or heading_sides
            heading_unit = units[0] if len(set(units)) == 1 else heading_unit
        elif kind is None and _looks_like_a_measurement(tokens, words, numbers):
            known = ", ".join(map(in_words, RANGES))
            raise InputError(
                f'Cannot tell what "{line.strip()[:80]}" measures. Give one a line, out of: {known}.'
            )
        elif kind is not None and numbers:
            if len(set(units)) > 1:
                raise InputError(f'"{line.strip()[:80]}" has two units. Keep one.')
            inherited = heading_unit if heading_unit in _FACTORS[unit_of(kind)] else None
            named = sides or ([] if "both" in tokens else heading_sides)
            for name, number in _by_side(kind, numbers, named, line):
                yield _Entry(name, number, units[0] if units else inherited, line.strip()[:80])


def _tokens(line: str, comma_separates: bool) -> list[str]:
    line = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", _without_remarks(line.partition("#")[0])).lower()
    line = re.sub(r"\b(?:n/?a|nan|none|not measured)\b|(?<=\b\d)[\u00a0\u202f](?=\d{3}\b)", "", line)
    line = re.sub(r"^\s*\d{1,2}[.)]\s|(?<=cm)[3³]", "\0", line).replace("cm\0", "cc")
    line = re.sub(r"(?<=\d)\s?(?:″|”|\"\"\")" if line.count('"') != 1 else r'(?<=\d)\s?"', " in ", line)
    line = re.sub(r"\bin (?=mm|cm|ml|cc|inch|[mc][a-z]{4}met)", "", line)
    if comma_separates and re.search(r"[a-z)],", line) and not re.search(r'[;\t]|"\d+,\d', line):
        line = line.replace(",", " ")
    return _TOKEN.findall(line)


def _without_remarks(line: str) -> str:
    """Cells after the last number are remarks, unless they are just a unit or a side."""
    cells = re.split(r"(?=[,;\t])", line)
    last = max((i for i, cell in enumerate(cells) if re.search(r"\d", cell)), default=0)
    leading = re.findall(r"[^\W\d_]+", "".join(cells[: last + 1]).lower())
    if last == 0 or all(_unit(word) or word in _SIDE_WORDS for word in leading):  # The label comes last.
        return line
    words = (cell.strip(',;\t "').lower() for cell in cells[last + 1 :])
    return " ".join(["".join(cells[: last + 1]), *(w for w in words if _unit(w) or w in _SIDE_WORDS)])


def _unit(word: str) -> str | None:
    return next((unit for unit, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word)), None)


def _looks_like_a_measurement(tokens: list[str], words: list[str], numbers: list[str]) -> bool:
    """Tells a misspelt measurement, which must not be dropped, from a title, a date or her weight."""
    if not numbers:
        return any(re.match(f"(?:{label}) (?!measure)", " ".join(words)) for label in _LABELS.values())
    if _NOT_MEASURES.intersection(words):
        return bool(_ANATOMY.intersection(words)) and any(map(_unit, tokens))
    ends_in_value = not tokens[-1].isalpha() or _unit(tokens[-1]) is not None
    is_small = all(re.fullmatch(r"\d{1,3}([.,]\d+)?|1\d{3}", number) for number in numbers)
    return is_small and (ends_in_value or bool(_ANATOMY.intersection(words)))


def _by_side(kind: str, numbers: list[str], sides: list[str], line: str) -> list[tuple[str, str]]:
    """One value without a side is for both. Which of two values is the left is never assumed."""
    if kind in ("nipple_to_nipple_mm", "chest_girth_mm"):
        if len(set(numbers)) == 1:
            return [(kind, numbers[0])]
    elif len(numbers) == 1 and not sides:
        return [(f"{side}_{kind}", numbers[0]) for side in ("left", "right")]
    elif len(numbers) == len(sides):
        return [(f"{side}_{kind}", number) for side, number in zip(sides, numbers, strict=True)]
    raise InputError(
        f'Cannot tell which value is which in "{line.strip()[:80]}". Give one value a line, with "left" or '
        '"right" where the sides differ.'
    )


def _value(entry: _Entry, unit: str) -> float:
    factors = _FACTORS[unit_of(entry.name)]
    if unit not in factors:
        raise InputError(f'The unit in "{entry.line}" does not suit it. Give it in {unit_of(entry.name)}.')
    number = entry.number
    if unit in ("mm", "ml") and re.fullmatch(r"\d[.,]\d{3}(\.0+)?", number):  # no range holds a few mm or mL
        number = number[0] + number[2:]
    if not re.fullmatch(r"-?\d+([.,]\d+)?", number):
        raise InputError(f'Cannot read the number in "{entry.line}". Write it like 23.5.')
    return round(float(number.replace(",", ".")) * factors[unit], 6)


def _unstated_unit(entries: list[_Entry]) -> str:
    """The one unit in which all the bare lengths are plausible."""

    def plausible(entry: _Entry, unit: str) -> bool:
        low, high = range_of(entry.name)
        # A nipple may lie closer to its fold than the generic body allows, and that must not pass as cm.
        return (0.6 * low if unit == "mm" else low) <= _value(entry, unit) <= high

    units = [unit for unit in ("mm", "cm", "in") if all(plausible(entry, unit) for entry in entries)]
    if entries and len(units) != 1:
        odd = min(entries, key=lambda entry: plausible(entry, "mm") or plausible(entry, "cm"))
        cause = f"could be in {' or '.join(units)}" if units else "and the other lengths fit no one unit"
        raise InputError(f'"{odd.line}" {cause}. Check the values, and write cm or mm after each.')
    return units[0]
