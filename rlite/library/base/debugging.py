"""Looking inside a running function: `browser`, `debug` and `traceback`."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.conditions import error_text, signalled
from rlite.interpreter.machine import Machine
from rlite.library.api import (
    Caller,
    Environment,
    Invisible,
    Quoted,
    RError,
    ThisCall,
    Value,
    builtin,
    warn,
)
from rlite.runtime.build import make_call, strings
from rlite.runtime.code import Call, Closure, Definition, Function
from rlite.runtime.environment import Frame
from rlite.runtime.errors import Jump, Return
from rlite.runtime.values import RList
from rlite.syntax.deparse import deparse, is_block
from rlite.syntax.parser import is_incomplete, parse

_BRANCHES = {"if": 1, "for": 2, "while": 1, "repeat": 0}  # where the arguments that are steps start
_HELP = """\
n          run the next statement
s          step into the function that it calls
c, f       continue to the end of the function
where      show the calls in progress
Q          quit to the top level
anything else is run here; to see a variable named like a command, use print(n)"""


class Debugger:
    def __init__(self) -> None:
        self.stepping: set[Environment] = set()  # the frames that stop before each statement
        self.originals: dict[Closure, Definition] = {}  # of the functions being debugged
        self.depth = 0


def _read_command(r: Machine, prompt: str) -> str:
    text = r.out.read_line(prompt) if r.interactive else None
    while text is not None and is_incomplete(text):
        more = r.out.read_line("+ ")
        text = None if more is None else f"{text}\n{more}"
    return "c" if text is None else text.strip()


def _evaluate(r: Machine, code: str, env: Environment) -> None:
    """Run what the user typed; an error goes no further than this prompt."""
    outer, r.handlers = r.handlers, ()
    try:
        for expr in parse(code):
            value = r.eval(expr, env)
            if r.visible:
                r.out.show(value)
    except Exception as failure:
        error = signalled(r, failure, None)
        r.out.error(error_text(error.message, error.call))
    finally:
        r.handlers = outer


def _browse(r: Machine, env: Environment, on_enter: str) -> str:
    """Take commands until one of them resumes the function: "n", "s" or "c"."""
    debugger = r.state(Debugger)
    debugger.depth += 1
    try:
        while True:
            command = _read_command(r, f"Browse[{debugger.depth}]> ") or on_enter
            if command in ("n", "s", "c", "cont", "f"):
                return command if command in ("n", "s") else "c"
            if command == "Q":
                debugger.stepping.clear()
                raise Jump
            if command == "where":
                calls = enumerate(reversed(r.frames), start=1)
                r.out.lines([*(f"where {n}: {r.deparse(frame.call)}" for n, frame in calls), ""])
            elif command == "help":
                r.out.line(_HELP)
            else:
                _evaluate(r, command, env)
    finally:
        debugger.depth -= 1


def _first_closure(r: Machine, code: Value, env: Environment) -> Closure | None:
    if not isinstance(code, Call) or code.head in ("function", "{"):
        return None
    home = env.where(code.head or "")
    if home is not None and isinstance(function := home.vars[code.head or ""], Closure):
        return function
    return next(filter(None, (_first_closure(r, arg, env) for arg in code.args)), None)


def _pause(r: Machine, caller: Caller, statement: Quoted) -> None:
    stepping = r.state(Debugger).stepping
    if caller not in stepping:
        return
    r.out.line("debug: " + "\n".join(deparse(statement)))
    command = _browse(r, caller, "n")
    if command == "c":
        stepping.discard(caller)
    elif command == "s" and (function := _first_closure(r, statement, caller)):
        _flag(r, function, once=True)


_PAUSE = Builtin("pause(statement)", _pause, visible=False)


def _paused(statement: Value) -> Call:
    """A statement that stops first, as do the statements within it."""
    return make_call("{", Call(_PAUSE, (statement,)), _with_pauses(statement))


def _with_pauses(code: Value) -> Value:
    if not isinstance(code, Call):
        return code
    if code.head == "{":
        return Call(code.function, list(map(_paused, code.args)))
    first = _BRANCHES.get(code.head or "", len(code.args))
    steps = [_with_pauses(b) if is_block(b) else _paused(b) for b in code.args[first:]]
    return Call(code.function, (*code.args[:first], *steps), code.names) if steps else code


def _step_through(r: Machine, frame: Environment, code: Value) -> Any:
    stepping = r.state(Debugger).stepping
    stepping.add(frame)
    try:
        return r.eval(code, frame)
    finally:
        stepping.discard(frame)


def _remainder(code: Value, here: Call) -> list[Value] | None:
    """The statements that follow `here`; None if it is not in `code`, or is in a loop."""
    if code is here:
        return []
    if isinstance(code, Call) and code.head in ("{", "if"):
        for place, part in enumerate(code.args):
            if (rest := _remainder(part, here)) is not None:
                return [*rest, *code.args[place + 1 :]] if code.head == "{" else rest
    return None


@builtin(
    'browser(text = "", condition = NULL, expr = TRUE, skipCalls = 0L)',
    visible=False,
    ignore=("text", "condition", "skipCalls"),
)
def browser(r: Machine, caller: Caller, call: ThisCall, expr: bool) -> None:
    """Stop here and take commands: n for the next statement, c to continue, Q to quit."""
    if not expr or caller in r.state(Debugger).stepping:
        return
    frame = caller if isinstance(caller, Frame) else None
    r.out.line(f"Called from: {'top level ' if frame is None else r.deparse(frame.call)}")
    rest = None if frame is None else _remainder(frame.function.definition.body, call)
    while _browse(r, caller, "c") != "c" and frame is not None:
        if rest is not None:
            raise Return(frame, _step_through(r, frame, _with_pauses(make_call("{", *rest))))
        r.out.line("To step through a loop, call debug() on its function. Type c to continue.")


@builtin("recover()", visible=False)
def recover(r: Machine) -> None:
    """Pick one of the calls in progress and take commands in it, as `browser` does.

    As `options(error = recover)` it lists the calls that the error has ended.
    """
    if not (r.frames and r.interactive):
        r.message("\n".join(r.deparse(call) for call in _failed_calls(r.last_error)[::-1]))
        return
    calls = strings([r.deparse(frame.call) for frame in r.frames])
    while number := r.call("menu", calls, title="Enter a frame number, or 0 to exit"):
        _browse(r, r.frames[number - 1], "c")


def _flag(r: Machine, function: Function, once: bool) -> None:
    if not isinstance(function, Closure):
        raise RError("only a function that is written in R can be debugged")
    originals = r.state(Debugger).originals
    original = originals.setdefault(function, function.definition)
    code = _paused(original.body)

    def run(r: Machine, frame: Frame) -> Any:
        if once:
            function.definition = originals.pop(function, original)
        r.out.line(f"debugging in: {r.deparse(frame.call)}")
        try:
            value = _step_through(r, frame, code)
        except Return as jump:
            if jump.env is not frame:
                raise
            value = jump.value
        r.out.line(f"exiting from: {r.deparse(frame.call)}")
        return value

    function.definition = Definition(original.formals, original.body, original.source)
    function.definition.code = run


@builtin('debug(fun, text = "", condition = NULL)', visible=False, ignore=("text", "condition"))
def debug(r: Machine, fun: Function) -> None:
    """Make each call of a function stop before every statement, as in `browser`."""
    _flag(r, fun, once=False)


@builtin('debugonce(fun, text = "", condition = NULL)', visible=False, ignore=("text", "condition"))
def debug_once(r: Machine, fun: Function) -> None:
    """Make the next call of a function stop before every statement, as in `browser`."""
    _flag(r, fun, once=True)


@builtin("undebug(fun)", visible=False)
def undebug(r: Machine, fun: Function) -> None:
    """Let a function run freely again."""
    originals = r.state(Debugger).originals
    if isinstance(fun, Closure) and fun in originals:
        fun.definition = originals.pop(fun)
    else:
        warn("argument is not being debugged")


@builtin("isdebugged(fun)")
def is_debugged(r: Machine, fun: Function) -> bool:
    """Whether `debug` has been called on a function."""
    return fun in r.state(Debugger).originals


def _failed_calls(error: RError | None) -> list[Value]:
    """The calls in progress at an error, innermost first."""
    if error is None:
        return []
    is_builtin = isinstance(error.call, Call) and error.call not in error.calls
    return [*error.calls, *[error.call] * is_builtin][::-1]


@builtin("traceback(x = NULL, max.lines = -1L)")
def traceback(r: Machine, x: int | None, max_lines: int) -> Invisible:
    """Show the calls that were in progress at the last error, innermost first."""
    calls = _failed_calls(r.last_error) if x is None else [f.call for f in r.frames[::-1]][x:]
    texts = [deparse(call, max_lines=max_lines) for call in calls]
    for number, lines in zip(range(len(texts), 0, -1), texts, strict=True):
        label = f"{number}: "
        r.out.line(label + ("\n" + " " * len(label)).join(lines))
    if not texts:
        r.out.line("No traceback available ")
    return Invisible(RList(list(map(strings, texts))) if texts else None)
