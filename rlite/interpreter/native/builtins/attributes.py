"""Names, dimensions and classes: reading them, setting them, and asking what a value is."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.native.boxes import is_list
from rlite.interpreter.native.calls import arguments_of, is_call_of, writes
from rlite.interpreter.native.closures import written_as
from rlite.interpreter.native.complex_numbers import any_is_complex
from rlite.interpreter.native.conversion import LIST_OPERATIONS, identity
from rlite.interpreter.native.expressions import NOTHING, Expressions
from rlite.interpreter.native.fixed import fixed_texts, required_texts
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    FRAME,
    INTEGER,
    LIST,
    LOGICAL,
    NO_NAMES,
    NULL,
    TEXT,
    UNTRACKED,
    Items,
    Known,
    Labelled,
    Names,
    Operand,
    Record,
    Scalar,
    UnsupportedError,
    bare,
    call_of,
)
from rlite.interpreter.native.statements import Statements
from rlite.interpreter.native.subscripts import measured
from rlite.runtime.code import MISSING
from rlite.runtime.environment import Environment
from rlite.runtime.values import Complex, RList

_TYPES = {
    "is.null": (NULL,), "is.logical": (LOGICAL,), "is.double": (DOUBLE,), "is.character": (TEXT,),
    "is.factor": (FACTOR,), "is.numeric": (INTEGER, DOUBLE), "is.atomic": (LOGICAL, FACTOR),
    "is.vector": (LOGICAL, TEXT), "is.integer": (INTEGER,),
}  # fmt: skip
_TYPE_NAMES = {
    "class": ("logical", "integer", "numeric"),
    "mode": ("logical", "numeric", "numeric"),
    "typeof": ("logical", "integer", "double"),
}
_KINDS = ("is.list", "is.function", "is.environment", "is.complex", "is.data.frame")
_PICKING = {name: f"{name}(x)" for name in ("which", "which.max", "which.min")} | {
    "sort": "order(x, decreasing = decreasing)"
}
_IMPLICIT_CLASSES = frozenset(
    "NULL logical integer numeric character factor matrix array list function complex table"
    " environment".split()
)


def not_table(w: Expressions, x: Operand) -> Any:
    if w.shared.may_be_table(x.axes):
        raise UnsupportedError
    return x


def _questions_met_by(x: Any) -> tuple[str, ...]:
    """For a value that machine code does not hold whole."""
    if isinstance(x, Complex) or getattr(x, "is_complex", False):
        return "is.complex", "is.atomic", "is.vector"
    if isinstance(x, Environment):
        return ("is.environment",)
    if hasattr(x, "formals"):
        return ("is.function",)
    if type(x) is RList and x.classes == FRAME:
        return "is.list", "is.data.frame"
    keys = set(getattr(x, "attrs", None) or ())
    if type(x) not in (RList, Record) or keys - {"names", "class"} or "data.frame" in x.classes:
        raise UnsupportedError
    return ("is.list",) if x.classes else ("is.list", "is.vector")


@writes(" ".join((*_TYPES, *_KINDS, "is.matrix")), "x")
def _is_of_kind(w: Expressions, name: str, expr: Any) -> Operand:
    if isinstance(x := measured(w, expr), Known):
        if x.value is MISSING:
            raise UnsupportedError
        if name == "is.null":
            return w.constant(False)
        if "is.complex" in _questions_met_by(x.value):
            w.require(any_is_complex(w, x))
        if name in ("is.numeric", "is.matrix"):
            w.require_no_method(name, getattr(x.value, "classes", ()))
        return w.constant(name in _questions_met_by(x.value))
    if is_list(x) and name in ("is.list", "is.numeric", "is.atomic"):
        x = w.checked(w.as_items(w.value(x)))
        return w.logical(w.is_within(x.tag, *_TYPES.get(name, (LIST,))))
    x = w.checked(w.as_items(w.value(x) if name == "is.null" else w.data(x, NULL, FACTOR)))
    if name == "is.vector" and len(not_table(w, x).axes) == 1:
        return w.logical(w.is_within(x.tag, *_TYPES[name]))
    if name in (*_KINDS, "is.matrix", "is.vector"):
        return w.constant(name == "is.matrix" and x.dims is not None)
    return w.logical(w.is_within(x.tag, *_TYPES[name]))


@writes(" ".join(_TYPE_NAMES), "x")
def _type_name(w: Expressions, name: str, x: Any) -> Operand:
    value = measured(w, x)
    classes = getattr(value.value, "classes", ()) if isinstance(value, Known) else ()
    if name == "class" and classes:
        return w.data(call_of(Known("c"), *classes))
    items = not_table(w, w.checked(w.as_items(w.data(value, LOGICAL))))
    if name == "class" and items.dims:
        return w.data(call_of(Known("c"), "matrix", "array"))
    number = w.constant("character").number
    for tag, text in zip((LOGICAL, INTEGER, DOUBLE), _TYPE_NAMES[name], strict=True):
        number = w.select(w.is_within(items.tag, tag), "double", w.constant(text).number, number)
    return Scalar(number, TEXT)


@writes("inherits", "x, what")
def _inherits(w: Expressions, name: str, x: Any, what: Any) -> Operand:
    wanted = set(required_texts(w, what))
    if isinstance(value := measured(w, x), Known):
        if value.value is MISSING or hasattr(value.value, "formals"):
            raise UnsupportedError
        classes = value.value.classes
    else:
        classes, items = (), w.checked(w.as_items(w.value(value)))
        if wanted == {"factor"}:
            return w.logical(w.is_within(items.tag, FACTOR))
    if not classes and wanted & _IMPLICIT_CLASSES:
        raise UnsupportedError
    return w.constant(not wanted.isdisjoint(classes))


@writes("class<-", "x, value")
@writes("structure", ".Data, class")
def _with_class(w: Expressions, name: str, x: Any, value: Any) -> Known:
    record, classes = getattr(w.as_record(w.value(x)), "value", None), required_texts(w, value)
    if not isinstance(record, Record) or record.is_complex or _IMPLICIT_CLASSES & set(classes):
        raise UnsupportedError
    for op in (*LIST_OPERATIONS, "names<-"):
        w.require_no_method(op, (*classes, *record.classes))  # a data frame has more attributes
    return Known(record._replace(classes=classes))


def _labels_for(w: Expressions, expr: Any, size: str) -> Names:
    if expr is None:
        return None
    if not (texts := fixed_texts(w, expr)):
        given = w.checked(w.as_items(w.data(expr, LOGICAL)))
        w.check("eq", given.size, size)
        w.check("ne", size, "0")
        return texts or UNTRACKED
    w.check("eq", size, str(len(texts)))
    return texts


@writes("names<-", "x, value")
@writes("setNames", "object, nm")
def _with_names(w: Expressions, name: str, x: Any, value: Any) -> Any:
    if isinstance(named := w.as_record(w.value(x)), Known):
        record, texts = named.value, required_texts(w, value)
        is_plain = isinstance(record, Record) and not record.is_complex and not record.classes
        if not is_plain or len(record.fields) != len(texts):
            raise UnsupportedError
        return Known(record._replace(names=texts))
    if len((named := not_table(w, w.data(named, LOGICAL))).axes) > 1:
        raise UnsupportedError
    return named._replace(axes=(_labels_for(w, value, w.as_items(named).size),))


def labelled(w: Expressions, x: Operand, dimnames: Any) -> Items:
    """A matrix with the names that `list(rows, columns)` gives."""
    if not isinstance(x, Items) or x.dims is None:
        raise UnsupportedError
    if dimnames is None:
        return x._replace(axes=(None, None))
    if getattr(dimnames, "head", None) != "list" or dimnames.names or len(dimnames.args) != 2:
        raise UnsupportedError
    w.require_builtin("list")
    axes = tuple(_labels_for(w, *each) for each in zip(dimnames.args, x.dims, strict=True))
    return x._replace(axes=_some_names(axes))


def _some_names(axes: tuple[Names, ...]) -> tuple[Names, ...]:
    return (UNTRACKED, UNTRACKED) if axes == (None, None) else axes  # R may keep the empty list


@writes("dimnames<- rownames<- colnames<-", "x, value")
def _with_dimnames(w: Expressions, name: str, x: Any, value: Any) -> Operand:
    matrix = w.as_items(w.data(x, LOGICAL))
    if name == "dimnames<-" or matrix.dims is None:
        return labelled(w, matrix, value)
    axes, axis = list(matrix.axes), int(name == "colnames<-")
    axes[axis] = _labels_for(w, value, matrix.dims[axis])
    return matrix._replace(axes=_some_names(tuple(axes)))


@writes("dim<-", "x, value")
def _with_extents(w: Expressions, name: str, x: Any, value: Any) -> Operand:
    items = bare(w.as_items(not_table(w, w.data(x, LOGICAL))))
    if value is None:
        return items
    w.check("eq", (extents := w.checked(w.items(value))).size, "2")
    if extents.axes != NO_NAMES:
        raise UnsupportedError
    rows, columns = (w.count_of(Scalar(extents.at(axis), extents.tag)) for axis in "01")
    w.check("eq", w.count_by("mul", rows, columns), items.size)
    w.check("ne", items.size, "0")
    return items._replace(axes=(None, None), dims=(rows, columns))


def _tracked(x: Any) -> Any:
    return x.value.named if isinstance(x, Known) and type(x.value) is Labelled else x


def _picked_names(w: Statements, expr: Any) -> Operand | None:
    """The names of what `which.max` or its kin gives, as some of those of its argument."""
    if (head := getattr(expr, "head", None)) not in _PICKING or not is_call_of(w, expr, head):
        return None
    given = arguments_of(w, expr, "x, decreasing" if head == "sort" else "x")
    x = w.as_items(w.data(_tracked(w.value(given.pop("x", MISSING))), LOGICAL, DOUBLE))
    if x.dims or not x.axes[0]:
        raise UnsupportedError
    options = {key: w.scalar(option) for key, option in given.items()}
    code = f"at <- {_PICKING[head]}; stopifnot(length(at) > 0); names(x)[as.vector(at)]"
    return written_as(w, code, "x, decreasing = FALSE", x=w.lent(x), **options)


@writes("levels nlevels", "x")
def _levels(w: Expressions, name: str, x: Any) -> Operand:
    w.shared.require_unbound("levels.factor")
    levels = w.levels(w.checked(w.as_items(w.data(measured(w, x), FACTOR, FACTOR))).tag)
    return w.integer(levels.size) if name == "nlevels" else w.lent(levels)._replace(tag=TEXT)


@writes("names rownames colnames", "x")
def _labels(w: Statements, name: str, x: Any) -> Operand:
    if name == "names" and (found := _picked_names(w, x)) is not None:
        return found
    x = _tracked(measured(w, x))
    if name == "names" and type(getattr(x, "value", None)) is RList:
        w.require_no_method(name, x.value.classes)
        if not (names := identity(x.value)[0]) or None in names:
            raise UnsupportedError
        return w.data(call_of(Known("c"), *names))
    items = w.checked(w.as_items(w.data(x)))
    is_of_matrix = len(items.axes) > 1
    names = items.axes[name == "colnames"] if is_of_matrix == (name != "names") else None
    if names == UNTRACKED or None in (names or ()) or (names is None and UNTRACKED in items.axes):
        raise UnsupportedError
    return w.data(call_of(Known("c"), *names)) if names else NOTHING


@writes("unname", "obj")
def _unnamed(w: Expressions, name: str, obj: Any) -> Operand:
    x = not_table(w, w.data(obj, NULL, FACTOR))
    return x._replace(axes=NO_NAMES * len(x.axes))


@writes("as.vector", "x")
def _plain(w: Expressions, name: str, x: Any) -> Operand:
    return bare(w.data(x))
