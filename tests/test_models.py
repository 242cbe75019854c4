"""Properties of least squares, formulas and subset searches that hold for any data."""

from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rlite.estimation import bsplines
from rlite.estimation.blocks import Dense, is_one_block, triangular_factor
from rlite.estimation.compensated import precise_dot
from rlite.estimation.householder import decompose
from rlite.estimation.least_squares import dropping_losses, least_squares, solve, submodel
from rlite.estimation.regression import subsets

ROOT = Path(__file__).parent.parent
seeds = st.integers(0, 2**32 - 1)


NIST = ROOT.parent / "shared" / "data" / "nist"


@pytest.mark.skipif(not NIST.is_dir(), reason="NIST's data files are not beside the project")
def test_nist_estimates_and_errors_have_thirteen_digits(r):
    script = (ROOT / "scripts" / "accuracy.R").read_text(encoding="utf-8")
    r.session.machine.arguments = ["rlite", "--args", str(NIST)]
    table = r(script)
    rows = [line.split("|")[1:4] for line in table.splitlines()[2:]]
    digits = {name.strip(): min(map(float, counts)) for name, *counts in rows}
    assert len(digits) == 11
    assert digits.pop("Filip") >= 7
    assert min(digits.values()) >= 13


@given(seeds, st.integers(1, 200))
def test_precise_dot_survives_cancellation(seed, count):
    a, b = np.random.default_rng(seed).normal(size=(2, count))
    a, b = np.append(a, a @ b), np.append(b, -1)
    exact = sum(Fraction(x) * Fraction(y) for x, y in zip(a, b, strict=True))
    high, low = precise_dot(a, b, axis=0)
    assert abs(Fraction(high) + Fraction(low) - exact) < 1e-26


@given(seeds, st.integers(1, 12), st.integers(1, 8), st.data())
def test_qr_keeps_the_first_independent_columns(seed, rows, width, data):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, width))
    dependent = data.draw(st.sets(st.integers(0, width - 1)))
    for column in sorted(dependent):
        x[:, column] = x[:, :column] @ rng.normal(size=column)
    kept = [column for column in range(width) if column not in dependent][:rows]
    qr = decompose(x)
    assert qr.pivot[: qr.rank].tolist() == kept
    np.testing.assert_allclose(qr.basis() @ qr.triangle, x[:, kept], atol=1e-12)


@pytest.mark.parametrize("shift", [0, 1e3, 1e6, None], ids=["easy", "moderate", "hard", "aliased"])
def test_blocked_fits_agree_with_whole_ones(shift):
    rng = np.random.default_rng(1)
    x = np.column_stack((np.ones(60_000), rng.normal(size=(60_000, 3))))
    x[:, 2] = 2 * x[:, 1] if shift is None else x[:, 2] + shift
    y, weights = x @ [1, 2, 3, 4] + rng.normal(size=len(x)), rng.uniform(0.5, 2, len(x))
    assert not is_one_block(Dense(x))
    solution, residuals = least_squares(Dense(x), y[:, None], weights)
    whole = decompose(x * np.sqrt(weights)[:, None])
    assert solution.rank == whole.rank == 3 + (shift is not None)
    expected = whole.coefficients(y * np.sqrt(weights), aliased=0)
    np.testing.assert_allclose(solution.coefficients[:, 0], expected, rtol=1e-6)
    np.testing.assert_allclose(residuals[:, 0], y - x @ expected, atol=1e-6)
    np.testing.assert_allclose(
        abs(solution.factor.diagonal()), abs(whole.triangle.diagonal()), 1e-8
    )


@given(seeds, st.floats(-16, -1), st.sampled_from([0.0, 1e-170, 1.0]))
@settings(max_examples=20)
def test_blocked_factors_judge_rank_as_householder_does(seed, closeness, size):
    assume(abs(closeness + 7) > 0.5)
    x = np.random.default_rng(seed).normal(size=(30_000, 5))
    x[:, 2] = x[:, 0] - 3 * x[:, 1] + 10**closeness * 3 * x[:, 2]
    x[:, 3] *= size
    y = x[:, 4:] + np.sin(np.arange(len(x)))[:, None]
    solution, whole = solve(Dense(x), y, None, 1e-7), decompose(x)
    assert solution.pivot.tolist() == whole.pivot.tolist()
    np.testing.assert_allclose(abs(solution.factor.diagonal() / whole.triangle.diagonal()), 1, 1e-7)
    np.testing.assert_allclose(solution.leftover, np.linalg.norm(whole.residuals(y)), 1e-9)


@pytest.mark.parametrize(
    "fit", ["lm(y ~ x * g, d, weights = w)", "glm(y > 0 ~ x * g, binomial, d)"]
)
def test_deferred_parts_change_no_result(r, fit):
    code = f"""
        set.seed(1)
        d <- data.frame(x = rnorm(4e4), g = gl(4, 1e4), y = rnorm(4e4), w = runif(4e4))
        results <- function(fit) list(vcov(fit), hatvalues(fit), anova(fit), dfbeta(fit)[1:9, ])
        fit <- {fit}
        before <- results(fit)
        stopifnot(nrow(fit$qr$qr) == 4e4, is.finite(sum(fit$effects)))
        cat(all.equal(before, results(fit)))
    """
    assert r(code) == "TRUE"


def test_a_fit_keeps_the_data_that_it_was_given(r):
    code = """
        x <- c(1, 2, 4, 8); y <- c(1, 3, 2, 5); x[1] <- 0; y[1] <- 2
        fit <- lm(y ~ x); twin <- lm(c(y) ~ I(x + 0)); expected <- c(twin$qr$qr, twin$effects)
        x[2] <- 100; y[2] <- 100
        cat(all.equal(unname(c(fit$qr$qr, fit$effects)), unname(expected)))
    """
    assert r(code) == "TRUE"


def test_methods_read_an_edited_fit(r):
    code = "fit <- lm(dist ~ speed, cars); fit$coefficients[2] <- 0; fit$coefficients[1] <- 7"
    assert r(f"{code}; cat(predict(fit, data.frame(speed = 10)))") == "7"


names = st.sampled_from("abcd")
formulas = st.recursive(
    names, lambda sides: st.tuples(sides, st.sampled_from("+*"), sides).map(lambda p: f"({' '.join(p)})"),
    max_leaves=5,
)  # fmt: skip


@given(formulas)
def test_contrasts_change_no_fitted_value(shared_r, formula):
    code = f"""
        d <- expand.grid(a = gl(2, 1), b = gl(3, 1), c = gl(2, 1), d = c(1, 2, 4))
        d$y <- sin(seq_len(nrow(d)))
        fitted_with <- function(contrasts) {{
          old <- options(contrasts = c(contrasts, "contr.poly"))
          on.exit(options(old))
          fitted(lm(y ~ {formula}, d))
        }}
        cat(all.equal(fitted_with("contr.treatment"), fitted_with("contr.helmert")))
    """
    assert shared_r(code) == "TRUE"


@given(seeds, st.integers(1, 7), st.integers(1, 3), st.integers(1, 7))
def test_branch_and_bound_finds_the_best_subsets(seed, width, kept, largest):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(20, width)) @ rng.normal(size=(width, width))
    factor = triangular_factor(Dense(x), rng.normal(size=(20, 1)) + x[:, :1])
    largest = min(largest, width)
    expected = [
        subset
        for size in range(1, largest + 1)
        for subset in sorted(
            combinations(range(width), size), key=lambda s: submodel(factor, np.array(s))[1]
        )[:kept]
    ]
    assert subsets.exhaustive(factor, largest, kept) == expected


@given(seeds, st.integers(1, 5), st.integers(0, 6))
def test_b_splines_are_a_partition_of_unity(seed, order, count):
    rng = np.random.default_rng(seed)
    knots = bsplines.clamped(rng.uniform(size=count), np.array([0.0, 1.0]), order)
    basis = bsplines.design(knots, np.append(rng.uniform(size=20), (0, 1)), order)
    assert basis.min() >= 0
    np.testing.assert_allclose(basis.sum(axis=1), 1)


def test_a_contrast_in_balanced_incomplete_blocks_has_its_error_within_blocks(r):
    code = """
    d <- data.frame(block = gl(6, 2), t = factor(combn(4, 2)), y = sin(1:12))
    fit <- aov(y ~ t + Error(block), d, contrasts = list(t = "contr.helmert"))
    within <- coef(summary(lm(y ~ block + t, d)))["t2", "Std. Error"]
    cat(all.equal(se.contrast(fit, list(d$t == 1, d$t == 2)), within))
    """
    assert r(code) == "TRUE"


@pytest.mark.parametrize("operator", ["+", "*"])
def test_a_formula_of_too_many_terms_is_refused(r, operator):
    code = f"terms(as.formula(paste('y ~ (', paste0('x', 1:40, collapse = '{operator}'), ')^40')))"
    succeeded, _, stderr = r.attempt(code)
    assert not succeeded
    assert "more than 100000 terms" in stderr


@given(seeds, st.lists(st.booleans(), min_size=6, max_size=6))
@settings(max_examples=20)
def test_dropping_columns_loses_what_a_refit_loses(seed, is_kept):
    data = np.random.default_rng(seed).normal(size=(20, 7))
    x, y, kept = Dense(data[:, :6]), data[:, 6:], np.flatnonzero(is_kept)
    solution = solve(x, y, None, 1e-7)
    loss = dropping_losses(solution.inverse, solution.coefficients[:, 0], [kept])[0]
    refitted = submodel(triangular_factor(x, y), kept)[1]
    assert solution.leftover[0] ** 2 + loss == pytest.approx(refitted, rel=1e-12)


def test_a_glm_on_badly_scaled_columns_has_the_slopes_of_the_centred_one(r):
    code = """
        set.seed(1); year <- runif(3e4, 1990, 2020); b <- rbinom(3e4, 1, plogis((year - 2005) / 9))
        raw <- coef(summary(glm(b ~ year, binomial)))
        centred <- coef(summary(glm(b ~ I(year - 2005), binomial)))
        max(abs(raw[2, 1:2] / centred[2, 1:2] - 1)) < 1e-9
    """
    assert r(code) == "[1] TRUE\n"


def test_a_design_made_in_blocks_is_that_of_its_rows(r):
    assert r("""
        set.seed(1)
        d <- data.frame(x = rnorm(3e4), g = gl(4, 1, 3e4), h = ordered(sample(3, 3e4, TRUE)))
        rows <- c(1:3, 14000:14002, 29998:30000)
        whole <- model.matrix(~ g * h * x, d)[rows, ]
        identical(whole, model.matrix(~ g * h * x, d[rows, ])[, ])
    """) == "[1] TRUE\n"  # fmt: skip


def test_many_dependent_columns_leave_the_fit_to_the_others():
    random = np.random.default_rng(4)
    x, y = random.normal(size=(600, 150)), random.normal(size=(600, 1))
    x[:, 40], x[:, 70], x[:, 149] = 0, x[:, 3] + x[:, 69], x[:, 100]
    solution, kept = least_squares(Dense(x), y)[0], np.delete(np.arange(150), [40, 70, 149])
    assert solution.pivot.tolist() == [*kept, 40, 70, 149]
    assert np.allclose(solution.coefficients[kept], np.linalg.lstsq(x[:, kept], y)[0])


@pytest.mark.parametrize("weights", ["NULL", "rep_len(1:3, n)"])
def test_a_long_ill_conditioned_fit_keeps_its_digits(r, weights):
    # The errors are orthogonal to every quadratic, so each coefficient is exactly one.
    error = r(f"""
        n <- 240000; x <- rep_len(2001:2012, n); w <- {weights}
        e <- rep_len(c(6, -18, 18, -6), n) / if (is.null(w)) 1 else w
        max(abs(coef(lm(1 + x + x^2 + e / 64 ~ x + I(x^2), weights = w)) - 1))
    """)
    assert float(error.split()[1]) < 1e-13


@given(seeds, st.integers(4, 32), st.sampled_from([0, 5, 100]))
def test_a_tiny_line_is_right_to_the_last_bit(seed, count, shift):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(shift, size=(2, count))
    xs, ys = list(map(Fraction, x)), list(map(Fraction, y))
    centred = [each - sum(xs) / count for each in xs]
    slope = np.dot(centred, ys) / np.dot(centred, centred)
    exact = [float((sum(ys) - slope * sum(xs)) / count), float(slope)]
    solution, _ = least_squares(Dense(np.column_stack((np.ones(count), x))), y[:, None])
    np.testing.assert_array_max_ulp(solution.coefficients[:, 0], np.array(exact), 1)


def test_wald_limits_of_a_glm_come_from_its_standard_errors(r):
    r("""
        fit <- glm(am ~ wt, binomial, mtcars)
        limits <- car::Confint(fit, level = 0.9, type = "Wald")
        expected <- coef(fit) + outer(sqrt(diag(vcov(fit))), qnorm(c(0.5, 0.05, 0.95)))
    """)
    assert r("colnames(limits)") == r('c("Estimate", "5 %", "95 %")')
    assert r("all.equal(unname(limits), unname(expected))") == "[1] TRUE\n"


def test_the_residuals_of_a_small_fit_sum_to_zero_at_their_own_scale(shared_r):
    shared_r("""
        for (fit in list(lm(mpg ~ wt, mtcars), lm(waiting ~ eruptions, faithful)))
          stopifnot(abs(sum(resid(fit))) < 1e-15 * sum(abs(resid(fit))))
    """)


@pytest.mark.parametrize(
    "model", ["x", "x + I(2 * x) + g", "year + I(year^2)", "0 + g", "1", "x, weights = w"]
)
def test_many_responses_are_fitted_as_each_is_alone(r, model):
    code = f"""
        set.seed(1); x <- rnorm(30); g <- gl(3, 10); year <- 1990:2019; w <- c(0, runif(29))
        Y <- matrix(rnorm(30 * 50), 30) + outer(x, 1:50) + 10^(1:50 / 8); Y[, 7] <- 3 * x
        all <- lm(Y ~ {model}); each <- lapply(1:50, function(j) lm(Y[, j] ~ {model}))
        agree <- function(f) isTRUE(all.equal(c(f(all)), c(sapply(each, f)), 1e-12, check.names = FALSE))
        cat(agree(coef), agree(resid), agree(deviance))"""
    assert r(code) == "TRUE TRUE TRUE"
