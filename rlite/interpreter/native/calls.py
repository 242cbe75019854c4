"""Machine code for calls: finding the function, and for a builtin its rule or an errand."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.compiler import FORMS
from rlite.interpreter.entries import body_entry
from rlite.interpreter.native import errands
from rlite.interpreter.native.closures import Lambda, closure_call, formals_of, matched
from rlite.interpreter.native.containers import column_names, unwrapped
from rlite.interpreter.native.fixed import required_texts
from rlite.interpreter.native.layout import RestartError
from rlite.interpreter.native.lists import is_of_few_functions, with_function
from rlite.interpreter.native.methods import method_call
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    Known,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.places import Place
from rlite.interpreter.native.scopes import Scope
from rlite.interpreter.native.subscripts import measured
from rlite.interpreter.prospects import known_builtins
from rlite.interpreter.sites import exported_function, is_lazy
from rlite.interpreter.strictness import ASSIGNMENTS, syntax_of
from rlite.runtime.code import DOTS, MISSING, Call, Closure, Symbol
from rlite.runtime.evaluator import current
from rlite.runtime.values import Character

if TYPE_CHECKING:
    from rlite.interpreter.native.statements import Statements

_LAZY_IN_ORDER = ("ifelse", "stopifnot", "cbind", "rbind")
_OF_ELEMENTS = """length seq_along sample sum mean sd median min max as.double as.numeric nrow ncol
    apply rowSums colSums rowMeans colMeans""".split()
_OF_CELLS = ("as.double", "as.numeric", "unlist", "sum", "min", "max")  # the first three, of a row
_OF_COLUMNS = ("cor", "cov", "var", "colSums", "colMeans")
GUARDS = ("tryCatch", "try", "withCallingHandlers", "suppressWarnings", "suppressMessages")
_NUMBER_CLASSES = "default numeric double integer logical character matrix array".split()

# How each builtin is written: the formals that machine code takes, and a function of the writer,
# the builtin's name and an expression for each formal. `.sample` gets the call's first result.
RULES: dict[str, tuple[str, Callable[..., Any]]] = {}
WITHIN_OTHERS = ("intToBits", "rm", "split", "UseMethod", "Recall")  # have no rule of their own
F = TypeVar("F", bound=Callable[..., Any])


def writes(names: str, signature: str) -> Callable[[F], F]:
    """Declare the rule for some builtins."""

    def declare(rule: F) -> F:
        RULES.update(dict.fromkeys(names.split(), (signature, rule)))
        return rule

    return declare


def passed_function(w: Any, expr: Any) -> Known:
    """The function that an argument such as `FUN` stands for. A variable may hold its name."""
    home = w.home(expr.name, w.scope) if type(expr) is Symbol else None
    if isinstance(home, Place) and isinstance(w.shared.finder[home].value, str | Character):
        expr, *others = required_texts(w, expr)
        if others:
            raise UnsupportedError
    elif isinstance(home, Scope) and not isinstance(w.unchecked(expr), Known):
        raise UnsupportedError
    return callee(w, expr)


def callee(w: Any, head: Any) -> Known:
    """The function that a call's head stands for."""
    if type(head) in (Symbol, str):
        return w.function_named(getattr(head, "name", head))
    if is_call_of(w, head, "::") and (function := exported_function(head)):
        return Known(function)
    with w.shared.without_effects():  # it may be asked for more than once
        function = w.value(head)
    if not isinstance(function, Known):
        raise UnsupportedError
    return function


def name_of(function: Any) -> str | None:
    if type(function) is Builtin and current().package_function(function.name) is function:
        return function.name
    return function if type(function) is str else None


def builtin_name(w: Any, call: Call) -> str | None:
    """The name of the builtin that a call runs, if it does."""
    return None if _functions_of(w, call.function) else name_of(callee(w, call.function).value)


def _spliced(w: Statements, call: Call) -> Call:
    items: list[tuple[str | None, Any]] = []
    for name, expr in call.items():
        dots = w.resolve("...") if expr is DOTS else None
        if expr is MISSING or not isinstance(dots, Call | None):
            raise UnsupportedError
        items += [(name, expr)] if dots is None else dots.items()
    spliced = Call(call.function, [expr for _, expr in items], tuple(name for name, _ in items))
    spliced.sample = call.sample
    return spliced


def is_call_of(w: Any, expr: Any, name: str) -> bool:
    """Whether an expression calls this builtin by its own name."""
    return getattr(expr, "head", None) == name and builtin_name(w, expr) == name


def unguarded(w: Statements, expr: Any) -> Any:
    """Without `tryCatch` or its kin around it or its value: the code gives up on any condition."""
    if syntax_of(expr) in ASSIGNMENTS and (value := unguarded(w, expr.args[1])) is not expr.args[1]:
        return Call(expr.function, (expr.args[0], value))
    if (name := getattr(expr, "head", None)) not in GUARDS or not is_call_of(w, expr, name):
        return expr
    given = arguments_of(w, expr, "expr, ...")
    for label, option in given["..."].items():
        if isinstance(option, (Call, Symbol)) and syntax_of(option) != "function":
            raise UnsupportedError
        if label not in ("error", "warning", "message", "silent"):
            raise UnsupportedError
    return unguarded(w, given.get("expr", MISSING))


def arguments_of(w: Statements, expr: Call, signature: str) -> dict[str, Any]:
    return matched(formals_of(signature), _spliced(w, expr))


def _functions_of(w: Any, head: Any) -> Known | None:
    """The list, if a call's head picks one of a few functions by a subscript that is worked out."""
    if syntax_of(head) != "[[" or len(head.args) != 2 or head.names or not is_lazy(head.args[1]):
        return None
    owner = measured(w, head.args[0]) if type(head.args[0]) is Symbol else None
    return owner if isinstance(owner, Known) and is_of_few_functions(owner.value) else None


def call(w: Any, written: Call) -> Any:
    head: Any = written.function
    if (owner := _functions_of(w, head)) is not None:
        w.shared.is_visibility_known = False
        return with_function(
            w, owner, head.args[1], lambda each: w.value(Call(each, written.args, written.names))
        )
    function, expr = callee(w, written.function), _spliced(w, written)
    if isinstance(function.value, (Closure, Lambda)):
        return closure_call(w, *method_call(w, function, expr))
    name = name_of(function.value)
    if name in FORMS and syntax_of(form := Call(Symbol(name), expr.args, expr.names)):
        return w.value(form)
    if type(function.value) is Builtin and function.value.body is None:
        for each in _NUMBER_CLASSES:
            w.shared.require_unbound(f"{name}.{each}")
    first = len(w.shared.effectful)
    result = _builtin_call(w, function.value, written, expr)
    places = {id(arg): place for place, arg in enumerate(expr.args)}
    order = [places[id(each)] for each in w.shared.effectful[first:] if id(each) in places]
    is_builtin = type(function.value) is Builtin
    if len(order) > 1 and is_builtin and not _is_in_order(function.value, expr, order):
        raise UnsupportedError
    return result


def _builtin_call(w: Any, function: Any, written: Call, expr: Call) -> Any:
    name, sent = name_of(function), w.shared.facts.errands
    may_send = errands.is_possible(written, function)
    if may_send and (name not in known_builtins() or written in sent):
        return errands.send(w, written, expr)
    try:
        return _by_rule(w, name, expr)
    except UnsupportedError as error:
        is_in_argument = not {*map(id, expr.args)}.isdisjoint(map(id, error.within))
        if is_in_argument or not may_send:
            raise
        sent.add(written)
        raise RestartError from None


def _plain(w: Any, name: str, expr: Any) -> Any:
    """A first argument as a vector or a matrix, if it is a series, an array or a data frame."""
    sample = getattr(getattr(expr, "sample", None), "value", None)
    if getattr(sample, "classes", ()) == ("ts",):
        return unwrapped(w, w.value(expr), name)
    is_part = syntax_of(expr) == "[" and len(expr.args) == 3 and name in _OF_CELLS
    if type(expr) is not Symbol and not is_part:
        return expr
    if not isinstance(x := measured(w, expr), Known):
        return x if is_part else expr
    if name in _OF_CELLS and (names := column_names(x.value)):
        columns = [w.data(call_of("[[", x, each), INTEGER, DOUBLE) for each in names]
        if name in ("sum", "min", "max"):
            w.shared.require_unbound("Summary.data.frame")
            return w.value(call_of(Known("c"), *columns))
        return w.value(call_of(Known("c"), *map(w.as_scalar, columns), names=names))
    if name in _OF_COLUMNS and (names := column_names(x.value)):
        columns = [w.narrowed(w.items(call_of("[[", x, each)), INTEGER, DOUBLE) for each in names]
        return w.value(call_of(Known("cbind"), *columns, names=names))
    return unwrapped(w, x, name) if name in _OF_ELEMENTS else x


def _by_rule(w: Any, name: str | None, expr: Call) -> Any:
    if name not in RULES and name in known_builtins():
        importlib.import_module(f"{__package__}.{known_builtins()[name]}")
    if name not in RULES:
        raise UnsupportedError
    sample = expr.sample and expr.sample.value
    is_alone = name in (*_OF_COLUMNS, *_OF_CELLS) and len(expr.args) == 1
    if is_alone or (name in _OF_ELEMENTS and expr.args):
        expr = Call(expr.function, (_plain(w, name, expr.args[0]), *expr.args[1:]), expr.names)
    signature, rule = RULES[name]
    given = {**matched(formals := formals_of(signature), expr), ".sample": sample}
    return rule(w, name, *[given.get(*formal) for formal in formals.items()])


def _is_in_order(function: Builtin, expr: Call, places: list[int]) -> bool:
    """Whether the builtin itself evaluates these arguments in this order."""
    if function.body is None or function.name in _LAZY_IN_ORDER:
        return places == sorted(places)
    order = body_entry(function, [None] * len(expr.args), expr.names, False).order
    return places == [place for place in order if place in places]
