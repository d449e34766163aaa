"""Holding a user's answers to the anatomy."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from formats.errors import InputError
from meshing import frames
from meshing.breast import outward
from meshing.checks import LARGEST_BODY_MM, check_cloud, check_size, extents
from meshing.orientation.chest import ChestReading, levelled_frame
from meshing.orientation.evidence import DECISIVE
from meshing.orientation.survey import Survey
from meshing.rigid import RigidMotion
from meshing.scan import Pose, Scan, Side, other_side

# The likeness that breasts must reach. Lying on her back flattens them almost to a shoulder blade's height.
_LEAST_LIKENESS = {"upright": 3.2, "prone": 3.2, "supine": 2.2}
_CLEAR_CHEST = 5.5
_CHEST_MM = 250.0
_INCH_CM = frames.MM_PER_UNIT["in"] / frames.MM_PER_UNIT["cm"]
_WRONG_WAYS = {"RPI": "she is upside down, which swaps her left and right"} | dict.fromkeys(
    ("RAS", "LAI"), "she faces backward"
)


class Contradiction(InputError):
    """The anatomy contradicts an answer. A user who is sure can overrule it."""

    def __init__(self, finding: str) -> None:
        super().__init__(f"{finding} If you are sure of your answers, add --overrule-anatomy.")
        self.finding = finding


@dataclass(frozen=True)
class AnatomyCheck:
    levelling: RigidMotion = field(default_factory=RigidMotion)  # from the scan as it lies to her own frame
    contradiction: str | None = None
    pose_doubt: str | None = None
    breastbone_mm: np.ndarray | None = None  # between the breasts; the levelling turns about it

    def enforced(self, overruled: bool) -> Self:
        """Raises ``Contradiction`` unless there is none, or the user has ``overruled`` it."""
        if self.contradiction and not overruled:
            raise Contradiction(self.contradiction)
        return self


def judge(scan: Scan, side: Side, axes: str | None = "LPS") -> AnatomyCheck:
    """``axes`` brought the file to ``scan``, and are None where the user cannot change them."""
    check_cloud(scan.points_mm)
    check_size(scan.points_mm)
    survey = Survey.of(scan)
    stated = survey.readings["LPS"]
    # The notch and both nipples settle the frame, even of a chest that is too flat to speak for itself.
    is_marked = frames.has_all_landmarks(scan.landmarks_mm)
    contradiction = _wrong_units(scan, survey) or (
        None if is_marked else _wrong_way(survey, side, scan.pose, axes)
    )
    if not (isinstance(stated, ChestReading) and survey.mirror and stated.likeness > 0):
        return AnatomyCheck(contradiction=contradiction, pose_doubt=_lone_pose_doubt(scan, survey))
    frame, breastbone = levelled_frame(stated, survey.mirror, scan.pose)
    levelling, is_sure = RigidMotion.about(breastbone, frame), stated.likeness >= _LEAST_LIKENESS[scan.pose]
    return AnatomyCheck(
        levelling, contradiction, _pose_doubt(stated, scan.pose), breastbone if is_sure else None
    )


def _wrong_units(scan: Scan, survey: Survey) -> str | None:
    """Size alone cannot tell centimetres from inches, but a chest shows at only one of the two."""
    if survey.chest_likeness >= _CLEAR_CHEST:
        return None
    size_mm = extents(scan.points_mm).max()
    for factor, word in ((_INCH_CM, "small"), (1 / _INCH_CM, "large")):
        if _CHEST_MM < factor * size_mm < LARGEST_BODY_MM:
            rescaled = Survey.of(replace(scan, points_mm=factor * scan.points_mm))
            if rescaled.chest_likeness >= max(_CLEAR_CHEST, survey.chest_likeness + DECISIVE):
                return (
                    f"The scan shows a whole chest that is 2.5 times too {word}, at {size_mm:.0f} mm. "
                    "Check the units, as centimetres and inches may be mixed up."
                )
    return None


def _wrong_way(survey: Survey, side: Side, pose: Pose, axes: str | None) -> str | None:
    stated, fits = survey.readings["LPS"], survey.fits(side)
    if survey.kind == "open breast":
        # A shoulder is as round as a breast, and a coil flattens either side, so only these are sure.
        fits = {code: fits[code] for code in fits if code == "LPS" or (code == "RPI" and pose == "upright")}
    best = next(iter(fits))
    has_breast = survey.readings[best].likeness >= _LEAST_LIKENESS[pose] or survey.kind == "closed breast"
    if not has_breast:
        return (
            "No breasts show on the side that is taken for her front. Check the axes, the pose and the scan."
        )
    is_turned = fits[best] - fits["LPS"] > DECISIVE
    is_other_side = -2 * stated.leftness * outward(side) > DECISIVE
    if is_other_side and survey.fits(other_side(side))["LPS"] > -DECISIVE:
        return (
            f"By the slope of the chest, this breast is not the patient's {side.upper()} but her "
            f"{other_side(side).upper()}, unless it is upside down. Check the side and the axes."
        )
    if is_turned or is_other_side:
        way = _WRONG_WAYS.get(best, "she does not face forward with her head up")
        if axes is None:
            return f"By the file's header {way}. Save the labels again with the header of their MRI."
        return f"With the axes {axes} {way}. Her anatomy fits --axes {frames.turned(axes, best)} best."
    return None


def _pose_doubt(chest: ChestReading, pose: Pose) -> str | None:
    ahead_mm, is_drooping = chest.pair.ahead_mm, chest.fold > 0.3
    if pose == "supine" and ahead_mm > 25:
        return _doubt("stand out too far for a woman who lies on her back")
    if pose == "upright" and ahead_mm > 40 and not is_drooping:
        return _doubt("stand far out without drooping, as when she lies prone")
    if pose == "prone" and ahead_mm < 35 and is_drooping:
        return _doubt("lie close to the chest, and do not hang as when she lies prone")
    if pose == "upright" and ahead_mm < 0:
        return _doubt("lie as flat as when she is on her back")
    return None


def _lone_pose_doubt(scan: Scan, survey: Survey) -> str | None:
    if survey.kind != "closed breast" or scan.pose == "prone":
        return None
    width_mm, depth_mm, _ = extents(scan.points_mm)
    tip = scan.points_mm[scan.points_mm[:, 1] <= np.percentile(scan.points_mm[:, 1], 2)]
    droop_mm = np.median(scan.points_mm[:, 2]) - tip[:, 2].mean()
    if depth_mm - 1.5 * max(droop_mm, 0) > 0.8 * width_mm:
        return _doubt("stand far out without drooping, as when she lies prone")
    return None


def _doubt(finding: str) -> str:
    return f"The scan's breasts {finding}. Check the pose."
