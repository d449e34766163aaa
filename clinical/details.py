"""What can be known about one woman, under one name and one coding for every cohort.

A value is a float: a measurement, or the index of a level. NaN is missing. ``UNREAD`` was filled in,
but with something that cannot be read or cannot be true.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from formats.errors import InputError

UNREAD = math.inf
DAYS_A_MONTH = 365.25 / 12

Details = Mapping[str, float | str | None]
"""One woman, such as ``{"age_years": 54, "er": "positive"}``. What is left out is missing."""


@dataclass(frozen=True)
class Detail:
    key: str
    label: str
    levels: tuple[str, ...] = ()
    ordered: bool = True
    possible: tuple[float, float] = (0, 0)
    """A measurement outside these limits is a code or a slip."""
    units: Mapping[str, float] = field(default_factory=dict)
    """Each accepted unit as a multiple of the first."""
    skewed: bool = False
    """Models take the logarithm."""

    @property
    def caption(self) -> str:
        return f"{self.label} ({next(iter(self.units))})" if self.units else self.label

    def encode(self, value: float | str | None) -> float:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return math.nan
        text = value.strip().casefold() if isinstance(value, str) else f"{value:g}"
        if self.levels:
            if text not in self.levels:
                raise InputError(f"{self.label} cannot be “{value}”. Use one of: {', '.join(self.levels)}.")
            return self.levels.index(text)
        try:
            return float(value)
        except ValueError as error:
            raise InputError(f"{self.label} cannot be “{value}”. Give a number.") from error

    def show(self, value: float) -> str:
        if not math.isfinite(value):
            return "missing" if math.isnan(value) else "unreadable"
        return self.levels[int(value)] if self.levels else f"{value:.4g}"


def _by_key(*details: Detail) -> dict[str, Detail]:
    return {detail.key: detail for detail in details}


_STATUS = ("negative", "positive")
_NO_YES = ("no", "yes")

DETAILS = _by_key(
    Detail("age_years", "Age", possible=(10, 115), units={"years": 1}),
    Detail("tumor_mm", "Tumor size", possible=(0.1, 500), units={"mm": 1, "cm": 10}, skewed=True),
    Detail("t_stage", "T stage", ("1", "2", "3", "4")),
    Detail("grade", "Grade", ("1", "2", "3")),
    Detail("nodes_positive", "Positive nodes", possible=(0, 87), skewed=True),
    Detail("nodes_examined", "Nodes examined", possible=(0, 87), skewed=True),
    Detail("n_stage", "N stage", ("0", "1", "2", "3")),
    Detail("metastasis", "Distant metastasis", _NO_YES),
    Detail("stage", "Stage", ("0", "1", "2", "3", "4")),
    Detail("summary_stage", "Summary stage", ("in situ", "localized", "regional", "distant")),
    Detail("er", "ER", _STATUS),
    Detail("pr", "PR", _STATUS),
    Detail("her2", "HER2", _STATUS),
    Detail("er_fmol", "ER level", possible=(0, 9000), units={"fmol": 1}, skewed=True),
    Detail("pr_fmol", "PR level", possible=(0, 9000), units={"fmol": 1}, skewed=True),
    Detail("menopause", "Menopause", ("pre", "post")),
    Detail("histology", "Histology", ("ductal", "lobular", "mixed", "other"), ordered=False),
    Detail("side", "Side", ("left", "right")),
)
"""What models may use."""
DISTANT_SPREAD = {"metastasis": "yes", "stage": "4", "summary_stage": "distant"}

VARIABLES = DETAILS | _by_key(
    Detail("surgery", "Surgery", ("none", "conserving", "mastectomy", "unspecified")),
    Detail("radiotherapy", "Radiotherapy", _NO_YES),
    Detail("chemotherapy", "Chemotherapy", _NO_YES),
    Detail("relapse", "Relapse", _NO_YES),
    Detail(
        "months",
        "Time to relapse or last visit",
        possible=(0, 720),
        units={"months": 1, "days": 1 / DAYS_A_MONTH, "years": 12},
    ),
    Detail("sex", "Sex", ("female", "male")),
    Detail("year", "Year of diagnosis", possible=(1900, 2200)),
)
"""What tables may hold."""


def check_keys(keys: Sequence[str]) -> None:
    for key in keys:
        if key not in DETAILS:
            raise InputError(f"There is no detail called “{key}”. Use: {', '.join(DETAILS)}.")


def labels(keys: Sequence[str]) -> str:
    return ", ".join(VARIABLES[key].label for key in keys)
