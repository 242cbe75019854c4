"""What a running function can learn about its call."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.arguments import matched_call
from rlite.interpreter.matching import match_arguments, match_choice
from rlite.interpreter.parameters import choice_converter
from rlite.interpreter.sites import dot_element, dot_number, dots_of, supplied_arguments
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Environment,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Quoted,
    RError,
    Strings,
    Value,
    builtin,
)
from rlite.library.base.combining import dots_list
from rlite.library.base.language import ExitCode
from rlite.printing.text import plural
from rlite.runtime.build import integers, strings
from rlite.runtime.code import DOTS, Call, Function, Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import Frame, expression_of, force, is_missing
from rlite.runtime.values import Expression, Pairlist


def enclosing_frame(r: Evaluator, env: Environment) -> Frame | None:
    """The running call that code in `env` belongs to; `with` and `local` belong to their caller."""
    scope: Any = env
    while scope is not None and not isinstance(scope, Frame):
        scope = scope.parent
    return scope if isinstance(scope, Frame) and (scope is env or scope in r.frames) else None


def _frame_number(r: Evaluator, frame: Environment | None) -> int:
    return r.frames.index(frame) + 1 if isinstance(frame, Frame) and frame in r.frames else 0


def _frame_at(r: Evaluator, caller: Environment, which: int) -> Frame | None:
    frame = enclosing_frame(r, caller)
    if which == 0:
        return frame
    number = which if which > 0 else _frame_number(r, frame) + which
    if not 0 <= number <= len(r.frames):
        raise RError("not that many frames on the stack")
    return r.frames[number - 1] if number else None


@builtin("parent.frame(n = 1)")
def parent_frame(r: Evaluator, caller: Caller, n: int) -> Environment:
    """The environment in which the running function was called."""
    if n < 1:
        raise RError("invalid 'n' value")
    env = caller
    for _ in range(n):
        frame = enclosing_frame(r, env)
        env = r.global_env if frame is None else frame.caller
    return env


@builtin("sys.call(which = 0)")
def sys_call(r: Evaluator, caller: Caller, which: int) -> Value:
    """The call of the running function, or of another on the stack."""
    frame = _frame_at(r, caller, which)
    return None if frame is None else frame.call


@builtin("sys.function(which = 0)")
def sys_function(r: Evaluator, caller: Caller, which: int) -> Value:
    """The running function, or another on the stack."""
    frame = _frame_at(r, caller, which)
    return None if frame is None else frame.function


@builtin("sys.frame(which = 0)")
def sys_frame(r: Evaluator, caller: Caller, which: int) -> Environment:
    """The environment of a call on the stack; 0 is the global one."""
    return (_frame_at(r, caller, which) if which else None) or r.global_env


@builtin("sys.nframe()")
def sys_nframe(r: Evaluator, caller: Caller) -> int:
    """How deep the running function is on the stack."""
    return _frame_number(r, enclosing_frame(r, caller))


@builtin("sys.parent(n = 1)")
def sys_parent(r: Evaluator, caller: Caller, n: int) -> int:
    """How deep the calling function is on the stack."""
    return _frame_number(r, parent_frame(r, caller, n))


@builtin("sys.parents()")
def sys_parents(r: Evaluator) -> Value:
    """For each call on the stack, how deep its caller is."""
    return integers([_frame_number(r, enclosing_frame(r, frame.caller)) for frame in r.frames])


@builtin("sys.calls()")
def sys_calls(r: Evaluator) -> Value:
    """The calls on the stack, outermost first."""
    return Pairlist([frame.call for frame in r.frames]) if r.frames else None


@builtin("sys.frames()")
def sys_frames(r: Evaluator) -> Value:
    """The environments of the calls on the stack, outermost first."""
    return Pairlist(list(r.frames)) if r.frames else None


@builtin("nargs()")
def nargs(caller: Caller) -> int:
    """How many arguments the running function was given."""
    return len(caller.args) if isinstance(caller, Frame) else 0


@builtin("missing(x)")
def missing(caller: Caller, x: Quoted) -> bool:
    """Whether the call left an argument out."""
    name = x.name if isinstance(x, Symbol) else x
    if not isinstance(name, str):
        raise RError("invalid use of 'missing'")
    if number := dot_number(name):
        return number > len(dots_of(caller)) or is_missing(dot_element(caller, number))
    if name not in caller:
        raise RError(f"'missing({name})' did not find an argument")
    return caller.is_missing(name)


@builtin("on.exit(expr = NULL, add = FALSE, after = TRUE)", visible=False)
def on_exit(r: Evaluator, caller: Caller, expr: Quoted, add: bool, after: bool) -> None:
    """Record code to run when the function ends, however it ends."""
    code = r.state(ExitCode).pending.get(caller)
    if code is None and isinstance(caller, Frame):
        code = caller.on_exit = caller.on_exit or []
    if code is not None:
        code[:] = [expr] if not add else [*code, expr] if after else [expr, *code]


@builtin("Recall(...)", visible=None)
def recall(r: Evaluator, caller: Caller, dots: LazyDots) -> Value:
    """Call the running function again, whatever its name."""
    if not isinstance(caller, Frame):
        raise RError("Recall called from outside a closure")
    return r.apply(caller.function, dots.values, dots.names, env=caller)


@builtin("...length()")
def dots_length(caller: Caller) -> int:
    """How many arguments `...` holds."""
    return len(dots_of(caller))


@builtin("...names()")
def dots_names(caller: Caller) -> Value:
    """The names of the arguments in `...`."""
    names = dots_of(caller).names
    return None if names is None else strings([name or "" for name in names])


@builtin("...elt(n)")
def dots_element(caller: Caller, n: int) -> Any:
    """One of the arguments in `...`."""
    return force(dot_element(caller, n))


def _written_arguments(call: Call, env: Environment) -> Dots:
    """A call's arguments, with `..1`, `..2` for those that `...` passes on."""
    if DOTS not in call.args:
        return Dots(list(call.args), call.names)
    passed = {id(dot): Symbol(f"..{n}") for n, dot in enumerate(dots_of(env), start=1)}
    args, names = supplied_arguments(call, env)
    return Dots([passed.get(id(arg), arg) if hasattr(arg, "expr") else arg for arg in args], names)


@builtin("match.call(definition, call, expand.dots = TRUE, envir)")
def match_call(
    r: Evaluator,
    caller: Caller,
    definition: Function | None,
    call: Value | Missing,
    expand_dots: bool,
    envir: Environment | None,
) -> Value:
    """A call with each argument under its full name."""
    frame = enclosing_frame(r, caller)
    if frame is None and (definition is None or call is MISSING):
        raise RError("match.call() was called from outside a function")
    own: Any = frame
    call = own.call if call is MISSING else call.data[0] if isinstance(call, Expression) else call
    if not isinstance(call, Call):
        raise RError("invalid 'call' argument")
    env = envir or (own.caller if own else caller)
    if DOTS in call.args and env.where("...") is None and own and call is own.call:
        given = Dots(list(own.args), own.arg_names)  # library code made the call
    else:
        given = _written_arguments(call, env)
    formals = tuple((definition or own.function).formals)
    args, plan = given.values, match_arguments(formals, given.values, given.names)
    if not expand_dots and plan.dots:
        written = dots_list(
            Dots([expression_of(args[place]) for place in plan.dots], plan.dot_names)
        )
        packed = Pairlist(written.data, written.attrs)
        args, plan = [*args, packed], plan._replace(dots=(len(args),), dot_names=("...",))
    return matched_call(call.function, formals, plan, args)


@builtin("match.arg(arg, choices, several.ok = FALSE)")
def match_arg(
    r: Evaluator, caller: Caller, arg: Lazy, choices: Strings | Missing, several_ok: bool
) -> Value:
    """The choice that an argument abbreviates; the choices are its default, unless given."""
    if isinstance(choices, Missing):
        frame, name = enclosing_frame(r, caller), getattr(arg.expr, "name", "")
        if frame is None or name not in frame.function.formals:
            raise RError("'arg' must be an argument of the running function, or 'choices' given")
        choices = as_strings(r.eval(frame.function.formals[name], frame))
    known, value = tuple([choice or "" for choice in choices.tolist()]), arg.force()
    if type(value) is str and not several_ok:
        return match_choice(value, known)
    if not several_ok or value is None:
        return choice_converter(known)(value, "arg")
    wanted = as_strings(value).tolist()
    valid = [w for w in wanted if w in known or sum(k.startswith(w) for k in known) == 1]
    return strings([match_choice(word, known) for word in valid or wanted])


@builtin("dynGet(x, ifnotfound, minframe = 1L, inherits = FALSE)")
def dynamic_get(r: Evaluator, x: str, ifnotfound: Lazy | None) -> Any:
    """The value of a variable in the nearest call on the stack that has one."""
    for frame in reversed(r.frames):
        if x in frame:
            return frame.lookup(x)
    if ifnotfound is None:
        raise RError(f"‘{x}’ not found")
    return ifnotfound.force()


@builtin("chkDots(..., which.call = -1, allowed = character(0))", visible=False)
def check_dots(r: Evaluator, caller: Caller, dots: LazyDots, allowed: Strings) -> None:
    """Warn of arguments in `...` that will be disregarded."""
    extra = [f"‘{name or ''}’" for name, _ in dots.without(*allowed).items()]
    if extra:
        noun = plural("argument", len(extra))
        r.warn(f"extra {noun} {', '.join(extra)} will be disregarded", sys_call(r, caller, 0))


@builtin("sys.on.exit()")
def sys_on_exit(caller: Caller) -> Value:
    """The code that will run when the function ends."""
    code = getattr(caller, "on_exit", None) or [None]
    return code[0] if len(code) == 1 else Call(Symbol("{"), code)


@builtin("forceAndCall(n, FUN, ...)", visible=None)
def force_and_call(r: Evaluator, caller: Caller, n: int, fun: Function, dots: LazyDots) -> Value:
    """Call a function, with its first `n` arguments evaluated beforehand."""
    for argument in dots.values[:n]:
        argument.force()
    return r.apply(fun, dots.values, dots.names, env=caller)
