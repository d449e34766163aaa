"""Treatment, recurrence and microwave: reading tables, the commands, and the three panels.

Every woman and scan is simulated. Studies run with the smallest settings that the options allow.
Meep is timed beside the simulator where MEEP_PYTHON names a Python that has it.
"""

import csv
import importlib
import itertools
import os
import random
import time
from pathlib import Path

from benchmarks import microwave_meep
from benchmarks.speed import qt
from benchmarks.speed.trial import SIZES, command, job

TASKS = ("treatment", "recurrence")
LEAST = {
    "treatment": {"models": ["default"], "selection": False, "repeats": 1},
    "recurrence": {"models": ["default", "forest-mopso"], "max_trees": 10},
}
LEAST_OPTIONS = {
    "treatment": ("--models", "default", "--no-selection", "--repeats", 1),
    "recurrence": ("--models", "default,forest-mopso", "--max-trees", 10),
}


def women(count):
    """A clinic's table, with a tenth of the grades and HER2 results missing."""
    draw = random.Random(count)

    def happens(log_odds, yes="yes", no="no"):
        return yes if draw.gauss(0, 1.7) < log_odds else no

    for number in range(count):
        age, size = draw.randint(28, 88), min(round(draw.lognormvariate(3, 0.5)) + 1, 150)
        grade, nodes = draw.randint(1, 3), int(draw.expovariate(0.5))
        relapse, last_visit = draw.expovariate(0.001 * (1 + nodes) * grade), draw.uniform(20, 220)
        yield {
            "id": f"S{number}",
            "age": age,
            "tumor_mm": size,
            "grade": happens(2.2, grade, ""),
            "nodes": nodes,
            "er": happens(1, "positive", "negative"),
            "pr": happens(0, "positive", "negative"),
            "her2": happens(2.2, happens(-2, "positive", "negative"), ""),
            "menopause": "post" if age > 50 else "pre",
            "histology": draw.choices(["ductal", "lobular", "mixed", "other"], [7, 1, 1, 1])[0],
            "surgery": happens((size - 25) / 10, "mastectomy", "conserving"),
            "radiotherapy": happens(1 - size / 40),
            "chemotherapy": happens((50 - age) / 10 + grade - 2),
            "relapse": "yes" if relapse < last_visit else "no",
            "months": round(min(relapse, last_visit), 2),
        }


def listing(count):
    """Those women in the spellings of a SEER*Stat case listing, 22 columns wide."""
    grades = {1: "Well differentiated; Grade I", 2: "Moderately differentiated; Grade II", "": "Unknown"}
    for number, her in enumerate(women(count)):
        grade, size = grades.get(her["grade"], "Poorly differentiated; Grade III"), f"{her['tumor_mm']:03}"
        is_recent, band = number % 3 == 0, her["age"] // 5 * 5
        yield {
            "Patient ID": 10_000_000 + number,
            "Survival months": f"{her['months']:04.0f}",
            "Vital status recode (study cutoff used)": "Alive",
            "Age recode with <1 year olds and 90+": f"{band}-{band + 4} years",
            "Sex": "Female",
            "Race recode (W, B, AI, API)": "Asian or Pacific Islander",
            "Grade Recode (thru 2017)": "Blank(s)" if is_recent else grade,
            "Derived Summary Grade 2018 (2018+)": grade if is_recent else "Blank(s)",
            "Combined Summary DrawnBody (2004+)": "Regional lymph nodes"
            if her["nodes"]
            else "Localized only",
            "Breast Subtype (2010+)": "Recode not available",
            "ER Status Recode Breast Cancer (1990+)": her["er"].title(),
            "PR Status Recode Breast Cancer (1990+)": her["pr"].title(),
            "Derived HER2 Recode (2010+)": her["her2"].title() or "Borderline/Unknown",
            "CS tumor size (2004-2015)": "Blank(s)" if is_recent else size,
            "Tumor Size Summary (2016+)": size if is_recent else "Blank(s)",
            "Regional nodes positive (1988+)": f"{her['nodes']:02}",
            "Regional nodes examined (1988+)": f"{her['nodes'] + 2:02}",
            "Histologic Type ICD-O-3": "8500" if her["histology"] == "ductal" else "8520",
            "Laterality": "Left - origin of primary",
            "RX Summ--Surg Prim Site (1998+)": "22" if her["surgery"] == "conserving" else "41",
            "Radiation recode": "Beam radiation" if her["radiotherapy"] == "yes" else "None/Unknown",
            "Chemotherapy recode (yes, no/unk)": "Yes" if her["chemotherapy"] == "yes" else "No/Unknown",
        }


def written(path, records):
    first = next(records)
    rows = itertools.chain([list(first)], (list(her.values()) for her in itertools.chain([first], records)))
    if path.suffix == ".xlsx":
        import openpyxl

        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return path


def reading(table):
    def step():
        from clinical.cohorts import read_cohort

        return read_cohort(table)

    return step


def reading_with_pandas(table):
    """It only splits the cells, where ours also decodes them."""
    return lambda: importlib.import_module("pandas").read_csv(table, dtype="category", na_filter=False)


def cohort_step(task, verb, table):
    def step():
        package, cohort = importlib.import_module(f"clinical.{task}"), reading(table)()
        if verb == "predict":
            getattr(package, f"{task.title()}Model").load().predict(cohort)
        elif verb == "train":
            package.train(cohort)
        else:
            package.evaluate(cohort, settings=package.Settings(**LEAST[task]))

    return step


def microwave_step(verb, argument):
    def step():
        from clinical import microwave

        if verb == "simulate":
            microwave.simulate_scan(microwave.Scene(argument))
        elif verb == "classify":
            scan = microwave.read_microwave_scan(Path(argument))
            microwave.shipped_model(scan.rig).classify(scan)
        elif verb == "image":
            microwave.form_image(microwave.read_microwave_scan(Path(argument)))
        else:
            effort = microwave.Effort(trials=1, rounds=1, brief=True)
            getattr(microwave, verb)(microwave.load_study(Path(argument)), effort=effort)

    return step


def longest_pause(start, done):
    """The longest that the event loop stands still from `start()` until `done()`, painting included."""
    moments = [time.perf_counter()]
    start()
    qt.run_until(lambda: moments.append(time.perf_counter()) or done())
    moments.append(time.perf_counter())
    return max(later - earlier for earlier, later in itertools.pairwise(moments))


def in_panel(name, action, argument=""):
    """A step in one panel of the real window, with the example case open."""
    qt.application()
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QFileDialog

    from viewer.model import opening
    from viewer.window.app import wait_until_idle
    from viewer.window.main_window import MainWindow

    window = MainWindow()
    window.show()
    window.load(opening.example)
    qt.run_until(lambda: window.case_view)
    wait_until_idle(window)
    panels = window.case_view.plan_page.panels

    def is_idle():
        return name in panels.panels and not panels.panels[name].is_busy

    def open_panel():
        return longest_pause(lambda: panels.toggle(name), is_idle)

    if action == "open":
        return open_panel
    open_panel()
    panel, digits = panels.panels[name], itertools.cycle("0123456789")
    QFileDialog.getOpenFileName = lambda *_: (argument, "")
    QFileDialog.getOpenFileNames = lambda *_: ([argument], "")
    QFileDialog.getSaveFileName = lambda *_: (f"{argument}.model", "")

    def type_age():
        field = panel.form.fields["age_years"]
        field.setText("5")
        QTest.keyClicks(field, next(digits))
        qt.run_until(is_idle)

    def press():
        (button,) = (each for each in panel.activity.buttons if f"pause: {each.text()}" == action)
        return longest_pause(button.click, is_idle)

    def finish():
        press()

    return type_age if action == "type" else press if action.startswith("pause: ") else finish


def table_trials(folder):
    for size, count in zip(SIZES, (5_000, 50_000, 500_000), strict=True):
        path, label = written(folder / "seer.csv", listing(count)), f"{size}: {count:,} SEER rows"
        yield job("Read a table", "Python", label, reading, path, repeats=1)
        yield job("Read a table", "pandas", label, reading_with_pandas, path, repeats=1)
    for size, count in (("usual", 2_000), ("tenfold", 20_000)):
        path = written(folder / "women.xlsx", women(count))
        yield job("Read a workbook", "Python", f"{size}: {count:,} women", reading, path, repeats=1)


def cohort_trials(folder, task):
    name = task.title()
    for size, count in zip(SIZES, (1, 500, 5_000), strict=True):
        table = written(folder / "women.csv", women(count))
        label = f"{size}: {count:,} {'woman' if count == 1 else 'women'}"
        yield command(f"{name}: predict", label, task, "predict", table)
        yield job(f"{name}: predict", "Python", label, cohort_step, task, "predict", table, repeats=1)
    for size, count in zip(SIZES, (200, 2_000, 20_000), strict=True):
        table, label = written(folder / "women.csv", women(count)), f"{size}: {count:,} women"
        yield command(f"{name}: train", label, task, "train", table, "--out", folder / "own.model")
        if (task, size) != ("treatment", "tenfold"):  # That would be half a minute of the fits just timed.
            yield command(f"{name}: evaluate", label, task, "evaluate", table, *LEAST_OPTIONS[task])
        if size == "small":
            for verb in ("train", "evaluate"):
                yield job(f"{name}: {verb}", "Python", label, cohort_step, task, verb, table, repeats=1)
            yield job(
                f"{name}: train", "window", label, in_panel, task, "Train on my table…", table, repeats=0
            )
    yield job(f"{name}: open the panel, longest pause", "window", "", in_panel, task, "open", repeats=0)
    yield job(
        f"{name}: key to answer", "window", "1 woman", in_panel, task, "type", repeats=15, target_s=0.05
    )


def write_scans(folder):
    """Studies of 12 and 120 scans, and a scan of the pair. The larger repeats the smaller, with noise."""
    from dataclasses import replace

    import numpy as np

    from clinical import microwave
    from formats.microwave_index import write_index

    microwave.simulate_study(folder / "12", microwave.Settings(seed=7), 12)
    study, records = microwave.load_study(folder / "12"), []
    for copy, (scan, record) in itertools.product(range(10), zip(study.scans, study.records, strict=True)):
        records.append(replace(record, file=f"{copy}-{record.file}", shape=f"{copy}-{record.shape}"))
        noisy = scan.with_noise(40, np.random.default_rng(len(records)))
        microwave.write_array_file(folder / "120" / records[-1].file, noisy)
    write_index(folder / "120", records)
    microwave.write_array_file(folder / "pair.npz", microwave.simulate_scan(microwave.Scene("pair")).scan)


def microwave_trials(folder):
    write_scans(folder)
    scans = {"ring": folder / "12" / "scan0001.npz", "pair": folder / "pair.npz"}
    for size, rig, count in (("usual", "ring", 2), ("tenfold", "ring", 20), ("usual", "pair", 2)):
        options = ("--rig", rig, "--scans", count, "--out", folder / f"{rig}{count}")
        yield command(
            "Microwave: simulate", f"{size}: {count} {rig} scans", "microwave", "simulate", *options
        )
    for rig, scan in scans.items():
        label = f"1 {rig} scan"
        yield job("Microwave: simulate", "Python", label, microwave_step, "simulate", rig, repeats=1)
        for verb in ("classify", "image"):
            yield command(f"Microwave: {verb}", label, "microwave", verb, scan)
            yield job(f"Microwave: {verb}", "Python", label, microwave_step, verb, scan)
    for size, count in (("small", 12), ("tenfold", 120)):
        study, label = folder / str(count), f"{size}: {count} ring scans"
        for verb, options in (("train", ("--out", folder / f"{count}.model")), ("evaluate", ("--brief",))):
            yield command(f"Microwave: {verb}", label, "microwave", verb, study, "--trials", 1, *options)
            if size == "small":
                yield job(f"Microwave: {verb}", "Python", label, microwave_step, verb, study, repeats=0)
    yield job(
        "Microwave: open the panel, longest pause", "window", "", in_panel, "microwave", "open", repeats=0
    )
    for feature, action in (
        ("simulate, classify and image", "Simulate"),
        ("classify and image", "Open scan…"),
        ("classify and image, longest pause", "pause: Open scan…"),
    ):
        yield job(
            f"Microwave: {feature}", "window", "1 ring scan", in_panel, "microwave", action, scans["ring"]
        )


def peer_trials():
    feature, label = "Microwave: one antenna's pulse", "144² cells, 900 steps"
    yield job(feature, "Python", label, microwave_meep.ours)
    if python := os.environ.get("MEEP_PYTHON"):
        for name, which in (("Meep", "seconds"), ("Meep, no dispersion", "plain")):
            yield job(feature, name, label, microwave_meep.meep, python, which, repeats=0)


def trials(folder):
    yield from table_trials(folder)
    for task in TASKS:
        yield from cohort_trials(folder, task)
    yield from microwave_trials(folder)
    yield from peer_trials()
