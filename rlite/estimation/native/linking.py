"""Compiles a translated kernel, and passes Python's values to the machine code."""

from __future__ import annotations

import ctypes
import threading
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from rlite.estimation.native.operands import (
    BOOL,
    FLOAT,
    INT,
    POINTER,
    Buffer,
    Draws,
    KernelError,
    Scalar,
    flatten,
)
from rlite.estimation.native.translation import translate
from rlite.estimation.random.stream import RandomStream

_ITEMS = {"f8": FLOAT, "i8": INT, "i4": "i32", "i1": "i8", "b1": "i8"}
_C_TYPES: dict[str, Any] = {
    FLOAT: ctypes.c_double,
    INT: ctypes.c_int64,
    BOOL: ctypes.c_int64,
    POINTER: ctypes.c_void_p,
}
_Refill = ctypes.PYFUNCTYPE(None)
_COMPILING = threading.Lock()


class _Cursor:
    """Lends a stream's block to machine code, which calls back for the next."""

    def __init__(self, stream: RandomStream) -> None:
        self.stream = stream
        self.interruption: BaseException | None = None
        self.callback = _Refill(self.refill)
        self.fields = (ctypes.c_void_p * 3)(0, 0, ctypes.cast(self.callback, ctypes.c_void_p))
        self.lend()

    def lend(self) -> None:
        self.stream.reserve(1)
        block = self.stream.block
        self.start = block.ctypes.data
        self.fields[:2] = self.start + 8 * self.stream.position, self.start + block.nbytes
        self.block = block

    def refill(self) -> None:
        try:
            self.stream.position = len(self.stream.block)
            self.lend()
        except BaseException as interruption:  # it cannot cross the machine code
            self.interruption = interruption

    def close(self) -> None:
        del self.callback
        if self.interruption is not None:
            raise self.interruption
        self.stream.position = (self.fields[0] - self.start) // 8


def _form(key: Any) -> Any:
    """The operand for an argument that `_unpack` described by `key`."""
    address = Scalar(POINTER, "")
    if key is float or key is int:
        return Scalar(FLOAT if key is float else INT, "")
    if key is RandomStream:
        return Draws((address,))
    if not isinstance(key, tuple):
        return key
    if key and isinstance(key[0], np.dtype):
        return Buffer(_ITEMS[key[0].str[1:]], (address, *[Scalar(INT, "")] * key[1]))
    return tuple(map(_form, key))


def _unpack(value: Any, machine: list[Any], cursors: list[_Cursor]) -> Any:
    """Add an argument's machine values to the list, and give a key for its form."""
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise KernelError("a kernel's arrays must be C-contiguous")
        machine += (value.ctypes.data, *value.shape)
        return value.dtype, value.ndim
    if isinstance(value, float):
        machine.append(value)
        return float
    if isinstance(value, (int, np.integer, np.bool_)):
        machine.append(int(value))
        return int
    if isinstance(value, tuple):
        return tuple([_unpack(part, machine, cursors) for part in value])
    if isinstance(value, RandomStream):
        cursors.append(_Cursor(value))
        machine.append(cursors[-1].fields)
        return RandomStream
    return value


def machine_code(assembly: str) -> Any:
    """An execution engine that holds the compiled form of a module of LLVM assembly."""
    with _COMPILING:
        return _optimised(assembly)


def _optimised(assembly: str) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_default_triple().create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=1
    )
    module = llvm.parse_assembly(assembly)
    module.verify()
    builder = llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options(speed_level=1))
    builder.getModulePassManager().run(module, builder)
    engine = llvm.create_mcjit_compiler(module, target)
    engine.finalize_object()
    return engine


@cache
def compiled(function: FunctionType, key: tuple[Any, ...]) -> Any:
    """A ctypes function for arguments of the given forms, such as `(float, int)`."""
    args = _form(key)
    assembly, result = translate(function, args)
    engine = machine_code(assembly)
    types = [_C_TYPES[scalar.type] for scalar in flatten(args)]
    if isinstance(result, tuple):
        types.append(ctypes.c_void_p)
    returned = _C_TYPES[result.type] if isinstance(result, Scalar) else None
    entry: Any = ctypes.PYFUNCTYPE(returned, *types)(engine.get_function_address("entry"))
    entry.engine, entry.result = engine, result  # the code lives as long as its engine
    return entry


def run(function: FunctionType, args: tuple[Any, ...]) -> Any:
    machine: list[Any] = []
    cursors: list[_Cursor] = []
    entry = compiled(function, _unpack(args, machine, cursors))
    if isinstance(entry.result, tuple):
        results = np.empty(len(entry.result))
        entry(*machine, results.ctypes.data)
        views = {FLOAT: results, INT: results.view(np.int64), BOOL: results.view(np.int64) != 0}
        result = tuple(views[part.type].item(at) for at, part in enumerate(entry.result))
    else:
        result = entry(*machine)
    for cursor in cursors:
        cursor.close()
    return result
