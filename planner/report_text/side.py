"""Which breast holds the tumor. A side that is named for anything else is never taken for it."""

from planner.report_text.evidence import Evidence
from planner.report_text.phrases import NOUNS, TUMORS, VALUES, About, Phrase, Sentence
from planner.report_text.terms import Term

_BOTH = "The text names both sides. Which breast is to be operated on?"
_LEVELS = ("upper", "middle", "mid", "lower", "anterior", "posterior", "lateral", "medial", "sided")


def _side_named(term: Term) -> str:
    return "left" if term.text.strip("(").startswith("l") else "right"


def read_side(sentences: list[Sentence], tied: list[Phrase], text: str, evidence: Evidence) -> None:
    """From the tumor's own sentence, or else from the heading above it."""
    is_tied = set(map(id, tied))
    heading: list[Term] = []
    for sentence in sentences:
        own = [phrase for phrase in sentence if id(phrase) in is_tied]
        named = [term for phrase in own for term in phrase.of("side")]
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
            evidence.ask(_BOTH, "side")
        if named or not evidence.found["side"] or any(phrase.of(*VALUES) for phrase in own):
            for term in named or heading:
                evidence.add("side", _side_named(term), term.span)
    if not evidence.found["side"]:
        _side_from_elsewhere(sentences, tied, evidence)
    for term in _sides_that_must_agree(sentences, set(evidence.found["side"])):
        evidence.add("side", _side_named(term), term.span)
    evidence.ask_if_several("side", lambda _: _BOTH)
    _ask_if_of_another_thing(tied, text, evidence)


def _ask_if_of_another_thing(tied: list[Phrase], text: str, evidence: Evidence) -> None:
    """As in "left knee" and "right lower lobe", where no other words give the side."""
    sided = {
        term.span: thing
        for phrase in tied
        for at, term in enumerate(phrase.terms)
        if term.kind == "side" and (thing := _unknown_after(phrase.terms[at + 1 : at + 4]))
    }
    if (spans := evidence.spans("side")) and all(span in sided for span in spans):
        said = text[spans[0][0] : sided[spans[0]].span[1]]
        evidence.ask(f'"{said}" may not be a breast. Which is to be operated on?', "side")


def _unknown_after(terms: list[Term]) -> Term | None:
    named = next((term for term in terms if term.text not in _LEVELS), None)
    return named if named and named.kind == "unknown" else None


def _sides_that_must_agree(sentences: list[Sentence], found: set[str]) -> list[Term]:
    """Those of a planned operation, of a correction, and of a study's or a specimen's title."""
    decided: list[Term] = []
    titles: list[Term] = []
    for sentence, following in zip(sentences, [*sentences[1:], []], strict=False):
        whole = Phrase([term for phrase in sentence for term in phrase.terms])
        is_planned = whole.says("plan", "planned", "listed", "booked", "scheduled", "consented")
        if sentence[0].says("correction", "addendum") or (is_planned and whole.of("surgery")):
            decided += whole.of("side")
        is_bare = not whole.of("unknown", *NOUNS, *VALUES)
        is_title = (is_bare or whole.says("exam", "specimen")) and not whole.of("both_sides")
        is_cleared = any(
            each.about in (About.DENIED, About.OTHER, About.PAST) for each in sentence + following
        )
        if is_title and not is_cleared:
            titles += whole.of("side")
    return [] if not found else decided + ([] if found & set(map(_side_named, titles)) else titles)


def _is_heading(sentence: Sentence) -> bool:
    """As in "Left breast: a cyst." or "Left ultrasound.", but not in "Left breast: normal."."""
    first = sentence[0]
    is_excised = first.of("surgery") and (first.says(":") or any(each.of("dimensions") for each in sentence))
    if any(each.says("specimen", "biopsy", "core") for each in sentence) or is_excised:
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
