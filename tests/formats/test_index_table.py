"""The index of breasts and the index of pairs."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from formats.errors import InputError
from planner.pairs_index import read_pairs
from regress.subjects import read_subjects

BREASTS = ["file,patient,side,pose", "p1/scan.xyz,p1,left,upright", "p2/scan.xyz,p 2,right,prone"]
PAIRS = [
    "patient,before,after,side,pose,density,clock,from_nipple_mm,diameter_mm,margin_mm,months",
    "p1,a.ply,b.ply,left,upright,B,2,40,15,5,12",
]
ODD_CELLS = st.sampled_from(["", "nan", "inf", "1e999", "-1", "..", "p1", '"', "99:59", "x" * 300, "²"])


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    for number in (1, 2):
        (folder / f"p{number}").mkdir()
        (folder / f"p{number}" / "scan.xyz").write_text(f"{number} 2 3\n4 5 6\n")

    def write(lines, old="", new=""):
        (folder / "index.csv").write_text("\n".join(lines).replace(old, new), encoding="utf-8")
        return folder / "index.csv"

    return write


def described(subjects):
    return [(each.name, each.patient, each.side, each.pose, each.points_mm[0, 0]) for each in subjects]


def test_breasts_as_a_clinic_types_them_read_like_the_clean_index_and_keep_distinct_names(index):
    typed = [
        "Our clinic",
        "",
        "Side;FILE;Pose;Patient",
        r"L;p1\scan.xyz;Standing;P1",
        "R;p2/scan.xyz;Prone;Ｐ \u00a02\u200b",
    ]
    clean = described(read_subjects(index(BREASTS)))
    assert clean == [("p1-scan", "p1", "left", "upright", 1), ("p 2-scan", "p 2", "right", "prone", 2)]
    assert described(read_subjects(index(typed))) == clean


@pytest.mark.parametrize(
    ("read", "lines", "old", "new", "words"),
    [
        (read_subjects, BREASTS, ",right", ",", "Row 3 .*side is empty"),
        (read_subjects, BREASTS, "p2/", "p1/", "Row 3 .*same as p1/scan.xyz"),
        (read_subjects, BREASTS, "p2/", "p3/", "Row 3 .*scan.xyz"),
        (read_subjects, BREASTS, ",pose", ",pose,Side", "two columns for side"),
        (read_pairs, PAIRS, "margin_mm", "Margin (cm)", "If it holds margin_mm"),
        (read_pairs, PAIRS, "B,2,", "B,2:75,", "half past two"),
        (read_pairs, PAIRS, ",5,12", ",5,n/a", "months is empty"),
        (read_pairs, PAIRS, ",5,12", ",1_5,12", "not a length"),
        (read_pairs, PAIRS, ",5,12", ",5,1_2", "plain number"),
        (read_pairs, PAIRS, "b.ply", "a.ply", "same file"),
    ],
)
def test_what_would_be_misread_is_refused(index, read, lines, old, new, words):
    with pytest.raises(InputError, match=words):
        read(index(lines, old, new))


def with_column(name, cell):
    return [PAIRS[0].replace("margin_mm", name), PAIRS[1].replace(",5,", f",{cell},")]


@pytest.mark.parametrize("name", ["radiation", "Radiotherapy (y/n)", "RT", "Adjuvant radiation therapy"])
def test_radiotherapy_is_read_under_its_usual_names(index, name):
    assert read_pairs(index(with_column(name, "yes")))[0].plan.radiotherapy


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("no radiation", "radiotherapy"),
        ("Radiothérapie", "radiotherapy"),
        ("raditherapy", "radiotherapy"),
        ("RT dose (Gy)", "radiotherapy"),
        ("surgicalMargin", "margin_mm"),
        ("margn_mm", "margin_mm"),
        ("Tumor depth", "depth_mm"),
        ("detph", "depth_mm"),
        ("scan unit", "units"),
        ("orientation", "axes"),
    ],
)
def test_a_column_that_only_resembles_a_known_one_is_refused(index, name, meant):
    with pytest.raises(InputError, match=f"If it holds {meant}"):
        read_pairs(index(with_column(name, "1")))


@pytest.mark.parametrize("name", ["notes", "Radiologist", "chemotherapy", "age", "Bra size", "site", "death"])
def test_a_column_about_something_else_is_passed_over(index, name):
    (pair,) = read_pairs(index(with_column(name, "1")))
    assert (pair.plan.radiotherapy, pair.plan.margin_mm, pair.plan.depth_mm) == (False, 10, None)


@pytest.mark.parametrize(
    ("typed", "hour"), [("12:30", 0.5), ("12:30:00", 0.5), ("2:30:00 AM", 2.5), ("2.30", 2.5), ("9", 9)]
)
def test_the_clock_hour_is_read_as_everywhere_else_even_after_a_spreadsheet_saved_it(index, typed, hour):
    assert read_pairs(index(PAIRS, "B,2,", f"B,{typed},"))[0].plan.clock_hour == hour


@pytest.mark.parametrize(("read", "lines"), [(read_subjects, BREASTS), (read_pairs, PAIRS)])
@given(data=st.data())
def test_any_cell_gives_every_row_or_a_refusal(index, read, lines, data):
    rows = [line.split(",") for line in lines]
    row = data.draw(st.sampled_from(rows[::-1]))
    row[data.draw(st.integers(0, len(row) - 1))] = data.draw(ODD_CELLS | st.text(max_size=9))
    with suppress(InputError):
        assert len(read(index(map(",".join, rows)))) == len(lines) - 1
