"""The import step without Qt: what a source looks like under the answers so far, and corrections to it."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from formats.child import Child
from formats.errors import InputError
from formats.geometry import Geometry
from formats.progress import Progress, silent
from meshing import frames
from meshing.scan import SIDES, Side
from meshing.torso import Markup, outline_curve, repropose_outline
from planner.case import Case, case_from
from planner.source import Answers, Draft, Source, draft_from
from viewer.scenes.body import POSE_WORDS, DrawnBody
from viewer.scenes.camera import Camera
from viewer.scenes.scene import MARKER, SKIN, TUMOR, WOUND, Layer, Mark, Scene3D, side_caption, side_marks
from viewer.scenes.shapes import balls, loop, specks

LANDMARKS = {"notch": "Notch", "right": "R nipple", "left": "L nipple", "outline": "Outline"}
ROOM = 1.45
"""Around her in a view, so that the marks for head and feet stay clear of the captions."""
_RAW_POINTS, _RAW_TRIANGLES = 12_000, 300_000
_GRAB_MM = 9.0
_QUIET = (0.55, 0.60, 0.66)
_FOOTER = "Her own shape, as the file gives it. For research use."


def in_plain_words(message: str) -> str:
    """Without what only the command line has: sentences about its options, and the code of the axes."""
    sentences = (each for each in re.split(r"(?<=\.) ", message) if not re.search(r"\s--\w", each))
    words = re.sub(r"With (the axes [A-Z]{3}|these axes,)", "As shown,", " ".join(sentences))
    return re.sub(r"(Check|check|and) the axes", r"\1 how she is turned", words) or message


def raw_view(source: Source, answers: Answers) -> tuple[Scene3D, Camera]:
    """The whole file as it is turned, until the answers give a preview."""
    caption = side_caption(answers.side) if answers.side else "Side not chosen"
    if not isinstance(source, Geometry):
        return Scene3D("Preview", caption, note="Her chest shows once the answers fit.", footer=""), Camera()
    points, triangles, axes = source.points, source.triangles, answers.axes or "LPS"
    sample = points[np.random.default_rng(0).choice(len(points), min(len(points), _RAW_POINTS), False)]
    scale = 300 / np.ptp(sample, axis=0).max()
    sample = scale * frames.to_lps_mm(sample, axes, "mm")
    if triangles is not None and 0 < len(triangles) <= _RAW_TRIANGLES:
        body = Layer(scale * frames.to_lps_mm(points, axes, "mm"), frames.to_lps_winding(triangles, axes))
    else:
        body = specks(sample, 4.5, SKIN)
    scene = Scene3D(
        "She should face you, head up", caption, (body,), _direction_marks(sample), footer=_FOOTER
    )
    return scene, Camera.framing(sample, ROOM)


def _direction_marks(points_mm: np.ndarray) -> tuple[Mark, ...]:
    low, high = points_mm.min(axis=0), points_mm.max(axis=0)
    middle, reach = (low + high) / 2, np.array([0, 0, 0.54 * (high - low)[2]])
    return *side_marks(points_mm), Mark("Head", middle + reach), Mark("Feet", middle - reach)


@dataclass(frozen=True, eq=False)
class Preview:
    draft: Draft
    body: Layer
    case: Case | None = None  # A closed cloud is meshed at once, which gives it a surface and a nipple.
    curves_mm: dict[Side, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(
        cls, source: Source, answers: Answers, progress: Progress = silent, mesher: Child | None = None
    ) -> Self:
        progress(0, "Finding the chest and its landmarks")
        draft = draft_from(source, answers)
        if draft.chest:
            return cls(draft, Layer(draft.chest.points_mm, draft.chest.triangles))._with(draft.markup)
        case = case_from(draft, progress, mesher)
        marked = replace(draft, markup=draft.markup.with_nipple(draft.side, case.breast.nipple_mm))
        return cls(marked, replace(DrawnBody.as_scanned(case).before, color=SKIN), case)

    @property
    def movable(self) -> list[str]:
        """Which of ``LANDMARKS`` this source has, or could have."""
        markup = self.draft.markup
        if self.draft.kind == "generic body":
            return []
        if self.case:
            return [self.draft.side]
        return ["notch", *(SIDES if markup.midline_x_mm is not None else [self.draft.side]), "outline"]

    def landmark_at(self, point_mm: np.ndarray) -> str | None:
        markup = self.draft.markup
        places = [("notch", markup.notch_mm), *markup.nipples_mm.items()]
        places += [("outline", point) for outline in markup.outlines_mm.values() for point in outline]
        gaps = [
            (np.linalg.norm(at - point_mm), name)
            for name, at in places
            if at is not None and name in self.movable
        ]
        return min(gaps)[1] if gaps and min(gaps)[0] < _GRAB_MM else None

    def corrected(self, landmark: str, point_mm: np.ndarray) -> Self:
        """For an outline, its nearest dot moves. Raises ``InputError`` for a place that cannot be right."""
        markup, chest = self.draft.markup, self.draft.chest
        if landmark == "outline":
            gaps = {
                side: np.linalg.norm(ring - point_mm, axis=1) for side, ring in markup.outlines_mm.items()
            }
            side = min(gaps, key=lambda side: gaps[side].min())
            return self._with(markup.with_outline_point(side, int(gaps[side].argmin()), point_mm))
        if landmark == "notch":
            markup = markup.with_notch(point_mm)
        else:
            side = "left" if landmark == "left" else "right"
            markup = markup.with_nipple(side, point_mm)
            markup = repropose_outline(chest, markup, side) if chest else markup
        nipples = list(markup.nipples_mm.values())
        if (notch := markup.notch_mm) is not None and any(nipple[2] > notch[2] for nipple in nipples):
            raise InputError("The sternal notch would lie below a nipple. Click again, or check the axes.")
        if notch is not None and any(
            (at[0] > notch[0]) != (side == "left") for side, at in markup.nipples_mm.items()
        ):
            raise InputError("The sternal notch must lie between the nipples. Click again.")
        return self._with(markup)

    def meshed(self, progress: Progress = silent, mesher: Child | None = None) -> Case:
        if not self.case:
            return case_from(self.draft, progress, mesher)
        breast = replace(self.case.breast, nipple_mm=self.draft.markup.nipples_mm[self.draft.side])
        return replace(self.case, breasts={breast.side: breast}, markup=self.draft.markup, sites={})

    def length_to_check(self) -> str:
        markup, side = self.draft.markup, self.draft.side
        if len(markup.nipples_mm) == 2:
            name, length_mm = (
                "Nipple to nipple",
                np.linalg.norm(markup.nipples_mm["left"] - markup.nipples_mm["right"]),
            )
        else:
            name, length_mm = (
                "Width of the breast",
                np.ptp(self.curves_mm.get(side, self.body.points_mm)[:, 0]),
            )
        return f"{name}: {length_mm / 10:.1f} cm"

    def scene(self, lesion: int | None = None) -> Scene3D:
        draft, markup = self.draft, self.draft.markup
        named = {"Notch": markup.notch_mm} | {
            f"{side.title()} nipple": at for side, at in markup.nipples_mm.items()
        }
        points = {name: at for name, at in named.items() if at is not None}
        dots = balls(np.array(list(points.values())), 3.5, MARKER)
        # A landmark from a file can lie a little under the skin, where it must show too.
        layers = [self.body, dots, replace(dots, lift=1, opacity=0.6)]
        for side, curve in self.curves_mm.items():
            color = WOUND if side == draft.side else _QUIET
            layers += [loop(curve, 1.0, color)]
            layers += [balls(markup.outlines_mm[side], 2.6, color)] if self.movable else []
        marks = [Mark(name, at + np.array([0, 0, 15])) for name, at in points.items()]
        for number, tumor in enumerate(draft.tumors):
            beside = np.array([tumor.diameter_mm / 2 + 8, 0, 0])
            color = TUMOR if lesion in (number, None) else _QUIET
            layers.append(balls(tumor.centroid_mm, tumor.diameter_mm / 2, color, 1, 0.8))
            marks += [Mark(str(number + 1), tumor.centroid_mm + beside)] * (len(draft.tumors) > 1)
        caption = side_caption(draft.side, *draft.caveats, POSE_WORDS[draft.pose])
        footer = _FOOTER * (draft.kind != "generic body")
        return Scene3D(
            "Check the landmarks",
            caption,
            tuple(layers),
            (*_direction_marks(self.body.points_mm), *marks),
            footer=footer,
        )

    def _with(self, markup: Markup) -> Self:
        chest = self.draft.chest
        curves = {side: outline_curve(chest, ring) for side, ring in markup.outlines_mm.items() if chest}
        return replace(self, draft=replace(self.draft, markup=markup), curves_mm=curves)
