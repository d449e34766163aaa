"""An operation in a surgeon's words."""

import math
import re
from dataclasses import dataclass

from formats.errors import InputError
from simulate.healing import MONTHS_RANGE
from simulate.site import QUADRANT_NAMES, QUADRANTS, Quadrant
from simulate.tissue import DENSITIES, Density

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


def hour_in_words(clock_hour: float) -> str:
    hours, minutes = divmod(round(clock_hour * 60), 60)
    return f"{hours % 12 or 12}:{minutes:02}" if minutes else f"{hours % 12 or 12} o'clock"


def typed_hour(text: str) -> float:
    """From 2, 2.5 or 2:30, with a decimal point or comma. Raises ``ValueError``."""
    # "2.30" is how some write half past two, and reading it as 2:18 would move the tumor.
    hours, colon, minutes = re.sub(r"\.(15|30|45)$", r":\1", text.strip().replace(",", ".")).partition(":")
    if not 0 <= int(minutes or 0) < 60:
        raise ValueError(text)
    hour = int(hours) + int(minutes or 0) / 60 if colon else float(hours)
    return hour - 12 if 12 < hour < 13 else hour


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
