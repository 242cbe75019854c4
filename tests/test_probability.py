"""Properties of the distributions, the samplers and the exact tests."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from rlite.estimation import distributions as d
from rlite.estimation.hypothesis.network import fisher_p_value
from rlite.estimation.hypothesis.regression import durbin_watson_tails
from rlite.estimation.random import sampling
from rlite.estimation.random.stream import RandomStream

shapes = st.floats(0.05, 5000)
chances = st.floats(-60, -0.01).map(math.exp)
seeds = st.integers(0, 2**31 - 1)


@given(st.floats(0.001, 0.999), shapes, shapes)
def test_beta_tails_agree_with_scipy(x, a, b):
    assert d.pbeta(x, a, b) == pytest.approx(special.betainc(a, b, x), rel=1e-10, abs=1e-250)
    upper = special.betaincc(a, b, x)
    assert d.pbeta(x, a, b, lower=False) == pytest.approx(upper, rel=1e-10, abs=1e-250)


@given(st.floats(0.001, 6000), shapes)
def test_gamma_tails_agree_with_scipy(x, a):
    assert d.pgamma(x, a) == pytest.approx(special.gammainc(a, x), rel=1e-9, abs=1e-250)
    upper = special.gammaincc(a, x)
    assert d.pgamma(x, a, lower=False) == pytest.approx(upper, rel=1e-9, abs=1e-250)


@given(chances, st.floats(0.5, 500), st.floats(0.5, 500), st.booleans())
def test_quantiles_invert_distribution_functions(p, a, b, lower):
    for name, parameters in (("norm", (0, a)), ("t", (a,)), ("chisq", (a,)), ("f", (a, b))):
        quantile = getattr(d, "q" + name)(p, *parameters, lower=lower)
        back = getattr(d, "p" + name)(quantile, *parameters, lower=lower)
        assert back == pytest.approx(p, rel=1e-10, abs=0)


@given(chances, st.integers(1, 10**6), st.floats(0.001, 0.999))
def test_a_binomial_quantile_is_the_first_count_to_reach_its_chance(p, size, prob):
    count = d.qbinom(p, size, prob)
    assert d.pbinom(count - 1, size, prob) < p <= d.pbinom(count, size, prob) * (1 + 1e-11)


@pytest.mark.parametrize(("x", "ncp"), [(0.01, 3), (9, 3), (900, 4), (3, 400)])
def test_noncentral_tails_keep_their_digits(x, ncp):
    # With one degree of freedom, the variable is the square of a shifted normal.
    root, shift = math.sqrt(x), math.sqrt(ncp)
    upper = d.pnorm(root, shift, lower=False) + d.pnorm(-root, shift)
    assert d.pnchisq(x, 1, ncp, lower=False) == pytest.approx(upper, rel=1e-12, abs=0)
    lower = d.pnorm(root, shift) - d.pnorm(-root, shift)
    assert d.pnchisq(x, 1, ncp) == pytest.approx(lower, rel=1e-12, abs=0)


@given(seeds, st.lists(st.integers(0, 700), max_size=5))
def test_the_size_of_each_request_does_not_change_the_stream(seed, sizes):
    pieces, whole = RandomStream(seed=seed), RandomStream(seed=seed)
    drawn = [pieces.normals(size) for size in sizes]
    assert np.array_equal(np.concatenate([[], *drawn]), whole.normals(sum(sizes)))
    assert np.array_equal(pieces.state(), whole.state())


@given(seeds, st.integers(1, 2**40))
def test_large_and_small_samples_agree(seed, n):
    one_by_one, at_once = RandomStream(seed=seed), RandomStream(seed=seed)
    expected = [sampling.random_index(one_by_one, n) for _ in range(2001)]
    assert sampling.with_replacement(at_once, n, 2001).tolist() == expected
    assert one_by_one.uniform() == at_once.uniform()


def enumerated_p_value(table):
    """Fisher's p-value for two rows, from every first row that has the right total."""
    columns = table.sum(axis=0).tolist()
    rows = itertools.product(*(range(total + 1) for total in columns))
    ways = [math.prod(map(math.comb, columns, row)) for row in rows if sum(row) == table[0].sum()]
    seen = math.prod(map(math.comb, columns, table[0].tolist()))
    return sum(each for each in ways if each <= seen) / sum(ways)


@given(st.lists(st.integers(0, 4), min_size=8, max_size=8))
def test_the_network_sums_the_tables_that_enumeration_does(cells):
    table = np.reshape(cells, (2, 4))
    assert fisher_p_value(table.T) == pytest.approx(enumerated_p_value(table))


@given(st.floats(0.3, 3.7), st.integers(4, 40))
def test_the_durbin_watson_tails_add_to_one(statistic, n):
    design = np.column_stack((np.ones(n), np.arange(n)))
    assert sum(durbin_watson_tails(statistic, design, True)) == pytest.approx(1, abs=1e-7)


def test_each_session_has_its_own_stream(r, shared_r):
    r("set.seed(1)")
    shared_r("set.seed(1); runif(5)")
    assert r("runif(1)") == shared_r("set.seed(1); runif(1)")


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("rnorm(1e12)", "cannot allocate"),
        ("sample(1e12)", "cannot allocate"),
        ("pwilcox(3, 1e5, 1e5)", "too large for the exact distribution"),
        ("fisher.test(matrix(1:64 * 50, 8))", "simulate.p.value"),
        ("t.test(letters)", "must be numeric"),
        ("set.seed(1, kind = 'Knuth-TAOCP')", "not supported"),
    ],
)
def test_what_is_out_of_reach_is_refused(r, code, complaint):
    assert complaint in r.error(code)


@pytest.mark.parametrize("odd", [1.0, 0.0, -1.0, 0.5, 1e9, math.inf, math.nan])
def test_long_likelihoods_agree_with_single_values(odd):
    x = np.random.default_rng(1).uniform(0.01, 0.99, 2500)
    counts, mean = np.floor(x * 90), x[::-1] * 100
    cases = [
        (d.dnorm, x, x[::-1], 0.3), (d.dlnorm, x, 1.0, mean), (d.dweibull, x, 2.5, mean),
        (d.dgamma, mean, 90.5, x), (d.dbeta, x, 0.2, 80.0), (d.dt, mean, 2.5),
        (d.dpois, counts, mean), (d.dbinom, counts, 90.0, x[::-1]), (d.dbeta, x, 9.0, 2.5),
        (d.dnbinom_mean, counts, 0.01, mean), (d.plogis, mean, 90.0, 3.0, False),
    ]  # fmt: skip
    for (function, *usual), logged in itertools.product(cases, (False, True)):
        for place in range(function.arity):
            args = [*usual, logged]
            args[place] = np.append(odd, usual[place][1:]) if np.ndim(usual[place]) else odd
            rows = [[a[i].item() if np.ndim(a) else a for a in args] for i in range(40)]
            singly = [function(*row) for row in rows]
            assert function(*args)[:40] == pytest.approx(singly, rel=1e-14, abs=1e-15, nan_ok=True)


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("logged", [True, False])
def test_long_normal_chances_are_those_of_single_values(lower, logged):
    q = np.append(np.random.default_rng(1).uniform(-15, 17, 3000), [-50, 50, np.inf])
    singly = [d.pnorm(each, 1.0, 2.0, lower, logged) for each in q.tolist()]
    np.testing.assert_allclose(d.pnorm(q, 1.0, 2.0, lower, logged), singly, rtol=4e-15)
