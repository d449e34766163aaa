"""Draws the views with VTK, side by side in one OpenGL surface, which is much quicker than one each."""

from collections.abc import Sequence

import numpy as np
import pyvista as pv
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper

from viewer.scenes.camera import Camera
from viewer.scenes.scene import BACKDROP, SEE_THROUGH_MM, Layer

_MOST_VIEWS = 4
_CAMERA_DISTANCE_MM = 4000.0


class _Drawn:
    """One actor, whose arrays are replaced in place."""

    def __init__(self) -> None:
        self.layer: Layer | None = None
        self.mesh = pv.PolyData()
        mapper = vtkPolyDataMapper()
        mapper.SetInputData(self.mesh)
        mapper.SetColorModeToDirectScalars()
        self.actor = vtkActor()
        self.actor.SetMapper(mapper)
        self.actor.GetProperty().LightingOff()
        self._lit_from: tuple[float, float] | None = None

    def show(self, layer: Layer | None) -> None:
        self.actor.SetVisibility(layer is not None)
        if layer is not None and layer is not self.layer:
            self.mesh.GetPointData().Initialize()
            self.mesh.SetPoints(pv.vtk_points(np.array(layer.points_mm, "f4")))
            if self.layer is None or layer.triangles is not self.layer.triangles:
                self.mesh.SetPolys(pv.CellArray.from_regular_cells(layer.triangles, deep=True))
            self.actor.GetProperty().SetOpacity(layer.opacity)
            self.actor.GetProperty().SetBackfaceCulling(layer.hides_inside)
            self._lit_from = None
        self.layer = layer

    def face(self, camera: Camera) -> None:
        if self.layer and self._lit_from != (camera.azimuth, camera.elevation):
            self._lit_from = camera.azimuth, camera.elevation
            colors = np.ascontiguousarray(255 * self.layer.lit_colors(camera), np.uint8)
            self.mesh.GetPointData().SetScalars(numpy_to_vtk(colors, deep=True))
            # Without perspective, a step toward the viewer changes only what hides what.
            self.actor.SetPosition(*(self.layer.lift * SEE_THROUGH_MM * camera.axes[2]))


class OpenGLCanvas:
    def __init__(self, parent: QWidget) -> None:
        self.widget = QtInteractor(
            parent, shape=(1, _MOST_VIEWS), border=False, lighting="none", multi_samples=0
        )
        self.widget.setAcceptDrops(False)
        self._drawn: list[list[_Drawn]] = [[] for _ in range(_MOST_VIEWS)]
        for renderer in self.widget.renderers:
            renderer.set_background(BACKDROP)
            renderer.UseOITOff()  # Translucent layers hide their inside, so its extra passes buy little.
            renderer.GetActiveCamera().ParallelProjectionOn()

    def draw(self, views: Sequence[tuple[Layer, ...]], camera: Camera, smooth: bool) -> None:
        count = len(views)
        size = self.widget.width() / count, self.widget.height()
        _, up, toward = camera.axes
        for view, renderer in enumerate(self.widget.renderers):
            self._show_layers(view, views[view] if view < count else (), camera)
            renderer.SetDraw(view < count)
            if view < count:
                renderer.SetViewport(view / count, 0, (view + 1) / count, 1)
                renderer.SetUseFXAA(smooth)
                lens = renderer.GetActiveCamera()
                lens.SetFocalPoint(*camera.target_mm)
                lens.SetPosition(*(camera.target_mm + _CAMERA_DISTANCE_MM * toward))
                lens.SetViewUp(*up)
                lens.SetParallelScale(size[1] / 2 / camera.pixels_per_mm(size))
                lens.SetClippingRange(100, 2 * _CAMERA_DISTANCE_MM)
        self.widget.Render()  # It only asks Qt for a paint.

    def close(self) -> None:
        self.widget.close()

    def _show_layers(self, view: int, layers: tuple[Layer, ...], camera: Camera) -> None:
        drawn = self._drawn[view]
        while len(drawn) < len(layers):
            drawn.append(_Drawn())
            self.widget.renderers[view].AddActor(drawn[-1].actor)
        for number, each in enumerate(drawn):
            each.show(layers[number] if number < len(layers) else None)
            each.face(camera)
