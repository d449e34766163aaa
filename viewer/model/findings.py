"""An outcome with what the window has asked of it so far, off its own thread."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from formats.progress import Progress, portion, silent
from meshing.scan import POSES, Pose
from planner.measures import Measures
from planner.outcome import Outcome
from planner.plan import Plan
from planner.predicting import simulate
from viewer.scenes.body import DrawnBody
from viewer.scenes.scene import Layer

Step = Literal["simulation", "measures", "range", "map", "poses"]
USUAL_STEPS: tuple[Step, ...] = ("simulation", "measures", "range")
Layers = tuple[Layer, ...]
"""Her body after surgery, and then its scars."""


def needs_simulator(plan: Plan) -> bool:
    """No forest knows it, so its first answer takes seconds."""
    return plan.operation != "lumpectomy" or plan.other_breast is not None


@dataclass(frozen=True, eq=False)
class Findings:
    outcome: Outcome
    body: DrawnBody  # standing
    predicted: Layers
    simulated: Layers = ()
    ends_of_range: tuple[Layers, ...] = ()  # milder, stronger
    measures: Measures | None = None
    range_measures: tuple[Measures, ...] = ()  # milder, expected, stronger
    map_cm2: np.ndarray | None = None
    poses: dict[Pose, DrawnBody] = field(default_factory=dict)

    @classmethod
    def of(cls, outcome: Outcome, progress: Progress = silent, earlier: "Findings | None" = None) -> Self:
        """The bodies of ``earlier`` findings serve again if they are of the same breast and density."""
        if earlier and earlier.outcome.site is outcome.site:
            body, poses = earlier.body, earlier.poses
        else:
            body, poses = DrawnBody.of(outcome.case, outcome.plan.density, progress=progress), {}
        change = outcome.levelled
        simulated = body.after(outcome) if change.simulated else ()
        is_same = simulated and outcome.predicted_by == "simulator"
        predicted = simulated if is_same else body.after(outcome, change.predicted)
        return cls(outcome, body, predicted, simulated, poses=poses)

    @property
    def healed(self) -> Layers:
        """The best answer so far."""
        return self.simulated or self.predicted

    def has(self, step: Step) -> bool:
        return {
            "simulation": self.outcome.levelled.simulated is not None,
            "measures": self.measures is not None,
            "range": bool(self.range_measures),
            "map": self.map_cm2 is not None or self.outcome.plan.operation != "lumpectomy",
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
    return replace(findings, outcome=outcome, simulated=findings.body.after(outcome), measures=None)


def _range(findings: Findings, progress: Progress) -> Findings:
    outcome = findings.outcome.with_range(_named(progress, "Simulating a milder and a stronger outcome"))
    ends = tuple(findings.body.after(outcome, end.after) for end in outcome.levelled.ends_of_range)
    measures = tuple(outcome.range_measures.values())
    return replace(findings, outcome=outcome, ends_of_range=ends, range_measures=measures)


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
    "map": lambda findings, progress: replace(findings, map_cm2=findings.outcome.position_map(progress)),
    "poses": _poses,
}
