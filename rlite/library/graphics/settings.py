"""The graphical parameters, and how each is read from an R value and checked."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from rlite.library.graphics.arguments import (
    colours,
    coordinates,
    flag,
    line_types,
    number,
    symbol_codes,
)
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_logicals, as_strings
from rlite.runtime.errors import RError
from rlite.runtime.values import (
    NA_LOGICAL,
    Character,
    Value,
    length,
)


def _invalid(name: str) -> RError:
    return RError(f'invalid value specified for graphical parameter "{name}"')


def _sized(value: Value, name: str, count: int) -> Value:
    if length(value) != count:
        raise RError(f'graphical parameter "{name}" has the wrong length')
    return value


def _numeric(
    count: int = 1, low: float = -math.inf, high: float = math.inf, kind: Any = float
) -> Callable[[Value, str], Any]:
    def read(value: Value, name: str) -> Any:
        items = coordinates(_sized(value, name, count)).tolist()
        if not all(low <= item <= high and math.isfinite(item) for item in items):
            raise _invalid(name)
        return kind(items[0]) if count == 1 else tuple(map(kind, items))

    return read


def _letter(choices: str) -> Callable[[Value, str], str]:
    def read(value: Value, name: str) -> str:
        vector = boxed(value)
        text = vector.data[0] if isinstance(vector, Character) and len(vector) else None
        if not text or text[0] not in choices:
            raise _invalid(name)
        return str(text[0])

    return read


def _named_choice(*choices: str) -> Callable[[Value, str], str]:
    def read(value: Value, name: str) -> str:
        text = as_strings(_sized(value, name, 1))[0] or ""
        if text.isdigit():
            return choices[int(text) % len(choices)]
        if text not in choices:
            raise RError(f"invalid line {name[1:]}")
        return str(text)

    return read


def _bounds(value: Value, name: str) -> tuple[float, ...]:
    left, right, bottom, top = _numeric(4, 0, 1)(value, name)
    if left >= right or bottom >= top:
        raise _invalid(name)
    return left, right, bottom, top


def _extent(value: Value, name: str) -> tuple[float, ...]:
    left, right, bottom, top = _numeric(4)(value, name)
    if left == right or bottom == top:
        raise _invalid(name)
    return left, right, bottom, top


def _clipping(value: Value, name: str) -> bool | None:
    truth = as_logicals(_sized(value, name, 1))[0]
    return None if truth == NA_LOGICAL else bool(truth)


def _each(names: str, read: Callable[[Value, str], Any]) -> dict[str, Callable[[Value, str], Any]]:
    return dict.fromkeys(names.split(), read)


_POSITIVE = _numeric(low=1e-300)
# Those that a drawing function also takes as arguments, for the one call.
INLINE_READERS = {
    **_each("adj", _numeric(low=0, high=1)),
    **_each("ann", lambda value, name: flag(value)),
    **_each("bty", _letter("oOlL7cC[]uUn")),
    **_each("cex.axis cex.lab cex.main cex.sub lheight mkh", _POSITIVE),
    **_each("col.axis col.lab col.main col.sub fg", lambda value, name: colours(value)[0]),
    **_each("crt srt smo", _numeric()),
    **_each("err", _numeric(kind=int)),
    **_each("family", lambda value, name: str(as_strings(_sized(value, name, 1))[0])),
    **_each("font font.axis font.lab font.main font.sub", _numeric(low=1, kind=int)),
    **_each("lab", _numeric(3, 0, 1e4, int)),
    **_each("las", _numeric(low=0, high=3.9, kind=int)),
    **_each("lend", _named_choice("round", "butt", "square")),
    **_each("ljoin", _named_choice("round", "mitre", "bevel")),
    **_each("lmitre", _numeric(low=1)),
    **_each("mgp xaxp yaxp", _numeric(3)),
    **_each("tck tcl", lambda value, name: number(_sized(value, name, 1))),
    **_each("xaxs yaxs", _letter("ri")),
    **_each("xaxt yaxt", _letter("sltn")),
    **_each("xpd", _clipping),
}
READERS = INLINE_READERS | {
    **_each("ask new xlog ylog", lambda value, name: flag(_sized(value, name, 1))),
    **_each("bg col", lambda value, name: colours(_sized(value, name, 1))[0]),
    **_each("cex mex", _POSITIVE),
    **_each("fig omd", _bounds),
    **_each("fin pin", _numeric(2, 0)),
    **_each("lty", lambda value, name: line_types(_sized(value, name, 1))[0]),
    **_each("lwd ylbias", _numeric()),
    **_each("mai mar oma omi", _numeric(4, 0)),
    **_each("mfcol mfrow", _numeric(2, 1, 200, int)),
    **_each("pch", lambda value, name: symbol_codes(value)[0]),
    **_each("plt usr", _extent),
    **_each("ps", _numeric(low=0, kind=int)),
    **_each("pty", _letter("ms")),
}
