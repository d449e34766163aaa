"""From a plan to its outcome: the forest's answer at once, and the simulator's when asked."""

import time
from dataclasses import replace
from pathlib import Path

from formats.progress import Progress, portion, silent
from planner.case import Case
from planner.change import Change
from planner.lesions import is_labelled, lesions_in
from planner.matching import check_can_match, matching
from planner.outcome import ILLUSTRATION, Outcome
from planner.placement import place
from planner.plan import Plan
from regress.models import load_model
from regress.regressor import Regressor, outside_range
from simulate.body.posing import usual_firmness
from simulate.operation import natural_gain_ml
from simulate.operations.excision import Excision
from simulate.operations.technique import MASTECTOMIES


def predict(
    case: Case, plan: Plan, model: str | Path | Regressor = "default", progress: Progress = silent
) -> Outcome:
    """``model`` is ``default``, ``paper``, a file from ``study train``, or a loaded model."""
    regressor, name = (
        (load_model(model), Path(model).name) if isinstance(model, str | Path) else (model, "own model")
    )
    started = time.perf_counter()
    case = case.renewed(progress)
    check_can_match(case, plan)
    site = case.site(plan.density, progress)
    _ = site.prepared.standing_tangent
    prepared = time.perf_counter()
    change = Change.unsimulated(site, place(case, site, plan))
    operation = change.placement.excision
    warnings = (*case.warnings, *_warnings(case, change, plan), *change.placement.warnings)
    outcome = Outcome(case, plan, {case.side: change}, name, warnings, regressor=regressor)
    if note := _why_simulated(regressor, plan, change):
        outcome = simulate(outcome, progress)
        changes = {
            side: replace(each, predicted_mm=each.after.points_mm) for side, each in outcome.changes.items()
        }
        outcome = replace(outcome, changes=changes, predicted_by="simulator", warnings=(*warnings, note))
    else:
        assert isinstance(operation, Excision)
        prediction = regressor.predict(site, operation)
        outcome = outcome.with_change(
            predicted_mm=change.predicted_mm + prediction.displacement_mm,
            prediction=prediction,
            predicted_gain_ml=natural_gain_ml(operation),
        )
    seconds = {
        "mesh": case.seconds.get("mesh", 0.0),
        "prepare": prepared - started,
        "predict": time.perf_counter() - prepared,
    }
    return replace(outcome, seconds={**seconds, "simulate": outcome.seconds.get("simulate")})


def simulate(outcome: Outcome, progress: Progress = silent) -> Outcome:
    """The outcome with the simulator's result added. Raises ``InputError`` if it finds no resting shape."""
    if outcome.levelled.simulated is not None:
        return outcome
    outcome.check_is_current()
    started, case, plan = time.perf_counter(), outcome.case, outcome.plan
    treated = outcome.levelled.simulate(portion(progress, 0, 0.4 if plan.other_breast else 1))
    changes = {case.side: treated}
    if plan.other_breast:
        other = matching(case, plan, treated, portion(progress, 0.4, 0.6))
        changes[other.breast.side] = other.simulate(portion(progress, 0.6, 1))
    seconds = outcome.seconds | {"simulate": time.perf_counter() - started}
    return replace(outcome, changes=changes, seconds=seconds)


def _why_simulated(regressor: Regressor, plan: Plan, change: Change) -> str | None:
    if plan.operation != "lumpectomy" or plan.other_breast:
        return "The forest knows only a lumpectomy of one breast, so the simulator answered."
    reason = outside_range(regressor.card, change.site, change.placement.excision)
    return reason and f"This case is outside the forest's range ({reason}), so the simulator answered."


def _warnings(case: Case, change: Change, plan: Plan) -> list[str]:
    tissue, share = change.site.prepared.tissue, case.breast.gland_share
    is_conserved = plan.operation not in MASTECTOMIES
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
        f"The MRI shows {len(case.tumors)} tumors in this breast; the plan removes one.": is_conserved
        and is_labelled(plan)
        and len(case.tumors) > len(lesions_in(case, plan)),
        "The tumor's place was typed in, so the labelled tumor may be left behind.": is_conserved
        and bool(case.tumors)
        and not is_labelled(plan),
        ILLUSTRATION: change.placement.excision.is_illustration or plan.other_breast,
        "The hollow that the flap leaves at her side is not simulated.": plan.operation == "flap",
    }
    return [note for note, applies in notes.items() if applies]
