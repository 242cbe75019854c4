"""Writes the Python for a call of a function, as opposed to an operator or a keyword."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rlite.interpreter.sites import Site
from rlite.runtime.code import DOTS, MISSING, Call, Symbol
from rlite.runtime.values import Value

if TYPE_CHECKING:
    from rlite.interpreter.compiler import Compiler

# Builtins that code on lists and objects calls so often that the cost of their entries would show.
SHORT_CUTS = ("length", "is.null", "@")
_BORROWERS = frozenset(("nrow", "ncol", "NROW", "NCOL", "sum", "max", "min"))  # they keep nothing
_LARGE_FORMS = frozenset(("{", "for", "while", "repeat", "~"))


def _is_small(expr: Value) -> bool:
    if not isinstance(expr, Call) or expr.head == "function":
        return True
    return expr.head not in _LARGE_FORMS and all(map(_is_small, expr.args))


def compile_call(w: Compiler, call: Call, tail: bool) -> str:
    site = Site(call)
    is_builtin = site.symbol is not None and not site.symbol.shadowed and not call.names
    if is_builtin and call.head == "UseMethod" and w.is_body and [*map(type, call.args)] == [str]:
        w.line(f"return dispatch_frame(r, env, {w.constant(call.args[0])})")
        return "None"
    if not w.guarded:
        return w.temporary(f"{w.constant(site)}.run(r, env)")
    if is_builtin and call.head in SHORT_CUTS and (value := _short_cut(w, call)) is not None:
        return w.visible(tail, value)
    return _planned_call(w, site, is_builtin and call.head in _BORROWERS and len(call.args) == 1)


def _short_cut(w: Compiler, call: Call) -> str | None:
    if len(call.args) != 1 + (call.head == "@") or DOTS in call.args or MISSING in call.args:
        return None
    start = f"r, {w.constant(call)}, env"
    if call.head == "is.null":
        return w.temporary(f"{w.temporary(w.peeked(call.args[0]))} is None")
    if call.head == "length":
        return w.temporary(f"length_of({start}, {w.peeked(call.args[0])})")
    if type(name := call.args[1]) is not Symbol:
        return None
    return w.temporary(f"slot({start}, {w.expression(call.args[0])}, {name.name!r})")


def _function(w: Compiler, site: Site) -> str:
    if site.symbol is None:
        return w.temporary(w.expression(site.call.function))
    symbol = w.constant(site.symbol)
    function = w.temporary(f"{symbol}.builtin or {w.binding(site.symbol.name, '')}")
    found = f"find_function(env, {symbol}, {w.constant(site.call)})"
    w.line(f"if type({function}) not in FUNCTIONS: {function} = {found}")
    return function


def _planned_call(w: Compiler, site: Site, is_borrower: bool) -> str:
    """Code that follows the site's plan for whichever function it finds."""
    call, name, function = site.call, w.constant(site), _function(w, site)
    general = f"{name}.invoke(r, env, {function})"
    if site.has_dots or MISSING in call.args or not all(map(_is_small, call.args)):
        return w.temporary(general)
    result = w.temporary(
        f"{name}.plan if {function} is {name}.function else {name}.adapt(r, env, {function})"
    )
    w.line(f"if {result} is None: {result} = {general}")
    with w.block("else"):
        entry, *modes = [w.temporary() for _ in range(len(call.args) + 1)]
        w.line(f"{', '.join((entry, *modes))}, = {result}")
        args = "".join(
            f"{_argument(w, expr, mode, is_borrower) if is_lazy else w.constant(expr)}, "
            for (expr, is_lazy), mode in zip(site.parts, modes, strict=True)
        )
        start = f"r, {w.constant(call)}, env"
        closure = f"call_closure({start}, {function}, ({args}), {w.constant(call.names)})"
        w.line(f"{result} = {entry}({start}, None, ({args})) if {entry} else {closure}")
    return result


def _argument(w: Compiler, expr: Any, mode: str, is_borrowed: bool) -> str:
    value = w.temporary()
    w.line(f"if not {mode}: {value} = Promise({w.constant(expr)}, env)")
    with w.block("else"):
        if is_borrowed:
            code = w.temporary(w.peeked(expr))
            code = f"borrowed({code}) if type({code}) is Owned else {code}"
        elif isinstance(expr, Symbol):
            code = w.variable(expr, f"missing_or_passed(env, {w.constant(expr)}, {mode})")
        else:
            code = w.expression(expr)
        w.line(f"{value} = {code}")
    return value
