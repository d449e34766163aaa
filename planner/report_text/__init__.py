"""Reads a pasted radiology sentence into fields for the user to confirm.

A field in doubt is left empty and gets a question. Every pattern has a bounded reach, so time is linear.
"""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from formats.errors import InputError
from planner.report_text.doubts import Ask, listed, only
from planner.report_text.lengths import LESION, lengths_mm

MAX_CHARACTERS = 20_000


@dataclass(frozen=True)
class ReportReading:
    side: Literal["left", "right"] | None = None
    clock_hour: float | None = None  # above 0 and up to 12, as seen facing her; 2:30 is 2.5
    from_nipple_mm: float | None = None
    depth_mm: float | None = None  # under the skin
    diameter_mm: float | None = None  # the largest dimension
    quadrant: str | None = None  # UOQ, UIQ, LOQ or LIQ, as stated or as the side and hour imply
    density: str | None = None  # A to D
    questions: tuple[str, ...] = ()  # each must be settled before planning


_BOTH, _PLACE_FOLLOWS = "bilateral(?:ly)?|both breasts", r"(?=\.? (?:breast|[ul][oi]q|\d))"
_SIDES: dict[Literal["left", "right"], str] = {
    "left": rf"\b(?:left(?! in (?:place|situ))|lt|{_BOTH})\b|(?<![\w'/])l{_PLACE_FOLLOWS}",
    "right": rf"\b(?:right|rt|{_BOTH})\b|(?<![\w'/])r{_PLACE_FOLLOWS}",
}
_UP, _DOWN = "(?:upper|superior|supero)", "(?:lower|inferior|infero)"
_OUT, _IN = "(?:outer|lateral|external)", "(?:inner|medial|internal)"
_AND = "(?: and | or | to | ?/ ?)"
# "Upper outer and inner" names two quadrants, and so does "upper and lower outer".
_GAP = rf"(?:{_AND}(?:{_UP}|{_DOWN}|{_OUT}|{_IN}))?[ ,/-]{{0,2}}(?:(?:{_UP}|{_DOWN}|{_OUT}|{_IN}){_AND})?"
_QUADRANTS = {
    name: rf"\b(?:{name.lower()}|{level}{_GAP}{across}|{across}{_GAP}{level})\b"
    for name, level, across in (
        ("UOQ", _UP, _OUT),
        ("UIQ", _UP, _IN),
        ("LOQ", _DOWN, _OUT),
        ("LIQ", _DOWN, _IN),
    )
}
_DENSITY_LEAD = (
    r"\b(?:density|composition|acr|bi-?rads)"
    r"(?:[ :=(-]{1,3}(?:is|type|category|cat\.?|grade|class)){0,2}[ :=(-]{1,3}"
)
_DENSITY_WORDS = {
    "A": r"(?:entirely|predominantly) fat(?:ty)?",
    "B": r"scattered (?:areas of )?fibroglandular",
    "C": r"heterogene?ously dense",
    "D": r"extremely dense",
}
_SEVERAL = (
    rf"\b(?:two|three|both|multiple|several|second|another|additional|satellite)"
    rf"(?: [a-z-]{{1,20}}){{0,2}} (?:{LESION}|foci)"
    r"|\bmulti-?(?:focal|centric)|\b[23] (?:masses|lesions|tumou?rs|nodules|foci)"
)
_DENIED = re.compile(r"\b(?:no|not|without|negative for)\b[^.;,\d]{0,80}$")

_CLEARED = r"\b(?:no|not|normal|negative|clear|unremarkable|benign|mastectomy)\b"
_TIME_OF_DAY = (
    r"(?:\btime|\b(?:reported|signed|dictated|performed)|[./-]20\d\d)[ ,:]{1,2}(?:at )?\d{1,2}:\d\d"
)

_HOUR_WORDS = re.split(" ", "one two three four five six seven eight nine ten eleven twelve")
_HOUR = rf"(?:\d{{1,2}}(?::\d\d|[.,]\d\d?)?|{'|'.join(_HOUR_WORDS)})"
_OCLOCK = r"[ -]?(?:o ?'? ?clock|o'?c\b|o/c\b)"
_CLOCK = re.compile(
    rf"(?<![\w.:])(?<!\d,)(?:(?:({_HOUR}) ?(?:-|to|and|or|/) ?)?({_HOUR}){_OCLOCK}"
    r"|(\d{1,2}:\d\d)(?![\d:]| ?(?:[ap]\.?m\b|[cm]m|hrs)))"
)


def read_report(text: str) -> ReportReading:
    """Raises InputError for more than MAX_CHARACTERS."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The text is over {MAX_CHARACTERS:,} characters. Paste only the sentence on the tumor."
        )
    text = _plain(text)
    questions: list[str] = []
    ask = questions.append
    side = _side(text, ask)
    if any(
        not _DENIED.search(text[max(0, m.start() - 100) : m.start()]) for m in re.finditer(_SEVERAL, text)
    ):
        ask("The text describes more than one lesion. Which one is to be removed?")
    hour = _clock_hour(text, ask)
    from_nipple, depth, diameter = lengths_mm(_CLOCK.sub(";", text), ask)
    quadrant = only(
        (name for name, pattern in _QUADRANTS.items() if re.search(pattern, text)),
        lambda names: ask(f"The text names the quadrants {' and '.join(names)}. Which holds the tumor?"),
    )
    if hour is not None:
        fitting = _quadrants_at(hour, side)
        if quadrant is not None and quadrant not in fitting:
            ask(
                f"{hour:g} o'clock{f' on the {side}' if side else ''} is {' or '.join(fitting)}, "
                f"but the text says {quadrant}. Is the side, the hour or the quadrant wrong?"
            )
            hour = quadrant = None
        elif len(fitting) == 1:
            quadrant = fitting[0]
    density = _density(text, ask)
    return ReportReading(
        side, hour, from_nipple, depth, diameter, quadrant, density, tuple(dict.fromkeys(questions))
    )


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace("´", "'")).lower()
    text = text.translate(str.maketrans("’‘`′×*–—−‐", "''''xx----", "\u00ad\u200b\ufeff"))
    return re.sub(_TIME_OF_DAY, ";", " ".join(text.split()))


def _side(text: str, ask: Ask) -> Literal["left", "right"] | None:
    side = only(
        (side for side, pattern in _SIDES.items() if re.search(pattern, text)),
        lambda _: ask("The text names both sides. Which breast is to be operated on?"),
    )
    if side is None:
        return None
    naming = [part for part in re.split(r"[.;] ", text) if re.search(_SIDES[side], part)]
    is_cleared = naming and all(re.search(_CLEARED, part) and not re.search(r"\d", part) for part in naming)
    if is_cleared or "contralateral" in text:
        ask(f"The {side} breast may be named as the one without the tumor. Which is to be operated on?")
        return None
    return side


def _clock_hour(text: str, ask: Ask) -> float | None:
    hours = []
    for written in (group for match in _CLOCK.finditer(text) for group in match.groups() if group):
        if written in _HOUR_WORDS:
            whole, minutes = float(_HOUR_WORDS.index(written) + 1), 0
        elif parts := re.fullmatch(r"(\d+)[:.,](\d\d)", written):
            whole, minutes = float(parts[1]), int(parts[2])
        else:
            whole, minutes = float(written.replace(",", ".")), 0
        if 1 <= whole < 13 and minutes < 60:
            hours.append((whole + minutes / 60) % 12 or 12.0)
        else:
            ask(f'"{written}" is not an hour from 1 to 12. At which hour is the tumor?')
    return only(
        hours, lambda all_: ask(f"The text gives {listed(all_)} o'clock. At which hour is the tumor?")
    )


def _quadrants_at(hour: float, side: str | None) -> list[str]:
    """Two on a border, and those of either breast if the side is unknown."""
    on_left = {"left": [hour % 12], "right": [-hour % 12], None: [hour % 12, -hour % 12]}[side]
    starts = {"UOQ": 0, "LOQ": 3, "LIQ": 6, "UIQ": 9}
    return [name for name, start in starts.items() if any((h - start) % 12 <= 3 for h in on_left)]


def _density(text: str, ask: Ask) -> str | None:
    # A letter that runs on into the sentence is the article, as in "density: a mass is seen".
    letters = re.findall(rf"{_DENSITY_LEAD}([b-d]\b|a\b(?! (?!left|right|with|and|breast)\w))", text)
    stated = [letter.upper() for letter in letters]
    stated += [
        letter for letter, pattern in _DENSITY_WORDS.items() if re.search(rf"(?<!not ){pattern}", text)
    ]
    if not stated and re.search(
        rf"{_DENSITY_LEAD}(?:[0-6]|i{{1,3}}|iv|v)[abc]?\b(?![.,]\d| ?[cm]m| ?x)", text
    ):
        ask("A BI-RADS number is a suspicion category, not a density. Which breast density is it, A to D?")
    return only(
        stated, lambda all_: ask(f"The text gives the densities {' and '.join(all_)}. Which is hers?")
    )
