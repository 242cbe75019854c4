"""Making factors, and changing their levels."""

from __future__ import annotations

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import (
    MISSING,
    Count,
    Dots,
    Evaluator,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
)
from rlite.runtime import factors
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import (
    attr,
    inherits,
    is_number_like,
    is_object,
    label_strings,
    name_labels,
    set_attr,
)
from rlite.runtime.build import boxed, shape_of, string_array, strings
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.errors import check_length
from rlite.runtime.factors import (
    factor_of,
    is_factor,
    levels_of,
    make_factor,
    recoded,
)
from rlite.runtime.ordering import group_codes, match, match_items
from rlite.runtime.subscripts import positions
from rlite.runtime.subset import take
from rlite.runtime.values import (
    NA,
    Array,
    Atomic,
    Character,
    Integer,
    Logical,
    RList,
    Vector,
    length,
    type_of,
)


def with_levels(x: Integer, levels: Array, ordered: bool = False) -> Integer:
    """A factor with the same labels and other levels; a label that is not among them is NA."""
    places = match_items([None, *levels_of(x).tolist()], levels.tolist())
    return recoded(x, places, levels, ordered)


def relabelled(x: Integer, labels: Array, ordered: bool = False) -> Integer:
    """A factor with a new label for each level; equal labels become one level."""
    places, first = group_codes(Character(labels))
    if len(first) == len(labels):
        return factor_of(x.data, labels, ordered, name_labels(x))
    return recoded(x, np.append(-1, places), labels[first], ordered)


def factor_in_given_order(texts: Array) -> Integer:
    """A factor whose levels are in the order in which they first occur."""
    levels = [text for text in dict.fromkeys(texts.tolist()) if text is not None]
    return make_factor(match_items(texts.tolist(), levels), levels)


def _check_distinct(levels: Array) -> None:
    if len(set(levels.tolist())) < len(levels):
        places, first = group_codes(Character(levels))
        repeat = np.flatnonzero(first[places] != np.arange(len(levels)))[0]
        raise RError(f"factor level [{repeat + 1}] is duplicated")


def observed_factor(x: Value) -> Integer:
    """`factor(x)`: a level for each value that occurs, and none for NA."""
    if isinstance(x, Atomic) and not x.attrs:
        return factors.as_factor(x)
    if isinstance(x, RList):
        if inherits(x, "POSIXlt"):
            return factors.as_factor(Character(to_strings(x)))
        if not all(length(item) == 1 for item in x.data) or inherits(x, "data.frame"):
            raise RError("'x' must be atomic for 'factor': have you given it a list or data frame?")
        x = Character(as_strings(x), shape_of(x))
    elif x is not None and not isinstance(boxed(x), Atomic):
        raise RError("unique() applies only to vectors")
    if not (isinstance(x, Integer) and is_factor(x)):
        return factors.as_factor(x)
    used = factors.drop_unused_levels(x)
    levels = levels_of(used)
    if None not in levels.tolist():
        return factor_of(used.data, levels, inherits(x, "ordered"), name_labels(used))
    return with_levels(used, levels[~Character(levels).na_mask()], inherits(x, "ordered"))


def _is_plain_number(x: Value) -> bool:
    return is_number_like(x) and not is_object(x)


def excluded_labels(x: Value, exclude: Value) -> set[str | None]:
    """The labels that `exclude` stands for; to integers and logicals, 1 and TRUE are the same."""
    labels = set(label_strings(exclude).tolist())
    if exclude is not NA and _is_plain_number(exclude) and not is_object(x):
        if type_of(x) == "logical":
            labels |= {str(n == 1).upper() for n in as_doubles(exclude).tolist() if n in (0, 1)}
        elif type_of(x) == "integer":
            labels |= {f"{n:.0f}" for n in as_doubles(exclude).tolist() if n.is_integer()}
    return labels


def make_levels(x: Value, levels: Value, exclude: Value, ordered: bool = False) -> Integer:
    """`factor(x, levels, exclude = exclude)`; `levels` may be MISSING."""
    if type(x) is type(levels) is Character and exclude is NA and not x.attrs:
        texts = string_array([text for text in levels.data.tolist() if text is not None])
        return make_factor(match(x, Character(texts)), texts, ordered)
    by_label = isinstance(levels, (bool, Logical)) and type_of(x) == "double"
    if _is_plain_number(x) and _is_plain_number(levels) and not by_label:
        numbers = boxed(levels)
        if exclude is not NA or numbers.has_na():
            numbers = take(numbers, np.flatnonzero(match(levels, exclude) < 0))
        codes, texts = match(x, numbers), as_strings(numbers)
        if len(inexact := (codes < 0).nonzero()[0]):  # 0.1 + 0.2 is written as 0.3 is
            codes[inexact] = match(take(as_vector(x), inexact), Character(texts))
        return make_factor(codes, texts, ordered, name_labels(x))
    is_listed = isinstance(x, RList) and levels is not MISSING and not inherits(x, "POSIXlt")
    found = observed_factor(strings(as_strings(x), as_vector(x).names) if is_listed else x)
    if levels is not MISSING:
        wanted = to_strings(levels).tolist()
    elif exclude is NA and inherits(found, "ordered") == ordered:
        return found
    else:
        wanted = levels_of(found).tolist() + [None] * found.has_na()
    excluded = excluded_labels(x, exclude)
    return with_levels(found, string_array([v for v in wanted if v not in excluded]), ordered)


@builtin(
    "factor(x = character(), levels, labels = levels, exclude = NA, ordered = is.ordered(x),"
    " nmax = NA)",
    ignore=("nmax",),
)
def factor(
    x: Value,
    levels: Value | Missing,
    labels: Strings | Missing,
    exclude: Value,
    ordered: bool | Missing,
) -> Integer:
    """Encode a vector as categories. `levels` fixes their order and `labels` renames them."""
    is_ordered = inherits(x, "ordered") if isinstance(ordered, Missing) else ordered
    result = make_levels(x, levels, exclude, is_ordered)
    count = length(result.attr("levels"))
    if isinstance(labels, Missing):
        if levels is not MISSING:
            _check_distinct(levels_of(result))
        return result
    if len(labels) != count:
        if len(labels) != 1:
            raise RError(f"invalid 'labels'; length {len(labels)} should be 1 or {count}")
        stem = "NA" if labels[0] is None else labels[0]
        labels = string_array([f"{stem}{number + 1}" for number in range(count)])
    return relabelled(result, labels, is_ordered)


@builtin("ordered(x = character(), ...)")
def ordered_factor(r: Evaluator, x: Value, dots: Dots) -> Value:
    """A factor whose levels have an order."""
    return r.call("factor", x, dots, ordered=True)


@builtin("as.factor(x)")
def as_factor(x: Value) -> Integer:
    """A factor as it is, and anything else encoded as one."""
    return x if isinstance(x, Integer) and is_factor(x) else observed_factor(x)


@builtin("as.ordered(x)")
def as_ordered(x: Value) -> Value:
    """An ordered factor as it is, and anything else encoded as one."""
    return x if inherits(x, "ordered") else make_levels(x, MISSING, NA, True)


@builtin("is.factor(x)")
def is_a_factor(x: Value) -> bool:
    """Whether a value is a factor."""
    return is_factor(x)


@builtin("is.ordered(x)")
def is_ordered(x: Value) -> bool:
    """Whether a value is an ordered factor."""
    return inherits(x, "ordered")


generic(__name__, "levels(x)", strict=True)
generic(__name__, "droplevels(x, ...)")


@method("levels.default(x)")
def levels_default(x: Value) -> Value:
    """The categories of a factor."""
    return attr(x, "levels")


@builtin("nlevels(x)")
def nlevels(r: Evaluator, x: Value) -> int:
    """The number of categories of a factor."""
    is_own = is_object(x) and not is_factor(x)
    return length(r.call("levels", x) if is_own else attr(x, "levels"))


@builtin("`levels<-`(x, value)", dispatch=True)
def set_levels(x: Value, value: Value) -> Value:
    """Set the `levels` attribute."""
    return set_attr(x, "levels", value)


@method("`levels<-.factor`(x, value)")
def set_factor_levels(x: Vector, value: Value) -> Value:
    """Rename the levels. Equal names merge levels; a named list gathers old levels under new."""
    old = levels_of(x).tolist()
    if isinstance(value, RList):
        given = [name for name, _ in value.items()]
        new = {text: name for name, item in value.items() for text in to_strings(item).tolist()}
        renamed = [new.get(text, text) for text in old]
    else:
        given = to_strings(value).tolist()
        if len(given) < len(old):
            raise RError("number of levels differs")
        renamed = given[: len(old)]
    levels = [text for text in dict.fromkeys(given) if text is not None]
    codes = recoded(boxed(x), match_items([None, *renamed], levels), levels).data
    return Integer(codes, {**(x.attrs or {}), "levels": strings(levels)})


@method("droplevels.factor(x, exclude = if (anyNA(levels(x))) NULL else NA, ...)")
def drop_levels(x: Value, exclude: Value | Missing) -> Integer:
    """A factor without the levels that do not occur."""
    if exclude is MISSING:
        exclude = None if None in levels_of(x).tolist() else NA
    return make_levels(x, MISSING, exclude, inherits(x, "ordered"))


@method("droplevels.data.frame(x, except = NULL, exclude, ...)")
def drop_frame_levels(x: RList, except_: Value, exclude: Value | Missing) -> RList:
    """A data frame whose factors have no unused levels."""
    kept = set(positions(except_, len(x), x).at.tolist())
    columns = [
        drop_levels(column, exclude) if is_factor(column) and place not in kept else column
        for place, column in enumerate(x.data)
    ]
    return RList(columns, x.attrs)


@builtin("addNA(x, ifany = FALSE)")
def add_na(x: Value, ifany: bool) -> Integer:
    """Make NA a level of a factor."""
    found = as_factor(x)
    levels = levels_of(found).tolist()
    if ifany and not found.has_na():
        return found
    levels += [None] * (None not in levels)
    return with_levels(found, string_array(levels), inherits(found, "ordered"))


@builtin("gl(n, k, length = n * k, labels = seq_len(n), ordered = FALSE)")
def generate_levels(
    n: Count, k: Count, length: Count | Missing, labels: Strings | Missing, ordered: bool
) -> Integer:
    """A factor that runs through `n` levels, `k` times each."""
    length = check_length(n * k if isinstance(length, Missing) else length)
    if isinstance(labels, Missing):
        labels = string_array([str(number + 1) for number in range(n)])
    return make_factor(
        recycle(np.arange(n).repeat(k) if n * k else np.array([-1]), length), labels, ordered
    )
