"""`format`: values as strings in a common layout."""

from __future__ import annotations

import math
from typing import Annotated, Any

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.interpreter.parameters import to_int
from rlite.library.api import (
    Between,
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    option,
)
from rlite.library.base.number_marks import MARK_FORMALS, Interval, read_marks, with_marks
from rlite.library.base.sprintf import Spec, integer_fields
from rlite.library.base.text_values import text_like, texts_or_na
from rlite.printing.cells import complex_cells, number_cells
from rlite.printing.display import environment_text
from rlite.printing.text import display_width, is_narrow, pad, pad_all, widest
from rlite.runtime.attributes import inherits, is_object, label_strings, set_attr
from rlite.runtime.build import boxed, shape_of, string_array, strings
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.digits import MANY
from rlite.runtime.environment import Environment
from rlite.runtime.number_text import common_format, double_texts, number_text
from rlite.runtime.repeats import without_repeats
from rlite.runtime.values import (
    NA,
    NA_INTEGER,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Expression,
    Integer,
    Logical,
    RList,
    Vector,
)
from rlite.syntax.deparse import deparse
from rlite.syntax.literals import quote_string

generic(__name__, "format(x, ...)", strict=True)


def format_numbers(
    numbers: Any, digits: int | None = None, nsmall: int = 0, trim: bool = False
) -> list[str]:
    """`format(numbers, digits = digits, nsmall = nsmall, trim = trim)` for Python code."""
    data = np.asarray(numbers, dtype=np.float64).ravel(order="F")
    texts = number_cells(data, digits or int(option("digits", 7)), nsmall, trim=trim)
    return texts if trim else pad_all(texts)


def format_number(number: float, digits: int | None = None) -> str:
    """`format(number, digits = digits)` for Python code."""
    return format_numbers(number, digits)[0]


def _aligned_integers(data: Array) -> Array:
    ends = (np.where(data == NA_INTEGER, 0, data).min(), data.max(initial=0))
    spec = Spec("", str(max(len(str(end)) for end in ends)), None, "d")
    return string_array(integer_fields(data, spec))


def _scipen(scientific: Value) -> int | None:
    if scientific is NA:
        return None
    vector = as_vector(scientific)
    if not isinstance(vector, (Logical, Integer, Double)) or len(vector) != 1:
        raise RError("invalid 'scientific' argument")
    if vector.has_na():
        return None
    if isinstance(vector, Logical):
        return -100 if vector.data[0] else 310
    return to_int(vector, "scientific")


def justified(data: Array, width: int, justify: str, na_encode: bool = True) -> Array:
    """Strings padded to a common width, which allows for the escapes that printing would add."""
    return without_repeats(
        lambda some: string_array(_padded(some, width, justify, na_encode)), data
    )


def _padded(data: Array, width: int, justify: str, na_encode: bool) -> list[str | None]:
    texts: list[Any] = data.tolist()
    if na_encode:
        texts = ["NA" if text is None else text for text in texts]
    if justify == "none":
        return texts
    joined = "".join(filter(None, texts))
    if is_narrow(joined) and joined.isprintable() and "\\" not in joined and justify != "centre":
        width = max(width, max(map(len, filter(None, texts)), default=0))
        fill = str.ljust if justify == "left" else str.rjust
        return [text if text is None else fill(text, width) for text in texts]
    sizes = [0 if text is None else display_width(quote_string(text, "")) for text in texts]
    width = max([width, *sizes])
    return [
        text if text is None else pad(text, width - size + display_width(text), justify)
        for text, size in zip(texts, sizes, strict=True)
    ]


def _format_list(r: Evaluator, x: RList, options: dict[str, Any]) -> Character:
    texts = []
    for item in x.data:
        flat = r.call("unlist", item)
        if inherits(flat, "factor"):
            flat = boxed(flat).replace_attrs(None)
        texts.append(", ".join(map(str, as_strings(r.call("format.default", flat, **options)))))
    return Character(string_array(texts), shape_of(x))


def _unmarked_texts(
    x: Atomic, digits: int | None, nsmall: int, scientific: Value, trim: bool, width: int
) -> list[str]:
    """Numbers, logical values or bytes, padded to one width unless `trim`."""
    if digits is None:
        digits = int(option("digits", 7))
    elif not 0 < digits <= 22:
        raise RError(f"invalid value {digits} for 'digits' argument")
    if isinstance(x, Double):
        texts = double_texts(x.data, digits, nsmall, _scipen(scientific), trim)
    elif isinstance(x, Complex):
        texts = complex_cells(x.data, digits)
    elif isinstance(x, Integer) and len(x) >= MANY and not trim:
        texts = without_repeats(_aligned_integers, x.data).tolist()
    else:
        texts = texts_or_na(as_strings(x))
    widths = set(map(len, texts)) or {0}
    width = width if trim else max(width, *widths)
    return [text.rjust(width) for text in texts] if width > min(widths) else texts


@method(
    "format.default(x, trim = FALSE, digits = NULL, nsmall = 0L,"
    ' justify = c("left", "right", "centre", "none"), width = NULL, na.encode = TRUE,'
    f" scientific = NA, {MARK_FORMALS}, zero.print = NULL, drop0trailing = FALSE, ...)"
)
def format_default(
    r: Evaluator,
    x: Value,
    trim: bool | Missing,
    digits: int | None,
    nsmall: Annotated[int, Between(0, 20)],
    justify: Choice,
    width: Count | None,
    na_encode: bool,
    scientific: Value,
    big_mark: str,
    big_interval: Interval,
    small_mark: str,
    small_interval: Interval,
    decimal_mark: str | Missing,
    zero_print: Value,
    drop0trailing: bool,
    dots: Dots,
) -> Value:
    """Values as strings in a common layout, as printing would show them."""
    vector = boxed(x)
    if isinstance(vector, Character) or inherits(x, "factor"):
        vector = vector if isinstance(vector, Character) else _factor_labels(vector)
        return text_like(vector, justified(vector.data, width or 0, justify, na_encode))
    if isinstance(vector, RList) and not isinstance(vector, Expression):
        options = {
            "trim": trim is not False, "digits": digits, "nsmall": nsmall, "justify": justify,
            "width": width, "na_encode": na_encode, "scientific": scientific,
            "big_mark": big_mark, "big_interval": big_interval, "small_mark": small_mark,
            "small_interval": small_interval, "decimal_mark": decimal_mark,
            "zero_print": zero_print, "drop0trailing": drop0trailing,
        }  # fmt: skip
        return _format_list(r, vector, options)
    if isinstance(x, Environment):
        return environment_text(x).partition("\n")[0]
    if not isinstance(vector, Atomic):
        return strings(deparse(x))
    texts = _unmarked_texts(vector, digits, nsmall, scientific, trim is True, width or 0)
    marks = read_marks(
        big_mark, big_interval, small_mark, small_interval, decimal_mark, zero_print, False,
        drop0trailing,
    )  # fmt: skip
    texts = with_marks(texts, marks, "individual" if trim is True else "common")
    return texts[0] if len(texts) == 1 and not vector.attrs else text_like(vector, texts)


def _factor_labels(x: Vector) -> Character:
    return Character(label_strings(x), shape_of(x))


@method("format.factor(x, ...)")
def format_factor(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """A factor's labels, padded to a common width."""
    return r.call("format", _factor_labels(x), dots)


@method("format.AsIs(x, width = 12L, ...)")
def format_as_is(r: Evaluator, x: Vector, width: int | None, dots: Dots) -> Value:
    """A value protected by `I()` as strings; each number or list element is cut to `width`."""
    plain = set_attr(x, "class", strings([each for each in x.classes if each != "AsIs"]))
    is_whole = isinstance(x, Character) or len(x.dim or ()) > 1
    if is_object(plain) or (is_whole and not isinstance(x, RList)):
        return r.call("format", plain, dots)
    if not isinstance(x, RList):
        cut = [r.call("toString", item, width=width) for item in x.elements()]
        shape = {"dim": x.attr("dim")} if x.dim else None
        return boxed(r.call("format", strings(cut), justify="right")).replace_attrs(shape)
    texts = [r.call("toString", r.call("unlist", item), width=width) for item in x.data]
    return Character(string_array(pad_all(texts)), shape_of(x))


def format_p_values(
    values: Any, digits: int, eps: float = EPSILON, na_form: str = "NA", **options: Any
) -> list[str]:
    """`format.pval`; `options` are `nsmall` and `scipen`."""
    data = np.asarray(values, dtype=np.float64).ravel(order="F")
    texts = np.full(len(data), na_form, dtype=object)
    tiny, shown = data < eps, data >= eps
    exponents = np.floor(np.log10(np.where(data > 0, data, 1e-50)))
    fixed = (exponents >= -3) | ((exponents == -4) & (digits > 1))
    for group in (shown & fixed, shown & ~fixed):
        parts = double_texts(data[group], digits, options.get("nsmall", 0), options.get("scipen"))
        texts[group] = pad_all(parts)
    if tiny.any():
        digits = max(1, digits - 2)
        if shown.any():
            room = widest(texts[shown])
            if digits > 1 and digits + 6 > room:
                digits = max(1, room - 7)
            gap = "" if digits == 1 and room <= 6 else " "
        else:
            gap = "" if digits == 1 else " "
        texts[tiny] = f"<{gap}{number_text(eps, digits)}"
    mark = option("OutDec", ".")
    return [text.replace(".", mark) for text in texts.tolist()]


@builtin(
    'format.pval(pv, digits = max(1L, getOption("digits") - 2L), eps = .Machine$double.eps,'
    ' na.form = "NA", ...)'
)
def format_pval(
    pv: Doubles,
    digits: Annotated[int, Between(0, 22)] | Missing,
    eps: float | Missing,
    na_form: str,
    dots: Dots,
) -> Character:
    """P-values as strings; one below `eps` is shown as less than that bound."""
    texts = format_p_values(
        pv,
        digits if isinstance(digits, int) else max(1, int(option("digits", 7)) - 2),
        eps if isinstance(eps, float) else math.ulp(1.0),
        na_form,
        nsmall=to_int(dots.get("nsmall", 0), "nsmall"),
        scipen=_scipen(dots.get("scientific", math.nan)),
    )
    return strings(texts)


@builtin("format.info(x, digits = NULL, nsmall = 0L)")
def format_info(r: Evaluator, x: Atomic, digits: int | None, nsmall: Count) -> list[int]:
    """The width that `format` would use and, for doubles, the decimals and exponent digits."""
    texts = as_strings(r.call("format.default", x, digits=digits, nsmall=nsmall)).tolist()
    if not isinstance(x, Double):
        return [widest(texts)]
    layout = common_format(x.data.tolist(), digits or int(option("digits", 7)), nsmall)
    exponent = max(len(text.partition("e")[2]) for text in texts) - 2 if layout.scientific else 0
    return [widest(texts), layout.decimals, exponent]
