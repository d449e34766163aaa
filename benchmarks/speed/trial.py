"""One timed job, run in a process of its own so that nothing is loaded or cached beforehand.

A module of this package has `trials(folder)`, which writes its inputs into the folder and yields trials. It
imports the product inside its functions only, so that a cold time holds the imports.
"""

import importlib
import json
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

BREASTPLAN = Path(sysconfig.get_path("scripts")) / "breastplan"
SIZES = ("small", "usual", "tenfold")


@dataclass(frozen=True)
class Trial:
    feature: str
    interface: str
    size: str  # Says what the input is, such as "usual: 20,000 points".
    argv: list[str]
    times_itself: bool
    target_s: float | None


@dataclass(frozen=True)
class Timing:
    cold_s: float
    warm_s: float | None
    peak_mb: float


def command(feature, size, *arguments, target_s=None):
    """`breastplan ARGUMENTS`, from start to exit. A command is always cold."""
    return Trial(feature, "command line", size, [str(BREASTPLAN), *map(str, arguments)], False, target_s)


def job(feature, interface, size, set_up, *arguments, repeats=3, target_s=None):
    """`set_up(*arguments)`, which is not timed, returns the step to time. Paths arrive as strings.

    The first call of the step is the cold time, and the median of `repeats` more is the warm one. A step that
    returns a float has timed itself. `interface` is "Python", "window" or the name of a peer.
    """
    call = json.dumps([set_up.__module__, set_up.__name__, arguments, repeats], default=str)
    return Trial(feature, interface, size, [sys.executable, "-m", __name__, call], True, target_s)


def measure(trial):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(trial.argv, stdout=output, stderr=errors)
        while process.poll() is None:
            peak = max(peak, _resident_bytes(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.03)
        seconds = [time.perf_counter() - started]
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, trial.argv, stderr=errors.read())
        if trial.times_itself:
            seconds = json.loads(output.read().splitlines()[-1])
    return Timing(seconds[0], statistics.median(seconds[1:]) if seconds[1:] else None, peak / 1e6)


def _resident_bytes(process):
    """Of the process and its children, any of which may end at any moment."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            total += member.memory_info().rss
    return total


def _time_steps(module, name, arguments, repeats):
    step = getattr(importlib.import_module(module), name)(*arguments)
    for _ in range(1 + repeats):
        started = time.perf_counter()
        own = step()
        yield own if isinstance(own, float) else time.perf_counter() - started


if __name__ == "__main__":
    print(json.dumps(list(_time_steps(*json.loads(sys.argv[1])))), flush=True)
