"""The evaluator's side of the boxes in which a program keeps the elements of lists.

A box is a header and then the elements, and never changes. Its handle is where it starts, and NaN
stands for NULL. A list is a vector of handles.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from rlite.interpreter.native.conversion import SCALAR_TAGS, Coding, attrs_for, held_form
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    LIST,
    NO_NAMES,
    TEXT,
    UNSET,
    UNTRACKED,
    Axes,
)
from rlite.runtime.build import boxed
from rlite.runtime.values import Array, Double, Integer, RList, Value

CODE, SHAPE, SIZE, HEIGHT, HEADER = range(5)  # the tag's code; the number of its axes; its extents
_MANY = 64


class Heap:
    def __init__(
        self, coding: Coding, shapes: dict[Axes, int], current: Callable[[], Array]
    ) -> None:
        self.coding, self.shapes = coding, dict(shapes)
        self.numbers: list[float] = []  # until the program starts
        self.current = current  # from then on
        self.values: dict[float, Any] = {}  # by handle
        self._texts: dict[float, Value] = {}  # by number
        self.opened = 0  # of the boxes that the program made
        self._handles: dict[int, float] = {}  # by the `id` of each of the evaluator's values

    def handles(self, items: Iterable[Value]) -> Array:
        """Box some values, and all within them. It does not recurse, as lists can be deep."""
        unfilled: list[tuple[int, RList]] = []
        found = [self._handle(x, unfilled) for x in items]
        while unfilled:
            start, x = unfilled.pop()
            self.numbers[start : start + len(x.data)] = [self._handle(y, unfilled) for y in x.data]
        return np.array(found, np.float64)

    def _handle(self, x: Any, unfilled: list[tuple[int, RList]]) -> float:
        if x is None:
            return math.nan
        if (handle := self._handles.get(id(x))) is not None:
            return handle
        handle = self._handles[id(x)] = len(numbers := self.numbers)
        self.values[handle] = x
        if type(x) in (float, int, bool):
            numbers += SCALAR_TAGS[type(x)].least, 0, 1, 0, x
        elif type(x) is Double and x.attrs is None:
            numbers += DOUBLE.least, 0, len(x.data), 0, *x.data.tolist()
        elif (form := held_form(x)) is None or UNTRACKED in form.axes:
            numbers += UNSET.least, 0, 0, 0  # it can only be passed on
        else:
            x, shape = boxed(x), self.shapes.setdefault(form.axes, len(self.shapes))
            numbers += form.tag.most, shape, len(x), (x.dim or (0,))[0]
            if form.is_list:
                unfilled.append((len(numbers), x))
            numbers += [0] * len(x) if form.is_list else self.coding.numbers_of(x).tolist()
        return handle

    def items(self, handles: Array) -> list[Value]:
        """The values in some boxes."""
        heap, found = self.current(), list[Value]()
        unfilled = [(found, handles.tolist())]
        while unfilled:
            items, wanted = unfilled.pop()
            if len(wanted) > _MANY:
                self._open_vectors(heap, wanted)
            items += [self._value(heap, each, unfilled) for each in wanted]
        return found

    def _open_vectors(self, heap: Array, wanted: list[float]) -> None:
        """Make the values of all those boxes that hold plain vectors, in one go."""
        starts = np.array([x for x in set(wanted) - self.values.keys() if x == x], np.intp)
        starts = starts[(heap[starts + SHAPE] == 0) & (heap[starts + CODE] != LIST.least)]
        codes, sizes = (heap[starts + field].astype(np.intp) for field in (CODE, SIZE))
        found = self.coding.values_at(heap, starts + HEADER, codes, NO_NAMES, sizes[:, None])
        self.values.update(zip(starts.tolist(), found, strict=True))
        self.opened += len(found)

    def _text(self, number: float) -> Value:
        if number not in self._texts:
            self._texts[number] = self.coding.value_of(np.array([number]), TEXT.least, NO_NAMES)
        return self._texts[number]

    def _value(self, heap: Array, handle: float, unfilled: list[Any]) -> Value:
        if handle != handle:
            return None
        if (x := self.values.get(handle)) is not None:
            return x
        start = int(handle) + HEADER
        code, shape, size, height = heap[start - HEADER : start].tolist()
        numbers = heap[start : start + int(size)]
        if code == DOUBLE.least and not shape:
            x = numbers.item(0) if size == 1 else Double(numbers.copy())
        elif code == INTEGER.least and not shape and not math.isnan(sum(numbers.tolist())):
            x = int(numbers.item(0)) if size == 1 else Integer(numbers.astype(Integer.dtype))
        elif code == TEXT.least and not shape and size == 1:
            x = self._text(numbers.item(0))
        elif code == LIST.least:
            x = RList([], attrs_for(list(self.shapes)[int(shape)], ()))
            unfilled.append((x.data, numbers.tolist()))
        else:
            dims = (int(height), int(size / height)) if height else ()
            x = self.coding.value_of(numbers, int(code), list(self.shapes)[int(shape)], dims)
        self.values[handle] = x
        self.opened += 1
        return x
