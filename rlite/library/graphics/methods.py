"""`plot`, `points`, `lines` and `text` for formulas, factors, tables and data frames."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.formula.frame import data_scope, model_frame, readings
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    Quoted,
    RError,
    Value,
    method,
)
from rlite.library.graphics.arguments import coordinates, flag, given_or
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.passing import with_defaults
from rlite.library.graphics.scatter import written
from rlite.library.graphics.styles import graphical_only
from rlite.runtime.attributes import attr, dim_of, is_numeric, is_object, names_of
from rlite.runtime.build import boxed
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import as_environment, row_count
from rlite.runtime.values import Array, Atomic, Character, RList, length


def _categorical(r: Evaluator, x: Value) -> Any:
    return r.call("as.factor", x) if isinstance(boxed(x), Character) else x


def _predictor(r: Evaluator, x: Value) -> Any:
    """Text that spells numbers is plotted as those, as in R; other text as categories."""
    return (
        _categorical(r, r.call("type.convert", x, as_is=True))
        if isinstance(boxed(x), Character)
        else x
    )


def _formula_data(
    r: Evaluator, formula: Value, source: Promise, subset: Value, dots: Dots
) -> tuple[RList, Dots]:
    """The formula's variables, and `...` looked up among the data and cut to the same rows."""
    data = readings(r, source)[-1]
    if r.call("is.matrix", data):
        data = r.call("as.data.frame", data)
    frame = model_frame(r, formula, data, None, None)
    values = [
        Promise(each.expr, as_environment(data, each.env))
        if isinstance(data, RList) and each.env is not None and each.expr is not MISSING
        else each
        for each in dots
    ]
    if subset is not None:
        rows, count = r.eval(subset, data_scope(data, formula)), row_count(frame)
        frame = r.call("[", frame, rows, MISSING, drop=False)
        values = [
            r.call("[", each.force(), rows)
            if not (name or "").startswith("panel.") and length(each.force()) == count
            else each
            for name, each in Dots(values, dots.names).items()
        ]
    return frame, Dots(values, dots.names)


def _has_response(formula: Value) -> bool:
    return isinstance(formula, Call) and len(formula.args) == 2


@method(
    "plot.formula(formula, data = NULL, ..., subset, ylab = varnames[response], ask = FALSE)",
    visible=False,
    ignore=("ask",),
)
def plot_formula(
    r: Evaluator,
    formula: Value,
    data: Lazy,
    dots: LazyDots,
    subset: Quoted | None,
    ylab: Value | Missing,
) -> None:
    """Plot the response against each variable on the right in turn."""
    frame, dots = _formula_data(r, formula, data, subset, dots)
    if not _has_response(formula):
        r.call("plot.data.frame", frame, dots)
        return
    (title, y), *others = frame.items()
    ylab = title if ylab is MISSING else ylab
    own_method = is_object(y) and r.find_method("plot", y.classes, r.global_env)
    function = own_method or r.find_function("plot")
    for name, x in others:
        titles = [given_or(dots.get("xlab"), name), ylab]
        xlab, up = titles[::-1] if flag(dots.get("horizontal")) else titles
        r.call(function, _predictor(r, x), y, dots.without("xlab"), xlab=xlab, ylab=up)
    if not others:
        r.call(function, y, with_defaults(dots, xlab="Index"), ylab=ylab)


def _declare_formula_method(generic: str) -> None:
    def add(
        r: Evaluator, formula: Value, data: Lazy, dots: LazyDots, subset: Quoted | None
    ) -> None:
        frame, dots = _formula_data(r, formula, data, subset, dots)
        if not _has_response(formula):
            raise RError("must have a response variable")
        if len(frame) > 2:
            raise RError("cannot handle more than one 'x' coordinate")
        r.call(generic, *frame.data[::-1], dots)

    add.__doc__ = f"Add {generic} for the response against the variable on the right."
    method(f"{generic}.formula(formula, data = NULL, ..., subset)", visible=False)(add)


for _generic in ("points", "lines", "text"):
    _declare_formula_method(_generic)


@method("plot.factor(x, y, legend.text = NULL, ...)", visible=False)
def plot_factor(
    r: Evaluator, x: Lazy, y: Lazy | Missing, legend_text: Value, dots: LazyDots
) -> Any:
    """Counts as bars; against numbers, box plots; against another factor, a spine plot."""
    if is_factor(x.force()) and not length(attr(x.force(), "levels")):
        raise RError("need finite 'xlim' values")
    if not isinstance(y, Promise):
        shows_axes = flag(dots.get("axes"), True) and dots.get("xaxt") != "n"
        return r.call(
            "barplot", r.call("table", x.force()), with_defaults(dots, axisnames=shows_axes)
        )
    if is_numeric(y.force()):
        if length(x.force()) != length(y.force()):
            raise RError("variable lengths differ (found for 'x')")
        titles = "yx" if flag(dots.get("horizontal")) else "xy"
        dots = with_defaults(dots, xlab=titles[0], ylab=titles[1])
        return r.call("boxplot", r.call("split", y.force(), x.force()), dots)
    if is_factor(y.force()):
        dots = with_defaults(dots, xlab="x", ylab="y", yaxlabels=legend_text)
        return r.call("spineplot", x.force(), y.force(), dots)
    return r.call("plot.default", x, y, dots)


@method("plot.data.frame(x, ...)", visible=False)
def plot_data_frame(r: Evaluator, x: RList, dots: LazyDots) -> None:
    """One column as a strip chart, two against each other, more as a matrix of scatter plots."""
    columns, names = [_categorical(r, column) for column in x.data], as_strings(x.attr("names"))
    if len(columns) == 2:
        unnamed = iter(("xlab", "ylab"))
        dots = Dots(dots.values, tuple(name or next(unnamed, None) for name, _ in dots.items()))
        r.call("plot", *columns, with_defaults(dots, xlab=names[0], ylab=names[1]))
    elif len(columns) != 1:
        r.call("pairs", r.call("data.matrix", x), dots)
    elif is_numeric(columns[0]) and not is_object(columns[0]):
        r.call("stripchart", columns[0], with_defaults(dots, xlab=names[0]))
    else:
        r.call("plot", columns[0], dots)


def _table_places(r: Evaluator, x: Value) -> tuple[Array, bool]:
    """Where a one-way table's cells go: at their names, if those are numbers."""
    names = names_of(x)
    values = boxed(r.call("type.convert", names, as_is=True)) if names is not None else None
    if isinstance(values, Atomic) and is_numeric(values) and not values.has_na():
        return coordinates(values), True
    return np.arange(1.0, length(x) + 1), False


@method(
    'plot.table(x, type = "h", ylim = c(0, max(x)), lwd = 2, xlab = NULL, ylab = NULL,'
    " frame.plot = is.num, ...)",
    visible=False,
)
def plot_table(
    r: Evaluator, x: Lazy, type: Value, ylim: Lazy, lwd: Value, xlab: Value, ylab: Value,
    frame_plot: Value | Missing, dots: LazyDots,
) -> None:  # fmt: skip
    """A one-way table as spikes; a larger one as a mosaic."""
    table = x.force()
    if len(dim_of(table) or ()) > 1:
        r.call("mosaicplot", table, with_defaults(dots, main=written(x), xlab=xlab, ylab=ylab))
        return
    places, is_numbered = _table_places(r, table)
    titles = {"xlab": given_or(xlab, given_or(attr(attr(table, "dimnames"), "names"), ""))}
    titles["ylab"] = given_or(ylab, written(x))
    frame = {"ylim": ylim, "frame_plot": is_numbered if frame_plot is MISSING else frame_plot}
    rest = dots.without("xaxt")
    r.call(
        "plot", places, coordinates(table), rest, type=type, lwd=lwd, xaxt="n", **frame, **titles
    )
    if flag(dots.get("axes"), True):
        Painter(r, graphical_only(dots)).axis(1, places, names_of(table))


def _declare_table_method(generic: str) -> None:
    def add(r: Evaluator, x: Value, y: Value, type: Value, lwd: Value, dots: LazyDots) -> None:
        if y is None and len(dim_of(x) or ()) != 1:
            raise RError("only for 1-D table")
        points = (_table_places(r, x)[0], coordinates(x)) if y is None else (coordinates(x), y)
        r.call(f"{generic}.default", *points, dots, type=type, lwd=lwd)

    add.__doc__ = "Add the cells of a one-way table, as spikes."
    method(f'{generic}.table(x, y = NULL, type = "h", lwd = 2, ...)', visible=False)(add)


_declare_table_method("points")
_declare_table_method("lines")


def _declare_two_variable_method(name: str) -> None:
    def draw(
        r: Evaluator, formula: Value, data: Value, dots: LazyDots, subset: Quoted | None
    ) -> Any:
        frame = model_frame(r, formula, data, subset)
        if len(frame) != 2:
            raise RError("'formula' should specify exactly two variables")
        (ylab, y), (xlab, x) = frame.items()
        return r.call(f"{name}.default", x, y, with_defaults(dots, xlab=xlab, ylab=ylab))

    draw.__doc__ = "Draw the response against the variable on the right."
    method(f"{name}.formula(formula, data = NULL, ..., subset = NULL)", visible=False)(draw)


_declare_two_variable_method("spineplot")
_declare_two_variable_method("cdplot")
_declare_two_variable_method("sunflowerplot")
