"""Local polynomial regression."""

from __future__ import annotations

import math
from typing import Annotated, Any

import numpy as np

from rlite.estimation.distributions import pf
from rlite.estimation.smoothing.kd_surface import Tree
from rlite.estimation.smoothing.loess import (
    LocalModel,
    Smoother,
    fit_loess,
    grow_tree,
    interpolated,
)
from rlite.formula.frame import model_frame, model_weights, named_response
from rlite.formula.matrices import axis_labels
from rlite.formula.terms import delete_response, read_terms
from rlite.library.api import (
    MISSING,
    Between,
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.formatting import format_number
from rlite.library.stats.coefficient_tables import call_lines
from rlite.library.stats.scalars import number
from rlite.library.stats.ts_support import columns_of, named_dots
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import attr, is_number_like
from rlite.runtime.build import (
    Labels,
    class_attr,
    doubles,
    logicals,
    matrix,
    named_list,
    numbered,
    strings,
)
from rlite.runtime.coerce import as_doubles, as_integers, as_logicals, as_strings, as_vector
from rlite.runtime.frames import is_frame, row_count, row_names
from rlite.runtime.values import NA_REAL, Array, Double, RList


@builtin(
    'loess.control(surface = c("interpolate", "direct"),'
    ' statistics = c("approximate", "exact", "none"), trace.hat = c("exact", "approximate"),'
    " cell = 0.2, iterations = 4L, iterTrace = FALSE, ...)"
)
def loess_control(
    surface: Choice,
    statistics: Choice,
    trace_hat: Choice,
    cell: float,
    iterations: Annotated[int, Between(1)],
) -> Value:
    """Settings for `loess`: how the surface and its statistics are computed."""
    parts = {"surface": surface, "statistics": statistics, "trace.hat": trace_hat, "cell": cell}
    return named_list({**parts, "iterations": iterations, "iterTrace": False})


def _predictors(frame: RList, terms: Value) -> tuple[Array, list[str]]:
    model = read_terms(terms)
    names, columns = [], []
    for name in model.names[model.response :]:
        if not is_number_like(column := frame[name]):
            raise RError("predictors must all be numeric")
        columns.append(columns_of(column))
        width = columns[-1].shape[1]
        names += [name] if width == 1 else numbered(width, f"{name}.")
    if not 1 <= len(names) <= 4:
        raise RError("only 1-4 predictors are allowed")
    return np.hstack(columns), names


def _chosen(value: Value, names: list[str]) -> Array:
    """Which predictors are meant by names, numbers or logicals."""
    vector = as_vector(value)
    if vector.kind == "logical" and len(vector):
        return recycle(vector.data == 1, len(names))
    given = (vector.data if vector.kind == "character" else as_integers(vector)).tolist()
    return np.array([name in given or place in given for place, name in enumerate(names, 1)])


def _trimmed_spread(x: Array) -> Array:
    cut = math.ceil(0.1 * len(x))
    middle = np.sort(x, axis=0)[cut : len(x) - cut]
    return middle.std(axis=0, ddof=1) if len(middle) > 1 else np.full(x.shape[1], np.nan)


def _local_model(x: Array, weights: Array, pars: RList) -> LocalModel:
    if not (np.isfinite(x).all() and np.isfinite(weights).all()):
        raise RError("NA/NaN/Inf in foreign function call (arg 2)")
    measured, squared = (
        (as_logicals(pars[name]) == 0).nonzero()[0] for name in ("parametric", "drop.square")
    )
    return LocalModel(
        x, weights, number(pars["span"]), int(number(pars["degree"])), measured, squared
    )


def _check_shape(degree: int, parametric: Array, drop_square: Array) -> None:
    if degree not in (0, 1, 2):
        raise RError("'degree' must be 0, 1 or 2")
    if drop_square.any() and degree == 1:
        raise RError("specified the square of a factor predictor to be dropped when degree = 1")
    if drop_square.any() and len(drop_square) == 1:
        raise RError(
            "specified the square of a predictor to be dropped with only one numeric predictor"
        )
    if parametric.all():
        raise RError("specified parametric for all predictors")


def _fitted_parts(model: LocalModel, y: Array, pars: RList, statistics: str) -> dict[str, Any]:
    if not np.isfinite(y).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    n, is_direct = len(y), pars["surface"] == "direct"
    if model.degree and 1 <= math.floor(n * model.span + 1e-5) <= model.term_count:
        warn("span too small.   fewer data values than degrees of freedom.")
    tree = None if is_direct else grow_tree(model, pars["cell"])
    fit = fit_loess(model, y, tree, pars["iterations"], statistics, pars["trace.hat"] == "exact")
    one, two = fit.deltas
    kd = None
    if tree is not None:
        vertices = tree.bounds[0].ravel()
        kd = {"a": tree.axes + 1, "xi": tree.cuts, "vert": vertices, "vval": fit.table}
    return {
        "n": n, "fitted": fit.fitted, "residuals": y - fit.fitted, "enp": one + 2 * fit.trace - n,
        "s": np.sqrt(np.divide(fit.residual_squares, one)), "one.delta": one, "two.delta": two,
        "trace.hat": fit.trace, "divisor": 1.0, "robust": fit.robustness, "pars": pars,
        "kd": kd,
    }  # fmt: skip


def _parameters(
    span: float, degree: int, normalize: bool, marks: tuple[Array, Array], family: str, control: Any
) -> RList:
    _check_shape(degree, *marks)
    return named_list({
        "span": span, "degree": degree, "normalize": normalize, "parametric": logicals(marks[0]),
        "drop.square": logicals(marks[1]), "surface": control["surface"], "cell": control["cell"],
        "family": family, "trace.hat": control["trace.hat"],
        "iterations": 1 if family == "gaussian" else control["iterations"],
    })  # fmt: skip


@builtin(
    "loess(formula, data, weights, subset, na.action, model = FALSE, span = 0.75, enp.target,"
    " degree = 2L, parametric = FALSE, drop.square = FALSE, normalize = TRUE,"
    ' family = c("gaussian", "symmetric"), method = c("loess", "model.frame"),'
    " control = loess.control(...), ...)"
)
def loess(
    r: Evaluator, call: MatchedCall, formula: Value, data: Value | Missing, weights: Quoted | None,
    subset: Quoted | None, na_action: Value | Missing, model: bool, span: float | Missing,
    enp_target: float | None, degree: int, parametric: Value, drop_square: Value, normalize: bool,
    family: Choice, method: Choice, control: RList | Missing, dots: Dots,
) -> Value:  # fmt: skip
    """A smooth surface of up to four predictors, from weighted polynomials fitted locally."""
    frame = model_frame(r, formula, data, subset, na_action, {"weights": weights})
    if method == "model.frame":
        return frame
    if not row_count(frame):
        raise RError("invalid 'x'")
    terms = frame.attr("terms")
    (x, names), y = _predictors(frame, terms), named_response(frame)
    if y is None or len(y) != len(x):
        raise RError("invalid 'y'")
    marks = _chosen(parametric, names), _chosen(drop_square, names)
    if enp_target is not None and span is not MISSING:
        warn("both 'span' and 'enp.target' specified: 'span' will be used")
    if isinstance(span, Missing):
        size = math.comb(len(names) + max(degree, 0), len(names)) - int(marks[1].sum())
        span = 1.2 * size / enp_target if enp_target else 0.75
    if not isinstance(control, Missing):
        dots = named_dots(control)
    control = r.call("loess.control", dots)
    pars = _parameters(span, degree, normalize, marks, family, control)
    w = np.ones(len(x)) if (given := model_weights(frame)) is None else given
    divisor = doubles(_trimmed_spread(x), names) if normalize and len(names) > 1 else doubles(1)
    local = _local_model(x / divisor.data, w, pars)
    parts = _fitted_parts(local, as_doubles(y), pars, as_strings(control["statistics"])[0])
    parts |= {"residuals": doubles(parts["residuals"], axis_labels(y, 0)), "divisor": divisor}
    parts |= {"call": call, "terms": terms, "xnames": strings(names, names)}
    parts |= {"x": matrix(x, row_names(frame), names), "y": y, "weights": w}
    parts |= {"model": frame} if model else {}
    if frame.attr("na.action") is not None:
        parts["na.action"] = frame.attr("na.action")
    return named_list(parts, "loess")


def _tree(kd: RList | None) -> Tree | None:
    if kd is None:
        return None
    box = as_doubles(kd["vert"]).reshape(2, -1)
    return Tree.grown(as_integers(kd["a"]) - 1, as_doubles(kd["xi"]), box)


def _surface(fit: RList, x: Array, with_errors: bool) -> list[Array]:
    """The fit and perhaps its standard errors; NA outside the box of an interpolated surface."""
    divisor, tree = as_doubles(fit["divisor"]), _tree(fit["kd"])
    data, results = columns_of(fit["x"]), np.full((1 + with_errors, len(x)), NA_REAL)
    if x.shape[1] != data.shape[1]:
        raise RError("'newdata' does not have a column for each predictor")
    fits = np.isfinite(x) if tree is None else (x >= data.min(axis=0)) & (x <= data.max(axis=0))
    is_inside = slice(None) if fits.all() else fits.all(axis=1)
    at, weights = x[is_inside] / divisor, as_doubles(fit["weights"])
    robustness = as_doubles(fit["robust"]) if tree is None else 1
    model = _local_model(data / divisor, weights * robustness, fit["pars"])
    if tree is None:
        results[0, is_inside] = Smoother(model, None).values(as_doubles(fit["y"]), at)
    else:
        results[0, is_inside] = interpolated(tree, as_doubles(fit["kd"]["vval"]), at)
    if with_errors:
        variances = Smoother(model, tree).variances(at, weights)
        results[1, is_inside] = number(fit["s"]) * np.sqrt(variances)
    return list(results)


@method("predict.loess(object, newdata = NULL, se = FALSE, na.action = na.pass, ...)")
def predict_loess(r: Evaluator, object: RList, newdata: Value, se: bool, na_action: Value) -> Value:
    """The loess surface at new points, with its standard errors if `se` is true."""
    if newdata is None and not se:
        return r.call("fitted", object)
    names: Labels
    if is_frame(newdata):
        terms = delete_response(object["terms"])
        frame = model_frame(r, terms, newdata, None, na_action)
        x, names = _predictors(frame, terms)[0], row_names(frame)
    else:
        points = as_vector(r.call("as.matrix", object["x"] if newdata is None else newdata))
        x, names = columns_of(points), (points.dimnames or [None])[0]
    results = [doubles(values, names) for values in _surface(object, x, se)]
    if (grid := attr(newdata, "out.attrs")) is not None:
        results = [
            Double(each.data, {"dim": grid["dim"], "dimnames": grid["dimnames"]})
            for each in results
        ]
    if not se:
        return results[0]
    df = number(object["one.delta"]) ** 2 / number(object["two.delta"])
    return named_list(
        {"fit": results[0], "se.fit": results[1], "residual.scale": object["s"], "df": df}
    )


def _rounded(value: Value) -> str:
    return format_number(round(number(value), 2))


@method('print.loess(x, digits = max(3L, getOption("digits") - 3L), ...)', visible=False)
def print_loess(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the size, flexibility and residual scale of a loess fit."""
    if x["call"] is not None:
        r.out.line(f"Call:\n{call_lines(x['call'])}")
    scale = "Standard Error" if x["pars"]["family"] == "gaussian" else "Scale Estimate"
    r.out.line(f"\nNumber of Observations: {_rounded(x['n'])} ")
    r.out.line(f"Equivalent Number of Parameters: {_rounded(x['enp'])} ")
    r.out.line(f"Residual {scale}: {format_number(number(r.call('signif', x['s'], digits)))} ")
    return x


@method("summary.loess(object, ...)")
def summary_loess(object: RList) -> Value:
    """A loess fit that prints with its settings."""
    return object.with_attrs({"class": class_attr("summary.loess")})


@method('print.summary.loess(x, digits = max(3L, getOption("digits") - 3L), ...)', visible=False)
def print_summary_loess(r: Evaluator, x: RList, digits: int) -> Value:
    """Show a loess fit and its settings."""
    print_loess(r, x, digits)
    pars = {name: " ".join(as_strings(value)) for name, value in x["pars"].items()}
    iterations = "" if pars["family"] == "gaussian" else f"\t    iterations = {pars['iterations']}"
    cell = "" if pars["surface"] == "direct" else f"\t  cell = {pars['cell']}"
    r.out.lines([
        f"Trace of smoother matrix: {_rounded(x['trace.hat'])}  ({pars['trace.hat']})",
        "\nControl settings:",
        f"  span     :  {format_number(x['pars']['span'])} ",
        f"  degree   :  {pars['degree']} ",
        f"  family   :  {pars['family']}{iterations}",
        f"  surface  :  {pars['surface']}{cell}",
        f"  normalize:  {pars['normalize']}",
        f" parametric:  {pars['parametric']}",
        f"drop.square:  {pars['drop.square']} ",
    ])  # fmt: skip
    return x


@method("anova.loess(object, ...)")
def anova_loess(r: Evaluator, object: RList, dots: Dots) -> Value:
    """Approximate F tests between successive loess fits."""
    fits = [object, *dots]
    if len(fits) < 2 or not all(isinstance(fit, RList) for fit in fits):
        raise RError("no models to compare")
    one, two, scale, size = (
        np.array([number(fit[name]) for fit in fits])
        for name in ("one.delta", "two.delta", "s", "enp")
    )
    squares, largest, gaps = scale**2 * one, size.argmax(), np.abs(np.diff(one))
    df = one[largest] ** 2 / two[largest]
    ratios = np.abs(np.diff(squares)) / gaps / scale[largest] ** 2
    p = pf(ratios, gaps**2 / np.abs(np.diff(two)), df, lower=False)
    table = np.column_stack((size.round(2), squares, np.r_[NA_REAL, ratios], np.r_[NA_REAL, p]))
    models = "\n".join(f"Model {i + 1}: {r.deparse(fit['call'])}" for i, fit in enumerate(fits))
    heading = f"{models}\n\nAnalysis of Variance:   denominator df {_rounded(float(df))}\n"
    result = matrix(table, None, ("ENP", "RSS", "F-value", "Pr(>F)"))
    return result.with_attrs({"heading": heading, "class": class_attr("anova")})


@builtin(
    'loess.smooth(x, y, span = 2/3, degree = 1, family = c("symmetric", "gaussian"),'
    " evaluation = 50, ...)"
)
def loess_smooth(
    r: Evaluator, x: Doubles, y: Doubles, span: float, degree: int, family: Choice,
    evaluation: Count, dots: Dots,
) -> Value:  # fmt: skip
    """Equally spaced points of a loess curve."""
    if len(x) != len(y) or not (is_complete := ~np.isnan(x + y)).any():
        raise RError("invalid 'x'")
    x, y, unmarked = x[is_complete], y[is_complete], np.zeros(1, dtype=bool)
    pars = _parameters(
        span, degree, False, (unmarked, unmarked), family, r.call("loess.control", dots)
    )
    weights, at = np.ones(len(x)), np.linspace(x.min(), x.max(), evaluation)
    parts = _fitted_parts(_local_model(x[:, None], weights, pars), y, pars, "none")
    fit = named_list({**parts, "x": x, "y": y, "weights": weights})
    return named_list({"x": at, "y": _surface(fit, at[:, None], False)[0]})


@builtin(
    'scatter.smooth(x, y = NULL, span = 2/3, degree = 1, family = c("symmetric", "gaussian"),'
    " xlab = NULL, ylab = NULL, ylim, evaluation = 50, ..., lpars = list())",
    visible=False,
)
def scatter_smooth(
    r: Evaluator, x: Lazy, y: Lazy, span: float, degree: int, family: Choice, xlab: Value,
    ylab: Value, ylim: Value | Missing, evaluation: Count, dots: LazyDots, lpars: RList,
) -> None:  # fmt: skip
    """Draw a scatter plot with a loess curve."""
    points = r.call(
        "xy.coords", x.force(), y.force(), x.text, None if y.force() is None else y.text
    )
    xs, ys = as_doubles(points["x"]), as_doubles(points["y"])
    curve = as_vector(loess_smooth(r, xs, ys, span, degree, family, evaluation, Dots([])))
    ylim = r.call("range", ys, curve.data[1], na_rm=True) if ylim is MISSING else ylim
    titles = {
        "xlab": points["xlab"] if xlab is None else xlab,
        "ylab": points["ylab"] if ylab is None else ylab,
    }
    r.call("plot", xs, ys, dots, ylim=ylim, **titles)
    r.call("lines", curve, named_dots(lpars))
