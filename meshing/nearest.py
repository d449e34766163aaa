"""The exact nearest point of a triangle surface, and points that travel with a mesh."""

from dataclasses import dataclass

import numba
import numpy as np
import scipy

from meshing.scan import Surface

NEAR_ELEMENTS = 48
"""The element that holds a point is looked for among this many, by the nearness of their centres."""


@dataclass(frozen=True)
class Attachment:
    """Points written as weighted sums of a mesh's nodes, so that they move with it."""

    nodes: np.ndarray  # (points, 3 or 4)
    weights: np.ndarray  # the same shape; each row sums to one

    def __getitem__(self, points: np.ndarray | list[int]) -> "Attachment":
        return Attachment(self.nodes[points], self.weights[points])

    def at(self, values: np.ndarray) -> np.ndarray:
        """Positions, or any other vectors per node, (nodes, 3), at the attached points."""
        return np.einsum("pk,pkd->pd", self.weights, values[self.nodes])


@dataclass(frozen=True)
class Nearest:
    points_mm: np.ndarray  # (points, 3) on the surface
    distance_mm: np.ndarray  # (points,)
    triangle: np.ndarray  # (points,)
    attachment: Attachment


def attach_to_tetrahedra(nodes_mm: np.ndarray, tetrahedra: np.ndarray, points_mm: np.ndarray) -> Attachment:
    """Tie each point to its element. A point outside the mesh gets a negative weight."""
    corners = nodes_mm[tetrahedra]
    _, near = scipy.spatial.KDTree(corners.mean(axis=1), balanced_tree=False).query(
        points_mm, min(NEAR_ELEMENTS, len(corners))
    )
    near = near.reshape(len(points_mm), -1)
    edges = (corners[near][:, :, 1:] - corners[near][:, :, :1]).transpose(0, 1, 3, 2)
    local = np.linalg.solve(edges, (points_mm[:, None] - corners[near][:, :, 0])[..., None])[..., 0]
    weights = np.concatenate([1 - local.sum(axis=2, keepdims=True), local], axis=2)
    best = np.arange(len(points_mm)), weights.min(axis=2).argmax(axis=1)
    return Attachment(tetrahedra[near[best]], weights[best])


def nearest_on_surface(surface: Surface, points_mm: np.ndarray) -> Nearest:
    """For each point, (points, 3), the nearest point on any triangle."""
    corners = np.asarray(surface.points_mm, float)[surface.triangles]
    order = _along_space_curve(corners.mean(axis=1))
    corners = corners[order]
    slot, weights = _search(corners, _box_tree(corners), np.ascontiguousarray(points_mm, float))
    attachment = Attachment(surface.triangles[order[slot]], weights)
    nearest = attachment.at(surface.points_mm)
    return Nearest(nearest, np.linalg.norm(nearest - points_mm, axis=1), order[slot], attachment)


def _along_space_curve(points: np.ndarray) -> np.ndarray:
    """An order in which each run of a power of two is compact in space."""
    cells = ((points - points.min(axis=0)) * (1023 / max(np.ptp(points, axis=0).max(), 1e-9))).astype(
        np.int64
    )
    spread = sum(((np.arange(1024) >> bit) & 1) << (3 * bit) for bit in range(10))
    return np.argsort(np.asarray(spread)[cells] @ [1, 2, 4])


def _box_tree(corners: np.ndarray) -> np.ndarray:
    """A heap of bounding boxes, (2 × leaves, 2, 3), with one triangle in each leaf."""
    leaves = 1 << (len(corners) - 1).bit_length()
    boxes = np.tile(np.array([[np.inf], [-np.inf]]), (2 * leaves, 1, 3))
    boxes[leaves : leaves + len(corners)] = np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)
    while leaves > 1:
        left, right = boxes[leaves : 2 * leaves : 2], boxes[leaves + 1 : 2 * leaves : 2]
        boxes[leaves // 2 : leaves, 0] = np.minimum(left[:, 0], right[:, 0])
        boxes[leaves // 2 : leaves, 1] = np.maximum(left[:, 1], right[:, 1])
        leaves //= 2
    return boxes


@numba.njit(cache=True, inline="always")
def _box_gap(boxes: np.ndarray, node: int, point: np.ndarray) -> float:
    squared = 0.0
    for axis in range(3):
        squared += max(boxes[node, 0, axis] - point[axis], point[axis] - boxes[node, 1, axis], 0.0) ** 2
    return squared


@numba.njit(cache=True)
def _on_triangle(corner: np.ndarray, point: np.ndarray) -> tuple[float, float, float]:
    """The squared distance, and the weights of the second and third corner."""
    uu = uv = vv = up = vp = pp = 0.0
    for axis in range(3):
        u, v = corner[1, axis] - corner[0, axis], corner[2, axis] - corner[0, axis]
        p = point[axis] - corner[0, axis]
        uu, uv, vv, up, vp, pp = uu + u * u, uv + u * v, vv + v * v, up + u * p, vp + v * p, pp + p * p
    area = uu * vv - uv * uv + 1e-300
    across = min(max((vp - up - uv + uu) / (uu - 2 * uv + vv + 1e-300), 0.0), 1.0)
    best = (np.inf, 0.0, 0.0)
    for s, t in (
        ((vv * up - uv * vp) / area, (uu * vp - uv * up) / area),
        (min(max(up / (uu + 1e-300), 0.0), 1.0), 0.0),
        (0.0, min(max(vp / (vv + 1e-300), 0.0), 1.0)),
        (1 - across, across),
    ):
        squared = pp - 2 * (s * up + t * vp) + s * s * uu + 2 * s * t * uv + t * t * vv
        if s >= 0 and t >= 0 and s + t <= 1 + 1e-12 and squared < best[0]:
            best = (squared, s, t)
    return best


@numba.njit(cache=True, nogil=True)
def _search(corners: np.ndarray, boxes: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    leaves = len(boxes) // 2
    slots, weights = np.zeros(len(points), np.int64), np.zeros((len(points), 3))
    stack = np.empty(128, np.int64)
    for index in range(len(points)):
        point, best = points[index], np.inf
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            if _box_gap(boxes, node, point) >= best:
                continue
            if node >= leaves:
                squared, s, t = _on_triangle(corners[node - leaves], point)
                if squared < best:
                    best, slots[index] = squared, node - leaves
                    weights[index, 0], weights[index, 1], weights[index, 2] = 1 - s - t, s, t
            else:
                nearer = 2 * node + (_box_gap(boxes, 2 * node + 1, point) < _box_gap(boxes, 2 * node, point))
                stack[depth], stack[depth + 1] = nearer ^ 1, nearer
                depth += 2
    return slots, weights
