"""Draws what VTK would, on the processor: for files, and for a window without OpenGL."""

from collections.abc import Sequence

import numba
import numpy as np
from PIL import Image

from formats.progress import Progress
from simulate.solver.compiling import compiling_reported
from viewer.scenes.camera import Camera
from viewer.scenes.scene import AMBIENT, BACKDROP, LIGHTS, SEE_THROUGH_MM, SHEEN, SHEEN_POWER, SKIN, Layer
from viewer.scenes.shapes import balls

_LEAST_AREA = 1e-9  # below which a triangle is a line, and its weights are rounding noise
_OVERLAP_PX = 1e-6  # so that rounding opens no gap between neighbouring triangles


def render(
    layers: Sequence[Layer], camera: Camera, size: tuple[int, int], backdrop: str, smooth: bool = True
) -> np.ndarray:
    """(height, width, 3) bytes. ``backdrop`` is like ``#33404d``."""
    samples = 2 if smooth else 1
    size = samples * size[0], samples * size[1]
    image, depth = np.array(Image.new("RGB", size, backdrop)), np.full(size[::-1], -np.inf, np.float32)
    for layer in sorted(layers, key=lambda layer: layer.opacity < 1):
        points = camera.project(layer.points_mm, size)
        points[:, 2] += layer.lift * SEE_THROUGH_MM
        triangles = np.ascontiguousarray(layer.triangles, np.int64)
        _fill(image, depth, points, triangles, _lit(layer, camera), float(layer.opacity), layer.hides_inside)
    return np.asarray(Image.fromarray(image).reduce(samples))


def load_kernels(progress: Progress) -> None:
    with compiling_reported(progress):
        render([balls(np.zeros(3), 1, SKIN)], Camera(), (2, 2), BACKDROP)


def _lit(layer: Layer, camera: Camera) -> np.ndarray:
    """Phong's model, at each point."""
    normals = layer.unit_normals @ camera.axes.T
    if not layer.hides_inside:
        normals[normals[:, 2] < -0.6] *= -1  # a sheet that is seen from behind
    toward, strengths = (np.array(column) for column in zip(*LIGHTS, strict=True))
    facing = normals @ toward.T
    mirrored = (facing > 0) * (2 * facing * normals[:, 2:] - toward[:, 2]).clip(0)
    light, sheen = AMBIENT + facing.clip(0) @ strengths, SHEEN * mirrored**SHEEN_POWER @ strengths
    return np.ascontiguousarray(light[:, None] * layer.colors() + sheen[:, None] * layer.sheen_color)


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"arcp", "contract"})
def _fill(
    image: np.ndarray,
    depth: np.ndarray,
    points: np.ndarray,
    triangles: np.ndarray,
    colors: np.ndarray,
    opacity: float,
    hides_inside: bool,
) -> None:
    """Row by row. A pixel is covered if its centre is, and takes the depth and colour at its centre."""
    height, width = depth.shape
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        ax, ay = points[a, 0] - 0.5, points[a, 1] - 0.5
        bx, by = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
        cx, cy = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1]
        area = bx * cy - by * cx
        # Rows run downward, which reverses the winding.
        if not (area < -_LEAST_AREA or (area > _LEAST_AREA and not hides_inside)):
            continue
        if ax + max(0.0, bx, cx) < 0 or ax + min(0.0, bx, cx) > width:
            continue
        top, bottom = _covered(ay + min(0.0, by, cy), ay + max(0.0, by, cy), height)
        # The weights of corners b and c, per pixel across and per pixel down.
        b_across, b_down, c_across, c_down = cy / area, -cx / area, -by / area, bx / area
        for row in range(top, bottom):
            y = row - ay
            low, high = _where_positive(b_down * y, b_across, -np.inf, np.inf)
            low, high = _where_positive(c_down * y, c_across, low, high)
            low, high = _where_positive(1 - (b_down + c_down) * y, -b_across - c_across, low, high)
            first, last = _covered(ax + low, ax + high, width)
            for column in range(first, last):
                v, w = b_down * y + b_across * (column - ax), c_down * y + c_across * (column - ax)
                u = 1 - v - w
                near = np.float32(u * points[a, 2] + v * points[b, 2] + w * points[c, 2])
                if near > depth[row, column]:
                    depth[row, column] = near
                    for k in range(3):
                        color = 255 * (u * colors[a, k] + v * colors[b, k] + w * colors[c, k])
                        color = opacity * color + (1 - opacity) * image[row, column, k]
                        image[row, column, k] = min(max(int(color + 0.5), 0), 255)


@numba.njit(inline="always", error_model="numpy")
def _where_positive(start: float, slope: float, low: float, high: float) -> tuple[float, float]:
    """The part of the span from ``low`` to ``high`` in which start + slope x is not negative."""
    if slope > 0:
        return max(low, -start / slope), high
    if slope < 0:
        return low, min(high, -start / slope)
    return (low, high) if start > -_OVERLAP_PX else (np.inf, -np.inf)


@numba.njit(inline="always")
def _covered(low: float, high: float, count: int) -> tuple[int, int]:
    """The range of the whole numbers between ``low`` and ``high``, of those below ``count``."""
    if not low <= high + _OVERLAP_PX:
        return 0, 0
    return int(np.ceil(min(max(low - _OVERLAP_PX, 0.0), count))), int(
        min(max(high + 1 + _OVERLAP_PX, 0.0), count)
    )
