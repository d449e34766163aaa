"""From a plan to its outcome: the forest's answer at once, and the simulator's when asked."""

import time
from dataclasses import replace
from pathlib import Path

from formats.progress import Progress, silent
from planner.case import Case
from planner.change import Change
from planner.outcome import Outcome
from planner.placement import place
from planner.plan import Plan
from regress.models import load_model
from regress.regressor import Regressor, outside_range
from simulate.body.posing import usual_firmness
from simulate.body.site import Site
from simulate.operation import natural_gain_ml, operate


def predict(
    case: Case, plan: Plan, model: str | Path | Regressor = "default", progress: Progress = silent
) -> Outcome:
    """``model`` is ``default``, ``paper``, a file from ``study train``, or a loaded model."""
    regressor, name = (
        (load_model(model), Path(model).name) if isinstance(model, str | Path) else (model, "own model")
    )
    started = time.perf_counter()
    case = case.renewed(progress)
    site = case.site(plan.density, progress)
    _ = site.prepared.standing_tangent
    prepared = time.perf_counter()
    change = Change(site, place(case, site, plan), site.prepared.skin().points_mm)
    warnings = (*case.warnings, *_warnings(case, site, plan))
    outcome = Outcome(case, plan, {case.side: change}, name, warnings, regressor=regressor)
    if reason := outside_range(regressor.card, site, outcome.excision):
        outcome = simulate(outcome, progress)
        note = f"This case is outside the forest's range ({reason}), so the simulator answered."
        outcome = replace(outcome, predicted_by="simulator", warnings=(*warnings, note))
        outcome = outcome.with_change(predicted_mm=outcome.levelled.after.points_mm)
    else:
        prediction = regressor.predict(site, outcome.excision)
        outcome = outcome.with_change(
            predicted_mm=change.predicted_mm + prediction.displacement_mm,
            prediction=prediction,
            predicted_gain_ml=natural_gain_ml(site.prepared, outcome.excision),
        )
    seconds = {
        "mesh": case.seconds.get("mesh", 0.0),
        "prepare": prepared - started,
        "predict": time.perf_counter() - prepared,
    }
    return replace(outcome, seconds={**seconds, "simulate": outcome.seconds.get("simulate")})


def simulate(outcome: Outcome, progress: Progress = silent) -> Outcome:
    """The outcome with the simulator's result added. Raises ``InputError`` if it finds no resting shape."""
    if outcome.levelled.simulated is None:
        outcome.check_is_current()
    started = time.perf_counter()
    simulated = {
        side: replace(
            change,
            simulated_nodes_mm=operate(change.site.prepared, change.placement.excision, progress=progress),
        )
        for side, change in outcome.changes.items()
        if change.simulated_nodes_mm is None
    }
    if not simulated:
        return outcome
    seconds = outcome.seconds | {"simulate": time.perf_counter() - started}
    return replace(outcome, changes=outcome.changes | simulated, seconds=seconds)


def _warnings(case: Case, site: Site, plan: Plan) -> list[str]:
    tissue, share = site.prepared.tissue, case.breast.gland_share
    firmness = tissue.firmness / usual_firmness(case.breast, tissue)
    notes = {
        "This is a generic body, not a scan of the patient.": case.generic,
        "The source shows only the breast, so the chest around it is generic.": case.chest is None,
        f"Her standing shape is simulated from a {case.breast.pose} scan.": case.breast.pose != "upright",
        f"Gland and fat come from the labels, so the density letter changes nothing. Gland is "
        f"{100 * (share or 0):.0f} % of this breast, which suggests {case.proposed_density}.": share
        is not None,
        "The effect of radiotherapy rests on weak evidence: one study, from mammograms.": plan.radiotherapy,
        f"Tissue of density {plan.density} could not hold the scanned shape, so it was taken to be "
        f"{firmness:.1f} times as firm. Check the pose if that is unexpected.": firmness > 1.001,
        f"The MRI shows {len(case.tumors)} tumors in this breast; the plan removes one.": len(case.tumors)
        > 1,
    }
    return [note for note, applies in notes.items() if applies]
