"""Machine code for closures: a function for each choice of the arguments' forms.

A closure is written in line instead where it refers to the caller's variables, gives a list, or has
an argument that must not be evaluated ahead of the call. A local function that calls itself cannot
be, so it is handed the variables that it refers to (`captures.py`).
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.interpreter.matching import match_arguments
from rlite.interpreter.native import captures, layout
from rlite.interpreter.native.closure_variables import Fields
from rlite.interpreter.native.emitter import Emitter
from rlite.interpreter.native.layout import Compiled, RestartError
from rlite.interpreter.native.operands import (
    NULL,
    UNSET,
    Form,
    Items,
    Known,
    Scalar,
    Store,
    Tag,
    UnsupportedError,
    form_of,
)
from rlite.interpreter.native.operations import ZERO
from rlite.interpreter.native.promises import Postponed
from rlite.interpreter.native.scopes import LIBRARY, Scope, made_within
from rlite.interpreter.sites import is_lazy
from rlite.interpreter.strictness import leading_arguments
from rlite.runtime.code import MISSING, Call, Closure
from rlite.runtime.errors import RError
from rlite.runtime.language import symbols_in
from rlite.runtime.values import Value
from rlite.syntax.parser import parse_one

if TYPE_CHECKING:
    from rlite.interpreter.native.statements import Statements

_RESULT = "{double, i64}"  # a scalar and its tag, which is UNSET on giving up
_MOST_CLOSURES = 50
_MOST_INLINED = 200
_MOST_NESTED = 2  # calls of one closure; more would be a recursion


class Lambda(NamedTuple):
    formals: dict[str, Value]
    body: Any


@cache
def formals_of(signature: str) -> dict[str, Value]:
    return dict(parse_one(f"function({signature}) NULL").args[0].items())


def matched(formals: dict[str, Value], call: Call) -> dict[str, Any]:
    """The expression for each argument that a call supplies; for `...`, a call of those left."""
    try:
        plan = match_arguments(tuple(formals), [None] * len(call.args), call.names)
    except RError:
        raise UnsupportedError from None
    given = {formal: call.args[place] for formal, place in plan.supplied.items()}
    if "..." in formals:
        given["..."] = Call(None, [call.args[place] for place in plan.dots], plan.dot_names)
    return given


def as_lambda(function: Known) -> Lambda:
    value = function.value
    if type(value) is Closure:
        return Lambda(value.formals, value.definition.body)
    if not isinstance(value, Lambda):
        raise UnsupportedError
    return value


def settled(w: Statements, expr: Any) -> Any:
    if isinstance(expr, Call) and expr.function is None:
        return Call(None, [settled(w, arg) for arg in expr.args], expr.names)
    x = w.value(expr)
    return w.lent(x) if isinstance(x, Items) else x


def _arguments(w: Statements, function: Known, expr: Call) -> tuple[dict[str, Any], bool]:
    """Also says whether they would be the same if they were evaluated after the call."""
    code = as_lambda(function)
    given, changing = matched(code.formals, expr), w.shared.facts.outer_names
    leading = leading_arguments(
        *code, given, getattr(function.value, "env", None), changing.__contains__
    )
    args = {name: settled(w, given[name]) for name in leading}
    for name, arg in given.items():
        if name not in args:
            args[name] = _early_or_postponed(w, arg)
    are_steady = all(
        (name in leading and isinstance(args[name], Scalar)) or captures.is_steady(w, arg)
        for name, arg in given.items()
    )
    return {name: args[name] for name in code.formals if name in args}, are_steady


def _early_or_postponed(w: Statements, expr: Any) -> Any:
    values = []

    def write() -> None:
        with w.shared.without_effects(), w.region_apart():
            values.append(settled(w, expr))

    if w.attempt(write):
        return values[0]
    if isinstance(expr, Call) and expr.function is None:
        raise UnsupportedError
    return Postponed(w, expr, w.scope)


def _shape(x: Any) -> Any:
    """What the code for a closure depends on, of one argument."""
    if isinstance(x, Items) and x.store is not None and x.store.form.item != "double":
        return x.store.form._replace(axes=x.axes)
    if isinstance(x, Postponed):
        return x.expr
    if isinstance(x, Store):
        return Store, x.form
    if isinstance(x, Fields):
        return x.shape
    if isinstance(x, captures.Local):
        return x.code.body, x.depth
    if isinstance(x, Call):
        return (x.names, *map(_shape, x.args))
    return x.place if isinstance(x, Known) else form_of(x)


def evaluated(
    w: Statements, key: Any, function: Known, args: dict[str, Any], are_steady: bool = False
) -> Any:
    """Write a closure's body here, and give its value."""
    code = as_lambda(function)
    scope = Scope(key, code.body, function.scope, function.place)
    scope.function, scope.formals, scope.has_steady_arguments = function, code.formals, are_steady

    def receive(name: str, x: Any) -> None:
        if isinstance(x, Postponed):
            x.region = w.region
        is_changed = name in scope.assigned or name in scope.assigned.lists
        is_changed |= name in w.shared.facts.outer_names and isinstance(x, (Scalar, Items))
        if is_changed and not isinstance(x, Postponed):
            w.bind(name, w.as_record(x))
        else:
            scope.variables[name] = x

    with w.within(scope):
        left_out = [name for name in code.formals if name not in args]
        scope.variables |= {name: Known(MISSING) for name in left_out if name not in scope.assigned}
        for name, x in args.items():
            receive(name, x)
        defaults = [code.formals[name] for name in left_out]
        for name, default in zip(left_out, defaults, strict=True):
            if default is not MISSING:
                changing = (*scope.assigned.wholes, *scope.assigned.lists)
                is_late = any(each in changing for each in symbols_in(default))
                x = Postponed(w, default, scope) if is_late else _early_or_postponed(w, default)
                receive(name, x)
        scope.left_out = {
            name: name in left_out or getattr(args[name], "value", None) is MISSING
            for name in code.formals
            if name != "..."
        }
        w.tail(code.body)
        result = w.merged(scope.results)
    if scope in made_within(result):
        bound = scope.variables.values()
        if any(isinstance(x, Postponed) for x in bound):
            raise UnsupportedError
        is_tied = any(each.is_fragile for x in bound for each in made_within(x))
        scope.is_fragile = is_tied or not are_steady or any(map(is_lazy, defaults))
    return result


def inlined(w: Statements, function: Known, args: dict[str, Any], are_steady: bool = False) -> Any:
    w.shared.inlined += 1
    code = as_lambda(function)
    if w.shared.inlined > _MOST_INLINED or w.shared.inlining.count(code.body) > _MOST_NESTED:
        raise UnsupportedError
    key = (code.body, *zip(args, map(_shape, args.values()), strict=True))
    w.shared.inlining.append(code.body)
    try:
        return evaluated(w, key, function, args, are_steady)
    finally:
        w.shared.inlining.pop()


def among(w: Statements, expr: Any, variables: dict[str, Any]) -> Any:
    """The value of an expression in a scope of its own that binds these, within the present one."""
    function = Lambda(dict.fromkeys(variables, MISSING), expr)
    return inlined(w, Known(function, scope=w.scope), variables)


@cache
def _parsed(code: str) -> Value:
    return parse_one(f"{{ {code} }}")


def written_as(w: Statements, code: str, formals: str = "", /, **args: Any) -> Any:
    """The value of R code, in which names mean builtins or else these operands."""
    function = Lambda(formals_of(formals or ", ".join(args)), _parsed(code))
    return inlined(w, Known(function, scope=LIBRARY), args)


def _flattened(args: dict[Any, Any]) -> list[Any]:
    return [each for x in args.values() for each in (x.args if isinstance(x, Call) else (x,))]


def closure_call(w: Statements, function: Known, expr: Call) -> Any:
    (args, are_steady), facts = _arguments(w, function, expr), w.shared.facts
    values, body = _flattened(args), as_lambda(function).body
    is_tied = any(x.place is None if isinstance(x, Known) else type(x) is Postponed for x in values)
    may_be_named = facts.labels and w.scope is w.outermost  # which only a register could say
    if is_tied or may_be_named or function.choice or body in facts.inlined:
        return inlined(w, function, args, are_steady)
    if function.scope and body not in facts.lifted:
        if function.scope is w.outermost or body not in w.shared.inlining:
            return inlined(w, function, args, are_steady)
        facts.lifted.add(body)
        raise RestartError
    every: dict[Any, Any] = {**args, **captures.captured(w, function)} if function.scope else args
    compiled, operands = _compiled(w, function, every), ""
    for x in _flattened(every):
        if isinstance(x, Scalar):
            operands += f", double {x.number}, i64 {w.code(x.tag)}"
        elif isinstance(x, Items) and x.store is not None:
            operands += f", ptr {_described(w, x).fields}"
        elif isinstance(x, Store):
            operands += f", ptr {x.fields}"
    w.shared.effects += compiled.has_effects
    w.shared.assignments += compiled.has_effects
    form = compiled.result._replace(tag=Tag(NULL.least, compiled.result.tag.most))
    store = w.new_store(form, is_spare=True) if form.is_vector else Store("null", form)
    result = w.emit(
        f"call {_RESULT} {compiled.name}"
        f"(ptr %words, ptr {w.next_frame}, i64 {w.depth}, ptr {store.fields}{operands})"
    )
    number, code = (w.emit(f"extractvalue {_RESULT} {result}, {part}") for part in (0, 1))
    w.check("ne", code, str(UNSET.least))
    if form.is_vector:
        return w.contents(store)
    return Scalar(number, form.tag._replace(registers=frozenset((code,))), form.axes)


def _described(w: Statements, x: Items) -> Store:
    """A store for the callee to read: the elements of `x`'s own, with the type and shape of `x`."""
    store: Any = x.store
    view = Store(w.cell("[8 x i64]"), store.form)
    w.store("ptr", w.load("ptr", store.fields), view.fields)
    w.describe(view, x)
    return view


def _compiled(caller: Statements, function: Known, args: dict[Any, Any]) -> Compiled:
    shared, code = caller.shared, as_lambda(function)
    owner = made_within(function)[-1].owner if function.scope else function.place
    key = (code.body, owner, *zip(args, map(_shape, args.values()), strict=True))
    if (compiled := shared.closures.get(key)) is not None:
        compiled.is_recursive |= not compiled.is_finished
        return compiled
    if len(shared.closures) >= _MOST_CLOSURES:
        raise UnsupportedError
    facts = shared.facts
    compiled = shared.closures[key] = Compiled(
        f"@closure{len(shared.frame_words)}",
        facts.forms.get(key, Form(False)),
        facts.recursion_has_effects,
    )
    shared.frame_words.append(0)
    place, effects = len(shared.frame_words) - 1, shared.effects
    w = caller.nested()
    parameters, values = _received(w, args)
    if function.scope:
        hidden = {name: values.pop(name) for name in args if type(name) is not str}
        function = captures.rehomed(w, function, hidden)
    header = f"define internal {_RESULT} {compiled.name}"
    header += f"(ptr %words, ptr %frame, i64 %depth, ptr %result{parameters})"
    ending = f"br label %give_up\ngive_up:\nret {_RESULT} zeroinitializer"
    inlining, shared.inlining = shared.inlining, []
    try:
        x = evaluated(w, key, function, values, are_steady=True)  # no function outlives this call
        _give(w, compiled, key, x)
    except UnsupportedError:
        del shared.closures[key]
        shared.assembly.append(Emitter({}).text(header, ending))  # others may already call it
        raise
    finally:
        shared.inlining = inlining
    compiled.has_effects, compiled.is_finished = shared.effects != effects, True
    if compiled.has_effects and compiled.is_recursive and not facts.recursion_has_effects:
        facts.recursion_has_effects = True
        raise RestartError
    shared.frame_words[place] = w.frame_words or 0
    w.entry.append(f"{w.next_frame} = getelementptr i64, ptr %frame, i64 {w.frame_words}")
    shared.assembly.append(w.text(header, ending))
    return compiled


def _received(w: Statements, args: dict[Any, Any]) -> tuple[str, dict[Any, Any]]:
    """Begin a function. Gives the parameters for these arguments, and their values within it."""
    w.frame_words, w.depth = 0, w.count_by("add", "%depth", "1")
    w.check("slt", "%depth", w.load("i64", w.word(layout.DEPTH_LIMIT)))
    w.check_interrupt()
    parameters: list[str] = []

    def received(x: Any) -> Any:
        place = len(parameters)
        if isinstance(x, Call):
            return Call(None, [*map(received, x.args)], x.names)
        if isinstance(x, Scalar):
            parameters.append(f", double %number{place}, i64 %tag{place}")
            tag = Tag(NULL.least, form_of(x).tag.most, frozenset((f"%tag{place}",)))
            return Scalar(f"%number{place}", tag, x.axes)
        if isinstance(x, Items):
            parameters.append(f", ptr %vector{place}")
            return w.contents(Store(f"%vector{place}", _shape(x)))
        if isinstance(x, Store):
            parameters.append(f", ptr %store{place}")
            return Store(f"%store{place}", x.form)
        return x

    values = {name: received(x) for name, x in args.items()}
    return "".join(parameters), values


def _give(w: Statements, compiled: Compiled, key: Any, x: Any) -> None:
    if isinstance(x, Known):
        w.shared.facts.inlined.add(key[0])
        raise RestartError
    form = form_of(x)
    if key in w.shared.facts.forms:
        form = form.joined(compiled.result)
    if form != compiled.result and compiled.is_recursive:
        w.shared.facts.widen(key, form)
    compiled.result = form
    if form.is_vector:
        w.put(Store("%result", form), x)
    number = ZERO if form.is_vector else x.number
    pair = w.emit(f"insertvalue {_RESULT} undef, double {number}, 0")
    w.leave(f"ret {_RESULT} {w.emit(f'insertvalue {_RESULT} {pair}, i64 {w.code(x.tag)}, 1')}")
