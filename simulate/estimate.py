"""A quick estimate of an operation's result, from four back-substitutions and no factoring.

Let the wound's change grow from nothing (s = 0) to all of it (s = 1). The displacement is taken to be
s a + s² b: a is the linear response, and b is corrected three times from the imbalance at larger s.
"""

import numpy as np
from scipy.optimize import brentq

from simulate.body.contact import Contact
from simulate.body.prepared import PreparedBreast
from simulate.operation import operated_body
from simulate.operations.base import Resection
from simulate.solver import bulk

_NUDGE = 0.01
_PROBES = (0.25, 0.45, 0.65)
_CONTRACTION = 0.8
_LEAST_VOLUME = 0.15  # A probe that crushes an element further says nothing about the rest.


def estimate_terms(prepared: PreparedBreast, operation: Resection) -> tuple[np.ndarray, float]:
    """Displacements, (4, nodes, 3), that sum to the estimate; and the largest s that was probed."""
    start = prepared.standing_tangent
    tetrahedra = prepared.standing_body.structure.tetrahedra
    least = _LEAST_VOLUME * bulk.volumes_at(start.points_mm, tetrahedra)
    leftover = prepared.standing_imbalance
    # The factor knows only the contacts that exist before surgery, so they act as springs and no others form.
    chest = prepared.standing_body.term(Contact)
    springs = chest.stiffness(start.points_mm)

    def correction(part: float, change: np.ndarray) -> np.ndarray:
        body = operated_body(prepared, operation, part=part).without(Contact)
        imbalance = body.imbalance(start.points_mm + change[:, :3], start.pressures + change[:, 3])
        imbalance[chest.nodes, :3] += np.einsum("nij,nj->ni", springs, change[chest.nodes, :3])
        return start.factor.solve(leftover - imbalance)

    linear = correction(_NUDGE, np.zeros_like(leftover)) / _NUDGE

    def spare(part: float, quadratic: np.ndarray) -> float:
        """Negative once an element is crushed."""
        points = start.points_mm + (part * linear + part**2 * quadratic)[:, :3]
        return float((bulk.volumes_at(points, tetrahedra) / least).min()) - 1

    terms, quadratic = [linear], np.zeros_like(linear)
    for part in _PROBES:
        # The limit itself, and no step back from it, so that like breasts never get unlike estimates.
        if spare(part, quadratic) < 0:
            part = max(brentq(spare, 0, part, args=(quadratic,), xtol=1e-3), _NUDGE)
        term = np.nan_to_num(
            correction(part, part * linear + part**2 * quadratic) / part**2, posinf=0, neginf=0
        )
        # A correction that does not shrink is diverging, and the larger it is the less of it is kept.
        excess = _size(term) / (_CONTRACTION * _size(terms[-1]) + 1e-12)
        terms.append(term / max(excess, 1) ** 2)
        quadratic = quadratic + terms[-1]
    return np.array(terms)[:, :, :3], part


def _size(term: np.ndarray) -> float:
    return float(np.abs(term[:, :3]).mean())
