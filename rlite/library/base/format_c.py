"""`formatC`: each number by itself, in a format of C's."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rlite.library.api import Missing, RError, Strings, Value, builtin, warn
from rlite.library.base.number_marks import MARK_FORMALS, Interval, read_marks, with_marks
from rlite.library.base.sprintf import MAX_WIDTH, Spec, double_fields, integer_fields
from rlite.library.base.text_values import texts_or_na
from rlite.printing.text import pad_all, widest
from rlite.runtime.build import strings
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.number_text import non_finite_text, significant
from rlite.runtime.values import NA_REAL, Array, Atomic, Character, Complex, Double, Integer

_REAL_FORMATS = ("f", "e", "E", "g", "G", "fg")


def _significant_fixed(number: float, spec: Spec) -> str:
    """The format "fg": fixed notation, where the precision counts significant digits."""
    if not number:
        return "0"
    digits = max(int(spec.precision or 0), 1)
    exponent, needed = significant(number, digits)
    decimals = (digits if "#" in spec.flags else needed) - exponent - 1
    return spec._replace(precision=str(max(decimals, 0)), letter="f").template % number


def _real_texts(data: Array, spec: Spec) -> list[str]:
    finite = np.isfinite(data)
    if spec.letter != "fg" and finite.all():
        return double_fields(data, spec)
    texts = np.empty(len(data), dtype=object)
    if spec.letter == "fg":
        texts[finite] = [_significant_fixed(number, spec) for number in data[finite].tolist()]
    else:
        texts[finite] = double_fields(data[finite], spec)
    others = [non_finite_text(number) for number in data[~finite].tolist()]
    spec = spec._replace(width=str(max(int(spec.width or 0), widest(others))))
    texts[~finite] = list(map(spec.padded, others))
    return texts.tolist()


def _number_texts(x: Atomic, spec: Spec) -> list[str]:
    if spec.letter in _REAL_FORMATS:
        return _real_texts(as_doubles(x), spec)
    if spec.letter == "d" and isinstance(x, Integer) and "#" not in spec.flags:
        return integer_fields(x.data, spec._replace(precision=None))
    if spec.letter == "d":  # as a double, so that a count past the integer range still shows
        whole = spec._replace(precision="0", letter="f", flags=spec.flags.replace("#", ""))
        data = as_doubles(x)
        return _real_texts(np.where(np.isnan(data), NA_REAL, np.trunc(data) + 0.0), whole)
    if spec.letter in ("o", "x", "X") and not isinstance(x, Double):
        return integer_fields(as_integers(x), spec._replace(precision=None))
    raise RError("""'format' must be one of {"f","e","E","g","G", "fg", "s"}""")


@builtin(
    'formatC(x, digits = NULL, width = NULL, format = NULL, flag = "", mode = NULL,'
    f' {MARK_FORMALS}, preserve.width = "individual", zero.print = NULL, replace.zero = TRUE,'
    " drop0trailing = FALSE)"
)
def format_c(
    x: Atomic,
    digits: int | None,
    width: int | None,
    format: str | None,
    flag: Strings,
    mode: str | None,
    big_mark: str,
    big_interval: Interval,
    small_mark: str,
    small_interval: Interval,
    decimal_mark: str | Missing,
    preserve_width: Literal["individual", "common", "none"],
    zero_print: Value,
    replace_zero: bool,
    drop0trailing: bool,
) -> Character:
    """Numbers as strings in a C format: "f" for decimals, "e", "g", or "d" for whole numbers."""
    if (flags := "".join(map(str, flag[:1]))).strip("0+- #'I"):
        raise RError("'flag' should contain only characters in [0+- #'I]")
    if isinstance(x, Complex):
        raise RError("unsupported type")
    if max(abs(width or 0), digits or 0) > MAX_WIDTH:
        raise RError("'width' or 'digits' is too large")
    is_real = isinstance(x, Double) if mode is None else mode == "double"
    letter = format or ("g" if is_real else "d")
    if format == "s" and not isinstance(x, Character):
        warn('coercing argument to "character" for format="s"')
    is_text = format == "s" or isinstance(x, Character)
    if width is None:
        width = 0 if digits is None or is_text else digits + 1
    elif width == 0 and not is_text:
        width = digits if digits is not None else 2 if letter == "d" else 4
    if digits is None or digits < 0:
        digits = 4
    flags = flags.replace("'", "").replace("I", "") + "-" * (width < 0)
    spec = Spec(flags, str(abs(width) or ""), str(digits), letter)
    if is_text:
        texts = pad_all(texts_or_na(as_strings(x)), abs(width), "left" if "-" in flags else "right")
    else:
        texts = _number_texts(x, spec)
    marks = read_marks(
        big_mark, big_interval, small_mark, small_interval, decimal_mark, zero_print, replace_zero,
        drop0trailing,
    )  # fmt: skip
    kept = {**x.attrs, "class": None} if x.attrs and len(x) else {}
    return strings(with_marks(texts, marks, preserve_width)).with_attrs(kept)
