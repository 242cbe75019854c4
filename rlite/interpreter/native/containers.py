"""The parts of values that machine code does not hold whole: lists, data frames, arrays, series."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.interpreter.native.conversion import array_axes, has_extras, identity
from rlite.interpreter.native.fixed import fixed_choice
from rlite.interpreter.native.lists import extents, fixed_element, list_element
from rlite.interpreter.native.operands import (
    FACTOR,
    FRAME,
    LOGICAL,
    NO_NAMES,
    NULL,
    UNTRACKED,
    Items,
    Known,
    Record,
    RowName,
    UnsupportedError,
    call_of,
    unlabelled,
)
from rlite.interpreter.native.places import Place
from rlite.interpreter.native.selections import array_cells, literal_key
from rlite.interpreter.strictness import member_key
from rlite.runtime.build import shape_of
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.values import Atomic, Complex, RList, Value

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions


class Rows(NamedTuple):
    """Some rows of a data frame, whose columns are subscripted when they are asked for."""

    frame: Known
    numbers: Items
    classes: tuple[str, ...] = FRAME


class Outcome(NamedTuple):
    """A builtin's result that has a class or other attributes, so that it cannot be kept whole.

    Each part is written when it is asked for; None stands for one that machine code lacks.
    """

    parts: Mapping[str, Callable[[], Any] | None]
    classes: tuple[str, ...] = ()
    elements: Items | None = None  # of a vector, which has no parts


# Views: each is worked out from a value whenever a program starts.


def elements(x: Atomic) -> Value:
    return x.like(x.data, shape_of(x) if has_extras(x) else None)


def view(w: Expressions, owner: Known, function: Any, op: str) -> Place:
    """The place of a view, which stands for what `op` does."""
    return w.member(owner, function, op, "view")


def unwrapped(w: Expressions, x: Any, op: str) -> Any:
    """The elements of a series or an array; any other value as it is."""
    if isinstance(x, Known) and isinstance(x.value, Outcome):
        return x.value.elements or x
    is_wrapped = isinstance(x, Known) and isinstance(x.value, Atomic)
    return w.read(view(w, x, elements, op)) if is_wrapped else unlabelled(x)


def without_extras(x: Any) -> Any:
    """The elements of a result with no class, such as an interval; any other value as it is."""
    is_vector = isinstance(x, Known) and isinstance(x.value, Outcome) and not x.value.classes
    return (x.value.elements or x) if is_vector else x


def _outcome_part(w: Expressions, x: Outcome, key: Any, op: str) -> Any:
    w.require_no_method(op, x.classes, but_ours=True)
    if op == "$" and key not in x.parts:
        candidates = [name for name in x.parts if name.startswith(key)]
        key = candidates[0] if len(candidates) == 1 else key
    if (
        op not in ("$", "[[", *["["] * (x.classes[-1:] == FRAME))
        or (write := x.parts.get(key)) is None
    ):
        raise UnsupportedError
    return write()


def _named(w: Expressions, owner: Known, key: Any, op: str) -> Any:
    x = owner.value
    if isinstance(x, Outcome):
        return _outcome_part(w, x, key, op)
    if not isinstance(x, (Record, Rows)):
        return w.member(owner, key, op)
    if op.endswith("<-") or getattr(x, "is_complex", False):
        raise UnsupportedError
    if x.classes == FRAME:
        w.require_no_method(op, FRAME, but_ours=True)
    if isinstance(x, Rows):
        column = w.data(w.read(_named(w, x.frame, key, op)), NULL, FACTOR)
        if len(column.axes) > 1:
            raise UnsupportedError
        return w.value(call_of("[", column, x.numbers))
    keys = (x.names or ()) if isinstance(key, str) else range(1, len(x.fields) + 1)
    if key == "" or key not in keys:
        raise UnsupportedError
    return x.fields[keys.index(key)]


def _rows(w: Expressions, frame: Known, index: Any) -> Known:
    w.require_no_method("[", FRAME, but_ours=True)
    if isinstance(own := frame.value, Record):  # whose columns may change before they are read
        frame = Known(own._replace(fields=tuple(map(w.lasting, own.fields))))
    numbers = w.steps("1", "1", w.count_of(call_of(Known("nrow"), frame)))
    return Known(Rows(frame, w.lent(w.items(call_of("[", numbers, index)))))


def row_name(w: Expressions, x: Any) -> RowName | None:
    """That of one row of the evaluator's data frame, in code that is written to have it."""
    if not isinstance(x, Rows) or x.frame.place is None or not w.shared.facts.offers_labels():
        return None
    label = RowName()
    label.frame, label.row = x.frame.place, w.whole(w.as_scalar(x.numbers).number)
    return label


def column_names(frame: Any) -> tuple[str, ...]:
    """Those of a data frame of any sort; none for another value, or if they are not distinct."""
    if not isinstance(frame, (RList, Record, Rows, Outcome)) or frame.classes != FRAME:
        return ()
    if isinstance(frame, Record):
        return tuple(map(str, frame.names or ()))
    if isinstance(frame, Rows):
        return column_names(frame.frame.value)
    names = tuple(frame.parts) if isinstance(frame, Outcome) else identity(frame)[0] or ()
    return names if all(names) and len(set(names)) == len(names) else ()


def chosen_columns(w: Expressions, frame: Any, index: Any) -> tuple[str, ...]:
    """The names of a data frame's columns, if a subscript picks several that are known now."""
    names = column_names(getattr(frame, "value", None))
    return fixed_choice(w, names, index) if len(names) > 1 else ()


def set_column(w: Expressions, target: Call, value: Any) -> bool:
    """`d$name <- value`, which gives a closure a data frame of its own; else False."""
    name, key = getattr(target.args[0], "name", None), member_key(target)
    frame = w.scope.variables.get(name or "")
    if name and key and not frame and w.scope is not w.outermost and len(w.scope.blocks) == 1:
        frame = w.read(w.resolve(name), is_lasting=False)
    if not (name and key and (names := column_names(getattr(frame, "value", None)))):
        return False
    w.require_no_method(f"{target.head}<-", FRAME, but_ours=True)
    column = w.lasting(w.as_items(w.data(value, LOGICAL, FACTOR)))
    # The other columns are read when they are asked for, so nothing may change them.
    if column.axes != NO_NAMES or w.scope is w.outermost or w.shared.facts.outer_names:
        raise UnsupportedError
    parts = {each: partial(w.value, call_of("$", frame, Symbol(each))) for each in names}
    if len((first := w.data(parts[names[0]](), LOGICAL, FACTOR)).axes) > 1:
        raise UnsupportedError
    w.check("eq", column.size, w.as_items(first).size)
    w.bind(name, Known(Outcome({**parts, key: lambda: column}, FRAME)))
    return True


def part(
    w: Expressions, owner: Known, call: Call, is_replaced: bool = False
) -> tuple[Any, tuple[Any, ...]]:
    """The place or the value that `x$a` or `x[i, "a"]` is of, and the subscripts left."""
    op, exprs = f"{call.head}{'<-' * is_replaced}", call.args[1:]
    if isinstance(owner.value, Outcome) and owner.value.elements:
        if call.head == "$" or is_replaced or len(exprs) != 1 or exprs[0] is MISSING:
            raise UnsupportedError
        return owner.value.elements, exprs
    if isinstance(owner.value, Atomic):
        if call.head == "$" or type(owner.value) is Complex:
            raise UnsupportedError
        if has_extras(owner.value):
            if is_replaced:
                raise UnsupportedError
        elif owner.value.dim is not None:
            sizes = w.read(view(w, owner, extents, "["))
            dims = [w.whole(sizes.at(str(axis))) for axis in range(len(owner.value.dim))]
            chosen = array_cells(w, dims, array_axes(owner.value), exprs)
            if chosen.dims and owner.value.dimnames:  # whose titles would stay
                chosen = chosen._replace(axes=(UNTRACKED, UNTRACKED))
            exprs = (chosen,)
        elif MISSING in exprs:
            raise UnsupportedError
        return view(w, owner, elements, op), exprs
    if call.head == "$":
        return _named(w, owner, getattr(exprs[0], "name", exprs[0]), op), ()
    classes = getattr(owner.value, "classes", ())
    is_table = (classes[-1:] if isinstance(owner.value, Outcome) else classes) == FRAME
    is_cell = call.head == "[" and is_table
    if len(exprs) != 1 + is_cell or (call.head == "[" and not is_cell):
        raise UnsupportedError
    if is_cell and not is_replaced and (names := chosen_columns(w, owner, exprs[1])):
        rows = _rows(w, owner, exprs[0])
        parts = {name: partial(_named, w, rows, name, "[[") for name in names}
        return rows if exprs[1] is MISSING else Known(Outcome(parts, FRAME)), ()
    if not is_cell and (counted := fixed_element(w, owner, exprs[0])) is not None:
        return w.member(owner, counted, op), ()
    effects, index = w.shared.effects, w.value(exprs[-1])
    if (key := literal_key(w, index)) is not None and w.shared.effects == effects:
        return _named(w, owner, key, op), exprs[:-1] * (exprs[0] is not MISSING)
    if is_replaced:
        raise UnsupportedError
    return list_element(w, owner, index, op), exprs[:-1] * (exprs[0] is not MISSING)
