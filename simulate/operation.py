"""The standing breast after its wound has healed to a date."""

import numpy as np

from formats.progress import Progress, silent
from meshing.triangles import tetrahedron_volumes
from simulate.body.prepared import PreparedBreast
from simulate.healing import Healing
from simulate.operations.base import Operation
from simulate.solver.elastic import ElasticBody
from simulate.solver.equilibrium import settle

SIMULATOR_VERSION = 2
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
    healed = settle(operated_body(prepared, operation, healing), prepared.standing, progress)
    return healed[: len(prepared.breast.nodes_mm)]


def natural_gain_ml(prepared: PreparedBreast, operation: Operation) -> float:
    """The breast's change of volume without a solve, as the tissue is nearly incompressible."""
    breast, change = prepared.breast, operation.rest_change(prepared, prepared.tissue.physics.healing)
    volumes = tetrahedron_volumes(breast.nodes_mm, breast.tetrahedra)
    return float((change.growth[: len(volumes)] - 1) @ volumes) / 1000
