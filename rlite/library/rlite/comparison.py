"""Comparing kinds of model on one split of the data."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.model_race import MODELS, Race, Response
from rlite.estimation.random.sampling import sample_positions
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.terms import as_formula, delete_response, make_terms, read_terms, response_of
from rlite.interpreter.matching import match_choice
from rlite.library.api import (
    Between,
    Count,
    Dots,
    Evaluator,
    Missing,
    Quoted,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.factors import observed_factor
from rlite.library.graphics.passing import with_defaults
from rlite.library.rlite.pages import panels
from rlite.library.stats.scalars import with_na
from rlite.runtime.attributes import attr, dim_of, is_numeric
from rlite.runtime.build import class_attr, integers, shape_attrs, strings
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles
from rlite.runtime.deferred import deferred
from rlite.runtime.evaluator import warn
from rlite.runtime.factors import factor_codes
from rlite.runtime.frames import make_frame, make_unique, row_names
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, Attrs, Double, RList

Positive = Annotated[int, Between(1)]
_SCORE_LABELS = {"r.squared": "Test R-squared", "accuracy": "Test accuracy"}

generic(__name__, "importance(x, ...)")


def _response_expressions(r: Evaluator, formula: Call) -> dict[str, Value]:
    """Each argument of `cbind` is evaluated by itself, so that a factor stays one."""
    left = response_of(formula)
    if left is None:
        raise RError("the formula needs a response, as in y ~ x or cbind(y1, y2) ~ x")
    pairs = left.items() if isinstance(left, Call) and left.head == "cbind" else [(None, left)]
    names = make_unique([name or r.deparse(expr) for name, expr in pairs])
    return dict(zip(names, (expr for _, expr in pairs), strict=True))


def _response(name: str, column: Value) -> Response:
    if (dim_of(column) or (0, 1))[1:] not in ((), (1,)):
        raise RError(f"'{name}' is a matrix: list its columns in cbind()")
    if is_numeric(column) and len(distinct(as_doubles(column))) != 2:
        return Response(as_doubles(column), False)
    return Response(factor_codes(observed_factor(column)).astype(np.float64), True)


def _split(r: Evaluator, count: int, share: float) -> tuple[Array, Array]:
    size = round(count * share)
    if not 2 <= size <= count - 2:
        raise RError(f"'test' must leave at least 2 of the {count} cases on each side of the split")
    test = np.sort(sample_positions(random_stream(r), count, size))
    return np.delete(np.arange(count), test), test


def _shares(race: Race, responses: dict[str, Response], terms: list[str], assign: Array) -> Double:
    """The importance of each term, which is worked out only if it is asked for."""
    groups = [(name, [y]) for name, y in responses.items()]
    if len(responses) > 1:
        groups.append(("All", list(responses.values())))

    def grow() -> Array:
        return np.concatenate(
            [np.bincount(assign, race.importance(ys), len(terms)) for _, ys in groups]
        )

    attrs = shape_attrs((len(terms), len(groups)), (terms, [name for name, _ in groups]))
    return deferred(Double, len(terms) * len(groups), grow, attrs)


def _predictors(frame: RList, responses: Iterable[Response]) -> tuple[Array, Array]:
    """The design without its intercept, and the zero-based term of each column."""
    design = Design(frame.attr("terms"), frame)
    x = design.array()[:, design.intercept :]
    if not x.shape[1]:
        raise RError("the formula needs at least one predictor")
    if not all(np.isfinite(values).all() for values in (x, *(y.values for y in responses))):
        raise RError("the data have infinite values")
    return x, np.array(design.assign[design.intercept :]) - 1


@builtin(
    'compare.models(formula, data, models = c("lm", "logistic", "forest", "knn", "svm"),'
    " test = 0.3, seed = NULL, k = 5, ntree = 200, cost = 1, subset)"
)
def compare_models(
    r: Evaluator,
    formula: Value,
    data: Value | Missing,
    models: Strings | Missing,
    test: Annotated[float, Between(0, 1)],
    seed: int | None,
    k: Positive,
    ntree: Positive,
    cost: Annotated[float, Between(1e-12, 1e12)],
    subset: Quoted | None,
) -> RList:
    """Train several kinds of model on the same cases, and score them on the share `test`.

    The score is 1 - SSE/SST for a numeric response, and accuracy for a factor or a response of two
    values. `cbind(y1, y2) ~ .` compares them for several responses.
    """
    whole, data = as_formula(formula), None if isinstance(data, Missing) else data
    expressions, terms = _response_expressions(r, whole), delete_response(make_terms(whole, data))
    frame = frames.model_frame(r, terms, data, subset, "na.omit", expressions, True)
    responses = {name: _response(name, frame[f"({name})"]) for name in expressions}
    x, assign = _predictors(frame, responses.values())
    any_class = any(y.is_class for y in responses.values())
    names = [name for name in MODELS if any_class or name != "logistic"]
    if not isinstance(models, Missing):
        names = list(dict.fromkeys(match_choice(str(name), MODELS) for name in models))
    if seed is not None:
        r.call("set.seed", seed)
    train, held_out = _split(r, len(x), test)
    if k > len(train) and "knn" in names:
        warn(f"k = {k} exceeds the {len(train)} training cases, so all are neighbours")
    race = Race(x, train, held_out, k, ntree, cost, int(random_stream(r).uniform() * 2**31), {})
    scores = {
        label: with_na(np.array([race.score(name, y) for name in names]))
        for label, y in responses.items()
    }
    kinds = ["accuracy" if y.is_class else "r.squared" for y in responses.values()]
    attrs: Attrs = {
        "class": class_attr(("compare.models", "data.frame")),
        "score": strings(kinds, list(responses)),
        "train": integers(train + 1),
        "test": integers(held_out + 1),
        "importance": _shares(race, responses, read_terms(terms).labels, assign),
    }
    return make_frame(scores, strings(names)).with_attrs(attrs)


def _score_labels(x: RList) -> list[str]:
    kinds = x.attr("score")
    known = {} if kinds is None else dict(zip(kinds.names, kinds.data, strict=True))
    return [_SCORE_LABELS.get(known.get(name, ""), "Score") for name, _ in x.items()]


@method("print.compare.models(x, digits = 3, ...)", visible=False)
def print_comparison(r: Evaluator, x: RList, digits: Count, dots: Dots) -> Value:
    """Show each model's score for each response, and the best."""
    plain = make_frame(x.items(), x.attr("row.names"))
    if x.attr("score") is None or not all(isinstance(column, Double) for column in x.data):
        r.out.show(plain, dots)
        return x
    labels, models = _score_labels(x), row_names(x).data
    if len(set(labels)) > 1:
        labels = [f"{label} for {name}" for label, (name, _) in zip(labels, x.items(), strict=True)]
    sizes = f"{len(x.attr('train'))} training and {len(x.attr('test'))} test cases"
    r.out.line(f"{', '.join(dict.fromkeys(labels))} ({sizes})\n")
    r.out.show(r.call("round", plain, digits), dots)
    best = [
        f"{models[np.nanargmax(c.data)]} for {name}"
        for name, c in x.items()
        if not c.na_mask().all()
    ]
    r.out.line(f"\nBest: {', '.join(best) or 'none applies'}")
    return x


@method("plot.compare.models(x, ...)", visible=False)
def plot_comparison(r: Evaluator, x: RList, dots: Dots) -> None:
    """Draw the models' scores as bars, in a panel for each response."""
    with panels(r, len(x)):
        for (name, column), label in zip(x.items(), _score_labels(x), strict=True):
            scores = as_doubles(column)
            limits = [1.1 * np.fmin.reduce(scores, initial=0), 1.1]
            settings = with_defaults(
                dots, names_arg=row_names(x), main=name, ylab=label, ylim=limits
            )
            middles = r.call("barplot", scores, settings)
            r.call(
                "text", middles, np.maximum(scores, 0), [f"{s:.3f}" for s in scores], pos=3, cex=0.8
            )


@method("importance.compare.models(x, ...)")
def comparison_importance(x: Value) -> Value:
    """Each predictor's share of what a forest explains, for each response and for all at once."""
    if attr(x, "importance") is None:
        raise RError("importance needs the whole result of compare.models")
    return attr(x, "importance")
