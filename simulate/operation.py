"""The standing breast after its wound has healed to a date."""

import numpy as np

from formats.progress import Progress, silent
from simulate.body.prepared import PreparedBreast
from simulate.healing import Healing
from simulate.operations.base import Operation
from simulate.solver.elastic import ElasticBody
from simulate.solver.equilibrium import settle

SIMULATOR_VERSION = 1
"""Raise it with any change that moves results: cases, cohorts and model cards name it."""
USUAL_HEALING = Healing()


def operated_body(
    prepared: PreparedBreast, operation: Operation, healing: Healing | None = None, part: float = 1.0
) -> ElasticBody:
    change = operation.rest_change(prepared, healing or prepared.tissue.physics.healing, part)
    return change.applied_to(prepared.standing_body)


def operate(
    prepared: PreparedBreast,
    operation: Operation,
    healing: Healing | None = None,
    progress: Progress = silent,
) -> np.ndarray:
    """The nodes, (nodes, 3), of the healed breast, standing. Raises ``NotConverged`` rather than guess.

    ``healing`` stands in for that of the breast's own physics.
    """
    return settle(operated_body(prepared, operation, healing), prepared.standing, progress)
