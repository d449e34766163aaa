"""Who is trained on and who is tested."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from formats.errors import InputError

FOLDS = 5
MAX_STUDY_ROWS = 20_000
"""Models are compared on a random sample of at most this many women, unless more are asked for."""


@dataclass(frozen=True)
class Split:
    train: np.ndarray
    test: np.ndarray


def stratified_folds(strata: np.ndarray, seed: int, folds: int = FOLDS) -> list[Split]:
    return splits_of(deal(strata, np.argsort(np.random.default_rng(seed).permutation(len(strata))), folds))


def deal(strata: np.ndarray, order: np.ndarray, folds: int = FOLDS) -> np.ndarray:
    """Each row's fold, dealt like cards: one stratum after the other, and in ``order`` within each."""
    return np.argsort(np.lexsort((order, strata))) % folds


def splits_of(folds: np.ndarray) -> list[Split]:
    """Each fold is tested once, with all the others for training."""
    return [Split(np.flatnonzero(folds != each), np.flatnonzero(folds == each)) for each in np.unique(folds)]


def external(train_rows: int, test_rows: int) -> list[Split]:
    """The split of a training table with a test table stacked below it."""
    return [Split(np.arange(train_rows), train_rows + np.arange(test_rows))]


def tested(splits: Sequence[Split]) -> tuple[np.ndarray, np.ndarray]:
    """The tested rows in the order of the splits, and the split of each."""
    sizes = [len(split.test) for split in splits]
    return np.concatenate([split.test for split in splits]), np.repeat(np.arange(len(splits)), sizes)


def sample_rows(rows: int, limit: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(rows)[:limit])


def check_at_least(settings: object, **lowest: int) -> None:
    for name, bound in lowest.items():
        value = getattr(settings, name)
        if value is not None and value < bound:
            raise InputError(f"The setting {name.replace('_', '-')} is {value}. Give {bound} or more.")
