import csv
import datetime
import io
import re
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formats import tables
from formats.errors import InputError
from formats.tables import read_table

CLEAN = {"id": ["a", "b"], "age": ["50", "61"], "grade": ["1", ""]}


def cells(path):
    table = read_table(path, lambda name: name.strip() in CLEAN)
    return {column.name: column.cells().tolist() for column in table.columns if column.name}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "id,age,grade\na,50,1\nb,61,\n",
        "id;age;grade\r\na;50;1\r\nb;61;",
        "id\tage\tgrade\ra\t50\t1\rb\t61\t\r",
        'sep=,\n"Our patients,\n2024"\n\nid, age, grade\na, 50, 1\n,,\n\nb, 61\nTotal,111,\n',
        "#x,age,grade,id\n#1,1,1,1\nid,age,grade,\na,50,1,\nb,61,,\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "table.csv").write_bytes(text.encode(encoding))
    assert cells(tmp_path / "table.csv") == CLEAN


def test_a_workbook_is_read_from_the_sheet_that_holds_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (["Our patients"], [], ["id", "age", "grade"], ["a", 50, 1], [], ["b", 61.0]):
        sheet.append(row)
    book.save(tmp_path / "table.XLSX")
    assert cells(tmp_path / "table.XLSX") == CLEAN
    assert read_table(tmp_path / "table.XLSX").row_numbers.tolist() == [4, 6]


@given(
    st.lists(st.lists(st.text('ab,;"\n é', max_size=5), min_size=2, max_size=2), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_quoted_text_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("tables") / "table.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([list(CLEAN), *(["x", *row] for row in rows)])
    assert cells(path)["grade"] == [row[1].strip() for row in rows]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv", b"id,age\n", "no rows"),
        ("t.csv", b"id,age\na,50,5\n", "Row 2 .* more cells"),
        ("t.csv", b"id,age\na,50,5,7\nb,60\n", "more cells"),
        ("t.csv", b'id,age\n"a,50\nb,60\n', "unclosed quote"),
        ("t.xlsx", b"id,age\na,50\n", "not a workbook"),
        ("t.csv", b"a," * 3000, "columns"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        cells(tmp_path / name)


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TEXT_BYTES", 5)
    (tmp_path / "t.csv").write_text("id,age\na,50\n")
    with pytest.raises(InputError, match="is over"):
        cells(tmp_path / "t.csv")


def test_a_formulas_error_is_not_an_empty_cell(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "age"], ["a", "#DIV/0!"]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert cells(tmp_path / "t.xlsx")["age"] == ["#DIV/0!"]


def test_a_stray_cell_far_below_a_workbooks_table_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(list(CLEAN))
    book.active["J30"] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="row 30 and column 10"):
        patch.setattr(tables, "MAX_SHEET_CELLS", 299)
        cells(tmp_path / "t.xlsx")


def test_rows_keep_their_cells_and_numbers_in_a_long_table_with_gaps(tmp_path):
    lines = [f"p{at},{at % 7},,," if at % 10 else "" for at in range(2, 1002)]
    (tmp_path / "t.csv").write_text("\n".join(["id,age", *lines]))
    numbers = read_table(tmp_path / "t.csv").row_numbers.tolist()
    assert len(numbers) == 900
    assert cells(tmp_path / "t.csv") == {
        "id": [f"p{n}" for n in numbers],
        "age": [str(n % 7) for n in numbers],
    }


@pytest.fixture(scope="module")
def workbook_parts():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (list(CLEAN), ["a", 50.5, True], ["b", datetime.date(2020, 1, 2), "#N/A"]):
        book.active.append(row)
    book.save(content)
    with zipfile.ZipFile(content) as archive:
        return {name: archive.read(name) for name in archive.namelist() if "theme" not in name}


@given(data=st.data())
def test_a_workbook_spoilt_anywhere_is_refused_or_read(tmp_path_factory, workbook_parts, data):
    name = data.draw(st.sampled_from(["xl/worksheets/sheet1.xml"] * 8 + list(workbook_parts)))
    pieces = re.split(rb'(["<>])', workbook_parts[name])
    odd = [b"", b"0", b"-1", b"1e308", b"99999999999", b"A0", b"ZZZZZZZ9", b"s", b"d", b"<", b"\xff"]
    pieces[data.draw(st.integers(0, len(pieces) - 1))] = data.draw(st.sampled_from(odd))
    path = tmp_path_factory.getbasetemp() / "spoilt.xlsx"
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in (workbook_parts | {name: b"".join(pieces)}).items():
            archive.writestr(member, content)
    with suppress(InputError):
        assert read_table(path).row_numbers.size
