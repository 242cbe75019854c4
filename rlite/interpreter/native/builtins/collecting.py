"""Making lists, and joining their elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.interpreter.native import calls, closures
from rlite.interpreter.native.boxes import box, expected_form, is_list
from rlite.interpreter.native.builtins.mapping import caller, gathered, in_step, sequence
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import (
    LIST,
    LOGICAL,
    NO_NAMES,
    Items,
    Known,
    Names,
    Operand,
    Record,
    Scalar,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import MISSING, Call

_MOST_MATRICES = 200  # each is bound to a copy of those before it


@writes("list", "...")
def _list(w: Expressions, name: str, dots: Call) -> Any:
    if not w.shared.boxes_lists():
        fields = (w.lasting(w.as_record(w.value(x))) for x in dots.args)
        return Known(Record(dots.names, tuple(fields)))
    handles = [w.as_items(box(w, expr, key)) for key, expr in dots.items()]
    size = w.append(store := w.spare("0"), *handles, start="0")
    names = tuple(key or "" for key in dots.names) if dots.names else None
    return w.held(store, size, LIST)._replace(axes=(names,))


@writes("as.list", "x")
def _as_list(w: Expressions, name: str, x: Any) -> Any:
    """Of a list, or of a vector whose names fix its length."""
    if is_list(value := w.as_record(w.value(x))):
        return w.data(value, LIST, LIST)
    if isinstance(record := getattr(value, "value", None), Record):
        if record.classes or record.is_complex:
            raise UnsupportedError
        return value
    items = w.checked(w.as_items(w.data(value, LOGICAL)))
    if items.dims or not (names := items.axes[0]):
        raise UnsupportedError
    fields = tuple(Scalar(items.at(str(place)), items.tag) for place in range(len(names)))
    return Known(Record(names, fields))


def _collected(w: Statements, size: str, result: Callable[[str], Any], names: Names) -> Items:
    if not w.shared.boxes_lists():
        raise UnsupportedError
    store = w.spare(size)
    with w.positions(size) as position:
        w.check_interrupt()
        w.write_item(store, position, box(w, result(position)).number)
    return w.held(store, size, LIST)._replace(axes=(names,))


def _each_result(w: Statements, x: Any, fun: Any, dots: Call) -> tuple[str, Any, Names]:
    (item, size, names), call = sequence(w, x, uses_texts=False), caller(w, fun, dots)
    return size, lambda at: call(item(at)), names


@writes("lapply", "X, FUN, ...")
def _lapply(w: Statements, name: str, x: Any, fun: Any, dots: Call) -> Operand:
    return _collected(w, *_each_result(w, x, fun, dots))


@writes("replicate", "n, expr, simplify = TRUE")
def _replicate(w: Statements, name: str, n: Any, expr: Any, simplify: Any) -> Operand:
    if type(simplify) is not bool:
        raise UnsupportedError
    gather = gathered if simplify else _collected
    return gather(w, w.count_of(n), lambda _: closures.among(w, expr, {}), None)


@writes("unlist", "x")
def _unlisted(w: Statements, name: str, x: Any) -> Operand:
    if calls.is_call_of(w, x, "lapply"):
        given = calls.arguments_of(w, x, "X, FUN, ...")
        parts = given.get("X", MISSING), given.get("FUN", MISSING), given["..."]
        return gathered(w, *_each_result(w, *parts), joins=True)
    if is_list(value := w.as_record(w.value(x))):
        item, size, names = sequence(w, value)
        return gathered(w, size, item, names, joins=True)
    if not isinstance(value, Known):
        return w.data(value)
    if not isinstance(record := value.value, Record) or record.is_complex or record.classes:
        raise UnsupportedError
    return w.data(call_of(Known("c"), *record.fields, names=record.names))


@writes("lengths", "x")
def _lengths(w: Statements, name: str, x: Any) -> Operand:
    item, size, names = sequence(w, x, uses_texts=False)
    return gathered(w, size, lambda at: call_of(Known("length"), item(at)), names)


@writes("Map", "f, ...")
def _map(w: Statements, name: str, f: Any, dots: Call) -> Operand:
    return _collected(w, *in_step(w, f, dots))


@writes("Filter", "f, x")
def _filter(w: Statements, name: str, f: Any, x: Any) -> Any:
    known = {"f": calls.passed_function(w, f), "x": closures.settled(w, w.sequence(x))}
    code = "if (length(x)) x[which(vapply(x, function(e) f(e), TRUE))] else x"
    return closures.written_as(w, code, **known)


@writes("do.call", "what, args")
def _call_with_list(w: Statements, name: str, what: Any, args: Any) -> Any:
    function, x = calls.passed_function(w, what), w.as_record(w.value(args))
    if is_list(x):
        return _joined_by(w, calls.name_of(function.value), x)
    if not isinstance(record := getattr(x, "value", None), Record) or record.is_complex:
        raise UnsupportedError
    return w.value(call_of(function, *record.fields, names=record.names))


def _joined_by(w: Statements, name: str | None, x: Operand) -> Any:
    if x.axes != NO_NAMES or name not in ("c", "cbind", "rbind"):
        raise UnsupportedError
    if name == "c":
        return closures.written_as(w, "y <- NULL; for (e in x) y <- c(y, e); y", x=w.lasting(x))
    item, size, _ = sequence(w, x := w.lasting(x))
    if len(expected_form(w.shared, None).axes) > 1:
        w.check("ult", w.count_by("sub", size, "1"), str(_MOST_MATRICES))
        code = f"y <- x[[1]]; for (e in x[-1]) y <- {name}(y, e); {name}(y)"
        return closures.written_as(w, code, x=x)
    columns = gathered(w, size, lambda at: w.as_items(item(at)), None)
    return columns if name == "cbind" else w.value(call_of(Known("t"), columns))
