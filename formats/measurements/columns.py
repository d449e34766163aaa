"""A tape file that is a table. Each value takes its side and unit from the column that it stands in."""

import re
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Self

from formats.errors import InputError
from formats.geometry.cells import filled_width, split
from formats.measurements.words import Label, suits
from formats.quantities import unit_named

REMARK = "comments?|notes?|remarks?|nb"
LABEL_HEADING = "measure(ment)?s?|name|label|parameter|item|variable|dimension"
_PASSED_OVER = f"{REMARK}|diff(erence)?|delta|asymmetry|date|no|nr|number|id|patient( id)?"


@dataclass(frozen=True)
class Header:
    separator: str
    cells: list[str]
    roles: list[str]  # value, side, unit, passed over or other
    is_named: bool  # It calls its labels "Measure" or the like.

    @classmethod
    def of(cls, line: str) -> Self | None:
        """A header holds no measurement, and heads its values by a side, a unit or "value"."""
        for separator in ";\t|,":
            cells = split(line, separator)
            phrases = list(map(Label.of, cells))
            roles = list(map(_role, phrases))
            if "value" not in roles or any(phrase.kind for phrase in phrases):
                continue
            header = cls(separator, cells, roles, any(phrase.says(LABEL_HEADING) for phrase in phrases))
            # "Tumor,left" is a remark, and "Measure,Left" a header.
            if header.is_named or (len(set(header.sides)) == 2 and len(cells) > 2):
                return header
        return None

    @property
    def sides(self) -> list[str]:
        headings = (cell for cell, role in zip(self.cells, self.roles, strict=True) if role == "value")
        return [side for cell in headings for side in Label.of(cell).sides]

    def typed_lines(self, line: str) -> list[str] | None:
        """A line for each value of the row, as one would type it. None if it is no row of this table."""
        cells = split(line, self.separator)
        if len(cells) < 2 or "value" in self.roles[len(cells) :]:
            return None
        if re.search(r"\d", "".join(cells[filled_width(self.cells) :])):
            if self.roles.count("value") == 1:
                return None
            raise InputError(
                f'"{line.strip()[:80]}" has more cells than the header. Write decimals with a point.'
            )
        row = list(
            zip(chain(self.roles, repeat("other")), chain(self.cells, repeat("")), cells, strict=False)
        )
        label = " ".join([_label(row), *(cell for role, _, cell in row if role in ("side", "unit"))])
        if not (self.sides or Label.of(label).sides):  # A remark may be all that gives the side.
            label = " ".join([label, *(cell for cell in cells if cell.lower() in ("left", "right"))])
        if kind := Label.of(label).kind:
            _check_no_value_is_passed_over(row)
        elif Label.of(label).numbers:
            return None
        return [_typed(kind, label, heading, cell) for role, heading, cell in row if role == "value"]


def _typed(kind: str | None, label: str, heading: str, cell: str) -> str:
    """A column's unit serves the rows that it suits, unless they name their own."""
    column, has_unit = Label.of(heading), Label.of(f"{label}: {cell}").units
    units = [word for word in column.tokens if kind and suits(unit_named(word), kind) and not has_unit]
    sides = column.sides or [word for word in column.tokens if word == "both"]
    return " ".join([label, *sides, *dict.fromkeys(units), ":", cell])


def _role(heading: Label) -> str:
    if heading.tokens in (["side"], ["breast"]):
        return "side"
    if heading.tokens in (["unit"], ["units"]):
        return "unit"
    if heading.tokens and not heading.values and heading.says("(result|size|length)?"):
        return "value" if len(heading.sides) < 2 else "other"
    return "passed over" if heading.says(_PASSED_OVER) else "other"


def _label(row: list[tuple[str, str, str]]) -> str:
    """The cell that names the measurement, with any that is just a side or a unit."""
    texts = [cell for role, _, cell in row if role == "other"]
    known = (cell for role, _, cell in row if role in ("other", "passed over") and Label.of(cell).kind)
    name = next(chain(known, (cell for cell in texts if Label.of(cell).words)), "")
    return " ".join([name, *(cell for cell in texts if not (Label.of(cell).words or Label.of(cell).values))])


def _check_no_value_is_passed_over(row: list[tuple[str, str, str]]) -> None:
    for role, heading, cell in row:
        phrase = Label.of(cell)
        if role == "other" and heading.strip("#") and phrase.numbers and not phrase.words:
            raise InputError(
                f'Cannot tell what the column "{heading[:40]}" holds. Head it Left, Right or Value, '
                "or delete it."
            )
