"""The tumor's distance from the nipple and from the skin, and its size."""

import re

from planner.report_text.evidence import Evidence
from planner.report_text.numbers import AXIS, has_unit, is_range, largest_mm, may_be_centimetres
from planner.report_text.phrases import HOURS, TUMORS, Phrase, Sentence
from planner.report_text.place import is_the_tumors
from planner.report_text.size import MEASURES, tumor_sizes
from planner.report_text.terms import Term

_FIELDS = {
    "from_nipple_mm": ("distance from the nipple", 0, 250),
    "from_skin_mm": ("distance from the skin", 0, 120),
    "depth_mm": ("depth", 0, 120),
    "diameter_mm": ("diameter", 1, 150),
}
_BOUND = re.compile(
    r"(?:at least|(?:more|less|greater|smaller|larger) than|within|under|over|between \S+ and|[<>≤≥]) ?$"
)
_REACHES = re.compile(r"\b(?:extend\w*|extension|towards?|into|reach\w*|involv\w+)\b[^,.;]{0,25}$")
_CENTRE = re.compile(r"\b(?:(?:epi)?cent(?:er|re)e?d?|centroid|mid-?point|its middle|middle of)\b[^,.;]*$")
_ALONG_AN_AXIS = re.compile(rf" ?\(?(?:in )?(?:the )?{AXIS}")


def read_lengths(tied: list[Phrase], sentences: list[Sentence], text: str, evidence: Evidence) -> None:
    sizes = tumor_sizes(sentences, tied, text)
    axes = [term for term in sizes if _ALONG_AN_AXIS.match(text, term.span[1])]
    for phrase in tied:
        for term in phrase.of("from_nipple"):
            is_tied = is_the_tumors(term, phrase, text) and not _REACHES.search(term.before(text))
            _add("from_nipple_mm", term, text, evidence, is_tied)
        for term in phrase.of("from_skin"):
            of_centre = _CENTRE.search(term.before(text))
            _add("depth_mm" if of_centre else "from_skin_mm", term, text, evidence)
        for term in phrase.of("depth"):
            if axes and term.text[0].isdigit():  # "18 mm wide, 9 mm deep" is the tumor's own thickness.
                axes.append(term)
                sizes.append(term)
            else:
                _add("depth_mm", term, text, evidence)
    if axes:
        lesser = set(axes) - {max(axes, key=lambda term: largest_mm(term.text))}
        sizes = [term for term in sizes if term not in lesser]
    after_hour = {term.span[1] for phrase in tied for term in phrase.of(*HOURS)}
    for term in sizes:
        start, end = term.span
        is_shorthand = (
            not evidence.found["from_nipple_mm"]
            and after_hour & {start - 1, start - 2, start - 3}
            and re.fullmatch(r"\d\d?(?:[.,]5)? ?cms?", term.text)
            and re.match(r"$|[,.;:)\n]| \d", text[end : end + 2])
        )
        if is_shorthand and (len(sizes) > 1 or text.startswith(":", end)):  # "2:00 5 cm: a mass"
            _add("from_nipple_mm", term, text, evidence)
        elif is_shorthand:
            evidence.ask(f'Is "{term.text}" the diameter, or the distance from the nipple?', "diameter_mm")
        else:
            _add("diameter_mm", term, text, evidence)
    if not evidence.found["from_nipple_mm"]:
        for term in (
            term for phrase in tied for term in phrase.of("retroareolar") if _is_on_the_tumor(phrase)
        ):
            if not _REACHES.search(term.before(text)):
                evidence.add("retroareolar", True, term.span)
    for field, (name, _, _) in _FIELDS.items():
        question = (
            f"The {name} could be {{}} mm. Is there more than one lesion, or more than one measurement?"
        )
        evidence.ask_if_several(field, question.format)
    _place_centre(evidence)


def _is_on_the_tumor(phrase: Phrase) -> bool:
    """Not so "with retroareolar ducts", although it stands in the tumor's sentence."""
    return bool(phrase.of(*TUMORS)) or not (phrase.of("beside", "denial") or phrase.says("duct", "ducts"))


def _add(field: str, term: Term, text: str, evidence: Evidence, is_tied: bool = True) -> None:
    name, low, high = _FIELDS[field]
    written = re.sub(r"^\D*?(?=\.?\d)", "", term.text, count=1)
    before = term.before(text)
    if not has_unit(written):
        written = re.sub(r"(?<=\d)\D*$", _implied_unit(before, term.text, largest_mm(written)), written)
    length_mm = largest_mm(written)
    problems = {
        "has no unit": not has_unit(written),
        "is a range": is_range(re.sub(r"\(.*?\)|(?<=[a-z])-(?=[a-z])| (?:to|from)(?! ?\d).*", "", written)),
        "may be meant as centimetres": field == "diameter_mm" and may_be_centimetres(written),
        "is only a bound": _BOUND.search(before),
        "can be read in two ways": re.search(r"\d\. \d|^\d+/\d+ ?cm", written)
        and not MEASURES.search(before),
        f"is outside {low} to {high} mm": not low <= length_mm <= high,
    }
    if problem := next((problem for problem, holds in problems.items() if holds), None):
        evidence.ask(f'"{term.text}" {problem}. What is the {name}, in mm?', field)
    else:
        evidence.add(field, length_mm, term.span, is_tied)


def _implied_unit(before: str, written: str, number: float) -> str:
    """That of a label such as "size (mm):", or the centimetres of "N+5" and "5 FN"."""
    if labelled := re.search(r"\(([cm]m)\)[ :=]*(?:[\d.,x ]*)$", before + written):
        return labelled[1]
    return " cm" if re.search(r"^n ?\+|fn\b", written) and number <= 15 else ""


def _place_centre(evidence: Evidence) -> None:
    """A distance from the skin ends at the tumor's edge. A plan's depth is that of its centre."""
    edge_mm, diameter_mm = evidence.value("from_skin_mm"), evidence.value("diameter_mm")
    if edge_mm is not None and diameter_mm is not None and not evidence.found["depth_mm"]:
        for span in evidence.spans("from_skin_mm"):
            evidence.add("depth_mm", round(edge_mm + diameter_mm / 2, 3), span)
