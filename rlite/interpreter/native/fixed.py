"""Strings that are known while machine code is written, so that they can serve as names."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rlite.interpreter.native.conversion import identity
from rlite.interpreter.native.operands import UNTRACKED, Known, Names, Record, UnsupportedError
from rlite.interpreter.native.places import Place
from rlite.interpreter.strictness import syntax_of
from rlite.runtime.build import boxed
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.environment import UNBOUND
from rlite.runtime.evaluator import current
from rlite.runtime.frames import row_count, row_names
from rlite.runtime.values import Character, RList, Value

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions

_AXES = {"names": (1, 0), "rownames": (2, 0), "colnames": (2, 1)}  # the rank, and which
_MAKERS = ("c", "paste", "paste0")
_LARGEST = 64


def _as_names(x: Value) -> Any:
    """A view: a list that is named by some strings, so that its `identity` holds them."""
    is_plain = type(x := boxed(x)) is Character and not x.attrs and not x.has_na()
    return RList([None] * len(x), {"names": x}) if is_plain else UNBOUND


def _variable_texts(w: Expressions, name: str) -> Names:
    place, assigned = w.resolve(name), w.outermost.assigned
    if not isinstance(place, Place) or name in assigned or name in w.shared.facts.outer_names:
        return UNTRACKED
    return _viewed_names(w, place, _as_names)


def _viewed_names(w: Expressions, place: Place, function: Callable[[Any], Any]) -> Names:
    view = w.shared.first_route(Place(place, function, "view"))
    return UNTRACKED if w.shared.finder[view].value is UNBOUND else identity(w.known(view).value)[0]


def _as_row_names(frame: RList) -> Any:
    is_short = row_count(frame) <= _LARGEST
    return _as_names(row_names(frame)) if is_short else UNBOUND


def fixed_rows(w: Expressions, frame: Known) -> Names:
    """The row names of a short data frame; else UNTRACKED."""
    if isinstance(frame.value, Record):
        size = w.as_items(frame.value.fields[0]).size
        is_short = size.isdigit() and int(size) <= _LARGEST
        return tuple(map(str, range(1, int(size) + 1))) if is_short else UNTRACKED
    is_wanted = w.shared.facts.offers_labels() and frame.place is not None
    return _viewed_names(w, frame.place, _as_row_names) if is_wanted else UNTRACKED


def _constant(w: Expressions, expr: Any) -> Any:
    """The value of a few kinds of expression that can neither fail nor change; else MISSING."""
    if type(expr) is str or (type(expr) in (int, float) and 1 <= expr <= _LARGEST):
        return expr
    if type(expr) is Symbol:
        texts = _variable_texts(w, expr.name)
        return current().call("c", *texts) if texts else MISSING
    if not isinstance(expr, Call) or (expr.names and set(expr.names) - {None, "sep"}):
        return MISSING
    if syntax_of(expr) is None and expr.head in _MAKERS:
        w.require_builtin(expr.head)
    elif syntax_of(expr) not in (":", "[") or len(expr.args) != 2:
        return MISSING
    args = [_constant(w, arg) for arg in expr.args]
    are_numbers = [type(boxed(arg)) is not Character for arg in args]
    is_safe = {":": [True, True], "[": [False, True]}.get(str(expr.head), are_numbers)
    if MISSING in args or are_numbers != is_safe or (expr.names and are_numbers[-1]):
        return MISSING
    if expr.head == ":" and any(isinstance(arg, Call) for arg in expr.args):
        return MISSING
    return current().eval(Call(expr.function, args, expr.names), current().base_env)


def fixed_texts(w: Expressions, expr: Any) -> Names:
    """The strings that an expression is sure to give; else UNTRACKED."""
    if getattr(expr, "head", None) in _AXES and len(expr.args) == 1 and not expr.names:
        w.require_builtin(expr.head)
        if type(expr.args[0]) is not Symbol or isinstance(x := w.value(expr.args[0]), Known):
            return UNTRACKED
        rank, axis = _AXES[expr.head]
        return x.axes[axis] if len(x.axes) == rank else UNTRACKED
    named = _as_names(_constant(w, expr))
    return UNTRACKED if named is UNBOUND else identity(named)[0]


def fixed_choice(w: Expressions, names: tuple[str, ...], index: Any) -> tuple[str, ...]:
    """Those of some names that a subscript is sure to pick, if they are several and distinct."""
    is_negative = syntax_of(index) == "-" and len(index.args) == 1
    index = index.args[0] if is_negative else index
    index = index.args[0] if syntax_of(index) == "(" else index
    if index is MISSING:
        return names
    if (wanted := _constant(w, index)) is MISSING or None in (keys := boxed(wanted).data.tolist()):
        return ()
    by_key: dict[Any, str] = dict(zip(names, names, strict=True)) | dict(enumerate(names, start=1))
    picked = [by_key[key] for key in keys if key in by_key]
    if len(set(picked)) < len(keys) or (is_negative and type(keys[0]) is str):
        return ()
    picked = [name for name in names if name not in picked] if is_negative else picked
    return tuple(picked) if len(picked) > 1 else ()


def required_texts(w: Expressions, expr: Any) -> tuple[str, ...]:
    if not (texts := fixed_texts(w, expr)):
        raise UnsupportedError
    return texts
