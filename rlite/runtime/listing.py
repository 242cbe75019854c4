"""The order in which R lists the variables of an environment when it does not sort them."""

from __future__ import annotations

from rlite.runtime.environment import Environment, Frame

_FIRST_SIZE, _GROWTH, _MOST_FILLED = 29, 1.2, 0.85  # of R's hash tables
_MOST_ORDERED = 10_000  # no one reads a longer listing, so it stays in order of creation


class Unhashed(Environment):
    """An environment that lists its newest variable first, as one made from a short list does."""

    __slots__ = ()


def _hash(name: str) -> int:
    """P. J. Weinberger's function, on signed bytes."""
    code = 0
    for byte in name.encode("utf-8", "surrogateescape"):
        signed = byte - 256 if byte > 127 else byte
        code = ((code << 4) + signed) & 0xFFFFFFFF
        top = code & 0xF0000000
        code ^= top ^ (top >> 24)
    return code


def _in_table(names: list[str]) -> list[str]:
    """Chain by chain, each with its newest name first, in a table that grows as it fills."""
    size, filled = _FIRST_SIZE, 0
    chains: dict[int, list[tuple[int, str]]] = {}
    for name in names:
        if filled > size * _MOST_FILLED:
            entries = [entry for slot in sorted(chains) for entry in reversed(chains[slot])]
            size, chains = 1 + int(size * _GROWTH), {}
            for entry in entries:
                chains.setdefault(entry[0] % size, []).append(entry)
            filled = len(chains)
        code = _hash(name)
        chains.setdefault(code % size, []).append((code, name))
        filled += 1
    return [name for slot in sorted(chains) for _, name in reversed(chains[slot])]


def listed_names(env: Environment) -> list[str]:
    names = env.names()
    if isinstance(env, Frame):
        formals = env.function.formals
        made = [name for name in reversed(names) if name not in formals]
        return [*made, *(name for name in formals if name in env)]
    if isinstance(env, Unhashed):
        return names[::-1]
    return _in_table(names) if len(names) <= _MOST_ORDERED else names
