import datetime
import gc

import numpy as np
import pandas as pd
import pytest

import rlite


@pytest.fixture
def session():
    with rlite.Session() as session:
        yield session


@pytest.mark.parametrize(
    ("item", "code"),
    [
        (None, "NULL"),
        (3, "3L"),
        (2**40, "2^40"),
        (np.float32(0.5), "0.5"),
        ([1, None, 3], "c(1L, NA, 3L)"),
        ([1, 2.5], "c(1, 2.5)"),
        ((True, None), "c(TRUE, NA)"),
        (["a", None], 'c("a", NA)'),
        ([1, "a", [1, 2]], 'list(1L, "a", 1:2)'),
        (np.array([0, 200], np.uint8), "c(0L, 200L)"),
        (np.array([5, 6], np.int8), "5:6"),
        (np.array([-(2**31), 0]), "c(-2^31, 0)"),
        (np.arange(6).reshape(2, 3), "matrix(0:5, 2, byrow = TRUE)"),
        (np.ma.array([1.5, 2], mask=[0, 1]), "c(1.5, NA)"),
        (datetime.date(2024, 1, 31), 'as.Date("2024-01-31")'),
        (datetime.datetime(2024, 1, 31, 9), 'as.POSIXct("2024-01-31 09:00", tz = "UTC")'),
        ({"a": [1, 2], "b": np.array(["x", "y"])}, 'data.frame(a = 1:2, b = c("x", "y"))'),
        ({"a": 1, "b": "x"}, 'list(a = 1L, b = "x")'),
        (
            pd.DataFrame(
                {"x": [1.5, None], "n": pd.array([1, None]), "s": ["a", None],
                 "f": pd.Categorical(["v", None], ["v", "u"])},
                index=["p", "q"],
            ),
            'data.frame(x = c(1.5, NA), n = c(1L, NA), s = c("a", NA),'
            ' f = factor(c("v", NA), c("v", "u")), row.names = c("p", "q"))',
        ),
    ],
)  # fmt: skip
def test_python_values_in_r(session, item, code):
    session["x"] = item
    assert session.eval(f"identical(x, {code})") is True


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("1L", 1),
        ("NA_real_", None),
        ("c(a = 1)", 1.0),
        ("c(a = 1, b = 2)", {"a": 1.0, "b": 2.0}),
        ("c(1L, NA)", np.array([1, np.nan])),
        ("c(TRUE, FALSE)", np.array([True, False])),
        ('factor(c("u", NA))', ["u", None]),
        ("matrix(1:4, 2)", np.array([[1, 3], [2, 4]])),
        ('as.Date("2024-01-31")', datetime.date(2024, 1, 31)),
        ('list(1, list(a = "x"))', [1.0, {"a": "x"}]),
        ('data.frame(a = 1, b = "x")', {"a": np.array([1.0]), "b": ["x"]}),
    ],
)
def test_r_values_in_python(session, code, expected):
    value = session.eval(code)
    assert type(value) is type(expected)
    np.testing.assert_equal(value, expected)


def test_values_are_copied(session):
    numbers = session["x"] = np.zeros(2)
    numbers[0] = session["x"][1] = 9
    assert session.eval("sum(x)") == 0


def test_functions_can_be_called(session):
    assert session["mean"]([1, None, 3], na_rm=True) == 2
    fit = session["lm"](session.eval("y ~ x"), {"x": [1, 2, 3], "y": [2, 4, 6]})
    assert fit["coefficients"]["x"] == pytest.approx(2)


def test_errors_raise_and_lose_nothing(session, capsys):
    for code in ("x <- 1; warning('first'); stop('no')", "1 +* 2"):
        with pytest.raises(rlite.RError):
            session.eval(code)
    assert session["x"] == 1 and "first" in capsys.readouterr().err
    with pytest.raises(KeyError):
        session["absent"]
    with pytest.raises(TypeError, match="no R equivalent"):
        session["x"] = object()


def test_sessions_are_independent(session):
    with rlite.Session() as other:
        session.eval("x <- 1; options(digits = 3); set.seed(1); library(magrittr)")
        first = other.eval("set.seed(1); runif(1)")
        assert session.eval("runif(1)") == first
        assert "x" not in other and "%>%" not in other and other.eval('getOption("digits")') == 7


def test_the_collector_is_slowed_only_while_r_code_runs():
    usual, seen = gc.get_threshold(), []
    gc.set_threshold(700, 10, 10)
    try:
        with rlite.Session(write=lambda text: seen.append(gc.get_threshold()[0])) as session:
            session.run("1")
            with pytest.raises(rlite.RError):
                session.eval("stop('no')")
        assert seen[0] > 700 and gc.get_threshold() == (700, 10, 10)
    finally:
        gc.set_threshold(*usual)
