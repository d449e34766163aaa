import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cli.main import build_parser, main
from cli.plan_options import plan_from
from planner.plan import (
    LENGTH_FIELDS,
    LooksLikeCentimetres,
    Plan,
    hour_in_words,
    length_as_typed,
    typed_hour,
    typed_lengths_mm,
)

HOURS = {
    2: ["2", " 02 ", "2.", "2.00", "2:00", "0200", "2h", "2 o'clock", "2 O’Clock", "two oclock", "2 o/c"],
    2.5: [
        "2.5",
        "2,5",
        "2.50",
        "2.30",
        "2,30",
        "2:30",
        "2h30",
        "half past two",
        "2:30 o'clock",
        "2:30:00 AM",
    ],
    2.25: ["2.15", "2.25", "2:15"],
    0.5: ["12:30", "12.30", "12.5", "12:30:00", "00:30:00", "1230", ".5"],
    12: ["12", "12:00", "twelve o'clock"],
}


@pytest.mark.parametrize(("text", "hour"), [(text, hour) for hour, texts in HOURS.items() for text in texts])
def test_an_hour_is_read_however_it_is_typed(text, hour):
    assert typed_hour(text) == hour


@pytest.mark.parametrize("text", ["", "2:60", "2:3", "2-3", "2:30:15", "2.5:30", "nan", "left", "2 cm"])
def test_other_text_is_no_hour(text):
    with pytest.raises(ValueError, match="not a clock hour"):
        typed_hour(text)


def test_every_minute_of_the_clock_comes_back_from_its_words():
    for minutes in range(1, 721):
        assert typed_hour(hour_in_words(minutes / 60)) == pytest.approx(minutes / 60)


def plan_of(options):
    return plan_from(build_parser().parse_args(f"predict her.ply --out x --density B {options}".split()))


@pytest.mark.parametrize(
    ("options", "lengths"),
    [
        ("--from-nipple 40 --diameter 5", (40, 5, 10)),
        ("--from-nipple 40 --diameter 3 --margin 1", (40, 3, 1)),
        ("--from-nipple 0 --diameter 18", (0, 18, 10)),
        ("--from-nipple 10 --diameter 18 --margin 2", (10, 18, 2)),
        ("--from-nipple 5cm --diameter 1,8CM", (50, 18, 10)),
        ("--from-nipple 5cm --diameter 18 --margin 1cm", (50, 18, 10)),
        ("--from-nipple 5mm --diameter 1.8mm", (5, 1.8, 10)),
    ],
)
def test_small_lengths_and_lengths_with_a_unit_pass(options, lengths):
    plan = plan_of(f"--clock 2 {options}")
    assert (plan.from_nipple_mm, plan.diameter_mm, plan.margin_mm) == lengths


@pytest.mark.parametrize(
    ("options", "remedies"),
    [
        ("--clock 2 --from-nipple 5 --diameter 1.8", ["5cm", "1.8cm"]),
        ("--clock 2 --from-nipple 5 --diameter 18", ["5cm"]),
        ("--clock 2 --from-nipple 50 --diameter 1.8", ["1.8cm"]),
        ("--clock 2 --from-nipple 12 --diameter 3 --margin 1", ["12cm", "3cm", "1cm"]),
        ("--clock 2 --from-nipple 5cm --diameter 2cm --margin 1", ["1cm"]),
        ("--clock 2 --from-nipple 50 --depth 1.5 --size small", ["1.5cm"]),
        ("--quadrant UOQ --diameter 3", ["3cm"]),
    ],
)
def test_a_plan_that_looks_like_centimetres_is_queried(options, remedies):
    with pytest.raises(LooksLikeCentimetres) as doubt:
        plan_of(options)
    assert re.findall(r"[\d.]+cm", str(doubt.value)) == remedies


def test_the_command_line_refuses_centimetres_before_it_opens_the_source(tmp_path, capsys):
    plan = ["--density", "B", "--clock", "2", "--from-nipple", "5", "--diameter", "1.8"]
    assert main(["predict", str(tmp_path / "her.ply"), *plan, "--out", str(tmp_path / "out")]) == 2
    assert "write 1.8cm, or 1.8mm" in capsys.readouterr().err
    assert plan_of("--clock 2 --from-nipple 5cm --diameter 1.8cm") == Plan("B", None, 2, 50, diameter_mm=18)


@settings(max_examples=100, derandomize=True)
@given(st.dictionaries(st.sampled_from(LENGTH_FIELDS), st.integers(0, 300).map(lambda tenths: tenths / 10)))
def test_lengths_that_the_window_fills_in_are_never_queried(lengths):
    assert typed_lengths_mm({name: length_as_typed(name, mm) for name, mm in lengths.items()}) == lengths
