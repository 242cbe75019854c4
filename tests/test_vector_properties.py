"""Properties of sorting, matching, rounding and linear algebra on generated input."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlite.estimation.hashing import key_codes
from rlite.estimation.roots import polynomial_roots
from rlite.estimation.running_sums import running_sums
from rlite.runtime.rounding import round_decimals, round_number

seeds = st.integers(0, 10_000)
cells = st.sampled_from(["NA", "NaN", "Inf", "-1", "0", "1", "2.5", "3"])
vectors = st.lists(cells, max_size=8).map(lambda items: f"as.numeric(c({', '.join(items)}))")


@given(vectors, vectors, st.sampled_from([1, 300]))
def test_matching_agrees_whatever_the_length(shared_r, x, table, times):
    shared_r(f"""
        x <- rep({x}, {times}); table <- {table}
        stopifnot(
          identical(x %in% table, !is.na(match(x, table))),
          identical(unique(x), x[!duplicated(x)]),
          identical(unique(x)[match(x, unique(x))], x),
          setequal(union(intersect(x, table), setdiff(x, table)), x))""")


@given(vectors, st.sampled_from([1, 400]), st.sampled_from(["TRUE", "FALSE"]))
def test_sort_order_and_rank_agree(shared_r, x, times, decreasing):
    shared_r(f"""
        x <- rep({x}, {times}); down <- {decreasing}
        stopifnot(
          identical(sort(x, down), x[order(x, decreasing = down, na.last = NA)]),
          identical(order(x, decreasing = down), order(x, x, decreasing = down)),
          identical(order(rank(x, ties.method = "first")), order(x)),
          sum(rank(x)) == sum(seq_along(x)))""")


@given(st.integers(-(10**7), 10**7), st.integers(0, 9), st.integers(0, 8))
def test_every_way_of_rounding_agrees(whole, scale, digits):
    x = np.array([whole * 5 / 10**scale])
    careful = round_decimals(x, np.array([digits]))[0]
    assert round_decimals(x, digits)[0] == round_number(x.item(), digits) == careful
    assert abs(careful - x[0]) <= 0.5 * 10.0**-digits + 4 * abs(np.spacing(x[0]))


@given(seeds, st.integers(1, 6))
def test_decompositions_rebuild_the_matrix(shared_r, seed, size):
    shared_r(f"""
        set.seed({seed}); x <- matrix(rnorm(10 * {size}), 10); s <- crossprod(x)
        e <- eigen(s); d <- svd(x); q <- qr(x)
        stopifnot(
          all.equal(e$vectors %*% (e$values * t(e$vectors)), s),
          all.equal(d$u %*% (d$d * t(d$v)), x),
          all.equal(qr.Q(q) %*% qr.R(q), x),
          all.equal(chol2inv(chol(s)), solve(s)),
          all.equal(det(s), prod(e$values)))""")


@pytest.mark.parametrize("name", ["sum", "mean", "max", "min", "sd", "var"])
def test_apply_gives_the_same_for_a_builtin_and_a_closure(shared_r, name):
    shared_r(f"""
        set.seed(1); x <- matrix(rnorm(12), 3, dimnames = list(letters[1:3], NULL))
        for (x in list(x, replace(x, 2, NA))) for (margin in 1:2) stopifnot(
          all.equal(apply(x, margin, {name}), apply(x, margin, function(v) {name}(v))))""")


@given(seeds, st.integers(1, 12))
def test_roots_rebuild_the_polynomial(seed, degree):
    coefficients = np.append(1, np.random.default_rng(seed).normal(size=degree)).astype(complex)
    np.testing.assert_allclose(np.poly(polynomial_roots(coefficients)), coefficients, atol=1e-8)


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 5), max_size=40))
def test_hashed_keys_are_numbered_as_they_appear(keys):
    codes, firsts = key_codes(np.array(keys, dtype=np.int64))
    distinct = list(dict.fromkeys(keys))
    assert codes.tolist() == [distinct.index(key) for key in keys]
    assert firsts.tolist() == [keys.index(key) for key in distinct]


@given(seeds)
def test_running_sums_are_rounded_once(seed):
    x = np.random.default_rng(seed).normal(size=50) * 10.0 ** np.arange(-3, 7, 0.2)
    exact = [math.fsum(x[: end + 1]) for end in range(len(x))]
    np.testing.assert_allclose(running_sums(x), exact, rtol=2**-52)
