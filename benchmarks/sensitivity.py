"""How far the healed skin moves when each constant changes, and the fit of the healing curve."""

from dataclasses import replace

import numpy as np
from scipy.optimize import curve_fit

from regress.shapes import generated_breast
from simulate.body.prepared import prepare
from simulate.body.site import Site
from simulate.body.tissue import Tissue
from simulate.healing import DAYS_PER_MONTH, Healing
from simulate.operation import operate
from simulate.operations.excision import Surgery, excise

# PMID 18411005. The middle of weeks 9 to 14, and half a year for "later", are our reading.
WEEKS, CAVITY_ML = np.array([3, 8, 11.5, 26]), np.array([47, 30, 21, 9])
TISSUE = Tissue("B")
# The date at which a constant is tried is one at which it matters.
TRIALS = [
    (TISSUE, ("firmness", "bulk_pa", "skin_young_pa", "skin_stiffening"), 12, False),
    (Surgery(np.zeros(3)), ("closure",), 12, False),
    (Healing(), ("end_volume", "scar_stiffening"), 12, False),
    (Healing(), ("contraction_days", "days_per_unit", "cell_diffusion", "capillary_diffusion"), 2, False),
    (Healing(), ("capillary_growth", "oxygen_reach"), 2, False),
    (Healing(), ("radiotherapy_loss",), 12, True),
    (Healing(), ("radiotherapy_start_months", "radiotherapy_months"), 6, True),
]


def healing_curves():
    def fields(days, start, end, constant):
        return [start * Healing(end, constant).wound_volume(day / DAYS_PER_MONTH) for day in days]

    def exponential(days, start, end, constant):
        return start * (end + (1 - end) * np.exp(-np.asarray(days) / constant))

    for curve in (fields, exponential):
        fit = curve_fit(curve, 7 * WEEKS, CAVITY_ML, (60, 0.1, 50))[0]
        share = np.array(curve(np.arange(366), *fit)) / fit[0]
        print(
            f"{curve.__name__}: start, end, days {fit.round(3)}; mL {np.round(curve(7 * WEEKS, *fit), 1)}; "
            f"half gone on day {np.argmax(share < 0.5)}; lost by day 37 {1 - share[37]:.0%}, "
            f"from day 21 to 58 {1 - share[58] / share[21]:.0%}, by one year {1 - share[365]:.0%}"
        )


def main():
    healing_curves()
    breast = generated_breast(np.random.default_rng(4), 700, "left", "prone")
    usual = Site(prepare(breast, TISSUE))
    points, weights = usual.tissue_in("UOQ")
    tumor = usual.attach((weights @ points)[None])

    def change(months, radiotherapy, varied=None):
        site = Site(prepare(breast, varied)) if isinstance(varied, Tissue) else usual
        surgery = Surgery(tumor.at(site.nodes_mm)[0], 10, None, months, radiotherapy)
        surgery = replace(surgery, closure=varied.closure) if isinstance(varied, Surgery) else surgery
        healed = operate(
            site.prepared, excise(site, surgery), varied if isinstance(varied, Healing) else Healing()
        )
        return (healed - site.prepared.poses_mm["upright"])[breast.skin_nodes]

    for holder, names, months, radiotherapy in TRIALS:
        base = change(months, radiotherapy)
        for name in names:
            varied = [replace(holder, **{name: factor * getattr(holder, name)}) for factor in (0.5, 2)]
            moved = [np.linalg.norm(change(months, radiotherapy, v) - base, axis=1).mean() for v in varied]
            print(
                f"{name:26} at {months:2} months, of {np.linalg.norm(base, axis=1).mean():.1f} mm: "
                f"halved {moved[0]:.2f}, doubled {moved[1]:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
