"""Tests and draws give in machine code what they give in the evaluator."""

import pytest

from rlite.interpreter import hotspots

TESTS = (
    "t.test(x)",
    "t.test(x, mu = 1, alternative = 'g', conf.level = 0.9)",
    "t.test(x, y)",
    "t.test(rpois(9, 5), rexp(7), 'less', var.equal = TRUE)",
    "t.test(x, y, paired = TRUE, mu = 0.5)",
    "var.test(x, y, 2)",
    "var.test(x, y[1:5], alternative = 'less')",
    "cor.test(x, y)",
    "cor.test(x, y, alternative = 'greater', conf.level = 0.8)",
)
PARTS = "list(k$stat, k$parameter, k[['p.value']], k$conf.int[1:2], k$estimate, k$null.value)"


def compare(r, monkeypatch, body):
    code = f"""set.seed(1)
        found <- lapply(1:20, function(i) {{ x <- rnorm(12); y <- runif(12); {body} }})"""
    with monkeypatch.context() as patch:
        patch.setattr(hotspots, "WARM_UP", float("inf"))
        expected = r.attempt(code + "; expected <- found")
    assert r.attempt(code) == expected
    assert r("all.equal(found, expected, tolerance = 1e-12)") == "[1] TRUE\n"
    types = "rapply(list({}), typeof)"
    assert r(types.format("found")) == r(types.format("expected"))


@pytest.mark.parametrize("test", TESTS)
def test_parts_agree(shared_r, machine_runs, monkeypatch, test):
    compare(shared_r, monkeypatch, f"k <- {test}; {PARTS}")
    assert 0 in machine_runs


@pytest.mark.parametrize(
    "body",
    [
        "t.test(x)",
        "t.test(x)$conf.int",
        "k <- t.test(x); x[1] <- 100; k$estimate",
        "if (i == 15) x[2] <- NA; t.test(x, y)$p.value",
        "if (i == 15) x[] <- 1; t.test(x)$p.value",
        "if (i == 15) y <- 1; t.test(x, y, var.equal = TRUE)$p.value",
        "if (i == 15) y <- 1:3; t.test(x, y, paired = TRUE)$p.value",
        "if (i == 15) y[] <- 0; cor.test(x, y)$p.value",
        "t.test(x)$p",
    ],
)
def test_unusual_cases_are_left_to_the_evaluator(shared_r, machine_runs, monkeypatch, body):
    shared_r("found <- expected <- 0")
    compare(shared_r, monkeypatch, body)


@pytest.mark.parametrize("prob", ["rep(1 / 6, 6)", "c(a = 1, b = 0, c = 2)", "y"])
def test_multinomial_draws_agree(shared_r, machine_runs, monkeypatch, prob):
    compare(shared_r, monkeypatch, f"rmultinom(2, 20 * i, {prob})")
    assert 0 in machine_runs
