"""The patient's page, the fuller record, and a picture of any board. The caller makes the save atomic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.transforms import Bbox

from planner.follow_up import FollowUp
from planner.outcome import DISCLAIMER, LEFT_OUT
from simulate.operation import SIMULATOR_VERSION
from simulate.site import QUADRANT_NAMES
from viewer import wording
from viewer.findings import Findings
from viewer.reports.fonts import printable
from viewer.reports.sheet import A4_MM, ACCENT, QUIET, Sheet
from viewer.scenes import boards
from viewer.scenes.camera import Camera
from viewer.scenes.scene import side_caption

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


def patient_pages(report: Report) -> list[Sheet]:
    findings = report.findings
    case, camera = findings.outcome.case, findings.stage.camera()
    sheet = _page(report, "How your breast may look after surgery")
    sheet.text(wording.for_patient(findings), 11, after=3)
    sheet.views(boards.before_and_after(findings), camera, 72, 9.5)
    sheet.heading("It could be milder or stronger", 12)
    sheet.text("Everyone heals differently. These pictures show a range, close up.", 10, after=2)
    sheet.views(boards.range_board(findings).scenes, findings.stage.camera(True), 56)
    sheet.heading("What these pictures cannot tell you", 12)
    lines = [
        "They are a computer simulation. They have not been checked against real operations.",
        *["They show a generic body, not a scan of you."] * case.generic,
        *["They are made from a scan of you lying down, so your shape may look unfamiliar."]
        * (case.breast.pose != "upright"),
        f"They leave out {LEFT_OUT}.",
        *["The effect of radiotherapy is a rough estimate."] * findings.outcome.plan.radiotherapy,
        "Removing all of the cancer comes first. Your surgeon may need to take more than is planned here.",
    ]
    for line in lines:
        sheet.text(line, 9.5, after=1)
    return [sheet]


def record_pages(report: Report) -> list[Sheet]:
    findings, camera = report.findings, report.findings.stage.camera()
    first = _page(report, "Simulation record")
    first.table(_inputs(findings), first=0.2, header=False)
    board = boards.plan_board(findings, "Displacement")
    first.views(_unwaiting(board).scenes, camera, 44)
    first.legend(board.scale)
    first.table(
        wording.change_table(findings)
        if findings.range
        else [row[:2] for row in wording.change_table(findings)]
    )
    if findings.measures:
        symmetry = boards.symmetry_board(findings)
        first.table(symmetry.table)
        first.text(symmetry.note, 7.5, QUIET)
    first.heading("Limits")
    for line in (f"Left out: {LEFT_OUT}.", *findings.outcome.warnings):
        first.text(line, 8, after=0.6)

    second = _page(report, "Range and model")
    if findings.range:
        _add_board(second, boards.range_board(findings), camera)
    else:
        second.text(
            "This is one prediction, and real outcomes vary. Run the simulator (--simulate) for a range."
        )
    second.heading("Model")
    predicted_by = findings.outcome.predicted_by
    # A model's file name is part of a path, and could name anything.
    model = _MODELS.get(predicted_by, "A model of the user's own")
    second.text(
        f"Predicted by: {model}. Simulator version {SIMULATOR_VERSION}, a finite-element model of healing."
    )
    second.table(wording.distance_table(findings.outcome.summary()["distances"]))
    second.text(
        "Every error here is measured against the simulator, not against real surgical outcomes.", 7.5, QUIET
    )
    second.text(f"{wording.SHARE_BASIS} (PMID 14648728)", 7.5, QUIET)
    pages = [first, second]
    if report.kept or report.follow_up:
        pages.append(_page(report, "Other plans and follow-up"))
    if report.kept:
        _add_board(pages[-1], boards.compare_board(report.kept), camera, first=0.2)
    if report.follow_up:
        pages[-1].heading("Follow-up")
        _add_board(pages[-1], boards.plan_board(findings, "Global distance", report.follow_up), camera)
    return pages


def write_pdf(pages: Sequence[Sheet], path: Path) -> None:
    with PdfPages(path, metadata={"Creator": "breastplan"}) as pdf:
        for number, sheet in enumerate(pages, 1):
            if len(pages) > 1:
                sheet.write(
                    sheet.left + sheet.width,
                    A4_MM[1] - 14,
                    f"{number} of {len(pages)}",
                    7.5,
                    QUIET,
                    ha="right",
                )
            pdf.savefig(sheet.figure)


def write_picture(report: Report, board: boards.Board, camera: Camera, path: Path) -> None:
    """A PNG of the board's views, with its scale and numbers."""
    outcome, sheet = report.findings.outcome, Sheet((280, 220), 8)
    _head(sheet, report, board.title or f"{outcome.plan.describe()}; removes {wording.removed(outcome)}", 11)
    _add_board(sheet, _unwaiting(board), camera, height=76, first=0.3)
    filled_in = np.array([[0, sheet.size_mm[1] - sheet.y - 3], sheet.size_mm]) / 25.4
    sheet.figure.savefig(path, format="png", dpi=140, bbox_inches=Bbox(filled_in))


def _unwaiting(board: boards.Board) -> boards.Board:
    """On paper nothing is still to come."""
    return replace(
        board,
        scenes=[replace(scene, note="Not simulated") if scene.note else scene for scene in board.scenes],
    )


def _add_board(
    sheet: Sheet, board: boards.Board, camera: Camera, height: float = 44, first: float = 0.46
) -> None:
    sheet.views(board.scenes, camera, height)
    sheet.legend(board.scale)
    sheet.table(board.table, first)
    sheet.text(board.note, 7.5, QUIET)


def _page(report: Report, title: str) -> Sheet:
    sheet = Sheet()
    _head(sheet, report, title, 16)
    sheet.rule(A4_MM[1] - 16)
    sheet.write(sheet.left, A4_MM[1] - 14, f"breastplan · {DISCLAIMER}", 7.5, QUIET)
    return sheet


def _head(sheet: Sheet, report: Report, title: str, size: float) -> None:
    case = report.findings.outcome.case
    sheet.text(title[0].upper() + title[1:], size, bold=True, after=0.5)
    label = " ".join(report.label.split())[: wording.MOST_LABEL_LETTERS]
    details = [*filter(None, [label]), date.today().isoformat()]
    sheet.text(
        side_caption(case.side, case.generic, *details).replace(
            case.side.upper(), f"{case.side.upper()} breast", 1
        ),
        9.5 if len(printable(label)[0]) <= wording.MOST_LABEL_LETTERS else 7,
        ACCENT,
        True,
    )
    sheet.rule(sheet.y)
    sheet.y += 3.5


def _inputs(findings: Findings) -> wording.Table:
    outcome, plan = findings.outcome, findings.outcome.plan
    return [
        ["Source", wording.source(outcome.case)],
        ["Plan", plan.describe()],
        ["Quadrant", f"{QUADRANT_NAMES[outcome.quadrant]} ({outcome.quadrant})"],
        [
            "Removed",
            f"{wording.removed(outcome)} of the breast, "
            f"as a cylinder {wording.whole(2 * outcome.excision.radius_mm)} mm wide",
        ],
        ["Breast density", plan.density],
        ["Shown", wording.when(plan) + ", without radiotherapy" * (not plan.radiotherapy)],
    ]
