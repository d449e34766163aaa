"""The open case and its plan, without Qt. Views subscribe to it, and slow work goes to its two runners."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from formats.errors import InputError
from formats.progress import Progress, silent
from meshing.nearest import nearest_on_surface
from planner.case_file import Consultation
from planner.follow_up import FollowUp
from planner.placement import moved_to
from planner.plan import Plan, PlanDoesNotFit
from planner.predicting import predict
from viewer.model.findings import USUAL_STEPS, Findings, Step, needs_simulator
from viewer.model.history import History
from viewer.scenes.body import DrawnBody

MOST_KEPT = 4
_OFF_BREAST_MM = 15.0


class Runner(Protocol):
    def submit(self, job: Callable[[Progress], Any], done: Callable[[Any], object]) -> None: ...

    def cancel(self) -> None: ...


@dataclass(frozen=True)
class Choices:
    """What undo and redo bring back."""

    plan: Plan | None = None
    kept: tuple[Findings, ...] = ()
    follow_up: FollowUp | None = None


@dataclass(frozen=True)
class Opened:
    """A consultation made ready to draw, off the window's thread."""

    consultation: Consultation
    first_body: DrawnBody  # as scanned, unless there is a result
    current: Findings | None
    kept: tuple[Findings, ...]

    @classmethod
    def of(cls, consultation: Consultation, progress: Progress = silent) -> Self:
        current = Findings.of(consultation.current, progress) if consultation.current else None
        kept = tuple(Findings.of(outcome, progress).after("measures") for outcome in consultation.kept)
        return cls(
            consultation, current.body if current else DrawnBody.as_scanned(consultation.case), current, kept
        )


class Session:
    """``quick`` runs predictions. ``slow`` runs the simulator, and whatever follows from its result."""

    def __init__(self, opened: Opened, quick: Runner, slow: Runner, model: str | Path = "default") -> None:
        consultation = opened.consultation
        self.case, self.first_body = consultation.case, opened.first_body
        self.label, self.notes = consultation.label, dict(consultation.notes)
        self.findings = opened.current
        """The latest result, which may be of an earlier plan: see ``fresh``."""
        self.problem = ""  # why the plan has no result
        self.offer: Plan | None = None  # the nearest plan that fits
        self.halted = ""  # why the simulator is not running
        self.model = model
        plan = opened.current.outcome.plan if opened.current else None
        self.history = History(Choices(plan, opened.kept, consultation.follow_up))
        self._quick, self._slow = quick, slow
        self._listeners: list[Callable[[], object]] = []
        self._wanted: tuple[Step, ...] = ()
        self._predicting: Plan | None = None
        self._dragging = self._outdated = False
        self._step: Step | None = None
        self.mark_saved()

    @property
    def plan(self) -> Plan | None:
        return self.history.now.plan

    @property
    def kept(self) -> tuple[Findings, ...]:
        return self.history.now.kept

    @property
    def follow_up(self) -> FollowUp | None:
        return self.history.now.follow_up

    @property
    def fresh(self) -> Findings | None:
        """The findings, if they are those of the plan as it stands."""
        matches = self.findings and self.findings.outcome.plan == self.plan and not self._outdated
        return self.findings if matches else None

    @property
    def shown(self) -> Findings | None:
        """The fresh findings or, so that a drag does not flicker, the last ones of the same operation."""
        if self.fresh or not (self.findings and self.plan) or self.problem or self.halted:
            return self.fresh
        last, plan = self.findings.outcome.plan, self.plan
        is_alike = (last.operation, last.other_breast) == (plan.operation, plan.other_breast)
        return self.findings if is_alike else None

    @property
    def busy(self) -> bool:
        return self._predicting is not None or self._step is not None

    @property
    def unsaved(self) -> bool:
        return self._saved != (self.history.now, self.label, self.notes)

    @property
    def can_keep(self) -> bool:
        ready = self.fresh is not None and self.fresh.has("simulation") and self.fresh.has("measures")
        return (
            ready and len(self.kept) < MOST_KEPT and all(each.outcome.plan != self.plan for each in self.kept)
        )

    def subscribe(self, listener: Callable[[], object]) -> None:
        self._listeners.append(listener)

    def set_plan(self, plan: Plan | None, gesture: str = "", problem: str = "") -> None:
        """None stands for an unfinished plan. Changes in a row with one ``gesture`` are one step of undo."""
        self._choose(replace(self.history.now, plan=plan), gesture, problem)

    def drag_to(self, standing_mm: np.ndarray) -> None:
        """Raises ``InputError`` for a point that is not on the operated breast."""
        if not (self.findings and self.plan):
            return
        outcome = self.findings.outcome
        if nearest_on_surface(outcome.levelled.pre, standing_mm[None]).distance_mm[0] > _OFF_BREAST_MM:
            raise InputError(
                f"That spot is not on the patient's {self.case.side.upper()} breast, so the tumor stays."
            )
        self._dragging = True
        self.set_plan(moved_to(outcome.site, self.plan, standing_mm), "drag")

    def drop(self) -> None:
        self._dragging = False
        self.history.end_gesture()
        self.advance()

    def keep(self) -> None:
        if self.fresh and self.can_keep:
            self._choose(replace(self.history.now, kept=(*self.kept, self.fresh)))

    def discard(self, number: int) -> None:
        self._choose(replace(self.history.now, kept=self.kept[:number] + self.kept[number + 1 :]))

    def set_follow_up(self, follow_up: FollowUp | None) -> None:
        self._choose(replace(self.history.now, follow_up=follow_up))

    def annotate(self, label: str | None = None, **notes: Any) -> None:
        self.label = self.label if label is None else label
        self.notes = self.notes | notes
        self._tell()

    def use_model(self, model: str | Path) -> None:
        self.model, self._outdated = model, True
        self._quick.cancel()
        self._predicting = None
        self._restart()

    def undo(self) -> None:
        self.history.undo()
        self._restart()

    def redo(self) -> None:
        self.history.redo()
        self._restart()

    def want(self, *steps: Step) -> None:
        """Ask for more than the usual steps, for as long as a view shows them."""
        self._wanted = steps
        self.advance()

    def halt(self, reason: str) -> None:
        """Stop the work under way, until ``resume`` or the next change of plan."""
        self.cancel()
        self.halted = reason
        self._tell()

    def resume(self) -> None:
        self._restart()

    def cancel(self) -> None:
        self._quick.cancel()
        self._slow.cancel()
        self._predicting, self._step = None, None

    def consultation(self) -> Consultation:
        """Waits for the plan's prediction if it is still to come. A refused plan is left out."""
        outcome = self.fresh.outcome if self.fresh else None
        if outcome is None and self.plan and not self.problem:
            outcome = predict(self.case, self.plan, self.model)
        kept = tuple(each.outcome for each in self.kept)
        return Consultation(self.case, outcome, kept, self.follow_up, self.label, self.notes)

    def mark_saved(self) -> None:
        self._saved: object = (self.history.now, self.label, self.notes)
        self._tell()

    def mark_unsaved(self) -> None:
        self._saved = None

    def advance(self) -> None:
        """Start the next piece of work that is missing, and tell the views."""
        if self.plan and not (self.problem or self.halted or self.busy):
            if findings := self.fresh:
                missing = [step for step in (*self._wanted, *USUAL_STEPS) if not findings.has(step)]
                if missing and not self._dragging:
                    step = self._step = missing[0]
                    self._slow.submit(lambda progress: findings.after(step, progress=progress), self._stepped)
            elif not (self._dragging and needs_simulator(self.plan)):
                self._predict(self.plan)
        self._tell()

    def _choose(self, choices: Choices, gesture: str = "", problem: str = "") -> None:
        same_plan = choices.plan == self.plan and choices.plan is not None
        self.history.record(choices, gesture)
        if same_plan:
            self._tell()
        else:
            self._restart(problem)

    def _restart(self, problem: str = "") -> None:
        self.problem, self.offer, self.halted, self._step = problem, None, "", None
        self._slow.cancel()
        running = self._predicting
        if running and running != self.plan and any(map(needs_simulator, filter(None, (running, self.plan)))):
            self._quick.cancel()
            self._predicting = None
        self.advance()

    def _predict(self, plan: Plan) -> None:
        """One lumpectomy never cancels another, or a steady drag would see no result at all."""
        case, model, last = self.case, self.model, self.findings

        def job(progress: Progress) -> Findings | InputError:
            try:
                return Findings.of(predict(case, plan, model, progress), progress, last)
            except InputError as error:
                return error

        def done(result: Findings | InputError) -> None:
            self._predicting = None
            if isinstance(result, Findings):
                self.findings, self._outdated = result, False
            elif plan == self.plan:
                self.problem = str(result)
                self.offer = result.nearest if isinstance(result, PlanDoesNotFit) else None
            self.advance()

        self._predicting = plan
        self._quick.submit(job, done)

    def _stepped(self, findings: Findings) -> None:
        self.findings, self._step = findings, None
        self.advance()

    def _tell(self) -> None:
        for listener in self._listeners:
            listener()
