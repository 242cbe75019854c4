"""Reading and setting attributes with R's checks, and the classes that follow from them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.runtime.build import boxed, class_attr, labels, name_attrs
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import (
    as_doubles,
    as_integers,
    as_strings,
    as_vector,
    call_to_list,
    list_to_call,
)
from rlite.runtime.deferred import RowNumbers, integer_range
from rlite.runtime.errors import RError
from rlite.runtime.formal import formal_classes, is_formal
from rlite.runtime.values import (
    NA_INTEGER,
    Array,
    Atomic,
    Attrs,
    Character,
    Double,
    Integer,
    Logical,
    RList,
    RObject,
    Value,
    Vector,
    length,
    type_of,
)

_SCALAR_CLASSES: dict[type, tuple[str, ...]] = {
    float: ("numeric",), int: ("integer",), bool: ("logical",), str: ("character",),
}  # fmt: skip
_SYNTAX_CLASSES = frozenset(("if", "while", "for", "=", "<-", "(", "{"))


def attr(x: Value, name: str) -> Any:
    """The attribute of exactly this name, of any value."""
    return x.attrs.get(name) if isinstance(x, RObject) and x.attrs else None


def is_object(x: Value) -> bool:
    return isinstance(x, RObject) and x.attrs is not None and "class" in x.attrs


def inherits(x: Value, name: str) -> bool:
    """Whether the class attribute includes `name`."""
    return (
        isinstance(x, RObject) and x.attrs is not None and "class" in x.attrs and name in x.classes
    )


def dim_of(x: Value) -> tuple[int, ...] | None:
    """The `dim` attribute, of any value. A data frame has none."""
    return x.dim if isinstance(x, Vector) else None


def names_of(x: Value) -> Array | None:
    """The names of a vector, list or call."""
    if isinstance(x, Call):
        return call_to_list(x).names
    return x.names if isinstance(x, Vector) else None


def name_labels(x: Value) -> Character | None:
    """The names as an R value, to be passed on: any that are deferred stay so."""
    names = attr(x, "names")
    return names if isinstance(names, Character) and not names.attrs else labels(names_of(x))


def only_names(x: Vector) -> Any:
    """`x` without any attribute but its names."""
    return x.replace_attrs(name_attrs(name_labels(x))) if x.attrs else x


def most_attrs(x: Value) -> Attrs:
    """A new dict of the attributes other than names, dim and dimnames."""
    attrs = x.attrs if isinstance(x, RObject) else None
    return {k: v for k, v in (attrs or {}).items() if k not in ("names", "dim", "dimnames")}


def is_numeric(x: Value) -> bool:
    """Whether `x` is integer or double, and not a factor."""
    if type(x) is float or type(x) is int:
        return True
    return isinstance(x, Double) or (isinstance(x, Integer) and not inherits(x, "factor"))


def is_number_like(x: Value) -> bool:
    """Whether `x` is numeric or logical."""
    return type(x) is bool or isinstance(x, Logical) or is_numeric(x)


def mode_of(x: Value) -> str:
    if isinstance(x, Function):
        return "function"
    if isinstance(x, Call):
        return "(" if x.head == "(" else "call"
    kind = type_of(x)
    return {"integer": "numeric", "double": "numeric", "symbol": "name"}.get(kind, kind)


def class_of(x: Value) -> tuple[str, ...]:
    """What `class` says."""
    if type(x) in _SCALAR_CLASSES:
        return _SCALAR_CLASSES[type(x)]
    if isinstance(x, RObject) and x.attrs:
        if classes := x.classes:
            return classes
        if (dim := dim_of(x)) is not None:
            return ("matrix", "array") if len(dim) == 2 else ("array",)
    if isinstance(x, Call):
        return (x.head,) if x.head in _SYNTAX_CLASSES else ("call",)
    return ("integer",) if type_of(x) == "integer" else (mode_of(x),)


def dispatch_classes(x: Value) -> tuple[str, ...]:
    """The classes that `UseMethod` tries, in order."""
    shape: tuple[str, ...] = ()
    if isinstance(x, RObject) and x.attrs:
        if classes := x.classes:
            has_package = getattr(x.attrs["class"], "attrs", None) and is_formal(x)
            return formal_classes(classes[0]) if has_package else classes
        if "dim" in x.attrs:
            shape = class_of(x)
    kind = type_of(x)
    if kind in ("integer", "double"):
        return (*shape, kind, "numeric")
    return (*shape, kind) if shape else class_of(x)


def label_strings(x: Value) -> Array:
    """`as.character` of a plain vector or a factor."""
    if inherits(x, "factor"):
        codes = as_integers(x)
        levels = np.concatenate((np.array([None]), as_strings(attr(x, "levels"))))
        return levels[np.maximum(codes, 0)]
    return as_strings(x)


def _checked_names(x: Vector, value: Value) -> Character:
    if isinstance(value, Character) and not value.attrs and len(value) == len(x):
        return value
    names = label_strings(value)
    if len(names) > len(x):
        raise RError(
            f"'names' attribute [{len(names)}] must be the same length as the vector [{len(x)}]"
        )
    return Character(np.concatenate((names, np.full(len(x) - len(names), None))))


def _checked_dim(x: Vector, value: Value) -> Integer:
    if not is_number_like(value):
        raise RError("invalid second argument, must be numeric or NULL")
    dim = as_integers(value)
    if not len(dim):
        raise RError("length-0 dimension vector is invalid")
    extents = dim.tolist()
    if NA_INTEGER in extents:
        raise RError("the dims contain missing values")
    if min(extents) < 0:
        raise RError("the dims contain negative values")
    product = math.prod(extents)
    if product != len(x):
        raise RError(f"dims [product {product}] do not match the length of object [{len(x)}]")
    return Integer(dim, name_attrs(names_of(value)))


def _checked_dimnames(x: Vector, value: Value) -> RList | None:
    dim = x.dim
    if dim is None:
        raise RError("'dimnames' applied to non-array")
    if not isinstance(value, RList):
        raise RError("'dimnames' must be a list")
    if len(value) > len(dim):
        raise RError(f"length of 'dimnames' [{len(value)}] must match that of 'dims' [{len(dim)}]")
    items: list[Value] = [None] * len(dim)
    for axis, item in enumerate(value.data):
        if length(item) and length(item) != dim[axis]:
            raise RError(f"length of 'dimnames' [{axis + 1}] not equal to array extent")
        if length(item):
            items[axis] = item if isinstance(item, Character) else Character(label_strings(item))
    titles = value.names
    if titles is None:
        return RList(items) if len(value) else None
    return RList(items, name_attrs([*titles, *[""] * (len(dim) - len(titles))]))


def _checked_row_names(value: Value) -> Value:
    if isinstance(value, RowNumbers):
        return value
    vector = as_vector(value)
    if isinstance(vector, Character):
        return vector.replace_attrs(None)
    if isinstance(vector, Atomic) and len(vector) == 2 and vector.na_mask()[0]:
        count = int(vector.data[1])  # R's compact form: c(NA, -n) if they are automatic
        return integer_range(range(1, count + 1)) if count > 0 else RowNumbers(-count)
    if not isinstance(vector, Integer):
        raise RError(f"row names must be 'character' or 'integer', not '{vector.kind}'")
    return vector.replace_attrs(None)


def _checked_class(x: RObject, value: Value) -> Value:
    if type(value) is not str and not length(value):
        return None
    classes = class_attr(value) if type(value) is str else value
    if not isinstance(classes, Character):
        raise RError("attempt to set invalid 'class' attribute")
    if "factor" in classes.data.tolist() and not isinstance(x, Integer):
        raise RError('adding class "factor" to an invalid object')
    return classes


def _checked_tsp(x: Vector, value: Value) -> Double:
    tsp = as_doubles(value)
    if len(tsp) != 3:
        raise RError("'tsp' attribute must be numeric of length three")
    rows = x.dim[0] if x.dim else len(x)
    if not abs(tsp[1] - tsp[0] - (rows - 1) / tsp[2]) <= 1e-5:
        raise RError("invalid time series parameters specified")
    return Double(tsp)


def _set_other_attr(x: Value, name: str, value: Value) -> Any:
    """`set_attr` for what is no `Vector`."""
    if x is None or isinstance(x, Symbol):
        if value is None:
            return x
        if x is None:
            raise RError("attempt to set an attribute on NULL")
        raise RError("cannot set attribute on a 'symbol' object")
    if not isinstance(x, RObject):
        return set_attr(boxed(x), name, value)
    if name == "class":
        value = _checked_class(x, value)
    elif name == "names" and isinstance(x, Call):
        return list_to_call(set_attr(call_to_list(x), name, value)).replace_attrs(x.attrs)
    elif name == "names" and value is not None and x.kind != "S4":
        raise RError("names() applied to a non-vector")
    return x.with_attrs({name: value})


_CHECKS: dict[str, Callable[[Vector, Value], Value]] = {
    "class": _checked_class,
    "dim": _checked_dim,
    "dimnames": _checked_dimnames,
    "names": _checked_names,
    "row.names": lambda x, value: _checked_row_names(value),
    "tsp": _checked_tsp,
}


def set_attr(x: Value, name: str, value: Value) -> Any:
    """`attr(x, name) <- value`."""
    if not isinstance(x, Vector):
        return _set_other_attr(x, name, value)
    if value is not None and name in _CHECKS:
        value = _CHECKS[name](x, value)
    attrs = x.attrs.copy() if x.attrs else {}
    if name == "dim":
        attrs.pop("dimnames", None)
    elif name == "names" and "dim" in attrs and len(x.dim or ()) == 1:
        name, value = "dimnames", None if value is None else RList([value])
    if value is None:
        attrs.pop(name, None)
    else:
        attrs[name] = value
    return x.replace_attrs(attrs or None)


def with_names(x: Value, names: Any) -> Any:
    """`x` with these names (strings, or None for no names), unchecked."""
    return as_vector(x).with_attrs({"names": labels(names)})
