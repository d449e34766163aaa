"""An operation in a surgeon's words."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self

from formats.errors import InputError
from formats.quantities import typed_number, with_decimal_points
from simulate.body.site import QUADRANT_NAMES, QUADRANTS, Quadrant
from simulate.body.tissue import DENSITIES, Density
from simulate.healing import MONTHS_RANGE
from simulate.operations.technique import (
    CLOSURES,
    MASTECTOMIES,
    OPERATIONS,
    SPECIMENS,
    Closure,
    OperationName,
    SpecimenName,
    Technique,
)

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
    "second_clock_hour": (0, 12, "The second focus's clock hour", ""),
    "second_from_nipple_mm": (0, 400, "The second focus's distance from the nipple", " mm"),
    "second_diameter_mm": (1, 200, "The second focus's diameter", " mm"),
    "skin_ellipse_mm": (0, 50, "The width of the ellipse of skin", " mm"),
    "ring_mm": (5, 25, "The width of the ring of skin", " mm"),
    "flap_ml": (5, 280, "The flap's volume", " mL"),
    "keep_ml": (50, 3000, "The volume to keep", " mL"),
    "implant_ml": (100, 800, "The implant's volume", " mL"),
    "notch_to_nipple_mm": (120, 400, "The new distance from notch to nipple", " mm"),
    "nipple_lift_mm": (0, 250, "The nipple's lift", " mm"),
}
_CHOICES = {
    "operation": OPERATIONS,
    "specimen": SPECIMENS,
    "closure": CLOSURES,
    "foci": ("separate", "together"),
    "other_breast": ("match", None),
}
OPERATION_TITLES: dict[OperationName, str] = {
    "lumpectomy": "lumpectomy",
    "round-block": "round block",
    "reduction": "reduction (inverted T)",
    "flap": "chest-wall flap",
    "mastectomy": "flat mastectomy",
    "implant": "mastectomy with an implant",
}
SETTINGS: dict[OperationName, tuple[str, ...]] = {
    "lumpectomy": ("specimen", "closure", "skin_ellipse_mm", "remove_nipple", "foci", "other_breast"),
    "round-block": ("specimen", "closure", "ring_mm", "foci", "other_breast"),
    "reduction": (
        "specimen",
        "keep_ml",
        "notch_to_nipple_mm",
        "nipple_lift_mm",
        "remove_nipple",
        "foci",
        "other_breast",
    ),
    "flap": ("specimen", "flap_ml", "skin_ellipse_mm", "remove_nipple", "foci", "other_breast"),
    "mastectomy": ("remove_nipple",),
    "implant": ("implant_ml", "remove_nipple", "other_breast"),
}
"""The fields of a plan that each operation has. The others must keep their defaults."""
_SETTING_WORDS = {
    "specimen": "choice of specimen",
    "closure": "choice of closure",
    "skin_ellipse_mm": "ellipse of skin",
    "remove_nipple": "choice about the nipple",
    "foci": "choice about foci",
    "other_breast": "shape for the other breast to match",
    "ring_mm": "ring of skin",
    "keep_ml": "volume to keep",
    "notch_to_nipple_mm": "new place for the nipple",
    "nipple_lift_mm": "new place for the nipple",
    "flap_ml": "flap",
    "implant_ml": "implant",
}
# A margin of 1 or 2 mm is usual, so it is in doubt only beside another length in centimetres.
_DOUBTS = {  # Millimetres are seldom below the first, and centimetres usually below the second.
    "from_nipple_mm": (10, 16),
    "depth_mm": (4, 6),
    "diameter_mm": (5, 7),
    "margin_mm": (0, 3),
    "second_from_nipple_mm": (10, 16),
    "second_diameter_mm": (3, 7),
    "skin_ellipse_mm": (5, 6),
    "ring_mm": (5, 5),
    "notch_to_nipple_mm": (41, 41),
    "nipple_lift_mm": (10, 16),
}
_SELDOM_BELOW_MM = {name: limits[0] for name, limits in _DOUBTS.items()}
_USUAL_CENTIMETRES_BELOW = {name: limits[1] for name, limits in _DOUBTS.items()}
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
    Whichever of the two is left out comes from the case's labelled tumors: all, or only number ``lesion``.
    A mastectomy needs neither. ``SETTINGS`` names the fields that each ``operation`` has.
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
    lesion: int | None = None  # from 0
    operation: OperationName = "lumpectomy"
    specimen: SpecimenName = "cylinder"
    closure: Closure = (
        "open"  # named for the seam. A round block is always sewn: radially, unless concentric.
    )
    skin_ellipse_mm: float = 0.0  # its width
    remove_nipple: bool | None = None  # Unless given, only a mastectomy does.
    second_clock_hour: float | None = None  # a second focus, with the next two
    second_from_nipple_mm: float | None = None
    second_diameter_mm: float | None = None
    foci: Literal["separate", "together"] = "separate"  # a specimen for each, or one for all
    ring_mm: float = 15.0
    flap_ml: float | None = None  # unless given, as much as the specimen
    keep_ml: float | None = None  # unless given, the mound loses 40 %
    notch_to_nipple_mm: float | None = None  # where a reduction puts the nipple, or the next
    nipple_lift_mm: float | None = None  # Unless one is given, it goes on the new mound's summit.
    implant_ml: float | None = None  # unless given, as much as is removed
    other_breast: Literal["match"] | None = None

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
        second = (self.second_clock_hour, self.second_from_nipple_mm, self.second_diameter_mm)
        if second.count(None) not in (0, 3):
            raise InputError(
                "A second focus needs its clock hour, its distance from the nipple and its diameter."
            )
        if self.second_diameter_mm and self.percent is not None:
            raise InputError("With a second focus, give the first one's diameter, not a share of the breast.")
        if self.remove_nipple and (self.notch_to_nipple_mm, self.nipple_lift_mm) != (None, None):
            raise InputError("A nipple that is removed has no new place. Leave one out.")
        if self.notch_to_nipple_mm is not None and self.nipple_lift_mm is not None:
            raise InputError("Give the nipple's new place from the notch or as a lift, not both.")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                known = ", ".join(filter(None, choices))
                raise InputError(
                    f"The {name.replace('_', ' ')} is one of {known}, not {getattr(self, name)!r}."
                )
        for name, default in _foreign_defaults(self.operation).items():
            if getattr(self, name) != default and (name, getattr(self, name)) != ("remove_nipple", False):
                raise InputError(
                    f"A {OPERATION_TITLES[self.operation]} has no {_SETTING_WORDS[name]}. Leave that out."
                )

    def with_operation(self, operation: OperationName) -> Self:
        """Settings that it lacks go back to their defaults, and so does the choice about the nipple."""
        if operation == self.operation:
            return self
        defaults: dict[str, Any] = {**_foreign_defaults(operation), "remove_nipple": None}
        return replace(self, operation=operation, **defaults)

    @property
    def removes_nipple(self) -> bool:
        return self.operation in MASTECTOMIES if self.remove_nipple is None else self.remove_nipple

    @property
    def technique(self) -> Technique:
        """All but the nipple's new place, which depends on the breast."""
        closure = "radial" if (self.operation, self.closure) == ("round-block", "open") else self.closure
        return Technique(
            self.operation,
            self.specimen,
            closure,
            self.skin_ellipse_mm,
            self.removes_nipple,
            self.foci == "together",
            self.ring_mm,
            self.flap_ml or self.keep_ml or self.implant_ml,
        )

    def describe_operation(self) -> str:
        """Such as "lumpectomy, ball, radial seam"."""
        own, closure = SETTINGS[self.operation], self.technique.closure
        volume_ml = self.technique.volume_ml
        parts = {
            OPERATION_TITLES[self.operation]: True,
            self.specimen: "specimen" in own,
            "left open" if closure == "open" else f"{closure} seam": "closure" in own,
            f"{self.skin_ellipse_mm:g} mm of skin": self.skin_ellipse_mm,
            f"{'keeping ' * bool(self.keep_ml)}{volume_ml or 0:g} mL": volume_ml,
            f"nipple {self.notch_to_nipple_mm or 0:g} mm from the notch": self.notch_to_nipple_mm,
            f"nipple lifted {self.nipple_lift_mm or 0:g} mm": self.nipple_lift_mm,
            "nipple removed": self.removes_nipple,
            "nipple kept": self.operation in MASTECTOMIES and not self.removes_nipple,
            "foci in one specimen": self.foci == "together",
            "other breast matched": self.other_breast,
        }
        return ", ".join(words for words, applies in parts.items() if applies)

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
        if self.second_clock_hour is not None:
            where += (
                f", and a {self.second_diameter_mm:.0f} mm focus at {hour_in_words(self.second_clock_hour)}, "
                f"{self.second_from_nipple_mm:.0f} mm from the nipple"
            )
        tumor = f"{where}; {much if self.percent is None else f'{self.percent:.3g} % of the breast'}"
        if self.operation in MASTECTOMIES:
            return self.describe_operation()
        return (
            tumor
            if self.technique == Technique() and not self.other_breast
            else f"{tumor}; {self.describe_operation()}"
        )


def _foreign_defaults(operation: OperationName) -> dict[str, Any]:
    foreign = _SETTING_WORDS.keys() - SETTINGS[operation]
    return {each.name: each.default for each in fields(Plan) if each.name in foreign}


class PlanDoesNotFit(InputError):
    """The plan leaves the breast. ``nearest`` is the closest one that does not."""

    def __init__(self, cause: str, nearest: Plan) -> None:
        super().__init__(f"{cause} The nearest plan that fits: {nearest.describe()}.")
        self.nearest = nearest
