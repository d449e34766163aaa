"""An operation in a surgeon's words."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from formats.errors import InputError
from formats.quantities import typed_number, with_decimal_points
from simulate.body.site import QUADRANT_NAMES, QUADRANTS, Quadrant
from simulate.body.tissue import DENSITIES, Density
from simulate.healing import MONTHS_RANGE

MOST_PERCENT = 40.0
"""Twice the usual limit of breast conservation."""
_RANGES = {
    "clock_hour": (0, 12, "The clock hour", ""),
    "from_nipple_mm": (0, 400, "The distance from the nipple", " mm"),
    "depth_mm": (0, 200, "The depth", " mm"),
    "percent": (0.1, 100, "The excised share", " %"),
    "diameter_mm": (1, 200, "The tumor's diameter", " mm"),
    "margin_mm": (0, 50, "The margin", " mm"),
    "months": (0, MONTHS_RANGE[1], "The time since surgery", " months"),
}
# A margin of 1 or 2 mm is usual, so it is in doubt only beside another length in centimetres.
_SELDOM_BELOW_MM = {"from_nipple_mm": 10, "depth_mm": 4, "diameter_mm": 5, "margin_mm": 0}
_USUAL_CENTIMETRES_BELOW = {"from_nipple_mm": 16, "depth_mm": 6, "diameter_mm": 7, "margin_mm": 3}
LENGTH_FIELDS = tuple(_SELDOM_BELOW_MM)

NUMBER_WORDS = re.split(" ", "one two three four five six seven eight nine ten eleven twelve")
OCLOCK = r"(?:'? ?[o0] ?['\"]? ?-?clock|'? ?clock|o ?['/.]? ?c(?:lk|l)?\b|o'(?!\w)|h\b)"
# "2.30" is how some write half past two, and reading it as 2:18 would move the tumor.
_TYPED_HOUR = re.compile(
    rf"(?P<half>half[ -]past )?(?:(?P<word>{'|'.join(NUMBER_WORDS)})|(?P<hours>\d+?|\d*\.\d+(?![:h.]\d))"
    r"(?:(?:[:h]|\.(?=15|30|45)|(?<=^\d\d)(?=[03]0))(?P<minutes>[0-5]\d)(?::00)?(?: ?[ap]m)?|[:.])?)"
    rf"(?:[ -]?{OCLOCK})?"
)


def hour_in_words(clock_hour: float) -> str:
    hours, minutes = divmod(round(clock_hour * 60), 60)
    return f"{hours % 12 or 12}:{minutes:02}" if minutes else f"{hours % 12 or 12} o'clock"


def typed_hour(text: str) -> float:
    """From 2, 2.5, 2:30, 2.30, 2h30, "two o'clock" or a spreadsheet's 2:30:00. Raises ``ValueError``.

    Half past twelve is 0.5. ``Plan`` refuses an hour that is not on the clock.
    """
    written = _TYPED_HOUR.fullmatch(with_decimal_points(text.strip().lower()).replace("’", "'"))
    if not written:
        raise ValueError(f"{text!r} is not a clock hour")
    whole = NUMBER_WORDS.index(written["word"]) + 1 if written["word"] else float(written["hours"])
    hour = whole + int(written["minutes"] or 0) / 60 + 0.5 * bool(written["half"])
    return hour - 12 if 12 < hour < 13 else hour


def typed_length_mm(text: str) -> float:
    """From 18, 18 mm or 1,8 cm. Raises ``ValueError``."""
    written = text.strip().lower()
    if (number := typed_number(re.sub("[cm]m$", "", written))) is None:
        raise ValueError(f"{text!r} is not a length")
    return round(10 * number, 9) if written.endswith("cm") else number


def length_as_typed(name: str, length_mm: float) -> str:
    """With its unit where the bare number would be queried."""
    return f"{length_mm:g}" + " mm" * (0 < length_mm < _SELDOM_BELOW_MM[name])


class LooksLikeCentimetres(InputError):
    """A unit after the number settles it."""


def typed_lengths_mm(typed: Mapping[str, str]) -> dict[str, float]:
    """A plan's lengths by field, from what was typed for each. Raises ``ValueError`` for other text.

    A bare number is millimetres. Reports give centimetres, though, so one that is far likelier as those
    raises ``LooksLikeCentimetres``.
    """
    lengths = {name: typed_length_mm(text) for name, text in typed.items()}
    bare = {name: mm for name, mm in lengths.items() if not typed[name].strip().lower().endswith("m")}

    def below(limits: Mapping[str, float]) -> list[str]:
        return [name for name, mm in bare.items() if 0 < mm < limits[name]]

    thinks_in_mm = bare.get("from_nipple_mm", 0) >= 20
    doubtful = below(_SELDOM_BELOW_MM | ({"diameter_mm": 3} if thinks_in_mm else {}))
    if doubtful or any("cm" in text.lower() for text in typed.values()):
        doubtful = below(_USUAL_CENTIMETRES_BELOW)
    if doubtful:
        raise LooksLikeCentimetres(
            " ".join(
                f"{_RANGES[name][2]} looks like centimetres: write {bare[name]:g}cm, "
                f"or {bare[name]:g}mm if you mean that."
                for name in doubtful
            )
        )
    return lengths


@dataclass(frozen=True)
class Plan:
    """Where is ``quadrant``, or ``clock_hour`` with ``from_nipple_mm``.

    How much is ``percent``, or ``diameter_mm`` with ``margin_mm``.
    Whichever of the two is left out comes from the case's labelled tumor number ``lesion``.
    """

    density: Density
    quadrant: Quadrant | None = None
    clock_hour: float | None = None
    from_nipple_mm: float | None = None
    depth_mm: float | None = None  # of the tumor's centre under the skin
    percent: float | None = None  # of the breast's volume
    diameter_mm: float | None = None
    margin_mm: float = 10.0
    months: float = 12.0
    radiotherapy: bool = False
    lesion: int = 0

    def __post_init__(self) -> None:
        if self.density not in DENSITIES:
            raise InputError(
                f"Breast density is a letter from A to D, not {self.density!r}. "
                "A BI-RADS digit is a category of suspicion, not a density."
            )
        if self.quadrant not in (*QUADRANTS, None):
            raise InputError(f"The quadrant is one of {', '.join(QUADRANTS)}, not {self.quadrant!r}.")
        for name, (low, high, words, unit) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and low <= value <= high):
                raise InputError(f"{words} must be from {low:g} to {high:g}{unit}, not {value:g}.")
        if (self.clock_hour is None) != (self.from_nipple_mm is None):
            raise InputError("A clock hour and a distance from the nipple go together. Give both.")
        if self.clock_hour is not None and self.quadrant:
            raise InputError("Give the tumor's place as a quadrant or as a clock hour, not both.")
        if self.clock_hour is None and self.depth_mm is not None:
            raise InputError("A depth needs a clock hour and a distance from the nipple. Give those too.")
        if self.percent is not None and self.diameter_mm is not None:
            raise InputError("Give the excision as a share of the breast or as a tumor's diameter, not both.")

    def describe(self) -> str:
        """Such as "2 o'clock, 50 mm from the nipple; 18 mm tumor with a 10 mm margin"."""
        if self.clock_hour is not None:
            hour = hour_in_words(self.clock_hour)
            depth = "" if self.depth_mm is None else f", {self.depth_mm:.0f} mm deep"
            where = f"{hour}, {self.from_nipple_mm:.0f} mm from the nipple{depth}"
        else:
            where = f"{QUADRANT_NAMES[self.quadrant]} quadrant" if self.quadrant else "as labelled in the MRI"
        tumor = "labelled tumor" if self.diameter_mm is None else f"{self.diameter_mm:.0f} mm tumor"
        much = f"{tumor} with a {self.margin_mm:g} mm margin"
        return f"{where}; {much if self.percent is None else f'{self.percent:.3g} % of the breast'}"


class PlanDoesNotFit(InputError):
    """The plan leaves the breast. ``nearest`` is the closest one that does not."""

    def __init__(self, cause: str, nearest: Plan) -> None:
        super().__init__(f"{cause} The nearest plan that fits: {nearest.describe()}.")
        self.nearest = nearest
