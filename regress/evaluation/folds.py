"""Folds by patient, never by breast, case or point, and intervals over patients."""

from collections.abc import Sequence

import numpy as np

_LEAVE_ONE_OUT_UP_TO = 8
_GROUPED_FOLDS = 5


def patient_folds(patients: Sequence[str]) -> list[list[str]]:
    """The held-out patients of each fold: one at a time for up to eight, and five groups beyond."""
    names = sorted(set(patients))
    if len(names) <= _LEAVE_ONE_OUT_UP_TO:
        return [[name] for name in names]
    from sklearn.model_selection import KFold

    shuffled = np.random.default_rng(0).permutation(names)
    return [sorted(shuffled[test].tolist()) for _, test in KFold(_GROUPED_FOLDS).split(shuffled)]


def validation_patients(training: Sequence[str]) -> list[str]:
    """The third of the training patients on which settings are compared; none if there is only one."""
    return sorted(training)[1::3]


def interval_over_patients(
    patients: np.ndarray, values: np.ndarray, over: np.ndarray | None = None
) -> list[float] | None:
    """The 95 % interval of the mean of ``values``, or of its ratio to the mean of ``over``.

    A jackknife of patients with Student's t, since a bootstrap of six patients is too narrow.
    """
    from scipy.special import stdtrit

    codes = np.unique(patients, return_inverse=True)[1]
    above, below = np.bincount(codes, values), np.bincount(codes, over)
    count = len(above)
    if count < 2 or (below.sum() - below).min() <= 0:
        return None
    left_out = (above.sum() - above) / (below.sum() - below)
    half = stdtrit(count - 1, 0.975) * np.sqrt((count - 1) * left_out.var())
    centre = above.sum() / below.sum()
    return [float(max(centre - half, 0)), float(centre + half)]
