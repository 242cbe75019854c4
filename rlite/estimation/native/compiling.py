"""From LLVM assembly to object code, and from that to code that can be called."""

from __future__ import annotations

import ctypes
import os
import threading
import weakref
from collections.abc import Mapping
from functools import cache
from typing import Any

from rlite.estimation.native import llvm

HASTY, THOROUGH = range(2)  # hasty code is ready in a fifth of the time, and 2 to 5 times slower
# LLVM's standard pipelines take five times as long, and gain little more. Hasty code keeps values
# in registers only within a block, so it is quicker if its variables simply stay in memory.
_PASSES = {
    HASTY: ("DeadArgumentElimination", "AlwaysInliner"),  # a tuple is seldom all used
    THOROUGH: (
        "SimplifyCFG", "SROA", "DeadArgumentElimination", "InstCombine", "SimplifyCFG",
        "AlwaysInliner", "SimplifyCFG",
    ),
}  # fmt: skip
# The linker adds a table of external addresses, but reserves a page for it only along with data.
_WRITABLE = "\n@writable = global i8 0"
_LINKING = threading.RLock()  # the garbage collector may unload code at any time

llvm.call("InitializeNativeTarget")
llvm.call("InitializeNativeAsmPrinter")
_TRIPLE, _PROCESSOR = llvm.text("GetDefaultTargetTriple"), llvm.text("GetHostCPUName")
_FEATURES = b",".join(sorted(llvm.text("GetHostCPUFeatures").split(b",")))
# In the large model, which is usual for code made at run time, every call and constant takes an
# address of 64 bits, and LLVM's quick choice of instructions gives up at each call.
_MODEL = (b"pic", b"small") if _TRIPLE.startswith(b"x86_64") else (b"default", b"jitdefault")
# All that object code depends on, apart from its assembly.
PLATFORM = " ".join((llvm.VERSION, *map(bytes.decode, (_TRIPLE, _PROCESSOR, _FEATURES))))


def _target_machine(effort: int, processor: bytes = b"", features: bytes = b"") -> Any:
    # ELF is the only format that can be loaded on Windows.
    triple = _TRIPLE + b"-elf" if os.name == "nt" else _TRIPLE
    target = llvm.checked("GetTargetFromTriple", _TRIPLE)
    settings = effort, *_MODEL, False, True, b""
    return llvm.call("CreateTargetMachine", target, triple, processor, features, *settings)


class _Compiler:
    """Each effort has its own, so that optimising in one thread never holds up hasty code."""

    def __init__(self, effort: int) -> None:
        self.in_use, self.passes = threading.Lock(), _PASSES[effort]
        self.context = llvm.call("ContextCreate")
        self.tuning = llvm.call("CreatePipelineTuningOptions")
        self.target = _target_machine(effort, _PROCESSOR, _FEATURES)
        self.triple = llvm.text("GetTargetMachineTriple", self.target)
        layout = llvm.call("CreateTargetMachineData", self.target)
        self.layout = llvm.text("CopyStringRepOfTargetData", layout)

    def _optimise(self, module: Any) -> None:
        passes = llvm.call("CreateNewModulePassManager")
        builder = llvm.call("CreatePassBuilder", self.target, self.tuning)
        for name in self.passes:
            llvm.call(f"module_Add{name}Pass", passes)
        llvm.call("RunNewModulePassManager", passes, module, builder)
        llvm.call("DisposePassBuilder", builder)
        llvm.call("DisposeNewModulePassManger", passes)  # as llvmlite spells it

    def _emitted(self, module: Any) -> bytes:
        buffer = llvm.checked("TargetMachineEmitToMemory", self.target, module, True)
        start, size = llvm.call("GetBufferStart", buffer), llvm.call("GetBufferSize", buffer)
        code = ctypes.string_at(start, size)
        llvm.call("DisposeMemoryBuffer", buffer)
        return code

    def object_code(self, assembly: str) -> bytes:
        with self.in_use:
            module = llvm.checked("ParseAssembly", self.context, (assembly + _WRITABLE).encode())
            try:
                llvm.call("SetTarget", module, self.triple)
                llvm.call("SetDataLayout", module, self.layout)
                llvm.checked("VerifyModule", module)
                self._optimise(module)
                return self._emitted(module)
            finally:
                llvm.call("DisposeModule", module)


_compiler = cache(_Compiler)


def object_code(assembly: str, effort: int) -> bytes:
    """A function marked `inlinehint` is inlined only in thorough code."""
    if effort == THOROUGH:
        assembly = assembly.replace(" inlinehint ", " alwaysinline ")
    return _compiler(effort).object_code(assembly)


@cache
def _linking_context() -> Any:
    return llvm.call("ContextCreate")


def _unload(engine: Any) -> None:
    with _LINKING:
        llvm.call("DisposeExecutionEngine", engine)


class Engine:
    """Holds object code, linked to the addresses of its external names, for as long as it lives."""

    def __init__(self, code: bytes, addresses: Mapping[str, int]) -> None:
        keeps_sections_near = True
        with _LINKING:
            for name, address in addresses.items():
                llvm.call("AddSymbol", name.encode(), address)
            empty = llvm.checked("ParseAssembly", _linking_context(), b"")
            target = _target_machine(0)
            self._engine = llvm.checked("CreateMCJITCompiler", empty, target, keeps_sections_near)
            file = llvm.call("CreateObjectFile", code, len(code))
            llvm.call("MCJITAddObjectFile", self._engine, file)
            llvm.call("DisposeObjectFile", file)
            llvm.call("FinalizeObject", self._engine)
        weakref.finalize(self, _unload, self._engine).atexit = False

    def get_function_address(self, name: str) -> int:
        return llvm.call("GetFunctionAddress", self._engine, name.encode()) or 0
