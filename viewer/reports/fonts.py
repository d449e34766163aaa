"""Fonts for a label in any script. Matplotlib's own has no Chinese, Japanese or Korean, among others."""

from contextlib import suppress
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font

USUAL_FAMILY = "DejaVu Sans"


def printable(text: str) -> tuple[str, tuple[str, ...]]:
    """The text and the fonts that print it. A letter that no font here has is spelled ``[U+5C71]``."""
    if text.isascii() and text.isprintable():
        return text, (USUAL_FAMILY,)
    families, missing = [USUAL_FAMILY], set(text) - _letters_in(findfont(USUAL_FAMILY), set(text))
    if missing:
        _list_new_fonts()
    for entry in sorted(fontManager.ttflist, key=lambda entry: ("Sans" not in entry.name, entry.name)):
        # Last Resort has a box for every letter.
        is_usable = missing and entry.style == "normal" and not entry.name.startswith("Last Resort")
        if is_usable and _letters_in(entry.fname, missing):
            # The family's name may lead to another of its files, which lacks the letters.
            found = _letters_in(findfont(FontProperties(family=[entry.name])), missing)
            families += [entry.name] * bool(found)
            missing -= found
    return "".join(f"[U+{ord(letter):04X}]" if letter in missing else letter for letter in text), tuple(
        families
    )


def font_file(family: str, weight: str = "normal") -> tuple[str, int]:
    """Its path, and its number among the fonts in that file."""
    found = findfont(FontProperties(family=[family], weight=weight))
    return str(found), getattr(found, "face_index", 0)


@cache
def _list_new_fonts() -> None:
    """Matplotlib lists the computer's fonts only once, and would miss one that was installed for a label."""
    for path in set(findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):  # damaged, or of bitmaps
            fontManager.addfont(path)


def _letters_in(path: str, letters: set[str]) -> set[str]:
    try:
        font = get_font(path)
    except OSError:  # Matplotlib's list outlives a font that was removed.
        return set()
    return {letter for letter in letters if font.get_char_index(ord(letter))}
