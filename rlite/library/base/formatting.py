"""`format`, and the functions that put marks in numbers or drop the quotes from text."""

from __future__ import annotations

import math
from typing import Annotated, Any

import numpy as np

from rlite.interpreter.parameters import to_bool, to_int, to_str
from rlite.library.api import (
    MISSING,
    Between,
    Choice,
    Count,
    Dispatch,
    Dots,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Subscripts,
    Value,
    builtin,
    generic,
    method,
    option,
)
from rlite.printing.cells import complex_cells
from rlite.printing.display import environment_text
from rlite.printing.marks import Marks
from rlite.printing.text import display_width, pad, pad_all, widest
from rlite.runtime.attributes import attr, inherits, is_object, label_strings, names_of, set_attr
from rlite.runtime.build import boxed, shape_of, string_array, strings
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.environment import Environment
from rlite.runtime.number_text import common_format, layout_deciders, number_text
from rlite.runtime.values import (
    NA,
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

Interval = Annotated[int, Between(1)]
MARK_FORMALS = (
    'big.mark = "", big.interval = 3L, small.mark = "", small.interval = 5L,'
    ' decimal.mark = getOption("OutDec")'
)

generic(__name__, "format(x, ...)", strict=True)


def format_numbers(
    numbers: Any, digits: int | None = None, nsmall: int = 0, trim: bool = False
) -> list[str]:
    """`format(numbers, digits = digits, nsmall = nsmall, trim = trim)` for Python code."""
    data = np.asarray(numbers, dtype=np.float64).ravel(order="F")
    texts = _double_texts(data, digits or int(option("digits", 7)), nsmall, None)
    if (mark := option("OutDec", ".")) != ".":
        texts = [text.replace(".", mark) for text in texts]
    return texts if trim else pad_all(texts)


def format_number(number: float, digits: int | None = None) -> str:
    """`format(number, digits = digits)` for Python code."""
    return format_numbers(number, digits)[0]


def _double_texts(
    data: Array, digits: int, nsmall: int, scipen: int | None, trim: bool = True
) -> list[str]:
    layout = common_format(layout_deciders(data, digits).tolist(), digits, nsmall, scipen)
    return layout.texts(data, 0 if trim or len(data) == 1 else layout.width)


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


def read_marks(
    big: str, big_interval: int, small: str, small_interval: int, decimal: str | Missing,
    zero: Value, replace_zero: bool, drop_trailing: bool,
) -> Marks:  # fmt: skip
    """The marks that the arguments of `format`, `formatC` or `prettyNum` ask for."""
    if zero is not None and isinstance(boxed(zero), Logical):
        zero = "0" if to_bool(zero, "zero.print") else " "
    zero_text = None if zero is None else to_str(zero, "zero.print")
    point = decimal if isinstance(decimal, str) else option("OutDec", ".")
    return Marks(
        big, big_interval, small, small_interval, point, zero_text, replace_zero, drop_trailing
    )


def with_marks(texts: list[str], marks: Marks, preserve_width: str) -> list[str]:
    """Texts with marks put in; each keeps its width if it can, or all get a common one."""
    if marks.is_plain:
        return texts
    marked = list(map(marks.apply, texts))
    growth = [len(new) - len(old) for new, old in zip(marked, texts, strict=True)]
    if preserve_width == "none" or max(growth, default=0) <= 0:
        return marked
    if preserve_width == "common":
        return pad_all(marked)
    return [
        text[min(max(extra, 0), len(text) - len(text.lstrip(" "))) :]
        for text, extra in zip(marked, growth, strict=True)
    ]


def justified(data: Array, width: int, justify: str, na_encode: bool = True) -> list[str | None]:
    """Strings padded to a common width, which allows for the escapes that printing would add."""
    texts: list[Any] = data.tolist()
    if na_encode:
        texts = ["NA" if text is None else text for text in texts]
    if justify == "none":
        return texts
    joined = "".join(filter(None, texts))
    if joined.isascii() and joined.isprintable() and "\\" not in joined and justify != "centre":
        width = max(width, max(map(len, filter(None, texts)), default=0))
        fill = str.ljust if justify == "left" else str.rjust
        return [text if text is None else fill(text, width) for text in texts]
    sizes = [0 if text is None else display_width(quote_string(text, "")) for text in texts]
    width = max([width, *sizes])
    return [
        text if text is None else pad(text, width - size + display_width(text), justify)
        for text, size in zip(texts, sizes, strict=True)
    ]


def text_like(x: Vector, texts: Any) -> Character:
    """Strings with the names and shape of `x`."""
    return Character(string_array(texts), shape_of(x))


def _format_list(r: Evaluator, x: RList, options: dict[str, Any]) -> Character:
    texts = []
    for item in x.data:
        flat = r.call("unlist", item)
        if inherits(flat, "factor"):
            flat = boxed(flat).replace_attrs(None)
        texts.append(", ".join(map(str, as_strings(r.call("format.default", flat, **options)))))
    return Character(string_array(texts), shape_of(x))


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
    if digits is None:
        digits = int(option("digits", 7))
    elif not 0 < digits <= 22:
        raise RError(f"invalid value {digits} for 'digits' argument")
    if isinstance(vector, Double):
        texts = _double_texts(vector.data, digits, nsmall, _scipen(scientific), trim is True)
    elif isinstance(vector, Complex):
        texts = complex_cells(vector.data, digits)
    else:
        texts = ["NA" if text is None else text for text in as_strings(vector).tolist()]
    widths = set(map(len, texts)) or {0}
    if (width := max(width or 0, 0 if trim is True else max(widths))) > min(widths):
        texts = [text.rjust(width) for text in texts]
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
    """A value protected by `I()` as strings; each element of a list is cut to `width`."""
    plain = set_attr(x, "class", strings([each for each in x.classes if each != "AsIs"]))
    if not isinstance(x, RList) or is_object(plain):
        return r.call("format", plain, dots)
    texts = [r.call("toString", r.call("unlist", item), width=width) for item in x.data]
    return Character(string_array(pad_all(texts)), shape_of(x))


@builtin(
    f"prettyNum(x, {MARK_FORMALS}, input.d.mark = decimal.mark,"
    ' preserve.width = c("common", "individual", "none"), zero.print = NULL,'
    " replace.zero = FALSE, drop0trailing = FALSE, is.cmplx = NA, ...)",
    ignore=("is.cmplx",),
)
def pretty_num(
    r: Evaluator,
    x: Vector,
    big_mark: str,
    big_interval: Interval,
    small_mark: str,
    small_interval: Interval,
    decimal_mark: str | Missing,
    input_d_mark: str | Missing,
    preserve_width: Choice,
    zero_print: Value,
    replace_zero: bool,
    drop0trailing: bool,
    dots: Dots,
) -> Character:
    """Numbers, each formatted by itself, with marks such as a comma between thousands."""
    marks = read_marks(
        big_mark, big_interval, small_mark, small_interval, decimal_mark, zero_print, replace_zero,
        drop0trailing,
    )  # fmt: skip
    if isinstance(x, Character):
        point = input_d_mark if isinstance(input_d_mark, str) else marks.decimal
        texts = ["NA" if text is None else text.replace(point, ".") for text in x.data.tolist()]
    else:
        texts = [r.call("format", item, dots, decimal_mark=".") for item in x.elements()]
        preserve_width = "none"
    return text_like(x, with_marks(texts, marks, preserve_width))


def format_p_values(
    values: Any, digits: int, eps: float = 2.0**-52, na_form: str = "NA", **options: Any
) -> list[str]:
    """`format.pval`; `options` are `nsmall` and `scipen`."""
    data = np.asarray(values, dtype=np.float64).ravel(order="F")
    texts = np.full(len(data), na_form, dtype=object)
    tiny, shown = data < eps, data >= eps
    exponents = np.floor(np.log10(np.where(data > 0, data, 1e-50)))
    fixed = (exponents >= -3) | ((exponents == -4) & (digits > 1))
    for group in (shown & fixed, shown & ~fixed):
        parts = _double_texts(data[group], digits, options.get("nsmall", 0), options.get("scipen"))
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
    pv: Doubles, digits: int | Missing, eps: float | Missing, na_form: str, dots: Dots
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


@builtin("noquote(obj, right = FALSE)")
def noquote(obj: Value, right: bool) -> Value:
    """Mark strings so that they print without quotes."""
    if inherits(obj, "noquote"):
        return obj
    classes = [*boxed(obj).classes, "noquote"] if obj is not None else ["noquote"]
    names = [""] * (len(classes) - 1) + ["right"] if right else None
    return set_attr(obj, "class", strings(classes, names))


@method("print.noquote(x, quote = FALSE, right = FALSE, ...)", visible=False)
def print_noquote(r: Evaluator, x: Vector, quote: bool, right: bool | Missing, dots: Dots) -> Value:
    """Show strings without quotes."""
    if right is MISSING:
        names = names_of(attr(x, "class"))
        right = names is not None and "right" in names.tolist()
    plain = set_attr(x, "class", strings([each for each in x.classes if each != "noquote"]))
    r.call("print", plain, dots, quote=quote, right=right)
    return x


@method("`[.noquote`(x, ...)")
def subset_noquote(dispatch: Dispatch, x: Vector, dots: Subscripts) -> Value:
    """Part of a vector, still to be printed without quotes."""
    return set_attr(dispatch.next(x, dots), "class", x.attr("class"))


@method("c.noquote(..., recursive = FALSE)")
def concatenate_noquote(r: Evaluator, dots: Dots, recursive: bool) -> Value:
    """Join vectors that print without quotes."""
    plain = Dots([set_attr(x, "class", None) for x in dots], dots.names)
    return noquote(r.call("c", plain, recursive=recursive), False)
