"""Runs the trials and prints a Markdown table for each part. Without a display, start it with `xvfb-run`."""

import argparse
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.trial import measure

PARTS = ("consultation", "scans", "research", "panels", "solver")


def spelled(seconds):
    if seconds is None:
        return ""
    return f"{1000 * seconds:.0f} ms" if seconds < 0.3 else f"{seconds:.{2 if seconds < 1 else 1}f} s"


def row(trial):
    try:
        timing = measure(trial)
    except subprocess.CalledProcessError as error:
        print(error.stderr, file=sys.stderr)
        return ["failed", "", "", ""]
    return [spelled(timing.cold_s), spelled(timing.warm_s), f"{timing.peak_mb:.0f}", spelled(trial.target_s)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--only", default="", help="just the trials whose row holds this text")
    arguments = parser.parse_args()
    failed = False
    for part in arguments.parts or PARTS:
        print(f"\n### {part.capitalize()}\n", flush=True)
        if part == "solver":  # Its peers run in interpreters of their own, and their answers are compared.
            failed |= bool(subprocess.call([sys.executable, Path(__file__).parents[1] / "solver_peers.py"]))
            continue
        print("| Feature | Input | Through | Cold | Warm | Peak MB | Target |\n" + "|---" * 7 + "|")
        with tempfile.TemporaryDirectory() as folder:
            for trial in importlib.import_module(f"benchmarks.speed.{part}").trials(Path(folder)):
                names = [trial.feature, trial.size, trial.interface]
                if arguments.only.casefold() in " | ".join(names).casefold():
                    cells = row(trial)
                    failed |= cells[0] == "failed"
                    print("|", " | ".join(names + cells), "|", flush=True)
    return failed


sys.exit(main())
