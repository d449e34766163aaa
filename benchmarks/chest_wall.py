"""Scores the chest wall that is estimated from skin alone against the muscle of 28 segmented MRIs.

    python benchmarks/chest_wall.py [--tune] [--mesh]

Every other woman, starting with the first, is for tuning; the rest are for the score. ``--tune`` prints the
depth weights that fit the tuning half, and ``--mesh`` also fills every solid with tetrahedra.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from real_data import DATA, index_of
from scipy.spatial import ConvexHull, Delaunay

from formats.geometry import read_geometry
from formats.volumes import read_label_volume
from meshing.mesher import mesh_solid
from meshing.mri import SegmentedChest, segmented_chest
from meshing.mri.anatomy import TISSUE
from meshing.mri.muscle import labelled_wall
from meshing.scan import SIDES, Scan, Side
from meshing.torso import breast_solid, crop_chest, propose_markup
from meshing.torso.base_plane import BasePlane
from meshing.torso.closing import closed_surface
from meshing.torso.footprint import Footprint
from meshing.torso.proposal import breast_footprint
from meshing.torso.wall import Wall, depth_terms, estimated_wall, skin_carried_under
from meshing.triangles import enclosed_volume

CONTOURED_ML = 400.0


@dataclass(frozen=True)
class Score:
    true_ml: float
    estimated_ml: float
    wall_error_mm: float  # the mean distance between the two walls, inside the outline
    tissue_share: float  # of the true solid's voxels, which checks the true wall itself
    depth_weights: np.ndarray  # that fit this breast best


def volume_ml(footprint: Footprint, wall: Wall) -> float:
    return enclosed_volume(*closed_surface(footprint, wall)[:2]) / 1000


def score(mri: SegmentedChest, side: Side) -> Score:
    """Chest, outline and estimate come from the front skin's points alone; only the truth sees the labels."""
    footprint = breast_footprint(mri.chest, mri.markup, side)
    true, estimate = labelled_wall(mri.anatomy, footprint, "prone"), estimated_wall(footprint, "prone")
    carried = skin_carried_under(footprint)
    inside = Delaunay(footprint.curve[:, :2]).find_simplex(true.nodes[..., :2]) >= 0
    weights = np.linalg.lstsq(
        depth_terms(footprint, carried)[inside], (carried.heights - true.heights)[inside]
    )[0]
    solid = mri.solid(side)
    kinds = mri.anatomy.at(solid.origin_mm + solid.spacing_mm * np.argwhere(solid.inside))
    error = np.abs(true.heights - estimate.heights)[inside].mean()
    return Score(
        volume_ml(footprint, true), volume_ml(footprint, estimate), error, np.mean(kinds == TISSUE), weights
    )


def report(title: str, scores: list[Score]) -> None:
    errors = np.array([100 * (score.estimated_ml / score.true_ml - 1) for score in scores])
    quarter, median, three_quarters, worst = np.percentile(np.abs(errors), [25, 50, 75, 100])
    print(
        f"{title}, {len(scores)} breasts: median volume error {median:.1f} %, quartiles {quarter:.1f} to "
        f"{three_quarters:.1f}, worst {worst:.1f}; signed {errors.min():+.1f} to {errors.max():+.1f}, mean "
        f"{errors.mean():+.1f}; wall off by {np.median([score.wall_error_mm for score in scores]):.1f} mm"
    )


def contoured_breast() -> None:
    folder = DATA / "torso" / "radiotherapy-contours"
    scan, contour = (
        Scan(read_geometry(folder / "body.xyz").points, "supine"),
        read_geometry(folder / "breast.xyz").points,
    )
    chest = crop_chest(scan)
    markup = propose_markup(scan, chest, "left")
    normal = np.linalg.eigh(np.cov(contour.T))[1][:, 0]
    plane = BasePlane.facing(contour.mean(axis=0), normal * -np.sign(normal[1]))
    # The contour's outline: its rim as seen along its thinnest direction, carried out to the skin.
    flat, skin = plane.local(contour)[:, :2], plane.local(chest.points_mm)
    hull = ConvexHull(flat).equations
    rays = np.column_stack([f(np.linspace(0, 2 * np.pi, 16, endpoint=False)) for f in (np.cos, np.sin)])
    rim = rays / (rays @ hull[:, :2].T / -hull[:, 2]).max(axis=1, keepdims=True)
    outline = chest.points_mm[np.linalg.norm(skin[None, :, :2] - rim[:, None], axis=2).argmin(axis=1)]
    for name, chosen in (("its own", markup.with_outline("left", outline)), ("the proposed", markup)):
        solid = breast_solid(chest, chosen, "left")
        size = solid.inside.sum() * solid.spacing_mm**3 / 1000
        print(f"Contoured breast, in {name} outline: {size:.0f} mL, {100 * (size / CONTOURED_ML - 1):+.0f} %")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--mesh", action="store_true")
    options = parser.parse_args()
    cloud_ml = {(row["patient"], row["side"]): float(row["volume_ml"]) for row in index_of("breast-clouds")}
    women = index_of("mri-labels")
    halves: tuple[list[Score], list[Score]] = ([], [])
    against_cloud, sides_right = [], []
    print("woman   half    side   MRI mL  skin only mL  cloud mL")
    for number, woman in enumerate(women[:: 2 if options.tune else 1]):
        half, name = 0 if options.tune else number % 2, woman["file"].split("_")[0]
        volume = read_label_volume(DATA / "mri-labels" / woman["file"])
        mri = segmented_chest(volume, "left")
        tumor_sides = {lesion.side[0].upper() for lesion in mri.lesions if lesion.malignant}
        sides_right.append(tumor_sides == set(woman["malignant_side"]))
        for side in SIDES:
            result = score(mri, side)
            halves[half].append(result)
            against_cloud.append(100 * (result.true_ml / cloud_ml[name, side] - 1))
            line = f"{name}  {('tuning', 'test')[half]:6}  {side:5}  {result.true_ml:6.0f}"
            line += f"  {result.estimated_ml:12.0f}  {cloud_ml[name, side]:8.0f}"
            if options.mesh:
                breast = mesh_solid(mri.solid(side), side, "prone", mri.markup.nipples_mm[side])
                line += f"  meshed {100 * (breast.volume_ml / result.true_ml - 1):+.1f} %"
            print(line, flush=True)
    report("Tuning half", halves[0])
    if options.tune:
        print("Depth weights:", np.median([score.depth_weights for score in halves[0]], axis=0).round())
        return
    report("Test half", halves[1])
    print(
        f"Least share of tissue in a true solid: {min(s.tissue_share for half in halves for s in half):.3f}"
    )
    print(
        "MRI against cloud volume, % (least, median, most):",
        np.percentile(against_cloud, [0, 50, 100]).round(1),
    )
    print(f"Tumor side as listed, or none as listed: {sum(sides_right)} of {len(sides_right)}")
    contoured_breast()


if __name__ == "__main__":
    main()
