"""The naive Bayes classifier."""

from __future__ import annotations

import numpy as np

from rlite.formula.frame import model_frame
from rlite.formula.terms import read_terms
from rlite.library.api import (
    Choice,
    Console,
    DataFrame,
    Evaluator,
    Lazy,
    MatchedCall,
    Quoted,
    RError,
    Value,
    generic,
    method,
    not_supported,
    warn,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import dim_of, is_numeric, set_attr
from rlite.runtime.build import (
    boxed,
    from_array,
    logicals,
    make_call,
    matrix,
    named_list,
    shape_attrs,
    strings,
)
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_doubles, as_logicals, as_strings
from rlite.runtime.factors import as_factor, factor_codes, levels_of, make_factor
from rlite.runtime.frames import row_count
from rlite.runtime.language import called
from rlite.runtime.ordering import match
from rlite.runtime.values import NA_REAL, Array, Character, Logical, RList, length

generic(__name__, "naiveBayes(x, ...)")


def _mean_and_spread(values: Array) -> tuple[float, float]:
    count = len(values)
    return values.mean() if count else NA_REAL, values.std(ddof=1) if count > 1 else NA_REAL


def _conditional(
    column: Value, classes: Array, levels: Array, titles: list[str], laplace: float
) -> Value:
    """For each class, the mean and standard deviation, or the shares of the levels."""
    if is_numeric(column):
        values = as_doubles(column)
        groups = [values[(classes == code) & ~np.isnan(values)] for code in range(len(levels))]
        table = np.array(list(map(_mean_and_spread, groups)))
        return from_array(table, shape_attrs(table.shape, (levels, None), titles))
    is_logical = isinstance(boxed(column), Logical)
    factor = (
        make_factor(as_logicals(column), ["FALSE", "TRUE"]) if is_logical else as_factor(column)
    )
    codes, own = factor_codes(factor), levels_of(factor)
    counts, known = np.full((len(levels), len(own)), laplace), (codes >= 0) & (classes >= 0)
    np.add.at(counts, (classes[known], codes[known]), 1)
    # As in e1071, text has no levels, so its smoothing is left out of the totals.
    unlevelled = laplace * len(own) * isinstance(boxed(column), Character)
    shares = counts / (counts.sum(axis=1, keepdims=True) - unlevelled)
    return set_attr(
        from_array(shares, shape_attrs(shares.shape, (levels, own), titles)), "class", "table"
    )


def _fit(x: RList, y: Value, name: str, laplace: float, call: Call) -> Value:
    factor = as_factor(y)
    if len(factor) != row_count(x):
        raise RError("all arguments must have the same length")
    if any(length(column) != len(factor) for column in x):
        raise RError("each predictor must be a single column")
    classes, levels = factor_codes(factor), levels_of(factor)
    counts = np.bincount(classes[classes >= 0], minlength=len(levels))
    tables = {key: _conditional(v, classes, levels, [name, key], laplace) for key, v in x.items()}
    parts = {
        "apriori": set_attr(
            from_array(counts, shape_attrs(counts.shape, [levels], [name])), "class", "table"
        ),
        "tables": tables,
        "levels": strings(levels),
        "isnumeric": logicals(list(map(is_numeric, x)), x.names),
        "call": call,
    }
    return named_list(parts, "naiveBayes")


@method("naiveBayes.default(x, y, laplace = 0, ...)")
def naive_bayes(call: MatchedCall, x: DataFrame, y: Lazy, laplace: float) -> Value:
    """A classifier that takes the predictors as independent within each class."""
    return _fit(x, y.force(), y.text, laplace, call)


def _fit_table(r: Evaluator, formula: Value, table: Value, laplace: float, call: Call) -> Value:
    """From counts, whose dimensions are the variables."""
    variables = r.call("as.data.frame", table)
    model = read_terms(r.call("terms", formula, data=r.call("[", variables, -len(variables))))
    response, used = model.names[0], [model.names[term[0][0]] for term in model.codings]
    apriori = r.call("marginSums", table, response)
    counts = {name: r.call("marginSums", table, [response, name]) for name in used}
    parts = {
        "apriori": apriori,
        "tables": {
            name: r.call("proportions", r.call("+", each, laplace), 1)
            for name, each in counts.items()
        },
        "levels": strings(apriori.names),
        "isnumeric": logicals([False] * len(used), used),
        "call": call,
    }
    return named_list(parts, "naiveBayes")


@method("naiveBayes.formula(formula, data, laplace = 0, ..., subset, na.action = na.pass)")
def naive_bayes_formula(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value,
    laplace: float,
    subset: Quoted | None,
    na_action: Value,
) -> Value:
    """A naive Bayes classifier of a formula's response."""
    if dim_of(data) is not None:
        if subset is not None:
            raise not_supported("'subset' of a table")
        return _fit_table(r, formula, data, laplace, called(call, "naiveBayes.formula"))
    frame = model_frame(r, formula, data, subset, na_action)
    used = as_strings(frame.attr("terms").attr("term.labels"))
    columns = r.call("[", frame, strings([label.strip("`") for label in used]))
    call = make_call("naiveBayes.default", x=Symbol("X"), y=Symbol("Y"), laplace=Symbol("laplace"))
    return _fit(columns, frame.data[0], "Y", laplace, call)


@method("print.naiveBayes(x, ...)", visible=False)
def print_naive_bayes(r: Evaluator, out: Console, x: RList) -> Value:
    """Show the classes' shares and each predictor's distribution within them."""
    out.line("\nNaive Bayes Classifier for Discrete Predictors\n\nCall:")
    out.show(x["call"])
    out.line("\nA-priori probabilities:")
    out.show(r.call("/", x["apriori"], r.call("sum", x["apriori"])))
    out.line("\nConditional probabilities:")
    for table in x["tables"]:
        out.show(table)
        out.line()
    return x


def _likelihoods(
    table: Value, column: Value, is_number: bool, threshold: float, eps: float
) -> Array:
    """(rows, classes); 1 where the predictor is missing or of a level never seen."""
    cells = real_matrix(table)
    if is_number:
        values, spread = as_doubles(column), np.where(cells[:, 1] <= eps, threshold, cells[:, 1])
        scores = (values[:, None] - cells[:, 0]) / spread
        result, known = np.exp(-(scores**2) / 2) / (spread * np.sqrt(2 * np.pi)), ~np.isnan(values)
    else:
        codes = match(column, strings(axis_names(table, 1)))  # type: ignore[arg-type]
        result, known = cells.T[codes], codes >= 0
    return np.where(known[:, None], np.where(result <= eps, threshold, result), 1)


@method(
    'predict.naiveBayes(object, newdata, type = c("class", "raw"), threshold = 0.001, eps = 0, ...)'
)
def predict_naive_bayes(
    object: RList, newdata: DataFrame, type: Choice, threshold: float, eps: float
) -> Value:
    """The most probable class of each row, or the probabilities of all."""
    logs = np.tile(np.log(as_doubles(object["apriori"])), (row_count(newdata), 1))
    kinds = as_logicals(object["isnumeric"])
    for (name, table), is_number in zip(object["tables"].items(), kinds, strict=True):
        if name not in newdata or (is_number and not is_numeric(newdata[name])):
            warn(f"Type mismatch between training and new data for variable '{name}'.")
        if name in newdata:
            logs += np.log(_likelihoods(table, newdata[name], is_number, threshold, eps))
    levels = object["levels"]
    if type == "raw":
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        return matrix(weights / weights.sum(axis=1, keepdims=True), None, as_strings(levels))
    best = np.nan_to_num(logs, nan=-np.inf).argmax(axis=1)
    return make_factor(best, as_strings(levels))
