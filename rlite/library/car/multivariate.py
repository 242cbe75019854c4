"""Type II and III tests for a linear model of several responses, which may be repeated measures."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.blocks import Dense
from rlite.estimation.hypothesis.normal_theory import mauchly
from rlite.estimation.least_squares import least_squares
from rlite.estimation.regression.multivariate import (
    characteristic_roots,
    multivariate_test,
    sphericity_epsilons,
)
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.frame import model_frame
from rlite.formula.matrices import as_columns, axis_names
from rlite.formula.terms import read_terms
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    RError,
    Strings,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.car.anova import plan_of
from rlite.library.car.hypotheses import restrictions
from rlite.library.stats.coefficient_tables import anova_table
from rlite.library.stats.htest import joined
from rlite.library.stats.lm_anova import f_p_values
from rlite.library.stats.manova import Test, error_products
from rlite.printing.text import plural
from rlite.runtime.attributes import inherits, is_numeric
from rlite.runtime.build import class_attr, doubles, matrix, named_list, numbered
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, RList

_TESTS = ("Pillai", "Wilks", "Hotelling-Lawley", "Roy")
_RULE = "-" * 42


class _Term(NamedTuple):
    label: str
    df: float
    hypothesis: Array
    error: Array
    contrasts: Array | None  # of the responses, as columns


def _hypotheses(fit: LinearFit, type: Value, with_intercept: bool) -> tuple[str, dict[str, Any]]:
    """The type, and each term's degrees of freedom and sums of squares and products."""
    plan = plan_of(fit.object, fit.assign, type, fit.rank < len(fit.names), False)
    factor, effects, tests = fit.factor[:, fit.pivot.argsort()], fit.leading_effects, {}

    def left_by(columns: tuple[bool, ...]) -> Array:
        return (
            least_squares(Dense(factor[:, list(columns)]), effects)[1] if any(columns) else effects
        )

    for label, (fuller, poorer) in plan.comparisons(with_intercept or plan.kind == "III").items():
        gain = left_by(poorer) - left_by(fuller)
        tests[label] = float(sum(fuller) - sum(poorer)), gain.T @ gain
    return plan.kind, tests


def _within(
    r: Evaluator, idata: Value, idesign: Value, kinds: Array, responses: Array | list[str]
) -> dict[str, Any]:
    """The contrasts among the responses for each term of the design within subjects."""
    frame = model_frame(r, idesign, idata)
    chosen = {n: kinds[int(inherits(v, "ordered"))] for n, v in frame.items() if not is_numeric(v)}
    design = Design(frame.attr("terms"), frame, named_list(chosen))
    x, assign, names = design.array(), np.array(design.assign), np.array(design.names, dtype=object)
    if len(x) != len(responses):
        raise RError("'idata' must have a row for each response")
    if np.abs((x.T @ x)[assign[:, None] != assign]).max(initial=0) > 1e-8:
        raise RError("Terms in the intra-subject model matrix are not orthogonal.")
    labels = ["(Intercept)", *read_terms(frame.attr("terms")).labels]
    return {
        labels[k]: matrix(x[:, assign == k], responses, names[assign == k])
        for k in distinct(assign)
    }


@method(
    'Anova.mlm(mod, type = "II", idata = NULL, idesign = NULL,'
    ' icontrasts = c("contr.sum", "contr.poly"),'
    ' test.statistic = c("Pillai", "Wilks", "Hotelling-Lawley", "Roy"),'
    " imatrix, SSPE, error.df, ...)"
)
def anova_mlm(
    r: Evaluator,
    mod: RList,
    type: Value,
    idata: Value,
    idesign: Value,
    icontrasts: Strings,
    test_statistic: Test,
) -> RList:
    """A multivariate test of each term. `idata` and `idesign` describe repeated measures."""
    fit, responses = LinearFit(mod), axis_names(mod["coefficients"], 1)
    error = error_products(fit)
    kind, tests = _hypotheses(fit, type, idata is not None)
    parts: dict[str, Any] = {"SSP": {}, "SSPE": matrix(error, responses, responses)}
    if idata is None:
        parts["SSP"] = {k: matrix(ssp, responses, responses) for k, (_, ssp) in tests.items()}
        df = [each for each, _ in tests.values()]
    else:
        parts, df = {"SSP": {}, "SSPE": {}, "P": {}}, []
        names = numbered(len(error)) if responses is None else responses
        for inner, contrasts in _within(r, idata, idesign, np.resize(icontrasts, 2), names).items():
            p, columns = as_columns(contrasts), axis_names(contrasts, 1)
            for outer, (count, ssp) in tests.items():
                label = ":".join(k for k in (outer, inner) if k != "(Intercept)") or outer
                parts["SSP"][label] = matrix(p.T @ ssp @ p, columns, columns)
                parts["SSPE"][label] = matrix(p.T @ error @ p, columns, columns)
                parts["P"][label] = contrasts
                df.append(count)
    labels = list(parts["SSP"])
    parts |= {"df": doubles(df, labels), "error.df": fit.df, "terms": labels}
    return named_list(
        parts | {"repeated": idata is not None, "type": kind, "test": test_statistic}, "Anova.mlm"
    )


@builtin("Manova(mod, ...)")
def manova(r: Evaluator, mod: Value, dots: Dots) -> Value:
    """`Anova` of a linear model with several responses."""
    return r.call("Anova", mod, dots)


@method(
    "linearHypothesis.mlm(model, hypothesis.matrix, rhs = NULL, SSPE, V, test = NULL, idata,"
    ' icontrasts, idesign, iterms, P = NULL, title = "", ...,'
    " singular.ok = FALSE, verbose = FALSE)"
)
def multivariate_hypothesis(
    model: RList, hypothesis_matrix: Value, rhs: Value, test: Strings | None, p: Value, title: str
) -> RList:
    """Test linear equations in the coefficients of several responses, or of combinations `P`."""
    fit, coefficients = LinearFit(model), as_columns(model["coefficients"])
    if fit.rank < len(coefficients):
        raise RError("there are aliased coefficients in the model")
    left, right, _ = restrictions(hypothesis_matrix, None, fit.names.tolist())
    mixture = np.eye(coefficients.shape[1]) if p is None else as_columns(p)
    if len(mixture) != coefficients.shape[1]:
        raise RError("'P' must have a row for each response")
    responses = axis_names(model["coefficients"], 1)
    names = responses if p is None else axis_names(p, 1)
    gaps = left @ coefficients @ mixture
    targets = as_columns(doubles(right) if rhs is None else rhs)
    if targets.shape not in (gaps.shape, (len(gaps), 1), (1, 1)):
        raise RError("'rhs' must have a row for each equation and a column for each response")
    gaps -= targets
    ssp = gaps.T @ np.linalg.solve(left @ fit.unscaled_covariance @ left.T, gaps)
    parts = {
        "SSPH": matrix(ssp, names, names),
        "SSPE": matrix(mixture.T @ error_products(fit) @ mixture, names, names),
        "df": len(left),
        "r": mixture.shape[1],
        "df.residual": fit.df,
        "P": None if p is None else matrix(mixture, responses, names),
        "title": title,
        "test": [each for each in _TESTS if test is None or each in test],
        "singular": False,
    }
    return named_list(parts, "linearHypothesis.mlm")


@method(
    'print.linearHypothesis.mlm(x, digits = getOption("digits"), ..., SSP = TRUE, SSPE = SSP)',
    visible=False,
)
def print_multivariate_hypothesis(
    r: Evaluator, x: RList, digits: int, ssp: bool, sspe: bool
) -> Value:
    """Show the sums of squares and products, and the multivariate tests."""
    if ssp:
        _show_products(r, x["P"], x["SSPH"], digits)
    if sspe:
        r.out.line("\nSum of squares and products for error:")
        r.out.show(x["SSPE"], digits=digits)
    term = _Term(joined(x["title"]), x["df"], as_columns(x["SSPH"]), as_columns(x["SSPE"]), None)
    _show_tests(r, term, as_strings(x["test"]).tolist(), x["df.residual"], digits)
    return x


def _terms(x: RList) -> Iterator[_Term]:
    for (label, ssp), df in zip(x["SSP"].items(), as_doubles(x["df"]), strict=True):
        error = x["SSPE"][label] if x["repeated"] else x["SSPE"]
        contrasts = as_columns(x["P"][label]) if x["repeated"] else None
        yield _Term(label, df, as_columns(ssp), as_columns(error), contrasts)


def _test_table(
    tests: list[tuple[_Term, str]], rows: list[str], error_df: int, heading: str
) -> RList:
    figures = []
    for term, test in tests:
        if np.linalg.matrix_rank(term.error) < len(term.error):
            raise RError("The error SSP matrix is apparently of deficient rank")
        roots = characteristic_roots(term.hypothesis, term.error)
        figures.append((term.df, *multivariate_test(test, roots, term.df, error_df)))
    columns = dict(
        zip(("Df", "test stat", "approx F", "num Df", "den Df"), np.array(figures).T, strict=True)
    )
    columns["Pr(>F)"] = f_p_values(columns["approx F"], columns["num Df"], columns["den Df"])
    return anova_table(columns, rows, [heading])


def _title(x: RList) -> str:
    return f"\nType {joined(x['type'])} {'Repeated Measures ' * x['repeated']}MANOVA Tests:"


@method("print.Anova.mlm(x, ...)", visible=False)
def print_anova_mlm(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show one multivariate test of each term."""
    test, labels = joined(x["test"]), as_strings(x["terms"]).tolist()
    heading = f"{_title(x)} {test} test statistic"
    r.out.show(
        _test_table([(term, test) for term in _terms(x)], labels, x["error.df"], heading), dots
    )
    return x


def _univariate(x: RList) -> dict[str, Value]:
    """Tests that assume sphericity; tests of it; and p-values corrected for its lack."""
    rows, spherical, corrected, error_df = {}, {}, {}, x["error.df"]
    for label, df, hypothesis, error, contrasts in _terms(x):
        size, root = len(error), np.linalg.inv(np.linalg.qr(np.asarray(contrasts), mode="r"))
        error, explained = root.T @ error @ root, np.trace(root.T @ hypothesis @ root)
        ratio = np.array([explained / df / (np.trace(error) / error_df)])
        p_value = f_p_values(ratio, df * size, error_df * size).item()
        rows[label] = explained, df * size, np.trace(error), error_df * size, ratio.item(), p_value
        if 1 < size <= error_df:
            spherical[label] = mauchly(error, error_df, len(np.asarray(contrasts)))[::2]
            corrected[label] = [
                figure
                for epsilon in sphericity_epsilons(error, error_df)
                for share in [min(epsilon, 1) * size]
                for figure in (epsilon, f_p_values(ratio, df * share, error_df * share).item())
            ]
    if any(row[2] > 1 for row in corrected.values()):
        warn("HF eps > 1 treated as 1")
    tables: dict[str, tuple[dict[str, Any], tuple[str, ...]]] = {
        "univariate.tests": (rows, ("Sum Sq", "num Df", "Error SS", "den Df", "F value", "Pr(>F)")),
        "pval.adjustments": (corrected, ("GG eps", "Pr(>F[GG])", "HF eps", "Pr(>F[HF])")),
        "sphericity.tests": (spherical, ("Test statistic", "p-value")),
    }
    return {
        name: matrix(
            np.array(list(table.values())).reshape(-1, len(columns)), list(table), columns
        ).with_attrs({"class": class_attr("anova") if name.endswith("tests") else None})
        for name, (table, columns) in tables.items()
    }


@method(
    "summary.Anova.mlm(object, test.statistic, univariate = TRUE, multivariate = TRUE, ...,"
    " p.adjust.method)"
)
def summary_anova_mlm(
    object: RList, test_statistic: Strings | None, univariate: bool, multivariate: bool
) -> RList:
    """All four multivariate tests of each term, and for repeated measures the univariate ones."""
    tests = [test for test in _TESTS if test_statistic is None or test in test_statistic]
    parts = {"type": object["type"], "repeated": object["repeated"], "anova": object}
    parts |= {"tests": tests if multivariate else None}
    return named_list(
        parts | (_univariate(object) if univariate and object["repeated"] else {}),
        "summary.Anova.mlm",
    )


def _print_multivariate(
    r: Evaluator, x: RList, tests: list[str], digits: int, ssp: bool, sspe: bool
) -> None:
    r.out.line(_title(x))
    if sspe and not x["repeated"]:
        r.out.line("\nSum of squares and products for error:")
        r.out.show(x["SSPE"], digits=digits)
    for term in _terms(x):
        r.out.line(f"\n{_RULE}\n \nTerm: {term.label} ")
        if ssp:
            mixture = None if x["P"] is None else x["P"][term.label]
            _show_products(r, mixture, x["SSP"][term.label], digits)
        _show_tests(r, term, tests, x["error.df"], digits)


def _show_products(r: Evaluator, contrasts: Value, products: Value, digits: int) -> None:
    if contrasts is not None:
        r.out.line("\n Response transformation matrix:")
        r.out.show(contrasts, digits=digits)
    r.out.line("\nSum of squares and products for the hypothesis:")
    r.out.show(products, digits=digits)


def _show_tests(r: Evaluator, term: _Term, tests: list[str], error_df: int, digits: int) -> None:
    heading = f"\nMultivariate {plural('Test', len(tests))}: {term.label}"
    table = _test_table([(term, test) for test in tests], tests, error_df, heading)
    r.out.show(table, digits=digits)


@method(
    'print.summary.Anova.mlm(x, digits = getOption("digits"), ..., SSP = TRUE, SSPE = SSP)',
    visible=False,
)
def print_summary_anova_mlm(r: Evaluator, x: RList, digits: int, ssp: bool, sspe: bool) -> Value:
    """Show the multivariate and univariate tests of each term."""
    if x["tests"] is not None:
        _print_multivariate(r, x["anova"], as_strings(x["tests"]).tolist(), digits, ssp, sspe)
    if x["univariate.tests"] is None:
        return x
    r.out.line(
        f"\nUnivariate Type {joined(x['type'])} Repeated-Measures ANOVA Assuming Sphericity\n"
    )
    r.call("print.anova", x["univariate.tests"])
    if len(corrections := x["pval.adjustments"]):
        r.out.line("\n\nMauchly Tests for Sphericity\n")
        r.call("print.anova", x["sphericity.tests"])
        r.out.line(
            "\n\nGreenhouse-Geisser and Huynh-Feldt Corrections\n for Departure from Sphericity\n"
        )
        r.call("print.anova", r.call("[", corrections, MISSING, [1, 2], drop=False))
        r.out.line()
        r.out.show(r.call("[", corrections, MISSING, [3, 4], drop=False))
    return x
