"""Columns of numbers as text, a whole block at a time.

A block is a matrix of bytes with a row for each number; its zero bytes are padding.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np

from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.evaluator import option
from rlite.runtime.values import Array, Atomic, Double

_GROUP = 10_000  # digits are looked up four at a time
_POWERS = 10 ** np.arange(17, dtype=np.int64)
_FEW = 200  # numbers that are quicker one by one


@cache
def _groups(zeros: str) -> Array:
    """Each group's digits, and then the same without its "leading" or "trailing" zeros."""
    digits = np.arange(_GROUP)[:, None] // _POWERS[3::-1] % 10
    order = slice(None, None, 1 if zeros == "leading" else -1)
    is_shown = np.logical_or.accumulate(digits[:, order] > 0, axis=1)[:, order]
    both = np.concatenate([digits + ord("0"), (digits + ord("0")) * is_shown])
    return both.astype(np.uint8).view(np.uint32).ravel()


def _whole_digits(numbers: Array) -> Array:
    count = (len(str(numbers.max())) + 3) // 4
    block, rest = np.empty((len(numbers), count), np.uint32), numbers
    for place in reversed(range(count)):
        higher = rest // _GROUP
        block[:, place] = _groups("leading")[rest - higher * _GROUP + _GROUP * (higher == 0)]
        rest = higher
    text = block.view(np.uint8)
    text[:, -1] |= ord("0")
    return text


def _fraction_digits(rest: Array) -> Array:
    """Sixteen decimals, given as an integer."""
    groups = []
    for power in _POWERS[12::-4]:
        group = rest // power
        rest = rest - group * power
        groups.append(_groups("trailing")[group + _GROUP * (rest == 0)])
        if not rest.any():
            break
    return np.stack(groups, axis=1).view(np.uint8)


def _sign(is_shown: Array, character: str) -> Array:
    return (is_shown * np.uint8(ord(character)))[:, None]


def _plain_block(numbers: Array, are_doubles: bool, dec: str) -> tuple[Array, Array]:
    """The block to 15 digits in fixed notation, and the rows for which that may not be R's text."""
    size = np.abs(numbers)
    is_odd = ~((size >= 0.01) & (size < 1e15))
    size[is_odd] = 0
    if not are_doubles:
        digits = [_whole_digits(size.astype(np.int64))]
    else:
        decimals = np.clip(14 - np.floor(np.log10(np.maximum(size, 0.01))), 0, 16).astype(np.intp)
        scaled = size * _POWERS[decimals]
        rounded = np.rint(scaled)
        whole, fraction = np.divmod(rounded.astype(np.int64), _POWERS[decimals])
        # A tie may come from the product's own rounding, and 1e+05 is shorter than 100000.
        is_odd |= (np.abs(scaled - rounded) == 0.5) | (scaled < 1e14) | (scaled >= 1e15)
        is_odd |= (fraction == 0) & (whole % 100_000 == 0)
        fraction *= _POWERS[16 - decimals]
        digits = [_whole_digits(whole), _sign(fraction > 0, dec), _fraction_digits(fraction)]
    return np.hstack([_sign(numbers < 0, "-"), *digits]), is_odd & (numbers != 0)


def _exact_block(column: Atomic, na: str, dec: str) -> Array:
    written = as_strings(column).tolist()
    texts = [na if text in (None, "NaN") else text.replace(".", dec) for text in written]
    return np.array([text.encode() for text in texts], "S")[:, None].view(np.uint8)


def _block(column: Atomic, na: str, dec: str) -> Array:
    if len(column) < _FEW or option("scipen", 0) < 0 or len(dec.encode()) != 1:
        return _exact_block(column, na, dec)
    block, is_odd = _plain_block(as_doubles(column), isinstance(column, Double), dec)
    if is_odd.any():
        exact = _exact_block(column.like(column.data[is_odd]), na, dec)
        block = np.pad(block, ((0, 0), (0, max(exact.shape[1] - block.shape[1], 0))))
        block[is_odd] = np.pad(exact, ((0, 0), (0, block.shape[1] - exact.shape[1])))
    return block


def number_rows(columns: Sequence[Atomic], sep: str, na: str, dec: str) -> list[str]:
    """For each row of integer or double columns, its numbers with `sep` between them."""
    gaps = [sep.encode()] * (len(columns) - 1) + [b"\x1e"]  # ASCII's end of a record
    rows: list[str] = []
    step = max(2**16 // len(columns), _FEW)
    for start in range(0, len(columns[0]), step):
        blocks = []
        for column, gap in zip(columns, gaps, strict=True):
            blocks.append(_block(column.like(column.data[start : start + step]), na, dec))
            blocks.append(np.tile(np.frombuffer(gap, np.uint8), (len(blocks[-1]), 1)))
        rows += np.hstack(blocks).tobytes().translate(None, b"\0").decode().split("\x1e")[:-1]
    return rows
