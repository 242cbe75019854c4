"""The pipes, and the operators under names that suit them."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from rlite.interpreter.dispatch import strict_entry
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Environment,
    Evaluator,
    LazyValue,
    Promise,
    Quoted,
    RError,
    Value,
    builtin,
    define,
    method,
)
from rlite.runtime.build import class_attr, make_call
from rlite.runtime.code import DOTS, Call, Closure, Definition, Symbol
from rlite.runtime.evaluator import current
from rlite.runtime.language import with_first_argument
from rlite.runtime.values import RList

DOT = Symbol(".")
DOT.shadow()  # it may stand for a function
_PIPES = {
    "%>%": "Pass a value to a call, as its first argument or wherever a `.` stands as one.",
    "%!>%": "Like `%>%`, but each step is finished before the next begins.",
    "%<>%": "Like `%>%`, and assign the result back to the left side.",
    "%T>%": "Pass a value to a call for its side effect, and go on with the same value.",
    "%$%": "Evaluate a call among the columns or elements of a value.",
}
_ALIASES = {
    "extract": "[", "extract2": "[[", "inset": "[<-", "inset2": "[[<-", "use_series": "$",
    "add": "+", "subtract": "-", "multiply_by": "*", "raise_to_power": "^",
    "multiply_by_matrix": "%*%", "divide_by": "/", "divide_by_int": "%/%", "mod": "%%",
    "is_in": "%in%", "and": "&", "or": "|", "equals": "==", "is_greater_than": ">",
    "is_weakly_greater_than": ">=", "is_less_than": "<", "is_weakly_less_than": "<=", "not": "!",
    "set_colnames": "colnames<-", "set_rownames": "rownames<-", "set_names": "names<-",
    "set_class": "class<-", "set_attr": "attr<-", "set_attributes": "attributes<-",
}  # fmt: skip


def _step(pipe: str, rhs: Value) -> Call:
    """The right side of a pipe as an expression in `.`."""
    if pipe == "%$%":
        return make_call(make_call("::", Symbol("base"), Symbol("with")), DOT, rhs)
    if not isinstance(rhs, Call) or rhs.head in ("(", "::", ":::"):
        call = Call(rhs, (DOT,))
    elif rhs.head == "function":
        raise RError("Anonymous functions must be parenthesized.")
    elif rhs.head == "{" or any(argument is DOT for argument in rhs.args):
        call = rhs
    else:
        call = with_first_argument(rhs, DOT)
    return make_call("{", call, DOT) if pipe == "%T>%" else call


def _is_strict(step: Any) -> bool:
    """Whether a step gives `.`, and plain operands, to a standard function that needs them all."""
    function, args = step.function.builtin, step.args
    if function is None or args.count(DOT) != 1 or (function.body is None and args[0] is not DOT):
        return False
    if any(isinstance(arg, Call) or arg is MISSING or arg is DOTS for arg in args):
        return False
    return strict_entry(function, args, step.names)[0] is not None


class _Pipeline:
    """The start of a pipeline, its first pipe, and its steps, which keep their compiled code."""

    def __init__(self, pipe: str, lhs: Any, rhs: Value) -> None:
        steps = [_step(pipe, rhs)]
        while isinstance(lhs, Call) and lhs.head in _PIPES and len(lhs.args) == 2:
            pipe, (lhs, rhs) = lhs.head, lhs.args
            steps.append(_step(pipe, rhs))
        self.start, self.first_pipe, self.steps = lhs, pipe, steps[::-1]
        self.heads: list[Any] = [step.function for step in steps]
        self.block: Call | None = None  # all the steps at once, where laziness cannot show
        self.runs = 0

    def _join(self) -> None:
        """To be tried after a run, which has shown what the functions' names stand for."""
        if all(type(head) is Symbol for head in self.heads) and all(map(_is_strict, self.steps)):
            *earlier, last = self.steps
            self.block = make_call("{", *(make_call("<-", DOT, step) for step in earlier), last)

    def value(self, r: Evaluator, caller: Environment, is_eager: bool) -> Any:
        if self.block is not None and all([head.builtin for head in self.heads]):  # noqa: C419
            return r.eval(self.block, Environment(caller, {".": r.eval(self.start, caller)}))
        result = Promise(self.start, caller)
        for step in self.steps:
            if is_eager:
                result.force()
            scope = Environment(caller)
            scope.vars["."] = result
            result = Promise(step, scope)
        value, self.runs = result.force(), self.runs + 1
        if self.runs == 2:
            self._join()
        return value


_pipeline = lru_cache(maxsize=128, typed=True)(_Pipeline)


def _sequence(steps: list[Call], env: Environment) -> Closure:
    """The function that a pipeline stands for when it starts with a dot."""
    parts = RList([Closure(Definition({".": MISSING}, step), env) for step in steps])
    scope = Environment(env, {"_function_list": parts})
    reduce = make_call("::", Symbol("magrittr"), Symbol("freduce"))
    body = make_call(reduce, Symbol("value"), Symbol("_function_list"))
    return Closure(
        Definition({"value": MISSING}, body), scope, {"class": class_attr(("fseq", "function"))}
    )


def _declare(pipe: str, summary: str) -> None:
    is_eager = pipe == "%!>%"

    def run(r: Evaluator, caller: Caller, lhs: Quoted, rhs: Quoted) -> Any:
        line = _pipeline(pipe, lhs, rhs)
        if line.start is DOT:
            r.visible = True
            return _sequence(line.steps, caller)
        value = line.value(r, caller, is_eager)
        if line.first_pipe == "%<>%":
            r.eval(make_call("<-", line.start, make_call("quote", value)), caller)
        return value

    run.__doc__ = summary
    builtin(f"`{pipe}`(lhs, rhs)", visible=None)(run)


def _declare_alias(alias: str, name: str) -> None:
    define(__name__, alias, LazyValue(lambda: current().find_function(name)))


for _pipe, _summary in _PIPES.items():
    _declare(_pipe, _summary)
for _alias, _name in _ALIASES.items():
    _declare_alias(_alias, _name)


@builtin("freduce(value, function_list)", visible=None)
def freduce(r: Evaluator, value: Value, function_list: RList) -> Value:
    """Apply each function to the result of the one before."""
    for function in function_list:
        value = r.apply(function, (value,))
    return value


@builtin("functions(fseq)")
def functions(fseq: Value) -> Any:
    """The steps of a pipeline that starts with a dot, each as a function."""
    if not isinstance(fseq, Closure) or "fseq" not in fseq.classes:
        raise RError("Object is not a functional sequence.")
    return fseq.env.get("_function_list")


@method("print.fseq(x, ...)", visible=False)
def print_fseq(r: Evaluator, x: Value, dots: Dots) -> Value:
    """List the steps of a pipeline that starts with a dot."""
    r.out.line("Functional sequence with the following components:\n")
    steps = (r.deparse(step.definition.body) for step in functions(x))
    r.out.lines(f" {number}. {text}" for number, text in enumerate(steps, start=1))
    r.out.line("\nUse 'functions' to extract the individual functions. ")
    return x
