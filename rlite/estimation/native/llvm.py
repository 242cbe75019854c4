"""The few C functions of llvmlite's library that rlite needs.

Importing `llvmlite.binding`, which wraps them, takes three times as long as loading the library.
They are private to llvmlite, so `pyproject.toml` bounds its version.
"""

from __future__ import annotations

import ctypes
import os
from functools import cache
from typing import Any

import llvmlite
from llvmlite.utils import get_library_name

VERSION = llvmlite.__version__
_PATH = os.path.join(llvmlite.__path__[0], "binding", get_library_name())
# Other threads run only during the long calls, as getting Python's lock back can take 5 ms.
_LONG_CALLS = ("RunNewModulePassManager", "TargetMachineEmitToMemory")
_RELEASING, _HOLDING = ctypes.CDLL(_PATH), ctypes.PyDLL(_PATH)
_TYPES: dict[str, Any] = {
    "p": ctypes.c_void_p,
    "s": ctypes.c_char_p,
    "i": ctypes.c_int,
    "n": ctypes.c_size_t,
}
# The types of the parameters. A function that is not listed takes only pointers.
_PARAMETERS = {
    "AddSymbol": "sp",
    "CreateMCJITCompiler": "ppip",
    "CreateObjectFile": "sn",
    "CreateTargetMachine": "psssissiis",
    "GetFunctionAddress": "ps",
    "GetTargetFromTriple": "sp",
    "ParseAssembly": "psp",
    "SetDataLayout": "ps",
    "SetTarget": "ps",
    "TargetMachineEmitToMemory": "ppip",
}


class LLVMError(RuntimeError):
    """LLVM has refused some assembly, or this processor."""


@cache
def _function(name: str, count: int) -> Any:
    function = (_RELEASING if name in _LONG_CALLS else _HOLDING)[f"LLVMPY_{name}"]
    function.argtypes = [_TYPES[code] for code in _PARAMETERS.get(name, "p" * count)]
    function.restype = ctypes.c_void_p
    return function


def call(name: str, *args: Any) -> Any:
    """The pointer or size that a function gives, if any."""
    return _function(name, len(args))(*args)


def _with_text(name: str, args: tuple[Any, ...]) -> tuple[Any, bytes]:
    written = ctypes.c_char_p()
    result = call(name, *args, ctypes.byref(written))
    if (text := written.value) is not None:
        call("DisposeString", written)
    return result, text or b""


def text(name: str, *args: Any) -> bytes:
    """The string that a function writes to its last parameter."""
    return _with_text(name, args)[1]


def checked(name: str, *args: Any) -> Any:
    """Call a function whose last parameter receives any complaint."""
    result, complaint = _with_text(name, args)
    if complaint:
        raise LLVMError(complaint.decode(errors="replace"))
    return result
