"""How factors convert, subset, join, print and compare."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    MISSING,
    Count,
    Dispatch,
    Dots,
    Evaluator,
    Missing,
    RError,
    Subscripts,
    Value,
    method,
    warn,
)
from rlite.library.base.factors import as_factor, drop_levels, with_levels
from rlite.printing.text import display_width
from rlite.runtime.arithmetic import compare
from rlite.runtime.attributes import (
    attr,
    inherits,
    is_object,
    label_strings,
    names_of,
)
from rlite.runtime.build import boxed, from_array, shape_of, string_array
from rlite.runtime.coerce import as_doubles, as_integers, as_logicals, as_strings, as_vector
from rlite.runtime.combine import combine
from rlite.runtime.evaluator import current
from rlite.runtime.factors import factor_of, is_factor, levels_of, looked_up, make_factor
from rlite.runtime.frames import is_bare
from rlite.runtime.letters import BLOCK
from rlite.runtime.ordering import match_items
from rlite.runtime.subassign import assign_subset, assign_subset2
from rlite.runtime.subset import subset
from rlite.runtime.texts import Texts
from rlite.runtime.unmade_texts import RepeatedTexts
from rlite.runtime.values import (
    NA,
    NA_INTEGER,
    Character,
    Double,
    Integer,
    Logical,
    RList,
    Vector,
    length,
)
from rlite.syntax.literals import quote_string

_ORDER_OPERATORS = ("<", ">", "<=", ">=")


@method("as.character.factor(x, ...)")
def factor_as_character(x: Value) -> Character:
    """The label of each element."""
    if isinstance(x, Integer) and len(x) > BLOCK and is_factor(x):
        labels = Texts(np.append(np.array([None]), levels_of(x)))
        return RepeatedTexts(labels, np.maximum(x.data, 0)).vector()
    return Character(label_strings(x))


@method('as.vector.factor(x, mode = "any")')
def factor_as_vector(r: Evaluator, x: Vector, mode: str) -> Value:
    """The labels of a factor, or its codes for a numeric mode."""
    if mode == "list":
        return factor_as_list(x)
    by_label = mode in ("any", "character", "logical")
    return r.call("as.vector", Character(label_strings(x)) if by_label else x.data, mode)


@method("as.logical.factor(x, ...)")
def factor_as_logical(x: Value) -> Logical:
    """The labels of a factor, read as logical values."""
    return Logical(as_logicals(Character(label_strings(x))))


@method("as.list.factor(x, ...)")
def factor_as_list(x: Vector) -> RList:
    """A list of factors of one element each."""
    attrs = {"levels": x.attr("levels"), "class": x.attr("class")}
    return RList([Integer(x.data[i : i + 1].copy(), attrs) for i in range(len(x))], shape_of(x))


@method("`[.factor`(x, ..., drop = FALSE)")
def subset_factor(x: Value, dots: Subscripts, drop: bool) -> Value:
    """Elements of a factor; `drop = TRUE` also drops the levels that are then unused."""
    indices = dots.values
    if len(indices) == 1 and isinstance(x, Integer) and not drop and is_bare(x):
        if type(index := indices[0]) in (int, float) and 1 <= index <= len(x.data):
            return Integer(x.data[int(index) - 1 : int(index)].copy(), x.attrs)
        return Integer(boxed(subset(Integer(x.data), indices)).data, x.attrs)
    result = subset(x, indices)
    return drop_levels(result, MISSING) if drop else result


def codes_for(x: Value, value: Value) -> Value:
    """The codes that labels have in the factor `x`."""
    if type(value) is str and value in (levels := levels_of(x).tolist()):
        return levels.index(value) + 1
    if is_factor(value) and attr(value, "levels") is attr(x, "levels"):
        return Integer(as_integers(value))
    texts = label_strings(value)
    places = match_items(texts.tolist(), levels_of(x).tolist())
    if any(text is not None for text in texts[places < 0].tolist()):
        warn("invalid factor level, NA generated")
    return Integer(np.where(places < 0, NA_INTEGER, places + 1).astype(np.int32))


@method("`[<-.factor`(x, ..., value)")
def assign_factor(x: Value, dots: Subscripts, value: Value | Missing) -> Value:
    """Replace elements of a factor, by label."""
    indices, value = split_value(dots, value)
    return assign_subset(x, indices, codes_for(x, value))


@method("`[[<-.factor`(x, ..., value)")
def assign_factor_element(x: Value, dots: Subscripts, value: Value | Missing) -> Value:
    """Replace one element of a factor, by label."""
    indices, value = split_value(dots, value)
    return assign_subset2(x, indices, codes_for(x, value))


@method("`is.na<-.factor`(x, value)")
def mark_factor_missing(x: Value, value: Value) -> Value:
    """Make elements of a factor missing, even if NA is one of its levels."""
    return assign_subset(x, (value,), NA)


def split_value(dots: Dots, value: Value) -> tuple[list[Value], Value]:
    """The subscripts and the value of a replacement, whose last argument may have no name."""
    return (dots.values[:-1], dots.values[-1]) if value is MISSING else (dots.values, value)


def _as_factor_like(model: Value, codes: Value) -> Value:
    changes = {"levels": attr(model, "levels"), "class": attr(model, "class")}
    return as_vector(codes).with_attrs(changes)


@method("rep.factor(x, ...)")
def rep_factor(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """Repeat the elements of a factor."""
    return _as_factor_like(x, r.call("rep", Integer(x.data, shape_of(x)), dots))


@method("`length<-.factor`(x, value)")
def set_factor_length(r: Evaluator, x: Vector, value: Value) -> Value:
    """Shorten a factor, or lengthen it with NA."""
    return _as_factor_like(x, r.call("length<-", Integer(x.data, shape_of(x)), value))


@method("c.factor(..., recursive = TRUE)")
def combine_factors(dots: Dots, recursive: bool) -> Value:
    """Join factors into one that has all their levels."""
    joined = combine(dots.values, dots.names, recursive)
    items = [item for item in dots if item is not None]
    if recursive and any(isinstance(item, RList) for item in items):
        return current().call("unlist", current().call("list", dots))
    if not all(map(is_factor, items)):
        return joined
    own = [levels_of(item).tolist() for item in items]
    levels = list(dict.fromkeys(text for texts in own for text in texts))
    numbers = dict(zip(levels, range(1, len(levels) + 1), strict=True))
    codes = [
        item.data
        if texts == levels
        else looked_up(item, np.array([NA_INTEGER, *map(numbers.get, texts)], dtype=np.int32))
        for item, texts in zip(items, own, strict=True)
    ]
    ordered = all(inherits(item, "ordered") for item in items) and own.count(own[0]) == len(own)
    return factor_of(np.concatenate(codes), levels, ordered, names_of(joined))


def _levels_line(levels: list[str], ordered: bool, most: int | None, width: int) -> str:
    sep = " < " if ordered else " "
    count = len(levels)
    if most is None:
        room = width - 15  # less the heading and the ellipsis
        used = np.cumsum([display_width(text) + len(sep) for text in levels])
        most = count if count <= 1 or used[-1] <= room else max(1, int(np.argmax(used > room)))
    if count <= most:
        return f"Levels: {sep.join(levels)}"
    shown = [*levels[: most - 1], "...", levels[-1]] if most > 1 else [levels[0], "..."]
    return f"{count} Levels: {sep.join(shown)}"


@method(
    'print.factor(x, quote = FALSE, max.levels = NULL, width = getOption("width"), ...)',
    visible=False,
)
def print_factor(
    r: Evaluator, x: Vector, quote: bool, max_levels: Count | None, width: int, dots: Dots
) -> Value:
    """Show the labels of a factor, and then its levels."""
    ordered = inherits(x, "ordered")
    if len(x):
        attrs = {k: v for k, v in (x.attrs or {}).items() if k not in ("levels", "class")}
        r.call("print.default", Character(label_strings(x), attrs or None), dots, quote=quote)
    else:
        r.out.line("ordered()" if ordered else "factor()")
    if max_levels != 0:
        mark = '"' if quote else ""
        levels = [
            ("NA" if quote else "<NA>") if text is None else quote_string(text, mark)
            for text in levels_of(x).tolist()
        ]
        r.out.line(_levels_line(levels, ordered, max_levels, width))
    return x


def _meaningless(operator: str, kind: str, e1: Value, e2: Value) -> Logical:
    warn(f"‘{operator}’ not meaningful for factors" if kind == "factor" else
         f"'{operator}' is not meaningful for ordered factors")  # fmt: skip
    count = max(length(e1), 0 if e2 is MISSING else length(e2))
    return Logical(np.repeat(NA.data, count))


def _comparable_labels(x: Value) -> Value:
    if isinstance(x, (float, Double)) and not is_object(x):
        return assign_subset(x, (from_array(boxed(x).na_mask()),), NA)  # NaN is no label
    if not (isinstance(x, Integer) and is_factor(x)):
        return x
    levels = [" NA " if text is None else text for text in levels_of(x)]  # a level like any other
    return Character(looked_up(x, string_array([None, *levels])))


def _compared_with_label(x: Integer, label: str, is_equal: bool) -> Value:
    levels = levels_of(x).tolist()
    code = levels.index(label) + 1 if label in levels else 0
    if len(x.data) == 1:
        return NA if (own := x.data.item()) == NA_INTEGER else (own == code) == is_equal
    return compare("==" if is_equal else "!=", Integer(x.data), code)


@method("Ops.factor(e1, e2)")
def factor_operator(dispatch: Dispatch, e1: Value, e2: Value | Missing) -> Value:
    """Factors can be compared for equality, by label."""
    operator = dispatch.generic
    if operator not in ("==", "!="):
        return _meaningless(operator, "factor", e1, e2)
    if type(e2) is str and isinstance(e1, Integer) and is_factor(e1):
        return _compared_with_label(e1, e2, operator == "==")
    if is_factor(e1) and is_factor(e2):
        left, right = levels_of(e1).tolist(), levels_of(e2).tolist()
        if left == right:
            return compare(operator, Integer(as_integers(e1)), Integer(as_integers(e2)))
        if set(left) != set(right) and length(e1) != 1:  # as in R, one label meets any
            raise RError("level sets of factors are different")
    elif isinstance(e1, Integer) and is_factor(e1) and isinstance(e2, (int, float)) and e2 == e2:
        return _compared_with_label(e1, as_strings(e2)[0], operator == "==")
    return compare(operator, _comparable_labels(e1), _comparable_labels(e2))


@method("Ops.ordered(e1, e2)")
def ordered_operator(dispatch: Dispatch, e1: Value, e2: Value | Missing) -> Value:
    """Ordered factors can also be compared by the order of their levels."""
    operator = dispatch.generic
    if operator in ("==", "!="):
        return factor_operator(dispatch, e1, e2)
    if operator not in _ORDER_OPERATORS:
        return _meaningless(operator, "ordered", e1, e2)
    levels = levels_of(e1 if inherits(e1, "ordered") else e2)
    if is_factor(e1) and is_factor(e2) and levels_of(e1).tolist() != levels_of(e2).tolist():
        raise RError("level sets of factors are different")
    left, right = (Integer(with_levels(as_factor(x), levels).data) for x in (e1, e2))
    return compare(operator, left, right)


@method("Math.factor(x, ...)", ignore=("x",))
def factor_math(dispatch: Dispatch) -> Value:
    """Mathematical functions refuse factors."""
    raise RError(f"‘{dispatch.generic}’ not meaningful for factors")


@method("Summary.factor(..., na.rm)", ignore=("na.rm",))
def factor_summary(dispatch: Dispatch) -> Value:
    """Sums and extremes refuse factors that have no order."""
    return factor_math(dispatch)


@method("Summary.ordered(..., na.rm = FALSE)")
def ordered_summary(r: Evaluator, dispatch: Dispatch, dots: Dots, na_rm: bool) -> Value:
    """The lowest or highest level that occurs."""
    name = dispatch.generic
    if name not in ("min", "max", "range"):
        raise RError(f"'{name}' not defined for ordered factors")
    joined = combine_factors(dots, True)
    if not inherits(joined, "ordered"):
        raise RError(f"'{name}' is only meaningful for ordered factors with the same level sets")
    codes = r.call(name, as_vector(joined).data, na_rm=na_rm)
    places = np.nan_to_num(as_doubles(codes), nan=0, posinf=0, neginf=0).astype(np.intp)
    return make_factor(places - 1, levels_of(joined), True)
