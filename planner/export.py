"""An outcome's surfaces and numbers as files. The caller makes the save atomic."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from formats.surfaces import SURFACE_SUFFIXES, write_lines, write_surface, write_tetrahedra
from formats.text import write_csv
from formats.writable import holds
from meshing.scan import Surface, other_side
from meshing.solid import Region
from planner.case import Case
from planner.outcome import Outcome
from planner.result_names import INCISIONS


def surfaces_of(outcome: Outcome) -> dict[str, Surface]:
    surfaces = {"pre": outcome.pre, "predicted": outcome.predicted, "simulated": outcome.simulated}
    return {name: surface for name, surface in surfaces.items() if surface}


def marks_of(case: Case, shape: str) -> dict[str, str]:
    marks = {"SIDE": case.side, "SHAPE": shape, "BODY": "generic" if case.generic else "scanned"}
    return marks | ({"ANATOMY_CHECK": "overruled"} if case.overruled else {})


def write_surfaces(outcome: Outcome, folder: Path, suffix: str = ".vtp") -> None:
    """``pre``, ``predicted`` and ``simulated``, and a matched breast's two, each marked with what it is."""
    case, fields = outcome.case, outcome.point_fields()

    def marks(shape: str) -> dict[str, str]:
        is_drawn = outcome.is_illustration and shape != "pre"
        return marks_of(case, shape) | ({"ILLUSTRATION": "yes"} if is_drawn else {})

    for name, skin in surfaces_of(outcome).items():
        write_surface(folder / f"{name}{suffix}", skin.points_mm, skin.triangles, fields, marks(name))
    if other := outcome.changes.get(side := other_side(case.side)):
        for name, skin in {"pre": other.pre, "simulated": other.after}.items():
            path, points_mm = folder / f"other_{name}{suffix}", case.to_source.apply(skin.points_mm)
            write_surface(path, points_mm, skin.triangles, None, marks(name) | {"SIDE": side})


def write_incisions(outcome: Outcome, folder: Path) -> None:
    """As lines on the healed skin of both breasts."""
    case = outcome.case
    lines = [case.to_source.apply(line) for each in outcome.changes.values() for line in each.incisions_mm]
    write_lines(folder / INCISIONS, lines, marks_of(case, "incisions"))


def earlier_surfaces(folder: Path) -> list[str]:
    """Known by their marks, which a scan that the user has called ``pre.ply`` lacks."""
    stems = ("pre", "predicted", "simulated", "other_pre", "other_simulated")
    marks = {
        stem + suffix: 'Name="SHAPE"' if suffix == ".vtp" else f" SHAPE={stem.removeprefix('other_')} "
        for stem in stems
        for suffix in SURFACE_SUFFIXES
    }
    return [
        name for name, mark in (marks | {INCISIONS: 'Name="SHAPE"'}).items() if holds(folder / name, mark)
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
