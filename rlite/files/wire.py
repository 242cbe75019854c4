"""The lowest level of R's serialization format, as "R Internals" describes it: codes, and the
binary and text spellings of numbers and strings.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cache
from typing import IO, Any, Literal

import numpy as np

from rlite.files.fields import unescape
from rlite.runtime.errors import RError
from rlite.runtime.letters import BLOCK, Letters, encoded
from rlite.runtime.number_text import non_finite_text, parse_number
from rlite.runtime.texts import Texts, texts_of
from rlite.runtime.values import NA_INTEGER, Array, Character

IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG = 1 << 8, 1 << 9, 1 << 10
LATIN1, UTF8, IS_S4, ASCII = (1 << (12 + bit) for bit in (2, 3, 4, 6))
Decoder = Callable[[bytes, int], str]  # takes the bytes of a string, and its flags
_PIECE = 2**26  # bytes
_FEW = 200  # strings, which are quicker one by one


class Code(IntEnum):
    """What the low byte of an item's flags says that it is."""

    SYMBOL, PAIRLIST, CLOSURE, ENVIRONMENT, PROMISE, CALL, SPECIAL, BUILTIN, STRING = range(1, 10)
    LOGICAL, INTEGER, DOUBLE, COMPLEX, CHARACTER, DOTS = 10, 13, 14, 15, 16, 17
    LIST, EXPRESSION, BYTECODE, POINTER, WEAK_REFERENCE, RAW, S4 = range(19, 26)
    ALTREP, PAIRLIST_WITH_ATTRIBUTES, CALL_WITH_ATTRIBUTES, BASE, EMPTY = range(238, 243)
    SHARED_CODE, SHARED_CODE_DEFINITION = 243, 244
    PACKAGE, NAMESPACE, BASE_NAMESPACE, MISSING, UNBOUND, GLOBAL, NULL, REFERENCE = range(248, 256)


_SCALAR_TYPES = {Code.DOUBLE.value: "f8", Code.INTEGER.value: "i4"}


def damaged() -> RError:
    return RError("error reading from connection: the data is cut short or damaged")


@cache
def _stored_type(dtype: Any, byte_order: Literal["<", ">"]) -> np.dtype[Any]:
    return np.dtype(dtype).newbyteorder(byte_order)


def _scalar_layout(code: int, byte_order: Literal["<", ">"]) -> np.dtype[Any]:
    fields = [("flags", "i4"), ("length", "i4"), ("value", _SCALAR_TYPES[code])]
    return np.dtype(fields).newbyteorder(byte_order)


class BinaryInput:
    def __init__(self, stream: IO[bytes], byte_order: Literal["<", ">"]) -> None:
        self.stream: Any = stream
        self.read, self.byte_order = stream.read, byte_order
        self._unpack = struct.Struct(f"{byte_order}i").unpack
        self._unpack_two = struct.Struct(f"{byte_order}2i").unpack

    def integer(self) -> int:
        return self._unpack(self.read(4))[0]

    def double(self) -> float:
        return struct.unpack(f"{self.byte_order}d", self.read(8))[0]

    def text(self, size: int) -> bytes:
        # In pieces, so that a damaged length cannot ask for all the memory there is.
        data = self.read(size if size < _PIECE else _PIECE)
        while len(data) < size and (more := self.read(min(size - len(data), len(data)))):
            data += more
        if len(data) != size:
            raise damaged()
        return data

    def strings(self, count: int, decode: Decoder) -> Array:
        if count <= _FEW:
            return np.fromiter(self._each_string(count, decode), object, count)
        texts, done = np.empty(0, object), 0
        runs = [texts]
        is_plain = self.byte_order == ">" and hasattr(self.stream, "peek")
        while done < count:
            if is_plain:
                runs.append(texts := self._buffered_strings(count - done))
                done += len(texts)
            # One that straddles the buffer's end, or a stretch where the quick way does not pay.
            runs.append(self.strings(min(1 if len(texts) > _FEW else _FEW, count - done), decode))
            done += len(runs[-1])
        return np.concatenate(runs)

    def _each_string(self, count: int, decode: Decoder) -> list[str | None]:
        read, unpack = self.read, self._unpack_two
        texts: list[str | None] = []
        for _ in range(count):
            flags, size = unpack(read(8))
            if flags & ASCII and 0 <= size < _PIECE:
                if len(data := read(size)) < size:
                    raise damaged()
                texts.append(data.decode())
            else:
                texts.append(None if size < 0 else decode(self.text(size), flags))
        return texts

    def string(self, decode: Decoder) -> str | None:
        return self._each_string(1, decode)[0]

    def _buffered_strings(self, most: int) -> Array:
        """The run of ASCII, UTF-8 or NA strings that the stream has in its buffer.

        Strings hold no zero byte, so each starts at a zero that is followed by its code.
        """
        letters = Letters(self.stream.peek(8)[: 256 * most])
        data = letters.codes
        starts = np.flatnonzero((data[:-7] == 0) & (data[3:-4] == Code.STRING))
        # The last byte of a size can look like a code, and then a true start is just before it.
        starts = starts[np.diff(starts, prepend=-8) >= 8][:most]
        headers = letters.rows(starts, 8).view(">i4").ravel()
        flags, sizes = headers[::2], headers[1::2].astype(np.intp)
        ends = starts + 8 + np.maximum(sizes, 0)
        is_sound = (starts == np.append(0, ends[:-1])) & (ends <= len(data))
        is_sound &= (flags & (ASCII | UTF8) != 0) | (sizes < 0)
        count = int(np.append(is_sound, False).argmin())
        texts = letters.pieces(starts[:count] + 8, ends[:count])
        texts[sizes[:count] < 0] = None
        self.read(ends[count - 1] if count else 0)
        return texts

    def scalars(self, most: int) -> list[Any]:
        """The run of plain doubles or integers, each a vector of one, that the buffer holds."""
        data = self.stream.peek(16) if most > _FEW and hasattr(self.stream, "peek") else b""
        if len(data) < 16 or (code := self._unpack_two(data[:8])[0]) not in _SCALAR_TYPES:
            return []
        layout = _scalar_layout(code, self.byte_order)
        items = np.frombuffer(data, layout, min(len(data) // layout.itemsize, most))
        is_sound = (items["flags"] == code) & (items["length"] == 1)
        is_sound &= (items["value"] == items["value"]) & (items["value"] != NA_INTEGER)
        items = items[: np.append(is_sound, False).argmin()]
        self.read(items.nbytes)
        return items["value"].tolist()

    def numbers(self, dtype: Any, count: int) -> Array:
        stored = _stored_type(dtype, self.byte_order)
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

    def double(self) -> float:
        if (number := parse_number(self._word())) is None:
            raise damaged()
        return number

    def text(self, size: int) -> bytes:
        return unescape(self._word()).encode("latin1")

    def strings(self, count: int, decode: Decoder) -> Array:
        return np.fromiter([self.string(decode) for _ in range(count)], object)

    def string(self, decode: Decoder) -> str | None:
        flags, size = self.integer(), self.integer()
        return None if size < 0 else decode(self.text(size), flags)

    def scalars(self, most: int) -> list[Any]:
        return []

    def numbers(self, dtype: Any, count: int) -> Array:
        if dtype == np.int32:
            return np.array([self.integer() for _ in range(count)], dtype)
        if dtype == np.uint8:
            return np.array([int(self._word(), 16) for _ in range(count)], dtype)
        return np.array([self.double() for _ in range(count)], dtype)


class Output:
    """What the binary and the text spelling share."""

    integer: Callable[[int], bytes]

    def text(self, data: bytes) -> bytes:
        return data

    def string(self, text: str | None) -> bytes:
        if text is None:
            return self.integer(Code.STRING) + self.integer(-1)
        try:
            data, flag = text.encode(), ASCII if text.isascii() else UTF8
        except UnicodeEncodeError:
            data, flag = encoded(text), 0
        return self.integer(Code.STRING | flag) + self.integer(len(data)) + self.text(data)

    def strings(self, x: Character) -> Iterable[bytes]:
        return map(self.string, x.data.tolist())

    def scalars(self, items: list[Any]) -> bytes | None:
        """The items of a list, all at once; None if they must go one by one."""
        return None


class BinaryOutput(Output):
    def __init__(self, byte_order: Literal["<", ">"]) -> None:
        self.byte_order = byte_order
        self.integer = struct.Struct(f"{byte_order}i").pack
        self.double = struct.Struct(f"{byte_order}d").pack

    def strings(self, x: Character) -> Iterable[bytes]:
        return super().strings(x) if len(x) < _FEW else self._blocks(texts_of(x))

    def _blocks(self, texts: Texts) -> Iterator[bytes]:
        is_na = texts.na_mask()
        for start in range(0, texts.count, BLOCK):
            part = slice(start, min(start + BLOCK, texts.count))
            together = self._joined(texts.stretch(part), is_na[part])
            yield together or b"".join(map(self.string, texts.strings[part].tolist()))

    def _joined(self, joined: str, is_na: Array) -> bytes | None:
        """Many valid strings, joined by gaps into which their flags and sizes then go."""
        try:
            text = joined[:-1].encode().replace(b"\0", bytes(8))
        except UnicodeEncodeError:
            return None
        data = np.frombuffer(bytearray(text), np.uint8)
        gaps = np.flatnonzero(data == 0)
        if len(gaps) != 8 * len(is_na):
            return None
        starts = gaps[::8]
        flags = np.where(np.maximum.reduceat(data, starts) < 128, ASCII, UTF8) * ~is_na
        sizes = np.where(is_na, -1, np.diff(starts, append=len(data)) - 8)
        headers = np.stack([flags | Code.STRING, sizes], axis=1).astype(f"{self.byte_order}i4")
        data[gaps] = headers.view(np.uint8).ravel()
        return data.tobytes()

    def scalars(self, items: list[Any]) -> bytes | None:
        if len(items) < _FEW or (kinds := set(map(type, items))) not in ({float}, {int}):
            return None
        code = Code.DOUBLE if float in kinds else Code.INTEGER
        packed = np.empty(len(items), _scalar_layout(code, self.byte_order))
        packed["flags"], packed["length"], packed["value"] = code, 1, items
        return packed.tobytes()

    def numbers(self, values: Array) -> bytes:
        return values.astype(_stored_type(values.dtype, self.byte_order)).tobytes()


class TextOutput(Output):
    def __init__(self) -> None:
        self.integer = lambda number: b"NA\n" if number == NA_INTEGER else b"%d\n" % number

    def double(self, number: float) -> bytes:
        text = repr(number).removesuffix(".0") if np.isfinite(number) else non_finite_text(number)
        return text.encode() + b"\n"

    def text(self, data: bytes) -> bytes:
        return re.sub(rb"[^!-~]|[\\\"'?]", lambda match: b"\\%03o" % match[0][0], data) + b"\n"

    def numbers(self, values: Array) -> bytes:
        items = values.tolist()
        if values.dtype == np.int32:
            return b"".join(map(self.integer, items))
        if values.dtype == np.uint8:
            return b"".join(b"%02x\n" % item for item in items)
        return b"".join(map(self.double, items))
