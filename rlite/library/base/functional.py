"""Applying a function to each element: the `lapply` family, `Reduce` and `do.call`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.interpreter.mapping import folded, mapped, mapped_over_runs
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
    Missing,
    Promise,
    RError,
    Strings,
    Value,
    builtin,
    warn,
)
from rlite.library.base.combining import unlist
from rlite.library.base.group_statistics import LARGE, statistic_of_runs
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import class_of, dim_of, is_object, label_strings, names_of
from rlite.runtime.build import SCALAR_CLASSES, boxed, filled, make_call, name_attrs, shape_attrs
from rlite.runtime.coerce import as_condition, as_logicals, as_strings, as_vector, data_as
from rlite.runtime.combine import combine, distinct_lengths, plain_type
from rlite.runtime.evaluator import current
from rlite.runtime.factors import is_factor
from rlite.runtime.ordering import one_based
from rlite.runtime.subset import subset
from rlite.runtime.values import (
    MAX_INTEGER,
    SCALAR_KINDS,
    ArgNames,
    Array,
    Call,
    Character,
    Closure,
    Definition,
    Function,
    Integer,
    RList,
    Symbol,
    Vector,
    length,
    type_of,
)
from rlite.syntax.parser import parse_one

_EACH = (make_call("[[", Symbol("X"), Symbol("i")),)
_MANY = 64  # elements of a list, for which it may pay to join them
_FOLDED = (Symbol("init"), make_call("[[", Symbol("x"), Symbol("i")))


def as_sequence(r: Evaluator, x: Value) -> Vector:
    """What `lapply` steps through: a vector as it is, anything else by `as.list`."""
    vector = x if isinstance(x, Vector) else boxed(x)
    if isinstance(vector, Vector) and (not vector.attrs or vector.classes in ((), ("data.frame",))):
        return vector
    return RList([]) if x is None else as_vector(r.call("as.list", x))


def _as_runs(items: list[Any]) -> tuple[Vector, Array] | None:
    """Short plain vectors of one type as one vector, with their sizes; else None."""
    if (cls := plain_type(items)) is None:
        return None
    arrays = [item.data for item in items]
    sizes = np.fromiter(map(len, arrays), np.intp, len(arrays))
    is_fit = sizes.all() and sizes.sum() <= min(LARGE * len(sizes), MAX_INTEGER)
    return (cls(np.concatenate(arrays)), sizes) if is_fit else None


def _results(fun: Function, items: Vector, dots: Dots) -> list[Value]:
    if not (count := len(items)):
        return []
    run = repeated_caller(fun, _EACH, dots)
    if count < _MANY or not isinstance(items, RList) or (runs := _as_runs(items.data)) is None:
        return mapped(fun, run, [items], dots)
    joined, sizes = runs
    if (done := statistic_of_runs(fun, joined, sizes, dots)) is not None:
        return done.elements()
    return mapped_over_runs(fun, run, joined, dots, sizes, lambda a, b: items.data[a:b])


def _result_names(items: Vector, x: Value) -> Array | None:
    names, vector = items.names, boxed(x)
    return vector.data if names is None and isinstance(vector, Character) else names


@builtin("lapply(X, FUN, ...)")
def lapply(r: Evaluator, x: Value, fun: Function, dots: LazyDots) -> RList:
    """A list of the results of a function on each element."""
    items = as_sequence(r, x)
    return RList(_results(fun, items, dots), name_attrs(items.names))


def _stacked(data: Vector, first: Value, count: int, names: Array | None, higher: bool) -> Vector:
    """Equally long results as the columns of a matrix, or the slices of an array."""
    dim = dim_of(first)
    if higher and dim is not None:
        inner = as_vector(first).dimnames or [None] * len(dim)
        return data.replace_attrs(shape_attrs((*dim, count), (*inner, names)))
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
    return _simplified_as_asked(RList(_results(fun, items, dots), name_attrs(names)), simplify)


@builtin("vapply(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE)")
def vapply(
    r: Evaluator, x: Value, fun: Function, fun_value: Vector, dots: LazyDots, use_names: bool
) -> Value:
    """As `sapply`, but each result must have the type and length of `FUN.VALUE`."""
    items = as_sequence(r, x)
    results = _results(fun, items, dots)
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
    return _stacked(data, model, len(results), names, True)


def _argument_names(args: RList) -> ArgNames:
    names = [] if (known := args.names) is None else known.tolist()
    return tuple(name or None for name in names) if any(names) else None


@lru_cache(maxsize=16)
def _dot_elements(count: int) -> list[Call]:
    """What `substitute` sees for the arguments that `mapply` passes."""
    return [make_call("[[", make_call("[[", Symbol("dots"), k + 1), 1) for k in range(count)]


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
    more = Dots(moreargs.data, _argument_names(moreargs))
    columns = [x if len(x) == count else x.like(recycle(x.data, count)) for x in sequences if count]
    run = repeated_caller(fun, _dot_elements(len(sizes)), more, dots.names)
    results = mapped(fun, run, columns, more, dots.names) if count else []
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
        RList(_results(function, filled(Integer, n, 0), Dots([]))), simplify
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


@builtin("Reduce(f, x, init, right = FALSE, accumulate = FALSE, simplify = TRUE)")
def reduce(
    r: Evaluator,
    f: Function,
    x: Value,
    init: Value | Missing,
    right: bool,
    accumulate: bool,
    simplify_: bool,
) -> Value:
    """Combine the elements one after another with a function of two arguments."""
    items = as_sequence(r, x)
    items = items.like(items.data[:: -1 if right else 1].copy())
    if init is MISSING:
        if not len(items):
            return None
        init, items = items.element(0), items.like(items.data[1:])
    step = repeated_caller(f, _FOLDED)
    totals = folded(f, step, init, items, right, accumulate)
    if not accumulate:
        return totals[0]
    results = RList(totals[:: -1 if right else 1])
    return simplify(results) if simplify_ and distinct_lengths(totals) == {1} else results


@builtin("Filter(f, x)")
def filter_(r: Evaluator, f: Function, x: Value) -> Value:
    """The elements for which a function gives TRUE."""
    truths = as_logicals(combine(_results(f, as_sequence(r, x), Dots([])), recursive=True))
    chosen = one_based((truths == 1).nonzero()[0])
    return r.call("[", x, chosen) if is_object(x) else subset(x, (chosen,))


def _first_match(f: Function, items: Sequence[Value], right: bool) -> int | None:
    test = repeated_caller(f, _EACH)
    places = range(len(items))[:: -1 if right else 1]
    return next((place for place in places if as_condition(test(items[place]))), None)


@builtin("Position(f, x, right = FALSE, nomatch = NA_integer_)")
def position(r: Evaluator, f: Function, x: Value, right: bool, nomatch: Value) -> Value:
    """Where the first element is for which a function gives TRUE."""
    place = _first_match(f, as_sequence(r, x).elements(), right)
    return nomatch if place is None else place + 1


@builtin("Find(f, x, right = FALSE, nomatch = NULL)")
def find(r: Evaluator, f: Function, x: Value, right: bool, nomatch: Value) -> Value:
    """The first element for which a function gives TRUE."""
    items = as_sequence(r, x).elements()
    place = _first_match(f, items, right)
    return nomatch if place is None else items[place]


@builtin("Negate(f)")
def negate(r: Evaluator, f: Function) -> Value:
    """A function that gives the opposite truth value."""
    return r.eval(parse_one("function(...) !f(...)"), Environment(r.base_env, {"f": f}))


@builtin("Vectorize(FUN, vectorize.args = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE)")
def vectorize(
    r: Evaluator, fun: Function, vectorize_args: Strings | None, simplify: Value, use_names: bool
) -> Value:
    """A version of a function of single values that takes vectors, through `mapply`."""
    formals = [name for name in fun.formals if name != "..."]
    chosen = formals if vectorize_args is None else vectorize_args.tolist()
    if not chosen:
        return fun
    if not set(chosen) <= set(formals):
        raise RError("must specify names of formal arguments for 'vectorize'")
    settings = {"FUN": fun, "args": Character(np.array(chosen, dtype=object)), "SIMPLIFY": simplify}
    scope = Environment(r.base_env, {**settings, "USE.NAMES": use_names})
    return Closure(Definition(dict(fun.formals), make_call(".vectorized")), scope)


@builtin(".vectorized()")
def vectorized(r: Evaluator, caller: Caller) -> Value:
    """The body of a function that `Vectorize` made."""
    frame: Any = caller
    scope = frame.parent
    given = [
        (n, frame.get(n)) for n in frame.function.formals if n != "..." and not frame.is_missing(n)
    ]
    varied = {name: value for name, value in given if name in as_strings(scope.get("args"))}
    fixed = [(name, value) for name, value in given if name not in varied]
    if "..." in frame:
        fixed += [(name or "", value) for name, value in frame.vars["..."].forced().items()]
    more = RList([value for _, value in fixed], name_attrs([name for name, _ in fixed]))
    dots = Dots(list(varied.values()), tuple(varied))
    return mapply(r, scope.get("FUN"), dots, more, scope.get("SIMPLIFY"), scope.get("USE.NAMES"))


@builtin("do.call(what, args, quote = FALSE, envir = parent.frame())", visible=None)
def do_call(r: Evaluator, what: Value, args: Value, quote: bool, envir: Environment) -> Value:
    """Call a function with the elements of a list as its arguments."""
    if not isinstance(args, RList):
        raise RError("second argument must be a list")
    head = what
    if not isinstance(what, Function):
        if type_of(what) != "character" or length(what) != 1:
            raise RError("'what' must be a function or character string")
        head = Symbol(what if type(what) is str else as_strings(what)[0])
        what = r.find_function(head.name, envir)
    values, names = args.data.copy(), _argument_names(args)
    if not quote and not {Call, Symbol}.isdisjoint(map(type, values)):
        values = [Promise(arg, envir) if type(arg) in (Call, Symbol) else arg for arg in values]
    return r.apply(what, values, names, Call(head, args.data, names), envir)


@builtin("match.fun(FUN, descend = TRUE)")
def match_fun(fun: Function) -> Value:
    """The function that a name, a string or a function stands for."""
    return fun


@builtin("identity(x)", visible=None, aliases=("force",))
def identity(x: Value) -> Value:
    """The argument itself, evaluated."""
    return x
