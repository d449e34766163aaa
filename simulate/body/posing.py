"""From the pose in which she was scanned to her unloaded shape, and on to the other poses."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from formats.progress import Progress, portion, silent
from meshing.breast import Breast, outward
from meshing.scan import POSES, Pose
from simulate.body.assembly import Assembly
from simulate.body.prepared import PreparedBreast
from simulate.body.support import Support
from simulate.body.tissue import Tissue
from simulate.solver.compiling import compiling_reported
from simulate.solver.elastic import ElasticBody
from simulate.solver.equilibrium import Start, settle
from simulate.solver.skin import Skin
from simulate.solver.unloading import unload

_LEAN = 0.25
_LYING_TOLERANCE_MM = 0.1  # Only the standing shape is the start of further solves.


def prepare(breast: Breast, tissue: Tissue, progress: Progress = silent) -> PreparedBreast:
    """Raises ``NotConverged`` rather than guess."""
    assembly, scanned_mm = Assembly(breast), breast.simulated.nodes_mm
    tissue = replace(tissue, firmness=tissue.firmness * usual_firmness(breast, tissue))
    scanned = assembly.body(tissue, breast.pose)
    with compiling_reported(progress):  # Unloading is the first to use the solver's kernels.
        unloaded, share = unload(scanned, portion(progress, 0, 0.5), scanned.term(Support).pulled_back)
    tissue = replace(tissue, firmness=tissue.firmness / share)
    lying = tissue
    if (
        breast.pose == "upright"
    ):  # As firm as she stands, a large breast would hardly move when she lies down.
        lying = replace(tissue, firmness=max(np.sqrt(tissue.firmness), _firmness_by_size(breast, tissue)))
    rounded = unloaded
    if breast.pose != "supine":
        rounded = _rounded(assembly.body(lying, "upright", unloaded), lying, portion(progress, 0.5, 0.6))
    start = Start.of(assembly.body(lying, "upright", rounded), rounded, np.zeros(len(rounded)))

    def lay(pose: Pose) -> np.ndarray:
        if pose == breast.pose:
            return scanned_mm
        body, step = assembly.body(lying, pose, rounded), portion(progress, 0.6, 1)
        if pose == "upright":
            return settle(body, start, step)
        # A tall breast could topple either way on the table. Real ones go outward, so it is started that way.
        _, back, up = body.weight_pa_mm
        leaning = replace(body, weight_pa_mm=(_LEAN * back * outward(breast.side), back, up))
        return settle(body, start, step, leaning if pose == "supine" else None, _LYING_TOLERANCE_MM)

    with ThreadPoolExecutor(len(POSES)) as pool:
        poses = dict(zip(POSES, pool.map(lay, POSES), strict=True))
    return PreparedBreast(assembly, tissue, unloaded if breast.pose == "upright" else rounded, poses)


def usual_firmness(breast: Breast, tissue: Tissue) -> float:
    """A numerical rule, in place of the pre-stress that real tissue has.

    Unloaded at the usual moduli, a large standing breast would flip over her shoulder when she lies down.
    """
    standing = breast.volume_ml / tissue.physics.standing_firm_above_ml
    return max(_firmness_by_size(breast, tissue), standing * (breast.pose == "upright"))


def _firmness_by_size(breast: Breast, tissue: Tissue) -> float:
    """Without it, a large breast collapses into a ring on the table."""
    return float(max(breast.volume_ml / tissue.physics.firm_above_ml, 1.0) ** 0.2)


def _rounded(body: ElasticBody, tissue: Tissue, progress: Progress) -> np.ndarray:
    """Smoothing, not physics: an even tension in the skin takes out flat sides and creases."""
    # Skin that wants half its length, and does not stiffen, pulls nearly evenly.
    taut = Skin(body.term(Skin).triangles, tissue.firmness * tissue.physics.rounding_pa_mm, 1e-3, 0.5)
    weightless = replace(body, weight_pa_mm=(0.0, 0.0, 0.0)).with_term(taut)
    start = Start.of(weightless, body.rest_mm, np.zeros(len(body.rest_mm)))
    return settle(weightless, start, progress, tolerance_mm=_LYING_TOLERANCE_MM)
