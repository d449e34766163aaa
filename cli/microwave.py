"""``breastplan microwave``"""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cli.cohorts import seed
from cli.command import Commands, Reply, add_command, add_group, files_read, progress_to_stderr
from formats.errors import InputError
from formats.writable import ResultFolder, check_output


def register(commands: Commands) -> None:
    group = add_group(commands, "microwave", "Simulate, image and classify microwave breast scans.")
    simulating = add_command(group, "simulate", "Simulate a study of scans, or resume one.", _simulate)
    simulating.add_argument("--rig", choices=("ring", "pair"), required=True)
    simulating.add_argument("--out", type=Path, metavar="DIR", required=True)
    source = simulating.add_mutually_exclusive_group()
    source.add_argument("--scans", type=int, metavar="N", help="default: the paper's 1,080 or 23")
    source.add_argument("--volume", type=Path, metavar="FILE", help="make one scan of a label volume instead")
    simulating.add_argument("--side", choices=("left", "right"), help="the breast to take from --volume")

    training = add_command(group, "train", "Fit a model on the scans that DIR/scans.csv lists.", _train)
    training.add_argument("--out", type=Path, metavar="FILE", required=True)
    training.add_argument(
        "--method", default="default", help="FE; or 1NN, 3NN, 5NN, MLP-LM, MLP-BR, SVM-L, SVM-Q"
    )
    evaluating = add_command(
        group, "evaluate", "Score the paper's methods, on its split and without leaks.", _evaluate
    )
    evaluating.add_argument(
        "--rounds", type=int, default=25, metavar="N", help="of Monte Carlo validation (25)"
    )
    evaluating.add_argument(
        "--brief", action="store_true", help="skip topology, gland share and training share"
    )
    target = evaluating.add_mutually_exclusive_group()
    target.add_argument("--out", type=Path, metavar="DIR", help="write report.html and microwave.evaluation")
    target.add_argument("--fitted", metavar="default|FILE", help="score a stored model without refitting")
    for parser in (training, evaluating):
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument("--trials", type=int, default=8, metavar="N", help="of each Bayesian search (8)")
    for parser, usual in (
        (simulating, "none"),
        (training, "none"),
        (evaluating, "40; pair 60; --fitted none"),
    ):
        parser.add_argument(
            "--snr-db", type=float, metavar="DB", help=f"add noise this far below the signal ({usual})"
        )
        parser.add_argument("--seed", type=seed, default=0, metavar="N")
        parser.add_argument("--jobs", type=int, metavar="N", help="threads (one for each core)")

    classifying = add_command(group, "classify", "Each channel's vote and the scan's score.", _classify)
    classifying.add_argument("--model", default="default", metavar="default|FILE")
    imaging = add_command(group, "image", "Form a delay-and-sum image and find its peak.", _image)
    imaging.add_argument("--permittivity", type=float, metavar="E", help="inside the breast (8 if measured)")
    imaging.add_argument("--out", type=Path, metavar="PNG", help="save the picture")
    for parser in (classifying, imaging):
        parser.add_argument(
            "scan", type=Path, metavar="SCAN", help=".npz, .csv, .sNp or a folder of .s2p files"
        )
        parser.add_argument(
            "--rotated", type=Path, metavar="SCAN", help="the same breast, turned; for the image"
        )
    for parser in (training, evaluating, classifying, imaging):
        parser.add_argument(
            "--rig", type=Path, metavar="DIR", help="the rig's files (default: beside the scan)"
        )


def _simulate(arguments: argparse.Namespace) -> Reply:
    from clinical.microwave import Settings, simulate_study

    if arguments.volume or arguments.side:
        return _simulate_volume(arguments)
    settings = Settings(arguments.rig, arguments.seed, arguments.snr_db)
    count = len(
        simulate_study(arguments.out, settings, arguments.scans, arguments.jobs, progress_to_stderr())
    )
    data = {"folder": str(arguments.out), "scans": count, "simulated": True, **asdict(settings)}
    return Reply(data, f"Simulated scans of the {arguments.rig} in {arguments.out}: {count:,}.")


def _simulate_volume(arguments: argparse.Namespace) -> Reply:
    from clinical.microwave import Scene, simulate_volume, write_array_file

    if not (arguments.volume and arguments.side):
        raise InputError("--volume and --side go together. Give both.")
    scene = Scene(arguments.rig, snr_db=arguments.snr_db, seed=arguments.seed)
    path = arguments.out / f"{arguments.volume.stem}-{arguments.side}-{arguments.rig}.npz"
    folder = ResultFolder(arguments.out, lambda _: [path.name] * _is_simulated(path), [arguments.volume])
    folder.check([path.name])
    simulated = simulate_volume(arguments.volume, arguments.side, scene, progress_to_stderr())
    with folder.writing() as scratch:
        write_array_file(scratch / path.name, simulated.scan)
    data = {"file": str(path), "scans": 1, "simulated": True, "warnings": simulated.notes}
    return Reply(data, "\n".join([*simulated.notes, f"Wrote the simulated scan {path}."]))


def _is_simulated(path: Path) -> bool:
    from formats.microwave import read_array_file

    try:
        return read_array_file(path).simulated
    except InputError:
        return False


def _effort(arguments: argparse.Namespace) -> Any:
    from clinical.microwave import Effort

    names = ("trials", "rounds", "snr_db", "seed", "jobs", "brief")
    return Effort(**{name: value for name, value in vars(arguments).items() if name in names})


def _model(source: str, rig: Any) -> Any:
    from clinical.microwave import load_model, shipped_model

    return shipped_model(rig) if source == "default" else load_model(Path(source))


def _train(arguments: argparse.Namespace) -> Reply:
    from clinical.microwave import load_study, save_model, train
    from clinical.microwave.learning.model import check_model_path

    check_model_path(arguments.out)
    study = load_study(arguments.folder, arguments.rig)
    model = train(study, arguments.method, _effort(arguments), progress_to_stderr())
    save_model(arguments.out, model)
    data = {"file": str(arguments.out), "notice": model.card.notice, "card": asdict(model.card)}
    return Reply(data, "\n".join([f"Wrote {arguments.out}, fitted on {study.summary}.", *model.card.lines()]))


def _evaluate(arguments: argparse.Namespace) -> Reply:
    from clinical.microwave import evaluate, load_study
    from clinical.microwave.learning.summary import opening, tables
    from formats.result_table import as_text

    if arguments.out and arguments.out.is_file():
        raise InputError(f"{arguments.out} is a file. Give --out a folder.")
    if arguments.out:
        from viewer.reports.microwave import check_report_folder, write_report

        check_report_folder(arguments.out)
    study = load_study(arguments.folder, arguments.rig)
    if arguments.fitted:
        return _score_fitted(arguments, study)
    evaluation = evaluate(study, _effort(arguments), progress_to_stderr())
    if arguments.out:
        write_report(arguments.out, evaluation)
    data = {"notice": opening(evaluation), **evaluation.as_json()}
    return Reply(data, "\n\n".join([opening(evaluation), as_text(tables(evaluation))]))


def _score_fitted(arguments: argparse.Namespace, study: Any) -> Reply:
    from clinical.microwave import score_model

    model = _model(arguments.fitted, study.rig)
    area, low, high = score_model(model, study.with_noise(arguments.snr_db, arguments.seed))
    caution = (
        "This holds only for scans that the model was not trained on. The shipped ones saw those of seed 0."
    )
    data = {"models": {"default": {"auc": area, "interval": [low, high]}}, "notice": model.card.notice}
    text = f"AUC {area:.2f} ({low:.2f}–{high:.2f}) on {study.summary}; model {model.card.notice}.\n{caution}"
    return Reply({**data, "warnings": [caution]}, text)


def _classify(arguments: argparse.Namespace) -> Reply:
    from clinical.microwave import read_microwave_scan

    scan = read_microwave_scan(arguments.scan, arguments.rig)
    verdict = _model(arguments.model, scan.rig).classify(scan)
    data = verdict.as_json()
    if arguments.rotated:
        data["warnings"].append("The rotated scan was not used: it serves the image only.")
    return Reply({**data, "simulated": scan.simulated}, "\n".join([verdict.headline, *data["warnings"]]))


def _image(arguments: argparse.Namespace) -> Reply:
    from clinical.microwave import form_image, read_microwave_scan

    if arguments.out and arguments.out.suffix.lower() != ".png":
        raise InputError(
            f"The picture is a PNG file. Give --out a name that ends in .png, not {arguments.out.name}."
        )
    if arguments.out:
        check_output(arguments.out, files_read(arguments))
    scan = read_microwave_scan(arguments.scan, arguments.rig)
    rotated = read_microwave_scan(arguments.rotated, arguments.rig) if arguments.rotated else None
    image = form_image(scan, rotated, arguments.permittivity)
    if arguments.out:
        from viewer.reports.microwave import write_image

        write_image(arguments.out, image)
    data = {
        "peak_mm": image.peak_mm,
        "permittivity": round(image.permittivity, 2),
        "simulated": image.simulated,
        "warnings": image.warnings,
    }
    return Reply(data, "\n".join([image.headline, *image.warnings]))
