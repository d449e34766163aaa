"""``predict``, ``mesh`` and ``body``."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cli.command import Commands, Reply, add_command, files_read, progress_to_stderr
from cli.options import add_source_options, consultation_from, mesher_for, number
from cli.plan_options import add_plan_options, check_plan, plan_from
from formats.errors import InputError
from formats.writable import ResultFolder, check_output
from planner.result_names import SUMMARY, result_names
from viewer.reports.result_folder import result_folder

if TYPE_CHECKING:
    from planner.case_file import Consultation
    from planner.outcome import Outcome


def register(commands: Commands) -> None:
    predict = add_command(
        commands, "predict", "predict the healed shape, and write surfaces and a report", _predict
    )
    predict.add_argument("source", type=Path, help="a scan, a segmented MRI, a generic body or a saved case")
    add_source_options(predict)
    add_plan_options(predict)
    predict.add_argument("--model", metavar="default|paper|FILE", help="the forest that predicts")
    predict.add_argument("--simulate", action="store_true", help="also run the simulator, and compare")
    predict.add_argument("--follow-up", type=Path, metavar="FILE", help="a later standing scan of her chest")
    predict.add_argument(
        "--follow-up-axes", metavar="AXES", help="its axes (default: LPS, RAS or LSA, by fit)"
    )
    predict.add_argument("--follow-up-units", type=str.lower, choices=["mm", "cm", "m", "in"])
    predict.add_argument("--label", help="a case label for the report")
    predict.add_argument("--out", type=Path, required=True, metavar="DIR")

    mesh = add_command(commands, "mesh", "write a breast's tetrahedra, in the scanned pose", _mesh)
    mesh.add_argument("source", type=Path)
    add_source_options(mesh)
    mesh.add_argument("--out", type=Path, required=True, metavar="FILE.vtu")

    body = add_command(commands, "body", "make a generic body from a volume or tape measurements", _body)
    basis = body.add_mutually_exclusive_group(required=True)
    basis.add_argument("--volume", type=number, metavar="ML", help="of each breast, 150 to 2000")
    basis.add_argument("--measurements", type=Path, metavar="FILE", help="JSON, CSV or typed lines")
    body.add_argument("--out", type=Path, required=True, metavar="FILE.vtp")


def _check(arguments: argparse.Namespace) -> None:
    """What can be refused before the slow meshing."""
    from regress.models import load_model

    check_plan(arguments)
    load_model(arguments.model or "default")
    if not arguments.follow_up and (arguments.follow_up_axes or arguments.follow_up_units):
        raise InputError("The follow-up's axes and units need its scan. Add --follow-up FILE.")
    if arguments.follow_up and not arguments.follow_up.is_file():
        raise InputError(f"Cannot open {arguments.follow_up}: there is no such file. Check the path.")


def _predict(arguments: argparse.Namespace) -> Reply:
    folder = result_folder(arguments.out, files_read(arguments))
    matched = arguments.other_breast == "match"
    simulated = arguments.simulate or matched or arguments.operation not in (None, "lumpectomy")
    folder.check([SUMMARY, *result_names(simulated, simulated, bool(arguments.follow_up), matched)])
    with mesher_for(arguments.source) as mesher:
        from planner.follow_up import load_follow_up
        from planner.predicting import predict, simulate
        from regress.models import SHIPPED
        from simulate.operation import SIMULATOR_VERSION

        _check(arguments)
        consultation = consultation_from(arguments, mesher)
    progress = progress_to_stderr()
    outcome = consultation.current
    plan = plan_from(arguments, outcome.plan if outcome else None, consultation.case.proposed_density)
    if outcome is None or plan != outcome.plan or arguments.model:
        model = arguments.model or (outcome.predicted_by if outcome else "default")
        if not arguments.model and model not in (*SHIPPED, "simulator"):
            raise InputError(f"The case was predicted by {model}. Name that file, or default, with --model.")
        outcome = predict(consultation.case, plan, "default" if model == "simulator" else model, progress)
    if arguments.simulate and outcome.case.simulator_version == SIMULATOR_VERSION:
        outcome = simulate(outcome, progress)
    if arguments.follow_up:
        frame = arguments.follow_up_axes, arguments.follow_up_units
        later = load_follow_up(outcome, arguments.follow_up, *frame, progress, likely_axes=arguments.axes)
        consultation = replace(consultation, follow_up=later)
    consultation = replace(consultation, current=outcome, label=arguments.label or consultation.label)
    return results_reply(consultation, folder)


def results_reply(consultation: "Consultation", folder: ResultFolder) -> Reply:
    from viewer.reports.results import write_results

    assert consultation.current
    summary = write_results(consultation, folder, progress_to_stderr())
    lines = [_heading(summary), *_operation_lines(consultation.current), *_figure_lines(summary)]
    return Reply(summary, "\n".join([*lines, f"Written to {folder.path}"]))


def _heading(facts: dict[str, Any]) -> str:
    return f"Patient's {facts['side'].upper()} breast ({facts['source']}), {facts['breast_volume_ml']:.0f} mL"


def _operation_lines(outcome: "Outcome") -> list[str]:
    from viewer.model import tables

    changes = tables.change_rows([outcome.measures], [outcome.plan])
    return [f"{title}: {words}" for title, words in (*tables.operation_rows(outcome), *changes)]


def _figure_lines(summary: dict[str, Any]) -> list[str]:
    distances = summary["distances"]
    titles = {
        "predicted_displacement": f"Skin displacement, predicted by {summary['predicted_by']}",
        "simulated_displacement": "Skin displacement, simulated",
        "p2p": "Predicted against simulated, point to point",
    }
    lines = [
        "{}: mean {mean_mm:.2f}, SD {sd_mm:.2f}, max {max_mm:.2f} mm".format(title, **distances[name])
        for name, title in titles.items()
        if name in distances
    ]
    if later := summary["follow_up"]:
        lines.append(
            "Follow-up aligned on {aligned_on}: residual {alignment_residual_mm:.2f} mm".format(**later)
        )
        lines += [
            "  {}: mean {mean_mm:.2f}, SD {sd_mm:.2f}, max {max_mm:.2f} mm".format(
                name.replace("_", " "), **figures
            )
            for name, figures in later["distances"].items()
        ]
    if len(summary["lesions"]) > 1:
        lines += [
            "--lesion {number}: {diameter_mm:.0f} mm, {volume_ml:.1f} mL".format(**t)
            for t in summary["lesions"]
        ]
    return [*lines, *(f"Note: {warning}" for warning in summary["warnings"]), summary["disclaimer"]]


def _mesh(arguments: argparse.Namespace) -> Reply:
    from formats.atomic import atomic_file

    check_output(arguments.out, files_read(arguments))
    with mesher_for(arguments.source) as mesher:
        from planner.export import write_mesh

        case = consultation_from(arguments, mesher, with_flank=False).case
    breast = case.breast
    with atomic_file(arguments.out) as scratch:
        write_mesh(case, scratch)
    data = {
        "side": breast.side,
        "source": case.kind,
        "generic": case.generic,
        "breast_volume_ml": breast.volume_ml,
        "nodes": len(breast.nodes_mm),
        "tetrahedra": len(breast.tetrahedra),
        "nipple_mm": case.to_source.apply(breast.nipple_mm).tolist(),
        "warnings": list(case.warnings),
    }
    line = f"{_heading(data)} in {data['tetrahedra']} tetrahedra"
    return Reply(
        data, "\n".join([line, *(f"Note: {w}" for w in case.warnings), f"Written to {arguments.out}"])
    )


def _body(arguments: argparse.Namespace) -> Reply:
    from formats.measurement_ranges import in_words, unit_of
    from formats.measurements import read_measurements
    from meshing.body import Measurements, body_of_volume, fit_body
    from planner.generic import save_body

    check_output(arguments.out, files_read(arguments))
    if arguments.measurements:
        body = fit_body(Measurements(**read_measurements(arguments.measurements)))
    else:
        body = body_of_volume(arguments.volume)
    save_body(body, arguments.out)
    measured = {name: value for name, value in asdict(body.measure()).items() if value is not None}
    lines = [f"  {in_words(name)}: {value:.0f} {unit_of(name)}" for name, value in measured.items()]
    text = "\n".join(["Generic body, measured again:", *lines, f"Written to {arguments.out}"])
    return Reply({"generic": True, "measurements": measured}, text)
