"""The shape that a scanned body would have without gravity.

The loaded shape is known, so the balance of forces is solved directly for the unloaded one, by
Newton-Krylov steps under a growing share of the weight. A state is (nodes, 4): the unloaded position,
and the pressure over the shear modulus, which makes it count like a millimetre.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.linalg import LinearOperator, gmres

from formats.progress import Progress, silent
from meshing.triangles import incidence
from simulate.solver.bulk import volumes_at
from simulate.solver.elastic import ElasticBody
from simulate.solver.equilibrium import NotConverged
from simulate.solver.factor import Factor

_TOLERANCE_MM, _CAREFUL_TOLERANCE_MM, _ROUGH_TOLERANCE_MM = 0.005, 0.2, 1.5
_FIRST_LOAD_STEP, _SMALLEST_LOAD_STEP = 0.35, 0.05
_LEAST_SHARE = 0.3
_MOST_NEWTON_STEPS = 15
PullBack = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Improves each node's inverse deformation gradient, given the unloaded nodes and the loaded ones."""


def unload(
    scanned: ElasticBody, progress: Progress = silent, pull_back: PullBack | None = None
) -> tuple[np.ndarray, float]:
    """The unloaded nodes of a body whose ``rest_mm`` holds the shape in which it was scanned.

    Also returns the share of the weight that they are for. It is below 1 where no unloaded shape of this
    material sags into the scan: the scan then shows that the material is stiffer, by the inverse.
    """
    path = {0.0: np.column_stack([scanned.rest_mm, np.zeros(len(scanned.rest_mm))])}
    carried, increment, goal = 0.0, _FIRST_LOAD_STEP, 1.0
    while goal >= _LEAST_SHARE:
        progress(carried, "Removing gravity")
        share = min(carried + increment, goal)
        before = max((load for load in path if load < carried), default=-1.0)
        trend = (path[carried] - path.get(before, path[carried])) / (carried - before)
        # Tissue stiffens under load, so the last step's trend overshoots if it is followed in full.
        guesses = (path[carried] + part * (share - carried) * trend for part in (0.6, 0.3))
        guess = next((state for state in guesses if _thinnest(scanned, state) > 0.1), path[carried])
        x, y, z = share * np.array(scanned.weight_pa_mm)
        tolerance_mm = _TOLERANCE_MM if share == goal else _ROUGH_TOLERANCE_MM
        solved = _balance(replace(scanned, weight_pa_mm=(x, y, z)), guess, tolerance_mm, pull_back)
        if solved is not None and share == goal:
            return np.ascontiguousarray(solved[:, :3]), share
        if solved is not None:
            path[share], carried, increment = solved, share, increment * 1.4
        elif (increment := (share - carried) / 2) < _SMALLEST_LOAD_STEP:
            # At the limit the unloaded elements are nearly flat, so stay well short of it.
            goal, increment = 0.85 * carried, _FIRST_LOAD_STEP
            carried = max((load for load in path if load < goal), default=0.0)
            path = {load: state for load, state in path.items() if load <= carried}
    raise NotConverged("this breast's shape without gravity")


def _balance(
    scanned: ElasticBody, state: np.ndarray, tolerance_mm: float, pull_back: PullBack | None
) -> np.ndarray | None:
    newton = None
    for _ in range(_MOST_NEWTON_STEPS):
        newton = newton or _Newton.at(scanned, state, pull_back)
        if newton is None:
            return None
        wanted = newton.correction(state)
        # A rough answer may have flattened an element, from which the next load step could not start.
        if (thinnest := _thinnest(scanned, state)) < 0.02:
            return None
        if np.abs(wanted).max() < (
            min(tolerance_mm, _CAREFUL_TOLERANCE_MM) if thinnest < 0.3 else tolerance_mm
        ):
            return state
        step, length = newton.step(state, wanted), 1.0
        while not (left := _size(newton.correction(state + length * step))) < (1 - length / 5) * _size(
            wanted
        ):
            if (length := length / 2) < 0.1:
                return None
        state = state + length * step
        if left > 0.3 * _size(wanted):
            newton = None
    return None


@dataclass(frozen=True)
class _Newton:
    """Moving a node's unloaded position acts nearly like moving its loaded one the other way, so the
    usual tangent preconditions this problem well."""

    scanned: ElasticBody
    factor: Factor
    pull_back: np.ndarray  # (nodes, 3, 3) the mean inverse deformation gradient around each node

    @classmethod
    def at(cls, scanned: ElasticBody, state: np.ndarray, pull_back: PullBack | None) -> "_Newton | None":
        body = _unloaded_as(scanned, state)
        factor = body.factor(scanned.rest_mm, state[:, 3] * body.material.shear_pa) if body else None
        if body is None or factor is None:
            return None
        corners = body.structure.tetrahedra
        rest, now = (
            points[corners[:, 1:]] - points[corners[:, :1]] for points in (body.rest_mm, scanned.rest_mm)
        )
        inverse = np.linalg.solve(now, rest).transpose(0, 2, 1).reshape(-1, 9)
        around = incidence(corners, len(state)) * body.rest_shapes[0]
        means = (around @ inverse / around.sum(axis=1)[:, None]).reshape(-1, 3, 3)
        return cls(scanned, factor, pull_back(body.rest_mm, scanned.rest_mm, means) if pull_back else means)

    def correction(self, state: np.ndarray) -> np.ndarray:
        """The imbalance, as the change of state that would roughly remove it."""
        body = _unloaded_as(self.scanned, state)
        if body is None:
            return np.full(state.shape, np.nan)
        shear_pa = body.material.shear_pa
        step = self.factor.solve(body.imbalance(self.scanned.rest_mm, state[:, 3] * shear_pa))
        return np.column_stack([np.einsum("nij,nj->ni", self.pull_back, step[:, :3]), -step[:, 3] / shear_pa])

    def step(self, state: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        def response(direction: np.ndarray) -> np.ndarray:
            nudge = 1e-3 * np.sqrt(np.abs(wanted).max()) / max(np.abs(direction).max(), 1e-30)
            return (wanted - self.correction(state + nudge * direction.reshape(-1, 4))).ravel() / nudge

        operator = LinearOperator((state.size, state.size), response, dtype=float)
        with np.errstate(
            all="ignore"
        ):  # A probe may invert an element; the line search then rejects the step.
            return gmres(operator, wanted.ravel(), rtol=0.1, restart=40, maxiter=1)[0].reshape(-1, 4)


def _unloaded_as(scanned: ElasticBody, state: np.ndarray) -> ElasticBody | None:
    body = replace(scanned, rest_mm=np.ascontiguousarray(state[:, :3]))
    return body if body.rest_shapes[0].min() > 0 else None


def _thinnest(scanned: ElasticBody, state: np.ndarray) -> float:
    """The least unloaded volume of an element, over its scanned volume."""
    volumes = volumes_at(np.ascontiguousarray(state[:, :3]), scanned.structure.tetrahedra)
    return float((volumes / scanned.rest_shapes[0]).min())


def _size(change: np.ndarray) -> float:
    return float(np.sqrt(np.einsum("ij,ij->", change, change)))
