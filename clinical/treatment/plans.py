"""The eight plans, numbered 4 × surgery + 2 × radiotherapy + chemotherapy, and the details that go in."""

from collections.abc import Sequence

import numpy as np

from clinical.cohorts import Intake, Patients
from clinical.details import DETAILS
from formats.errors import InputError

PLANS = 8
MIN_TO_SCORE = 20
"""A plan that fewer women received is marked as too small to score."""

SURGERY_AXES = {"type": ("Conserving surgery", "Mastectomy"), "any": ("No surgery", "Surgery")}
_BEFORE_TREATMENT = (
    "age_years",
    "tumor_mm",
    "t_stage",
    "grade",
    "metastasis",
    "er",
    "pr",
    "her2",
    "menopause",
    "histology",
)
FEATURE_SETS = {
    "before-treatment": _BEFORE_TREATMENT,
    "all": tuple(key for key in DETAILS if "fmol" not in key),
}
DECISIONS = np.array([[plan >> 2, plan >> 1 & 1, plan & 1] for plan in range(PLANS)])


def plan_names(axis: str) -> list[str]:
    return [
        SURGERY_AXES[axis][surgery] + " + radiotherapy" * radiotherapy + " + chemotherapy" * chemotherapy
        for surgery, radiotherapy, chemotherapy in DECISIONS.tolist()
    ]


def choose_axis(cohort: Patients) -> str:
    """Surgery against none, as in the paper, unless nearly everyone had surgery of a known type."""
    surgery = cohort.column("surgery")
    known = surgery[np.isfinite(surgery)]
    unoperated, untyped = np.sum(known == 0), np.sum(known == 3)
    least = 0 if cohort.source.key == "seer" else 0.05 * len(known)
    return "any" if unoperated > least or untyped > len(known) / 2 else "type"


def select_treated(cohort: Patients, axis: str, seen: Patients | None = None) -> tuple[Patients, Intake]:
    """The women whose plan is known."""
    if axis not in SURGERY_AXES:
        raise InputError(f"The surgery axis cannot be “{axis}”. Use one of: {', '.join(SURGERY_AXES)}.")
    reasons = (
        cohort.not_known("surgery") | cohort.not_known("radiotherapy") | cohort.not_known("chemotherapy")
    )
    if axis == "type":
        reasons["without surgery"] = cohort.column("surgery") == 0
        reasons["with surgery of no stated type"] = cohort.column("surgery") == 3
    women, intake = cohort.select(reasons, seen)
    if np.sum(np.bincount(received(women, axis)) >= 5) < 2:
        raise InputError(
            "Nearly all these women received the same plan. Give a table with two plans or more."
        )
    return women, intake


def received(cohort: Patients, axis: str) -> np.ndarray:
    surgery = cohort.column("surgery") == 2 if axis == "type" else cohort.column("surgery") > 0
    return (4 * surgery + 2 * cohort.column("radiotherapy") + cohort.column("chemotherapy")).astype(int)


def choose_details(cohort: Patients, features: str | Sequence[str]) -> tuple[str, ...]:
    """``features`` is the name of a set, or a list of details."""
    if not isinstance(features, str):
        return cohort.usable_details(features, strict=True)
    if features not in FEATURE_SETS:
        return cohort.usable_details(features.split(","), strict=True)
    return cohort.usable_details(FEATURE_SETS[features])
