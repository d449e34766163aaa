"""How well the anatomy checks a scan's axes and pose, and what a tilt does."""

import argparse
import time
from collections import defaultdict

import numpy as np
from real_data import DATA, SCANS, sources
from scipy.spatial.transform import Rotation

from formats.errors import InputError
from formats.geometry import Geometry, read_geometry
from formats.volumes import read_label_volume
from meshing.body import body_of_volume, random_body
from meshing.frames import ROTATIONS, axes_matrix, to_lps_mm
from meshing.mri.anatomy import anatomy_of
from meshing.mri.roles import recognise_roles
from meshing.orientation import Survey, judge
from meshing.scan import POSES, SIDES, Scan
from meshing.symmetry import measure_symmetry
from meshing.torso.samples import even_samples
from planner.source import Answers, draft_from


def real_scans():
    """Group, scan and side. The CT and the phantom have no head or feet to find, and are left out."""
    for kind in ("scans", "clouds"):
        for name, (path, side, pose, axes, units), _ in sources(kind):
            if name not in ("breast-ct", "laser-phantom"):
                geometry = read_geometry(path)
                yield kind, Scan(to_lps_mm(geometry.points, axes, units), pose, geometry.triangles), side
    for _, (path, side, pose), _ in sources("mri"):
        volume = read_label_volume(path)
        yield "MRI skins", Scan(anatomy_of(volume, recognise_roles(volume)).front_skin_mm(), pose), side


def rotations():
    rows = defaultdict(list)
    for group, scan, side in real_scans():
        started = time.process_time()
        right = judge(scan, side)
        seconds = time.process_time() - started
        turned = [Scan(scan.points_mm @ axes_matrix(c), scan.pose, scan.triangles) for c in ROTATIONS[1:]]
        posed = [Scan(scan.points_mm, pose, scan.triangles) for pose in POSES if pose != scan.pose]
        rows[group].append(
            [
                bool(right.contradiction or right.pose_doubt),
                next(iter(Survey.of(turned[7]).fits())) == _undoing(ROTATIONS[8]),
                np.mean([bool(judge(each, side).contradiction) for each in turned]),
                np.mean([bool((v := judge(each, side)).pose_doubt or v.contradiction) for each in posed]),
                seconds,
            ]
        )
    print(
        "| Scans | Right answers doubted | Right axes proposed | Wrong refused | Wrong pose noticed | CPU s |"
    )
    for group, values in rows.items():
        shares = " | ".join(f"{100 * share:.1f} %" for share in np.mean(values, axis=0)[:4])
        print(f"| {len(values)} {group} | {shares} | up to {np.max(values, axis=0)[4]:.2f} |")


def _undoing(code):
    return next(c for c in ROTATIONS if np.array_equal(axes_matrix(c), axes_matrix(code).T))


def measured(points_mm, triangles=None, pose="upright"):
    """The nipples, both volumes in mL and the BRA, with the proposed landmarks."""
    draft = draft_from(Geometry(points_mm, triangles), Answers("left", pose, "LPS", "mm"))
    solids = [draft.solid(draft.markup, side) for side in SIDES]
    volumes = np.array([solid.inside.sum() * solid.spacing_mm**3 / 1000 for solid in solids])
    bra = measure_symmetry(draft.markup.notch_mm, draft.markup.nipples_mm, {}, {}).values.get(
        "bra_mm", np.nan
    )
    return {s: draft.to_source.apply(at) for s, at in draft.markup.nipples_mm.items()}, volumes, bra


def tilts():
    path, _, _, axes, units = SCANS["regensburg-mean"]
    points = to_lps_mm(read_geometry(DATA / path).points, axes, units)
    _, level_ml, level_bra = measured(points)
    print(f"Level: {level_ml.round()} mL, BRA {level_bra:.1f} mm")
    turns = [degrees * axis for axis in np.eye(3) for degrees in (-15, -10, -5, 5, 10, 15)]
    turns += [15 * v / np.linalg.norm(v) for v in np.random.default_rng(0).normal(size=(12, 3))]
    changes = []
    for turn in turns:
        _, volumes, bra = measured(Rotation.from_rotvec(turn, degrees=True).apply(points))
        changes.append([*100 * (volumes / level_ml - 1), bra - level_bra])
        print(f"{turn.round()}: volumes {np.round(changes[-1][:2], 1)} %, BRA {changes[-1][2]:+.1f} mm")
    worst = np.abs(changes).max(axis=0)
    print(f"Worst of {len(turns)} tilts: volume {worst[:2].max():.1f} %, BRA {worst[2]:.1f} mm")


def mirrored():
    """Each real chest's left half with its mirror image, and generic bodies, which are symmetric."""
    scans = [scan for group, scan, _ in real_scans() if group != "clouds"]
    halves = []
    for scan in scans:
        points = even_samples(scan)
        pair = Survey.of(scan).readings["LPS"].pair
        half = points @ pair.relief.frame.T - [pair.middle_mm[0], 0, 0]
        half = half[half[:, 0] > 0]
        halves.append(Scan(np.vstack([half, half * [-1, 1, 1]]), scan.pose))
    bodies = [body_of_volume(volume).surface() for volume in range(200, 2001, 100)]
    for group in (halves, [Scan(body.points_mm, "upright", body.triangles) for body in bodies]):
        apart = []
        for scan in group:
            try:
                volumes = measured(scan.points_mm, scan.triangles, scan.pose)[1]
                apart.append(100 * (volumes.max() / volumes.min() - 1))
            except InputError as error:
                print(f"Refused: {error}")
        print(f"{len(apart)} symmetric scans: the sides differ by {np.round(apart, 1)} %")


def generic_bodies():
    rng, volumes = np.random.default_rng(11), np.geomspace(150, 2000, 12).round()
    for kind, make in (("ordinary", body_of_volume), ("random", lambda volume: random_body(rng, volume))):
        for volume in volumes:
            body = make(volume)
            surface, true = body.surface(), body.readings()
            try:
                nipples, found, _ = measured(surface.points_mm, surface.triangles)
            except InputError as error:
                print(f"{kind} {volume:.0f} mL: {error}")
                continue
            errors = 100 * (found / [true[f"{side}_volume_ml"] for side in SIDES] - 1)
            off = [np.linalg.norm(nipples[side] - body.landmarks_mm[f"{side}_nipple"]) for side in SIDES]
            print(f"{kind} {volume:.0f} mL: volumes {errors.round(1)} %, nipples {np.round(off)} mm off")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rotations, tilts, mirrored, generic_bodies)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
