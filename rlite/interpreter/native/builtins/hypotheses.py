"""The tests that simulations repeat most, for samples with no NA. Only their parts can be had."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

from rlite.estimation.hypothesis import contingency, normal_theory, pivots, smirnov, wilcoxon
from rlite.interpreter.native.builtins.mapping import caller
from rlite.interpreter.native.builtins.probability import kept_table, rank_table
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.closures import written_as
from rlite.interpreter.native.containers import Outcome
from rlite.interpreter.native.emitter import FALSE, literal
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.objectives import room
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    Items,
    Known,
    Scalar,
    UnsupportedError,
    bare,
    call_of,
)
from rlite.interpreter.native.operations import ONE, ZERO, count, real
from rlite.interpreter.native.selections import literal_key
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import MISSING, Call

_UNHELD = dict.fromkeys(("alternative", "method", "data.name"))


def _apply(w: Expressions, name: str, *args: Any) -> Any:
    """An operator or a builtin, whatever the program means by its name."""
    if name.isalpha():
        return w.data(call_of(Known(name), *args))
    return w.each(partial(w.binary, name), *[w.data(arg) for arg in args])


def _run(w: Expressions, method: Any, *args: Scalar | bool) -> Scalar:
    """One of the estimation layer's functions of numbers and then flags."""
    given = [count(str(int(x))) if isinstance(x, bool) else real(x.number) for x in args]
    return Scalar(w.require_number(w.routine(method, "double", *given)), DOUBLE)


def _named(w: Expressions, values: dict[str, Scalar]) -> Any:
    return lambda: _apply(w, "c", *values.values())._replace(axes=(tuple(values),))


def _interval(w: Expressions, limit: Any) -> Known:
    return Known(Outcome({}, elements=w.lent(_apply(w, "c", limit(False), limit(True)))))


def _sample(w: Expressions, expr: Any) -> Items:
    return w.lent(w.copied(bare(w.as_items(w.data(expr, INTEGER, DOUBLE)))))


def _moments(w: Expressions, x: Items) -> tuple[Scalar, Scalar, Scalar]:
    """The mean, the size and the variance."""
    mean, variance = _apply(w, "mean", x), _apply(w, "var", x)
    w.require_size(variance.number, 1e290)
    return mean, w.integer(x.size), variance


def _settings(w: Expressions, alternative: Any, level: Any, null: Any = 0.0) -> list[Scalar]:
    """The side, the confidence level and the value under the null hypothesis."""
    with w.shared.without_effects():
        given = str(literal_key(w, w.value(alternative)) or "?")
        level, null = (w.narrowed(w.scalar(expr), DOUBLE) for expr in (level, null))
    if len(sides := [side for name, side in pivots.SIDES.items() if name.startswith(given)]) != 1:
        raise UnsupportedError
    w.require(w.both(w.test("ogt", level.number, ZERO), w.test("olt", level.number, ONE)))
    w.require_size(null.number, 1e300)
    return [w.constant(sides[0]), level, null]


def _t_parts(w: Expressions, t: Scalar, df: Scalar, side: Scalar) -> dict[str, Any]:
    return {
        "statistic": _named(w, {"t": t}),
        "parameter": _named(w, {"df": df}),
        "p.value": partial(_run, w, pivots.t_chance, t, df, side),
    }


def _result(parts: dict[str, Any]) -> Known:
    return Known(Outcome(parts | _UNHELD, ("htest",)))


@writes(
    "t.test",
    'x, y = NULL, alternative = "two.sided", mu = 0, paired = FALSE, var.equal = FALSE,'
    " conf.level = 0.95",
)
def _t_test(w: Expressions, name: str, x: Any, y: Any, *options: Any) -> Known:
    alternative, mu, paired, pools, level = options
    if type(paired) is not bool or type(pools) is not bool or (paired and y is None):
        raise UnsupportedError
    first, second = _sample(w, x), None if y is None else _sample(w, y)
    side, level, mu = _settings(w, alternative, level, mu)
    if paired and second:
        w.check("eq", first.size, second.size)
        first, second = _sample(w, _apply(w, "-", first._replace(tag=DOUBLE), second)), None
    mean, *spread = _moments(w, first)
    other, *other_spread = _moments(w, second) if second else [w.constant(0.0)] * 3
    error, df = (
        _run(w, f, *spread, *other_spread, pools) for f in (pivots.mean_error, pivots.mean_df)
    )
    for each in (mean, other):  # else the data are essentially constant
        least = w.real("fmul", w.math("fabs", each.number), literal(1e-14))
        w.require(w.test("ogt", error.number, least))
    t = w.binary("/", w.binary("-", w.binary("-", mean, other), mu), error)

    def limit(is_upper: bool) -> Scalar:
        margin = _run(w, pivots.t_margin, df, level, side, is_upper)
        return w.binary("+", mu, w.binary("*", w.binary("+", t, margin), error))

    quantity = "difference in means" if second else "mean difference" if paired else "mean"
    means = {quantity if paired else "mean of x": mean} | ({"mean of y": other} if second else {})
    return _result({
        **_t_parts(w, t, df, side),
        "conf.int": partial(_interval, w, limit),
        "estimate": _named(w, means),
        "null.value": _named(w, {quantity: mu}),
        "stderr": lambda: error,
    })  # fmt: skip


@writes("var.test", 'x, y, ratio = 1, alternative = "two.sided", conf.level = 0.95')
def _variance_test(w: Expressions, name: str, x: Any, y: Any, *options: Any) -> Known:
    samples = _sample(w, x), _sample(w, y)
    side, level, null = _settings(w, options[1], options[2], null=options[0])
    estimate = w.binary("/", *[_apply(w, "var", each) for each in samples])
    f = w.binary("/", estimate, null)
    w.require(w.test("ogt", w.require_size(f.number, 1e300), ZERO))
    df1, df2 = (w.integer(w.count_by("sub", each.size, "1")) for each in samples)

    def limit(is_upper: bool) -> Scalar:
        return w.binary("/", estimate, _run(w, pivots.f_margin, df1, df2, level, side, is_upper))

    return _result({
        "statistic": _named(w, {"F": f}),
        "parameter": _named(w, {"num df": df1, "denom df": df2}),
        "p.value": partial(_run, w, pivots.f_chance, f, df1, df2, side),
        "conf.int": partial(_interval, w, limit),
        "estimate": _named(w, {"ratio of variances": estimate}),
        "null.value": _named(w, {"ratio of variances": null}),
    })  # fmt: skip


@writes("cor.test", 'x, y, alternative = "two.sided", method = "pearson", exact, conf.level = 0.95')
def _correlation_test(w: Expressions, name: str, x: Any, y: Any, *options: Any) -> Known:
    alternative, method, exact, level = options
    if method != "pearson" or exact is not MISSING:
        raise UnsupportedError
    first, second = _sample(w, x), _sample(w, y)
    side, level, null = _settings(w, alternative, level)
    w.check("sgt", first.size, "3")
    r, df = w.scalar(_apply(w, "cor", first, second)), w.integer(w.count_by("sub", first.size, "2"))
    w.require_size(r.number, 0.9999)  # nearer to one, its last bit would show in the statistic
    limit = partial(_run, w, pivots.correlation_limit, r, df, level, side)
    return _result({
        **_t_parts(w, _run(w, pivots.correlation_t, r, df), df, side),
        "estimate": _named(w, {"cor": r}),
        "null.value": _named(w, {"correlation": null}),
        "conf.int": partial(_interval, w, limit),
    })  # fmt: skip


_SIGNED_RANKS = """
    x <- x[x != 0]; ranks <- rank(abs(x))
    c(sum(ranks[x > 0]), sum(ranks) / 2, sqrt(sum(ranks^2)) / 2, anyDuplicated(ranks), length(x))"""
_RANK_SUM = """
    ranks <- rank(c(x, y)); m <- length(x) + 0; n <- length(y); all <- m + n
    variance <- m * n * sum((ranks - (all + 1) / 2)^2) / (all * (all - 1))
    c(sum(ranks[1:m]) - m * (m + 1) / 2, m * n / 2, sqrt(variance), anyDuplicated(ranks), m)"""


@writes(
    "wilcox.test",
    'x, y = NULL, alternative = "two.sided", mu = 0, paired = FALSE, exact = NULL, correct = TRUE',
)
def _wilcoxon_test(w: Statements, name: str, x: Any, y: Any, *options: Any) -> Known:
    alternative, mu, paired, exact, correct = options
    if {type(paired), type(correct), type(exact is not None and exact)} != {bool} or (
        paired and y is None
    ):
        raise UnsupportedError
    samples = [_sample(w, each)._replace(tag=DOUBLE) for each in (x, y) if each is not None]
    side, _, mu = _settings(w, alternative, 0.5, mu)
    if paired:
        w.check("eq", samples[0].size, samples[1].size)
        samples = [_apply(w, "-", *samples)]
    samples[0] = _sample(w, _apply(w, "-", samples[0], mu))
    known, sizes = dict(zip("xy", samples, strict=False)), [each.size for each in samples]
    for each in samples:
        written_as(w, "stopifnot(length(x) > 0, is.finite(x)); 0", x=each)
    found = w.lent(written_as(w, _RANK_SUM if "y" in known else _SIGNED_RANKS, **known))
    statistic, mean, sd, tie, kept = (Scalar(found.at(str(at)), DOUBLE) for at in range(5))
    longest = reduce(partial(w.count_by, "smax"), [w.whole(kept.number), *sizes[1:]])
    is_exact = (
        w.holds("slt", longest, str(wilcoxon.EXACT_BELOW)) if exact is None else w.condition(exact)
    )

    def by_table() -> Scalar:
        w.require(w.test("oeq", tie.number, ZERO))  # else there is a warning, as for a zero
        w.check("eq", w.whole(kept.number), sizes[0])
        args = real(statistic.number), rank_table(w, *sizes), real(side.number)
        return Scalar(w.routine(wilcoxon.exact_p_value, "double", *args), DOUBLE)

    gap = w.binary("-", statistic, mean)
    p_value = w.choice(
        (is_exact, by_table),
        (w.negated(is_exact), partial(_run, w, wilcoxon.rough_p_value, gap, sd, side, correct)),
    )
    return _result({
        "statistic": _named(w, {"W" if "y" in known else "V": statistic}),
        "p.value": lambda: p_value,
        **dict.fromkeys(("parameter", "null.value")),
    })  # fmt: skip


@writes("shapiro.test", "x")
def _normality_test(w: Statements, name: str, x: Any) -> Known:
    code = "stopifnot(length(x) >= 3, length(x) <= 5000, is.finite(x)); sort(x)"
    ordered = w.copied(written_as(w, code, x=_sample(w, x)))
    weights = kept_table(w, normal_theory.fill_shapiro_weights, ordered.size, ordered.size)
    found = w.routine(normal_theory.shapiro_lack, "double", w.array(ordered), weights)
    lack = Scalar(w.require_number(found), DOUBLE)
    return _result({
        "statistic": _named(w, {"W": w.binary("-", w.constant(1.0), lack)}),
        "p.value": partial(_run, w, normal_theory.shapiro_chance, lack, w.integer(ordered.size)),
    })  # fmt: skip


_DISTANCE = """
    stopifnot(length(chances) == n, chances >= 0, chances <= 1)
    gaps <- chances - (seq_len(n) - 1) / n
    d <- max(1 / n - min(gaps), max(gaps)); stopifnot(d < 1); d"""


@writes("ks.test", "x, y, ..., alternative, exact, simulate.p.value, B")
def _fit_test(w: Statements, name: str, x: Any, y: Any, dots: Call, *options: Any) -> Known:
    """Of one sample with no ties, against both alternatives."""
    code = "stopifnot(length(x) > 1, !is.na(x)); x <- sort(x); stopifnot(diff(x + 0) > 0); x + 0"
    ordered = w.lent(written_as(w, code, x=_sample(w, x)))
    size, n = ordered.size, w.integer(ordered.size)
    chances = _sample(w, caller(w, y, dots, *options)(ordered))
    d = w.scalar(written_as(w, _DISTANCE, chances=chances, n=n))

    def exact() -> Scalar:
        work = room(w, str(smirnov.WORK_ROWS), w.count_by("mul", size, "2"))
        args = real(d.number), count(size), count("1"), work
        return Scalar(w.routine(smirnov.exact_tail, "double", *args), DOUBLE)

    def p_value() -> Any:
        z, is_exact = (
            w.binary("*", _apply(w, "sqrt", n), d),
            w.holds("slt", size, str(smirnov.EXACT_BELOW)),
        )
        rough = partial(_run, w, smirnov.limiting_tail, z, True, False)
        chance = w.choice((is_exact, exact), (w.negated(is_exact), rough))
        return written_as(w, "min(max(p, 0), 1)", p=chance)

    parts = {"statistic": _named(w, {"D": d}), "p.value": p_value, "exact": None}
    return Known(Outcome(parts | _UNHELD, ("ks.test", "htest")))


_UNHELD_CELLS = dict.fromkeys(("observed", "expected", "residuals", "stdres"))


@writes("chisq.test", "x, y, correct = TRUE, p")
def _chi_squared_test(w: Statements, name: str, x: Any, y: Any, correct: Any, p: Any) -> Known:
    cells = w.lent(w.as_items(w.data(x, INTEGER, DOUBLE)))
    if y is not MISSING or type(correct) is not bool or (cells.dims and p is not MISSING):
        raise UnsupportedError
    counts, corrects = bare(cells)._replace(tag=DOUBLE), FALSE
    if cells.dims:
        df = w.integer(w.count_by("mul", *[w.count_by("sub", size, "1") for size in cells.dims]))
        table = counts._replace(axes=(None, None), dims=cells.dims)
        expected = written_as(w, "c(outer(rowSums(x), colSums(x))) / sum(x)", x=table)
        corrects = w.holds("eq", cells.size, "4") if correct else FALSE
    else:
        df = w.binary("-", w.integer(cells.size), w.constant(1.0))
        code = "stopifnot(length(p) == length(x), abs(sum(p) - 1) < 1e-9); sum(x) * p"
        if p is MISSING:
            expected = written_as(w, "rep(sum(x) * (1 / length(x)), length(x))", x=counts)
        else:
            expected = written_as(w, code, x=counts, p=_sample(w, p))
    w.require(w.test("ogt", df.number, ZERO))
    expected = w.lent(expected)
    written_as(w, "stopifnot(x >= 0, expected >= 5); 0", x=counts, expected=expected)
    given = w.array(counts), w.array(expected), count(w.flag(corrects))
    statistic = Scalar(w.require_number(w.routine(contingency.pearson, "double", *given)), DOUBLE)
    parts = {
        "statistic": _named(w, {"X-squared": statistic}),
        "parameter": _named(w, {"df": df}),
        "p.value": partial(written_as, w, "pchisq(x, df, lower.tail = FALSE)", x=statistic, df=df),
    }
    return _result(parts | _UNHELD_CELLS)
