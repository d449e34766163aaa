"""A report in plain lower case, which knows where each of its characters came from."""

import re
import unicodedata
from dataclasses import dataclass

Span = tuple[int, int]

_SIGNS = str.maketrans(
    dict(zip("’‘`´′×*–—−‐‑", "'''''xx-----", strict=True))
    | dict.fromkeys("\u00ad\u200b\ufeff", "")
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
)
_RUNS_ON = re.compile(r"(?i)(?:,|\b(?:the|an?|of|in|at|to|from|with|and|or|is|no|x|measur\w+))$")
_STARTS_AFRESH = re.compile(r"[A-Z][a-z]|[•*-]|\d[.)] |(?![cm]m|CM|MM)[A-Za-z][A-Za-z /-]{1,30}:")


@dataclass(frozen=True)
class Plain:
    text: str  # with single spaces, and a line break only where a statement ends
    origins: list[int]

    def original(self, span: Span) -> Span:
        return self.origins[span[0]], self.origins[span[1] - 1] + 1


def plain(text: str) -> Plain:
    letters: list[str] = []
    origins: list[int] = []
    end = 0
    for word in re.finditer(r"\S+", text):
        if letters:
            letters.append("\n" if _ends_a_statement(text, end, word.start()) else " ")
            origins.append(end)
        for place in range(*word.span()):
            for letter in unicodedata.normalize("NFKC", text[place].translate(_SIGNS)).lower():
                if letter != " " or letters[-1:] != [" "]:
                    letters.append(letter)
                    origins.append(place)
        end = word.end()
    return Plain("".join(letters), origins)


def _ends_a_statement(text: str, start: int, end: int) -> bool:
    """Reports are often wrapped at a fixed width, so most line breaks mean nothing."""
    breaks = len(f"{text[start:end]} ".splitlines()) - 1
    if breaks != 1:
        return breaks > 1
    return bool(_STARTS_AFRESH.match(text, end)) and not _RUNS_ON.search(text[max(0, start - 12) : start])
