"""Fits the cavity's shrinkage to all its studies at once, and to the slowest and the fastest alone."""

import numpy as np
from scipy.optimize import least_squares

from simulate.healing import DAYS_PER_MONTH, Healing

# Days after surgery, and volumes in each study's own unit.
STUDIES = {
    # The middle of weeks 9 to 14, and half a year for "later", are our reading.
    "PMID 18411005": ([21, 56, 80, 182], [47, 30, 21, 9]),
    # 62 % in 37 days. That these began in the third week, as the others did, is our assumption.
    "PMID 19117693": ([21, 58], [100, 38]),
    "doi 10.1186/s13014-017-0843-7": ([23, 32, 39, 45], [100, 60, 48, 40]),
}


def curve(healing, days, volumes):
    """Scaled to the study, as none saw the cavity on the day of surgery."""
    shares = np.array([healing.wound_volume(day / DAYS_PER_MONTH) for day in days])
    return shares * np.exp(np.mean(np.log(volumes / shares)))


def fitted(names, end_volume=None):
    def healing(values):
        return Healing(end_volume or values[1], values[0])

    def misfit(values):
        # Each study counts the same, however many dates it has.
        studies = [STUDIES[name] for name in names]
        return np.concatenate(
            [np.log(curve(healing(values), *s) / s[1]) / np.sqrt(len(s[0]) - 1) for s in studies]
        )

    return healing(least_squares(misfit, [30, 0.1], bounds=([2, 0.01], [200, 0.6])).x)


def report(title, healing):
    shares = np.array([healing.wound_volume(day / DAYS_PER_MONTH) for day in range(21, 366)])
    print(f"{title}: end volume {healing.end_volume:.3f}, {healing.contraction_days:.1f} days", end="; ")
    print(f"from day 21, half is gone in {np.argmax(shares < shares[0] / 2)} days")
    for name, study in STUDIES.items():
        print(f"  {name}: {curve(healing, *study).round()} for {study[1]}")


if __name__ == "__main__":
    slowest, _, fastest = STUDIES
    report("All", fitted(list(STUDIES)))
    report("The slowest", fitted([slowest]))
    report("The fastest, which has no late date", fitted([fastest], end_volume=0.05))
    report("Shipped", Healing())
