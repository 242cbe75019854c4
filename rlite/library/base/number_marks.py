"""`prettyNum`, and the arguments for marks in numbers that `format` and `formatC` share."""

from __future__ import annotations

from operator import sub
from typing import Annotated

from rlite.interpreter.parameters import to_bool, to_str
from rlite.library.api import (
    Between,
    Choice,
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    option,
)
from rlite.library.base.text_values import text_like
from rlite.printing.marks import Marks
from rlite.printing.text import pad_all
from rlite.runtime.attributes import is_object
from rlite.runtime.build import boxed, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Atomic, Character, Logical, RList, Vector, length

Interval = Annotated[int, Between(1)]

MARK_FORMALS = (
    'big.mark = "", big.interval = 3L, small.mark = "", small.interval = 5L,'
    ' decimal.mark = getOption("OutDec")'
)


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
    marked = marks.apply_to_all(texts)
    growth = list(map(sub, map(len, marked), map(len, texts)))
    if preserve_width == "none" or max(growth, default=0) <= 0:
        return marked
    if preserve_width == "common":
        return pad_all(marked)
    if " " not in "".join(texts):
        return marked
    return [
        text[min(max(extra, 0), len(text) - len(text.lstrip(" "))) :]
        for text, extra in zip(marked, growth, strict=True)
    ]


@builtin(
    f"prettyNum(x, {MARK_FORMALS}, input.d.mark = decimal.mark,"
    ' preserve.width = c("common", "individual", "none"), zero.print = NULL,'
    " replace.zero = FALSE, drop0trailing = FALSE, is.cmplx = NA, ...)",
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
    if is_object(x) and r.find_method("format", x.classes) and not (x.dim or is_frame(x)):
        labels = [r.call("format", item, dots) for item in r.call("as.list", x)]  # such as dates
        return strings(
            with_marks([as_strings(each)[0] for each in labels], marks, "none"),
            x.names if isinstance(x, Atomic) else None,
        )
    if isinstance(x, RList) and any(length(item) != 1 for item in x.data):
        raise RError("each element of 'x' must be one number")
    if isinstance(x, Character):
        point = input_d_mark if isinstance(input_d_mark, str) else marks.decimal
        texts = ["NA" if text is None else text.replace(point, ".") for text in x.data.tolist()]
    else:
        texts = [r.call("format", item, dots, decimal_mark=".") for item in x.elements()]
        preserve_width = "none"
    texts = with_marks(texts, marks, preserve_width)
    return text_like(x, texts) if isinstance(x, Character) else strings(texts, x.names)
