"""Box plots."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Invisible,
    Lazy,
    LazyDots,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.graphics.arguments import coordinates, finite_range, given_or, number, numbers
from rlite.library.graphics.grouped import group_names, samples_by_formula
from rlite.library.graphics.margins import suited_axis
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.passing import with_defaults
from rlite.library.graphics.styles import graphical_only
from rlite.library.grDevices.coordinates import matrix_of
from rlite.library.grDevices.summaries import boxplot_stats
from rlite.runtime.attributes import attr, inherits, is_object
from rlite.runtime.build import boxed, doubles, matrix, named_list
from rlite.runtime.combine import combine
from rlite.runtime.environment import expression_of, force
from rlite.runtime.subset import take
from rlite.runtime.values import NA, Array, RList, length

generic(__name__, "boxplot(x, ...)")


def _bare(sample: Value) -> Value:
    return boxed(sample).with_attrs({"class": None}) if is_object(sample) else sample


def _box_numbers(r: Evaluator, groups: RList, reach: float, names: Any) -> RList:
    if not len(groups):
        raise RError("invalid first argument")
    boxes = [boxplot_stats(r, _bare(group), reach, True, True) for group in groups]
    stats = matrix(np.column_stack([box["stats"].data for box in boxes]))
    out = combine([doubles([]), *(box["out"] for box in boxes)])
    if all(inherits(group, "Date") or inherits(group, "POSIXct") for group in groups):
        stats = stats.with_attrs({"class": attr(groups.data[0], "class")})
    counts = [length(box["out"]) for box in boxes]
    return named_list(
        {
            "stats": stats,
            "n": [float(box["n"]) for box in boxes],
            "conf": np.column_stack([box["conf"] for box in boxes]),
            "out": out,
            "group": np.repeat(np.arange(1.0, len(boxes) + 1), counts),
            "names": group_names(groups) if names is MISSING else names,
        }
    )


@method(
    "boxplot.default(x, ..., range = 1.5, width = NULL, varwidth = FALSE, notch = FALSE,"
    ' outline = TRUE, names, plot = TRUE, border = NULL, col = "lightgray", log = "",'
    " pars = list(boxwex = 0.8, staplewex = 0.5, outwex = 0.5), ann = !add, horizontal = FALSE,"
    " add = FALSE, at = NULL)"
)
def boxplot_default(
    r: Evaluator, x: Value | Missing, dots: LazyDots, range: float, width: Value, varwidth: Value,
    notch: Value, outline: Value, names: Value | Missing, plot: bool, border: Value, col: Value,
    log: Value, pars: RList, ann: Value, horizontal: Value, add: Value, at: Value,
) -> Any:  # fmt: skip
    """Draw the median, the hinges, whiskers and outlying points of each sample."""
    items = [(name, each) for name, each in dots.items() if expression_of(each) is not MISSING]
    samples = [x] * (x is not MISSING) + [force(each) for name, each in items if not name]
    groups = x if isinstance(x, RList) else RList(samples)
    boxes = _box_numbers(r, groups, range, names)
    if not plot:
        return boxes
    named = Dots([each for name, each in items if name], tuple(n for n, _ in items if n) or None)
    pars = named_list({"boxfill": col} | dict(pars.items()))
    shape = {"width": width, "varwidth": varwidth, "notch": notch, "outline": outline, "at": at}
    frame = {"log": log, "ann": ann, "horizontal": horizontal, "add": add}
    r.call("bxp", boxes, with_defaults(named, border=border, pars=pars, **shape, **frame))
    return Invisible(boxes)


@method("boxplot.matrix(x, use.cols = TRUE, ...)", visible=False)
def boxplot_matrix(r: Evaluator, x: Value, use_cols: bool, dots: LazyDots) -> Any:
    """Draw a box for each column of a matrix, or for each row."""
    table = matrix_of(r, x)
    groups = RList([r.call("c", line) for line in (table.T if use_cols else table)])
    names = r.call("colnames" if use_cols else "rownames", x)
    return r.call("boxplot.default", groups.with_attrs({"names": names}), dots)


@method(
    "boxplot.formula(formula, data = NULL, ..., subset, na.action, xlab, ylab, add = FALSE,"
    ' ann = !add, horizontal = FALSE, drop = FALSE, sep = ".", lex.order = FALSE)',
    visible=None,
)
def boxplot_formula(
    r: Evaluator, formula: Value, data: Lazy, dots: LazyDots, subset: Quoted | None,
    na_action: Value | Missing, xlab: Value | Missing, ylab: Value | Missing, add: bool, ann: bool,
    horizontal: bool, drop: bool, sep: str, lex_order: bool,
) -> Any:  # fmt: skip
    """Draw a box of the response for each group that the right-hand side makes."""
    splitting = {"drop": drop, "sep": sep, "lex_order": lex_order}
    groups, *titles = samples_by_formula(r, formula, data, subset, na_action, **splitting)
    up, across = titles[::-1] if horizontal else titles
    texts = {"xlab": across if xlab is MISSING else xlab, "ylab": up if ylab is MISSING else ylab}
    return r.call("boxplot.default", groups, dots, add=add, ann=ann, horizontal=horizontal, **texts)


class _Boxes:
    """Draws the parts of all the boxes; `at` is along the axis of the groups."""

    def __init__(self, painter: Painter, pars: dict[str, Any], at: Array, horizontal: bool) -> None:
        self.painter, self.pars, self.at, self.horizontal = painter, pars, at, horizontal

    def looks(self, part: str, *names: str, **defaults: Any) -> dict[str, Any]:
        """A part's settings, such as `whisklty`, or else those for the whole plot."""
        shared = self.pars | {"col": self.pars["border"]} | defaults
        return {name: given_or(self.pars.get(part + name), shared.get(name)) for name in names}

    def place(self, offsets: Any, values: Any, at: Any = None) -> tuple[Any, Any]:
        at = self.at if at is None else at
        is_log = self.painter.canvas.is_log(self.horizontal)
        along = at * np.exp(offsets) if is_log else at + offsets
        return (values, along) if self.horizontal else (along, values)

    def crossbars(self, part: str, half: Array, values: Array, **defaults: Any) -> None:
        painter = self.painter.using(lend="butt") if part == "med" else self.painter
        looks = self.looks(part, "col", "lty", "lwd", **defaults)
        painter.segments(*self.place(-half, values), *self.place(half, values), **looks)

    def outlines(self, offsets: Array, values: Array, **looks: Any) -> None:
        """One column for each box."""
        gap = np.full((1, len(self.at)), np.nan)
        x, y = self.place(np.vstack([offsets, gap]), np.vstack([values, gap]))
        known = np.isfinite(values).all(axis=0)
        self.painter.polygon(x[:, known], y[:, known], **self.picked(looks, np.flatnonzero(known)))

    def picked(self, looks: dict[str, Any], boxes: Array) -> dict[str, Any]:
        """The elements, for these boxes, of settings that are recycled along all of them."""
        return {
            name: take(value, boxes % length(value)) if length(value) > 1 else value
            for name, value in looks.items()
        }

    def symbols(self, part: str, groups: Array, values: Array, **defaults: Any) -> None:
        looks = self.picked(self.looks(part, "pch", "cex", "col", "bg", "lwd", **defaults), groups)
        self.painter.xy(*self.place(0, values, self.at[groups]), **looks)

    def outlier_bars(self, groups: Array, half: Array, values: Array) -> None:
        looks, at = self.picked(self.looks("out", "col", "lty", "lwd"), groups), self.at[groups]
        ends = *self.place(-half, values, at), *self.place(half, values, at)
        self.painter.segments(*ends, **looks)


def _draw_boxes(boxes: _Boxes, z: RList, stats: Array, half: Array, notch: float | None) -> None:
    low, lower, median, upper, high = stats
    if notch is None:
        offsets, values = np.outer([-1, 1, 1, -1], half), np.array([lower, lower, upper, upper])
    else:
        start, end = coordinates(z["conf"]).reshape(-1, 2).T
        if ((start < lower) | (end > upper)).any():
            warn("some notches went outside hinges ('box'): maybe set notch=FALSE")
        side = np.outer([1, 1, notch, 1, 1], half)
        values = np.array([lower, start, median, end, upper, upper, end, median, start, lower])
        offsets = np.vstack([side, -side])
    boxes.outlines(offsets, values, col=boxes.pars.get("boxfill"), lty="blank")
    thick = 3 * np.array(numbers(boxes.pars.get("lwd"), boxes.painter.style["lwd"]))
    boxes.crossbars("med", half * given_or(notch, 1), median, lwd=thick)
    if boxes.pars.get("medpch") is not None:
        boxes.symbols("med", np.arange(len(half)), median)
    dashed = boxes.looks("whisk", "col", "lty", "lwd", lty=boxes.pars.get("lty", "dashed"))
    for tip, hinge in ((low, lower), (high, upper)):
        boxes.painter.segments(*boxes.place(0, tip), *boxes.place(0, hinge), **dashed)
        boxes.crossbars("staple", half * number(boxes.pars.get("staplewex"), 0.5), tip)
    edge = boxes.looks("box", "col", "lty", "lwd")
    boxes.outlines(offsets, values, border=edge.pop("col"), **edge)


def _box_widths(z: RList, at: Array, width: Value, varwidth: bool, scale: Value) -> Array:
    if width is not None:
        shares = coordinates(width)
        if len(shares) != len(at) or not (shares > 0).all():
            raise RError("invalid boxplot widths")
    else:
        shares = np.sqrt(coordinates(z["n"])) if varwidth else np.ones(len(at))
    is_lone = len(at) == 1 and width is None and not varwidth
    gaps = np.sort(np.diff(np.sort(at))) if len(at) > 1 else np.ones(1)
    spacing = float(np.interp(0.1 * (len(gaps) - 1), np.arange(len(gaps)), gaps))  # a low quantile
    scales = np.resize(numbers(scale, 0.8 * spacing), len(at))
    return np.multiply(scales, 0.5 if is_lone else shares / shares.max())


@builtin(
    "bxp(z, notch = FALSE, width = NULL, varwidth = FALSE, outline = TRUE, notch.frac = 0.5,"
    ' log = "", border = NULL, pars = NULL, frame.plot = axes, horizontal = FALSE, ann = TRUE,'
    " add = FALSE, at = NULL, show.names = NULL, ...)",
    visible=False,
)
def bxp(
    r: Evaluator, z: RList, notch: bool, width: Value, varwidth: bool, outline: bool,
    notch_frac: float, log: str, border: Value, pars: RList, frame_plot: bool | Missing,
    horizontal: bool, ann: bool, add: bool, at: Value, show_names: bool | None, dots: Dots,
) -> Array:  # fmt: skip
    """Draw box plots from the numbers that `boxplot` returns."""
    settings = dict(pars.items()) | {name: value for name, value in dots.items() if name}
    painter = Painter(r, graphical_only(Dots(list(settings.values()), tuple(settings) or None)))
    stats, out = coordinates(z["stats"]).reshape(-1, 5).T, coordinates(z["out"])
    count = stats.shape[1]
    places = np.arange(1, count + 1) if at is None else coordinates(at)
    if len(places) != count:
        raise RError(f"'at' must have same length as 'z$n', i.e. {count}")
    if not add:
        shown = [
            stats.ravel(),
            out[: len(out) * outline],
            coordinates(z["conf"] if notch else None),
        ]
        values = given_or(settings.get("ylim"), finite_range(np.concatenate(shown)))
        groups = given_or(settings.get("xlim"), (places.min() - 0.5, places.max() + 0.5))
        painter.start(*((values, groups) if horizontal else (groups, values)), log, asp=NA)
    boxes = _Boxes(painter, settings | {"border": border}, places, horizontal)
    half = _box_widths(z, places, width, varwidth, settings.get("boxwex")) / 2
    _draw_boxes(boxes, z, stats, half, notch_frac if notch else None)
    if outline and len(out):
        cex = settings.get("cex", painter.style["cex"])
        owners = coordinates(z["group"]).astype(int) - 1
        boxes.symbols("out", owners, out, cex=cex)
        if settings.get("outlty") is not None:
            boxes.outlier_bars(owners, half[owners] * number(settings.get("outwex"), 0.5), out)
    has_axes = bool(number(settings.get("axes"), 1))
    if has_axes and given_or(show_names, count > 1):
        painter.axis(1 + horizontal, places, z["names"])
    if has_axes:
        suited_axis(painter, 2 - horizontal, z["stats"])
    if ann:
        painter.title()
    if has_axes if frame_plot is MISSING else frame_plot:
        painter.box()
    return places
