"""Making one column of a table, from its strings or straight from the text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.threads import gathered
from rlite.files.columns import Conversion, column_as, guess_column
from rlite.runtime.coerce import data_as
from rlite.runtime.errors import RError
from rlite.runtime.letters import Letters
from rlite.runtime.number_reading import Decimals
from rlite.runtime.number_text import parse_number
from rlite.runtime.repeats import LONG
from rlite.runtime.text_search import equal_to
from rlite.runtime.texts import Texts
from rlite.runtime.unmade_texts import JoinedTexts, RepeatedTexts
from rlite.runtime.values import (
    MAX_INTEGER,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
)

_SAMPLE = 20  # fields
_DECIMAL = r" *[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?"


class Converter(NamedTuple):
    """Makes a column of this class, or with None of the one that suits it."""

    cls: Any
    conversion: Conversion

    def __call__(self, texts: Sequence[str]) -> Atomic:
        if self.cls is None:
            return guess_column(texts, self.conversion)
        return column_as(self.cls, texts, self.conversion)

    def may_be_decimals(self, sample: list[str]) -> bool:
        na_strings, dec, numerals, _ = self.conversion
        if self.cls not in (None, Integer, Double) or numerals != "allow.loss" or dec not in ".,":
            return False
        present = [text for text in sample if text and text not in na_strings]
        return bool(present) and all(map(re.compile(_DECIMAL).fullmatch, present))

    def completed(self, found: Decimals, letters: Letters, *bounds: Array) -> Atomic | None:
        """The column of some `decimals`, whose odd ones are read here; None if one is no number."""
        values, is_odd, has_point = found
        for code in filter(None, self.conversion.na_strings - {"NA"}):  # such as -99
            if (number := parse_number(code.replace(",", "."))) is not None:
                is_odd = is_odd | (values == number)
        odd = is_odd.nonzero()[0]
        values[odd] = has_point[odd] = 0
        is_whole = not has_point.any() and np.abs(values).max() <= MAX_INTEGER
        if self.cls is Integer and not is_whole:
            return None
        kind = Integer if is_whole and self.cls is not Double else Double
        if not len(odd):
            return kind(values.astype(kind.dtype, copy=False))
        texts, places = letters.distinct_pieces(*(each[odd] for each in bounds))
        try:
            rest = self(["0", *texts])  # the zero keeps them from being read as logical values
        except RError:
            return None
        if not isinstance(rest, (Integer, Double)):
            return None
        kind = Double if isinstance(rest, Double) else kind
        column = kind(values.astype(kind.dtype, copy=False))
        column.data[odd] = data_as(rest, kind)[1:][slice(None) if places is None else places]
        return column

    def of_joined(self, texts: JoinedTexts) -> Atomic:
        """Fields that repeat are converted once, and words that do not stay joined."""
        if texts.count < LONG:
            return self(texts.strings.tolist())
        if texts.seem_few() and (repeats := texts.by_groups()) is not None:
            entries, numbers, firsts = repeats
            column = self(entries.strings.tolist())
            if isinstance(column, Character):
                return RepeatedTexts(Texts(column.data), numbers, firsts).vector()
            return column.like(gathered(column.data, numbers))
        sample = texts.at(np.arange(0, texts.count, texts.count // _SAMPLE)).tolist()
        if (self.cls or self(sample).plain) is not Character:
            return self(texts.strings.tolist())
        masks = (equal_to(texts, text) for text in self.conversion.na_strings if text is not None)
        is_na = reduce(np.logical_or, masks, np.zeros(texts.count, bool))
        return (texts.without(is_na) if is_na.any() else texts).vector()


Converters = Sequence[Converter | None]


def dealt_columns(cells: list[str], converters: Converters) -> list[Atomic | None]:
    """The columns that have a converter, from the fields of all rows one after another."""
    width = len(converters)
    return [each and each(cells[place::width]) for place, each in enumerate(converters)]
