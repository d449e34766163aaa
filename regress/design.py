"""Which breasts a cohort holds, and which operations are simulated on each."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal

import numpy as np

from meshing.scan import SIDES, Pose, Side
from simulate.body.site import QUADRANTS, Quadrant, Site
from simulate.body.tissue import DENSITIES, Density
from simulate.healing import MONTHS_RANGE
from simulate.operations.excision import SIZES_PERCENT
from simulate.operations.specimen import is_behind_nipple
from simulate.operations.technique import CLOSURES, SPECIMENS, Surgery, Technique

DesignName = Literal["paper", "wide"]
# Table 3 of the paper.
_PAPER_BREASTS: tuple[tuple[float, Side], ...] = (
    (496, "left"),
    (803, "left"),
    (1315, "right"),
    (1053, "left"),
    (1203, "right"),
    (560, "right"),
)
_WIDE_POSES: tuple[Pose, ...] = ("prone", "upright", "prone", "supine", "prone", "upright")
WIDE_VOLUMES_ML = (150.0, 2000.0)
WIDE_PERCENTS = (1.0, 25.0)
WIDE_ELLIPSES_MM = (5.0, 35.0)


@dataclass(frozen=True)
class Subject:
    """One breast of a cohort: a closed cloud, or the volume of one that is to be generated."""

    name: str
    patient: str
    side: Side
    pose: Pose
    volume_ml: float = 0.0
    points_mm: np.ndarray | None = None


@dataclass(frozen=True)
class Draw:
    """One case before its breast is known."""

    density: Density
    quadrant: Quadrant | None  # None: under the nipple
    percent: float
    months: float = 12.0
    radiotherapy: bool = False
    technique: Technique = field(default_factory=Technique)

    def surgery(self, site: Site, rng: np.random.Generator) -> Surgery:
        """At a random place in the quadrant's tissue."""
        points, weights = site.tissue_in(self.quadrant) if self.quadrant else (np.empty((0, 3)), None)
        if not len(points):
            points, weights = site.samples_mm.reshape(-1, 3), None
            points = points[np.argsort(np.linalg.norm(points - site.nipple_mm, axis=1))[: len(points) // 25]]
        tumor_mm, technique = rng.choice(points, p=weights), self.technique
        if technique.specimen == "wedge" and is_behind_nipple(site, tumor_mm):
            technique = replace(technique, specimen="cylinder")
        return Surgery(tumor_mm, self.percent, None, self.months, self.radiotherapy, technique)


def generated_subjects(design: DesignName, count: int, rng: np.random.Generator) -> list[Subject]:
    def subject(number: int) -> Subject:
        name = f"generated{number + 1:03}"
        if design == "paper":
            volume_ml, side = _PAPER_BREASTS[number % len(_PAPER_BREASTS)]
            return Subject(name, name, side, "prone", volume_ml)
        volume_ml = rng.uniform(*np.sqrt(WIDE_VOLUMES_ML)) ** 2
        return Subject(name, name, SIDES[rng.integers(2)], _WIDE_POSES[number % len(_WIDE_POSES)], volume_ml)

    return [subject(number) for number in range(count)]


def draws(design: DesignName, wide_count: int, rng: np.random.Generator) -> list[Draw]:
    """The cases of one breast, grouped by density; within a density, in random order."""
    if design == "paper":
        plans = list(product(QUADRANTS, SIZES_PERCENT.values()))
        return [
            Draw(DENSITIES[density], *plans[plan])
            for density in rng.permutation(len(DENSITIES))
            for plan in rng.permutation(len(plans))
        ]
    density = DENSITIES[rng.integers(len(DENSITIES))]
    return [_wide_draw(density, rng) for _ in range(wide_count)]


def _wide_draw(density: Density, rng: np.random.Generator) -> Draw:
    draw = Draw(
        density,
        QUADRANTS[rng.integers(len(QUADRANTS))] if rng.random() > 0.12 else None,
        float(rng.uniform(*np.sqrt(WIDE_PERCENTS)) ** 2),
        radiotherapy=bool(rng.random() < 0.3),
    )
    technique = Technique(
        specimen=SPECIMENS[rng.choice(3, p=[0.4, 0.35, 0.25])],
        closure=CLOSURES[rng.choice(3, p=[0.4, 0.3, 0.3])],
        skin_ellipse_mm=float(rng.uniform(*WIDE_ELLIPSES_MM)) * (rng.random() < 0.25),
        removes_nipple=bool(draw.quadrant is None and rng.random() < 0.4),
    )
    draw = replace(draw, technique=technique)
    # Half keep the usual date. The others lean to the first months, when the shape changes fastest.
    months = float(rng.uniform(*np.sqrt(MONTHS_RANGE)) ** 2)
    return replace(draw, months=months) if rng.random() < 0.5 else draw
