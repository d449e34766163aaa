"""The time loop: Yee's scheme for Ez, Hx and Hy, fourth order in space and second in time.

H is scaled by the impedance of free space. The border is Bérenger's split-field layer, applied to the
flux so that it matches lossy, dispersive media too. Indices are unsigned, which lets the loops vectorise.
"""

import numba
import numpy as np

MARGIN = 3
"""Cells at each edge that stay zero, because the stencil would leave the grid."""
_FAR = np.float32(1 / 27)  # the stencil is 9/8 × (near − far / 27); the 9/8 is part of `gain`
_1, _2, _3 = np.uint64(1), np.uint64(2), np.uint64(3)
_jit = numba.njit(cache=True, nogil=True, fastmath=True)
_inline = numba.njit(inline="always")


@_inline
def _advance_h(i: np.uint64, ez: np.ndarray, hx: np.ndarray, hy: np.ndarray, layer: np.ndarray) -> None:
    """Row ``i`` of H, where hx[i, j] lies at j + ½ and hy[i, j] at i + ½."""
    end = np.uint64(len(ez)) - _2
    loss, gain = layer[2, i], layer[3, i]
    for j in range(_1, end):
        slope = ez[i + _1, j] - ez[i, j] - _FAR * (ez[i + _2, j] - ez[i - _1, j])
        hy[i, j] += gain * slope - loss * hy[i, j]
    for j in range(_1, end):
        slope = ez[i, j + _1] - ez[i, j] - _FAR * (ez[i, j + _2] - ez[i, j - _1])
        hx[i, j] -= layer[3, j] * slope + layer[2, j] * hx[i, j]


@_inline
def _curl_h(
    i: np.uint64, hx: np.ndarray, hy: np.ndarray, flux: np.ndarray, layer: np.ndarray, curl: np.ndarray
) -> None:
    """What the flux in row ``i`` gains in this step."""
    end = np.uint64(len(hx)) - _3
    loss, gain = layer[0, i], layer[1, i]
    for j in range(_3, end):
        slope = hx[i, j] - hx[i, j - _1] - _FAR * (hx[i, j + _1] - hx[i, j - _2])
        change = -layer[1, j] * slope - layer[0, j] * flux[1, i, j]
        flux[1, i, j] += change
        curl[j] = change + gain * (hy[i, j] - hy[i - _1, j] - _FAR * (hy[i + _1, j] - hy[i - _2, j]))
    if loss > 0:
        for j in range(_3, end):
            change = gain * (hy[i, j] - hy[i - _1, j] - _FAR * (hy[i + _1, j] - hy[i - _2, j]))
            curl[j] -= loss * flux[0, i, j]
            flux[0, i, j] += change - loss * flux[0, i, j]


@_jit
def march(
    medium: np.ndarray,
    relax: np.float32,
    layer: np.ndarray,
    source_cells: np.ndarray,
    drive: np.ndarray,
    probe_cells: np.ndarray,
) -> np.ndarray:
    """Ez at ``probe_cells`` (flat indices) after each step, (steps, probes).

    ``medium`` (3, n, n) holds what Ez keeps, what it gains from the flux, and what the polarisation gains
    from it. ``layer`` (4, n) holds the border's loss and gain at whole and at half cells. ``drive``
    (steps, sources) is added to the flux at ``source_cells``.
    """
    n = medium.shape[1]
    hx, hy = np.zeros((n, n), np.float32), np.zeros((n, n), np.float32)
    polarisation, flux = np.zeros((n, n), np.float32), np.zeros((2, n, n), np.float32)
    curl = np.zeros(n, np.float32)
    # A trace of field everywhere keeps the wave's front out of denormal numbers, which are slow.
    ez = np.zeros((n, n), np.float32)
    for row in range(MARGIN, n - MARGIN):
        for column in range(MARGIN, n - MARGIN):
            ez[row, column] = 1e-20 * (1 + (row * row + 3 * column * column) % 7)
    record = np.empty((len(drive), len(probe_cells)), np.float32)
    source_rows, source_columns = source_cells // n, source_cells % n
    flat_ez = ez.reshape(-1)
    end = np.uint64(n) - _3
    for step in range(len(drive)):
        for i in range(_1, _3 + _1):
            _advance_h(np.uint64(i), ez, hx, hy, layer)
        # H runs one row ahead of Ez, so that a step passes through memory once.
        for i in range(_3, end):
            _advance_h(i + _1, ez, hx, hy, layer)
            _curl_h(np.uint64(i), hx, hy, flux, layer, curl)
            for j in range(_3, end):
                released = relax * polarisation[i, j]
                after = medium[0, i, j] * ez[i, j] + medium[1, i, j] * (curl[j] + released)
                polarisation[i, j] += medium[2, i, j] * (after + ez[i, j]) - released
                ez[i, j] = after
        for source in range(len(source_cells)):
            row, column = source_rows[source], source_columns[source]
            kick = medium[1, row, column] * drive[step, source]
            ez[row, column] += kick
            polarisation[row, column] += medium[2, row, column] * kick
        for probe in range(len(probe_cells)):
            record[step, probe] = flat_ez[probe_cells[probe]]
    return record
