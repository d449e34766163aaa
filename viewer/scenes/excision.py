"""The tumor and the tissue that goes with it, as they lie in any pose."""

from meshing.scan import Pose
from planner.outcome import Outcome
from viewer.scenes.clipping import negative_part
from viewer.scenes.scene import TUMOR, WOUND, Layer
from viewer.scenes.shapes import balls

_MARKER_RADIUS_MM = 4.0


def tumor_layer(outcome: Outcome, pose: Pose = "upright") -> Layer:
    diameter_mm = outcome.tumor_diameter_mm
    return balls(
        outcome.levelled.tumor_mm(pose), diameter_mm / 2 if diameter_mm else _MARKER_RADIUS_MM, TUMOR, lift=2
    )


def excision_layers(outcome: Outcome, pose: Pose = "upright") -> tuple[Layer, ...]:
    """The specimen is straight on the table, and bends with the tissue in the other poses."""
    nodes_mm, tumor = outcome.site.prepared.poses_mm[pose], tumor_layer(outcome, pose)
    wound = negative_part(nodes_mm, outcome.case.breast.tetrahedra, outcome.levelled.wound_distance_mm())
    return (Layer(wound[0].points_mm, wound[0].triangles, WOUND, 0.55, lift=1), tumor) if wound else (tumor,)
