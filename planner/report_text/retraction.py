"""A finding that the words after it take back, as in "a 2 cm lump. This is a cyst."."""

import re

from planner.report_text import words
from planner.report_text.evidence import Evidence
from planner.report_text.phrases import VALUES, Phrase

_BENIGN = (
    "(?:benign|cyst|fibroadenoma|lipoma|hamartoma|fat necrosis|(?:lymph )?node|normal tissue|art[ei]fact)"
)
_GONE = (
    r"(?:has|is|was) (?:now |since )?(?:resolved|disappeared|gone|absent|(?:excised|removed) last)"
    rf"|(?:is not|isn't) (?:there|an? {words.CANCER})|(?:does not|doesn't) persist"
    r"|(?:cannot|can't) be (?:seen|found|identified|reproduced)(?! (?:on|in|at) )"
)
_TAKEN_BACK = re.compile(
    r"\b(?:(?:it|this|which|biopsy|core|histology|pathology|cytology|fnac?):? "
    r"(?:(?:is|was|show\w*|confirm\w*|prove\w*|reveal\w*|represents|corresponds|to|be|an?|simple) ){0,5}"
    rf"{_BENIGN}|(?<=\. )benign(?=\.|$)|no (?:imaging |radiologic(?:al)? )?correlate"
    rf"|(?:it|this|which|breast|nipple|clock|mm|cm|{words.SEEN}) (?:{_GONE}))\b"
)
# A mass that one kind of image misses is still there. A lump that it misses may not be.
_NOT_IMAGED = re.compile(
    r"\b(?:no (?:\w+ ){0,2}correlate|no (?:discrete |focal |suspicious |underlying )?(?:mass|lesion)\b"
    r"(?![^.]{0,40}elsewhere)|(?:ultrasound|imaging) (?:is |was )?(?:normal|negative|unremarkable))"
)
_NEW_SUBJECT = re.compile(r"\b(?:left|right|lt|rt|other|opposite|contra\w+|axill\w+|nodes|also|cysts?)\b")
_REACH = 160


def ask_if_taken_back(tied: list[Phrase], text: str, evidence: Evidence) -> None:
    """A cancer stays one, whatever else is benign."""
    named = [term for phrase in tied for term in phrase.of("seen")]
    stated = [term for phrase in tied for term in phrase.of("side", *VALUES)]
    is_cancer = any(phrase.of("cancer") and not phrase.of("denial") for phrase in tied)
    if is_cancer or not named or not stated:
        return
    last, start = stated[-1].span
    is_only_felt = all(term.text == "lump" for term in named)
    for pattern in (_TAKEN_BACK, _NOT_IMAGED) if is_only_felt else (_TAKEN_BACK,):
        said = pattern.search(text, last, start + _REACH)
        if said and not _NEW_SUBJECT.search(text, start, said.start()):
            evidence.ask(f'The text goes on to say "{said[0]}". Is this the finding to be removed?')
            return
