"""One case in linked views, with every number behind each point."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal

from formats.errors import InputError
from formats.result_table import ResultTable
from planner.study_case import FIELDS, Inspection
from viewer.scenes import inspection
from viewer.scenes.scene import Pick, Scene3D
from viewer.study.plots import save_plot
from viewer.widgets.controls import say
from viewer.widgets.layouts import button, column, row, shares
from viewer.widgets.legend import Legend
from viewer.widgets.style import label
from viewer.widgets.table import TableView
from viewer.widgets.views import LinkedViews
from viewer.workbench.case_controls import CaseControls
from viewer.workbench.histogram import Histogram
from viewer.workbench.parts import CSV, PLOT, WorkbenchPage, card

_VECTORS = {"pre": "Position", "predicted_move": "Predicted move", "simulated_move": "Simulated move"}
_WORDS = FIELDS | {
    f"{name}_{axis}_mm": f"{words} {axis}" for name, words in _VECTORS.items() for axis in "xyz"
}
_NO_POINT = "Click a point"


class CasePage(WorkbenchPage):
    stepped = Signal(int)
    """The user wants the study's previous (−1) or next (+1) case."""

    def __init__(self) -> None:
        super().__init__()
        self.case: Inspection | None = None
        self.point: int | None = None
        self._tables: dict[str, ResultTable] = {}  # for each model that shows
        self._brush: tuple[float, float] | None = None
        self._scenes: list[Scene3D] = []

        self.title, self.note = label(role="heading", wrap=False), label(role="warning")
        self.title.setMinimumWidth(1)
        self.steps = [
            button("Previous", lambda: self.stepped.emit(-1)),
            button("Next", lambda: self.stepped.emit(1)),
        ]
        self.controls, self.views = CaseControls(), LinkedViews()
        self.legend, self.cut_legend = Legend(), Legend()
        self.histogram, self.points = Histogram(), TableView("Points")
        self.brush_text, self.point_title = label(role="quiet", wrap=False), label(_NO_POINT, "heading")
        self.readout = TableView("Values at the point", fitted=True)
        self.worst = button("Go to the worst point", self._go_to_worst, "primary")
        self.more_features = button("Add the default model's features", self._add_features)
        self.export_points = button("Points as CSV…", self._export_points)
        self.export_fields = button("Fields as VTU…", self._export_fields)
        self.export_plot = button("Save plot…", self._export_plot)
        self._lay_out()

        self.controls.content_changed.connect(self._show_content)
        self.controls.look_changed.connect(self._show_look)
        self.controls.plane_changed.connect(self._face_cut)
        self.views.picked.connect(self._picked)
        self.points.chosen.connect(self._go_to)
        self.histogram.brushed.connect(self._brushed)

    def _lay_out(self) -> None:
        plot = card(self.histogram, row(self.brush_text, None, self.export_plot))
        plot.setFixedSize(430, 190)
        self.points.setFixedHeight(190)
        side = card(
            shares(row(self.point_title, self.worst), 1),
            self.readout,
            self.more_features,
            row(self.export_points, self.export_fields),
        )
        side.setFixedWidth(330)
        main = column(
            self.controls, self.note, self.views, row(self.cut_legend, self.legend), row(plot, self.points)
        )
        self.setLayout(
            column(shares(row(self.title, *self.steps), 1), row(shares(main, 0, 0, 1), side), margin=10)
        )

    def show_case(self, case: Inspection, model: str | None = None, in_study: bool = False) -> None:
        self.worker.cancel()
        self.case, self.point = case, None
        self.title.setText(f"{case.name}: {case.site.prepared.breast.side.upper()} breast, {case.describe()}")
        say(self.note, case.note)
        for step in self.steps:
            step.setVisible(in_study)
        self.controls.model.offer(case.answers.keys(), model)
        self.controls.beside.offer({"": "no other"} | {name: name for name in case.answers})
        self.views.camera = inspection.framing(self.views.camera, case)
        self._show_content()

    def _show_content(self) -> None:
        if not (case := self.case):
            return
        try:
            self._tables = {model: case.points_table(model) for model in self.controls.models}
        except InputError as error:  # What still shows belongs to another case or model.
            self.views.show_scenes([])
            self.setEnabled(False)
            self.failed.emit(str(error))
            return
        self.setEnabled(True)
        names = dict.fromkeys(name for table in self._tables.values() for name in table.header)
        offered = {name: words for name, words in FIELDS.items() if name in names}
        self.controls.overlay.offer(offered | {name: f"Feature: {name}" for name in case.features})
        self.more_features.setVisible(not case.model_features)
        self._brushed(None)

    def _values(self) -> dict[str, np.ndarray | None]:
        name = self.controls.overlay.key
        return {
            model: np.array(t.column(name)) if name in t.header else None for model, t in self._tables.items()
        }

    def _brushed(self, brush: tuple[float, float] | None) -> None:
        self._brush = brush
        self.histogram.show_brush(brush)
        table, values = self._tables[self.controls.model.key], self._values()[self.controls.model.key]
        kept, words = None, "Drag across the plot to light up a range."
        if brush and values is not None:
            kept = np.flatnonzero((values >= brush[0]) & (values <= brush[1])).tolist()
            words = f"{len(kept)} points from {brush[0]:.2f} to {brush[1]:.2f}; click to clear."
        self.brush_text.setText(words)
        self.points.show_table(table, kept, [_WORDS.get(name, name) for name in table.header])
        self._show_look()

    def _show_look(self) -> None:
        if not (case := self.case):
            return
        controls, values = self.controls, self._values()
        known = {model: field for model, field in values.items() if field is not None}
        covered = list(known.values())
        if controls.overlay.key == "predicted_displacement_mm":  # The simulator's view shares this scale.
            covered.append(np.array(self._tables[controls.model.key].column("simulated_displacement_mm")))
        scale = controls.ranged(inspection.scale_for(controls.overlay.key, *covered))
        factor = float(controls.exaggeration.key)
        first, cut_scale = inspection.cut_scene(case, controls.cut, factor) if controls.cut else (None, None)
        if first is None and len(values) == 1:
            first = inspection.before_scene(case)
        look = inspection.Look(controls.overlay.key, scale, factor, controls.arrows.isChecked(), self._brush)
        self._scenes = inspection.case_scenes(case, values, look, first)
        self.legend.show_scale(scale)
        self.cut_legend.show_scale(cut_scale)
        self.cut_legend.setVisible(cut_scale is not None)
        self.histogram.show_values(known, scale)
        self._mark(self.point)

    def _skin_in(self, view: int) -> np.ndarray:
        """A cut shows the simulated shape, as the last view does, but has points of its own."""
        return self._scenes[-1 if view == 0 and self.controls.cut else view].layers[0].points_mm

    def _mark(self, point: int | None) -> None:
        self.point, shown, rows = point, self._scenes, []
        if point is not None:
            shown = [inspection.marked(scene, self._skin_in(view)[point]) for view, scene in enumerate(shown)]
            at = [dict(zip(t.header[1:], t.rows[point][1:], strict=True)) for t in self._tables.values()]
            names = dict.fromkeys([*FIELDS, *at[0]])
            rows = [[_WORDS.get(n, n), *(a.get(n) for a in at)] for n in names if any(n in a for a in at)]
            self.points.select(point)
        self.point_title.setText(_NO_POINT if point is None else f"Point {point}")
        self.readout.show_table(ResultTable(header=["Lengths in mm", *self._tables], rows=rows, name="point"))
        self.views.show_scenes(shown)

    def _picked(self, pick: Pick) -> None:
        if pick.view == 0 and self.controls.cut:
            self._mark(int(np.linalg.norm(self._skin_in(0) - pick.point_mm, axis=1).argmin()))
        else:
            self._mark(pick.index)

    def _go_to(self, point: int) -> None:
        """Turns the breast so that the point faces the viewer."""
        camera = inspection.seeing(self.views.camera, self._scenes[-1].layers[0], point)
        self.views.camera = camera or self.views.camera
        self._mark(point)
        if camera is None:
            self.point_title.setText(f"Point {point}, in a fold")

    def _go_to_worst(self) -> None:
        assert self.case
        if self._brush:
            self._brushed(None)
        self._go_to(self.case.worst_point(self.controls.model.key))

    def _face_cut(self) -> None:
        if self.case:
            cut, camera = self.controls.cut, self.views.camera
            front = replace(camera, azimuth=0, elevation=0)
            self.views.camera = inspection.facing_cut(camera, self.case, cut) if cut else front
            self._show_look()

    def _add_features(self) -> None:
        def show(case: Inspection) -> None:
            self.case = case
            self._show_content()

        if case := self.case:
            self.worker.submit(lambda _: case.with_default_features(), show)

    def _export_points(self) -> None:
        self.save("points.csv", CSV, self.points.shown().write)

    def _export_fields(self) -> None:
        if case := self.case:
            self.save(
                "fields.vtu",
                "ParaView (*.vtu)",
                lambda path: case.write_fields(path, self.controls.model.key),
            )

    def _export_plot(self) -> None:
        self.save("histogram.svg", PLOT, lambda path: save_plot(self.histogram.figure, path))
