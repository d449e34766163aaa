"""How well generic bodies return their measurements, whether they mesh, and how near one is to a real mean.

python benchmarks/generic_body.py [--bodies N]
"""

import argparse
from pathlib import Path

import numpy as np
import trimesh
from real_data import DATA

from formats.errors import InputError
from meshing.body import Measurements, fit_body, random_body
from meshing.mesher import mesh_solid
from meshing.nearest import nearest_on_surface


def report_fits(title: str, cases: list[dict[str, float]]) -> None:
    misses_mm, refused = [], 0
    for case in cases:
        try:
            body = fit_body(Measurements(**case))
        except InputError as error:
            refused += 1
            print("  refused:", error)
            continue
        readings = body.readings()
        misses_mm.append(max(abs(readings[name] - value) for name, value in case.items()))
    print(f"{title}: {refused} of {len(cases)} refused; worst miss {max(misses_mm):.2f} mm")


def made_up_tapes(rng: np.random.Generator) -> dict[str, float]:
    """Lengths that grow together, drawn without the body model."""
    size = rng.uniform()
    case = {
        "nipple_to_nipple_mm": 180 + 80 * size + rng.uniform(-20, 20),
        "chest_girth_mm": 740 + 240 * size + rng.uniform(-60, 60),
    }
    for name, small, large, spread in (
        ("notch_to_nipple_mm", 185, 320, 20),
        ("nipple_to_fold_mm", 55, 135, 12),
        ("base_width_mm", 115, 170, 12),
    ):
        shared = small + (large - small) * size + rng.uniform(-spread, spread)
        case |= {f"{side}_{name}": shared * rng.uniform(0.97, 1.03) for side in ("left", "right")}
    return case


def report_mean_torso(folder: Path) -> None:
    def lps(lsa: np.ndarray) -> np.ndarray:
        return lsa[:, [0, 2, 1]] * [1, -1, 1]

    marks = lps(np.loadtxt(folder / "landmarks_mm.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3)))
    points = lps(np.asarray(trimesh.load(folder / "lirbsm_mean_mm.ply").vertices))[::4] - marks[0]
    left, right = marks[2:4] - marks[0]
    body = fit_body(
        Measurements(
            left_notch_to_nipple_mm=float(np.linalg.norm(left)),
            right_notch_to_nipple_mm=float(np.linalg.norm(right)),
            nipple_to_nipple_mm=float(np.linalg.norm(left - right)),
        )
    )
    chest = points[(np.abs(points[:, 0]) < 150) & (points[:, 1] < 20) & (np.abs(points[:, 2] + 140) < 140)]
    distances = nearest_on_surface(body.surface(), chest).distance_mm
    print(
        f"mean torso to its generic body, notch on notch: mean {distances.mean():.1f} mm, "
        f"95th percentile {np.percentile(distances, 95):.1f} mm"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bodies", type=int, default=12)
    options = parser.parse_args()
    rng = np.random.default_rng(1)
    bodies = [random_body(rng, ml) for ml in np.geomspace(150, 2000, options.bodies)]
    tapes = [{n: v for n, v in body.measure().to_dict().items() if n.endswith("_mm")} for body in bodies]
    report_fits("tapes of random bodies", tapes)
    report_fits("made-up tapes", [made_up_tapes(rng) for _ in bodies])
    errors = [
        mesh_solid(body.solid("right"), "right", "upright").volume_ml / body.readings()["right_volume_ml"] - 1
        for body in bodies
    ]
    print(f"{len(errors)} solids meshed; worst volume error {100 * np.abs(errors).max():.1f} %")
    if DATA.is_dir():
        report_mean_torso(DATA / "torso" / "regensburg-mean")


if __name__ == "__main__":
    main()
