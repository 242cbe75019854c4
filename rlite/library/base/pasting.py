"""Joining values into text: `paste` and `toString`."""

from __future__ import annotations

from rlite.interpreter.parameters import to_strings
from rlite.library.api import Dots, Value, builtin, generic, method, option
from rlite.library.base.text_values import recycled, texts_or_na
from rlite.printing.text import display_width
from rlite.printing.wrapping import trim_to_width
from rlite.runtime.build import strings
from rlite.runtime.number_text import number_text
from rlite.runtime.values import Double

_EXACT_SCALARS = frozenset((str, int))  # Python writes these as R does


def _paste_column(x: Value) -> list[str]:
    if type(x) is str:
        return [x]
    if type(x) is int:
        return [str(x)]
    if type(x) is float:
        texts = [number_text(x)]
    else:
        texts = texts_or_na(to_strings(x))
        if not isinstance(x, Double) or x.classes:
            return texts
    mark = option("OutDec", ".")
    return texts if mark == "." else [text.replace(".", mark) for text in texts]


@builtin('paste(..., sep = " ", collapse = NULL, recycle0 = FALSE)')
def paste(dots: Dots, sep: str, collapse: str | None, recycle0: bool) -> Value:
    """Join vectors into strings, element by element; `collapse` then joins those into one."""
    if dots.values and _EXACT_SCALARS.issuperset(map(type, dots.values)):
        return sep.join(map(str, dots.values))
    columns = [_paste_column(x) for x in dots.values]
    count = max(map(len, columns), default=0)
    if recycle0 and not all(columns):
        count = 0
    if count == 1:
        return sep.join([column[0] if column else "" for column in columns])
    if len(columns) == 1 and count:
        joined = columns[0]
    else:
        rows = zip(*[recycled(column or [""], count) for column in columns], strict=False)
        joined = list(map(sep.join, rows)) if count else []
    return strings(joined) if collapse is None else collapse.join(joined)


@builtin("paste0(..., collapse = NULL, recycle0 = FALSE)")
def paste0(dots: Dots, collapse: str | None, recycle0: bool) -> Value:
    """Join vectors into strings, element by element, with nothing between the parts."""
    return paste(dots, "", collapse, recycle0)


generic(__name__, "toString(x, ...)")


@method('toString.default(x, width = NULL, collapse = ", ", ...)')
def to_string(x: Value, width: int | None, collapse: str, dots: Dots) -> str:
    """One string that lists the elements, cut to `width` if that is given."""
    text = collapse.join(_paste_column(x))
    if not width or display_width(text) <= width:
        return text
    return trim_to_width(text, max(width, 6) - 4) + "...."
