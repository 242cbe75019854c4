"""A long text as lines, without holding them all at once."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain


def blocks_of(text: str, most: int = 2**16) -> Iterator[str]:
    """Runs of whole lines, which grow to about `most` characters."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + min(2**9 + 2 * start, most)) + 1 or len(text)
        yield text[start:end]
        start = end


def lines_of(text: str) -> Iterator[str]:
    """The lines of a text, split a block at a time so that a look at the first few is cheap."""
    return chain.from_iterable(block.removesuffix("\n").split("\n") for block in blocks_of(text))
