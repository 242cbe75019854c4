"""`exists`, `get` and `assign`, for an environment that serves as a table."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.dictionaries import Entry
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import Operand, UnsupportedError
from rlite.runtime.code import MISSING


def _entry(w: Expressions, key: Any, pos: Any, envir: Any, inherits: Any) -> Entry:
    if (pos is MISSING) == (envir is MISSING) or type(inherits) is not bool:
        raise UnsupportedError
    with w.shared.without_effects():
        owner = w.value(envir if pos is MISSING else pos)
    return Entry(w, owner, key, inherits)


@writes("exists", "x, where, envir, frame, mode, inherits = TRUE")
def _exists(
    w: Expressions, name: str, x: Any, where: Any, envir: Any, frame: Any, mode: Any, inherits: Any
) -> Operand:
    if frame is not MISSING or mode is not MISSING:
        raise UnsupportedError
    return _entry(w, x, where, envir, inherits).exists(inherits)


@writes("get", "x, pos, envir, mode, inherits = TRUE")
def _get(w: Expressions, name: str, x: Any, pos: Any, envir: Any, mode: Any, inherits: Any) -> Any:
    if mode is not MISSING or type(inherits) is not bool:
        raise UnsupportedError
    entry = _entry(w, x, pos, envir, False)  # a name that is not here makes the code give up
    w.require(w.truth(entry.exists(False)))
    return entry.value()


@writes("assign", "x, value, pos, envir")
def _assign(w: Expressions, name: str, x: Any, value: Any, pos: Any, envir: Any) -> Operand:
    entry = _entry(w, x, pos, envir, False)
    entry.assign(new := w.lasting(w.data(value)))
    return new
