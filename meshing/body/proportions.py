"""Ordinary proportions, and how far a body may depart from them.

A trait is 0 for the ordinary and ±1 for a common departure. Whatever the traits, the shape stays sound.
The constants were chosen by eye; they are not population statistics.
"""

import numpy as np
import scipy

from meshing.body.mound import Mound
from meshing.body.torso import Torso

TORSO_TRAITS = 2  # girth, depth
BREAST_TRAITS = 9  # size, then those unpacked in `mound_of`
TRAIT_LIMIT = 4.0
_SIZE_STEP = 0.45  # in the logarithm of volume
_MIDDLE_ML = 550.0


def size_of_volume(volume_ml: float) -> float:
    return float(np.log(volume_ml / _MIDDLE_ML) / _SIZE_STEP)


def torso_of(traits: np.ndarray, size: float) -> Torso:
    """Larger breasts come with a somewhat larger chest."""
    girth, depth = map(float, traits)
    return Torso(scale=1.04 * float(np.exp(0.11 * girth + 0.04 * size)), depth_ratio=1 + 0.04 * depth)


def mound_of(traits: np.ndarray, torso: Torso) -> Mound:
    size, spacing, width, fold, droop, pole, fullness, splay, nipple = traits
    inner_edge_mm = 7.5 + 3 * torso.scale * np.exp(0.45 * spacing - 0.2 * size)
    # The outer edge stays in front of the side of the chest.
    room_mm = 0.98 * torso.quarter_mm - inner_edge_mm
    wish_mm = 152 * np.exp(0.12 * size + 0.09 * width) * np.sqrt(torso.scale)
    width_mm = (wish_mm**-8 + room_mm**-8) ** (-1 / 8)
    projection_mm = 43 * np.exp(0.29 * size - 0.07 * width)
    # Only a breast that stands well off the chest has the skin to hang.
    hang = scipy.special.expit((projection_mm - 34) / 5) * scipy.special.expit(
        -1.9 + 0.55 * size + 1.0 * droop
    )
    droop_mm = 1.35 * projection_mm * hang
    fold_drop_mm = _between(160, 300, -0.45 + 0.2 * size + 0.4 * fold)
    return Mound(
        inner_edge_mm=float(inner_edge_mm),
        width_mm=float(width_mm),
        fold_drop_mm=fold_drop_mm,
        projection_mm=float(projection_mm),
        droop_mm=float(droop_mm),
        lower_pole_mm=float(
            min(width_mm, fold_drop_mm - 60) * _between(0.29, 0.51, 0.5 * pole) + 0.16 * droop_mm
        ),
        upper_fullness=_between(-1, 1, 0.7 * fullness - 2 * hang),
        splay_deg=_between(2, 28, 0.6 * splay),
        nipple_ring=_between(-0.4, 2.2, -0.8 + 0.6 * nipple + 2.2 * hang),
    )


def _between(low: float, high: float, logit: float) -> float:
    return float(low + (high - low) * scipy.special.expit(logit))
