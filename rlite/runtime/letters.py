"""Many strings as one, so that a single call of Python or numpy does the work for all of them.

R's strings hold no nul, so in a joined text a nul stands before each of them and after the last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from rlite.runtime.repeats import distinct_rows
from rlite.runtime.values import Array

NUL, MARK = "\0", "\1"  # a joined text is refused if it holds a mark of its own
BLOCK = 2**14  # strings that are joined at a time
_LONGEST = 500  # letters, on average
_WORD = 8  # bytes
_MOST_WORDS = 6  # longer pieces seldom repeat
_SAMPLE = 200  # strings
_PADDING = 256  # bytes, the most of a piece that numpy copies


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


def joined_rows(columns: Sequence[str | Sequence[str]], count: int, sep: str = "") -> str:
    """The strings that `count` rows make, as a joined text; a single string fills a column."""
    parts = [part for column in columns for part in (sep, column)][1:]
    return NUL + interleaved([*[part for part in parts if part != ""], NUL], count)


def concatenated(columns: Sequence[str | Sequence[str]], count: int, sep: str = "") -> Array:
    """The strings of `joined_rows`."""
    if len(columns) == 1 and type(columns[0]) is list:
        return np.fromiter(columns[0], object, count)
    if count > 20 and len(texts := joined_rows(columns, count, sep).split(NUL)) == count + 2:
        return np.fromiter(texts[1:], object, count)
    cells: list[Iterable[str]] = [repeat(c) if type(c) is str else c for c in columns]
    return np.fromiter(map(sep.join, zip(*cells)), object, count)  # noqa: B905


@lru_cache(maxsize=64)
def low_masks(width: int, dtype: Any) -> Array:
    """For each size up to `width`, a row whose first so many items have all bits set."""
    return ((np.arange(width) < np.arange(width + 1)[:, None]) * np.iinfo(dtype).max).astype(dtype)


class Letters:
    """The code points of a text, or the bytes of one in UTF-8."""

    def __init__(self, text: str | bytes) -> None:
        self.text = text
        is_narrow = isinstance(text, bytes) or text.isascii()
        self.codec = "ascii" if is_narrow else "utf-32-le"
        data = text if isinstance(text, bytes) else text.encode(self.codec, "surrogatepass")
        self._data = data + bytes(_PADDING)
        self.codes = np.frombuffer(self._data, np.uint8 if is_narrow else "<u4", len(text))

    def decoded(self, codes: Array) -> str:
        if isinstance(self.text, bytes):
            return decoded(codes.tobytes())
        return codes.tobytes().decode(self.codec, "surrogatepass")

    def rows(self, begins: Array, width: int, sizes: Array | None = None) -> Array:
        """A matrix of the `width` letters from each position; zeros beyond the `sizes`."""
        step = self.codes.itemsize
        windows: Array = np.ndarray(len(self.codes) + 1, f"V{width * step}", self._data, 0, (step,))
        rows = windows[begins].view(self.codes.dtype).reshape(-1, width)
        if sizes is not None:
            rows &= low_masks(width, self.codes.dtype).take(sizes, axis=0)
        return rows

    def words_of(self, begins: Array, ends: Array) -> Array | None:
        """The bytes of each piece, as a row of a few integers; None if some piece is long."""
        sizes, step = ends - begins, self.codes.itemsize
        if (count := -(-sizes.max(initial=1) * step // _WORD)) > _MOST_WORDS:
            return None
        return self.rows(begins, count * _WORD // step, sizes).view("<u8")

    def cut(self, begins: Array, ends: Array) -> str:
        """The joined text of the pieces between pairs of positions, which must enclose no nul."""
        sizes = ends - begins
        width, total = int(sizes.max(initial=0)) + 1, int(sizes.sum()) + len(sizes)
        if width * self.codes.itemsize > _PADDING or width * len(sizes) > 8 * total:
            text, bounds = self.text, zip(begins.tolist(), ends.tolist(), strict=True)
            parts: list[Any] = [text[:0], *[text[begin:end] for begin, end in bounds], text[:0]]
            return NUL.join(parts) if isinstance(text, str) else decoded(b"\0".join(parts))
        if total == width * len(sizes):
            (rows := self.rows(begins, width))[:, -1] = 0
        else:
            is_kept = low_masks(width, np.uint8).take(sizes + 1, axis=0) != 0
            rows = self.rows(begins, width, sizes)[is_kept]
        return NUL + self.decoded(rows)

    def cut_apart(self, begins: Array, ends: Array) -> list[str]:
        return self.cut(begins, ends).split(NUL)[1:-1]

    def distinct_pieces(self, begins: Array, ends: Array) -> tuple[list[str], Array | None]:
        """`cut_apart`. If many are the same, each comes once, with a place for each pair."""
        words = self.words_of(begins, ends)
        places, numbers = (words is not None and distinct_rows(*words.T)) or (slice(None), None)
        return self.cut_apart(begins[places], ends[places]), numbers

    def pieces(self, begins: Array, ends: Array) -> Array:
        """`distinct_pieces`, with a string for each pair."""
        parts, numbers = self.distinct_pieces(begins, ends)
        texts = np.fromiter(parts, object, len(parts))
        return texts if numbers is None else texts.take(numbers)


class JoinedText(Letters):
    """`count` strings, with their nuls."""

    text: str
    step: int  # from one nul to the next, if all strings are of one size; else 0

    def __init__(self, text: str, nuls: Array | range | None = None) -> None:
        super().__init__(text)
        if isinstance(nuls, range):
            self.nuls, self.step = np.arange(0, len(text), nuls.step), nuls.step
        elif nuls is None:
            self.nuls = (self.codes <= ord(MARK)).nonzero()[0]
            step, rest = divmod(len(text) - 1, max(len(self.nuls) - 1, 1))
            self.step = 0 if rest or not step or self.codes[::step].any() else step
        else:
            self.nuls, self.step = nuls.astype(np.intp), 0
        self.count = len(self.nuls) - 1

    @property
    def bounds(self) -> tuple[Array, Array]:
        """Where each string begins, and where it ends."""
        return self.nuls[:-1] + 1, self.nuls[1:]

    @property
    def sizes(self) -> Array:
        return self.nuls[1:] - self.nuls[:-1] - 1

    def strings(self) -> Array:
        """If the first few have many repeats, equal strings are one object."""
        start = self.text[1 : self.nuls[min(self.count, _SAMPLE)]].split(NUL)
        if len(set(start)) < 0.98 * len(start):
            return self.pieces(*self.bounds)
        return separated(self.text, self.count)

    def words(self) -> Array | None:
        """`words_of` each string in UTF-8."""
        if self.codes.itemsize == 1 and 0 < self.step <= _MOST_WORDS * _WORD:
            full, rest = divmod(max(self.step - 2, 0), _WORD)
            shape, strides = (self.count, full + 1), (self.step, _WORD)
            words: Array = np.ndarray(shape, "<u8", self._data, 1, strides).copy("F")
            words[:, -1] &= (1 << 8 * (rest + (self.step > 1))) - 1
            return words
        if self.codes.itemsize == 1:
            return self.words_of(*self.bounds)
        letters = Letters(self.text.encode("utf-8", "surrogatepass"))
        nuls = (letters.codes == 0).nonzero()[0]
        return letters.words_of(nuls[:-1] + 1, nuls[1:])

    def owners(self, places: Array) -> Array:
        """The string that each of some increasing positions is in."""
        # Unlike `searchsorted`, this looks for each position next to the last.
        return np.interp(places, self.nuls, np.arange(self.count + 1.0)).astype(np.intp)

    def have(self, piece: str, places: Array) -> Array:
        """Whether a piece starts at each position. The nuls keep it within a string."""
        if self.codes.itemsize == 1 and not piece.isascii():
            return np.zeros(len(places), bool)
        data, step = piece.encode(self.codec, "surrogatepass"), self.codes.itemsize
        words: Array = np.ndarray(len(self.codes) + 1, "<u8", self._data, 0, (step,))
        starts = words[places]
        starts &= (1 << 8 * len(data[:_WORD])) - 1
        found = starts == int.from_bytes(data[:_WORD], "little")
        if len(data) > _WORD and len(some := found.nonzero()[0]):
            found[some] = self.have(piece[_WORD // step :], places.take(some) + _WORD // step)
        return found

    def are(self, text: str) -> Array:
        """Whether each string is this one."""
        return self.have(text + NUL, self.nuls[:-1] + 1)


def checked(text: str | None, count: int) -> JoinedText | None:
    """A joined text, unless a nul or a mark in one of its `count` strings spoils it."""
    return whole if text is not None and (whole := JoinedText(text)).count == count else None


def joined(texts: list[str]) -> JoinedText | None:
    """The joined text, if the strings are short enough to gain and can be told apart again."""
    sample = texts[::61]
    if len(texts) > 1 and sum(map(len, sample)) > _LONGEST * len(sample):
        return None
    return checked(f"{NUL}{NUL.join(texts)}{NUL}", len(texts))


def separated(text: str, count: int) -> Array:
    """The first `count` strings of a joined text."""
    texts = iter(text.split(NUL))
    next(texts)
    return np.fromiter(texts, object, count)
