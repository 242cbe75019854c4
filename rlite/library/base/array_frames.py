"""Turning an array, such as `tapply` gives, into a data frame."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Dots, Evaluator, RError, Value, builtin
from rlite.runtime.attributes import names_of
from rlite.runtime.coerce import as_vector
from rlite.runtime.combine import combine
from rlite.runtime.frames import is_frame, make_frame, row_count
from rlite.runtime.values import Atomic, RList, Vector, length


def _stacked_cells(r: Evaluator, x: Vector, name: str, allow_long: bool) -> tuple[RList, list[int]]:
    """The cells as columns, and the number of rows that each cell gives."""
    if isinstance(x, RList) and len(x):
        if all(map(is_frame, x)):
            return r.call("rbind", Dots(x.data)), list(map(row_count, x))
        names = [None if (own := names_of(cell)) is None else own.tolist() for cell in x]
        if names[0] is not None and names.count(names[0]) == len(x):
            cells = [as_vector(cell).elements() for cell in x]
            columns = [combine(column, None, False, False) for column in zip(*cells, strict=True)]
            if all(length(column) == len(x) for column in columns):
                return make_frame(list(zip(names[0], columns, strict=True))), [1] * len(x)
        is_flat = all(isinstance(cell, (Atomic, float, int, str)) for cell in x)
        if is_flat and (allow_long or set(map(length, x)) == {1}):
            return make_frame({name: combine(x.data, None, False, False)}), list(map(length, x))
    return make_frame({name: x.replace_attrs(None)}), [1] * len(x)


@builtin(
    'array2DF(x, responseName = "Value", sep = "", base = list(LETTERS), simplify = TRUE,'
    " allowLong = TRUE)"
)
def array_to_frame(
    r: Evaluator,
    x: Vector,
    responsename: str,
    sep: str,
    base: Value,
    simplify: bool,
    allowlong: bool,
) -> Value:
    """A column of labels for each dimension, and then the cells."""
    if x.dim is None:
        raise RError("'x' must be an array")
    labels = r.call("provideDimnames", x, sep=sep, base=base).attr("dimnames")
    keys = r.call(
        "expand.grid", labels, Dots([False, False], ("KEEP.OUT.ATTRS", "stringsAsFactors"))
    )
    if simplify:
        values, counts = _stacked_cells(r, x, responsename, allowlong)
    else:
        values, counts = make_frame({responsename: x.replace_attrs(None)}), [1] * len(x)
    keys = r.call("[", keys, np.repeat(np.arange(1, len(x) + 1), counts), True, drop=False)
    return make_frame(keys.items() + values.items(), keys.attr("row.names"))
