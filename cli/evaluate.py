"""``study evaluate``, ``study export`` and ``study pairs``."""

import argparse
from pathlib import Path
from typing import Any

from cli.command import Commands, Reply, add_command, files_read, progress_to_stderr
from formats.errors import InputError
from formats.writable import check_output


def register(study: Commands) -> None:
    parser = add_command(study, "evaluate", "score shape models on held-out patients", _evaluate)
    parser.add_argument("cohort", type=Path, metavar="DIR")
    parser.add_argument(
        "--models",
        metavar="NAME,...",
        help="of no-change, heuristic, forest, weighted-forest, boosting, boosting-fair, multi-output, "
        "default and paper (default: all but paper)",
    )
    parser.add_argument(
        "--fitted", metavar="default|paper|FILE", help="score a stored model without refitting"
    )
    parser.add_argument("--regressor", metavar="MODULE:NAME", help="yours, as in sklearn.linear_model:Ridge")
    parser.add_argument(
        "--predictions", type=Path, metavar="DIR", help="your predicted surface for each case"
    )
    parser.add_argument("--paired", action="store_true", help="those are bare points, in the skin's order")
    parser.add_argument(
        "--search",
        choices=["quick", "long", "paper"],
        default="quick",
        help="minutes, hours or days of tuning",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="for tables and report (default: DIR/evaluation)"
    )

    export = add_command(study, "export", "write each case and its fold, to train a model elsewhere", _export)
    export.add_argument("cohort", type=Path, metavar="DIR")
    export.add_argument("--out", type=Path, required=True, metavar="DIR")

    pairs = add_command(study, "pairs", "score the tool against scans taken after surgery", _pairs)
    pairs.add_argument("index", type=Path, metavar="INDEX.csv")
    pairs.add_argument("--model", default="default", metavar="default|paper|FILE")
    pairs.add_argument("--fit-healing", action="store_true", help="fit its end value, with patients held out")
    pairs.add_argument("--out", type=Path, metavar="FILE.csv", help="write each pair's distances")


def _export(arguments: argparse.Namespace) -> Reply:
    from planner.study import Study
    from planner.study_case import export_cases

    study = Study.open(arguments.cohort)
    export_cases(study, arguments.out, progress_to_stderr())
    count = len(study.cohort.records)
    return Reply({"cases": count}, f"{count} simulated cases and folds.csv written to {arguments.out}")


def _pairs(arguments: argparse.Namespace) -> Reply:
    from formats.result_table import ResultTable
    from planner.pairs import validate
    from planner.pairs_index import read_pairs

    pairs, out = read_pairs(arguments.index), arguments.out
    if out:
        listed = [path for pair in pairs for path in (pair.before, pair.after, pair.source["landmarks"])]
        check_output(out, [*files_read(arguments), *filter(None, listed)])
    found = validate(pairs, arguments.model, arguments.fit_healing, progress_to_stderr())
    if out:
        found.table().write(out)
    summary = found.summary()
    lines = [
        "{pairs} pairs of {patients} patients. Mean distance in mm to and from the later scan:".format(
            **summary
        ),
    ]
    names = ("global_to_scan_mean_mm", "global_from_scan_mean_mm", "ratio_to_no_change")
    rows = [[model, *(scores[name] for name in names)] for model, scores in summary["models"].items()]
    lines += ResultTable(header=["", "to", "from", "ratio"], rows=rows).lines()
    if count := summary["answered_by_simulator"]:
        lines.append(f"{count} pairs lie outside the model's range; there the simulator answered for it.")
    if healing := found.healing:
        lines.append(
            "The healed wound keeps {end_volume:.3f} of its volume (usual: {usual_end_volume}), "
            "fitted and scored on the {pairs} open lumpectomies.".format(**healing)
            + " That is the end of the range searched." * healing["at_limit"]
        )
    lines += ["Left out: {patient}, {after}: {reason}".format(**failure) for failure in found.failures]
    return Reply(summary, "\n".join(lines))


def _evaluate(arguments: argparse.Namespace) -> Reply:
    from planner.study import entrants_of, evaluate, evaluation_folder
    from regress.cohort import Cohort
    from regress.evaluation import entrants
    from regress.evaluation.budget import BUDGETS
    from viewer.study.report import check_report_folder, write_report

    if arguments.paired and not arguments.predictions:
        raise InputError("--paired describes the files of --predictions. Give that too, or leave it out.")
    cohort = Cohort.open(arguments.cohort)
    check_report_folder(evaluation_folder(cohort, arguments.out), files_read(arguments))
    models: list[Any] = (arguments.models or "").lower().replace(",", " ").split()
    if arguments.fitted:
        # Beside --fitted, the same name means the stored model, and nothing is refitted under it.
        models = [name for name in models if name != arguments.fitted]
        models.append(entrants.stored_model(arguments.fitted, cohort))
    if arguments.regressor:
        models.append(entrants.own_regressor(arguments.regressor, _imported(arguments.regressor)))
    if folder := arguments.predictions:
        name = f"{folder.resolve().name} (files)"
        models.append(entrants.own_surfaces(name, folder, cohort, arguments.paired))
    models = models or list(entrants.USUAL_MODELS)
    study = evaluate(cohort, models, arguments.out, BUDGETS[arguments.search], progress_to_stderr())
    report = write_report(study)
    summary = study.summary([entrant.label for entrant in entrants_of(models)]) | {"report": str(report)}
    return Reply(summary, _text(summary))


def _imported(name: str) -> Any:
    from pkgutil import resolve_name

    try:
        found = resolve_name(name)
        return found() if callable(found) else found
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"Cannot make a regressor from {name}: {error}. Name an object, or a class or function that "
            "needs no arguments, in a module that is installed or on PYTHONPATH."
        ) from error


def _text(summary: dict[str, Any]) -> str:
    from formats.result_table import ResultTable

    title = (
        "{cases} cases of {patients} patients. Point-to-point error on {scored_on} in mm, "
        "against {errors_measured_against}.".format(**summary)
    )
    rows, notes = [], []
    for name, scores in summary["models"].items():
        bounds, covered = scores["p2p_mean_95_interval_mm"], scores["interval_coverage"]
        interval = bounds and "{:.3f} to {:.3f}".format(*bounds)
        errors = scores["p2p_mean_mm"], interval, scores["ratio_to_no_change"], scores["p2p_worst_mm"]
        rows.append(
            [name, *errors, None if covered is None else f"{covered:.1%}", scores["flipped_triangles"]]
        )
        notes += [f"{name}: {note}" for note in scores["notes"]]
    table = ResultTable(title, ["", "mean", "95 % interval", "ratio", "worst", "covered", "flipped"], rows)
    return "\n".join([title, *table.lines(), *notes, f"Report: {summary['report']}"])
