"""Sets of views with their numbers: one for each question that a surgeon asks of a plan."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from meshing.distances import statistics
from meshing.scan import Pose, Surface
from planner.follow_up import FollowUp, follow_up_distances
from viewer.model import wording
from viewer.model.findings import Findings
from viewer.model.wording import Table
from viewer.scenes.colors import ColorScale
from viewer.scenes.excision import excision_layers, tumor_layer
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


def plan_views(findings: Findings, overlay: str = "", follow_up: FollowUp | None = None) -> ViewSet:
    """Pre with the cylinder, predicted, and post: the simulator's result, or her later scan."""
    outcome, body = findings.outcome, findings.body
    after = [
        body.layer(outcome.levelled.predicted),
        *([body.layer(outcome.levelled.simulated)] if outcome.levelled.simulated else []),
    ]
    view_set = ViewSet([], wording.change_table(findings))
    if follow_up:
        view_set, after = _against_scan(findings, follow_up, after[0], painted=bool(overlay))
    elif overlay:
        view_set, after = _overlaid(findings, overlay, after)
    by = _PREDICTORS.get(outcome.predicted_by, " (own model)")
    scenes = [
        body.scene("Before, with excision", body.before, *body.outline, *excision_layers(outcome)),
        body.scene(f"Predicted{by}", after[0]),
        body.scene(
            "Post, her later scan" if follow_up else "Post, simulated",
            *after[1:],
            note=WAITING * (len(after) < 2),
        ),
    ]
    if follow_up:
        scenes[2] = replace(
            scenes[2], caption=side_caption(body.side, *outcome.case.caveats, "standing, as scanned")
        )
    return replace(view_set, scenes=scenes)


def _overlaid(findings: Findings, overlay: str, after: list[Layer]) -> tuple[ViewSet, list[Layer]]:
    known = findings.outcome.point_fields()
    fields = {name: known[f"{name}_mm"] for name in _PAINTED[overlay] if f"{name}_mm" in known}
    note = "Errors are against the simulator, not against real outcomes."
    if not fields:
        return ViewSet([], note="This overlay compares the forest with the simulator, and needs both."), after
    scale = ColorScale.covering(OVERLAYS[overlay], *fields.values())
    painted = [
        findings.body.painted(layer, fields[name], scale)
        for layer, name in zip(after, _PAINTED[overlay], strict=False)
    ]
    table = wording.distance_table({name: statistics(values) for name, values in fields.items()})
    return ViewSet([], table, note * (overlay != "displacement"), scale), painted


def _against_scan(
    findings: Findings, follow_up: FollowUp, predicted: Layer, painted: bool
) -> tuple[ViewSet, list[Layer]]:
    distances = follow_up_distances(findings.outcome, follow_up)
    table = wording.distance_table({name: statistics(values) for name, values in distances.items()})
    note = f"Aligned on {follow_up.aligned_on}, with a residual of {follow_up.residual_mm:.1f} mm (RMS)."
    scale = None
    if painted:
        scale = ColorScale.covering("Distance to her later scan", distances["predicted_to_follow_up"])
        predicted = findings.body.painted(predicted, distances["predicted_to_follow_up"], scale)
    later = Layer(follow_up.surface.points_mm, follow_up.surface.triangles, one_sided=True)
    return ViewSet([], table, note, scale), [predicted, later]


def before_and_after(findings: Findings) -> list[Scene3D]:
    body, outcome = findings.body, findings.outcome
    title = f"After, {wording.when(outcome.plan)}" + " (first estimate)" * (not findings.has("simulation"))
    return [body.scene("Before", body.before), body.scene(title, body.layer(outcome.levelled.after))]


def fading(findings: Findings, share: float) -> Scene3D:
    """The shape ``share`` of the way from before to after."""
    before, after = before_and_after(findings)
    if share in (0, 1):
        return after if share else before
    pre, healed = findings.outcome.levelled.pre, findings.outcome.levelled.after
    between = Surface(pre.points_mm + share * (healed.points_mm - pre.points_mm), pre.triangles)
    return findings.body.scene("Fading from before to after", findings.body.layer(between))


def range_views(findings: Findings) -> ViewSet:
    body, titles = findings.body, ("Milder", "Expected", "Stronger")
    if not findings.has("range"):
        return ViewSet([body.scene(title, note=WAITING) for title in titles], note=wording.RANGE_BASIS)
    milder, stronger = findings.outcome.levelled.ends_of_range
    skins = milder.after, findings.outcome.levelled.after, stronger.after
    scenes = [
        body.scene(f"{title} change", body.layer(skin)) for title, skin in zip(titles, skins, strict=True)
    ]
    return ViewSet(
        scenes, [["", *titles], *wording.change_rows(findings.range_measures)], wording.RANGE_BASIS
    )


def symmetry_views(findings: Findings) -> ViewSet:
    if not (measures := findings.measures):
        return ViewSet(before_and_after(findings), note=WAITING)
    table = wording.symmetry_table(measures)
    note = wording.symmetry_left_out(measures) or (
        "In brackets: the relative form. For scale, untreated breasts already differ by about 6 mm."
    )
    return ViewSet(before_and_after(findings), table if len(table) > 1 else [], note)


def compare_views(kept: Sequence[Findings]) -> ViewSet:
    scenes = []
    for number, each in enumerate(kept, 1):
        plan = each.outcome.plan
        scene = each.body.scene(f"Plan {number}", each.body.layer(each.outcome.levelled.after))
        words = f"{plan.describe()}; density {plan.density}; {wording.when(plan)}"
        scenes.append(replace(scene, caption=f"{scene.caption}\n{words[0].upper()}{words[1:]}"))
    return ViewSet(scenes, wording.plans_table(kept), title="Plans compared")


def map_views(findings: Findings) -> ViewSet:
    body, outcome = findings.body, findings.outcome
    title = f"Removing {wording.removed(outcome)} at each position"
    note = (
        "The colour at a spot is how far the skin would move on average, by "
        "the forest, if the tumor lay under it."
    )
    if outcome.predicted_by == "simulator":
        note += " This case is outside the forest's range, so the map is a rough guide only."
    if findings.map_mm is None:
        return ViewSet([body.scene(title, body.before, note="Trying other positions…")], note=note)
    scale = ColorScale.covering("Mean change of the breast's shape", findings.map_mm)
    scale = replace(scale, low=min(float(np.floor(findings.map_mm.min())), scale.high / 2))
    painted = body.painted(body.before, findings.map_mm, scale)
    return ViewSet([body.scene(title, painted, tumor_layer(outcome))], note=note, scale=scale)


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
    note = (
        f"The source is {outcome.case.breast.pose}; the other poses are "
        "simulated, and all are drawn head up. "
        "A real tumor can lie 30 mm from this: not for locating it at surgery."
    )
    return ViewSet(scenes, [["", "Prone", "Supine", "Standing"], *rows], note)
