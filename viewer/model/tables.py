"""An outcome's numbers as tables, for the window and for paper. Clinical lengths are whole millimetres."""

from collections.abc import Sequence
from typing import Any

from meshing.scan import other_side
from meshing.symmetry import TITLES
from planner.measures import Measures
from planner.outcome import Outcome
from planner.plan import OPERATION_TITLES, Plan, hour_in_words
from viewer.model import wording
from viewer.model.findings import Findings
from viewer.model.wording import whole

Table = list[list[str]]
"""Rows of cells. The first row is the header."""

DISTANCE_TITLES = {
    "predicted_displacement": "Displacement, predicted",
    "simulated_displacement": "Displacement, simulated",
    "p2p": "Point to point, predicted against simulated",
    "global_predicted_to_simulated": "Global, predicted to simulated",
    "global_simulated_to_predicted": "Global, simulated to predicted",
    "predicted_to_follow_up": "Global, predicted to her later scan",
    "follow_up_to_predicted": "Global, her later scan to predicted",
    "pre_to_follow_up": "Global, before to her later scan",
    "follow_up_to_pre": "Global, her later scan to before",
}
_CHANGES = {
    "hollow_mm": ("Hollow", "mm"),
    "turned_cm2": ("Turned area", "cm²"),
    "deepest_dent_mm": ("Deepest dent", "mm"),
    "nipple_shift_mm": ("Nipple shift", "mm"),
    "volume_change_ml": ("Volume change", "mL"),
}
_OF_CONTOUR = ("hollow_mm", "turned_cm2", "deepest_dent_mm")


def operation_rows(outcome: Outcome) -> Table:
    """What is done, where, and what goes and comes. It has no header."""
    excision, other = outcome.excision, outcome.changes.get(other_side(outcome.case.side))
    place = outcome.place_in_words
    if outcome.address and place and place != "central" and not outcome.plan.quadrant:
        hour = hour_in_words(round(2 * outcome.address[0]) / 2)
        place += f", {hour}" * (hour != place and outcome.plan.clock_hour is None)
        place += f", {whole(outcome.address[1])} mm from the nipple"
    rows = {
        "Operation": outcome.plan.describe_operation(),
        "Tumor": place,
        "Removed": f"{wording.removed(outcome)}: {excision.describe()}",
        "Added": wording.added(outcome),
        "Other breast": other and wording.matched(outcome),
        "Specimen": wording.specimen_ratio(outcome, with_sources=True),
    }
    return [[title, words] for title, words in rows.items() if words]


def change_table(findings: Findings) -> Table:
    plan, rows = findings.outcome.plan, [["Change", "Expected", "Range"]]
    for name in _changes_of(plan):
        title, unit = _CHANGES[name]
        spread = f"{wording.spread(findings, name)} {unit}" if findings.range_measures else "…"
        rows.append([title, _cell(name, findings.measures, plan), spread])
    return rows


def change_rows(columns: Sequence[Measures | None], plans: Sequence[Plan]) -> Table:
    """A column for each of the measures, under its own plan."""
    return [
        [title, *(_cell(name, measures, plan) for measures, plan in zip(columns, plans, strict=True))]
        for name, (title, _) in _CHANGES.items()
        if any(name in _changes_of(plan) for plan in plans)
    ]


def _changes_of(plan: Plan) -> list[str]:
    left_out = (*_OF_CONTOUR * (not wording.keeps_contour(plan)), *["nipple_shift_mm"] * plan.removes_nipple)
    return [name for name in _CHANGES if name not in left_out]


def _cell(name: str, measures: Measures | None, plan: Plan) -> str:
    if name not in _changes_of(plan):
        return "removed" if name == "nipple_shift_mm" else "–"
    return f"{wording.figure(name, getattr(measures, name))} {_CHANGES[name][1]}" if measures else "…"


def symmetry_table(measures: Measures, plan: Plan) -> Table:
    """The hollow and the turned area lead, since good symmetry would otherwise hide them."""
    rows = [["Shape and symmetry", "Before", "After", "Change"]]
    if wording.keeps_contour(plan):
        rows += [[_CHANGES[name][0], "", "", _cell(name, measures, plan)] for name in _OF_CONTOUR[:2]]
    for name, title in TITLES.items():
        if (
            name.endswith("_relative")
            or name not in measures.before.values
            or name not in measures.after.values
        ):
            continue
        factor, unit = (1, "mm") if name.endswith("_mm") else (100, "%")
        # The change is that of the rounded figures, so that each row adds up.
        pair = [round(factor * each.values[name]) for each in (measures.before, measures.after)]
        cells = [f"{whole(value)} {unit}" for value in pair]
        relative = name.replace("_mm", "_relative")
        for column, each in enumerate((measures.before, measures.after)):
            if relative != name and relative in each.values:
                cells[column] += f" ({whole(100 * each.values[relative])} %)"
        rows.append([title, *cells, f"{whole(pair[1] - pair[0], True)} {unit.replace('%', 'points')}"])
    return rows


def symmetry_left_out(measures: Measures) -> str:
    """A relative form is named only where its plain form is there."""
    left_out = measures.after.left_out
    named = [
        name
        for name in left_out
        if not (name.endswith("_relative") and name.replace("_relative", "_mm") in left_out)
    ]
    return "\n".join(f"{TITLES[name]} is left out. {left_out[name]}" for name in named)


def distance_table(distances: dict[str, Any]) -> Table:
    """From the statistics that ``summary.json`` holds."""
    return [["Distance (mm)", "Mean", "SD", "Max"]] + [
        [DISTANCE_TITLES[name], *(f"{figures[key]:.2f}" for key in ("mean_mm", "sd_mm", "max_mm"))]
        for name, figures in distances.items()
        if name in DISTANCE_TITLES
    ]


def plans_table(kept: Sequence[Findings]) -> Table:
    outcomes = [each.outcome for each in kept]
    added = ["Added", *(f"{whole(each.excision.added_ml)} mL" for each in outcomes)]
    return [
        ["", *(f"Plan {number}" for number in range(1, len(kept) + 1))],
        ["Operation", *(OPERATION_TITLES[each.plan.operation] for each in outcomes)],
        ["Tumor", *(each.place_in_words or "–" for each in outcomes)],
        ["Removed", *map(wording.removed, outcomes)],
        *[added] * any(each.excision.added_ml for each in outcomes),
        *change_rows([each.measures for each in kept], [each.plan for each in outcomes]),
    ]
