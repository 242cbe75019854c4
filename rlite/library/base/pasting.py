"""Joining values into text: `paste`, `cat` and `toString`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice, repeat
from typing import Any

from rlite.interpreter.parameters import to_float, to_strings
from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
    option,
    warn,
)
from rlite.printing.cells import complex_cells
from rlite.printing.text import display_width
from rlite.printing.wrapping import trim_to_width
from rlite.runtime.build import boxed, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.number_text import number_text
from rlite.runtime.values import (
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    RList,
    Symbol,
    type_of,
)

_EXACT_SCALARS = frozenset((str, int))  # Python writes these as R does


def texts_or_na(data: Array) -> list[str]:
    """Strings as a Python list, with "NA" for NA."""
    texts: list[Any] = data.tolist()
    has_na = None in texts if len(texts) < 100 else Character(data).has_na()
    return ["NA" if text is None else text for text in texts] if has_na else texts


def recycled(items: Sequence[Any], count: int) -> Iterable[Any]:
    """`count` items, starting over as often as needed."""
    if len(items) == count:
        return items
    return repeat(items[0], count) if len(items) == 1 else islice(cycle(items), count)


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


def _cat_texts(x: Value, place: int) -> list[str]:
    if type(x) is str:
        return [x]
    vector = boxed(x)
    if isinstance(vector, Double):
        digits, mark = int(option("digits", 7)), option("OutDec", ".")
        return [number_text(number, digits).replace(".", mark) for number in vector.data.tolist()]
    if isinstance(vector, Complex):
        digits = int(option("digits", 7))
        return [complex_cells(number, digits)[0] for number in vector.data.reshape(-1, 1)]
    if isinstance(vector, (Atomic, Symbol)):
        return texts_or_na(as_strings(vector))
    if x is None or (isinstance(x, RList) and not len(x)):
        return []
    raise RError(f"argument {place + 1} (type '{type_of(x)}') cannot be handled by 'cat'")


def _cat_pieces(
    values: list[Value], separators: list[str], fill: float, labels: list[str]
) -> Iterator[str]:
    """What `cat` writes; `fill` is the width of a line, or 0 for none."""
    line_labels = cycle([label + " " for label in labels] or [""])
    used = count = 0
    started = False
    for place, x in enumerate(values):
        if x is None:
            continue
        if place:
            yield separators[count % len(separators)]
            count += 1
        for number, text in enumerate(_cat_texts(x, place)):
            if number:
                yield separators[count % len(separators)]
                count += 1
            if fill:
                needed = display_width(text) + display_width(separators[count % len(separators)])
                if not started or used + needed > fill:
                    label = next(line_labels)
                    yield "\n" * started + label
                    used, started = display_width(label), True
                used += needed
            yield text
    if fill or any("\n" in separator for separator in separators):
        yield "\n"


def _fill_width(fill: Value) -> float:
    if type(fill) is bool:
        return float(option("width", 80)) if fill else 0
    width = to_float(fill, "fill")
    if not width > 0:
        warn("non-positive 'fill' argument will be ignored")
        return 0
    return width


@builtin(
    'cat(..., file = "", sep = " ", fill = FALSE, labels = NULL, append = FALSE)', visible=False
)
def cat(
    r: Evaluator,
    dots: Dots,
    file: Value,
    sep: Value,
    fill: Value,
    labels: Strings | None,
    append: bool,
) -> None:
    """Write values as they are, with `sep` between them and no quotes or final newline."""
    if type(sep) is str:
        separators = [sep]
    elif isinstance(sep, Character):
        separators = texts_or_na(sep.data) or [""]
    else:
        raise RError("invalid 'sep' specification")
    line_labels = [] if labels is None else texts_or_na(labels)
    pieces = _cat_pieces(dots.values, separators, _fill_width(fill), line_labels)
    if type(file) is not str or file:
        from rlite.files.connection import write_text  # most scripts write no file

        write_text(r, file, "".join(pieces), append)
        return
    written: list[str] = []
    try:
        written.extend(pieces)  # what comes before a bad argument is still written
    finally:
        r.out.write("".join(written))
