"""`[[` and `$` on boxed lists. An assignment to a part comes down to one of a handle, by `[`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rlite.interpreter.native import closures
from rlite.interpreter.native.boxes import box, element
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    LIST,
    LOGICAL,
    NO_NAMES,
    NULL,
    Items,
    Operand,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.selections import Selection, one_position
from rlite.interpreter.strictness import syntax_of
from rlite.runtime.code import MISSING, Call, Symbol

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions

_LONGEST_COPIED = 100  # for the evaluator changes a part where it lies
_PART, _VALUE = Symbol("*part*"), Symbol("*value*")


def _chosen(w: Expressions, x: Items, call: Call) -> Selection:
    if len(call.args) != 2 or call.args[1] is MISSING:
        raise UnsupportedError
    index = call.args[1] if call.head == "[[" else getattr(call.args[1], "name", call.args[1])
    return one_position(w, w.as_scalar(w.data(index, INTEGER)), x.size, x.axes[0])


def taken(w: Expressions, x: Operand, call: Call) -> Operand:
    whole = w.checked(w.as_items(w.data(x, LIST, LIST)))
    chosen = _chosen(w, whole, call)
    return element(w, whole._replace(axes=(chosen.axes[0] or whole.axes[0],)), chosen.at("0"))


def root_of(target: Call) -> Any:
    """What is left of a target without its subscripts."""
    root = target.args[0]
    while syntax_of(root) in ("$", "[["):
        root = root.args[0]
    return root


def _require_in_reach(w: Expressions, root: Symbol, is_outer: bool) -> None:
    """The list that is read must be the one that is assigned, and not one to be copied first."""
    home = w.home(root.name, w.scope)
    if w.scope is w.outermost:
        w.shared.own.add(home)
        is_meant = not is_outer and w.shared.finder[home].holder is w.shared.finder.env
    else:
        is_meant = (home is w.scope) != is_outer
    if not is_meant:
        raise UnsupportedError


def _changed_part(w: Any, target: Call, value: Any) -> Operand:
    step = call_of("<-", Call(target.function, (_PART, *target.args[1:])), _VALUE)
    code = w.shared.facts.rewritten.setdefault(target, call_of("{", step, _PART))
    with w.shared.without_effects():  # R evaluates the inner subscripts twice
        part = w.value(target.args[0])
        w.check("sle", w.as_items(w.sequence(part)).size, str(_LONGEST_COPIED))
        part = w.lasting(part)
    return w.lasting(closures.among(w, code, {_PART.name: part, _VALUE.name: w.lasting(value)}))


def as_handle(
    w: Expressions, x: Operand, target: Call, value: Any, is_outer: bool
) -> tuple[Call, Any] | None:
    """The target and the value of the assignment by `[` that is left to do to a list, if any."""
    _require_in_reach(w, root := root_of(target), is_outer)
    while True:
        if target.names:
            raise UnsupportedError
        w.shared.require_unbound(f"{target.head}<-")
        if target.args[0] is root:
            break
        target, value = target.args[0], _changed_part(w, target, value)
    if target.head == "[":
        return target, value
    whole = w.as_items(w.data(x, LIST, LIST))
    if whole.axes == NO_NAMES and target.head == "[[" and len(target.args) == 2:
        key, index = None, w.as_scalar(w.data(target.args[1], INTEGER, DOUBLE))
    else:
        chosen = _chosen(w, whole, target)
        key = (chosen.axes[0] or ("",))[0] or None
        index = w.integer(w.count_by("add", chosen.at("0"), "1"))
    if getattr(value, "tag", None) != NULL or whole.axes != NO_NAMES or is_outer:
        return call_of("[", root, index), box(w, w.data(value, LOGICAL, LIST), key)
    w.position(index, whole.size)
    w.assign_name(root.name, w.value(call_of("[", root, call_of("-", index))))
    return None
