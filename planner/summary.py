"""An outcome's numbers: the same for the window, the files and scripts."""

from dataclasses import asdict
from typing import Any

import numpy as np

from meshing.distances import point_to_point, statistics, to_nearest_point
from planner.outcome import DISCLAIMER, Outcome


def point_fields(outcome: Outcome) -> dict[str, np.ndarray]:
    """Distances at each skin point. Errors are against the simulator, and need its result."""
    pre, predicted = outcome.pre.points_mm, outcome.predicted.points_mm
    fields = {"predicted_displacement_mm": point_to_point(pre, predicted)}
    if outcome.prediction and outcome.prediction.interval_mm is not None:
        fields["interval_90_mm"] = outcome.prediction.interval_mm
    if simulated := outcome.simulated:
        fields["simulated_displacement_mm"] = point_to_point(pre, simulated.points_mm)
    if simulated and outcome.predicted_by != "simulator":  # Against itself it would score a false zero.
        fields |= {
            "p2p_mm": point_to_point(predicted, simulated.points_mm),
            "global_predicted_to_simulated_mm": to_nearest_point(predicted, simulated.points_mm),
            "global_simulated_to_predicted_mm": to_nearest_point(simulated.points_mm, predicted),
        }
    return fields


def summarise(outcome: Outcome) -> dict[str, Any]:
    case, excision = outcome.case, outcome.excision
    return {
        "side": case.side,
        "side_verified": case.side_verified,
        "anatomy_overruled": case.overruled,
        "levelled_by_deg": case.to_source.angle_deg,
        "source": case.kind,
        "generic": case.generic,
        "scanned_pose": case.breast.pose,
        "plan": asdict(outcome.plan),
        "quadrant": outcome.quadrant,
        "breast_volume_ml": case.breast.volume_ml,
        "excised_ml": excision.volume_ml,
        "excised_percent": excision.percent,
        "cylinder_radius_mm": excision.radius_mm,
        "nipple_mm": outcome.nipple_on(outcome.pre).tolist(),
        "tumor_mm": case.to_source.apply(outcome.tumor_mm()).tolist(),
        "lesions": [
            {
                "number": n,
                "volume_ml": t.volume_ml,
                "diameter_mm": t.diameter_mm,
                "scanned_mm": t.centroid_mm.tolist(),
            }
            for n, t in enumerate(case.tumors, 1)
        ],
        "predicted_by": outcome.predicted_by,
        "distances": {
            name.removesuffix("_mm"): statistics(values) for name, values in point_fields(outcome).items()
        },
        "errors_measured_against": "the simulator, not real surgical outcomes",
        "warnings": list(outcome.warnings),
        "disclaimer": DISCLAIMER,
        "seconds": outcome.seconds,
    }
