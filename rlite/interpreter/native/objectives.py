"""R functions as machine code that a kernel of the estimation layer calls back.

Each is a function of its own, and gets what it needs of its caller through one pointer. One that
gives up gives NaN from then on, so that the kernel soon ends; and then its caller gives up.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from rlite.interpreter.native import calls, captures
from rlite.interpreter.native.closures import Lambda, settled
from rlite.interpreter.native.emitter import literal
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    Items,
    Known,
    Record,
    Scalar,
    Store,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.operations import ZERO, Argument
from rlite.interpreter.native.promises import Postponed
from rlite.interpreter.native.statements import Statements
from rlite.interpreter.strictness import leading_arguments
from rlite.runtime.code import MISSING, Call

_FAILURE = literal(math.nan)


class _Outline:
    """A function that is being written apart from its caller, and what is carried over to it."""

    def __init__(self, caller: Statements) -> None:
        self.caller, self.w, self.context, self.size = caller, caller.nested(), caller.name(), 0
        self.w.frame_words = 0
        for name, value in (("%words", "%words"), ("%frame", caller.next_frame)):
            self.w.entry.append(f"{name} = bitcast ptr {self.register('ptr', value)} to ptr")
        self.w.depth = self.register("i64", caller.depth)

    def register(self, kind: str, value: str) -> str:
        if value[0] != "%":
            return value
        self.caller.store(kind, value, self.caller.word(self.size, self.context))
        self.size += 1
        return self.w.at_entry(f"load {kind}, ptr {self.w.word(self.size - 1, '%context')}")

    def carried(self, x: Any) -> Any:
        if isinstance(x, Call):
            return Call(None, [*map(self.carried, x.args)], x.names)
        if isinstance(x, Store):
            return x._replace(fields=self.register("ptr", x.fields))
        if not isinstance(x, (Scalar, Items)):
            return self._known(x) if isinstance(x, Known) else x
        registers = [self.register("i64", each) for each in sorted(x.tag.registers)]
        tag = x.tag._replace(registers=frozenset(registers))
        if isinstance(x, Scalar):
            return Scalar(self.register("double", x.number), tag, x.axes)
        store = self.carried(self.caller.lent(x).store)
        dims = x.dims and (self.register("i64", x.dims[0]), self.register("i64", x.dims[1]))
        held = self.w.held(store, self.register("i64", x.size), tag)
        return held._replace(axes=x.axes, dims=dims)

    def _known(self, x: Known) -> Known:
        if isinstance(x.value, Record):
            return Known(x.value._replace(fields=tuple(map(self.carried, x.value.fields))))
        if isinstance(x.value, Lambda) and x.scope is self.w.outermost:
            return x
        if isinstance(x.value, Lambda):
            variables = captures.captured(self.caller, x).items()
            return captures.rehomed(self.caller, x, {key: self.carried(y) for key, y in variables})
        if x.place is None and isinstance(x.value, tuple):  # its parts are written on demand
            raise UnsupportedError
        return x

    def finish(self, result: str, failed: str) -> Argument:
        w, shared = self.w, self.w.shared
        name = f"@objective{len(shared.frame_words)}"
        shared.frame_words.append(w.frame_words or 0)
        w.entry.append(f"{w.next_frame} = getelementptr i64, ptr %frame, i64 {w.frame_words}")
        ending = f"ret double {result}\ngive_up:\nstore i64 1, ptr {failed}\nret double {_FAILURE}"
        shared.assembly.append(w.text(f"define internal double {name}(ptr %context)", ending))
        self.caller.entry.insert(0, f"{self.context} = alloca [{self.size} x i64]")
        return "routine", f"ptr {name}, ptr {self.context}"


class Objectives:
    """The callbacks for one call of a kernel. None may have effects."""

    def __init__(self, w: Statements, first: Any, dots: Call) -> None:
        """`first` is the function that the kernel is sure to call before any other."""
        self.w, self.failed, self.dots = w, w.cell("i64", "0"), settled(w, dots)
        if (function := calls.callee(w, first)).scope:
            self._force_leading(function)

    def _force_leading(self, function: Known) -> None:
        """Evaluate those of its maker's arguments that a local function would evaluate at once."""
        (formals, body), variables = function.value, function.scope.variables
        waiting = {k: x for k, x in variables.items() if type(x) is Postponed and k not in formals}
        every = formals | dict.fromkeys(waiting, MISSING)
        for name in leading_arguments(every, body, every, None, lambda _: False):
            if name in waiting:
                waiting[name].forced()

    def _routine(self, write: Callable[[_Outline], str]) -> Argument:
        outline = _Outline(self.w)
        failed = outline.register("ptr", self.failed)
        outline.w.check("eq", outline.w.load("i64", failed), "0")
        outline.w.check_interrupt()
        with self.w.shared.without_effects():
            return outline.finish(write(outline), failed)

    def _call(self, outline: _Outline, function: Any, point: Items, is_scalar: bool) -> Any:
        known, x, dots = map(outline.carried, (calls.callee(self.w, function), point, self.dots))
        x = outline.w.as_scalar(x) if is_scalar else x
        call = call_of(known, x, *dots.args, names=dots.names and (None, *dots.names))
        return outline.w.data(call, INTEGER, DOUBLE)

    def number(self, function: Any, point: Items, is_scalar: bool, is_finite: bool) -> Argument:
        """Gives the function's value at the point."""

        def write(outline: _Outline) -> str:
            value = outline.w.as_scalar(self._call(outline, function, point, is_scalar)).number
            return outline.w.require_size(value, 1e300) if is_finite else value

        return self._routine(write)

    def filler(self, function: Any, point: Items, is_scalar: bool, values: Items) -> Argument:
        """Fills in the function's values at the point, which must be finite."""

        def write(outline: _Outline) -> str:
            w, target = outline.w, outline.carried(values)
            found = w.as_items(self._call(outline, function, point, is_scalar))
            w.check("eq", found.size, target.size)
            with w.positions(found.size) as at:
                w.write_item(target.store, at, w.require_size(found.at(at), 1e300))
            return ZERO

        return self._routine(write)

    def refusal(self) -> Argument:
        """Stands for a callback that only the evaluator can make."""

        def write(outline: _Outline) -> str:
            outline.w.jump(outline.w.give_up)
            return ZERO

        return self._routine(write)

    def called(self, routine: Argument) -> str:
        address, context = routine[1].split(", ")
        return self.w.emit(f"call double {address.removeprefix('ptr ')}({context})")

    def run(self, kernel: Any, results: str, *args: Any) -> list[str]:
        """Call a kernel. Among its `results`, "d" is a double and "i" an integer."""
        w, kinds = self.w, ["double" if code == "d" else "i64" for code in results]
        kind = f"{{{', '.join(kinds)}}}" if results else "i64"
        result = w.routine(kernel, kind, *args)
        w.check("eq", w.load("i64", self.failed), "0")
        return [w.emit(f"extractvalue {kind} {result}, {place}") for place in range(len(kinds))]


def packed(form: Any, *args: Argument) -> Argument:
    """Several arguments as one tuple, which may be of a named kind."""
    return getattr(form, "_make", tuple)(kind for kind, _ in args), ", ".join(x for _, x in args)


def room(w: Statements, *extents: str) -> Argument:
    """A new vector or matrix for a kernel to work in."""
    if len(extents) == 1:
        return w.array(w.blank(*extents))
    return as_matrix(w, w.blank(w.count_by("mul", *extents)), *extents)


def as_matrix(w: Statements, cells: Items, rows: str, columns: str) -> Argument:
    return "matrix", f"{w.array(cells._replace(size=rows))[1]}, i64 {columns}"
