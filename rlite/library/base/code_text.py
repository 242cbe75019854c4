"""Between code and text: parsing and deparsing."""

from __future__ import annotations

from typing import Annotated

from rlite.library.api import (
    MISSING,
    Between,
    Dots,
    Evaluator,
    Missing,
    Promise,
    RError,
    Strings,
    Value,
    builtin,
    not_supported,
)
from rlite.runtime.build import boxed, strings
from rlite.runtime.code import Call, Function
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import Array, Character, Expression
from rlite.syntax import deparse as deparsing
from rlite.syntax import parser

_USUAL_CONTROL = 'c("keepNA", "keepInteger", "niceNames", "showAttributes")'


@builtin(
    'parse(file = "", n = NULL, text = NULL, prompt = "?",'
    ' keep.source = getOption("keep.source"), srcfile = NULL, encoding = "unknown")',
    ignore=("prompt", "srcfile"),
)
def parse(
    r: Evaluator,
    file: Value,
    n: int | None,
    text: Value | Missing,
    keep_source: bool | None,
    encoding: str,
) -> Value:
    """The expressions in text or in a file, not evaluated."""
    origin = "<text>"
    if text is MISSING or text is None:
        if file == "":
            return Expression([])
        text = r.call("readLines", file, warn=False, encoding=encoding)
        origin = file if isinstance(file, str) else "<connection>"
    lines = as_strings(text if isinstance(boxed(text), Character) else r.call("as.character", text))
    code = "\n".join("NA" if line is None else line for line in lines)
    return Expression(parser.parse(code, origin, bool(keep_source))[: n if n and n > 0 else None])


@builtin("str2lang(s)")
def str2lang(s: str) -> Value:
    """The one expression in a string."""
    expressions = parser.parse(s)
    if len(expressions) != 1:
        raise RError(f"parsing result not of length one, but {len(expressions)}")
    return expressions[0]


@builtin("str2expression(text)")
def str2expression(text: Strings) -> Value:
    """The expressions in some lines of text."""
    return Expression(parser.parse("\n".join(text)))


def deparse_options(control: Array, backtick: bool = True) -> deparsing.Options:
    asked = set() if control is None else set(control)
    if "hexNumeric" in asked:
        raise not_supported('control = "hexNumeric"')
    everything = bool(asked & {"all", "exact"})
    names = ("keepInteger", "keepNA", "showAttributes", "niceNames", "quoteExpressions", "digits17")
    integers, na, attributes, nice, quoted, digits = (everything or name in asked for name in names)
    return deparsing.Options(integers, na, attributes, nice, quoted, digits, backtick)


@builtin(f"deparse(expr, width.cutoff = 60L, backtick, control = {_USUAL_CONTROL}, nlines = -1L)")
def deparse(
    expr: Value,
    width_cutoff: Annotated[int, Between(20, 500)],
    backtick: bool | None,
    control: Strings,
    nlines: int,
) -> Character:
    """R code for a value, as lines of text."""
    if backtick is None:
        backtick = isinstance(expr, (Call, Expression, Function))
    return strings(
        deparsing.deparse(expr, width_cutoff, deparse_options(control, backtick), nlines)
    )


@builtin('deparse1(expr, collapse = " ", width.cutoff = 500L, ...)')
def deparse1(r: Evaluator, expr: Value, collapse: str, width_cutoff: int, dots: Dots) -> str:
    """R code for a value, as one string."""
    return collapse.join(as_strings(r.call("deparse", Promise.of(expr, None), width_cutoff, dots)))


@builtin(f'dput(x, file = "", control = {_USUAL_CONTROL})', visible=False)
def dput(r: Evaluator, x: Value, file: Value, control: Strings) -> Value:
    """Write R code that rebuilds a value."""
    lines = deparsing.deparse(x, options=deparse_options(control))
    if file == "":
        r.out.lines(lines)
    else:
        r.call("writeLines", strings(lines), file)
    return x
