"""Draws layers into pixels on the processor: for the window and for reports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numba
import numpy as np

from formats.progress import Progress
from simulate.compiling import compiling_reported
from viewer.scenes.camera import Camera
from viewer.scenes.scene import BACKDROP, SEE_THROUGH_MM, SKIN, Layer
from viewer.scenes.shapes import balls

_OPAQUE = 0xFF000000
_LEAST_AREA = 1e-9  # below which a triangle is a line, and its weights are rounding noise
_OVERLAP_PX = 1e-6  # so that rounding opens no gap between neighbouring triangles


@dataclass(frozen=True)
class Raster:
    camera: Camera
    smooth: bool  # With it, four samples make each pixel.
    samples: np.ndarray  # (height, width) of 0xFFRRGGBB
    depth: np.ndarray

    @classmethod
    def blank(cls, camera: Camera, size: tuple[int, int], backdrop: str, smooth: bool) -> Self:
        """``backdrop`` is like ``#33404d``."""
        shape = (2 * size[1], 2 * size[0]) if smooth else size[::-1]
        color = _OPAQUE | int(backdrop[1:], 16)
        return cls(camera, smooth, np.full(shape, color, np.uint32), np.full(shape, -np.inf, np.float32))

    def with_layers(self, layers: Sequence[Layer]) -> Self:
        """A copy with these drawn too. Translucent ones come last, over all that is there."""
        if not layers:
            return self
        samples, depth = self.samples.copy(), self.depth.copy()
        for layer in sorted(layers, key=lambda layer: layer.opacity < 1):
            points = self.camera.project(layer.points_mm, (depth.shape[1], depth.shape[0]))
            points[:, 2] += layer.lift * SEE_THROUGH_MM
            triangles, colors = np.ascontiguousarray(layer.triangles, np.int64), layer.lit_colors(self.camera)
            _fill(samples, depth, points, triangles, colors, float(layer.opacity), layer.hides_inside)
        return replace(self, samples=samples, depth=depth)

    def pixels(self) -> np.ndarray:
        """(height, width) of 0xFFRRGGBB."""
        return _halved(self.samples) if self.smooth else self.samples


def render(layers: Sequence[Layer], camera: Camera, size: tuple[int, int], backdrop: str) -> np.ndarray:
    """(height, width, 3) bytes, with smooth edges."""
    packed = Raster.blank(camera, size, backdrop, smooth=True).with_layers(layers).pixels()
    return np.stack([(packed >> shift).astype(np.uint8) for shift in (16, 8, 0)], axis=2)


def load_kernels(progress: Progress) -> None:
    with compiling_reported(progress):
        render([balls(np.zeros(3), 1, SKIN)], Camera(), (2, 2), BACKDROP)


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
                    pixel = 0xFF
                    for k in range(3):
                        color = 255 * (u * colors[a, k] + v * colors[b, k] + w * colors[c, k])
                        if opacity < 1:
                            color = opacity * color + (1 - opacity) * (
                                image[row, column] >> (16 - 8 * k) & 255
                            )
                        pixel = pixel << 8 | min(max(int(color + 0.5), 0), 255)
                    image[row, column] = pixel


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


@numba.njit(cache=True, nogil=True)
def _halved(image: np.ndarray) -> np.ndarray:
    """The mean of each two by two pixels. Red and blue lie far enough apart to be summed as one number."""
    halved = np.empty((image.shape[0] // 2, image.shape[1] // 2), np.uint32)
    for row in range(halved.shape[0]):
        for column in range(halved.shape[1]):
            red_and_blue, green = np.int64(0x020002), np.int64(0x0200)
            for down in range(2):
                for across in range(2):
                    pixel = np.int64(image[2 * row + down, 2 * column + across])
                    red_and_blue += pixel & 0xFF00FF
                    green += pixel & 0xFF00
            halved[row, column] = _OPAQUE | (red_and_blue >> 2 & 0xFF00FF) | (green >> 2 & 0xFF00)
    return halved
