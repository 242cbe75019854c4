"""Contingency tables: counting, subsetting and printing."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.estimation.threads import tally
from rlite.library.api import (
    MISSING,
    Choice,
    Count,
    Dots,
    Evaluator,
    LazyDots,
    Missing,
    RError,
    Subscripts,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.factors import add_na, as_factor, excluded_labels
from rlite.library.base.groups import cell_codes
from rlite.printing.cells import cells, default_style
from rlite.printing.text import pad_all
from rlite.runtime.attributes import dim_of, inherits, is_numeric, label_strings, names_of
from rlite.runtime.build import (
    Labels,
    boxed,
    class_attr,
    labels,
    name_attrs,
    numbered,
    shape_attrs,
    shape_of,
    string_array,
)
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.environment import force
from rlite.runtime.factors import few_levels, is_short, level_counts, levels_of, recoded
from rlite.runtime.frames import make_unique
from rlite.runtime.ordering import match_items
from rlite.runtime.subset import subset
from rlite.runtime.values import Array, Atomic, Character, Complex, Double, Integer, RList, Vector

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_TABLE_CLASS = class_attr("table")


def titles_of(x: Vector) -> list[str]:
    """The names of the dimensions; one that has none is empty."""
    titles = names_of(x.attr("dimnames"))
    return [""] * len(x.dim or ()) if titles is None else titles.tolist()


def table_factor(x: Value, excluded: set[str | None] | None, use_na: str) -> Integer:
    """The categories to count. With no `excluded` given, a factor keeps all its levels."""
    group = as_factor(x)
    if excluded is None:
        excluded = {"NaN"} if use_na == "no" and isinstance(x, (float, Double)) else set()
    if use_na != "no":
        group = add_na(group, ifany=use_na == "ifany")
    levels = levels_of(group).tolist()
    if excluded.isdisjoint(levels):
        return group
    kept = [
        text for text in levels if text not in excluded or (text is None and use_na == "always")
    ]
    places = np.append(-1, match_items(levels, kept))
    if None in excluded and None in levels:
        places[levels.index(None) + 1] = -1
    return recoded(group, places, kept)


def _one_way(counts: Array, levels: Value, titles: Labels) -> Integer:
    dimnames = RList([levels if len(counts) else None], name_attrs(titles))
    attrs = shape_attrs((len(counts),))
    attrs["dimnames"], attrs["class"] = dimnames, _TABLE_CLASS
    return Integer(counts, attrs)


def _short_table(x: Value, titles: Labels) -> Integer | None:
    """The table of a few plain values, without a factor on the way; else None."""
    if not isinstance(x, Atomic) or x.attrs or not is_short(x):
        return None
    counts = Counter(x.data.tolist())
    if (found := few_levels(x, counts.keys())) is None:
        return None
    return _one_way(np.array([counts[value] for value in found[0]], np.int32), found[1], titles)


def count_cells(groups: Sequence[Integer], titles: Labels) -> Integer:
    """The table of how often each combination of levels occurs."""
    if len(groups) == 1 and titles is not None:
        counts = level_counts(groups[0])[1:].astype(np.int32)
        return _one_way(counts, labels(groups[0].attr("levels")), titles)
    codes, shape = cell_codes(groups)
    counts = tally(codes, -1, math.prod(shape) + 1)[1:]
    attrs = shape_attrs(shape, [group.attr("levels") for group in groups], titles)
    return Integer(counts.astype(np.int32), {**attrs, "class": _TABLE_CLASS})


def _argument_titles(r: Evaluator, dots: Dots, deparse_level: int) -> list[str]:
    if deparse_level == 1 and not dots.names:
        return [each.expr.name if isinstance(each.expr, Symbol) else "" for each in dots.values]

    def title(expr: Value) -> str:
        if deparse_level == 1:
            return expr.name if isinstance(expr, Symbol) else ""
        return r.deparse(expr) if deparse_level == 2 else ""

    return [tag or title(argument.expr) for tag, argument in dots.items()]


@builtin(
    'table(..., exclude = if (useNA == "no") c(NA, NaN), useNA = c("no", "ifany", "always"),'
    " dnn, deparse.level = 1)"
)
def table(
    r: Evaluator,
    dots: LazyDots,
    exclude: Value | Missing = MISSING,
    usena: Choice | Missing = MISSING,
    dnn: Value | Missing = MISSING,
    deparse_level: int = 1,
) -> Integer:
    """Count the cases at each combination of the levels of one or more factors."""
    items = list(map(force, dots.values))
    titles: Any = _argument_titles(r, dots, deparse_level)
    is_usual = len(items) == 1 and exclude is usena is dnn is MISSING
    if is_usual and (done := _short_table(items[0], titles)):
        return done
    if len(items) == 1 and isinstance(items[0], RList) and not inherits(items[0], "POSIXlt"):
        names, items = items[0].names, items[0].data
        titles = numbered(len(items), f"{titles[0]}.") if names is None else names
    if dnn is not MISSING:
        titles = None if dnn is None else [*as_strings(dnn), *[None] * len(items)][: len(items)]
    if not items:
        raise RError("nothing to tabulate")
    if isinstance(usena, Missing):
        usena = "no" if exclude is MISSING or None in label_strings(exclude).tolist() else "ifany"
    groups = [
        table_factor(item, None if exclude is MISSING else excluded_labels(item, exclude), usena)
        for item in items
    ]
    if len(set(map(len, groups))) > 1:
        raise RError("all arguments must have the same length")
    return count_cells(groups, titles)


@builtin("is.table(x)")
def is_table(x: Value) -> bool:
    """Whether a value is a contingency table."""
    return inherits(x, "table")


def filled_dimnames(x: Vector, sep: str = "") -> list[Array]:
    """The dimnames, with letters for a dimension that has none."""
    dim = x.dim or ()
    return [
        string_array(make_unique([_LETTERS[k % 26] for k in range(extent)], sep))
        if names is None
        else names
        for extent, names in zip(dim, x.dimnames or [None] * len(dim), strict=True)
    ]


generic(__name__, "as.table(x, ...)")


@method("as.table.default(x, ...)")
def as_table(x: Value) -> Value:
    """Make a table of an array or vector of counts."""
    if inherits(x, "table"):
        return x
    array = boxed(x)
    if not isinstance(array, Vector) or not (array.dim or is_numeric(x)):
        raise RError("cannot coerce to a table")
    if array.dim is None:
        array = array.replace_attrs(shape_attrs((len(array),), (array.names,)))
    shape = shape_attrs(array.dim or (), filled_dimnames(array), names_of(array.attr("dimnames")))
    return array.with_attrs({**shape, "class": class_attr(["table", *array.classes])})


def _named_cell(x: Vector, index: Value) -> Vector | None:
    """One cell of a one-way table, by its place or its name; else None."""
    if type(index) not in (int, float, str) or len(x.dim or ()) != 1 or (names := x.names) is None:
        return None
    place = x.position(index) + 1 if type(index) is str else index
    if not (index and isinstance(place, (int, float)) and 1 <= place <= len(names)):
        return None
    at = slice(int(place) - 1, int(place))
    return x.like(x.data[at].copy(), {"names": Character(names[at].copy())})


@method("`[.table`(x, ..., drop = TRUE)")
def subset_table(x: Vector, dots: Subscripts, drop: bool) -> Value:
    """Part of a table, which is again a table unless it has lost its dimensions."""
    if len(dots.values) == 1 and drop and (cell := _named_cell(x, dots.values[0])):
        return cell
    part = subset(x, dots.values, drop)
    return (
        as_vector(part).with_attrs({"class": _TABLE_CLASS}) if dim_of(part) or not x.dim else part
    )


@method("aperm.table(a, perm = NULL, resize = TRUE, keep.class = TRUE, ...)")
def permute_table(r: Evaluator, a: Vector, perm: Value, resize: bool, keep_class: bool) -> Value:
    """A table with its dimensions in another order."""
    result = r.call("aperm.default", a, perm, resize)
    return result.with_attrs({"class": a.attr("class") if keep_class else None})


@method(
    'print.table(x, digits = getOption("digits"), quote = FALSE, na.print = "", zero.print = "0",'
    ' right = is.numeric(x) || is.complex(x), justify = "none", ...)',
    visible=False,
    aliases=("print.xtabs",),
)
def print_table(
    r: Evaluator,
    x: Vector,
    digits: Count | None,
    quote: bool,
    na_print: str,
    zero_print: str,
    right: bool | Missing,
    justify: str,
    dots: Dots,
) -> Value:
    """Show a table, with all its numbers in one layout."""
    if 0 in (x.dim or ()):
        r.out.line(f"< table of extent {' x '.join(map(str, x.dim or ()))} >")
        return x
    plain = x.replace_attrs(shape_of(x))
    if len(x.dim or ()) > 1:
        plain = plain.with_attrs({"names": None})
    if not isinstance(x, Atomic):
        r.out.show(plain)
        return x
    if isinstance(x, Character):
        texts = as_strings(r.call("format", x.data, justify=justify)).copy()
    else:
        texts = string_array(pad_all(cells(x, default_style(digits=digits))))
        if zero_print != "0":
            texts[x.data == 0] = zero_print
    texts[x.na_mask()] = na_print
    is_right = isinstance(x, (Integer, Double, Complex)) if right is MISSING else right
    r.out.show(Character(texts, plain.attrs), dots, quote=quote, right=is_right)
    return x
