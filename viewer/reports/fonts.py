"""Fonts for a label in any script. Matplotlib's own has no Chinese, Japanese or Korean, among others."""

from matplotlib.font_manager import findfont, fontManager, get_font

_USUAL = "DejaVu Sans"


def printable(text: str) -> tuple[str, tuple[str, ...]]:
    """The text and the fonts that print it. A letter that no font here has is spelled ``[U+5C71]``."""
    if text.isascii() and text.isprintable():
        return text, (_USUAL,)
    families, missing = [_USUAL], set(text) - _letters_in(findfont(_USUAL), set(text))
    for entry in sorted(fontManager.ttflist, key=lambda entry: ("Sans" not in entry.name, entry.name)):
        # Last Resort has a box for every letter.
        is_usable = missing and entry.style == "normal" and not entry.name.startswith("Last Resort")
        if is_usable and (found := _letters_in(entry.fname, missing)):
            families.append(entry.name)
            missing -= found
    return "".join(f"[U+{ord(letter):04X}]" if letter in missing else letter for letter in text), tuple(
        families
    )


def _letters_in(font_file: str, letters: set[str]) -> set[str]:
    try:
        font = get_font(font_file)
    except OSError:  # Matplotlib's list outlives a font that was removed.
        return set()
    return {letter for letter in letters if font.get_char_index(ord(letter))}
