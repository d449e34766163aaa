"""A consultation through the command line and Python: from a scan to a prediction, and on to the files."""

import itertools
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.speed import inputs, window
from benchmarks.speed.trial import command, job

OPERATIONS = {
    "sewn lumpectomy": {"specimen": "ball", "closure": "radial"},
    "round block": {"operation": "round-block"},
    "reduction, matched": {"operation": "reduction", "other_breast": "match"},
    "implant": {"operation": "implant"},
}


def first_prediction(*source):
    def step():
        from planner import open_case, predict

        predict(open_case(*source), next(window.plans()))

    return step


def reopening(path):
    def step():
        from planner.case_file import load_consultation

        load_consultation(Path(path))

    return step


def working_on(path, work):
    from planner import predict, simulate
    from planner.case_file import load_consultation
    from viewer.reports.result_folder import result_folder
    from viewer.reports.results import write_results

    saved, plans = load_consultation(Path(path)), window.plans()
    outcomes = itertools.cycle([predict(saved.case, plan) for plan in itertools.islice(plans, 6)])

    def write():
        with tempfile.TemporaryDirectory() as folder:
            write_results(replace(saved, current=next(outcomes)), result_folder(Path(folder)))

    return {
        "Change of plan": lambda: predict(saved.case, next(plans)),
        "Simulation": lambda: simulate(next(outcomes)),
        "Range": lambda: saved.current.with_change(range=None).with_range(),
        "Map of positions": lambda: next(outcomes).position_map(),
        "All files": write,
    }[work]


def operating(path, name):
    from planner import predict, simulate
    from planner.case_file import load_consultation

    case, plans = load_consultation(Path(path)).case, window.plans(**OPERATIONS[name])
    return lambda: simulate(predict(case, next(plans)))


def trials(folder):
    yield command("Help", "", "--help", target_s=0.3)
    yield job("Empty window", "window", "", window.launching, "start", repeats=0, target_s=2)
    yield job("Example", "window", "", window.launching, "case", "demo", repeats=0)
    yield command("Example", "", "demo", "--out", folder / "demo")

    sources = {
        "small: cloud of 2,000 points, 250 mL": inputs.cloud(folder, 2_000, 250),
        "usual: cloud of 20,000 points, 700 mL": inputs.cloud(folder, 20_000, 700),
        "tenfold: cloud of 200,000 points, 1,800 mL": inputs.cloud(folder, 200_000, 1800),
        "usual: torso of 100,000 points": inputs.torso(folder, 100_000),
        "tenfold: torso of 1,000,000 points": inputs.torso(folder, 1_000_000),
    }
    for size, source in sources.items():
        words, target_s = [*inputs.options(source), *inputs.PLAN], 5 if "cloud" in size else None
        feature = "Scan to first prediction"
        yield job(feature, "Python", size, first_prediction, *source, repeats=1, target_s=target_s)
        yield job(
            feature, "window", size, window.launching, "case", "open", *words, repeats=0, target_s=target_s
        )
        yield command("Scan to all files", size, "predict", *words, "--out", folder / "out")

    for size in (name for name in sources if name.startswith("usual")):
        case = inputs.saved_case(sources[size])
        yield job("Saved case", "Python", size, reopening, case)
        yield job("Saved case", "window", size, window.launching, "case", "open", case, repeats=0, target_s=2)
        yield job(
            "Change of plan", "Python", size, working_on, case, "Change of plan", repeats=48, target_s=0.05
        )
        yield job("Change of plan", "window", size, window.changing, case, repeats=48, target_s=0.05)
        yield job("Longest wait in a drag", "window", size, window.dragging, case, target_s=0.1)
        yield job("Turning her, one frame", "window", size, window.turning, case, repeats=48)
    yield job(
        "Saved case",
        "window, fallback",
        size,
        window.on_the_fallback,
        "launching",
        "case",
        "open",
        case,
        repeats=0,
    )
    yield job(
        "Change of plan", "window, fallback", size, window.on_the_fallback, "changing", case, repeats=48
    )
    yield job(
        "Turning her, one frame",
        "window, fallback",
        size,
        window.on_the_fallback,
        "turning",
        case,
        repeats=48,
    )
    for work in ("Simulation", "Range", "Map of positions", "All files"):
        yield job(work, "Python", size, working_on, case, work)
    for name, settings in OPERATIONS.items():
        words = [word for key, value in settings.items() for word in (f"--{key.replace('_', '-')}", value)]
        yield job(f"Operation: {name}", "Python", size, operating, case, name, repeats=3, target_s=4)
        yield job(
            f"Operation: {name}", "window", size, window.changing, case, settings, repeats=3, target_s=4
        )
        yield command(
            f"Operation: {name}", size, "predict", case, *words, "--simulate", "--out", folder / "out"
        )
    for work in ("Map of positions", "Poses", "Patient's page", "Save", "PDF for her", "PDF for the record"):
        yield job(work, "window", size, window.asking_for, case, work, folder, repeats=1)
    yield command(
        "New plan, simulated, to all files",
        size,
        "predict",
        case,
        "--size",
        "large",
        "--simulate",
        "--out",
        folder / "out",
    )
