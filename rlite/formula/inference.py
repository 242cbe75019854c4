"""What tests of a fitted model's coefficients need from it, whatever its class."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.formula.fits import LinearFit
from rlite.formula.frame import model_frame
from rlite.formula.matrices import as_columns, axis_names
from rlite.formula.terms import environment_of
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import numbered
from rlite.runtime.code import Call, Function
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.environment import Dots
from rlite.runtime.errors import RError, not_supported
from rlite.runtime.evaluator import Evaluator
from rlite.runtime.frames import row_count, take_rows
from rlite.runtime.values import NA_REAL, Array, RList, Value, length


class Estimates(NamedTuple):
    """Coefficients and their covariance, with NaN for those that are aliased."""

    values: Array
    covariance: Array
    names: list[str]

    def at(self, chosen: Array) -> Estimates:
        """Those that a mask picks."""
        names = [name for name, is_kept in zip(self.names, chosen, strict=True) if is_kept]
        return Estimates(self.values[chosen], self.covariance[np.ix_(chosen, chosen)], names)

    def defined(self) -> Estimates:
        return self.at(~np.isnan(self.values))


def single_fit(fit: Value) -> LinearFit:
    """A linear or generalized linear fit that has one response and some coefficients."""
    if inherits(fit, "mlm") or inherits(fit, "multinom"):
        raise not_supported("a model with several responses")
    if not (linear := LinearFit(fit)).rank:
        raise RError("the model has no coefficients")
    return linear


def estimates_of(
    r: Evaluator, fit: Value, vcov: Value = None, dots: Dots | None = None, coef: Value = None,
    may_lack: bool = False,
) -> Estimates:  # fmt: skip
    """`vcov` is a matrix, a function of the fit and `dots`, or NULL for the usual covariance.

    If it `may_lack` some coefficients, those become NA.
    """
    if coef is None:
        if inherits(fit, "mlm"):
            raise not_supported("a model with several responses")
        coef = r.call("coef", fit, complete=True) if inherits(fit, "aov") else r.call("coef", fit)
    if vcov is None or isinstance(vcov, Function):
        vcov = r.call("vcov", fit) if vcov is None else r.call(vcov, fit, dots or Dots([]))
    values, given, names = as_doubles(coef), as_columns(vcov), names_of(coef)
    labels = numbered(len(values), "b") if names is None else names.tolist()
    rows = axis_names(vcov, 0)
    if not np.count_nonzero(known := ~np.isnan(values)):
        raise RError("the model has no coefficients")
    is_aligned = rows is not None and rows.tolist() == labels and len(given) == len(given.T)
    if is_aligned and known.all():
        return Estimates(values, given, labels)
    if given.shape[0] != given.shape[1]:
        raise RError("the covariance matrix must be square: give it, not the standard errors")
    if names is not None and rows is not None and may_lack and set(rows) < set(names[known]):
        known &= np.isin(names, rows)
        values = np.where(known, values, NA_REAL)
    if names is not None and rows is not None and set(names[known]) <= set(rows):
        places = [rows.tolist().index(name) for name in names[known]]
    elif given.shape in ((len(values),) * 2, (np.count_nonzero(known),) * 2):
        places = (
            known.nonzero()[0].tolist() if len(given) == len(values) else list(range(len(given)))
        )
    else:
        raise RError("the covariance matrix does not match the coefficients")
    covariance = np.full((len(values),) * 2, NA_REAL)
    covariance[np.ix_(known, known)] = given[np.ix_(places, places)]
    return Estimates(values, covariance, labels)


def residual_df(r: Evaluator, fit: Value) -> float | None:
    """None if the fit has none, or if they are NA, as those of a robust fit are."""
    df = as_doubles(r.call("df.residual", fit))
    return df.item(0) if len(df) and df.item(0) == df.item(0) else None


def cases_less_coefficients(r: Evaluator, fit: Value) -> float:
    """What stands for the residual degrees of freedom of a fit that gives none."""
    return float(row_count(r.call("residuals", fit)) - length(r.call("coef", fit)))


def frame_beside(r: Evaluator, fit: RList, formula: Value, data: Value = None) -> RList:
    """The variables of another formula, for the cases that a fit used.

    They are looked for in `data`, or else in the data that the fit's call names.
    """
    call = fit["call"]
    written = dict(call.items()) if isinstance(call, Call) else {}
    if data is None:
        data = r.eval(written.get("data"), environment_of(r.call("formula", fit)))
    frame = model_frame(r, formula, data, written.get("subset"), "na.pass")
    if fit["na.action"] is not None and row_count(frame) != row_count(fit["residuals"]):
        kept = np.delete(np.arange(row_count(frame)), as_integers(fit["na.action"]) - 1)
        frame = take_rows(frame, kept)
    return frame


def case_order(r: Evaluator, order_by: Value, data: Value, count: int) -> Array:
    """The cases in the order of a vector, or of a formula's last variable; as they are for NULL."""
    if order_by is None:
        return np.arange(count)
    if inherits(order_by, "formula"):
        order_by = model_frame(r, order_by, data).data[-1]
    if row_count(order_by) != count:
        raise RError("'order.by' must have one value for each case of the model")
    return as_integers(r.call("order", order_by)) - 1
