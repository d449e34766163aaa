"""All the files of one result, written together or not at all."""

from dataclasses import replace
from typing import Any

from formats.progress import Progress, portion, silent
from formats.surfaces import write_surface
from formats.writable import ResultFolder
from planner.case_file import Consultation, save_consultation
from planner.export import write_incisions, write_points, write_summary, write_surfaces
from planner.result_names import CASE, SUMMARY, result_names
from viewer.model.findings import Findings
from viewer.model.view_sets import printed_plan_views
from viewer.reports.pages import Report, patient_pages, record_pages, write_pdf, write_picture


def write_results(
    consultation: Consultation, folder: ResultFolder, progress: Progress = silent
) -> dict[str, Any]:
    """Returns what ``summary.json`` holds. A simulated outcome also gets its range and the patient's page."""
    assert consultation.current
    follow_up, simulated = consultation.follow_up, consultation.current.simulated is not None
    extras = follow_up is not None, len(consultation.current.changes) > 1
    folder.check([SUMMARY, *result_names(simulated, simulated, *extras)])
    outcome = consultation.current.completed(portion(progress, 0, 0.3))
    consultation = replace(consultation, current=outcome)
    findings = Findings.of(outcome, portion(progress, 0.3, 0.6)).after("measures")
    findings = findings.after("range") if outcome.levelled.range else findings
    summary = consultation.summary()
    kept = [Findings.of(each).after("measures") for each in consultation.kept]
    report = Report(findings, consultation.label, kept, follow_up)
    progress(0.6, "Writing the results")
    with folder.writing() as scratch:
        write_surfaces(outcome, scratch)
        write_incisions(outcome, scratch)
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
            printed_plan_views(findings, follow_up),
            findings.body.camera(),
            scratch / "views.png",
        )
        write_pdf(record_pages(report), scratch / "report.pdf")
        if findings.has("range"):
            write_pdf(patient_pages(report), scratch / "patient.pdf")
        write_summary(summary, scratch / SUMMARY)
    return summary
