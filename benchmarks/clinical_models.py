"""Fit the shipped treatment and recurrence models, and print their cards.

python benchmarks/clinical_models.py DATA/cohorts
"""

import sys
from dataclasses import replace
from pathlib import Path

from assets import asset_path
from clinical import recurrence, treatment
from clinical.cohorts import Patients, read_cohort
from clinical.recurrence.model import SHIPPED as SHIPPED_RECURRENCE
from clinical.recurrence.patients import ROUTINE_DETAILS
from clinical.recurrence.training import describe
from clinical.treatment.model import SHIPPED as SHIPPED_TREATMENT
from clinical.treatment.training import describe as describe_shares


def fit_treatment(metabric: Patients, duke: Patients) -> treatment.TreatmentModel:
    model = treatment.train(metabric)
    result = treatment.evaluate(duke, fitted=model).result
    scores = result["models"]["default"]
    elsewhere = (
        f"Duke (Saha and others 2018), {result['intake']['used']:,} women of {duke.source.years}, "
        f"size missing: {describe_shares(scores)}"
    )
    return replace(model, card=replace(model.card, validation=[*model.card.validation, elsewhere]))


def fit_recurrence(cohort: Patients, others: list[Patients]) -> recurrence.RecurrenceModel:
    model = recurrence.train(cohort, cohort.usable_details(ROUTINE_DETAILS))
    validation = list(model.card.validation)
    for other in others:
        result = recurrence.evaluate(other, fitted=model).result
        validation.append(
            f"{other.source.name}, {result['intake']['used']:,} women, counting {other.source.event}: "
            f"{describe(result['models']['default'])}"
        )
    return replace(model, card=replace(model.card, validation=validation))


def main(folder: Path) -> None:
    metabric = read_cohort(*sorted(folder.glob("metabric/data_clinical_*.txt")))
    rotterdam, gbsg = (read_cohort(folder / f"rotterdam-gbsg/{name}.csv") for name in ("rotterdam", "gbsg"))
    duke = read_cohort(folder / "duke/Clinical_and_Other_Features.xlsx")
    models = {
        SHIPPED_TREATMENT["default"]: fit_treatment(metabric, duke),
        SHIPPED_RECURRENCE["default"]: fit_recurrence(metabric, [gbsg, rotterdam]),
        SHIPPED_RECURRENCE["rotterdam"]: fit_recurrence(rotterdam, [gbsg, metabric]),
    }
    for name, model in models.items():
        model.save(asset_path(name))
        print(name, model.card.describe(), sep="\n", end="\n\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
