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
from rlite.estimation.native.cursor import Cursor
from rlite.estimation.native.symbols import PYTHON_FUNCTIONS, symbol
from rlite.estimation.random.stream import RandomStream

_C_TYPES = {float: ctypes.c_double, int: ctypes.c_int64, RandomStream: ctypes.c_void_p}
_Boxed = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_void_p)
_ESTIMATION = os.path.dirname(os.path.dirname(__file__))


class Entry(NamedTuple):
    """`run` takes a tuple of arguments, and gives `NotImplemented` unless they suit the code."""

    run: Callable[[tuple[Any, ...]], Any]
    code: ObjectCode


def machine_code(assembly: str, effort: int = compiling.PLAIN) -> Any:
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


def _linked(prototype: Any, code: ObjectCode, addresses: dict[str, int]) -> Any:
    engine = compiling.loaded(code.data, addresses)
    entry = prototype(engine.get_function_address("entry"))
    entry.engine = engine  # the code lives as long as its engine
    return entry


@cache
def compiled(function: FunctionType, kinds: tuple[type, ...], effort: int = compiling.PLAIN) -> Any:
    """A C function of floats, ints and cursors of a `RandomStream`, that gives one number."""

    def translate() -> str:
        from rlite.estimation.native.translation import plain_entry

        return plain_entry(function, kinds)

    is_whole = function.__annotations__.get("return") in ("int", "bool", int, bool)
    prototype = ctypes.PYFUNCTYPE(_C_TYPES[int if is_whole else float], *map(_C_TYPES.get, kinds))
    return _linked(prototype, _code(_key("plain", [function, *kinds]), effort, translate), {})


def _entry(code: ObjectCode, traits: list[Any]) -> Entry:
    addresses = {symbol(each): id(each) for each in (NotImplemented, *traits)}
    entry = _linked(_Boxed, code, addresses | PYTHON_FUNCTIONS)

    def drawing(args: tuple[Any, ...]) -> Any:
        stream = args[0]
        if stream.cursor is None:
            stream.cursor = Cursor(stream)
        return stream.cursor.run(entry, args)

    return Entry(drawing if RandomStream in traits else lambda args: entry(args, None), code)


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
