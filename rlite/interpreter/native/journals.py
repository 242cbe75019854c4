"""What it takes to undo a closure's assignments to the evaluator's variables.

A journal is two stores. The first holds pairs of a position and the element that was there. The
second holds the variable's own words at the last checkpoint; its `CHANGED` says that the variable
has been replaced since, and then its memory holds the elements that the pairs refer to.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rlite.interpreter.native.layout import Variable
from rlite.interpreter.native.operands import (
    ADDRESS,
    CHANGED,
    COLUMNS,
    DOUBLE,
    LENGTH,
    NUMBER,
    ROOM,
    ROWS,
    STORE_WORDS,
    TAG,
    Form,
    Items,
    Scalar,
    Store,
)
from rlite.runtime.values import Double

if TYPE_CHECKING:
    from rlite.interpreter.native.exchange import Exchange
    from rlite.interpreter.native.selections import Selection
    from rlite.interpreter.native.variables import Variables

JOURNAL_WORDS = 2 * STORE_WORDS
_MOST_NUMBERS = 2**23


def _noted_fields(variable: Variable) -> tuple[int, ...]:
    if not variable.form.is_vector:
        return NUMBER, TAG
    return (TAG, LENGTH, ROWS, COLUMNS)[: 2 * len(variable.form.axes)]


def _stores(w: Variables, variable: Variable) -> tuple[Store, Store]:
    pairs, before = (Store(w.word(variable.journal + at), Form(True)) for at in (0, STORE_WORDS))
    return pairs, before


def write_checkpoint(w: Variables, variable: Variable) -> None:
    pairs, before = _stores(w, variable)
    for field in _noted_fields(variable):
        w.set_field(before, field, w.field(w.store_of(variable), field))
    if variable.form.is_vector:
        w.set_field(pairs, LENGTH, "0")
        w.set_field(before, CHANGED, "0")


def note_old_items(w: Variables, variable: Variable, x: Items, chosen: Selection) -> None:
    """Before some elements are overwritten."""
    pairs, before = _stores(w, variable)
    with w.when(w.holds("eq", w.field(before, CHANGED), "0")):
        w.check("slt", w.field(pairs, LENGTH), str(_MOST_NUMBERS))
        with w.positions(chosen.size or "1") as at:
            position = chosen.at(at)
            pair = w.integer(position), Scalar(x.at(position), DOUBLE)
            w.append(pairs, *map(w.as_items, pair))


def note_old_vector(w: Variables, variable: Variable) -> None:
    """Before a vector is replaced by one that is not made from it any more."""
    _, before = _stores(w, variable)
    with w.when(w.holds("eq", w.field(before, CHANGED), "0")):
        w.swap_memory(w.store_of(variable), before)
        w.set_field(before, CHANGED, "1")


def undo(exchange: Exchange, variable: Variable) -> None:
    words, start, before = exchange.words, variable.start, variable.journal + STORE_WORDS
    is_replaced = variable.form.is_vector and words[before + CHANGED]
    for field in (*_noted_fields(variable), *((ADDRESS, ROOM) if is_replaced else ())):
        words[start + field] = words[before + field]
    if not variable.form.is_vector:
        return
    pairs = exchange.elements(variable.journal).reshape(-1, 2)
    pairs = pairs[pairs[:, 0] < words[start + LENGTH]]
    places, firsts = np.unique(pairs[:, 0].astype(np.intp), return_index=True)
    old = pairs[firsts, 1]
    if variable.is_copied:
        exchange.elements(start)[places] = old
    else:
        x, room = exchange.held[start].value, exchange.held[start].buffer  # it may have grown
        data = x.data if room is None else room
        data[places] = old if type(x) is Double else np.nan_to_num(old, nan=x.na)
