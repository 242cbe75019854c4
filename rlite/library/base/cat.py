"""`cat`: writing values as they are."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle

from rlite.interpreter.parameters import to_float
from rlite.library.api import Dots, Evaluator, RError, Strings, Value, builtin, option, warn
from rlite.library.base.text_values import texts_or_na
from rlite.printing.cells import complex_cells
from rlite.runtime.build import boxed
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.number_text import number_list, number_text
from rlite.runtime.values import Atomic, Character, Complex, Double, RList, type_of


def _double_texts(numbers: list[float]) -> list[str]:
    digits, mark = int(option("digits", 7)), option("OutDec", ".")
    texts = [number_text(numbers[0], digits)] if len(numbers) == 1 else number_list(numbers, digits)
    return texts if mark == "." else [text.replace(".", mark) for text in texts]


def _cat_texts(x: Value, place: int) -> list[str]:
    if type(x) is str or type(x) is int:
        return [str(x)]
    if type(x) is float:
        return _double_texts([x])
    vector = boxed(x)
    if isinstance(vector, Double):
        return _double_texts(vector.data.tolist())
    if isinstance(vector, Complex):
        digits = int(option("digits", 7))
        return [complex_cells(number, digits)[0] for number in vector.data.reshape(-1, 1)]
    if isinstance(vector, (Atomic, Symbol)):
        return texts_or_na(as_strings(vector))
    if x is None or (isinstance(x, RList) and not len(x)):
        return []
    raise RError(f"argument {place + 1} (type '{type_of(x)}') cannot be handled by 'cat'")


def _size(text: str) -> int:
    """R fills lines by bytes."""
    return len(text.encode("utf-8", "replace"))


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
                needed = _size(text) + _size(separators[count % len(separators)])
                if not started or used + needed > fill:
                    label = next(line_labels)
                    yield "\n" * started + label
                    used, started = _size(label), True
                used += needed
            yield text
    if fill or any("\n" in separator for separator in separators):
        yield "\n"


def _plain_pieces(values: list[Value], sep: str, written: list[str]) -> None:
    """`_cat_pieces` for one separator and no filling, added to `written`."""
    for place, x in enumerate(values):
        if x is not None:
            if place:
                written.append(sep)
            written.append(x if type(x) is str else sep.join(_cat_texts(x, place)))
    if "\n" in sep:
        written.append("\n")


def _separators(sep: Value) -> list[str]:
    if not isinstance(vector := boxed(sep), Character):
        raise RError("invalid 'sep' specification")
    return texts_or_na(vector.data) or [""]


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
    is_console = type(file) is str and not file
    written: list[str] = []
    try:
        if type(sep) is str and fill is False:
            _plain_pieces(dots.values, sep, written)
        else:
            line_labels = [] if labels is None else texts_or_na(labels)
            written += _cat_pieces(dots.values, _separators(sep), _fill_width(fill), line_labels)
    finally:
        if is_console:
            r.out.write("".join(written))  # even what comes before a bad argument
    if not is_console:
        from rlite.files.connection import write_text  # most scripts write no file

        write_text(r, file, "".join(written), append)
