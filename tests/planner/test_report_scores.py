"""Whole sets of sentences, each with the values that it states."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from planner.report_text import read_report

SCORED = ("side", "clock_hour", "from_nipple_mm", "depth_mm", "diameter_mm", "density")


@dataclass
class Score:
    misread: list = field(default_factory=list)  # a wrong value, or a doubt passed over, with no question
    found: list = field(default_factory=list)  # for each stated value
    asked: list = field(default_factory=list)  # for each clear sentence


def agrees(name, value, label):
    if not label or name in ("side", "density"):
        return value == label
    difference = value - float(label)
    return abs((difference + 6) % 12 - 6 if name == "clock_hour" else difference) < 0.051


def score(path):
    result = Score()
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines(keepends=True)):
        reading, must_ask = read_report(row["text"]), row["must_ask"] not in ("", "0")
        values = {name: getattr(reading, name) for name in SCORED if name in row}
        right = {name: agrees(name, value, row[name]) for name, value in values.items() if value is not None}
        if not reading.questions and (must_ask or not all(right.values())):
            result.misread.append(row["text"])
        if not must_ask:
            result.found += [right.get(name, False) for name in values if row[name]]
            result.asked.append(bool(reading.questions))
    return result


def check(path):
    result = score(path)
    assert result.misread == []
    assert sum(result.found) >= 0.8 * len(result.found)
    assert sum(result.asked) <= len(result.asked) / 3


def test_no_sentence_of_the_model_labelled_set_is_misread():
    check(Path(__file__).with_name("model-labelled-reports.csv"))


def test_no_sentence_beside_the_real_data_is_misread(real_data):
    path = real_data.parent / "cases" / "reports.csv"
    if not path.is_file():
        pytest.skip("no cases beside the real data")
    check(path)
