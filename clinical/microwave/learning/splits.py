"""Ways to part a study into training and test scans."""

import numpy as np

from clinical.microwave.learning.study import ScanStudy
from clinical.splits import FOLDS, Split, deal, splits_of
from formats.errors import InputError


def make_folds(study: ScanStudy, positive: np.ndarray, split: str, rng: np.random.Generator) -> list[Split]:
    """Folds by scan, shape, woman or breast; none if some training set would lack a class.

    By breast is by woman, and keeps tumor shapes apart as well where one occurs in several breasts.
    """
    if split == "scan":
        pairs = matched_pairs(study, positive, by_scan=True)
        folds = splits_of(rng.permutation(pairs.max() + 1)[pairs] % FOLDS)
    elif split == "shape":
        folds = splits_of(matched_pairs(study, positive) % FOLDS)
    else:
        folds = splits_of(_deal(study.women, positive, rng))
        if split == "breast" and len(set(zip(study.shapes, study.women, strict=True))) > len(
            set(study.shapes)
        ):
            thirds = splits_of(matched_pairs(study, positive) % 3)
            folds = [
                Split(np.intersect1d(a.train, b.train), test)
                for a in folds
                for b in thirds
                if len(test := np.intersect1d(a.test, b.test))
            ]
    if split in ("scan", "shape") and not _can_learn(folds, positive):
        # A rare class fell into one fold.
        folds = splits_of(
            _deal(study.shapes if split == "shape" else np.arange(len(positive)), positive, rng)
        )
    return folds if _can_learn(folds, positive) else []


def _can_learn(folds: list[Split], positive: np.ndarray) -> bool:
    return all(len(set(positive[fold.train])) == 2 for fold in folds)


def matched_pairs(study: ScanStudy, positive: np.ndarray, by_scan: bool = False) -> np.ndarray:
    """For each scan, which pair of tumors it shows, the tumors being paired off in order of size.

    With ``by_scan``, the first scans of the two tumors make a pair, then their second scans, and so on.
    A pair leaves a training set or a tree's bag together. Otherwise, where the classes are matched in size,
    a held-out tumor leaves its size to the other class and the score falls below chance. Labels only break
    ties: ranking each class apart would copy a chance link of size and class into every test fold.
    """
    sizes_mm = _group_means(study.shapes, np.array([record.diameter_mm or 0.0 for record in study.records]))
    alternating = _count_within(_group_means(study.shapes, positive))
    pairs = np.argsort(np.lexsort((alternating, sizes_mm.round(6))))[study.shapes] // 2
    if not by_scan:
        return pairs
    return np.unique(pairs * len(pairs) + _count_within(study.shapes), return_inverse=True)[1]


def _count_within(groups: np.ndarray) -> np.ndarray:
    """How many earlier entries belong to the same group."""
    return np.argsort(np.argsort(groups, kind="stable")) - np.searchsorted(np.sort(groups), groups)


def draw_training(
    groups: np.ndarray, positive: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """One Monte Carlo round: a mask of about ``share`` of the groups, with both classes on both sides."""
    names = np.unique(groups)
    count = int(np.clip(round(share * len(names)), 2, len(names) - 1))
    for _ in range(10_000):
        train = np.isin(groups, rng.choice(names, count, replace=False))
        if len(set(positive[train])) == len(set(positive[~train])) == 2:
            return train
    raise InputError("One class lies with too few women to be both trained on and tested. Add women.")


def _group_means(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values) / np.bincount(groups)


def _deal(groups: np.ndarray, positive: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each scan's fold, with whole groups dealt out one class after the other."""
    shares = _group_means(groups, positive)
    return deal(shares, rng.random(len(shares)))[groups]
