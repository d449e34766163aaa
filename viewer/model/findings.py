"""An outcome with what has been worked out about it so far. Each step returns new findings."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from formats.progress import Progress, portion, silent
from meshing.scan import POSES, Pose
from planner.measures import Measures, measure
from planner.outcome import Outcome, simulate
from planner.variations import OutcomeRange, outcome_range, position_map
from viewer.scenes.body import DrawnBody as Stage

Step = Literal["simulation", "measures", "range", "map", "poses"]
USUAL_STEPS: tuple[Step, ...] = ("simulation", "measures", "range")


@dataclass(frozen=True, eq=False)
class Findings:
    outcome: Outcome
    stage: Stage  # standing
    measures: Measures | None = None
    range: OutcomeRange | None = None
    range_measures: tuple[Measures, ...] = ()  # milder, expected, stronger
    map_mm: np.ndarray | None = None
    poses: dict[Pose, Stage] = field(default_factory=dict)

    @classmethod
    def of(cls, outcome: Outcome, progress: Progress = silent) -> Self:
        return cls(outcome, Stage.of(outcome.case, outcome.plan.density, progress=progress))

    def has(self, step: Step) -> bool:
        return {
            "simulation": self.outcome.simulated_nodes_mm is not None,
            "measures": self.measures is not None,
            "range": self.range is not None,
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
    outcome = findings.outcome
    span = outcome_range(outcome, _named(progress, "Simulating a milder and a stronger outcome"))
    measures = tuple(measure(outcome, skin) for skin in (span.milder, span.expected, span.stronger))
    return replace(findings, range=span, range_measures=measures)


def _poses(findings: Findings, progress: Progress) -> Findings:
    case, density = findings.outcome.case, findings.outcome.plan.density
    named = _named(progress, "Laying her down")
    poses = {
        pose: findings.stage if pose == "upright" else Stage.of(case, density, pose, named) for pose in POSES
    }
    return replace(findings, poses=poses)


_STEPS: dict[Step, Callable[[Findings, Progress], Findings]] = {
    "simulation": _simulation,
    "measures": lambda findings, _: replace(findings, measures=measure(findings.outcome)),
    "range": _range,
    "map": lambda findings, progress: replace(findings, map_mm=position_map(findings.outcome, progress)),
    "poses": _poses,
}
