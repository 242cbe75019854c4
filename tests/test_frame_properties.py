"""Grouping, joining and order statistics against plain Python and numpy."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlite.estimation.association import kendall
from rlite.estimation.blocks import Dense
from rlite.estimation.descriptive import median, quantiles
from rlite.runtime.ordering import group_codes
from rlite.runtime.values import Character

KEYS = st.lists(st.integers(0, 5), min_size=1, max_size=40)
NUMPY_METHODS = {
    1: "inverted_cdf",
    2: "averaged_inverted_cdf",
    4: "interpolated_inverted_cdf",
    5: "hazen",
    6: "weibull",
    7: "linear",
    8: "median_unbiased",
    9: "normal_unbiased",
}


def vector(items):
    return f"c({', '.join(map(str, items))})"


def numbers(text):
    return [int(word) for word in text.split()]


@given(KEYS, KEYS)
def test_merge_pairs_every_two_rows_with_equal_keys(shared_r, left, right):
    found = numbers(
        shared_r(f"""
        a <- {vector(left)}; b <- {vector(right)}
        m <- merge(data.frame(k = a, i = seq_along(a)), data.frame(k = b, j = seq_along(b)), all.x = TRUE)
        m[is.na(m)] <- 0; cat(t(m[-1]))""")
    )
    expected = [
        (i, j)
        for i, key in enumerate(left, 1)
        for j in [j for j, other in enumerate(right, 1) if other == key] or [0]
    ]
    assert sorted(zip(found[::2], found[1::2], strict=True)) == expected


@given(KEYS)
def test_every_way_of_counting_agrees(shared_r, keys):
    counts = [count for _, count in sorted(Counter(keys).items())]
    found = shared_r(f"""
        k <- {vector(keys)}
        cat(table(k), tapply(k, k, length), aggregate(k, list(k), length)$x, lengths(split(k, k)),
            xtabs(~k), summary(factor(k)))""")
    assert numbers(found) == counts * 6


@given(st.integers(1, 1000), st.sampled_from(["cumsum", "seq_along"]))
def test_running_values_of_all_groups_are_those_of_each(shared_r, seed, name):
    shared_r(f"""
        set.seed({seed}); x <- rnorm(60); k <- sample(c(NA, 1:20), 60, TRUE)
        stopifnot(identical(ave(x, k, FUN = {name}), ave(x, k, FUN = function(v) {name}(v))))""")


@pytest.mark.parametrize("name", ["sum", "mean", "sd", "median", "max"])
@pytest.mark.parametrize("values", ["1:9 / 4", "1:9", "c(TRUE, FALSE)"])
@pytest.mark.parametrize("na_rm", ["TRUE", "FALSE"])
def test_a_statistic_of_all_groups_is_that_of_each(shared_r, name, values, na_rm):
    shared_r(f"""
        set.seed(1); x <- sample(c(NA, {values}), 90, TRUE); k <- sample(40, 90, TRUE); x[k == k[1]] <- NA
        each <- suppressWarnings(sapply(sort(unique(k)), function(j) {name}(x[k == j], na.rm = {na_rm})))
        stopifnot(identical(as.vector(suppressWarnings(tapply(x, k, {name}, na.rm = {na_rm}))), each))""")


@given(KEYS)
def test_splitting_and_binding_keep_every_row(shared_r, keys):
    shared_r(f"""
        d <- data.frame(k = {vector(keys)}); d$f <- factor(letters[d$k + 1]); d$i <- seq_len(nrow(d))
        bound <- do.call(rbind, split(d, d$k))
        stopifnot(identical(as.list(unsplit(split(d, d$k), d$k)), as.list(d)),
                  identical(as.list(bound[order(bound$i), ]), as.list(d)))""")


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=30), st.integers(0, 16))
def test_quantiles_match_numpy(values, sixteenths):
    data, p = np.array(values, dtype=float), sixteenths / 16
    for kind, name in NUMPY_METHODS.items():
        assert quantiles(data, [p], kind)[0] == pytest.approx(np.quantile(data, p, method=name))


@pytest.mark.parametrize("count", [2000, 2001])
def test_median_of_a_long_sample(count):
    data = np.random.default_rng(1).normal(size=count)
    assert median(data) == np.median(data)
    data[5] = np.nan
    assert np.isnan(median(data))


def test_kendall_score_of_a_long_sample_with_ties():
    x, y = np.random.default_rng(2).integers(0, 20, (2, 300, 1)).astype(float)
    assert kendall(Dense(x), Dense(y))[0].item() == (np.sign(x - x.T) * np.sign(y - y.T)).sum()


def test_long_text_groups_by_value_whatever_the_addresses():
    rng = np.random.default_rng(3)
    pool = np.array([None, *(f"word {k % 40}" for k in range(80))], dtype=object)
    data = pool[rng.integers(0, len(pool), 60_000)]
    data[::7] = [f"word {k}" for k in rng.integers(0, 5000, len(data[::7]))]
    codes, first = group_codes(Character(data))
    assert data[first].tolist() == list(dict.fromkeys(data.tolist()))
    assert (data[first][codes] == data).all()
