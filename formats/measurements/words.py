"""A line or cell of a tape file, sorted into numbers, sides, units and the words of a label."""

import re
from dataclasses import dataclass
from typing import Self

from formats.quantities import LENGTH_UNITS, unit_named

NO_VALUE = "∅"
"""Stands for "n/a" among the numbers, so that the next one keeps its side."""
# A label is matched once its side, unit and filler words are gone.
LABELS = {
    "notch_to_nipple_mm": "((supra)?sternal |jugular )?notch nipple|nipple (sternal )?notch"
    "|s?sn (n|nipple)|s?snn",
    "nipple_to_fold_mm": "(nipple|n) ((inframammary )?(fold|crease)|imf)|(imf|fold) (nipple|n)|nimf",
    "base_width_mm": "base( width| diameter)?|width|bw|bbw",
    "volume_ml": "vol(ume)?",
    "nipple_to_nipple_mm": "nipple nipple|n n|nn|inter ?nipple|between nipples",
    "chest_girth_mm": "(chest |rib ?cage |under ?bust )?(girth|circumference)|under ?bust",
}
_SIDE_WORDS = {"left": "left", "l": "left", "lt": "left", "right": "right", "r": "right", "rt": "right"}
_FILLER = re.compile("to|the|of|distance|breasts?|sides?|both|each|values?|units?")
_SPREADSHEET_ERROR = r"#(?:n/a|nv|[a-z/0]+[!?])"
# A mark that has a cell to itself heads the rows' numbers.
_COMMENT = re.compile(rf"(?i)(?!{_SPREADSHEET_ERROR}|#\"?[,;\t|])#.*")
_NO_VALUE = re.compile(rf"{_SPREADSHEET_ERROR}|\b(?:n/?a|nan|none|null|not measured)\b")
_TOKEN = re.compile(rf"(?:(?<![^\s,;:=])[-−])?\d+(?:[.,/]\d+)*(?:e[+-]\d\d)?|[^\W\d_]+|[½¼¾{NO_VALUE}]")


@dataclass(frozen=True)
class Label:
    tokens: list[str]
    values: list[str]  # numbers as typed, and NO_VALUE
    sides: list[str]
    units: list[str]
    words: list[str]  # the rest, without fillers

    @classmethod
    def of(cls, text: str) -> Self:
        tokens = _tokens(text)
        plain = [token for token in tokens if token.isalpha() and token not in _SIDE_WORDS]
        return cls(
            tokens,
            [token for token in tokens if not token.isalpha()],
            [_SIDE_WORDS[token] for token in tokens if token in _SIDE_WORDS],
            [unit for token in plain if (unit := unit_named(token))],
            [token for token in plain if not (_FILLER.fullmatch(token) or unit_named(token))],
        )

    @property
    def numbers(self) -> list[str]:
        return [value for value in self.values if value != NO_VALUE]

    @property
    def kind(self) -> str | None:
        """The measurement that all the words together name."""
        return next((kind for kind, label in LABELS.items() if self.says(label)), None)

    def says(self, pattern: str) -> bool:
        return re.fullmatch(pattern, " ".join(self.words)) is not None

    def mentions(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in self.words)


def suits(unit: str | None, kind: str) -> bool:
    return unit is not None and (unit in LENGTH_UNITS) == kind.endswith("_mm")


def without_comment(line: str) -> str:
    return _COMMENT.sub("", line)


def _tokens(text: str) -> list[str]:
    text = _NO_VALUE.sub(NO_VALUE, re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower())
    text = re.sub(r"(?<=\b\d)[\u00a0\u202f](?=\d{3}\b)|^\s*\d{1,2}[.)]\s", "", text)
    text = re.sub(r"cm[3³]", "cc", text)
    # A bound is no value, and "R > L" no heading.
    text = re.sub(
        r"(?<![-=])[<>≤≥](?=[ =]*\d)|(?<=[lrt]) ?[<>=](?= ?([lr]t?|left|right)\W*$)", " than ", text
    )
    text = re.sub(r"(?<=\d)\s?(?:″|”|\"\"\"|'')" if text.count('"') != 1 else r'(?<=\d)\s?"', " in ", text)
    return _TOKEN.findall(re.sub(r"\bin (?=mm|cm|ml|cc|inch|[mc][a-z]{4}met)", "", text))
