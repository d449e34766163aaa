import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinical.cohorts.decoding import measure, score, usual
from clinical.details import UNREAD, VARIABLES
from formats.errors import InputError

NAN = math.nan


@pytest.mark.parametrize(
    ("key", "texts", "values"),
    [
        (
            "chemotherapy",
            ["YES", " no.", "1.0", "0", "9", "refused?", "", "n/a"],
            [1, 0, 1, 0, UNREAD, UNREAD, NAN, NAN],
        ),
        ("chemotherapy", ["1", "2"], [UNREAD, UNREAD]),
        ("her2", ["0", "1", "2", "3"], [UNREAD] * 4),
        ("her2", ["0", "1+", "2+", "3+"], [0, 0, NAN, 1]),
        ("er", ["Positve", "neg", "Borderline/Unknown"], [1, 0, NAN]),
        ("er", ["+", "-", "−", "–", ""], [1, 0, 0, 0, NAN]),
        ("her2", ["3+", "1+", "-"], [1, 0, 0]),
        ("her2", ["3+", "1+", "0", "-"], [1, 0, 0, NAN]),
        ("er", ["pos", "neg", "-"], [1, 0, NAN]),
        ("grade", ["G1", "II", "3", "9"], [0, 1, 2, UNREAD]),
        ("tumor_mm", ["22", "2,5 cm", "7,25", "999", "-1", "0", "3 in"], [22, 25, 7.25, *[UNREAD] * 4]),
        ("nodes_positive", ["0", "12", "98", "99"], [0, 12, UNREAD, UNREAD]),
        ("age_years", ["45.123", "60 years", "inf"], [45.123, 60, UNREAD]),
    ],
)
def test_cells_are_read_and_unknown_codes_are_never_guessed(key, texts, values):
    np.testing.assert_array_equal(usual(key)(texts), values)


@pytest.mark.parametrize("text", ["1838", "1,838", "1.838", "1 838", "1,838.0", "1.838,00", "1.838E+03"])
def test_days_are_read_with_any_thousands_separator(text):
    np.testing.assert_allclose(measure(VARIABLES["months"], 0.01)([text, "403"]), [18.38, 4.03])


def test_a_number_that_can_be_read_two_ways_is_refused():
    with pytest.raises(InputError, match=r"1\.838"):
        score()(["1.838", "403"])


@given(st.lists(st.integers(1000, 11000), min_size=1), st.sampled_from(".,"))
def test_either_decimal_mark_gives_the_same_ages(hundredths, mark):
    ages = np.array(hundredths) / 100
    np.testing.assert_allclose(usual("age_years")([f"{age:.2f}".replace(".", mark) for age in ages]), ages)


@given(st.text(max_size=8), st.sampled_from(list(VARIABLES)))
def test_any_text_gives_a_possible_value_or_none(text, key):
    detail, (value,) = VARIABLES[key], usual(key)([text])
    low, high = (0, len(detail.levels) - 1) if detail.levels else detail.possible
    assert not math.isfinite(value) or low <= value <= high
