"""One patient's breasts, meshed, with the chest around them."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock
from typing import Any

from formats.child import Child
from formats.errors import InputError
from formats.landmarks import read_landmarks
from formats.progress import Progress, silent
from meshing.breast import Breast
from meshing.isolated import meshing_child
from meshing.mesher import mesh_cloud, mesh_solid, with_half_chest
from meshing.mri import LabelRoles, Lesion
from meshing.rigid import RigidMotion
from meshing.scan import Pose, Side, Surface, other_side
from meshing.torso import Markup
from planner.source import Answers, Draft, Kind, caveats, draft_from, read_source
from simulate.body.posing import prepare
from simulate.body.site import Site
from simulate.body.tissue import DENSITIES, Density, Tissue, density_of
from simulate.operation import SIMULATOR_VERSION
from simulate.physics import Physics


@dataclass(frozen=True, eq=False)
class Case:
    """LPS millimetres, levelled and in the scanned pose. It holds no path and no name."""

    kind: Kind
    side: Side  # of the breast with the tumor
    breasts: dict[Side, Breast]  # that one, and the other where the source shows it
    chest: Surface | None = None  # with both breasts
    markup: Markup = field(default_factory=Markup)
    tumors: tuple[Lesion, ...] = ()  # from an MRI's labels, largest first
    side_verified: bool = False
    warnings: tuple[str, ...] = ()
    seconds: dict[str, float] = field(default_factory=dict)
    to_source: RigidMotion = field(default_factory=RigidMotion)  # undoes the levelling
    overruled: bool = False  # The anatomy contradicts the answers that it was opened with.
    physics: Physics = field(default_factory=Physics)
    simulator_version: int = SIMULATOR_VERSION  # of the one that prepared ``sites``
    sites: dict[tuple[Side, Density], Site] = field(default_factory=dict, repr=False)
    """The densities that have been prepared so far."""
    _locks: dict[object, Any] = field(default_factory=dict, init=False, repr=False)
    _renewed: list["Case"] = field(default_factory=list, init=False, repr=False)

    @property
    def breast(self) -> Breast:
        return self.breasts[self.side]

    @property
    def other(self) -> Breast | None:
        return self.breasts.get(other_side(self.side))

    @property
    def generic(self) -> bool:
        return self.kind == "generic body"

    @property
    def caveats(self) -> tuple[str, ...]:
        return caveats(self.kind, self.overruled)

    @property
    def proposed_density(self) -> Density | None:
        """From the gland's share of the breast, where labels give it."""
        share = self.breast.gland_share
        return None if share is None else density_of(share)

    def can_pose(self, density: Density) -> bool:
        """An earlier simulator's case has only the poses that it stored."""
        stored = all((side, density) in self.sites for side in self.breasts)
        return stored or self.simulator_version == SIMULATOR_VERSION

    def renewed(self, progress: Progress = silent) -> "Case":
        """The same woman for the current simulator. An earlier one's results stay with their own case."""
        if self.simulator_version == SIMULATOR_VERSION:
            return self
        with self._locks.setdefault("renewal", Lock()):
            if not self._renewed:
                with meshing_child() as child:
                    breasts = {
                        side: breast
                        if breast.half_chest
                        else with_half_chest(
                            breast, self.chest, self.markup.midline_x_mm, progress=progress, child=child
                        )
                        for side, breast in self.breasts.items()
                    }
                self._renewed.append(
                    replace(self, breasts=breasts, simulator_version=SIMULATOR_VERSION, sites={})
                )
        return self._renewed[0]

    def site(self, density: Density, progress: Progress = silent, side: Side | None = None) -> Site:
        """The breast unloaded and in every pose. The first call for a density takes a second or two."""
        if density not in DENSITIES:
            raise InputError(f"Breast density is a letter from A to D, not {density!r}.")
        key = side or self.side, density
        with self._locks.setdefault(key, Lock()):
            if key not in self.sites:
                self.sites[key] = Site(prepare(self.breasts[key[0]], Tissue(density, self.physics), progress))
        return self.sites[key]


def open_case(
    path: str | Path,
    side: Side | None = None,
    pose: Pose | None = None,
    axes: str | None = None,
    units: str | None = None,
    *,
    landmarks: str | Path | None = None,
    nipple: tuple[float, float, float] | None = None,
    labels: str | None = None,
    overrule_anatomy: bool = False,
    physics: Physics | None = None,
    with_flank: bool = True,
    progress: Progress = silent,
    child: Child | None = None,
) -> Case:
    """Read and mesh a source, accepting the proposed landmarks. ``labels`` is like ``tissue=1 muscle=2``.

    Without its flank, a breast can be looked at and written, but not simulated.
    One ``meshing_child()`` passed as ``child`` to many calls saves each a second.
    """
    started = time.perf_counter()
    marks = read_landmarks(Path(landmarks)) if landmarks else None
    roles = LabelRoles.parse(labels) if labels else None
    answers = Answers(side, pose, axes, units, marks, nipple, roles, overrule_anatomy=overrule_anatomy)
    with nullcontext(child) if child else meshing_child() as mesher:
        case = case_from(draft_from(read_source(Path(path)), answers), progress, mesher, with_flank)
    case.seconds["mesh"] = time.perf_counter() - started
    return replace(case, physics=physics or case.physics)


def case_from(
    draft: Draft, progress: Progress = silent, child: Child | None = None, with_flank: bool = True
) -> Case:
    """Mesh the operated breast and, where the source shows it, the other."""
    started = time.perf_counter()

    def alone(side: Side) -> Breast:
        nipple = draft.markup.nipples_mm.get(side)
        if draft.solid is None:
            return mesh_cloud(draft.points_mm, side, draft.pose, nipple, progress=progress, child=child)
        return mesh_solid(
            draft.solid(draft.markup, side), side, draft.pose, nipple, progress=progress, child=child
        )

    def mesh(side: Side) -> Breast:
        breast = alone(side)
        if with_flank:
            breast = with_half_chest(
                breast, draft.chest, draft.markup.midline_x_mm, progress=progress, child=child
            )
        corners_mm = breast.nodes_mm[breast.tetrahedra]
        return replace(breast, gland=draft.gland_shares(corners_mm) if draft.gland_shares else None)

    opposite = other_side(draft.side)
    warnings = list(draft.warnings)
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(mesh, opposite) if opposite in draft.markup.outlines_mm else None
        breasts = {draft.side: mesh(draft.side)}
        try:
            breasts |= {opposite: pending.result()} if pending else {}
        except InputError as error:
            warnings.append(f"The {opposite} breast is left out. {error}")
    seconds = {"mesh": time.perf_counter() - started}
    return Case(
        draft.kind,
        draft.side,
        breasts,
        draft.chest,
        draft.markup,
        draft.tumors,
        draft.side_verified,
        tuple(warnings),
        seconds,
        draft.to_source,
        draft.overruled,
    )
