"""Graphical arguments, from R values to what the drawing layer takes."""

from __future__ import annotations

import math
import re
from typing import Annotated, Any

import numpy as np

from rlite.graphics.colours import TRANSPARENT, parse_codes, parse_colour
from rlite.graphics.devices import Devices
from rlite.graphics.display import Colour
from rlite.graphics.labels import Label, Maths
from rlite.graphics.shapes import LINE_TYPES
from rlite.interpreter.parameters import Between, to_strings
from rlite.runtime.build import boxed, to_value
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_doubles, as_logicals, as_strings
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.values import (
    NA,
    NA_LOGICAL,
    Array,
    Atomic,
    Character,
    Double,
    Expression,
    RList,
    length,
)

Size = Annotated[int, Between(0, 10**6)]  # of colours, of steps along a curve, and the like
_MANY_COLOURS = 500


def _flat(value: Any) -> Any:
    """An R vector for an R or Python value; a list is unlisted."""
    vector = boxed(to_value(value))
    return boxed(current().call("unlist", vector)) if isinstance(vector, RList) else vector


def coordinates(value: Any) -> Array:
    """Doubles for a value that stands for positions: numbers, a factor, dates."""
    kind = type(value)
    if kind is float or kind is int:
        return np.array((float(value),))
    if kind is Double:
        return value.data
    if kind is np.ndarray and value.ndim == 1:
        return value.astype(np.float64, copy=False)
    if isinstance(value, Atomic):
        return as_doubles(value)
    if isinstance(value, (np.ndarray, list, tuple, float)):
        return np.asarray(value, dtype=np.float64).ravel(order="F")
    if isinstance(value, RList) and "POSIXlt" in value.classes:
        value = current().call("as.POSIXct", value)
    return np.empty(0) if value is None else as_doubles(_flat(value))


def numbers(value: Any, default: float = math.nan) -> list[float]:
    if value is None:
        return [default]
    if type(value) is float or type(value) is int:
        return [float(value)]
    return [math.nan] if value is NA else coordinates(value).tolist() or [default]


def number(value: Any, default: float = math.nan) -> float:
    """The first element; `default` for NULL or NA."""
    if value is None or value is NA:
        return default
    first = numbers(value)[0]
    return default if math.isnan(first) else first


def flag(value: Any, default: bool = False) -> bool:
    """The first element as a truth value; `default` for NULL or NA."""
    if value is None or type(value) is bool:
        return default if value is None else value
    truths = as_logicals(_flat(value))
    return bool(truths[0]) if len(truths) and truths[0] != NA_LOGICAL else default


def _palette_colours(places: Array) -> list[Colour]:
    places = np.where(np.isfinite(places), places, 0).astype(np.int64)
    if len(places) and places.min() < 0:
        raise RError(f"numerical color values must be >= 0, found {places.min()}")
    palette = np.array(current().state(Devices).palette)
    return list(np.where(places > 0, palette[(places - 1) % len(palette)], TRANSPARENT).tolist())


def _text_colour(text: str | None) -> Colour:
    if text and text[0].isdigit():
        return _palette_colours(np.array([int(re.split(r"\D", text)[0])]))[0]
    return parse_colour(text)


def colours(value: Any, default: Colour = TRANSPARENT) -> list[Colour]:
    """Names, codes or places in the palette. NA and 0 are transparent."""
    if type(value) is str:
        return [_text_colour(value)]
    if value is None:
        return [default]
    if type(value) in (int, float) and 1 <= value < math.inf:
        palette = current().state(Devices).palette
        return [palette[int(value - 1) % len(palette)]]
    vector = _flat(value)
    if vector is None or not length(vector):
        return [default]
    if isinstance(vector, Character):
        texts = vector.data.tolist()
        if len(texts) > _MANY_COLOURS and (codes := parse_codes(texts)):
            return codes
        known = {text: _text_colour(text) for text in dict.fromkeys(texts)}
        return [known[text] for text in texts]
    if not isinstance(vector, Atomic):
        raise RError("invalid color specification")
    return _palette_colours(as_doubles(vector))


def _line_type(item: str | float | None) -> str:
    if not isinstance(item, str):
        if item is None or math.isnan(item):
            return "blank"
        if item < 0 or math.isinf(item):
            raise RError("invalid line type")
        return LINE_TYPES[(int(item) - 1) % 6 + 1 if item >= 1 else 0]
    if item in LINE_TYPES:
        return item
    if len(item) not in (2, 4, 6, 8):
        raise RError("invalid line type: must be length 2, 4, 6 or 8 which are non-zero")
    if not re.fullmatch("[1-9A-Fa-f]+", item):
        raise RError("invalid hex digit in 'color' or 'lty'")
    return item.upper()


def line_types(value: Any, default: str = "solid") -> list[str]:
    if value is None:
        return [default]
    if type(value) in (str, int, float):
        return [_line_type(value)]
    vector = _flat(value)
    items = vector.data.tolist() if isinstance(vector, Character) else as_doubles(vector).tolist()
    return [_line_type(item) for item in items] or [default]


def symbol_codes(value: Any, default: int | None = 1) -> list[int | None]:
    """`pch`: the number of a shape, or the code of a character; None draws nothing."""
    if value is None:
        return [default]
    if type(value) is float and math.isfinite(value):
        return [int(value)]
    vector = _flat(value)
    if isinstance(vector, Character):
        return [ord(text[0]) if text else None for text in vector.data.tolist()] or [default]
    codes = as_doubles(vector).tolist()
    return [int(code) if math.isfinite(code) else None for code in codes] or [default]


def _formula_label(expr: Any) -> Label:
    return expr if isinstance(expr, str) else Maths(expr)


def labels_of(value: Any) -> list[Label]:
    """Text, or formulas for an expression, a call or a name."""
    if type(value) is str:
        return [value]
    if type(value) is int:
        return [str(value)]
    value = to_value(value)
    if isinstance(value, Expression):
        return [_formula_label(expr) for expr in value.data]
    if isinstance(value, Call) and value.classes:
        return list(as_strings(current().call("as.character", value)).tolist())
    if isinstance(value, (Call, Symbol)):
        return [Maths(value)]
    return [] if value is None else list(to_strings(value).tolist())


def limits(value: Any, name: str) -> tuple[float, float]:
    """`xlim` or `ylim`."""
    ends = list(map(float, value)) if isinstance(value, (list, tuple)) else numbers(value)
    if len(ends) != 2 or isinstance(value, Character):
        raise RError(f"invalid '{name}' value")
    if not all(map(math.isfinite, ends)):
        raise RError(f"need finite '{name}' values")
    return ends[0], ends[1]


def finite_range(values: Array) -> tuple[float, float]:
    if len(values):
        low, high = float(values.item(values.argmin())), float(values.item(values.argmax()))
        if math.isfinite(low) and math.isfinite(high):
            return low, high
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (math.inf, -math.inf)


def known_range(values: Array) -> tuple[float, float]:
    """Infinite values count, so a plot that would have to leave them out is refused."""
    return (-math.inf, math.inf) if np.isinf(values).any() else finite_range(values)


def given_or(value: Any, default: Any) -> Any:
    return default if value is None else value
