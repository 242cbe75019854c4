"""Random draws and distribution functions, by the estimation layer's own methods."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from rlite.estimation import distributions
from rlite.estimation.random import continuous, counts, sampling
from rlite.interpreter.native import routines
from rlite.interpreter.native.builtins.maths import with_first_attributes
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.emitter import FALSE, TRUE, constant, literal
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    INTEGER,
    LOGICAL,
    TEXT,
    Items,
    Operand,
    Scalar,
    UnsupportedError,
    rearranged,
)
from rlite.interpreter.native.operations import ONE, Argument, count, real
from rlite.runtime.values import MISSING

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
}
_TAILS = "lower.tail = TRUE, log.p = FALSE"
_MOST_WEIGHTS = 200  # more may be sampled by Walker's method
_LARGEST_POOL = 10_000_000


def _is_of_counts(law: str) -> bool:
    return bool(_LAWS[law][0].__module__ == counts.__name__)


def _parameters(w: Expressions, law: str, exprs: Any) -> list[Operand]:
    takes_rate = law == "exp"
    if law == "gamma":
        shape, rate, scale = exprs
        if not (takes_rate := scale is MISSING) and rate is not MISSING:
            raise UnsupportedError
        exprs = (shape, (1.0 if rate is MISSING else rate) if takes_rate else scale)
    elif _LAWS[law][1].endswith("ncp") and exprs[-1] is MISSING:
        exprs = exprs[:-1]
    elif _LAWS[law][1].endswith("ncp"):
        raise UnsupportedError
    values = [w.numbers(expr) for expr in exprs]
    if takes_rate:
        values[-1] = w.each(partial(w.binary, "/", Scalar(ONE, DOUBLE)), values[-1])
    return values


def _finite(w: Expressions, number: str) -> Argument:
    return real(w.require_size(number, sys.float_info.max))


def _variates(w: Expressions, name: str, n: Any, *exprs: Any) -> Operand:
    law, size = name[1:], w.count_of(n)
    readers = [w.recycled(x, size) for x in _parameters(w, law, exprs)]
    tag = INTEGER if _is_of_counts(law) else DOUBLE

    def drawn(at: str) -> str:
        parameters = [_finite(w, read(at)) for read in readers]
        number = w.require_number(w.routine(_LAWS[law][0], "double", w.stream(), *parameters))
        return w.typed(number, tag).number

    return Scalar(drawn("0"), tag) if size == "1" else w.copied(Items(size, drawn, tag))


def _law(w: Expressions, name: str, point: Any, *exprs: Any) -> Operand:
    """A density, distribution or quantile function."""
    law, first_flag = name[1:], -1 if name[0] == "d" else -2
    x, values = w.numbers(point), _parameters(w, law, exprs[:first_flag])
    truths = [w.condition(w.data(expr, LOGICAL, LOGICAL)) for expr in exprs[first_flag:]]
    method, flags = getattr(distributions, name), [count(w.flag(truth)) for truth in truths]

    def one(x: Scalar, *parameters: Scalar) -> Scalar:
        if name[0] == "d" and _is_of_counts(law):
            w.exact(x.number)  # else there is a warning
        known = [constant(each.number) for each in (x, *parameters)]
        if None not in known and {TRUE, FALSE}.issuperset(truths):  # which saves compiling it
            value = method(*known, *[truth == TRUE for truth in truths])
            return Scalar(w.require_number(literal(value)), DOUBLE)
        numbers = [real(w.require_number(x.number)), *[_finite(w, p.number) for p in parameters]]
        result = w.routine(method, "double", *numbers, *flags)
        return Scalar(w.require_number(result), DOUBLE)

    return with_first_attributes(x, w.each(one, x, *values))


for _name, (_, _formals) in _LAWS.items():
    _size = "nn" if _name == "hyper" else "n"
    writes(f"r{_name}", f"{_size}, {_formals}")(_variates)
    writes(f"d{_name}", f"x, {_formals}, log = FALSE")(_law)
    writes(f"p{_name}", f"q, {_formals}, {_TAILS}")(_law)
    writes(f"q{_name}", f"p, {_formals}, {_TAILS}")(_law)


def _numbered(w: Expressions, size: str) -> Argument:
    """An array of the positions below `size`."""
    store = w.spare(size)
    with w.positions(size) as position:
        w.store("i64", position, w.item_address(store, position, "i64"))
    return w.array(w.held(store, size, INTEGER), "ints")


def _draw_weighted(w: Expressions, prob: Items, size: str, repeats: str, result: Argument) -> None:
    shares = w.array(w.copied(prob))
    positive, origins = w.routine(routines.normalise, "i64", shares), _numbered(w, prob.size)
    w.check("sge", positive, w.select(repeats, "i64", "1", w.count_by("smax", size, "1")))
    w.require(w.either(w.negated(repeats), w.holds("sle", prob.size, str(_MOST_WEIGHTS))))
    w.routine(sampling.sort_descending, "i64", shares, origins)
    methods = {repeats: routines.draw_weighted, w.negated(repeats): sampling.deal_weighted}
    for test, method in methods.items():
        if test != FALSE:
            with w.when(test):
                w.routine(method, "i64", w.stream(), shares, origins, result)


def _draw(w: Expressions, extent: str, size: str, repeats: str, result: Argument) -> None:
    if repeats != FALSE:
        with w.when(repeats):
            w.routine(sampling.draw_indices, "i64", w.stream(), count(extent), result)
    if repeats != TRUE:
        with w.when(w.negated(repeats)):
            w.check("sle", size, extent)
            w.check("sle", extent, str(_LARGEST_POOL))
            w.routine(sampling.deal, "i64", w.stream(), _numbered(w, extent), result, count("0"))


@writes("sample", "x, size, replace = FALSE, prob = NULL")
@writes("sample.int", "n, size, replace = FALSE, prob = NULL")
def _sample(w: Expressions, name: str, x: Any, size: Any, replace: Any, prob: Any) -> Operand:
    source = w.data(x, LOGICAL, FACTOR)
    if isinstance(source, Scalar) or name == "sample.int":
        top = w.narrowed(w.as_scalar(source), INTEGER, DOUBLE)
        source = w.steps("1", "1", w.exact(top.number))
        w.check("sgt", source.size, "0")
    else:  # one number would stand for those up to it
        is_text = w.both(w.is_within(source.tag, TEXT), w.holds("eq", source.size, "1"))
        w.require(w.either(is_text, w.holds("sgt", source.size, "1")))
    population = w.checked(source)
    wanted = population.size if size is MISSING else w.count_of(size)
    repeats, axes = w.condition(replace), rearranged(population)
    if wanted == "1" and prob is None:
        position = w.routine(routines.index, "i64", w.stream(), count(population.size))
        return Scalar(population.at(position), population.tag, axes)
    places = w.spare(wanted)
    result = w.array(w.held(places, wanted, INTEGER), "ints")
    if prob is None:
        _draw(w, population.size, wanted, repeats, result)
    else:
        w.check("eq", (weights := w.items(prob)).size, population.size)
        _draw_weighted(w, weights, wanted, repeats, result)

    def at(position: str) -> str:
        return population.at(w.load("i64", w.item_address(places, position, "i64")))

    if wanted == "1":
        return Scalar(at("0"), population.tag, axes)
    return Items(wanted, at, population.tag, axes, is_checked=True)
