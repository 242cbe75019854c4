"""Choosing a model's settings by resampling."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.random.sampling import sample_positions
from rlite.formula.frame import model_frame, model_response
from rlite.library.api import (
    Between,
    Choice,
    Console,
    Count,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    MatchedCall,
    RError,
    ThisCall,
    Value,
    builtin,
    method,
)
from rlite.library.base.shapes import extents
from rlite.library.graphics.passing import with_defaults
from rlite.runtime.attributes import inherits, is_numeric, label_strings, set_attr
from rlite.runtime.build import boxed, integers, named_list
from rlite.runtime.code import Call, Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame, row_count
from rlite.runtime.language import called
from rlite.runtime.seed import random_stream
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import NA_REAL, Array, RList, length

_KEPT_FOLDS = 10


@builtin(
    "tune.control(random = FALSE, nrepeat = 1, repeat.aggregate = mean,"
    ' sampling = c("cross", "fix", "bootstrap"), sampling.aggregate = mean,'
    " sampling.dispersion = sd, cross = 10, fix = 2/3, nboot = 10, boot.size = 9/10,"
    " best.model = TRUE, performances = TRUE, error.fun = NULL)"
)
def tune_control(
    nrepeat: Annotated[int, Between(1)],
    repeat_aggregate: Function,
    sampling: Choice,
    sampling_aggregate: Function,
    sampling_dispersion: Function,
    cross: Count,
    fix: float,
    nboot: Count,
    boot_size: float,
    best_model: bool,
    performances: bool,
    error_fun: Value,
) -> Value:
    """How `tune` splits the data and scores a model."""
    parts = {
        "nrepeat": nrepeat, "repeat.aggregate": repeat_aggregate,
        "sampling": sampling, "sampling.aggregate": sampling_aggregate,
        "sampling.dispersion": sampling_dispersion, "cross": cross, "fix": fix, "nboot": nboot,
        "boot.size": boot_size, "best.model": best_model, "performances": performances,
        "error.fun": error_fun,
    }  # fmt: skip
    return named_list(parts, "tune.control")


def _training_sets(r: Evaluator, count: int, control: RList) -> tuple[list[Array], str]:
    stream = random_stream(r)
    order = sample_positions(stream, count)
    if control["sampling"] == "fix":
        return [order[: int(count * control["fix"])]], "fixed training/validation set"
    if control["sampling"] == "bootstrap":
        size = int(count * control["boot.size"])
        draws = [sample_positions(stream, count, size, True) for _ in range(control["nboot"])]
        return draws, "bootstrapping"
    if not 2 <= (parts := control["cross"]) <= count:
        raise RError("‘cross’ must be at least 2, and must not exceed the sampling size!")
    fold = np.maximum(-(-np.arange(count) * parts // (count - 1)), 1)
    name = "leave-one-out" if parts == count else f"{parts}-fold cross validation"
    return [order[fold != part] for part in range(1, parts + 1)], name


def _rows(r: Evaluator, x: Value, at: Array) -> Value:
    if extents(x) is None:
        return r.call("[", x, at + 1)
    return r.call("[", x, at + 1, True, drop=False)


def _error(r: Evaluator, truth: Value, predicted: Value, control: RList) -> float:
    if control["error.fun"] is not None:
        return float(as_doubles(r.call(control["error.fun"], truth, predicted))[0])
    if length(truth) != length(predicted):
        raise RError("all arguments must have the same length")
    if not (known := ~boxed(truth).na_mask()).any():
        return NA_REAL
    if is_numeric(truth) and is_numeric(predicted):
        return float(np.mean((as_doubles(predicted) - as_doubles(truth))[known] ** 2))
    return 1 - float(np.mean((label_strings(truth) == label_strings(predicted))[known]))


def _summarised(r: Evaluator, scores: list[list[float]], control: RList) -> tuple[Array, Array]:
    """Each setting's error over the folds, and how much it varies between them."""
    errors, spreads = (
        np.concatenate([as_doubles(r.call(control[name], each)) for each in scores])
        for name in ("sampling.aggregate", "sampling.dispersion")
    )
    if np.isnan(errors).all():
        raise RError("no setting has an error to compare: the data may have missing values")
    return errors, spreads


@builtin(
    "tune(METHOD, train.x, train.y = NULL, data = list(), validation.x = NULL, validation.y = NULL,"
    " ranges = NULL, predict.func = predict, tunecontrol = tune.control(), ...)"
)
def tune(
    r: Evaluator,
    call: MatchedCall,
    method: Lazy,
    train_x: Value,
    train_y: Value,
    data: Value,
    validation_x: Value,
    validation_y: Value,
    ranges: RList,
    predict_func: Function,
    tunecontrol: RList,
    dots: Dots,
) -> RList:
    """Try every combination of the settings in `ranges`, and refit with the best."""
    is_formula = inherits(train_x, "formula")
    inputs = (data if length(data) else model_frame(r, train_x)) if is_formula else train_x

    def response(rows: Value, given: Value) -> Value:
        return (
            model_response(model_frame(r, train_x, rows, na_action=None)) if is_formula else given
        )

    y = response(inputs, train_y)
    everything = np.arange(row_count(inputs))
    splits, sampling = _training_sets(r, len(everything), tunecontrol)
    is_validated = validation_x is not None and tunecontrol["sampling"] == "fix"
    splits = [everything] if is_validated else splits
    grid = r.call("expand.grid", ranges) if len(ranges) else make_frame({"dummyparameter": 0.0})

    def settings_at(setting: int) -> Dots:
        chosen = [r.call("as.vector", r.call("[[", column, setting + 1)) for column in grid]
        return Dots(chosen, tuple(name for name, _ in grid.items())) if len(ranges) else Dots([])

    def training_data(rows: Array) -> Dots:
        x = _rows(r, inputs, rows)
        return Dots([train_x, x], (None, "data")) if is_formula else Dots([x, _rows(r, y, rows)])

    def fold(rows: Array) -> tuple[Dots, Value, Value]:
        if is_validated:
            return training_data(rows), validation_x, response(validation_x, validation_y)
        held = (np.bincount(rows, minlength=len(everything)) == 0).nonzero()[0]
        return training_data(rows), _rows(r, inputs, held), _rows(r, y, held)

    def error(options: Dots, given: Dots, held_x: Value, held_y: Value) -> float:
        repeats = range(tunecontrol["nrepeat"] or 1)
        models = (r.call(method.force(), given, options, dots) for _ in repeats)
        found = [_error(r, held_y, r.call(predict_func, m, held_x), tunecontrol) for m in models]
        if len(found) == 1:
            return found[0]
        return float(as_doubles(r.call(tunecontrol["repeat.aggregate"], found))[0])

    # The folds are cut once, unless there are so many that they would fill the memory.
    folds = list(map(fold, splits)) if len(splits) <= _KEPT_FOLDS else None
    settings = list(map(settings_at, range(row_count(grid))))
    scores = [[error(each, *part) for part in folds or map(fold, splits)] for each in settings]
    errors, spreads = _summarised(r, scores, tunecontrol)
    best = int(np.nanargmin(errors))
    model = None
    if tunecontrol["best.model"]:
        model = r.call(method.force(), training_data(everything), settings[best], dots)
    table = make_frame([*grid.items(), ("error", errors), ("dispersion", spreads)])
    parts = {
        "best.parameters": _rows(r, grid, np.array([best])),
        "best.performance": errors[best],
        "method": method.expr if isinstance(method.expr, str) else method.text,
        "nparcomb": len(errors),
        "train.ind": RList([integers(rows + 1) for rows in splits]),
        "sampling": sampling,
        "performances": table if tunecontrol["performances"] else None,
        "best.model": with_call(model, called(call, "best.tune")),
    }
    return named_list(parts, "tune")


def with_call(model: Value, call: Call) -> Value:
    return with_parts(model, {"call": call}) if isinstance(model, RList) else model


@builtin("best.tune(...)")
def best_tune(r: Evaluator, call: ThisCall, dots: LazyDots) -> Value:
    """The best model that `tune` finds."""
    return with_call(r.call("e1071::tune", dots)["best.model"], call)


@method("print.tune(x, ...)", visible=False)
def print_tune(r: Evaluator, out: Console, x: RList) -> Value:
    """Show the best settings and their error."""
    name, sampling = as_strings(x["method"])[0], as_strings(x["sampling"])[0]
    if as_doubles(x["nparcomb"])[0] == 1:
        r.call(
            "cat",
            f"\nError estimation of ‘{name}’ using {sampling}: ",
            x["best.performance"],
            "\n\n",
            sep="",
        )
        return x
    out.line(
        f"\nParameter tuning of ‘{name}’:\n\n- sampling method: {sampling} \n\n- best parameters:"
    )
    out.show(r.call("row.names<-", x["best.parameters"], ""))
    r.call("cat", "\n- best performance:", x["best.performance"], "\n\n")
    return x


@method("summary.tune(object, ...)")
def summary_tune(object: RList) -> Value:
    """Mark a result to print the error of every combination."""
    return set_attr(object, "class", "summary.tune")


@method("print.summary.tune(x, ...)", visible=False)
def print_summary_tune(r: Evaluator, out: Console, x: RList) -> Value:
    """Show the best settings, and the error of every combination."""
    print_tune(r, out, x)
    if x["performances"] is not None and as_doubles(x["nparcomb"])[0] > 1:
        out.line("- Detailed performance results:")
        out.show(x["performances"])
        out.line()
    return x


@method(
    'plot.tune(x, type = c("contour", "perspective"), theta = 60, col = "lightblue", main = NULL,'
    " xlab = NULL, ylab = NULL, swapxy = FALSE, transform.x = NULL, transform.y = NULL,"
    " transform.z = NULL, color.palette, nlevels = 20, ...)",
    visible=False,
)
def plot_tune(
    r: Evaluator, x: RList, type: Choice, theta: Value, col: Value, main: Value, xlab: Value,
    ylab: Value, swapxy: bool, transform_x: Function | None, transform_y: Function | None,
    transform_z: Function | None, color_palette: Function | None, nlevels: Value, dots: Dots,
) -> None:  # fmt: skip
    """Plot the error against one or two settings."""
    table = x["performances"]
    if table is None or len(table) > 4:
        raise RError("Cannot visualize more than 2 parameters")
    main = main or f"Performance of `{as_strings(x['method'])[0]}'"
    if len(table) == 3:
        titles = {"main": main, "xlab": xlab or table.names[0], "ylab": ylab or "error"}
        r.call("plot", *table.data[:2], with_defaults(dots, type="b", **titles))
        return
    changes = zip((transform_x, transform_y, transform_z), table.data[:3], strict=True)
    *settings, errors = (v if change is None else r.call(change, v) for change, v in changes)
    order = slice(None, None, -1 if swapxy else 1)
    surface = r.call("tapply", errors, RList(settings[order]), "mean")
    axes, names = [distinct(as_doubles(each)) for each in settings[order]], table.names[:2][order]
    page = with_defaults(dots, main=main, xlab=xlab or names[0], ylab=ylab or names[1])
    if type == "perspective":
        r.call(
            "persp", *axes, surface, page, theta=theta, col=col, zlab="error", ticktype="detailed"
        )
        return
    palette = color_palette or r.call("colorRampPalette", ["#4D4DFF", "#CCCCFF"])
    r.call("filled.contour", *axes, surface, page, color_palette=palette, nlevels=nlevels)
