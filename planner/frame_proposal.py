"""The axes and units that a scan's anatomy fits, for the user to confirm."""

from dataclasses import dataclass

from formats.geometry import Geometry
from meshing import frames
from meshing.orientation import DECISIVE, Survey
from meshing.scan import Scan, Side


@dataclass(frozen=True)
class FrameProposal:
    axes: str
    units: str
    fit: float  # 0 for the best. Below minus ``DECISIVE``, the anatomy speaks against it.


def propose_frames(
    source: Geometry, side: Side | None = None, axes: str | None = None, units: str | None = None
) -> list[FrameProposal]:
    """Every rotation and plausible unit that is not given, the best first. None is a mirror image."""
    start = axes or "LPS"
    surveys = {
        unit: Survey.of(Scan(frames.to_lps_mm(source.points, start, unit), "upright", source.triangles))
        for unit in frames.propose_units(source.points)
        if units in (None, unit)
    }
    best_chest = max((survey.chest_likeness for survey in surveys.values()), default=0)
    proposals = [
        FrameProposal(frames.turned(start, turn), unit, fit + survey.chest_likeness - best_chest)
        for unit, survey in surveys.items()
        for turn, fit in survey.fits(side).items()
        if axes is None or turn == "LPS"
    ]
    return sorted(proposals, key=lambda proposal: -proposal.fit)


@dataclass(frozen=True)
class BestFrame:
    """What the import step starts from."""

    fitting_axes: tuple[str, ...] = ()  # all that the anatomy allows, the best first
    units: str | None = None  # where it allows only one


def best_frame(source: Geometry) -> BestFrame:
    """Found without the side, or a breast given as the other one would be turned over to suit it."""
    fitting = [each for each in propose_frames(source) if each.fit >= -DECISIVE]
    units = {each.units for each in fitting}
    return BestFrame(
        tuple(dict.fromkeys(each.axes for each in fitting)), units.pop() if len(units) == 1 else None
    )
