"""All the files of one result, written together or not at all."""

from dataclasses import asdict
from typing import Any

from formats.errors import InputError
from formats.progress import Progress, portion, silent
from formats.surfaces import write_surface
from formats.writable import ResultFolder
from planner.case_file import Consultation, save_consultation
from planner.export import write_points, write_summary, write_surfaces
from planner.follow_up import follow_up_summary
from viewer.model.findings import Findings
from viewer.model.view_sets import plan_views as plan_board
from viewer.reports.pages import Report, patient_pages, record_pages, write_pdf, write_picture
from viewer.reports.result_folder import CASE, SUMMARY, result_names


def write_results(
    consultation: Consultation, folder: ResultFolder, progress: Progress = silent
) -> dict[str, Any]:
    """Returns what ``summary.json`` holds. A simulated outcome also gets its range and the patient's page."""
    outcome, follow_up = consultation.current, consultation.follow_up
    assert outcome
    folder.check(result_names(outcome.simulated is not None, follow_up is not None))
    summary = outcome.summary()
    findings = Findings.of(outcome, portion(progress, 0, 0.3)).after("measures")
    if findings.has("simulation"):
        try:
            findings = findings.after("range", progress=portion(progress, 0.3, 0.6))
        except InputError as error:
            summary["warnings"].append(f"There is no range, and so no page for the patient. {error}")
    summary |= _figures(findings)
    summary["follow_up"] = follow_up and follow_up_summary(outcome, follow_up)
    kept = [Findings.of(each).after("measures") for each in consultation.kept]
    report = Report(findings, consultation.label, kept, follow_up)
    progress(0.6, "Writing the results")
    with folder.writing() as scratch:
        write_surfaces(outcome, scratch)
        if follow_up:
            marks = {"SIDE": outcome.case.side, "SHAPE": "follow_up"}
            write_surface(
                scratch / "follow_up.vtp",
                outcome.case.to_source.apply(follow_up.surface.points_mm),
                follow_up.surface.triangles,
                None,
                marks,
            )
        write_points(outcome, scratch / "points.csv")
        save_consultation(consultation, scratch / CASE)
        write_picture(
            report,
            plan_board(findings, "Displacement", follow_up),
            findings.stage.camera(),
            scratch / "views.png",
        )
        write_pdf(record_pages(report), scratch / "report.pdf")
        if findings.range:
            write_pdf(patient_pages(report), scratch / "patient.pdf")
        summary["files"] = sorted(path.name for path in scratch.iterdir())
        write_summary(summary, scratch / SUMMARY)
    return summary


def _figures(findings: Findings) -> dict[str, Any]:
    assert findings.measures
    names = ("milder", "expected", "stronger")
    return {
        "measures": {
            "of": "simulated" if findings.has("simulation") else "predicted",
            **asdict(findings.measures),
        },
        "range": dict(zip(names, map(asdict, findings.range_measures), strict=True))
        if findings.range
        else None,
    }
