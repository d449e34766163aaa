"""Poses every real breast and 30 generic bodies, and holds them to real women's figures.

With --sheets DIR it also draws each from the front and the side, in all three poses.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from real_data import DATA, index_of, sources

from formats.volumes import read_label_volume
from meshing.body import Measurements, body_of_volume, fit_body, random_body
from meshing.breast import outward
from meshing.mri.anatomy import MUSCLE, anatomy_of
from meshing.mri.roles import recognise_roles
from meshing.nearest import attach_to_tetrahedra, nearest_on_surface
from meshing.scan import SIDES, Surface
from meshing.solid import Region
from meshing.triangles import tetrahedron_volumes
from planner import Plan, open_case, predict, simulate
from planner.case import case_from
from planner.poses import poses
from planner.source import Answers, draft_from
from simulate.body.site import QUADRANTS
from viewer.scenes.body import DrawnBody
from viewer.scenes.camera import Camera
from viewer.scenes.raster import render

TUNING_WOMEN = {f"exam{number:02}" for number in (1, 9, 13, 21, 33, 37, 41, 53)}
# For 63 volunteers (Auckland Bioengineering Institute): the slope on how far the prone nipple lies in front
# of the breastbone, and the intercept in mm.
LINES = {
    "travel": (1.034, -7.6),
    "outward": (0.599, -13.5),
    "backward": (0.835, -3.3),
    "footward": (0.11, 8.2),
}
DROOPING = Measurements(
    left_notch_to_nipple_mm=340,
    left_nipple_to_fold_mm=150,
    left_base_width_mm=170,
    nipple_to_nipple_mm=250,
    chest_girth_mm=1020,
)
CELL = 150


def bodies():
    rng = np.random.default_rng(16)
    ordinary = {f"{ml} mL": body_of_volume(ml) for ml in (150, 300, 550, 900, 1400, 2000)}
    random = {f"{ml:.0f} mL, random": random_body(rng, ml) for ml in np.geomspace(150, 2000, 23)}
    return ordinary | {"1,540 mL, drooping": fit_body(DROOPING)} | random


def breastbone_y_mm(case, path):
    """The front of the muscle label on her midline, level with her nipples."""
    volume = read_label_volume(path)
    anatomy = anatomy_of(volume, recognise_roles(volume))
    level = np.mean([nipple[2] for nipple in case.markup.nipples_mm.values()])
    y = np.arange(-150.0, 150)
    rays = np.stack(
        np.meshgrid(case.markup.midline_x_mm + np.arange(-7, 8), y, level + np.arange(-7, 8), indexing="ij"),
        -1,
    )
    is_muscle = anatomy.at(rays) == MUSCLE
    return np.median(y[is_muscle.argmax(axis=1)][is_muscle.any(axis=1)])


def overlap_mm(prepared):
    """How deep the standing breast's skin lies inside the flank."""
    half, nodes, skin = prepared.breast.half_chest, prepared.half_chest_mm["upright"], prepared.skin()
    flank = half.tetrahedra[len(prepared.breast.tetrahedra) :]
    inside = attach_to_tetrahedra(nodes, flank, skin.points_mm).weights.min(axis=1) > 1e-6
    faces = half.faces_of(Region.SKIN)
    cover = Surface(nodes, faces[~np.isin(faces, prepared.breast.skin_nodes).all(axis=1)])
    return nearest_on_surface(cover, skin.points_mm).distance_mm[inside].max(initial=0)


def stretch(prepared):
    """The 95th percentile of the skin's largest stretch from supine to standing."""
    faces = prepared.breast.faces_of(Region.SKIN)
    a, b = (np.diff(prepared.poses_mm[pose][faces], axis=1) for pose in ("supine", "upright"))
    ratios = np.linalg.eigvals(np.linalg.solve(a @ a.transpose(0, 2, 1), b @ b.transpose(0, 2, 1)))
    return np.percentile(np.sqrt(ratios.real.max(axis=1)), 95)


def measured(case, density):
    started = time.perf_counter()
    prepared = case.site(density).prepared
    seconds = time.perf_counter() - started
    outcome = simulate(predict(case, Plan(density, QUADRANTS[len(case.breast.nodes_mm) % 4], percent=10)))
    half, distances = case.breast.half_chest, outcome.summary()["distances"]
    volumes = np.array(
        [
            tetrahedron_volumes(n, half.tetrahedra)
            for n in (prepared.unloaded_mm, *prepared.half_chest_mm.values())
        ]
    )
    healed = tetrahedron_volumes(outcome.levelled.simulated_nodes_mm, case.breast.tetrahedra)
    x, y, z = prepared.nipple_mm("supine") - prepared.nipple_mm("prone")
    row = {
        "inverted elements": np.count_nonzero(volumes <= 0) + np.count_nonzero(healed <= 0),
        "volume change by gravity, %": 100 * np.abs(volumes[1:].sum(axis=1) / volumes[0].sum() - 1).max(),
        "skin inside the flank, mm": overlap_mm(prepared),
        "skin stretch": stretch(prepared),
        "prepare, s": seconds,
        "simulate, s": outcome.seconds["simulate"],
        "no change, mm": distances["simulated_displacement"]["mean_mm"],
        "travel": np.linalg.norm([x, y, z]),
        "outward": x * outward(case.side),
        "backward": y,
        "footward": -z,
    }
    if case.tumors:
        found = poses(case, Plan(density, percent=5)).summary()
        row |= {f"tumor to wall, {pose}": found[pose]["tumor_to_wall_mm"] for pose in ("prone", "supine")}
    return row


def generic_figures(case):
    ratios, shifts = [], []
    for quadrant in QUADRANTS:
        plan = Plan("B", quadrant, diameter_mm=15)
        found = poses(case, plan).summary()
        ratios.append(found["upright"]["specimen_length_mm"] / found["supine"]["specimen_length_mm"])
        shifts.append(simulate(predict(case, plan)).measures.nipple_shift_mm)
    return {
        "supine nipple below the notch, mm": -found["supine"]["nipple_mm"][2],
        "specimen, standing over supine": max(ratios),
        "nipple shift for 15 mm, mm": max(shifts),
    }


def strip(name, case, density):
    cells = []
    for pose in ("prone", "upright", "supine"):
        body = DrawnBody.of(case, density, pose)
        target = case.breast.half_chest.wall.origin_mm + np.array(
            [0 if case.other else 80 * outward(case.side), -95, -20]
        )
        camera = replace(Camera().looking_at(target), span_mm=(440, 440) if case.other else (300, 300))
        cells += [
            render([body.before], camera.preset(turn, case.side), (CELL, CELL), "#33404d") for turn in (0, 90)
        ]
    picture = Image.fromarray(np.hstack(cells))
    ImageDraw.Draw(picture).text((3, 2), name)
    return np.asarray(picture)


def run(job):
    """Rows by kind and name, and strips by kind."""
    kind, name, source = job
    if kind == "generic":
        case = case_from(draft_from(source, Answers("left")))
        return {(kind, name): measured(case, "B") | generic_figures(case)}, [(kind, strip(name, case, "B"))]
    case = open_case(*source)
    if kind == "scans":
        return {(kind, name): measured(case, "B")}, [(kind, strip(name, case, "B"))]
    rows, strips, bone = {}, [], breastbone_y_mm(case, source[0])
    for side in SIDES:
        own = replace(case, side=side, tumors=case.tumors if side == case.side else ())
        listed = next(
            row for row in index_of("breast-clouds") if (row["patient"], row["side"]) == (name, side)
        )
        cloud = open_case(DATA / "breast-clouds" / listed["file"], side, "prone", "LPS", "mm")
        for group, each in (("mri", own), ("clouds", cloud)):
            rows[group, f"{name} {side}"] = measured(each, "B") | {"ahead": bone - each.breast.nipple_mm[1]}
        skins = [each.site("B").prepared.skin() for each in (own, cloud)]
        apart = np.mean(
            [nearest_on_surface(a, b.points_mm).distance_mm.mean() for a, b in (skins, skins[::-1])]
        )
        rows["clouds", f"{name} {side}"]["standing skin from her MRI's, mm"] = apart
        strips.append(("clouds", strip(f"{name} {side}", cloud, "B")))
    return rows, [*strips, ("mri", strip(name, case, "B"))]


def report(title, rows):
    print(f"\n{title}: {len(rows)} breasts\n{'':38}{'min':>8}{'mean':>8}{'max':>8}")
    for name in dict.fromkeys(name for row in rows for name in row):
        values = np.array([row[name] for row in rows if name in row])
        line = f"{name:38}{values.min():8.2f}{values.mean():8.2f}{values.max():8.2f}"
        if name in LINES and "ahead" in rows[0]:
            ahead = np.array([row["ahead"] for row in rows])
            expected = np.polyval(LINES[name], ahead)
            line += f"  her line {expected.mean():.1f}; {np.sum(np.abs(values - expected) < 24)} within 24 mm"
            line += f"; slope {np.polyfit(ahead, values, 1)[0]:.2f} for {LINES[name][0]}"
        print(line + f"  ({len(values)})" * (len(values) < len(rows)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="+", choices=["generic", "scans", "women"])
    parser.add_argument("--sheets", type=Path)
    arguments = parser.parse_args()
    jobs = (
        [("generic", name, body) for name, body in bodies().items()] if "generic" in arguments.kinds else []
    )
    for kind, listed in (("scans", "scans"), ("women", "mri")):
        jobs += [(kind, name, source) for name, source, _ in sources(listed) if kind in arguments.kinds]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        results = list(pool.map(run, jobs))
    rows = {key: row for found, _ in results for key, row in found.items()}
    for kind in dict.fromkeys(kind for kind, _ in rows):
        named = {name: row for (each, name), row in rows.items() if each == kind}
        report(kind, list(named.values()))
        if kind in ("mri", "clouds"):
            report(
                f"{kind} of the women not tuned on",
                [r for n, r in named.items() if n[:6] not in TUNING_WOMEN],
            )
        strips = [picture for _, drawn in results for each, picture in drawn if each == kind]
        for page in range(0, len(strips) * bool(arguments.sheets), 16):
            shown = [*strips[page : page + 16], *[0 * strips[0]] * 16][:16]
            sheet = np.hstack([np.vstack(shown[:8]), np.vstack(shown[8:])])
            Image.fromarray(sheet).save(arguments.sheets / f"{kind}-{page // 16 + 1}.png")


if __name__ == "__main__":
    main()
