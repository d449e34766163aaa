"""A random forest whose bags are drawn by group, so that its out-of-bag error does not leak.

scikit-learn draws single rows. Every out-of-bag signal would then have its tumor's other signals in the
bag, and tuning would reward memorising tumors. Splitting on 256 quantile bins also makes this one quick
enough for the thousands of fits in a nested study.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np

from formats.trees import Trees

_BINS = 256


@dataclass(frozen=True)
class ForestSettings:
    trees: int
    feature_share: float  # of the features, tried at each split
    leaf_rows: int


@dataclass(frozen=True)
class GroupedForest:
    trees: Trees  # each leaf holds its share of positive rows
    out_of_bag: np.ndarray  # (rows,) the mean answer of the trees that never saw the row's group; else 0.5
    contributions: np.ndarray  # (features,) shares of the fall in Gini impurity


class Binned:
    """Training rows, binned once for any number of fits."""

    def __init__(self, rows: np.ndarray, positive: np.ndarray, groups: np.ndarray) -> None:
        self.positive = positive.astype(np.uint8)
        self.groups = np.unique(groups, return_inverse=True)[1]
        columns = np.ascontiguousarray(rows.T, dtype=np.float32)
        ordered = np.sort(columns[:, :: 1 + len(rows) // 8192], axis=1)
        cuts = np.arange(1, _BINS) * ordered.shape[1] // _BINS
        self.edges = (ordered[:, np.maximum(cuts - 1, 0)] + ordered[:, cuts]) / 2
        self.codes = np.array(list(map(np.searchsorted, self.edges, columns)), np.uint8)

    def grow(self, settings: ForestSettings, rng: np.random.Generator) -> GroupedForest:
        features, rows = self.codes.shape
        tried = max(1, round(settings.feature_share * features))
        group_count = self.groups.max() + 1
        votes, voters, gains = np.zeros(rows), np.zeros(rows), np.zeros(features)
        grown = []
        for _ in range(settings.trees):
            draws = np.bincount(rng.integers(group_count, size=group_count), minlength=group_count)
            weights = draws[self.groups]
            grown.append(
                _grow_tree(self.codes, self.positive, weights, tried, settings.leaf_rows, rng, votes, gains)
            )
            voters += weights == 0
        out_of_bag = np.where(voters > 0, votes / np.maximum(voters, 1), 0.5)
        return GroupedForest(self._pack(grown), out_of_bag, gains / (gains.sum() or 1))

    def _pack(self, grown: Sequence[tuple[np.ndarray, ...]]) -> Trees:
        sizes = [len(tree[0]) for tree in grown]
        roots = np.cumsum([0, *sizes[:-1]])
        feature, cut, right, share = map(np.concatenate, zip(*grown, strict=True))
        leaf = feature < 0
        return Trees(
            roots.astype(np.int32),
            feature,
            np.where(leaf, np.float32(0), self.edges[feature, cut]),
            np.where(leaf, np.cumsum(leaf) - 1, right + np.repeat(roots, sizes)).astype(np.int32),
            share[leaf, None],
        )


@numba.njit(cache=True, nogil=True)
def _grow_tree(
    codes: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
    tried: int,
    leaf_rows: int,
    rng: np.random.Generator,
    votes: np.ndarray,
    gains: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Grow a tree depth first, adding out-of-bag answers to ``votes`` and splits' worth to ``gains``."""
    bag, rest = np.flatnonzero(weights).astype(np.uint32), np.flatnonzero(weights == 0).astype(np.uint32)
    # One addition counts both: a row's weight sits in the low half, and again in the high half if positive.
    packed = weights + ((weights * positive) << 32)
    most = 2 * len(bag)
    feature, cut = np.full(most, -1, np.int16), np.zeros(most, np.uint8)
    right, share = np.zeros(most, np.int32), np.zeros(most, np.float32)
    order, histogram, spare = (
        np.arange(len(codes)),
        np.zeros(_BINS, np.int64),
        np.empty(len(weights), np.uint32),
    )
    stack, count = [(0, len(bag), 0, len(rest), -1)], 0
    while stack:
        start, end, rest_start, rest_end, parent = stack.pop()
        node, count = count, count + 1
        if parent >= 0:
            right[parent] = node
        rows, total = bag[start:end], 0
        for row in rows:
            total += packed[row]
        size, hits = total & 0xFFFFFFFF, total >> 32
        share[node] = hits / size
        best = 1e-9
        for slot in range(tried if 0 < hits < size and size >= 2 * leaf_rows else 0):
            other = slot + int(rng.random() * (len(order) - slot))
            order[slot], order[other] = order[other], order[slot]
            gain, at = _best_cut(codes[order[slot]], rows, packed, histogram, size, hits, leaf_rows)
            if gain > best:
                best, feature[node], cut[node] = gain, order[slot], at
        if feature[node] < 0:
            for row in rest[rest_start:rest_end]:
                votes[row] += share[node]
            continue
        gains[feature[node]] += best
        middle = start + _partition(rows, codes[feature[node]], cut[node], spare)
        rest_middle = rest_start + _partition(
            rest[rest_start:rest_end], codes[feature[node]], cut[node], spare
        )
        stack.append((middle, end, rest_middle, rest_end, node))
        stack.append((start, middle, rest_start, rest_middle, -1))
    return feature[:count].copy(), cut[:count].copy(), right[:count].copy(), share[:count].copy()


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _best_cut(
    column: np.ndarray,
    rows: np.ndarray,
    packed: np.ndarray,
    histogram: np.ndarray,
    size: int,
    hits: int,
    least: int,
) -> tuple[float, int]:
    """The largest fall in Gini impurity, and the last bin that goes left. Leaves ``histogram`` empty."""
    lowest, highest = _BINS, 0
    for row in rows:
        code = column[row]
        histogram[code] += packed[row]
        lowest, highest = min(lowest, code), max(highest, code)
    best, best_at, running = 0.0, 0, 0
    for at in range(np.uint32(lowest), np.uint32(highest)):
        running += histogram[at]
        histogram[at] = 0
        left = running & 0xFFFFFFFF
        excess = float((running >> 32) * size - hits * left)
        spread = float(left * (size - left))
        if excess * excess > best * spread * (1 + 1e-12) and least <= left <= size - least:
            best, best_at = excess * excess / spread, at
    histogram[highest] = 0
    return best / size, best_at


@numba.njit(cache=True, nogil=True)
def _partition(rows: np.ndarray, column: np.ndarray, cut: int, spare: np.ndarray) -> int:
    """Move the rows that go left to the front, keeping their order, and count them."""
    left, right = 0, 0
    for row in rows:
        rows[left], spare[right] = row, row
        goes_left = column[row] <= cut
        left += goes_left
        right += 1 - goes_left
    for slot in range(right):
        rows[left + slot] = spare[slot]
    return left
