from dataclasses import replace

import pytest

from cli.main import main
from formats.errors import InputError
from formats.surfaces import write_surface
from planner import Plan, predict
from planner.pairs import FITTED, validate
from planner.pairs_index import read_pairs
from regress.evaluation.entrants import NO_CHANGE
from viewer.scenes.body import DrawnBody

HEADER = "patient,before,after,side,pose,density,clock,from_nipple_mm,excised_percent,months,radiotherapy"
ROW = "p1,scans/a.ply,scans/b.ply,left,upright,B,2.5,40,7.5,12,yes"


def index(folder, *lines):
    (folder / "pairs.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder / "pairs.csv"


def test_an_index_as_a_clinic_types_it_reads_like_the_clean_one(tmp_path):
    clean = read_pairs(index(tmp_path, HEADER, ROW))
    assert clean[0].plan == Plan("B", clock_hour=2.5, from_nipple_mm=40, percent=7.5, radiotherapy=True)
    assert clean[0].after == tmp_path / "scans" / "b.ply"
    header = "Patient;Before;After;Side;Pose;Density;Clock;From nipple (mm);Excised %;Months;Radiotherapy"
    row = r"P1;scans\a.ply;scans\b.ply;L;Standing;b;2:30;40;7,5;12;TRUE"
    assert read_pairs(index(tmp_path, "Our pairs", "", header, "", row)) == clean


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("left", "both", "side is one of"),
        ("40", "4 in", "not a length"),
        ("40", "4", "looks like centimetres: write 4cm"),
        ("7.5", "7.5 mL", "plain number"),
        (",12,", ",,", "months is empty"),
        (",B,", ",2,", "A to D"),
    ],
)
def test_a_bad_cell_is_refused_with_its_row(tmp_path, old, new, words):
    with pytest.raises(InputError, match=f"Row 3 .*{words}"):
        read_pairs(index(tmp_path, HEADER, ROW, ROW.replace(old, new)))


@pytest.mark.parametrize(("cell", "length_mm"), [("4 cm", 40), ("4mm", 4), ('"4,5 cm"', 45)])
def test_a_unit_settles_a_length(tmp_path, cell, length_mm):
    assert read_pairs(index(tmp_path, HEADER, ROW.replace("40", cell)))[0].plan.from_nipple_mm == length_mm


def test_the_anatomy_is_overruled_only_for_the_rows_that_say_so(tmp_path):
    pairs = read_pairs(index(tmp_path, f"{HEADER},Overrule anatomy", f"{ROW},yes", f"{ROW},"))
    assert [pair.source["overrule_anatomy"] for pair in pairs] == [True, False]


def test_the_command_names_a_missing_column_or_scan(tmp_path, capsys):
    assert main(["study", "pairs", str(index(tmp_path, HEADER.replace("side", "where"), ROW))]) == 2
    assert "lacks the column side" in capsys.readouterr().err
    assert main(["study", "pairs", str(index(tmp_path, HEADER, ROW))]) == 2
    assert "a.ply" in capsys.readouterr().err


def test_the_command_refuses_early_what_it_could_not_finish_and_keeps_the_index(tmp_path, capsys):
    path = index(tmp_path, HEADER, ROW)
    for options, words in (
        (["--out", str(path)], "files being read"),
        (["--out", str(tmp_path)], "is a folder"),
        (["--fit-healing"], "two patients"),
    ):
        assert main(["study", "pairs", str(path), *options]) == 2
        assert words in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [path] and ROW in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("columns", "cells", "settings"),
    [
        ("Operation,Ring (mm)", "Round block,1 cm", {"operation": "round-block", "ring_mm": 10}),
        ("Surgery,Closure", "ROUND-BLOCK,Concentric", {"operation": "round-block", "closure": "concentric"}),
        ("operation,specimen,Other breast", ",Ball,yes", {"specimen": "ball", "other_breast": "match"}),
        ("operation,Flap volume (mL)", "Chest wall flap,60", {"operation": "flap", "flap_ml": 60}),
        ("operation,remove_nipple", "implant,No", {"operation": "implant", "remove_nipple": False}),
        ("operation,remove_nipple,other_breast", "Mastectomy,n/a,no", {"operation": "mastectomy"}),
    ],
)
def test_an_operation_and_its_settings_are_read_as_typed(tmp_path, columns, cells, settings):
    (plain,) = read_pairs(index(tmp_path, HEADER, ROW))
    (pair,) = read_pairs(index(tmp_path, f"{HEADER},{columns}", f"{ROW},{cells}"))
    assert pair.plan == replace(plain.plan, **settings)


def test_a_second_focus_is_read_beside_the_first_ones_diameter(tmp_path):
    header = (
        HEADER.replace("excised_percent", "diameter_mm")
        + ",second_clock,second_from_nipple_mm,second_diameter_mm"
    )
    (pair,) = read_pairs(index(tmp_path, header, f"{ROW},4:30,40,12"))
    assert (pair.plan.second_clock_hour, pair.plan.second_from_nipple_mm, pair.plan.second_diameter_mm) == (
        4.5,
        40,
        12,
    )


@pytest.mark.parametrize(
    ("column", "cell", "words"),
    [
        ("operation", "DIEP", "operation is one of"),
        ("implant_ml", "300", "lumpectomy has no implant"),
        ("Nipple sparing", "yes", "If it holds remove_nipple"),
        ("Contralateral", "lift", "If it holds other_breast"),
    ],
)
def test_a_setting_that_is_not_understood_is_refused(tmp_path, column, cell, words):
    with pytest.raises(InputError, match=words):
        read_pairs(index(tmp_path, f"{HEADER},{column}", f"{ROW},{cell}"))


def test_the_healing_is_fitted_on_open_lumpectomies_only(tmp_path):
    pairs = read_pairs(index(tmp_path, f"{HEADER},closure", f"{ROW},", f"{ROW.replace('p1', 'p2')},radial"))
    with pytest.raises(InputError, match="open lumpectomies of at least two"):
        validate(pairs, fit_healing=True)


def test_another_operation_is_scored_by_the_simulator(tmp_path, kept_consultation, monkeypatch):
    (pair,) = read_pairs(index(tmp_path, f"{HEADER},operation", f"{ROW},round block"))
    outcome = predict(kept_consultation.case, pair.plan)
    later = DrawnBody.of(outcome.case, "B").after(outcome)[0]
    pair.after.parent.mkdir()
    write_surface(pair.after, later.points_mm, later.triangles)
    monkeypatch.setattr("planner.pairs.open_case", lambda *_, **__: outcome.case)
    found = validate([pair])
    summary = found.summary()
    assert summary["answered_by_simulator"] == 1
    assert summary["models"]["simulator"]["ratio_to_no_change"] < 0.5
    (scores,) = found.scores
    some_fitted = [scores, scores | {FITTED: scores[NO_CHANGE]}]
    both = replace(found, pairs=[pair] * 2, scores=some_fitted, facts=found.facts * 2)
    assert both.summary()["models"][FITTED]["ratio_to_no_change"] == 1
