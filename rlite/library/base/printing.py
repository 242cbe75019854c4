"""`print` and its default method."""

from __future__ import annotations

from typing import Annotated

from rlite.library.api import (
    Between,
    Count,
    Dots,
    Evaluator,
    Missing,
    Value,
    builtin,
    generic,
    method,
)
from rlite.printing.cells import default_style
from rlite.printing.display import function_lines, is_annotated, print_value
from rlite.runtime.build import without_nulls
from rlite.runtime.code import Function
from rlite.runtime.values import RList

generic(__name__, "print(x, ...)", strict=True)


@method(
    "print.default(x, digits = NULL, quote = TRUE, na.print = NULL, print.gap = NULL,"
    " right = FALSE, max = NULL, width = NULL, useSource = TRUE, ...)",
    visible=False,
)
def print_default(
    r: Evaluator,
    x: Value,
    digits: Annotated[int, Between(0, 22)] | None,
    quote: bool | Missing,
    na_print: str | None,
    print_gap: Count | None,
    right: bool | Missing,
    max: Count | None,
    width: Annotated[int, Between(10, 10000)] | None,
    usesource: bool,
    dots: Dots,
) -> Value:
    """Show a value, and return it invisibly."""
    if not usesource and isinstance(x, Function):
        return print_function(r, x, False)
    is_quoted = None if isinstance(quote, Missing) else quote
    is_right = None if isinstance(right, Missing) else right
    arguments = None
    if isinstance(x, RList) or is_annotated(x):  # whose parts may have print methods of their own
        named = {"digits": digits, "quote": is_quoted, "na.print": na_print, "right": is_right}
        given = without_nulls(named)
        arguments = Dots([*given.values(), *dots], (*given, *(name for name, _ in dots.items())))
    style = default_style(digits, width, max, is_quoted, is_right, na_print, print_gap, arguments)
    print_value(r, x, style)
    return x


@method("print.function(x, useSource = TRUE, ...)", visible=False)
def print_function(r: Evaluator, x: Function, usesource: bool) -> Value:
    """Show a function's code."""
    if usesource:
        print_value(r, x, default_style())
    else:
        r.out.lines(function_lines(r, x, use_source=False))
    return x


@builtin("invisible(x = NULL)", visible=False)
def invisible(x: Value) -> Value:
    """Return a value that the top level does not print."""
    return x
