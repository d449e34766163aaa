"""Pages that fill with text, tables and rows of views. fpdf2 measures and breaks the lines and the pages.

Lengths are millimetres of paper, and sizes of type are points.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np
from fpdf import FPDF, FontFace
from PIL import Image

from viewer.model.tables import Table
from viewer.reports.fonts import USUAL_FAMILY, font_file, printable
from viewer.scenes.camera import Camera
from viewer.scenes.colors import ColorScale
from viewer.scenes.raster import render
from viewer.scenes.scene import Scene3D

INK, QUIET, ACCENT = "#1d2733", "#566170", "#14507f"
_BACKDROP, _RULE = "#e4e9ef", "#d3dae2"
_GAP_MM = 2.0
_PIXELS_PER_MM = 6
_PAGE_COUNT = "\x1f\x1f"  # No font has it, so no user's text can hold it, as it could fpdf2's "{nb}".


class Sheet(FPDF):
    """Every page repeats ``subject`` under its title, and ``footnote`` at its foot."""

    def __init__(
        self, subject: str, footnote: str, size_mm: tuple[float, float] = (210, 297), margin_mm: float = 16
    ) -> None:
        super().__init__(format=size_mm)
        self._subject, self._footnote, self._title = subject, footnote, ("", 0.0)
        self._families = [USUAL_FAMILY]
        self.add_font(USUAL_FAMILY, "", font_file(USUAL_FAMILY)[0])
        self.add_font(USUAL_FAMILY, "B", font_file(USUAL_FAMILY, "bold")[0])
        self.set_text_shaping(True)
        self.alias_nb_pages(_PAGE_COUNT)
        self.set_creator("breastplan")
        self.set_margin(margin_mm)
        self.set_auto_page_break(True, margin_mm + 2)
        self.c_margin = 0
        self.set_draw_color(_RULE)

    def section(self, title: str, size: float = 16) -> None:
        """Starts a page. Those that it runs onto get the same title."""
        self._title = title, size
        self.add_page()

    def finished(self) -> bytes:
        """The PDF. Until now the fonts' files were open."""
        return bytes(self.output())

    def header(self) -> None:
        self.paragraph(*self._title, bold=True, after=0.5)
        # A label that no font here prints is spelled out, and would push her one page onto two.
        is_long = self._height(self._subject, self.epw, 9.5, bold=True) > 4 * self._line_mm(9.5)
        self.paragraph(self._subject, 6.5 if is_long else 9.5, ACCENT, bold=True)
        self.line(self.l_margin, self.y, self.l_margin + self.epw, self.y)
        self.ln(3.5)

    def footer(self) -> None:
        if self._footnote:
            y = self.h - self.t_margin
            self.line(self.l_margin, y, self.l_margin + self.epw, y)
            self._box(self._footnote, self.l_margin, y + 1.5, self.epw, 7.5, QUIET)
            self.set_xy(self.l_margin, y + 1.5)
            self.cell(self.epw, self._line_mm(7.5), f"{self.page} of {_PAGE_COUNT}", align="R")

    def paragraph(
        self, text: str, size: float = 8.5, color: str = INK, bold: bool = False, after: float = 1.5
    ) -> None:
        if text:
            self._box(text, self.l_margin, self.y, self.epw, size, color, bold)
            self.ln(after)

    def heading(self, text: str, size: float = 10.5, room: float = 20) -> None:
        """On the next page, unless this one has ``room`` for the start of what follows."""
        self.ln(2.5)
        self._keep_together(room)
        self.paragraph(text, size, ACCENT, bold=True, after=1)

    def rows(self, rows: Table, first: float = 0.46, header: bool = True) -> None:
        """``first`` is the first column's share of the width."""
        if not rows:
            return
        others, line_mm, quiet = len(rows[0]) - 1, self._line_mm(8), FontFace(color=QUIET)
        self._keep_together(len(rows) * (line_mm + 1))
        self._pen(8, INK)
        with self.table(
            col_widths=(first * others, *[1 - first] * others),
            first_row_as_headings=header,
            headings_style=quiet,
            borders_layout="HORIZONTAL_LINES",
            line_height=line_mm,
            padding=(0.5, 2, 0.5, 0),
            text_align="LEFT",
            v_align="TOP",
        ) as table:
            for cells in rows:
                row = table.row()
                for column, cell in enumerate(cells):
                    row.cell(self._lettered(cell), style=None if header or column else quiet)
        self.ln(2.5)

    def views(self, scenes: Sequence[Scene3D], camera: Camera, height: float, size: float = 8.5) -> None:
        """Each picture carries its own side and disclaimer, so that it cannot be cut out without them."""
        width = (self.epw + _GAP_MM) / len(scenes) - _GAP_MM
        title = max(self._height(scene.title, width, size, bold=True) for scene in scenes)
        above = title + max(self._height(scene.caption, width, size - 2) for scene in scenes) + 0.6
        below = 0.6 + max(self._height(scene.footer, width, 5) for scene in scenes)
        self._keep_together(above + height + below)
        y = self.y
        for number, scene in enumerate(scenes):
            x = self.l_margin + number * (width + _GAP_MM)
            self._box(scene.title, x, y, width, size, bold=True)
            self._box(scene.caption, x, y + title, width, size - 2, QUIET)
            self._picture(scene, camera, (x, y + above, width, height), size)
            self._box(scene.footer, x, y + above + height + 0.6, width, 5, QUIET)
        self.set_y(y + above + height + below + 2.4)

    def legend(self, scale: ColorScale | None) -> None:
        if scale:
            self._keep_together(8)
            x, y, width = self.l_margin + self.epw - 70, self.y, 66
            self._box(f"{scale.title} ({scale.unit})", self.l_margin, y, self.epw - 74, 8, QUIET, align="R")
            colors = 255 * scale.colors(np.linspace(scale.low, scale.high, 256))[None]
            self.image(Image.fromarray(colors.astype(np.uint8)), x, y + 0.6, width, 2.6)
            for tick in scale.ticks():
                along = width * (tick - scale.low) / (scale.high - scale.low)
                self._box(f"{tick:g}", x + along - 8, y + 3.5, 16, 7, QUIET, align="C")
            self.set_y(y + 8)

    def _picture(self, scene: Scene3D, camera: Camera, box: tuple[float, ...], size: float) -> None:
        x, y, width, height = box
        pixels = round(width * _PIXELS_PER_MM), round(height * _PIXELS_PER_MM)
        self.image(Image.fromarray(render(scene.layers, camera, pixels, _BACKDROP)), x, y, width, height)
        for mark in scene.marks:
            if camera.faces(mark.point_mm):
                across = np.clip(camera.project(mark.point_mm, (width, height))[0], 2.5, width - 2.5)
                self._box(mark.text, x + across - 20, y + height - 5.5, 40, size, ACCENT, True, "C")
        self._box(scene.note, x + 3, y + height / 2, width - 6, size, QUIET, align="C")

    def _box(
        self,
        text: str,
        x: float,
        y: float,
        width: float,
        size: float,
        color: str = INK,
        bold: bool = False,
        align: str = "L",
    ) -> None:
        self._pen(size, color, bold)
        self.x, self.y = x, y  # set_xy would count a negative x from the right.
        self.multi_cell(width, self._line_mm(size), self._lettered(text), align=align)

    def _height(self, text: str, width: float, size: float, bold: bool = False) -> float:
        self._pen(size, INK, bold)
        lines = self.multi_cell(width, text=self._lettered(text), align="L", dry_run=True, output="LINES")
        return len(cast(list[str], lines)) * self._line_mm(size)

    def _keep_together(self, height: float) -> None:
        if self.will_page_break(height):
            self.add_page()

    def _pen(self, size: float, color: str, bold: bool = False) -> None:
        self.set_font(USUAL_FAMILY, "B" * bold, size)
        self.set_text_color(color)

    def _line_mm(self, size: float) -> float:
        return 1.4 * size / self.k

    def _lettered(self, text: str) -> str:
        """What can be printed of it, once the fonts that it needs are in the document."""
        lines = [printable(line) for line in text.splitlines()]
        for family in (family for _, families in lines for family in families):
            if family not in self._families:
                path, face = font_file(family)
                self.add_font(family, "", path, collection_font_number=face)
                self._families.append(family)
        self.set_fallback_fonts(self._families, exact_match=False)
        return "\n".join(line for line, _ in lines)
