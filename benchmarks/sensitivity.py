"""How far the healed skin moves when each constant changes, and why density hardly moves it."""

import argparse
from dataclasses import replace
from functools import cache

import numpy as np

from regress.shapes import generated_breast
from simulate.body.posing import prepare
from simulate.body.site import Site
from simulate.body.tissue import Tissue
from simulate.operation import operate
from simulate.operations.excision import excise
from simulate.operations.technique import Surgery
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


def scaled(factor, *names):
    return Physics.from_dict(USUAL | {name: factor * USUAL[name] for name in names})


def change(site, tumor, date=(12, False)):
    """The skin's surgical displacement, with 10 % removed."""
    prepared = site.prepared
    healed = operate(prepared, excise(site, Surgery(tumor.at(site.nodes_mm)[0], 10, None, *date)))
    return (healed - prepared.poses_mm["upright"])[prepared.breast.skin_nodes]


def compare_densities(usual, tumor):
    breast = usual.prepared.breast
    firm_gland = Physics(gland_shear_pa=10 * USUAL["fat_shear_pa"])
    # Every modulus, spring and tension, and both masses.
    tenfold = scaled(10, *(name for name in USUAL if "_pa" in name or name.endswith("_kg_m3")))
    a, d = Tissue("A"), Tissue("D")
    pairs = {
        "A and D, as shipped": (a, d),
        "A and D, gland ten times as stiff as fat": (Tissue("A", firm_gland), Tissue("D", firm_gland)),
        "A and D, all moduli and the weight tenfold": (Tissue("A", tenfold), Tissue("D", tenfold)),
        "A, and A with all moduli and the weight tenfold": (a, Tissue("A", tenfold)),
    }

    @cache
    def simulated(tissue):
        site = Site(prepare(breast, tissue))
        return change(site, tumor), site.prepared.poses_mm["upright"][breast.skin_nodes]

    for title, pair in pairs.items():
        changes, standing = zip(*map(simulated, pair), strict=True)
        print(
            f"{title}: surgery moves the skin {mean_length(changes[0]):.2f}",
            f"and {mean_length(changes[1]):.2f} mm;",
            f"point to point, the displacements differ by {mean_length(np.subtract(*changes)):.2f} mm",
            f"and the standing skins before surgery by {mean_length(np.subtract(*standing)):.2f} mm",
            flush=True,
        )


def vary_constants(usual, tumor):
    for name in USUAL:
        date, moved = DATES.get(name, (12, False)), []
        base = change(usual, tumor, date)
        for factor in (0.5, 2):
            physics = scaled(factor, name)
            if replace(physics, healing=Physics().healing) == Physics():
                site = Site(replace(usual.prepared, tissue=replace(usual.prepared.tissue, physics=physics)))
            else:
                site = Site(prepare(usual.prepared.breast, Tissue("B", physics)))
            moved.append(mean_length(change(site, tumor, date) - base))
        print(f"{name:26} {date}, of {mean_length(base):.1f} mm: {moved[0]:.2f}, {moved[1]:.2f}", flush=True)


def main():
    experiments = {"density": compare_densities, "constants": vary_constants}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=experiments, help="run one part (default: both)")
    only = parser.parse_args().only
    usual = Site(prepare(generated_breast(np.random.default_rng(4), 700, "left", "prone"), Tissue("B")))
    points, weights = usual.tissue_in("UOQ")
    tumor = usual.attach((weights @ points)[None])
    for name in [only] if only else experiments:
        experiments[name](usual, tumor)


if __name__ == "__main__":
    main()
