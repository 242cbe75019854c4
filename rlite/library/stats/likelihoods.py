"""Log-likelihoods, and the information criteria that follow from them."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    Console,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    RError,
    Value,
    method,
    option,
    warn,
)
from rlite.library.stats.scalars import number
from rlite.printing.cells import number_cells
from rlite.runtime.attributes import attr
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import make_frame, make_unique
from rlite.runtime.values import Array


@method("logLik.logLik(object, ...)")
def loglik_loglik(object: Value) -> Value:
    """The log-likelihood of a model, with its degrees of freedom."""
    return object


@method("nobs.logLik(object, ...)")
def nobs_loglik(object: Value) -> Value:
    """The number of cases behind a log-likelihood."""
    if (count := attr(object, "nobs")) is None:
        raise RError('no "nobs" attribute is available')
    return count


def _likelihood_text(x: Value, digits: int) -> str:
    df = "".join(number_cells(as_doubles(attr(x, "df")), option("digits"))) or "NULL"
    return f"{', '.join(number_cells(as_doubles(x), digits))} (df={df})"


@method('print.logLik(x, digits = getOption("digits"), ...)', visible=False)
def print_loglik(out: Console, x: Value, digits: int) -> Value:
    """Show a log-likelihood and its degrees of freedom."""
    out.line(f"'log Lik.' {_likelihood_text(x, digits)}")
    return x


@method('str.logLik(object, digits = max(2L, getOption("digits") - 3L), ...)', visible=False)
def str_loglik(out: Console, object: Value, digits: int) -> None:
    """Show a log-likelihood in one line."""
    out.line(f"Class 'logLik' : {_likelihood_text(object, digits)}")


def _criterion(r: Evaluator, name: str, models: list[Any], k: Array | None) -> Any:
    """AIC, or BIC if there is no penalty `k`; a table if there are several models."""
    values, dfs, counts = [], [], set()
    for model in models:
        likelihood = r.call("logLik", model.force())
        if attr(likelihood, "df") is None and len(models) == 1:
            return np.empty(0)
        cases = attr(likelihood, "nobs")
        if k is None and cases is None:
            cases = r.call("nobs", model.force())
        counts |= set(as_doubles(cases).tolist())
        dfs.append(number(attr(likelihood, "df")))
        penalty = np.log(number(cases)) if k is None else k
        values.append(-2 * as_doubles(likelihood) + penalty * dfs[-1])
    if len(models) == 1:
        return values[0]
    if len(counts) > 1:
        warn("models are not all fitted to the same number of observations")
    rows = make_unique([model.text for model in models])
    return make_frame({"df": np.array(dfs), name: np.array([each[0] for each in values])}, rows)


@method("AIC.default(object, ..., k = 2)")
def aic_default(r: Evaluator, object: Lazy, dots: LazyDots, k: Doubles) -> Any:
    """Akaike's information criterion of one or more models."""
    return _criterion(r, "AIC", [object, *dots], k)


@method("BIC.default(object, ...)")
def bic_default(r: Evaluator, object: Lazy, dots: LazyDots) -> Any:
    """Schwarz's Bayesian information criterion of one or more models."""
    return _criterion(r, "BIC", [object, *dots], None)
