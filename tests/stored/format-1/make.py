"""Made the files in this folder, from generated inputs, with the code of release 0.1.0 (commit 729a6de):

    PYTHONPATH=CHECKOUT_OF_729a6de python make.py

``generic.breastplan`` came with that release's tests. Run with other code, this would defeat the tests.
"""

import json
import os
import runpy
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import SimpleITK
from scipy.spatial.transform import Rotation

from cli.main import main
from clinical import microwave, recurrence, treatment
from clinical.cohorts import read_cohort
from formats.surfaces import write_surface
from meshing.body import body_of_volume
from planner import Plan, open_case, predict, simulate
from planner.case_file import Consultation, load_consultation, save_consultation
from planner.follow_up import load_follow_up
from planner.generic import save_body
from planner.study import evaluate
from regress import corrector, paper_model
from regress.models import save_model, train
from regress.shapes import mound_on_slab
from regress.simulation import CohortSettings, simulate_cohort
from tests.clinical import simulated
from tests.meshing.mri.test_mri import AFFINE, phantom

HERE = Path(__file__).resolve().parent
read = SimpleNamespace(**runpy.run_path(HERE.parent / "readings.py"))


def cloud():
    np.savetxt("cloud.xyz", mound_on_slab(np.random.default_rng(4), 700, "left", "prone").boundary_mm)
    case = open_case("cloud.xyz", "left", "prone", "LPS", "mm")
    current = simulate(predict(case, Plan("B", quadrant="UOQ", percent=7.5)))
    kept = (
        predict(case, Plan("B", clock_hour=7.5, from_nipple_mm=30, diameter_mm=15, months=6), "paper"),
        simulate(predict(case, Plan("B", quadrant="UIQ", percent=5, radiotherapy=True))),
    )
    moved = Rotation.from_euler("z", 3, degrees=True).apply(current.simulated.points_mm) + 5
    write_surface(Path("later.ply"), moved, current.simulated.triangles)
    later = load_follow_up(current, Path("later.ply"))
    return Consultation(case, current, kept, later, "Zoë =1+1", {"treatment": {"age_years": "61"}})


def scan():
    surface = body_of_volume(450).surface()
    write_surface(Path("scan.ply"), surface.points_mm, surface.triangles)
    case = open_case("scan.ply", "right", "upright")
    return Consultation(case, predict(case, Plan("C", clock_hour=10, from_nipple_mm=40, diameter_mm=14)))


def mri():
    image = SimpleITK.GetImageFromArray(phantom().labels.T)
    image.SetSpacing([2, 2, 2])
    image.SetOrigin(AFFINE[:3, 3])
    image.SetDirection((AFFINE[:3, :3] / 2).ravel())
    SimpleITK.WriteImage(image, "labels.nrrd")
    case = open_case("labels.nrrd", "right", "prone", labels="tissue=1 muscle=2 malignant=3 benign=4")
    return Consultation(case, predict(case, Plan("D")))


def cases():
    for make in (cloud, scan, mri):
        consultation = make()
        save_consultation(consultation, HERE / f"{make.__name__}.breastplan")
        yield f"{make.__name__}.breastplan", read.of_consultation(consultation)
    yield "generic.breastplan", read.of_consultation(load_consultation(HERE / "generic.breastplan"))
    save_body(body := body_of_volume(400), HERE / "body.vtp")
    yield "body.vtp", read.of_body(body)
    assert main(["predict", str(HERE / "scan.breastplan"), "--out", "result"]) == 0
    shutil.copy("result/summary.json", HERE)


def studies():
    cohort = simulate_cohort(HERE / "cohort", CohortSettings(shapes=2, limit=2))
    yield "cohort", read.of_cohort(cohort)
    yield "study", read.of_study(evaluate(cohort, ["heuristic"], HERE / "study"))
    corrector._MOST_ROWS = paper_model._MOST_ROWS = 400  # Few rows make small trees.
    case = next(iter(cohort))
    for kind in ("default", "paper"):
        save_model(model := train(cohort, kind), HERE / f"shape-{kind}.model")
        features = model.predict(case.site, case.excision).features[::200].astype(float).round(3).tolist()
        yield f"shape-{kind}.model", read.of_shape_model(model, features)
        yield f"shape-{kind}.model on the first case", read.of_shape_prediction(model, case)


def clinical_models():
    women = read_cohort(simulated.write(Path("women.csv"), simulated.women()))
    (model := treatment.train(women)).save(HERE / "treatment.model")
    yield "treatment.model", read.of_treatment_model(model)
    (model := recurrence.train(women)).save(HERE / "recurrence.model")
    yield "recurrence.model", read.of_recurrence_model(model)


def thinned(scan):
    """All 1,601 frequencies would make a large file."""
    rig = replace(scan.rig, frequencies_hz=scan.rig.frequencies_hz[::40])
    return microwave.MicrowaveScan(rig, scan.signals[:, ::40], simulated=True)


def microwave_files():
    effort = microwave.Effort(trials=1, rounds=2, shuffles=1, jobs=1, brief=True)
    for rig, count in (("ring", 12), ("pair", 8)):
        microwave.simulate_study(Path(rig), microwave.Settings(rig), count, jobs=1)
        study = microwave.load_study(Path(rig))
        if rig == "pair":
            study = replace(study, scans=[thinned(scan) for scan in study.scans])
        microwave.write_array_file(HERE / f"{rig}.npz", study.scans[0])
        yield f"{rig}.npz", read.of_scan(study.scans[0])
        microwave.save_model(HERE / f"{rig}.model", model := microwave.train(study, effort=effort))
        yield f"{rig}.model", read.of_microwave_model(model, study.scans[0])
    microwave.save_evaluation(HERE / "pair.evaluation", evaluation := microwave.evaluate(study, effort))
    yield "pair.evaluation", read.of_microwave_evaluation(evaluation)


def as_line(name, values):
    text = json.dumps(values, default=lambda array: array.tolist())
    return f"{json.dumps(name)}: {json.dumps(json.loads(text, parse_float=lambda n: round(float(n), 6)))}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        parts = (cases, studies, clinical_models, microwave_files)
        lines = [as_line(*entry) for part in parts for entry in part()]
        os.chdir(HERE)
    Path("expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
