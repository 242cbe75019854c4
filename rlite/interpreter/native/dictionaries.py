"""Environments that serve as tables of scalars, with keys that the program works out.

A table has two numbers for each string's number: the value, and the code of its tag. Assignments
also go to a log, which the evaluator plays back when the program ends.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rlite.interpreter.native.conversion import SCALAR_TAGS
from rlite.interpreter.native.emitter import literal
from rlite.interpreter.native.operands import (
    DOUBLE,
    LENGTH,
    NO_NAMES,
    NULL,
    STORE_WORDS,
    TEXT,
    UNSET,
    Form,
    Items,
    Known,
    Scalar,
    Store,
    Tag,
    UnsupportedError,
)
from rlite.interpreter.native.operations import ZERO
from rlite.interpreter.native.places import Finder, Place
from rlite.runtime.environment import Environment
from rlite.runtime.listing import Unhashed
from rlite.runtime.values import Array

if TYPE_CHECKING:
    from rlite.interpreter.native.exchange import Exchange
    from rlite.interpreter.native.expressions import Expressions

_OTHER, _INHERITED = TEXT.most + 1, TEXT.most + 2  # a value that is no scalar; a name further out
_LONGEST_LOG = 2**22


class Dictionary(NamedTuple):
    """The words of two stores, and one with the log's length at the last checkpoint."""

    table: int
    log: int
    checkpoint: int


def is_dictionary(x: Any) -> bool:
    """Whether a value is an environment such as `new.env` makes."""
    return type(x) in (Environment, Unhashed) and x.attrs is x.locks is None


class Entry:
    """The code for one key."""

    def __init__(self, w: Expressions, owner: Any, key: Any, inherits: bool = False) -> None:
        if not isinstance(owner, Known) or not is_dictionary(owner.value):
            raise UnsupportedError
        shared = w.shared
        if owner.place not in shared.dictionaries:
            starts = (shared.words(count) for count in (STORE_WORDS, STORE_WORDS, 1))
            shared.dictionaries[owner.place] = Dictionary(*starts)
            shared.converted += len(owner.value.vars)
        if inherits:
            shared.inheriting.add(owner.place)
        self.w, self.key = w, w.as_scalar(w.data(key, TEXT))
        starts = shared.dictionaries[owner.place][:2]
        self.table, self.log = (Store(w.word(start), Form(True)) for start in starts)
        w.require(w.test("one", self.key.number, w.constant("").number))
        self.position = w.count_by("mul", w.whole(self.key.number), "2")
        shared.effects += 1

    def _number(self, offset: str) -> str:
        w, cell = self.w, self.w.cell("double", ZERO)
        with w.when(w.holds("slt", self.position, w.field(self.table, LENGTH))):
            position = w.count_by("add", self.position, offset)
            w.store("double", w.read_item(self.table, position), cell)
        return w.load("double", cell)

    def _code(self, inherits: bool) -> str:
        w = self.w
        is_further_out = w.holds("eq", code := w.whole(self._number("1")), str(_INHERITED))
        if inherits:
            w.require(w.negated(is_further_out))
        return w.select(is_further_out, "i64", str(UNSET.least), code)

    def exists(self, inherits: bool) -> Scalar:
        return self.w.logical(self.w.holds("ne", self._code(inherits), str(UNSET.least)))

    def value(self, inherits: bool = False) -> Scalar:
        """NULL if there is none."""
        w = self.w
        w.check("ne", code := self._code(inherits), str(_OTHER))
        code = w.count_by("smax", code, str(NULL.least))
        return Scalar(self._number("0"), Tag(NULL.least, TEXT.most, frozenset((code,))))

    def assign(self, value: Any) -> None:
        w, table = self.w, self.table
        if (x := w.data(value)).axes != NO_NAMES:
            raise UnsupportedError
        x = w.as_scalar(x)
        parts = [w.as_items(Scalar(y.number, DOUBLE)) for y in (x, w.integer(w.code(x.tag)))]
        w.check("slt", w.field(self.log, LENGTH), str(_LONGEST_LOG))
        lack = w.count_by("sub", w.count_by("add", self.position, "2"), w.field(table, LENGTH))
        with w.when(w.holds("sgt", lack, "0")):
            w.append(table, Items(lack, lambda _: literal(UNSET.least), DOUBLE))
        w.append(self.log, w.as_items(self.key), *parts)
        for offset, part in zip("01", parts, strict=True):
            w.write_items(table, part, w.count_by("add", self.position, offset))


def table_of(exchange: Exchange, finder: Finder, place: Place) -> Array:
    code_of, env = exchange.coding.code, finder[place].value
    scope = env.parent if place in exchange.shared.inheriting else None
    outer = [each.name for each in finder.found.values() if type(each.name) is str and scope]
    while scope is not None:
        outer += scope.vars
        scope = scope.parent
    codes = [*map(code_of, outer)], [*map(code_of, env.vars)]
    tags = [SCALAR_TAGS.get(type(x)) for x in env.vars.values()]
    numbers = [
        code_of(x) if tag is TEXT else 0 if tag in (None, NULL) else x
        for tag, x in zip(tags, env.vars.values(), strict=True)
    ]
    table = np.zeros((len(exchange.coding.codes), 2))
    table[codes[0], 1] = _INHERITED
    table[codes[1], 0] = numbers
    table[codes[1], 1] = [_OTHER if tag is None else tag.least for tag in tags]
    return table.ravel()


def stand_apart(finder: Finder, places: dict[Place, Dictionary]) -> bool:
    """Whether the program reaches these environments in no other way, which would be stale."""
    tables = [finder[place].value for place in places]
    if not all(map(is_dictionary, tables)):
        return False
    others: list[Any] = [scope for scope, *_ in finder.seen]
    others += [getattr(found.holder, "value", None) for found in finder.found.values()]
    for table in tables:
        while (table := table.parent) is not None:
            others.append(table)
    own = set(map(id, tables))
    return len(own) == len(tables) and own.isdisjoint(map(id, (finder.env, *others)))


def play_back(exchange: Exchange, dictionary: Dictionary, env: Environment) -> None:
    log = exchange.elements(dictionary.log).reshape(-1, 3)
    if not len(log):
        return
    _, firsts = np.unique(log[:, 0], return_index=True)
    _, from_end = np.unique(log[::-1, 0], return_index=True)
    keys, numbers, codes = log[(len(log) - 1 - from_end)[firsts.argsort()]].T
    values = np.full(len(keys), None, object)
    for code in np.unique(codes[codes != NULL.least]).tolist():
        places = np.flatnonzero(codes == code)
        items = exchange.coding.vector_of(numbers[places], int(code)).elements()
        values[places] = np.fromiter(items, object, len(items))
    names = exchange.coding.vector_of(keys, TEXT.least).data
    env.vars.update(zip(names.tolist(), values.tolist(), strict=True))
