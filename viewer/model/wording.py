"""An outcome's numbers in words, for the window and for paper. Clinical lengths are whole millimetres."""

from collections.abc import Sequence
from typing import Any

from meshing.mri import Lesion
from meshing.symmetry import TITLES
from planner.case import Case
from planner.measures import Measures
from planner.outcome import Outcome
from planner.plan import Plan
from planner.variations import MARGIN_MM, POSITION_MM
from simulate.body.site import QUADRANT_NAMES
from viewer.model.findings import Findings

Table = list[list[str]]
"""Rows of cells. The first row is the header."""

MOST_LABEL_LETTERS = 60
RANGE_BASIS = (
    f"The range moves the tumor by {POSITION_MM:g} mm and the margin by "
    f"{MARGIN_MM:g} mm, which is assumed, and "
    "spans the studies of healing. It is no confidence interval, and is apart from the "
    "forest's error against the simulator."
)
SHARE_BASIS = (
    "In one study, 84 % of women were very satisfied when under 10 % was removed, and 37 % above it."
)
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
    "nipple_shift_mm": ("Nipple shift", "mm"),
    "deepest_dent_mm": ("Deepest dent", "mm"),
    "volume_change_ml": ("Volume change", "mL"),
}


def whole(value: float, signed: bool = False) -> str:
    rounded = round(value)
    return (f"{rounded:+}" if signed and rounded else str(rounded)).replace("-", "−")


def when(plan: Plan) -> str:
    months = f"{plan.months:g} month{'s' * (plan.months != 1)}"
    return (
        "just after surgery" if plan.months == 0 else f"at {months}"
    ) + ", with radiotherapy" * plan.radiotherapy


def removed(outcome: Outcome) -> str:
    return f"{whole(outcome.excision.volume_ml)} mL, {outcome.excision.percent:.1f} %"


def source(case: Case) -> str:
    """Such as "Surface scan, upright · breast 412 mL · left and right not verified"."""
    kind = case.kind[0].upper() + case.kind[1:] + f", {case.breast.pose}" * (not case.generic)
    unverified = [] if case.side_verified else ["mirroring not verified"]
    return " · ".join([kind, f"breast {whole(case.breast.volume_ml)} mL", *unverified])


def lesion_titles(tumors: tuple[Lesion, ...]) -> list[str]:
    return [
        f"Tumor {n}: {each.diameter_mm:.0f} mm, {each.volume_ml:.1f} mL" for n, each in enumerate(tumors, 1)
    ]


def spread(findings: Findings, name: str) -> str:
    """Such as "4 to 9", over the milder, expected and stronger outcome."""
    values = sorted((getattr(measures, name) for measures in findings.range_measures), key=abs)
    return " to ".join(dict.fromkeys([whole(values[0]), whole(values[-1])]))


def for_patient(findings: Findings) -> str:
    outcome = findings.outcome
    text = f"About {whole(outcome.excision.percent)} % of your {outcome.case.side} breast would be removed."
    if findings.range_measures:
        text += (
            f" The nipple may move {spread(findings, 'nipple_shift_mm')} mm, "
            f"and the skin may dip {spread(findings, 'deepest_dent_mm')} mm."
        )
    return text + " Your own result may differ."


def change_table(findings: Findings) -> Table:
    rows = [["Change", "Expected", "Range"]]
    for name, (title, unit) in _CHANGES.items():
        expected = f"{whole(getattr(findings.measures, name))} {unit}" if findings.measures else "…"
        rows.append([title, expected, f"{spread(findings, name)} {unit}" if findings.range_measures else "…"])
    return rows


def change_rows(columns: Sequence[Measures | None]) -> Table:
    return [
        [title, *(f"{whole(getattr(measures, name))} {unit}" if measures else "…" for measures in columns)]
        for name, (title, unit) in _CHANGES.items()
    ]


def symmetry_table(measures: Measures) -> Table:
    rows = [["Symmetry", "Before", "After", "Change"]]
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
    return [
        ["", *(f"Plan {number}" for number in range(1, len(kept) + 1))],
        ["Quadrant", *(QUADRANT_NAMES[outcome.quadrant] for outcome in outcomes)],
        ["Removed", *map(removed, outcomes)],
        *change_rows([each.measures for each in kept]),
    ]
