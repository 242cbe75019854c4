"""What the package's plots share: colours, grids, smooths, labelled points and pages of panels."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from rlite.estimation.hypothesis.regression import regress
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    Invisible,
    Value,
    builtin,
    not_supported,
)
from rlite.library.graphics.passing import with_defaults
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import from_array, integers, make_call, named_list, simplest
from rlite.runtime.coerce import as_doubles, as_integers, as_items, as_strings
from rlite.runtime.values import Array, Integer, RList, length

PALETTE = ("black", "blue", "magenta", "cyan", "orange", "gray", "green3", "red")
LINE = PALETTE[1]
_OF_LINES = ("col.lines", "col.line", "col.quad", "lwd", "lty")


@builtin("carPalette()")
def car_palette() -> tuple[str, ...]:
    """The colours that the package's plots use."""
    return PALETTE


def exported(r: Evaluator, package: str, name: str) -> Value:
    """`package::name`."""
    return r.eval(make_call("::", package, name), r.base_env)


def draw_grid(r: Evaluator, is_wanted: bool = True) -> None:
    if is_wanted:
        r.call("grid", lty=1)


def scatter(
    r: Evaluator, x: Array, y: Array, dots: Dots, grid: bool = True, **defaults: Any
) -> None:
    """Points over a grid. `defaults` give way to the user's arguments."""
    settings = with_defaults(dots, **defaults)
    r.call("plot", x, y, settings.without("type", *_OF_LINES), type="n")
    draw_grid(r, grid)
    looks = {
        name: settings.get(name) for name in ("type", "pch", "col", "cex", "bg") if name in settings
    }
    r.call("points", x, y, **looks)


def looks_at(r: Evaluator, given: Mapping[str, Value], place: int) -> dict[str, Any]:
    """One line's share of some settings, each of which is recycled."""
    return {name: r.call("[", each, place % length(each) + 1) for name, each in given.items()}


def line_looks(r: Evaluator, dots: Dots, place: int = 0, **usual: Any) -> dict[str, Any]:
    """For a plot's first fitted line, or a later one: what `dots` asks for, or else the usual."""
    given = {name[:3]: dots.get(name) for name in _OF_LINES if length(dots.get(name))}
    return {"col": PALETTE[1 + place], "lwd": 2, **usual, **looks_at(r, given, place)}


class Axes:
    """The current plot's scales, on which lines are fitted: the data's own, or their logarithms."""

    def __init__(self, r: Evaluator) -> None:
        self.r, self.are_logs = (
            r,
            [each is True for each in map(simplest, r.call("par", "xlog", "ylog"))],
        )

    def _changed(self, change: np.ufunc, points: tuple[Array, Array]) -> list[Array]:
        return [change(v) if is_log else v for v, is_log in zip(points, self.are_logs, strict=True)]

    def scaled(self, x: Array, y: Array) -> list[Array]:
        """The points that can be drawn."""
        x, y = self._changed(np.log, (x, y))
        return [v[np.isfinite(x + y)] for v in (x, y)]

    def draw(self, how: str, x: Array, y: Array, **looks: Any) -> None:
        self.r.call(how, *self._changed(np.exp, (x, y)), **looks)


def draw_fit(
    r: Evaluator, x: Array, y: Array, degree: int = 1, is_robust: bool = False, **looks: Any
) -> None:
    """The least-squares or robust line or parabola, over the range of the data."""
    x, y = (axes := Axes(r)).scaled(x, y)
    if len(x) > degree and np.ptp(x):
        along = np.linspace(x.min(), x.max(), 2 if degree == 1 else 100)
        slopes = _coefficients(r, np.vander(x - x.mean(), degree + 1), y, is_robust)
        axes.draw(
            "lines", along, np.polyval(slopes, along - x.mean()), **{"col": LINE, "lwd": 2, **looks}
        )


def options_of(setting: Value) -> dict[str, Value]:
    """Many arguments are TRUE, FALSE, or a list of options."""
    return (
        {name: part for name, part in setting.items() if name} if isinstance(setting, RList) else {}
    )


@builtin('regLine(mod, col = "blue", lwd = 2, lty = 1, ...)', visible=False)
def regression_line(
    r: Evaluator, mod: RList, col: Value, lwd: Value, lty: Value, dots: Dots
) -> None:
    """Add the line of a simple regression to a plot, over the range of its predictor."""
    x = as_doubles(r.call("model.frame", mod).data[1])
    ends = [x.argmin(), x.argmax()]
    r.call(
        "lines", x[ends], as_doubles(mod["fitted.values"])[ends], dots, col=col, lwd=lwd, lty=lty
    )


def leverages(x: Array, y: Array) -> Array:
    """These rank points as their Mahalanobis distances from the centre do."""
    basis = np.linalg.qr(np.column_stack((np.ones(len(x)), x, y)))[0]
    return (basis * basis).sum(axis=1)


def _extremeness(method: Value, x: Array, y: Array) -> Array:
    if is_numeric(method):
        return as_doubles(method)
    name = as_strings(method)[0]
    if name == "mahal":
        return leverages(x, y)
    if name not in ("x", "y", "r"):
        raise not_supported(f'labelling points by method "{name}"')
    return np.abs({"x": x - x.mean(), "y": y - y.mean(), "r": y}[name])


def label_points(
    r: Evaluator, x: Array, y: Array, names: Any, id: Value, methods: list[Any]
) -> Integer | None:
    """Label the two most extreme points by each method, and give their places.

    `id` is FALSE, TRUE, or a list that may change `n`, `method`, `labels`, `cex`, `col`
    and `location`.
    """
    options: Mapping[str, Any] = options_of(id)
    count = 0 if id is False else int(as_doubles(options.get("n", 2))[0])
    if options.get("method", "noteworthy") != "noteworthy":
        given = options["method"]
        methods = [given] if is_numeric(given) else as_items(given)
    names = as_strings(options["labels"]) if "labels" in options else names
    picked: list[int] = []
    for method in methods if count else ():
        if is_numeric(method) and length(method) != len(x):
            picked += (as_integers(method) - 1).tolist()
        else:
            picked += (-_extremeness(method, x, y)).argsort(kind="stable")[:count].tolist()
    if not (places := np.array(list(dict.fromkeys(picked)), dtype=np.intp)).size:
        return None
    sides = np.where(x[places] < (x.min() + x.max()) / 2, 4, 2)
    texts = as_strings(from_array(places + 1 if names is None else names[places]))
    if options.get("location") is not None and as_strings(options["location"])[0] == "ab":
        sides = np.where(y[places] < (y.min() + y.max()) / 2, 3, 1)
    looks = {name: options[name] for name in ("cex", "col") if name in options}
    r.call("text", x[places], y[places], texts, pos=sides, xpd=True, **looks)
    return integers(places + 1, None if names is None else texts)


def shown_if_any(places: Value) -> Value | Invisible:
    """The places of labelled points, without names that only repeat them."""
    if isinstance(places, Integer) and np.array_equal(
        as_strings(places), as_strings(places.attr("names"))
    ):
        return places.replace_attrs(None)
    return Invisible(None) if places is None else places


@builtin(
    'showLabels(x, y, labels = NULL, method = "identify", n = length(x), cex = 1,'
    ' col = "black", location = "lr", ...)'
)
def show_labels(
    r: Evaluator,
    x: Doubles,
    y: Doubles,
    labels: Value,
    method: Value,
    n: Value,
    cex: Value,
    col: Value,
    location: Value,
) -> Any:
    """Label the `n` most extreme points of a plot, by the method "x", "y", "r" or "mahal"."""
    options = named_list({"n": n, "method": method, "cex": cex, "col": col, "location": location})
    return shown_if_any(
        label_points(r, x, y, None if labels is None else as_strings(labels), options, [])
    )


@contextmanager
def panels(r: Evaluator, count: int, layout: Value, title: Value) -> Iterator[None]:
    """Pages of up to nine plots, under one title."""
    if count <= 1 and layout is None:
        yield
        return
    columns = math.ceil(math.sqrt(min(count, 9))) - (count in (5, 6))
    shape = [math.ceil(min(count, 9) / columns), columns] if layout is None else layout
    before = r.call("par", mfrow=shape, oma=[0, 0, 1.5, 0], mar=[5.1, 4.1, 1.1, 2.1])
    try:
        yield
        r.call("mtext", title, side=3, outer=True, cex=1.2)
    finally:
        r.call("par", before)


def fitted_line(r: Evaluator, x: Array, y: Array, is_robust: bool) -> Array:
    """The intercept and slope by least squares, or by Huber's M-estimate."""
    return _coefficients(r, np.column_stack((np.ones(len(x)), x)), y, is_robust)


def _coefficients(r: Evaluator, design: Array, y: Array, is_robust: bool) -> Array:
    if not is_robust:
        return regress(design, y)[0].coefficients[:, 0]
    return as_doubles(r.call(exported(r, "MASS", "rlm"), design, y)["coefficients"])
