"""The lengths in a report, each told from the others by the words around it."""

import re

from planner.report_text.doubts import Ask, listed, only

LESION = r"(?:mass|lesion|tumou?r|nodule|focus|cancer|carcinoma)"
_NUMBER = r"(?:\d{1,4}(?:[.,]\d{1,3})?|\.\d{1,2})(?!\d)"
_UNIT = r"(?:[cm]m|(?:centi|milli)met(?:er|re)s?)"
_PART = re.compile(rf"({_NUMBER})(?:[ -]?({_UNIT}))?")
_ONE = rf"{_NUMBER}(?:[ -]?{_UNIT})?"
_LENGTH = re.compile(rf"(?<![a-z\d./]){_ONE}(?: ?(?:x|by|-|to) ?{_ONE}){{0,2}}")
_CALLED = r"(?:[ :=(~]{1,3}(?:of|is|at|about|approximately|approx\.?|up to)){0,3}[ :=(~]{0,3}$"
_FROM = r" ?(?:away |distance )?(?:from|to|of) (?:the )?(?:left |right )?"
_DISTANCE = rf"(?:[ -](?:to[ -])?{LESION})? distance"
# What a length is, by the words after it or else before it. None marks a length that a plan has no use for.
_AFTER = {
    "distance from the nipple": rf"{_FROM}nipple| ?(?:fn|cfn|dfn)\b| nipple distance(?![ :=]{{1,3}}\d)",
    "depth": r" ?(?:deep(?! to (?!(?:the )?skin))|in depth|depth(?! ?[:=]? ?(?:of )?\d))\b"
    r"| ?(?:from|to|below|beneath|under) (?:the )?skin",
    None: rf"{_FROM}(?:chest|pector|muscle|areola)| from [a-z]"
    r"| ?(?:margins?\b(?! ?[:=]? ?\d)|(?:axillary |lymph ){0,2}node)"
    r"| ?(?:clip|cyst|ha?ematoma|seroma)"
    r"| ?(?:behind|above|below|deep to|(?:anterior|posterior|superior|inferior|medial|lateral) to)\b",
    "diameter": rf" ?(?:in (?:diameter|size)|across)|(?: [a-z-]{{1,20}}){{0,2}} {LESION}",
}
_BEFORE = {
    "distance from the nipple": rf"(?:(?:from|to) (?:the )?nipple|nipple{_DISTANCE}|\bd?fn|\bn ?\+){_CALLED}",
    "depth": rf"(?<!rior )(?<!mid[ -])(?<!middle )\bdepth(?: (?:from|below) (?:the )?skin)?{_CALLED}"
    rf"|(?:skin{_DISTANCE}|distance (?:from|to) (?:the )?skin){_CALLED}",
    None: rf"\b(?:margin|previously|distance|thickening|thickness){_CALLED}"
    rf"|\b(?:node|cyst)s?(?: measur(?:es|ing))?{_CALLED}",
    "diameter": rf"\b(?:size|diameter|measur(?:es|ing)|{LESION}){_CALLED}",
}
_LIMITS_MM = {"distance from the nipple": (0, 250), "depth": (0, 120), "diameter": (1, 150)}


def _role(before: str, after: str, default: str | None) -> str | None:
    """The words after a length decide, unless colons show that each label stands before its value."""
    leading = [role for role, pattern in _BEFORE.items() if re.search(pattern, before)]
    trailing = [role for role, pattern in _AFTER.items() if re.match(pattern, after)]
    labelled = before.rstrip().endswith((":", "=")) or re.match(r"[a-z ]{1,30}[:=] ?\d", after)
    if (labelled and leading not in ([], ["diameter"])) or trailing == ["diameter"]:
        return [*leading, *trailing][0]
    return [*trailing, *leading, default][0]


def lengths_mm(text: str, ask: Ask) -> list[float | None]:
    """The distance from the nipple, the depth and the diameter, from plain text without its clock hours."""
    found: dict[str, list[float]] = {role: [] for role in _LIMITS_MM}
    doubtful = set()
    previous_end = 0
    for match in _LENGTH.finditer(text):
        parts = _PART.findall(match[0])
        has_unit = any(unit for _, unit in parts)
        before = text[max(previous_end, match.start() - 60) : match.start()]
        after = text[match.end() : match.end() + 60]
        stands_alone = re.search(r"[,;] $", before) and re.match(r"[,;.]|$", after)
        role = _role(before, after, "diameter" if has_unit or "x" in match[0] or stands_alone else None)
        if not has_unit and re.search(r"\b(?:bi-?rads|grade|stage|category|acr)[ :]{0,2}$", before):
            role = None
        # Words that named this length must not name the next one too.
        named = role is not None and role != "diameter" and re.match(_AFTER[role], after)
        previous_end = match.end()
        if named and not re.search(_BEFORE[role], before):
            previous_end += named.end()
        if role is None:
            continue
        if problem := _problem(match[0], parts, role):
            doubtful.add(role)
            ask(f'"{match[0]}" {problem}. What is the {role}, in mm?')
        else:
            found[role].append(_largest_mm(parts))

    def single(role: str) -> float | None:
        value = only(
            found[role],
            lambda all_: ask(f"The {role} could be {listed(all_)} mm. Is there more than one lesion?"),
        )
        return None if role in doubtful else value

    return [single(role) for role in found]


def _problem(written: str, parts: list[tuple[str, str]], role: str) -> str | None:
    low, high = _LIMITS_MM[role]
    if not parts[-1][1]:
        return "has no unit"
    if re.search(r"(?:-|to) ?[\d.]", written):
        return "is a range"
    return None if low <= _largest_mm(parts) <= high else f"is outside {low} to {high} mm"


def _largest_mm(parts: list[tuple[str, str]]) -> float:
    """In "1.8 x 1.2 cm" the last unit serves for all."""
    return max(
        round(float(number.replace(",", ".")) * (10 if (unit or parts[-1][1]).startswith("c") else 1), 3)
        for number, unit in parts
    )
