"""``poses``."""

import argparse
from pathlib import Path

from cli.command import Commands, Reply, add_command, files_read, progress_to_stderr
from cli.options import add_source_options, consultation_from, mesher_for
from cli.plan_options import add_plan_options, check_plan, plan_from


def register(commands: Commands) -> None:
    parser = add_command(commands, "poses", "write her breast prone, supine and standing", _poses)
    parser.add_argument("source", type=Path, help="a scan, a segmented MRI, a generic body or a saved case")
    add_source_options(parser)
    add_plan_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")


def _poses(arguments: argparse.Namespace) -> Reply:
    with mesher_for(arguments.source) as mesher:
        from planner.plan import Plan
        from planner.poses import FILES, poses, poses_folder

        folder = poses_folder(arguments.out, files_read(arguments))
        folder.check(FILES)
        check_plan(arguments)
        consultation = consultation_from(arguments, mesher)
    case, saved = consultation.case, consultation.current
    plan = plan_from(arguments, saved.plan if saved else None, case.proposed_density)
    found = poses(case, plan.density if plan == Plan(plan.density) else plan, progress_to_stderr())
    found.write(folder)
    summary = found.summary()
    lines = [f"Patient's {case.side.upper()} breast ({case.kind}), in LPS mm"]
    for pose, figures in summary.items():
        words = "nipple at {:.0f}, {:.0f}, {:.0f}".format(*figures["nipple_mm"])
        if "tumor_mm" in figures:
            words += f"; tumor {figures['tumor_to_wall_mm']:.0f} mm from the wall"
            words += f"; specimen {figures['specimen_length_mm']:.0f} mm long"
        lines.append(f"  {pose}{' (simulated)' * figures['simulated']}: {words}")
    notes = [*case.warnings, "A simulated pose cannot locate a tumor for surgery."]
    return Reply(
        summary, "\n".join([*lines, *(f"Note: {note}" for note in notes), f"Written to {folder.path}"])
    )
