"""Machine code that takes parts of vectors, matrices and lists, and replaces them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rlite.interpreter.native import boxed_parts
from rlite.interpreter.native.boxes import is_list
from rlite.interpreter.native.containers import chosen_columns, part, set_column, without_extras
from rlite.interpreter.native.dictionaries import Entry, is_dictionary
from rlite.interpreter.native.journals import note_old_items
from rlite.interpreter.native.keeping import keep_element
from rlite.interpreter.native.layout import LONGEST, RestartError
from rlite.interpreter.native.lists import assign_in_list, fixed_element
from rlite.interpreter.native.operands import (
    DOUBLE,
    FRAME,
    INTEGER,
    LENGTH,
    LIST,
    LOGICAL,
    NO_NAMES,
    NULL,
    ROOM,
    TAG,
    TEXT,
    Items,
    Known,
    Labelled,
    Operand,
    Record,
    Scalar,
    Store,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.operations import NA
from rlite.interpreter.native.places import Place
from rlite.interpreter.native.selections import (
    Selection,
    cells,
    is_negated,
    only,
    settled,
)
from rlite.interpreter.strictness import member_key, syntax_of
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.values import Atomic, RList

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions


_IN_PLACE = (LOGICAL, INTEGER, DOUBLE)  # the types of vector that can be changed where they lie


def _binding(w: Expressions, expr: Any) -> Any:
    """What `read` takes: a variable itself, if that is what an expression names."""
    if type(expr := w.as_variable(expr)) is Symbol:
        return w.resolve(expr.name)
    if syntax_of(expr) != "$":
        return w.value(expr)
    if isinstance(owner := w.value(expr.args[0]), Known):
        return part(w, owner, expr)[0]
    return w.value(call_of("$", owner, expr.args[1]))


def measured(w: Expressions, expr: Any) -> Any:
    """A value of which only the type or the extents are wanted."""
    return w.read(_binding(w, expr), is_lasting=False)


def _may_be_one(index: Any) -> bool:
    return index is not MISSING and not isinstance(index, Selection) and not is_negated(index)


def _element_or_na(w: Expressions, x: Items, index: Scalar) -> Scalar:
    position = w.count_by("sub", w.whole(w.narrowed(index, INTEGER, DOUBLE).number), "1")
    cell, end = w.cell("double", NA), w.label()
    with w.when(w.holds("ult", position, x.size)):
        w.store("double", x.at(position), cell)
        w.jump(end)
    w.check("sge", position, "0")
    w.start(end)
    return Scalar(w.load("double", cell), x.tag)


def _is_keyed(x: Any, call: Call) -> bool:
    """Whether a call is `x[[key]]`, for an environment and a key that is worked out."""
    is_varying = len(call.args) == 2 and isinstance(call.args[1], (Call, Symbol)) and not call.names
    return is_varying and syntax_of(call) == "[[" and is_dictionary(getattr(x, "value", None))


def subset(w: Expressions, call: Call) -> Any:
    """The vector is copied first only if a subscript turns out to assign to outer variables."""
    if type(variable := w.as_variable(call)) is Symbol:
        return w.unchecked(variable)
    binding, facts = _binding(w, call.args[0]), w.shared.facts
    assignments, is_lasting = w.shared.assignments, call in facts.assigning
    result = _subset(w, call, binding, is_lasting)
    if w.shared.assignments != assignments and facts.outer_names and not is_lasting:
        facts.assigning.add(call)
        raise RestartError
    return result


def _subset(w: Expressions, call: Call, binding: Any, is_lasting: bool) -> Any:
    op, exprs = str(call.head), call.args[1:]
    keeps_dims = op == "[" and call.names == (None, None, None, "drop") and exprs[-1] is False
    exprs = exprs[:-1] if keeps_dims else exprs
    x = w.read(binding, is_lasting)
    if type(table := getattr(x, "value", None)) is Labelled:
        x = table.items
        if op != "$" and len(exprs) == 1 and _may_be_one(exprs[0]):
            exprs = (w.index(exprs[0]),)
            x = table.named if isinstance(exprs[0], Scalar) else x
    if is_list(x) and op != "[" and not call.names:
        return boxed_parts.taken(w, x, call)
    if op == "$" and isinstance(x, Scalar) and w.shared.facts.boxes:  # a list that is yet to come
        w.require(w.is_within(x.tag, NULL))
        return x
    if call.names if isinstance(x, Known) else op == "$" or (call.names and not keeps_dims):
        raise UnsupportedError
    if _is_keyed(x, call):
        return Entry(w, x, exprs[0]).value()
    if isinstance(x, Known):
        binding, exprs = part(w, x, call)
        if not exprs:
            return w.read(binding)
        is_column = not isinstance(x.value, Atomic)
        if isinstance(x := w.read(binding, is_lasting), Known) or (is_column and len(x.axes) > 1):
            raise UnsupportedError
    whole = w.checked(w.as_items(w.data(x, NULL, LIST)))
    if op == "[" and whole.axes == NO_NAMES and len(exprs) == 1 and _may_be_one(exprs[0]):
        exprs = (w.index(exprs[0]),)
        if isinstance(exprs[0], Scalar):
            return _element_or_na(w, whole, exprs[0])
    chosen = cells(w, whole, exprs, keeps_dims)
    if chosen.size is None:
        return Scalar(whole.at(chosen.at("0")), whole.tag, chosen.axes if op == "[" else NO_NAMES)
    taken = Items(chosen.size, lambda at: whole.at(chosen.at(at)), whole.tag, *chosen[2:])
    if op == "[[":
        return w.as_scalar(taken)
    return w.copied(taken) if w.is_changing(binding) else taken


def _target(w: Expressions, call: Any, is_outer: bool) -> tuple[Any, tuple[Any, ...]]:
    """The variable that an assignment changes, and the subscripts; with none, it is replaced."""
    op = syntax_of(call)
    inner: Any = call.args[0] if call.args else None
    if op not in ("[", "[[", "$") or call.names or Symbol(f"{op}<-").shadowed:
        raise UnsupportedError
    if not is_outer and (owner := w.fields_of(inner.args[0]) if member_key(inner) else None):
        inner = w.as_variable(inner) if owner.scope is w.scope else None
    if type(inner) is Symbol:
        binding = w.outer_variable(inner.name) if is_outer else w.resolve(inner.name)
    elif syntax_of(inner) in ("$", "[[") and not is_outer:
        binding, left = _target(w, inner, is_outer)
        if left:
            raise UnsupportedError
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
    return only(position)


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
    x: Any = measured(w, owner) if is_varying else None
    return type(getattr(x, "value", None)) is RList and fixed_element(w, x, index) is None


def _keyed_target(w: Expressions, target: Call, is_outer: bool) -> Known | None:
    """The environment, if a target is `x[[key]]` of one."""
    if target.head != "[[" or type(name := target.args[0]) is not Symbol:
        return None
    home = w.outer_home(name.name) if is_outer else w.home(name.name, w.scope)
    is_place = isinstance(home, Place)
    x: Any = w.shared.finder[home] if is_place else home.variables.get(name.name)
    if not _is_keyed(x, target):
        return None
    w.shared.require_unbound("[[<-")
    return w.known(w.shared.first_route(home)) if is_place else x


def replace(w: Expressions, target: Call, value: Any, is_outer: bool) -> None:
    """`target <- value`. Nothing changes until all checks have passed."""
    if isinstance(value, Items):
        value = w.copied(value)
    root = boxed_parts.root_of(target)
    if w.shared.facts.boxes and type(root) is Symbol and is_list(x := measured(w, root)):
        if (left := boxed_parts.as_handle(w, x, target, value, is_outer)) is None:
            return None
        target, value = left
    if (table := _keyed_target(w, target, is_outer)) is not None:
        return Entry(w, table, target.args[1]).assign(value)
    ways = () if is_outer else (_set_row, assign_in_list, set_column)
    if any(way(w, target, value) for way in ways):
        return None
    if _is_list_element(w, target) and not is_outer:
        return keep_element(w, w.value(target.args[0]), target.args[1], value)
    store, exprs = _target(w, target, is_outer)
    if not exprs:
        return w.assign_place(store, value)
    if not is_outer:
        w.scope.left_out.pop(getattr(target.args[0], "name", ""), None)
    owner = w.fields_of(target.args[0].args[0]) if member_key(target.args[0]) else None
    if is_column := owner is not None and owner.shape.classes == FRAME:
        w.require_no_method(f"{target.args[0].head}<-", FRAME, but_ours=True)
    may_grow = not is_column and not w.is_column(store)
    _item_writer(w, store, exprs, value, target.head == "[[", may_grow)()


def _item_writer(
    w: Expressions, store: Any, exprs: Any, value: Any, is_single: bool, may_grow: bool
) -> Callable[[], None]:
    """Makes all the checks, and unless the vector `may_grow` changes nothing yet."""
    variable = w.written(store) if isinstance(store, Place) else None
    if variable is not None:
        form = variable.form
        if not form.is_vector or not (variable.is_copied or form.tag in _IN_PLACE):
            w.require_copy(store, is_vector=True)
    store = store if variable is None else w.store_of(variable)
    if not isinstance(store, Store) or not store.form.is_vector:
        raise UnsupportedError
    is_own = variable is None or variable.is_copied
    is_noted = variable is not None and w.scope is not w.outermost
    most = LIST if store.form.is_list else TEXT
    x = w.narrowed(w.contents(store), LOGICAL if store.form.is_list else NULL, most)
    new: Operand = w.data(without_extras(value), LOGICAL, most if is_own else min(x.tag, DOUBLE))
    tag = w.common(x.tag, new.tag)
    if len(exprs) == 1 and _may_be_one(exprs[0]) and not x.dims:
        exprs = (w.index(exprs[0]),)
    may_grow = may_grow and x.axes == NO_NAMES
    if len(exprs) == 1 and isinstance(exprs[0], Scalar) and may_grow:
        new = w.as_scalar(new)
        chosen = _extended(w, store, x, exprs[0], is_own)
    else:
        w.narrowed(x, LOGICAL, most)
        chosen = settled(w, cells(w, x, exprs))
    if chosen.size is None or is_single:
        w.check("eq", chosen.size or "1", "1")
        new = w.as_scalar(new)
    item = w.recycled(new, chosen.size or "1")

    def write() -> None:
        if is_noted and variable is not None:
            note_old_items(w, variable, x, chosen)
        if chosen.size is None:
            w.write_item(store, chosen.at("0"), item("0"))
        else:
            with w.positions(chosen.size) as at:
                w.write_item(store, chosen.at(at), item(at))
        if is_own:
            w.set_field(store, TAG, w.code(tag))
        if variable is not None:
            w.note_change(variable)

    return write


def _set_row(w: Expressions, target: Call, value: Any) -> bool:
    """`d[i, ] <- value`, for the loop's own data frame and all or some columns; else False."""
    if syntax_of(target) != "[" or len(target.args) != 3 or target.names:
        return False
    name, row, columns = target.args
    if type(name) is not Symbol or row is MISSING or w.scope is not w.outermost:
        return False
    if not (names := chosen_columns(w, measured(w, name), columns)):
        return False
    if isinstance(record := getattr(value, "value", None), Record) and not record.is_complex:
        items = [w.as_scalar(w.data(field, LOGICAL)) for field in record.fields]
    else:
        cells = w.as_items(w.data(without_extras(value), LOGICAL))
        w.check("eq", cells.size, str(len(names)))
        items = [Scalar(cells.at(str(k)), cells.tag) for k in range(len(names)) if not cells.dims]
    if len(items) != len(names):
        raise UnsupportedError
    row = w.scalar(row)
    targets = [_target(w, call_of("[", name, row, each), False) for each in names]
    pairs = zip(targets, items, strict=True)
    for write in [_item_writer(w, *each, item, False, False) for each, item in pairs]:
        write()
    return True
