"""A torso with two breasts. Each breast is built as a left one, and the right is then mirrored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from formats.errors import InputError
from formats.measurement_ranges import range_of
from meshing.body import tape
from meshing.body.filling import fill
from meshing.body.measurements import Measurements
from meshing.body.mound import Mound
from meshing.body.patch import Patch, welded
from meshing.body.torso import Torso
from meshing.body.trunk import trunk_surface
from meshing.breast import as_left
from meshing.scan import SIDES, Side, Surface
from meshing.solid import Solid

_FORMAT_VERSION = 1
_FARTHEST_MM, _SMALLEST_ML = 700.0, 100.0  # from the notch; both well beyond any fitted body
_MIRROR = as_left("right")


def girth_height_mm(left: Mound, right: Mound) -> float:
    """Where the tape goes round the ribs: just under the lower outline."""
    return -max(left.fold_drop_mm, right.fold_drop_mm) - 12


@dataclass(frozen=True)
class Body:
    torso: Torso
    left: Mound
    right: Mound

    @property
    def landmarks_mm(self) -> dict[str, np.ndarray]:
        return {
            "sternal_notch": np.zeros(3),
            "left_nipple": self._patches["left"].nipple_mm.copy(),
            "right_nipple": self._patches["right"].nipple_mm * _MIRROR,
        }

    def surface(self) -> Surface:
        """The whole torso, closed."""
        parts = [self._trunk, *map(self.skin, SIDES)]
        starts = np.cumsum([0] + [len(part.points_mm) for part in parts[:-1]])
        return welded(
            np.vstack([part.points_mm for part in parts]),
            np.vstack([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
        )

    def skin(self, side: Side) -> Surface:
        """The part of the surface inside one outline."""
        skin = _swapped_if_right(self._patches[side].skin(), side)
        return welded(skin.points_mm, skin.triangles)

    def outline_mm(self, side: Side) -> np.ndarray:
        """(points, 3) in order round the breast. The last point joins the first."""
        return self._patches[side].skin_mm[-1] * as_left(side)

    def solid(self, side: Side) -> Solid:
        solid = fill(self._patches[side])
        return solid if side == "left" else solid.mirrored()

    def readings(self) -> dict[str, float]:
        """Every measurement, taken on the triangles, whether or not `Measurements` covers its value."""
        surface, landmarks = self.surface(), self.landmarks_mm
        readings = {
            f"{side}_{name}": value
            for side in SIDES
            for name, value in tape.breast_measures(
                self._patches[side], _swapped_if_right(surface, side)
            ).items()
        }
        return readings | {
            "nipple_to_nipple_mm": float(
                np.linalg.norm(landmarks["left_nipple"] - landmarks["right_nipple"])
            ),
            "chest_girth_mm": tape.girth_mm(self._trunk, girth_height_mm(self.left, self.right)),
        }

    def measure(self) -> Measurements:
        """The readings, to 0.1 mm and 1 mL. One that `Measurements` does not cover is left out."""
        rounded = {name: round(v, 0 if name.endswith("_ml") else 1) for name, v in self.readings().items()}
        return Measurements(**{n: v for n, v in rounded.items() if range_of(n)[0] <= v <= range_of(n)[1]})

    def to_dict(self) -> dict[str, Any]:
        return {"version": _FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        def numbers(part: str) -> dict[str, float]:
            return {name: float(np.asarray_chkfinite(v, float)) for name, v in dict(stored[part]).items()}

        if stored.get("version") != _FORMAT_VERSION:
            raise InputError(
                f"This generic body has format version {stored.get('version')!r}, and this breastplan reads "
                f"version {_FORMAT_VERSION}. Update breastplan, or enter the measurements again."
            )
        try:
            body = cls(Torso(**numbers("torso")), Mound(**numbers("left")), Mound(**numbers("right")))
            with np.errstate(all="raise", under="ignore"):
                for patch in body._patches.values():
                    reach_mm = np.abs(patch.boundary().points_mm).max()
                    if not (reach_mm < _FARTHEST_MM and tape.volume_ml(patch) > _SMALLEST_ML):
                        raise ValueError("no breast")
            return body
        except (ArithmeticError, KeyError, TypeError, ValueError) as error:
            raise InputError("The stored generic body is damaged. Enter the measurements again.") from error

    @cached_property
    def _patches(self) -> dict[Side, Patch]:
        return {"left": Patch(self.torso, self.left), "right": Patch(self.torso, self.right)}

    @cached_property
    def _trunk(self) -> Surface:
        left, right = (self._patches[side].outline_places for side in SIDES)
        return trunk_surface(self.torso, [left, right * _MIRROR[:2]])


def _swapped_if_right(surface: Surface, side: Side) -> Surface:
    return surface if side == "left" else Surface(surface.points_mm * _MIRROR, surface.triangles[:, ::-1])
