"""Matching a call's arguments to a function's formals: exactly, partially, then by position."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from rlite.runtime.environment import expression_of
from rlite.runtime.errors import RError
from rlite.runtime.values import ArgNames
from rlite.syntax.deparse import PLAIN, deparse


class Plan(NamedTuple):
    """Which argument, by position in the call, goes where."""

    supplied: dict[str, int]
    dots: tuple[int, ...]
    dot_names: ArgNames


def _unused(args: Sequence[Any], names: Sequence[str | None], places: list[int]) -> RError:
    texts = [
        f"{names[place]} = " * bool(names[place])
        + deparse(expression_of(args[place]), options=PLAIN, max_lines=1)[0]
        for place in places
    ]
    return RError(f"unused argument{'s' * (len(places) > 1)} ({', '.join(texts)})")


def match_arguments(formals: Sequence[str], args: Sequence[Any], arg_names: ArgNames) -> Plan:
    """The plan depends only on the names and the count; `args` serves the error messages."""
    before_dots = formals[: formals.index("...")] if "..." in formals else formals
    if arg_names is None and ("..." in formals or len(args) <= len(formals)):
        places = range(len(args))
        return Plan(
            dict(zip(before_dots, places, strict=False)), tuple(places[len(before_dots) :]), None
        )
    names = arg_names or (None,) * len(args)
    supplied: dict[str, int] = {}

    def claim(formal: str, place: int) -> None:
        if formal in supplied:
            raise RError(f'formal argument "{formal}" matched by multiple actual arguments')
        supplied[formal] = place

    for place, name in enumerate(names):
        if name in formals and name != "...":
            claim(str(name), place)
    open_formals = [formal for formal in before_dots if formal not in supplied]
    taken = set(supplied.values())
    for place, name in enumerate(names):
        if name and place not in taken:
            candidates = [formal for formal in open_formals if formal.startswith(name)]
            if len(candidates) > 1:
                raise RError(f"argument {place + 1} matches multiple formal arguments")
            if candidates:
                claim(candidates[0], place)
    unnamed = (place for place, name in enumerate(names) if not name)
    supplied |= zip([f for f in before_dots if f not in supplied], unnamed, strict=False)
    taken = set(supplied.values())
    rest = [place for place in range(len(args)) if place not in taken]
    if rest and "..." not in formals:
        raise _unused(args, names, rest)
    dot_names = tuple(names[place] for place in rest)
    return Plan(supplied, tuple(rest), dot_names if any(dot_names) else None)


def match_choice(value: str, choices: Sequence[str], name: str = "arg") -> str:
    """`match.arg`: the choice that `value` is, or is the start of alone."""
    if value in choices:
        return value
    candidates = [choice for choice in choices if value and choice.startswith(value)]
    if len(candidates) != 1:
        listed = ", ".join(f"“{choice}”" for choice in choices)
        raise RError(f"'{name}' should be {'one of ' * (len(choices) > 1)}{listed}")
    return candidates[0]
