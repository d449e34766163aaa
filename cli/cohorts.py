"""What the treatment and recurrence commands share: tables, mappings, model files and answers."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cli.command import Commands, Reply, add_command, files_read
from formats.errors import InputError
from formats.writable import check_output

if TYPE_CHECKING:
    from clinical.cohorts import Patients

Run = Callable[[argparse.Namespace], Reply]


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError("give a whole number from 0 to 2147483647")
    return int(text)


def add_commands(
    group: Commands, train: Run, evaluate: Run, predict: Run, load: Callable[[str], Any]
) -> tuple[argparse.ArgumentParser, argparse.ArgumentParser]:
    """Add the five commands of a group, and return ``train`` and ``evaluate`` for options of their own."""
    training = add_command(
        group, "train", "Fit the model that validates best, and save it with its card.", train
    )
    training.add_argument("--out", type=Path, required=True, metavar="FILE", help="the model file to write")
    evaluating = add_command(
        group, "evaluate", "Compare models on patients they were not fitted on.", evaluate
    )
    evaluating.add_argument(
        "--test", type=Path, nargs="+", metavar="TABLE", help="score on these, not in folds"
    )
    evaluating.add_argument("--test-mapping", type=Path, metavar="FILE", help="a column mapping for --test")
    evaluating.add_argument("--fitted", metavar="default|FILE", help="score a stored model without refitting")
    evaluating.add_argument("--models", type=names, metavar="A,B", help="compare only these beside default")
    evaluating.add_argument("--max-rows", type=int, metavar="N", help="study a sample of N (default 20000)")
    evaluating.add_argument("--report", type=Path, metavar="FILE.html", help="also write tables and plots")
    predicting = add_command(group, "predict", "Answer for each row of a table.", predict)
    predicting.add_argument("--model", default="default", metavar="FILE", help="default: the shipped model")
    for parser in (training, evaluating, predicting):
        parser.add_argument("tables", type=Path, nargs="+", metavar="TABLE", help="CSV, TSV or XLSX")
        parser.add_argument(
            "--mapping", type=Path, metavar="FILE", help="a column mapping for your own table"
        )
    for parser in (training, evaluating):
        parser.add_argument("--seed", type=seed, default=0, metavar="N", help="seeds folds and models")
    card = add_command(group, "card", "Show a model's card.", lambda arguments: _card(load(arguments.model)))
    card.add_argument("--model", default="default", metavar="FILE", help="default: the shipped model")
    mapping = add_command(group, "mapping", "Draft a column mapping for your own table.", _draft)
    mapping.add_argument("table", type=Path, metavar="TABLE")
    mapping.add_argument("--out", type=Path, required=True, metavar="FILE.json", help="the draft to write")
    return training, evaluating


def read(paths: Sequence[Path], mapping: Path | None, scores: Sequence[str] = ()) -> "Patients":
    from clinical.cohorts import ColumnMapping, read_cohort

    return read_cohort(*paths, mapping=ColumnMapping.load(mapping) if mapping else None, scores=scores)


def read_study(
    arguments: argparse.Namespace, scores: Sequence[str] = ()
) -> tuple["Patients", "Patients | None"]:
    if arguments.report:
        check_output(arguments.report, files_read(arguments, "report"))
    cohort = read(arguments.tables, arguments.mapping, scores)
    return cohort, read(arguments.test, arguments.test_mapping, scores) if arguments.test else None


def given(arguments: argparse.Namespace, *options: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in options if getattr(arguments, name) is not None}


def train_and_save(arguments: argparse.Namespace, train: Callable[["Patients"], Any]) -> Reply:
    check_output(arguments.out, files_read(arguments))
    cohort = read(arguments.tables, arguments.mapping)
    model = train(cohort)
    model.save(arguments.out)
    data = {"model": str(arguments.out), "card": asdict(model.card), "notes": list(cohort.notes)}
    return Reply(data, "\n".join([model.card.describe(), *cohort.notes, f"Saved {arguments.out}"]))


def predict_rows(
    arguments: argparse.Namespace,
    model: Any,
    disclaimer: str,
    as_data: Callable[[Any], dict[str, Any]],
    as_lines: Callable[[Any], list[str]],
) -> Reply:
    from clinical.details import labels

    cohort = read(arguments.tables, arguments.mapping)
    if not cohort.values.keys() & set(model.card.details):
        raise InputError(
            f"The table has none of the model's details ({labels(model.card.details)}). "
            "Name its columns in a mapping (--mapping)."
        )
    answers = model.predict(cohort)
    patients, lines = [], [f"Model: {model.card.title}. {disclaimer}", *cohort.notes]
    for name, answer in zip(cohort.ids, answers, strict=True):
        if arguments.json:
            patients.append({"id": name, **vars(answer.coverage), **as_data(answer)})
        else:
            lines += ["", name, *(f"  {line}" for line in (*as_lines(answer), *answer.coverage.describe()))]
    data = {
        "model": model.card.title,
        "meaning": disclaimer,
        "notes": list(cohort.notes),
        "patients": patients,
    }
    return Reply(data, "\n".join(map(_printable, lines)))


def _printable(line: str) -> str:
    """A table's text may hold line breaks, or codes that steer a terminal."""
    return line if line.isprintable() else "".join(each if each.isprintable() else " " for each in line)


def _card(model: Any) -> Reply:
    return Reply(asdict(model.card), model.card.describe())


def _draft(arguments: argparse.Namespace) -> Reply:
    from clinical.cohorts.reading import draft_mapping, open_table
    from clinical.details import VARIABLES

    if arguments.out.exists():
        raise InputError(f"{arguments.out} exists, and a draft would replace it. Give another name.")
    table = open_table(arguments.table)
    draft = draft_mapping(table)
    draft.save(arguments.out)
    taken = {draft.id_column, *(mapped.column for mapped in draft.columns.values())}
    columns = [column.name for column in table.columns if column.name and column.name not in taken]
    variables = [key for key in VARIABLES if key not in draft.columns]
    lines = [
        f"Saved {arguments.out}. Add entries under “columns”, such as",
        '  "surgery": {"column": "OP", "values": {"1": "conserving", "2": "mastectomy", "9": null}}',
        f"Columns not mapped yet: {', '.join(columns) or 'none'}",
        f"Variables not mapped yet: {', '.join(variables)}",
    ]
    return Reply(
        {"mapping": str(arguments.out), "columns": columns, "variables": variables}, "\n".join(lines)
    )
