import json

import pytest

import planner
from cli.main import main

REPORT = "Density: C\r\nLeft breast: 18 × 12 mm mass at 2 o’clock, N+5, 6 mm from the skin.\r\nBI-RADS 5\r\n"


@pytest.fixture
def run(tmp_path, capsys):
    def read(content, *options):
        (tmp_path / "report.txt").write_bytes(content)
        status = main(["read-report", str(tmp_path / "report.txt"), *options])
        printed = capsys.readouterr()
        return status, printed.out or printed.err

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_report_reads_alike_however_it_was_saved(run, encoding):
    status, printed = run(REPORT.encode(encoding), "--json")
    stated = {"side": "left", "clock_hour": 2, "from_nipple_mm": 50, "depth_mm": 15, "diameter_mm": 18}
    assert status == 0
    assert json.loads(printed).items() >= (stated | {"density": "C", "questions": []}).items()
    assert json.loads(printed) == planner.read_report(REPORT).summary()


def test_each_value_is_printed_with_its_words_and_each_doubt_as_a_question(run):
    status, printed = run(b"Lt breast mass, N+5, at 2-3 o'clock")
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert status == 0
    assert {'From the nipple 50 mm "N+5"', "Clock not stated"} <= set(lines)
    assert lines[-1].startswith("Question: The text gives 2 and 3 o'clock")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"%PDF-1.7 left", "not plain text"), (b"a " * 50_000, "over 20,000 characters")],
    ids=["empty", "pdf", "long"],
)
def test_what_is_no_report_is_refused(run, content, cause):
    status, printed = run(content)
    assert status == 2 and cause in printed
