"""Properties of sorting, matching, rounding and linear algebra on generated input."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlite.estimation import sorting, threads
from rlite.estimation.descriptive import variance
from rlite.estimation.hashing import _codes_of_few, hashed_codes, key_codes
from rlite.estimation.roots import polynomial_roots
from rlite.estimation.running_sums import _accumulate, _accumulated_by_arrays, running_sums
from rlite.library.utils.combinations import _choices
from rlite.runtime import summation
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
    distinct = list(dict.fromkeys(keys))
    array = np.array(keys, dtype=np.int64)
    for codes, firsts in (
        key_codes(array),
        hashed_codes([array]),
        hashed_codes([array % 2, array]),
    ):
        assert codes.tolist() == [distinct.index(key) for key in keys]
        assert firsts.tolist() == [keys.index(key) for key in distinct]


@pytest.mark.parametrize("rare", [0, 30, 5000])
def test_a_short_hash_numbers_keys_rightly_or_not_at_all(rare):
    random = np.random.default_rng(rare)
    keys = random.choice(random.integers(-(2**62), 2**62, 20), 100_000)
    keys[1 : 2 * rare : 2] = random.integers(0, 2**62, rare)  # which the sample misses
    found = _codes_of_few(keys)
    assert (found is None) == (rare == 5000)
    assert found is None or all(map(np.array_equal, found, hashed_codes([keys])))


@given(seeds)
def test_running_sums_are_rounded_once(seed):
    x = np.random.default_rng(seed).normal(size=50) * 10.0 ** np.arange(-3, 7, 0.2)
    exact = [math.fsum(x[: end + 1]) for end in range(len(x))]
    np.testing.assert_allclose(running_sums(x), exact, rtol=2**-52)


def _keys(kind, count, random):
    return {
        "few": lambda: random.integers(-3, 4, count).astype(np.int32),
        "wide": lambda: random.integers(-(2**31) + 1, 2**31, count).astype(np.int32),
        "normal": lambda: random.normal(size=count),
        "close": lambda: np.append(
            1 + random.integers(0, count, count) * 2.0**-52, [-np.inf, 1e300]
        ),
        "zeros": lambda: random.choice([0.0, -0.0, -1.5, np.inf], count),
    }[kind]()


@pytest.mark.parametrize("count", [1500, 300_000])
@pytest.mark.parametrize("kind", ["few", "wide", "normal", "close", "zeros"])
def test_long_keys_are_ordered_as_by_a_stable_sort(kind, count):
    keys = _keys(kind, count, np.random.default_rng(count))
    assert np.array_equal(sorting.stable_order(keys), np.argsort(keys, kind="stable"))
    assert np.array_equal(sorting.sorted_copy(keys), np.sort(keys))


@given(st.lists(st.text("aAbB _-1", max_size=6), unique=True, max_size=20))
def test_many_strings_sort_as_a_few_do(shared_r, texts):
    shared_r(f"""
        x <- as.character(c({", ".join(map(repr, texts))}))
        stopifnot(identical(order(c(x, paste0("z", 1:1100)))[seq_along(x)], order(x)))""")


@pytest.mark.parametrize(
    "f",
    [
        "sum", "mean", "max", "length", "function(v) v[2]", "function(v) v - min(v)",
        "function(v) if (length(v) > 9) sum(v > 0) else NA", "function(v) paste(v[1])",
    ],
)  # fmt: skip
def test_a_function_of_many_groups_equals_a_call_for_each(shared_r, f):
    shared_r(f"""
        set.seed(1); x <- sample(c(NA, -99:99 / 4), 5e4, TRUE); g <- sample(5e3, 5e4, TRUE)
        f <- {f}; parts <- split(x, g); each <- lapply(parts, function(v) do.call(f, list(v)))
        stopifnot(
          all.equal(lapply(parts, f), each, tolerance = 1e-15),
          all.equal(c(tapply(x, g, f, simplify = FALSE)), each, tolerance = 1e-15))""")


@pytest.mark.parametrize("cores", [1, 3])
def test_results_do_not_depend_on_the_number_of_threads(monkeypatch, cores):
    x = np.random.default_rng(1).normal(size=threads.LONG + 7)
    expected = np.exp(x).tobytes(), summation.mean(x), variance(x)
    monkeypatch.setattr(threads, "CORES", cores)
    assert (threads.mapped(np.exp, x).tobytes(), summation.mean(x), variance(x)) == expected


def test_a_failure_in_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.in_threads(lambda number: 1 / number, [1, 0, 2])


@pytest.mark.parametrize(
    "name", "sum mean var sd median min max length any all which.max which.min".split()
)
@pytest.mark.parametrize("x", ["rnorm(60)", "sample(9, 60, TRUE)", "c(NA, runif(59) > 0.5)"])
def test_groups_give_the_same_for_a_builtin_and_a_closure(shared_r, name, x):
    shared_r(f"""
        set.seed(1); x <- {x}; slow <- function(v, ...) {name}(v, ...)
        agree <- function(a, b) stopifnot(all.equal(a, b, 1e-15), typeof(a) == typeof(b))
        suppressWarnings(for (g in list(gl(6, 10), gl(12, 1, 60), c(20, sample(8, 59, TRUE)))) {{
          agree(tapply(x, g, {name}), tapply(x, g, slow))
          if ("..." %in% names(formals(args({name}))) || "{name}" %in% c("var", "sd"))
            agree(tapply(x, g, {name}, na.rm = TRUE), tapply(x, g, slow, na.rm = TRUE))
        }})""")


@given(seeds, st.sampled_from([0.0, 1e9, math.inf, math.nan]))
def test_running_sums_are_the_same_by_arrays_and_by_the_kernel(seed, outlier):
    x = np.random.default_rng(seed).normal(size=50)
    x[seed % 50], out = outlier, np.empty(50)
    with np.errstate(invalid="ignore"):
        _accumulate(x, out)
        assert np.array_equal(_accumulated_by_arrays(x), out, equal_nan=True)


@given(seeds, st.sampled_from([0.0, 1e6, -0.1]))
def test_sums_of_thousands_are_rounded_once(seed, centre):
    x = np.random.default_rng(seed).normal(centre, size=5000)
    assert summation.total(x) == math.fsum(x)
    assert summation.mean(np.full(5000, x[0])) == x[0]


@pytest.mark.parametrize("op", ["+", "/", "^", "%%", "%/%"])
def test_long_arithmetic_equals_short(r, op):
    r(f"""
        x <- c(NA, NaN, -Inf, -2.5, 0, 1, 7); y <- c(2, 2, 3, -2, 0, Inf, 0.5); times <- 3.1e5
        X <- rep(x, times); Y <- rep(y, times)
        stopifnot(
          identical(X {op} Y, rep(x {op} y, times)),
          identical((X + 0) {op} 3, rep(x {op} 3, times)),
          identical(3L {op} X, rep(3 {op} x, times)))""")


@given(st.lists(st.sampled_from(["NA", "0", "0.5", "1", "2.9", "4", "9", "Inf"]), max_size=4))
def test_subscripts_select_as_they_do_singly(shared_r, index):
    shared_r(f"""
        i <- as.numeric(c({", ".join(index)})); x <- c(a = 1, b = 2, c = 3, d = 4)
        singly <- function(v) c(v[0], unlist(lapply(i, function(k) v[k])))
        kept <- trunc(i[is.finite(i)])
        stopifnot(
          identical(unname(x)[i], singly(unname(x))),
          identical(unname(x[i]), unname(singly(x))),
          !any(kept > 0) || identical(x[-kept], x[!seq_along(x) %in% kept]))""")


@pytest.mark.parametrize("breaks", ["-300:300 / 100", "c(-Inf, sort(round(rnorm(200), 2)), Inf)"])
@pytest.mark.parametrize("is_open", ["TRUE", "FALSE"])
def test_long_vectors_fall_into_the_intervals_that_short_ones_do(r, breaks, is_open):
    r(f"set.seed(1); x <- c(round(rnorm(999), 2), NA, Inf, -Inf); breaks <- {breaks}")
    r(f"found <- function(v) findInterval(v, breaks, left.open = {is_open})")
    assert r("identical(found(rep(x, 300)), rep(found(x), 300))") == "[1] TRUE\n"


@pytest.mark.parametrize("form", ["%.0f", "%.5f", "%12.1f", "%g"])
def test_many_numbers_get_the_marks_that_each_gets(r, form):
    r(f"texts <- sprintf('{form}', c(10^(1:25 %% 9) * c(-1.5, 1, 7, 3, 2), NA))")
    r("marked <- function(v) prettyNum(v, big.mark = ',', preserve.width = 'none')")
    assert r("identical(marked(texts), unname(sapply(texts, marked)))") == "[1] TRUE\n"


def test_cut_refuses_a_vast_number_of_intervals(r):
    assert "the limit is" in r.error("cut(1:3, 2e9)")


@pytest.mark.parametrize(("n", "m"), [(12, 5), (250, 1), (250, 249), (21, 2)])
def test_choices_are_in_dictionary_order(n, m):
    assert _choices(n, m).tolist() == list(map(list, itertools.combinations(range(n), m)))


@given(seeds)
def test_short_vectors_get_the_bits_that_scalars_do(shared_r, seed):
    shared_r(f"""
        set.seed({seed}); x <- runif(200, 0.1, 9)
        for (f in list(exp, log, log10, function(v) v^1.37, function(v) 2.5^v))
          stopifnot(identical(f(x), unlist(lapply(x, f))))
    """)
