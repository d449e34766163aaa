"""From a file or a tape measure to a draft that the user can check before anything is meshed."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from formats.errors import InputError
from formats.geometry import Geometry, read_geometry
from formats.landmarks import Landmarks
from formats.volumes import LabelVolume, is_volume, read_label_volume
from meshing import frames
from meshing.body import Body
from meshing.checks import check_cloud, wrong_size
from meshing.mri import LabelRoles, Lesion, segmented_chest, tumors_on
from meshing.orientation import DECISIVE, AnatomyCheck, judge
from meshing.rigid import RigidMotion
from meshing.scan import POSES, SIDES, Pose, Scan, Side, Surface
from meshing.solid import Solid
from meshing.torso import Markup, breast_solid, crop_chest, is_single_closed_breast, propose_markup
from planner.frame_proposal import propose_frames

Kind = Literal["closed cloud", "surface scan", "segmented MRI", "generic body"]
Source = Geometry | LabelVolume | Body
BODY_FIELD = "breastplan_generic_body"
"""The field of a VTP file that holds a generic body's parameters."""


@dataclass(frozen=True)
class Answers:
    """What the user says about a source. None leaves it to the file."""

    side: Side | None = None
    pose: Pose | None = None
    axes: str | None = None
    units: str | None = None
    landmarks: Landmarks | None = None
    nipple: tuple[float, float, float] | None = None  # in the file's own frame
    roles: LabelRoles | None = None
    side_verified: bool = False  # She checked an outside cue, such as a scar, against a mirrored scan.
    overrule_anatomy: bool = False  # She is sure of her answers, whatever the anatomy says.


@dataclass(frozen=True)
class Draft:
    """LPS millimetres, levelled and in the scanned pose. Replace ``markup`` to correct it."""

    kind: Kind
    side: Side
    pose: Pose
    points_mm: np.ndarray  # (points, 3)
    markup: Markup = field(default_factory=Markup)
    chest: Surface | None = None  # None for a closed cloud, which is meshed whole
    solid: Callable[[Markup, Side], Solid] | None = None
    tumors: tuple[Lesion, ...] = ()  # the malignant lesions on this side, largest first
    side_verified: bool = False
    warnings: tuple[str, ...] = ()
    to_source: RigidMotion = field(default_factory=RigidMotion)  # undoes the levelling
    overruled: bool = False  # The anatomy contradicts the answers.
    gland_shares: Callable[[np.ndarray], np.ndarray | None] | None = None  # of tetrahedra, by their corners

    @property
    def caveats(self) -> tuple[str, ...]:
        return caveats(self.kind, self.overruled)


def caveats(kind: Kind, overruled: bool) -> tuple[str, ...]:
    """What every picture of her must say."""
    return ("generic body",) * (kind == "generic body") + ("ANATOMY CHECK OVERRULED",) * overruled


def read_source(path: Path) -> Source:
    """Read a scan, a label volume, or a body that ``breastplan body`` wrote."""
    if is_volume(path):
        return read_label_volume(path)
    geometry = read_geometry(path)
    if BODY_FIELD not in geometry.fields:
        return geometry
    try:
        return Body.from_dict(dict(json.loads(geometry.fields[BODY_FIELD])))
    except InputError:
        raise
    except (RecursionError, TypeError, ValueError) as error:
        raise InputError(f"The generic body in {path.name} is damaged. Make it again.") from error


def known_answers(source: Source, answers: Answers) -> Answers:
    """``answers``, with the gaps filled that the file or its landmarks settle. The side never is."""
    if isinstance(source, Body):
        return _agreed(answers, "A generic body", pose="upright", axes="LPS", units="mm")
    if isinstance(source, LabelVolume):
        return _agreed(answers, "Reading an MRI by its header", axes="LPS", units="mm")
    axes = frames.checked_axes(answers.axes) if answers.axes else None
    units = answers.units or source.units
    if units is None and len(plausible := frames.propose_units(source.points)) == 1:
        units = plausible[0]
    if axes is None and answers.landmarks:
        marks = frames.landmarks_in_file_frame(answers.landmarks, source.axes, units)
        if source.axes is None or frames.has_all_landmarks(marks):
            axes = frames.axes_from_landmarks(marks, source.points)
    if axes and source.axes and frames.is_mirrored(axes) != frames.is_mirrored(source.axes):
        raise InputError(
            f"The file's header says {source.axes}, and {axes} would mirror her, swapping left and right. "
            "Leave --axes out."
        )
    return replace(answers, axes=axes or source.axes, units=units)


def draft_from(source: Source, answers: Answers) -> Draft:
    """Orient the source, crop its chest and propose its landmarks. Refuses what is still unanswered."""
    if isinstance(source, Geometry):
        check_cloud(source.points)
    answers = known_answers(source, answers)
    side, pose, axes, units = answers.side, answers.pose, answers.axes, answers.units
    if side not in SIDES or pose not in POSES or axes is None or units is None:
        raise InputError(_unanswered(source, answers))
    assert side and pose
    if answers.roles and not isinstance(source, LabelVolume):
        raise InputError("Only a segmented MRI has labels. Leave --labels out.")
    if isinstance(source, Body):
        if answers.landmarks or answers.nipple:
            raise InputError("A generic body has its own landmarks. Leave --landmarks and --nipple out.")
        return _body_draft(source, side)
    marks = _landmarks_mm(source, answers, axes, units)
    if isinstance(source, LabelVolume):
        return _mri_draft(source, side, pose, answers, marks)

    triangles = None if source.triangles is None else frames.to_lps_winding(source.triangles, axes)
    scan = Scan(frames.to_lps_mm(source.points, axes, units), pose, triangles, marks)
    if units not in frames.propose_units(source.points):
        raise wrong_size(scan.points_mm)
    verdict = judge(scan, side, axes).enforced(answers.overrule_anatomy)
    level = verdict.levelling.apply
    marks = {name: level(point) for name, point in marks.items()}
    scan = Scan(level(scan.points_mm), pose, triangles, marks, verdict.breastbone_mm)
    draft = _cloud_draft(scan, side) if is_single_closed_breast(scan) else _chest_draft(scan, side)
    draft = replace(draft, side_verified=answers.side_verified, warnings=_frame_warnings(source, axes))
    return _with_verdict(draft, verdict)


def _cloud_draft(scan: Scan, side: Side) -> Draft:
    markup = _with_landmarks(Markup(), scan.landmarks_mm)
    if markup.nipples_mm and side not in markup.nipples_mm:
        raise InputError(f"The cloud is one breast, and its landmark is not a {side} nipple. Check the side.")
    return Draft("closed cloud", side, scan.pose, scan.points_mm, markup)


def _chest_draft(scan: Scan, side: Side) -> Draft:
    chest = crop_chest(scan)
    markup = propose_markup(scan, chest, side)
    return Draft(
        "surface scan", side, scan.pose, chest.points_mm, markup, chest, partial(breast_solid, chest)
    )


def _with_verdict(draft: Draft, verdict: AnatomyCheck) -> Draft:
    notes = [
        verdict.contradiction and f"The anatomy check was overruled. {verdict.contradiction}",
        verdict.pose_doubt,
    ]
    return replace(
        draft,
        warnings=(*filter(None, notes), *draft.warnings),
        to_source=verdict.levelling.inverse,
        overruled=verdict.contradiction is not None,
    )


def _frame_warnings(source: Geometry, axes: str) -> tuple[str, ...]:
    # 3D Slicer writes SPACE=LPS however the patient lies in a model, so a header may be overruled.
    if source.axes not in (None, axes):
        return (
            f"The file's header says {source.axes}, but it was read as {axes}. Check her left and right.",
        )
    if frames.is_mirrored(axes):
        return (f"The axes {axes} take the scan for a mirror image. Check her left and right.",)
    return ()


def _agreed(answers: Answers, witness: str, **facts: str) -> Answers:
    for name, fact in facts.items():
        given = getattr(answers, name)
        if given is not None and given.lower() != fact.lower():
            raise InputError(
                f"{witness} fixes the {name} as {fact}, but {given} was given. Leave --{name} out."
            )
    return replace(answers, **facts)  # type: ignore[arg-type]


def _unanswered(source: Source, answers: Answers) -> str:
    questions = {
        "which breast is to be operated on (--side left|right)": answers.side in SIDES,
        "how she was placed (--pose upright|prone|supine)": answers.pose in POSES,
        "where the file's +x, +y and +z point (--axes LPS|RAS|LSA|...)": answers.axes,
        "the file's units (--units mm|cm|m|in)": answers.units,
    }
    asked = "; ".join(question for question, known in questions.items() if not known)
    hint = ""
    if isinstance(source, Geometry) and not (answers.axes and answers.units):
        proposals = propose_frames(source, answers.side, answers.axes, answers.units)
        if len(sure := [each for each in proposals if each.fit >= -DECISIVE]) == 1:
            hint = f" Her anatomy fits --axes {sure[0].axes} --units {sure[0].units} best."
    return f"The file does not tell, so please say {asked}.{hint}"


def _landmarks_mm(
    source: Geometry | LabelVolume, answers: Answers, axes: str, units: str
) -> dict[str, np.ndarray]:
    marks = {}
    if answers.landmarks:
        header_axes = source.axes if isinstance(source, Geometry) else "LPS"
        marks = frames.landmarks_in_file_frame(answers.landmarks, header_axes, units)
    if answers.nipple is not None:
        marks[f"{answers.side}_nipple"] = np.array(answers.nipple, float)
    marks = {name: frames.to_lps_mm(point, axes, units) for name, point in marks.items()}
    frames.check_landmark_sides(marks)
    return marks


def _with_landmarks(markup: Markup, marks: dict[str, np.ndarray]) -> Markup:
    for side in SIDES:
        if f"{side}_nipple" in marks:
            markup = markup.with_nipple(side, marks[f"{side}_nipple"])
    return markup.with_notch(marks.get("sternal_notch", markup.notch_mm))


def _mri_draft(
    volume: LabelVolume, side: Side, pose: Pose, answers: Answers, marks: dict[str, np.ndarray]
) -> Draft:
    mri = segmented_chest(volume, side, pose, answers.roles, answers.overrule_anatomy)
    draft = Draft(
        "segmented MRI",
        side,
        pose,
        mri.chest.points_mm,
        _with_landmarks(mri.markup, marks),
        mri.chest,
        lambda markup, side: mri.solid(side, markup),
        tuple(tumors_on(mri.lesions, side)),
        side_verified=True,
        gland_shares=mri.anatomy.gland_shares,
    )
    return _with_verdict(draft, mri.verdict)


def _body_draft(body: Body, side: Side) -> Draft:
    markup = _with_landmarks(
        Markup(outlines_mm={s: body.outline_mm(s) for s in SIDES}, midline_x_mm=0.0), body.landmarks_mm
    )
    chest = body.surface()
    return Draft(
        "generic body", side, "upright", chest.points_mm, markup, chest, lambda _, s: body.solid(s), (), True
    )
