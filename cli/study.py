"""``study cohort`` and ``study train``."""

import argparse
from dataclasses import asdict
from pathlib import Path

from cli import evaluate
from cli.command import Commands, Reply, add_command, add_group, progress_to_stderr
from formats.errors import InputError
from formats.writable import check_output, only_run_in


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def seed(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def register(commands: Commands) -> None:
    study = add_group(commands, "study", "simulate a cohort, and fit and evaluate shape models on it")
    cohort = add_command(study, "cohort", "simulate operations; run it again to resume", _cohort)
    cohort.add_argument(
        "--breasts", type=Path, metavar="INDEX.csv", help="closed clouds (default: generated shapes)"
    )
    cohort.add_argument("--design", choices=["paper", "wide"], default="paper")
    cohort.add_argument("--limit", type=count, metavar="N", help="at most N cases, spread over the patients")
    cohort.add_argument("--shapes", type=count, metavar="N", help="breasts to generate (paper: 6, wide: 24)")
    cohort.add_argument(
        "--plans", type=count, metavar="N", help="per breast in the wide design (default: 12)"
    )
    cohort.add_argument("--seed", type=seed, default=0, metavar="N")
    cohort.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, not on local cores")
    cohort.add_argument("--out", type=Path, required=True, metavar="DIR")

    train = add_command(study, "train", "fit a shape model on a cohort", _train)
    train.add_argument("cohort", type=Path, metavar="DIR")
    train.add_argument("--model", choices=["default", "paper"], default="default", help="which kind to fit")
    train.add_argument("--out", type=Path, required=True, metavar="FILE")
    evaluate.register(study)


def _cohort(arguments: argparse.Namespace) -> Reply:
    from regress.simulation import CohortSettings, simulate_cohort
    from regress.subjects import read_subjects

    if arguments.breasts and arguments.shapes:
        raise InputError("--shapes counts generated breasts. With --breasts, use --limit.")
    if arguments.plans and arguments.design == "paper":
        raise InputError("The paper's design has 48 plans a breast. Add --design wide, or use --limit.")
    settings = CohortSettings(
        arguments.design, arguments.seed, arguments.shapes, arguments.plans or 12, arguments.limit
    )
    subjects = read_subjects(arguments.breasts) if arguments.breasts else None
    with only_run_in(arguments.out):
        cohort = simulate_cohort(arguments.out, settings, subjects, arguments.scheduler, progress_to_stderr())
    if not cohort.records:
        raise InputError(
            f"Every case failed. The first: {cohort.failures[0].breast}: {cohort.failures[0].reason}"
        )
    data = {
        "cases": len(cohort.records),
        "patients": len(cohort.patients),
        "failures": list(map(asdict, cohort.failures)),
    }
    lines = [
        f"{data['cases']} simulated cases of {data['patients']} patients in {arguments.out}; "
        f"{len(cohort.failures)} failed"
    ]
    return Reply(data, "\n".join(lines + [f"  {f.breast}, {f.case}: {f.reason}" for f in cohort.failures]))


def _train(arguments: argparse.Namespace) -> Reply:
    from regress.cohort import Cohort
    from regress.models import save_model, train

    cohort = Cohort.open(arguments.cohort)
    check_output(arguments.out, cohort.files)
    model = train(cohort, arguments.model, progress=progress_to_stderr())
    save_model(model, arguments.out)
    text = "Fitted the {kind} model on {cases} simulated cases of {patients} patients.".format(**model.card)
    return Reply(model.card, f"{text} Written to {arguments.out}")
