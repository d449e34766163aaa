"""Breast density, as its BI-RADS letter or in the atlas's words."""

import re

from planner.report_text.evidence import Evidence

_FILL = (
    r"(?:[ :=(-]{1,3}(?:is|of|type|category|cat\.?|grade|class|pattern|score|acr|bi-?rads)){0,3}"
    r"[ :=(\"'-]{1,4}"
)
# An "a" that runs on into the sentence is the article, as in "density: a mass is seen".
_LETTER = r"([b-d]\b(?![/.]\w)|a\b(?![ -](?!left|right|with|and|breast|density|almost|fatty)\w))"
_LETTERS = re.compile(
    rf"\b(?:density|dens|composition|acr|bi-?rads|parenchyma|fgt|volpara){_FILL}{_LETTER}"
    r"(?: ?(?:/|-|or|to) ?([b-d])\b)?"
    r"|\b(?:type|category) ([a-d]) (?:breasts?|density|parenchyma|composition)"
    r"|\b(?:dense|fatty|breasts|tissue)[ ,(]{1,3}(?:are )?(?:type|category) ([a-d])\b"
)
_WORDINGS = {
    "A": r"(?:entirely|predominant(?:ly|ely)|mostly|largely) fat(?:ty)?\b"
    r"|fatty[ -]replaced|fatty (?:breasts|parenchyma)",
    "B": r"scattered (?:areas of )?(?:fibro-?)?glandular|scattered (?:densities|density)",
    "C": r"heterogene?ously[ -]dense|heterogene?ous fibro-?glandular",
    "D": r"extremely[ -]dense|extreme (?:amount of )?fibro-?glandular",
}
_NUMBERED = re.compile(
    rf"\b(?:(?:density|composition){_FILL}|acr(?: type)?[ :-]{{0,2}})(?:[1-4]|i{{1,3}}|iv)\b"
    r"(?![.,:]\d| ?[cm]m| ?x| ?o'?c)"
)
_NOT_HERS = re.compile(r"\b(?:not|no longer|previously|formerly|mother|sister)\b[^.,;]{0,20}$")


def read_density(text: str, evidence: Evidence) -> None:
    stated = [
        (letter.upper(), match) for match in _LETTERS.finditer(text) for letter in match.groups() if letter
    ]
    for letter, wording in _WORDINGS.items():
        of_the_breast = rf"(?:{wording})(?! (?:mass|lesion|nodule|hil))"
        stated += [(letter, match) for match in re.finditer(of_the_breast, text.replace("\n", " "))]
    for letter, match in stated:
        if not _NOT_HERS.search(text[max(0, match.start() - 40) : match.start()]):
            evidence.add("density", letter, match.span())
    if not stated and (number := _NUMBERED.search(text)):
        evidence.ask(
            f'"{number[0]}" could be a density or a suspicion category. Which density is it, A to D?'
        )
    evidence.ask_if_several("density", lambda all_: f"The text gives the densities {all_}. Which is hers?")
