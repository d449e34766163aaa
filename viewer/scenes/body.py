"""Her body as it is drawn: the whole chest where there is one, or else the one side."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from formats.progress import Progress, silent
from meshing.breast import outward
from meshing.nearest import nearest_on_surface
from meshing.scan import Pose, Side, Surface
from meshing.torso import outline_curve
from planner.case import Case
from planner.chest import PosedChest
from planner.outcome import Outcome
from simulate.body.assembly import ramp
from simulate.body.tissue import Density
from viewer.scenes.camera import Camera
from viewer.scenes.colors import ColorScale
from viewer.scenes.scene import MARKER, SCAR, SKIN, Layer, Mark, Scene3D, side_caption, side_marks
from viewer.scenes.shapes import loop, tube

POSE_WORDS = {"upright": "standing", "prone": "prone", "supine": "supine"}
_AREOLA_MM = 15.0
_MIDLINE_MM = 10.0
_SCAR_RADIUS_MM = 0.9
_AREOLA_SHADE = np.array([0.07, 0.11, 0.12])
_AROUND_BREASTS_MM = np.array([[-12, 0, -30], [12, 0, 45]])


@dataclass(frozen=True, eq=False)
class DrawnBody:
    """Built once for a density and a pose. Each new shape of the operated breast is then quick to draw."""

    side: Side
    caption: str
    chest: PosedChest
    nipples_mm: tuple[np.ndarray, ...]
    focus_mm: np.ndarray  # (2, 3) the corners of the box that the camera frames
    outline: tuple[Layer, ...] = ()  # what the breast's volume is measured within
    _other: dict[Side, PosedChest | None] = field(default_factory=dict, init=False)  # once it is matched

    @classmethod
    def of(cls, case: Case, density: Density, pose: Pose = "upright", progress: Progress = silent) -> Self:
        prepared = case.site(density, progress).prepared
        chest = PosedChest.of(case, density, pose, progress)
        nipples = [prepared.nipple_mm(pose)]
        if chest and (other := case.other):
            moved = pose != other.pose
            nipples.append(
                case.site(density, side=other.side).prepared.nipple_mm(pose) if moved else other.nipple_mm
            )
        return cls._built(case, pose, chest, prepared.half_chest_mm[pose], nipples)

    @classmethod
    def as_scanned(cls, case: Case) -> Self:
        """Needs no density, and so no simulation."""
        chest = PosedChest.as_scanned(case)
        nipples = [breast.nipple_mm for breast in case.breasts.values()]
        return cls._built(
            case, case.breast.pose, chest, (case.breast.half_chest or case.breast).nodes_mm, nipples
        )

    @classmethod
    def _built(
        cls, case: Case, pose: Pose, chest: PosedChest | None, nodes_mm: np.ndarray, nipples: list[np.ndarray]
    ) -> Self:
        shown = [
            case.breast.skin_at(nodes_mm).points_mm,
            *([case.other.skin.points_mm] if chest and case.other else []),
        ]
        points = np.vstack(shown)
        focus = np.array([points.min(axis=0), points.max(axis=0)])
        focus += _AROUND_BREASTS_MM if chest else _AROUND_BREASTS_MM * [0.3, 0, 0.6]
        caption = side_caption(
            case.side, *case.caveats, POSE_WORDS[pose] + " (simulated)" * (pose != case.breast.pose)
        )
        ring = case.markup.outlines_mm.get(case.side)
        outline: tuple[Layer, ...] = ()
        if chest and case.chest and ring is not None:
            on_chest = nearest_on_surface(case.chest, outline_curve(case.chest, ring)).attachment
            outline = (loop(on_chest.at(chest.before.points_mm), 1.0, MARKER),)
        body = cls(
            case.side,
            caption,
            chest or PosedChest.of_one_side(case.breast, nodes_mm),
            tuple(nipples),
            focus,
            outline,
        )
        _ = body.before.unit_normals  # on the caller's thread, which is not the window's
        return body

    @cached_property
    def before(self) -> Layer:
        skin = self.chest.before
        return Layer(skin.points_mm, skin.triangles, _tinted(skin.points_mm, self.nipples_mm), one_sided=True)

    @cached_property
    def marks(self) -> tuple[Mark, ...]:
        return side_marks(self.focus_mm)

    def after(self, outcome: Outcome, skin: Surface | None = None) -> tuple[Layer, ...]:
        """The body after surgery on one breast or both, and then its scars. Too slow for the window's thread.

        ``skin`` stands in for the treated breast's best answer.
        """
        healed = [self.chest.healed(outcome.levelled, skin)]
        for side, change in outcome.changes.items():
            if side != self.side:
                if side not in self._other:
                    self._other[side] = PosedChest.of(outcome.case, outcome.plan.density, side=side)
                healed += [other.healed(change)] if (other := self._other[side]) else []
        before = self.chest.before
        shifts = healed[0].shifts_mm
        if len(healed) > 1:  # Each side reaches a little past the midline, and the two would pinch it.
            midline_mm = outcome.case.breast.simulated.wall.origin_mm[0]
            across = outward(self.side) * (before.points_mm[:, :1] - midline_mm)
            own = ramp(across, -_MIDLINE_MM, _MIDLINE_MM)
            shifts = own * shifts + (1 - own) * healed[1].shifts_mm
        whole = before.points_mm + shifts
        nipples = [*(each.nipple_mm for each in healed), *self.nipples_mm[len(healed) :]]
        tint = _tinted(whole, [nipple for nipple in nipples if nipple is not None])
        body = Layer(whole, before.triangles, tint, one_sided=True)
        _ = body.unit_normals
        return body, *(_scar(body, line) for each in healed for line in each.incisions_mm)

    def between(self, after: Layer, share: float) -> Layer:
        """The body ``share`` of the way from before to ``after``. Quick enough for every frame."""
        before = self.before
        points = before.points_mm + share * (after.points_mm - before.points_mm)
        return replace(before, points_mm=points, color=share * after.colors() + (1 - share) * before.colors())

    def painted(self, layer: Layer, values: np.ndarray, scale: ColorScale) -> Layer:
        """``layer`` with the operated breast coloured by a value for each point of its skin."""
        spread, cover = self.chest.spread(values)
        colors = scale.colors(spread)
        strength = (3 * cover - 1).clip(0, 1)[:, None]
        return replace(layer, color=strength * colors + (1 - strength) * layer.colors())

    def scene(self, title: str, *layers: Layer, note: str = "") -> Scene3D:
        return Scene3D(title, self.caption, layers, self.marks if layers else (), note)

    def camera(self, close: bool = False) -> Camera:
        """From the front, on both breasts or ``close`` on the operated one."""
        return Camera.framing(self.chest.skin_mm, 1.15) if close else Camera.framing(self.focus_mm, 1.12)


def _tinted(points_mm: np.ndarray, nipples_mm: Sequence[np.ndarray]) -> np.ndarray:
    """A scan has lost its colours, so a faint disc shows where each nipple is taken to be."""
    gap_mm = np.full(len(points_mm), np.inf)
    for nipple in nipples_mm:
        offsets = points_mm - nipple
        gap_mm = np.minimum(gap_mm, np.sqrt(np.einsum("pd,pd->p", offsets, offsets)))
    return np.array(SKIN) - ((_AREOLA_MM - gap_mm) / 6 + 0.5).clip(0, 1)[:, None] * _AREOLA_SHADE


def _scar(body: Layer, line_mm: np.ndarray) -> Layer:
    """The drawn skin is finer than the simulator's, so the line is laid on it anew."""
    near = ((body.points_mm > line_mm.min(axis=0) - 12) & (body.points_mm < line_mm.max(axis=0) + 12)).all(
        axis=1
    )
    if len(triangles := body.triangles[near[body.triangles[:, 0]]]):
        nearest = nearest_on_surface(Surface(body.points_mm, triangles), line_mm)
        line_mm = np.where(nearest.distance_mm[:, None] < 12, nearest.points_mm, line_mm)
    return tube(line_mm, line_mm.mean(axis=0) + np.array([0, 300, 0]), _SCAR_RADIUS_MM, SCAR)
