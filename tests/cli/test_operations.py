import argparse
import json
from dataclasses import replace

import pypdfium2
import pytest
import pyvista as pv

from cli import plan_options
from cli.main import main
from formats.errors import InputError
from planner import Plan
from planner.export import earlier_surfaces
from planner.poses import poses
from simulate.operations import technique

TUMOR = Plan("B", clock_hour=2, from_nipple_mm=50, diameter_mm=18)


def plan_of(options, saved=TUMOR):
    parser = argparse.ArgumentParser()
    plan_options.add_plan_options(parser)
    return plan_options.plan_from(parser.parse_args(options.split()), saved)


def test_the_options_offer_what_the_simulator_has():
    for name in ("OPERATIONS", "SPECIMENS", "CLOSURES"):
        assert getattr(plan_options, name) == getattr(technique, name)


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("--specimen Ball --closure RADIAL", {"specimen": "ball", "closure": "radial"}),
        ("--skin-ellipse 1.5cm --remove-nipple", {"skin_ellipse_mm": 15, "remove_nipple": True}),
        ("--operation Round_Block --ring 1cm", {"operation": "round-block", "ring_mm": 10}),
        ("--operation flap --flap-volume 60mL", {"operation": "flap", "flap_ml": 60}),
        ("--operation reduction --keep-volume 400", {"operation": "reduction", "keep_ml": 400}),
        ("--operation implant --keep-nipple", {"operation": "implant", "remove_nipple": False}),
        (
            "--second-focus 4:30,4cm,12 --foci Together",
            {
                "second_clock_hour": 4.5,
                "second_from_nipple_mm": 40,
                "second_diameter_mm": 12,
                "foci": "together",
            },
        ),
    ],
)
def test_each_setting_reaches_the_plan(options, settings):
    assert plan_of(options) == replace(TUMOR, **settings)


def test_a_saved_setting_can_be_replaced_or_taken_back():
    saved = plan_of("--operation reduction --keep-volume 400 --notch-to-nipple 21cm")
    assert plan_of("--nipple-lift 30", saved) == replace(saved, notch_to_nipple_mm=None, nipple_lift_mm=30)
    assert plan_of("--keep-volume usual --notch-to-nipple usual", saved) == TUMOR.with_operation("reduction")
    saved = plan_of("--other-breast Match --lesion 2 --second-focus 4,40,12", saved)
    assert (
        plan_of("--operation lumpectomy --other-breast none --lesion ALL --second-focus none", saved) == TUMOR
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--implant-volume 300", "has no implant"),
        ("--operation reduction --notch-to-nipple 21", "write 21cm"),
    ],
)
def test_a_foreign_or_doubtful_setting_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        plan_of(options)


@pytest.mark.parametrize("name", technique.OPERATIONS)
def test_poses_places_the_specimen_of_any_operation(kept_consultation, name):
    summary = poses(kept_consultation.case, plan_of(f"--operation {name}")).summary()
    assert all(figures["specimen_length_mm"] > 18 for figures in summary.values())


def test_a_match_writes_both_breasts_and_the_next_result_clears_the_other(kept_case_path, tmp_path, capsys):
    options = ["--operation", "reduction", "--other-breast", "match", "--radiotherapy"]
    assert main(["predict", str(kept_case_path), *options, "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert "Operation: reduction" in printed and "Other breast: reduced by" in printed
    assert "Hollow" not in printed
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted([*summary["files"], "summary.json"])
    other = pv.read(tmp_path / "other_simulated.vtp")
    assert other.center[0] < 0 and other.field_data["SIDE"] == "right" and "ILLUSTRATION" in other.field_data
    assert {"other_pre.vtp", "incisions.vtp"} <= set(earlier_surfaces(tmp_path))
    lines = len(summary["incisions_mm"]) + len(summary["other_breast"]["incisions_mm"])
    assert pv.read(tmp_path / "incisions.vtp").n_lines == lines > 1
    hers, record = (
        [
            " ".join(page.get_textpage().get_text_range().split())
            for page in pypdfium2.PdfDocument((tmp_path / name).read_bytes())
        ]
        for name in ("patient.pdf", "report.pdf")
    )
    assert len(hers) == 1 and "Your right breast would be operated on too" in hers[0]
    assert all("illustration" in page and "very satisfied" not in page for page in (*hers, *record))

    assert main(["predict", str(kept_case_path), "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("Tumor: upper outer", "Hollow: ", "Turned area: ", "PMID"))
    assert not list(tmp_path.glob("other_*"))
