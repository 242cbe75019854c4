"""Data frames with a row for each combination of values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.library.api import (
    Dots,
    Evaluator,
    Value,
    builtin,
    method,
)
from rlite.library.base.factors import factor_in_given_order
from rlite.library.base.frame_building import data_frame
from rlite.library.base.frame_indexing import column_names
from rlite.library.base.shapes import without_fields
from rlite.library.base.tables import (
    as_table,
    filled_dimnames,
    titles_of,
)
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import (
    boxed,
    integers,
    name_attrs,
    strings,
)
from rlite.runtime.coerce import as_vector
from rlite.runtime.deferred import deferred
from rlite.runtime.errors import check_length
from rlite.runtime.frames import is_frame, make_frame, row_count, take_column_rows
from rlite.runtime.values import Attrs, Character, RList, Vector, length


def _grid_columns(items: Sequence[Value]) -> list[Any]:
    """Each vector repeated so that the rows hold every combination; the first varies fastest."""
    sizes = [row_count(item) if is_frame(item) else length(item) for item in items]
    count = check_length(math.prod(sizes))
    run = min(count, 1)
    columns = []
    for item, size in zip(items, sizes, strict=True):
        vector = as_vector(item)
        if vector.dim:
            vector = vector.replace_attrs(None)
        columns.append(take_column_rows(vector, recycle(np.arange(size).repeat(run), count)))
        run *= size
    return columns


@builtin("expand.grid(..., KEEP.OUT.ATTRS = TRUE, stringsAsFactors = TRUE)")
def expand_grid(r: Evaluator, dots: Dots, keep_out_attrs: bool, stringsasfactors: bool) -> RList:
    """A data frame of all combinations of the values of several vectors."""
    is_list = len(dots) == 1 and isinstance(without_fields(dots.values[0]), RList)
    pairs = dots.values[0].items() if is_list else dots.items()
    names = [name or f"Var{place + 1}" for place, (name, _) in enumerate(pairs)]
    items = [boxed(without_fields(item)) for _, item in pairs]
    coded = [
        factor_in_given_order(item.data)
        if stringsasfactors and isinstance(item, Character)
        else item
        for item in items
    ]
    frame = make_frame(zip(names, _grid_columns(coded), strict=True))
    if not keep_out_attrs or not items:
        return frame

    def described() -> list[Value]:
        sizes = integers(list(map(length, items)), names if any(n for n, _ in pairs) else None)
        texts = [r.call("format", item) if is_numeric(item) else item for item in items]
        heads = [r.call("paste0", name, "=", text) for name, text in zip(names, texts, strict=True)]
        return [sizes, RList(heads, name_attrs(names))]

    extra = deferred(RList, 2, described, name_attrs(["dim", "dimnames"]))
    leading: Attrs = {"names": frame.attr("names"), "out.attrs": extra}
    return frame.replace_attrs(leading | (frame.attrs or {}))


@method(
    'as.data.frame.table(x, row.names = NULL, ..., responseName = "Freq", stringsAsFactors = TRUE,'
    ' sep = "", base = list(LETTERS))'
)
def table_as_frame(
    r: Evaluator, x: Vector, row_names: Value, responsename: str, stringsasfactors: bool, sep: str
) -> RList:
    """A data frame with a row for each cell of a table."""
    if x.dim is None:
        x = as_vector(as_table(x.with_attrs({"class": None})))
    levels = [
        factor_in_given_order(n) if stringsasfactors else Character(n)
        for n in filled_dimnames(x, sep)
    ]
    names = [title or f"Var{axis + 1}" for axis, title in enumerate(titles_of(x))]
    columns = Dots([*_grid_columns(levels), x.replace_attrs(None)], (*names, responsename))
    frame = data_frame(r, columns, row_names)
    return frame.with_attrs({"names": strings([*column_names(frame)[:-1], responsename])})
