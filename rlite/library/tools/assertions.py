"""Checking that code raises an error or a warning."""

from __future__ import annotations

from rlite.interpreter import conditions
from rlite.interpreter.machine import Machine
from rlite.library.api import Lazy, RError, Strings, Value, builtin
from rlite.runtime.values import RList


def _declare(kind: str) -> None:
    def expect(r: Machine, expr: Lazy, classes: Strings, verbose: bool) -> RList:
        raised: list[Value] = []
        conditions.try_catch(r, expr.force, [(name, raised.append) for name in classes])
        if not raised:
            raise RError(f"Failed to get {kind} in evaluating {expr.text}")
        if verbose:
            r.message(f"Asserted {kind}: {r.call('conditionMessage', raised[0])}")
        return RList(raised)

    expect.__doc__ = f"Stop unless an expression raises the {kind}, which is given in a list."
    signature = f'assert{kind.capitalize()}(expr, classes = "{kind}", verbose = FALSE)'
    builtin(signature, visible=False)(expect)


_declare("error")
_declare("warning")
