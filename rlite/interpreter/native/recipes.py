"""Variables of the loop's own that hold what machine code can use but not hand back.

Examples are `rows <- d[i, ]` and `counts <- table(x)`. The program keeps copies of the arguments,
and when it ends the evaluator makes the last such call again. These builtins draw nothing.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.interpreter.native import calls, closures
from rlite.interpreter.native.closure_variables import GONE
from rlite.interpreter.native.operands import (
    STORE_WORDS,
    UNTRACKED,
    Form,
    Items,
    Known,
    Operand,
    Store,
    UnsupportedError,
    form_of,
)
from rlite.interpreter.native.places import Place
from rlite.interpreter.operators import KERNELS
from rlite.interpreter.prospects import known_builtins
from rlite.interpreter.strictness import syntax_of
from rlite.runtime.code import DOTS, MISSING, Call, Symbol
from rlite.runtime.environment import Environment, Promise
from rlite.runtime.evaluator import current
from rlite.runtime.frames import is_frame
from rlite.runtime.language import symbols_in
from rlite.runtime.values import RList, Value

if TYPE_CHECKING:
    from rlite.interpreter.native.exchange import Exchange
    from rlite.interpreter.native.statements import Statements

_SOURCES = """table tapply rle factor data.frame t.test var.test cor.test wilcox.test
    shapiro.test""".split()
_BY_NAME = ("lm", "aov", "chisq.test")  # what they give shows the call as it was written
_STEPS = "sort rev prop.table proportions cumsum abs sqrt diff summary anova".split()
_NOT_PLAIN = ("<-", "=", "for", "sapply", "vapply", "mapply", "apply", "Reduce", "do.call")
_SUMMARIES = ("mean", "sum", "median", "var", "sd", "min", "max", "length")
_IN_ORDER = ("table", "t.test", "var.test")  # they evaluate their samples as these are written


class _Argument(NamedTuple):
    expr: Value
    operand: Any
    start: int = 0  # of the store with its copy
    form: Form = Form(False)


class _AsWritten(NamedTuple):
    """A call that is made with some variables as they were, since a formula looks them up."""

    call: Call
    variables: dict[str, Any]


class Recipe(NamedTuple):
    call: Any  # with an `_Argument` for each value that goes into it
    is_made: int  # a word that says whether the statement has run


def _is_held_back(w: Statements, expr: Any) -> bool:
    if type(expr) is Symbol:
        return Place(None, expr.name) in w.shared.recipes
    if not isinstance(expr, Call) or DOTS in expr.args:
        return False
    if (op := syntax_of(expr)) == "[" and type(expr.args[0]) is Symbol and MISSING in expr.args:
        return is_frame(getattr(w.value(expr.args[0]), "value", None))
    name = op or (calls.builtin_name(w, expr) if expr.head else None)
    if name and not op and name not in known_builtins() and expr.sample:
        return type(expr.sample.value) is RList and not expr.sample.draws  # an errand
    is_step = name in (*_STEPS, *KERNELS, "(", "[", "$")
    return name in (*_SOURCES, *_BY_NAME) or (
        is_step and any(_is_held_back(w, arg) for arg in expr.args)
    )


def _calls_only_builtins(w: Statements, expr: Any) -> bool:
    if not isinstance(expr, Call):
        return True
    is_builtin = syntax_of(expr) or (expr.head and calls.builtin_name(w, expr))
    is_plain = expr.head not in _NOT_PLAIN
    return bool(is_builtin and is_plain) and all(_calls_only_builtins(w, x) for x in expr.args)


def _as_written(w: Statements, call: Call) -> _AsWritten:
    names, assigned = sorted(set(symbols_in(call))), w.outermost.assigned
    if not _calls_only_builtins(w, call) or w.shared.facts.outer_names:
        raise UnsupportedError
    changing = [name for name in names if name in assigned or name in assigned.lists]
    return _AsWritten(call, {name: _prepared(w, Symbol(name)) for name in changing})


def _with_args(call: Call, args: list[Any]) -> Call:
    changed = Call(call.function, args, call.names)
    changed.sample = call.sample
    return changed


def _prepared(w: Statements, expr: Any) -> Any:
    """The expression with its arguments evaluated."""
    if not isinstance(expr, (Call, Symbol)) or expr is MISSING:
        return expr
    if type(expr) is Symbol and _is_held_back(w, expr):
        if w.value(expr) is GONE:
            raise UnsupportedError
        return w.shared.recipes[Place(None, expr.name)].call
    if isinstance(expr, Call) and expr.head in _BY_NAME and _is_held_back(w, expr):
        return _as_written(w, expr)
    if isinstance(expr, Call) and _is_held_back(w, expr):
        before, count = len(w.shared.effectful), 1 if expr.head == "$" else len(expr.args)
        args = [*[_prepared(w, arg) for arg in expr.args[:count]], *expr.args[count:]]
        if expr.head == "data.frame":  # which takes its columns in order, and names them
            labels = tuple(label or getattr(arg, "name", None) for label, arg in expr.items())
            return Call(expr.function, args, labels)
        drawn = [name for name, arg in expr.items() if arg in w.shared.effectful[before:]]
        if len(drawn) > 1 and (any(drawn) or expr.head not in _IN_ORDER):
            raise UnsupportedError
        return _with_args(expr, args)
    if not isinstance(x := w.value(expr), Known):
        if UNTRACKED in x.axes:
            raise UnsupportedError
        return _Argument(expr, w.lasting(x))
    name, assigned = getattr(expr, "name", None), w.outermost.assigned
    is_pure = is_frame(x.value) or getattr(x.value, "name", "") in _SUMMARIES
    if not is_pure or name is None or name in assigned or name in assigned.lists:
        raise UnsupportedError
    return expr


def _mapped(expr: Any, change: Any, make: Any = _AsWritten) -> Any:
    """With `change` applied to each argument, and `make` to the parts of each `_AsWritten`."""
    if isinstance(expr, _AsWritten):
        return make(expr.call, {k: _mapped(x, change, make) for k, x in expr.variables.items()})
    if isinstance(expr, Call):
        return _with_args(expr, [_mapped(arg, change, make) for arg in expr.args])
    return change(expr) if isinstance(expr, _Argument) else expr


def assign_by_recipe(w: Statements, name: str, expr: Any) -> None:
    shared, place, assigned = w.shared, w.shared.first_route(Place(None, name)), w.scope.assigned
    is_alone = assigned.wholes.count(name) == 1 and name not in assigned.lists
    if not is_alone or place in shared.variables or place in shared.known:
        raise UnsupportedError
    if place != Place(None, name) or not _is_held_back(w, expr):
        raise UnsupportedError
    call, copies = _prepared(w, expr), list[tuple[Store, Operand]]()

    def written(inner: Call, variables: dict[str, Any]) -> Any:
        with shared.without_effects():
            return closures.among(w, inner, {k: w.value(x) for k, x in variables.items()})

    with shared.without_effects():
        value = w.lasting(w.value(_mapped(call, lambda each: each.operand, written)))

    def copied(each: _Argument) -> _Argument:
        start, form = shared.words(STORE_WORDS), form_of(each.operand)
        x = w.copied(each.operand) if isinstance(each.operand, Items) else each.operand
        copies.append((Store(w.word(start), form), x))
        return each._replace(start=start, form=form)

    shared.recipes[place] = recipe = Recipe(_mapped(call, copied), shared.words(1))
    for store, x in copies:
        w.put(store, x)
    w.store("i64", "1", w.word(recipe.is_made))
    w.scope.blocks[-1].add(name)
    w.scope.fleeting.add(name)
    w.scope.variables[name] = value


def follow(exchange: Exchange, recipe: Recipe, env: Environment) -> Value:
    def argument(each: _Argument) -> Promise:
        return Promise.of(exchange.value(each.start, each.form), each.expr)

    def made(call: Call, variables: dict[str, Any]) -> Promise:
        values = {name: current().eval(x, env) for name, x in variables.items()}
        now = {name: env.vars[name] for name in values if name in env.vars}
        env.vars.update(values)
        try:
            return Promise.of(current().eval(call, env), call)
        finally:
            for name in values.keys() - now.keys():
                del env.vars[name]
            env.vars.update(now)

    return current().eval(_mapped(recipe.call, argument, made), env)
