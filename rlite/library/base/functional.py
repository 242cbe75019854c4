"""Applying a function to each element: the `lapply` family."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.interpreter.closures import reads_promises
from rlite.interpreter.dispatch import strict_entry
from rlite.interpreter.mapping import mapped, mapped_over_runs
from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import (
    MISSING,
    Caller,
    Choice,
    Count,
    Dots,
    Environment,
    Evaluator,
    Lazy,
    LazyDots,
    RError,
    Strings,
    Value,
    builtin,
    warn,
)
from rlite.library.base.combining import unlist
from rlite.library.base.group_statistics import LARGE, statistic_of_runs
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import class_of, dim_of, label_strings, names_of
from rlite.runtime.build import SCALAR_CLASSES, boxed, filled, make_call, name_attrs, shape_attrs
from rlite.runtime.code import Call, Closure, Definition, Function, Symbol
from rlite.runtime.coerce import as_condition, as_vector, data_as
from rlite.runtime.combine import combine, distinct_lengths, plain_type
from rlite.runtime.evaluator import current
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.runs import runs_of
from rlite.runtime.values import (
    MAX_INTEGER,
    SCALAR_KINDS,
    ArgNames,
    Array,
    Character,
    Integer,
    RList,
    Vector,
    length,
    type_of,
)

EACH = (make_call("[[", Symbol("X"), Symbol("i")),)
_MANY = 64  # elements of a list, for which it may pay to join them


def as_sequence(r: Evaluator, x: Value) -> Vector:
    """What `lapply` steps through: a vector as it is, anything else by `as.list`."""
    vector = x if isinstance(x, Vector) else boxed(x)
    if isinstance(vector, Vector) and (not vector.attrs or vector.classes in ((), ("data.frame",))):
        return vector
    return RList([]) if x is None else as_vector(r.call("as.list", x))


def _as_runs(
    x: Vector, fun: Function
) -> tuple[Vector, Array, Callable[[int, int], Iterable[Value]]] | None:
    """A list of short plain vectors of one type as one vector, their sizes, and a range of them."""
    if (runs := runs_of(x)) is not None and runs.look_plain(fun) and runs.sizes.all():
        return runs.joined, runs.sizes, runs.parts
    if not isinstance(x, RList) or (cls := plain_type(x.data)) is None:
        return None
    arrays = [item.data for item in x.data]
    sizes = np.fromiter(map(len, arrays), np.intp, len(arrays))
    is_fit = sizes.all() and sizes.sum() <= min(LARGE * len(sizes), MAX_INTEGER)
    return (cls(np.concatenate(arrays)), sizes, lambda a, b: x.data[a:b]) if is_fit else None


def results_of(fun: Function, items: Vector, dots: Dots) -> list[Value]:
    if not (count := len(items)):
        return []
    run = repeated_caller(fun, EACH, dots)
    if (runs := _as_runs(items, fun) if count >= _MANY else None) is None:
        return mapped(fun, run, [items], dots)
    joined, sizes, parts = runs
    if (done := statistic_of_runs(fun, joined, sizes, dots)) is not None:
        return done.elements()
    return mapped_over_runs(fun, run, joined, dots, sizes, parts)


def _result_names(items: Vector, x: Value) -> Array | None:
    names, vector = items.names, boxed(x)
    return vector.data if names is None and isinstance(vector, Character) else names


@builtin("lapply(X, FUN, ...)")
def lapply(r: Evaluator, x: Value, fun: Function, dots: LazyDots) -> RList:
    """A list of the results of a function on each element."""
    items = as_sequence(r, x)
    return RList(results_of(fun, items, dots), name_attrs(items.names))


def _stacked(
    data: Vector,
    first: Value,
    count: int,
    names: Array | None,
    higher: bool,
    has_titles: bool = True,
) -> Vector:
    """Equally long results as the columns of a matrix, or the slices of an array."""
    dim = dim_of(first)
    if higher and dim is not None:
        inner = as_vector(first).dimnames or [None] * len(dim)
        given = names_of(as_vector(first).attr("dimnames")) if has_titles else None
        titles = None if given is None else [*given, ""]
        return data.replace_attrs(shape_attrs((*dim, count), (*inner, names), titles))
    return data.replace_attrs(shape_attrs((length(first), count), (names_of(first), names)))


def simplify(results: RList, higher: bool = False) -> Value:
    """A list of results as a vector or a matrix, if they are all equally long."""
    items = results.data
    if not items:
        return results
    if SCALAR_CLASSES.keys() >= set(map(type, items)):
        return combine(items, results.names)
    sizes = distinct_lengths(items)
    if len(sizes) > 1 or sizes == {0}:
        return results
    if sizes == {1}:
        joined = unlist(current(), results, False, True)
        return joined if length(joined) == len(items) else results
    are_factors = is_factor(items[0]) and all(map(is_factor, items))
    parts = [Character(label_strings(item)) for item in items] if are_factors else items
    data = as_vector(combine(parts, use_names=False))
    if len(data) != len(items) * length(items[0]):
        return results
    if higher and all(is_frame(item) and row_count(item) == 1 for item in items):
        inner = as_vector(current().call("dimnames", items[0])).data
        shape = (1, length(items[0]), len(items))
        return data.replace_attrs(shape_attrs(shape, (*inner, results.names)))
    is_regular = higher and len({dim_of(item) for item in items}) == 1
    return _stacked(data, items[0], len(items), results.names, is_regular)


def _simplified_as_asked(results: RList, how: Value) -> Value:
    is_array = how == "array"
    return simplify(results, is_array) if how is True or is_array or as_condition(how) else results


@builtin("simplify2array(x, higher = TRUE, except = c(0L, 1L))")
def simplify2array(x: Vector, higher: bool) -> Value:
    """A list of equally shaped values as one vector, matrix or array."""
    return simplify(x, higher) if isinstance(x, RList) else x


@builtin("sapply(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE)")
def sapply(
    r: Evaluator, x: Value, fun: Function, dots: LazyDots, simplify: Value, use_names: bool
) -> Value:
    """The results of a function on each element, as a vector or matrix where they fit one."""
    items = as_sequence(r, x)
    names = _result_names(items, x) if use_names else items.names
    return _simplified_as_asked(RList(results_of(fun, items, dots), name_attrs(names)), simplify)


@builtin("vapply(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE)")
def vapply(
    r: Evaluator, x: Value, fun: Function, fun_value: Vector, dots: LazyDots, use_names: bool
) -> Value:
    """As `sapply`, but each result must have the type and length of `FUN.VALUE`."""
    items = as_sequence(r, x)
    results = results_of(fun, items, dots)
    size, wanted = len(fun_value), fun_value.kind
    numbers = ("logical", "integer", "double", "complex")
    allowed = numbers[: numbers.index(wanted) + 1] if wanted in numbers else (wanted,)
    kinds = set(map(type, results))
    is_fitting = size == 1 and all(SCALAR_KINDS.get(kind) in allowed for kind in kinds)
    for number, result in enumerate(() if is_fitting else results, start=1):
        if length(result) != size:
            found = f"FUN(X[[{number}]]) result is length {length(result)}"
            raise RError(f"values must be length {size},\n but {found}")
        if type_of(result) not in allowed:
            found = f"FUN(X[[{number}]]) result is type '{type_of(result)}'"
            raise RError(f"values must be type '{wanted}',\n but {found}")
    data = fun_value.like(data_as(combine(results, use_names=False), fun_value.plain))
    names = _result_names(items, x) if use_names else None
    if size == 1 and fun_value.dim is None:
        return data.replace_attrs(name_attrs(names))
    model = fun_value if use_names else fun_value.with_attrs({"names": None, "dimnames": None})
    if use_names and results and fun_value.dim is None and fun_value.names is None:
        model = model.replace_attrs(name_attrs(names_of(results[0])))
    return _stacked(data, model, len(results), names, True, has_titles=False)


def argument_names(args: RList) -> ArgNames:
    names = [] if (known := args.names) is None else known.tolist()
    return tuple(name or None for name in names) if any(names) else None


@lru_cache(maxsize=16)
def _dot_elements(count: int, number: int = 1) -> list[Call]:
    """What `substitute` sees for the arguments that `mapply` passes."""
    return [make_call("[[", make_call("[[", Symbol("dots"), k + 1), number) for k in range(count)]


def _may_show_arguments(fun: Any, count: int, more: Dots, names: ArgNames) -> bool:
    """Whether a function may ask how its arguments were written, as `t.test` does."""
    if type(fun) is Closure:
        return reads_promises(fun.definition)
    if fun.body is None:
        return not fun.strict
    every = (*(names or [None] * count), *(more.names or [None] * len(more)))
    return strict_entry(fun, [None] * len(every), every if any(every) else None)[0] is None


def _parallel_results(
    fun: Function, columns: list[Vector], more: Dots, names: ArgNames
) -> list[Value]:
    if not _may_show_arguments(fun, len(columns), more, names):
        run = repeated_caller(fun, _dot_elements(len(columns)), more, names)
        return mapped(fun, run, columns, more, names)
    rows = zip(*[column.elements() for column in columns], strict=True)
    return [
        repeated_caller(fun, _dot_elements(len(columns), number), more, names)(*row)
        for number, row in enumerate(rows, start=1)
    ]


@builtin("mapply(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE)")
def mapply(
    r: Evaluator, fun: Function, dots: Dots, moreargs: RList, simplify: Value, use_names: bool
) -> Value:
    """Apply a function to the first elements of several vectors, then to the second, and so on."""
    sequences = [as_sequence(r, x) for x in dots]
    sizes = [len(sequence) for sequence in sequences]
    count = max(sizes) if sizes and all(sizes) else 0
    if count and any(count % size for size in sizes):
        warn("longer argument not a multiple of length of shorter")
    more = Dots(moreargs.data, argument_names(moreargs))
    columns = [x if len(x) == count else x.like(recycle(x.data, count)) for x in sequences if count]
    results = _parallel_results(fun, columns, more, dots.names) if count else []
    names = _result_names(sequences[0], dots.values[0]) if use_names and sequences else None
    if names is not None and len(names) != count:
        names = np.concatenate((names, np.full(max(count - len(names), 0), None)))[:count]
    return _simplified_as_asked(RList(results, name_attrs(names)), simplify)


@builtin("Map(f, ...)")
def map_(r: Evaluator, f: Function, dots: Dots) -> Value:
    """As `mapply`, but the result is always a list."""
    if "MoreArgs" in dots or "USE.NAMES" in dots:
        return r.call("mapply", dots, FUN=f, SIMPLIFY=False)
    return mapply(r, f, dots, RList([]), False, True)


@lru_cache(maxsize=64, typed=True)
def _repetition(expr: Value) -> Definition:
    """Kept, with its compiled code, for `replicate` within a loop."""
    return Definition({".round": MISSING}, expr)


@builtin('replicate(n, expr, simplify = "array")')
def replicate(caller: Caller, n: Count, expr: Lazy, simplify: Value) -> Value:
    """Evaluate an expression `n` times, and gather the results."""
    function = Closure(_repetition(expr.expr), expr.env or caller)
    return _simplified_as_asked(
        RList(results_of(function, filled(Integer, n, 0), Dots([]))), simplify
    )


@builtin(
    'rapply(object, f, classes = "ANY", deflt = NULL, how = c("unlist", "replace", "list"), ...)'
)
def rapply(
    object: RList, f: Function, classes: Strings, deflt: Value, how: Choice, dots: LazyDots
) -> Value:
    """Apply a function to each leaf of a nested list."""
    run, wanted = repeated_caller(f, (Symbol("X"),), dots), set(classes)

    def walk(x: Value) -> Value:
        if isinstance(x, RList):
            return (x.plain if how == "replace" else RList)(
                list(map(walk, x.data)), x.attrs if how == "replace" else name_attrs(x.names)
            )
        if x is None:
            return None if how == "replace" else RList([])
        if "ANY" in wanted or not wanted.isdisjoint(class_of(x)):
            return run(x)
        return x if how == "replace" else deflt

    result: Any = walk(object)
    return combine(result.data, result.names, recursive=True) if how == "unlist" else result


@builtin("eapply(env, FUN, ..., all.names = FALSE, USE.NAMES = TRUE)")
def eapply(
    r: Evaluator, env: Environment, fun: Function, dots: LazyDots, all_names: bool, use_names: bool
) -> Value:
    """A list of the results of a function on each variable of an environment."""
    results = lapply(r, r.call("as.list.environment", env, all_names=all_names), fun, dots)
    return results if use_names else RList(results.data)
