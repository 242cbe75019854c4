"""Makes kernels callable as machine code, compiling those that the cache does not hold."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from rlite.estimation.foresight import Usage
from rlite.estimation.kernels import Callback
from rlite.estimation.native import compiling
from rlite.estimation.native.cache import Key, ObjectCode, keep, recall, source_version, stamp
from rlite.estimation.native.cursor import drawing
from rlite.estimation.native.symbols import PYTHON_FUNCTIONS, symbol
from rlite.estimation.random.stream import RandomStream

_METH_FASTCALL = 0x80
_ENGINES: dict[Any, compiling.Engine] = {}  # of plain functions, which live as long as the process
_ESTIMATION = os.path.dirname(os.path.dirname(__file__))


class _MethodDefinition(ctypes.Structure):
    """Python's `PyMethodDef`."""

    _fields_ = (
        ("name", ctypes.c_char_p), ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int), ("doc", ctypes.c_char_p),
    )  # fmt: skip


def machine_code(assembly: str, effort: int = compiling.THOROUGH) -> Any:
    """An execution engine that holds the compiled form of a module of LLVM assembly."""
    return compiling.Engine(compiling.object_code(assembly, effort), {})


def _traits(value: Any) -> Iterator[Any]:
    """What code is specialised for: types, ranks and lengths, and the functions passed to it."""
    yield type(value)
    if isinstance(value, np.ndarray):
        yield from (type(value.dtype), value.ndim, value.flags.c_contiguous)
    elif isinstance(value, tuple):
        yield len(value)
        for part in value:
            yield from _traits(part)
    elif not isinstance(value, (int, float, np.generic, RandomStream, Callback)):
        yield value


def _key(entry: str, traits: list[Any]) -> Key:
    paths = sorted({each.__code__.co_filename for each in traits if type(each) is FunctionType})
    return Key(
        " ".join((entry, sys.version, compiling.PLATFORM, *paths, *map(symbol, traits))),
        " ".join((np.__version__, source_version(_ESTIMATION), *map(stamp, paths))),
    )


def _builtin(engine: Any) -> Any:
    """An engine's `entry` as a Python builtin, which is far cheaper to call than through ctypes."""
    method = _MethodDefinition(b"kernel", engine.get_function_address("entry"), _METH_FASTCALL)
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, *[ctypes.py_object] * 2)
    make = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    return make(ctypes.addressof(method), (engine, method), __name__)  # it keeps those two alive


def _plain(function: FunctionType, kinds: tuple[type | str, ...], effort: int) -> Any:
    key = _key("plain", [function, *kinds])
    if (code := recall(key)) is None or code.effort < effort:
        from rlite.estimation.native.translation import plain_entry

        assembly = plain_entry(function, kinds)
        code = ObjectCode(compiling.object_code(assembly, effort), effort)
        keep(key, code)
    return compiling.Engine(code.data, {})


def address(
    function: FunctionType, kinds: tuple[type | str, ...], effort: int = compiling.THOROUGH
) -> int:
    """Where a C function is that gives a double or a 64-bit int, which is 0 in place of `None`.

    A kind is `float`, `int`, `RandomStream` for the address of a cursor, or "floats" or "ints" for
    a flat array of 64-bit items, passed as its address and its length. A "matrix" has two extents;
    a "routine" stands for a callback; and a tuple of kinds is passed part by part. A kernel that
    gives a tuple gives a structure.
    """
    if (key := (function, kinds, effort)) not in _ENGINES:
        _ENGINES.setdefault(key, _plain(*key))  # another thread's may be in use by now
    return int(_ENGINES[key].get_function_address("entry"))


class Entry:
    """A kernel's machine code for one form of arguments.

    `run` takes a tuple of them, and gives `NotImplemented` unless they have that form.
    """

    run: Callable[[tuple[Any, ...]], Any]

    def __init__(
        self, function: FunctionType, args: tuple[Any, ...], announce: Callable[[Entry], None]
    ) -> None:
        """`announce` is called when there first is code to run."""
        self.function, self.traits, self.announce = function, [function, *_traits(args)], announce
        self.key = _key("boxed", self.traits)
        self.effort, self.assembly = -1, ""  # until there is code
        self.hasty, self.is_improving = Usage(), False
        self.in_progress = threading.Lock()

    def suits(self, args: tuple[Any, ...]) -> bool:
        return self.traits[1:] == list(_traits(args))

    def _link(self, code: ObjectCode) -> None:
        addresses = {symbol(each): id(each) for each in (NotImplemented, *self.traits)}
        run = _builtin(compiling.Engine(code.data, addresses | PYTHON_FUNCTIONS))
        self.run = drawing(run) if RandomStream in self.traits else run
        had_code, self.effort = self.effort >= 0, code.effort
        if not had_code:
            self.announce(self)

    def recall(self, effort: int) -> bool:
        """Take code that was compiled with at least this effort from the cache, if it is there."""
        if (code := recall(self.key)) is not None and code.effort >= effort:
            self._link(code)
        return self.effort >= effort

    def translate(self, args: tuple[Any, ...]) -> str:
        from rlite.estimation.native.boxing import boxed_entry

        self.assembly = self.assembly or boxed_entry(self.function, args)
        return self.assembly

    def compile(self, args: tuple[Any, ...], effort: int) -> None:
        """Get code of at least this effort. Other threads may use the present code meanwhile."""
        with self.in_progress:
            # Once there is assembly, the cache has been tried.
            if self.effort >= effort or (not self.assembly and self.recall(effort)):
                return
            code = ObjectCode(compiling.object_code(self.translate(args), effort), effort)
            self._link(code)
        keep(self.key, code)  # last, since each call of the system gives up Python's lock
