"""Finds the shape of least energy, by L-BFGS with a factored tangent as its first guess of the Hessian.

Nearly incompressible tissue allows only short steps, so most of the way is made on eased bodies.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from formats.errors import InputError
from formats.progress import Progress, portion, silent
from simulate.solver.elastic import ElasticBody
from simulate.solver.factor import Factor

# A round's most steps, and its tolerance in mm. A fresh factor costs about 14 steps.
_ROUGH, _FINE_STEPS = (14, 0.3), 28
_FIRST_EASE, _LATER_EASE = 3.0, 15.0  # Nodal bulk modulus over shear modulus.
_MOST_EASED_ROUNDS, _MOST_FINAL_ROUNDS = 12, 40
_MEMORY = 8


class NotConverged(InputError):
    """The simulator found no resting shape, so there is nothing that may be shown."""

    def __init__(self, what: str = "a resting shape for this breast") -> None:
        super().__init__(what)

    def __str__(self) -> str:
        return (
            f"The simulator could not find {self.args[0]}, so no shape is shown. "
            "Check the pose, the axes and the outline, or try a smaller excision."
        )


@dataclass(frozen=True)
class Start:
    """A state with a tangent already factored. Many solves can set out from one."""

    points_mm: np.ndarray
    pressures: np.ndarray
    factor: Factor

    @classmethod
    def of(cls, body: ElasticBody, points_mm: np.ndarray, pressures: np.ndarray) -> Self:
        return cls(points_mm, pressures, factored(body.eased(_FIRST_EASE, pressures), points_mm, pressures))


def settle(
    body: ElasticBody,
    start: Start,
    progress: Progress = silent,
    guide: ElasticBody | None = None,
    tolerance_mm: float = 0.01,
) -> np.ndarray:
    """The resting shape that the body reaches from ``start``. Raises ``NotConverged``.

    The first steps follow ``guide``, if given, which chooses among several resting shapes.
    """
    eased = (guide or body).eased(_FIRST_EASE, start.pressures)
    points, _ = _descend(eased, start.points_mm, start.factor, _ROUGH, portion(progress, 0, 0))
    pressures = eased.pressures(points)
    for turn in range(_MOST_EASED_ROUNDS):
        done = 0.7 - 0.4 * 0.6**turn
        eased = body.eased(_LATER_EASE, pressures)
        points, near = _descend(
            eased, points, factored(eased, points, pressures), _ROUGH, portion(progress, done, done)
        )
        pressures = eased.pressures(points)
        if near:
            break
    for turn in range(_MOST_FINAL_ROUNDS):
        done = 1 - 0.3 * 0.7**turn
        points, rests = _descend(
            body,
            points,
            factored(body, points, pressures),
            (_FINE_STEPS, tolerance_mm),
            portion(progress, done, done),
        )
        if rests:
            return points
        pressures = body.pressures(points)
    raise NotConverged


def approach(body: ElasticBody, points_mm: np.ndarray, pressures: np.ndarray, progress: Progress) -> Start:
    """Roughly at rest: a step on the way to a change that is too large to make at once."""
    eased = body.eased(_FIRST_EASE, pressures)
    factor = factored(eased, points_mm, pressures)
    points, _ = _descend(eased, points_mm, factor, _ROUGH, progress)
    return Start(points, eased.pressures(points), factor)


def _descend(
    body: ElasticBody, start_mm: np.ndarray, factor: Factor, effort: tuple[int, float], progress: Progress
) -> tuple[np.ndarray, bool]:
    """The shape after a round of steps, and whether they died down. It can be cancelled at each."""
    steps, tolerance_mm = effort
    points, last_mm = start_mm, np.inf
    for points, wanted_mm in islice(_steps(body, start_mm, factor), steps):
        progress(0, "Finding the resting shape")
        if max(last_mm, wanted_mm) < tolerance_mm:
            return points, True
        last_mm = wanted_mm
    return points, False


def _steps(body: ElasticBody, points: np.ndarray, factor: Factor) -> Iterator[tuple[np.ndarray, float]]:
    """Ever lower shapes without an inverted element, each with the length of the step that was wanted."""
    energy, gradient = body.energy(points)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_MEMORY)
    while np.isfinite(energy):
        direction = -_inverse_hessian_times(gradient, history, factor)
        slope, length = _inner(gradient, direction), 1.0
        rounding = 1e-12 * abs(energy) + 1e-6
        while True:
            new_energy, new_gradient = body.energy(points + length * direction)
            if new_energy <= energy + 1e-4 * length * slope + rounding:
                break
            length *= min(max(-slope * length / (2 * (new_energy - energy - slope * length)), 0.3), 0.6)
            if not length > 1e-9:
                return
        move, change = length * direction, new_gradient - gradient
        if (curvature := _inner(move, change)) > 0:
            history.append((move, change, curvature))
        points, energy, gradient = points + move, new_energy, new_gradient
        yield points, float(np.abs(direction).max())


def factored(body: ElasticBody, points: np.ndarray, pressures: np.ndarray) -> Factor:
    factor = body.factor(points, pressures)
    if factor is None:
        raise NotConverged
    return factor


def _inverse_hessian_times(gradient: np.ndarray, history: deque, factor: Factor) -> np.ndarray:
    weights = []
    vector = gradient.copy()
    for move, change, curvature in reversed(history):
        weights.append(_inner(move, vector) / curvature)
        vector -= weights[-1] * change
    vector = factor.solve(vector)
    for (move, change, curvature), weight in zip(history, reversed(weights), strict=True):
        vector += (weight - _inner(change, vector) / curvature) * move
    return vector


def _inner(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.einsum("ij,ij->", a, b))
