"""Resolves a plan to an operation on one breast, and a picked point back to a plan."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from formats.errors import InputError
from meshing.mri import Lesion
from meshing.nearest import Attachment, nearest_on_surface
from planner.case import Case
from planner.lesions import is_labelled, lesions_in, supine, unlabelled
from planner.plan import MOST_PERCENT, Plan, PlanDoesNotFit
from simulate.body.clock import address_of, inward_at, skin_path
from simulate.body.site import QUADRANT_NAMES, Quadrant, Site, quadrant_of_hour
from simulate.operations import round_block
from simulate.operations.base import Operation
from simulate.operations.catalogue import planned
from simulate.operations.specimen import clearance_mm
from simulate.operations.technique import MASTECTOMIES, Surgery, Technique

_USUAL_DEPTH_MM = 15.0
_RIM_MM = 5.0  # A tumor must lie this far inside the outline.
_NIPPLE_CLEARANCE_MM = 10.0  # Assumed: the least between a tumor and a nipple that a mastectomy keeps.
_CENTRAL_REACH_MM = 25.0  # from the tumor's edge, beyond which taking the nipple makes no central excision
_VOXEL_MM = 1.0  # A label's edge is no surer than this.
_MOST_PERCENTS = {"lumpectomy": MOST_PERCENT, "flap": MOST_PERCENT, "round-block": round_block.MOST_PERCENT}


@dataclass(frozen=True)
class Placement:
    """A mastectomy may have no tumor given, and a matched breast has none."""

    excision: Operation
    quadrant: Quadrant | None
    tumor: Attachment | None
    warnings: tuple[str, ...] = ()


def place(case: Case, site: Site, plan: Plan, as_stored: bool = False) -> Placement:
    """Raises ``InputError`` if it does not suit the breast or leaves tumor behind.

    That is a ``PlanDoesNotFit`` where there is a nearest plan that fits. A plan that was already shown opens
    ``as_stored``, even if it left tumor behind.
    """
    technique, lesions = _technique(case, site, plan), lesions_in(case, plan)
    is_whole = plan.operation in MASTECTOMIES
    labelled = [supine(site, lesion) for lesion in lesions] if is_labelled(plan) else []
    tumor_mm, quadrant = site.nipple_mm, None
    if plan.clock_hour is not None:
        tumor_mm, quadrant = _by_clock(site, plan), quadrant_of_hour(case.side, plan.clock_hour)
    elif plan.quadrant:
        tumor_mm, quadrant = _centroid(site, plan.quadrant), plan.quadrant
    elif labelled:
        tumor_mm, quadrant = labelled[0][0], site.quadrant_at(labelled[0][0])
    elif not is_whole:
        raise unlabelled("where the tumor is (--quadrant, or --clock with --from-nipple)")
    if plan.percent is None and plan.diameter_mm is None and not (lesions or is_whole):
        raise unlabelled("how much is removed (--size or --diameter)")

    foci = _foci(site, plan, tumor_mm, lesions, labelled)
    reach_mm = plan.margin_mm if plan.percent is None else None
    surgery = Surgery(tumor_mm, plan.percent, reach_mm, plan.months, plan.radiotherapy, technique, foci)
    tumors = [balls for _, balls in labelled] or [foci[0]] * bool(quadrant)
    tumors += foci[-1:] * (plan.second_clock_hour is not None)
    for lesion in case.tumors * is_whole:  # A kept nipple must be clear of them all, whatever the plan names.
        with suppress(InputError):  # One outside the breast is far from it.
            tumors.append(supine(site, lesion)[1])
    nipple_gap_mm = _check_nipple(site, plan, tumors) if tumors else np.inf
    operation, margin_mm = planned(site, surgery), np.inf
    if not is_whole:
        margin_mm = min(clearance_mm(operation.specimens, each) for each in tumors)
    if not as_stored:
        _check_amount(plan, operation, margin_mm, bool(labelled))
    notes = {
        f"This size leaves a margin of {max(margin_mm, 0):.0f} mm around the labelled tumor.": bool(labelled)
        and margin_mm < plan.margin_mm - 1,
        "The tumor reaches the nipple, which this plan keeps.": nipple_gap_mm < 0 and not plan.removes_nipple,
    }
    tumor = site.attach(tumor_mm[None]) if quadrant else None
    return Placement(operation, quadrant, tumor, tuple(note for note, applies in notes.items() if applies))


def _check_amount(plan: Plan, operation: Operation, margin_mm: float, labelled: bool) -> None:
    if operation.percent > (most := _MOST_PERCENTS.get(plan.operation, 100)) + 0.05:
        limit = "a round block closes up to" if plan.operation == "round-block" else "the simulator stops at"
        cause = f"This would remove {operation.percent:.0f} % of the breast, and {limit} {most:.0f} %."
        if labelled or plan.second_diameter_mm:  # Less would not hold her tumors.
            raise InputError(f"{cause} A ball removes less; a reduction or a mastectomy can remove more.")
        raise PlanDoesNotFit(cause, replace(plan, percent=most, diameter_mm=None))
    if labelled and margin_mm < -_VOXEL_MM:
        raise PlanDoesNotFit(
            f"This would leave tumor behind: it reaches {-margin_mm:.0f} mm past the specimen.",
            replace(plan, percent=None, diameter_mm=None),
        )


def _foci(
    site: Site,
    plan: Plan,
    tumor_mm: np.ndarray,
    lesions: tuple[Lesion, ...],
    labelled: list[tuple[np.ndarray, np.ndarray]],
) -> tuple[np.ndarray, ...]:
    def ball(centre_mm: np.ndarray, diameter_mm: float) -> np.ndarray:
        return np.append(centre_mm, diameter_mm / 2)[None]

    foci = [
        balls if plan.specimen == "ball" else np.vstack([ball(centre, lesion.diameter_mm), balls])
        for (centre, balls), lesion in zip(labelled, lesions, strict=False)
    ]
    if plan.diameter_mm or not foci:
        is_sized = plan.percent is None and lesions
        foci[:1] = [ball(tumor_mm, plan.diameter_mm or (lesions[0].diameter_mm if is_sized else 0))]
    if plan.second_diameter_mm:
        second = Plan(plan.density, None, plan.second_clock_hour, plan.second_from_nipple_mm)
        try:
            foci.append(ball(_by_clock(site, second), plan.second_diameter_mm))
        except PlanDoesNotFit as error:
            nearest = replace(plan, second_from_nipple_mm=error.nearest.from_nipple_mm)
            raise PlanDoesNotFit("The second focus lies outside the breast.", nearest) from error
    return tuple(foci)


def _technique(case: Case, site: Site, plan: Plan) -> Technique:
    if plan.operation == "implant" and plan.other_breast and case.other:
        return replace(plan.technique, at_most_ml=case.other.volume_ml)
    if plan.nipple_lift_mm is not None:
        return replace(
            plan.technique, nipple_level_mm=float(site.prepared.nipple_mm()[2] + plan.nipple_lift_mm)
        )
    if plan.notch_to_nipple_mm is None:
        return plan.technique
    if case.markup.notch_mm is None:
        raise InputError("The source shows no sternal notch, so give the nipple's new place as a lift.")
    notch_mm = tuple(case.markup.notch_mm.tolist())
    return replace(plan.technique, notch_mm=notch_mm, notch_to_nipple_mm=plan.notch_to_nipple_mm)


def _check_nipple(site: Site, plan: Plan, tumors: Sequence[np.ndarray]) -> float:
    """Returns how far the nearest tumor's edge lies from the nipple."""
    balls = np.vstack(tumors)
    offsets = balls[:, :3] - site.nipple_mm
    gap_mm = float((np.linalg.norm(offsets, axis=1) - balls[:, 3]).min())
    is_whole = plan.operation in MASTECTOMIES
    # The paper's cylinder is defined as reaching the skin wherever it lies.
    is_papers = replace(plan.technique, together=False) == Technique()
    if not (plan.removes_nipple or is_papers) and gap_mm < _NIPPLE_CLEARANCE_MM * is_whole:
        nearness = f"comes within {gap_mm:.0f} mm of" if gap_mm > 0 else "reaches"
        raise InputError(f"The tumor {nearness} the nipple, so keeping the nipple could leave tumor behind.")
    if plan.removes_nipple and not is_whole and plan.operation != "reduction":
        off_axis = np.linalg.norm(np.cross(offsets, site.axis_through(site.nipple_mm)), axis=1)
        if (aside_mm := (off_axis - balls[:, 3]).min()) > _CENTRAL_REACH_MM:
            raise InputError(
                f"Only a central excision takes the nipple, and this tumor lies {aside_mm:.0f} mm from it."
            )
    return gap_mm


def moved_to(site: Site, plan: Plan, standing_mm: np.ndarray) -> Plan:
    """The plan with its tumor under the point of the standing skin that is nearest ``standing_mm``."""
    on_skin = nearest_on_surface(site.prepared.skin(), np.asarray(standing_mm, float)[None]).attachment
    hour, distance_mm = address_of(site, on_skin.at(site.prepared.skin("supine").points_mm)[0])
    hour = round(hour * 60) / 60 or 12.0
    distance_mm = min(round(distance_mm), _reach_mm(skin_path(site, hour).distances_mm[-1]))
    return replace(plan, quadrant=None, clock_hour=hour, from_nipple_mm=float(distance_mm), depth_mm=None)


def _reach_mm(path_mm: float) -> int:
    return max(math.floor(path_mm - _RIM_MM), 0)


def _by_clock(site: Site, plan: Plan) -> np.ndarray:
    assert plan.clock_hour is not None and plan.from_nipple_mm is not None
    path = skin_path(site, plan.clock_hour)
    reach_mm = _reach_mm(path.distances_mm[-1])
    on_skin = path.at(min(plan.from_nipple_mm, reach_mm))
    inward = inward_at(site, on_skin)
    far_side = site.ends_along(on_skin + 0.5 * inward, inward).at(site.nodes_mm)[1]
    thickness_mm = math.floor(max((far_side - on_skin) @ inward, 0))
    fitting = replace(
        plan,
        from_nipple_mm=min(plan.from_nipple_mm, reach_mm),
        depth_mm=None if plan.depth_mm is None else min(plan.depth_mm, thickness_mm),
    )
    if fitting.from_nipple_mm != plan.from_nipple_mm:
        raise PlanDoesNotFit(f"At that hour the breast ends {reach_mm} mm from the nipple.", fitting)
    if fitting != plan:
        raise PlanDoesNotFit(f"Lying on her back, the breast is only {thickness_mm} mm thick there.", fitting)
    return on_skin + inward * (
        min(_USUAL_DEPTH_MM, thickness_mm / 2) if plan.depth_mm is None else plan.depth_mm
    )


def _centroid(site: Site, quadrant: Quadrant) -> np.ndarray:
    points, weights = site.tissue_in(quadrant)
    if not len(points):
        raise InputError(
            f"This breast has no {QUADRANT_NAMES[quadrant]} quadrant. Check the nipple's position."
        )
    centroid = np.einsum("i,ij->j", weights, points)
    # The centroid of a thin, curved quadrant can lie behind the chest wall.
    if site.attach(centroid[None]).weights.min() < 0:
        return points[np.linalg.norm(points - centroid, axis=1).argmin()]
    return centroid
