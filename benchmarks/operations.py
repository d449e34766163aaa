"""Holds every operation to its laws on generic bodies, the mean torso and ten real breasts, and draws them.

`laws` tries random plans, `sites` and `sizes` compare what shows, `cohort` sets ordinary plans beside real
women's symmetry, and `sheet` draws each operation.
"""

import argparse
import csv
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from poses import DROOPING
from real_data import DATA, sources

from meshing.body import Body, body_of_volume, fit_body, random_body
from meshing.breast import outward
from meshing.triangles import tetrahedron_volumes
from planner import InputError, Plan, open_case, predict, simulate
from planner.case import case_from
from planner.source import Answers, draft_from
from simulate.body.site import QUADRANTS
from simulate.healing import Healing
from simulate.operations.technique import CLOSURES, OPERATIONS, SPECIMENS
from simulate.solver.equilibrium import NotConverged
from viewer.scenes.body import DrawnBody
from viewer.scenes.camera import Camera
from viewer.scenes.raster import render

HEALING = Healing()
LOW = {"clock_hour": 6, "from_nipple_mm": 40, "percent": 15}
OUTER = {"clock_hour": 2.5, "from_nipple_mm": 45, "diameter_mm": 20}
SHEET = {
    "before": None,
    "cylinder, open": LOW,
    "ball, open": OUTER | {"specimen": "ball"},
    "radial seam": LOW | {"closure": "radial"},
    "concentric seam": LOW | {"closure": "concentric"},
    "wedge with skin": OUTER | {"specimen": "wedge", "closure": "radial", "skin_ellipse_mm": 20},
    "central": OUTER
    | {"from_nipple_mm": 0, "specimen": "ball", "closure": "concentric", "remove_nipple": True},
    "round block": {"clock_hour": 12, "from_nipple_mm": 35, "percent": 15, "operation": "round-block"},
    "flap": {"clock_hour": 3, "from_nipple_mm": 40, "percent": 15, "operation": "flap"},
    "reduction": OUTER | {"specimen": "ball", "operation": "reduction"},
    "reduction, matched": OUTER | {"specimen": "ball", "operation": "reduction", "other_breast": "match"},
    "sewn, matched": OUTER | {"closure": "radial", "radiotherapy": True, "other_breast": "match"},
    "flat mastectomy": {"operation": "mastectomy"},
    "implant": {"operation": "implant"},
    "implant, nipple kept": {"operation": "implant", "remove_nipple": False},
}


def women():
    rng = np.random.default_rng(17)
    generic = {f"{ml} mL": body_of_volume(ml) for ml in (300, 550, 1200)} | {"drooping": fit_body(DROOPING)}
    generic |= {f"{ml} mL, random": random_body(rng, ml) for ml in (400, 800, 1800)}
    real = [sources("scans")[0], *sources("mri")[2::6], *sources("clouds")[1::12]]
    return generic | {name: source for name, source, _ in real}


def opened(source):
    return case_from(draft_from(source, Answers("left"))) if isinstance(source, Body) else open_case(*source)


def answered(case, **plan):
    return simulate(predict(case, Plan("B", **plan)))


def random_plan(rng, case, operation):
    def chance(share):
        return bool(rng.random() < share)

    plan = {
        "clock_hour": rng.uniform(0, 12),
        "from_nipple_mm": rng.uniform(0, 60),
        "diameter_mm": rng.uniform(5, 35),
    }
    if chance(0.4):
        plan |= {"diameter_mm": None, "percent": rng.uniform(3, 35 if operation == "lumpectomy" else 24)}
    if case.tumors and chance(0.4):
        plan = {}
    specimen = {"specimen": rng.choice(SPECIMENS)}
    skin = {"skin_ellipse_mm": rng.uniform(5, 40) * chance(0.3)}
    central = {"remove_nipple": plan.get("from_nipple_mm", 99) < 20 and chance(0.6)}
    second = {"second_clock_hour": rng.uniform(0, 12), "second_from_nipple_mm": 40, "second_diameter_mm": 10}
    second = (
        second | {"foci": rng.choice(["separate", "together"])}
        if chance(0.25) and not plan.get("percent")
        else {}
    )
    plan |= {
        "lumpectomy": specimen | skin | central | second | {"closure": rng.choice(CLOSURES)},
        "round-block": specimen | {"ring_mm": rng.uniform(8, 25)},
        "flap": specimen | skin,
        "reduction": specimen | {"keep_ml": case.breast.volume_ml * rng.uniform(0.5, 0.8)},
        "mastectomy": {"remove_nipple": chance(0.5)},
        "implant": {
            "remove_nipple": chance(0.5),
            "implant_ml": rng.uniform(150, 700) if chance(0.6) else None,
        },
    }[operation]
    if case.other and operation != "mastectomy" and chance(0.35):
        plan["other_breast"] = "match"
    return plan | {"operation": operation, "months": rng.choice([0, 2, 12, 12]), "radiotherapy": chance(0.4)}


def expected_gain_ml(outcome):
    """From the plan's words alone: what is removed, added and shrunk."""
    plan, removed, added = outcome.plan, outcome.excision.volume_ml, outcome.excision.added_ml
    left = outcome.case.breast.volume_ml - removed
    if plan.operation == "lumpectomy" and plan.closure == "open":
        added = removed * HEALING.wound_volume(plan.months)
    if plan.operation == "flap":
        added *= 1 - (1 - HEALING.flap_survival) * HEALING.maturity(plan.months)
    return added - removed - plan.radiotherapy * left * (1 - HEALING.irradiated_volume(plan.months))


def laws(job):
    number, source = job
    rng, case, found = np.random.default_rng([17, number]), opened(source), defaultdict(list)
    for side in case.breasts:
        _ = case.site("B", side=side).prepared.standing
    answered(case, quadrant="UOQ", percent=5)
    for operation in ["lumpectomy"] * 9 + list(OPERATIONS) * 3:
        plan, started = random_plan(rng, case, operation), time.perf_counter()
        try:
            outcome = answered(case, **plan)
        except InputError as error:
            found["not converged" if isinstance(error, NotConverged) else "refused"].append(1)
            print(number, operation, "|", error, flush=True)
            continue
        seconds, change, measures = time.perf_counter() - started, outcome.levelled, outcome.measures
        is_simple = operation == "lumpectomy" and not plan.get("other_breast")
        found["lumpectomy, s" if is_simple else "other, s"].append(seconds)
        if seconds > (1 if is_simple else 4):
            print(number, f"{seconds:.1f} s |", outcome.plan.describe(), flush=True)
        found["inverted elements"] += [
            np.sum(tetrahedron_volumes(each.simulated_nodes_mm, each.breast.tetrahedra) <= 0)
            for each in outcome.changes.values()
        ]
        off = abs(change.gain_ml - expected_gain_ml(outcome)) / case.breast.volume_ml
        found["volume off, % of the breast"].append(100 * off)
        found["range converges"].append(outcome.completed().levelled.range is not None)
        if plan.get("other_breast") and plan["months"] == 12:
            found["matched: volume symmetry"].append(measures.after.values["volume_symmetry"])
            found["matched: nipple heights, mm"] += (
                [measures.after.values["unr_mm"]] if change.marks.nipple else []
            )
        if operation == "flap" and not plan["radiotherapy"]:
            found["flap gives back, %"].append(100 + 100 * change.gain_ml / outcome.excision.volume_ml)
    for specimen in SPECIMENS:
        sewn = answered(case, quadrant="LOQ", diameter_mm=15, specimen=specimen, closure="radial", months=0)
        found["sewn, lost on day 0, %"].append(-100 * sewn.levelled.gain_ml / sewn.excision.volume_ml)
    for quadrant in ("UOQ", "UIQ", "LOQ", "LIQ"):
        ball = predict(case, Plan("B", quadrant, diameter_mm=8, margin_mm=6, specimen="ball"))
        if ball.excision.outside_mm(ball.site.nodes_mm[case.breast.faces].mean(axis=1)).min() > 0:
            found["ball over its sphere"].append(ball.specimen_ratio)
    try:
        plan = {"quadrant": "UOQ", "diameter_mm": 15, "specimen": "ball", "operation": "reduction"}
        usual = answered(case, **plan).levelled
        for lift_mm in (usual.nipple_after_mm - usual.nipple_before_mm)[2] + np.array([-20.0, 20]):
            started, change = (
                time.perf_counter(),
                answered(case, **plan, nipple_lift_mm=max(lift_mm, 0)).levelled,
            )
            found["other, s"].append(time.perf_counter() - started)
            miss = (change.nipple_after_mm - change.nipple_before_mm)[2] - max(lift_mm, 0)
            found["reduction: nipple from its plan, mm"].append(abs(miss))
    except InputError as error:
        print(number, "nipple |", error, flush=True)
    return found


def sites(job):
    case, found = opened(job[1]), defaultdict(list)
    for closure in CLOSURES:
        for percent in (7.5, 15):
            outer, inner = (
                answered(case, quadrant=quadrant, percent=percent, closure=closure).measures.turned_cm2
                for quadrant in ("UOQ", "LIQ")
            )
            found["upper outer shows less than lower inner"].append(outer < inner)
    for hour in (2, 5, 10):
        try:
            ball = {"clock_hour": hour, "from_nipple_mm": 25, "diameter_mm": 5, "specimen": "ball"}
            shallow, deep = (answered(case, **ball, depth_mm=mm).measures.hollow_mm for mm in (13, 30))
            found["a deep ball leaves less of a hollow"].append(deep < shallow)
        except InputError:  # too thin there
            continue
    return found


def sizes(job):
    """The paper's operation takes 40 mL: at six hours, 40 mm from the nipple, and in each quadrant."""
    case = opened(job[1])
    hours = {f"at an address, {hour}": hour * outward(case.side) % 12 for hour in (0, 1.5, 4.5, 6, 7.5, 10.5)}
    places = {name: {"clock_hour": hour, "from_nipple_mm": 40} for name, hour in hours.items()}
    places |= {f"at a centroid, {quadrant}": {"quadrant": quadrant} for quadrant in QUADRANTS}
    whole_ml = case.breast.volume_ml
    return {
        f"40 mL {name}": [(whole_ml, answered(case, **place, percent=4000 / whole_ml).measures.turned_cm2)]
        for name, place in places.items()
    }


def cohort_woman(number):
    """Natural asymmetry is the generic bodies' own spread of shape, and a 10 % spread of volume."""
    rng = np.random.default_rng([170, number])
    volume_ml = float(np.clip(rng.lognormal(np.log(750), 0.4), 250, 1800))
    one, other = (
        random_body(np.random.default_rng([171, number]), ml)
        for ml in (volume_ml, volume_ml * rng.lognormal(0, 0.1))
    )
    case = opened(Body(one.torso, one.left, other.right))
    quadrant = rng.choice(["UOQ", "UIQ", "LOQ", "LIQ"], p=[0.55, 0.2, 0.15, 0.1])
    plan = {
        "diameter_mm": float(np.clip(rng.lognormal(np.log(16), 0.4), 6, 30)),
        "closure": rng.choice(CLOSURES),
    }
    outcome = answered(case, quadrant=quadrant, radiotherapy=True, **plan)
    found = {f"{name}, before": [value] for name, value in outcome.measures.before.values.items()}
    found |= {name: [value] for name, value in outcome.measures.after.values.items()}
    wanted = {
        name: values for name, values in found.items() if name.startswith(("bra_mm", "lbc_mm", "volume"))
    }
    return wanted | {"specimen ratio": [outcome.specimen_ratio]}


def sheet(job):
    case, cells = opened(job[1]), []
    body = DrawnBody.of(case, "B")
    span_mm = 1.05 * np.ptp(body.focus_mm, axis=0).max()
    camera = replace(Camera().looking_at(body.focus_mm.mean(axis=0)), span_mm=(span_mm, 0.8 * span_mm))
    for title, plan in SHEET.items():
        try:
            layers = body.after(answered(case, **plan)) if plan else [body.before]
        except InputError:
            layers, title = [], f"{title}: refused"
        views = [render(layers, camera.preset(turn, case.side), (160, 128), "#33404d") for turn in (0, 70)]
        picture = Image.fromarray(np.hstack(views))
        ImageDraw.Draw(picture).text((3, 2), title + ", simulated" * bool(plan and layers))
        cells.append(np.asarray(picture))
    return np.vstack(cells)


def report(results):
    pooled = defaultdict(list)
    for found in results:
        for name, values in found.items():
            pooled[name] += values
    for name in [name for name in pooled if name.startswith("40 mL")]:
        turned = pooled.pop(name)
        for ratio in (1.5, 2):
            is_less = [b[1] < a[1] for a in turned for b in turned if b[0] > ratio * a[0]]
            for title in (name[6:], "anywhere"):
                pooled[f"less if {ratio} times as large, {title}"] += is_less
    print(f"\n{'':50}{'count':>6}{'mean':>8}{'min':>8}{'25 %':>8}{'50 %':>8}{'75 %':>8}{'max':>8}")
    for name, values in pooled.items():
        figures = np.mean(values), *np.percentile(np.array(values, float), [0, 25, 50, 75, 100])
        print(f"{name:50}{len(values):6}" + "".join(f"{each:8.2f}" for each in figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["laws", "sites", "sizes", "cohort", "sheet"])
    parser.add_argument("--women", nargs="+", help="by name; all by default")
    parser.add_argument("--out", type=Path, default=Path("operations.png"))
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()
    named = women()
    jobs = [
        job
        for name, job in zip(named, enumerate(named.values()), strict=True)
        if name in (arguments.women or named)
    ]
    with ProcessPoolExecutor(arguments.processes, get_context("spawn")) as pool:
        if arguments.part == "sheet":
            Image.fromarray(np.hstack(list(pool.map(sheet, jobs)))).save(arguments.out)
        elif arguments.part == "cohort":
            rows = list(csv.DictReader((DATA / "after-surgery" / "grades.csv").read_text().splitlines()))
            real = {f"real {name}": [float(row[name]) for row in rows] for name in ("bra_mm", "lbc_mm")}
            report([*pool.map(cohort_woman, range(40)), real])
        else:
            report(list(pool.map({"laws": laws, "sites": sites, "sizes": sizes}[arguments.part], jobs)))


if __name__ == "__main__":
    main()
