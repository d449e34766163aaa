"""Which lengths are the tumor's size today: those with no other thing named between it and them."""

import re
from collections.abc import Iterator

from planner.report_text import words
from planner.report_text.phrases import NOUNS, PLACES, SIZES, TUMORS, About, Phrase, Sentence
from planner.report_text.terms import Term

_ABOUT = r"(?:about |approx\w*\.? |up to |~ ?)?"
MEASURES = re.compile(
    rf"\b(?:measur\w+|sized?|diameter|dimensions?)(?: is| of| \([cm]m\))?[ :=]{{1,3}}{_ABOUT}$"
)
_MEASURING = re.compile(rf"\b(?:measuring|(?:and|that|which) measures|sized|of size) {_ABOUT}$")
_THEN = re.compile(
    rf"\)? (?:(?:on|at|in) (?:the |her )?)?"
    rf"(?:(?!prior to|compar|v){words.EARLIER}\b(?![ ,]{{1,2}}(?:measur|\d))"
    r"|(?:[a-z]+ )?(?:19|20)\d\d|diagnosis|\w+ (?:months?|years?|weeks?) ago)"
)
_IN_A_CORE = re.compile(r"[^.;,]{0,50}\b(?:linear|in (?:\w+ ){0,2}cores?|core length)\b")
# An unknown word already unties a length. These known ones make it a change, a distance or a part.
_OTHER_MEASURE_BEFORE = re.compile(
    r"\b(?:(?:previously|formerly|was) [^,]{0,30}nipple, now|(?:in|de)creased|enlarged|reduced|grown|shrunk"
    r"|growth of|radius of|(?:of|mass|tumou?r|lesion) radius:?"
    rf"|(?:located|situated|positioned|lying|lies|sits|cent(?:er|re)e?d)(?: at)?) {_ABOUT}$"
)
_AT = re.compile(rf"\bat {_ABOUT}$")
_SIZED_AT = re.compile(r"\b(?:measur\w+|sized?|estimated|stable|unchanged|larger|smaller|now|today),? at ")
_OTHER_MEASURE_AFTER = re.compile(
    r" (?:larger|smaller|more|less|growth|(?:in )?radius|(?:in |on )?(?:the |its )?short|distance|into|along"
    r"|under|superficial|central|peri-?areolar|lateral|medial|superior|inferior|anterior|posterior"
    r"|(?:\w+ )?views)(?:ly)?\b"
)
_YEAR_OR_TENSE = re.compile(r"(?:19|20)\d\d|measures")
_ENDS_A_NAME = ("in", "at", "on", "and", "is", "by", "for", "to", "which", "as", "x", ":")


def tumor_sizes(sentences: list[Sentence], tied: list[Phrase], text: str) -> list[Term]:
    is_tied = set(map(id, tied))
    sizes = []
    for phrase, at, owner in _owned_lengths(sentences, text):
        term = phrase.terms[at]
        if id(phrase) in is_tied and owner in TUMORS and not _IN_A_CORE.match(text, term.span[1]):
            sizes += _as_of_today(term, phrase.terms[max(0, at - 12) : at], text)
    return sizes


def _owned_lengths(sentences: list[Sentence], text: str) -> Iterator[tuple[Phrase, int, str]]:
    """Each length's place in its phrase, with the kind of thing that it measures."""
    nearest = "seen"  # the kind of the last thing named; an unknown word may name one
    in_core = False  # cancer in a needle's core is shorter than the tumor
    for sentence in sentences:
        is_named = False  # whether this sentence has named the tumor, and brought in nothing since
        for phrase in sentence:
            subject, is_denied = nearest, False
            is_plain = phrase.about is not About.PART and not phrase.of("unknown", "other")
            for at, term in enumerate(phrase.terms):
                is_denied |= term.kind == "denial"
                if term.kind in (*NOUNS, "unknown") and not is_denied:
                    nearest = term.kind
                    is_named = term.kind in TUMORS or (is_named and term.kind == "unknown")
                    in_core = (in_core or term.text.startswith("core")) and term.kind != "surgery"
                elif term.text in ("nipple", "skin", "distance") and not is_denied:
                    nearest = "unknown"
                elif term.kind in PLACES and is_plain and nearest not in TUMORS:
                    nearest = "seen"
                elif term.text in ("a", "an", "with") and phrase.of("unknown"):
                    is_named = False
                elif term.kind in SIZES or (term.kind == "number" and _lacks_its_unit(phrase, at, text)):
                    owner = "part" if in_core and nearest == "cancer" else nearest
                    if owner == "unknown" and is_named and _MEASURING.search(term.before(text)):
                        owner = "seen"
                    following = _noun_after(phrase.terms[at + 1 : at + 14])
                    if following == "unknown" and MEASURES.search(term.before(text)):
                        following = None  # The word after "measuring 18 mm" names no thing of that size.
                    if _measures_something_else(term, following, text):
                        following = "unknown"
                    yield phrase, at, following or owner
            if nearest not in TUMORS and _is_aside(phrase):
                nearest = subject


def _measures_something_else(term: Term, following: str | None, text: str) -> bool:
    """As in "4 mm larger", "of radius 8 mm" and "lying 3 cm lateral". Only a size has two dimensions."""
    before = term.before(text)
    said_after = _OTHER_MEASURE_AFTER.match(text, term.span[1])
    if term.kind == "dimensions" or (following in NOUNS and not (said_after and "growth" in said_after[0])):
        return False
    is_at = _AT.search(before) and not _SIZED_AT.search(before)
    return bool(said_after or is_at or _OTHER_MEASURE_BEFORE.search(before))


def _lacks_its_unit(phrase: Phrase, at: int, text: str) -> bool:
    stands_alone = len(phrase.terms) == 2 and phrase.says(",")
    is_counted = _noun_after(phrase.terms[at + 1 : at + 3])
    return not is_counted and bool(stands_alone or MEASURES.search(phrase.terms[at].before(text)))


def _is_aside(phrase: Phrase) -> bool:
    """After "with a clip," the subject is the mass again. After "with a halo," it may not be."""
    if (
        phrase.opening.kind == "likens"
        or phrase.of("elsewhere")
        or phrase.says("clip", "marker", "retraction")
    ):
        return phrase.about is About.TUMOR
    if phrase.of("calcifications"):
        return phrase.about is About.TUMOR and phrase.opening.kind == "beside"
    return not phrase.of(*NOUNS, *SIZES) and not phrase.says("a", "an", ":")


def _noun_after(terms: list[Term]) -> str | None:
    """The kind of thing that a length stands before, as in "18 mm irregular mass"."""
    found = None
    for term in terms:
        if term.text in _ENDS_A_NAME and not (term.text == "in" and found):
            break
        if term.kind in NOUNS:
            found = term.kind
        elif found in NOUNS or term.kind in (*SIZES, "earlier", "elsewhere"):
            break
        elif term.kind == "unknown":
            found = "unknown"
    return found


def _as_of_today(term: Term, leading: list[Term], text: str) -> list[Term]:
    """Nothing for an earlier measurement, and the second figure of "grew from 11 to 15 mm"."""
    before, (start, end) = term.before(text), term.span
    if re.search(rf"\bfrom {_ABOUT}$", before) and (grown := re.search(r" to (.+)", term.text)):
        return [Term(term.kind, grown[1], (start + grown.start(1), end))]
    times = [
        each for each in leading if each.kind in ("earlier", "now") or _YEAR_OR_TENSE.fullmatch(each.text)
    ]
    is_earlier = (
        (
            times
            and times[-1].kind != "now"
            and times[-1].text != "measures"
            and not re.search(r"\d ?[cm]m to $", before)
        )
        or re.search(rf"(?:\b(?:from|by)|[(,] ?was) {_ABOUT}$", before)
        or (
            re.search(r"\b(?:was|measured) $", before)
            and re.search(r"\b(?:now|today|measures)\b", text[end : end + 60])
        )
        or _THEN.match(text, end)
    )
    return [] if is_earlier else [term]
