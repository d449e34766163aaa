import pytest

from cli.main import main
from formats.errors import InputError
from planner import Plan
from planner.pairs_index import read_pairs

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
