"""`cat`: writing values as they are."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle

from rlite.interpreter.parameters import to_float
from rlite.library.api import Dots, Evaluator, RError, Strings, Value, builtin, option, warn
from rlite.library.base.text_values import texts_or_na
from rlite.printing.cells import complex_cells
from rlite.printing.text import display_width
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_strings
from rlite.runtime.number_text import number_text
from rlite.runtime.values import Atomic, Character, Complex, Double, RList, Symbol, type_of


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
