"""Which women and which details a recurrence model uses."""

from collections.abc import Sequence

from clinical.cohorts import Intake, Patients
from clinical.recurrence.curves import supported_months
from clinical.recurrence.survival import SurvivalTimes
from formats.errors import InputError

MIN_EVENTS = 20
ROUTINE_DETAILS = (
    "age_years",
    "tumor_mm",
    "t_stage",
    "grade",
    "nodes_positive",
    "n_stage",
    "metastasis",
    "er",
    "pr",
    "her2",
    "menopause",
)
"""What a pathology report gives today. No treatment is among them, so none can seem to help or harm."""


def follow_up_of(cohort: Patients) -> SurvivalTimes:
    return SurvivalTimes(cohort.column("months"), cohort.column("relapse") == 1)


def select_followed(cohort: Patients, seen: Patients | None = None) -> tuple[Patients, Intake]:
    """The women whose relapse, or last visit without one, has a known time."""
    if cohort.source.key == "seer":
        raise InputError(
            "SEER does not record relapses. Use a cohort that does, such as METABRIC or Rotterdam."
        )
    women, intake = cohort.select(cohort.not_known("relapse") | cohort.not_known("months"), seen)
    follow_up = follow_up_of(women)
    months = supported_months(follow_up)
    events = follow_up.until(months).event.sum()
    if months < 12 or events < MIN_EVENTS:
        raise InputError(
            f"Follow-up supports {months} months, with {events} relapses in them. Give a table with at least "
            f"12 months and {MIN_EVENTS} relapses, and check the unit of its times."
        )
    return women, intake


def choose_details(cohort: Patients, details: Sequence[str] | None) -> tuple[str, ...]:
    if details is None:
        return cohort.usable_details((*ROUTINE_DETAILS, "er_fmol", "pr_fmol"))
    return cohort.usable_details(details, strict=True)
