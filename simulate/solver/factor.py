"""A multifrontal L S Lᵀ factorization for meshes with three displacements and a pressure at each node.

The pressure block is negative definite, so no pivoting is needed: each front eliminates its pressures
and then its displacements, both by Cholesky. The dense work is SciPy's LAPACK, on every platform.
"""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numba
import numpy as np
from numba.extending import get_cython_function_address
from scipy import sparse
from threadpoolctl import ThreadpoolController

from simulate.solver.ordering import dissect


@dataclass(frozen=True)
class _Front:
    rows: np.ndarray  # the unknowns, in elimination order: pressures, displacements, then those passed up
    pressures: int
    pivots: int
    children: tuple[tuple[int, np.ndarray], ...]  # each child, and where its remaining rows lie here


class Pattern:
    """What all matrices on one mesh share. ``neighbours`` gives the places of the 4 × 4 blocks."""

    def __init__(self, points: np.ndarray, neighbours: sparse.csr_array, free: np.ndarray) -> None:
        """``free``, (nodes, 4), marks the unknowns that take part."""
        self.neighbours = neighbours
        clusters = dissect(points, neighbours)
        slots = np.arange(free.size).reshape(free.shape)
        groups = [
            (slots[c.nodes, 3][free[c.nodes, 3]], slots[c.nodes, :3][free[c.nodes, :3]]) for c in clusters
        ]
        self.order = np.concatenate([part for group in groups for part in group])
        self.rank = np.full(free.size, -1)
        self.rank[self.order] = np.arange(len(self.order))
        self.fronts: list[_Front] = []
        start = 0
        for cluster, (pressures, displacements) in zip(clusters, groups, strict=True):
            pivots = len(pressures) + len(displacements)
            touched = self.rank.reshape(-1, 4)[neighbours[cluster.nodes].indices].ravel()
            passed = [self.fronts[child].rows[self.fronts[child].pivots :] for child in cluster.children]
            rows = np.unique(np.concatenate([touched[touched >= start], *passed]))
            places = tuple(zip(cluster.children, [np.searchsorted(rows, p) for p in passed], strict=True))
            self.fronts.append(_Front(rows, len(pressures), pivots, places))
            start += pivots
        self.sizes = np.array([(len(f.rows), f.pressures, f.pivots) for f in self.fronts])
        self.rows = np.concatenate([front.rows for front in self.fronts])

    def factor(self, blocks: np.ndarray) -> "Factor | None":
        """Factor symmetric ``blocks``, (blocks, 4, 4), in their own precision. None if not definite."""
        panels = np.empty(int(self.sizes[:, 0] @ self.sizes[:, 2]), blocks.dtype)
        place = np.zeros(len(self.order), np.int64)
        indptr, indices = self.neighbours.indptr, self.neighbours.indices
        waiting: dict[int, np.ndarray] = {}
        end = 0
        # The fronts are too small to gain from more threads, and lose much when cores are busy.
        with _blas_threads().limit(limits=1, user_api="blas"):
            for number, front in enumerate(self.fronts):
                dense = np.zeros((len(front.rows),) * 2, blocks.dtype)
                _gather(
                    dense, front.rows, front.pivots, place, self.order, self.rank, indptr, indices, blocks
                )
                for child, places in front.children:
                    _extend_add(dense, waiting.pop(child), places)
                if not _eliminate(dense, 0, front.pressures, -1):
                    return None
                if not _eliminate(dense, front.pressures, front.pivots, 1):
                    return None
                start, end = end, end + front.pivots * len(dense)
                panels[start:end] = dense[: front.pivots].ravel()
                waiting[number] = dense
        return Factor(self, panels)


@dataclass(frozen=True)
class Factor:
    pattern: Pattern
    panels: np.ndarray

    def solve(self, loads: np.ndarray) -> np.ndarray:
        """Solve for (nodes, 4) ``loads``, or for (nodes, 3) forces with no load on the pressures."""
        pattern = self.pattern
        return _substitute(self.panels, pattern.sizes, pattern.rows, pattern.order, loads)


@cache
def _blas_threads() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)

    return ThreadpoolController()


@cache
def _routine(library: str, name: str, arguments: int) -> Callable[..., None]:
    # SciPy's Python wrappers copy sub-matrices and hold the GIL; its exported C entry points do neither.
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)


def _eliminate(dense: np.ndarray, first: int, last: int, sign: int) -> bool:
    """Eliminate a block of one sign in place. Row j of ``dense`` is column j of the lower triangle."""
    if first == last:
        return True
    size, step, base = len(dense), dense.itemsize, dense.ctypes.data
    prefix, real = ("s", ctypes.c_float) if step == 4 else ("d", ctypes.c_double)
    if sign < 0:
        dense[first:last] *= -1
    status = ctypes.c_int()
    stride, pivots, rest = (ctypes.byref(ctypes.c_int(n)) for n in (size, last - first, size - last))
    one, against = ctypes.byref(real(1)), ctypes.byref(real(-sign))
    top, side, corner = (
        base + step * (c * size + r) for r, c in ((first, first), (last, first), (last, last))
    )
    _routine("lapack", f"{prefix}potrf", 5)(b"L", pivots, top, stride, ctypes.byref(status))
    if status.value == 0 and last < size:
        _routine("blas", f"{prefix}trsm", 11)(
            b"R", b"L", b"T", b"N", rest, pivots, one, top, stride, side, stride
        )
        _routine("blas", f"{prefix}syrk", 10)(
            b"L", b"N", rest, pivots, against, side, stride, one, corner, stride
        )
    return status.value == 0


@numba.njit(cache=True, nogil=True)
def _gather(
    dense: np.ndarray,
    rows: np.ndarray,
    pivots: int,
    place: np.ndarray,
    order: np.ndarray,
    rank: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    blocks: np.ndarray,
) -> None:
    for row in range(len(rows)):
        place[rows[row]] = row
    for column in range(pivots):
        node, part = divmod(order[rows[column]], 4)
        for block in range(indptr[node], indptr[node + 1]):
            for other in range(4):
                unknown = rank[4 * indices[block] + other]
                if unknown >= rows[column]:
                    dense[column, place[unknown]] = blocks[block, part, other]


@numba.njit(cache=True, nogil=True)
def _extend_add(parent: np.ndarray, child: np.ndarray, places: np.ndarray) -> None:
    skip = len(child) - len(places)
    for column in range(len(places)):
        target, source, rows = parent[places[column]], child[skip + column, skip + column :], places[column:]
        for row in range(len(rows)):
            target[np.uint64(rows[row])] += source[row]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _substitute(
    panels: np.ndarray, sizes: np.ndarray, all_rows: np.ndarray, order: np.ndarray, loads: np.ndarray
) -> np.ndarray:
    values = np.zeros(len(order), panels.dtype)
    for unknown in range(len(order)):
        if order[unknown] % 4 < loads.shape[1]:
            values[unknown] = loads[order[unknown] // 4, order[unknown] % 4]
    local = np.empty(sizes[:, 0].max(), panels.dtype)
    cursor = first_row = 0
    for size, pressures, pivots in sizes:
        rows = all_rows[first_row : first_row + size]
        for row in range(size):
            local[row] = values[rows[row]]
        for column in range(pivots):
            value = local[column] / panels[cursor + column]
            below, rest = panels[cursor + column + 1 : cursor + size], local[column + 1 : size]
            for row in range(len(below)):
                rest[row] -= value * below[row]
            local[column] = -value if column < pressures else value
            cursor += size
        for row in range(size):
            values[rows[row]] = local[row]
        first_row += size
    for size, _, pivots in sizes[::-1]:
        first_row -= size
        rows = all_rows[first_row : first_row + size]
        for row in range(size):
            local[row] = values[rows[row]]
        for column in range(pivots - 1, -1, -1):
            cursor -= size
            value = local[column]
            below, rest = panels[cursor + column + 1 : cursor + size], local[column + 1 : size]
            for row in range(len(below)):
                value -= below[row] * rest[row]
            local[column] = values[rows[column]] = value / panels[cursor + column]
    solution = np.zeros(loads.shape)
    for unknown in range(len(order)):
        if order[unknown] % 4 < loads.shape[1]:
            solution[order[unknown] // 4, order[unknown] % 4] = values[unknown]
    return solution
