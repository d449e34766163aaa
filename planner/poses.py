"""Her breast prone, supine and standing, with where its nipple and its tumor lie."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from formats.progress import Progress, silent
from formats.surfaces import write_surface
from formats.writable import ResultFolder, holds, written_with
from meshing.nearest import nearest_on_surface
from meshing.scan import POSES, Pose, Surface
from meshing.solid import Region
from planner.case import Case
from planner.export import marks_of
from planner.placement import Placement, place
from planner.plan import Plan
from simulate.body.site import Site
from simulate.body.tissue import Density

_FIGURES = "poses.json"
FILES = (*(f"{pose}.vtp" for pose in POSES), _FIGURES)


@dataclass(frozen=True)
class Poses:
    """All but the scanned pose are simulated. Surfaces and figures lie in the source's frame."""

    case: Case
    site: Site
    placement: Placement | None = None

    def skin(self, pose: Pose) -> Surface:
        """It has the points and triangles of an outcome's ``pre``."""
        return self.case.to_source.moved(self.site.prepared.skin(pose))

    def summary(self) -> dict[str, dict[str, Any]]:
        """What ``poses.json`` holds."""
        return {pose: self._figures(pose) for pose in POSES}

    def write(self, folder: ResultFolder) -> None:
        with folder.writing() as scratch:
            for pose in POSES:
                skin, shape = self.skin(pose), "scanned" if pose == self.case.breast.pose else "simulated"
                marks = marks_of(self.case, shape) | {"POSE": pose}
                write_surface(scratch / f"{pose}.vtp", skin.points_mm, skin.triangles, None, marks)
            (scratch / _FIGURES).write_text(json.dumps(self.summary(), indent=2) + "\n", encoding="utf-8")

    def _figures(self, pose: Pose) -> dict[str, Any]:
        prepared, to_source = self.site.prepared, self.case.to_source
        figures = {
            "simulated": pose != self.case.breast.pose,
            "nipple_mm": to_source.apply(prepared.nipple_mm(pose)).tolist(),
        }
        if self.placement is None or self.placement.tumor is None:
            return figures
        nodes, mesh = prepared.half_chest_mm[pose], prepared.breast.half_chest or prepared.breast
        tumor = self.placement.tumor.at(nodes)
        wall = Surface(nodes, mesh.faces_of(Region.CHEST_WALL))
        return figures | {
            "tumor_mm": to_source.apply(tumor[0]).tolist(),
            "tumor_to_wall_mm": float(nearest_on_surface(wall, tumor).distance_mm[0]),
            "specimen_length_mm": self._specimen_length_mm(self.placement, nodes),
        }

    def _specimen_length_mm(self, placement: Placement, nodes_mm: np.ndarray) -> float:
        """Its longest extent, between the points at which it meets the mesh's edges."""
        outside = placement.excision.outside_mm(self.site.nodes_mm)
        pairs = self.site.prepared.breast.tetrahedra[:, [0, 1, 0, 2, 0, 3, 1, 2, 1, 3, 2, 3]].reshape(-1, 2)
        a, b = pairs[outside[pairs].prod(axis=1) < 0].T
        crossings = nodes_mm[a] + (outside[a] / (outside[a] - outside[b]))[:, None] * (
            nodes_mm[b] - nodes_mm[a]
        )
        points = np.vstack([nodes_mm[: len(outside)][outside < 0], crossings]).round(3)
        return float(scipy.spatial.distance.pdist(np.unique(points, axis=0)).max(initial=0))


def poses(case: Case, plan: Plan | Density, progress: Progress = silent) -> Poses:
    """With only a density, the tumor is the largest labelled one, if there is any."""
    case = case.renewed(progress)
    if not isinstance(plan, Plan):
        if not case.tumors:
            return Poses(case, case.site(plan, progress))
        plan = Plan(plan)
    site = case.site(plan.density, progress)
    return Poses(case, site, place(case, site, plan))


def poses_folder(folder: Path, inputs: Sequence[Path] = ()) -> ResultFolder:
    def earlier(folder: Path) -> list[str]:
        last = folder / _FIGURES
        return written_with(last, FILES[:-1]) if holds(last, '"nipple_mm"') else []

    return ResultFolder(folder, earlier, inputs)
