"""Patient tables of several layouts, read into one coding."""

from clinical.cohorts.cohort import ClinicalCohort, Intake, NeedsMapping
from clinical.cohorts.mapping import ColumnMapping, MappedColumn
from clinical.cohorts.reading import draft_mapping, read_cohort

__all__ = [
    "ClinicalCohort",
    "ColumnMapping",
    "Intake",
    "MappedColumn",
    "NeedsMapping",
    "draft_mapping",
    "read_cohort",
]
