"""Cuts a report into phrases, and works out what each is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from planner.report_text.terms import Term

TUMORS = ("seen", "cancer", "plural")
NOUNS = (*TUMORS, "other", "calcifications", "part", "surgery")
HOURS = ("hour", "hour_or_time")
PLACES = (*HOURS, "from_nipple", "quadrant", "retroareolar")
SIZES = ("length", "dimensions")
VALUES = (*PLACES, *SIZES, "from_skin", "depth")
_ABSENT = ("finding", "findings", "evidence", "correlate", "disease", "suspicious", "concern", "anything")
_AT_THE_TUMOR = re.compile(
    r"(?:clip|marker|coil|(?:mag)?seed|core|specimen|margin|component)s?|halo|rim|necrosis|tethering|dimpling"
)


class About(Enum):
    TUMOR = auto()
    OTHER = auto()  # a cyst, a node, another organ
    DENIED = auto()  # what was looked for and not found
    PAST = auto()  # an earlier illness, or a relative's
    PART = auto()  # a clip, calcifications, a specimen: the tumor's place only if no tumor is named
    UNNAMED = auto()  # as in "left, 2:00, 18 mm"


@dataclass
class Phrase:
    terms: list[Term] = field(default_factory=list)
    about: About = About.UNNAMED
    strays_from: int | None = None  # where in the text it leaves the tumor for a thing with its own place

    def of(self, *kinds: str) -> list[Term]:
        return [term for term in self.terms if term.kind in kinds]

    def says(self, *texts: str) -> bool:
        return any(term.text in texts for term in self.terms)

    @property
    def opening(self) -> Term:
        """Its first term after any punctuation."""
        return next((term for term in self.terms if term.kind != "mark"), self.terms[0])


Sentence = list[Phrase]


def sentences_of(terms: list[Term]) -> list[Sentence]:
    sentences = list(_cut(terms))
    carried = About.UNNAMED
    for sentence in sentences:
        _name_subjects(sentence)
        _mark_strays(sentence)
        for clause in _clauses(sentence):
            _share_subjects(clause, carried)
            # "There is a cyst. It measures 8 mm." A heading, such as "Axilla:", carries over too.
            last = clause[-1]
            goes_on = last.about in (About.TUMOR, About.OTHER, About.PART) or last.terms[-1].text == ":"
            carried = last.about if goes_on else About.UNNAMED
    for heading, following in pairwise(sentences):
        if _clears(following, heading):
            for phrase in heading:
                phrase.about = About.DENIED
    return sentences


def _mark_strays(sentence: Sentence) -> None:
    """In "a mass, incision at 3:00, 6 cm from the nipple" both places are the incision's."""
    is_named, carried = False, None
    for phrase in sentence:
        if phrase.of(*TUMORS):
            is_named, carried = True, None
        elif is_named:
            things = (term for term in phrase.of("unknown", "part") if not _AT_THE_TUMOR.fullmatch(term.text))
            phrase.strays_from = start = carried or next((term.span[0] for term in things), None)
            carried = start if start and any(term.span[0] > start for term in phrase.of(*PLACES)) else None


def _clears(following: Sentence, heading: Sentence) -> bool:
    """As in "Right breast ultrasound. No abnormality."."""
    is_bare = any(each.of("side") for each in heading) and not any(
        each.of(*NOUNS, *VALUES) for each in heading
    )
    return is_bare and all(each.about is About.DENIED and not each.of("side") for each in following)


def _cut(terms: list[Term]) -> Iterator[Sentence]:
    sentence, has_content = [Phrase()], False
    for term in [*terms, Term("stop", "", (0, 0))]:
        if term.kind == "stop":
            if phrases := [phrase for phrase in sentence if phrase.terms]:
                yield phrases
            sentence, has_content = [Phrase()], False
            continue
        opens = term.kind in ("denial", "beside", "likens", "now", "past", "turn") or term.text == "and"
        if term.text in ",;()" or (opens and has_content):
            sentence.append(Phrase())
            has_content = False
        sentence[-1].terms.append(term)
        has_content |= term.kind in (*NOUNS, *VALUES, "nothing_found")
        if term.text == ":":
            sentence.append(Phrase())
            has_content = False


def _own_subject(phrase: Phrase) -> About:
    kinds = [term.kind for term in phrase.terms]
    if "past" in kinds or _is_dated(phrase):
        return About.PAST
    if "denial" in kinds:
        if phrase.of(*TUMORS) or phrase.says(*_ABSENT, "no longer"):
            return About.DENIED
        # "Without shadowing" describes the tumor, and "no nodes" changes no subject.
        return About.DENIED if phrase.of("side") and not phrase.of(*VALUES) else About.UNNAMED
    if "other" in kinds:
        return About.OTHER
    if "nothing_found" in kinds and not phrase.of("part"):
        return About.OTHER if phrase.of(*NOUNS, *VALUES) else About.DENIED
    if phrase.of(*TUMORS):
        return About.TUMOR
    return About.PART if phrase.of(*NOUNS) else About.UNNAMED


def _is_dated(phrase: Phrase) -> bool:
    """As in "left lumpectomy 2015" and "previous right breast cancer"."""
    if phrase.of("seen", "now") or phrase.says("specimen", "recurrence"):
        return False
    is_long_ago = any(term.text.isdigit() for term in phrase.of("date")) or phrase.says(
        "previous", "prior", "old"
    )
    if not phrase.of(*VALUES):
        is_long_ago |= bool(phrase.of("date", "earlier")) or phrase.says("mastectomy")
    return is_long_ago and bool(phrase.of("surgery", "cancer"))


def _name_subjects(sentence: Sentence) -> None:
    """The subject of each phrase that has one, in the light of the phrases before it."""
    head: Phrase | None = None
    for phrase in sentence:
        phrase.about = own = _own_subject(phrase)
        before = head.about if head else None
        is_fresh = phrase.of("now", "turn") or phrase.says(";")
        is_under_heading = head and head.says(":") and not head.of(*VALUES) and not phrase.says("breast", ";")
        describes = phrase.opening.kind in ("likens", "beside") or not phrase.of("seen", "side", *VALUES)
        if head and before is About.TUMOR and _is_gone(phrase):
            head.about = phrase.about = About.DENIED
        elif head and before is About.PAST and head.says(":") and not is_fresh and not phrase.of("seen"):
            phrase.about = About.PAST  # "Mother: left breast cancer"
        elif own is About.UNNAMED:
            head = None if is_fresh and not is_under_heading else head
        elif head and not is_fresh and before is About.TUMOR and _is_benign_verdict(phrase):
            head.about = phrase.about = About.OTHER
        elif not is_fresh and before in (About.PAST, About.DENIED) and _goes_on(phrase, before):
            phrase.about = before
        elif before is About.OTHER and (is_under_heading or (describes and not is_fresh)):
            phrase.about = About.OTHER  # "A node with a 4 mm tumor deposit", "Axilla: a 2 cm mass"
        elif before is About.TUMOR and own is About.PART and not phrase.says("and", ";"):
            phrase.about = About.TUMOR
        else:
            head = phrase


def _is_gone(phrase: Phrase) -> bool:
    """As in "the mass is not seen". One that only the mammogram misses is still there."""
    said = " ".join(term.text for term in phrase.terms)
    return bool(
        re.fullmatch(
            r"no longer .*|(?:removed|excised) in \d+"
            r"|not (?:seen|identified|visuali[sz]ed|found|reproduced|confirmed)",
            said,
        )
    )


def _is_benign_verdict(phrase: Phrase) -> bool:
    """As in "a mass, likely a cyst" and "a mass (benign)". A remark on the axilla is none."""
    if phrase.about not in (About.OTHER, About.DENIED) or phrase.of("side", "denial", *VALUES):
        return False
    if phrase.opening.kind == "likens":
        return True
    named = [term.text for term in phrase.of("other", "nothing_found")]
    is_benign = any(re.fullmatch(r"benign|fibroadenoma|cyst|bi.*|[bu]2|fat.*|lipoma", text) for text in named)
    return is_benign and not phrase.of("beside", "calcifications") and not phrase.says("and", "nodes")


def _goes_on(phrase: Phrase, before: About | None) -> bool:
    """Whether a denial or a history reaches this far, as through "no mass, distortion or calcification"."""
    if phrase.says("or") and not phrase.of(*SIZES):
        return True
    if before is About.PAST:
        return not phrase.of("seen", "side", *HOURS)
    return not phrase.of("side", *VALUES) and not phrase.says("a", "an")


def _clauses(sentence: Sentence) -> Iterator[list[Phrase]]:
    """A new clause starts where the writer turns to another side or another finding."""
    clause: list[Phrase] = []
    sides: set[str] = set()
    has_subject = False
    last_subject = max(
        (at for at, each in enumerate(sentence) if each.about is not About.UNNAMED), default=-1
    )
    for at, phrase in enumerate(sentence):
        named = {term.text.strip("(")[0] for term in phrase.of("side", "other_side")}
        is_unnamed = phrase.about is About.UNNAMED
        leads_on = phrase.says(";", "and") or phrase.of("turn") or (named and phrase.says(":"))
        turns = (named and sides and named != sides) or (has_subject and leads_on and at <= last_subject)
        if clause and turns:
            yield clause
            clause, sides, has_subject = [], set(), False
        clause.append(phrase)
        sides |= named
        has_subject |= not is_unnamed
    yield clause


def _share_subjects(clause: list[Phrase], carried: About) -> None:
    """A phrase without a subject takes the one before it, or else the one after it."""
    named = [phrase for phrase in clause if phrase.about is not About.UNNAMED]
    if not named:
        is_fresh = any(phrase.of("side", "other_side") or phrase.says("she", "patient") for phrase in clause)
        subject = About.UNNAMED if is_fresh else carried
    else:
        # In "left 2:00, 18 mm, nodes normal" the figures are not the nodes'.
        lead = clause[: next(at for at, phrase in enumerate(clause) if phrase is named[0])]
        stands_alone = any(phrase.of(*SIZES) for phrase in lead) and not lead[-1].says(":")
        first = named[0]
        is_aside = first.of(*VALUES, "denial") or first.about is About.PART or first.says("nodes", "axilla")
        subject = (
            About.UNNAMED if stands_alone and is_aside and first.about is not About.TUMOR else first.about
        )
        if subject is About.PART and any(phrase.about is About.TUMOR for phrase in named):
            subject = About.TUMOR
        if stands_alone and subject is About.UNNAMED and carried is not About.UNNAMED:
            subject = carried
    for phrase in clause:
        if phrase.about is About.UNNAMED:
            phrase.about = subject
        elif phrase.about is not About.DENIED or subject is not About.TUMOR or phrase.of("side", *VALUES):
            subject = (
                phrase.about
            )  # In "a mass, no other lesion, 5 cm from the nipple" the denial is an aside.
