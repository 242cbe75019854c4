"""Joining short strings, taking them apart, and turning them into whole numbers and back."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from rlite.interpreter.native import spelling
from rlite.interpreter.native.builtins.maths import with_first_attributes
from rlite.interpreter.native.calls import is_call_of, writes
from rlite.interpreter.native.closures import written_as
from rlite.interpreter.native.conversion import Coding
from rlite.interpreter.native.emitter import FALSE
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    INTEGER,
    LOGICAL,
    NO_NAMES,
    TEXT,
    Items,
    Known,
    Operand,
    Record,
    Scalar,
    UnsupportedError,
    bare,
)
from rlite.interpreter.native.operations import count
from rlite.interpreter.native.statements import Statements
from rlite.interpreter.strictness import syntax_of
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.values import MAX_INTEGER

_SPECIAL = ".^$|()[]{}*+?\\"  # in a regular expression
_SPLIT = """
    ends <- c(which(utf8ToInt(x) == letter), nchar(x) + 1L)
    starts <- c(0L, ends[-length(ends)]) + 1L
    substring(x, starts[starts <= nchar(x)], ends[starts <= nchar(x)] - 1L)"""
_SHIFTS = {"toupper": (ord("a"), -32), "tolower": (ord("A"), 32)}


def _spell(w: Expressions, routine: Any, *wholes: str) -> str:
    return w.routine(routine, "i64", w.letters(), *map(count, wholes))


def _made(w: Expressions, code: str) -> Scalar:
    w.check("sge", code, "0")
    return Scalar(w.integer(code).number, TEXT)


def _finished(w: Expressions) -> Scalar:
    return _made(w, _spell(w, spelling.finish))


def _add(w: Expressions, x: Scalar) -> None:
    """Spell out a string, or a whole number that R would not write with an exponent."""
    if (is_text := w.is_within(x.tag, TEXT, FACTOR)) != FALSE:
        with w.when(is_text):
            _spell(w, spelling.add_part, w.whole(x.number), "1", str(MAX_INTEGER))
    if (is_number := w.negated(is_text)) != FALSE:
        with w.when(is_number):
            whole, is_integer = w.exact(x.number), w.is_within(x.tag, INTEGER)
            has_digit = w.holds("ne", w.count_by("srem", whole, "100000"), "0")
            w.require(reduce(w.either, (has_digit, is_integer, w.holds("eq", whole, "0"))))
            _spell(w, spelling.add_whole, whole)


def _ready(w: Expressions, expr: Any, most: Any = FACTOR) -> Operand:
    """Elements that are all made, since only one string can be spelt out at a time."""
    x = w.data(expr, INTEGER, most)
    return w.lent(x) if isinstance(x, Items) else x


def _filled(w: Expressions, x: Operand) -> Operand:
    """An empty vector is not recycled as in arithmetic."""
    w.check("ne", w.as_items(x).size, "0")
    return x


def _as_text(w: Expressions, x: Scalar) -> Scalar:
    if x.tag.least >= TEXT.least:
        return Scalar(x.number, TEXT)
    _add(w, x)
    return _finished(w)


def _size(w: Expressions, code: str) -> str:
    ends = [_spell(w, spelling.start, at) for at in (w.count_by("add", code, "1"), code)]
    return w.count_by("sub", *ends)


@writes("as.character", "x")
def _texts(w: Expressions, name: str, x: Any) -> Operand:
    return w.each(partial(_as_text, w), bare(w.data(x, INTEGER, FACTOR)))


@writes("paste", '..., sep = " ", collapse = NULL')
@writes("paste0", "..., collapse = NULL")
def _pasted(w: Expressions, name: str, dots: Call, *options: Any) -> Operand:
    if not dots.args or dots.names:
        raise UnsupportedError
    values = [bare(_filled(w, _ready(w, expr))) for expr in dots.args]
    sep, collapse = (
        None if expr is None or expr == "" else w.as_scalar(w.data(expr, TEXT))
        for expr in (None, *options)[-2:]
    )

    def add(*parts: Scalar) -> None:
        for place, part in enumerate(parts):
            if place and sep:
                _add(w, sep)
            _add(w, part)

    def joined(*parts: Scalar) -> Scalar:
        add(*parts)
        return _finished(w)

    if options[-1] is None:
        return w.each(joined, *values)
    size = reduce(partial(w.count_by, "smax"), [w.as_items(x).size for x in values])
    readers = [(w.recycled(x, size), x.tag) for x in values]
    with w.positions(size) as at:
        if collapse:
            with w.when(w.holds("ne", at, "0")):
                _add(w, collapse)
        add(*[Scalar(read(at), tag) for read, tag in readers])
    return _finished(w)


@writes("sprintf", "fmt, ...")
def _formatted(w: Expressions, name: str, fmt: Any, dots: Call) -> Operand:
    """For a format that has only `%d` and `%s`."""
    parts: list[Any] = re.split("(%.?)", fmt) if type(fmt) is str else []
    codes = parts[1::2]
    if not codes or len(codes) != len(dots.args) or dots.names or {*codes} - {"%d", "%s"}:
        raise UnsupportedError

    def argument(code: str, expr: Any) -> Operand:
        x = w.as_scalar(w.data(expr, INTEGER, DOUBLE if code == "%d" else TEXT))
        return w.integer(w.exact(x.number)) if code == "%d" else x

    parts[1::2] = map(argument, codes, dots.args)
    return _pasted(w, name, Call(None, [part for part in parts if part != ""]), None)


@writes("nchar nzchar", "x")
def _length(w: Expressions, name: str, x: Any) -> Operand:
    def one(x: Scalar) -> Scalar:
        size = _size(w, w.whole(_as_text(w, x).number))
        return w.integer(size) if name == "nchar" else w.logical(w.holds("ne", size, "0"))

    texts = w.data(x, INTEGER)
    return w.each(one, texts if name == "nchar" else bare(texts))


@writes("substr", "x, start, stop")
@writes("substring", "text, first, last = 1000000L")
def _part(w: Expressions, name: str, x: Any, first: Any, last: Any) -> Operand:
    def one(*operands: Scalar) -> Scalar:
        _spell(w, spelling.add_part, *[w.whole(each.number) for each in operands])
        return _finished(w)

    texts = w.data(x, TEXT)
    result = w.each(
        one, texts, *[bare(_filled(w, w.data(expr, INTEGER, DOUBLE))) for expr in (first, last)]
    )
    if name == "substr" or texts.axes != NO_NAMES:
        w.check("eq", w.as_items(result).size, w.as_items(texts).size)
    return with_first_attributes(texts, result)


@writes(" ".join(_SHIFTS), "x")
def _recased(w: Expressions, name: str, x: Any) -> Operand:
    def one(x: Scalar) -> Scalar:
        return _made(w, _spell(w, spelling.recased, w.whole(x.number), *map(str, _SHIFTS[name])))

    return w.each(one, w.data(x, TEXT))


@writes("grepl", "pattern, x, fixed = FALSE")
def _contains(w: Expressions, name: str, pattern: Any, x: Any, fixed: Any) -> Operand:
    """For a pattern that stands for itself."""
    is_plain = fixed is False and type(pattern) is str and pattern.replace(" ", "a").isalnum()
    if not is_plain and fixed is not True:
        raise UnsupportedError
    part = w.whole(w.as_scalar(w.data(pattern, TEXT)).number)
    w.check("sgt", _size(w, part), "0")

    def one(x: Scalar) -> Scalar:
        return w.logical(w.holds("ne", _spell(w, spelling.contains, w.whole(x.number), part), "0"))

    return w.each(one, bare(w.data(x, TEXT)))


def _code_points(w: Expressions, text: Scalar) -> Items:
    points = w.blank(_size(w, code := w.whole(text.number)), INTEGER)
    w.routine(spelling.code_points, "i64", w.letters(), count(code), w.array(points))
    return points


@writes("utf8ToInt", "x")
def _numbers(w: Expressions, name: str, x: Any) -> Operand:
    return _code_points(w, w.as_scalar(w.data(x, TEXT)))


def _letter_adder(w: Expressions) -> Callable[[str], None]:
    def add(number: str) -> None:
        w.check("ult", w.count_by("sub", point := w.whole(number), "1"), str(0xD7FF))
        _spell(w, spelling.add_letter, point)

    return add


@writes("intToUtf8", "x")
def _from_numbers(w: Expressions, name: str, x: Any) -> Operand:
    w.for_each(w.as_items(_ready(w, x, DOUBLE)), _letter_adder(w))
    return _finished(w)


@writes("strsplit", "x, split, fixed = FALSE")
def _pieces(w: Statements, name: str, x: Any, split: Any, fixed: Any) -> Known:
    """Of one string, into its letters or at one that stands for itself."""
    if type(fixed) is not bool or (text := w.data(x, TEXT)).axes != NO_NAMES:
        raise UnsupportedError
    if type(split) is str and len(split) == 1 and (fixed or split not in _SPECIAL):
        pieces = written_as(w, _SPLIT, x=w.as_scalar(text), letter=w.constant(ord(split)))
        return Known(Record(None, (w.lasting(pieces),)))
    if split is MISSING or split not in ("", None):
        raise UnsupportedError
    w.check("ne", (points := _code_points(w, w.as_scalar(text))).size, "0")
    letters = w.each(lambda point: _letter_adder(w)(point.number) or _finished(w), points)
    return Known(Record(None, (w.lasting(letters),)))


def _number_of(w: Expressions, x: Scalar) -> Scalar:
    """What `as.numeric` gives for a number or a string. One that is new must be digits."""
    cell, end = w.cell("double", x.number), w.label()
    w.unless(w.is_within(x.tag, TEXT), end)
    with w.region_apart():
        table, code = w.coded(Coding.numbers_meant), w.whole(x.number)
        with w.when(w.holds("slt", code, table.size)):
            w.store("double", w.require_number(table.at(code)), cell)
            w.jump(end)
        whole = _spell(w, spelling.digits_value, code) if w.shared.letters else "-1"
        w.unless(w.holds("sge", whole, "0"), w.give_up)
        w.store("double", w.integer(whole).number, cell)
    w.start(end)
    return Scalar(w.load("double", cell), DOUBLE)


@writes("as.double as.numeric as.integer as.logical", "x")
def _converted(w: Statements, name: str, x: Any) -> Operand:
    if is_call_of(w, x, "intToBits") and len(x.args) == 1:
        x = written_as(w, "as.integer(n) %/% 2^(0:31) %% 2", n=w.scalar(x.args[0]))
    values = bare(w.data(x, LOGICAL) if name == "as.logical" else w.index(x))
    is_stored = type(x) is Symbol or syntax_of(x) in ("[", "[[", "$")
    if name != "as.logical" and w.expects_text(values, is_stored or bool(w.shared.letters)):
        values = w.each(partial(_number_of, w), values)
    numbers = w.numbers(values)
    if name == "as.integer":
        return w.each(lambda x: w.integer(w.whole(x.number)), numbers)
    if name == "as.logical":
        return w.each(lambda x: w.logical(w.truth(x)), numbers)
    return w.each(lambda x: Scalar(x.number, DOUBLE), numbers)
