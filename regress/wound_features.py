"""A cheap physical estimate of the skin's displacement, and the features from which a forest corrects it.

Each point has a frame of its own: the skin's normal, the way that the estimate slides it along the skin,
and the direction across both. The third is reversed on the right, so that a right breast looks like a left
one. Lengths are in units of the estimate's mean, or of the breast's size.
"""

from dataclasses import dataclass

import numpy as np

from meshing.breast import as_left, outward
from meshing.triangles import unit
from simulate.body.contact import Contact
from simulate.body.site import Site
from simulate.estimate import estimate_terms
from simulate.operations.excision import Excision

FEATURE_COUNT = 45


@dataclass(frozen=True)
class Description:
    """One row for each skin point."""

    estimate_mm: np.ndarray  # (points, 3)
    frames: np.ndarray  # (points, 3, 3): the directions in which a correction is learned
    scale_mm: float  # corrections are in units of this
    features: dict[str, np.ndarray]  # (points,) each


def describe(site: Site, excision: Excision) -> Description:
    prepared, surgery = site.prepared, excision.surgery
    breast, skin, healing = prepared.breast, prepared.skin(), prepared.tissue.physics.healing
    terms, reach = estimate_terms(prepared, excision)
    terms = terms[:, breast.skin_nodes]
    estimate = terms.sum(axis=0)
    scale = float(np.linalg.norm(estimate, axis=1).mean()) + 1e-9
    size_mm = 10 * np.cbrt(breast.volume_ml)

    normal = prepared.standing_normals
    across = unit(np.cross(normal, estimate))
    frames = np.stack([normal, np.cross(across, normal), across * outward(breast.side)], axis=1)
    supine = site.nodes_mm[breast.skin_nodes]
    nearness = (excision.outside_mm(supine) + excision.half_width_mm) / max(excision.half_width_mm, 1.0)
    weight = np.exp(nearness.min() - nearness)
    wound_mm = weight @ skin.points_mm / weight.sum()
    chest, gaps = prepared.standing_body.term(Contact), np.full(len(breast.nodes_mm), 30.0)
    gaps[chest.nodes] = chest.gaps_mm(prepared.half_chest_mm["upright"]).clip(max=60)

    local = {
        "estimate": estimate / scale,
        "linear": terms[0] / scale,
        "second": terms[1] / scale,
        "third": terms[2] / scale,
        "fourth": terms[3] / scale,
        "smooth_fourth": breast.skin_averaging @ (breast.skin_averaging @ terms[3]) / scale,
        "mean_fourth": np.broadcast_to(terms[3].mean(axis=0) / scale, estimate.shape),
        "to_wound": (wound_mm - skin.points_mm) / size_mm,
        "up": np.broadcast_to([0.0, 0, 1], estimate.shape),
    }
    features = {
        f"{name}_{direction}": values
        for name, vectors in local.items()
        for direction, values in zip(
            ("normal", "along", "across"), np.einsum("pij,pj->ip", frames, vectors), strict=True
        )
    }
    place = (skin.points_mm - prepared.nipple_mm()) * as_left(breast.side) / size_mm
    features |= {
        "outward": place[:, 0],
        "backward": place[:, 1],
        "upward": place[:, 2],
        "radii_from_axis": nearness,
        "from_outline": prepared.from_outline_mm / size_mm,
        "above_chest": gaps[breast.skin_nodes] / size_mm,
    }
    whole = {
        "volume_ml": breast.volume_ml,
        "percent": excision.percent,
        "wound_volume": excision.filled(healing),
        "sewn": float(excision.is_sewn),
        "radial_seam": float(surgery.technique.closure == "radial"),
        "skin_taken": surgery.technique.skin_mm / size_mm,
        "wound_depth": nearness.min(),
        "irradiated_volume": healing.irradiated_volume(surgery.months) if surgery.radiotherapy else 1.0,
        "wound_height": (wound_mm[2] - prepared.nipple_mm()[2]) / size_mm,
        "mean_change": scale / size_mm,
        "probed": reach,
        "fourth_size": np.linalg.norm(terms[3], axis=1).mean() / scale,
    }
    return Description(
        estimate, frames, scale, features | {k: np.full(len(estimate), v) for k, v in whole.items()}
    )
