"""The tumor and the tissue that goes with it, as they lie in any pose."""

import numpy as np

from meshing.scan import Pose
from planner.outcome import Outcome
from viewer.scenes.clipping import negative_part
from viewer.scenes.scene import TUMOR, WOUND, Layer
from viewer.scenes.shapes import balls

_MARKER_RADIUS_MM = 4.0


def tumor_layers(outcome: Outcome, pose: Pose = "upright") -> tuple[Layer, ...]:
    """Every focus in one layer; none for a mastectomy whose tumor was not given."""
    if outcome.levelled.placement.tumor is None:
        return ()
    site, supine = outcome.site, np.vstack(outcome.excision.surgery.tumors_mm)
    centres_mm = site.attach(supine[:, :3]).at(site.prepared.poses_mm[pose])
    return (balls(centres_mm, np.where(supine[:, 3] > 0, supine[:, 3], _MARKER_RADIUS_MM), TUMOR, lift=2),)


def excision_layers(outcome: Outcome, pose: Pose = "upright") -> tuple[Layer, ...]:
    """The specimen is straight on the table, and bends with the tissue in the other poses."""
    nodes_mm, tumors = outcome.site.prepared.poses_mm[pose], tumor_layers(outcome, pose)
    if not outcome.excision.specimens:  # A mastectomy takes what lies inside the outline.
        return tumors
    wound = negative_part(nodes_mm, outcome.case.breast.tetrahedra, outcome.levelled.wound_distance_mm())
    return (Layer(wound[0].points_mm, wound[0].triangles, WOUND, 0.55, lift=1), *tumors) if wound else tumors
