"""Small linear fits, and what simulations ask of them.

A fit is never kept whole: only its parts can be had.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from rlite.estimation.gram_schmidt import fit_few
from rlite.interpreter.native.builtins.designs import (
    Design,
    Model,
    fitted_design,
    given_design,
    new_design,
)
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.closures import written_as
from rlite.interpreter.native.containers import Outcome, row_name
from rlite.interpreter.native.fixed import fixed_rows
from rlite.interpreter.native.operands import (
    DOUBLE,
    UNTRACKED,
    Items,
    Known,
    Scalar,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import MISSING, Call
from rlite.runtime.coerce import as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.values import length

# The components that machine code lacks; `$` must know them, as it matches partly.
_OF_LM = "effects rank assign qr contrasts xlevels call terms model"
_OF_LM_SUMMARY = "call terms residuals aliased df"
_F_NAMES = ("value", "numdf", "dendf")


class Fit(NamedTuple):
    w: Statements
    model: Model
    design: Design
    work: Items
    factor: Items
    unscaled: Items
    estimates: Items

    def value(self, code: str, **known: Any) -> Any:
        return written_as(self.w, code, **known)

    @property
    def names(self) -> tuple[str, ...]:
        if not self.model.labels:
            raise UnsupportedError
        self.w.require(self.w.negated(self.design.has_factor))  # whose coding is an option
        return (*["(Intercept)"] * self.model.has_intercept, *self.model.labels)

    def part(self, x: Items, start: str, size: str) -> Items:
        return Items(size, lambda at: x.at(self.w.count_by("add", start, at)), DOUBLE)

    def last_column(self, x: Items) -> Items:
        start = self.w.count_by("sub", x.size, self.design.rows)
        return self.part(x, start, self.design.rows)._replace(axes=(UNTRACKED,))

    def table(self, cells: Any, columns: tuple[str, ...]) -> Items:
        dims = (str(len(self.names)), str(len(columns)))
        return self.w.as_items(cells)._replace(axes=(self.names, columns), dims=dims)

    def df(self) -> Scalar:
        return self.w.integer(self.w.count_by("sub", self.design.rows, self.design.ends[-1]))

    def coefficients(self) -> Items:
        return self.estimates._replace(axes=(self.names,))

    def residuals(self) -> Items:
        return self.last_column(self.work)

    def fitted(self) -> Any:
        y = self.last_column(self.design.cells)
        return self.w.each(partial(self.w.binary, "-"), y, self.residuals())

    def deviance(self) -> Any:
        return self.value("sum(x^2)", x=self.residuals())

    def variance(self) -> Any:
        return self.w.binary("/", self.deviance(), self.df())

    def covariance(self) -> Items:
        return self.table(self.value("v * s", v=self.unscaled, s=self.variance()), self.names)

    def errors(self) -> Any:
        step = str(len(self.names) + 1)
        diagonal = self.estimates._replace(
            at=lambda at: self.unscaled.at(self.w.count_by("mul", at, step)), store=None
        )
        return self.w.lent(self.value("sqrt(v * s)", v=diagonal, s=self.variance()))

    def tests(self) -> Items:
        code = "t <- b / se; c(b, se, t, 2 * pt(-abs(t), df))"
        cells = self.value(code, b=self.estimates, se=self.errors(), df=self.df())
        return self.table(cells, ("Estimate", "Std. Error", "t value", "Pr(>|t|)"))

    def explained(self, first: str, last: str) -> Any:
        """The sum of squares that some columns add."""
        size = self.w.count_by("sub", last, first)
        effects = self.w.count_by("sub", self.factor.size, self.design.ends[-1])
        start = self.w.count_by("add", self.w.count_by("sub", effects, "1"), first)
        return self.value("sum(x^2)", x=self.part(self.factor, start, size))

    def overall(self, code: str) -> Any:
        """Some function of the sums of squares and degrees of freedom of the model and the rest."""
        first, last = self.design.ends[0], self.design.ends[-1]
        terms = self.w.integer(self.w.count_by("sub", last, first))
        sums = {"mss": self.explained(first, last), "rss": self.deviance()}
        return self.value(code, **sums, terms=terms, df=self.df())


class Parts(dict[Any, Any]):
    """Those of a list that comes from a fit. If it `is_whole`, they can also be counted off."""

    def __init__(self, fit: Fit, parts: dict[str, Any], unheld: str = "") -> None:
        super().__init__(parts | dict.fromkeys(unheld.split()))
        self.fit, self.is_whole = fit, not unheld

    def get(self, key: Any, default: Any = None) -> Any:
        if type(key) is int and self.is_whole and key <= len(self):
            return list(self.values())[key - 1]
        return super().get(key, default)


def _fitted(w: Statements, model: Model, design: Design) -> Fit:
    width, size = design.ends[-1], w.count_by("add", design.ends[-1], "1")
    squares = [w.count_by("mul", side, side) for side in (size, size, width)]
    arrays = [w.lent(w.blank(room)) for room in (design.cells.size, *squares, width)]
    w.succeed(fit_few, *map(w.array, (design.cells, *arrays)))
    work, factor, _, unscaled, estimates = arrays
    return Fit(w, model, design, work, factor, unscaled, estimates)


@writes("lm.fit .lm.fit", "x, y")
def _matrix_fit(w: Statements, name: str, x: Any, y: Any) -> Known:
    fit = _fitted(w, *given_design(w, x, y))
    own = fit.coefficients if name == "lm.fit" else lambda: fit.estimates
    unheld = "effects rank assign qr df.residual fitted.values pivot qraux tol pivoted"
    parts = {"coefficients": own, "residuals": fit.residuals} | dict.fromkeys(unheld.split())
    return Known(Outcome(parts))


@writes("qr.solve", "a, b")
def _solution(w: Statements, name: str, a: Any, b: Any) -> Items:
    x = w.lent(w.items(a))
    return _fitted(w, *given_design(w, x, b)).estimates._replace(axes=x.axes[1:])


@writes("lm aov", "formula, data, subset")
def _lm(w: Statements, name: str, formula: Any, data: Any, subset: Any) -> Known:
    if name == "aov" and data is not MISSING:
        with w.shared.without_effects():  # R evaluates it more than once
            data = w.value(data)
    fit = _fitted(w, *fitted_design(w, formula, data, subset))
    parts = {
        "coefficients": fit.coefficients, "residuals": fit.residuals, "fitted.values": fit.fitted,
        "df.residual": fit.df,
    }  # fmt: skip
    return Known(Outcome(Parts(fit, parts, _OF_LM), ("aov", "lm")[name == "lm" :]))


@writes("~ I", "...")
def _outside_a_fit(w: Statements, name: str, dots: Call) -> Any:
    """Only the rules for fits read these."""
    raise UnsupportedError


def fit_of(w: Statements, generic: str, x: Any, *classes: str) -> Fit:
    """The fit that a list comes from, if it is of one of these classes."""
    outcome = x.value if isinstance(x, Known) else None
    if not isinstance(outcome, Outcome) or not isinstance(outcome.parts, Parts):
        raise UnsupportedError
    if outcome.classes[0] not in classes or outcome.parts.fit.w is not w:
        raise UnsupportedError
    w.require_no_method(generic, (*outcome.classes, "default"), but_ours=True)
    return outcome.parts.fit


def _variance_table(fit: Fit, are_counts_whole: bool) -> Known:
    w, ends = fit.w, fit.design.ends
    spans = list(pairwise(ends))
    counts = [w.integer(w.count_by("sub", last, first)) for first, last in spans]
    df = w.lent(w.items(call_of(Known("c"), *counts, fit.df())))
    sums = [*(fit.explained(*span) for span in spans), fit.deviance()]
    known = {"df": df, "sums": w.lent(w.items(call_of(Known("c"), *sums))), "rest": fit.df()}
    ratios = "f <- (sums / df)[-length(df)] / (sums[length(df)] / rest)"
    columns = {
        "Df": "df" if are_counts_whole else "df + 0",
        "Sum Sq": "sums",
        "Mean Sq": "sums / df",
        "F value": f"{ratios}; c(f, NA)",
        "Pr(>F)": f"{ratios}; c(pf(f, df[-length(df)], rest, lower.tail = FALSE), NA)",
    }
    parts = {name: partial(fit.value, code, **known) for name, code in columns.items()}
    return Known(Outcome(Parts(fit, parts), ("anova", "data.frame")))


@writes("anova", "object")
def _anova(w: Statements, name: str, x: Any) -> Known:
    fit = fit_of(w, name, w.value(x), "lm", "aov")
    sums = {"rss": fit.deviance(), "mss": fit.explained("0", fit.design.ends[-1])}
    fit.value("stopifnot(rss > 1e-9 * mss); 0", **sums)  # else there is a warning
    return _variance_table(fit, True)


@writes("summary", "object")
def _summary(w: Statements, name: str, x: Any) -> Known:
    fit = fit_of(w, name, x := w.value(x), "lm", "aov")
    if x.value.classes[0] == "aov":
        table = Parts(fit, {"": partial(_variance_table, fit, False)})
        return Known(Outcome(table, ("summary.aov", "listof")))
    parts = {"coefficients": fit.tests, "cov.unscaled": lambda: fit.table(fit.unscaled, fit.names)}
    ratio = "c(mss / terms / (rss / df), terms, df)"
    parts |= {
        "sigma": lambda: fit.value("sqrt(x)", x=fit.variance()),
        "r.squared": partial(fit.overall, "mss / (mss + rss)"),
        "adj.r.squared": partial(fit.overall, "1 - (1 - mss / (mss + rss)) * (df + terms) / df"),
        "fstatistic": lambda: fit.overall(ratio)._replace(axes=(_F_NAMES,)),
    }
    return Known(Outcome(Parts(fit, parts, _OF_LM_SUMMARY), ("summary.lm",)))


_EXTRACTORS: dict[str, Callable[[Fit], Any]] = {
    "coef": Fit.coefficients, "residuals": Fit.residuals, "fitted": Fit.fitted,
    "deviance": Fit.deviance, "df.residual": Fit.df, "vcov": Fit.covariance,
}  # fmt: skip


def extracted(w: Statements, generic: str, x: Known) -> Any:
    if generic == "coef" and x.value.classes == ("summary.lm",):
        return fit_of(w, generic, x, "summary.lm").tests()
    return _EXTRACTORS[generic](fit_of(w, generic, x, "lm", "aov"))


@writes("deviance df.residual vcov", "object")
def _extract(w: Statements, name: str, x: Any) -> Any:
    if not isinstance(fit := w.value(x), Known) or not isinstance(fit.value, Outcome):
        raise UnsupportedError
    return extracted(w, name, fit)


@writes("confint", "object, parm, level = 0.95")
def _confint(w: Statements, name: str, x: Any, parm: Any, level: Any) -> Any:
    fit = fit_of(w, name, w.value(x), "lm")
    if type(level) is not float or not 0 < level < 1:
        raise UnsupportedError
    chances = current().call("c", 50 * (1 - level), 50 * (1 + level))
    percents = current().call("format", chances, trim=True, scientific=False, digits=3)
    code = "margin <- se * qt((1 - level) / 2, df); c(b + margin, b - margin)"
    cells = fit.value(code, b=fit.estimates, se=fit.errors(), df=fit.df(), level=w.constant(level))
    table = fit.table(cells, tuple(f"{each} %" for each in as_strings(percents)))
    if parm is MISSING:
        return table
    if parm not in (*fit.names, *range(1, len(fit.names) + 1)) or type(parm) is bool:
        raise UnsupportedError
    place = fit.names.index(parm) if type(parm) is str else int(parm) - 1
    row = w.items(call_of("[", w.lent(table), place + 1, MISSING))
    return row._replace(axes=((fit.names[place],), table.axes[1]), dims=("1", "2"))


@writes("predict", "object, newdata, .sample")
def _predict(w: Statements, name: str, x: Any, newdata: Any, sample: Any) -> Any:
    fit = fit_of(w, name, w.value(x), "lm")
    if newdata is MISSING:
        return fit.fitted()
    design = new_design(w, fit.model, newdata := w.value(newdata))
    cells = design.cells._replace(axes=(None, None), dims=(design.rows, str(len(fit.names))))
    code = "stopifnot(is.finite(x)); c(x %*% b)"
    predicted = fit.value(code, x=cells, b=fit.estimates)
    if length(sample) == 1 and (label := row_name(w, newdata.value)) is not None:
        return w.as_scalar(predicted)._replace(axes=(label,))
    return predicted._replace(axes=(fixed_rows(w, newdata),))
