"""The right-hand side of a nonlinear model, evaluated at any values of its parameters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.estimation.blocks import upper_triangle
from rlite.estimation.errors import EstimationError
from rlite.estimation.optimize.gauss_newton import Tangent, projected
from rlite.estimation.optimize.problem import moved
from rlite.formula.matrices import like
from rlite.library.api import Doubles, Environment, Evaluator, RError, Strings, Value, builtin
from rlite.library.stats.callbacks import are_finite
from rlite.runtime.attributes import attr, is_number_like
from rlite.runtime.build import doubles, make_call, matrix, named_list, strings, to_value
from rlite.runtime.code import Call, Closure, Definition, Symbol
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.values import Array, Double, RList


class Curve:
    """An expression as a function of one flat vector, which sets variables of an environment."""

    def __init__(self, r: Evaluator, expr: Value, env: Environment, names: list[str]) -> None:
        if not names:
            raise RError("no parameters to fit")
        self.r, self.expr, self.env = r, expr, env
        self.templates = {name: as_vector(env.lookup(name)) for name in names}
        self.start = np.concatenate([as_doubles(value) for value in self.templates.values()])

    def set(self, par: Array) -> None:
        first = 0
        for name, template in self.templates.items():
            last = first + len(template)
            is_plain = last == first + 1 and not template.attrs
            self.env.set(name, par.item(first) if is_plain else like(template, par[first:last]))
            first = last

    def value(self, par: Array) -> Any:
        self.set(par)
        value = self.r.eval(self.expr, self.env)
        if not is_number_like(value) or not are_finite(as_doubles(value)):
            raise EstimationError("Missing value or an infinity produced when evaluating the model")
        return value

    def differences(
        self, par: Array, values: Array, ways: Array, eps: float, is_central: bool
    ) -> Array:
        """The Jacobian by finite differences, each in its own direction."""
        columns = np.empty((len(par), len(values)))
        for i, (at, way) in enumerate(zip(par.tolist(), ways.tolist(), strict=True)):
            step = way * (abs(at) or 1) * eps
            ahead = as_doubles(self.value(moved(par, i, at + step)))
            behind = as_doubles(self.value(moved(par, i, at - step))) if is_central else values
            np.divide(ahead - behind, step * (1 + is_central), out=columns[i])
        self.set(par)
        return columns.T


@builtin(
    "numericDeriv(expr, theta, rho = parent.frame(), dir = 1,"
    " eps = .Machine$double.eps^(1/if (central) 3 else 2), central = FALSE)"
)
def numeric_derivative(
    r: Evaluator,
    expr: Value,
    theta: Strings,
    rho: Environment,
    dir: Doubles,
    eps: float,
    central: bool,
) -> Value:
    """An expression's value, with its gradient in the variables `theta` by finite differences."""
    curve = Curve(r, expr, Environment(rho), theta.tolist())
    value, ways = curve.value(curve.start), np.resize(dir, len(curve.start))
    gradient = curve.differences(curve.start, as_doubles(value), ways, eps, central)
    return as_vector(value).with_attrs({"gradient": to_value(gradient)})


def _flat_names(values: Mapping[str, Value]) -> list[str]:
    if all(
        isinstance(each, Double) and len(each) == 1 and not each.attrs for each in values.values()
    ):
        return list(values)
    return as_strings(attr(current().call("unlist", values), "names")).tolist()


class NonlinearModel:
    """A formula with its data and weights. If partly linear, its right side gives the columns."""

    def __init__(
        self, r: Evaluator, formula: Call, env: Environment, names: list[str], weights: Array | None
    ) -> None:
        self.r, self.formula, self.env = r, formula, env
        self.curve = Curve(r, formula.args[1], env, names)
        self.response = r.eval(formula.args[0], env)
        self.is_weighted = weights is not None
        self.roots = np.ones(1) if weights is None else np.sqrt(weights)
        self.labels = _flat_names(self.curve.templates)
        self.upper, self.is_central = np.full(len(self.labels), np.inf), False
        self.is_partly_linear, self.linear = False, np.empty(0)
        self.fitted: Value = None
        self.latest = self.curve.start  # the parameters that the other attributes are for

    def _rates(self, par: Array, value: Value) -> Array:
        if (given := attr(value, "gradient")) is not None:
            return as_doubles(given).reshape(-1, len(par), order="F")
        eps = EPSILON ** (1 / (2 + self.is_central))
        ways = np.where(par < self.upper, 1, -1)
        return self.curve.differences(par, as_doubles(value), ways, eps, self.is_central)

    def __call__(self, par: Array) -> Tangent:
        y, value = as_doubles(self.response), self.curve.value(par)
        self.latest = par
        values = as_doubles(value)
        rates = self._rates(par, value)
        roots = self.roots[:, None]
        if not self.is_partly_linear:
            if not len(y) * len(values):
                raise RError("no observations to fit")
            if len(values) not in (1, len(y)) and len(y) != 1:
                raise RError("the two sides of the formula differ in length")
            self.fitted, residuals = value, y - values
            if self.is_weighted:
                residuals, rates = self.roots * residuals, roots * rates
            if len(rates) < len(residuals):
                rates = rates.repeat(len(residuals), axis=0)
            return Tangent(par, residuals, rates)
        basis = values.reshape(len(y), -1, order="F")
        rates = rates.reshape(len(y), -1, len(par), order="F")
        at, self.linear = projected(par, self.roots * y, roots * basis, roots[:, None] * rates)
        self.fitted, self.columns = Double(basis @ self.linear), value
        self.whole_jacobian = roots * np.hstack((self.linear @ rates, basis))
        return at

    def coefficients(self, at: Tangent) -> Value:
        names = list(self.labels)
        if self.is_partly_linear:
            given = (as_vector(self.columns).dimnames or [None])[-1]
            linear = doubles(self.linear, given if as_vector(self.columns).dim else None)
            names += _flat_names({".lin": linear})
        return doubles(np.append(at.par, self.linear), names)

    def _predictor(self) -> Closure:
        quoted = make_call("quote", self.curve.expr)
        body = make_call("eval", quoted, make_call("as.list", Symbol("newdata")), self.env)
        if self.is_partly_linear:
            body = make_call(
                "c", make_call("%*%", make_call("as.matrix", body), Double(self.linear))
            )
        return Closure(Definition({"newdata": make_call("list")}, body), self.r.base_env)

    def accessors(self, at: Tangent) -> RList:
        """The component `m` of a fit: functions that give its parts."""
        at = at if at.par is self.latest else self(at.par)
        jacobian = self.whole_jacobian if self.is_partly_linear else at.jacobian
        step, par = at.step() or (at.par * np.nan, np.nan), self.coefficients(at)
        names = (getattr(attr(self.fitted, "gradient"), "dimnames", None) or [None])[-1]
        parts = {
            "resid": Double(at.residuals, as_vector(self.fitted).attrs), "fitted": self.fitted,
            "formula": self.formula, "deviance": at.squares, "lhs": self.response,
            "gradient": matrix(jacobian, None, names), "conv": step[1], "incr": step[0],
            "getPars": doubles(at.par, self.labels), "getAllPars": par, "getEnv": self.env,
            "Rmat": matrix(upper_triangle(jacobian), None, names),
        }  # fmt: skip

        functions = {name: _constant(part) for name, part in parts.items()}
        model = named_list({**functions, "predict": self._predictor()}, "nlsModel")
        return model.with_attrs({"parameters": strings(list(self.curve.templates))})


def _constant(value: Any) -> Closure:
    body = make_call("quote", value) if isinstance(value, Call) else to_value(value)
    return Closure(Definition({}, body), current().base_env)
