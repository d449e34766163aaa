"""Resolves "match the other breast" to an operation on it, once the treated breast's shape is known."""

from dataclasses import replace

import numpy as np

from formats.errors import InputError
from formats.progress import Progress
from meshing.scan import other_side
from planner.case import Case
from planner.change import Change
from planner.placement import Placement
from planner.plan import Plan
from simulate.operations.catalogue import planned
from simulate.operations.rebuilding import Rebuilding
from simulate.operations.technique import Surgery, Technique

LEAST_SYMMETRY = 0.9
_HEALED_MONTHS = 12.0
_MOST_LOWERING_MM = 20.0  # Assumed: taking skin from under the nipple lowers it no further.


def check_can_match(case: Case, plan: Plan) -> None:
    if plan.other_breast and case.other is None:
        raise InputError("The source shows only one breast, so there is no other to match.")


def matching(case: Case, plan: Plan, treated: Change, progress: Progress) -> Change:
    """It matches the healed shape, whatever the date that is shown: her operation does not depend on that."""
    if plan.months != _HEALED_MONTHS:
        later = replace(treated.placement, excision=treated.placement.excision.at(_HEALED_MONTHS))
        treated = replace(treated, placement=later).simulate(progress)
    site = case.site(plan.density, progress, other_side(case.side))
    own_ml, goal_ml = site.prepared.breast.volume_ml, treated.breast.volume_ml + treated.gain_ml
    if own_ml < (LEAST_SYMMETRY + 0.01) * goal_ml:
        raise InputError(
            f"The other breast has {own_ml:.0f} mL and the treated one would have {goal_ml:.0f} mL. "
            "A lift or a reduction cannot make it larger."
        )
    nipple_mm = treated.nipple_after_mm
    level_mm = None if nipple_mm is None else float(nipple_mm[2])
    if level_mm is not None and (above := site.prepared.nipple_mm()[2] - level_mm) > _MOST_LOWERING_MM:
        raise InputError(f"The other nipple is already {above:.0f} mm higher, and a lift cannot lower it.")
    is_rebuilt = isinstance(treated.placement.excision, Rebuilding)
    technique = Technique(
        "reduction" if is_rebuilt else "match", volume_ml=min(own_ml, goal_ml), nipple_level_mm=level_mm
    )
    try:
        operation = planned(site, Surgery(np.zeros(3), months=plan.months, technique=technique))
    except InputError as error:
        raise InputError(f"The other breast cannot be matched. {error}") from error
    return Change.unsimulated(site, Placement(operation, None, None))
