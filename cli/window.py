"""``open`` and ``demo``."""

import argparse
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cli.command import Commands, Reply, add_command, files_read, progress_to_stderr
from cli.options import add_source_options, consultation_from
from cli.plan_options import add_plan_options, has_plan, plan_from
from cli.predict import results_reply
from formats.errors import InputError
from formats.progress import Progress
from formats.writable import check_output
from planner.case_name import is_saved_case
from planner.result_names import SUMMARY, result_names
from viewer.canvas.display import has_display
from viewer.reports.result_folder import result_folder

if TYPE_CHECKING:
    from formats.child import Child
    from viewer.model.opening import Ready, ToImport

_DEMO_FOLDER = Path("breastplan-demo")


def register(commands: Commands) -> None:
    window = add_command(commands, "open", "open the window (also with no command at all)", _open)
    window.add_argument(
        "source", type=Path, nargs="?", help="a scan, an MRI, a saved case or a study's folder"
    )
    add_source_options(window)
    add_plan_options(window)
    window.add_argument(
        "--screenshot", type=Path, metavar="PNG", help="wait for the results, save the window and exit"
    )

    demo = add_command(commands, "demo", "show an example on a generic body", _demo)
    demo.add_argument("--out", type=Path, metavar="DIR", help="write the files of 'predict' instead")


def _open(arguments: argparse.Namespace) -> Reply:
    if arguments.screenshot:
        check_output(arguments.screenshot, files_read(arguments, "screenshot"))
    if not has_display():
        if not arguments.screenshot:
            raise InputError(
                "There is no display to open the window on. Add --screenshot PNG, "
                "or use 'breastplan predict' or 'breastplan demo --out DIR'."
            )
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from viewer.window.app import run_window

    source = arguments.source
    if source is None and has_plan(arguments):
        raise InputError("A plan needs a source. Give a scan, an MRI or a saved case as well.")
    if source and not source.exists():
        raise InputError(f"Cannot open {source}: there is no such file or folder. Check the path.")
    if source and source.is_file():
        run_window(partial(_arrival, arguments), arguments.screenshot, meshes=not is_saved_case(source))
    else:
        run_window(source, arguments.screenshot)
    written = arguments.screenshot and str(arguments.screenshot)
    return Reply({"screenshot": written}, f"Written to {written}" if written else "")


def _arrival(arguments: argparse.Namespace, progress: Progress, mesher: "Child | None") -> "Ready | ToImport":
    """Straight to the case when the options are complete and fit her, and otherwise to the import step."""
    from formats.landmarks import read_landmarks
    from meshing.mri import LabelRoles
    from meshing.orientation import Contradiction
    from planner.case import case_from
    from planner.predicting import predict
    from planner.source import Answers, draft_from, known_answers
    from viewer.model import opening
    from viewer.model.session import Opened

    if is_saved_case(arguments.source):
        saved = consultation_from(arguments)
        if not has_plan(arguments):
            return opening.Ready(Opened.of(saved, progress), arguments.source)
        changed = plan_from(arguments, saved.current.plan if saved.current else None)
        outcome = predict(saved.case, changed, progress=progress)
        return opening.Ready(Opened.of(replace(saved, current=outcome), progress))
    plan = plan_from(arguments) if has_plan(arguments) else None
    source = opening.checked_source(arguments.source, progress)
    inputs = tuple(filter(None, (arguments.source, arguments.landmarks)))
    landmarks = read_landmarks(arguments.landmarks) if arguments.landmarks else None
    roles = LabelRoles.parse(arguments.labels) if arguments.labels else None
    given = Answers(
        arguments.side, arguments.pose, arguments.axes, arguments.units, landmarks, arguments.nipple, roles
    )
    given = replace(given, overrule_anatomy=arguments.overrule_anatomy)
    answers = known_answers(source, given)
    if answers.side and answers.pose and answers.axes and answers.units:
        try:
            case = case_from(draft_from(source, given), progress, mesher)
        except Contradiction:
            if arguments.screenshot:  # No one is there to ask.
                raise
        else:
            return opening.from_case(case, progress, plan, inputs=inputs)
    return opening.to_import(source, answers, progress, plan, inputs)


def _demo(arguments: argparse.Namespace) -> Reply:
    if arguments.out is None and has_display():
        from viewer.model import opening
        from viewer.window import app

        app.run_window(opening.example)
        return Reply({}, "")
    from meshing.isolated import meshing_child

    folder, progress = result_folder(arguments.out or _DEMO_FOLDER), progress_to_stderr()
    folder.check([SUMMARY, *result_names(simulated=True, ranged=True)])
    with meshing_child() as mesher:
        from planner.case import case_from
        from planner.case_file import Consultation
        from planner.generic import DEMO_PLAN, demo_draft
        from planner.predicting import predict, simulate

        case = case_from(demo_draft(), progress, mesher)
    outcome = simulate(predict(case, DEMO_PLAN, progress=progress), progress)
    return results_reply(Consultation(case, outcome, label="Example"), folder)
