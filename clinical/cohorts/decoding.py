"""From a cell's text to a value. A text that is not understood becomes ``UNREAD``, never a guess."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from clinical.details import UNREAD, VARIABLES, Detail
from formats.errors import InputError

Decoder = Callable[[Sequence[str]], np.ndarray]
"""Takes a column's distinct texts, since they explain each other, and gives a value for each."""

_MISSING = re.compile(
    r"|-+|[?–—]|#?n/?a|n\.a|nan|null|nc|np|missing|unk|unknown.*|blank\(s\)|\[?not (available|applicable)\]?"
    r"|not (known|recorded|done|assessed)"
)
_YES_NO = {"yes|y|true": "yes", "no|n|false": "no"}
_STATUS = {r"positi?ve|pos|\+|yes|true": "positive", "negative|neg|no|false": "negative"}
_UNDECIDED = {"(borderline|equivocal|indeterminate).*": None}
_ROMAN = {"1": "i", "2": "ii", "3": "iii", "4": "iv", "0": "0"}

_WORDS: dict[str, Mapping[str, str | None]] = {
    "grade": {rf"(g|grade )?({digit}|{_ROMAN[digit]})": digit for digit in "123"},
    "stage": {rf"(stage )?({digit}|{roman})([abc]\d?| ?nos)?": digit for digit, roman in _ROMAN.items()},
    "t_stage": {rf"[cp]?t?{digit}([a-d]|mic?)?": digit for digit in "1234"} | {"[cp]?tx": None},
    "n_stage": {rf"[cp]?n?{digit}([a-c]|mi)?": digit for digit in "0123"} | {"[cp]?nx": None},
    "metastasis": {**_YES_NO, "[cp]?m0": "no", "[cp]?m1": "yes", "mx": None},
    "er": _STATUS | _UNDECIDED,
    "pr": _STATUS | _UNDECIDED,
    "her2": {**_STATUS, **_UNDECIDED, r"1\+": "negative", r"2\+": None, r"3\+": "positive"},
    "menopause": {"pre-?menopausal|no|false": "pre", "post-?menopausal|yes|true": "post"},
    "histology": {
        "ductal/nst|nst|idc": "ductal",
        "ilc": "lobular",
        "(medullary|mucinous|tubular|metaplastic).*": "other",
    },
    "side": {"l": "left", "r": "right"},
    "surgery": {
        "no|false|no surgery": "none",
        "breast[ -]conserving( surgery)?|bcs|lumpectomy|wide local excision": "conserving",
        "yes|true": "unspecified",
    },
    "radiotherapy": _YES_NO,
    "chemotherapy": _YES_NO,
    "relapse": {**_YES_NO, "(1: ?)?recurred": "yes", "(0: ?)?not recurred": "no"},
    "sex": {"f": "female", "m": "male"},
}
_ZERO_OR_ONE = {"er", "pr", "her2", "menopause", "metastasis", "radiotherapy", "chemotherapy", "relapse"}


def plain(text: str) -> str:
    """A cell without the differences that carry no meaning: case, spacing, a full stop, 1.0 for 1."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("−", "-").split())
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text.removesuffix("."))


def choice(key: str, patterns: Mapping[str, str | None] | None = None) -> Decoder:
    """Read levels by ``patterns`` (None is missing), and then by their usual words."""
    levels = VARIABLES[key].levels
    words = [*(patterns or {}).items(), *((level, level) for level in levels), *_WORDS.get(key, {}).items()]

    def decode(labels: Sequence[str]) -> np.ndarray:
        texts = list(map(plain, labels))
        rules = words
        # Beside a 2 or a 3, a 1 may as well mean "no" or a weak stain.
        if key in _ZERO_OR_ONE and not any((patterns or {}).values()) and not {"2", "3"} & set(texts):
            rules = [*words, ("0", levels[0]), ("1", levels[1])]
        # Alone, a dash is an empty cell. Beside a plus it is a minus, unless scores have their own negative.
        is_scored = any(text.endswith("+") for text in texts) and not {"0", "neg", "negative"} & set(texts)
        if "positive" in levels and ("+" in texts or is_scored):
            rules = [*rules, ("[-–]", "negative")]
        return np.array([_level(text, rules, levels) for text in texts], dtype=float)

    return decode


def _level(text: str, rules: Sequence[tuple[str, str | None]], levels: tuple[str, ...]) -> float:
    for pattern, level in rules:
        if re.fullmatch(pattern, text):
            return math.nan if level is None else levels.index(level)
    return math.nan if _MISSING.fullmatch(text) else UNREAD


_NUMBER = {
    mark: re.compile(
        rf"([+-]?(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+|(?=[{mark}]\d))(?:[{mark}]\d+)?(?:e[+-]?\d+)?)"
        r" ?([a-z]*)"
    )
    for mark, group in (".,", ",.")
}


def measure(detail: Detail, scale: float = 1, special: Mapping[str, float] | None = None) -> Decoder:
    """Read numbers with a decimal point or comma. ``special`` gives the value of codes and bands."""

    def decode(labels: Sequence[str]) -> np.ndarray:
        texts = list(map(plain, labels))
        point, comma = (
            np.array([_number(text, mark, detail, scale, special or {}) for text in texts]) for mark in ".,"
        )
        unread_point, unread_comma = np.isinf(point).sum(), np.isinf(comma).sum()
        if unread_point != unread_comma:
            return point if unread_point < unread_comma else comma
        differing = np.flatnonzero((point != comma) & ~np.isnan(point))
        if detail.key in VARIABLES and np.isfinite(point[differing] + comma[differing]).all():
            # Only days and assay levels reach the thousands, and nobody records those to three decimals.
            return np.where(np.abs(comma) > np.abs(point), comma, point)
        if differing.size:
            raise InputError(
                f"it is unclear whether “{labels[differing[0]]}” has a decimal mark or a thousands "
                "separator. Use one decimal mark throughout, and no thousands separators."
            )
        return point

    return decode


def _number(text: str, mark: str, detail: Detail, scale: float, special: Mapping[str, float]) -> float:
    for pattern, value in special.items():
        if re.fullmatch(pattern, text):
            return value
    match = _NUMBER[mark].fullmatch(text)
    if match is None:
        return math.nan if _MISSING.fullmatch(text) else UNREAD
    digits, unit = match.groups()
    if unit:
        scale = detail.units.get(unit, detail.units.get(unit + "s", math.nan))
    value = float(re.sub(rf"[^\de+{mark}-]", "", digits).replace(mark, ".")) * scale
    return value if detail.possible[0] <= value <= detail.possible[1] else UNREAD


def usual(key: str) -> Decoder:
    """The decoder of a column that needs no explanation."""
    return choice(key) if VARIABLES[key].levels else measure(VARIABLES[key])


def score() -> Decoder:
    """The decoder of a number about which nothing else is known."""
    return measure(Detail("score", "Score", possible=(-1e12, 1e12)))
