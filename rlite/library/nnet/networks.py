"""Neural networks with one hidden layer."""

from __future__ import annotations

from itertools import accumulate, chain
from typing import Any

import numpy as np

from rlite.estimation.learning.network import Network, Output
from rlite.estimation.optimize.nash import variable_metric
from rlite.estimation.optimize.problem import Stopping, central_hessian
from rlite.formula.frame import (
    model_frame,
    model_response,
    prediction_frame,
    predictor_levels,
    readings,
)
from rlite.formula.terms import delete_response
from rlite.library.api import (
    MISSING,
    Choice,
    Console,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.formatting import format_number
from rlite.library.base.linear_algebra import axis_names
from rlite.library.base.matrices import as_matrix
from rlite.library.base.shapes import extents
from rlite.library.stats.components import frame_columns
from rlite.library.stats.matrix_arguments import finite_matrix, real_matrix
from rlite.runtime.attributes import inherits, is_number_like, set_attr
from rlite.runtime.build import doubles, integers, matrix, named_list, numbered, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.factors import as_factor, drop_unused_levels, factor_codes, is_factor, levels_of
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import Array, RList, Vector, length

_OPTIONS = {
    "skip": "skip-layer connections",
    "linear": "linear output units",
    "entropy": "entropy fitting",
    "softmax": "softmax modelling",
}

generic(__name__, "nnet(x, ...)")


@builtin("class.ind(cl)")
def class_indicators(cl: Value) -> Vector:
    """A matrix with a column for each class, and a 1 in each row."""
    factor = as_factor(cl)
    codes, levels = factor_codes(factor), levels_of(factor)
    return matrix(1.0 * (codes[:, None] == np.arange(len(levels))), factor.names, levels)


@builtin("which.is.max(x)")
def which_is_max(r: Evaluator, x: Doubles) -> Value:
    """The place of the largest value; a tie is broken at random."""
    places = integers((x == x.max(initial=-np.inf)).nonzero()[0] + 1)
    return r.call("sample", places, 1) if len(places) > 1 else places


def _hessian(objective: tuple[Any, Any], weights: Array) -> Array:
    loss, gradient = objective
    return central_hessian(lambda at: (loss(at), gradient(at))[1], weights, 1e-5)


@builtin("nnetHess(net, x, y, weights)")
def network_hessian(net: RList, x: Value, y: Value, weights: Doubles | None) -> Array:
    """The second derivatives of a network's criterion with respect to its weights."""
    if not inherits(net, "nnet"):
        raise RError("'net' must be a fit of nnet")
    inputs, targets, network = finite_matrix(x), finite_matrix(y), _network(net)
    masses = np.ones(len(inputs)) if weights is None else weights
    if inputs.shape != (len(masses), network.inputs) or targets.shape != (
        len(masses),
        network.outputs,
    ):
        raise RError("dims of 'x' and 'y' must match those of the network")
    objective = network.objective(inputs, targets, masses, as_doubles(net["decay"]).item(0))
    return _hessian(objective, as_doubles(net["wts"]))


def layout(network: Network, decay: float) -> dict[str, Any]:
    """A fit's first parts. Units are numbered from the bias; `conn` lists those that feed each."""
    inputs, hidden, outputs = sizes = network.inputs, network.hidden, network.outputs
    first, units = list(range(1, 1 + inputs)), 1 + sum(sizes)
    last = [0, *range(1 + inputs, 1 + inputs + hidden), *first * network.skip]
    feeds: list[list[int]] = [[]] * (1 + inputs) + [[0, *first]] * hidden + [last] * outputs
    return {
        "n": doubles(sizes),
        "nunits": units,
        "nconn": doubles(list(accumulate(map(len, feeds), initial=0))),
        "conn": doubles(list(chain(*feeds))),
        "nsunits": float(units - outputs) if network.output in ("linear", "softmax") else units,
        "decay": decay,
        "entropy": network.output == "entropy",
        "softmax": network.output == "softmax",
        "censored": False,
    }


def _output(is_linear: Any, entropy: Any, softmax: Any) -> Output:
    return "softmax" if softmax else "entropy" if entropy else "linear" if is_linear else "logistic"


def _network(fit: RList) -> Network:
    inputs, hidden, outputs = as_integers(fit["n"]).tolist()
    is_linear = as_integers(fit["nsunits"])[0] < as_integers(fit["nunits"])[0]
    skips = length(fit["wts"]) > (1 + inputs) * hidden + (1 + hidden) * outputs
    return Network(
        inputs, hidden, outputs, skips, _output(is_linear, fit["entropy"], fit["softmax"])
    )


@method(
    "nnet.default(x, y, weights, size, Wts, mask, linout = FALSE, entropy = FALSE,"
    " softmax = FALSE, censored = FALSE, skip = FALSE, rang = 0.7, decay = 0, maxit = 100,"
    " Hess = FALSE, trace = TRUE, MaxNWts = 1000, abstol = 1e-04, reltol = 1e-08, ...)"
)
def nnet(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    y: Value,
    weights: Doubles | None,
    size: Count,
    wts: Doubles | None,
    linout: bool,
    entropy: bool,
    softmax: bool,
    skip: bool,
    rang: float,
    decay: float,
    maxit: Count,
    hess: bool,
    trace: bool,
    maxnwts: float,
    abstol: float,
    reltol: float,
) -> Value:
    """Fit a network from random weights, by quasi-Newton steps."""
    inputs, targets = real_matrix(x), real_matrix(y)
    if not np.isfinite(inputs).all() or not np.isfinite(targets).all():
        raise RError("missing values in 'x' or 'y'")
    masses = np.ones(len(inputs)) if weights is None else weights
    if not len(inputs) == len(targets) == len(masses):
        raise RError("nrows of 'x' and 'y' must match")
    if linout and entropy:
        raise RError("entropy fit only for logistic units")
    network = Network(
        inputs.shape[1], size, targets.shape[1], skip, _output(linout, entropy, softmax)
    )
    if network.size > maxnwts:
        raise RError(f"too many ({network.size}) weights")
    start = as_doubles(r.call("runif", network.size, -rang, rang)) if wts is None else wts
    if len(start) != network.size:
        raise RError("weights vector of incorrect length")
    if trace:
        r.out.line(f"# weights:  {network.size}")
    stop = Stopping(maxit, reltol, abstol, r.out.line if trace else None)
    loss, gradient = network.objective(inputs, targets, masses, decay)
    best = variable_metric(loss, gradient, start, stop)
    fitted, labels = network.predict(best.x, inputs), (axis_names(x, 0), axis_names(y, 1))
    parts = {"value": best.value, "wts": best.x, "convergence": best.code}
    tables = {
        "fitted.values": matrix(fitted, *labels),
        "residuals": matrix(targets - fitted, *labels),
    }
    curvature = {"Hessian": _hessian((loss, gradient), best.x)} if hess else {}
    return named_list(
        {**layout(network, decay), **parts, **tables, "call": call, **curvature}, "nnet"
    )


@method("nnet.formula(formula, data = NULL, weights, ..., subset, na.action, contrasts = NULL)")
def nnet_formula(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Lazy | Missing,
    weights: Quoted | None,
    dots: Dots,
    subset: Quoted | None,
    na_action: Value | Missing,
) -> Value:
    """A network for a formula's response; a factor is classified."""
    frame = model_frame(r, formula, readings(r, data)[-1], subset, na_action, {"weights": weights})
    x, y, terms = frame_columns(frame), model_response(frame), frame.attr("terms")
    levels, options = None, {}
    if not is_factor(y) and not is_number_like(y):
        raise RError("the response must be a factor or numeric")
    if is_factor(y):
        y = drop_unused_levels(y)
        levels, is_binary = y.attr("levels"), len(levels_of(y)) == 2
        y = doubles(factor_codes(y)) if is_binary else class_indicators(y)
        options = {"entropy" if is_binary else "softmax": True}
    fit = r.call("nnet.default", x, y, frame["(weights)"], dots, **options)
    about = {"lev": levels, "call": call, "terms": terms, "coefnames": x.attr("dimnames").data[1]}
    about |= {"na.action": frame.attr("na.action"), "xlevels": predictor_levels(terms, frame)}
    return set_attr(
        with_parts(with_parts(fit, {"call": None}), about),
        "class",
        strings(["nnet.formula", "nnet"]),
    )


@method('predict.nnet(object, newdata, type = c("raw", "class"), ...)')
def predict_nnet(r: Evaluator, object: RList, newdata: Value | Missing, type: Choice) -> Value:
    """The outputs for each case, or the class of the largest."""
    network, table = _network(object), object["fitted.values"]
    if newdata is not MISSING:
        if object["terms"] is not None:
            terms = delete_response(object["terms"])
            x = frame_columns(
                prediction_frame(terms, r.call("as.data.frame", newdata), object["xlevels"])
            )
        else:
            x = as_matrix(r.call("t", newdata) if extents(newdata) is None else newdata)
        if (cells := real_matrix(x)).shape[1] != network.inputs:
            raise RError("'newdata' does not have the correct number of columns")
        outputs = network.predict(as_doubles(object["wts"]), cells)
        table = matrix(outputs, axis_names(x, 0), axis_names(table, 1))
    if type == "raw":
        return table
    if object["lev"] is None:
        raise RError("inappropriate fit for class")
    best = (
        r.call("max.col", table) if network.outputs > 1 else r.call("+", 1, r.call(">", table, 0.5))
    )
    return r.call("[", object["lev"], r.call("c", best))


def _unit_weights(fit: RList) -> list[Vector]:
    network = _network(fit)
    inputs, hidden = numbered(network.inputs, "i"), numbered(network.hidden, "h")
    outputs = numbered(network.outputs, "o") if network.outputs > 1 else ["o"]
    sources = ["b", *inputs], ["b", *hidden, *inputs * network.skip]
    layers = zip(network.layers(as_doubles(fit["wts"])), sources, (hidden, outputs), strict=True)
    return [
        doubles(row, [f"{source}->{unit}" for source in feed])
        for layer, feed, units in layers
        for row, unit in zip(layer, units, strict=True)
    ]


@method("coef.nnet(object, ...)")
def coef_nnet(r: Evaluator, object: RList) -> Value:
    """The weights, named by the units that they join."""
    return r.call("c", *_unit_weights(object))


def _describe(r: Evaluator, x: RList, with_names: bool) -> None:
    r.out.line(f"a {'-'.join(as_strings(x['n']))} network with {len(as_doubles(x['wts']))} weights")
    if with_names and x["terms"] is not None:
        r.call(
            "cat", "inputs:", x["coefnames"], "\noutput(s):", r.deparse(x["terms"].args[0]), "\n"
        )
    network = _network(x)
    options = "".join(
        f" {_OPTIONS[name]} "
        for name in ("skip" * network.skip, network.output)
        if name in _OPTIONS
    )
    r.out.line(
        f"options were -{options}" + (f" decay={format_number(x['decay'])}" if x["decay"] else "")
    )


@method("print.nnet(x, ...)", visible=False)
def print_nnet(r: Evaluator, x: RList) -> Value:
    """Show the network's shape and options."""
    _describe(r, x, with_names=True)
    return x


@method("summary.nnet(object, ...)")
def summary_nnet(object: RList) -> Value:
    """Mark a network to print its weights."""
    return set_attr(object, "class", strings(["summary.nnet", *object.classes]))


@method("print.summary.nnet(x, ...)", visible=False)
def print_summary_nnet(r: Evaluator, out: Console, x: RList) -> Value:
    """Show the weights into each unit."""
    _describe(r, x, with_names=False)
    texts = r.call("format", r.call("round", coef_nnet(r, x), 2))
    for unit in _unit_weights(x):
        out.show(r.call("[", texts, unit.attr("names")), quote=False)
    return x
