"""The slow ways into a case. Each runs off the window's thread, and brings in the heavy libraries there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from formats.child import Child
from formats.progress import Progress
from planner.case_name import is_saved_case

if TYPE_CHECKING:
    from meshing.scan import Side
    from planner.case import Case
    from planner.frame_proposal import BestFrame
    from planner.plan import Plan
    from planner.source import Answers, Source
    from viewer.model.session import Opened


@dataclass(frozen=True)
class Ready:
    """A case to show."""

    opened: "Opened"
    path: Path | None = None  # of the saved case that it still equals
    lesion: int | None = None
    inputs: tuple[Path, ...] = ()  # the files that it was made from


@dataclass(frozen=True)
class ToImport:
    """A source with questions to ask."""

    source: "Source"
    answers: "Answers"
    best: "BestFrame"
    plan: "Plan | None" = None
    inputs: tuple[Path, ...] = ()


Job = Callable[[Progress, Child | None], Ready | ToImport]
"""It is handed the process that meshes, where one was started for it."""


def from_case(
    case: "Case",
    progress: Progress,
    plan: "Plan | None" = None,
    lesion: int | None = None,
    inputs: tuple[Path, ...] = (),
) -> Ready:
    """``lesion`` is the tumor that was chosen in the import step, which overrules the plan's."""
    from planner.case_file import Consultation
    from planner.predicting import predict
    from viewer.model.session import Opened

    if plan and lesion is not None and case.tumors:
        plan = replace(plan, lesion=lesion)
    outcome = predict(case, plan, progress=progress) if plan else None
    return Ready(Opened.of(Consultation(case, outcome), progress), lesion=lesion, inputs=inputs)


def from_file(path: Path, progress: Progress, mesher: Child | None = None) -> Ready | ToImport:
    from planner.case_file import load_consultation
    from planner.source import Answers
    from viewer.model.session import Opened

    if is_saved_case(path):
        progress(0, "Reading the file")
        return Ready(Opened.of(load_consultation(path), progress), path)
    return to_import(checked_source(path, progress), Answers(), progress, inputs=(path,))


def checked_source(path: Path, progress: Progress) -> "Source":
    from formats.geometry import Geometry
    from meshing.checks import check_cloud
    from planner.source import read_source

    progress(0, "Reading the file")
    source = read_source(path)
    if isinstance(source, Geometry):
        check_cloud(source.points)
    return source


def to_import(
    source: "Source",
    answers: "Answers",
    progress: Progress,
    plan: "Plan | None" = None,
    inputs: tuple[Path, ...] = (),
) -> ToImport:
    from formats.geometry import Geometry
    from planner.frame_proposal import BestFrame, best_frame

    progress(0.5, "Finding which way she faces")
    best = best_frame(source) if isinstance(source, Geometry) else BestFrame()
    return ToImport(source, answers, best, plan, inputs)


def from_tape(
    side: "Side", measurements: dict[str, float], progress: Progress, mesher: Child | None
) -> Ready:
    from meshing.body import Measurements, fit_body
    from planner.case import case_from
    from planner.source import Answers, draft_from

    progress(0, "Fitting a generic body")
    body = fit_body(Measurements(**measurements))
    return from_case(case_from(draft_from(body, Answers(side)), progress, mesher), progress)


def example(progress: Progress, mesher: Child | None) -> Ready:
    from planner.case import case_from
    from planner.generic import DEMO_PLAN, demo_draft

    progress(0, "Making a generic body")
    return from_case(case_from(demo_draft(), progress, mesher), progress, DEMO_PLAN)
