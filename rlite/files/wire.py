"""The lowest level of R's serialization format, as "R Internals" describes it: codes, and the
binary and text spellings of numbers and strings.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable
from enum import IntEnum
from typing import IO, Any, Literal

import numpy as np

from rlite.files.fields import unescape
from rlite.runtime.errors import RError
from rlite.runtime.number_text import non_finite_text, parse_number
from rlite.runtime.values import NA_INTEGER, Array

IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG = 1 << 8, 1 << 9, 1 << 10
BYTES, LATIN1, UTF8, IS_S4, ASCII = (1 << (12 + bit) for bit in (1, 2, 3, 4, 6))
Decoder = Callable[[bytes, int], str]  # takes the bytes of a string, and its flags
_SPECIAL = re.compile(rb"[^!-~]|[\\\"'?]")


class Code(IntEnum):
    """What the low byte of an item's flags says that it is."""

    SYMBOL, PAIRLIST, CLOSURE, ENVIRONMENT, PROMISE, CALL, SPECIAL, BUILTIN, STRING = range(1, 10)
    LOGICAL, INTEGER, DOUBLE, COMPLEX, CHARACTER, DOTS = 10, 13, 14, 15, 16, 17
    LIST, EXPRESSION, BYTECODE, POINTER, WEAK_REFERENCE, RAW, S4 = range(19, 26)
    ALTREP, PAIRLIST_WITH_ATTRIBUTES, CALL_WITH_ATTRIBUTES, BASE, EMPTY = range(238, 243)
    SHARED_CODE, SHARED_CODE_DEFINITION = 243, 244
    PACKAGE, NAMESPACE, BASE_NAMESPACE, MISSING, UNBOUND, GLOBAL, NULL, REFERENCE = range(248, 256)


def damaged() -> RError:
    return RError("error reading from connection: the data is cut short or damaged")


class BinaryInput:
    def __init__(self, stream: IO[bytes], byte_order: Literal["<", ">"]) -> None:
        self.stream: Any = stream
        self.read, self.byte_order = stream.read, byte_order
        self._unpack = struct.Struct(f"{byte_order}i").unpack

    def integer(self) -> int:
        return self._unpack(self.read(4))[0]

    def text(self, size: int) -> bytes:
        # In pieces, so that a damaged length cannot ask for all the memory there is.
        data = self.read(min(size, 2**26))
        while len(data) < size and (more := self.read(min(size - len(data), len(data)))):
            data += more
        if len(data) != size:
            raise damaged()
        return data

    def strings(self, count: int, decode: Decoder) -> list[str | None]:
        texts: list[str | None] = []
        is_plain = self.byte_order == ">" and hasattr(self.stream, "peek")
        while len(texts) < count:
            run = self._buffered_strings(count - len(texts)) if is_plain and count > 200 else []
            texts += run
            # One that straddles the buffer's end, or a stretch where the quick way does not pay.
            for _ in range(min(1 if len(run) > 200 else 200, count - len(texts))):
                flags, size = self.integer(), self.integer()
                texts.append(None if size < 0 else decode(self.text(size), flags))
        return texts

    def _buffered_strings(self, most: int) -> list[Any]:
        """The run of ASCII, UTF-8 or NA strings that the stream has in its buffer.

        Strings hold no zero byte, so each starts at a zero that is followed by its code.
        """
        data = np.frombuffer(self.stream.peek(8)[: 256 * most], np.uint8)
        starts = np.flatnonzero((data[:-7] == 0) & (data[3:-4] == Code.STRING))
        # The last byte of a size can look like a code, and then a true start is just before it.
        starts = starts[np.diff(starts, prepend=-8) >= 8][:most]
        headers = data[starts[:, None] + np.arange(8)]
        flags, sizes = headers.view(">i4").astype(np.intp).T
        ends = starts + 8 + np.maximum(sizes, 0)
        is_sound = (starts == np.append(0, ends[:-1])) & (ends <= len(data))
        is_sound &= (flags & (ASCII | UTF8) != 0) | (sizes < 0)
        if not (count := int(np.append(is_sound, False).argmin())):
            return []
        kept = np.ones(ends[count - 1], bool)
        kept[starts[:count, None] + np.arange(1, 8)] = False
        texts: list[Any] = (
            data[: len(kept)][kept].tobytes().decode(errors="surrogateescape").split("\0")[1:]
        )
        if len(texts) != count:
            raise damaged()
        for place in np.flatnonzero(sizes[:count] < 0).tolist():
            texts[place] = None
        self.read(len(kept))
        if len(set(texts[:200])) < 150:  # repeats are kept as one string
            return list(map({}.setdefault, texts, texts))
        return texts

    def numbers(self, dtype: Any, count: int) -> Array:
        stored = np.dtype(dtype).newbyteorder(self.byte_order)
        return np.frombuffer(self.text(count * stored.itemsize), stored).astype(dtype)


class TextInput:
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def _word(self) -> str:
        if not (line := self.stream.readline()):
            raise damaged()
        return line.decode("ascii").strip()

    def integer(self) -> int:
        word = self._word()
        return NA_INTEGER if word == "NA" else int(word)

    def text(self, size: int) -> bytes:
        return unescape(self._word()).encode("latin1")

    def strings(self, count: int, decode: Decoder) -> list[str | None]:
        headers = ((self.integer(), self.integer()) for _ in range(count))
        return [None if size < 0 else decode(self.text(size), flags) for flags, size in headers]

    def numbers(self, dtype: Any, count: int) -> Array:
        if dtype == np.int32:
            return np.array([self.integer() for _ in range(count)], dtype)
        if dtype == np.uint8:
            return np.array([int(self._word(), 16) for _ in range(count)], dtype)
        return np.array([parse_number(self._word()) for _ in range(count)], dtype)


class BinaryOutput:
    def __init__(self, byte_order: Literal["<", ">"]) -> None:
        self.byte_order = byte_order
        self.integer = struct.Struct(f"{byte_order}i").pack

    def text(self, data: bytes) -> bytes:
        return data

    def numbers(self, values: Array) -> bytes:
        return values.astype(values.dtype.newbyteorder(self.byte_order)).tobytes()


class TextOutput:
    def integer(self, number: int) -> bytes:
        return b"NA\n" if number == NA_INTEGER else b"%d\n" % number

    def text(self, data: bytes) -> bytes:
        return _SPECIAL.sub(lambda match: b"\\%03o" % match[0][0], data) + b"\n"

    def numbers(self, values: Array) -> bytes:
        items = values.tolist()
        if values.dtype == np.int32:
            return b"".join(map(self.integer, items))
        if values.dtype == np.uint8:
            return b"".join(b"%02x\n" % item for item in items)
        texts = (
            repr(v).removesuffix(".0") if np.isfinite(v) else non_finite_text(v) for v in items
        )
        return "".join(text + "\n" for text in texts).encode()
