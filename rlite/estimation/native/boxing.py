"""An entry point that unpacks a tuple of Python's values itself, so that a call costs very little.

It first checks that they have the types that the code was compiled for, and gives
`NotImplemented` if they do not. Other threads run meanwhile, unless the kernel runs Python.
"""

from __future__ import annotations

import ast
from types import FunctionType
from typing import Any

import numpy as np

from rlite.estimation.kernels import Callback
from rlite.estimation.native.operands import (
    BOOL,
    FLOAT,
    INT,
    POINTER,
    RAISED,
    Buffer,
    Callee,
    Draws,
    Emitter,
    KernelError,
    Scalar,
    calls_back,
    constant,
    flatten,
    tuple_like,
)
from rlite.estimation.native.symbols import symbol
from rlite.estimation.native.translation import Module
from rlite.estimation.random.stream import RandomStream

_ITEMS = {"f8": FLOAT, "i8": INT, "i4": "i32", "i1": "i8", "b1": "i8"}
_BUILDING_CODES = {FLOAT: "d", INT: "L", BOOL: "N"}  # of `Py_BuildValue`
_MISMATCH = "mismatch"
# Offsets in an object, which numpy's binary interface fixes for arrays.
_HEADER = object.__basicsize__
_TYPE, _DATA, _RANK, _SHAPE, _DTYPE, _FLAGS = (_HEADER + at for at in (-8, 0, 8, 16, 40, 48))
# Whether an object is a C-contiguous array of some dtype and rank. Written out for each array,
# these tests would take as long to compile as a small kernel.
_IS_ARRAY = f"""
define internal zeroext i1 @is_array(ptr %box, ptr %ndarray, ptr %dtype, i32 %rank) nounwind {{
  %type.at = getelementptr i8, ptr %box, i64 {_TYPE}
  %type = load ptr, ptr %type.at
  %is.array = icmp eq ptr %type, %ndarray
  br i1 %is.array, label %array, label %other
other:
  ret i1 0
array:
  %items.at = getelementptr i8, ptr %box, i64 {_DTYPE}
  %items = load ptr, ptr %items.at
  %kind.at = getelementptr i8, ptr %items, i64 {_TYPE}
  %kind = load ptr, ptr %kind.at
  %axes.at = getelementptr i8, ptr %box, i64 {_RANK}
  %axes = load i32, ptr %axes.at
  %flags.at = getelementptr i8, ptr %box, i64 {_FLAGS}
  %flags = load i32, ptr %flags.at
  %has.kind = icmp eq ptr %kind, %dtype
  %has.rank = icmp eq i32 %axes, %rank
  %is.contiguous = trunc i32 %flags to i1  ; the lowest flag
  %has.form = and i1 %has.kind, %has.rank
  %suits = and i1 %has.form, %is.contiguous
  ret i1 %suits
}}
"""


class _Unpacker(Emitter):
    def known(self, item: Any) -> Scalar:
        """The address of an object, which is filled in when the code is loaded."""
        name = f'@"{symbol(item)}"'
        self.declarations.add(f"{name} = external global i8")
        return Scalar(POINTER, name)

    def field(self, kind: str, owner: Scalar, offset: int) -> Scalar:
        return self.load(kind, self.emit(POINTER, f"getelementptr i8, {owner}, i64 {offset}").text)

    def argument(self, place: int) -> Scalar:
        return self.field(POINTER, Scalar(POINTER, "%arguments"), 8 * place)

    def require_object(self, found: Scalar, expected: Any) -> None:
        self.branch(self.emit("i1", f"icmp eq {found}, {self.known(expected).text}"), _MISMATCH)

    def require_number(self, found: Scalar, expected: int) -> None:
        self.branch(self.operate(ast.Eq, found, constant(expected)), _MISMATCH)

    def array(self, box: Scalar, example: Any) -> Buffer:
        if not example.flags.c_contiguous or example.dtype.str[1:] not in _ITEMS:
            raise KernelError("a kernel's arrays must be numeric and C-contiguous")
        self.declarations.add(_IS_ARRAY)
        kinds = f"{self.known(type(example))}, {self.known(type(example.dtype))}"
        suits = self.emit(BOOL, f"call zeroext i1 @is_array({box}, {kinds}, i32 {example.ndim})")
        self.branch(suits, _MISMATCH)
        shape = self.field(POINTER, box, _SHAPE)
        extents = [self.field(INT, shape, 8 * axis) for axis in range(example.ndim)]
        return Buffer(_ITEMS[example.dtype.str[1:]], (self.field(POINTER, box, _DATA), *extents))

    def unpack(self, box: Scalar, example: Any) -> Any:
        """The operand for an object that is like `example`."""
        if isinstance(example, np.ndarray):
            return self.array(box, example)
        self.require_object(self.field(POINTER, box, _TYPE), type(example))
        if isinstance(example, float):
            return self.python(FLOAT, "PyFloat_AsDouble", box)
        if isinstance(example, (bool, np.bool_)):
            return self.emit(BOOL, f"icmp ne {self.python('i32', 'PyObject_IsTrue', box)}, 0")
        if isinstance(example, (int, np.integer)):
            return self.python(INT, "PyLong_AsLongLong", box)
        if isinstance(example, Callback):
            return Callee((box,))
        if isinstance(example, RandomStream):
            address = self.python(INT, "PyLong_AsLongLong", self.argument(1))
            return Draws((self.emit(POINTER, f"inttoptr {address} to ptr"),))
        if not isinstance(example, tuple):
            self.require_object(box, example)
            return example
        self.require_number(self.python(INT, "PyTuple_Size", box), len(example))
        return tuple_like(
            example,
            [
                self.unpack(self.python(POINTER, "PyTuple_GetItem", box, constant(place)), part)
                for place, part in enumerate(example)
            ],
        )

    def truth(self, value: Scalar) -> Scalar:
        return self.python(POINTER, "PyBool_FromLong", self.cast(value, INT))

    def give(self, codes: str, *values: Any) -> None:
        built = self.python(POINTER, "Py_BuildValue", self.c_string(codes), *values)
        self.lines.append(f"ret {built}")


def boxed_entry(function: FunctionType, args: tuple[Any, ...]) -> str:
    """A module whose `entry` takes a tuple like `args`, then the address of any stream's cursor.

    It has the form of a Python builtin that is declared with `METH_FASTCALL`.
    """
    module = Module()
    entry = _Unpacker(module.declarations)
    operands = list(entry.unpack(entry.argument(0), args))
    if isinstance(operands[0], Draws) or calls_back(
        tuple(operands)
    ):  # renewing the stream runs Python
        result = module.call(entry, function, operands, {})
    else:
        thread = entry.python(POINTER, "PyEval_SaveThread")
        result = module.call(entry, function, operands, {})
        entry.python("void", "PyEval_RestoreThread", thread)
    values = flatten(result)
    boxes = [entry.truth(value) if value.type == BOOL else value for value in values]
    entry.give("".join(_BUILDING_CODES[value.type] for value in values), *boxes)
    entry.start(RAISED)
    entry.lines.append("ret ptr null")
    entry.start(_MISMATCH)
    entry.give("O", entry.known(NotImplemented))
    return module.assembly("ptr @entry(ptr %self, ptr %arguments, i64 %count)", entry)
