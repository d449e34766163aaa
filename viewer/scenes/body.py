"""Her body as it is drawn: the whole chest where there is one, or else the one side."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from formats.progress import Progress, silent
from meshing.nearest import nearest_on_surface
from meshing.scan import Pose, Side, Surface
from meshing.torso import outline_curve
from planner.case import Case
from planner.chest import PosedChest
from simulate.body.tissue import Density
from viewer.scenes.camera import Camera
from viewer.scenes.colors import ColorScale
from viewer.scenes.scene import MARKER, SKIN, Layer, Mark, Scene3D, side_caption, side_marks
from viewer.scenes.shapes import loop

POSE_WORDS = {"upright": "standing", "prone": "prone", "supine": "supine"}
_AREOLA_MM = 15.0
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
        return self._skin_at(self.chest.before.points_mm)

    @cached_property
    def marks(self) -> tuple[Mark, ...]:
        return side_marks(self.focus_mm)

    def layer(self, skin: Surface | None = None) -> Layer:
        """The body with the operated breast's skin lying as ``skin``, or as before surgery."""
        return self.before if skin is None else self._skin_at(self.chest.with_skin(skin).points_mm)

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

    def _skin_at(self, points_mm: np.ndarray) -> Layer:
        return Layer(points_mm, self.chest.before.triangles, self._tint, one_sided=True)

    @cached_property
    def _tint(self) -> np.ndarray:
        """A scan has lost its colours, so a faint disc shows where each nipple is taken to be."""
        points = self.chest.before.points_mm
        gap_mm = np.min([np.linalg.norm(points - nipple, axis=1) for nipple in self.nipples_mm], axis=0)
        return np.array(SKIN) - ((_AREOLA_MM - gap_mm) / 6 + 0.5).clip(0, 1)[:, None] * _AREOLA_SHADE
