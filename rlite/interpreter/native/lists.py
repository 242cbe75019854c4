"""The evaluator's long lists of like elements, which machine code holds as a few vectors.

Each vector is a view: it is worked out when a program starts, and put back by `restored`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rlite.interpreter.native import boxes
from rlite.interpreter.native.conversion import ComplexPart, identity, record_shape, vector_form
from rlite.interpreter.native.layout import RestartError
from rlite.interpreter.native.operands import (
    DOUBLE,
    FRAME,
    INTEGER,
    LIST,
    LOGICAL,
    NO_NAMES,
    TEXT,
    Items,
    Known,
    Operand,
    Record,
    Scalar,
    Tag,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.places import Counted, LongView, Place
from rlite.interpreter.native.selections import Selection, cells, one_position, only, settled
from rlite.interpreter.strictness import member_key, syntax_of
from rlite.runtime.build import SCALAR_CLASSES, boxed, doubles, simplest
from rlite.runtime.code import MISSING, Call, Function, Symbol
from rlite.runtime.combine import combine
from rlite.runtime.environment import UNBOUND
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Atomic, Double, Integer, Logical, RList, Value, length

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions

_NUMBERS = {Logical, Integer, Double}
_MOST_FUNCTIONS = 12  # each gets a branch of its own


def _items(x: RList, key: str | None) -> list[Any]:
    """A program that gives a key has `_first_record` among what it checks first."""
    if key is None or not x.data:
        return x.data
    place = x.data[0].position(key)
    return [item.data[place] for item in x.data]


class Joined(LongView):
    """The elements of all the vectors in a list, or with `key` of all those in its records."""

    def __init__(self, key: str | None, is_mixed: bool = False) -> None:
        """If it `is_mixed`, numbers of several types are taken, and `Types` tells them apart."""
        self.key, self.is_mixed = key, is_mixed

    def __call__(self, x: RList) -> Any:
        items = _items(x, self.key)
        kinds = _kinds(items)
        is_fit = len(kinds) == 1 or (self.is_mixed and kinds <= _NUMBERS)
        if not is_fit or kinds.isdisjoint(SCALAR_CLASSES.values()):
            return UNBOUND
        keys = {key for item in items for key in getattr(item, "attrs", None) or ()}
        return combine(items) if keys <= {"dim"} else UNBOUND

    def restored(self, x: RList, joined: Value) -> RList:
        old, whole = _items(x, self.key), boxed(joined)
        ends = np.cumsum([*map(length, old)]).tolist()
        if len(whole) == len(old) and all(type(item) in SCALAR_CLASSES for item in old):
            new = whole.elements()
        else:
            new = [
                simplest(whole.plain(whole.data[start:end].copy(), getattr(item, "attrs", None)))
                for item, start, end in zip(old, [0, *ends], ends, strict=False)
            ]
        if self.key is not None:
            place, records = x.data[0].position(self.key), x.data
            new = [
                RList([*record.data[:place], item, *record.data[place + 1 :]], record.attrs)
                for record, item in zip(records, new, strict=True)
            ]
        return RList(new, x.attrs)


class Extents(LongView):
    """Where those vectors start, and then the end. For matrices, also the rows of each."""

    def __init__(self, key: str | None, rank: int) -> None:
        """All must have that `rank`. It is 0 for scalars, and then there is nothing to give."""
        self.key, self.rank = key, rank

    def __call__(self, x: RList) -> Any:
        items = _items(x, self.key)
        if _rank(items) not in (self.rank, 0 if self.rank == 1 else self.rank):
            return UNBOUND
        if not self.rank:
            return Integer(np.empty(0, np.int32))
        rows = [item.dim[0] for item in items] if self.rank == 2 else []
        return Double(np.append(np.cumsum([0.0, *map(length, items)]), rows))


class Types(LongView):
    """The code of each vector's tag."""

    def __init__(self, key: str | None) -> None:
        self.key = key

    def __call__(self, x: RList) -> Any:
        forms = [*map(vector_form, _items(x, self.key))]
        return doubles([form.tag.least if form else 0 for form in forms])


def _kinds(items: list[Any]) -> set[Any]:
    return {SCALAR_CLASSES.get(k) or getattr(k, "plain", None) for k in set(map(type, items))}


def _rank(items: list[Any]) -> int | None:
    if set(map(type, items)) <= SCALAR_CLASSES.keys():
        return 0
    ranks = {len(item.dim or "1") if isinstance(item, Atomic) else 1 for item in items}
    if ranks == {1} and not any(getattr(item, "attrs", None) for item in items):
        return int(any(length(item) != 1 for item in items))
    return 2 if ranks == {2} and all(map(len, items)) else None


def _first_record(x: RList) -> Any:
    """The first element, if all are lists with its names and class."""
    if not x.data or set(map(type, x.data)) != {RList} or record_shape(x.data[0]) is None:
        return UNBOUND
    # Lists made by one call share their attributes' values.
    kinds = {tuple(map(id, (item.attrs or {}).values())): item for item in x.data}
    return x.data[0] if len(set(map(identity, kinds.values()))) == 1 else UNBOUND


def extents(x: Atomic) -> Value:
    return x.attr("dim")


def overlap(changed: Place, other: Place) -> bool:
    """Whether two parts or views of one value may hold the same element."""
    if changed == other or changed.route == other.route == "member":
        return False
    if type(changed.name) in (Joined, ComplexPart) and type(other.name) is type(changed.name):
        return getattr(changed.name, "key", "") is None or getattr(other.name, "key", "") is None
    is_of_shape = isinstance(other.name, (Extents, Types)) or other.name in (_first_record, extents)
    return other.name is not len and not (changed.route == "view" and is_of_shape)


class _Element(NamedTuple):
    """One vector in a list: where all are held, and which of their elements are its own."""

    place: Place
    start: str
    size: str | None  # None for a scalar
    dims: tuple[str, str] | None
    tag: Tag | None  # if it is not that of them all

    def of(self, w: Expressions, joined: Items) -> Operand:
        joined = joined._replace(tag=self.tag or joined.tag)
        if self.size is None:
            return Scalar(joined.at(self.start), joined.tag)
        axes = (None, None) if self.dims else NO_NAMES

        def at(position: str) -> str:
            return joined.at(w.count_by("add", self.start, position))

        return Items(self.size, at, joined.tag, axes, self.dims, is_checked=True)


def _view(w: Expressions, owner: Known, function: Any) -> Place:
    w.shared.converted = max(w.shared.converted, len(owner.value) * (function is not len))
    return w.member(owner, function, "[[", "view")


def _count(w: Expressions, owner: Known) -> str:
    if type(owner.value) is not RList or owner.value.classes not in ((), FRAME):
        raise UnsupportedError
    w.require_no_method("as.list", owner.value.classes, but_ours=True)
    return w.whole(w.read(_view(w, owner, len)).number)


def _shape(w: Expressions, owner: Known) -> Record | None:
    """That of the elements, if they are lists."""
    if not owner.value.data or type(owner.value.data[0]) is not RList:
        return None
    return w.part_places(w.known(_view(w, owner, _first_record)))[0]


def _element(w: Expressions, owner: Known, key: str | None, position: str) -> _Element:
    if (rank := _rank(_items(owner.value, key))) is None:
        raise UnsupportedError
    tag = None
    if len(_kinds(_items(owner.value, key))) > 1:
        code = w.whole(w.read(_view(w, owner, Types(key))).at(position))
        tag = Tag(LOGICAL.least, DOUBLE.most, frozenset((code,))) | LOGICAL
    place = _view(w, owner, Joined(key, tag is not None))
    starts = w.read(_view(w, owner, Extents(key, rank)))
    if not rank:
        return _Element(place, position, None, None, tag)
    w.shared.converted += sum(map(length, _items(owner.value, key))) // 10
    start, end = (w.whole(starts.at(w.count_by("add", position, step))) for step in "01")
    size = w.count_by("sub", end, start)
    if rank == 1:
        return _Element(place, start, size, None, tag)
    after = w.count_by("add", _count(w, owner), "1")
    rows = w.whole(starts.at(w.count_by("add", after, position)))
    return _Element(place, start, size, (rows, w.count_by("udiv", size, rows)), tag)


def _at(w: Expressions, owner: Known, position: str) -> Any:
    facts = w.shared.facts
    if owner.place not in facts.read_lists:
        facts.read_lists.add(owner.place)
        if owner.place in w.shared.kept:
            raise RestartError

    def vector(key: str | None) -> Operand:
        found = _element(w, owner, key, position)
        return found.of(w, w.narrowed(w.read(found.place), LOGICAL, TEXT))

    if (shape := _shape(w, owner)) is None:
        return vector(None)
    return Known(shape._replace(fields=tuple(map(vector, shape.fields))))


def fixed_element(w: Expressions, owner: Known, index: Any) -> Counted | None:
    """For a subscript such as `i - 1` of the evaluator's list, where the loop leaves `i` alone."""
    more = 0
    if syntax_of(index) in ("+", "-") and len(index.args) == 2 and index.args[1] in range(100):
        index, more = index.args[0], int(index.args[1]) * (1 if index.head == "+" else -1)
    is_plain = type(owner.value) is RList and not owner.value.classes
    if not is_plain or type(index) is not Symbol or w.scope is not w.outermost:
        return None
    name = index.name
    if name in w.outermost.assigned or name in w.shared.facts.outer_names or name[0] == "*":
        return None
    is_number = type(w.shared.finder[Place(None, name)].value) in (int, float)
    return Counted(name, more) if is_number else None


def _position(w: Expressions, owner: Known, index: Any) -> str:
    size, x = _count(w, owner), w.as_scalar(w.data(index, INTEGER))
    return one_position(w, x, size, identity(owner.value)[0]).at("0")


def is_of_few_functions(x: Any) -> bool:
    is_short = type(x) is RList and not x.classes and 0 < len(x) <= _MOST_FUNCTIONS
    return is_short and all(isinstance(each, Function) for each in x.data)


def with_function(w: Expressions, owner: Known, index: Any, use: Callable[[Any], Any]) -> Any:
    """What `use` makes of `owner[[index]]`, for a list that `is_of_few_functions`."""
    position, places = _position(w, owner, index), range(len(owner.value))
    w.check("slt", position, str(len(places)))
    uses = [partial(use, call_of("[[", owner, place + 1)) for place in places]
    return w.choice(*[(w.holds("eq", position, str(place)), uses[place]) for place in places])


def list_element(w: Expressions, owner: Known, index: Any, op: str) -> Any:
    """`owner[[index]]`, or the same column of a data frame by `[`."""
    if isinstance(record := owner.value, Record) and not record.is_complex and record.fields:
        position = w.position(w.scalar(index), str(len(record.fields)))
        tests = [w.holds("eq", position, str(place)) for place in range(len(record.fields))]
        return w.choice(
            *[(t, lambda x=x: w.value(x)) for t, x in zip(tests, record.fields, strict=True)]
        )
    position = _position(w, owner, index)
    w.require_no_method(op, owner.value.classes, but_ours=True)
    return _at(w, owner, position)


def stepper(w: Expressions, x: Any) -> tuple[Callable[[str], Any], str]:
    """What a loop over a vector or a list gets at each position, and their number."""
    if isinstance(x, Known):
        return lambda position: _at(w, x, position), _count(w, x)
    if boxes.is_list(x):
        items = w.checked(w.as_items(w.data(x, LIST, LIST)))
        return partial(boxes.element, w, items), items.size
    items = w.checked(w.as_items(w.data(x)))
    return lambda position: Scalar(items.at(position), items.tag), items.size


def _writer(w: Expressions, element: _Element, exprs: Any, value: Any) -> Callable[[], None]:
    """Makes all the checks for changing an element, or with subscripts part of one."""
    if element.tag is not None:
        raise UnsupportedError
    variable = w.written(element.place)
    store = w.store_of(variable)
    joined = w.narrowed(w.contents(store), LOGICAL, TEXT)
    old, new = w.as_items(element.of(w, joined)), w.lasting(w.data(value, LOGICAL))
    if exprs:
        w.check("eq", w.code(w.common(old.tag, new.tag)), w.code(old.tag))
        chosen = settled(w, cells(w, old, exprs))
    else:  # it must stay like the others
        if new.axes != old.axes:
            raise UnsupportedError
        like = w.as_items(new)
        ours, theirs = ([w.code(x.tag), x.size, *(x.dims or ())] for x in (old, like))
        for pair in zip(ours, theirs, strict=True):
            w.check("eq", *pair)
        chosen = only("0") if element.size is None else Selection(old.size, lambda at: at)
    item = w.recycled(new if chosen.size else w.as_scalar(new), chosen.size or "1")

    def write() -> None:
        with w.positions(chosen.size or "1") as at:
            w.write_item(store, w.count_by("add", element.start, chosen.at(at)), item(at))
        w.note_change(variable)

    return write


def _is_frame(w: Expressions, name: Symbol) -> bool:
    x = w.read(w.resolve(name.name), is_lasting=False)
    return isinstance(x, Known) and is_frame(x.value)


def _taken_apart(w: Expressions, target: Call) -> tuple[Any, str | None, tuple[Any, ...]]:
    """What is left of `inner$key[...]`, the key and the subscripts. `d[i, j]` is `d[[j]][i]`."""
    exprs: tuple[Any, ...] = ()
    inner: Any = target
    if syntax_of(inner) == "[" and not inner.names and len(inner.args) > 1:
        inner, exprs = inner.args[0], inner.args[1:]
    is_cell = len(exprs) == 2 and type(inner) is Symbol and isinstance(exprs[1], Call | Symbol)
    if is_cell and _is_frame(w, inner):
        return call_of("[[", inner, exprs[1]), None, exprs[:1]
    key = member_key(inner)
    return inner if key is None else inner.args[0], key, exprs


def assign_in_list(w: Expressions, target: Call, value: Any) -> bool:
    """`x[[i]]$key[...] <- value`, or that without the key or the subscripts; False for others."""
    inner, key, exprs = _taken_apart(w, target)
    if syntax_of(inner) != "[[" or len(inner.args) != 2 or inner.names or member_key(inner):
        return False
    name, index = inner.args
    if type(name) is not Symbol or index is MISSING or not isinstance(index, (Call, Symbol)):
        return False
    owner = w.read(w.resolve(name.name), is_lasting=False)
    if not isinstance(owner, Known) or type(owner.value) is not RList:
        return False
    if fixed_element(w, owner, index) is not None:
        return False
    for op in ("[<-", "[[<-"):
        w.require_no_method(op, owner.value.classes, but_ours=True)
    if inner is target and owner.place not in w.shared.facts.read_lists:
        return False  # `keep_element` can add elements, and take any
    for op in ("[<-", "[[<-", "$<-"):
        w.shared.require_unbound(op)
    with w.shared.without_effects():  # R evaluates it twice
        position = _position(w, owner, index)
    shape, new = _shape(w, owner), {key: w.as_record(value)}
    if shape is not None and inner is target:
        record = getattr(new[key], "value", None)
        if not isinstance(record, Record) or record._replace(fields=shape.fields) != shape:
            raise UnsupportedError
        new = dict(zip(shape.fields, record.fields, strict=True))
    elif key not in (shape.fields if shape else (None,)):
        raise UnsupportedError
    for write in [_writer(w, _element(w, owner, k, position), exprs, x) for k, x in new.items()]:
        write()
    return True
