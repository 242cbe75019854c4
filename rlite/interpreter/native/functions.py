"""The builtins that machine code knows: mathematics, summaries and simple constructors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.native import layout
from rlite.interpreter.native.emitter import DOUBLE, INTEGER, LOGICAL, Scalar, UnsupportedError
from rlite.interpreter.native.expressions import BUILTINS, Expressions
from rlite.interpreter.native.items import Items, Operand
from rlite.interpreter.native.operations import ZERO
from rlite.interpreter.native.variables import Arguments, syntax_of, taking
from rlite.runtime.values import Call, Symbol, Value

MATH = {name: name for name in "sqrt exp log log2 log10 sin cos tan atan tanh floor trunc".split()}
MATH |= {"ceiling": "ceil", "round": "roundeven"}
_FEW = 200


def writes(*names: str) -> Callable[[Any], Any]:
    def declare(writer: Any) -> Any:
        BUILTINS.update(dict.fromkeys(names, writer))
        return writer

    return declare


@writes(*MATH, "abs", "sign", "is.na", "as.double", "as.numeric", "as.integer")
def _elementwise(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    name = function.name

    def one(x: Scalar) -> Scalar:
        if name == "abs":
            return Scalar(w.math("fabs", x.number), w.wider(x.tag))
        if name == "sign":
            above, below = (
                w.logical(w.test(t, w.require_number(x.number), ZERO)) for t in ("ogt", "olt")
            )
            return Scalar(w.real("fsub", above.number, below.number), DOUBLE)
        if name == "is.na":
            return w.logical(w.test("uno", x.number, ZERO))
        if name == "as.integer":
            return w.integer(w.whole(x.number))
        if name not in MATH:
            return Scalar(x.number, DOUBLE)
        tag = w.wider(x.tag) if name == "round" else DOUBLE
        return Scalar(w.require_number(w.math(MATH[name], x.number)), tag)

    return w.each(one, w.operand(*taking(args, "x")))


@writes("ifelse")
def _ifelse(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    test, *branches = taking(args, "test", "yes", "no")
    if isinstance(truths := w.operand(test), Scalar):
        return w.conditional(truths, *branches)
    with w.shared.without_draws():  # R leaves out a branch that no element takes
        yes, no = map(w.operand, branches)
    chosen = w.each(lambda t, a, b: w.choice(w.truth(t), lambda: a, lambda: b), truths, yes, no)
    return w.stored(w.as_items(chosen))


def _summarised(w: Expressions, expr: Value) -> Items:
    """The elements of a summary's argument; there must be some."""
    w.reducing += 1
    try:
        items = w.items(expr)
    finally:
        w.reducing -= 1
    w.require(w.value(f"icmp sgt i64 {items.size}, 0"))
    return items


@writes("length", "nrow", "ncol")
def _extent(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    (x,) = taking(args, "x")
    if function.name != "length":
        vector = w.vector(x)
        w.require(w.value(f"icmp sgt i64 {w.field(vector, layout.COLUMNS)}, 0"))
        return w.integer(
            w.field(vector, layout.ROWS if function.name == "nrow" else layout.COLUMNS)
        )
    if type(x) is Symbol or syntax_of(x) == "$":
        return w.integer(w.field(w.vector(x), layout.LENGTH))
    return w.integer(w.stored(w.items(x)).size)


@writes("min", "max", "any", "all")
def _extreme(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    is_test, better = (
        function.name in ("any", "all"),
        "olt" if function.name in ("min", "all") else "ogt",
    )
    best = w.accumulator(
        "double", "0x7FF0000000000000" if better == "olt" else "0xFFF0000000000000"
    )
    tag = w.accumulator("i64", LOGICAL if is_test else INTEGER)
    for expr in taking(args, "...")[0]:
        items = _summarised(w, expr)
        with w.positions(items.size) as position:
            x, so_far = items.at(position), w.load("double", best)
            is_better = w.test(better, w.require_number(x.number), so_far)
            w.store("double", w.select(is_better, "double", x.number, so_far), best)
            w.widen(tag, x.tag)
    result = Scalar(w.load("double", best), w.load("i64", tag))
    if is_test:
        w.require(w.value(f"icmp eq i64 {result.tag}, {LOGICAL}"))
    return result


def _sum(w: Expressions, items: Items) -> tuple[str, str, str]:
    """The sum, its rounding error and its tag."""
    (add, parts), tag = w.exact_sum(), w.accumulator("i64", INTEGER)
    with w.positions(items.size) as position:
        x = items.at(position)
        add(x.number)
        w.widen(tag, x.tag)
    return *parts(), w.load("i64", tag)


def _mean(w: Expressions, items: Items) -> str:
    high, low, _ = _sum(w, items)
    count = w.integer(items.size).number
    rough = w.real("fdiv", high, count)
    rest = w.real("fadd", w.math("fma", w.value(f"fneg double {rough}"), count, high), low)
    return w.real("fadd", rough, w.real("fdiv", rest, count))


@writes("sum")
def _total(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    exprs = taking(args, "...")[0]
    if len(exprs) != 1:
        raise UnsupportedError
    high, low, tag = _sum(w, _summarised(w, exprs[0]))
    return w.typed(w.real("fadd", high, low), tag)


@writes("mean")
def _average(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    return Scalar(_mean(w, _summarised(w, *taking(args, "x"))), DOUBLE)


@writes("var", "sd")
def _spread(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    items = w.stored(w.items(*taking(args, "x")))
    w.require(w.value(f"icmp sgt i64 {items.size}, 1"))
    centre = _mean(w, items)

    def square(position: str) -> Scalar:
        deviation = w.real("fsub", items.at(position).number, centre)
        return Scalar(w.real("fmul", deviation, deviation), DOUBLE)

    high, low, _ = _sum(w, Items(items.size, square))
    degrees = w.integer(w.value(f"sub i64 {items.size}, 1")).number
    variance = w.real("fdiv", w.real("fadd", high, low), degrees)
    return Scalar(w.math("sqrt", variance) if function.name == "sd" else variance, DOUBLE)


@writes("cumsum")
def _running_total(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    items = w.items(*taking(args, "x"))
    add, parts = w.exact_sum()

    def so_far(position: str) -> Scalar:
        add((x := items.at(position)).number)
        return w.typed(w.real("fadd", *parts()), w.wider(x.tag))

    return w.stored(Items(items.size, so_far))


def _few(w: Expressions, items: Items) -> Items:
    """Stored elements, few enough that comparing each with each is the quickest way."""
    w.require(w.value(f"icmp sle i64 {items.size}, {_FEW}"))
    return w.stored(items)


@writes("duplicated", "unique")
def _repeats(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    items = _few(w, w.items(*taking(args, "x")))

    def flag(position: str) -> Scalar:
        number, seen = w.require_number(items.at(position).number), w.accumulator("i1", "false")
        with w.positions(position) as earlier:
            is_same = w.test("oeq", items.at(earlier).number, number)
            w.store("i1", w.value(f"or i1 {w.load('i1', seen)}, {is_same}"), seen)
        is_repeat = w.load("i1", seen)
        return w.logical(is_repeat if function.name == "duplicated" else w.negated(is_repeat))

    flags = Items(items.size, flag)
    return flags if function.name == "duplicated" else w.stored(items, keep=flags)


def _sorted(w: Expressions, items: Items) -> Items:
    """By insertion."""
    w.fill(vector := w.shared.scratch(), _few(w, items))
    with w.positions(items.size) as position:
        item, gap = w.read_item(vector, position), w.accumulator("i64", position)
        w.require_number(item.number)
        placed = w.label()
        with w.positions(position):
            before = w.value(f"sub i64 {w.load('i64', gap)}, 1")
            other = w.read_item(vector, before)
            w.require(w.test("ogt", other.number, item.number), placed)
            w.write_item(vector, w.load("i64", gap), other, coerces=True)
            w.store("i64", before, gap)
        w.start(placed)
        w.write_item(vector, w.load("i64", gap), item, coerces=True)
    return w.contents(vector)


@writes("sort")
def _sort(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    return _sorted(w, w.items(*taking(args, "x")))


@writes("median")
def _median(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    items = _sorted(w, _summarised(w, *taking(args, "x")))
    low, high = (w.value(f"lshr i64 {w.value(f'sub i64 {items.size}, {n}')}, 1") for n in (1, 0))
    pair = Items("2", lambda at: items.at(w.value(f"add i64 {low}, {at}")))
    is_odd = w.value(f"icmp eq i64 {low}, {high}")
    return w.choice(is_odd, lambda: items.at(low), lambda: Scalar(_mean(w, pair), DOUBLE))


@writes("c")
def _joined(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    values = [w.branch_value(expr) for expr in taking(args, "...")[0]]
    tag = LOGICAL
    for value in values:
        tag = w.larger(tag, value.tag)

    def chosen(position: str) -> Scalar:
        number = values[0].number
        for place, value in enumerate(values[1:], start=1):
            number = w.select(
                w.value(f"icmp eq i64 {position}, {place}"), "double", value.number, number
            )
        return Scalar(number, tag)

    return Items(str(len(values)), chosen, True)


@writes("numeric")
def _zeros(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    return Items(w.count_of(*taking(args, "length")), lambda _: Scalar(ZERO, DOUBLE), True)


@writes("seq")
def _stepping(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    """`seq(from, to, by)` in whole numbers, of which `from` is a double."""
    exprs = [*args.get("...", ()), *(args[name] for name in args if name != "...")]
    if len(exprs) != 3 or not args.keys() <= {"...", "by"}:
        raise UnsupportedError
    values = [w.branch_value(expr) for expr in exprs]
    w.require(w.value(f"icmp eq i64 {values[0].tag}, {DOUBLE}"))
    start, end, step = wholes = [w.whole(value.number) for value in values]
    for whole, value in zip(wholes, values, strict=True):
        w.require(w.test("oeq", w.integer(whole).number, value.number))
    span = w.value(f"sub i64 {end}, {start}")
    w.require(w.value(f"icmp sgt i64 {w.value(f'mul i64 {span}, {step}')}, 0"))
    count = w.value(f"add i64 {w.value(f'sdiv i64 {span}, {step}')}, 1")
    return Items(count, lambda at: Scalar(w.range_item(start, step, at).number, DOUBLE), True)


@writes("seq_len", "seq_along")
def _counting(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    return w.range_items(Call(Symbol(function.name), list(args.values())))
