"""Random variates."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.estimation.errors import EstimationError
from rlite.estimation.linear_algebra import cholesky
from rlite.estimation.probability.discrete import nearest
from rlite.estimation.random import continuous, counts, variates
from rlite.estimation.random.sampling import random_rank_sum
from rlite.library.api import MISSING, Doubles, Evaluator, Missing, RError, Value, builtin, warn
from rlite.library.stats.distribution_arguments import gamma_scale, is_by_mean, reciprocal
from rlite.runtime.arithmetic import arithmetic, recycle
from rlite.runtime.attributes import dim_of, is_number_like, names_of
from rlite.runtime.build import boxed, matrix, shape_attrs
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.errors import check_length
from rlite.runtime.seed import random_stream
from rlite.runtime.values import (
    MAX_INTEGER,
    NA_REAL,
    Array,
    Atomic,
    Double,
    Integer,
    RList,
    Vector,
    length,
)


def _count(n: Value) -> int:
    """How many variates: the number `n`, or its length if that is not one."""
    if (type(n) is float or type(n) is int) and 0 <= n <= MAX_INTEGER:
        return int(n)
    if isinstance(n, Vector) and len(n) != 1:
        return len(n)
    number = as_doubles(n).item(0) if isinstance(boxed(n), Atomic) else math.nan
    if not 0 <= number < math.inf:
        raise RError("invalid arguments")
    return check_length(number)


def _parameter(value: Value, count: int) -> Array:
    """An array of length one or `count`."""
    if type(value) is not float and not is_number_like(value):
        raise RError("invalid arguments")
    numbers = as_doubles(value)
    if len(numbers) == 1 or len(numbers) == count:
        return numbers
    return recycle(numbers, count) if len(numbers) else np.array([NA_REAL])


def _draw(r: Evaluator, sampler: Any, n: Value, *parameters: Any) -> Any:
    for value in parameters:
        if type(value) is not float or value != value:
            if type(value) is not int:
                return _draw_recycled(r, sampler, _count(n), parameters)
            parameters = tuple([float(each) if type(each) is int else each for each in parameters])
    if n == 1:
        number = float(sampler(random_stream(r), *parameters))
        return number if number == number else _checked(np.array([number]), 1)
    return _checked(*variates.repeated(random_stream(r), sampler, _count(n), parameters))


def _draw_recycled(r: Evaluator, sampler: Any, count: int, parameters: tuple[Any, ...]) -> Any:
    columns = [_parameter(value, count) for value in parameters]
    if not all(map(length, parameters)):
        return _checked(np.full(count, NA_REAL), count)
    if set(map(len, columns)) == {1}:
        numbers = [column.item() for column in columns]
        if not any(map(math.isnan, numbers)):
            return _draw(r, sampler, count, *numbers)
    return _checked(*variates.varied(random_stream(r), sampler, count, columns))


def _checked(result: Array, failures: int) -> Double | Integer:
    if failures:
        warn("NAs produced")
    return Integer(result) if result.itemsize == 4 else Double(result)


def _whole(drawn: Any) -> Value:
    """Counts as integers, unless one is too large."""
    if type(drawn) is float and drawn <= MAX_INTEGER:
        return int(drawn)
    if type(drawn) is Integer:
        return drawn
    numbers = as_doubles(drawn)
    if len(numbers) and numbers.item(numbers.argmax()) <= MAX_INTEGER:
        return Integer(numbers.astype(np.int32))
    if np.count_nonzero(numbers > MAX_INTEGER):
        return Double(np.where(np.isnan(numbers), NA_REAL, numbers))
    return Integer(as_integers(drawn))


@builtin("runif(n, min = 0, max = 1)")
def runif(r: Evaluator, n: Value, min: Value, max: Value) -> Any:
    """`n` random numbers spread evenly between `min` and `max`."""
    if type(min) is float and type(max) is float and 0 < max - min < math.inf:
        if n == 1:
            return min + (max - min) * random_stream(r).uniform()
        return Double(variates.stretched(random_stream(r).uniforms(_count(n)), min, max - min))
    return _draw(r, continuous.uniform, n, min, max)


@builtin("rnorm(n, mean = 0, sd = 1)")
def rnorm(r: Evaluator, n: Value, mean: Value, sd: Value) -> Any:
    """`n` random values from the normal distribution."""
    if type(mean) is float and type(sd) is float and 0 < sd < math.inf > abs(mean):
        if n == 1:
            return mean + sd * random_stream(r).normal()
        return Double(variates.stretched(random_stream(r).normals(_count(n)), mean, sd))
    return _draw(r, continuous.normal, n, mean, sd)


@builtin("rlnorm(n, meanlog = 0, sdlog = 1)")
def rlnorm(r: Evaluator, n: Value, meanlog: Value, sdlog: Value) -> Any:
    """`n` random values whose logarithms are normal."""
    return _draw(r, continuous.log_normal, n, meanlog, sdlog)


@builtin("rexp(n, rate = 1)")
def rexp(r: Evaluator, n: Value, rate: Value) -> Any:
    """`n` random values from the exponential distribution, whose mean is `1/rate`."""
    return _draw(r, continuous.exponential, n, reciprocal(rate))


@builtin("rgamma(n, shape, rate = 1, scale = 1/rate)")
def rgamma(
    r: Evaluator, n: Value, shape: Value, rate: Value | Missing, scale: Value | Missing
) -> Any:
    """`n` random values from the gamma distribution, given its rate or its scale."""
    return _draw(r, continuous.gamma, n, shape, gamma_scale(rate, scale))


@builtin("rchisq(n, df, ncp = 0)")
def rchisq(r: Evaluator, n: Value, df: Value, ncp: Value | Missing = MISSING) -> Any:
    """`n` random values from the chi-squared distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return _draw(r, continuous.chi_squared, n, df)
    return _draw(r, counts.noncentral_chi_squared, n, df, ncp)


def _mean_squares(r: Evaluator, n: Value, df: Value, ncp: Value = MISSING) -> Value:
    return arithmetic("/", rchisq(r, n, df, ncp), df)


@builtin("rt(n, df, ncp)")
def rt(r: Evaluator, n: Value, df: Value, ncp: Value | Missing) -> Any:
    """`n` random values from the t distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return _draw(r, continuous.student, n, df)
    return arithmetic("/", rnorm(r, n, ncp, 1.0), r.call("sqrt", _mean_squares(r, n, df)))


@builtin("rf(n, df1, df2, ncp)")
def rf(r: Evaluator, n: Value, df1: Value, df2: Value, ncp: Value | Missing) -> Any:
    """`n` random values from the F distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return _draw(r, continuous.fisher, n, df1, df2)
    return arithmetic("/", _mean_squares(r, n, df1, ncp), _mean_squares(r, n, df2))


@builtin("rbeta(n, shape1, shape2, ncp = 0)")
def rbeta(r: Evaluator, n: Value, shape1: Value, shape2: Value, ncp: Value | Missing) -> Any:
    """`n` random values from the beta distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return _draw(r, continuous.beta, n, shape1, shape2)
    part = rchisq(r, n, arithmetic("*", 2.0, shape1), ncp)
    return arithmetic("/", part, arithmetic("+", part, rchisq(r, n, arithmetic("*", 2.0, shape2))))


@builtin("rcauchy(n, location = 0, scale = 1)")
def rcauchy(r: Evaluator, n: Value, location: Value, scale: Value) -> Any:
    """`n` random values from the Cauchy distribution."""
    return _draw(r, continuous.cauchy, n, location, scale)


@builtin("rlogis(n, location = 0, scale = 1)")
def rlogis(r: Evaluator, n: Value, location: Value, scale: Value) -> Any:
    """`n` random values from the logistic distribution."""
    return _draw(r, continuous.logistic, n, location, scale)


@builtin("rweibull(n, shape, scale = 1)")
def rweibull(r: Evaluator, n: Value, shape: Value, scale: Value) -> Any:
    """`n` random values from the Weibull distribution."""
    return _draw(r, continuous.weibull, n, shape, scale)


@builtin("rbinom(n, size, prob)")
def rbinom(r: Evaluator, n: Value, size: Value, prob: Value) -> Value:
    """`n` random counts of the successes in `size` trials."""
    if type(size) is float or type(size) is int:
        is_huge = size >= counts.LARGEST_INTEGER
    else:
        is_huge = is_number_like(size) and bool((as_doubles(size) >= counts.LARGEST_INTEGER).any())
    sampler = counts.binomial_of_any_size if is_huge else counts.binomial
    return _whole(_draw(r, sampler, n, size, prob))


@builtin("rpois(n, lambda)")
def rpois(r: Evaluator, n: Value, lambda_: Value) -> Value:
    """`n` random counts from the Poisson distribution with mean `lambda`."""
    return _whole(_draw(r, counts.poisson, n, lambda_))


@builtin("rgeom(n, prob)")
def rgeom(r: Evaluator, n: Value, prob: Value) -> Value:
    """`n` random counts of the failures before the first success."""
    return _whole(_draw(r, counts.geometric, n, prob))


@builtin("rnbinom(n, size, prob, mu)")
def rnbinom(r: Evaluator, n: Value, size: Value, prob: Value | Missing, mu: Value | Missing) -> Any:
    """`n` random counts of the failures before `size` successes; `mu` is their mean."""
    if is_by_mean(prob, mu):
        return _draw(r, counts.negative_binomial_by_mean, n, size, mu)
    return _whole(_draw(r, counts.negative_binomial, n, size, prob))


@builtin("rhyper(nn, m, n, k)")
def rhyper(r: Evaluator, nn: Value, m: Value, n: Value, k: Value) -> Value:
    """`nn` random counts of the white balls in `k` draws from `m` white and `n` black."""
    return _whole(_draw(r, counts.hypergeometric, nn, m, n, k))


@builtin("rsignrank(nn, n)")
def rsignrank(r: Evaluator, nn: Value, n: Value) -> Value:
    """`nn` random values of Wilcoxon's signed rank statistic."""
    return _whole(_draw(r, counts.signed_rank, nn, n))


@builtin("rwilcox(nn, m, n)")
def rwilcox(r: Evaluator, nn: Value, m: Value, n: Value) -> Value:
    """`nn` random values of Wilcoxon's rank sum statistic."""
    count, stream = _count(nn), random_stream(r)

    def one(first: float, second: float) -> float:
        if not (0 <= first < math.inf and 0 <= second < math.inf):
            return math.nan
        sizes = check_length(first + second), int(second * (first > 0))
        pool, dealt = (np.empty(size, np.int64) for size in sizes)
        return random_rank_sum(stream, pool, dealt, stream.rounding)

    sizes = [map(nearest, np.broadcast_to(_parameter(size, count), count)) for size in (m, n)]
    drawn = np.fromiter(map(one, *sizes), np.float64, count)
    return _whole(_checked(drawn, int(np.isnan(drawn).sum())))


@lru_cache(maxsize=16)
def _cell_chances(raw: bytes) -> Array:
    """A simulation draws by the same weights again and again."""
    weights = np.frombuffer(raw).copy()
    if not np.isfinite(weights).all():
        raise RError("NA in probability vector")
    if not variates.make_successive(weights):
        raise RError("negative probability" if weights.any() else "no positive probabilities")
    return weights


@builtin("rmultinom(n, size, prob)")
def rmultinom(r: Evaluator, n: float, size: float, prob: Value) -> Value:
    """`n` random ways of putting `size` objects in boxes, one to a column."""
    if not 0 <= n <= MAX_INTEGER:
        raise RError("invalid first argument 'n'")
    if not 0 <= size < MAX_INTEGER:
        raise RError("invalid second argument 'size'")
    chances = _cell_chances(as_doubles(prob).tobytes())
    drawn = np.empty(check_length(int(n) * len(chances)))
    variates.fill_multinomial(random_stream(r), int(size), chances, drawn)
    names = names_of(prob)
    attrs = shape_attrs((len(chances), int(n)), () if names is None else (names, None))
    return Integer(drawn.astype(np.int32), attrs)


@builtin("rWishart(n, df, Sigma)")
def rwishart(r: Evaluator, n: int, df: float, sigma: Value) -> Array:
    """`n` random matrices from the Wishart distribution, as an array of three dimensions."""
    dim = dim_of(sigma)
    if dim is None or len(dim) != 2 or dim[0] != dim[1] or not is_number_like(sigma):
        raise RError("'scal' must be a square, real matrix")
    try:
        root = cholesky(as_doubles(sigma).reshape(dim).T)
    except EstimationError:
        raise RError("'scal' matrix is not positive-definite") from None
    if not df >= len(root) > 0:
        raise RError("inconsistent degrees of freedom and dimension")
    count = check_length(max(n, 1) * root.size) // root.size
    return variates.wishart(random_stream(r), count, df, root).T


@builtin("r2dtable(n, r, c)")
def r2dtable(session: Evaluator, n: float, r: Doubles, c: Doubles) -> RList:
    """A list of `n` random two-way tables with row totals `r` and column totals `c`."""
    if not n >= 0:
        raise RError("invalid 'n' argument")
    for name, totals in (("r", r), ("c", c)):
        if len(totals) < 2 or not (totals >= 0).all():
            raise RError(f"invalid '{name}' argument")
    if r.sum() != c.sum():
        raise RError("arguments 'r' and 'c' must have the same sums")
    check_length(max(n * len(r) * len(c), r.sum()))
    margins = r.astype(np.int64), c.astype(np.int64)
    tables = variates.contingency_tables(random_stream(session), int(n), *margins)
    return RList([matrix(table) for table in tables])
