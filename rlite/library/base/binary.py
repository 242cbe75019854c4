"""Reading and writing bytes."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from rlite.files.connection import reading, write_bytes
from rlite.library.api import (
    Count,
    Doubles,
    Evaluator,
    Integers,
    Invisible,
    RError,
    Strings,
    Value,
    builtin,
)
from rlite.library.base.text_values import raw_vector
from rlite.runtime.build import boxed, strings
from rlite.runtime.coerce import as_integers, coerce
from rlite.runtime.values import Atomic, Character, Integer, Logical, Raw, type_of

# The letter of numpy's type for each mode, and its sizes with the usual one first.
_LAYOUTS = {
    "double": ("f", (8, 4)), "integer": ("i", (4, 1, 2, 8)), "logical": ("i", (4, 1, 2, 8)),
    "complex": ("c", (16,)), "raw": ("u", (1,)),
}  # fmt: skip
_MODES = {"numeric": "double", "int": "integer", "character": "character"} | {
    m: m for m in _LAYOUTS
}


def _stored_type(mode: str, size: float, endian: str, signed: bool = True) -> Any:
    if mode not in _LAYOUTS:
        raise RError("invalid 'what' argument")
    letter, sizes = _LAYOUTS[mode]
    if size == size and size not in sizes:
        raise RError(f"size {size:g} is unknown on this machine")
    if endian not in ("big", "little", "swap"):
        raise RError("invalid 'endian' argument")
    is_big = endian == "big" or (endian == "swap" and sys.byteorder == "little")
    letter = "u" if letter == "i" and not signed and size < 4 else letter
    return np.dtype(f"{'>' if is_big else '<'}{letter}{int(size) if size == size else sizes[0]}")


@contextmanager
def _bytes_of(r: Evaluator, con: Value) -> Iterator[IO[bytes]]:
    if isinstance(con, Raw):
        yield io.BytesIO(con.data.tobytes())
    else:
        with reading(r, con, mode="rb") as source:
            yield source.stream


def _terminated_strings(stream: IO[bytes], count: int) -> Iterator[str]:
    text = bytearray()
    while count and (byte := stream.read(1)):
        if byte == b"\0":
            yield text.decode(errors="surrogateescape")
            text, count = bytearray(), count - 1
        else:
            text += byte
    if text:
        yield text.decode(errors="surrogateescape")


@builtin("readBin(con, what, n = 1L, size = NA_integer_, signed = TRUE, endian = .Platform$endian)")
def read_bin(
    r: Evaluator, con: Value, what: Value, n: Count, size: float, signed: bool, endian: str
) -> Any:
    """Read up to `n` binary values of the type of `what` from a file, connection or raw vector."""
    mode = _MODES.get(what, "character") if type(what) is str else type_of(what)
    with _bytes_of(r, con) as stream:
        if mode == "character":
            return strings(_terminated_strings(stream, n))
        stored = _stored_type(mode, size, endian, signed)
        data = stream.read(n * stored.itemsize)
    values = np.frombuffer(data, stored, len(data) // stored.itemsize)
    if mode in ("integer", "logical"):
        return coerce(Integer(values.astype(np.int32)), Logical if mode == "logical" else Integer)
    return values.astype(stored.newbyteorder("="))


def _deliver(r: Evaluator, con: Value, data: bytes) -> Value | Invisible:
    if isinstance(con, Raw):
        return raw_vector(data)
    write_bytes(r, con, data)
    return Invisible(None)


@builtin(
    "writeBin(object, con, size = NA_integer_, endian = .Platform$endian, useBytes = FALSE)",
    ignore=("useBytes",),
)
def write_bin(
    r: Evaluator, object_: Value, con: Value, size: float, endian: str
) -> Value | Invisible:
    """Write a vector's values in binary; if `con` is a raw vector, give the bytes instead."""
    x = boxed(object_)
    if not isinstance(x, Atomic):
        raise RError("can only write vector objects")
    if isinstance(x, Character):
        text = "".join(f"{'NA' if item is None else item}\0" for item in x.data.tolist())
        return _deliver(r, con, text.encode(errors="surrogateescape"))
    values = as_integers(x) if isinstance(x, Logical) else x.data
    return _deliver(r, con, values.astype(_stored_type(x.kind, size, endian)).tobytes())


def _characters(stream: IO[bytes], count: int, as_bytes: bool) -> str:
    data = stream.read(count)
    while not as_bytes and (short := count - len(data.decode(errors="ignore"))) > 0:
        if not (more := stream.read(short)):
            break
        data += more
    return data.decode(errors="surrogateescape")


@builtin("readChar(con, nchars, useBytes = FALSE)")
def read_char(r: Evaluator, con: Value, nchars: Doubles, usebytes: bool) -> Character:
    """Read strings of the given lengths."""
    if not np.all(nchars >= 0):
        raise RError("invalid 'nchars' argument")
    with _bytes_of(r, con) as stream:
        texts = [(_characters(stream, int(count), usebytes), count) for count in nchars]
    return strings([text.partition("\0")[0] for text, count in texts if text or not count])


@builtin('writeChar(object, con, nchars = nchar(object), eos = "", useBytes = FALSE)')
def write_char(
    r: Evaluator, object_: Strings, con: Value, nchars: Integers, eos: str | None
) -> Value | Invisible:
    """Write strings, each followed by `eos` and a zero byte unless `eos` is NULL."""
    ending = "" if eos is None else eos + "\0"
    pairs = zip(object_.tolist(), nchars.tolist(), strict=False)
    text = "".join((item or "")[:count].ljust(count, "\0") + ending for item, count in pairs)
    return _deliver(r, con, text.encode(errors="surrogateescape"))
