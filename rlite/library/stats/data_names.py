"""What a result calls its data. A simulation never reads that, so it is made on demand."""

from __future__ import annotations

from rlite.runtime.build import string_array
from rlite.runtime.deferred import deferred
from rlite.runtime.environment import Promise
from rlite.runtime.values import Array, Character


def phrase(*pieces: str | Promise) -> Character:
    """Words and arguments as they were written, run together."""
    kept = [piece if isinstance(piece, str) else Promise(piece.expr, None) for piece in pieces]

    def make() -> Array:
        return string_array(["".join(it if isinstance(it, str) else it.text for it in kept)])

    return deferred(Character, 1, make)


def data_name(*arguments: Promise | None) -> Character:
    """The arguments as they were written, joined by "and"."""
    written = [argument.expr for argument in arguments if argument is not None]

    def make() -> Array:
        *firsts, last = [Promise(expr, None).text for expr in written]
        return string_array([f"{', '.join(firsts)} and {last}" if firsts else last])

    return deferred(Character, 1, make)
