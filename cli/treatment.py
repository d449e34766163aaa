"""``breastplan treatment``"""

import argparse
from typing import Any

from cli import cohorts
from cli.command import Commands, Reply, add_group, progress_to_stderr


def register(commands: Commands) -> None:
    group = add_group(commands, "treatment", "How often similar patients received each treatment plan.")
    training, evaluating = cohorts.add_commands(group, _train, _evaluate, _predict, _load)
    for parser in (training, evaluating):
        parser.add_argument(
            "--features",
            default="before-treatment",
            metavar="SET",
            help="before-treatment (default), all (adds nodes, stage and side), or a list: age_years,er",
        )
        parser.add_argument(
            "--surgery",
            choices=("type", "any"),
            help="conserving against mastectomy, or surgery against none (default: by the table)",
        )
    evaluating.add_argument(
        "--repeats", type=int, metavar="N", help="fold seeds (default 5; 1 above 5000 rows)"
    )
    evaluating.add_argument(
        "--no-selection", dest="selection", action="store_false", help="skip RFE and SHAP"
    )


def _load(source: str) -> Any:
    from clinical.treatment import TreatmentModel

    return TreatmentModel.load(source)


def _train(arguments: argparse.Namespace) -> Reply:
    from clinical.treatment import train

    options = cohorts.given(arguments, "features", "surgery", "seed")
    return cohorts.train_and_save(
        arguments, lambda cohort: train(cohort, progress=progress_to_stderr(), **options)
    )


def _evaluate(arguments: argparse.Namespace) -> Reply:
    from clinical.treatment import Settings, evaluate
    from clinical.treatment.summary import evaluation_sections
    from formats.result_table import as_text

    options = ("features", "surgery", "models", "selection", "seed", "repeats", "max_rows")
    settings = Settings(**cohorts.given(arguments, *options))
    fitted = _load(arguments.fitted) if arguments.fitted else None
    evaluation = evaluate(*cohorts.read_study(arguments), settings, progress_to_stderr(), fitted)
    if arguments.report:
        from viewer.reports.treatment import treatment_page

        treatment_page(evaluation).write(arguments.report)
    return Reply(evaluation.result, as_text(evaluation_sections(evaluation.result)))


def _predict(arguments: argparse.Namespace) -> Reply:
    from clinical.treatment.model import DISCLAIMER, PlanShares
    from clinical.treatment.summary import answer_lines

    def as_data(answer: PlanShares) -> dict[str, Any]:
        return {"shares": answer.shares, "weights": [vars(weight) for weight in answer.weights]}

    return cohorts.predict_rows(arguments, _load(arguments.model), DISCLAIMER, as_data, answer_lines)
