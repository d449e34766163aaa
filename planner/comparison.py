"""Distances between any two surfaces or clouds."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from formats.errors import InputError
from formats.geometry import Geometry, read_geometry
from formats.progress import Progress, silent
from formats.result_table import ResultTable
from formats.surfaces import write_surface
from formats.writable import ResultFolder, holds, written_with
from meshing.alignment import Alignment, align_rigidly, shift_by
from meshing.distances import (
    point_to_point,
    signed_to_surface,
    statistics,
    to_nearest_both_ways,
    to_nearest_point,
)
from meshing.frames import checked_axes, to_lps_mm, to_lps_winding
from meshing.scan import Surface

_ALIGNED_POINTS = 5000
FILES = ("a_to_b.vtp", "a_to_b.csv", "b_to_a.vtp", "b_to_a.csv")
MEASURES = {
    "p2p": "Point to point",
    "global_a_to_b": "A to the nearest point of B",
    "global_b_to_a": "B to the nearest point of A",
    "surface_a_to_b": "A to the surface of B",
    "surface_b_to_a": "B to the surface of A",
}


@dataclass(frozen=True)
class Comparison:
    a: Geometry  # in mm
    b: Geometry
    distances_mm: Mapping[str, np.ndarray]  # those of MEASURES that apply; signed where to a surface
    alignment: dict[str, Any] | None = None
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()  # that were read

    def fields_on(self, shape: str) -> dict[str, np.ndarray]:
        """The distances that have one value for each point of ``a``, or of ``b``."""
        return {k: v for k, v in self.distances_mm.items() if k == "p2p" or f"_{shape}_to" in k}

    @cached_property
    def _statistics(self) -> dict[str, dict[str, float]]:
        return {name: statistics(np.abs(values)) for name, values in self.distances_mm.items()}

    def summary(self) -> dict[str, Any]:
        found = {name: dict(each) for name, each in self._statistics.items()}
        both = found["global_a_to_b"], found["global_b_to_a"]
        return {name: found.get(name) for name in MEASURES} | {
            "hausdorff_mm": max(each["max_mm"] for each in both),
            "hausdorff_95_mm": max(each["p95_mm"] for each in both),
            "points": {"a": len(self.a.points), "b": len(self.b.points)},
            "alignment": self.alignment,
            "notes": list(self.notes),
        }

    def table(self) -> ResultTable:
        rows = [
            [words, *self._statistics[name].values()]
            for name, words in MEASURES.items()
            if name in self._statistics
        ]
        return ResultTable(header=["mm", "mean", "SD", "95 %", "max"], rows=rows, name="distances")

    def remarks(self) -> list[str]:
        """What goes under the table of distances."""
        hausdorff = "Hausdorff {hausdorff_mm:.3f} mm; at the 95th percentile {hausdorff_95_mm:.3f} mm."
        lines = [hausdorff.format(**self.summary())]
        if self.alignment:
            lines.append(
                "A was turned by {turn_degrees:.2f}° and moved by {shift_mm:.2f} mm.".format(**self.alignment)
            )
        if "p2p" not in self.distances_mm:
            lines.append(
                "No point-to-point distance: nothing shows that the points correspond. If they do, pair them."
            )
        return [*lines, *self.notes]

    def write(self, folder: Path) -> None:
        """For each shape, a coloured VTP and a CSV with its points and their distances."""
        from matplotlib import colormaps

        top_mm = max(self.summary()["hausdorff_mm"], 1e-9)
        with comparison_folder(folder, self.files).writing() as scratch:
            for name, other, shape in (("a", "b", self.a), ("b", "a", self.b)):
                fields = {f"{k}_mm": v for k, v in self.fields_on(name).items()}
                colours = colormaps["viridis"](fields[f"global_{name}_to_{other}_mm"] / top_mm, bytes=True)
                marks = {"SPACE": shape.axes or "unstated", "COLOURS": f"viridis, 0 to {top_mm:.4g} mm"}
                stem = scratch / f"{name}_to_{other}"
                arrays = fields | {"RGB": colours[:, :3]}
                write_surface(stem.with_suffix(".vtp"), shape.points, shape.triangles, arrays, marks)
                np.savetxt(
                    stem.with_suffix(".csv"),
                    np.column_stack([np.arange(len(shape.points)), shape.points, *fields.values()]),
                    ["%d", *["%.4f"] * (3 + len(fields))],
                    delimiter=",",
                    header=",".join(["point", "x_mm", "y_mm", "z_mm", *fields]),
                    comments="",
                )


def comparison_folder(folder: Path, inputs: Sequence[Path]) -> ResultFolder:
    def earlier(folder: Path) -> list[str]:
        last = folder / FILES[-1]
        return written_with(last, FILES) if holds(last, ",global_b_to_a_mm") else []

    return ResultFolder(folder, earlier, inputs)


def read_in_mm(path: str | Path, axes: str | None = None, units: str | None = None) -> Geometry:
    """In LPS if the axes are known. ``axes`` and ``units`` stand in for what the file's header leaves out."""
    shape = read_geometry(Path(path))
    axes, units = shape.axes or (axes and checked_axes(axes)), shape.units or units
    triangles = None if shape.triangles is None else to_lps_winding(shape.triangles, axes or "LPS")
    points = to_lps_mm(shape.points, axes or "LPS", units or "mm")
    return replace(shape, points=points, triangles=triangles, axes=axes and "LPS", units=units and "mm")


def compare_files(
    a: str | Path,
    b: str | Path,
    paired: bool = False,
    align: bool = False,
    axes: str | None = None,
    units: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    progress(0, "Reading both files")
    found = compare(read_in_mm(a, axes, units), read_in_mm(b, axes, units), paired, align, progress)
    return replace(found, files=(Path(a).absolute(), Path(b).absolute()))


def compare(
    a: Geometry, b: Geometry, paired: bool = False, align: bool = False, progress: Progress = silent
) -> Comparison:
    """Points correspond if the triangles are the same, or if ``paired`` says so. ``align`` moves A onto B."""
    if paired and len(a.points) != len(b.points):
        raise InputError(
            f"The points cannot be paired: A has {len(a.points):,} and B has {len(b.points):,}. "
            "Compare them without pairing."
        )
    paired = paired or _same_mesh(a, b)
    notes, alignment = _frame_notes(a, b), None
    if align:
        progress(0.3, "Aligning")
        a, alignment = _aligned(a, b, paired)
    progress(0.5, "Measuring distances")
    distances = {"p2p": point_to_point(a.points, b.points)} if paired else {}
    distances["global_a_to_b"], distances["global_b_to_a"] = to_nearest_both_ways(a.points, b.points)
    for name, source, target in (("surface_a_to_b", a, b), ("surface_b_to_a", b, a)):
        if target.triangles is not None:
            progress(0.7, "Measuring distances to the surfaces")
            distances[name] = signed_to_surface(source.points, Surface(target.points, target.triangles))
    return Comparison(a, b, distances, alignment, notes)


def _same_mesh(a: Geometry, b: Geometry) -> bool:
    if a.triangles is None or b.triangles is None:
        return False
    return len(a.points) == len(b.points) and np.array_equal(a.triangles, b.triangles)


def _frame_notes(a: Geometry, b: Geometry) -> tuple[str, ...]:
    notes = [
        f"{name} states no units and is {size:.3g} across, which is small for millimetres. Check the units."
        for name, shape in (("A", a), ("B", b))
        if shape.units is None and (size := np.ptp(shape.points, axis=0).max()) < 50
    ]
    if a.axes != b.axes:
        notes.append(f"Only {'A' if a.axes else 'B'} states its axes. The other was taken to be LPS.")
    return tuple(notes)


def _aligned(a: Geometry, b: Geometry, paired: bool) -> tuple[Geometry, dict[str, Any]]:
    from scipy.spatial.transform import Rotation

    for name, shape in (("A", a), ("B", b)):
        spans = np.linalg.svd(shape.points - shape.points.mean(axis=0), compute_uv=False)
        if len(spans) < 3 or spans[1] <= 1e-4 * spans[0] + 1e-6:
            raise InputError(f"The points of {name} lie on one line, which fixes no turn. Do not align them.")
    if paired:
        middle_a, middle_b = a.points.mean(axis=0), b.points.mean(axis=0)
        turn = Rotation.align_vectors(b.points - middle_b, a.points - middle_a)[0].as_matrix()
        found = Alignment(turn, middle_b - turn @ middle_a)
    else:
        found = _fitted(a, b)
    moved = found.apply(a.points)
    return replace(a, points=moved), {
        "rotation": found.rotation.tolist(),
        "translation_mm": found.translation_mm.tolist(),
        "turn_degrees": found.angle_deg,
        "shift_mm": float(np.linalg.norm(moved.mean(axis=0) - a.points.mean(axis=0))),
    }


def _fitted(a: Geometry, b: Geometry) -> Alignment:
    """The better of two local searches: from where the shapes lie, and from matched centroids."""
    sample, target = _sample(a.points, _ALIGNED_POINTS), _sample(b.points, 10 * _ALIGNED_POINTS)
    fixed = target if b.triangles is None or len(b.points) > len(target) else Surface(b.points, b.triangles)
    found = []
    for shift in (np.zeros(3), target.mean(axis=0) - sample.mean(axis=0)):
        with suppress(InputError):  # no overlap from that start
            found.append(align_rigidly(sample, fixed, shift_by(shift)))
    if not found:
        raise InputError("The two shapes do not overlap, so they cannot be aligned. Check axes and units.")
    return min(found, key=lambda each: float(np.median(to_nearest_point(each.apply(sample), target))))


def _sample(points: np.ndarray, most: int) -> np.ndarray:
    return points[np.random.default_rng(0).permutation(len(points))[:most]]
