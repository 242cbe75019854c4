"""Lists whose length and depth change, as vectors of handles; `heap.py` describes the boxes.

The form in which an element is taken out is the widest that any has under its name, or under none.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rlite.interpreter.native.conversion import held_form
from rlite.interpreter.native.heap import CODE, HEADER, HEIGHT, SHAPE, SIZE
from rlite.interpreter.native.layout import Layout, RestartError
from rlite.interpreter.native.operands import (
    ANY_OR_LIST,
    FACTOR,
    LENGTH,
    LIST,
    LOGICAL,
    NO_NAMES,
    NULL,
    TEXT,
    UNTRACKED,
    Form,
    Items,
    Operand,
    Scalar,
    Store,
    UnsupportedError,
    form_of,
)
from rlite.interpreter.native.operations import NA
from rlite.runtime.values import RList, length

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions
    from rlite.interpreter.native.items import ItemWriter

_LARGEST_HEAP = 2**23  # numbers; past it the code gives up, which is what frees the unused boxes
_SAMPLED, _MOST_LISTS = 20, 20_000
_COST_IN_STRINGS = 10  # of handing over an element


def is_list(x: Any) -> bool:
    """Whether the code takes an operand to be a list."""
    return isinstance(x, (Scalar, Items)) and x.tag.most == LIST.most


def _heap(w: ItemWriter) -> Store:
    return Store(w.word(w.shared.heap), Form(True))


def _expect(shared: Layout, key: str | None, form: Form) -> None:
    known = shared.facts.elements.get(key)
    shared.facts.elements[key] = joined = form if known is None else known.joined(form)
    if joined != known and key in shared.unboxed:
        raise RestartError


def expected_form(shared: Layout, key: str | None) -> Form:
    """Where nothing is known of a name, the form that all others have is the best guess."""
    shared.unboxed.add(key)
    forms = set(shared.facts.elements.values())
    return shared.facts.elements.get(key) or (forms.pop() if len(forms) == 1 else Form(False))


def note_list(shared: Layout, x: RList) -> None:
    """Learn from the evaluator's list what its elements are like, and how many they are."""
    lists, count = [x], 0
    for place, each in enumerate(lists):
        for name, item in each.items()[:_SAMPLED] if place < _SAMPLED else ():
            if item is not None and (form := held_form(item)) is not None:
                is_vector = length(item) != 1 or len(form.axes) > 1 or form.is_list
                _expect(shared, name or None, form.copied(is_vector))
        count += len(each.data)
        lists += [item for item in each.data if type(item) is RList]
        if len(lists) > _MOST_LISTS:
            raise UnsupportedError
    shared.converted += _COST_IN_STRINGS * count


def box(w: Expressions, expr: Any, key: str | None = None) -> Scalar:
    """A list of this one value."""
    x = w.value(expr)
    x = x if is_list(x) else w.data(x)
    if UNTRACKED in x.axes:
        raise UnsupportedError
    if x.tag == NULL:
        return Scalar(NA, LIST)
    _expect(w.shared, key, form_of(x))
    heap, items, cell = _heap(w), w.as_items(x), w.cell("double", NA)
    items = items if items.store or isinstance(x, Scalar) else w.copied(items)  # it may box too
    with w.when(w.negated(w.is_within(x.tag, NULL))):
        w.check("slt", start := w.field(heap, LENGTH), str(_LARGEST_HEAP))
        w.require(w.negated(w.is_within(x.tag, FACTOR)))
        if items.dims:
            w.check("sgt", items.dims[0], "0")
        shape = w.shared.shapes.setdefault(x.axes, len(w.shared.shapes))
        header = w.code(x.tag), str(shape), items.size, items.dims[0] if items.dims else "0"
        w.append(heap, *[w.as_items(w.integer(each)) for each in header], items)
        w.store("double", w.integer(start).number, cell)
    return Scalar(w.load("double", cell), LIST)


def _unboxed(w: Expressions, handle: str, form: Form) -> Operand:
    heap = _heap(w)
    if UNTRACKED in form.axes:
        raise UnsupportedError
    cells = [w.cell("i64", initial) for initial in (str(NULL.least), "0", "0", "0")]
    with w.when(w.test("ord", handle, handle)):
        start = w.whole(handle)

        def header(field: int) -> str:
            return w.whole(w.read_item(heap, w.count_by("add", start, str(field))))

        shape = w.shared.shapes.setdefault(form.axes, len(w.shared.shapes))
        w.check("eq", header(SHAPE), str(shape))
        fields = header(CODE), w.count_by("add", start, str(HEADER)), header(SIZE), header(HEIGHT)
        if not form.is_vector:
            w.check("eq", fields[2], "1")
        for cell, field in zip(cells, fields, strict=True):
            w.store("i64", field, cell)
    code, first, size, height = (w.load("i64", cell) for cell in cells)
    most = LIST if form.is_list else TEXT
    least = NULL if form.axes == NO_NAMES or form.is_list else LOGICAL
    tag = ANY_OR_LIST._replace(registers=frozenset((code,)))
    if not form.is_vector:  # the heap is never empty, so NULL can read its start
        return w.narrowed(Scalar(w.read_item(heap, first), tag, form.axes), least, most)
    dims = (height, w.count_by("udiv", size, w.count_by("smax", height, "1")))

    def at(position: str) -> str:
        return w.read_item(heap, w.count_by("add", first, position))

    x = Items(size, at, tag, form.axes, dims if len(form.axes) > 1 else None, is_checked=True)
    return w.narrowed(x, least, most)


def element(w: Expressions, x: Items, position: str) -> Operand:
    """`x[[position + 1]]`, for any position in a list."""
    forms = {expected_form(w.shared, name or None) for name in x.axes[0] or (None,)}
    if len(forms) > 1:
        raise UnsupportedError
    return _unboxed(w, x.at(position), forms.pop())
