"""`summary` of vectors, factors, matrices and data frames."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.descriptive import quantiles
from rlite.library.api import Count, Dots, Evaluator, RError, Value, generic, method, option
from rlite.library.base.reductions import without_na
from rlite.printing.text import display_width, pad, pad_all, widest
from rlite.runtime.attributes import attr, class_of, inherits, is_numeric, mode_of
from rlite.runtime.build import (
    boxed,
    class_attr,
    doubles,
    integers,
    matrix,
    shape_of,
    string_array,
    strings,
)
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import is_factor, level_counts, levels_of
from rlite.runtime.summation import mean
from rlite.runtime.values import (
    NA_REAL,
    Array,
    Atomic,
    Character,
    Double,
    Logical,
    RList,
    Vector,
    length,
)

_SIX_NAMES = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
_SUMMARY_CLASS = class_attr(("summaryDefault", "table"))
_TIME_CLASSES = frozenset(("Date", "POSIXct", "difftime"))
_NA_COUNT = "NA's"

generic(__name__, "summary(object, ...)")


def _shown_digits(digits: int | None) -> int:
    return max(3, int(option("digits", 7)) - 3) if digits is None else digits


def _numeric_summary(r: Evaluator, data: Array, digits: int | None, kind: int) -> Vector:
    values = without_na(Double(data)).data
    numbers = quantiles(values, (0, 0.25, 0.5, 0.75, 1), kind) if len(values) else [NA_REAL] * 5
    numbers.insert(3, mean(values))
    if digits is not None:
        numbers = as_doubles(r.call("signif", doubles(numbers), digits)).tolist()
    if len(values) == len(data):
        return doubles(numbers, _SIX_NAMES)
    return doubles([*numbers, len(data) - len(values)], [*_SIX_NAMES, _NA_COUNT])


def _logical_summary(x: Logical) -> Vector:
    codes = {"FALSE": 0, "TRUE": 1, _NA_COUNT: x.na}
    counts = {name: np.count_nonzero(x.data == code) for name, code in codes.items()}
    texts = {name: str(count) for name, count in counts.items() if count}
    return strings(["logical", *texts.values()], ["Mode", *texts])


def _list_summary(r: Evaluator, x: RList) -> Vector:
    items = [r.call("[[", x, k + 1) for k in range(len(x))] if inherits(x, "dendrogram") else x.data
    sizes = pad_all([str(r.call("length", item)) for item in items])
    classes = [[*getattr(item, "classes", ()), "-none-"][0] for item in items]
    modes = ["S4" if inherits(item, "dgCMatrix") else mode_of(item) for item in items]
    texts = np.array([sizes, classes, modes], dtype=object).T
    names = None if x.names is None else pad_all(x.names.tolist(), justify="left")
    return matrix(texts, names, ["Length", "Class", "Mode"])


@method("summary.default(object, ..., digits, quantile.type = 7)")
def summary_default(
    r: Evaluator, object: Value, dots: Dots, digits: Count | None, quantile_type: int
) -> Value:
    """The extremes, quartiles and mean of numbers; for other values, what they hold."""
    x = boxed(object)
    if isinstance(x, Function):
        raise RError("object of type 'closure' is not subsettable")
    if isinstance(x, Atomic) and len(x.dim or ()) == 2:
        return r.call("summary.matrix", x, dots, digits=digits, quantile_type=quantile_type)
    if is_factor(x):
        return r.call("summary.factor", x, dots)
    if isinstance(x, Logical):
        result = _logical_summary(x)
    elif is_numeric(x):
        result = _numeric_summary(r, as_doubles(x), digits, quantile_type)
    elif isinstance(x, RList) and x.kind != "expression" and len(x):
        result = _list_summary(r, x)
    else:
        result = strings([str(length(x)), class_of(x)[0], mode_of(x)], ["Length", "Class", "Mode"])
    return result.with_attrs({"class": _SUMMARY_CLASS})


@method("summary.factor(object, maxsum = 100L, ...)")
def summary_factor(r: Evaluator, object: Value, maxsum: float) -> Value:
    """How often each level occurs; beyond `maxsum`, the rarest are put together."""
    x = r.call("as.factor", object)
    names = levels_of(x).tolist()
    missing, *counts = level_counts(x).tolist()
    room = maxsum - (missing > 0)
    if len(names) > room:
        kept = sorted(range(len(names)), key=lambda k: -counts[k])[: int(max(room - 1, 0))]
        counts = [*[counts[k] for k in kept], sum(counts) - sum(counts[k] for k in kept)]
        names = [*[names[k] for k in kept], "(Other)"]
    return integers(counts + [missing] * (missing > 0), names + [_NA_COUNT] * (missing > 0) or None)


def _zapped(r: Evaluator, values: Array, digits: int) -> Array:
    """Numbers without the digits that are noise beside the largest finite one."""
    finite, result = np.isfinite(values), values.copy()
    result[finite] = as_doubles(r.call("zapsmall", values[finite], digits))
    return result


@method('format.summaryDefault(x, digits = max(3L, getOption("digits") - 3L), zdigits = 4L, ...)')
def format_summary(
    r: Evaluator, x: Vector, digits: Count | None, zdigits: int = 4, dots: Dots | None = None
) -> Character:
    """A summary as text, with its numbers in one layout."""
    names = [] if x.names is None else x.names.tolist()
    digits = _shown_digits(digits)
    if isinstance(x, Character):
        return strings(pad_all(x.data.tolist(), justify="left"), x.names)
    values = as_doubles(x)
    missing = values[-1:] if names[-1:] == [_NA_COUNT] else as_doubles(x.attr("NAs"))
    values = values[: len(values) - (names[-1:] == [_NA_COUNT])]
    classes = [name for name in x.classes if name not in ("summaryDefault", "table")]
    if _TIME_CLASSES.intersection(classes):
        kept = {name: x.attr(name) for name in ("tzone", "units")}
        times = doubles(values).with_attrs({"class": class_attr(classes), **kept})
        settings = {"digits": digits} if "difftime" in classes else {}
        texts = as_strings(r.call("format", times, **settings)).tolist()
    else:
        # As in R, the count of missing values takes part in deciding what is noise.
        zapped = _zapped(r, as_doubles(x), digits + zdigits)[: len(values)]
        texts = as_strings(
            r.call("format.default", zapped, dots or Dots([]), digits=digits)
        ).tolist()
    texts += [f"{count:.8g}" if count % 1 else f"{count:.0f}" for count in missing]
    return strings(texts, [*names[: len(values)], *[_NA_COUNT] * len(missing)] if names else None)


@method(
    'print.summaryDefault(x, digits = max(3L, getOption("digits") - 3L), zdigits = 4L, ...)',
    visible=False,
)
def print_summary(r: Evaluator, x: Vector, digits: Count | None, zdigits: int, dots: Dots) -> Value:
    """Show a summary."""
    if isinstance(x, Character):
        r.call("print.table", x, dots)
    elif inherits(x, "Date") or inherits(x, "POSIXct"):
        r.call("print.default", format_summary(r, x, digits, zdigits), dots)
    else:
        if inherits(x, "difftime"):
            r.out.line(f"Time differences in {as_strings(x.attr('units'))[0]}")
        texts = format_summary(r, x.with_attrs({"class": None}), digits, zdigits)
        if len(texts) == len(x):  # else the count of missing values was kept apart
            texts = texts.with_attrs(shape_of(x) or {})
        has_count = texts.names is not None and texts.names[-1] == _NA_COUNT
        if not has_count and not inherits(x, "difftime"):
            texts.data[np.isnan(as_doubles(x))] = ""
        r.call("print.table", texts, dots.without("right"), right=True)
    return x


def _table_cells(name: str, summary: Vector) -> tuple[str, list[str]]:
    """The summary of a matrix or list goes in one column, with a heading over each part."""
    texts = pad_all(["NA" if text is None else text for text in summary.data], justify="left")
    rows = string_array(texts).reshape(summary.dim or -1, order="F")
    heads = [f"{name}.{head.lstrip()}" for head in as_strings(summary.attr("dimnames").data[1])]
    heading = "  ".join(pad(head, widest(texts), "centre") for head in heads)
    return heading, ["  ".join(row) for row in rows]


def _column_cells(r: Evaluator, name: str, summary: Value, digits: int) -> tuple[str, list[str]]:
    """The heading and the cells of one column of a data frame's summary."""
    if isinstance(summary, Character) and len(summary.dim or ()) == 2:
        return _table_cells(name, summary)
    texts = r.call("format", summary, digits=digits)
    labels, values = (
        ["NA" if text is None else text for text in as_strings(side)]
        for side in (attr(texts, "names"), texts)
    )
    labels = pad_all(labels or [""] * len(values), justify="left")
    heading = " " * math.floor(widest(labels) - display_width(name) / 2) + name
    return heading, [f"{label}:{text}  " for label, text in zip(labels, values, strict=True)]


@method('summary.data.frame(object, maxsum = 7L, digits = max(3L, getOption("digits") - 3L), ...)')
def summary_frame(
    r: Evaluator, object: RList, maxsum: float, digits: Count | None, dots: Dots
) -> Value:
    """A table with the summary of each column."""
    heads, columns = [], []
    for name, column in object.items():
        summary = r.call("summary", column, dots, maxsum=maxsum, digits=12)
        heading, texts = _column_cells(
            r, "NA" if name is None else name, summary, _shown_digits(digits)
        )
        heads.append(heading)
        columns.append(texts)
    grid = np.full((max(map(len, columns), default=0), len(columns)), None, dtype=np.object_)
    for place, texts in enumerate(columns):
        grid[: len(texts), place] = texts
    return matrix(grid, [""] * len(grid), heads).with_attrs({"class": class_attr("table")})


@method("summary.matrix(object, ...)")
def summary_matrix(r: Evaluator, object: Value, dots: Dots) -> Value:
    """A table with the summary of each column of a matrix."""
    return r.call("summary.data.frame", r.call("as.data.frame.matrix", object), dots)
