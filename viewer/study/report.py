"""A study's tables as CSV, and one HTML page that holds them with the plots."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from formats.result_table import ResultTable
from formats.writable import ResultFolder, holds, written_with
from planner.study import AGAINST, GROUPS, Study
from planner.study_tables import cases_table, explained_forest, tables
from regress.evaluation.folds import patient_folds
from viewer.reports.cohort import add_table
from viewer.reports.html import HtmlPage
from viewer.study import pictures, plots

Drawing = tuple[str, Callable[[Figure], object]]
_TITLE = "Breast shape after surgery: a study on simulated operations"
_TABLES = ("overview", "cases", "settings", "sampling", "timings", "table09-groups")
_FILES = (
    *(f"{name}.csv" for name in _TABLES),
    *(f"table{number:02}.csv" for number in range(5, 16)),
    "scores.json",
    "report.html",
)
_SERIES = {9: "density", 10: "side", 11: "quadrant", 12: "size"}


def write_report(study: Study) -> Path:
    """Into the study's folder. Returns the page's path."""
    found = tables(study)
    with ResultFolder(study.folder, _earlier_report).writing() as scratch:
        for table in (*found, cases_table(study)):
            table.write(scratch / f"{table.name}.csv")
        (scratch / "scores.json").write_text(json.dumps(study.summary(), indent=2) + "\n", encoding="utf-8")
        _page(study, found).write(scratch / "report.html")
    return study.folder / "report.html"


def check_report_folder(folder: Path, inputs: Sequence[Path] = ()) -> None:
    """Refuses now what ``write_report`` would after hours of evaluating."""
    ResultFolder(folder, _earlier_report, inputs).check(_FILES)


def _earlier_report(folder: Path) -> list[str]:
    page = folder / "report.html"
    return written_with(page, _FILES) if holds(page, f"<title>{_TITLE}</title>") else []


def overall_plots(study: Study) -> Iterator[Drawing]:
    """Those of the study as a whole, each with its caption."""
    yield (
        "Error over that of no change, with intervals over patients",
        partial(plots.draw_ratios, study=study),
    )
    if explained_forest(study):
        yield "Importance of the paper's features", partial(plots.draw_importance, study=study)
    if plots.swept_models(study):
        yield "The sampling rate, like Figures 13 and 14", partial(plots.draw_sweep, study=study)


def _drawings(study: Study) -> Iterator[Drawing]:
    yield from overall_plots(study)
    model = study.main_model
    assert model
    yield "Error by distance from the wound", partial(plots.draw_by_wound, study=study, models=study.models)
    for group in GROUPS:
        caption = f"Each case's mean error by {group}, and the group's mean"
        yield caption, partial(plots.draw_by_group, study=study, model=model, group=group)
    for number, varied in _SERIES.items():
        shown = pictures.series(study, varied)
        caption = f"Like Figure {number}: simulated displacement by {varied}. The tumor's place varies too."
        yield caption, partial(pictures.draw_pictures, pictures=shown, label="Displacement (mm)")
    for name in filter(None, dict.fromkeys([explained_forest(study), model])):
        shown = pictures.poor_fair_good(study, name)
        caption = f"Like Figure 16: predictions of {name}, coloured by their error."
        yield caption, partial(pictures.draw_pictures, pictures=shown, label=plots.ERROR_LABEL)


def _page(study: Study, found: list[ResultTable]) -> HtmlPage:
    cohort, page = study.cohort, HtmlPage(_TITLE)
    page.text(
        f"{len(cohort.records)} simulated cases of {len(cohort.patients)} patients, on "
        f"{cohort.settings['shapes_from']} shapes, in {len(patient_folds(cohort.patients))} patient folds. "
        f"Every error is against {AGAINST}. Settings, sampling rate and weights were chosen inside each "
        "fold's training patients. The simulator never answered in a model's place."
    )
    page.text(
        "Scores are means over cases, on the visible skin unless they say whole surface. Published figures "
        "are those of Zolfagharnasab and others (Sensors, 2018), on other breasts and another simulator: "
        "compare ratios, not millimetres."
    )
    for model in study.models:
        for note in study.results[model].details["notes"]:
            page.text(f"{model}: {note}")
    add_table(page, found[0])
    page.heading("Plots")
    for caption, draw in _drawings(study):
        figure = Figure((8.5, 3.2), layout="constrained")
        draw(figure)
        page.figure(figure, caption)
    for table in found[1:]:
        add_table(page, table)
    if cohort.failures:
        rows = [[failure.breast, failure.case, failure.reason] for failure in cohort.failures]
        add_table(page, ResultTable("Cases that could not be simulated", ["breast", "case", "reason"], rows))
    return page
