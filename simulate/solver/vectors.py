"""Three-vectors as tuples, which compiled kernels keep in registers."""

import numba
import numpy as np

Vector = tuple[float, float, float]
kernel = numba.njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "arcp"}, error_model="numpy")


@kernel
def row(array: np.ndarray, index: int) -> Vector:
    return array[index, 0], array[index, 1], array[index, 2]


@kernel
def edge(points: np.ndarray, start: int, end: int) -> Vector:
    return (
        points[end, 0] - points[start, 0],
        points[end, 1] - points[start, 1],
        points[end, 2] - points[start, 2],
    )


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def blend(s: float, a: Vector, t: float, b: Vector) -> Vector:
    """s a + t b"""
    return s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]


@kernel
def combine(weights: Vector, a: Vector, b: Vector, c: Vector) -> Vector:
    return blend(1.0, blend(weights[0], a, weights[1], b), weights[2], c)


@kernel
def with_balance(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """Values for a tetrahedron's four corners that sum to zero, from those for the last three."""
    return combine((-1.0, -1.0, -1.0), a, b, c), a, b, c


@kernel
def add_to(array: np.ndarray, index: int, vector: Vector) -> None:
    for axis in range(3):
        array[index, axis] += vector[axis]
