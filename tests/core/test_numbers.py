import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rlite.runtime.number_text import common_format, layout_deciders, number_text, parse_number

FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(st.integers(0, 10**6), st.integers(-8, 8), st.integers(0, 9), st.integers(1, 12))
def test_a_few_numbers_decide_the_layout_of_many(seed, scale, decimals, digits):
    data = np.random.default_rng(seed).standard_t(2, 600).round(decimals) * 10.0**scale
    assert common_format(layout_deciders(data, digits).tolist(), digits) == common_format(
        data.tolist(), digits
    )


@given(FINITE | st.floats(-1e6, 1e6), st.sampled_from([7, 15]))
def test_the_short_cut_for_one_number_agrees_with_the_general_layout(number, digits):
    assert number_text(number, digits) == common_format([number], digits).text(number)


@given(FINITE)
def test_seventeen_digits_read_back_exactly(number):
    assert parse_number(number_text(number, 17)) == number
