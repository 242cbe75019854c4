"""The blocked ways to a covariance give what the plain definitions do."""

import numpy as np
import pytest

from rlite.estimation.association import kendall, pairwise, pearson
from rlite.estimation.blocks import Chosen, Columns, Dense


@pytest.fixture
def table():
    values = np.random.default_rng(1).normal(size=(70_000, 4))
    values[:, 1] = np.sort(values[:, 1]) + 1e9
    values[:, 2] += values[:, 0]
    return values


def test_covariance_in_blocks_survives_a_trend_far_from_zero(table):
    expected = np.cov((table - table[0]).T)
    assert np.allclose(pearson(Columns(list(table.T)), None)[0], expected, rtol=1e-11, atol=0)
    between = pearson(Dense(table[:, :1]), Dense(table[:, 1:]))[0]
    assert np.allclose(between, expected[:1, 1:], rtol=1e-11, atol=0)


def test_a_long_constant_column_has_no_correlation(table):
    table[:, 3] = 0.1
    with np.errstate(invalid="ignore"):
        result, is_constant = pearson(Dense(table), None, True)
    assert is_constant
    assert np.isnan(result[3]).all()


def test_pairwise_correlations_use_the_cases_that_each_pair_has(table):
    table = table[::100].copy()
    table[:, 1] -= 1e9
    table[np.random.default_rng(2).random(table.shape) < 0.2] = np.nan
    table[np.isnan(table[:, 0]), 3] = 1e8  # far from the cases that it shares with the first
    result = pairwise(pearson, table, table, True, np.nan)[0]
    for i, j in np.ndindex(result.shape):
        both = Chosen(Dense(table[:, [i, j]]), ~np.isnan(table[:, i] + table[:, j]))
        assert result[i, j] == pytest.approx(pearson(both, None, True)[0][0, 1], rel=1e-10)


def test_kendall_score_of_a_long_sample_without_ties(table):
    x, y = table[:500, :1], table[:500, 2:3]
    assert kendall(Dense(x), Dense(y))[0].item() == (np.sign(x - x.T) * np.sign(y - y.T)).sum()
