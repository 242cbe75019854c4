"""Reading a linear or generalized linear fit, whose decomposition may not have been made yet.

A fit's `qr` and `effects` are as large as its data and seldom read, so they are deferred. Until
then, what its methods need comes from the small triangular factor that the solver left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from rlite.estimation.blocks import Rows, blocks, squared_lengths, whole
from rlite.estimation.experiments import is_experiment
from rlite.estimation.householder import Householder, decompose_in_order, rebuilt
from rlite.estimation.least_squares import Solution
from rlite.formula.design import Design
from rlite.formula.matrices import as_columns, axis_labels, optional_doubles
from rlite.formula.qr import qr_of
from rlite.formula.terms import Terms, read_terms, terms_of
from rlite.runtime.attributes import inherits
from rlite.runtime.build import (
    Labels,
    boxed,
    class_attr,
    integers,
    name_attrs,
    shape_attrs,
    strings,
)
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.deferred import deferred
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.frames import row_count
from rlite.runtime.summation import total
from rlite.runtime.values import Array, Attrs, Character, Double, RList, Value

_LM_QR = ("qr", "qraux", "pivot", "tol", "rank")
_GLM_QR = ("qr", "rank", "qraux", "pivot", "tol")
_QR_ATTRS: dict[tuple[str, ...], Attrs] = {
    layout: {"names": strings(layout), "class": class_attr("qr")} for layout in (_LM_QR, _GLM_QR)
}


shared_labels = lru_cache(maxsize=32)(strings)  # a simulation names one fit's parts many times


@lru_cache(maxsize=16)
def _square_attrs(names: Character) -> Attrs:
    """Those of a matrix whose rows and columns have the same names."""
    attrs = shape_attrs((len(names),) * 2)
    return {**attrs, "dimnames": RList([names, names])} if len(names) else attrs


_FEW_CASES = 1000  # whose squares are added exactly


def _spread(inverse: Array, pivot: Array) -> Array:
    if len(inverse) == len(pivot):
        return inverse.T
    spread = np.zeros((len(inverse), len(pivot)))
    spread[:, pivot[: len(inverse)]] = inverse.T
    return spread


class Problem:
    """A solved least-squares problem, kept so that its full decomposition can be made later."""

    def __init__(
        self, x: Rows, y: Array, weights: Array | None, solution: Solution, tol: float
    ) -> None:
        self.x, self.y, self.weights, self.solution, self.tol = x, y, weights, solution, tol

    @property
    def scale(self) -> Array | None:
        return None if self.weights is None else np.sqrt(self.weights)

    def _scaled(self, array: Array) -> Array:
        return array if (scale := self.scale) is None else array * scale[:, None]

    @cached_property
    def householder(self) -> Householder:
        solution = self.solution
        quick = rebuilt(self.x, self.scale, solution.factor)
        return quick or decompose_in_order(
            self._scaled(whole(self.x)), solution.pivot, solution.rank
        )

    @cached_property
    def leverages(self) -> Array:
        solution = self.solution
        spread = _spread(solution.inverse, solution.pivot)
        return squared_lengths(spread, self.x, self.scale)

    def qr(self, attrs: Callable[[], Attrs], for_glm: bool = False) -> RList:
        """The `qr` component; `attrs` gives those of the design matrix."""
        layout = _GLM_QR if for_glm else _LM_QR

        def make() -> list[Value]:
            qr, known = self.householder, attrs()
            compact: Any = Double(qr.qr.ravel(order="F"), known)
            if dimnames := known.get("dimnames"):
                rows, columns = boxed(dimnames).data
                pivoted = columns and Character(boxed(columns).data[qr.pivot])
                compact = compact.with_attrs({"dimnames": RList([rows, pivoted])})
            parts = {"qr": compact, "qraux": Double(qr.qraux), "pivot": integers(qr.pivot + 1)}
            parts |= {"tol": self.tol, "rank": qr.rank}
            return [parts[name] for name in layout]

        return deferred(RList, len(layout), _Later(self, make), _QR_ATTRS[layout])

    def effects(self, names: Sequence[str], responses: Labels = None) -> Double:
        """The `effects` component, for columns with these names."""
        count, width = self.y.shape

        def make_labels() -> Array:
            kept = [names[place] for place in self.solution.pivot[: self.solution.rank]]
            return strings(kept + [""] * (count - len(kept))).data

        def make() -> Array:
            return self.householder.qty(self._scaled(self.y)).ravel(order="F")

        labels = deferred(Character, count, make_labels)
        attrs = (
            shape_attrs((count, width), (labels, responses)) if width > 1 else name_attrs(labels)
        )
        return deferred(Double, count * width, _Later(self, make), attrs)

    def triangle(self, names: Sequence[str]) -> Double:
        """The `R` component of a generalized linear fit."""
        width = len(names)
        pivoted = shared_labels(tuple([names[place] for place in self.solution.pivot.tolist()]))

        def make() -> Array:
            square, top = np.eye(width), np.triu(self.householder.qr[:width])
            square[: len(top)] = top
            return square.ravel(order="F")

        return deferred(Double, width**2, make, _square_attrs(pivoted))


class _Later:
    """Makes a deferred component, and tells which problem it belongs to."""

    def __init__(self, problem: Problem, make: Callable[[], Any]) -> None:
        self.problem, self.make = problem, make

    def __call__(self) -> Any:
        return self.make()


def _unmade(component: Value) -> Problem | None:
    pending = getattr(component, "pending", None)
    return pending[1].problem if pending and isinstance(pending[1], _Later) else None


def _count(value: Value) -> int:
    return value if type(value) is int else int(as_integers(value)[0])


class LinearFit:
    """The numbers in an `lm` or `glm` list."""

    def __init__(self, fit: Value) -> None:
        if not isinstance(fit, RList):
            raise RError("$ operator is invalid for atomic vectors")
        self.object = fit
        names = boxed(fit.attr("names"))
        self.parts: dict[str, Any] = (
            dict(zip(names.listed(), fit.data, strict=True)) if names else {}
        )
        if "rank" not in self.parts or "residuals" not in self.parts:
            raise RError("invalid 'lm' object: no 'rank' or 'residuals' component")
        self.rank = _count(self.parts["rank"])
        self.problem = _unmade(self.parts.get("qr"))
        if self.problem:
            self.inverse = self.problem.solution.inverse

    def __getitem__(self, name: str) -> Any:
        return self.parts.get(name)

    @property
    def is_glm(self) -> bool:
        return inherits(self.object, "glm")

    @property
    def coefficients(self) -> Array:
        return as_doubles(self.parts.get("coefficients"))

    @property
    def labels(self) -> Character:
        """The names of the coefficients."""
        coefficients = self["coefficients"]
        return axis_labels(coefficients, 0) or strings([""] * row_count(coefficients))

    @property
    def names(self) -> Array:
        return self.labels.data

    @property
    def kept_labels(self) -> Character:
        """The names of the coefficients that are not aliased."""
        labels = self.labels
        return labels if self.rank == len(labels.data) else Character(labels.data[self.kept])

    @property
    def residuals(self) -> Array:
        return as_doubles(self.parts.get("residuals"))

    @property
    def fitted(self) -> Array:
        return as_doubles(self.parts.get("fitted.values"))

    @property
    def weights(self) -> Array | None:
        return optional_doubles(self.parts.get("weights"))

    @property
    def offset(self) -> Array | None:
        return optional_doubles(self.parts.get("offset"))

    @property
    def df(self) -> int:
        """The residual degrees of freedom; `NA_INTEGER` for a fit that has none to give."""
        return _count(self.parts.get("df.residual"))

    @property
    def rss(self) -> float:
        return self.sum_of_squares(self.residuals)

    def sum_of_squares(self, values: Array) -> float:
        weights = self.weights
        weighted = values if weights is None else weights * values
        return (
            total(values * weighted) if len(values) <= _FEW_CASES else float(values.dot(weighted))
        )

    @property
    def terms(self) -> Terms:
        return read_terms(
            terms if isinstance(terms := self["terms"], Call) else terms_of(self.object)
        )

    @property
    def frame(self) -> RList:
        return self["model"] or current().call("model.frame", self.object)

    @cached_property
    def design(self) -> Design:
        return Design(terms_of(self.object), self.frame, self["contrasts"])

    @property
    def assign(self) -> Array:
        """For each coefficient, the number of its term."""
        own = self["assign"]
        return np.array(self.design.assign, dtype=int) if own is None else as_integers(own)

    @property
    def qr(self) -> RList:
        if self["qr"] is None:
            raise RError(
                "lm object does not have a proper 'qr' component.\n"
                " Rank zero or should not have used lm(.., qr=FALSE)."
            )
        return self["qr"]

    @cached_property
    def householder(self) -> Householder:
        return qr_of(self.qr)

    @property
    def pivot(self) -> Array:
        if not self.rank:
            return np.arange(len(self.names))
        return self.problem.solution.pivot if self.problem else self.householder.pivot

    @property
    def kept(self) -> Array:
        """The places of the coefficients that are not aliased."""
        return self.pivot[: self.rank]

    @property
    def factor(self) -> Array:
        """The first `rank` rows of R, in pivoted order and up to sign."""
        if not self.rank:
            return np.empty((0, len(self.names)))
        if self.problem:
            return self.problem.solution.factor
        return np.triu(self.householder.qr[: self.rank])

    @cached_property
    def inverse(self) -> Array:
        """The inverse of the independent columns' R."""
        return np.linalg.inv(self.factor[:, : self.rank])

    @property
    def unscaled_covariance(self) -> Array:
        return (inverse := self.inverse).dot(inverse.T)

    @property
    def leading_effects(self) -> Array:
        """The (rank, responses) effects of the independent columns, up to sign."""
        if problem := _unmade(self["effects"]):
            return problem.solution.effects
        return as_columns(self["effects"])[: self.rank]

    @property
    def spread(self) -> Array:
        """The (rank, columns) matrix that turns a row of the design into that row of Q."""
        return _spread(self.inverse, self.pivot)

    @property
    def experiment(self) -> Problem | None:
        """The problem, if it is that of a small designed experiment."""
        problem = self.problem
        is_plain = problem and problem.weights is None and self.rank
        return problem if problem and is_plain and is_experiment(problem.x, problem.y) else None

    @property
    def basis_effects(self) -> Array:
        """The `leading_effects`, with the signs that go with `basis_blocks`."""
        if self.problem:
            return self.problem.solution.effects
        return as_columns(self["effects"])[: self.rank]

    def basis_blocks(self, mixture: Array | None = None) -> Iterator[tuple[slice, Array]]:
        """Blocks of Q', or of `mixture @ Q'`; the columns are the cases of positive weight."""
        if self.problem:
            spread = self.spread if mixture is None else mixture @ self.spread
            for rows, block in blocks(self.problem.x, scale=self.problem.scale):
                yield rows, spread @ block
        elif self.rank:
            basis = self.householder.basis().T
            yield slice(None), basis if mixture is None else mixture @ basis

    @property
    def leverages(self) -> Array:
        """Of the cases of positive weight."""
        if self.problem:
            return self.problem.leverages.copy()
        return np.square(self.householder.basis()).sum(axis=1)

    def square(self, array: Array) -> Any:
        """An R matrix with a row and a column for each coefficient that is not aliased."""
        return Double(array.ravel(order="F"), _square_attrs(self.kept_labels))
