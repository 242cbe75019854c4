"""Stepwise regression by F to enter and F to remove."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from rlite.estimation.stepwise import Search, Step, Term
from rlite.formula import frame as frames
from rlite.formula.terms import (
    Terms,
    as_formula,
    environment_of,
    make_formula,
    plain_formula,
    read_terms,
    response_of,
    select_terms,
)
from rlite.library.api import (
    Between,
    Choice,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.rlite.coefficients import print_fit
from rlite.library.rlite.regression_data import RegressionData
from rlite.library.rlite.ridge import check_penalties, ridge_parts
from rlite.library.stats.coefficient_tables import shown
from rlite.library.stats.lm import fit_frame, fit_list
from rlite.runtime.attributes import inherits
from rlite.runtime.build import doubles, integers, make_call, strings
from rlite.runtime.code import Call, Symbol
from rlite.runtime.frames import make_frame, row_count
from rlite.runtime.values import RList, length

Limit = Annotated[float, Between(0)]
_DIGITS = 4
_SHARED_ARGUMENTS = ("data", "subset", "weights", "na.action")


def _candidates(data: RegressionData, terms: Terms) -> list[Term]:
    if not data.start and length(data.design.contrasts) > 1:
        raise RError("without an intercept, stepwise can choose among at most one factor")
    assign = np.array(data.design.assign[data.start :]) - 1
    members = [frozenset(place for place, _ in coding) for coding in terms.codings]
    return [
        Term(
            np.flatnonzero(assign == number),
            frozenset(k for k, other in enumerate(members) if other < own)
            if len(own) > 1
            else frozenset(),
        )
        for number, own in enumerate(members)
    ]


def _fit_of(frame: RList, chosen: Sequence[int], penalty: float, call: Call) -> RList:
    """The model of the chosen terms, on the cases that the whole search used."""
    terms = select_terms(frame.attr("terms"), chosen)
    names = read_terms(terms).names + (["(weights)"] if "(weights)" in frame else [])
    part = RList([frame[name] for name in names], frame.attrs)
    part = part.with_attrs({"names": strings(names), "terms": terms})
    arguments = {"formula": plain_formula(terms).replace_attrs(None)}
    given = {str(name): expr for name, expr in call.items() if name in _SHARED_ARGUMENTS}
    if not penalty:
        refit = Call(Symbol("lm"), [*arguments.values(), *given.values()], (*arguments, *given))
        return fit_list(fit_frame(part, refit), ("lm",))
    refit = make_call("ridge", **arguments, **given, lambda_=penalty)
    return fit_list(ridge_parts(part, np.array([penalty]), refit), ("ridge", "lm"))


def _step_table(steps: Sequence[Step], labels: Sequence[str]) -> RList:
    return make_frame(
        {
            "step": integers(range(1, len(steps) + 1)),
            "action": strings(["enter" if step.enters else "remove" for step in steps]),
            "term": strings([labels[step.term] for step in steps]),
            "df": integers([step.df[0] for step in steps]),
            "F": doubles([step.f for step in steps]),
            "p": doubles([math.exp(step.log_p) for step in steps]),
            "r.squared": doubles([step.r_squared for step in steps]),
        }
    )


def _start_backward(search: Search, data: RegressionData, labels: Sequence[str]) -> None:
    if search.data.residual_df(len(data.names)) < 1:
        raise RError(
            f"backward selection starts from all {len(data.names)} predictors, and"
            f' {search.data.cases} cases are too few for that: use direction = "forward"'
        )
    search.admit_all()
    if left_out := [label for term, label in enumerate(labels) if term not in search.chosen]:
        warn(f"left out of the starting model for too low a tolerance: {', '.join(left_out)}")


def _trace(r: Evaluator, heading: str, fit: RList) -> None:
    r.out.line(f"\n{heading}")
    print_fit(r, r.call("summary", r.call("std.coef", fit)), _DIGITS)


def _step_heading(number: int, step: Step, label: str) -> str:
    verb, limit = ("enters", "enter") if step.enters else ("leaves", "remove")
    test = f"F to {limit} = {shown(step.f, _DIGITS)}, p = {shown(math.exp(step.log_p), _DIGITS)}"
    return f"Step {number}: {label} {verb} ({test})"


@builtin(
    'stepwise(formula, data, direction = c("both", "forward", "backward"), f.enter = 4,'
    " f.remove = 0.975 * f.enter, steps = Inf, tolerance = 1e-04, lambda = 0, intercept = TRUE,"
    " trace = FALSE, subset, weights, na.action)"
)
def stepwise(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value | Missing,
    direction: Choice,
    f_enter: Limit,
    f_remove: Limit | Missing,
    steps: Limit,
    tolerance: Annotated[float, Between(0, 1)],
    lambda_: float,
    intercept: bool,
    trace: bool,
    subset: Quoted | None,
    weights: Quoted | None,
    na_action: Value | Missing,
) -> RList:
    """Choose the terms of a linear model one at a time, by F to enter and F to remove.

    A term enters only if every term's tolerance stays at or above `tolerance`. With `lambda` above
    0 every step is a ridge regression. The result is an `lm` whose `$steps` lists what happened.
    """
    check_penalties(np.array([lambda_]))
    if inherits(formula, "lm"):
        raise RError(
            "stepwise takes a formula and its data, not a fit: stepwise(formula(fit), data)"
        )
    if isinstance(f_remove, Missing):
        f_remove = 0.975 * f_enter
    elif direction == "both" and f_remove >= f_enter:
        raise RError(f"'f.remove' ({shown(f_remove)}) must be below 'f.enter' ({shown(f_enter)})")
    if not intercept:
        whole = as_formula(formula)
        formula = make_formula(
            response_of(whole), make_call("-", whole.args[-1], 1.0), environment_of(whole)
        )
    frame = frames.model_frame(r, formula, data, subset, na_action, {"weights": weights}, True)
    cases, terms = RegressionData(frame), frames.frame_terms(frame)
    search = Search(cases.moments(), _candidates(cases, terms), lambda_, tolerance)
    if not search.data.lengths[-1]:
        raise RError("the response is constant")
    if direction == "backward":
        _start_backward(search, cases, terms.labels)
        if trace:
            _trace(r, "Step 0: all terms", _fit_of(frame, search.chosen, lambda_, call))
    limits = (
        None if direction == "backward" else f_enter,
        None if direction == "forward" else f_remove,
    )
    taken = []
    for step in itertools.islice(search.steps(*limits), int(min(steps, 2**31))):
        taken.append(step)
        if trace:
            heading = _step_heading(len(taken), step, terms.labels[step.term])
            _trace(r, heading, _fit_of(frame, search.chosen, lambda_, call))
    fit = _fit_of(frame, search.chosen, lambda_, call)
    parts = dict(fit.items()) | {"steps": _step_table(taken, terms.labels)}
    return fit_list(parts, ("stepwise", *fit.classes))


@method("print.stepwise(x, ...)", visible=False)
def print_stepwise(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the steps taken, and the model that they led to."""
    if row_count(x["steps"]):
        r.out.line("\nSteps:")
        r.out.show(x["steps"], digits=dots.get("digits", _DIGITS), row_names=False)
    else:
        r.out.line("\nNo term passed the limits to enter or to leave.")
    r.out.show(x.with_attrs({"class": strings(x.classes[1:])}), dots)
    return x
