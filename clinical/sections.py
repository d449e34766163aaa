"""Figures in words, and the section on patients that every evaluation opens with."""

from collections.abc import Sequence
from typing import Any

from clinical.cohorts import Intake
from formats.result_table import ResultTable


def number(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def interval(bounds: Sequence[float] | None, form: str = ".3f") -> str:
    return "-" if bounds is None else f"{bounds[0]:{form}} to {bounds[1]:{form}}"


def percent(share: float) -> str:
    """Whole percents, but never a certainty."""
    return "<1 %" if share < 0.005 else ">99 %" if share >= 0.995 else f"{100 * share:.0f} %"


def patients_section(result: dict[str, Any]) -> ResultTable:
    notes = []
    for role, key in (("Table", "intake"), ("Test table", "test_intake")):
        if result[key]:
            intake = Intake(**result[key])
            notes += [f"{role}: {intake.describe()}", *intake.notes]
    return ResultTable(f"Patients: {result['cohort']}", notes=[*notes, *result["notes"]])
