"""Machine code that takes parts of vectors, matrices and lists, and replaces them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.interpreter.native import routines
from rlite.interpreter.native.containers import literal_key, part
from rlite.interpreter.native.emitter import literal
from rlite.interpreter.native.keeping import keep_element
from rlite.interpreter.native.layout import LONGEST
from rlite.interpreter.native.operands import (
    CHANGED,
    DOUBLE,
    FACTOR,
    INTEGER,
    LENGTH,
    LOGICAL,
    NO_NAMES,
    NULL,
    ROOM,
    TAG,
    TEXT,
    UNTRACKED,
    Axes,
    Form,
    Items,
    Known,
    Names,
    Operand,
    Scalar,
    Store,
    UnsupportedError,
)
from rlite.interpreter.native.operations import NA, count
from rlite.interpreter.native.places import Place
from rlite.interpreter.strictness import syntax_of
from rlite.runtime.values import MISSING, Call, RList, Symbol

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions

_LONGEST_JOURNAL = 2**23


class Selection(NamedTuple):
    """Zero-based positions. With no `size` there is one, and its dimension is dropped."""

    size: str | None
    at: Callable[[str], str]
    axes: Axes
    dims: tuple[str, str] | None = None
    is_checked: bool = True


def _place_of(w: Expressions, text: Scalar, names: tuple[str, ...]) -> str:
    """The one-based position of a string among some names, or 0."""
    found = literal(0)
    for place, name in reversed(list(enumerate(names, start=1))):
        if name:
            is_it = w.test("oeq", text.number, w.constant(name).number)
            found = w.select(is_it, "double", literal(place), found)
    return found


def _one(w: Expressions, x: Scalar, extent: str, names: Names) -> Selection:
    key = literal_key(w, x)
    if isinstance(key, str):
        if not key or key not in (names or ()):
            raise UnsupportedError
        x = w.constant(key := (names or ()).index(key) + 1)
    elif names and x.tag.most == TEXT.most:
        number = w.select(w.is_within(x.tag, TEXT), "double", _place_of(w, x, names), x.number)
        w.require(w.negated(w.is_within(x.tag, LOGICAL)))
        x = Scalar(number, DOUBLE)
    position = w.position(x, extent)
    picked = names and (UNTRACKED if key is None else names[key - 1 : key])
    return Selection(None, lambda _: position, (picked,))


def _is_negated(expr: Any) -> bool:
    """Whether a subscript is written as one that leaves positions out: `-i`, or `c(-i, -j)`."""
    if syntax_of(expr) == "-":
        return len(expr.args) == 1
    return isinstance(expr, Call) and expr.head in ("c", "(") and any(map(_is_negated, expr.args))


def _selection(
    w: Expressions, expr: Any, extent: str, names: Names, may_name_cells: bool = False
) -> Selection:
    if expr is MISSING:
        return Selection(extent, lambda at: at, (names,))
    x, axes = w.data(expr, LOGICAL), (names and UNTRACKED,)
    is_negative = _is_negated(expr)
    if isinstance(x, Scalar) and not is_negative:
        return _one(w, x, extent, names)
    if isinstance(x, Scalar):
        gap = w.position(w.unary("-", x), extent)

        def skipping(at: str) -> str:
            return w.count_by("add", at, w.flag(w.holds("sge", at, gap)))

        return Selection(w.count_by("sub", extent, "1"), skipping, axes)
    # Numbers in a matrix of two columns would name cells.
    index = w.narrowed(x, LOGICAL, LOGICAL if may_name_cells and x.dims else DOUBLE)
    if index.tag.least >= INTEGER.least and not is_negative:
        return Selection(
            index.size,
            lambda at: w.position(Scalar(index.at(at), DOUBLE), extent),
            axes,
            None,
            False,
        )
    w.reserve(places := w.new_store(Form(True)), w.count_by("smax", extent, index.size))
    is_logical = w.flag(w.is_within(index.tag, LOGICAL))
    out = w.array(w.held(places, extent, INTEGER), "ints")
    size = w.routine(routines.select, "i64", w.array(index), count(is_logical), out)
    w.check("sge", size, "0")
    return Selection(size, lambda at: w.load("i64", w.item_address(places, at, "i64")), axes)


def _cells(w: Expressions, x: Items, exprs: Sequence[Any], keeps_dims: bool = False) -> Selection:
    """What one subscript selects, or two of a matrix."""
    if len(exprs) == 1 and exprs[0] is not MISSING:
        return _selection(w, exprs[0], x.size, None if x.dims else x.axes[0], bool(x.dims))
    if len(exprs) != 2 or x.dims is None:
        raise UnsupportedError
    rows, columns = (_selection(w, *each) for each in zip(exprs, x.dims, x.axes, strict=True))
    if keeps_dims:
        rows, columns = (each._replace(size=each.size or "1") for each in (rows, columns))
    height, is_checked = x.dims[0], rows.is_checked and columns.is_checked

    def cell(row: str, column: str) -> str:
        return w.count_by("add", rows.at(row), w.count_by("mul", columns.at(column), height))

    if rows.size is None and columns.size is None:
        named = [part.axes for part in (rows, columns) if part.axes != NO_NAMES]
        position = cell("0", "0")
        return Selection(None, lambda _: position, named[0] if len(named) == 1 else NO_NAMES)
    if rows.size is None or columns.size is None:
        kept, dropped = (columns, rows) if rows.size is None else (rows, columns)
        if dropped.axes != NO_NAMES:
            w.check("ne", kept.size or "", "1")
        return kept._replace(at=lambda at: cell(at, at))
    dims = rows.size, columns.size
    for size in dims:
        w.check("sgt", size, "0" if keeps_dims else "1")
    return Selection(
        w.count_by("mul", *dims),
        lambda at: cell(w.count_by("urem", at, dims[0]), w.count_by("udiv", at, dims[0])),
        (*rows.axes, *columns.axes),
        dims,
        is_checked,
    )


def _has_call(expr: Any) -> bool:
    """Whether evaluating may run a function, which could assign to any variable."""
    is_call = isinstance(expr, Call)
    return is_call and (not syntax_of(expr) or any(map(_has_call, expr.args)))


def _binding(w: Expressions, expr: Any) -> Any:
    """What `read` takes: a variable itself, if that is what an expression names."""
    if type(expr) is Symbol:
        return w.resolve(expr.name)
    if syntax_of(expr) == "$" and isinstance(owner := w.value(expr.args[0]), Known):
        return part(w, owner, expr)[0]
    return w.value(expr)


def measured(w: Expressions, expr: Any) -> Any:
    """A value of which only the extents are wanted."""
    return w.read(_binding(w, expr), is_lasting=False)


def subset(w: Expressions, call: Call) -> Any:
    op, exprs = str(call.head), call.args[1:]
    keeps_dims = op == "[" and call.names == (None, None, None, "drop") and exprs[-1] is False
    exprs = exprs[:-1] if keeps_dims else exprs
    is_lasting = any(map(_has_call, exprs))
    x = w.read(binding := _binding(w, call.args[0]), is_lasting)
    if call.names if isinstance(x, Known) else op == "$" or (call.names and not keeps_dims):
        raise UnsupportedError
    if isinstance(x, Known):
        binding, exprs = part(w, x, call)
        if not exprs:
            return w.read(binding)
        if isinstance(x := w.read(binding, is_lasting), Known) or len(x.axes) > 1:
            raise UnsupportedError
    whole = w.checked(w.as_items(w.narrowed(x, NULL, FACTOR)))
    chosen = _cells(w, whole, exprs, keeps_dims)
    if chosen.size is None:
        return Scalar(whole.at(chosen.at("0")), whole.tag, chosen.axes if op == "[" else NO_NAMES)
    taken = Items(chosen.size, lambda at: whole.at(chosen.at(at)), whole.tag, *chosen[2:])
    if op == "[[":
        return w.as_scalar(taken)
    is_changing = isinstance(binding, Place) and binding.name in w.shared.facts.outer_names
    return w.copied(taken) if is_changing else taken


def _target(w: Expressions, call: Any, is_outer: bool) -> tuple[Any, tuple[Any, ...]]:
    """The variable that an assignment changes, and the subscripts; with none, it is replaced."""
    op, inner = syntax_of(call), call.args[0] if call.args else None
    if op not in ("[", "[[", "$") or call.names or Symbol(f"{op}<-").shadowed:
        raise UnsupportedError
    if type(inner) is Symbol:
        binding = w.outer_variable(inner.name) if is_outer else w.resolve(inner.name)
    elif syntax_of(inner) == "$" and not is_outer:
        binding, _ = _target(w, inner, is_outer)
        _binding(w, inner)  # which must have no method either
    else:
        raise UnsupportedError
    if isinstance(owner := w.read(binding, is_lasting=False), Known) and not is_outer:
        return part(w, owner, call, is_replaced=True)
    if op == "$" or len(call.args) < 2:
        raise UnsupportedError
    return binding, call.args[1:]


def _extended(w: Expressions, store: Store, x: Items, index: Scalar, is_own: bool) -> Selection:
    """The position for one element, which may be past the end."""
    position = w.position(index, str(LONGEST) if is_own else w.field(store, ROOM))
    with w.when(w.holds("sge", position, x.size)):
        gap, longer = w.count_by("sub", position, x.size), w.count_by("add", position, "1")
        if is_own:
            w.reserve(store, longer, x.size)
        w.write_items(store, Items(gap, lambda _: NA, x.tag), x.size)
        w.set_field(store, LENGTH, longer)
    return Selection(None, lambda _: position, NO_NAMES)


def _note_old_items(w: Expressions, journal: Store, x: Items, chosen: Selection) -> None:
    w.check("slt", w.field(journal, LENGTH), str(_LONGEST_JOURNAL))
    with w.positions(chosen.size or "1") as at:
        position = chosen.at(at)
        pair = w.integer(position), Scalar(x.at(position), DOUBLE)
        w.append(journal, *map(w.as_items, pair))


def _is_list_element(w: Expressions, target: Call) -> bool:
    """Whether a target is `x[[i]]` for a list, and a subscript that is not a constant."""
    if (
        syntax_of(target) != "[["
        or len(target.args) != 2
        or target.names
        or Symbol("[[<-").shadowed
    ):
        return False
    owner, index = target.args
    is_varying = type(owner) is Symbol and isinstance(index, (Call, Symbol))
    return is_varying and type(getattr(measured(w, owner), "value", None)) is RList


def replace(w: Expressions, target: Call, value: Any, is_outer: bool) -> None:
    """`target <- value`. Nothing changes until all checks have passed."""
    if isinstance(value, Items):
        value = w.copied(value)
    if _is_list_element(w, target) and not is_outer:
        return keep_element(w, w.value(target.args[0]), target.args[1], value)
    store, exprs = _target(w, target, is_outer)
    if not exprs:
        return w.assign_place(store, value)
    if not is_outer:
        w.scope.left_out.pop(getattr(target.args[0], "name", ""), None)
    variable = w.written(store) if isinstance(store, Place) else None
    store = store if variable is None else w.store_of(variable)
    if not isinstance(store, Store) or not store.form.is_vector:
        raise UnsupportedError
    is_own = variable is None or variable.is_copied
    is_noted = variable is not None and w.scope is not w.outermost
    if is_noted and is_own:
        raise UnsupportedError
    x = w.narrowed(w.contents(store), NULL, TEXT)
    new: Operand = w.data(value, LOGICAL, TEXT if is_own else min(x.tag, DOUBLE))
    tag = w.common(x.tag, new.tag)
    if len(exprs) == 1 and exprs[0] is not MISSING and not _is_negated(exprs[0]):
        exprs = (w.data(exprs[0], LOGICAL),)
    if len(exprs) == 1 and isinstance(exprs[0], Scalar) and x.axes == NO_NAMES and not is_noted:
        new = w.as_scalar(new)
        chosen = _extended(w, store, x, exprs[0], is_own)
    else:
        w.narrowed(x, LOGICAL, TEXT)
        chosen = _settled(w, _cells(w, x, exprs))
    if chosen.size is None or target.head == "[[":
        w.check("eq", chosen.size or "1", "1")
        new = w.as_scalar(new)
    item = w.recycled(new, chosen.size or "1")
    if is_noted and variable is not None:
        _note_old_items(w, Store(w.word(variable.journal or 0), Form(True)), x, chosen)
    if chosen.size is None:
        w.write_item(store, chosen.at("0"), item("0"))
    else:
        with w.positions(chosen.size) as at:
            w.write_item(store, chosen.at(at), item(at))
    if is_own:
        w.set_field(store, TAG, w.code(tag))
    if variable is not None:
        w.set_field(store, CHANGED, "1")


def _settled(w: Expressions, chosen: Selection) -> Selection:
    """Positions that are all in range, and that writing to the vector does not change."""
    if chosen.is_checked or chosen.size is None:
        return chosen
    places = w.spare(chosen.size)
    with w.positions(chosen.size) as at:
        w.store("i64", chosen.at(at), w.item_address(places, at, "i64"))
    return chosen._replace(at=lambda at: w.load("i64", w.item_address(places, at, "i64")))
