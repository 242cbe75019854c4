"""`trace`: code that runs on the way into and out of a function."""

from __future__ import annotations

from rlite.interpreter.builtin import Builtin
from rlite.library.api import (
    Caller,
    Evaluator,
    Invisible,
    Lazy,
    RError,
    Value,
    builtin,
    not_supported,
)  # fmt: skip
from rlite.runtime.build import make_call
from rlite.runtime.code import Call, Closure, Definition, Function, Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import Environment, Frame


class Untraced(dict[Closure, Closure]):
    """The function that each traced one stands for."""


def _announce(r: Evaluator, caller: Caller, template: str) -> None:
    if isinstance(caller, Frame):
        r.out.line(template.format(r.deparse(caller.call)))


_ANNOUNCE = Builtin("announce(template)", _announce, visible=False)


def _steps(code: Value, when: str, announces: bool) -> Call:
    action = Call(code) if isinstance(code, Function) else code
    action = make_call(code) if type(code) is str else action
    if not announces:
        return make_call("{", action)
    return make_call("{", Call(_ANNOUNCE, (f"Tracing {{}} on {when} ",)), action)


def _original(r: Evaluator, what: Lazy, env: Environment) -> tuple[str, Environment, Closure]:
    name = what.text if isinstance(what.expr, Symbol) else as_strings(what.force())[0]
    home = env.where(name)
    if home is None or not isinstance(function := home.get(name), Function):
        raise RError(f"no function '{name}' to trace")
    if not isinstance(function, Closure):
        raise not_supported("tracing a function that is not written in R")
    return name, home, r.state(Untraced).pop(function, function)


@builtin("trace(what, tracer = NULL, exit = NULL, at, print = TRUE, signature, where, edit)")
def trace(
    r: Evaluator, caller: Caller, what: Lazy, tracer: Value, exit: Value, print: bool
) -> str | Invisible:
    """Make a function report each call, or run code on entry and on exit, until `untrace`."""
    name, home, function = _original(r, what, caller)
    steps = [] if exit is None else [make_call("on.exit", _steps(exit, "exit", print))]
    steps += [] if tracer is None else [_steps(tracer, "entry", print)]
    body = make_call("{", *(steps or [Call(_ANNOUNCE, ("trace: {}",))]), function.definition.body)
    traced = Closure(Definition(function.formals, body), function.env, function.attrs)
    r.state(Untraced)[traced] = function
    home.set(name, traced)
    return name if steps else Invisible(None)


@builtin("untrace(what, signature, where)", visible=False)
def untrace(r: Evaluator, caller: Caller, what: Lazy) -> None:
    """Put back a function as it was before `trace`."""
    name, home, function = _original(r, what, caller)
    home.set(name, function)
