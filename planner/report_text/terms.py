"""Cuts plain text into terms of known kinds. Every pattern has a bounded reach, so time is linear."""

import re
from dataclasses import dataclass

from planner.plan import NUMBER_WORDS, OCLOCK
from planner.report_text import words
from planner.report_text.numbers import AXIS, DIMENSIONS, NUMBER, SINGLE, UNIT, has_unit
from planner.report_text.plain import Span


@dataclass(frozen=True)
class Term:
    kind: str
    text: str
    span: Span

    def before(self, text: str) -> str:
        """The few words that lead up to it."""
        return text[max(0, self.span[0] - 50) : self.span[0]]


_UP, _DOWN = "(?:upper|superior|supero)", "(?:lower|inferior|infero)"
_OUT, _IN = "(?:outer|lateral|external)", "(?:inner|medial|internal)"
_ANY, _AND = f"(?:{_UP}|{_DOWN}|{_OUT}|{_IN})", "(?: and | or | to | ?/ ?)"
# "Upper outer and inner" names two quadrants, and so does "upper and lower outer".
_GAP = rf"(?:{_AND}{_ANY})?(?: and |[ ,/-]{{0,2}})(?:{_ANY}{_AND})?"
QUADRANTS = {
    name: rf"(?:{name.lower()}|{level}{_GAP}{across}|{across}{_GAP}{level}{more})\b"
    for name, level, across, more in (
        ("UOQ", _UP, _OUT, "|axillary (?:tail|process)|tail of spence"),
        ("UIQ", _UP, _IN, ""),
        ("LOQ", _DOWN, _OUT, ""),
        ("LIQ", _DOWN, _IN, ""),
    )
}
HOUR = rf"(?:\d\d?(?::\d\d|[.,]\d\d?)?(?!\d)|(?:{'|'.join(NUMBER_WORDS)})\b)"
_HOURS = rf"(?:{HOUR} ?(?:-|to|and|or|/|&) ?)?{HOUR}"
_NO_LENGTH = rf"(?![\d:]|[.,]\d(?! ?{UNIT})|[ -]?(?:{UNIT}|x|%))"
_PLACE_FOLLOWS = (
    rf"(?=[.):]{{0,2}} ?(?:breast|br\b|sided?\b|[ul][oi]q|{_ANY}|axill|mast|retro|sub|nad|@|at\b|\d))"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = rf"(?:\d\d?[./-]\d\d?[./-](?:20)?\d\d|20\d\d-\d\d-\d\d|{_MONTH} (?:\d\d?,? )?20[12]\d)(?!\d| ?{UNIT})"

_FROM = (
    r"\.?\)? ?(?:(?:away|apart|out|distant|distance|radially|in distance|of distance|far) )?"
    r"(?:from|form|frm|off|to|of) (?:the |her )?"
    r"(?:(?:left|right|ipsilateral) |(?:base|cent(?:er|re)) of the )?"
)
_IS = r"(?:[ :=(~-]{1,3}(?:of|is|was|at|measures|about|approximately|approx\.?)){0,3}[ :=(~-]{0,3}"
_NIPPLE = r"(?:nipple(?:[ -]areolar? complex)?|mam+illa|papilla|nac|nip|n(?![\w+/]))"
_THING = rf"(?:{words.SEEN}|{words.CANCER})"
# A label takes no length that the words after it claim.
_LABELLED = rf"(?: \([cm]m\))?{_IS}(?>{SINGLE})(?! ?x| (?:{words.LOOK},? ){{0,3}}{_THING}(?![ a-z]{{0,12}}:))"
_UNDER_SKIN = (
    rf"(?:{_FROM}| (?:deep to|deep from|below|beneath|under(?:neath)?) (?:the )?)(?:overlying |\w+al )?skin"
)
_DIRECTION = r"(?:(?:antero|postero|supero|infero)-?)?(?:anterior|posterior|superior|inferior|medial|lateral)"


def _distance_to(landmark: str) -> str:
    return (
        rf"(?:dist(?:ance|\.)? (?:of (?:the )?{_THING} )?(?:from|to) (?:the )?{landmark}(?: surface)?"
        rf"|(?:{_THING}[ -](?:to[ -])?{landmark}|{landmark}(?:[ -](?:to[ -])?{_THING})?) distance"
        rf"|{_THING} to (?:the )?{landmark}|(?:from|to) (?:the )?{landmark}(?= ?(?:[:=]|\([cm]m\))))"
    )


# The first kind that matches wins.
_KINDS = {
    "time": rf"\d\d?[:.]\d\d ?(?:[ap]\.?m\b|hrs\b)|\d\d?:\d\d:\d\d|{_DATE}(?:,? (?:at )?\d\d?:\d\d)",
    "date": rf"{_DATE}|(?:19|20)\d\d\b(?! ?{UNIT})",
    "familiar": rf"{words.SHAPE}(?:,? (?:and |or )?{words.SHAPE}){{0,2}} (?:margins?|borders?|outline)\b"
    rf"|margins? (?:are |is )?{words.SHAPE}|{words.HARMLESS}\b",
    "nothing_found": rf"{words.NOTHING_FOUND}\b",
    "label": rf"(?:bi-?rads|acr|category|grade|stage|zone|level|series|image|aged?|{_THING} ?(?:#|no\.?))"
    rf"[ :-]{{0,2}}\d{{1,3}}[abc]?\b(?![.,:]\d| ?(?:{UNIT}|x|{OCLOCK}))",
    "hour": rf"{_HOURS}[ -]?{OCLOCK}(?:[03]0\b)?(?: ?(?:-|to) ?{HOUR}(?:[ -]?{OCLOCK}|{_NO_LENGTH}))?"
    rf"|(?:(?<=at )|(?<=on )|(?<=radius of )){HOUR} hours\b|(?<=at )hour {HOUR}{_NO_LENGTH}"
    rf"|half[ -]past {HOUR}(?: ?{OCLOCK})?"
    rf"|(?:o'clock|clock)(?: ?face)?(?: position)?[ :=]{{1,3}}{_HOURS}{_NO_LENGTH}",
    # These could be times of day.
    "hour_or_time": rf"(?:\d\d? ?(?:-|to) ?)?\d\d?:\d\d(?!\d)(?: ?(?:-|to) ?{HOUR}{_NO_LENGTH})?"
    rf"|(?:0[1-9]|1[0-2])[03]0\b{_NO_LENGTH}",
    "from_nipple": rf"{SINGLE}(?:{_FROM}{_NIPPLE}|\.? ?(?:[cd]?fn|f/n|ftn)\b"
    rf"|(?<=m) (?:nipple distance|ntd)(?!{_IS}\d))"
    rf"|(?:{_distance_to(_NIPPLE)}|(?:cm|[cd])?fn|ntd|(?<=[,;] )nipple|nipple(?= ?[:=+])\W{{0,2}}){_LABELLED}"
    rf"|n ?\+ ?{SINGLE}|n ?[/=:-]? ?{NUMBER} ?cm\b",
    "from_skin": rf"{SINGLE}(?: deep| in depth)?{_UNDER_SKIN}"
    rf"|(?:{_distance_to('skin')}|depth{_UNDER_SKIN}|skin depth){_LABELLED}|depth{_IS}{SINGLE}{_UNDER_SKIN}",
    "dimensions": rf"(?!\d\d?/\d\d?\b(?![/.,]\d| ?{UNIT})){DIMENSIONS}",
    "elsewhere": rf"{NUMBER} ?{UNIT}(?= (?:(?:away|clear|short) (?:from|of)|from(?! (?:the )?nipple ?:)|off"
    rf"|to(?! {NUMBER})|of the|behind|above|below|beneath|beyond|apart|away|deep to|superficial to|in front"
    rf"|{_DIRECTION}(?:ly| to| and))\b)"
    rf"(?: (?:(?!and |with )[a-z-]{{1,20}} ){{1,5}}?(?:{_THING}|{words.OTHER}|{words.PART}|nipple|areola)\b)?"
    rf"|(?:notch|fold|imf|clavicle|nipple)[ -]to[ -]nipple(?: distance)?{_IS}{SINGLE}",
    "depth": rf"{SINGLE} (?:deep|(?:in |of )?depth(?!{_IS}\d))\b"
    rf"|depth(?: (?:to|of) (?:the )?cent(?:er|re))?{_LABELLED}",
    "length": rf"{SINGLE}(?![\w%]|[ -]?(?:year|y/?o|%))",
    "quadrant": rf"(?:{'|'.join(QUADRANTS.values())})(?:{_AND}{_ANY})?",
    "retroareolar": r"(?:retro|sub)[ -]?areolar?\b"
    r"|(?:behind|beneath|under|deep to) the(?= (?:left |right )?(?:nipple|areola)\b)",
    "side": rf"(?:left|right|lt|lft|rgt)\b|(?<!['/])(?:l|r|rt){_PLACE_FOLLOWS}|[lr]b\b|\([lr]t?\)"
    rf"|(?<!['/])(?:l|r|rt)(?=\.? (?:{_THING}|{words.SURGERY})\b)"
    r"|(?:(?<=side: )|(?<=side )|(?<=breast )|(?<=laterality: ))(?:l|r|rt)\b(?! ?\d)",
    "both_sides": r"(?:bilateral(?:ly)?|b/l|(?:both|either|each) (?:breasts?|sides?))\b",
    "other_side": r"(?:(?:contra-?lateral|opposite) (?:to )?the (?:left|right)|contra-?lateral(?:ly)?"
    r"|(?:other|opposite) (?:breast|side))\b",
    "several": r"(?:multi-?(?:focal|centric)\w{0,3}|bi-?focal|satellites?"
    rf"|(?:second(?! look|-look)|2nd|third|another|additional|further|separate)"
    rf"(?=(?: \S{{1,20}}){{0,7}}? {_THING}))\b",
    "denial": r"(?:no longer|negative for|free (?:of|from)|absence of|rule out|r/o"
    r"|no|not|nil|without|nor|neither)\b",
    "past": rf"{words.PAST}\b",
    "earlier": rf"{words.EARLIER}\b",
    "now": rf"{words.NOW}\b",
    "likens": rf"{words.LIKENS}\b",
    "beside": rf"{words.BESIDE}\b",
    "other": rf"{words.OTHER}\b",
    "seen": rf"{words.SEEN}\b",
    "cancer": rf"{words.CANCER}\b",
    "plural": rf"{words.PLURAL}\b",
    "calcifications": rf"{words.CALCIFICATIONS}\b",
    "part": rf"{words.PART}\b",
    "surgery": rf"{words.SURGERY}\b",
    "turn": r"(?:but|however|whereas|while|although|otherwise|except|apart from)\b",
    "word": r"(?:approx|dr|mrs?|ms|e\.g|i\.e|max|meas|ca|c)\.|[^\W\d]\w{0,40}(?:'\w{1,2})?|\w{1,40}",
}
# Compiled on first use, which keeps it out of the window's start.
_TERM = (
    r"(?:(?<![a-z\d])|(?<=m)(?=fn)|(?<=\b[lr])(?=\d)|(?<=\b[lr]t)(?=\d))(?:"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items())
    + r")|(?P<stop>(?<!\b[lr]t)(?<!\b[lr])[.!?](?!\d)|[\n•])|(?P<mark>[,;:()])"
)
_FAMILIAR = re.compile(rf"(?:{words.FAMILIAR}|{words.LOOK}|{AXIS})\.?|\d+\w{{0,2}}|\w")
_NEXT_ADJECTIVE = re.compile(rf" (?:and )?{words.LOOK}\b")
_JOINED_SIDE = re.compile(r"([lr])([ul][oi]q)")


def terms_of(text: str) -> list[Term]:
    terms: list[Term] = []
    for match in re.finditer(_TERM, text):
        kind, (start, end) = str(match.lastgroup), match.span()
        joins = match[0] in (",", "and") and _NEXT_ADJECTIVE.match(text, end)
        if joins and terms and re.fullmatch(words.LOOK, terms[-1].text):
            continue
        if _JOINED_SIDE.fullmatch(match[0]):
            terms.append(Term("side", text[start], (start, start + 1)))
            kind, start = "quadrant", start + 1
        elif kind == "word":
            kind = "familiar" if _FAMILIAR.fullmatch(match[0]) else "unknown"
        elif kind == "length" and not has_unit(match[0]):
            kind = "number"
        terms.append(Term(kind, text[start:end], (start, end)))
    return terms
