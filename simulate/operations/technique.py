"""What is to be done, once a plan has been resolved against one breast."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

OperationName = Literal["lumpectomy", "round-block", "reduction", "flap", "mastectomy", "implant"]
SpecimenName = Literal["cylinder", "ball", "wedge"]
Closure = Literal["open", "radial", "concentric"]
OPERATIONS: tuple[OperationName, ...] = get_args(OperationName)
SPECIMENS: tuple[SpecimenName, ...] = get_args(SpecimenName)
CLOSURES: tuple[Closure, ...] = get_args(Closure)
MASTECTOMIES = ("mastectomy", "implant")
CENTRAL_MM = 20.0
"""A tumor this near the nipple, along the skin, is central."""
AREOLA_RADIUS_MM = 20.0


@dataclass(frozen=True)
class Technique:
    """The default is the paper's operation. Each operation reads only its own settings."""

    operation: OperationName | Literal["match"] = "lumpectomy"
    specimen: SpecimenName = "cylinder"
    closure: Closure = "open"
    skin_ellipse_mm: float = 0.0  # its width
    removes_nipple: bool = False
    together: bool = False  # Several foci go in one specimen.
    ring_mm: float = 15.0  # the width of a round block's ring of skin
    volume_ml: float | None = None  # of the flap, of the implant, or that a reduction or a match keeps
    at_most_ml: float | None = None  # of a rebuilt breast whose implant is not given
    nipple_level_mm: float | None = None  # where a moved nipple goes, standing: its z
    notch_mm: tuple[float, ...] | None = None  # or its distance from this point
    notch_to_nipple_mm: float | None = None

    @property
    def moves_nipple(self) -> bool:
        """To a place that the plan names."""
        return self.nipple_level_mm is not None or self.notch_to_nipple_mm is not None

    @property
    def skin_mm(self) -> float:
        """The width of the skin that a lumpectomy takes."""
        return max(self.skin_ellipse_mm, 2 * AREOLA_RADIUS_MM * self.removes_nipple)


@dataclass(frozen=True)
class Surgery:
    """A lumpectomy needs one of ``percent`` and ``reach_mm``. Positions are in the supine breast."""

    tumor_mm: np.ndarray  # (3,) the centre of the first focus
    percent: float | None = None
    reach_mm: float | None = None  # of the cut beyond the foci
    months: float = 12.0
    radiotherapy: bool = False
    technique: Technique = field(default_factory=Technique)
    foci: tuple[np.ndarray, ...] = ()  # each as (balls, 4) centres and radii; if none, ``tumor_mm`` alone

    @property
    def tumors_mm(self) -> tuple[np.ndarray, ...]:
        return self.foci or (np.append(self.tumor_mm, 0.0)[None],)
