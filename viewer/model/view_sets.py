"""Sets of views with their numbers: one for each question that a surgeon asks of a plan."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from meshing.distances import statistics
from meshing.scan import Pose
from planner.follow_up import FollowUp, follow_up_distances
from viewer.model import tables, wording
from viewer.model.findings import Findings, Layers, needs_simulator
from viewer.model.tables import Table
from viewer.scenes.colors import ColorScale
from viewer.scenes.excision import excision_layers, tumor_layers
from viewer.scenes.scene import Layer, Scene3D, side_caption

WAITING = "Simulating…"
OVERLAYS = {
    "": "No overlay",
    "displacement": "Displacement",
    "p2p": "Point to point error",
    "global": "Global distance",
}
_PAINTED = {
    "displacement": ("predicted_displacement", "simulated_displacement"),
    "p2p": ("p2p", "p2p"),
    "global": ("global_predicted_to_simulated", "global_simulated_to_predicted"),
}
"""The fields that each overlay paints on the predicted view and on the post view."""
_PREDICTORS = {"default": "", "paper": " (paper's forest)", "simulator": " (simulator)"}
_POSE_TITLES: dict[Pose, str] = {
    "prone": "Prone, as for an MRI",
    "supine": "Supine, as on the table",
    "upright": "Standing",
}


@dataclass(frozen=True)
class ViewSet:
    scenes: list[Scene3D]
    table: Table = field(default_factory=list)
    note: str = ""
    scale: ColorScale | None = None
    title: str = ""  # for views that are not about the current plan


def after_scene(findings: Findings, title: str, layers: Layers) -> Scene3D:
    """Every picture of her after surgery, so that none can lack these words."""
    outcome = findings.outcome
    scene = findings.body.scene(title, *layers, note=WAITING * (not layers))
    words = {"by the simulator": outcome.predicted_by == "simulator", "illustration": outcome.is_illustration}
    return replace(scene, caption=" · ".join([scene.caption, *filter(words.get, words)]))


def plan_views(findings: Findings, overlay: str = "", follow_up: FollowUp | None = None) -> ViewSet:
    """Pre with the specimen, predicted, and post: the simulator's result, or her later scan.

    An operation that no forest knows has one picture for predicted and simulated.
    """
    outcome, body = findings.outcome, findings.body
    predicted, post = findings.predicted, findings.simulated
    ratio = wording.specimen_ratio(outcome)
    view_set = ViewSet([], tables.change_table(findings), ratio and f"The specimen is {ratio}.")
    if follow_up:
        view_set, predicted = _against_scan(findings, follow_up, painted=bool(overlay))
    elif overlay:
        view_set, (predicted, post) = _overlaid(findings, overlay)
    before = "Before" + ", with excision" * bool(outcome.excision.specimens)
    is_single = needs_simulator(outcome.plan)
    title = f"Predicted{_PREDICTORS.get(outcome.predicted_by, ' (own model)')}"
    scenes = [
        body.scene(before, body.before, *body.outline, *excision_layers(outcome)),
        after_scene(findings, "After, simulated" if is_single else title, predicted),
    ]
    if follow_up:
        later = Layer(follow_up.surface.points_mm, follow_up.surface.triangles, one_sided=True)
        caption = side_caption(body.side, *outcome.case.caveats, "standing, as scanned")
        scenes.append(replace(body.scene("Post, her later scan", later), caption=caption))
    elif not is_single:
        scenes.append(after_scene(findings, "Post, simulated", post))
    return replace(view_set, scenes=scenes)


def printed_plan_views(findings: Findings, follow_up: FollowUp | None = None) -> ViewSet:
    """Coloured by displacement, unless the breast is built anew and all of its skin moves."""
    is_painted = follow_up or wording.keeps_contour(findings.outcome.plan)
    return plan_views(findings, "displacement" if is_painted else "", follow_up)


def _painted(findings: Findings, layers: Layers, values: np.ndarray, scale: ColorScale) -> Layers:
    return findings.body.painted(layers[0], values, scale), *layers[1:]


def _overlaid(findings: Findings, overlay: str) -> tuple[ViewSet, list[Layers]]:
    known, after = findings.outcome.point_fields(), [findings.predicted, findings.simulated]
    fields = {name: known[f"{name}_mm"] for name in _PAINTED[overlay] if f"{name}_mm" in known}
    note = "Errors are against the simulator, not against real outcomes."
    if not fields:
        return ViewSet([], note="This overlay compares the forest with the simulator, and needs both."), after
    scale = ColorScale.covering(OVERLAYS[overlay], *fields.values())
    painted = [
        layers and _painted(findings, layers, fields[name], scale)
        for layers, name in zip(after, _PAINTED[overlay], strict=True)
    ]
    table = tables.distance_table({name: statistics(values) for name, values in fields.items()})
    return ViewSet([], table, note * (overlay != "displacement"), scale), painted


def _against_scan(findings: Findings, follow_up: FollowUp, painted: bool) -> tuple[ViewSet, Layers]:
    distances = follow_up_distances(findings.outcome, follow_up)
    table = tables.distance_table({name: statistics(values) for name, values in distances.items()})
    note = f"Aligned on {follow_up.aligned_on}, with a residual of {follow_up.residual_mm:.1f} mm (RMS)."
    scale, predicted = None, findings.predicted
    if painted:
        scale = ColorScale.covering("Distance to her later scan", distances["predicted_to_follow_up"])
        predicted = _painted(findings, predicted, distances["predicted_to_follow_up"], scale)
    return ViewSet([], table, note, scale), predicted


def before_and_after(findings: Findings) -> list[Scene3D]:
    body, outcome = findings.body, findings.outcome
    title = f"After, {wording.when(outcome.plan)}" + " (first estimate)" * (not findings.has("simulation"))
    return [body.scene("Before", body.before), after_scene(findings, title, findings.healed)]


def fading(findings: Findings, share: float) -> Scene3D:
    """The shape ``share`` of the way from before to after. The scars show at the end."""
    if share in (0, 1):
        return before_and_after(findings)[int(share)]
    between = findings.body.between(findings.healed[0], share)
    return after_scene(findings, "Fading from before to after", (between,))


def range_views(findings: Findings) -> ViewSet:
    plan, titles = findings.outcome.plan, ("Milder", "Expected", "Stronger")
    note = wording.range_basis(plan)
    if not findings.has("range"):
        return ViewSet([after_scene(findings, title, ()) for title in titles], note=note)
    milder, stronger = findings.ends_of_range
    scenes = [
        after_scene(findings, f"{title} change", layers)
        for title, layers in zip(titles, (milder, findings.healed, stronger), strict=True)
    ]
    return ViewSet(scenes, [["", *titles], *tables.change_rows(findings.range_measures, [plan] * 3)], note)


def symmetry_views(findings: Findings) -> ViewSet:
    if not (measures := findings.measures):
        return ViewSet(before_and_after(findings), note=WAITING)
    plan = findings.outcome.plan
    table = tables.symmetry_table(measures, plan)
    limit = wording.symmetry_limit(plan) + f" {wording.CONTOUR_BASIS}" * wording.keeps_contour(plan)
    note = tables.symmetry_left_out(measures) or (
        "In brackets: the relative form. For scale, untreated breasts already differ by about 6 mm."
    )
    return ViewSet(before_and_after(findings), table if len(table) > 1 else [], f"{limit}\n{note}")


def compare_views(kept: Sequence[Findings]) -> ViewSet:
    scenes = []
    for number, each in enumerate(kept, 1):
        plan, scene = each.outcome.plan, after_scene(each, f"Plan {number}", each.healed)
        words = f"{plan.describe()}; density {plan.density}; {wording.when(plan)}"
        scenes.append(replace(scene, caption=f"{scene.caption}\n{words[0].upper()}{words[1:]}"))
    return ViewSet(scenes, tables.plans_table(kept), title="Plans compared")


def map_views(findings: Findings) -> ViewSet:
    body, outcome = findings.body, findings.outcome
    if outcome.plan.operation != "lumpectomy":
        note = (
            "This tab tries the same lumpectomy at other positions, with the forest, which knows no other "
            "operation. Choose Lumpectomy to see it."
        )
        return ViewSet([body.scene("Before", body.before, *tumor_layers(outcome))], note=note)
    title = f"Removing {wording.removed(outcome)} at each position"
    note = (
        "The colour at a spot is the area of skin whose slope would change by over 15°, "
        "by the forest, if the tumor lay under it."
    )
    if outcome.predicted_by == "simulator":
        note += " This case is outside the forest's range, so the map is a rough guide only."
    if findings.map_cm2 is None:
        return ViewSet([body.scene(title, body.before, note="Trying other positions…")], note=note)
    scale = ColorScale.covering("Turned area", findings.map_cm2, unit="cm²")
    scale = replace(scale, low=min(float(np.floor(findings.map_cm2.min())), scale.high / 2))
    painted = body.painted(body.before, findings.map_cm2, scale)
    return ViewSet([body.scene(title, painted, *tumor_layers(outcome))], note=note, scale=scale)


def poses_views(findings: Findings) -> ViewSet:
    outcome, bodies = findings.outcome, findings.poses
    if not bodies:
        return ViewSet(
            [Scene3D(title, findings.body.caption, note=WAITING) for title in _POSE_TITLES.values()]
        )
    scenes = [
        bodies[pose].scene(title, bodies[pose].before, *excision_layers(outcome, pose))
        for pose, title in _POSE_TITLES.items()
    ]
    note = (
        f"The source is {outcome.case.breast.pose}; the other poses are simulated, and all are drawn head up."
    )
    if outcome.levelled.tumor_mm() is None:
        return ViewSet(scenes, note=note)
    tumors = np.array([outcome.levelled.tumor_mm(pose) for pose in _POSE_TITLES])
    nipples = np.array([outcome.site.prepared.nipple_mm(pose) for pose in _POSE_TITLES])
    lengths = {
        "Tumor to nipple, straight": tumors - nipples,
        "Tumor from its place on the table": tumors - outcome.levelled.tumor_mm("supine"),
    }
    rows = [
        [name, *(f"{wording.whole(mm)} mm" for mm in np.linalg.norm(each, axis=1))]
        for name, each in lengths.items()
    ]
    note += " A real tumor can lie 30 mm from this: not for locating it at surgery."
    return ViewSet(scenes, [["", "Prone", "Supine", "Standing"], *rows], note)
