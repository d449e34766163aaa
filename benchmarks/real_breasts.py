"""Meshes, prepares and operates on every real breast, and prints what docs/validation.md reports."""

import argparse
import time
from pathlib import Path

import numpy as np
from real_data import sources

from meshing.nearest import nearest_on_surface
from meshing.scan import Surface
from meshing.solid import Region
from meshing.triangles import tetrahedron_volumes
from planner import InputError, Plan, open_case, predict, simulate
from planner.case_file import Consultation, save_consultation
from simulate.body.site import QUADRANTS


def measured(case, density, quadrant):
    # A labelled tumor supplies its own place.
    outcome = simulate(predict(case, Plan(density, quadrant=None if case.tumors else quadrant, percent=10)))
    prepared, breast = outcome.site.prepared, case.breast
    shapes = [*prepared.poses_mm.values(), outcome.levelled.simulated_nodes_mm]
    volumes = np.array(
        [tetrahedron_volumes(nodes, breast.tetrahedra) for nodes in [prepared.unloaded_mm, *shapes]]
    )
    wall = Surface(breast.nodes_mm, breast.faces_of(Region.CHEST_WALL))
    depths = nearest_on_surface(
        wall, np.array([outcome.levelled.tumor_mm("prone"), outcome.levelled.tumor_mm("supine")])
    ).distance_mm
    travel = prepared.nipple_mm("supine") - prepared.nipple_mm("prone")
    distances = outcome.summary()["distances"]
    return outcome, {
        "inverted elements": np.count_nonzero(volumes <= 0),
        "volume change by gravity, %": 100 * np.abs(volumes[1:4].sum(axis=1) / volumes[0].sum() - 1).max(),
        "smallest gap to the chest, mm": min(
            prepared.standing_body.chest.gaps_mm(nodes).min() for nodes in shapes
        ),
        "firmness": prepared.tissue.firmness,
        "excised share off by, points": abs(outcome.excision.percent - 10),
        "nipple travel prone to supine, mm": np.linalg.norm(travel),
        "  outward": travel[0] * (1 if case.side == "left" else -1),
        "  backward": travel[1],
        "  footward": -travel[2],
        "tumor to wall prone, mm": depths[0],
        "tumor to wall supine, mm": depths[1],
        "no-change error, mm": distances["simulated_displacement"]["mean_mm"],
        "forest error, mm": distances["p2p"]["mean_mm"],
        **{f"{stage}, s": seconds for stage, seconds in outcome.seconds.items()},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["clouds", "scans", "mri"])
    parser.add_argument("--densities", default="AD")
    parser.add_argument("--every", type=int, default=1, help="take every Nth source")
    parser.add_argument("--cases", type=Path, help="save each case here, to look at")
    arguments = parser.parse_args()
    rows, failures, started = [], 0, time.perf_counter()
    for number, (name, options, listed) in enumerate(sources(arguments.kind)[:: arguments.every]):
        try:
            case = open_case(*options)
            for density in arguments.densities:
                outcome, row = measured(case, density, QUADRANTS[(number // 2 + ord(density)) % 4])
                if "volume_ml" in listed:
                    row["volume off by, %"] = 100 * abs(
                        case.breast.volume_ml / float(listed["volume_ml"]) - 1
                    )
                rows.append(row)
            if arguments.cases:
                save_consultation(Consultation(case, outcome), arguments.cases / f"{name}.breastplan")
            print(
                f"{name}: {case.breast.volume_ml:.0f} mL, {outcome.quadrant}", *outcome.warnings, flush=True
            )
        except InputError as error:
            failures += 1
            print(f"{name}: REFUSED: {error}", flush=True)
    print(f"\n{len(rows)} solves, {failures} sources refused, {time.perf_counter() - started:.0f} s")
    print(f"{'':36}{'min':>8}{'median':>8}{'mean':>8}{'SD':>8}{'max':>8}")
    for name in rows[0]:
        values = [row[name] for row in rows]
        print(
            f"{name:36}" + "".join(f"{f(values):8.2f}" for f in (np.min, np.median, np.mean, np.std, np.max))
        )


if __name__ == "__main__":
    main()
