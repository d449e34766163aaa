"""The standing breast after its wound has healed to a date."""

import numpy as np

from formats.progress import Progress, silent
from simulate.body.prepared import PreparedBreast
from simulate.healing import Healing
from simulate.operations.base import Operation, Resection
from simulate.solver.elastic import ElasticBody

SIMULATOR_VERSION = 2
"""Raise it with any change that moves results: cases, cohorts and model cards name it."""
USUAL_HEALING = Healing()


def operated_body(prepared: PreparedBreast, operation: Resection, part: float = 1.0) -> ElasticBody:
    change = operation.rest_change(prepared, prepared.tissue.physics.healing, part)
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
    healed = operation.healed(prepared, healing or prepared.tissue.physics.healing, progress)
    return healed[: len(prepared.breast.nodes_mm)]


def natural_gain_ml(operation: Resection) -> float:
    """The breast's change of volume without a solve, as the tissue is nearly incompressible."""
    site = operation.site
    growth = operation.rest_change(site.prepared, site.prepared.tissue.physics.healing).growth
    return float((growth[: len(site.volumes_mm3)] - 1) @ site.volumes_mm3) / 1000
