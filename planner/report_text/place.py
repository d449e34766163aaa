"""The tumor's clock hour and quadrant."""

import re

from planner.plan import typed_hour
from planner.report_text.evidence import Evidence
from planner.report_text.phrases import HOURS, Phrase
from planner.report_text.terms import HOUR, QUADRANTS, Term

_OF_THE_DAY = re.compile(
    r"\b(?:time[ds]?|date[ds]?|discuss|call|phone|report|sign|dictat|notif|communicat|appointment|clinic\b"
    r"|fix(?:ed|ation)|formalin|collect|receiv|arriv|book|schedul|start|finish|inject"
    r"|(?:mon|tues|wednes|thurs|fri)day|today|tomorrow)[^;:,\n]{0,50}:? ?$"
)
_ON_THE_BREAST = re.compile(r" ?(?:position|location|radi|axis|region|(?:in|of) the (?:left|right))")
_TIME_FOLLOWS = re.compile(
    r" (?:(?:on |next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|yesterday"
    r"|(?:in the|this) (?:morning|afternoon|evening))"
)
_BOOKED = re.compile(r"\b(?:booked|scheduled|listed|planned) for $")
_HOURS_LONG = re.compile(r" (?:after|before|post|later|ago|of)\b(?! (?:the )?(?:left|right|breast))")
_NOT_THERE_NOW = re.compile(r"\b(?:not|rather than|instead of|previously|formerly)(?: at| in)?(?: the)? $")


def is_the_tumors(term: Term, phrase: Phrase, text: str) -> bool:
    """Whether a place is tied to the tumor. Not so in "a mass, with a tattoo at 6:00" or "not at 6:00"."""
    if _NOT_THERE_NOW.search(term.before(text)):
        return False
    return phrase.strays_from is None or term.span[0] < phrase.strays_from


def clock_terms(phrase: Phrase, text: str) -> list[Term]:
    """Its hours, without the times of day."""

    def is_time(term: Term) -> bool:
        start, end = term.span
        if _TIME_FOLLOWS.match(text, end) or _BOOKED.search(term.before(text)):
            return True
        if term.text.endswith("h") and (_HOURS_LONG.match(text, end) or term.before(text).endswith(" for ")):
            return True
        if term.kind == "hour" or _ON_THE_BREAST.match(text, end):
            return False
        before = text[max(0, start - 70) : start].rpartition(". ")[2]
        cue = _OF_THE_DAY.search(before)
        is_placed = re.search(r"\b(?:left|right|lt|rt|breast|mass|lesion)\b", cue[0] if cue else before)
        return not is_placed and bool(cue or not re.search("[03]0$|:[14]5$|[ -]\\d\\d?$", term.text))

    return [term for term in phrase.of(*HOURS) if not is_time(term)]


def read_clock(tied: list[Phrase], text: str, evidence: Evidence) -> None:
    """The side must be read first, since the same hour lies in another quadrant on the other breast."""
    for phrase in tied:
        for term in clock_terms(phrase, text):
            for written in hours_written(term):
                if hour := hour_or_none(written):
                    evidence.add("clock_hour", hour, term.span, is_the_tumors(term, phrase, text))
                else:
                    evidence.ask(
                        f'"{written}" is not an hour from 1 to 12. Which is the tumor\'s?', "clock_hour"
                    )
        for term in phrase.of("quadrant"):
            for name, pattern in QUADRANTS.items():
                if re.search(pattern, term.text):
                    evidence.add("quadrant", name, term.span, is_the_tumors(term, phrase, text))
    evidence.ask_if_several(
        "clock_hour", lambda all_: f"The text gives {all_} o'clock. Which is the tumor's?"
    )
    evidence.ask_if_several("quadrant", lambda all_: f"The text names {all_}. Which holds the tumor?")
    hour, side, quadrant = map(evidence.value, ("clock_hour", "side", "quadrant"))
    if hour is None:
        return
    fitting = _quadrants_at(hour, side)
    if quadrant is not None and quadrant not in fitting:
        evidence.ask(
            f"{hour:g} o'clock{f' on the {side}' if side else ''} is {' or '.join(fitting)}, "
            f"but the text says {quadrant}. Is the side, the hour or the quadrant wrong?",
            "clock_hour",
            "quadrant",
        )
    elif len(fitting) == 1:
        evidence.imply("quadrant", fitting[0])


def hours_written(term: Term) -> list[str]:
    """Two for a range."""
    return re.findall(
        rf"\d{{4}}|\d\d?h[03]0|(?:half.past )?{HOUR}", re.sub(r"(?<= )0(?=\W{0,2}clock)", "o", term.text)
    )


def hour_or_none(written: str) -> float | None:
    try:
        hour = typed_hour(written)
    except ValueError:
        return None
    return hour if 0 < hour <= 12 else None


def _quadrants_at(hour: float, side: str | None) -> list[str]:
    """Two on a border, and those of either breast if the side is unknown."""
    on_left = {"left": [hour % 12], "right": [-hour % 12], None: [hour % 12, -hour % 12]}[side]
    starts = {"UOQ": 0, "LOQ": 3, "LIQ": 6, "UIQ": 9}
    return [name for name, start in starts.items() if any((h - start) % 12 <= 3 for h in on_left)]
