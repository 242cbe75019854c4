"""Between R's values and the forms in which machine code holds them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import run_positions
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    FRAME,
    INTEGER,
    LIST,
    LOGICAL,
    NO_NAMES,
    NULL,
    TEXT,
    UNTRACKED,
    Axes,
    Form,
    Names,
    Record,
)
from rlite.interpreter.native.spelling import Pool
from rlite.runtime.build import (
    argument_labels,
    boxed,
    name_attrs,
    shape_attrs,
    simplest,
    string_array,
    strings,
)
from rlite.runtime.code import Closure, Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.collation import text_key
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.environment import Environment
from rlite.runtime.evaluator import current
from rlite.runtime.number_text import parse_number
from rlite.runtime.texts import texts_of
from rlite.runtime.values import (
    Array,
    Atomic,
    Attrs,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    RList,
    Value,
    length,
)

SCALAR_TAGS = {bool: LOGICAL, int: INTEGER, float: DOUBLE, str: TEXT, type(None): NULL}
_VECTOR_FORMS: dict[Any, Form] = {
    Logical: Form(True, NO_NAMES, "i8", LOGICAL),
    Integer: Form(True, NO_NAMES, "i32", INTEGER),
    Double: Form(True, NO_NAMES, "double", DOUBLE),
    Character: Form(True, NO_NAMES, "double", TEXT),
}
_MOST_NAMES, _MANY = 64, 5000
_SAMPLED, _NEW_TEXT = 200, 8
LIST_OPERATIONS = ("$", "[[", "$<-", "[[<-", "length")  # a `Record` has no method for these


def has_extras(x: Any) -> bool:
    """Whether a vector or matrix has attributes that subscripts drop, such as `scale` gives."""
    if not isinstance(x, Atomic) or not x.attrs or (x.dim is not None and len(x.dim) != 2):
        return False
    extras = x.attrs.keys() - {"names", "dim", "dimnames"}
    return bool(extras) and extras.isdisjoint(("class", "levels", "tsp"))


def array_axes(x: Atomic) -> Axes:
    return tuple(map(_names, x.dimnames or [None] * len(x.dim or ())))


def identity(value: Any) -> Any:
    """What code relies on of a value that it does not hold whole; None for other values."""
    if isinstance(value, Function):
        return value.definition if type(value) is Closure else value
    if type(value) is RList or isinstance(value, Environment):
        names = _names(value.names) if type(value) is RList else False
        return names, value.classes, frozenset(value.attrs or ())
    keys = frozenset(getattr(value, "attrs", None) or ())
    if type(value) is Complex and len(value) == 1 and not keys:
        return Complex
    is_series = keys == {"tsp", "class"} and value.classes == ("ts",)
    is_array = keys - {"dimnames"} == {"dim"} and len(getattr(value, "dim", None) or ()) > 2
    if isinstance(value, Atomic) and (is_series or is_array or has_extras(value)):
        return keys, len(value.dim or ()), array_axes(value) if is_array else None
    return None


class ComplexPart(NamedTuple):
    """A view of a complex number: its real part, its imaginary one, or that it is complex."""

    place: int

    def __call__(self, z: Complex) -> float:
        return (z.data.item().real, z.data.item().imag, 1.0)[self.place]

    def restored(self, z: Complex, part: float) -> Value:
        parts = [ComplexPart(place)(z) for place in range(3)]
        parts[self.place] = part
        return _complex_value(*parts)


def _complex_value(real: float, imaginary: float, is_complex: float) -> Value:
    return Complex(np.array([complex(real, imaginary)])) if is_complex else real


def record_shape(value: Any) -> Record | None:
    """For a complex number, or a list with distinct names: the keys of its parts."""
    if identity(value) is Complex:
        return Record(None, tuple(map(ComplexPart, range(3))), is_complex=True)
    if type(value) is not RList or not (value.attrs or {}).keys() <= {"names", "class"}:
        return None
    names = _names(value.names)
    is_keyed = names and all(names) and len(set(names)) == len(names)
    return Record(names, names, value.classes) if names and is_keyed else None


def record_attrs(record: Record) -> Attrs | None:
    labels = {"names": record.names, "class": record.classes}
    return {key: argument_labels(each) for key, each in labels.items() if each} or None


def record_value(shape: Record | None, vectors: Iterator[Any]) -> Value:
    """The list or complex number of a shape in which None stands for each of the vectors."""
    if shape is None:
        return next(vectors)
    parts: list[Any] = [record_value(field, vectors) for field in shape.fields]
    if shape.is_complex:
        return _complex_value(*parts)
    return record_list(shape, parts, record_attrs(shape))


def record_list(shape: Record, parts: list[Value], attrs: Attrs | None) -> RList:
    if shape.classes == FRAME:
        attrs = {**(attrs or {}), "row.names": RowNumbers(length(parts[0]))}
    return RList(parts, attrs)


def _names(labels: Array | None) -> Names:
    if labels is None:
        return None
    return UNTRACKED if len(labels) > _MOST_NAMES else tuple(labels.tolist())


def vector_form(value: Any) -> Form | None:
    """The form of a value taken as a vector where it lies; None if machine code has none."""
    if value is None:
        return Form(True, tag=NULL)
    x = boxed(value)
    form = _VECTOR_FORMS.get(getattr(x, "plain", None))
    if form is None or not x.attrs:
        return form
    if x.attrs.keys() == {"levels", "class"} and x.classes == ("factor",):
        return Form(True, tag=FACTOR)
    if x.attrs.keys() == {"names"}:
        return form._replace(axes=(_names(x.names),))
    if x.attrs.keys() <= {"dim", "dimnames"} and len(x.dim or ()) == 2:
        axes = tuple(map(_names, x.dimnames or (None, None)))
        has_titles = getattr(x.attr("dimnames"), "attrs", None)
        return form._replace(axes=(UNTRACKED, UNTRACKED) if has_titles else axes)
    return None


def held_form(value: Any) -> Form | None:
    """The form of a value, in a program that boxes lists. Those of functions stay as they are."""
    if type(value) is not RList:
        form = vector_form(value)
        return None if form and form.tag is FACTOR else form
    if value.attrs and value.attrs.keys() != {"names"}:
        return None
    if value.data and isinstance(value.data[0], (Function, Environment)):
        return None
    return Form(True, (_names(value.names),), tag=LIST)


def cost_of_texts(x: Value) -> int:
    """Of numbering some strings, in units of one that has been met before."""
    some = as_strings(x)[:: length(x) // _SAMPLED + 1].tolist()
    return length(x) * (_NEW_TEXT if len(set(some)) == len(some) else 1)


@lru_cache(maxsize=256)
def attrs_for(axes: Axes, dims: tuple[int, ...]) -> Attrs | None:
    if dims:
        return shape_attrs(dims, axes)
    return name_attrs(axes[0]) if axes[0] else None


class Coding:
    """Turns elements into doubles and back."""

    def __init__(self, codes: dict[str, int], pool: Pool | None = None) -> None:
        self.codes = codes  # of strings; more are added as they are met
        self.factors: dict[tuple[str, ...], Attrs] = {}  # by their levels
        self._ranks = self._meant = np.empty(0)
        self._ranked: object = None  # what the ranks depend on
        self._listed = string_array([None])
        self.pool = pool  # for a program that spells strings
        self.heap: Any = None  # for one that boxes lists

    def code(self, text: str) -> int:
        return self.codes.setdefault(text, len(self.codes))

    def _text_numbers(self, texts: list[Any]) -> Array:
        """Of strings that are not NA. One that is new gets the count of those before it."""
        numbers = map(self.codes.setdefault, texts, iter(self.codes.__len__, None))
        return np.fromiter(numbers, np.float64, len(texts))

    def factor_code(self, x: Atomic) -> int | None:
        """That of the tag for its levels; None if the factor cannot join the run."""
        levels = tuple(as_strings(x.attr("levels")).tolist())
        if None in levels or len(set(levels)) < len(levels):
            return None
        self.factors.setdefault(levels, x.attrs or {})
        code = FACTOR.least + [*self.factors].index(levels)
        return code if code <= FACTOR.most else None

    def numbers_of(self, x: Any) -> Array:
        """A new array."""
        if type(x) is RList:
            return self.heap.handles(x.data)
        if isinstance(x, Character) and len(x) > _MANY and (texts := texts_of(x)).repeats:
            return self.numbers_of(Character(texts.at(texts.firsts()))).take(texts.codes())
        if isinstance(x, Character) and not x.has_na():
            return self._text_numbers(x.data.tolist())
        if isinstance(x, Character):
            numbers, is_there = np.full(len(x), math.nan), ~x.na_mask()
            numbers[is_there] = self._text_numbers(x.data[is_there].tolist())
            return numbers
        if (levels := x.attr("levels")) is not None:
            labels = self._text_numbers(as_strings(levels).tolist())
            return np.append(math.nan, labels).take(x.data, mode="clip")
        return x.data.copy() if isinstance(x, Double) else as_doubles(x)

    def level_numbers(self) -> Array:
        """Of all the sets of levels, one after another."""
        return self._text_numbers([*chain(*self.factors)])

    def level_starts(self) -> Array:
        """Where each set starts among those, and then the end."""
        return np.cumsum([0.0, *map(len, self.factors)])

    def level_positions(self) -> Array:
        """For each string's number, its place in each set of levels, counted from one."""
        sets = [self._text_numbers([*levels]).astype(np.intp) for levels in self.factors]
        positions = np.zeros((len(self.codes), len(sets)))
        for place, numbers in enumerate(sets):
            positions[numbers, place] = np.arange(1, len(numbers) + 1)
        return positions.ravel()

    def ranks(self) -> Array:
        """Of the strings, when sorted. "NaN" has none, as a table leaves it out."""
        if self._ranked != (state := (len(self.codes), text_key())):
            self._ranked = state
            self._ranks = as_doubles(current().call("rank", strings(self.codes))).copy()
            self._ranks[[code for text, code in self.codes.items() if text == "NaN"]] = math.nan
        return self._ranks

    def numbers_meant(self) -> Array:
        """By the strings; NaN for one that is no number."""
        if new := [*islice(self.codes, len(self._meant), None)]:
            self._meant = np.append(self._meant, np.array([*map(parse_number, new)], np.float64))
        return self._meant

    def _texts(self, codes: Array) -> Array:
        """-1 stands for NA. Numbers past those known are of strings that the program has made."""
        if len(self._listed) != len(self.codes) + 1:
            self._listed = string_array([*self.codes, None])
        if self.pool is None or not len(new := (codes >= len(self.codes)).nonzero()[0]):
            return self._listed.take(codes)
        texts = self._listed.take(np.minimum(codes, len(self.codes)))
        made, places = np.unique(codes[new], return_inverse=True)
        texts[new] = string_array(self.pool.texts(made)).take(places)
        return texts

    def vector_of(self, numbers: Array, code: int) -> Any:
        """A new vector, of the type that a tag's code stands for."""
        if code == LIST.least:
            return RList(self.heap.items(numbers))
        if code == DOUBLE.least:
            return Double(numbers.copy())
        if code < DOUBLE.least:
            cls = Logical if code == LOGICAL.least else Integer
            return cls(np.where(np.isnan(numbers), cls.na, numbers).astype(cls.dtype))
        places = np.where(np.isnan(numbers), -1, numbers).astype(np.intp)
        if code == TEXT.least:
            return Character(self._texts(places))
        positions = self.level_positions()[code - FACTOR.least :: len(self.factors)]
        table = np.append(positions, Integer.na).astype(Integer.dtype)
        return Integer(table.take(places), [*self.factors.values()][code - FACTOR.least])

    def value_of(self, numbers: Array, code: int, axes: Axes, dims: Sequence[int] = ()) -> Value:
        if code == NULL.least:
            return None
        x = self.vector_of(numbers, code)
        if axes != NO_NAMES:
            x.attrs = attrs_for(axes, tuple(dims) if len(axes) > 1 else ())
        return simplest(x)

    def values_at(
        self, numbers: Array, starts: Array, codes: Array, axes: Axes, extents: Array
    ) -> list[Value]:
        """Many values at once. Each has a start in `numbers`, a code and a row of `extents`."""
        values: list[Value] = [None] * len(starts)
        for code in set(codes.tolist()) - {NULL.least}:
            places = np.flatnonzero(codes == code)
            sizes = extents[places].prod(axis=1)
            joined = self.vector_of(numbers[run_positions(starts[places], sizes)], code)
            parts = _parts(joined, axes, extents[places])
            if len(parts) == len(values):
                return parts
            for place, part in zip(places.tolist(), parts, strict=True):
                values[place] = part
        return values


def _parts(joined: Any, axes: Axes, extents: Array) -> list[Value]:
    if axes == NO_NAMES and type(joined) is not RList and not joined.attrs and (extents == 1).all():
        return joined.elements()
    ends = extents.prod(axis=1).cumsum().tolist()
    if len(axes) > 1:
        attrs = [attrs_for(axes, dims) for dims in map(tuple, extents.tolist())]
    else:
        attrs = [attrs_for(axes, ()) or joined.attrs] * len(ends)
    data = map(joined.data.__getitem__, map(slice, [0, *ends], ends))
    values = [*map(joined.plain, data, attrs)]
    for place in np.flatnonzero(extents[:, 0] == 1).tolist():
        values[place] = simplest(values[place])
    return values
