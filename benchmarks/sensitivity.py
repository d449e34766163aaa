"""How far the healed skin moves when each constant changes, and why density hardly moves it."""

from dataclasses import replace

import numpy as np

from regress.shapes import generated_breast
from simulate.body.posing import prepare
from simulate.body.site import Site
from simulate.body.tissue import Tissue
from simulate.operation import operate, operated_body
from simulate.operations.base import Surgery
from simulate.operations.excision import excise
from simulate.physics import Physics

USUAL = Physics().to_dict()
# A constant is tried at a date at which it matters: the months, and whether she had radiotherapy.
EARLY = (
    "contraction_days",
    "days_per_unit",
    "cell_diffusion",
    "capillary_diffusion",
    "capillary_growth",
    "oxygen_reach",
)
DATES = dict.fromkeys(EARLY, (2, False)) | {
    "radiotherapy_loss": (12, True),
    "radiotherapy_start_months": (6, True),
    "radiotherapy_months": (6, True),
}


def mean_length(vectors):
    return np.linalg.norm(vectors, axis=1).mean()


def main():
    breast = generated_breast(np.random.default_rng(4), 700, "left", "prone")
    usual = Site(prepare(breast, Tissue("B")))
    points, weights = usual.tissue_in("UOQ")
    tumor = usual.attach((weights @ points)[None])

    def excised(site, date=(12, False)):
        return excise(site, Surgery(tumor.at(site.nodes_mm)[0], 10, None, *date))

    def change(site, date=(12, False)):
        return (operate(site.prepared, excised(site, date)) - site.prepared.poses_mm["upright"])[
            breast.skin_nodes
        ]

    # The wound's first pull at density B. Cells that pull with a set traction would do so at any density.
    start = usual.prepared.standing_tangent
    pull = usual.prepared.standing_body.imbalance(start.points_mm, start.pressures)
    pull -= operated_body(usual.prepared, excised(usual), part=0.01).imbalance(
        start.points_mm, start.pressures
    )
    for density in "AD":
        site = Site(prepare(breast, Tissue(density)))
        pulled = 100 * site.prepared.standing_tangent.factor.solve(pull)[breast.skin_nodes, :3]
        print(f"{density}: {mean_length(change(site)):.2f} mm; under B's pull {mean_length(pulled):.2f} mm")

    for name, value in USUAL.items():
        date, moved = DATES.get(name, (12, False)), []
        for factor in (0.5, 2):
            physics = Physics.from_dict(USUAL | {name: factor * value})
            if replace(physics, healing=Physics().healing) == Physics():
                site = Site(replace(usual.prepared, tissue=replace(usual.prepared.tissue, physics=physics)))
            else:
                site = Site(prepare(breast, Tissue("B", physics)))
            moved.append(mean_length(change(site, date) - change(usual, date)))
        print(
            f"{name:26} {date}, of {mean_length(change(usual, date)):.1f} mm: {moved[0]:.2f}, {moved[1]:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
