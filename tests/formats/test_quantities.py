import pytest
from hypothesis import given
from hypothesis import strategies as st

from formats.quantities import typed_number


@given(st.floats(allow_nan=False))
def test_a_number_reads_the_same_with_a_point_or_a_comma_and_either_minus(value):
    assert typed_number(repr(value)) == typed_number(f" {value!r} ".translate({46: ",", 45: "−"})) == value


@pytest.mark.parametrize("text", ["", "1_5", "1,2,3", "1.200,5", "4 cm", "-"])
def test_other_text_is_no_number(text):
    assert typed_number(text) is None
