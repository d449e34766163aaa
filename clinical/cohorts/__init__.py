"""Patient tables of several layouts, read into one coding."""

from clinical.cohorts.cohort import Intake, NeedsMapping, Patients
from clinical.cohorts.mapping import ColumnMapping, MappedColumn
from clinical.cohorts.reading import draft_mapping, read_cohort

__all__ = [
    "ColumnMapping",
    "Intake",
    "MappedColumn",
    "NeedsMapping",
    "Patients",
    "draft_mapping",
    "read_cohort",
]
