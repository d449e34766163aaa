"""The labelled tumors that a plan speaks of, and how they lie on the table."""

import numpy as np
from scipy.spatial.transform import Rotation

from formats.errors import InputError
from meshing.mri import Lesion
from meshing.nearest import attach_to_tetrahedra, nearest_on_surface
from meshing.scan import Surface
from planner.case import Case
from planner.plan import Plan
from simulate.body.assembly import ramp
from simulate.body.site import Site

_LESION_SLACK_MM = 10.0  # A tumor may reach into the muscle or the skin.


def is_labelled(plan: Plan) -> bool:
    """Its place is left to the labels."""
    return plan.clock_hour is None and plan.quadrant is None


def lesions_in(case: Case, plan: Plan) -> tuple[Lesion, ...]:
    """The labelled tumors that the plan speaks of. One that is typed in stands for one of them."""
    if plan.lesion is None:
        return case.tumors if is_labelled(plan) else case.tumors[:1]
    if plan.lesion and not case.tumors:
        raise unlabelled("where it is and how large, without --lesion")
    if case.tumors and not 0 <= plan.lesion < len(case.tumors):
        raise InputError(f"There is no lesion {plan.lesion + 1}. Choose one from 1 to {len(case.tumors)}.")
    return case.tumors[plan.lesion :][:1]


def diameters_mm(case: Case, plan: Plan) -> list[float]:
    """Of each focus. There is none where the plan gives only a share of the breast."""
    if plan.percent is not None:
        return []
    own = [lesion.diameter_mm for lesion in lesions_in(case, plan)]
    return list(filter(None, [plan.diameter_mm or next(iter(own), None), *own[1:], plan.second_diameter_mm]))


def unlabelled(missing: str) -> InputError:
    return InputError(f"The source has no labelled tumor, so please say {missing}.")


def supine(site: Site, lesion: Lesion) -> tuple[np.ndarray, np.ndarray]:
    """Its centre and balls, supine. A small tumor is firm and only turns; a long one bends."""
    key = lesion.shape_mm.tobytes()
    known = site.memo.setdefault(Lesion, {})
    if key not in known:
        balls = lesion.shape_mm
        stencil = max(lesion.diameter_mm / 3, 5) * np.vstack([np.eye(3), -np.eye(3)])
        scanned = np.vstack([lesion.centroid_mm, lesion.centroid_mm + stencil, balls[:, :3]])
        centre, around, bent = np.split(_laid_down(site, scanned), [1, 7])
        turn = Rotation.align_vectors(around - around.mean(axis=0), stencil)[0]
        turned = centre + turn.apply(balls[:, :3] - lesion.centroid_mm)
        soft = ramp(np.array(lesion.diameter_mm), 25, 60)
        known[key] = centre[0], np.column_stack([turned + soft * (bent - turned), balls[:, 3]])
    return known[key]


def _laid_down(site: Site, scanned_mm: np.ndarray) -> np.ndarray:
    """Points outside the breast go with its nearest. The first is the tumor's centre."""
    breast = site.prepared.breast
    attachment = attach_to_tetrahedra(breast.nodes_mm, breast.tetrahedra, scanned_mm)
    nearest = nearest_on_surface(Surface(breast.nodes_mm, breast.faces), scanned_mm)
    outside = attachment.weights.min(axis=1) < 0
    if outside[0] and nearest.distance_mm[0] > _LESION_SLACK_MM:
        raise InputError(
            f"A labelled tumor lies {nearest.distance_mm[0]:.0f} mm outside the breast's outline. "
            "Widen the outline, or give the tumor's place yourself."
        )
    return np.where(outside[:, None], nearest.attachment.at(site.nodes_mm), attachment.at(site.nodes_mm))
