"""Distances between any two surfaces or clouds."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QCheckBox, QFileDialog

from formats.geometry import GEOMETRY_SUFFIXES
from formats.result_table import ResultTable
from meshing.frames import MM_PER_UNIT
from planner.comparison import Comparison, compare_files
from viewer.scenes.camera import Camera
from viewer.scenes.colors import ColorScale
from viewer.scenes.inspection import shape_layer
from viewer.scenes.scene import Scene3D
from viewer.widgets.choice import Choice
from viewer.widgets.layouts import button, column, row, shares
from viewer.widgets.legend import Legend
from viewer.widgets.style import label
from viewer.widgets.table import TableView
from viewer.widgets.views import LinkedViews
from viewer.workbench.parts import CSV, PathField, WorkbenchPage, card

_KINDS = f"Surfaces and clouds ({' '.join('*' + suffix for suffix in GEOMETRY_SUFFIXES)})"
_OVERLAYS = {"global": "To the nearest point", "surface": "To the surface, signed", "p2p": "Point to point"}


class ComparePage(WorkbenchPage):
    def __init__(self) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self._names = ["", ""]
        self.a, self.b = (PathField(f"Shape {name}", "A surface or a cloud", _KINDS) for name in "AB")
        self.paired = QCheckBox("The points correspond, row by row")
        self.align = QCheckBox("First move A rigidly onto B")
        self.units = Choice("Units", {"": "mm"} | {unit: unit for unit in MM_PER_UNIT if unit != "mm"})
        self.axes = Choice("Axes", {"": "as they are"} | {code: code for code in ("LPS", "RAS", "LSA")})
        self.start = button("Compare", self._start, "primary")
        self.overlay = Choice("Overlay", (), self._show_views)
        self.views, self.legend = LinkedViews(), Legend()
        self.table, self.verdict = TableView("Distances", fitted=True), label()
        self.table.setFixedHeight(145)
        self.export_table = button(
            "Table as CSV…", lambda: self.save("distances.csv", CSV, self.table.shown().write)
        )
        self.export_shapes = button("Points as VTP and CSV…", self._export_shapes)
        side = card(
            label("Compare two shapes", "heading"),
            shares(row("A", self.a), 0, 1),
            shares(row("B", self.b), 0, 1),
            row("Where a file does not say:", None, self.units, self.axes),
            self.paired,
            self.align,
            self.start,
            self.table,
            self.verdict,
            None,
            row(self.export_table, self.export_shapes),
        )
        side.setFixedWidth(450)
        below = shares(row("Overlay", self.overlay, self.legend), 0, 0, 1)
        self.setLayout(row(side, shares(column(self.views, below), 1), margin=10))
        self._show(None)

    def _start(self) -> None:
        a, b = self.a.path, self.b.path
        if not (a and b):
            self.failed.emit("Choose two files to compare.")
            return
        self._show(None)
        self._names = [a.name, b.name]
        options = (
            self.paired.isChecked(),
            self.align.isChecked(),
            self.axes.key or None,
            self.units.key or None,
        )
        self.worker.submit(partial(compare_files, a, b, *options), self._show)

    def _show(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        for part in (self.overlay, self.export_table, self.export_shapes):
            part.setEnabled(comparison is not None)
        self.table.show_table(comparison.table() if comparison else ResultTable())
        self.verdict.setText("\n".join(comparison.remarks()) if comparison else "")
        if comparison:
            kinds = {name.split("_")[0] for name in comparison.distances_mm}
            self.overlay.offer({kind: words for kind, words in _OVERLAYS.items() if kind in kinds})
            self.views.camera = Camera.framing(np.vstack([comparison.a.points, comparison.b.points]))
        self._show_views()

    def _show_views(self) -> None:
        if not (comparison := self.comparison):
            self.views.show_scenes([Scene3D(name, "", note="Choose two files", footer="") for name in "AB"])
            self.legend.show_scale(None)
            return
        kind = self.overlay.key
        fields = [
            next((v for name, v in comparison.fields_on(shape).items() if name.startswith(kind)), None)
            for shape in "ab"
        ]
        known = [field for field in fields if field is not None]
        scale = ColorScale.covering(_OVERLAYS[kind], *known, signed=kind == "surface")
        shown = []
        for title, name, shape, field in zip(
            "AB", self._names, (comparison.a, comparison.b), fields, strict=True
        ):
            lines = [name, f"{len(shape.points):,} points", *["The other has no surface."] * (field is None)]
            shown.append(Scene3D(title, "\n".join(lines), (shape_layer(shape, field, scale),), footer=""))
        self.views.show_scenes(shown)
        self.legend.show_scale(scale)

    def _export_shapes(self) -> None:
        comparison = self.comparison
        if comparison and (folder := QFileDialog.getExistingDirectory(self, "Folder for the four files")):
            self.worker.submit(
                lambda _: comparison.write(Path(folder)), lambda _: self.said.emit(f"Saved in {folder}")
            )
