"""Guards that keep a failing search from starting over at every letter of a long string.

A backtracking search for `a.*z` runs to the end of the string from each `a`. But if it failed
from one, it will fail from any later one that the repeat had already run over.
"""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from rlite.library.base.regex_tokens import branches_of, is_one_letter, tokens_of

_OPENERS = ("(", "(?:", "(?=", "(?!", "(?<=", "(?<!")
_LITERAL = r"[\w ,;:=<>/'\"@#-]|\\[!-/:-@\[-`{-~]"  # a letter that `.` matches too
_NOT_AT_START = r"(?!\G)"  # of the search


class Repeat(NamedTuple):
    """The first `*` or `+` of a branch, after a fixed number of letters."""

    before: list[str]
    letter: str
    place: int  # of the letter, among the branch's tokens
    after: list[str]  # from the `*` or `+` on


def _is_quantifier(token: str) -> bool:
    return token in ("*", "+", "?") or token[:1] == "{"


def _ungrouped(branch: list[str]) -> list[int]:
    """The places of the tokens, but for the brackets of groups that only capture."""
    places, open_ones = set(range(len(branch))), list[int | None]()
    for place, token in enumerate(branch):
        if token in _OPENERS:
            open_ones.append(place if token in _OPENERS[:2] else None)
        elif token == "|" and open_ones:
            open_ones[-1] = None
        elif token == ")" and open_ones and (start := open_ones.pop()) is not None:
            is_repeated = any(map(_is_quantifier, branch[place + 1 : place + 2]))
            places -= set() if is_repeated else {start, place}
    return sorted(places)


def first_repeat(branch: list[str]) -> Repeat | None:
    """None if there is none, or nothing after it can fail, or something refers back."""
    if any(token == "(?" or re.fullmatch(r"\\[0-9gkGK]", token) for token in branch):
        return None
    places = _ungrouped(branch)
    tokens = [branch[place] for place in places]
    for at, letter in enumerate(tokens[:-2]):
        if is_one_letter(letter) and tokens[at + 1] in ("*", "+"):
            return Repeat(tokens[:at], letter, places[at], tokens[at + 1 :])
        if not (is_one_letter(letter) or letter == r"\b"):
            break
    return None


def _later_parts_exist(repeat: Repeat) -> str:
    """For `.*b.*z`, a look ahead that takes the first `b`, as no later one leaves more room."""
    first, *rest = re.split(r"\0\.\0\*(?:\0\?)?", "\0".join(["", repeat.letter, *repeat.after]))
    *middles, last = [part.split("\0")[1:] for part in rest] or [[]]
    is_literal = all(re.fullmatch(_LITERAL, token) for middle in middles for token in middle)
    is_plain = not any(token in _OPENERS or token == "|" for token in last)
    if first or not (middles and is_literal and is_plain) or any(map(_is_quantifier, last[:1])):
        return ""
    return "(?=" + "".join(f"(?>.*?{''.join(each)})" for each in middles) + f".*?{''.join(last)})"


def _guarded_branch(branch: list[str]) -> str:
    if (repeat := first_repeat(branch)) is None:
        return "".join(branch)
    earlier = "".join(token + _NOT_AT_START * (token != r"\b") for token in repeat.before)
    guard = f"(?<!{earlier}(?:{repeat.letter}{_NOT_AT_START}){'+?' * bool(earlier)})"
    guard += _later_parts_exist(repeat)
    return "".join([*branch[: repeat.place], guard, *branch[repeat.place :]])


def needed_letters(source: str) -> set[str]:
    """Some that every match holds: the plain ones that are in no group and are not repeated."""
    if "(?" in (tokens := tokens_of(source)) or len(branches_of(tokens)) > 1:
        return set()
    needed, depth = set(), 0
    for token, following in pairwise([*tokens, ""]):
        if token[0] == "\\" and token[1:].isalnum() and token[1] not in "bdDsSwWnrt":
            return set()  # what follows may be part of it
        depth += (token[0] == "(") - (token == ")")
        if not depth and re.fullmatch(_LITERAL, token) and not _is_quantifier(following):
            needed.add(token[-1])
    return needed


def guarded(source: str) -> str:
    """A pattern for the `regex` module that has the same matches."""
    if "(?" in (tokens := tokens_of(source)):  # it may change how the rest is read
        return source
    return "|".join(map(_guarded_branch, branches_of(tokens)))
