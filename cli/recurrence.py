"""``breastplan recurrence``"""

import argparse
from pathlib import Path
from typing import Any

from cli import cohorts
from cli.command import Commands, Reply, add_group, progress_to_stderr

_BUDGET = {
    "particles": "particles in a swarm (default 30; paper 200)",
    "iterations": "iterations of a swarm (default 30; paper 500)",
    "trials": "searches to average (default 1; paper 50)",
    "max_trees": "the largest forest searched (default 500)",
}


def register(commands: Commands) -> None:
    group = add_group(commands, "recurrence", "How long similar patients stayed free of relapse.")
    training, evaluating = cohorts.add_commands(group, _train, _evaluate, _predict, _load)
    for parser in (training, evaluating):
        parser.add_argument(
            "--details",
            type=cohorts.names,
            metavar="A,B",
            help="such as age_years,grade (default: all routine)",
        )
    evaluating.add_argument(
        "--protocol",
        choices=("nested", "paper"),
        help="paper: only relapses at 6 to 60 months, one 80/20 split, tuned on the tested women",
    )
    evaluating.add_argument(
        "--indicators", type=Path, metavar="TABLE", help="columns indicator, item, weight"
    )
    for name, meaning in _BUDGET.items():
        evaluating.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=meaning)


def _load(source: str) -> Any:
    from clinical.recurrence import RecurrenceModel

    return RecurrenceModel.load(source)


def _train(arguments: argparse.Namespace) -> Reply:
    from clinical.recurrence import train

    return cohorts.train_and_save(
        arguments, lambda cohort: train(cohort, arguments.details, arguments.seed, progress_to_stderr())
    )


def _evaluate(arguments: argparse.Namespace) -> Reply:
    from clinical.details import DETAILS
    from clinical.recurrence import Settings, evaluate, read_indicators
    from clinical.recurrence.indicators import items_of
    from clinical.recurrence.summary import evaluation_sections
    from formats.result_table import as_text

    indicators = read_indicators(arguments.indicators) if arguments.indicators else None
    options = cohorts.given(arguments, "details", "models", "protocol", "seed", "max_rows", *_BUDGET)
    settings = Settings(indicators=indicators, **options)
    fitted = _load(arguments.fitted) if arguments.fitted else None
    scores = [item for item in items_of(indicators or {}) if item not in DETAILS]
    evaluation = evaluate(*cohorts.read_study(arguments, scores), settings, progress_to_stderr(), fitted)
    if arguments.report:
        from viewer.reports.recurrence import recurrence_page

        recurrence_page(evaluation).write(arguments.report)
    return Reply(evaluation.result, as_text(evaluation_sections(evaluation.result)))


def _predict(arguments: argparse.Namespace) -> Reply:
    from clinical.recurrence.model import DISCLAIMER, Prognosis
    from clinical.recurrence.summary import YEARS, answer_lines

    def as_data(answer: Prognosis) -> dict[str, Any]:
        estimates = {f"at_{years}_years": answer.at(years) for years in YEARS}
        data: dict[str, Any] = {name: vars(each) if each else None for name, each in estimates.items()}
        if answer.curve is None:
            return data | {"curve_by_year": None}
        return data | {
            "curve_by_year": dict(
                zip(("relapse_free", "low", "high"), answer.curve[:, ::12].tolist(), strict=True)
            )
        }

    model = _load(arguments.model)
    meaning = f"The event is {model.card.outcome}. {DISCLAIMER}"
    return cohorts.predict_rows(arguments, model, meaning, as_data, answer_lines)
