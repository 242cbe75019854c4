"""Fitting an elastic-net path."""

from __future__ import annotations

from typing import Annotated, Any

import numpy as np

from rlite.estimation.elastic_net import Options, Path, fit_path
from rlite.formula.matrices import as_columns
from rlite.interpreter.parameters import to_float
from rlite.library.api import (
    MISSING,
    Between,
    Choice,
    Doubles,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    not_supported,
    warn,
)
from rlite.library.base.factors import as_factor
from rlite.library.glmnet.sparse import sparse_matrix
from rlite.library.stats.matrix_arguments import partial_choice
from rlite.runtime.attributes import dim_of, is_number_like
from rlite.runtime.build import doubles, integers, matrix, name_attrs, named_list, numbered, strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.factors import factor_codes, levels_of
from rlite.runtime.frames import is_frame
from rlite.runtime.subscripts import positions
from rlite.runtime.values import Array, Character, Double, RList, Vector

CLASSES = {
    "gaussian": "elnet",
    "binomial": "lognet",
    "poisson": "fishnet",
    "multinomial": "multnet",
}
_CONTROLS = {
    "thresh": "threshold",
    "maxit": "most_passes",
    "dfmax": "most_nonzero",
    "fdev": "least_gain",
    "devmax": "most_explained",
}
_LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log"}
_WIDE = 500  # from this many predictors, a Gaussian path updates residuals, not covariances


def predictor_matrix(r: Evaluator, x: Value) -> Vector:
    """A column of text that is not numbers, as `as.matrix` makes of a factor, plays no part."""
    table = as_vector(r.call("data.matrix", x) if is_frame(x) else x)
    if not isinstance(table, Character) or table.has_na():
        return table
    values = as_columns(table)
    return Double(np.where(np.isnan(values).any(axis=0), 0, values).ravel("F"), table.attrs)


def _class_shares(y: Value) -> tuple[Array, Array, Array]:
    """Each case's share in each class, its count, and the names of the classes."""
    if len(dim := dim_of(y) or ()) == 2 and dim[1] > 1:
        counts = as_columns(y)
        totals, names = counts.sum(axis=1), (as_vector(y).dimnames or [None, None])[1]
        numbers = strings(numbered(dim[1])).data
        return (
            counts.T / np.where(totals > 0, totals, 1),
            totals,
            numbers if names is None else names,
        )
    group = as_factor(y)
    shares = (factor_codes(group) == np.arange(len(levels_of(group)))[:, None]) * 1.0
    return np.where(group.na_mask(), np.nan, shares), np.ones(len(group)), levels_of(group)


def response_rows(family: str, y: Value) -> tuple[Array, Array, Array | None]:
    """The response as (classes, cases), the weight that it gives each case, and the class names."""
    if family in ("binomial", "multinomial"):
        shares, totals, names = _class_shares(y)
        if family == "binomial" and len(names) > 2:
            raise RError("More than two classes; use multinomial family instead in call to glmnet")
        return shares[1:] if family == "binomial" else shares, totals, names
    if not is_number_like(y):
        raise RError(f"'y' must be numeric for the {family} family")
    values = as_doubles(y)
    if family == "poisson" and (values < 0).any():
        raise RError("negative responses encountered;  not permitted for Poisson family")
    return values[None, :], np.ones(len(values)), None


def _family_name(family: Value) -> str:
    if isinstance(family, RList):
        name, link = ("".join(as_strings(family[part])) for part in ("family", "link"))
        if _LINKS.get(name) != link:
            raise not_supported(f"the {name} family with the {link} link")
        return name
    name = partial_choice(as_strings(family)[0], (*CLASSES, "cox", "mgaussian"), "'family'")
    if name not in CLASSES:
        raise not_supported(f'family "{name}"')
    return name


def _check_classes(family: str, y: Array, totals: Array) -> None:
    counts = (np.vstack((1 - y.sum(axis=0), y)) if family == "binomial" else y) @ totals
    if len(counts) < 2 or counts.min() <= 1:
        raise RError("one multinomial or binomial class has 1 or 0 observations; not allowed")
    if counts.min() < 8:
        warn("one multinomial or binomial class has fewer than 8  observations; dangerous ground")


def _checked_predictors(x: Vector, responses: Array) -> Array:
    if len(x.dim or ()) != 2 or as_columns(x).shape[1] < 2 or not len(x):
        raise RError("x should be a matrix with 2 or more columns")
    values = as_columns(x)
    if not np.isfinite(values).all():
        raise RError("x has missing values; consider using makeX() to impute them")
    if responses.shape[1] != len(values):
        raise RError(
            f"number of observations in y ({responses.shape[1]}) not equal to the number of rows"
            f" of x ({len(values)})"
        )
    if not np.isfinite(responses).all():
        raise RError("y has missing or infinite values")
    return values


def case_weights(weights: Array | None, count: int) -> Array:
    if weights is None:
        return np.ones(count)
    if len(weights) != count or not ((weights >= 0).all() and 0 < weights.sum() < np.inf):
        raise RError(f"'weights' must be {count} non-negative numbers, one for each row of x")
    return weights


def _for_each_predictor(values: Array, width: int, name: str) -> Array:
    if len(values) not in (1, width) or np.isnan(values).any():
        raise RError(f"'{name}' must have 1 value, or one for each of the {width} columns of x")
    return np.resize(values, width)


def _controls(control: RList, given: dict[str, Value]) -> dict[str, Any]:
    settings = {name: value for name, value in given.items() if value not in (MISSING, None)}
    settings |= {name: value for name, value in control.items() if name != "trace.it"}
    if unknown := [name for name in settings if name not in _CONTROLS]:
        raise not_supported(f"control '{unknown[0]}'")
    numbers = {_CONTROLS[name]: to_float(value, name) for name, value in settings.items()}
    return {name: int(value) if name == "most_passes" else value for name, value in numbers.items()}


def _path_parts(path: Path, names: list[str], classes: Array | None) -> dict[str, Any]:
    steps = [f"s{number}" for number in range(len(path.penalties))]
    slopes = path.coefficients[:, 1:]
    betas = [sparse_matrix(each, names, steps) for each in slopes]
    parts: dict[str, Any] = {"a0": doubles(path.coefficients[0, 0], steps), "beta": betas[0]}
    if len(betas) > 1:
        parts = {
            "a0": matrix(path.coefficients[:, 0], classes, steps),
            "beta": RList(betas, name_attrs(classes)),
            "dfmat": matrix((slopes != 0).sum(axis=1) * 1.0, classes, steps),
        }
    return parts | {
        "df": integers(slopes.any(axis=0).sum(axis=0)),
        "dim": integers(slopes.shape[1:]),
        "lambda": path.penalties,
        "dev.ratio": path.explained,
        "nulldev": path.null_deviance,
        "npasses": path.passes,
        "jerr": 0 if path.converged else -len(steps) - 1,
    }


@builtin(
    'glmnet(x, y, family = c("gaussian", "binomial", "poisson", "multinomial", "cox", "mgaussian"),'
    " weights = NULL, offset = NULL, alpha = 1, nlambda = 100, lambda.min.ratio, lambda = NULL,"
    " standardize = TRUE, intercept = TRUE, thresh = 1e-07, dfmax = NULL, pmax = NULL,"
    " exclude = NULL, penalty.factor = 1, lower.limits = -Inf, upper.limits = Inf, maxit = 1e+05,"
    ' type.gaussian = c("covariance", "naive"), type.logistic = c("Newton", "modified.Newton"),'
    ' standardize.response = FALSE, type.multinomial = c("ungrouped", "grouped"), relax = FALSE,'
    " trace.it = 0, control = list(), ...)",
    ignore=("trace.it",),
)
def glmnet(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    y: Value,
    family: Value,
    weights: Doubles | None,
    offset: Value,
    alpha: float,
    nlambda: Annotated[int, Between(1, 100_000)],
    lambda_min_ratio: Annotated[float, Between(0, 0.999999)] | None,
    lambda_: Doubles | None,
    standardize: bool,
    intercept: bool,
    thresh: Value | Missing,
    dfmax: Value,
    exclude: Value,
    penalty_factor: Doubles,
    lower_limits: Doubles,
    upper_limits: Doubles,
    maxit: Value | Missing,
    type_gaussian: Choice | Missing,
    control: RList,
) -> RList:
    """Fit a generalized linear model for each of a falling sequence of penalties.

    `alpha = 1` is the lasso, `alpha = 0` ridge regression, and anything between the elastic net.
    """
    if not 0 <= alpha <= 1:
        warn("alpha >1; set to 1" if alpha > 1 else "alpha<0; set to 0")
        alpha = float(alpha > 1)
    given = r.call(family) if isinstance(family, Function) else family
    family = _family_name(given)
    table, (responses, totals, classes) = predictor_matrix(r, x), response_rows(family, y)
    values = _checked_predictors(table, responses)
    count, width = values.shape
    if classes is not None:
        _check_classes(family, responses, totals)
    if lambda_ is not None and not (len(lambda_) and (lambda_ >= 0).all()):
        raise RError("lambdas should be non-negative")
    if (lower_limits > 0).any() or (upper_limits < 0).any():
        raise RError("Lower limits should be non-positive, and upper limits non-negative")
    factors = _for_each_predictor(penalty_factor, width, "penalty.factor")
    factors[positions(exclude, width).at] = np.inf
    options = Options(
        family=family,
        alpha=alpha,
        penalties=None if lambda_ is None else np.sort(lambda_)[::-1].copy(),
        steps=nlambda,
        least_ratio=(0.01 if count < width else 1e-4)
        if lambda_min_ratio is None
        else lambda_min_ratio,
        standardize=standardize,
        intercept=intercept,
        factors=factors,
        lower=_for_each_predictor(lower_limits, width, "lower.limits"),
        upper=_for_each_predictor(upper_limits, width, "upper.limits"),
        by_covariances=width < _WIDE if type_gaussian is MISSING else type_gaussian == "covariance",
        **_controls(control, {"thresh": thresh, "maxit": maxit, "dfmax": dfmax}),
    )
    offsets = offset_rows(offset, responses.shape)
    path = fit_path(values, responses, case_weights(weights, count) * totals, offsets, options)
    if not path.converged:
        number = len(path.penalties) + 1
        warn(f"no convergence at lambda number {number}; solutions for larger lambdas returned")
    heads = (table.dimnames or [None, None])[1]
    names = numbered(width, "V") if heads is None else heads.tolist()
    parts = _path_parts(path, names, classes) | {"offset": offset is not None}
    if isinstance(given, RList):
        about = {"call": call, "family": given, "nobs": count}
        return named_list(parts | about, ("glmnetfit", "glmnet"))
    if classes is not None:
        parts["classnames"] = classes
    if family == "multinomial":
        parts["grouped"] = False
    return named_list(parts | {"call": call, "nobs": count}, (CLASSES[family], "glmnet"))


def offset_rows(offset: Value, shape: tuple[int, ...]) -> Array:
    if offset is None:
        return np.zeros(shape)
    rows = as_columns(offset).T
    if rows.shape != shape or not np.isfinite(rows).all():
        raise RError("the offset must have a finite value for each case")
    return np.ascontiguousarray(rows)
