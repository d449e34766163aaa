"""Breasts seen from the front, like the shape paper's Figures 9 to 12 and 16."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from meshing.scan import Surface
from meshing.triangles import area_vectors, unit
from planner.study import Study
from viewer.study.plots import add_title

_TOWARD_LIGHT = np.array([0.3, -0.85, 0.43])


@dataclass(frozen=True)
class Picture:
    title: str
    skin: Surface
    values_mm: np.ndarray  # (points,)


def series(study: Study, varied: str) -> list[Picture]:
    """For each density, side, quadrant or size, the case that is otherwise most like the cohort's first."""
    records = study.cohort.records
    traits = study.groups | {"side": np.array([record.side for record in records])}
    unlike = sum(values != values[0] for name, values in traits.items() if name != varied)
    tumors = np.array([record.tumor_mm for record in records])
    unlike = 1000 * (unlike + 4 * (traits["patient"] != traits["patient"][0]))
    unlike = unlike + np.linalg.norm(tumors - tumors[0], axis=1)
    pictures = []
    for level in sorted(set(traits["side"]), reverse=True) if varied == "side" else study.levels(varied):
        case = study.case(int(np.where(traits[varied] == level, unlike, np.inf).argmin()))
        prepared, record = case.site.prepared, case.record
        title = f"{record.side}, density {record.density}\n{record.quadrant}, {record.percent:.3g} %"
        moves = np.linalg.norm(case.displacement_mm[prepared.breast.skin_nodes], axis=1)
        after = prepared.breast.skin_at(prepared.poses_mm["upright"] + case.displacement_mm)
        pictures.append(Picture(title, after, moves))
    return pictures


def poor_fair_good(study: Study, model: str) -> list[Picture]:
    """The predicted skin of the model's worst, median and best case."""
    errors = study.errors_mm(model)
    order, pictures = np.argsort(errors), []
    for words, number in (("Worst", order[-1]), ("Median", order[len(order) // 2]), ("Best", order[0])):
        case, moves = study.case(number), study.answer(model, number).displacement_mm
        pre, truth = case.site.prepared.skin(), case.displacement_mm[case.site.prepared.breast.skin_nodes]
        title = f"{words}: {errors[number]:.2f} mm\n{case.record.name}, {case.record.side}"
        skin = Surface(pre.points_mm + moves, pre.triangles)
        pictures.append(Picture(title, skin, np.linalg.norm(moves - truth, axis=1)))
    return pictures


def draw_pictures(figure: Figure, pictures: Sequence[Picture], label: str) -> None:
    """On one scale of length and one of colour. The patient's left is on the right of the page."""
    scale = ScalarMappable(Normalize(0, max(p.values_mm.max() for p in pictures)), colormaps["viridis"])
    reach = 0.52 * max(np.ptp(p.skin.points_mm[:, ::2], axis=0).max() for p in pictures)
    row = figure.subplots(1, len(pictures), squeeze=False)[0]
    for axes, picture in zip(row, pictures, strict=True):
        points = picture.skin.points_mm
        points = points - (points.min(axis=0) + points.max(axis=0)) / 2
        far_first = picture.skin.triangles[np.argsort(-points[picture.skin.triangles, 1].mean(axis=1))]
        light = 0.65 + 0.35 * np.abs(unit(area_vectors(points, far_first)) @ _TOWARD_LIGHT)
        colours = scale.to_rgba(picture.values_mm[far_first].mean(axis=1))[:, :3] * light[:, None]
        corners: Any = points[far_first][..., ::2]  # matplotlib is quickest with one array.
        axes.add_collection(PolyCollection(corners, color=colours, linewidths=0.3), autolim=False)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
        add_title(axes, picture.title)
        axes.set_axis_off()
    figure.colorbar(scale, ax=list(row), label=label, shrink=0.8)
