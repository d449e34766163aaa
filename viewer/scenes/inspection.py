"""The 3D views of one inspected case, and of two compared shapes."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from formats.geometry import Geometry
from meshing.breast import outward
from meshing.triangles import point_normals, unit
from planner.study_case import FIELDS, Inspection
from regress.evaluation.scores import wound_distance_mm
from viewer.scenes.camera import Camera
from viewer.scenes.clipping import negative_part
from viewer.scenes.colors import ColorScale
from viewer.scenes.scene import MARKER, SKIN, TUMOR, WOUND, Layer, Scene3D, pick, side_caption, side_marks
from viewer.scenes.shapes import balls, grid_triangles, octahedra

CUT_FIELDS = {"strain": "Strain", "wound_share": "Wound share", "volume_change": "Volume change"}
PLANES = {"x": "Sagittal", "z": "Axial", "y": "Coronal"}  # by the axis that each is square to
SIGNED = ("normal_error_mm", "error_x_mm", "error_y_mm", "error_z_mm", "volume_change")
_FOOTER = "Simulated; no real outcome"
_OUTSIDE_BRUSH = (0.62, 0.64, 0.67)
_MOST_ARROWS, _MOST_DOTS, _MOST_TRIANGLES = 160, 15_000, 300_000


@dataclass(frozen=True)
class Cut:
    field: str  # of CUT_FIELDS
    plane: str = "x"  # of PLANES
    offset_mm: float = 0.0  # from the tumor, toward the viewer


@dataclass(frozen=True)
class Look:
    """How a case is shown."""

    field: str
    scale: ColorScale
    exaggeration: float = 1.0
    arrows: bool = False
    brush: tuple[float, float] | None = None


def scale_for(name: str, *fields: np.ndarray) -> ColorScale:
    title, in_mm = FIELDS.get(name) or CUT_FIELDS.get(name, name), "mm" * name.endswith("_mm")
    lowest = min(float(field.min()) for field in fields)
    scale = ColorScale.covering(title, *fields, unit=in_mm, signed=name in SIGNED)
    return replace(scale, low=min(scale.low, lowest))


def case_scenes(
    case: Inspection, values: dict[str, np.ndarray | None], look: Look, first: Scene3D | None
) -> list[Scene3D]:
    """``first``, then one view for each model in ``values``, then the simulator's."""
    pre, scenes = case.pre.points_mm, [first] if first else []
    shared = None
    if look.field not in FIELDS or look.field in ("simulated_displacement_mm", "wound_distance_mm"):
        shared = next(iter(values.values()))
    elif look.field == "predicted_displacement_mm":
        shared = np.linalg.norm(case.simulated.points_mm - pre, axis=1)
    views = [(model, case.predicted(model), field) for model, field in values.items()]
    for title, skin, field in (*views, ("Simulated", case.simulated, shared)):
        points = pre + look.exaggeration * (skin.points_mm - pre)
        layer = Layer(points, skin.triangles, SKIN if field is None else _colours(field, look))
        words = (
            [] if field is None else [f"mean {field.mean():.2f}, from {field.min():.2f} to {field.max():.2f}"]
        )
        layers = (layer, _arrows(pre, points)) if look.arrows else (layer,)
        scenes.append(_scene(case, title, layers, look.exaggeration, words))
    return scenes


def before_scene(case: Inspection) -> Scene3D:
    inside = (0.5 - wound_distance_mm(case.site, case.excision) / 4).clip(0, 1)[:, None]
    skin = Layer(case.pre.points_mm, case.pre.triangles, inside * WOUND + (1 - inside) * np.array(SKIN))
    tumor = balls(_tumor_at(case, case.site.prepared.poses_mm["upright"]), 3, TUMOR, lift=1)
    return _scene(case, "Before, with the excision", (skin, tumor))


def cut_scene(case: Inspection, cut: Cut, exaggeration: float = 1.0) -> tuple[Scene3D, ColorScale]:
    """The simulated breast without the part that lies in front of the plane."""
    before, values = case.site.prepared.poses_mm["upright"], case.element_fields[cut.field]
    nodes, toward = before + exaggeration * (case.simulated_nodes_mm - before), _toward(case, cut)
    heights = nodes @ toward
    height = np.clip(_tumor_at(case, nodes) @ toward + cut.offset_mm, heights.min() + 1, heights.max())
    kept = negative_part(nodes, case.site.prepared.breast.tetrahedra, heights - height)
    assert kept
    surface, elements = kept
    corners = surface.points_mm[surface.triangles].reshape(-1, 3)
    # A few crushed elements would otherwise take up the whole scale.
    scale = scale_for(cut.field, values.clip(*np.percentile(values, [0.5, 99.5])))
    colours = scale.colors(np.repeat(values[elements], 3))
    layer = Layer(corners, np.arange(len(corners)).reshape(-1, 3), colours)
    return _scene(case, f"Simulated, {PLANES[cut.plane].lower()} cut", (layer,), exaggeration), scale


def framing(camera: Camera, case: Inspection) -> Camera:
    """From the same direction, with room above the breast for the captions."""
    framed = Camera.framing(case.pre.points_mm, 1.36)
    framed = framed.looking_at(framed.target_mm + np.array([0, 0, 0.07 * framed.span_mm[1]]))
    return replace(framed, azimuth=camera.azimuth, elevation=camera.elevation)


def facing_cut(camera: Camera, case: Inspection, cut: Cut) -> Camera:
    x, y, z = unit(_toward(case, cut) + np.array([0, -0.35, 0]))
    return replace(camera, azimuth=0, elevation=0).turned(*np.degrees([np.arctan2(x, -y), np.arcsin(z)]))


def seeing(camera: Camera, skin: Layer, point: int) -> Camera | None:
    """The camera turned so that no other skin hides the point; None if it lies deep in a fold."""
    place, size = skin.points_mm[point], (1000.0, 1000.0)
    wanted = point_normals(skin.points_mm, skin.triangles)[point] + np.array([0, -0.7, 0])
    turns = product(range(-120, 121, 20), range(-80, 81, 20))
    cameras = [replace(camera, azimuth=azimuth, elevation=elevation) for azimuth, elevation in turns]
    for each in sorted(cameras, key=lambda each: -each.axes[2] @ wanted):
        hit = pick(skin, each, each.project(place, size)[:2], size)
        if hit is None or (hit.point_mm - place) @ each.axes[2] < 1:
            return each
    return None


def marked(scene: Scene3D, point_mm: np.ndarray) -> Scene3D:
    rings = balls(point_mm, 4.6, (1.0, 1.0, 1.0), lift=2), balls(point_mm, 3.0, MARKER, lift=3)
    return replace(scene, layers=(*scene.layers, *rings))


def shape_layer(shape: Geometry, values: np.ndarray | None, scale: ColorScale) -> Layer:
    """A cloud, or a surface too heavy to turn smoothly, is drawn as a sample of dots."""

    def colours(chosen: np.ndarray) -> np.ndarray:
        return np.full((len(chosen), 3), 0.7) if values is None else scale.colors(values[chosen])

    count = len(shape.points)
    if shape.triangles is not None and len(shape.triangles) <= _MOST_TRIANGLES:
        return Layer(shape.points, shape.triangles, colours(np.arange(count)))
    chosen = np.random.default_rng(0).choice(count, min(count, _MOST_DOTS), replace=False)
    radius = np.ptp(shape.points[chosen], axis=0).max() * 0.7 / np.sqrt(max(len(chosen), 900))
    points, triangles = octahedra(shape.points[chosen], radius)
    return Layer(points, triangles, colours(chosen).repeat(6, axis=0))


def _scene(
    case: Inspection,
    title: str,
    layers: tuple[Layer, ...],
    exaggeration: float = 1,
    words: list[str] | None = None,
) -> Scene3D:
    lines = [side_caption(case.site.prepared.breast.side, *case.caveats, "standing"), *(words or [])]
    lines += [f"Movement EXAGGERATED ×{exaggeration:g}"] * (exaggeration != 1)
    return Scene3D(title, "\n".join(lines), layers, side_marks(case.pre.points_mm), footer=_FOOTER)


def _colours(values: np.ndarray, look: Look) -> np.ndarray:
    colours = look.scale.colors(values)
    if look.brush:
        colours[(values < look.brush[0]) | (values > look.brush[1])] = _OUTSIDE_BRUSH
    return colours


def _tumor_at(case: Inspection, nodes_mm: np.ndarray) -> np.ndarray:
    return case.site.attach(case.excision.surgery.tumor_mm[None]).at(nodes_mm)[0]


def _toward(case: Inspection, cut: Cut) -> np.ndarray:
    return np.diag([outward(case.site.prepared.breast.side), -1, 1])["xyz".index(cut.plane)]


def _arrows(starts: np.ndarray, ends: np.ndarray) -> Layer:
    """From where a sample of the points lay to where they lie, as a shaft and a head of six sides."""
    chosen = np.random.default_rng(0).permutation(len(starts))[:_MOST_ARROWS]
    starts, steps = starts[chosen], (ends - starts)[chosen]
    across = unit(np.cross(steps, [0.1, 0.2, 1.0]))
    angles = np.arange(6)[:, None, None] * np.pi / 3
    ring = np.cos(angles) * across + np.sin(angles) * np.cross(unit(steps), across)
    width = np.minimum(np.linalg.norm(steps, axis=1, keepdims=True) / 4, 1.6)
    rings = [
        starts + along * steps + wide * width * ring
        for along, wide in ((1, 0), (0.6, 1), (0.6, 0.35), (0, 0.35))
    ]
    points = np.array(rings).transpose(2, 0, 1, 3).reshape(-1, 3)
    triangles = grid_triangles(4, 6) + 24 * np.arange(len(chosen))[:, None, None]
    return Layer(points, triangles.reshape(-1, 3), (1.0, 1.0, 1.0))
