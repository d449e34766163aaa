from pkgutil import resolve_name

import pytest

RELEASED = {
    "cohorts": "ColumnMapping.load read_cohort",
    "treatment": "Settings TreatmentModel.load evaluate train",
    "recurrence": "RecurrenceModel.load evaluate",
    "microwave": "Effort Scene Settings evaluate form_image load_study save_model shipped_model "
    "simulate_scan simulate_study train",
    "microwave.scanner": "scan_slice",
}


@pytest.mark.parametrize("module", RELEASED)
def test_what_the_first_release_documented_is_still_where_it_was(module):
    assert all(callable(resolve_name(f"clinical.{module}:{name}")) for name in RELEASED[module].split())
