"""Lengths as reports write them: 1,8 cm, 18 x 12 mm, 1 1/2 cm, two and a half inches."""

import re

from formats.quantities import with_decimal_points
from planner.plan import NUMBER_WORDS

_TEENS = re.split(" ", "thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
_TENS = re.split(" ", "twenty thirty forty fifty sixty seventy eighty ninety")
_SPELLED = {word: number for number, word in enumerate(["zero", *NUMBER_WORDS, *_TEENS])} | {
    word: 10 * tens for tens, word in enumerate(_TENS, 2)
}
_WORD = rf"(?:{'|'.join(sorted(_SPELLED, key=len, reverse=True))})"
NUMBER = (
    r"(?:(?:\d )?(?:1/[24]|3/4)(?![\d/])|\d\. \d(?= ?(?:cm|x))|\d{1,4}(?:[.,·]\d{1,3})?(?!\d)|\.\d\d?(?!\d)"
    rf"|{_WORD}(?:[ -]{_WORD})?(?: point {_WORD}| and a half)?\b)"
)
UNIT = r"(?:(?:[cm]ms?|(?:centi|mill?i)met(?:er|re)s?|inch(?:es)?)(?=c?fn|x ?\d|[^a-z\d]|$))"
AXIS = (
    r"(?:ap|tv|tr|trv|trans|transverse(?:ly)?|cc|ml|si|sag|sagittal|(?:anti-?)?radial|[lwhd](?= ?[x)])"
    r"|antero-?posterior(?:ly)?|cranio-?caudal(?:ly)?|medio-?lateral(?:ly)?"
    r"|wide|width|long|length|high|height|tall)\b"
)
_ONE = rf"{NUMBER}(?:[ -]?{UNIT})?"
_NAMED_AXIS = rf"(?: ?\([a-z. -]{{1,20}}\)| (?:in )?(?:{AXIS}|deep|depth))?"
SINGLE = rf"(?:{_ONE} ?(?:-|to|or) ?)?{_ONE}"
"""One length or a range, perhaps without a unit."""
DIMENSIONS = rf"{_ONE}(?:(?:{_NAMED_AXIS} ?(?:x|by) ?|/){_ONE}){{1,2}}(?:{_NAMED_AXIS} ?{UNIT})?"
_PART = re.compile(rf"({NUMBER})(?:(?:{_NAMED_AXIS}[ -]?)({UNIT}))?")


def has_unit(written: str) -> bool:
    return any(unit for _, unit in _PART.findall(written))


def is_range(written: str) -> bool:
    return bool(re.search(r"-|\bto\b|\bor\b|\dto", _PART.sub("0", written)))


def may_be_centimetres(written: str) -> bool:
    """A decimal too small for a tumor, as in "1.7 mm", or far below the rest, as in "1.7 x 12 mm"."""
    lengths = _lengths_mm(written)
    largest = max(lengths)
    return any(mm % 1 and (largest < 3 or 4 * mm < largest < 10 * mm) for mm in lengths)


def largest_mm(written: str) -> float:
    return max(_lengths_mm(written))


def _lengths_mm(written: str) -> list[float]:
    """In "1.8 x 1.2 cm" the last unit serves for all. Without any, the numbers themselves."""
    parts = _PART.findall(written)
    last = next((unit for _, unit in reversed(parts) if unit), "mm")
    return [round(_number(text) * {"m": 1, "c": 10, "i": 25.4}[(unit or last)[0]], 3) for text, unit in parts]


def _number(text: str) -> float:
    if fraction := re.fullmatch(r"(\d )?(\d)/(\d)", text):
        return int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3])
    if not text[0].isalpha():
        return float(with_decimal_points(re.sub(r"·|\. ", ".", text)))
    whole, _, tenths = text.partition(" point ")
    spelled = sum(_SPELLED.get(word, 0) for word in re.split("[ -]", whole))
    return spelled + _SPELLED.get(tenths, 0) / 10 + 0.5 * text.endswith("half")
