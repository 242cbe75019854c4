"""Errors, warnings and messages: raising them and handling them."""

from __future__ import annotations

from functools import partial
from typing import Any

from rlite.interpreter import conditions
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.conditions import Handler, Restart, make_condition, running_call
from rlite.interpreter.machine import Machine
from rlite.interpreter.parameters import to_strings
from rlite.library.api import (
    MISSING,
    Console,
    Dots,
    Evaluator,
    Invisible,
    Lazy,
    Missing,
    Promise,
    RError,
    Strings,
    ThisCall,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.combining import dots_list
from rlite.library.defaults import GlobalHandlers
from rlite.runtime.attributes import class_of, inherits
from rlite.runtime.build import class_attr, make_call, name_attrs, named_list, strings
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.errors import Unwind
from rlite.runtime.subset import dollar
from rlite.runtime.values import RList
from rlite.syntax.deparse import deparse

# The call that R reports for a condition raised directly inside `tryCatch`.
_INSIDE_TRY_CATCH = make_call(
    "doTryCatch",
    make_call("return", Symbol("expr")),
    *map(Symbol, ("name", "parentenv", "handler")),
)


def _text(dots: Dots) -> str:
    pieces = (piece for value in dots for piece in to_strings(value))
    return "".join("NA" if piece is None else piece for piece in pieces)


def _given_condition(dots: Dots) -> Value:
    return dots.values[0] if len(dots) == 1 and inherits(dots.values[0], "condition") else None


def _message_of(r: Evaluator, condition: Value) -> str:
    return "".join(as_strings(r.call("conditionMessage", condition)))


@builtin("stop(..., call. = TRUE, domain = NULL)", ignore=("domain",))
def stop(r: Evaluator, this: ThisCall, dots: Dots, call: bool) -> None:
    """Raise an error, with a message pasted from the arguments or with a condition object."""
    condition = _given_condition(dots)
    if condition is None:
        raise RError(_text(dots), running_call(this) if call else None)
    error = RError(_message_of(r, condition), r.call("conditionCall", condition))
    error.condition = condition
    raise error


@builtin(
    "warning(..., call. = TRUE, immediate. = FALSE, noBreaks. = FALSE, domain = NULL)",
    visible=False,
    ignore=("domain", "noBreaks."),
)
def warning(r: Machine, this: ThisCall, dots: Dots, call: bool, immediate: bool) -> str:
    """Raise a warning, which is shown when the top-level command ends."""
    condition = _given_condition(dots)
    if condition is None:
        where = running_call(this) if call else None
        condition = make_condition(_text(dots), where, ("simpleWarning", "warning"))
    text = _message_of(r, condition)
    conditions.signal_warning(r, condition, text, r.call("conditionCall", condition), immediate)
    return text


@builtin(
    "message(..., domain = NULL, appendLF = TRUE)",
    visible=False,
    ignore=("domain",),
    aliases=("packageStartupMessage",),
)
def message(r: Machine, this: ThisCall, dots: Dots, appendlf: bool) -> None:
    """Write a note to standard error, unless a handler takes it."""
    condition = _given_condition(dots) or make_condition(
        _text(dots) + ("\n" if appendlf else ""), this, ("simpleMessage", "message")
    )
    if not conditions.is_muffled(r, condition, "muffleMessage"):
        r.out.error(_message_of(r, condition))


@builtin("signalCondition(cond, call)", ignore=("call",))
def signal_condition(r: Machine, cond: Value) -> None:
    """Offer a condition to the handlers, and do nothing more."""
    conditions.signal(r, cond)


@builtin("tryCatch(expr, ..., finally)", visible=None)
def try_catch(r: Machine, expr: Lazy | None, dots: Dots, finally_: Lazy | None) -> Any:
    """The value of an expression, or of the handler for a condition that it raises."""
    r.visible = True
    handlers = [(name or "", handler) for name, handler in dots.items()]
    try:
        if expr is None or not handlers:
            return None if expr is None else expr.force()
        return conditions.try_catch(r, lambda: _in_try_catch(r, _INSIDE_TRY_CATCH, expr), handlers)
    finally:
        if finally_ is not None:
            visible = r.visible
            finally_.force()
            r.visible = visible


def _in_try_catch(r: Machine, r_call: Call, expr: Promise) -> Value:
    try:
        return expr.force()
    except Exception as failure:
        raise conditions.signalled(r, failure, r_call) from None


@builtin("withCallingHandlers(expr, ...)", visible=None)
def with_calling_handlers(r: Machine, expr: Lazy, dots: Dots) -> Value:
    """Evaluate an expression with handlers that run where each condition is raised."""
    r.visible = True
    with conditions.handling(r, [Handler(name or "", handler) for name, handler in dots.items()]):
        return expr.force()


@builtin("globalCallingHandlers(...)", visible=None)
def global_calling_handlers(r: Machine, dots: Dots) -> RList | None:
    """Add handlers that last for the session; list them; or with NULL, remove them all."""
    registered = r.state(GlobalHandlers)
    names = [handler.condition_class for handler in registered]
    listed = RList([handler.function for handler in registered], name_attrs(names or None))
    r.visible = not len(dots)
    if len(dots) == 1 and dots.values[0] is None:
        registered.clear()
    elif len(dots):
        given = dots.values[0].items() if isinstance(dots.values[0], RList) else dots.items()
        if not all(name and isinstance(function, Function) for name, function in given):
            raise RError("condition handlers must be functions, named by a condition class")
        if any(level is not registered for level in r.handlers):
            raise RError("should not be called with handlers on the stack")
        added = [Handler(name or "", function) for name, function in given]
        registered[:] = added + [handler for handler in registered if handler not in added]
        r.handlers = (registered,)
        return None
    return listed


@builtin("try(expr, silent = FALSE, outFile = stderr())", visible=None)
def try_(r: Machine, this: ThisCall, expr: Lazy, silent: bool, outfile: Value | Missing) -> Any:
    """The value of an expression, or if it fails the message, as a "try-error"."""

    def report(condition: Value) -> Invisible:
        message, call = _message_of(r, condition), r.call("conditionCall", condition)
        call = this if call is _INSIDE_TRY_CATCH else call
        text = conditions.error_text(message, call, "Error : ")
        r.last_error = RError(message, call)
        if not silent and r.options.get("show.error.messages") is not False:
            r.out.error(text) if outfile is MISSING else r.call("cat", text, file=outfile)
        attrs = {"class": class_attr("try-error"), "condition": condition}
        return Invisible(strings([text]).replace_attrs(attrs))

    r.visible = True
    return conditions.try_catch(
        r, partial(_in_try_catch, r, _INSIDE_TRY_CATCH, expr), [("error", report)]
    )


@builtin("geterrmessage()")
def last_error_message(r: Machine) -> str:
    """The text of the last error."""
    error = r.last_error
    return "" if error is None else conditions.error_text(error.message, error.call)


def _declare_suppressor(name: str, kind: str) -> None:
    @builtin(f'{name}(expr, classes = "{kind}")', visible=None)
    def suppress(r: Machine, expr: Lazy, classes: Strings) -> Value:
        """Evaluate an expression, and show none of its warnings or messages."""
        r.visible = True
        with conditions.muffling(r, kind, classes.tolist()):
            return expr.force()


_declare_suppressor("suppressWarnings", "warning")
_declare_suppressor("suppressMessages", "message")
_declare_suppressor("suppressPackageStartupMessages", "message")


@builtin("withRestarts(expr, ...)", visible=None)
def with_restarts(r: Machine, expr: Lazy, dots: Dots) -> Any:
    """Evaluate an expression, with named ways out that `invokeRestart` can take."""
    restarts = [Restart(name or "", function) for name, function in dots.items()]
    restart, outcome = conditions.with_restarts(r, expr.force, restarts)
    return outcome if restart is None else r.apply(restart.function, outcome.values, outcome.names)


def _restart_named(r: Machine, name: Value) -> Restart | None:
    wanted = as_strings(name["name"] if isinstance(name, RList) else name)[0]
    return next((restart for restart in reversed(r.restarts) if restart.name == wanted), None)


@builtin("tryInvokeRestart(r, ...)", visible=False)
def try_invoke_restart(machine: Machine, r: Value, dots: Dots) -> None:
    """As `invokeRestart`, but do nothing if there is no such restart."""
    if (restart := _restart_named(machine, r)) is not None:
        raise Unwind(restart, dots)


@builtin("invokeRestart(r, ...)")
def invoke_restart(machine: Machine, r: Value, dots: Dots) -> None:
    """Leave a handler by a restart, such as "muffleWarning"."""
    try_invoke_restart(machine, r, dots)
    raise RError(f"no 'restart' '{machine.deparse(r).strip(chr(34))}' found")


@builtin("findRestart(name, cond = NULL)", ignore=("cond",))
def find_restart(r: Machine, name: str) -> Value:
    """The innermost restart of a name, or NULL."""
    if _restart_named(r, name) is None:
        return None
    return named_list({"name": name, "exit": None}, "restart")


@builtin("computeRestarts(cond = NULL)", ignore=("cond",))
def compute_restarts(r: Machine) -> RList:
    """All the restarts that can be invoked, innermost first."""
    return RList([find_restart(r, restart.name) for restart in reversed(r.restarts)])


@method("print.restart(x, ...)", visible=False)
def print_restart(out: Console, x: RList) -> Value:
    """Show the name of a restart."""
    out.line(f"<restart: {as_strings(x['name'])[0]} >")
    return x


@builtin("isRestart(x)")
def is_restart(x: Value) -> bool:
    """Whether a value came from `findRestart` or `computeRestarts`."""
    return inherits(x, "restart")


@builtin("callCC(fun)")
def call_with_exit(r: Machine, fun: Function) -> Any:
    """Call a function on another, which ends that call at once with the value that it is given."""
    restart = Restart("callCC", None)

    def leave(value: Value) -> None:
        raise Unwind(restart, value)

    call = partial(r.call, fun, Builtin("exit(value)", leave))
    return conditions.with_restarts(r, call, [restart])[1]


def _declare_constructors(kind: str) -> None:
    classes = [f"simple{kind.capitalize()}", kind][: 1 if kind == "condition" else 2]

    @builtin(f"{classes[0]}(message, call = NULL)")
    def simple(message: Value, call: Value) -> Value:
        """A condition object that holds just a message and a call."""
        return named_list({"message": message, "call": call}, (*classes, "condition"))

    if kind in ("error", "warning"):

        @builtin(f"{kind}Condition(message, ..., class = character(), call = NULL)")
        def custom(message: Value, dots: Dots, class_: Strings, call: Value) -> Value:
            """A condition object with classes and fields of your own."""
            fields = {"message": message, **dict(dots_list(dots).items()), "call": call}
            return named_list(fields, (*class_, kind, "condition"))


for _kind in ("condition", "error", "warning", "message"):
    _declare_constructors(_kind)

generic(__name__, "conditionMessage(c)")
generic(__name__, "conditionCall(c)")


@method("conditionMessage.condition(c)")
def condition_message(c: Value) -> Any:
    """The message of a condition."""
    return dollar(c, "message")


@method("conditionCall.condition(c)")
def condition_call(c: Value) -> Any:
    """The call in which a condition arose."""
    return dollar(c, "call")


def _described(r: Evaluator, x: Value, kind: str) -> str:
    call = r.call("conditionCall", x)
    where = "" if call is None else f" in {deparse(call, max_lines=1)[0]}"
    return f"{kind}{where}: {_message_of(r, x)}"


@method("print.condition(x, ...)", visible=False)
def print_condition(r: Evaluator, x: Value) -> Value:
    """Show a condition's class, call and message."""
    r.out.line(f"<{_described(r, x, class_of(x)[0])}>")
    return x


@method("as.character.condition(x, ...)")
def condition_as_character(r: Evaluator, x: Value) -> str:
    """A condition's class, call and message as one string."""
    return _described(r, x, "Error" if inherits(x, "error") else class_of(x)[0]) + "\n"
