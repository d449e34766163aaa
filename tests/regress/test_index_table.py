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
        (read_pairs, PAIRS, "months", "months,Radiotherapy (y/n)", "If it holds radiotherapy"),
        (read_pairs, PAIRS, "B,2,", "B,2.30,", "hours or minutes"),
        (read_pairs, PAIRS, "b.ply", "a.ply", "same file"),
    ],
)
def test_what_would_be_misread_is_refused(index, read, lines, old, new, words):
    with pytest.raises(InputError, match=words):
        read(index(lines, old, new))


@pytest.mark.parametrize(("read", "lines"), [(read_subjects, BREASTS), (read_pairs, PAIRS)])
@given(data=st.data())
def test_any_cell_gives_every_row_or_a_refusal(index, read, lines, data):
    rows = [line.split(",") for line in lines]
    row = data.draw(st.sampled_from(rows[::-1]))
    row[data.draw(st.integers(0, len(row) - 1))] = data.draw(ODD_CELLS | st.text(max_size=9))
    with suppress(InputError):
        assert len(read(index(map(",".join, rows)))) == len(lines) - 1
