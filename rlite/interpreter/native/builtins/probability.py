"""Random draws and distribution functions, by the estimation layer's own methods."""

from __future__ import annotations

import sys
from functools import partial, reduce
from typing import Any

from rlite.estimation import distributions
from rlite.estimation.probability import ranks
from rlite.estimation.random import continuous, counts
from rlite.estimation.random.stream import draw_normals
from rlite.interpreter.native.builtins.maths import with_first_attributes
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.closures import settled, written_as
from rlite.interpreter.native.emitter import FALSE, TRUE, constant, literal
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    STORE_WORDS,
    Form,
    Items,
    Operand,
    Scalar,
    Store,
    UnsupportedError,
)
from rlite.interpreter.native.operations import ONE, ZERO, Argument, count, real
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import MISSING

# Each distribution's sampler, and its parameters. The methods take a scale in place of a rate.
_LAWS: dict[str, tuple[Any, str]] = {
    "unif": (continuous.uniform, "min = 0, max = 1"),
    "norm": (continuous.normal, "mean = 0, sd = 1"),
    "lnorm": (continuous.log_normal, "meanlog = 0, sdlog = 1"),
    "exp": (continuous.exponential, "rate = 1"),
    "gamma": (continuous.gamma, "shape, rate, scale"),
    "beta": (continuous.beta, "shape1, shape2, ncp"),
    "chisq": (continuous.chi_squared, "df, ncp"),
    "t": (continuous.student, "df, ncp"),
    "f": (continuous.fisher, "df1, df2, ncp"),
    "cauchy": (continuous.cauchy, "location = 0, scale = 1"),
    "logis": (continuous.logistic, "location = 0, scale = 1"),
    "weibull": (continuous.weibull, "shape, scale = 1"),
    "binom": (counts.binomial, "size, prob"),
    "pois": (counts.poisson, "lambda"),
    "geom": (counts.geometric, "prob"),
    "hyper": (counts.hypergeometric, "m, n, k"),
    "nbinom": (counts.negative_binomial, "size, prob, mu"),
    "signrank": (counts.signed_rank, "n"),
    "tukey": (None, "nmeans, df, nranges = 1"),
}
_TAILS = "lower.tail = TRUE, log.p = FALSE"
_MOST_RANKS = 1000
# Draws with `ncp` that are made of others, each for the whole sample in turn.
_NONCENTRAL = {
    "t": "rnorm(n, ncp) / sqrt(rchisq(n, a) / a)",
    "f": "(rchisq(n, a, ncp) / a) / (rchisq(n, b) / b)",
    "beta": "x <- rchisq(n, 2 * a, ncp); x / (x + rchisq(n, 2 * b))",
}
# The samplers for the other forms of a distribution.
_SAMPLERS = {law: sampler for law, (sampler, _) in _LAWS.items()} | {
    "nchisq": counts.noncentral_chi_squared,
    "nbinom_mean": counts.negative_binomial_by_mean,
}
_OF_COUNTS = ("binom", "pois", "geom", "hyper", "nbinom", "signrank")


def _parameters(w: Expressions, law: str, exprs: Any) -> tuple[str, list[Operand]]:
    """The estimation layer's name for a distribution, and the parameters that it takes."""
    takes_rate = law == "exp"
    if law in ("gamma", "nbinom"):
        first, usual, other = exprs
        if other is not MISSING and usual is not MISSING:
            raise UnsupportedError
        takes_rate = law == "gamma" and other is MISSING
        usual = 1.0 if takes_rate and usual is MISSING else usual
        exprs = (first, usual if other is MISSING else other)
        law += "_mean" * (law == "nbinom" and other is not MISSING)
    elif _LAWS[law][1].endswith("ncp"):
        law, exprs = (law, exprs[:-1]) if exprs[-1] is MISSING else ("n" + law, exprs)
    values = [w.numbers(expr) for expr in exprs]
    if takes_rate:
        values[-1] = w.each(partial(w.binary, "/", Scalar(ONE, DOUBLE)), values[-1])
    return law, values


def _finite(w: Expressions, number: str) -> Argument:
    return real(w.require_size(number, sys.float_info.max))


def _normals(w: Statements, size: str, mean: Operand, sd: Operand) -> Operand:
    """All the standard ones are drawn first, which is quicker. With an `sd` of 0 R draws none."""
    centre, spread = (w.recycled(x, size) for x in (mean, sd))
    standard = w.blank(size)
    w.routine(draw_normals, "i64", w.stream(), w.array(w.blank(size)), w.array(standard))

    def at(position: str) -> str:
        w.require(w.test("ogt", scale := spread(position), ZERO))
        number = w.real("fadd", centre(position), w.real("fmul", scale, standard.at(position)))
        return w.require_size(number, sys.float_info.max)

    return w.copied(Items(size, at, DOUBLE))


def _variates(w: Statements, name: str, n: Any, *exprs: Any) -> Operand:
    size = w.count_of(n)
    law, values = _parameters(w, name[1:], exprs)
    if law not in _SAMPLERS:
        *shapes, ncp = (settled(w, x) for x in values)
        known = dict(zip("ab", shapes, strict=False))
        return written_as(w, _NONCENTRAL[name[1:]], n=w.integer(size), **known, ncp=ncp)
    if law == "norm" and size != "1":
        return _normals(w, size, *values)
    readers, tag = [w.recycled(x, size) for x in values], INTEGER if law in _OF_COUNTS else DOUBLE

    def drawn(at: str) -> str:
        parameters = [_finite(w, read(at)) for read in readers]
        number = w.require_number(w.routine(_SAMPLERS[law], "double", w.stream(), *parameters))
        return w.typed(number, tag).number

    return Scalar(drawn("0"), tag) if size == "1" else w.copied(Items(size, drawn, tag))


def _truths(w: Expressions, exprs: Any) -> list[str]:
    return [w.condition(w.data(expr, LOGICAL, LOGICAL)) for expr in exprs]


def _law(w: Expressions, name: str, point: Any, *exprs: Any) -> Operand:
    """A density, distribution or quantile function."""
    first_flag, x = -1 if name[0] == "d" else -2, w.numbers(point)
    law, values = _parameters(w, name[1:], exprs[:first_flag])
    method, truths = getattr(distributions, name[0] + law), _truths(w, exprs[first_flag:])
    flags, function = [count(w.flag(truth)) for truth in truths], method
    if method.split and isinstance(x, Items) and all(isinstance(p, Scalar) for p in values):
        given = [_finite(w, w.as_scalar(p).number) for p in values]
        flags.append(real(w.routine(method.split.shared, "double", *given, *flags)))
        function = method.split.rest

    def one(x: Scalar, *parameters: Scalar) -> Scalar:
        if name[0] == "d" and name[1:] in _OF_COUNTS:
            w.exact(x.number)  # else there is a warning
        known = [constant(each.number) for each in (x, *parameters)]
        if None not in known and {TRUE, FALSE}.issuperset(truths):  # which saves compiling it
            value = method(*known, *[truth == TRUE for truth in truths])
            return Scalar(w.require_number(literal(value)), DOUBLE)
        numbers = [real(w.require_number(x.number)), *[_finite(w, p.number) for p in parameters]]
        result = w.routine(function, "double", *numbers, *flags)
        return Scalar(w.require_number(result), DOUBLE)

    return with_first_attributes(x, w.each(one, x, *values))


def kept_table(w: Expressions, fill: Any, length: str, *sizes: str) -> Argument:
    """What a routine fills in for some sizes above zero. It is kept until they change."""
    store = Store(w.word(w.shared.words(STORE_WORDS)), Form(True))
    table, keys = w.held(store, length, DOUBLE), [w.word(w.shared.words(1)) for _ in sizes]
    changes = [w.holds("ne", w.load("i64", key), n) for key, n in zip(keys, sizes, strict=True)]
    with w.when(reduce(w.either, changes)):
        w.reserve(store, length)
        w.routine(fill, "i64", w.array(table), *map(count, sizes))
        for key, size in zip(keys, sizes, strict=True):
            w.store("i64", size, key)
    return w.array(table)


def rank_table(w: Expressions, *sizes: str) -> Argument:
    """The distribution of the signed rank statistic; with two sizes, of the rank sum."""
    for size in sizes:
        w.check("ult", w.count_by("sub", size, "1"), str(_MOST_RANKS))
    fill: Any
    if len(sizes) == 1:
        fill, twice = (
            ranks.fill_signed_rank,
            w.count_by("mul", *sizes, w.count_by("add", *sizes, "1")),
        )
    else:
        fill, twice = ranks.fill_rank_sum, w.count_by("mul", w.count_by("mul", *sizes), "2")
        w.check("sle", twice, str(2 * ranks.MOST_PAIRS))
    return kept_table(w, fill, w.count_by("add", twice, "2"), *sizes)


def _rank_law(w: Expressions, name: str, point: Any, *exprs: Any) -> Operand:
    first_flag, x = -1 if name[0] == "d" else -2, w.numbers(point)
    sizes = [w.count_of(expr) for expr in exprs[:first_flag]]
    flags = [count(w.flag(truth)) for truth in _truths(w, exprs[first_flag:])]
    tail = ranks.rounded_distribution if len(sizes) == 1 else ranks.distribution
    method, table = (
        {"d": ranks.density, "p": tail, "q": ranks.quantile}[name[0]],
        rank_table(w, *sizes),
    )

    def one(x: Scalar) -> Scalar:
        result = w.routine(method, "double", real(w.require_number(x.number)), table, *flags)
        return Scalar(w.require_number(result), DOUBLE)

    return with_first_attributes(x, w.each(one, x))


def _declare(law: str, formals: str, rule: Any, letters: str = "dpq") -> None:
    for letter in letters:
        first = {"d": "x", "p": "q", "q": "p"}[letter]
        writes(letter + law, f"{first}, {formals}, {'log = FALSE' if letter == 'd' else _TAILS}")(
            rule
        )


for _name, (_sampler, _formals) in _LAWS.items():
    _declare(_name, _formals, _rank_law if _name == "signrank" else _law, "dpq"[_sampler is None :])
    if _sampler is not None:
        _size = "nn" if _name in ("hyper", "signrank") else "n"
        writes(f"r{_name}", f"{_size}, {_formals}")(_variates)
_declare("wilcox", "m, n", _rank_law)
