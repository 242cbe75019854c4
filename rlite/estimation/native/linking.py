"""Compiles translated kernels, and lends the random stream to the machine code."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm

from rlite.estimation.native.boxing import boxed_entry
from rlite.estimation.native.operands import FLOAT, INT, POINTER, Draws, Scalar
from rlite.estimation.native.translation import plain_entry
from rlite.estimation.random.stream import RandomStream

_FORMS: dict[type, tuple[Any, Any]] = {
    float: (Scalar(FLOAT, ""), ctypes.c_double),
    int: (Scalar(INT, ""), ctypes.c_int64),
    RandomStream: (Draws((Scalar(POINTER, ""),)), ctypes.c_void_p),
}
_Boxed = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_void_p)
_Refill = ctypes.PYFUNCTYPE(None)
_COMPILING = threading.Lock()


class _Cursor:
    """Lends a stream's block to machine code, which calls back for the next."""

    def __init__(self, stream: RandomStream) -> None:
        self.stream, self.block, self.start = stream, None, 0
        self.interruption: BaseException | None = None
        self.callback = _Refill(self.refill)
        self.words = (ctypes.c_void_p * 3)(0, 0, ctypes.cast(self.callback, ctypes.c_void_p))
        self.fields = memoryview(self.words).cast("B").cast("Q")

    def lend(self) -> None:
        stream: Any = self.stream
        if stream.block is not self.block:
            stream.reserve(1)
            self.block, self.start = stream.block, stream.block.ctypes.data
            self.fields[1] = self.start + stream.block.nbytes
        self.fields[0] = self.start + 8 * stream.position

    def refill(self) -> None:
        try:
            self.stream.position = len(self.stream.block)
            self.stream.reserve(1)
            self.lend()
        except BaseException as interruption:  # it cannot cross the machine code
            self.interruption = interruption

    def run(self, entry: Any, args: tuple[Any, ...]) -> Any:
        self.lend()
        result = entry(args, self.words)
        if self.interruption is not None:
            interruption, self.interruption = self.interruption, None
            raise interruption
        self.stream.position = (self.fields[0] - self.start) >> 3
        return result


def _optimise(module: Any, target: Any, is_thorough: bool) -> None:
    builder = llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options(speed_level=1))
    if is_thorough:
        return builder.getModulePassManager().run(module, builder)
    passes = llvm.create_new_module_pass_manager()
    passes.add_simplify_cfg_pass()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, builder)


def machine_code(assembly: str, effort: int = 1) -> Any:
    """An execution engine that holds the compiled form of a module of LLVM assembly.

    An effort of 0 compiles some five times sooner than 2, which also inlines.
    """
    with _COMPILING:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        target = llvm.Target.from_default_triple().create_target_machine(
            llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), opt=min(effort, 1)
        )
        module = llvm.parse_assembly(assembly)
        module.verify()
        _optimise(module, target, effort > 1)
        engine = llvm.create_mcjit_compiler(module, target)
        engine.finalize_object()
    return engine


def _linked(prototype: Any, assembly: str, effort: int) -> Any:
    engine = machine_code(assembly, effort)
    entry = prototype(engine.get_function_address("entry"))
    entry.engine = engine  # the code lives as long as its engine
    return entry


@cache
def compiled(function: FunctionType, kinds: tuple[type, ...], effort: int = 1) -> Any:
    """A C function of floats, ints and cursors of a `RandomStream`, that gives one number."""
    forms, types = zip(*[_FORMS[kind] for kind in kinds], strict=True)
    assembly, result = plain_entry(function, forms)
    returned = ctypes.c_double if result == FLOAT else ctypes.c_int64
    return _linked(ctypes.PYFUNCTYPE(returned, *types), assembly, effort)


def specialised(function: FunctionType, args: tuple[Any, ...], effort: int) -> Callable[..., Any]:
    """Takes a tuple of arguments, and gives `NotImplemented` unless they are like these."""
    entry = _linked(_Boxed, boxed_entry(function, args), effort)
    if not isinstance(args[0], RandomStream):
        return lambda args: entry(args, None)

    def drawing(args: tuple[Any, ...]) -> Any:
        stream = args[0]
        if stream.cursor is None:
            stream.cursor = _Cursor(stream)
        return stream.cursor.run(entry, args)

    return drawing
