"""Multivariate analysis of variance."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rlite.estimation.householder import decompose
from rlite.estimation.regression.multivariate import (
    characteristic_roots,
    multivariate_test,
    sphericity_epsilons,
)
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns, axis_names, like
from rlite.library.api import (
    Caller,
    Choice,
    Dots,
    Evaluator,
    LazyDots,
    RError,
    ThisCall,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.stats.coefficient_tables import anova_table
from rlite.library.stats.lm_anova import (
    Columns,
    after_na,
    comparable_fits,
    f_p_values,
    model_list,
    term_sums,
)
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, matrix, named_list, numbered, strings
from rlite.runtime.code import Call
from rlite.runtime.frames import make_frame
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import NA_REAL, Array, RList

generic(__name__, "SSD(object, ...)")
generic(__name__, "estVar(object, ...)")

Test = Literal["Pillai", "Wilks", "Hotelling-Lawley", "Roy"]
_TESTS = 'test = c("Pillai", "Wilks", "Hotelling-Lawley", "Roy")'


def _as_manova(fit: RList) -> RList:
    if not inherits(fit, "mlm"):
        raise RError("need multiple responses")
    return fit.with_attrs({"class": class_attr(("manova", *fit.classes))})


@builtin("manova(...)")
def manova(r: Evaluator, caller: Caller, call: ThisCall, dots: LazyDots) -> Value:
    """Fit an analysis of variance to several responses at once."""
    fit = r.apply(r.find_function("aov"), dots.values, dots.names, call, caller)
    if inherits(fit, "aovlist"):
        return RList(list(map(_as_manova, fit)), fit.attrs).with_attrs({"call": call})
    return assign_dollar(_as_manova(fit), "call", call)


def error_products(fit: LinearFit) -> Array:
    """The weighted sums of squares and products of the residuals."""
    residuals, weights = as_columns(fit["residuals"]), fit.weights
    return residuals.T @ (residuals if weights is None else residuals * weights[:, None])


def _by_response(fit: LinearFit, products: Array) -> Value:
    names = axis_names(fit["residuals"], 1)
    return matrix(products, names, names)


@method("SSD.mlm(object, ...)")
def ssd_mlm(object: Value) -> RList:
    """The sums of squares and products of the residuals of several responses."""
    fit = LinearFit(object)
    products = _by_response(fit, error_products(fit))
    return named_list({"SSD": products, "call": fit["call"], "df": fit.df}, "SSD")


@method("estVar.SSD(object, ...)", aliases=("estVar.mlm",))
def est_var(object: RList) -> Value:
    """The estimated covariance matrix of the errors of several responses."""
    sums = object if inherits(object, "SSD") else ssd_mlm(object)
    return like(sums["SSD"], as_columns(sums["SSD"]) / number(sums["df"]))


def _roots(hypotheses: list[Array], error: Array, tol: float) -> list[Array]:
    spread = np.sqrt(error.diagonal())
    scaled = np.nan_to_num(error / np.outer(spread, spread))
    if (rank := decompose(scaled, tol).rank) < len(error):
        raise RError(f"residuals have rank {rank} < {len(error)}")
    return [characteristic_roots(hypothesis, error) for hypothesis in hypotheses]


def _test_columns(test: str, roots: list[Array], df: Array, error_df: int) -> Columns:
    rows = [multivariate_test(test, *each, error_df) for each in zip(roots, df, strict=True)]
    value, ratio, numerator, denominator = np.array(rows).reshape(-1, 4).T
    columns = {test: value, "approx F": ratio, "num Df": numerator, "den Df": denominator}
    return {**columns, "Pr(>F)": f_p_values(ratio, numerator, denominator)}


@method(f"summary.manova(object, {_TESTS}, intercept = FALSE, tol = 1e-07, ...)")
def summary_manova(object: Value, test: Test, intercept: bool, tol: float) -> RList:
    """A multivariate test of each term."""
    if not inherits(object, "maov"):
        raise RError('object must be of class "manova" or "maov"')
    fit = LinearFit(object)
    labels, df, effects = term_sums(fit, intercept) if fit.rank else ([], np.empty(0), [])
    products = [each.T @ each for each in effects] + [error_products(fit)]
    roots = _roots(products[:-1], products[-1], tol) if labels else []
    tests = _test_columns(test, roots, df, fit.df)
    labels, columns = [*labels, "Residuals"], {"Df": np.append(df, fit.df) * 1.0}
    columns |= {name: np.append(column, NA_REAL) for name, column in tests.items()}
    sums = {label: _by_response(fit, each) for label, each in zip(labels, products, strict=True)}
    parts = {"row.names": strings(labels), "SS": named_list(sums)}
    parts["Eigenvalues"] = matrix(np.array(roots).reshape(-1, len(products[0])), labels[:-1])
    parts["stats"] = matrix(np.array(list(columns.values())).T, labels, list(columns))
    return named_list(parts, "summary.manova")


@method(
    'print.summary.manova(x, digits = getOption("digits"), ...)', visible=False, ignore=("digits",)
)
def print_summary_manova(r: Evaluator, x: RList) -> Value:
    """Show multivariate tests."""
    r.call("print.anova", x["stats"])
    return x


def _projection(r: Evaluator, design: Value, idata: Value, size: int) -> Array:
    columns = r.call("model.matrix", design, idata) if inherits(design, "formula") else design
    if len(values := as_columns(columns)) != size:
        raise RError("non-conformable arguments")
    return values @ np.linalg.pinv(values)


def within_contrasts(r: Evaluator, size: int, t: Value, m: Value, x: Value, idata: Value) -> Array:
    """The contrasts among responses, as rows: `t`, or those within `m` and orthogonal to `x`."""
    if t is None:
        idata = make_frame({"index": np.arange(1, size + 1)}) if idata is None else idata
        kept = np.eye(size) if m is None else _projection(r, m, idata, size)
        kept = kept if x is None else kept - _projection(r, x, idata, size)
        contrasts = kept[(qr := decompose(kept.round(12), 1e-6)).pivot[: qr.rank]]
    else:
        contrasts = as_columns(t)
    if contrasts.shape[1] != size or not len(contrasts):
        raise RError("non-conformable arguments")
    return contrasts


def contrast_notes(r: Evaluator, m: Value, x: Value) -> list[str]:
    notes = []
    for title, design in (("orthogonal to", x), ("spanned by", m)):
        if design is not None:
            with r.out.captured() as pieces:
                r.out.show(design.replace_attrs(None) if isinstance(design, Call) else design)
            notes.append(f"\nContrasts {title}\n{''.join(pieces)}")
    return notes


def _spherical_columns(
    hypotheses: list[Array], df: Array, error: Array, error_df: int
) -> tuple[Columns, str]:
    """Univariate tests that assume sphericity, and with two corrections for its lack."""
    size, epsilons = len(error), sphericity_epsilons(error, error_df)
    ratios = np.array([each.trace() for each in hypotheses]) / df / (error.trace() / error_df)
    numerator, denominator = 1.0 * df * size, np.full(len(df), 1.0 * error_df * size)
    columns = {"F": ratios, "num Df": numerator, "den Df": denominator}
    for name, share in zip(
        ("Pr(>F)", "G-G Pr", "H-F Pr"), np.minimum((1, *epsilons), 1), strict=True
    ):
        columns[name] = f_p_values(ratios, numerator * share, denominator * share)
    first, second = format_numbers(epsilons, 4)
    return columns, f"Greenhouse-Geisser epsilon: {first}\nHuynh-Feldt epsilon:        {second}\n"


@method(
    'anova.mlm(object, ..., test = c("Pillai", "Wilks", "Hotelling-Lawley", "Roy", "Spherical"),'
    " Sigma, T = NULL, M = NULL, X = NULL, idata = NULL, tol = 1e-07)"
)
def anova_mlm(
    r: Evaluator,
    object: RList,
    dots: Dots,
    test: Choice,
    t: Value,
    m: Value,
    x: Value,
    idata: Value,
    tol: float,
) -> RList:
    """Multivariate tests of each term, or between models; perhaps on contrasts of the responses."""
    models = comparable_fits(r, [object, *dots])
    fits, heading = list(map(LinearFit, models)), ["Analysis of Variance Table\n"]
    contrasts = within_contrasts(r, as_columns(object["residuals"]).shape[1], t, m, x, idata)
    basis = np.linalg.qr(contrasts.T)[0]
    error_dfs = np.array([fit.df for fit in fits])
    errors = [basis.T @ error_products(fit) @ basis for fit in fits]
    if len(fits) > 1:
        rows, df = numbered(len(fits)), np.diff(error_dfs)
        hypotheses = list(np.diff(errors, axis=0) * np.sign(df)[:, None, None])
        volumes = np.linalg.det(errors) * np.linalg.det(contrasts @ contrasts.T)
        columns = {"Res.Df": error_dfs * 1.0, "Df": after_na(df)}
        columns["Gen.var."] = volumes ** (1 / len(contrasts)) / error_dfs
        heading.append(model_list(r, models))
    else:
        labels, df, effects = term_sums(fits[0], True)
        rows, columns = [*labels, "Residuals"], {"Df": np.append(df, error_dfs) * 1.0}
        hypotheses = [basis.T @ each.T @ each @ basis for each in effects]
    error, error_df = errors[error_dfs.argmin()], error_dfs.min()
    if t is None:
        heading += contrast_notes(r, m, x)
    else:
        cells = np.reshape(format_numbers(contrasts.T), contrasts.shape)
        heading += ["\nContrast matrix", *map(" ".join, cells)]
    if test == "Spherical":
        tests, note = _spherical_columns(hypotheses, abs(df), error, error_df)
        heading.append(note)
    else:
        tests = _test_columns(test, _roots(hypotheses, error, tol), abs(df), error_df)
    for name, column in tests.items():
        columns[name] = after_na(column) if len(fits) > 1 else np.append(column, NA_REAL)
    return anova_table(columns, rows, heading)


@method("sigma.mlm(object, ...)")
def sigma_mlm(r: Evaluator, object: RList) -> Value:
    """The residual standard deviation of each response."""
    return r.call("sqrt", r.call("/", r.call("deviance", object), object["df.residual"]))
