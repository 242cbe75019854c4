"""Counting whole numbers, and runs of equal values."""

from __future__ import annotations

import numpy as np

from rlite.estimation.threads import tally
from rlite.library.api import (
    Console,
    Count,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.runtime.attributes import (
    is_number_like,
)
from rlite.runtime.build import boxed, named_list
from rlite.runtime.coerce import as_integers
from rlite.runtime.errors import check_length
from rlite.runtime.ordering import one_based
from rlite.runtime.subset import take
from rlite.runtime.values import (
    Atomic,
    Character,
    Integer,
    RList,
    length,
)

_RLE_ATTRS = named_list({"lengths": None, "values": None}, "rle").attrs


@builtin("tabulate(bin, nbins = max(1L, bin, na.rm = TRUE))")
def tabulate(bin: Value, nbins: Count | Missing) -> Integer:
    """How often each of 1, 2, ..., `nbins` occurs."""
    if not isinstance(bin, Integer) and not is_number_like(bin):
        raise RError("'bin' must be numeric or a factor")
    codes = as_integers(bin)
    largest = codes.item(codes.argmax()) if len(codes) else 1
    count = check_length(max(largest, 1) if isinstance(nbins, Missing) else nbins)
    counted = codes if largest <= count else codes[codes <= count]
    return Integer(tally(counted, 0, count + 1)[1:].astype(np.int32))


@builtin("rle(x)")
def rle(x: Value) -> Value:
    """The lengths and values of the runs of equal elements."""
    vector = boxed(x)
    if not isinstance(vector, Atomic) or (vector.attrs and vector.attrs.keys() != {"names"}):
        raise RError("'x' must be a vector of an atomic type")
    data = vector.data
    is_last = np.empty(len(data), dtype=bool)
    is_last[:-1], is_last[-1:] = data[1:] != data[:-1], True
    if vector.has_na():
        is_last[:-1] |= vector.na_mask()[1:]
    ends = is_last.nonzero()[0]
    counts = one_based(ends)
    counts.data[1:] = ends[1:] - ends[:-1]
    if vector.names is not None and len(data):
        counts = counts.with_attrs({"names": Character(np.append(vector.names, "")[ends + 1])})
    return RList([counts, take(vector, ends)], _RLE_ATTRS)


@builtin("inverse.rle(x, ...)")
def inverse_rle(r: Evaluator, x: RList) -> Value:
    """The vector that has these runs."""
    if x["lengths"] is None or length(x["lengths"]) != length(x["values"]):
        raise RError("invalid 'rle' structure")
    return r.call("rep.int", x["values"], x["lengths"])


@method('print.rle(x, digits = getOption("digits"), prefix = "", ...)', visible=False)
def print_rle(r: Evaluator, out: Console, x: RList, digits: int, prefix: str) -> Value:
    """Show the runs in brief."""
    out.line(f"{prefix}Run Length Encoding")
    for name in ("lengths", "values"):
        out.write(f"{prefix}  {name:7}:")
        r.call("str", x[name], digits_d=digits)
    return x
