"""Paths of lasso, ridge and elastic-net fits (Friedman, Hastie and Tibshirani, 2010)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlite.estimation import coordinate_descent as descent
from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.coordinate_descent import CURVATURE, FACTOR, LEAST_PROBABILITY, MOST_LINK
from rlite.estimation.errors import EstimationError

_HUGE = 9.9e35  # a penalty that keeps every penalised coefficient at zero
_TINY = 1e-300
_FEWEST_STEPS = 5
# As arrays, which numpy takes sooner than Python's floats.
_LEAST_CHANCE, _MOST_CHANCE = np.array(LEAST_PROBABILITY), np.array(1 - LEAST_PROBABILITY)
_LONG, _TALL_CELLS, _BLOCK_CELLS = 1000, 8000, 1 << 16
# The two penalties, the threshold, the most passes, and whether the start is warm.
_Rules = tuple[float, float, float, int, bool]


class Options(NamedTuple):
    family: str
    alpha: float
    penalties: Floats | None  # decreasing; None to choose `steps` of them down to `least_ratio`
    steps: int
    least_ratio: float
    standardize: bool
    intercept: bool
    factors: Floats  # of each predictor's penalty; infinite to leave it out
    lower: Floats
    upper: Floats
    by_covariances: bool
    most_nonzero: float = np.inf
    threshold: float = 1e-7
    most_passes: int = 100_000
    least_gain: float = 1e-5
    most_explained: float = 0.999


class Path(NamedTuple):
    penalties: Floats
    coefficients: Floats  # (classes, 1 + predictors, penalties), the intercept first
    explained: Floats
    null_deviance: float
    passes: int
    converged: bool

    def at(self, penalties: Floats) -> Floats:
        """The coefficients at other penalties, by linear interpolation."""
        steps = np.arange(len(self.penalties))
        # As shares of the whole range: the rounding of that shows in R's ninth digit.
        top, span = self.penalties[0], np.ptp(self.penalties) or 1
        places = np.interp((top - penalties) / span, (top - self.penalties) / span, steps)
        left, share = np.floor(places).astype(np.intp), places % 1
        right = np.minimum(left + 1, steps[-1])
        return self.coefficients[..., left] * (1 - share) + self.coefficients[..., right] * share


def mean_response(family: str, link: Floats) -> Floats:
    """The inverse link; the first axis runs over a multinomial's classes."""
    if family == "multinomial":
        odds = np.exp(link - np.maximum.reduce(link))
        return odds / np.add.reduce(odds)
    if family == "binomial":
        return 1 / (1 + np.exp(-link))
    return np.exp(np.minimum(link, MOST_LINK)) if family == "poisson" else link


def _loss(family: str, y: Floats, mean: Floats, least: float) -> Floats:
    """Twice each case's negative log-likelihood, but for a constant."""
    if family == "gaussian":
        return (y[0] - mean[0]) ** 2
    if family == "poisson":
        return 2 * (mean[0] - y[0] * np.log(np.maximum(mean[0], _TINY)))
    terms = y * np.log(np.minimum(np.maximum(mean, least), 1 - least))
    if family == "binomial":
        return -2 * (
            terms[0] + (1 - y[0]) * np.log(np.minimum(np.maximum(1 - mean[0], least), 1 - least))
        )
    return -2 * terms.sum(axis=0)


def unit_deviance(family: str, y: Floats, mean: Floats, least: float) -> Floats:
    """Each case's deviance, with probabilities kept `least` away from 0 and 1."""
    return _loss(family, y, mean, least) - _loss(family, y, y, _TINY)


class _Problem:
    """The standardised data, and the solution at the latest penalty."""

    def __init__(
        self, x: Floats, y: Floats, weights: Floats, offset: Floats, options: Options
    ) -> None:
        self.options, self.weights = options, weights / weights.sum()
        varies = (x != x[0]).any(axis=0)
        self.usable = varies & np.isfinite(options.factors)
        if not self.usable.any():
            raise EstimationError("All used predictors have zero variance")
        means = self.weights @ x
        self.means = means * options.intercept
        self.x = np.subtract(x.T, means[:, None], order="C")
        spreads = np.sqrt(np.einsum("ki,ki,i->k", self.x, self.x, self.weights))
        self.scales = np.where((spreads > 0) & varies & options.standardize, spreads, 1)
        if not options.intercept:
            self.x += means[:, None]
        self.x /= self.scales[:, None]
        self.y, self.offset, self.level, self.unit = y, offset, 0.0, 1.0
        if options.family == "gaussian":
            self._standardise_response()
        factors = np.where(np.isfinite(options.factors), np.maximum(options.factors, 0), 1)
        if not factors.any():
            raise EstimationError("All penalty factors are <= 0")
        ratio = self.scales / self.unit
        self.settings = np.array(
            (factors / factors.mean(), options.lower * ratio, options.upper * ratio, ratio)
        )
        self.beta, self.intercepts = np.zeros((len(y), len(ratio))), np.zeros(len(y))
        self.active = np.zeros(len(ratio) + 1, dtype=np.int64)
        self.passes, self.explained, self.null_deviance = 0, 0.0, 1.0
        self.is_warm = False  # once a least-squares problem has needed passes over the active set
        self.gradient: Floats = np.zeros(len(ratio))
        self.prepare()

    def prepare(self) -> None:
        raise NotImplementedError

    def _standardise_response(self) -> None:
        y = self.y - self.offset
        self.level = float(self.weights @ y[0]) * self.options.intercept
        self.unit = float(np.sqrt(self.weights @ (y[0] - self.level) ** 2))
        if not self.unit > 1e-14 * abs(self.level):
            raise EstimationError("y is constant; gaussian glmnet fails at standardization step")
        self.y, self.offset = (y - self.level) / self.unit, np.zeros_like(y)

    @property
    def passes_left(self) -> int:
        return self.options.most_passes - self.passes

    def solve(self, penalty: float, previous: float) -> None:
        raise NotImplementedError

    def largest_useful_penalty(self) -> float:
        factors = self.settings[FACTOR]
        penalised = self.usable & (factors > 0)
        largest = (abs(self.gradient[penalised]) / factors[penalised]).max(initial=0)
        return float(largest / max(self.options.alpha, 1e-3))

    def unstandardised(self, path: Floats) -> Floats:
        """In place, from (penalties, classes, intercept and predictors) to the form of `Path`."""
        constants, slopes = path[..., 0], path[..., 1:]
        slopes *= self.unit / self.scales
        constants[:] = self.level + self.unit * constants - slopes @ self.means
        if len(self.y) > 1:
            constants -= constants.mean(axis=1, keepdims=True)
        return path.transpose(1, 2, 0)


class _ByCovariances(_Problem):
    """A gaussian problem with few enough predictors to keep all their inner products."""

    def prepare(self) -> None:
        roots = np.sqrt(self.weights)
        self.x *= roots
        self.gram, self.gradient = self.x @ self.x.T, self.x @ (roots * self.y[0])
        self.settings[CURVATURE] = self.gram.diagonal()
        self.candidates = np.flatnonzero(self.usable)

    def solve(self, penalty: float, previous: float) -> None:
        alpha = self.options.alpha
        passes, gain, _ = descent.descend_by_covariances(
            self.gram, self.gradient, self.beta[0], self.settings, self.candidates, self.active,
            penalty * alpha, penalty * (1 - alpha), self.options.threshold, self.passes_left,
            self.is_warm,
        )  # fmt: skip
        self.passes += passes
        self.is_warm |= passes > 1
        self.explained += gain


def _weighted_products(
    x: Floats, used: Indices, weights: Floats, residuals: Floats, has_intercept: bool
) -> tuple[Floats, Floats]:
    """Of the `used` rows of `x` and any last row of ones: with each other, and with `residuals`."""
    places = np.append(used, len(x)) if has_intercept else used
    products = np.zeros((len(places), len(places)))
    roots, size = np.sqrt(weights), _BLOCK_CELLS // (len(used) + 1) + 1
    for start in range(0, len(roots), size):
        part = roots[start : start + size]
        block = np.empty((len(places), len(part)))
        np.multiply(x[used, start : start + size], part, out=block[: len(used)])
        block[len(used) :] = part
        products += block @ block.T
    gram = np.zeros((len(x) + has_intercept,) * 2)
    gram[places[:, None], places] = products
    return gram, np.append(x @ residuals, residuals.sum())[: len(gram)]


def _bounded_log(chances: Floats) -> Floats:
    bounded = np.minimum(chances, _MOST_CHANCE)
    return np.log(np.maximum(bounded, _LEAST_CHANCE, out=bounded), bounded)


class _ByResiduals(_Problem):
    """Newton steps around weighted descent, among the predictors that the strong rule admits."""

    def prepare(self) -> None:
        options = self.options
        self.family, self.y = options.family, np.ascontiguousarray(self.y, float)
        self.link = self.offset.astype(float, "C")
        self.mean = mean_response(self.family, self.link)
        self.strong = np.zeros(len(self.x), dtype=bool)
        self.candidates, self.usable_count = self.strong.nonzero()[0], int(self.usable.sum())
        self.is_tall = self.x.size > _TALL_CELLS and 8 * len(self.x) < self.x.shape[1]
        self.is_long = self.is_tall or len(self.weights) > _LONG  # numpy's `exp` is then quicker
        self.usual_passes = 0.0  # of the latest steps
        self.is_binary = self.family == "binomial" and not (self.y % 1).any()
        self.failures, self.masses = 1 - self.y[0], self.y * self.weights
        self.before = np.empty(len(self.x))
        self.least_loss = float(self.weights @ _loss(self.family, self.y, self.y, _TINY))
        if options.intercept and self.family != "gaussian":
            self._fit_intercepts()
        self.mean, odds = self.mean.copy(), np.exp(self.link.clip(-MOST_LINK, MOST_LINK))
        self.cases = descent.Cases(
            descent.FAMILIES.index(self.family), self.weights, self.y, self.link, self.mean, odds,
            *np.empty((2, len(self.weights))),
        )  # fmt: skip
        self.null_deviance = self._deviance()
        self.threshold = options.threshold * (
            1 if self.family == "gaussian" else self.null_deviance / 2
        )
        self._update_gradient()

    def _fit_intercepts(self) -> None:
        """Match each class's fitted total to its observed one, on the scale of the link."""
        observed = self.y @ self.weights
        for _ in range(200):
            fitted = self.mean @ self.weights
            step = np.log(observed / fitted)
            if self.family == "binomial":
                step -= np.log((1 - observed) / (1 - fitted))
            self.intercepts += step
            self.link += step[:, None]
            self.mean = mean_response(self.family, self.link)
            if abs(step).max() < 1e-13:
                break

    def _deviance(self) -> float:
        """As from `_loss`, with as few passes as each family allows."""
        if self.family == "poisson":
            logs = np.maximum(self.link[0], -MOST_LINK)  # an offset may be -Inf
            half = self.weights.dot(self.mean[0]) - self.masses[0].dot(logs)
        elif self.family == "multinomial":
            half = -np.vdot(self.masses, _bounded_log(self.mean))
        elif self.is_binary:
            half = -self.weights.dot(_bounded_log(np.abs(self.mean[0] - self.failures)))
        else:
            half = self.weights.dot(_loss(self.family, self.y, self.mean, LEAST_PROBABILITY)) / 2
        return 2 * float(half) - self.least_loss

    def _update_gradient(self) -> None:
        sizes = np.abs((self.weights * (self.y - self.mean)).dot(self.x.T))
        self.gradient = sizes[0] if len(sizes) == 1 else np.maximum.reduce(sizes)

    def _step_by_products(self, k: int, strong: Indices, rules: _Rules) -> tuple[int, float, float]:
        """As `descent.newton_step`. BLAS finds all inner products in the time of a few passes."""
        if (total := descent.weigh(self.cases, k)) < LEAST_PROBABILITY:
            return 0, 0.0, 0.0
        x, beta, before, cases = self.x, self.beta[k], self.beta[k].copy(), self.cases
        gram, gradient = _weighted_products(
            x, strong, cases.variances, cases.residuals, self.options.intercept
        )
        self.settings[CURVATURE] = curvatures = gram.diagonal()[: len(x)]
        passes, _, shift = descent.descend_by_covariances(
            gram, gradient, beta, self.settings, strong, self.active, *rules
        )
        steps = beta - before
        self.link[k] += steps @ x + shift
        return passes, shift, max(total * shift * shift, float((curvatures * steps * steps).max()))

    def _newton_step(self, k: int, l1: float, l2: float, is_warm: bool) -> float:
        """Improve one class's coefficients; gives the largest weighted squared change."""
        strong, beta = self.candidates, self.beta[k]
        rules = l1, l2, self.threshold, self.passes_left, is_warm
        if self.is_tall and self.usual_passes >= 5 + len(strong) / 12:
            passes, shift, change = self._step_by_products(k, strong, rules)
        else:
            passes, shift, change = descent.newton_step(
                self.x, self.cases, k, beta, self.before, self.settings, strong, self.active,
                *rules, self.options.intercept, not self.is_long,
            )  # fmt: skip
        if self.is_long:
            self.mean[:] = mean_response(self.family, self.link)
        self.passes += passes
        self.usual_passes += (passes - self.usual_passes) / 6
        self.intercepts[k] += shift
        if self.family != "gaussian":
            return change
        self.is_warm |= passes > 1
        return 0.0

    def _admit(self, bound: float) -> bool:
        """Add the predictors whose gradients exceed a penalty. Says whether any is new."""
        if (count := len(self.candidates)) < self.usable_count:
            self.strong |= self.usable & (self.gradient > bound * self.settings[FACTOR])
            self.candidates = self.strong.nonzero()[0]
        return len(self.candidates) > count

    def solve(self, penalty: float, previous: float) -> None:
        alpha = self.options.alpha
        self._admit(alpha * (2 * penalty - previous))
        l1, l2, is_warm = penalty * alpha, penalty * (1 - alpha), self.is_warm
        while self.passes_left > 0:
            changes = [self._newton_step(k, l1, l2, is_warm) for k in range(len(self.y))]
            is_warm = False
            if max(changes) < self.threshold:
                if len(self.candidates) == len(self.strong):
                    break
                self._update_gradient()
                if not self._admit(l1):
                    break
        self.explained = 1 - self._deviance() / self.null_deviance


def _penalty_steps(problem: _Problem) -> Iterator[tuple[float, float]]:
    """Each penalty, with the one before it."""
    options = problem.options
    if options.penalties is not None:
        scaled = (options.penalties / problem.unit).tolist()
        yield from zip(scaled, [0.0, *scaled], strict=False)
        return
    yield _HUGE, 0.0
    penalty = problem.largest_useful_penalty()
    for _ in range(options.steps - 1):
        previous = penalty
        penalty = penalty * max(options.least_ratio, 1e-6) ** (1 / (options.steps - 1))
        yield penalty, previous


def _has_levelled_off(options: Options, explained: list[float], beta: Floats) -> bool:
    if options.penalties is not None or len(explained) < _FEWEST_STEPS:
        return False
    latest = explained[-1]
    if latest > options.most_explained:
        return True
    if options.most_nonzero < np.inf and np.count_nonzero(beta.any(axis=0)) > options.most_nonzero:
        return True
    if options.family == "poisson":
        return latest - explained[-_FEWEST_STEPS] < 10 * options.least_gain * latest
    scale = latest if options.family == "gaussian" else 1
    return latest - explained[-2] < options.least_gain * scale


def fit_path(x: Floats, y: Floats, weights: Floats, offset: Floats, options: Options) -> Path:
    """`y` and `offset` are (classes, cases); only a multinomial has more than one row."""
    is_direct = options.family == "gaussian" and options.by_covariances
    problem = (_ByCovariances if is_direct else _ByResiduals)(x, y, weights, offset, options)
    given, penalties, explained = options.penalties, list[float](), list[float]()
    path = np.empty(
        (max(options.steps, 1) if given is None else len(given), len(y), 1 + x.shape[1])
    )
    for penalty, previous in _penalty_steps(problem):
        problem.solve(penalty, previous)
        if problem.passes_left <= 0:
            break
        path[len(penalties), :, 0], path[len(penalties), :, 1:] = problem.intercepts, problem.beta
        penalties.append(problem.largest_useful_penalty() if penalty == _HUGE else penalty)
        explained.append(problem.explained)
        if _has_levelled_off(options, explained, problem.beta):
            break
    if not penalties:
        raise EstimationError("no convergence at the first lambda: raise 'maxit'")
    return Path(
        penalties=np.array(penalties) * problem.unit if given is None else given[: len(penalties)],
        coefficients=problem.unstandardised(path[: len(penalties)]),
        explained=np.array(explained),
        null_deviance=float(problem.null_deviance * problem.unit**2 * weights.sum()),
        passes=problem.passes,
        converged=problem.passes_left > 0,
    )
