"""Cold code, guarded code and machine code must agree on values, warnings and the random stream."""

import random
from pathlib import Path

import pytest

from rlite.interpreter import compiler, hotspots

GOLDEN = Path(__file__).parents[1] / "golden" / "language"

SETUP = """
set.seed(7); a <- 1.5; b <- 2L; k <- TRUE; z <- 0
x <- c(0.5, NA, -2, 4, 1e308, 3); n <- c(3L, 2147483647L, NA, -1L, 0L, 5L); flags <- c(TRUE, FALSE, NA)
m <- matrix(1:12 / 2, 3); d <- data.frame(u = 1:6 / 4); grown <- c(); kept <- list(x, n, m, d)
half <- function(v, by = 2) { if (v > 1e6) return(NA); v / by + z }
steps <- function(v) { s <- 0L; while (v > 1 && s < 9) { v <- v %/% 2; s <- s + 1L }; s }
nth <- function(u, at) if (at > length(u)) nth(u, at - 2) else u[at]
v <- 6:1 / 2; spread <- function(u) { w <- u - mean(u); w[1] <- 0; sum(w^2) }
p <- list(k = 2L); words <- c("a", "b", "a", NA)
"""
REPORT = """
dput(list(a, b, k, z, x, n, flags, m, d, grown, kept, i, runif(1)), control = "digits17")
"""


class Programs:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def subscript(self):
        return self.pick("i %% 6 + 1", "i %% 3 + 1", "1", "4L", "i %% 2 + 3")

    def expression(self, depth=2):
        if depth == 0:
            return self.pick(
                "a", "b", "k", "z", "i", "i", "2", "0.5", "3L", "-1", "0L", "TRUE", "runif(1)",
                "rnorm(1, 2)", "sample(5, 1)", "sample(c(-1, 1), 1)", "length(grown)",
                "nth(x, i)", "p$k", "(words[i %% 4 + 1] == 'a')", "(words[2] != words[i %% 3 + 1])", "rexp(1, 2)", "rbinom(1, 9, 0.3)", "rgamma(1, 2, rate = 3)",
                f"x[{self.subscript()}]", f"n[[{self.subscript()}]]", "flags[i %% 2 + 1]",
                "m[i %% 3 + 1, 2]", f"d$u[{self.subscript()}]",
            )  # fmt: skip
        left, right = self.expression(depth - 1), self.expression(self.random.randrange(depth))
        if self.random.random() < 0.65:
            op = self.pick("+", "+", "-", "*", "/", "%%", "%/%", "^", "<", "==", ">=", "&", "||")
            return f"(({left}) {op} ({right}))"
        form = self.pick(
            "abs({0})", "sqrt({0})", "floor({0})", "round({0})", "-({0})", "(!({0}))", "max({0}, {1})",
            "is.na({0})", "as.integer({0})", "half(i)", "steps(i * 3)", "dnorm({0})", "sin({0})", "sign({0})", "tanh({0})",
            "pt({0}, 3)",
            "(if (i %% 3 == 0) {0} else {1})", "ifelse(i > 20, {0}, {1})", "min({0}, {1})",
        )  # fmt: skip
        return form.format(left, right)

    def statement(self, depth=2):
        roll = self.random.random()
        if depth and roll < 0.35:
            form = self.pick(
                "if (i %% 4 == 1) {0} else {1}", "if (i %% 7 == 0) {{ {0}; next }}",
                "for (j in 1:3) {{ {0}; if (j == 2 && i > 9) break; {1} }}", "if (i == 37) break", "for (j in seq(1, i %% 7, by = 2)) {{ {0}; z <- j }}", "for (j in c(k, 2L)) {{ {0}; b <- j }}",
                "x[c(1, i %% 7)] <- x[c(i %% 7, 1)]", "a <- z <- i / 2",
                "for (j in flags[1:2]) {0}", "if (i %% 11 == 0) {{ cat(a, ''); {0} }}",
                "{{ w <- 0; while (w < 2) {{ w <- w + 1; {0}; {1} }} }}", "for (j in seq_len(i %% 3)) {0}",
            )  # fmt: skip
            return form.format(self.statement(depth - 1), self.statement(depth - 1))
        target = self.pick(
            "a", "a", "b", "k", "z", f"x[{self.subscript()}]", f"n[{self.subscript()}]",
            "m[i %% 3 + 1, 4]", "grown[length(grown) + 1]", f"d$u[{self.subscript()}]",
        )  # fmt: skip
        return f"{target} <- {self.expression()}"

    def vector(self, depth=2):
        if depth == 0:
            return self.pick(
                "v", "v", "d$u", "1:6", "runif(6)", "rnorm(6, d$u)", "sample(6)", "sample(v, 6, TRUE)",
                "sample(9, 6, replace = k > 0)", "rpois(6, 2)", "c(a, b, 1, 2, 3, k)", "numeric(6)", "x", "n",
            )  # fmt: skip
        form = self.pick(
            "({0} + {1})", "({0} * 2L)", "({0} > {1})", "abs({0})", "cumsum({0})", "({0} - mean({1}))",
            "ifelse(v > 1, d$u, 0L)", "v[sample(6)]", "pnorm({0})", "({0} / (1 + i))", "{0}", "({0} %% 2)",
            "sort({0})", "duplicated({0})",
        )  # fmt: skip
        return form.format(self.vector(depth - 1), self.vector(0))

    def vector_statement(self):
        form = self.pick(
            "v <- {0}", "v <- {0}", "a <- sum({0})", "z <- sd({0})", "b <- max({0}, 1)", "k <- any({0} > 2)",
            "a <- mean(v[-(i %% 6 + 1)])", "b <- length(v[v > 1])", "m[i %% 3 + 1, ] <- v[1:4]", "v[2] <- a",
            "z <- min(m[, 2])", "a <- spread(v + 1)", "grown[i] <- spread(d$u)", "x[6:1] <- {0}",
            "if (i %% 9 == 0) v <- rev(v)", "z <- sum(v[v > mean(v)])",
            "a <- median({0})", "b <- median(unique({0}))",
        )  # fmt: skip
        return form.format(self.vector())

    def vector_loop(self):
        return f"for (i in 1:30) {{ {'; '.join(self.vector_statement() for _ in range(3))} }}"

    def loop(self):
        body = "; ".join(self.statement() for _ in range(self.random.randint(1, 3)))
        header = self.pick(
            "for (i in 1:40) {", "for (i in 1:40 + 0) {", "i <- 0; while (i < 40) { i <- i + 1;"
        )
        return f"{header} {body} }}"


def outcome(r, code):
    r(SETUP)
    return r.attempt(code), r(REPORT)


@pytest.mark.parametrize("seed", range(60))
def test_every_tier_runs_a_loop_alike(shared_r, seed, monkeypatch, request):
    code = Programs(seed).loop()
    monkeypatch.setattr(hotspots, "WARM_UP", float("inf"))
    guarded = outcome(shared_r, code)
    with monkeypatch.context() as patch:
        patch.setattr(compiler.Compiler, "guarded", False)
        assert outcome(shared_r, code) == guarded, code
    request.getfixturevalue("machine_runs")
    assert outcome(shared_r, code) == guarded, code


@pytest.mark.parametrize("seed", range(30))
def test_short_vectors_in_machine_code_agree_to_rounding_error(
    shared_r, seed, monkeypatch, request
):
    code = Programs(seed).vector_loop()
    state = "list(a, b, k, z, x, n, m, d, v, grown, kept, runif(1))"
    monkeypatch.setattr(hotspots, "WARM_UP", float("inf"))
    shared_r(SETUP)
    guarded = shared_r.attempt(f"{code}; expected <- {state}")
    request.getfixturevalue("machine_runs")
    shared_r(SETUP)
    assert shared_r.attempt(f"{code}; found <- {state}") == guarded, code
    if guarded[0]:
        same_types = "identical(sapply(found, typeof), sapply(expected, typeof))"
        assert shared_r(f"all.equal(found, expected); {same_types}") == "[1] TRUE\n" * 2, code


@pytest.mark.parametrize(
    ("code", "check"),
    [
        ("s <- 0; for (i in 1:500) s <- s + i", "s == sum(1:500)"),
        ("f <- function(n) if (n < 2) n else f(n - 1) + f(n - 2); s <- f(20)", "s == 6765"),
        (
            "s <- sapply(1:500, function(i) if (i < 400) i else i / 2)",
            "identical(s, c(1:399, 400:500 / 2))",
        ),
        ("set.seed(1); s <- replicate(500, rnorm(1)); set.seed(1)", "all.equal(s, rnorm(500))"),
        (
            "set.seed(1); s <- 0; for (i in 1:4e4) s[i] <- runif(1); set.seed(1)",
            "identical(s, runif(4e4))",
        ),
        (
            "x <- 1:99; f <- function(v, i) v[i] * 2; s <- 0; for (i in x) s <- s + f(x, i)",
            "s == 9900",
        ),
        ("x <- 1:99; for (i in 1:49) x[c(i, 100 - i)] <- x[c(100 - i, i)]", "identical(x, 99:1)"),
        (
            "set.seed(1); s <- replicate(500, { z <- sample(9); sd(z[1:4]) }); set.seed(1)",
            "all.equal(s, replicate(500, sd(head(sample(9), 4))))",
        ),
        (
            "f <- function(i) { s <- 0; for (j in 1:3e4) s <- s + runif(1); if (i %% 2) s else s + NA_integer_ * 1L > 0 }"
            "; set.seed(1); for (i in 1:9) s <- f(i); s <- runif(1); set.seed(1)",
            "s == runif(9 * 3e4 + 1)[9 * 3e4 + 1]",
        ),
        (
            "later <- function(x) function() x; f <- function(i) { g <- later(i); i <- 0; g() }"
            "; s <- 0; for (i in 1:99) if (i %% 9) s <- s + 1 else s <- s + f(i)",
            "s == 88",
        ),
        ("for (i in 1:99) { if (i == 50) sqrt <- abs; s <- sqrt(i) }", "s == 99"),
        ("x <- numeric(99); for (i in 1:99) { x[i] <- 1; if (i == 50) s <- x }", "sum(s) == 50"),
    ],
)
def test_machine_code_runs_and_is_right(r, machine_runs, code, check):
    assert r(f"{code}; {check}") == "[1] TRUE\n"
    assert machine_runs


def test_a_function_prints_the_same_once_it_is_hot(r):
    assert r("f <- function() print(c(1, 2))\n" + "f()\n" * 40) == "[1] 1 2\n" * 40


@pytest.mark.parametrize("script", sorted(GOLDEN.glob("*.R")), ids=lambda path: path.stem)
def test_machine_code_prints_what_gnu_r_prints(r, machine_runs, script, names_restored):
    expected = script.with_suffix(".out").read_text(encoding="utf-8", errors="surrogateescape")
    assert r(script.read_text(encoding="utf-8")) == expected
