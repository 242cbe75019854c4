"""Functions that fold or search with a function, make a new one, or call one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.mapping import folded
from rlite.interpreter.parameters import to_function
from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Environment,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
)
from rlite.library.base.binding import bound_alike
from rlite.library.base.functional import (
    EACH,
    argument_names,
    as_sequence,
    mapply,
    results_of,
    simplify,
)
from rlite.runtime.attributes import is_object
from rlite.runtime.build import make_call, name_attrs
from rlite.runtime.code import Call, Closure, Definition, Function, Symbol
from rlite.runtime.coerce import as_condition, as_logicals, as_strings
from rlite.runtime.combine import combine, distinct_lengths
from rlite.runtime.environment import Promise
from rlite.runtime.ordering import one_based
from rlite.runtime.subset import subset
from rlite.runtime.values import Character, RList, length, type_of
from rlite.syntax.parser import parse_one

_FOLDED = (Symbol("init"), make_call("[[", Symbol("x"), Symbol("i")))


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
    truths = as_logicals(combine(results_of(f, as_sequence(r, x), Dots([])), recursive=True))
    chosen = one_based((truths == 1).nonzero()[0])
    return r.call("[", x, chosen) if is_object(x) else subset(x, (chosen,))


def _first_match(f: Function, items: Sequence[Value], right: bool) -> int | None:
    test = repeated_caller(f, EACH)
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
    values, names = args.data.copy(), argument_names(args)
    if len(values) > 8 and type(what) is Builtin and (bound := bound_alike(what, values, names)):
        r.visible = True
        return bound  # with no promise made for each part
    if not quote and not {Call, Symbol}.isdisjoint(map(type, values)):
        values = [Promise(arg, envir) if type(arg) in (Call, Symbol) else arg for arg in values]
    return r.apply(what, values, names, Call(head, args.data, names), envir)


@builtin("match.fun(FUN, descend = TRUE)")
def match_fun(caller: Caller, fun: Lazy) -> Value:
    """The function that a name, a string or a function stands for."""
    passed = caller.vars.get(getattr(fun.expr, "name", ""))
    written = passed.expr if isinstance(passed, Promise) else fun.expr
    return to_function(fun.force(), caller, written)


@builtin("identity(x)", visible=None, aliases=("force",))
def identity(x: Value) -> Value:
    """The argument itself, evaluated."""
    return x
