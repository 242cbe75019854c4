"""The parts of a pattern in Python's syntax."""

from __future__ import annotations

import re

_PYTHON_TOKEN = (
    r"(?s)\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]])*\]|\(\?(?:[:=!]|<[=!])?|\{[0-9,]+\}|."
)


def tokens_of(source: str) -> list[str]:
    return re.findall(_PYTHON_TOKEN, source)


def is_one_letter(token: str) -> bool:
    """Whether a token stands for any one of a set of letters."""
    if token[:1] == "\\":
        return not token[1:].isalnum() or token[1] in "dDsSwWnrt"
    return token[0] == "[" if len(token) > 1 else token not in "^$*+?{}()[|"


def branches_of(tokens: list[str]) -> list[list[str]]:
    """The alternatives that are in no group."""
    branches: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token[0] == "(") - (token == ")")
        if token == "|" and not depth:
            branches.append([])
        else:
            branches[-1].append(token)
    return branches
