"""An outcome's surfaces and numbers as files. The caller makes the save atomic."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from formats.surfaces import SURFACE_SUFFIXES, write_surface, write_tetrahedra
from formats.text import write_csv
from formats.writable import holds
from meshing.scan import Surface
from meshing.solid import Region
from planner.case import Case
from planner.outcome import Outcome


def surfaces_of(outcome: Outcome) -> dict[str, Surface]:
    surfaces = {"pre": outcome.pre, "predicted": outcome.predicted, "simulated": outcome.simulated}
    return {name: surface for name, surface in surfaces.items() if surface}


def marks_of(case: Case, shape: str) -> dict[str, str]:
    marks = {"SIDE": case.side, "SHAPE": shape, "BODY": "generic" if case.generic else "scanned"}
    return marks | ({"ANATOMY_CHECK": "overruled"} if case.overruled else {})


def write_surfaces(outcome: Outcome, folder: Path, suffix: str = ".vtp") -> None:
    """``pre``, ``predicted`` and ``simulated``, each marked with what it is."""
    fields = outcome.point_fields()
    for name, surface in surfaces_of(outcome).items():
        marks = marks_of(outcome.case, name)
        write_surface(folder / f"{name}{suffix}", surface.points_mm, surface.triangles, fields, marks)


def earlier_surfaces(folder: Path) -> list[str]:
    """Known by their marks, which a scan that the user has called ``pre.ply`` lacks."""
    return [
        shape + suffix
        for shape in ("pre", "predicted", "simulated")
        for suffix in SURFACE_SUFFIXES
        if holds(folder / (shape + suffix), 'Name="SHAPE"' if suffix == ".vtp" else f" SHAPE={shape} ")
    ]


def write_points(outcome: Outcome, path: Path) -> None:
    """One row for each point of the surfaces, in their order."""
    columns = {
        f"{name}_{axis}_mm": values
        for name, surface in surfaces_of(outcome).items()
        for axis, values in zip("xyz", surface.points_mm.T, strict=True)
    } | outcome.point_fields()
    rows = np.column_stack(list(columns.values())).round(4).tolist()
    write_csv(path, ["point", *columns], ([number, *row] for number, row in enumerate(rows)))


def write_summary(summary: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(summary, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def write_mesh(case: Case, path: Path) -> None:
    """The tetrahedra as scanned. Point arrays mark each region's nodes, and the one nearest the nipple."""
    breast = case.breast
    nodes = np.arange(len(breast.nodes_mm))
    marks = {region.name.lower(): np.isin(nodes, breast.faces_of(region)) for region in Region}
    marks["nipple"] = (
        nodes == breast.skin_nodes[np.linalg.norm(breast.skin.points_mm - breast.nipple_mm, axis=1).argmin()]
    )
    fields = {"SIDE": breast.side, "POSE": breast.pose, "BODY": "generic" if case.generic else "scanned"}
    write_tetrahedra(
        path,
        case.to_source.apply(breast.nodes_mm),
        breast.tetrahedra,
        {k: v.astype(np.uint8) for k, v in marks.items()},
        None,
        fields,
    )
