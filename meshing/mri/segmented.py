"""A segmented MRI, ready to plan on."""

from dataclasses import dataclass, replace

from formats.errors import InputError
from formats.volumes import LabelVolume
from meshing.mri.anatomy import Anatomy, anatomy_of
from meshing.mri.lesions import Lesion, find_lesions
from meshing.mri.muscle import labelled_wall
from meshing.mri.roles import LabelRoles, recognise_roles
from meshing.orientation import AnatomyCheck, judge
from meshing.rigid import RigidMotion
from meshing.scan import Pose, Scan, Side, Surface
from meshing.solid import Solid
from meshing.torso import Markup, crop_chest, propose_markup
from meshing.torso.closing import closed_solid
from meshing.torso.proposal import breast_footprint


@dataclass(frozen=True)
class SegmentedChest:
    scan: Scan  # the front skin as points
    chest: Surface
    markup: Markup  # as proposed
    lesions: list[Lesion]  # of both sides, largest first
    anatomy: Anatomy
    verdict: AnatomyCheck

    def solid(self, side: Side, markup: Markup | None = None) -> Solid:
        """The tissue inside that side's outline, down to the muscle. Pass the markup if it was corrected."""
        footprint = breast_footprint(self.chest, markup or self.markup, side)
        return closed_solid(footprint, labelled_wall(self.anatomy, footprint, self.scan.pose))


def segmented_chest(
    volume: LabelVolume,
    side: Side,
    pose: Pose = "prone",
    roles: LabelRoles | None = None,
    overruled: bool = False,
) -> SegmentedChest:
    roles = roles or recognise_roles(volume)
    if roles is None:
        listed = ", ".join(
            f"{value} {volume.names.get(value, '')}".strip() for value in volume.values() if value
        )
        raise InputError(
            f"The labels ({listed or 'none'}) are not a known scheme. Say what each stands for, "
            "as in 'tissue=1,2 muscle=3 malignant=4'."
        )
    anatomy = anatomy_of(volume, roles)
    scan = Scan(anatomy.front_skin_mm(), pose)
    # A scanner knows where gravity points, so its axes are checked and not levelled.
    verdict = replace(judge(scan, side, axes=None).enforced(overruled), levelling=RigidMotion())
    chest = crop_chest(scan)
    markup = propose_markup(scan, chest, side)
    midline = markup.midline_x_mm
    if midline is None:
        midline = _midline_of_one_breast(markup, side)
    return SegmentedChest(scan, chest, markup, find_lesions(volume, roles, midline), anatomy, verdict)


def _midline_of_one_breast(markup: Markup, side: Side) -> float:
    """Just beyond the outline's inner edge. A scanner centres her near x = 0, which checks the side."""
    across = markup.outlines_mm[side][:, 0] * (1 if side == "left" else -1)
    if -220 < across.min() < across.max() < 25:
        raise InputError(
            f"By its header, the MRI's one breast is not the patient's {side.upper()}. Check the side."
        )
    return float(across.min() - 10) * (1 if side == "left" else -1)
