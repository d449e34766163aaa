"""The default models on the public cohorts, with true outcomes and with shuffled ones.

python benchmarks/clinical_checks.py DATA/cohorts
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from clinical import recurrence, treatment
from clinical.cohorts import Patients, read_cohort
from clinical.sections import interval

SHUFFLES = 5


def shuffled(cohort: Patients, outcomes: tuple[str, ...], seed: int) -> Patients:
    """Outcomes change hands among the women who have them."""
    rows = np.flatnonzero(np.isfinite(cohort.matrix(outcomes)).all(axis=1))
    women, order = cohort.take(rows), np.random.default_rng(seed).permutation(len(rows))
    return replace(women, values=women.values | {key: women.values[key][order] for key in outcomes})


def auc(cohort: Patients, features: str = "before-treatment") -> dict:
    settings = treatment.Settings(features, models=(), selection=False, repeats=1)
    return treatment.evaluate(cohort, settings=settings).result["models"]["default"]


def concordance(cohort: Patients) -> dict:
    return recurrence.evaluate(cohort, settings=recurrence.Settings(models=())).result["models"]["default"]


def main(folder: Path) -> None:
    metabric = read_cohort(*sorted(folder.glob("metabric/data_clinical_*.txt")))
    rotterdam = read_cohort(folder / "rotterdam-gbsg/rotterdam.csv")
    duke = read_cohort(folder / "duke/Clinical_and_Other_Features.xlsx")
    for cohort, features in ((metabric, "all"), (duke, "before-treatment"), (duke, "all")):
        scores = auc(cohort, features)
        print(
            f"{cohort.source.name}, {features}: AUC {scores['auc']:.3f} ({interval(scores['auc_interval'])})"
        )
    for cohort in (metabric, rotterdam, duke):
        scores = concordance(cohort)
        print(f"{cohort.source.name}: C {scores['c_index']:.3f} ({interval(scores['c_index_interval'])})")
    plan = ("surgery", "radiotherapy", "chemotherapy")
    aucs = [auc(shuffled(metabric, plan, seed))["auc"] for seed in range(SHUFFLES)]
    cs = [
        concordance(shuffled(rotterdam, ("relapse", "months"), seed))["c_index"] for seed in range(SHUFFLES)
    ]
    for name, values in (("METABRIC, shuffled: AUC", aucs), ("Rotterdam, shuffled: C", cs)):
        print(f"{name} {np.mean(values):.3f} on average, from {interval([min(values), max(values)])}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
