"""Scatter plots with fitted lines, and box plots that name their outliers."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.formula.frame import model_frame
from rlite.formula.matrices import as_columns, axis_names
from rlite.library.api import (
    Dots,
    Evaluator,
    Lazy,
    Missing,
    Promise,
    Quoted,
    RError,
    Strings,
    Value,
    generic,
    method,
    not_supported,
)
from rlite.library.car.drawing import (
    PALETTE,
    Axes,
    draw_fit,
    label_points,
    leverages,
    looks_at,
    options_of,
    scatter,
    shown_if_any,
)
from rlite.library.car.smoothers import draw_smooth
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.samples import used_factor
from rlite.runtime.attributes import dim_of, is_numeric, names_of, with_names
from rlite.runtime.build import doubles, from_array, string_array
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.factors import factor_codes, levels_of
from rlite.runtime.frames import is_frame, row_count, row_names
from rlite.runtime.values import Array, Integer, RList, length

_MOST_NAMED = 10  # outliers at each end of a box

generic(__name__, "scatterplot(x, ...)", aliases=("sp",))
generic(__name__, "Boxplot(y, ...)")


def grouped_frame(
    r: Evaluator, formula: Call, data: Value, subset: Value
) -> tuple[RList, Promise | None]:
    """The frame of a formula that may end in `| group`, and the groups."""
    right = formula.args[-1]
    if not isinstance(right, Call) or right.head != "|":
        return model_frame(r, formula, data, subset), None
    plain = Call(formula.function, (*formula.args[:-1], right.args[0]), None, formula.attrs)
    frame = model_frame(r, plain, data, subset, extras={"groups": right.args[1]})
    return r.call("[", frame, -len(frame)), Promise.of(frame.data[-1], right.args[1])


def group_codes(groups: Value, count: int) -> tuple[Array, list[str]]:
    if groups is None:
        return np.zeros(count, dtype=np.intp), []
    if len(factor := used_factor(groups)) != count:
        raise RError("'groups' must have one value for each point")
    return factor_codes(factor), levels_of(factor).tolist()


class Layers(NamedTuple):
    """What is drawn for each group. The last three are TRUE, FALSE or a list of options."""

    colours: Array
    pch: Value
    cex: Value  # NULL for no points
    line: Value
    smooth: Value
    ellipse: Value

    def symbols(self, r: Evaluator, count: int) -> Value:
        return r.call("seq_len", count) if self.pch is None else r.call("rep_len", self.pch, count)

    def draw(self, r: Evaluator, x: Array, y: Array, codes: Array) -> None:
        symbols = self.symbols(r, count := int(codes.max(initial=0)) + 1)
        for code in range(count):
            kept, colour = (
                (codes == code) & np.isfinite(x + y),
                self.colours[code % len(self.colours)],
            )
            if self.cex is not None:
                r.call(
                    "points",
                    x[kept],
                    y[kept],
                    col=colour,
                    pch=r.call("[", symbols, code + 1),
                    cex=self.cex,
                )
            self._fit(r, x[kept], y[kept], code, colour)
            draw_smooth(r, x[kept], y[kept], self.smooth, count == 1, col=colour, lty=2)
            if self.ellipse is not False and np.count_nonzero(kept) > 2:
                levels = options_of(self.ellipse).get("levels", [0.5, 0.95])
                looks = {"plot_points": False, "add": True, "col": colour}
                r.call("dataEllipse", x[kept], y[kept], levels=levels, **looks)

    def _fit(self, r: Evaluator, x: Array, y: Array, code: int, colour: str) -> None:
        options = options_of(self.line)
        if (fitter := getattr(options.get("method"), "name", None)) not in (
            "lm",
            "rlm",
        ) and "method" in options:
            raise not_supported("a regression line by a method other than lm or rlm")
        given = {name: each for name, each in options.items() if name in ("col", "lty", "lwd")}
        looks = looks_at(r, given, code)
        if self.line is not False:
            draw_fit(r, x, y, 1, fitter == "rlm", **{"col": colour, **looks})


def colours_of(col: Array | Missing) -> Array:
    return string_array(PALETTE[1:]) if isinstance(col, Missing) or not len(col) else col


def _margin_box(r: Evaluator, values: Array, side: str) -> None:
    """A box plot along the outer edge of the lower or the left margin."""
    across = "grconvertY" if side == "x" else "grconvertX"
    edge = as_doubles(r.call(across, 0, "nfc", "lines"))
    low, middle, high = as_doubles(r.call(across, edge + np.array([0.25, 0.6, 0.95]), "lines"))
    is_log = Axes(r).are_logs[side == "y"]
    box = r.call("boxplot.stats", np.log(values) if is_log else values)
    ends, outliers = (
        (np.exp if is_log else np.array)(as_doubles(box[k])) for k in ("stats", "out")
    )

    def draw(how: str, *pairs: tuple[Any, Any], **looks: Any) -> None:
        r.call(
            how,
            *(v for pair in pairs for v in pair[:: 1 if side == "x" else -1]),
            xpd=True,
            **looks,
        )

    draw("segments", (ends[[0, 3]], middle), (ends[[1, 4]], middle))
    draw("rect", (ends[1:3], low), (ends[2:4], high))
    draw("points", (outliers, np.full(len(outliers), middle)), cex=0.7)


def _draw_legend(r: Evaluator, legend: Value, title: str, key: dict[str, Any]) -> None:
    """Above the plot, unless its options say where."""
    options = options_of(legend)
    looks: dict[str, Any] = {
        name: options[name] for name in ("title", "cex", "inset") if name in options
    }
    looks = {"title": title, **key, **looks}
    if "coords" in options:
        r.call("legend", options["coords"], ncol=options.get("columns", 1), **looks)
        return
    corner = r.call("grconvertX", 0, "npc"), r.call("grconvertY", 1.02, "npc")
    columns = options.get("columns", min(len(key["legend"]), 6))
    r.call("legend", *corner, yjust=0, ncol=columns, xpd=True, **looks)


def _jittered(r: Evaluator, values: Array, amount: Value) -> Array:
    return as_doubles(r.call("jitter", values, amount)) if as_doubles(amount).any() else values


@method(
    'scatterplot.default(x, y, boxplots = "xy", regLine = TRUE, legend = TRUE, id = FALSE,'
    " ellipse = FALSE, grid = TRUE, smooth = TRUE, groups = NULL, col = carPalette()[-1],"
    " pch = NULL, cex = 1, jitter = list(), ..., by.groups = TRUE, reset.par = TRUE)",
    ignore=("reset.par",),
)
def scatterplot(
    r: Evaluator,
    x: Lazy,
    y: Lazy,
    boxplots: Value,
    regline: Value,
    legend: Value,
    id: Value,
    ellipse: Value,
    grid: bool,
    smooth: Value,
    groups: Lazy,
    col: Strings | Missing,
    pch: Value,
    cex: Value,
    jitter: RList,
    by_groups: bool,
    dots: Dots,
) -> Any:
    """A scatter plot with a least-squares line and a smooth, for each group if there are any."""
    dots = with_defaults(dots, xlab=x.text, ylab=y.text)
    if not is_numeric(x.force()):
        return shown_if_any(
            r.call(
                "Boxplot",
                with_names(y.force(), as_strings(from_array(np.arange(length(y.force())) + 1))),
                x.force(),
                dots,
            )
        )
    xs, ys = as_doubles(x.force()), as_doubles(y.force())
    if len(xs) != len(ys):
        raise RError("'x' and 'y' lengths differ")
    (codes, levels), kept = group_codes(groups.force(), len(xs)), np.isfinite(xs + ys)
    sides = "" if levels and by_groups else "".join(as_strings(boxplots))
    scatter(
        r, xs, ys, dots, grid, type="n", mgp=[2.1, 0.7, 0] if {"x", "y"} & {*sides} else [3, 1, 0]
    )
    layers = Layers(colours_of(col), pch, cex, regline, smooth, ellipse)
    layers._replace(cex=None).draw(r, xs, ys, codes if by_groups else 0 * codes)
    shaken = _jittered(r, xs, jitter["x"]), _jittered(r, ys, jitter["y"])
    layers._replace(line=False, smooth=False, ellipse=False).draw(r, *shaken, codes)
    if levels and legend is not False:
        key = {"legend": levels, "col": layers.colours, "pch": layers.symbols(r, len(levels))}
        _draw_legend(r, legend, groups.text, key)
    for side, values in (("x", xs), ("y", ys)):
        if side in sides and kept.any():
            _margin_box(r, values[kept], side)
    names = names_of(y.force())
    logs = "".join(as_strings(dots.get("log")))
    drawn = [np.log(v[kept]) if axis in logs else v[kept] for axis, v in (("x", xs), ("y", ys))]
    picked = []
    for code in range(codes.max(initial=0) + 1 if id is not False else 0):
        own, rows = codes[kept] == code, (kept & (codes == code)).nonzero()[0]
        distances = [doubles(leverages(drawn[0][own], drawn[1][own]))]
        found = label_points(
            r, xs[rows], ys[rows], None if names is None else names[rows], id, distances
        )
        if found is not None:  # as in R, a place counts within its group
            places = found.data if levels else rows[found.data - 1].astype(np.int32) + 1
            picked.append(Integer(places, found.attrs))
    return shown_if_any(r.call("sort", r.call("c", *picked)))


@method("scatterplot.formula(formula, data, subset, ...)")
def scatterplot_formula(
    r: Evaluator, formula: Call, data: Value | Missing, subset: Quoted | None, dots: Dots
) -> Any:
    """The scatter plot of `y ~ x`, or of `y ~ x | group`."""
    frame, groups = grouped_frame(r, formula, data, subset)
    if len(frame) != 2:
        raise RError("incorrect scatterplot formula")
    (ylab, y), (xlab, x) = frame.items()
    settings = with_defaults(dots, xlab=xlab, ylab=ylab, groups=groups)
    return shown_if_any(r.call("scatterplot", x, with_names(y, row_names(frame)), settings))


@method("Boxplot.default(y, g = NULL, id = TRUE, ...)")
def named_boxplot(r: Evaluator, y: Lazy, g: Lazy, id: Value, dots: Dots) -> Any:
    """Box plots that label their outliers, and give those labels."""
    table = r.call("as.matrix", y.force()) if is_frame(y.force()) else y.force()
    values = as_doubles(table)
    codes, levels = group_codes(g.force(), len(values))
    if len(dim := dim_of(table) or ()) == 2 and g.force() is None:  # a box for each column
        codes, levels = (
            np.arange(dim[1]).repeat(dim[0]),
            as_strings(r.call("colnames", table, do_NULL=False)).tolist(),
        )
    names = (
        as_strings(id["labels"])
        if isinstance(id, RList) and "labels" in id
        else axis_names(table, 0)
    )
    boxes = [(codes == code).nonzero()[0] for code in range(max(len(levels), 1))]
    titles = with_defaults(
        dots, ylab=y.text, **({"xlab": g.text, "names": levels} if levels else {})
    )
    whiskers = as_columns(
        r.call("boxplot", RList([doubles(values[rows]) for rows in boxes]), titles)["stats"]
    )
    picked = []
    most = as_integers(id["n"]).item(0) if isinstance(id, RList) and "n" in id else _MOST_NAMED
    for place, rows in enumerate(boxes if id is not False else ()):
        for sign, edge in ((-1, whiskers[0, place]), (1, whiskers[-1, place])):
            beyond = rows[sign * values[rows] > sign * edge]
            if len(beyond) > most:
                beyond = beyond[(-sign * values[beyond]).argsort(kind="stable")[:most]]
            if len(beyond):
                picked.append(
                    beyond % row_count(table) + 1 if names is None else names[beyond % len(names)]
                )
                r.call("text", place + 1, values[beyond], picked[-1], pos=4)
    return shown_if_any(from_array(np.concatenate(picked)) if picked else None)


@method("Boxplot.formula(formula, data = NULL, subset, ...)")
def boxplot_formula(
    r: Evaluator, formula: Call, data: Value, subset: Quoted | None, dots: Dots
) -> Any:
    """Box plots of `y ~ group`, or of `~ y`, that label their outliers by row name."""
    frame = model_frame(r, formula, data, subset)
    (ylab, y), *factors = frame.items()
    groups = r.call("interaction", *(factor for _, factor in factors)) if factors else None
    titles = with_defaults(dots, ylab=ylab, xlab=":".join(name for name, _ in factors))
    return shown_if_any(r.call("Boxplot", with_names(y, row_names(frame)), groups, titles))
