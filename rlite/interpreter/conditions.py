"""Signalling conditions: the handler stack, restarts, and what happens when nothing handles one."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.estimation.errors import EstimationError
from rlite.runtime.attributes import dispatch_classes
from rlite.runtime.build import named_list
from rlite.runtime.code import MISSING, Call, Closure
from rlite.runtime.errors import RError, Unwind
from rlite.runtime.language import called
from rlite.runtime.values import Value
from rlite.syntax.deparse import BASIC_FUNCTIONS, deparse

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

TOO_DEEP = "evaluation nested too deeply: infinite recursion / options(expressions=)?"
TOO_DEEP_CLASSES = ("expressionStackOverflowError", "stackOverflowError")
_INTERRUPT = ("interrupt", "condition")
_LINE_LIMIT = 75
_renamed = lru_cache(maxsize=32)(called)


class Handler(NamedTuple):
    """A calling handler, or with `exit` one that `tryCatch` unwinds to before it runs."""

    condition_class: str
    function: Any  # an R function, or a Python callable that takes the condition
    exit: object = None


class Restart(NamedTuple):
    name: str
    function: Value = None


def make_condition(message: str, call: Value, classes: Sequence[str]) -> Value:
    return named_list({"message": message, "call": call}, (*classes, "condition"))


def method_call(call: Value, dispatch: Any) -> Value:
    """A call as its S3 method sees it: under the method's name."""
    if dispatch is None or dispatch.method is None or not isinstance(call, Call):
        return call
    return _renamed(call, dispatch.method)


def running_call(outside: Value = None) -> Value:
    """The innermost R call in progress. Around `outside`, basic functions do not count.

    Whatever runs an R call holds it in a parameter named `r_call`. Reading that from Python's
    stack when a warning needs it costs nothing in the millions of calls that never warn.
    """
    frame: Any = sys._getframe(1)
    while frame is not None:
        code = frame.f_code
        if "r_call" in code.co_varnames[: code.co_argcount]:
            variables = frame.f_locals
            call, dispatch = variables["r_call"], variables.get("dispatch")
            is_basic = getattr(call, "head", None) in BASIC_FUNCTIONS and dispatch is None
            is_basic = is_basic and type(variables.get("function")) is not Closure
            if call not in (None, outside) and not (outside and is_basic):
                return method_call(call, dispatch)
        frame = frame.f_back
    return None


def signal(r: Machine, condition: Value, error: RError | None = None) -> None:
    """Offer a condition to the handlers, innermost first.

    An exiting handler is reached by raising `Unwind`, but for an error by marking it: the error
    itself is then raised, so Python code on the way can still catch it.
    """
    classes = dispatch_classes(condition)
    handlers = r.handlers
    try:
        for level in range(len(handlers) - 1, -1, -1):
            for handler in handlers[level]:
                if handler.condition_class not in classes:
                    continue
                if handler.exit is None:
                    r.handlers = handlers[:level]
                    run_handler(r, handler.function, condition)
                elif error is None:
                    raise Unwind(handler, condition)
                else:
                    error.target = handler
                    return
    finally:
        r.handlers = handlers


def run_handler(r: Machine, function: Any, condition: Value) -> Any:
    return function(condition) if callable(function) else r.apply(function, (condition,))


def _as_r_error(failure: Exception) -> RError:
    if isinstance(failure, RecursionError):
        return RError(TOO_DEEP, None, TOO_DEEP_CLASSES)
    if isinstance(failure, MemoryError):
        return RError("cannot allocate memory for this result")
    if isinstance(failure, EstimationError):
        return RError(str(failure))
    if isinstance(failure, OSError):
        return RError(failure.strerror or str(failure))
    if os.environ.get("RLITE_DEBUG"):
        import traceback

        traceback.print_exception(failure, limit=-6)
    return RError(f"rlite cannot handle these arguments ({failure or type(failure).__name__})")


def signalled(r: Machine, failure: Exception, call: Value) -> RError:
    """The R error for an exception that came out of `call`, once the handlers have seen it."""
    error = failure if isinstance(failure, RError) else _as_r_error(failure)
    if error.signalled or call is MISSING:
        return error
    error.signalled = True
    if error.call is MISSING:
        error.call = call
    error.calls = [frame.call for frame in r.frames]
    if call is not None and call not in error.calls[-1:]:
        error.calls.append(call)
    if error.condition is None:
        error.condition = make_condition(error.message, error.call, (*error.classes, "error"))
    signal(r, error.condition, error)
    return error


class handling:
    """A context in which some handlers are the innermost."""

    __slots__ = ("handlers", "outer", "r")

    def __init__(self, r: Machine, handlers: Sequence[Handler]) -> None:
        self.r, self.handlers, self.outer = r, handlers, r.handlers

    def __enter__(self) -> None:
        self.r.handlers = (*self.outer, self.handlers)

    def __exit__(self, _: object, failure: BaseException | None, __: object) -> None:
        try:
            if isinstance(failure, Exception) and not getattr(failure, "signalled", False):
                raise signalled(self.r, failure, running_call()) from None
        finally:
            self.r.handlers = self.outer


def try_catch(r: Machine, action: Callable[[], Any], functions: Sequence[tuple[str, Any]]) -> Any:
    """The value of `action`, or of the handler for the first condition of a listed class."""
    mark = object()
    try:
        with handling(r, [Handler(name, function, mark) for name, function in functions]):
            return action()
    except RError as error:
        if error.target is None or error.target.exit is not mark:
            raise
        function, condition = error.target.function, error.condition
    except Unwind as jump:
        if getattr(jump.target, "exit", None) is not mark:
            raise
        function, condition = jump.target.function, jump.payload
    except KeyboardInterrupt:
        function = next((each for name, each in functions if name in _INTERRUPT), None)
        if function is None:
            raise
        condition = make_condition("", None, _INTERRUPT[:1])
    return run_handler(r, function, condition)


def with_restarts(
    r: Machine, action: Callable[[], Any], restarts: Sequence[Restart]
) -> tuple[Restart | None, Any]:
    """The restart that was invoked and its arguments, or None and the value of `action`."""
    outer = r.restarts
    r.restarts = (*outer, *reversed(restarts))
    try:
        return None, action()
    except Unwind as jump:
        if not any(jump.target is restart for restart in restarts):
            raise
        return jump.target, jump.payload
    finally:
        r.restarts = outer


def is_muffled(r: Machine, condition: Value, restart: str) -> bool:
    """Signal a warning or message; say whether a handler silenced it."""
    if not r.handlers:
        return False
    return with_restarts(r, lambda: signal(r, condition), [Restart(restart)])[0] is not None


def muffling(r: Machine, kind: str = "warning", classes: Sequence[str] = ()) -> handling:
    """Silence each "warning" or "message", or just those of some classes."""
    name = f"muffle{kind.capitalize()}"

    def muffle(condition: Value) -> None:
        for restart in reversed(r.restarts):
            if restart.name == name:
                raise Unwind(restart, None)

    return handling(r, [Handler(each, muffle) for each in classes or (kind,)])


def signal_warning(
    r: Machine, condition: Value, message: str, call: Value, immediate: bool = False
) -> None:
    if is_muffled(r, condition, "muffleWarning"):
        return
    level: Any = r.options.get("warn") or 0
    if level >= 2:
        raise RError(f"(converted from warning) {message}", call)
    if level >= 1 or immediate:
        r.out.error(describe("Warning in ", "Warning: ", message, call) + "\n")
    elif level >= 0:
        r.warning_count += 1
        if len(r.warnings) < 50:
            r.warnings.append((message, call))


def describe(opening: str, bare: str, message: str, call: Value, margin: int = 2) -> str:
    """A condition's text with its call. One that with its `margin` is long has a second line."""
    if call is None or call is MISSING:
        return bare + message
    head = f"{opening}{deparse(call, max_lines=1)[0]} :"
    is_long = len(head) + margin + len(message.partition("\n")[0]) > _LINE_LIMIT
    return head + " " * (opening.startswith("Error") or not is_long) + "\n  " * is_long + message


def error_text(message: str, call: Value, bare: str = "Error: ") -> str:
    return describe("Error in ", bare, message, call, margin=3) + "\n"


def warnings_text(warnings: Sequence[tuple[str, Value]]) -> str:
    """The report that follows a top-level expression, and that `warnings()` prints."""
    margin = 1 if len(warnings) == 1 else 5
    texts = [describe("In ", "", message, call, margin) for message, call in warnings]
    if len(texts) == 1:
        return f"Warning message:\n{texts[0]}\n"
    return "Warning messages:\n" + "".join(f"{n}: {text}\n" for n, text in enumerate(texts, 1))
