"""Many strings as one, so that a single call of Python or numpy does the work for all of them.

R's strings hold no nul, so in a joined text a nul stands before each of them and after the last.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

from rlite.runtime.repeats import distinct_rows
from rlite.runtime.values import Array

NUL, MARK = "\0", "\1"  # a joined text is refused if it holds a mark of its own
BLOCK = 2**15  # strings that are joined at a time
_WORD = 8  # bytes
_MOST_WORDS = 4  # longer pieces seldom repeat
_LOW_BYTES = np.array([256**size - 1 for size in range(_WORD + 1)], np.uint64)


def joined(texts: list[str]) -> str | None:
    """The joined text, if it can be told apart again."""
    text = f"{NUL}{NUL.join(texts)}{NUL}"
    return text if MARK not in text and text.count(NUL) == len(texts) + 1 else None


def separated(text: str, count: int) -> Array:
    """The first `count` strings of a joined text."""
    texts = iter(text.split(NUL))
    next(texts)
    return np.fromiter(texts, object, count)


def interleaved(columns: Sequence[str | Sequence[str]], count: int) -> str:
    """`count` rows of some columns, one after another; a single string fills a column."""
    cells: list[str] = [""] * (len(columns) * count)
    for place, column in enumerate(columns):
        cells[place :: len(columns)] = [column] * count if isinstance(column, str) else column
    return "".join(cells)


def concatenated(columns: Sequence[str | Sequence[str]], count: int) -> Array:
    """The string that each of `count` rows makes; a single string fills a column."""
    if count > 20:
        filled = [column for column in columns if column != ""]
        if len(texts := interleaved([*filled, NUL], count).split(NUL)) == count + 1:
            return np.fromiter(texts, object, count)
    cells: list[Iterable[str]] = [repeat(c) if type(c) is str else c for c in columns]
    return np.fromiter(map("".join, zip(*cells, strict=False)), object, count)


class Letters:
    """The code points of a text."""

    def __init__(self, text: str) -> None:
        self.text = text
        is_narrow = text.isascii()
        self._bytes = text.encode("ascii" if is_narrow else "utf-32-le", "surrogatepass")
        self.codes = np.frombuffer(self._bytes, np.uint8 if is_narrow else "<u4")

    def bounds(self) -> tuple[Array, Array]:
        """Where each string of a joined text begins, and where it ends."""
        nuls = np.flatnonzero(self.codes == 0)
        return nuls[:-1] + 1, nuls[1:]

    def _words(self, begins: Array, ends: Array) -> list[Array]:
        """The bytes of each piece, as a few columns of integers; none if some piece is long."""
        starts, sizes = begins * self.codes.itemsize, (ends - begins) * self.codes.itemsize
        if (longest := sizes.max(initial=0)) > _MOST_WORDS * _WORD:
            return []
        padded = self._bytes + bytes((_MOST_WORDS + 1) * _WORD)
        words = np.ndarray(len(padded) - _WORD, "<u8", padded, strides=(1,))
        return [
            words[starts + at] & _LOW_BYTES.take(sizes - at, mode="clip")
            for at in range(0, longest or 1, _WORD)
        ]

    def pieces(self, begins: Array, ends: Array) -> Array:
        """The strings between positions, which must be in order and hold no nul or mark."""
        words = self._words(begins, ends)
        places, numbers = (words and distinct_rows(*words)) or (slice(None), None)
        if words and self.codes.itemsize == 1:
            columns = [column[places] for column in words]
            rows = np.stack([*columns, np.full_like(columns[0], ord(MARK))], axis=1)
            parts = rows.tobytes().translate(None, b"\0").decode().split(MARK)[:-1]
        else:
            text, bounds = self.text, (begins[places].tolist(), ends[places].tolist())
            parts = [text[begin:end] for begin, end in zip(*bounds, strict=True)]
        texts = np.fromiter(parts, object, len(parts))
        return texts if numbers is None else texts.take(numbers)
