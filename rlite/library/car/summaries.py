"""Short summaries of linear and generalized linear fits."""

from __future__ import annotations

import numpy as np

from rlite.estimation.distributions import pf, pnorm
from rlite.estimation.hypothesis.regression import wald
from rlite.formula.inference import estimates_of, single_fit
from rlite.formula.matrices import as_columns
from rlite.library.api import Dots, Evaluator, Lazy, Missing, Value, builtin, method
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.car.drawing import exported
from rlite.library.car.intervals import confidence_limits
from rlite.library.nnet.multinomial import free_weights
from rlite.library.stats.htest import joined
from rlite.library.stats.lm_summary import coefficients_title, print_correlation, print_quartiles
from rlite.printing.wrapping import wrap
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, doubles, matrix, named_list
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.evaluator import option
from rlite.runtime.rounding import round_significant
from rlite.runtime.values import RList


def _number(r: Evaluator, function: str, fit: Value) -> float:
    return as_doubles(r.call(function, fit)).item()


def _has_odds(fit: RList) -> bool:
    """Whether the exponentials of the coefficients are ratios of odds or of rates."""
    return inherits(fit, "glm") and joined(fit["family"]["link"]) in ("log", "logit")


def _as_regression(fit: RList) -> RList:
    """An analysis of variance as the linear model that it is."""
    return fit.with_attrs({"class": class_attr("lm")}) if inherits(fit, "aov") else fit


@builtin("sigmaHat(object)")
def sigma_hat(r: Evaluator, object: Value) -> Value:
    """The residual standard deviation, or the root of a generalized model's dispersion."""
    if not inherits(object, "glm"):
        return r.call("sigma", object)
    return r.call("sqrt", r.call("summary", object)["dispersion"])


@builtin(
    "S(object, brief = FALSE, vcov., ...,"
    " correlation = FALSE, header = TRUE, resid.summary = FALSE, adj.r2 = FALSE,"
    " dispersion, exponentiate)"
)
def short_summary(
    r: Evaluator,
    object: RList,
    brief: bool,
    vcov: Lazy | Missing,
    correlation: bool,
    header: bool,
    resid_summary: bool,
    adj_r2: bool,
    exponentiate: bool | None,
) -> Value:
    """A fit's coefficients and measures of fit; `vcov.` gives other standard errors."""
    if inherits(object, "polr") or inherits(object, "multinom"):
        return named_list({"fit": object, "brief": brief}, "S.classes")
    if not inherits(object, "lm") or inherits(object, "rlm"):
        return r.call("summary", object)
    single_fit(object := _as_regression(object))
    covariance = None if isinstance(vcov, Missing) else vcov.force()
    is_z = (
        object.classes[0] == "glm"
        and "z value" in r.call("summary", object)["coefficients"].dimnames[1]
    )
    df = np.inf if is_z else object["df.residual"]
    parts = {
        "fit": object,
        "coefficients": r.call(exported(r, "lmtest", "coeftest"), object, covariance, df),
        "vcov": covariance,
        "vcov.": None if isinstance(vcov, Missing) else vcov.text,
        "header": header and not brief,
        "correlation": correlation,
        "resid.summary": resid_summary and not brief,
        "adj.r2": adj_r2,
        "exponentiate": _has_odds(object) and not brief if exponentiate is None else exponentiate,
    }
    return named_list(parts, "S.lm")


def _show_linear_fit(r: Evaluator, x: RList, digits: int) -> None:
    fit, covariance = x["fit"], x["vcov"]
    summary, df = r.call("summary", fit), int(as_doubles(fit["df.residual"])[0])
    sigma = format_number(round_significant(as_doubles(summary["sigma"]), digits)[0])
    r.out.line(f"\nResidual standard deviation: {sigma} on {df} degrees of freedom")
    if message := joined(r.call("naprint", fit["na.action"])):
        r.out.line(f"  ({message})")
    estimates = estimates_of(r, fit, covariance).defined()
    slopes = estimates.at(np.array([name != "(Intercept)" for name in estimates.names]))
    if count := len(slopes.values):
        statistic = wald(slopes.values, slopes.covariance) / count
        share, shown = (
            r.call("formatC", v, digits=digits) for v in (summary["r.squared"], statistic)
        )
        chance = r.call("format.pval", pf(statistic, count, df, lower=False), digits=digits)
        r.call("cat", "Multiple R-squared:", share)
        if x["adj.r2"]:
            adjusted = r.call("formatC", summary["adj.r.squared"], digits=digits)
            r.call("cat", ",\tAdjusted R-squared:", adjusted)
        r.call(
            "cat", "\nF-statistic:", shown, "on", count, "and", df, "DF,  p-value:", chance, "\n"
        )
    r.out.show(
        r.call("round", doubles([_number(r, k, fit) for k in ("AIC", "BIC")], ("AIC", "BIC")), 2)
    )


def _show_generalized_fit(r: Evaluator, fit: RList, digits: int) -> None:
    dispersion = joined(r.call("format", r.call("summary.glm", fit)["dispersion"]))
    family = joined(fit["family"]["family"])
    r.out.line(f"\n(Dispersion parameter for {family} family taken to be {dispersion})\n")
    deviances = r.call("c", fit["null.deviance"], fit["deviance"])
    sizes = as_strings(r.call("format", deviances, digits=max(5, digits + 1)))
    freedoms = as_strings(r.call("format", r.call("c", fit["df.null"], fit["df.residual"])))
    for kind, size, df in zip(("    Null", "Residual"), sizes, freedoms, strict=True):
        r.out.line(f"{kind} deviance: {size}  on {df}  degrees of freedom")
    if message := joined(r.call("naprint", fit["na.action"])):
        r.out.line(f"  ({message})")
    _show_scores(r, fit)
    r.out.line(f"\nNumber of Fisher Scoring iterations: {joined(fit['iter'])}")


def _show_scores(r: Evaluator, fit: RList) -> None:
    likelihood = r.call("logLik", fit)
    scores = [*as_doubles(likelihood), _number(r, "AIC", fit), _number(r, "BIC", fit)]
    cells = format_numbers(np.round(scores, 2))
    cells.insert(1, joined(likelihood.attr("df")))
    r.out.line()
    r.out.show(r.call("setNames", cells, ["logLik", "df", "AIC", "BIC"]), quote=False)


def _show_call(r: Evaluator, fit: RList) -> None:
    indent = (text := "Call: " + r.deparse(fit["call"])).find("(") + 1
    r.out.line(("\n" + " " * indent).join(wrap(text, option("width", 80))))


@method('print.S.classes(x, digits = max(3, getOption("digits") - 3), ...)', visible=False)
def print_classes_summary(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the coefficients of an ordinal or multinomial fit, and measures of fit."""
    fit = x["fit"]
    if not x["brief"]:
        _show_call(r, fit)
    if is_ordinal := inherits(fit, "polr"):
        groups = {"Coefficients:": fit["coefficients"], "Intercepts (Thresholds):": fit["zeta"]}
    else:
        r.out.line("\nCoefficients:")
        classes, rows = (
            as_strings(fit["lev"])[1:],
            free_weights(fit),
        )
        groups = {
            f" {k} ": doubles(row, fit["coefnames"]) for k, row in zip(classes, rows, strict=True)
        }
    errors = np.sqrt(as_columns(r.call("vcov", fit)).diagonal())
    for title, estimates in groups.items():
        own, errors = np.split(errors, [len(values := as_doubles(estimates))])
        table = np.column_stack((values, own, values / own, 2 * pnorm(-np.abs(values / own))))
        titles = ("Estimate", "Std. Error", "z value", "Pr(>|z|)")
        r.out.line(f"\n {title}")
        r.call("printCoefmat", matrix(table, estimates.names, titles), digits=digits)
    deviance = format_number(as_doubles(fit["deviance"])[0], None if is_ordinal else digits)
    r.out.line(f"\nResidual Deviance: {deviance} ")
    _show_scores(r, fit)
    return x


@method('print.S.lm(x, digits = max(3, getOption("digits") - 3), ...)', visible=False)
def print_short_summary(r: Evaluator, x: RList, digits: int) -> Value:
    """Show a fit's coefficients and measures of fit."""
    fit = x["fit"]
    if x["header"]:
        _show_call(r, fit)
        if x["vcov."] is not None:
            r.out.line(f"Standard errors computed by {joined(x['vcov.'])} ")
        r.out.line()
    if x["resid.summary"]:
        r.out.line("Residuals:")
        print_quartiles(r, r.call("weighted.residuals", fit), digits)
        r.out.line()
    r.out.line(coefficients_title(np.isnan(as_doubles(fit["coefficients"]))))
    r.call("printCoefmat", x["coefficients"], digits=digits)
    if inherits(fit, "glm"):
        _show_generalized_fit(r, fit, digits)
    else:
        _show_linear_fit(r, x, digits)
    if x["correlation"]:
        covariance = r.call("vcov", fit, complete=False) if x["vcov"] is None else x["vcov"]
        covariance = r.call(covariance, fit) if isinstance(covariance, Function) else covariance
        print_correlation(r, r.call("cov2cor", covariance), digits, False)
    r.out.line()
    if x["exponentiate"]:
        r.out.line("Exponentiated Coefficients and Confidence Bounds")
        bounds = confidence_limits(r, fit, True, 0.95, x["vcov"], Dots([]))
        r.out.show(r.call("exp", bounds))
        r.out.line()
    return x


@method(
    "brief.lm(object, digits = 3, vcov. = NULL, ...,"
    " terms, intercept = TRUE, pvalues = FALSE, horizontal = TRUE, dispersion, exponentiate)",
    visible=False,
)
def brief(
    r: Evaluator, object: RList, digits: int, vcov: Value, pvalues: bool, exponentiate: bool | None
) -> Value:
    """Show a linear or generalized linear fit's coefficients and their errors in a few lines."""
    estimates = estimates_of(r, object, vcov).defined()
    rows = {"Estimate": estimates.values, "Std. Error": np.sqrt(estimates.covariance.diagonal())}
    if pvalues:
        tests = as_columns(r.call(exported(r, "lmtest", "coeftest"), object, vcov))
        rows["Pr(>|t|)"] = tests[~np.isnan(tests[:, 0]), 3]
    if _has_odds(object) if exponentiate is None else exponentiate:
        rows["exp(Estimate)"] = np.exp(estimates.values)
    r.out.show(matrix(np.array(list(rows.values())), list(rows), estimates.names), digits=digits)
    summary, df = r.call("summary", _as_regression(object)), joined(object["df.residual"])

    def shown(value: Value) -> str:
        return format_number(as_doubles(value)[0], digits)

    if not inherits(object, "glm"):
        sigma, share = shown(summary["sigma"]), shown(summary["r.squared"])
        r.out.line(f"\n Residual SD = {sigma} on {df} df, R-squared = {share} ")
    else:
        is_fixed = joined(object["family"]["family"]) in ("binomial", "poisson")
        more = "" if is_fixed else f", Est. dispersion = {shown(summary['dispersion'])}"
        r.out.line(f"\n Residual deviance = {shown(object['deviance'])} on {df} df{more}")
    return object
