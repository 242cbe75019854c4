"""The diagnostic plots of linear and generalized linear models."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlite.estimation.descriptive import quantiles
from rlite.estimation.distributions import qnorm
from rlite.estimation.sorting import stable_order
from rlite.formula.frame import data_class
from rlite.library.api import (
    MISSING,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    LazyDots,
    Missing,
    RError,
    Value,
    method,
    option,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.influence import Influence
from rlite.runtime.attributes import inherits
from rlite.runtime.code import Call, Function
from rlite.runtime.coerce import as_doubles, as_items, as_vector
from rlite.runtime.deferred import integer_range
from rlite.runtime.factors import as_factor, factor_codes, levels_of
from rlite.runtime.language import list_arguments
from rlite.runtime.subset import take
from rlite.runtime.values import Array, Expression, RList, Vector, length
from rlite.syntax.deparse import deparse
from rlite.syntax.parser import parse_one

_LONGEST_CALL = 75  # letters, under a panel


def _maths(code: str) -> Expression:
    return Expression([parse_one(code)])


_CAPTIONS = (
    "Residuals vs Fitted", "Q-Q Residuals", "Scale-Location", "Cook's distance",
    "Residuals vs Leverage", _maths('"Cook\'s dist vs Leverage* " * h[ii]/(1 - h[ii])'),
)  # fmt: skip


def _short_call(call: Value) -> str:
    """The function and formula of a fit's call."""
    if not isinstance(call, Call):
        return ""
    formula = dict(call.items()).get("formula")
    lines = deparse(call if formula is None else Call(call.function, (formula,)), 80)
    is_whole = len(lines) == 1 and len(lines[0]) <= _LONGEST_CALL
    return lines[0] if is_whole else lines[0][:_LONGEST_CALL] + " ..."


def _finite_range(values: Array, widen: float = 0) -> list[float]:
    """The range of the finite values; a perfect fit has none, and gets an empty panel."""
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (-1.0, 1.0)
    return [low - widen * (high - low), high + widen * (high - low)]


@dataclass
class Panels:
    """Draws the six panels for one fit."""

    r: Evaluator
    cases: Influence
    dots: Dots
    draw: Callable[[Array, Array], object]  # the points of a scatter, and any smooth
    labels: Vector
    label_count: int
    label_options: tuple[float, Array]  # size, and sides for the left and right halves
    cook_levels: Array
    cook_look: dict[str, Value]
    qqline: bool
    widen: float
    legend: Dots | None  # changes to that of the contours; None for no legend
    caption: Value = None

    @cached_property
    def hat(self) -> Array:
        return self.cases.hat[:, 0]

    @cached_property
    def predicted(self) -> Array:
        fit = self.cases.fit
        values = as_doubles(fit["linear.predictors" if fit.is_glm else "fitted.values"])
        weights = fit["prior.weights" if fit.is_glm else "weights"]
        return values if weights is None else values[as_doubles(weights) != 0]

    def standardized(self, residuals: Array) -> Array:
        values = residuals[:, 0] / (self.cases.scale * np.sqrt(1 - self.hat))
        if (is_one := self.hat >= 1).any():
            listed = ", ".join(map(str, np.flatnonzero(is_one) + 1))
            self.r.warn(f"not plotting observations with leverage one:\n  {listed}", None)
        return np.where(is_one, np.nan, values)

    @cached_property
    def pearson(self) -> Array:
        return self.standardized(self.cases.pearson)

    @cached_property
    def cook(self) -> Array:
        return self.cases.cook(self.cases.pearson, self.cases.scale)[:, 0]

    def _wording(self, linear: str, generalized: str) -> str:
        return generalized if self.cases.fit.is_glm else linear

    def _start(self, x: Array, y: Array, **defaults: Any) -> None:
        self.r.call("plot", x, y, with_defaults(self.dots, **{"type": "n", **defaults}))

    def _rule(self, **where: Any) -> None:
        self.r.call("abline", lty=3, col="gray", **where)

    def _name_largest(self, x: Array, y: Array, sizes: Array, above: bool = False) -> None:
        chosen = stable_order(-np.fmax(sizes, -1))[: self.label_count]
        if len(chosen):
            size, sides = self.label_options
            middle = as_doubles(self.r.call("par", "usr"))[:2].mean()
            pos = 3 if above else np.resize(sides, 2)[(x[chosen] > middle).astype(int)]
            labels = take(self.labels, chosen % len(self.labels))
            options = {"cex": size, "xpd": True, "pos": pos, "offset": 0.25}
            self.r.call("text", x[chosen], y[chosen], labels, **options)

    def residuals_against_fit(self) -> None:
        fit, x = self.cases.fit, self.predicted
        y = self.cases.pearson[:, 0]
        if not fit.is_glm and fit.weights is not None:
            y = fit.residuals[fit.weights != 0]
        xlab = self._wording("Fitted values", "Predicted values")
        ylab = self._wording("Residuals", "Pearson Residuals")
        self._start(x, y, xlab=xlab, ylab=ylab, ylim=_finite_range(y, self.widen))
        self.draw(x, y)
        self._name_largest(x, y, abs(y))
        self._rule(h=0)

    def quantiles(self) -> None:
        is_half = self.cases.fit.is_glm
        y = abs(self.standardized(self.cases.residuals)) if is_half else self.pearson
        known = np.flatnonzero(~np.isnan(y))
        shares = np.append(as_doubles(self.r.call("ppoints", len(known))), (0.25, 0.75))
        scores, x = qnorm((1 + shares) / 2 if is_half else shares), np.full(len(y), np.nan)
        x[known[stable_order(y[known])]] = scores[:-2]
        low, high = _finite_range(y)
        titles = {"xlab": "Theoretical Quantiles"}
        titles["ylab"] = self._wording("Standardized residuals", "|Std. Deviance resid.|")
        limits = {
            "xlim": _finite_range(x),
            "ylim": [0 if is_half else low, high + 0.075 * (high - low)],
        }
        self._start(x, y, type="p", **titles, **limits)
        if self.qqline and len(known):
            quartiles = np.asarray(quantiles(y[known].astype(np.float64), (0.25, 0.75)))
            slope = np.diff(quartiles)[0] / np.diff(scores[-2:])[0]
            self.r.call("abline", quartiles[0] - slope * scores[-2], slope, lty=3, col="gray50")
        self._name_largest(x, y, abs(y))

    def spread_against_fit(self) -> None:
        x, y = self.predicted, np.sqrt(abs(self.pearson))
        name = self._wording("Standardized residuals", "Std. Pearson resid.")
        xlab = self._wording("Fitted values", "Predicted values")
        ylab = _maths(f'sqrt(abs("{name}"))')
        self._start(x, y, xlab=xlab, ylab=ylab, ylim=[0, _finite_range(y)[1]])
        self.draw(x, y)
        self._name_largest(x, y, y)

    def distances(self) -> None:
        x, y = np.arange(1.0, len(self.cook) + 1), self.cook
        ylim = [0, _finite_range(y)[1] * 1.075]
        self._start(x, y, type="h", xlab="Obs. number", ylab="Cook's distance", ylim=ylim)
        self._name_largest(x, y, y, above=True)

    def _against_levels(self, y: Array, ylim: list[float], ylab: str) -> bool:
        """With constant leverage, the combinations of factor levels take its place."""
        fit = self.cases.fit
        columns = fit.frame.items()[1 : len(fit.terms.names)]
        kinds = ("factor", "ordered", "character")
        factors = [(name, as_factor(each)) for name, each in columns if data_class(each) in kinds]
        if not factors:
            self.r.message(
                f"hat values (leverages) are all = {self.hat.mean():.7g}\n"
                " and there are no factor predictors; no plot no. 5"
            )
            self.r.call("plot.new")
            return False
        counts = [len(levels_of(factor)) for _, factor in factors]
        x = np.ravel_multi_index([factor_codes(factor) for _, factor in factors], counts) * 1.0
        total, stride = np.prod(counts), np.prod(counts[1:])
        titles = {"xlab": "Factor Level Combinations", "ylab": ylab}
        self._start(x, y, xlim=[-0.5, total - 0.5], ylim=ylim, xaxt="n", **titles)
        starts = np.arange(counts[0]) * stride
        self.r.call("axis", 1, at=starts + (stride - 1) / 2, labels=levels_of(factors[0][1]))
        self.r.call("mtext", f"{factors[0][0]} :", side=1, line=0.25, adj=-0.05)
        self.r.call("abline", v=starts[1:] - 0.5, col="gray", lty="F4")
        self.draw(x, y)
        self._rule(h=0)
        self._name_largest(x, y, self.cook)
        self.caption = "Constant Leverage:\n Residuals vs Factor Levels"
        return True

    def _cook_contours(self) -> None:
        rank, right = self.cases.fit.rank, as_doubles(self.r.call("par", "usr"))[1]
        grid = np.linspace(min(self.hat.min(), self.hat.max() / 100), min(right, 0.99), 101)
        heights = np.sqrt(np.outer(self.cook_levels, rank * (1 - grid) / grid))
        for curve in (*heights, *-heights):
            self.r.call("lines", grid, curve, **self.cook_look)
        colour, size = self.cook_look["col"], self.label_options[0]
        key: dict[str, Any] = {
            "legend": "Cook's distance",
            "text_col": colour,
            "bty": "n",
            "x_intersp": 0.25,
        }
        if self.legend is not None:
            key |= {"x": "bottomleft", "y_intersp": 0.125, **self.cook_look}
            self.r.call("legend", with_defaults(self.legend, **key))
        at, names = np.append(-heights[:, -1], heights[:, -1]), np.tile(self.cook_levels, 2)
        look = {"mgp": [0.25, 0.25, 0], "las": 2, "tck": 0, "cex_axis": size, "col_axis": colour}
        self.r.call("axis", 4, at=at, labels=[f"{level:g}" for level in names], **look)

    def residuals_against_leverage(self) -> bool:
        y, ylab = self.pearson, self._wording("Standardized residuals", "Std. Pearson resid.")
        ylim = _finite_range(y, self.widen)
        if np.ptp(self.hat) <= 1e-10 * self.hat.mean():
            return self._against_levels(y, ylim, ylab)
        x = np.where(self.hat < 1, self.hat, np.nan)
        self._start(x, y, xlim=[0, _finite_range(x)[1]], ylim=ylim, xlab="Leverage", ylab=ylab)
        self.draw(x, y)
        self._rule(h=0, v=0)
        if len(self.cook_levels):
            self._cook_contours()
        self._name_largest(x, y, self.cook)
        return True

    def distances_against_leverage(self) -> None:
        x, y = np.where(self.hat < 1, self.hat / (1 - self.hat), np.nan), self.cook
        limits = {"xlim": [0, _finite_range(x)[1]], "ylim": [0, _finite_range(y)[1] * 1.025]}
        titles = {"xlab": _maths('"Leverage  " * h[ii]'), "ylab": "Cook's distance"}
        self._start(x, y, xaxt="n", **titles, **limits)
        self.draw(x, y)
        ticks = as_doubles(self.r.call("pretty", self.hat))
        self.r.call("axis", 1, at=ticks / (1 - ticks), labels=[f"{tick:g}" for tick in ticks])
        _, right, _, top = as_doubles(self.r.call("par", "usr"))
        rank = self.cases.fit.rank
        for size in as_doubles(self.r.call("pretty", np.sqrt(rank * y / x), 5)):
            slope = size**2 / rank  # the contour of a standardized residual of this size
            end = min(right, top / slope) * 0.95 if slope else right * 0.95
            self.r.call("lines", [0, end], [0, slope * end], **self.cook_look)
            self.r.call("text", end, slope * end, f"{size:g}", pos=3, offset=0.1, xpd=True)
        self._name_largest(x, y, y)

    def panel(self, number: int) -> bool:
        """Draw a panel, if it can be drawn."""
        panels: tuple[Callable[[], bool | None], ...] = (
            self.residuals_against_fit,
            self.quantiles,
            self.spread_against_fit,
            self.distances,
            self.residuals_against_leverage,
            self.distances_against_leverage,
        )
        return panels[number - 1]() is not False


@method(
    'plot.lm(x, which = c(1, 2, 3, 5), caption, panel, sub.caption = NULL, main = "", ask, ...,'
    " id.n = 3, labels.id = names(residuals(x)), cex.id = 0.75, qqline = TRUE,"
    " cook.levels = c(0.5, 1), cook.col = 8, cook.lty = 2, cook.legendChanges = list(),"
    ' add.smooth = getOption("add.smooth"), iter.smooth = if (isGlm) 0 else 3,'
    " label.pos = c(4, 2), cex.caption = 1, cex.oma.main = 1.25, extend.ylim.f = 0.08)",
    visible=False,
    ignore=("ask",),
)
def plot_lm(
    r: Evaluator,
    x: RList,
    which: Integers,
    caption: Value | Missing,
    panel: Function | None,
    sub_caption: Value,
    main: Value,
    dots: LazyDots,
    id_n: Count | None,
    labels_id: Value | Missing,
    cex_id: float,
    qqline: bool,
    cook_levels: Doubles,
    cook_col: Value,
    cook_lty: Value,
    cook_legendchanges: RList | None,
    add_smooth: bool | Missing,
    iter_smooth: int | Missing,
    label_pos: Integers,
    cex_caption: float,
    cex_oma_main: float,
    extend_ylim_f: float,
) -> None:
    """Diagnostic plots of a fit: residuals against fitted values, quantiles and leverage."""
    if inherits(x, "mlm"):
        raise RError("'plot.mlm' is not implemented yet")
    if ((which < 1) | (which > 6)).any():
        raise RError("'which' must be in 1:6")
    cases = Influence(r, x)
    count = len(cases.residuals)
    if (id_n or 0) > count:
        raise RError(f"'id.n' must be in {{1,..,{count}}}")
    smooth = option("add.smooth", True) if add_smooth is MISSING else add_smooth
    usual_passes = 0 if cases.fit.is_glm else 3
    passes = usual_passes if iter_smooth is MISSING else iter_smooth
    looks = dots.without("xlim", "ylim", "xlab", "ylab")

    def draw(across: Array, up: Array) -> object:
        if panel is None and smooth:
            return r.call("panel.smooth", across, up, looks, iter=passes)
        return r.call(panel or "points", across, up, looks)

    names = cases.case_names if labels_id is MISSING else labels_id
    labels = as_vector(names if length(names) else integer_range(range(1, count + 1)))
    marks = (labels, id_n or 0, (cex_id, label_pos))
    contours = (cook_levels, {"col": cook_col, "lty": cook_lty})
    widen = extend_ylim_f if id_n else 0.0
    legend = None if cook_legendchanges is None else list_arguments(cook_legendchanges)
    panels = Panels(
        r, cases, with_defaults(dots, main=main), draw, *marks, *contours, qqline, widen, legend
    )
    captions = _CAPTIONS if caption is MISSING else as_items(caption)
    subtitle = _short_call(x["call"]) if sub_caption is None else sub_caption
    is_alone = as_doubles(r.call("par", "mfcol")).prod() == 1
    for number in sorted(set(which.tolist())):
        panels.caption = captions[number - 1] if number <= len(captions) else ""
        if panels.panel(number):
            r.call("mtext", panels.caption, 3, 0.25, cex=cex_caption)
            if is_alone:
                r.call("title", sub=subtitle)
    if not is_alone and as_doubles(r.call("par", "oma"))[2] >= 1:
        r.call("mtext", subtitle, outer=True, cex=cex_oma_main)
