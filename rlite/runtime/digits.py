"""Many numbers as text at once.

A block is a matrix of bytes with a row for each number; its zero bytes are padding. Whatever makes
one also says which rows are odd: those that must be written one by one instead.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from rlite.estimation.compensated import precise_dot
from rlite.runtime.letters import Letters, encoded
from rlite.runtime.values import Array

MANY = 300  # fewer numbers than this are quicker one by one
BLOCK_ROWS = 2**14  # a block of this many stays in the processor's cache
WIDEST = 250  # bytes; a block gives each row the room of its widest
_MOST_DECIMALS = 14
_GROUP = 10_000  # digits are looked up four at a time
_EXACT_POWERS = np.array([float(10**exponent) for exponent in range(23)])
_POWERS = 10 ** np.arange(17, dtype=np.int64)


@cache
def _groups(zeros: str) -> Array:
    """Each group's digits, and then the same without its "leading" or "trailing" zeros."""
    digits = np.arange(_GROUP)[:, None] // _POWERS[3::-1] % 10
    order = slice(None, None, 1 if zeros == "leading" else -1)
    is_shown = np.logical_or.accumulate(digits[:, order] > 0, axis=1)[:, order]
    both = np.concatenate([digits + ord("0"), (digits + ord("0")) * is_shown])
    return both.astype(np.uint8).view(np.uint32).ravel()


def _whole_digits(numbers: Array) -> Array:
    width = len(str(numbers.max()))
    count = (width + 3) // 4
    block, rest = np.empty((len(numbers), count), np.uint32), numbers
    for place in reversed(range(count)):
        higher = rest // _GROUP
        block[:, place] = _groups("leading").take(rest - higher * _GROUP + _GROUP * (higher == 0))
        rest = higher
    text = block.view(np.uint8)
    text[:, -1] |= ord("0")
    return text[:, -width:]


def _fraction_digits(rest: Array, decimals: int | None = None) -> Array:
    """Sixteen decimals, given as an integer: the first few, or else all but trailing zeros."""
    groups = []
    for power in _POWERS[12::-4]:
        group = rest // power
        rest = rest - group * power
        groups.append(_groups("trailing").take(group if decimals else group + _GROUP * (rest == 0)))
        if 4 * len(groups) >= decimals if decimals else not rest.any():
            break
    return np.stack(groups, axis=1).view(np.uint8)[:, :decimals]


def _mark(is_shown: Array, character: str) -> Array:
    return (is_shown * np.uint8(ord(character)))[:, None]


def _rounded_product(size: Array, power: Array) -> Array:
    """The integers nearest to the exact products, which must be below 2^52."""
    scaled = size * power
    rounded = np.rint(scaled)
    if len(ties := np.flatnonzero(np.abs(scaled - rounded) == 0.5)):
        factors = np.broadcast_to(power, size.shape)[ties, None].astype(np.float64)
        product, lost = precise_dot(size[ties, None], factors, axis=1)
        rounded[ties] = np.rint(scaled[ties] + np.sign(product - scaled[ties] + lost) / 2)
    return rounded.astype(np.int64)


def _with_point(scaled: Array, is_negative: Array, decimals: int, width: int) -> list[Array]:
    """The parts of integers whose last digits are decimals."""
    whole = scaled // _POWERS[decimals]
    parts = [_mark(is_negative, "-"), _whole_digits(whole)]
    if decimals:
        fraction = (scaled - whole * _POWERS[decimals]) * _POWERS[16 - decimals]
        parts += [_mark(scaled >= 0, "."), _fraction_digits(fraction, decimals)]
    if (room := width - decimals - bool(decimals) - 1) > 0:
        spare = room - is_negative - np.searchsorted(_POWERS[1:], whole, side="right")
        parts.insert(0, (np.arange(room) < spare[:, None]) * np.uint8(ord(" ")))
    return parts


def fixed_block(numbers: Array, decimals: int, width: int = 0) -> tuple[Array, Array]:
    """Doubles as C's "%*.*f" writes them, with up to `_MOST_DECIMALS`."""
    size = np.abs(numbers)
    is_odd = ~(size < 1e15 / _POWERS[decimals])
    size[is_odd] = 0
    scaled = _rounded_product(size, _POWERS[decimals])
    return np.hstack(_with_point(scaled, np.signbit(numbers), decimals, width)), is_odd


def scientific_block(numbers: Array, decimals: int, width: int = 0) -> tuple[Array, Array]:
    """Doubles as C's "%*.*e" writes them, with up to `_MOST_DECIMALS`."""
    size = np.abs(numbers)
    is_odd = ~((size >= 10.0 ** (decimals - 21)) & (size < 10.0**decimals))
    size[is_odd] = 1
    exponents = np.floor(np.log10(size)).astype(np.intp)
    power = _EXACT_POWERS.take(decimals - exponents)
    scaled = _rounded_product(size, power)
    is_odd |= (size * power < _POWERS[decimals]) | (scaled >= _POWERS[decimals + 1])
    signs = np.where(exponents < 0, ord("-"), ord("+"))
    tens, units = np.divmod(np.abs(exponents), 10)
    suffix = np.stack([np.full_like(signs, ord("e")), signs, tens + ord("0"), units + ord("0")], 1)
    parts = _with_point(scaled, np.signbit(numbers), decimals, width - 4)
    return np.hstack([*parts, suffix.astype(np.uint8)]), is_odd


def shortest_block(numbers: Array, point: str = ".") -> tuple[Array, Array]:
    """Doubles to 15 significant digits in fixed notation, where R would not choose scientific."""
    size = np.abs(numbers)
    is_odd = ~((size >= 0.01) & (size < 1e15))
    size[is_odd] = 0
    decimals = np.clip(14 - np.floor(np.log10(np.maximum(size, 0.01))), 0, 16).astype(np.intp)
    power = _POWERS.take(decimals)
    scaled = _rounded_product(size, power)
    whole, fraction = np.divmod(scaled, power)
    is_odd |= (size * power < 1e14) | (scaled >= 10**15)  # the logarithm was rounded
    is_odd |= (fraction == 0) & (whole // 100_000 * 100_000 == whole)  # 1e+05 is the shorter
    fraction *= _POWERS.take(16 - decimals)
    parts = [_mark(numbers < 0, "-"), _whole_digits(whole), _mark(fraction > 0, point)]
    return np.hstack([*parts, _fraction_digits(fraction)]), is_odd & (numbers != 0)


def integer_block(numbers: Array) -> tuple[Array, Array]:
    """R's integers, of which only NA is odd."""
    size = np.abs(numbers)
    is_odd = size < 0  # the least integer has no opposite
    size[is_odd] = 0
    return np.hstack([_mark(numbers < 0, "-"), _whole_digits(size)]), is_odd


def padded_block(numbers: Array, width: int, fill: str) -> tuple[Array, Array]:
    """Integers with blanks or zeros in front; those below zero are odd."""
    digits = _whole_digits(np.maximum(numbers, 0))
    block = np.zeros((len(numbers), max(width, digits.shape[1])), np.uint8)
    block[:, -digits.shape[1] :] = digits
    padded = block[:, block.shape[1] - width :]
    np.maximum(padded, ord(fill), out=padded)  # no digit comes before either
    return block, numbers < 0


def text_block(joined: str, count: int) -> Array | None:
    """The `count` strings of a joined text as a block; None if one is too wide."""
    letters = Letters(encoded(joined))
    sizes = np.diff(nuls := (letters.codes == 0).nonzero()[0]) - 1
    if len(sizes) != count or (width := int(sizes.max())) > WIDEST:
        return None
    return letters.rows(nuls[:-1] + 1, width or 1, sizes)


def with_texts(block: Array, rows: Array, texts: Sequence[str]) -> Array:
    """A block with some short strings in the place of the `rows` that are true."""
    if not texts:
        return block
    other = np.array(list(map(encoded, texts)), bytes).view(np.uint8).reshape(len(texts), -1)
    if (more := other.shape[1] - block.shape[1]) > 0:
        block = np.pad(block, ((0, 0), (0, more)))
    block[rows], block[rows, : other.shape[1]] = 0, other
    return block


def side_by_side(blocks: Sequence[Array], gaps: Sequence[str]) -> str:
    """The text of some blocks, row by row, with one of the `gaps` after each."""
    parts = []
    for block, gap in zip(blocks, gaps, strict=True):
        letters = np.frombuffer(gap.encode(errors="surrogateescape"), np.uint8)
        parts += [block, np.broadcast_to(letters, (len(block), len(letters)))]
    return np.hstack(parts).tobytes().translate(None, b"\0").decode(errors="surrogateescape")


def real_texts(
    numbers: Array, scientific: bool, decimals: int, width: int, write_odd: Callable[[Array], Any]
) -> Array:
    """`texts_in_blocks` for doubles with one count of decimals."""
    if decimals > _MOST_DECIMALS:
        return np.fromiter(write_odd(numbers), object, len(numbers))
    make_block = scientific_block if scientific else fixed_block
    return texts_in_blocks(numbers, lambda part: make_block(part, decimals, width), write_odd)


def texts_in_blocks(
    numbers: Array,
    make_block: Callable[[Array], tuple[Array, Array]],
    write_odd: Callable[[Array], Any],
) -> Array:
    """An array with the text of each number, where `write_odd` is for the odd ones."""
    texts = np.empty(len(numbers), dtype=object)
    for start in range(0, len(numbers), BLOCK_ROWS):
        part, written = numbers[start : start + BLOCK_ROWS], texts[start : start + BLOCK_ROWS]
        block, is_odd = make_block(part)
        written[:] = np.fromiter(side_by_side([block], "\n").split("\n"), object, len(part))
        written[is_odd] = write_odd(part[is_odd])
    return texts
