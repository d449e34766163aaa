"""Neo-Hookean linear tetrahedra whose volume is held at the nodes, so that they do not lock.

An element stores (G/2)(Ī₁ − 3) + (k/2)(J − 1)² per natural volume, with a small k that only keeps
single elements from collapsing. The rest of the bulk modulus acts on the volume around each node
(the average nodal pressure element of Bonet and Burton), through ``pressures`` here.
"""

import numpy as np

from simulate.solver.vectors import (
    Vector,
    add_to,
    blend,
    combine,
    cross,
    dot,
    edge,
    kernel,
    row,
    with_balance,
)


@kernel
def _edges(points: np.ndarray, corners: np.ndarray) -> tuple[Vector, Vector, Vector]:
    first = corners[0]
    return edge(points, first, corners[1]), edge(points, first, corners[2]), edge(points, first, corners[3])


@kernel
def rest_shapes(rest: np.ndarray, tetrahedra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each element's volume, and the products of its shape gradients 1 to 3, (elements, 3, 3)."""
    volumes, metrics = np.empty(len(tetrahedra)), np.empty((len(tetrahedra), 3, 3))
    for element in range(len(tetrahedra)):
        a, b, c = _edges(rest, tetrahedra[element])
        normals = cross(b, c), cross(c, a), cross(a, b)
        determinant = dot(a, normals[0])
        volumes[element] = determinant / 6
        for i in range(3):
            for j in range(3):
                metrics[element, i, j] = dot(normals[i], normals[j]) / determinant**2
    return volumes, metrics


@kernel
def volumes_at(points: np.ndarray, tetrahedra: np.ndarray) -> np.ndarray:
    volumes = np.empty(len(tetrahedra))
    for element in range(len(tetrahedra)):
        a, b, c = _edges(points, tetrahedra[element])
        volumes[element] = dot(a, cross(b, c)) / 6
    return volumes


@kernel
def share_among_nodes(values: np.ndarray, tetrahedra: np.ndarray, node_count: int) -> np.ndarray:
    shares = np.zeros(node_count)
    for element in range(len(tetrahedra)):
        for corner in range(4):
            shares[tetrahedra[element, corner]] += values[element] / 4
    return shares


@kernel
def _deformation(points: np.ndarray, corners: np.ndarray, metric: np.ndarray) -> tuple:
    """The volume, I₁, and for each corner half the gradient of I₁ and six times that of the volume."""
    a, b, c = _edges(points, corners)
    pulls = with_balance(
        combine(row(metric, 0), a, b, c), combine(row(metric, 1), a, b, c), combine(row(metric, 2), a, b, c)
    )
    normals = with_balance(cross(b, c), cross(c, a), cross(a, b))
    return dot(a, normals[1]) / 6, dot(a, pulls[1]) + dot(b, pulls[2]) + dot(c, pulls[3]), pulls, normals


@kernel
def _mean_at(values: np.ndarray, corners: np.ndarray) -> float:
    return (values[corners[0]] + values[corners[1]] + values[corners[2]] + values[corners[3]]) / 4


@kernel
def add_gradient(
    points: np.ndarray,
    tetrahedra: np.ndarray,
    metrics: np.ndarray,
    properties: np.ndarray,
    softening: np.ndarray,
    pressures: np.ndarray,
    gradient: np.ndarray,
) -> float:
    """Add the elements' forces and return their energy, without that of the nodal pressures.

    ``properties``, (elements, 3), holds natural volume, G and k; ``softening`` is J^(−2/3).
    Pressure is positive in tension.
    """
    energy = 0.0
    for element in range(len(tetrahedra)):
        corners = tetrahedra[element]
        volume, invariant, pulls, normals = _deformation(points, corners, metrics[element])
        natural, shear, bulk = row(properties, element)
        swelling = volume / natural - 1
        stiffness = natural * shear * softening[element]
        energy += (stiffness * invariant + natural * (bulk * swelling**2 - 3 * shear)) / 2
        push = _mean_at(pressures, corners) + bulk * swelling - stiffness * invariant / (3 * volume)
        for corner in range(4):
            add_to(gradient, corners[corner], blend(stiffness, pulls[corner], push / 6, normals[corner]))
    return energy


@kernel
def add_tangent(
    points: np.ndarray,
    tetrahedra: np.ndarray,
    metrics: np.ndarray,
    properties: np.ndarray,
    softening: np.ndarray,
    pressures: np.ndarray,
    exactness: float,
    places: np.ndarray,
    blocks: np.ndarray,
) -> None:
    """Add the 4 × 4 blocks. ``exactness`` scales the one term that can be indefinite; 1 is Newton's."""
    products = np.empty((4, 4))
    for element in range(len(tetrahedra)):
        corners = tetrahedra[element]
        volume, invariant, pulls, normals = _deformation(points, corners, metrics[element])
        natural, shear, bulk = row(properties, element)
        stiffness = natural * shear * softening[element]
        push = _mean_at(pressures, corners) + bulk * (volume / natural - 1)
        twist = exactness * (push * volume - stiffness * invariant / 3) / (6 * volume) ** 2
        squeeze = (5 / 9 * stiffness * invariant + bulk * volume**2 / natural) / (6 * volume) ** 2 + twist
        mixed = -stiffness / (9 * volume)
        products[0, 0] = 0.0
        for i in range(3):
            products[0, i + 1] = products[i + 1, 0] = -dot(row(metrics[element], i), (1.0, 1.0, 1.0))
            products[0, 0] -= products[0, i + 1]
            for j in range(3):
                products[i + 1, j + 1] = metrics[element, i, j]
        for a in range(4):
            na, along = normals[a], blend(squeeze, normals[a], mixed, pulls[a])
            for b in range(4):
                nb, pull, block = normals[b], pulls[b], places[element, a, b]
                for i in range(3):
                    for j in range(3):
                        blocks[block, i, j] += (
                            along[i] * nb[j] + mixed * na[i] * pull[j] - twist * nb[i] * na[j]
                        )
                    blocks[block, i, i] += stiffness * products[a, b]
                    blocks[block, i, 3] += na[i] / 24
                    blocks[block, 3, i] += nb[i] / 24
