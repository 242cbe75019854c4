"""The elements of a vector as text, in one layout for all of them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.runtime.build import boxed
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import Dots
from rlite.runtime.evaluator import current, option
from rlite.runtime.number_text import double_texts, non_finite_text, number_text
from rlite.runtime.values import (
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    RList,
    Value,
    Vector,
    is_real_na,
    type_of,
)
from rlite.syntax.literals import quote_string


class Style(NamedTuple):
    """The settings of `print.default`."""

    digits: int
    width: int
    max: int
    quote: bool = True
    right: bool = False
    na: str | None = None
    gap: int = 1
    arguments: Any = None  # the `Dots` that print methods of a list's elements are given


def default_style(
    digits: int | None = None,
    width: int | None = None,
    max: int | None = None,
    quote: bool | None = None,
    right: bool | None = None,
    na: str | None = None,
    gap: int | None = None,
    arguments: Dots | None = None,
) -> Style:
    """The style that the options give, with each change that is not None."""
    options: Any = current().options
    return Style(
        int(options.get("digits", 7)) if digits is None else digits,
        int(options.get("width", 80)) if width is None else width,
        int(options.get("max.print", 99999)) if max is None else max,
        quote is None or quote,
        bool(right),
        na,
        1 if gap is None else gap,
        arguments,
    )


def number_cells(
    data: Array, digits: int, nsmall: int = 0, na: str = "NA", scipen: int | None = None,
    trim: bool = True,
) -> list[str]:  # fmt: skip
    """Doubles in their common layout, with the `OutDec` option's decimal mark."""
    cells = double_texts(data, digits, nsmall, scipen, trim, na)
    mark = option("OutDec", ".")
    return cells if mark == "." else [cell.replace(".", mark) for cell in cells]


def complex_cells(data: Array, digits: int, na: str = "NA") -> list[str]:
    missing = is_real_na(data.real) | is_real_na(data.imag)
    present = data[~missing]
    real, imaginary = number_cells(present.real, digits), number_cells(abs(present.imag), digits)
    width = max(map(len, imaginary), default=0)
    cells = np.full(len(data), na, dtype=object)
    cells[~missing] = [
        f"{a}{'-' if negative else '+'}{b.rjust(width)}i"
        for a, b, negative in zip(real, imaginary, present.imag < 0, strict=True)
    ]
    return cells.tolist()


def _summary_cell(item: Value, style: Style) -> str:
    """An element of a list that has dimensions."""
    vector = boxed(item)
    if isinstance(vector, Vector) and vector.classes:
        if isinstance(vector, Atomic) and len(vector) == 1:
            return str(as_strings(current().call("format", vector))[0])
        return f"{vector.classes[0]},{len(vector)}"
    if isinstance(item, Call) and item.classes:  # a formula, unless it takes several lines
        lines = as_strings(current().call("format", item))
        return str(lines[0]) if len(lines) == 1 else f"{item.classes[0]},{len(item.args) + 1}"
    if isinstance(vector, Atomic) and len(vector) == 1 and vector.kind != "raw":
        return cells(vector, style)[0]
    if isinstance(vector, Vector) and vector.kind != "expression":
        return f"{'numeric' if isinstance(vector, Double) else vector.kind},{len(vector)}"
    return "expression" if isinstance(item, Call) else type_of(item) if item is None else "?"


def _escaped(texts: list[Any], quote: str, na: str) -> list[str]:
    if None in texts or quote_string(whole := "".join(texts), quote) != quote + whole + quote:
        return [na if text is None else quote_string(text, quote) for text in texts]
    return [f"{quote}{text}{quote}" for text in texts] if quote else texts


def cells(x: Vector, style: Style) -> list[str]:
    """The elements as `print` shows them, not yet padded to one width."""
    na = "NA" if style.na is None else style.na
    if isinstance(x, Double):
        return number_cells(x.data, style.digits, na=na, trim=False)
    if isinstance(x, Character):
        quote = '"' if style.quote else ""
        na = na if style.quote or style.na is not None else "<NA>"
        return _escaped(x.data.tolist(), quote, na)
    if isinstance(x, Complex):
        return complex_cells(x.data, style.digits, na)
    if isinstance(x, RList):
        return [_summary_cell(item, style) for item in x.data]
    return [na if text is None else text for text in as_strings(x).tolist()]


def scalar_cell(x: bool | int | float | str, style: Style) -> str:
    """The only one of `cells` for a plain scalar."""
    if type(x) is str:
        return quote_string(x, '"' if style.quote else "")
    if type(x) is not float:
        return str(x).upper()
    if x != x:
        return non_finite_text(x, "NA" if style.na is None else style.na)
    return number_text(x, style.digits or 1).replace(".", option("OutDec", "."))


def label_cells(names: Array) -> list[str]:
    """Names or dimnames as they are shown."""
    return _escaped(names.tolist(), "", "<NA>")
