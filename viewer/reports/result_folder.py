"""Which of the files in a folder are an earlier prediction's."""

import json
from collections.abc import Sequence
from pathlib import Path

from formats.writable import ResultFolder, written_with
from planner.result_names import CASE, SUMMARY


def result_folder(folder: Path, inputs: Sequence[Path] = ()) -> ResultFolder:
    """The earlier result's own case may be among the ``inputs``: the new one carries on all that it holds."""
    case = folder / CASE
    renewed = [path for path in inputs if path.resolve() == case.resolve()]

    def earlier(folder: Path) -> list[str]:
        listed = _listed_in(folder / SUMMARY)
        carried = listed & {CASE} if renewed else set()
        return [*written_with(folder / SUMMARY, listed - carried), *carried] if listed else []

    return ResultFolder(folder, earlier, [path for path in inputs if path not in renewed])


def _listed_in(path: Path) -> set[str]:
    try:
        summary = json.loads(path.read_bytes())
        return set(summary["files"]) if "predicted_by" in summary else set()
    except (OSError, KeyError, TypeError, ValueError):
        return set()
