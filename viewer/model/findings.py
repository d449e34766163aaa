"""An outcome with what the window has asked of it so far, off its own thread."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from formats.progress import Progress, portion, silent
from meshing.scan import POSES, Pose
from planner.measures import Measures
from planner.outcome import Outcome
from planner.predicting import simulate
from viewer.scenes.body import DrawnBody

Step = Literal["simulation", "measures", "range", "map", "poses"]
USUAL_STEPS: tuple[Step, ...] = ("simulation", "measures", "range")


@dataclass(frozen=True, eq=False)
class Findings:
    outcome: Outcome
    body: DrawnBody  # standing
    measures: Measures | None = None
    range_measures: tuple[Measures, ...] = ()  # milder, expected, stronger
    map_mm: np.ndarray | None = None
    poses: dict[Pose, DrawnBody] = field(default_factory=dict)

    @classmethod
    def of(cls, outcome: Outcome, progress: Progress = silent) -> Self:
        return cls(outcome, DrawnBody.of(outcome.case, outcome.plan.density, progress=progress))

    def has(self, step: Step) -> bool:
        return {
            "simulation": self.outcome.levelled.simulated is not None,
            "measures": self.measures is not None,
            "range": bool(self.range_measures),
            "map": self.map_mm is not None,
            "poses": bool(self.poses),
        }[step]

    def after(self, *steps: Step, progress: Progress = silent) -> "Findings":
        """With those of ``steps`` done that were missing."""
        findings: Findings = self
        for number, step in enumerate(steps):
            if not findings.has(step):
                findings = _STEPS[step](
                    findings, portion(progress, number / len(steps), (number + 1) / len(steps))
                )
        return findings


def _named(progress: Progress, stage: str) -> Progress:
    progress(0, stage)
    return lambda fraction, _: progress(fraction, stage)


def _simulation(findings: Findings, progress: Progress) -> Findings:
    outcome = simulate(findings.outcome, _named(progress, "Simulating the healing"))
    return replace(findings, outcome=outcome, measures=None)


def _range(findings: Findings, progress: Progress) -> Findings:
    outcome = findings.outcome.with_range(_named(progress, "Simulating a milder and a stronger outcome"))
    return replace(findings, outcome=outcome, range_measures=tuple(outcome.range_measures.values()))


def _poses(findings: Findings, progress: Progress) -> Findings:
    case, density = findings.outcome.case, findings.outcome.plan.density
    named = _named(progress, "Laying her down")
    poses = {
        pose: findings.body if pose == "upright" else DrawnBody.of(case, density, pose, named)
        for pose in POSES
    }
    return replace(findings, poses=poses)


_STEPS: dict[Step, Callable[[Findings, Progress], Findings]] = {
    "simulation": _simulation,
    "measures": lambda findings, _: replace(findings, measures=findings.outcome.measures),
    "range": _range,
    "map": lambda findings, progress: replace(findings, map_mm=findings.outcome.position_map(progress)),
    "poses": _poses,
}
