"""A source as it was read, in the patient's frame."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

Side = Literal["left", "right"]
Pose = Literal["upright", "prone", "supine"]
SIDES: tuple[Side, ...] = ("left", "right")
POSES: tuple[Pose, ...] = ("upright", "prone", "supine")


def other_side(side: Side) -> Side:
    return "right" if side == "left" else "left"


@dataclass(frozen=True)
class Surface:
    points_mm: np.ndarray  # (points, 3) LPS
    triangles: np.ndarray  # (triangles, 3), wound so that normals point out of the body


@dataclass(frozen=True)
class Scan:
    """Points on a body, in LPS millimetres."""

    points_mm: np.ndarray  # (points, 3)
    pose: Pose
    triangles: np.ndarray | None = None
    landmarks_mm: dict[str, np.ndarray] = field(default_factory=dict)
    """By name: ``sternal_notch``, ``left_nipple``, ``right_nipple`` and any others."""
    breastbone_mm: np.ndarray | None = None  # on the midline between the breasts, if the anatomy shows it
