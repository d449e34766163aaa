"""Resolves a plan to an operation on one breast, and a picked point back to a plan."""

import math
from dataclasses import dataclass, replace

import numpy as np

from formats.errors import InputError
from meshing.mri import Lesion
from meshing.nearest import Attachment, attach_to_tetrahedra, nearest_on_surface
from meshing.scan import Surface
from planner.case import Case
from planner.plan import MOST_PERCENT, Plan, PlanDoesNotFit
from simulate.body.clock import address_of, inward_at, skin_path
from simulate.body.site import QUADRANT_NAMES, Quadrant, Site, quadrant_of_hour
from simulate.operations.base import Operation, Surgery
from simulate.operations.excision import excise

_USUAL_DEPTH_MM = 15.0
_RIM_MM = 5.0  # A tumor must lie this far inside the outline.
_LESION_SLACK_MM = 10.0  # A tumor may reach into the muscle or the skin.


@dataclass(frozen=True)
class Placement:
    excision: Operation
    quadrant: Quadrant
    tumor: Attachment


def place(case: Case, site: Site, plan: Plan) -> Placement:
    """Raises ``PlanDoesNotFit``, with the nearest plan that does, if this one leaves the breast."""
    if plan.lesion:
        _lesion(case, plan, "where it is and how large, without --lesion")
    if plan.clock_hour is not None:
        tumor_mm, quadrant = _by_clock(site, plan), quadrant_of_hour(case.side, plan.clock_hour)
    else:
        tumor_mm = _centroid(site, plan.quadrant) if plan.quadrant else _labelled(case, site, plan)
        quadrant = plan.quadrant or site.quadrant_at(tumor_mm)
    radius_mm = None
    if plan.percent is None:
        diameter_mm = (
            plan.diameter_mm or _lesion(case, plan, "how much is removed (--size or --diameter)").diameter_mm
        )
        radius_mm = diameter_mm / 2 + plan.margin_mm
    excision = excise(site, Surgery(tumor_mm, plan.percent, radius_mm, plan.months, plan.radiotherapy))
    if excision.percent > MOST_PERCENT + 0.05:
        raise PlanDoesNotFit(
            f"This would remove {excision.percent:.0f} % of the breast, "
            f"and the simulator stops at {MOST_PERCENT:.0f} %.",
            replace(plan, percent=MOST_PERCENT, diameter_mm=None),
        )
    return Placement(excision, quadrant, site.attach(tumor_mm[None]))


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


def _lesion(case: Case, plan: Plan, missing: str) -> Lesion:
    if not case.tumors:
        raise InputError(f"The source has no labelled tumor, so please say {missing}.")
    if not 0 <= plan.lesion < len(case.tumors):
        raise InputError(f"There is no lesion {plan.lesion + 1}. Choose one from 1 to {len(case.tumors)}.")
    return case.tumors[plan.lesion]


def _labelled(case: Case, site: Site, plan: Plan) -> np.ndarray:
    breast = case.breast
    centre = _lesion(
        case, plan, "where the tumor is (--quadrant, or --clock with --from-nipple)"
    ).centroid_mm[None]
    attachment = attach_to_tetrahedra(breast.nodes_mm, breast.tetrahedra, centre)
    if attachment.weights.min() < 0:
        nearest = nearest_on_surface(Surface(breast.nodes_mm, breast.faces), centre)
        if nearest.distance_mm[0] > _LESION_SLACK_MM:
            raise InputError(
                f"The labelled tumor lies {nearest.distance_mm[0]:.0f} mm outside the breast's outline. "
                "Widen the outline, or give the tumor's place yourself."
            )
        attachment = nearest.attachment
    return attachment.at(site.nodes_mm)[0]
