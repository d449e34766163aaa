"""Shapley values of details, where a detail that is left out of a coalition is simply missing."""

from collections.abc import Callable
from functools import cache
from math import comb

import numpy as np

EXACT_UP_TO = 9
_ORDERS = 16
_ROWS_AT_ONCE = 100_000


def shapley_values(predict: Callable[[np.ndarray], np.ndarray], raw: np.ndarray) -> np.ndarray:
    """(rows, details, outputs). They sum to her answer minus that for a woman of whom nothing is known."""
    members, operator = _coalitions(raw.shape[1])
    values = []
    for chunk in np.array_split(raw, len(raw) * len(members) // _ROWS_AT_ONCE + 1):
        masked = np.where(members, chunk[:, None, :], np.nan).reshape(-1, raw.shape[1])
        answers = predict(masked)
        values.append(operator @ answers.reshape(len(chunk), len(members), answers.shape[1]))
    return np.concatenate(values)


@cache
def _coalitions(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Coalitions (coalitions, count), and the matrix that takes their worths to Shapley values."""
    if count <= EXACT_UP_TO:
        members = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
        weights = np.array([1 / (count * comb(count - 1, others)) for others in range(count)])
        return members, np.where(members.T, 1, -1) * weights[members.sum(axis=1) - members.T]
    random = np.random.default_rng(0)
    places = np.array([random.permutation(count) for _ in range(_ORDERS // 2)])
    places = np.concatenate([places, count - 1 - places])
    members = (places[:, None, :] < np.arange(count + 1)[:, None]).reshape(-1, count)
    operator = np.zeros((count, len(members)))
    for order, place in enumerate(places):
        before = order * (count + 1) + place
        operator[np.arange(count), before] -= 1 / _ORDERS
        operator[np.arange(count), before + 1] += 1 / _ORDERS
    return members, operator
