"""The tumor's side, clock hour and quadrant."""

import re

from planner.plan import typed_hour
from planner.report_text.evidence import Evidence
from planner.report_text.phrases import HOURS, NOUNS, TUMORS, VALUES, About, Phrase, Sentence
from planner.report_text.terms import HOUR, QUADRANTS, Term

_OF_THE_DAY = re.compile(
    r"\b(?:time[ds]?|date[ds]?|discuss|call|phone|report|sign|dictat|notif|communicat|appointment|clinic\b"
    r"|fix(?:ed|ation)|formalin|collect|receiv|arriv|book|schedul|start|finish|inject"
    r"|(?:mon|tues|wednes|thurs|fri)day|today|tomorrow)[^;:,\n]{0,50}:? ?$"
)
_ON_THE_BREAST = re.compile(r" ?(?:position|location|radi|axis|region|(?:in|of) the (?:left|right))")


def _side_named(term: Term) -> str:
    return "left" if term.text.strip("(").startswith("l") else "right"


def read_side(sentences: list[Sentence], tied: list[Phrase], evidence: Evidence) -> None:
    """From the tumor's own sentence, or else from the heading above it."""
    is_tied = set(map(id, tied))
    heading: list[Term] = []
    is_just_above = False
    for sentence in sentences:
        own = [phrase for phrase in sentence if id(phrase) in is_tied]
        named = [term for phrase in own for term in phrase.of("side")]
        if named and is_just_above:  # "Left breast ultrasound. Mass in the right breast."
            named += heading
        is_just_above = all(
            each.about is About.UNNAMED and not each.of("unknown", *VALUES) for each in sentence
        )
        is_just_above &= bool(sentence[0].of("side"))
        if sentence[0].says("impression", "conclusion", "summary") and evidence.found["side"]:
            heading = []
        first = sentence[0]
        if first.of("side", "both_sides") and _is_heading(sentence):
            heading = [] if first.of("both_sides") else first.of("side")
        elif any(phrase.of("side") for phrase in sentence) and not named:
            sides = {_side_named(term) for phrase in sentence for term in phrase.of("side")}
            heading = [term for term in heading if sides == {_side_named(term)}]
        # "Left breast." alone is a heading, which counts only if the tumor follows it.
        if not any(phrase.of(*VALUES, *TUMORS) for phrase in own):
            continue
        if not named and any(phrase.of("other_side") for phrase in own):
            evidence.ask("The tumor is said to be in the other breast. Which is to be operated on?", "side")
        if not named and any(phrase.of("both_sides") for phrase in own):
            evidence.ask("The text names both sides. Which breast is to be operated on?", "side")
        if named or not evidence.found["side"] or any(phrase.of(*VALUES) for phrase in own):
            for term in named or heading:
                evidence.add("side", _side_named(term), term.span)
    if not evidence.found["side"]:
        _side_from_elsewhere(sentences, tied, evidence)
    for sentence in sentences if evidence.found["side"] else []:
        if _is_a_decision(sentence):
            for term in (term for phrase in sentence for term in phrase.of("side")):
                evidence.add("side", _side_named(term), term.span)
    evidence.ask_if_several("side", lambda _: "The text names both sides. Which breast is to be operated on?")


def _is_a_decision(sentence: Sentence) -> bool:
    """A planned operation or a correction, whose side must agree with the tumor's."""
    is_planned = any(
        each.says("plan", "planned", "listed", "booked", "scheduled", "consented") for each in sentence
    )
    return sentence[0].says("correction", "addendum") or (
        is_planned and any(each.of("surgery") for each in sentence)
    )


def _is_heading(sentence: Sentence) -> bool:
    """As in "Left breast: a cyst." or "Left ultrasound.", but not in "Left breast: normal."."""
    first = sentence[0]
    if any(each.says("specimen", "biopsy", "core") for each in sentence) or (
        first.of("surgery") and first.says(":")
    ):
        return first.about in (About.UNNAMED, About.PART, About.TUMOR)
    if any(phrase.about in (About.DENIED, About.PAST) or phrase.of("surgery") for phrase in sentence):
        return False
    return first.about is About.TUMOR or not first.of(*NOUNS, "unknown")


def _side_from_elsewhere(sentences: list[Sentence], tied: list[Phrase], evidence: Evidence) -> None:
    """A lone "Side: left" counts wherever it stands. A side that was named for anything else does not."""
    labelled = [each for each in sentences if each[0].says("side", "laterality") and each[0].says(":")]
    lone = {id(phrase) for phrase in tied if phrase.about is About.UNNAMED and not phrase.of("unknown")}
    lone |= {id(phrase) for sentence in labelled for phrase in sentence if phrase.about is not About.PAST}
    naming = [phrase for sentence in sentences for phrase in sentence if phrase.of("side")]
    for phrase in naming:
        for term in phrase.of("side"):
            if id(phrase) in lone:
                evidence.add("side", _side_named(term), term.span)
    if naming and tied and not evidence.found["side"]:
        side = _side_named(naming[0].of("side")[0])
        evidence.ask(
            f"The {side} breast may be named as the one without the tumor. Which is to be operated on?",
            "side",
        )


def clock_terms(phrase: Phrase, text: str) -> list[Term]:
    """Its hours, without the times of day."""

    def is_time(term: Term) -> bool:
        start, end = term.span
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
                    evidence.add("clock_hour", hour, term.span)
                else:
                    evidence.ask(
                        f'"{written}" is not an hour from 1 to 12. Which is the tumor\'s?', "clock_hour"
                    )
        for term in phrase.of("quadrant"):
            for name, pattern in QUADRANTS.items():
                if re.search(pattern, term.text):
                    evidence.add("quadrant", name, term.span)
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
        evidence.found["quadrant"].setdefault(fitting[0], [])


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
