"""Joining values into text: `paste` and `toString`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rlite.interpreter.parameters import to_strings
from rlite.library.api import Dots, Value, builtin, generic, method
from rlite.library.base.text_values import by_rows, recycled, texts_or_na
from rlite.printing.text import display_width
from rlite.printing.wrapping import trim_to_width
from rlite.runtime.attributes import is_object
from rlite.runtime.letters import NUL
from rlite.runtime.number_text import converted_text, number_texts
from rlite.runtime.texts import texts_of
from rlite.runtime.values import NA_INTEGER, Character, Double, Integer

_AS_THEY_ARE = (Character, Double, Integer)
_FEW = 30


def _piece(x: Any) -> Any:
    """An argument as one string, or as a vector of strings or plain numbers."""
    kind = type(x)
    if kind is str:
        return x
    if kind is int:
        return str(x)
    if kind is float:
        return converted_text(x)
    if kind is bool:
        return "TRUE" if x else "FALSE"
    return (
        x
        if isinstance(x, _AS_THEY_ARE) and not (x.attrs and is_object(x))
        else Character(to_strings(x))
    )


def _texts(piece: Any) -> list[str]:
    if type(piece) is str:
        return [piece]
    if isinstance(piece, Character):
        return texts_or_na(piece.data)
    if len(data := piece.data) < _FEW and data.dtype.kind == "i":
        return ["NA" if number == NA_INTEGER else f"{number}" for number in data.tolist()]
    return texts_or_na(number_texts(data))


def _collapsed(x: Any, collapse: str) -> str:
    if isinstance(x, Character) and type(x) is not Character:
        texts = texts_of(x)
        if texts.is_joined and not len(texts.missing):
            return texts.stretch(slice(0, texts.count))[1:-1].replace(NUL, collapse)
    return collapse.join(_texts(x))


def _columns(pieces: Sequence[Any], count: int) -> list[Any]:
    columns: list[Any] = []
    for column in pieces:
        if type(column) is not str and len(column := _texts(column)) != count:
            column = list(recycled(column or [""], count))
        columns.append(column)
    return columns


@builtin('paste(..., sep = " ", collapse = NULL, recycle0 = FALSE)')
def paste(dots: Dots, sep: str, collapse: str | None, recycle0: bool) -> Value:
    """Join vectors into strings, element by element; `collapse` then joins those into one."""
    pieces: list[Any] = []
    sizes = []  # of the vectors
    for x in dots.values:
        if type(x) is not str and type(x := _piece(x)) is not str:
            sizes.append(len(x))
        pieces.append(x)
    if pieces and not sizes:
        return sep.join(pieces)
    if len(pieces) == 1 and collapse is not None:
        return _collapsed(pieces[0], collapse)
    count = 0 if recycle0 and not all(sizes) else max([len(sizes) < len(pieces), *sizes])
    rows = by_rows(_columns, pieces, int(count), sep)
    return rows if collapse is None else _collapsed(rows, collapse)


@builtin("paste0(..., collapse = NULL, recycle0 = FALSE)")
def paste0(dots: Dots, collapse: str | None, recycle0: bool) -> Value:
    """Join vectors into strings, element by element, with nothing between the parts."""
    return paste(dots, "", collapse, recycle0)


generic(__name__, "toString(x, ...)")


@method("toString.default(x, width = NULL, ...)")
def to_string(x: Value, width: int | None, dots: Dots) -> str:
    """One string that lists the elements, cut to `width` if that is given."""
    text = ", ".join(_texts(_piece(x)))
    if not width or display_width(text) <= width:
        return text
    return trim_to_width(text, max(width, 6) - 4) + "...."
