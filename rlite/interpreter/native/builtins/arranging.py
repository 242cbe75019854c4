"""Making vectors, joining, repeating, ordering and matching them."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.native import routines
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.closures import written_as
from rlite.interpreter.native.containers import column_names, view, without_extras
from rlite.interpreter.native.emitter import literal
from rlite.interpreter.native.expressions import NOTHING, Expressions
from rlite.interpreter.native.lists import extents
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    FRAME,
    INTEGER,
    LENGTH,
    LIST,
    LOGICAL,
    NO_NAMES,
    NULL,
    TEXT,
    UNTRACKED,
    Axes,
    Items,
    Known,
    Operand,
    Record,
    Scalar,
    Tag,
    UnsupportedError,
    bare,
    call_of,
    rearranged,
)
from rlite.interpreter.native.operations import NA, ZERO, real
from rlite.interpreter.native.statements import Statements
from rlite.interpreter.native.subscripts import measured
from rlite.runtime.code import MISSING, Call
from rlite.runtime.values import Atomic, RList, length

_FEW_SIZES = frozenset(map(str, range(2, 20)))
_BLANKS = {"numeric": 0.0, "double": 0.0, "integer": 0, "logical": False, "character": ""}


@writes("length nrow ncol NROW NCOL", "x")
def _extent(w: Expressions, name: str, x: Any) -> Operand:
    value = measured(w, x)
    if isinstance(value, Known):
        if name == "length" and isinstance(value.value, Record):
            return w.constant(1 if value.value.is_complex else len(value.value.fields))
        classes = getattr(value.value, "classes", None)
        is_counted = (name, classes) in (("length", ()), ("length", FRAME), ("ncol", FRAME))
        if is_counted and type(value.value) is RList:
            w.require_no_method("dim", classes or (), but_ours=True)
            return w.read(view(w, value, len, name))
        if name not in ("nrow", "NROW") or classes != FRAME:
            raise UnsupportedError
        return _extent(w, "NROW", call_of("[[", value, (*column_names(value.value), 1)[0]))
    items = w.checked(
        w.as_items(w.value(value) if name == "length" else w.data(value, NULL, FACTOR))
    )
    if name == "length" or (name == "NROW" and not items.dims):
        return w.integer(items.size)
    if name == "NCOL" and not items.dims:
        w.narrowed(items, LOGICAL, FACTOR)
        return w.constant(1)
    if not items.dims:
        raise UnsupportedError
    return w.integer(items.dims[name.lower() == "ncol"])


@writes("dim", "x")
def _extents(w: Statements, name: str, x: Any) -> Operand:
    value = measured(w, x)
    if not isinstance(array := getattr(value, "value", None), Atomic):
        return w.data(call_of(Known("c"), _extent(w, "nrow", value), _extent(w, "ncol", value)))
    if array.dim is None or array.classes:
        raise UnsupportedError
    return w.read(view(w, value, extents, name))


@writes("seq_len", "length.out")
def _one_to(w: Expressions, name: str, length_out: Any) -> Operand:
    return w.steps("1", "1", w.count_of(length_out))


@writes("seq_along", "along.with")
def _along(w: Expressions, name: str, along_with: Any) -> Operand:
    return _one_to(w, name, _extent(w, "length", along_with))


def _open_ended(w: Expressions, first: Any, by: Any, length: Any) -> Operand:
    if by is MISSING:
        raise UnsupportedError
    start, step = (
        w.require_size(w.narrowed(w.scalar(e), DOUBLE).number, 1e150) for e in (first, by)
    )

    def at(position: str) -> str:
        return w.real("fadd", start, w.real("fmul", w.integer(position).number, step))

    w.check("sgt", size := w.count_of(length), "0")
    return Items(size, at, DOUBLE, is_checked=True)


@writes("seq seq.default", "from, to, by, length.out")
def _stepping(w: Expressions, name: str, first: Any, last: Any, by: Any, length: Any) -> Operand:
    if last is by is length is MISSING:
        return w.steps(*w.colon(1, first))
    if last is MISSING:
        return _open_ended(w, first, by, length)
    if first is MISSING or last is MISSING or (by is not MISSING and length is not MISSING):
        raise UnsupportedError
    if by is MISSING and length is MISSING:
        return w.steps(*w.colon(first, last))
    given = [
        w.narrowed(w.scalar(e), INTEGER, DOUBLE)
        for e in (first, last, length if by is MISSING else by)
    ]
    start, end = (w.require_size(x.number, 1e300) for x in given[:2])
    span = w.real("fsub", end, start)
    larger = w.real("fadd", w.math("fabs", start), w.math("fabs", end))
    w.require(w.test("ogt", w.math("fabs", span), w.real("fmul", larger, literal(1e-12))))
    if by is MISSING:
        steps = w.count_by("sub", w.exact(w.narrowed(given[2], DOUBLE).number), "1")
        w.check("sgt", steps, "0")
        step = w.real("fdiv", span, w.integer(steps).number)
    else:
        step = given[2].number
        w.require(w.test("ogt", ratio := w.real("fdiv", span, step), ZERO))
        steps = w.whole(w.real("fadd", ratio, literal(1e-10)))

    def at(position: str) -> str:
        number = w.real("fadd", start, w.real("fmul", w.integer(position).number, step))
        is_past = w.test("ogt", w.real("fmul", w.real("fsub", number, end), step), ZERO)
        is_end = w.holds("eq", position, steps) if by is MISSING else is_past
        return w.select(is_end, "double", end, number)

    return Items(
        w.count_by("add", steps, "1"),
        at,
        given[0].tag | given[1].tag | given[2].tag,
        is_checked=True,
    )


@writes(" ".join(_BLANKS), "length = 0")
def _blank(w: Expressions, name: str, length: Any) -> Operand:
    item = w.constant(_BLANKS[name])
    return Items(w.count_of(length), lambda _: item.number, item.tag, is_checked=True)


@writes("vector", "mode, length = 0")
def _blank_of_mode(w: Expressions, name: str, mode: Any, length: Any) -> Operand:
    if mode == "list" and w.shared.boxes_lists():
        return Items(w.count_of(length), lambda _: NA, LIST, is_checked=True)
    if type(mode) is not str or mode not in _BLANKS:
        raise UnsupportedError
    return _blank(w, mode, length)


def _joined_names(tags: Any, values: list[Operand]) -> Axes:
    inner = [x.axes[0] if len(x.axes) == 1 else None for x in values]
    if not tags and all(names is None for names in inner):
        return NO_NAMES
    joined: list[str] = []
    for tag, names, x in zip(tags or [None] * len(values), inner, values, strict=True):
        if isinstance(x, Items) and names is None and x.size in _FEW_SIZES:
            joined += [f"{tag}{place}" if tag else "" for place in range(1, int(x.size) + 1)]
            continue
        is_numbered = isinstance(x, Items) and (not names or (tag and not all(names)))
        if names == UNTRACKED or is_numbered or None in (names or ()):
            return (UNTRACKED,)
        joined += [".".join(filter(None, (tag, name))) for name in names or ("",)]
    return (tuple(joined),)


@writes("c", "..., recursive, use.names, .sample")
def _joined(w: Expressions, name: str, dots: Call, *options: Any) -> Operand:
    if options[:2] != (MISSING, MISSING):
        raise UnsupportedError
    if not dots.args:
        return NOTHING
    values = [w.sequence(without_extras(w.unchecked(expr))) for expr in dots.args]
    if dots.names and length(options[2]) == len(values):  # the names need each to stay one long
        values = [w.as_scalar(x) if x.axes == NO_NAMES else x for x in values]
    axes = _joined_names(dots.names, values)
    values = [w.sequence(x, LOGICAL if axes[0] else NULL) for x in values]
    if len(values) == 1:
        return bare(values[0])._replace(axes=axes)
    tag, store = w.common(*[x.tag for x in values]), w.spare("0")
    size = w.append(store, *map(w.as_items, values), start="0")
    return w.held(store, size, tag)._replace(axes=axes)


@writes("rep", "x, times = 1, length.out, each = 1")
def _repeated(w: Expressions, name: str, x: Any, times: Any, length_out: Any, each: Any) -> Operand:
    items = w.checked(w.as_items(w.sequence(x, LOGICAL)))
    counts, run = w.numbers(times), w.count_of(each)
    if isinstance(counts, Items):
        if length_out is not MISSING or run != "1":
            raise UnsupportedError
        return _each_repeated(w, items, counts)
    w.check("sgt", cycle := w.count_by("mul", items.size, run), "0")
    w.check("slt", cycle, str(2**31))
    size = w.count_of(counts if length_out is MISSING else length_out)
    if length_out is MISSING:
        w.check("slt", size := w.count_by("mul", cycle, size), str(2**31))

    def at(position: str) -> str:
        within = position if run == "1" else w.count_by("udiv", position, run)
        return items.at("0" if items.size == "1" else w.count_by("urem", within, items.size))

    return Items(size, at, items.tag, rearranged(items), is_checked=True)


def _each_repeated(w: Expressions, items: Items, counts: Items) -> Operand:
    w.check("eq", counts.size, items.size)
    w.set_field(store := w.spare("0"), LENGTH, "0")
    with w.positions(items.size) as place:
        number, size = items.at(place), w.count_of(Scalar(counts.at(place), counts.tag))
        w.append(store, Items(size, lambda _: number, items.tag))
    return w.held(store, w.field(store, LENGTH), items.tag)._replace(axes=rearranged(items))


@writes("rev", "x")
def _reversed(w: Expressions, name: str, x: Any) -> Operand:
    items = w.as_items(w.sequence(x))
    last = w.count_by("sub", items.size, "1")
    return Items(
        items.size, lambda at: items.at(w.count_by("sub", last, at)), items.tag, rearranged(items)
    )


@writes("order", "..., na.last, decreasing = FALSE, method")
def _order(
    w: Expressions, name: str, dots: Call, na_last: Any, decreasing: Any, method: Any
) -> Operand:
    if len(dots.args) != 1 or na_last is not MISSING or method is not MISSING:
        raise UnsupportedError
    keys = bare(w.as_items(w.comparable(w.data(dots.args[0], LOGICAL))))
    sign = w.select(w.condition(decreasing), "double", literal(-1), literal(1))
    if sign != literal(1):
        keys = w.each(lambda key: Scalar(w.real("fmul", key.number, sign), DOUBLE), keys)
    ranks = w.blank(keys.size, INTEGER)
    w.succeed(routines.order, w.array(keys), w.array(ranks), w.array(w.blank(keys.size)))
    return ranks


def _as_labels(w: Expressions, expr: Any) -> Operand:
    """A factor as strings; any other vector as it is."""
    x = w.data(expr, NULL, FACTOR)
    if x.tag.most < FACTOR.most:
        return x
    code = w.count_by("smin", w.code(x.tag), str(TEXT.least))
    tag = Tag(min(x.tag.least, TEXT.least), TEXT.most, frozenset((code,)))
    return x._replace(tag=TEXT if x.tag.least >= TEXT.least else tag)


@writes(".match", "x, table")
def _match(w: Expressions, name: str, x: Any, table: Any) -> Operand:
    """As `match`, with 0 for what is not found."""
    wanted, known = _as_labels(w, x), w.as_items(_as_labels(w, table))
    w.common(wanted.tag, known.tag)
    found = w.blank((items := w.as_items(wanted)).size, INTEGER)
    slots = w.array(w.blank(w.count_by("mul", known.size, "3")), "ints")
    w.succeed(routines.match, w.array(items), w.array(known), w.array(found), slots)
    return w.as_scalar(found) if isinstance(wanted, Scalar) else found


@writes("findInterval", "x, vec")
def _interval(w: Expressions, name: str, x: Any, vec: Any) -> Operand:
    ends = w.array(w.lent(w.items(vec)))
    w.succeed(routines.is_sorted, ends)

    def one(x: Scalar) -> Scalar:
        return w.integer(
            w.routine(routines.count_up_to, "i64", ends, real(w.require_number(x.number)))
        )

    return w.each(one, bare(w.numbers(x)))


@writes("which", "x, arr.ind = FALSE")
def _which(w: Statements, name: str, x: Any, arr_ind: Any) -> Operand:
    flags = w.as_items(w.data(x, LOGICAL, LOGICAL))
    if arr_ind is not False:
        if arr_ind is not True or flags.axes != (None, None):
            raise UnsupportedError
        code = """
            at <- which(x) - 1L
            if (length(at)) cbind(row = at %% nrow(x) + 1L, col = at %/% nrow(x) + 1L) else none"""
        none = Items("0", lambda _: ZERO, INTEGER, (None, ("row", "col")), ("0", "2"), True)
        return written_as(w, code, x=w.lent(flags), none=w.lent(none))
    store, size = w.spare(flags.size), w.cell("i64", "0")
    with w.positions(flags.size) as position:
        is_true, used = w.test("one", flags.at(position), ZERO), w.load("i64", size)
        w.write_item(store, used, w.integer(w.count_by("add", position, "1")).number)
        w.store("i64", w.count_by("add", used, w.flag(is_true)), size)
    return w.held(store, w.load("i64", size), INTEGER)._replace(axes=rearranged(flags))
