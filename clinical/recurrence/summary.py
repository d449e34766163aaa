"""A recurrence evaluation or answer in words and tables."""

from typing import Any

from clinical.cohorts import Intake
from clinical.details import DETAILS
from clinical.recurrence.mclernon import PUBLISHED
from clinical.recurrence.model import Prognosis
from clinical.sections import interval, number, patients_section, percent
from formats.result_table import ResultTable

YEARS = (5, 10)


def evaluation_sections(result: dict[str, Any]) -> list[ResultTable]:
    sections = [patients_section(result), _survival(result), _calibration(result)]
    if "protocol" in result:
        sections += [_timing(result), _screening(result)]
    if "per_indicator" in result:
        sections += _objectives(result)
    return sections


def _survival(result: dict[str, Any]) -> ResultTable:
    rows = []
    for name, scores in result["models"].items():
        if "hit_rate" not in scores:
            fit = scores.get("calibration", {})
            observed = [
                number(fit.get("observed_over_expected"), ".2f"),
                interval(fit.get("interval"), ".2f"),
            ]
            concordance = [number(scores["c_index"]), interval(scores["c_index_interval"])]
            rows.append([name, *concordance, *observed, number(scores["published_c_index"])])
    notes = ["Harrell's C over five years. Published: McLernon and others (2023), fitted on Rotterdam."]
    if chosen := result["models"]["default"].get("chosen"):
        notes.append(f"In training, default chose {', '.join(chosen)}.")
    if reference := result["models"].get("mclernon"):
        notes.append(
            f"On its own training women mclernon reaches {reference['c_index_apparent']:.3f} "
            f"(published for Rotterdam: {PUBLISHED['rotterdam']})."
        )
    notes += [f"Skipped {name}: {why}." for name, why in result["skipped"].items()]
    header = ["Model", "Concordance", "95 % interval", "Observed/expected", "95 % interval", "Published"]
    return ResultTable(f"Survival models, scored by {result['design']}", header, rows, notes)


def _calibration(result: dict[str, Any]) -> ResultTable:
    default = result["models"]["default"]
    rows = [
        [str(fit["months"]), str(group["women"]), percent(group["predicted"]), percent(group["observed"])]
        for fit in filter(None, (default["calibration"], default["calibration_10_years"]))
        for group in fit["groups"]
    ]
    header = ["Months", "Women", "Predicted risk", "Observed (Kaplan-Meier)"]
    return ResultTable("Calibration of the default model, in five groups by risk", header, rows)


def _timing(result: dict[str, Any]) -> ResultTable:
    protocol = result["protocol"]
    rows = [
        [
            name,
            number(scores["hit_rate"], ".1%"),
            interval(scores["hit_rate_interval"], ".1%"),
            number(scores["mean_error_months"], ".1f"),
            number(scores["c_index"]),
            " / ".join(f"{early} {late}" for early, late in scores["confusion_60_months"]),
            ", ".join(f"{trees}×{depth}" for trees, depth in scores.get("trees_and_depth", ())),
        ]
        for name, scores in result["models"].items()
        if "hit_rate" in scores
    ]
    notes = [
        f"Fitted on women who relapsed. Hits and errors are over {protocol['relapses_tested']:,} relapses.",
        "At 60 months: women who had relapsed / had not, each as predicted by then and predicted later.",
        "Each search had {particles} × {iterations} evaluations in {trials} trial(s).".format(
            **protocol["budget"]
        ),
        "The paper's optimum, on its own data: {}×{}.".format(*protocol["published_trees_and_depth"]),
    ]
    if protocol["name"] == "paper":
        notes += [
            "The paper's protocol: tuned on the tested women, which flatters the tuned forests.",
            Intake(**protocol["intake"]).describe(),
        ]
    header = [
        "Model",
        "Within 6 months",
        "95 % interval",
        "Mean error",
        "Concordance",
        "At 60 months",
        "Trees×depth",
    ]
    return ResultTable(f"Month of relapse ({protocol['name']} protocol)", header, rows, notes)


def _screening(result: dict[str, Any]) -> ResultTable:
    def row(name: str, kind: str, coefficients: dict[str, float]) -> list[str]:
        return [name, kind, number(coefficients["pearson"], "+.3f"), number(coefficients["spearman"], "+.3f")]

    items, indicators = result["screening"]["items"], result["screening"]["indicators"]
    rows = [
        row(DETAILS[name].label if name in DETAILS else name, "item", each) for name, each in items.items()
    ]
    for name, each in indicators.items():
        rows.append(row(name, "indicator, " + ("kept" if name in result["indicators"] else "dropped"), each))
    title = "Correlation with the month of relapse, in the first split's training women"
    return ResultTable(title, ["Name", "Kind", "Pearson", "Spearman"], rows)


def _objectives(result: dict[str, Any]) -> list[ResultTable]:
    study = result["per_indicator"]
    start, better = study["start"], study["better_on_all"]
    ranking = [
        [
            each["indicator"],
            number(start["errors"][each["indicator"]]),
            number(each["best_error"]),
            f"{each['gain']:.1%}",
        ]
        for each in study["ranking"]
    ]
    solutions = [
        [kind, str(each["trees"]), str(each["depth"]), *map(number, each["errors"].values())]
        for kind, each in [("start", start), *(("better", each) for each in better[:10])]
    ]
    caveat = "A gain shows how much the untuned forest overfits an indicator. Its best error shows its worth."
    count = f"{len(better)} of the front's {len(study['front'])} solutions beat the start on every indicator."
    return [
        ResultTable(
            f"Indicators ranked by gain ({result['objective']})",
            ["Indicator", "Start", "Best", "Gain"],
            ranking,
            [caveat],
        ),
        ResultTable(
            "Solutions of the per-indicator swarm",
            ["", "Trees", "Depth", *start["errors"]],
            solutions,
            [count],
        ),
    ]


def answer_lines(answer: Prognosis) -> list[str]:
    lines = []
    for years in YEARS if answer.curve is not None else ():
        figures = "the cohort was not followed for long enough"
        if estimate := answer.at(years):
            figures = (
                f"{percent(estimate.relapse_free)} ({percent(estimate.low)} to {percent(estimate.high)})"
            )
        lines.append(f"Relapse-free at {years} years: {figures}")
    return lines
