"""The standard curves that find their own starting values, such as `SSlogis`."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from rlite.estimation.errors import EstimationError
from rlite.estimation.optimize.gauss_newton import (
    Limits,
    Tangent,
    bounded_marquardt,
    gauss_newton,
    projected,
)
from rlite.interpreter.builtin import Builtin
from rlite.library.api import (
    Environment,
    Evaluator,
    Lazy,
    RError,
    Value,
    define,
)
from rlite.library.stats.derivatives import gradient_code
from rlite.library.stats.self_starting import averaged_ties
from rlite.runtime.build import class_attr, doubles, matrix, strings
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.frames import as_environment
from rlite.runtime.values import Array, Double, RList
from rlite.syntax.parser import parse_one

F = TypeVar("F", bound=Callable[..., Any])
Guesses = Callable[[Array, Array], Iterable[tuple[float, ...]]]


class _Family:
    """A curve, linear in some parameters; `guesses` proposes values for the others."""

    def __init__(self, formals: list[str], curve: str, linear: list[str], guesses: Guesses) -> None:
        self.curve, self.linear, self.guesses, self.formals = curve, linear, guesses, formals
        self.inputs = formals[: 1 + (formals[0] == "Dose")]
        self.parameters = formals[len(self.inputs) :]
        self.nonlinear = [name for name in self.parameters if name not in linear]

    @cached_property
    def code(self) -> Call:
        return gradient_code(parse_one(self.curve), self.parameters, False)

    def evaluate(self, values: dict[str, Any]) -> tuple[Any, Array]:
        value = as_vector(current().eval(self.code, Environment(current().base_env, values)))
        return value.with_attrs({"gradient": None}), np.nan_to_num(value.attr("gradient").shaped())

    def __call__(self, *arguments: Lazy) -> Value:
        values = [argument.force() for argument in arguments]
        value, gradient = self.evaluate(dict(zip(self.formals, values, strict=True)))
        written = [argument.expr for argument in arguments[len(self.inputs) :]]
        if not all(isinstance(expr, Symbol) for expr in written):
            return value
        return value.with_attrs(
            {"gradient": matrix(gradient, None, [expr.name for expr in written])}
        )

    def _tangent(self, par: Array, inputs: dict[str, Any], y: Array) -> tuple[Tangent, Array]:
        known = {**inputs, **dict(zip(self.nonlinear, par.tolist(), strict=True))}
        places = [self.parameters.index(name) for name in self.nonlinear]
        columns = [
            self.evaluate({**known, **{name: float(name == chosen) for name in self.linear}})
            for chosen in self.linear or [""]
        ]
        basis = np.column_stack([as_doubles(value) for value, _ in columns])
        rates = np.stack([gradient[:, places] for _, gradient in columns], axis=1)
        if not np.isfinite(basis).all():
            raise EstimationError("Missing value or an infinity produced when evaluating the model")
        if not self.linear:
            return Tangent(par, y - basis[:, 0], rates[:, 0]), np.empty(0)
        return projected(par, y, basis, rates)

    def initial(self, inputs: list[Array], y: Array) -> list[float]:
        """The least-squares estimates, reached from the best of the guesses."""
        if len(inputs) == 1:
            inputs[0], y = averaged_ties(inputs[0], y)
        if len(y) <= len(self.parameters):
            raise RError("too few distinct input values to fit the model")
        named, trials = dict(zip(self.inputs, map(Double, inputs), strict=True)), []

        def model(par: Array) -> Tangent:
            return self._tangent(par, named, y)[0]

        for guess in self.guesses(inputs[-1], y):
            with contextlib.suppress(EstimationError):
                trials.append(model(np.array(guess)))
        if not trials:
            raise RError("cannot find starting values for these data")
        best, found = min(trials, key=lambda at: at.squares), None
        with contextlib.suppress(EstimationError):
            found = gauss_newton(model, best, Limits())
        if found is None or found.code:
            found = bounded_marquardt(model, best.par, (best.par - np.inf, best.par + np.inf))
        values = [*found.at.par, *self._tangent(found.at.par, named, y)[1]]
        estimates = dict(zip([*self.nonlinear, *self.linear], values, strict=True))
        return [estimates[name] for name in self.parameters]


_FAMILIES: dict[str, _Family] = {}


def _family(signature: str, curve: str, linear: str, guesses: Guesses) -> Callable[[F], F]:
    name, _, formals = signature.removesuffix(")").partition("(")
    family = _FAMILIES[name] = _Family(formals.split(", "), curve, linear.split(), guesses)

    def initial(r: Evaluator, mcall: RList, data: Value, lhs: Value) -> Value:
        written = dict(mcall.items())
        scope = as_environment(r.call("as.list", data), r.global_env)
        inputs = [as_doubles(r.eval(written[each], scope)) for each in family.inputs]
        estimates = family.initial(
            list(np.broadcast_arrays(*inputs)), as_doubles(r.eval(lhs, scope))
        )
        return doubles(estimates, [r.deparse(written[each]) for each in family.parameters])

    def declare(body: F) -> F:
        attrs = {
            "initial": Builtin("initial(mCall, data, LHS, ...)", initial),
            "pnames": strings(family.parameters),
        }
        define(
            __name__,
            name,
            Builtin(signature, body).with_attrs({**attrs, "class": class_attr("selfStart")}),
        )
        return body

    return declare


def _log_rates(x: Array) -> list[float]:
    """Rates of decay from far too slow to far too quick for the range of `x`."""
    return (np.linspace(-3, 5, 17) - np.log(np.ptp(x))).tolist()


def _one_rate(x: Array, y: Array) -> list[tuple[float, ...]]:
    return [(rate,) for rate in _log_rates(x)]


def _logistic_guess(x: Array, y: Array) -> list[tuple[float, ...]]:
    share = (y - y.min() + 0.05 * np.ptp(y)) / (1.1 * np.ptp(y))
    return [tuple(np.polyfit(np.log(share / (1 - share)), x, 1)[::-1])] if np.ptp(y) else []


def _half_saturation(x: Array, y: Array) -> list[tuple[float, ...]]:
    if not (x.all() and y.all()):
        return [(np.exp(-rate),) for rate in _log_rates(x)]
    slope, intercept = np.polyfit(1 / x, 1 / y, 1)
    return [(abs(slope / intercept),)]


def _offset_guesses(x: Array, y: Array) -> Iterable[tuple[float, ...]]:
    return itertools.product(_log_rates(x), x[0] + np.ptp(x) * np.array([-0.5, -0.1, 0, 0.1]))


def _two_rates(x: Array, y: Array) -> Iterable[tuple[float, ...]]:
    return itertools.combinations(_log_rates(x)[::-2], 2)


def _absorption_guesses(x: Array, y: Array) -> Iterable[tuple[float, ...]]:
    return ((slow, quick, level) for quick, slow in _two_rates(x, y) for level in range(-8, 5, 2))


def _gompertz_guesses(x: Array, y: Array) -> Iterable[tuple[float, ...]]:
    middles = np.quantile(x, [0, 0.25, 0.5, 0.75, 1])
    rates = np.exp(_log_rates(x)[4:13:2])
    return ((np.exp(rate * middle), np.exp(-rate)) for rate in rates for middle in middles)


def _weibull_guesses(x: Array, y: Array) -> Iterable[tuple[float, ...]]:
    scales = np.quantile(x[x > 0], [0.25, 0.5, 0.75, 1])
    return ((-power * np.log(scale), power) for power in (0.5, 1, 2, 4) for scale in scales)


@_family(
    "SSasymp(input, Asym, R0, lrc)",
    "Asym + (R0 - Asym) * exp(-exp(lrc) * input)",
    "Asym R0",
    _one_rate,
)
def asymptotic(input: Lazy, asym: Lazy, r0: Lazy, lrc: Lazy) -> Value:
    """A curve from `R0` at zero towards `Asym`, at the rate `exp(lrc)`."""
    return _FAMILIES["SSasymp"](input, asym, r0, lrc)


@_family(
    "SSasympOff(input, Asym, lrc, c0)",
    "Asym * (1 - exp(-exp(lrc) * (input - c0)))",
    "Asym",
    _offset_guesses,
)
def asymptotic_with_offset(input: Lazy, asym: Lazy, lrc: Lazy, c0: Lazy) -> Value:
    """A curve from zero at `c0` towards `Asym`, at the rate `exp(lrc)`."""
    return _FAMILIES["SSasympOff"](input, asym, lrc, c0)


@_family("SSasympOrig(input, Asym, lrc)", "Asym * (1 - exp(-exp(lrc) * input))", "Asym", _one_rate)
def asymptotic_through_origin(input: Lazy, asym: Lazy, lrc: Lazy) -> Value:
    """A curve from the origin towards `Asym`, at the rate `exp(lrc)`."""
    return _FAMILIES["SSasympOrig"](input, asym, lrc)


@_family(
    "SSbiexp(input, A1, lrc1, A2, lrc2)",
    "A1 * exp(-exp(lrc1) * input) + A2 * exp(-exp(lrc2) * input)",
    "A1 A2",
    _two_rates,
)
def biexponential(input: Lazy, a1: Lazy, lrc1: Lazy, a2: Lazy, lrc2: Lazy) -> Value:
    """The sum of two exponential decays."""
    return _FAMILIES["SSbiexp"](input, a1, lrc1, a2, lrc2)


@_family(
    "SSfol(Dose, input, lKe, lKa, lCl)",
    "Dose * exp(lKe + lKa - lCl) * (exp(-exp(lKe) * input) - exp(-exp(lKa) * input))"
    " / (exp(lKa) - exp(lKe))",
    "",
    _absorption_guesses,
)
def first_order_compartment(dose: Lazy, input: Lazy, lke: Lazy, lka: Lazy, lcl: Lazy) -> Value:
    """Concentration after a dose, from the logs of elimination, absorption and clearance."""
    return _FAMILIES["SSfol"](dose, input, lke, lka, lcl)


@_family(
    "SSfpl(input, A, B, xmid, scal)",
    "A + (B - A) / (1 + exp((xmid - input) / scal))",
    "A B",
    _logistic_guess,
)
def four_parameter_logistic(input: Lazy, a: Lazy, b: Lazy, xmid: Lazy, scal: Lazy) -> Value:
    """A logistic curve from `A` to `B`, halfway at `xmid`."""
    return _FAMILIES["SSfpl"](input, a, b, xmid, scal)


@_family("SSgompertz(x, Asym, b2, b3)", "Asym * exp(-b2 * b3^x)", "Asym", _gompertz_guesses)
def gompertz(x: Lazy, asym: Lazy, b2: Lazy, b3: Lazy) -> Value:
    """The Gompertz growth curve, `Asym * exp(-b2 * b3^x)`."""
    return _FAMILIES["SSgompertz"](x, asym, b2, b3)


@_family(
    "SSlogis(input, Asym, xmid, scal)",
    "Asym / (1 + exp((xmid - input) / scal))",
    "Asym",
    _logistic_guess,
)
def logistic(input: Lazy, asym: Lazy, xmid: Lazy, scal: Lazy) -> Value:
    """A logistic curve from zero to `Asym`, halfway at `xmid`."""
    return _FAMILIES["SSlogis"](input, asym, xmid, scal)


@_family("SSmicmen(input, Vm, K)", "Vm * input / (K + input)", "Vm", _half_saturation)
def michaelis_menten(input: Lazy, vm: Lazy, k: Lazy) -> Value:
    """The Michaelis-Menten curve, which rises towards `Vm` and is halfway there at `K`."""
    return _FAMILIES["SSmicmen"](input, vm, k)


@_family(
    "SSweibull(x, Asym, Drop, lrc, pwr)",
    "Asym - Drop * exp(-exp(lrc) * x^pwr)",
    "Asym Drop",
    _weibull_guesses,
)
def weibull(x: Lazy, asym: Lazy, drop: Lazy, lrc: Lazy, pwr: Lazy) -> Value:
    """The Weibull growth curve, which rises by `Drop` to `Asym`."""
    return _FAMILIES["SSweibull"](x, asym, drop, lrc, pwr)
