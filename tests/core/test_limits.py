"""Bad input gets an R error, and the workspace survives it."""

import threading

import pytest

from rlite.session import Session


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("f <- function() f(); f()", "nested too deeply"),
        ("f <- function(n) sapply(n, f); f(1)", "nested too deeply"),
        ("f <- function(n) f(n + 1) + n; f(1)", "nested too deeply"),
        ("f <- function(x) tryCatch(do.call(f, list(x)), warning = c); f(1)", "nested too deeply"),
        (
            "print.a <- function(x, ...) print(list(x)); structure(1, class = 'a')",
            "nested too deeply",
        ),
        ("e <- quote(eval(e)); eval(e)", "nested too deeply"),
        ("numeric(1e12)", "cannot allocate vector"),
        ("x <- 1; x[1e12] <- 1", "cannot allocate vector"),
        ("1:1e12", "cannot allocate vector"),
        ("(" * 20000 + "1" + ")" * 20000, "nested over 1000 deep"),
        ("f(1,", "unexpected end of input"),
        ("break", "no loop for break/next"),
        ("return(1)", "no function to return from"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_input_is_an_error_that_loses_nothing(r, code, message):
    r("kept <- 42")
    stderr = r.error(code)
    assert stderr.startswith("Error") and message in stderr
    assert r("kept") == "[1] 42\n"


@pytest.mark.parametrize(
    "code",
    [
        "f <- function(n) if (n == 0) 0 else 1 + f(n - 1); f(4900)",
        "f <- function(n, total) if (n == 0) total else f(n - 1, c(total) + 1); f(4900, 0)",
        " + ".join(["1"] * 4900),
        "if (FALSE) 0 else " * 300 + "4900",
        "for (i in 1) " * 40 + "x <- 4900\nx",
        f"length(c({','.join('1' * 49000)})) / 10",
        "(function() { x <- 0;" + "x <- x + 1;" * 4900 + "return(x); 0 })()",
        '4900 + grepl("(a+)+$", paste0(strrep("a", 60), "b"))',
        "(" * 900 + "4900" + ")" * 900,
    ],
    ids=lambda text: text[:30],
)
def test_deep_code_that_r_allows_runs(r, code):
    assert r(code) == "[1] 4900\n"


@pytest.mark.parametrize(
    "body",
    [
        "n <- n + 1",
        "n <- n + nchar('a')",
        "n <- n + sum(runif(9))",
        "n <- n + sum(rgamma(1e5, 2))",
        "n <- n + sum(abs(jitter(rev(sort(runif(9)) * 2 + 1) / 3))) + besselI(sum(1:3 / 2), 0)",
    ],
)
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_an_interrupt_stops_a_loop_and_keeps_the_workspace(r, body):
    r("n <- 0")
    threading.Timer(0.4, r.session.interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        r(f"repeat {body}")
    assert r("(function() n + runif(1) > 100)()") == "[1] TRUE\n"


def test_try_catch_takes_an_interrupt(r):
    threading.Timer(0.3, r.session.interrupt).start()
    code = "cat(tryCatch(repeat NULL, error = stop, interrupt = class))"
    assert r(code) == "interrupt condition"


def test_sessions_are_independent(r):
    printed = []
    with Session(printed.append) as other:
        r("x <- 1; options(digits = 3); c <- function(...) 'mine'; print.numeric <- cat")
        assert other.run("exists('x'); print(c(pi))")
    assert "".join(printed) == "[1] FALSE\n[1] 3.141593\n"
