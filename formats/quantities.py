"""Numbers and units as people type them."""

import re

_UNIT_SPELLINGS = {
    "mm": "mm|millimet(?:er|re)s?",
    "cm": "cms?|centimet(?:er|re)s?",
    "in": "in|inch|inches",
    "m": "m|met(?:er|re)s?",
    "ml": "ml|cc|ccm|millilit(?:er|re)s?",
    "l": "lit(?:er|re)s?",
}
LENGTH_UNITS = ("mm", "cm", "m", "in")


def typed_number(text: str) -> float | None:
    """The value, with a decimal point or comma; None for other text. The caller checks its range."""
    try:
        return None if "_" in text else float(with_decimal_points(text))  # Python reads 1_5 as 15.
    except ValueError:
        return None


def with_decimal_points(text: str) -> str:
    """Many numbers, between which no comma stands, as Python and NumPy spell them."""
    return text.replace(",", ".").replace("\N{MINUS SIGN}", "-")


def unit_named(word: str) -> str | None:
    """The symbol of a length or a volume, from a word in small letters."""
    return next((unit for unit, spelling in _UNIT_SPELLINGS.items() if re.fullmatch(spelling, word)), None)
