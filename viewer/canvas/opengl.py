"""Draws the views with VTK, side by side in one OpenGL surface, which is much quicker than one each."""

from collections.abc import Sequence

import numpy as np
import pyvista as pv
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkRenderingCore import vtkActor, vtkLight, vtkPolyDataMapper, vtkProperty, vtkRenderer

from viewer.scenes.camera import Camera
from viewer.scenes.scene import AMBIENT, BACKDROP, LIGHTS, SEE_THROUGH_MM, SHEEN, SHEEN_POWER, Layer

_MOST_VIEWS = 4
# Ambient occlusion keeps depths as 16-bit floats, which show as rings on the skin from further away.
# Without perspective, what lies behind the camera can be drawn too.
_CAMERA_DISTANCE_MM = 200.0
_DEPTH_MM = 4000.0


class _LayerActor:
    """Its arrays are replaced in place, and only when the layer is another."""

    def __init__(self, renderer: vtkRenderer) -> None:
        self._layer: Layer | None = None
        self._mesh = pv.PolyData()
        mapper = vtkPolyDataMapper()
        mapper.SetInputData(self._mesh)
        mapper.SetColorModeToDirectScalars()
        self._surface = vtkProperty(ambient=AMBIENT, specular=SHEEN, specular_power=SHEEN_POWER)
        self._actor = vtkActor(mapper=mapper, property=self._surface)
        # VTK places highlights as if there were perspective, which would light equal breasts unequally.
        self._actor.GetShaderProperty().AddFragmentShaderReplacement(
            "normalize(-vertexVC.xyz)", False, "vec3(0.0, 0.0, 1.0)", True
        )
        renderer.AddActor(self._actor)

    def show(self, layer: Layer | None, camera: Camera) -> None:
        self._actor.SetVisibility(layer is not None)
        if layer:
            if layer is not self._layer:
                self._load(layer)
            # Without perspective, a step toward the viewer changes only what hides what.
            self._actor.SetPosition(*(layer.lift * SEE_THROUGH_MM * camera.axes[2]))
        self._layer = layer

    def _load(self, layer: Layer) -> None:
        self._mesh.SetPoints(pv.vtk_points(np.array(layer.points_mm, "f4")))
        if self._layer is None or layer.triangles is not self._layer.triangles:
            self._mesh.SetPolys(pv.CellArray.from_regular_cells(layer.triangles, deep=True))
        colors = np.rint(255 * layer.colors().clip(0, 1)).astype(np.uint8)
        self._mesh.GetPointData().SetScalars(numpy_to_vtk(colors, deep=True))
        self._mesh.GetPointData().SetNormals(numpy_to_vtk(layer.unit_normals.astype("f4"), deep=True))
        self._surface.SetSpecularColor(*layer.sheen_color)
        self._surface.SetOpacity(layer.opacity)
        self._surface.SetBackfaceCulling(layer.hides_inside)


class OpenGLCanvas:
    def __init__(self, parent: QWidget, shades_hollows: bool) -> None:
        """``shades_hollows`` adds ambient occlusion, which makes a frame in software five times slower."""
        self._shades_hollows = shades_hollows
        self.widget = QtInteractor(
            parent, shape=(1, _MOST_VIEWS), border=False, lighting="none", multi_samples=0
        )
        self.widget.setAcceptDrops(False)
        self._actors: list[list[_LayerActor]] = [[] for _ in range(_MOST_VIEWS)]
        for renderer in self.widget.renderers:
            renderer.set_background(BACKDROP)
            renderer.UseOITOff()  # Translucent layers hide their inside, so its extra passes buy little.
            renderer.GetActiveCamera().ParallelProjectionOn()
            renderer.SetSSAORadius(25)  # mm
            renderer.SetSSAOBias(0.5)
            renderer.SetSSAOKernelSize(128)
            renderer.SetSSAOBlur(True)
            for toward, strength in LIGHTS:
                light = vtkLight(position=toward, intensity=strength)
                light.SetLightTypeToCameraLight()
                renderer.AddLight(light)

    def draw(self, views: Sequence[tuple[Layer, ...]], camera: Camera, still: bool) -> None:
        count = len(views)
        size = self.widget.width() / count, self.widget.height()
        _, up, toward = camera.axes
        for view, renderer in enumerate(self.widget.renderers):
            self._show_layers(view, views[view] if view < count else (), camera)
            renderer.SetDraw(view < count)
            if view < count:
                renderer.SetViewport(view / count, 0, (view + 1) / count, 1)
                renderer.SetUseFXAA(still)
                renderer.SetUseSSAO(still and self._shades_hollows)
                lens = renderer.GetActiveCamera()
                lens.SetFocalPoint(*camera.target_mm)
                lens.SetPosition(*(camera.target_mm + _CAMERA_DISTANCE_MM * toward))
                lens.SetViewUp(*up)
                lens.SetParallelScale(size[1] / 2 / camera.pixels_per_mm(size))
                lens.SetClippingRange(-_DEPTH_MM, _DEPTH_MM)
        self.widget.Render()  # It only asks Qt for a paint.

    def close(self) -> None:
        self.widget.close()

    def _show_layers(self, view: int, layers: tuple[Layer, ...], camera: Camera) -> None:
        actors = self._actors[view]
        while len(actors) < len(layers):
            actors.append(_LayerActor(self.widget.renderers[view]))
        for number, actor in enumerate(actors):
            actor.show(layers[number] if number < len(layers) else None, camera)
