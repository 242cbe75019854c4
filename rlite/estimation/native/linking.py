"""Makes kernels callable as machine code, compiling those that the cache does not hold."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.native import compiling
from rlite.estimation.native.cache import Key, ObjectCode, keep, recall, source_version, stamp
from rlite.estimation.native.cursor import drawing
from rlite.estimation.native.symbols import PYTHON_FUNCTIONS, symbol
from rlite.estimation.random.stream import RandomStream

_METH_FASTCALL = 0x80
_ESTIMATION = os.path.dirname(os.path.dirname(__file__))


class _MethodDefinition(ctypes.Structure):
    """Python's `PyMethodDef`."""

    _fields_ = (
        ("name", ctypes.c_char_p), ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int), ("doc", ctypes.c_char_p),
    )  # fmt: skip


class Entry(NamedTuple):
    """`run` takes a tuple of arguments, and gives `NotImplemented` unless they suit the code."""

    run: Callable[[tuple[Any, ...]], Any]
    code: ObjectCode


def machine_code(assembly: str, effort: int = compiling.THOROUGH) -> Any:
    """An execution engine that holds the compiled form of a module of LLVM assembly."""
    return compiling.loaded(compiling.object_code(assembly, effort), {})


def _traits(value: Any) -> Iterator[Any]:
    """What code is specialised for: types, ranks and lengths, and the functions passed to it."""
    yield type(value)
    if isinstance(value, np.ndarray):
        yield from (type(value.dtype), value.ndim, value.flags.c_contiguous)
    elif isinstance(value, tuple):
        yield len(value)
        for part in value:
            yield from _traits(part)
    elif not isinstance(value, (int, float, np.generic, RandomStream)):
        yield value


def _key(entry: str, traits: list[Any]) -> Key:
    paths = sorted({each.__code__.co_filename for each in traits if type(each) is FunctionType})
    return Key(
        " ".join((entry, sys.version, compiling.platform(), *paths, *map(symbol, traits))),
        " ".join((np.__version__, source_version(_ESTIMATION), *map(stamp, paths))),
    )


def _code(key: Key, effort: int, translate: Callable[[], str]) -> ObjectCode:
    code = recall(key)
    if code is None or code.effort < effort:
        keep(key, code := ObjectCode(compiling.object_code(translate(), effort), effort))
    return code


def _builtin(engine: Any) -> Any:
    """An engine's `entry` as a Python builtin, which is far cheaper to call than through ctypes."""
    method = _MethodDefinition(b"kernel", engine.get_function_address("entry"), _METH_FASTCALL)
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, *[ctypes.py_object] * 2)
    make = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    return make(ctypes.addressof(method), (engine, method), __name__)  # it keeps those two alive


@cache
def _plain(function: FunctionType, kinds: tuple[type | str, ...], effort: int) -> Any:
    def translate() -> str:
        from rlite.estimation.native.translation import plain_entry

        return plain_entry(function, kinds)

    return compiling.loaded(_code(_key("plain", [function, *kinds]), effort, translate).data, {})


def address(
    function: FunctionType, kinds: tuple[type | str, ...], effort: int = compiling.THOROUGH
) -> int:
    """Where a C function is that gives a double or a 64-bit int, which is 0 in place of `None`.

    A kind is `float`, `int`, `RandomStream` for the address of a cursor, or "floats" or "ints" for
    a flat array of 64-bit items, passed as its address and its length.
    """
    return int(_plain(function, kinds, effort).get_function_address("entry"))


def _entry(code: ObjectCode, traits: list[Any]) -> Entry:
    addresses = {symbol(each): id(each) for each in (NotImplemented, *traits)}
    run = _builtin(compiling.loaded(code.data, addresses | PYTHON_FUNCTIONS))
    return Entry(drawing(run) if RandomStream in traits else run, code)


def specialised(function: FunctionType, args: tuple[Any, ...], effort: int) -> Entry:
    """The code for arguments like these, compiled with at least this effort."""

    def translate() -> str:
        from rlite.estimation.native.boxing import boxed_entry

        return boxed_entry(function, args)

    traits = [function, *_traits(args)]
    return _entry(_code(_key("boxed", traits), effort, translate), traits)


def recalled(function: FunctionType, args: tuple[Any, ...]) -> Entry | None:
    """The code for arguments like these, if the cache holds it."""
    traits = [function, *_traits(args)]
    code = recall(_key("boxed", traits))
    return None if code is None else _entry(code, traits)
