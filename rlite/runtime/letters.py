"""Many strings as one, so that a single call of Python or numpy does the work for all of them.

R's strings hold no nul, so in a joined text a nul stands before each of them and after the last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from rlite.estimation.hashing import row_hashes
from rlite.runtime.repeats import distinct_rows
from rlite.runtime.values import Array

NUL, MARK = "\0", "\1"  # a joined text is refused if it holds a mark of its own
BLOCK = 2**14  # strings that are joined at a time
_LONGEST = 500  # letters, on average
_WORD = 8  # bytes
_MOST_WORDS = 4  # longer pieces seldom repeat
_HASHED = 2**13  # strings at a time
_LOW_BYTES = np.array([256**size - 1 for size in range(_WORD + 1)], np.uint64)


def encoded(text: str) -> bytes:
    """The bytes of a string, with those that were not UTF-8 as they were read."""
    return text.encode("utf-8", "surrogateescape")


def decoded(data: bytes) -> str:
    """The string of some bytes, which keeps those that are not UTF-8."""
    return data.decode("utf-8", "surrogateescape")


class Translation(dict[int, str]):
    """A table for `str.translate` that asks a function about each letter when it first meets it."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self.function = function

    def __missing__(self, code: int) -> str:
        self[code] = text = self.function(chr(code))
        return text


def interleaved(columns: Sequence[str | Sequence[str]], count: int) -> str:
    """`count` rows of some columns, one after another; a single string fills a column."""
    cells: list[str] = [""] * (len(columns) * count)
    for place, column in enumerate(columns):
        cells[place :: len(columns)] = [column] * count if isinstance(column, str) else column
    return "".join(cells)


def concatenated(columns: Sequence[str | Sequence[str]], count: int, sep: str = "") -> Array:
    """The string that each of `count` rows makes; a single string fills a column."""
    if count > 20:
        parts = [part for column in columns for part in (sep, column)][1:]
        filled = [part for part in parts if part != ""]
        if len(texts := interleaved([*filled, NUL], count).split(NUL)) == count + 1:
            return np.fromiter(texts, object, count)
    cells: list[Iterable[str]] = [repeat(c) if type(c) is str else c for c in columns]
    return np.fromiter(map(sep.join, zip(*cells)), object, count)  # noqa: B905


class Letters:
    """The code points of a text, or the bytes of one in UTF-8."""

    def __init__(self, text: str | bytes) -> None:
        self.text = text
        is_narrow = isinstance(text, bytes) or text.isascii()
        self.codec = "ascii" if is_narrow else "utf-32-le"
        data = text if isinstance(text, bytes) else text.encode(self.codec, "surrogatepass")
        data += bytes((_MOST_WORDS + 1) * _WORD)
        self.codes = np.frombuffer(data, np.uint8 if is_narrow else "<u4", len(text))
        # The eight bytes from each position on.
        self.words: Array = np.ndarray(len(data) - _WORD, "<u8", data, strides=(1,))

    @cached_property
    def nuls(self) -> Array:
        return np.flatnonzero(self.codes == 0)

    @property
    def bounds(self) -> tuple[Array, Array]:
        """Where each string of a joined text begins, and where it ends."""
        return self.nuls[:-1] + 1, self.nuls[1:]

    def decoded(self, codes: Array) -> str:
        return codes.tobytes().decode(self.codec, "surrogatepass")

    def words_of(self, begins: Array, ends: Array) -> list[Array]:
        """The bytes of each piece, as a few columns of integers; none if some piece is long."""
        starts, sizes = begins * self.codes.itemsize, (ends - begins) * self.codes.itemsize
        if (longest := sizes.max(initial=0)) > _MOST_WORDS * _WORD:
            return []
        return [
            self.words[starts + at] & _LOW_BYTES.take(sizes - at, mode="clip")
            for at in range(0, longest or 1, _WORD)
        ]

    def distinct_pieces(self, begins: Array, ends: Array) -> tuple[list[str], Array | None]:
        """The strings between pairs of positions, which must enclose no nul.

        If many are the same, each comes once, with the place among them for each pair.
        """
        words = self.words_of(begins, ends)
        places, numbers = (words and distinct_rows(*words)) or (slice(None), None)
        if words and self.codes.itemsize == 1:
            columns = [column[places] for column in words]
            rows = np.stack([*columns, np.full_like(columns[0], ord(MARK))], axis=1)
            texts = decoded(rows.tobytes().translate(None, b"\0")).split(MARK)[:-1]
            if len(texts) == len(rows):
                return texts, numbers
        text, bounds = self.text, (begins[places].tolist(), ends[places].tolist())
        parts: list[Any] = [text[begin:end] for begin, end in zip(*bounds, strict=True)]
        return parts if isinstance(text, str) else list(map(decoded, parts)), numbers

    def pieces(self, begins: Array, ends: Array) -> Array:
        """`distinct_pieces`, with a string for each pair."""
        parts, numbers = self.distinct_pieces(begins, ends)
        texts = np.fromiter(parts, object, len(parts))
        return texts if numbers is None else texts.take(numbers)


class JoinedText(Letters):
    """`count` strings, with their nuls."""

    text: str

    def __init__(self, text: str, count: int) -> None:
        super().__init__(text)
        self.count = count


def joined(texts: list[str]) -> JoinedText | None:
    """The joined text, if the strings are short enough to gain and can be told apart again."""
    sample = texts[::61]
    if len(texts) > 1 and sum(map(len, sample)) > _LONGEST * len(sample):
        return None
    text = JoinedText(f"{NUL}{NUL.join(texts)}{NUL}", len(texts))
    return text if np.count_nonzero(text.codes <= ord(MARK)) == len(texts) + 1 else None


def separated(text: str, count: int) -> Array:
    """The first `count` strings of a joined text."""
    texts = iter(text.split(NUL))
    next(texts)
    return np.fromiter(texts, object, count)


def string_hashes(*arrays: Array) -> list[Array]:
    """For each string or NA, an integer that is equal for equal ones and hardly ever for others."""
    sample = [text or "" for texts in arrays for text in texts[:: len(texts) // 500 + 1].tolist()]
    if (longest := max(map(len, sample), default=0)) < _MOST_WORDS * _WORD:
        with suppress(UnicodeEncodeError):
            return [_hashes_of_starts(texts, longest // _WORD + 1) for texts in arrays]
    return [np.fromiter(map(hash, texts.flat), np.int64, len(texts)) for texts in arrays]


def _hashes_of_starts(texts: Array, words: int) -> Array:
    """From the first bytes of ASCII strings, which numpy copies faster than Python hashes."""
    hashes = np.empty(len(texts), np.uint64)
    for at in range(0, len(texts), _HASHED):
        starts = texts[at : at + _HASHED].astype(f"S{words * _WORD}")
        hashes[at : at + _HASHED] = row_hashes(list(starts.view(np.uint64).reshape(-1, words).T))
    return hashes.view(np.int64)
