"""Trying each term of a multinomial model, as `step` does."""

from __future__ import annotations

import numpy as np

from rlite.formula.terms import environment_of, terms_of
from rlite.library.api import MISSING, Dispatch, Dots, Evaluator, Missing, Value, method
from rlite.library.stats.model_generics import updated_call
from rlite.library.stats.term_scopes import changed_formula
from rlite.runtime.build import boxed, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Character, RList


@method("add1.multinom(object, scope, ..., trace, k = 2)")
@method("drop1.multinom(object, scope, ..., trace, k = 2)")
def try_terms(
    r: Evaluator,
    dispatch: Dispatch,
    object: RList,
    scope: Value | Missing,
    dots: Dots,
    trace: bool | Missing,
    k: float,
) -> Value:
    """The change that each term makes to a multinomial model.

    Given `trace` and the terms' names, it names each fit, and gives its size and AIC.
    """
    if trace is MISSING or not isinstance(boxed(scope), Character):
        return dispatch.next(object, *(() if scope is MISSING else (scope,)), dots, k=k)
    sign, labels = "+" if dispatch.generic == "add1" else "-", as_strings(scope).tolist()
    fits, env = [object], environment_of(terms_of(object))
    for label in labels:
        r.out.line(f"trying {sign} {label} ")
        call = updated_call(r, object, changed_formula(sign, [label]), {"trace": trace})
        fits.append(r.eval(call, env))
    df, aic = np.array([as_doubles(r.call("extractAIC", fit, k=k)) for fit in fits]).T
    rows = [sign + label for label in labels] if sign == "+" else labels
    return make_frame({"Df": df, "AIC": aic}, strings(["<none>", *rows]))
