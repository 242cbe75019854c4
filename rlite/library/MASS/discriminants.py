"""Linear and quadratic discriminant analysis."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.estimation.regression import discriminants
from rlite.estimation.regression.discriminants import Groups
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.matrices import as_columns, axis_labels, axis_names
from rlite.formula.terms import delete_response
from rlite.library.api import (
    MISSING,
    Caller,
    Choice,
    Dots,
    Doubles,
    Evaluator,
    LazyDots,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    generic,
    method,
    not_supported,
    option,
    warn,
)
from rlite.library.stats.lm import Parts, fit_list
from rlite.library.stats.model_frames import refitted_frame
from rlite.runtime.build import (
    boxed,
    doubles,
    from_array,
    integers,
    matrix,
    numbered,
    shape_attrs,
    strings,
)
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.factors import (
    as_factor,
    drop_unused_levels,
    factor_codes,
    levels_of,
    make_factor,
)
from rlite.runtime.language import called
from rlite.runtime.values import Array, Character, RList

generic(__name__, "lda(x, ...)")
generic(__name__, "qda(x, ...)")

Estimator = Literal["moment", "mle", "mve", "t"]
_OPTIONS = 'method = c("moment", "mle", "mve", "t"), CV = FALSE, nu = 5, ..., subset, na.action'


class _Training:
    """The checked data of an analysis."""

    def __init__(
        self,
        r: Evaluator,
        x: Value,
        grouping: Value,
        prior: Array | Missing,
        rows: Value,
        method: str,
    ) -> None:
        if method in ("mve", "t"):
            raise not_supported(f'method = "{method}"')
        given, factor = r.call("as.matrix", x), as_factor(grouping)
        if rows is not MISSING:
            given, factor = r.call("[", given, rows, MISSING, drop=False), r.call("[", factor, rows)
        values = as_columns(given)
        if not np.isfinite(np.einsum("ij,ij", values, values)):
            raise RError("infinite, NA or NaN values in 'x'")
        if len(values) != len(factor):
            raise RError("nrow(x) and length(grouping) are different")
        if factor.has_na() or not values.size:
            raise RError("'grouping' must have a group for each of one or more cases")
        used, self.all_levels = drop_unused_levels(factor), levels_of(factor)
        self.levels, self.groups = levels_of(used), Groups.of(values, factor_codes(used))
        self.cases, self.variables = axis_labels(given, 0), axis_labels(given, 1)
        self.is_present = np.isin(self.all_levels, self.levels)
        self.prior = self.groups.counts / len(values)
        if not isinstance(prior, Missing):
            if (prior < 0).any() or round(prior.sum(), 5) != 1:
                raise RError("invalid 'prior'")
            if len(prior) != len(self.all_levels):
                raise RError("'prior' is of incorrect length")
            self.prior = prior[self.is_present]

    def parts(self) -> Parts:
        return {
            "prior": doubles(self.prior, self.levels),
            "counts": integers(self.groups.counts, self.levels),
            "means": matrix(self.groups.means, self.levels, self.variables),
        }

    def classified(self, r: Evaluator, distances: Array) -> RList:
        scores = np.log(self.prior) - distances / 2
        return fit_list(_classified(r, scores, self.cases, self.levels, self.all_levels))


def _classified(r: Evaluator, log_scores: Array, cases: Any, groups: Array, levels: Array) -> Parts:
    posterior = matrix(discriminants.posterior(log_scores), cases, groups)
    best = as_integers(r.call("max.col", posterior))  # which breaks ties at random
    codes = np.array([-1, *map(levels.tolist().index, groups.tolist())]).take(best, mode="clip")
    return {"class": make_factor(codes, levels), "posterior": posterior}


@method(f"lda.default(x, grouping, prior = proportions, tol = 1e-04, {_OPTIONS})", ignore=("nu",))
def lda_default(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    grouping: Value,
    prior: Doubles | Missing,
    tol: float,
    method: Estimator,
    cv: bool,
    subset: Value | Missing,
) -> RList:
    """Find the linear combinations of variables that best separate groups."""
    data = _Training(r, x, grouping, prior, subset, method)
    if len(empty := data.all_levels[~data.is_present]):
        warn(
            f"groups {' '.join(empty)} are empty"
            if len(empty) > 1
            else f"group {empty[0]} is empty"
        )
    groups, count, is_moment = data.groups, len(data.levels), method == "moment"
    df = len(groups.x) - (count if is_moment else 0)
    sphere = discriminants.sphering(groups, df, tol)
    if sphere.shape[1] < len(sphere):
        warn("variables are collinear")
    if cv:
        return data.classified(r, discriminants.linear_left_out(groups, sphere, df))
    if count < 2:
        raise RError("discriminant analysis needs at least two groups")
    scaling, ratios = discriminants.canonical_variates(
        groups, data.prior, sphere, count - is_moment, tol
    )
    names = numbered(len(ratios), "LD")
    parts = data.parts() | {
        "scaling": matrix(scaling, data.variables, names),
        "lev": strings(data.all_levels),
        "svd": doubles(ratios),
        "N": len(groups.x),
        "call": called(call, "lda"),
    }
    return fit_list(parts, ["lda"])


@method(f"qda.default(x, grouping, prior = proportions, {_OPTIONS})", ignore=("nu",))
def qda_default(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    grouping: Value,
    prior: Doubles | Missing,
    method: Estimator,
    cv: bool,
    subset: Value | Missing,
) -> RList:
    """Classify by a normal distribution for each group, each with its own covariance."""
    data = _Training(r, x, grouping, prior, subset, method)
    groups, width = data.groups, data.groups.x.shape[1]
    if groups.counts.min() <= width or not data.is_present.all():
        raise RError("some group is too small for 'qda'")
    dfs, fits = groups.counts - (method == "moment"), []
    for group, level in enumerate(data.levels):
        if (fit := discriminants.group_sphering(groups, group, dfs[group])) is None:
            raise RError(f"rank deficiency in group {level}")
        fits.append(fit)
    spheres, log_dets = (np.array(each) for each in zip(*fits, strict=True))
    if cv:
        return data.classified(r, discriminants.quadratic_left_out(groups, spheres, log_dets, dfs))
    names = (data.variables, numbered(width), data.levels)
    scaling = from_array(spheres.transpose(1, 2, 0), shape_attrs((width, width, len(dfs)), names))
    parts = data.parts() | {
        "scaling": scaling,
        "ldet": doubles(log_dets),
        "lev": strings(data.levels),
    }
    return fit_list({**parts, "N": len(groups.x), "call": called(call, "qda")}, ["qda"])


def _are_usual(contrasts: Any) -> bool:
    usual = as_strings(option("contrasts")).tolist()
    return all(
        isinstance(boxed(each), Character) and as_strings(each)[0] in usual
        for each in contrasts or ()
    )


def _declare_formula_method(name: str) -> None:
    @method(f"{name}.formula(formula, data, ..., subset, na.action)")
    def for_formula(
        r: Evaluator,
        call: MatchedCall,
        formula: Value,
        data: Value | Missing,
        dots: LazyDots,
        subset: Quoted | None,
        na_action: Value | Missing,
    ) -> RList:
        """Discriminate between the groups on the left of a formula by the terms on its right."""
        frame = frames.model_frame(r, formula, data, subset, na_action)
        terms = frame.attr("terms")
        design = Design(terms, frame)
        fit = r.call(
            f"{name}.default", design.without_intercept(), frames.model_response(frame), dots
        )
        parts = dict(fit.items()) | {
            "terms": terms,
            "call": called(call, name),
            # R loses them with the intercept, and so predicts wrongly unless they are the usual.
            "contrasts": None
            if design.intercept and _are_usual(design.contrasts)
            else design.contrasts,
            "xlevels": frames.predictor_levels(terms, frame),
        }
        return fit_list({**parts, "na.action": frame.attr("na.action")}, fit.classes)


_declare_formula_method("lda")
_declare_formula_method("qda")


def training_argument(r: Evaluator, fit: RList, name: str, env: Any) -> Any:
    """The `x` or `grouping` of a fit that was made without a formula."""
    written = dict(fit["call"].items())
    value = r.eval(written[name], env)
    if "subset" not in written:
        return value
    rows = (r.eval(written["subset"], env), MISSING)
    return r.call("[", value, *rows[: 1 + (name == "x")], drop=False)


def new_cases(r: Evaluator, fit: RList, newdata: Value, env: Any) -> tuple[Array, Any]:
    """The variables of new cases, or else of those that were fitted; and the cases' names."""
    if fit["terms"] is not None:
        terms = delete_response(fit["terms"])
        frame = (
            refitted_frame(r, fit, Dots([])) if newdata is None
            else frames.prediction_frame(terms, newdata, fit["xlevels"])
        )  # fmt: skip
        given: Any = Design(terms, frame, fit["contrasts"]).without_intercept()
    else:
        given = training_argument(r, fit, "x", env) if newdata is None else newdata
        is_row = r.call("dim", given) is None and newdata is not None
        given = matrix(as_doubles(given)[None]) if is_row else r.call("as.matrix", given)
    if given.dim[1] != fit["means"].dim[1]:
        raise RError("wrong number of variables")
    columns, known = axis_names(given, 1), axis_names(fit["means"], 1)
    if columns is not None and known is not None and (columns != known).any():
        warn("variable names in 'newdata' do not match those in 'object'")
    return as_columns(given), axis_labels(given, 0)


def _prior(fit: RList, prior: Array | Missing) -> Array:
    if isinstance(prior, Missing):
        return as_doubles(fit["prior"])
    if (prior < 0).any() or round(prior.sum(), 5) != 1:
        raise RError("invalid 'prior'")
    if len(prior) != len(as_doubles(fit["prior"])):
        raise RError("'prior' is of incorrect length")
    return prior


@method('predict.lda(object, newdata = NULL, prior = object$prior, dimen, method = "plug-in", ...)')
def predict_lda(
    r: Evaluator,
    caller: Caller,
    object: RList,
    newdata: Value,
    prior: Doubles | Missing,
    dimen: int | None,
) -> Parts:
    """Each case's most probable group, its probability of each, and its discriminant scores."""
    (x, cases), shares = new_cases(r, object, newdata, caller), _prior(object, prior)
    means, scaling = object["means"].shaped(), object["scaling"].shaped()[:, :dimen]
    scores, centres = ((scaling.T @ (each - shares @ means).T).T for each in (x, means))
    log_scores = (centres @ scores.T).T
    log_scores += np.log(shares) - (centres**2).sum(axis=1) / 2
    parts = _classified(
        r, log_scores, cases, object["means"].dimnames[0], as_strings(object["lev"])
    )
    return {**parts, "x": matrix(scores, cases, object["scaling"].dimnames[1][:dimen])}


@method(
    "predict.qda(object, newdata = NULL, prior = object$prior,"
    ' method = c("plug-in", "predictive"), ...)'
)
def predict_qda(
    r: Evaluator,
    caller: Caller,
    object: RList,
    newdata: Value,
    prior: Doubles | Missing,
    method: Choice,
) -> Parts:
    """Each case's most probable group, and its probability of each."""
    (x, cases), levels = new_cases(r, object, newdata, caller), as_strings(object["lev"])
    spheres = object["scaling"].shaped().transpose(2, 0, 1)
    distances = discriminants.squared_distances(x, object["means"].shaped(), spheres)
    if method == "predictive":
        counts = as_doubles(object["counts"])
        distances = discriminants.predictive_distances(distances, counts, x.shape[1])
    log_scores = np.log(_prior(object, prior)) - (distances + as_doubles(object["ldet"])) / 2
    return _classified(r, log_scores, cases, levels, levels)


@method("coef.lda(object, ...)")
def coef_lda(object: RList) -> Value:
    """The coefficients of the linear discriminants."""
    return object["scaling"]
