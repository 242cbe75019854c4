"""Calling a function that is written in R."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rlite.interpreter.codegen import FunctionWriter, Namespace
from rlite.interpreter.conditions import TOO_DEEP, TOO_DEEP_CLASSES, signalled
from rlite.interpreter.matching import match_arguments
from rlite.runtime.code import MISSING, Call, Closure, Definition, Symbol
from rlite.runtime.environment import Default, Dots, Environment, Frame
from rlite.runtime.errors import LoopJump, RError, Return
from rlite.runtime.language import mentions
from rlite.runtime.values import ArgNames, Value

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

_NAMESPACE = Namespace({"Default": Default, "Dots": Dots, "MISSING": MISSING})
_MAX_SHAPES = 256
_READERS = (Symbol("substitute"), Symbol("match.fun"))


def _binder(definition: Definition, args: Sequence[Any], names: ArgNames) -> Any:
    """Generate the function that makes a frame's variables from arguments of this shape."""
    plan = match_arguments(tuple(definition.formals), args, names)
    writer = FunctionWriter("frame, args")
    items = []
    for formal, default in definition.formals.items():
        if formal == "...":
            dots = writer.listed("args", plan.dots)
            value = f"Dots({dots}, {writer.constant(plan.dot_names)})"
        elif default is MISSING:
            value = f"args[{plan.supplied[formal]}]" if formal in plan.supplied else "MISSING"
        else:
            if isinstance(default, (Call, Symbol)):
                value = f"Default({writer.constant(default)}, frame)"
            else:
                ready = Default(default, None)  # shared, and no cycle for the collector to find
                ready.value = default
                value = writer.constant(ready)
            if formal in plan.supplied:
                given = f"args[{plan.supplied[formal]}]"
                value = f"{given} if {given} is not MISSING else {value}"
        items.append(f"{writer.constant(formal)}: {value}")
    writer.line(f"return {{{', '.join(items)}}}")
    if len(definition.plans) > _MAX_SHAPES:
        definition.plans.clear()
    binder = definition.plans[names or len(args)] = writer.build(_NAMESPACE)
    return binder


def reads_promises(definition: Definition) -> bool:
    """Whether a function asks how its arguments were written. If not, values may stand for them."""
    if definition.reads_promises is None:
        parts = (definition.body, *definition.formals.values())
        definition.reads_promises = any(mentions(x, name) for x in parts for name in _READERS)
    return definition.reads_promises


def run_exit_code(r: Machine, frame: Frame) -> Return | None:
    """Run what `on.exit` recorded; a `return` among it replaces the function's value."""
    visible, returned = r.visible, None
    while frame.on_exit:
        try:
            r.eval(frame.on_exit.pop(0), frame)
        except Return as jump:
            if jump.env is not frame:
                raise
            returned = jump
        except Exception as failure:
            error = signalled(r, failure, frame.call)
            run_exit_code(r, frame)
            raise error from None
    r.visible = visible
    return returned


def call_closure(
    r: Machine,
    r_call: Value,
    caller: Environment,
    function: Closure,
    args: Sequence[Any],
    names: ArgNames,
    method_dispatch: Any = None,
) -> Any:
    definition = function.definition
    frame = Frame()
    frame.parent = function.env
    frame.attrs = frame.locks = frame.on_exit = None
    frame.call = r_call
    frame.function = function
    frame.caller = caller
    frame.args = args
    frame.arg_names = names
    frame.dispatch = method_dispatch
    frames = r.frames
    frames.append(frame)
    try:
        binder = definition.plans.get(names or len(args)) or _binder(definition, args, names)
        frame.vars = binder(frame, args)
        if method_dispatch is not None:
            frame.vars[".Generic"] = method_dispatch.generic
        if len(frames) > r.max_depth:
            raise RError(TOO_DEEP, None, TOO_DEEP_CLASSES)
        return (definition.code or r.compile_body(definition))(r, frame)
    except Return as jump:
        if jump.env is not frame:
            raise
        return jump.value
    except LoopJump as jump:
        if jump.env is not frame:
            raise
        raise signalled(r, RError("no loop for break/next, jumping to top level"), r_call) from None
    except Exception as failure:
        raise signalled(r, failure, r_call) from None
    finally:
        if frame.on_exit is None:
            frames.pop()
        else:
            try:
                returned = run_exit_code(r, frame)
            finally:
                frames.pop()
            if returned is not None:
                return returned.value  # noqa: B012 - as in R, it overrides even an error
