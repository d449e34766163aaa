"""A page that fills from the top with text, tables and rows of views. Lengths are millimetres of paper."""

import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from viewer.reports.fonts import printable
from viewer.scenes.camera import Camera
from viewer.scenes.colors import ColorScale
from viewer.scenes.raster import render
from viewer.scenes.scene import Scene
from viewer.wording import Table

INK, QUIET, ACCENT = "#1d2733", "#566170", "#14507f"
A4_MM = (210.0, 297.0)
_BACKDROP = "#e4e9ef"
_MM_PER_POINT = 25.4 / 72
_LETTER_WIDTH = 0.54  # of the font's size, on average and with some to spare
_GAP_MM = 2.0
_PIXELS_PER_MM = 6


class Sheet:
    def __init__(self, size_mm: tuple[float, float] = A4_MM, margin_mm: float = 16.0) -> None:
        self.figure = Figure(figsize=(size_mm[0] / 25.4, size_mm[1] / 25.4), facecolor="white")
        self.size_mm, self.left, self.width = size_mm, margin_mm, size_mm[0] - 2 * margin_mm
        self.y = margin_mm

    def write(self, x: float, y: float, text: str, size: float, color: str = INK, **style: Any) -> None:
        """Downward from ``y``, line by line so that baselines agree. No text is taken for a formula."""
        for number, line in enumerate(text.splitlines()):
            place = self._place(x, y + (number + 0.62) * _line_mm(size))
            line, families = printable(line)
            if len(families) > 1:
                style.pop("weight", None)  # A borrowed font may have no bold.
            self.figure.text(
                *place, line, fontsize=size, family=list(families), color=color, parse_math=False, **style
            )

    def text(
        self, text: str, size: float = 8.5, color: str = INK, bold: bool = False, after: float = 1.5
    ) -> None:
        if text:
            lines = _wrapped(
                "\n".join(printable(line)[0] for line in text.splitlines()),
                self.width,
                size * (1.12 if bold else 1),
            )
            self.write(self.left, self.y, "\n".join(lines), size, color, weight="bold" if bold else "normal")
            self.y += len(lines) * _line_mm(size) + after

    def heading(self, text: str, size: float = 10.5) -> None:
        self.y += 2.5
        self.text(text, size, ACCENT, bold=True, after=1)

    def rule(self, y: float) -> None:
        ends = self._place(self.left, y), self._place(self.left + self.width, y)
        self.figure.add_artist(Line2D(*zip(*ends, strict=True), color="#d3dae2", linewidth=0.5))

    def table(self, rows: Table, first: float = 0.46, header: bool = True, size: float = 8) -> None:
        """``first`` is the first column's share of the width."""
        for number, row in enumerate(rows):
            edges = self.width * np.r_[0, np.linspace(first, 1, len(row))]
            cells = [_wrapped(cell, width - 2, size) for cell, width in zip(row, np.diff(edges), strict=True)]
            for column, lines in enumerate(cells):
                is_quiet = number == 0 if header else column == 0
                self.write(
                    self.left + edges[column], self.y, "\n".join(lines), size, QUIET if is_quiet else INK
                )
            self.y += max(map(len, cells)) * _line_mm(size) + 1.1
            self.rule(self.y - 1.1)
        self.y += 1.5

    def views(self, scenes: Sequence[Scene], camera: Camera, height: float, size: float = 8.5) -> None:
        """Each picture carries its own side and disclaimer, so that it cannot be cut out without them."""
        width = (self.width + _GAP_MM) / len(scenes) - _GAP_MM
        captions = [_wrapped(scene.caption, width, size - 2) for scene in scenes]
        top = self.y + _line_mm(size) + max(map(len, captions)) * _line_mm(size - 2) + 0.6
        footer_lines = 0
        for number, scene in enumerate(scenes):
            x = self.left + number * (width + _GAP_MM)
            self.write(x, self.y, scene.title, size, weight="bold")
            self.write(x, self.y + _line_mm(size), "\n".join(captions[number]), size - 2, QUIET)
            pixels = round(width * _PIXELS_PER_MM), round(height * _PIXELS_PER_MM)
            self._image(render(scene.layers, camera, pixels, _BACKDROP), x, top, width, height)
            for mark in scene.marks:
                if camera.faces(mark.point_mm):
                    across = np.clip(camera.project(mark.point_mm, (width, height))[0], 2.5, width - 2.5)
                    self.write(
                        x + across, top + height - 5, mark.text, size, ACCENT, ha="center", weight="bold"
                    )
            note = "\n".join(_wrapped(scene.note, width - 6, size))
            self.write(x + width / 2, top + height / 2, note, size, QUIET, ha="center")
            footer = _wrapped(scene.footer, width, 5)
            self.write(x, top + height + 0.6, "\n".join(footer), 5, QUIET)
            footer_lines = max(footer_lines, len(footer))
        self.y = top + height + footer_lines * _line_mm(5) + 3

    def legend(self, scale: ColorScale | None) -> None:
        if scale:
            x, width = self.left + self.width - 70, 66
            self.write(x - 4, self.y, f"{scale.title} ({scale.unit})", 8, QUIET, ha="right")
            self._image(scale.colors(np.linspace(scale.low, scale.high, 256))[None], x, self.y, width, 2.6)
            for tick in scale.ticks():
                along = width * (tick - scale.low) / (scale.high - scale.low)
                self.write(x + along, self.y + 3.3, f"{tick:g}", 7, QUIET, ha="center")
            self.y += 8

    def _image(self, pixels: np.ndarray, x: float, y: float, width: float, height: float) -> None:
        box = (*self._place(x, y + height), width / self.size_mm[0], height / self.size_mm[1])
        axes = Axes(self.figure, box)
        axes.set_axis_off()
        axes.imshow(pixels, aspect="auto", interpolation="none")
        self.figure.add_axes(axes)

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return x / self.size_mm[0], 1 - y / self.size_mm[1]


def _line_mm(size: float) -> float:
    return 1.4 * size * _MM_PER_POINT


def _wrapped(text: str, width_mm: float, size: float) -> list[str]:
    is_wide = any(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    letters = max(int(width_mm / ((1.0 if is_wide else _LETTER_WIDTH) * size * _MM_PER_POINT)), 4)
    return [line for paragraph in text.split("\n") for line in textwrap.wrap(paragraph, letters) or [""]]
