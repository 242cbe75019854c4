"""The bootstrap of a regression model, and summaries of any bootstrap."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from rlite.estimation.bootstrap import resampling_plan
from rlite.estimation.descriptive import median
from rlite.estimation.extremes import present
from rlite.estimation.hypothesis.normal_theory import moments
from rlite.formula.inference import single_fit
from rlite.formula.matrices import as_columns, axis_names
from rlite.formula.terms import environment_of
from rlite.library.api import (
    Caller,
    Choice,
    Count,
    Dots,
    Doubles,
    Environment,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
    not_supported,
    warn,
)
from rlite.library.boot.resampling import replicate_matrix
from rlite.library.car.drawing import exported, panels
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.htest import joined
from rlite.library.stats.model_generics import chosen_coefficients, percent_labels, updated_call
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import (
    class_attr,
    doubles,
    from_array,
    make_call,
    matrix,
    named_list,
    numbered,
    string_array,
)
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.errors import check_length
from rlite.runtime.frames import make_frame, row_count
from rlite.runtime.seed import current_seed, random_stream
from rlite.runtime.values import NA_REAL, Array, RList, length

_OVERLAYS = ("nor", "magenta", 2), ("den", "blue", 1), ("point", "black", 2)
_INTERVALS = {"bca": "bca", "norm": "normal", "basic": "basic", "perc": "percent"}


def _case_refits(r: Evaluator, env: Environment, fit: RList) -> Callable[[Array], Value]:
    dropped = as_integers(fit["na.action"])
    rows = np.delete(np.arange(row_count(fit["residuals"]) + len(dropped)), dropped - 1) + 1
    return lambda cases: r.eval(
        updated_call(r, fit, None, {"subset": from_array(rows[cases])}), env
    )


def _residual_refits(r: Evaluator, env: Environment, model: RList) -> Callable[[Array], Value]:
    """The response is the fit plus resampled residuals, each first scaled for its leverage."""
    fit = single_fit(model)
    if fit.is_glm or fit.weights is not None or fit["na.action"] is not None:
        raise not_supported("resampling the residuals of a generalized, weighted or incomplete fit")
    errors = fit.residuals / np.sqrt(1 - as_doubles(r.call("hatvalues", model)))
    formula = r.call("formula", model)
    scope = Environment(environment_of(formula))
    changed = make_call("~", Symbol(".y.boot"), formula.args[-1]).replace_attrs(formula.attrs)
    call = updated_call(r, model, None, {"formula": changed.with_attrs({".Environment": scope})})

    def refit(cases: Array) -> Value:
        scope.set(".y.boot", doubles(fit.fitted + (errors - errors.mean())[cases]))
        return r.eval(call, env)

    return refit


@builtin(
    'Boot(object, f = coef, labels = NULL, R = 999, method = c("case", "residual"),'
    " ncores = 1, ..., start = FALSE)",
    ignore=("ncores",),
)
def model_bootstrap(
    session: Evaluator,
    caller: Caller,
    call: MatchedCall,
    object: RList,
    f: Value,
    labels: Value,
    r: Count,
    method: Literal["case", "residual"],
) -> RList:
    """Bootstrap replicates of `f(model)`, by resampling a model's cases or its residuals."""
    if not inherits(object, "lm") or "subset" in (object["call"].names or ()):
        raise not_supported("a model other than an lm or glm without 'subset'")
    refit = (_case_refits if method == "case" else _residual_refits)(session, caller, object)
    seed, original, n = (
        current_seed(session),
        session.call(f, object),
        row_count(object["residuals"]),
    )
    strata = np.zeros(n, dtype=np.intp)
    plan = resampling_plan(
        random_stream(session), strata, check_length(r * n) // n, "ordinary", None
    )
    table = replicate_matrix(session, (session.call(f, refit(cases)) for cases in plan), original)
    names = labels or session.call("names", original) or numbered(length(original), "V")
    table = session.call("colnames<-", table, names)
    parts = {"t0": original, "t": table, "R": float(r), "data": np.arange(1, n + 1), "seed": seed}
    parts |= {"sim": "ordinary", "call": call, "stype": "i", "strata": np.ones(n)}
    exported(session, "boot", "boot")  # whose methods the result needs
    return named_list(parts, "boot").with_attrs({"boot_type": "boot"})


def _chosen(x: RList, parm: Value) -> tuple[Array, Array | None]:
    names, count = axis_names(x["t"], 1), as_columns(x["t"]).shape[1]
    known = string_array(numbered(count)) if names is None else names
    places, chosen = chosen_coefficients(known, parm)
    if places.min(initial=0) < 0:
        raise RError("subscript out of bounds")
    return places, None if names is None else chosen


@method("summary.boot(object, parm, high.moments = FALSE, extremes = FALSE, ...)")
def summary_boot(object: RList, parm: Value | Missing, high_moments: bool, extremes: bool) -> RList:
    """Each statistic with its bootstrap bias, standard error and median.

    `extremes` adds the replicates' range, and `high.moments` their skewness and kurtosis.
    """
    (places, names), table = _chosen(object, parm), as_columns(object["t"])
    replicates, original = (
        [present(table[:, place]) for place in places],
        as_doubles(object["t0"])[places],
    )
    means, spreads = np.array([(m.mean, m.variance**0.5) for m in map(moments, replicates)]).T
    columns = {"R": list(map(len, replicates)), "original": original, "bootBias": means - original}
    columns |= {"bootSE": spreads, "bootMed": list(map(median, replicates))}
    if extremes:
        low, high = np.array([(each.min(), each.max()) for each in replicates]).T
        columns |= {"bootMin": low, "bootMax": high, "bootRange": high - low}
    if high_moments:
        scores = [(each - m) / s for each, m, s in zip(replicates, means, spreads, strict=True)]
        columns["bootSkew"] = [np.mean(z**3) for z in scores]
        columns["bootKurtosis"] = [np.mean(z**4) - 3 for z in scores]
    return make_frame(columns, names).with_attrs(
        {"class": class_attr(("summary.boot", "data.frame"))}
    )


@method('print.summary.boot(x, digits = max(getOption("digits") - 2, 3), ...)', visible=False)
def print_summary_boot(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show the summary of a bootstrap."""
    table = x.with_attrs({"class": class_attr("data.frame")})
    if row_count(x) > 1 and len(counts := list(set(as_integers(x["R"]).tolist()))) == 1:
        r.out.line(f"\nNumber of bootstrap replications R = {counts[0]} ")
        table = r.call("[", table, -1)
    r.out.show(table, dots, digits=digits)
    return x


def _overlay_looks(dots: Dots, part: str, col: str, lty: int) -> dict[str, Any]:
    usual = {"col": col, "lty": lty, "lwd": 2}
    return {name: dots.get(f"{part}.{name}", value) for name, value in usual.items()}


@method(
    'hist.boot(x, parm, layout = NULL, main = "", freq = FALSE, estPoint = TRUE,'
    ' estDensity = !freq, estNormal = !freq, ci = c("bca", "none", "perc", "norm"), level = 0.95,'
    ' legend = c("top", "none", "separate"), box = TRUE, ...)',
    visible=False,
)
def hist_boot(
    r: Evaluator, x: RList, parm: Value | Missing, layout: Value, main: Value, freq: bool,
    estpoint: bool, estdensity: bool, estnormal: bool, ci: Choice, level: float, legend: Choice,
    box: bool, dots: Dots,
) -> None:  # fmt: skip
    """For each statistic, a histogram of its replicates, with its value and an interval."""
    (places, names), table = _chosen(x, parm), as_columns(x["t"])
    normal, kernel, point = (_overlay_looks(dots, *each) for each in _OVERLAYS)
    page = dots.without(*(f"{part}.{name}" for part, *_ in _OVERLAYS for name in point))
    with panels(r, len(places), layout, main):
        for turn, place in enumerate(places.tolist()):
            replicates, key = present(table[:, place]), {}
            name = f"V{place + 1}" if names is None else names[turn]
            r.call("hist", replicates, with_defaults(page, freq=freq, main="", xlab=name))
            if estnormal:
                left, right, *_ = as_doubles(r.call("par", "usr"))
                at = np.linspace(left, right, 200)
                r.call(
                    "lines",
                    at,
                    r.call("dnorm", at, replicates.mean(), replicates.std(ddof=1)),
                    **normal,
                )
                key["Normal Density"] = normal
            if estdensity:
                r.call("lines", r.call("density", replicates), **kernel)
                key["Kernel Density"] = kernel
            if estpoint:
                r.call("abline", v=as_doubles(x["t0"])[place], **point)
                key["Obs. Value"] = point
            if ci != "none":
                limits = as_doubles(r.call("confint", x, place + 1, level, type=ci))
                r.call("lines", limits, [0.0, 0.0], lwd=4)
            if box:
                r.call("box")
            if key and legend != "none" and not turn:
                styles = {k: r.call("c", *(each[k] for each in key.values())) for k in point}
                r.call("legend", "topleft", list(key), bty="n", cex=0.7, **styles)


@method('vcov.boot(object, ..., use = "complete.obs")')
def vcov_boot(r: Evaluator, object: RList) -> Any:
    """The covariance of the bootstrap replicates."""
    return r.call("cov", object["t"], use="complete.obs")


@method('confint.boot(object, parm, level = 0.95, type = c("bca", "norm", "basic", "perc"), ...)')
def confint_boot(
    r: Evaluator,
    object: RList,
    parm: Value | Missing,
    level: Doubles,
    type: Literal["bca", "norm", "basic", "perc"],
) -> Any:
    """A bootstrap confidence interval for each statistic."""
    places, names = _chosen(object, parm)
    if type == "bca" and row_count(object["t"]) < row_count(object["data"]):
        warn("BCa method fails for this problem.  Using 'perc' instead")
        type = "perc"
    found = [
        r.call(exported(r, "boot", "boot.ci"), object, level, type, place + 1) for place in places
    ]
    order = np.argsort(np.append(-level, level))
    ends = [
        [NA_REAL] * len(order)
        if each is None
        else as_columns(each[_INTERVALS[type]])[:, -2:].ravel("F")[order]
        for each in found
    ]
    labels = np.array(list(map(percent_labels, level.tolist()))).ravel("F")[order].tolist()
    classes = class_attr(("confint.boot", "matrix", "array"))
    table = matrix(np.array(ends), names, labels)
    return table.with_attrs(
        {
            "type": _INTERVALS[type],
            "estimates": doubles(as_doubles(object["t0"])[places]),
            "class": classes,
        }
    )


@method("print.confint.boot(x, ...)", visible=False)
def print_confint_boot(r: Evaluator, x: Value, dots: Dots) -> Value:
    """Show bootstrap confidence intervals."""
    r.out.line(f"Bootstrap {joined(attr(x, 'type'))} confidence intervals\n")
    r.out.show(
        r.call("as.data.frame", matrix(as_columns(x), axis_names(x, 0), axis_names(x, 1))), dots
    )
    return x
