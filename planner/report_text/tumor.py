"""Which phrases speak of the tumor, and the doubts that the others raise."""

import re

from planner.report_text.evidence import Evidence
from planner.report_text.numbers import has_unit, largest_mm
from planner.report_text.phrases import HOURS, PLACES, SIZES, TUMORS, VALUES, About, Phrase, Sentence
from planner.report_text.place import clock_terms, hour_or_none, hours_written

_WHOLE = (
    "total",
    "overall",
    "together",
    "combined",
    "altogether",
    "spanning",
    "spans",
    "extending",
    "extends",
    "extend",
)
_WORRYING = ("suspicious", "malignant", "irregular", "spiculated", "hypoechoic", "enhancing", "solid")
_NUMBERED = re.compile(r"(?:lesion|mass|tumou?r|focus|nodule|finding) ?(?:#|no\.? ?)?[2b] ?[:)](?!\d)")


def phrases_on_the_tumor(sentences: list[Sentence]) -> list[Phrase]:
    """Where a tumor is named, a sentence without it counts only if all of its words are known."""
    phrases = [phrase for sentence in sentences for phrase in sentence]
    is_named = any(phrase.about is About.TUMOR for phrase in phrases)
    is_placed = any(phrase.about is About.TUMOR and phrase.of(*PLACES, *SIZES) for phrase in phrases)
    tied = []
    for sentence in sentences:
        names_it = any(phrase.about is About.TUMOR and phrase.of(*TUMORS) for phrase in sentence)
        is_understood = True
        is_located = any(phrase.of("side", *PLACES) for phrase in sentence)
        is_labelled = sentence[0].says("size", "dimensions", "diameter")
        for phrase in sentence:
            is_understood &= not phrase.of("unknown")
            is_trusted = names_it or is_understood or not is_named
            if phrase.about is About.UNNAMED and phrase.of(*SIZES):
                is_trusted &= is_located or is_labelled or not is_named
            if phrase.about is About.PART:
                is_trusted &= not is_placed or not phrase.of(*VALUES)
            if is_trusted and phrase.about in (About.TUMOR, About.UNNAMED, About.PART):
                tied.append(phrase)
    return tied


def ask_about_the_rest(phrases: list[Phrase], tied: list[Phrase], text: str, evidence: Evidence) -> None:
    """What the fields cannot hold, although it may change what is removed."""
    several = any(phrase.of("several", "plural") and not phrase.of("denial") for phrase in tied)
    if (several or _NUMBERED.search(text)) and not any("one lesion" in each for each in evidence.questions):
        evidence.ask("The text describes more than one lesion. Which one is to be removed?")
    is_tied = set(map(id, tied))
    for phrase in phrases:
        is_unread = phrase.about in (About.TUMOR, About.UNNAMED) and id(phrase) not in is_tied
        if is_unread and phrase.says(*_WORRYING) and _lies_elsewhere(phrase, evidence):
            evidence.ask("The text may describe more than one lesion. Which one is to be removed?")
        elif phrase.about is About.DENIED and (hours := clock_terms(phrase, text)):
            evidence.ask(f'The text says that nothing was found at "{hours[0].text}". Where is the tumor?')
        elif phrase.about is About.PART and phrase.of("calcifications") and _lies_elsewhere(phrase, evidence):
            evidence.ask("Calcifications lie away from the tumor. Which finding is to be removed?")
    _ask_about_extent(phrases, evidence)
    is_placed = any(
        evidence.found[name] for name in ("clock_hour", "from_nipple_mm", "quadrant", "diameter_mm")
    )
    if (
        not is_placed
        and not evidence.questions
        and any(each.of("from_nipple", *SIZES) or clock_terms(each, text) for each in phrases)
    ):
        evidence.ask("No place or size in the text is tied to a tumor. Which finding is to be removed?")


def _lies_elsewhere(phrase: Phrase, evidence: Evidence) -> bool:
    hours = {hour_or_none(written) for term in phrase.of(*HOURS) for written in hours_written(term)}
    return bool(hours - set(evidence.found["clock_hour"]))


def _ask_about_extent(phrases: list[Phrase], evidence: Evidence) -> None:
    """Calcifications or enhancement that reach beyond the mass are often removed with it."""
    diameter_mm = evidence.value("diameter_mm")
    in_calcifications = False
    for phrase in phrases:
        if phrase.of("calcifications", "other", "part", *TUMORS):
            in_calcifications = bool(phrase.of("calcifications")) and not phrase.of("denial")
        is_extent = in_calcifications or phrase.says(*_WHOLE, "enhancement", "extent")
        if phrase.about in (About.TUMOR, About.PART) and is_extent:
            for term in phrase.of(*SIZES):
                # A single speck says nothing of the extent.
                if has_unit(term.text) and largest_mm(term.text) > (diameter_mm or 7):
                    question = f'The changes extend over "{term.text}". What diameter is to be removed?'
                    evidence.ask(question, "diameter_mm")
