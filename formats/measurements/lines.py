"""The lines of a tape file. Each is a measurement, a heading that is understood as a whole, or a remark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from formats.errors import InputError
from formats.measurement_ranges import RANGES, in_words
from formats.measurements.columns import LABEL_HEADING, REMARK, Header
from formats.measurements.words import LABELS, NO_VALUE, Label, suits, without_comment
from formats.quantities import unit_named

_HEADING = f"(({LABEL_HEADING}|{REMARK}|all|are|and|tape|measured|lengths?|volumes|chest) ?)*"
_ANATOMY = "nipple|notch|fold|imf|base|width|girth|bust|volume|sn"
_NOT_MEASURES = "patient|id|mrn|case|date|dob|age|weight|height|bmi|bra|page"
_ABOUT_HER = f"{_NOT_MEASURES}|diagnosis|tumou?r|cancer|lesion|scar|surgery|operation"


@dataclass(frozen=True)
class Entry:
    name: str
    number: str
    unit: str | None
    line: str


@dataclass
class _Headings:
    """What the lines so far say about those below."""

    sides: list[str] = field(default_factory=list)
    unit: str | None = None
    header: Header | None = None
    doubt: str = ""  # a line that names a side, and may be a heading or a remark

    def take(self, line: str) -> None:
        header = Header.of(line)
        # "Larger,right,left" must not turn round the columns that it stands in.
        if header and (header.is_named or len(self.sides) < 2 or header.sides == self.sides):
            self.header = header
            if header.sides:
                self.sides, self.doubt = header.sides, ""
            if len(units := set(Label.of(line).units)) == 1:
                self.unit = units.pop()
            return
        before = self.sides
        self._take_heading(line)
        columns = self.header.sides if self.header else []
        # Columns hold until a line names as many sides as they do, or may do so.
        if columns and (self.doubt or (self.sides != before and len(self.sides) >= len(columns))):
            self.header = None

    def _take_heading(self, line: str) -> None:
        phrase, outside = Label.of(line), Label.of(re.sub(r"\(.*?\)", "", line))
        heading = next((each for each in (phrase, outside) if each.tokens and each.says(_HEADING)), None)
        if heading and (heading.sides or "both" in heading.tokens):
            self.sides, self.doubt = heading.sides, ""
        elif not heading and self._may_change_sides(line, phrase):
            self.doubt = line.strip()[:80]
        if heading and len(set(heading.units)) == 1:
            self.unit = heading.units[0]
        elif set(phrase.units) - {self.unit} and set(phrase.tokens) & {"mm", "cm", "inch", "inches"}:
            self.unit = None

    def _may_change_sides(self, line: str, phrase: Label) -> bool:
        if not phrase.sides or phrase.sides == self.sides:
            return False
        if len(set(phrase.sides)) == 2:  # in one cell, it is a comparison
            return all(len(Label.of(cell).sides) < 2 for cell in re.split(r"[,;\t|]", line))
        is_initial = not {"left", "right"} & set(phrase.tokens) and not Label.of(phrase.tokens[0]).sides
        return len(self.sides) < 2 and not is_initial

    def sides_for(self, phrase: Label) -> list[str]:
        if phrase.sides or "both" in phrase.tokens:
            return phrase.sides
        if self.doubt:
            raise InputError(
                f'Cannot tell whether "{self.doubt}" is a heading. If it is, write just "Left" or "Right"; '
                "if not, start it with #."
            )
        return self.sides


def entries_of(lines: list[str]) -> Iterator[Entry]:
    headings = _Headings()
    for line in map(without_comment, lines):
        phrase = Label.of(line)
        if not phrase.tokens or re.fullmatch(REMARK, phrase.tokens[0]):
            continue
        typed = headings.header.typed_lines(line) if headings.header and phrase.numbers else None
        parts = list(map(Label.of, [_as_typed(line, len(headings.sides) == 2)] if typed is None else typed))
        for part in parts:
            yield from _measured(part, line.strip()[:80], headings)
        is_about_her = re.fullmatch(_ABOUT_HER, phrase.tokens[0]) and not Header.of(line)
        if not ((is_about_her and len(headings.sides) != 1) or any(part.kind for part in parts)):
            headings.take(line)


def _measured(phrase: Label, line: str, headings: _Headings) -> Iterator[Entry]:
    kind = phrase.kind
    if kind is None and _looks_like_a_measurement(phrase):
        known = ", ".join(map(in_words, RANGES))
        raise InputError(f'Cannot tell what "{line}" measures. Give one a line, out of: {known}.')
    if kind is None or not phrase.numbers:
        return
    if len(set(phrase.units)) > 1:
        raise InputError(f'"{line}" has two units. Keep one.')
    unit = phrase.units[0] if phrase.units else headings.unit if suits(headings.unit, kind) else None
    for name, number in _by_side(kind, phrase, headings, line):
        if number != NO_VALUE:
            yield Entry(name, number, unit, line)


def _as_typed(line: str, has_two_sides: bool) -> str:
    """A row without a header. Cells after the last number are remarks, unless they are a unit or a side."""
    cells = re.split(r"(?=[,;\t])", line)
    last = max((i for i, cell in enumerate(cells) if re.search(r"\d", cell)), default=0)
    if last and Label.of("".join(cells[: last + 1])).words:  # Otherwise the label comes last.
        line = "".join(cell for i, cell in enumerate(cells) if i <= last or not Label.of(cell).words)
    # Where a comma parts the label from its values, 25,22 is two of them.
    has_comma_cells = re.search(r"[^\d\s]," if has_two_sides else r"[^\d\s],\d+,\d\d", line)
    return line.replace(",", " ") if has_comma_cells and not re.search(r'[;\t]|"\d+,\d', line) else line


def _looks_like_a_measurement(phrase: Label) -> bool:
    """Tells a misspelt measurement, which must not be dropped, from a title, a date or her weight."""
    if not phrase.numbers:
        return any(phrase.says(f"(?:{label}) (?!measure).*") for label in LABELS.values())
    is_anatomy = phrase.mentions(f"{_ANATOMY}|chest")
    if phrase.mentions(_NOT_MEASURES):
        return is_anatomy and bool(phrase.units)
    ends_in_value = not phrase.tokens[-1].isalpha() or unit_named(phrase.tokens[-1]) is not None
    is_small = all(re.fullmatch(r"\d{1,3}([.,]\d+)?|1\d{3}", number) for number in phrase.numbers)
    return is_small and (ends_in_value or is_anatomy)


def _by_side(kind: str, phrase: Label, headings: _Headings, line: str) -> list[tuple[str, str]]:
    """One value without a side is for both. Which of two values is the left is never assumed."""
    if kind in ("nipple_to_nipple_mm", "chest_girth_mm"):
        if len(set(phrase.numbers)) == 1:
            return [(kind, phrase.numbers[0])]
    else:
        sides = list(dict.fromkeys(headings.sides_for(phrase)))
        if len(phrase.values) == 1 and not sides:
            return [(f"{side}_{kind}", phrase.values[0]) for side in ("left", "right")]
        if len(phrase.values) == len(sides):
            return [(f"{side}_{kind}", value) for side, value in zip(sides, phrase.values, strict=True)]
    raise InputError(
        f'Cannot tell which value is which in "{line}". Give one value a line, with "left" or '
        '"right" where the sides differ.'
    )
