"""The patient's page, the fuller record, and a picture of any views. The caller makes the save atomic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import pypdfium2

from planner.follow_up import FollowUp
from planner.outcome import DISCLAIMER, LEFT_OUT
from viewer.model import tables, view_sets, wording
from viewer.model.findings import Findings
from viewer.reports.sheet import QUIET, Sheet
from viewer.scenes.camera import Camera
from viewer.scenes.scene import side_caption

_FOOTNOTE = f"breastplan · {DISCLAIMER}"
_PICTURE_DPI = 140
_MODELS = {
    "default": "The shipped forest, fitted to simulated operations on generated shapes",
    "paper": "The paper's three forests, fitted to simulated operations on generated shapes",
    "simulator": "The simulator itself",
}


@dataclass(frozen=True)
class Report:
    """All that goes on paper. Of the patient it holds only her shape and the label that the user typed."""

    findings: Findings
    label: str = ""
    kept: Sequence[Findings] = ()
    follow_up: FollowUp | None = None


def patient_pages(report: Report) -> bytes:
    findings = report.findings
    case, camera = findings.outcome.case, findings.body.camera()
    sheet = Sheet(_subject(replace(report, kept=())), _FOOTNOTE)
    is_flat = findings.outcome.plan.operation == "mastectomy"
    sheet.section(f"How your {'chest' if is_flat else 'breast'} may look after surgery")
    sheet.paragraph(wording.for_patient(findings), 11, after=3)
    sheet.views(view_sets.before_and_after(findings), camera, 63, 9.5)
    sheet.heading("It could be milder or stronger", 12)
    sheet.paragraph("Everyone heals differently. These pictures show a range, close up.", 10, after=2)
    sheet.views(view_sets.range_views(findings).scenes, findings.body.camera(True), 48)
    sheet.heading("What these pictures cannot tell you", 12)
    lines = [
        "They are a computer simulation. They have not been checked against real operations.",
        *["They show a generic body, not a scan of you."] * case.generic,
        *["They are made from a scan of you lying down, so your shape may look unfamiliar."]
        * (case.breast.pose != "upright"),
        f"Lines mark roughly where scars would lie. The pictures leave out {LEFT_OUT}.",
        *["The effect of radiotherapy is a rough estimate."] * findings.outcome.plan.radiotherapy,
        "Removing all of the cancer comes first. Your surgeon may need to take more than is planned here.",
    ]
    for line in lines:
        sheet.paragraph(line, 9.5, after=1)
    return sheet.finished()


def record_pages(report: Report) -> bytes:
    findings, camera = report.findings, report.findings.body.camera()
    sheet = Sheet(_subject(report), _FOOTNOTE)
    sheet.section("Simulation record")
    sheet.rows(_inputs(findings), first=0.2, header=False)
    view_set = view_sets.printed_plan_views(findings)
    sheet.views(_unwaiting(view_set).scenes, camera, 44)
    sheet.legend(view_set.scale)
    sheet.rows([row if findings.has("range") else row[:2] for row in tables.change_table(findings)])
    if findings.measures:
        symmetry = view_sets.symmetry_views(findings)
        sheet.rows(symmetry.table)
        sheet.paragraph(symmetry.note, 7.5, QUIET)
    sheet.heading("Limits")
    for line in (f"Left out: {LEFT_OUT}.", *findings.outcome.warnings):
        sheet.paragraph(line, 8, after=0.6)

    sheet.section("Range and model")
    if findings.has("range"):
        _add_views(sheet, view_sets.range_views(findings), camera)
    else:
        sheet.paragraph(
            "This is one prediction, and real outcomes vary. Run the simulator (--simulate) for a range."
        )
    sheet.heading("Model")
    predicted_by = findings.outcome.predicted_by
    # A model's file name is part of a path, and could name anything.
    model = _MODELS.get(predicted_by, "A model of the user's own")
    sheet.paragraph(
        f"Predicted by: {model}. Simulator version {findings.outcome.case.simulator_version}, "
        "a finite-element model of healing."
    )
    sheet.rows(tables.distance_table(findings.outcome.summary()["distances"]))
    sheet.paragraph(
        "Every error here is measured against the simulator, not against real surgical outcomes.", 7.5, QUIET
    )
    if findings.outcome.plan.operation == "lumpectomy":
        sheet.paragraph(f"{wording.SHARE_BASIS} (PMID 14648728)", 7.5, QUIET)
    if report.kept or report.follow_up:
        sheet.section("Other plans and follow-up")
    if report.kept:
        _add_views(sheet, view_sets.compare_views(report.kept), camera, first=0.2)
    if report.follow_up:
        sheet.heading("Follow-up", room=75)
        _add_views(sheet, view_sets.plan_views(findings, "global", report.follow_up), camera)
    return sheet.finished()


def write_pdf(pages: bytes, path: Path) -> None:
    path.write_bytes(pages)


def write_picture(report: Report, view_set: view_sets.ViewSet, camera: Camera, path: Path) -> None:
    """A PNG of the views, with their scale and numbers: the filled part of one long page."""
    outcome, sheet = report.findings.outcome, Sheet(_subject(report), "", (280, 1000), 8)
    title = view_set.title or f"{outcome.plan.describe()}; removes {wording.removed(outcome)}"
    sheet.section(title[0].upper() + title[1:], 11)
    _add_views(sheet, _unwaiting(view_set), camera, height=76, first=0.3)
    empty_points = (sheet.h - sheet.y - 3) * sheet.k
    with pypdfium2.PdfDocument(sheet.finished()) as pdf:
        pdf[0].render(_PICTURE_DPI / 72, crop=(0, empty_points, 0, 0)).to_pil().save(path, "PNG")


def _unwaiting(view_set: view_sets.ViewSet) -> view_sets.ViewSet:
    """On paper nothing is still to come."""
    return replace(
        view_set,
        scenes=[replace(scene, note="Not simulated") if scene.note else scene for scene in view_set.scenes],
    )


def _add_views(
    sheet: Sheet, view_set: view_sets.ViewSet, camera: Camera, height: float = 44, first: float = 0.46
) -> None:
    sheet.views(view_set.scenes, camera, height)
    sheet.legend(view_set.scale)
    sheet.rows(view_set.table, first)
    sheet.paragraph(view_set.note, 7.5, QUIET)


def _subject(report: Report) -> str:
    """The label comes last, where one that reads from right to left cannot turn the date around."""
    case, shown = report.findings.outcome.case, (report.findings, *report.kept)
    caveats = (*case.caveats, *["illustration"] * any(each.outcome.is_illustration for each in shown))
    label = " ".join(report.label.split())[: wording.MOST_LABEL_LETTERS]
    caption = side_caption(case.side, *caveats, date.today().isoformat(), *filter(None, [label]))
    return caption.replace(case.side.upper(), f"{case.side.upper()} breast", 1)


def _inputs(findings: Findings) -> tables.Table:
    outcome, plan = findings.outcome, findings.outcome.plan
    tumor = plan.describe().removesuffix(plan.describe_operation()).removesuffix("; ")
    return [
        ["Source", wording.source(outcome.case)],
        *[["Plan", tumor]] * bool(tumor),
        *tables.operation_rows(outcome),
        ["Breast density", plan.density],
        ["Shown", wording.when(plan) + ", without radiotherapy" * (not plan.radiotherapy)],
    ]
