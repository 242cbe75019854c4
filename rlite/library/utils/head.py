"""The first or last part of an object."""

from __future__ import annotations

import math

import numpy as np

from rlite.library.api import MISSING, Evaluator, RError, Value, generic, method
from rlite.library.base.frame_indexing import class_last
from rlite.printing.display import function_lines
from rlite.printing.text import pad_all
from rlite.runtime.attributes import dim_of, is_object, names_of, set_attr
from rlite.runtime.build import Labels, labels, matrix, name_attrs, string_array
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.deferred import integer_range
from rlite.runtime.frames import is_frame, row_count, take_rows
from rlite.runtime.values import Array, RList, Vector, length

generic(__name__, "head(x, ...)")
generic(__name__, "tail(x, ...)")


def _span(extent: int, n: float, from_end: bool) -> range:
    """The one-based places to keep; a negative `n` says how many to leave out."""
    kept = extent if math.isnan(n) else max(extent + n, 0) if n < 0 else min(n, extent)
    return range(extent - math.ceil(kept) + 1, extent + 1) if from_end else range(1, int(kept) + 1)


def _plain_part(x: Value, n: Value, from_end: bool) -> Value:
    """The part of a vector with no attributes, or of a plain data frame; else None."""
    if (type(n) is not float and type(n) is not int) or n != n or not isinstance(x, Vector):
        return None
    if not x.attrs:
        span = _span(len(x), n, from_end)
        return x.like(x.data[span.start - 1 : span.stop - 1].copy())
    if isinstance(x, RList) and x.classes == ("data.frame",):
        span = _span(row_count(x), n, from_end)
        return class_last(take_rows(x, np.arange(span.start - 1, span.stop - 1)))
    return None


def _part(r: Evaluator, x: Value, n: Array, from_end: bool) -> tuple[Value, list[range]]:
    if isinstance(x, Function):
        lines = function_lines(r, x, use_source=False)
        numbers = [str(number + 1) for number in range(len(lines))]
        x = set_attr(matrix(string_array(lines)[:, None], numbers, [""]), "class", "noquote")
    extents = as_integers(r.call("dim", x)).tolist() if is_object(x) else dim_of(x) or ()
    if all(map(math.isnan, n.tolist())):
        raise RError("invalid 'n' - must contain at least one non-missing element, got none.")
    if len(n) > max(len(extents), 1):
        rule = "length(n) must be <= length(dim(x))"
        rule = rule if extents else "must have length one when dim(x) is NULL"
        raise RError(f"invalid 'n' - {rule}, got {len(n)}")
    if not extents:
        span = _span(int(r.call("length", x)) if is_object(x) else length(x), n[0], from_end)
        return r.call("[", x, integer_range(span)), []
    counts = [*n.tolist(), *[np.nan] * (len(extents) - len(n))]
    spans = [_span(extent, count, from_end) for extent, count in zip(extents, counts, strict=True)]
    indices = [
        MISSING if np.isnan(count) else integer_range(span)
        for span, count in zip(spans, counts, strict=True)
    ]
    return r.call("[", x, *indices, drop=False), spans


@method("head.default(x, n = 6L, ...)", aliases=("head.matrix", "head.data.frame", "head.array"))
def head(r: Evaluator, x: Value, n: Value) -> Value:
    """The first `n` elements or rows; a negative `n` leaves out the last ones."""
    return _plain_part(x, n, False) or _part(r, x, as_doubles(n), False)[0]


@method(
    "tail.default(x, n = 6L, keepnums = TRUE, addrownums, ...)",
    aliases=("tail.matrix", "tail.data.frame", "tail.array"),
)
def tail(r: Evaluator, x: Value, n: Value, keepnums: bool, addrownums: bool | None) -> Value:
    """The last `n` elements or rows; a negative `n` leaves out the first ones."""
    if part := _plain_part(x, n, True):
        return part
    result, spans = _part(r, x, counts := as_doubles(n), True)
    if (
        not (keepnums if addrownums is None else addrownums)
        or len(spans) < 2
        or is_frame(x)
        or not isinstance(result, Vector)
    ):
        return result
    dimnames: list[Labels] = list(result.dimnames or [None] * len(spans))
    for axis, span in enumerate(spans[: len(counts)]):
        if dimnames[axis] is None and not np.isnan(counts[axis]):
            pattern = ("[{},]", "[,{}]", "{}")[min(axis, 2)]
            dimnames[axis] = pad_all([pattern.format(number) for number in span]) or None
    titles = names_of(result.attr("dimnames"))
    return result.with_attrs({"dimnames": RList(list(map(labels, dimnames)), name_attrs(titles))})
