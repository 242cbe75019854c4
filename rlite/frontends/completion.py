"""What could be typed next, and the signature of the call being typed. No R code is run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

from rlite.frontends.scanning import NAME, OpenBracket, last_token, open_brackets, tokens
from rlite.hints.scope import member, member_names, peek, peek_function, visible_names
from rlite.interpreter.machine import Machine
from rlite.library.loader import included_packages, package_index
from rlite.library.package_data import catalogue
from rlite.library.utils.help_pages import main_method, usage
from rlite.runtime.attributes import dispatch_classes, is_object
from rlite.runtime.code import Function
from rlite.runtime.errors import RError
from rlite.runtime.formal import is_formal, slots_of
from rlite.runtime.frames import is_frame
from rlite.session import Session
from rlite.syntax.literals import RESERVED, is_valid_name, quote_name

_WORD = r"(?P<word>[\w.]*|`[^`]*)\Z"
_PART = rf"(?:{NAME}|`[^`]*`)"
_MEMBER = re.compile(rf"(?P<owner>{_PART}(?:[$@]{_PART})*)(?P<mark>[$@]){_WORD}")
_EXPORT = re.compile(rf"(?P<package>{NAME}):::?{_WORD}")
_TAKE_PACKAGES = ("library", "require", "requireNamespace", "install.packages")


class Choice(NamedTuple):
    text: str
    replaces: int  # how many characters before the cursor
    note: str = ""


def _matching(word: str, names: Iterable[str], note: str = "", ending: str = "") -> list[Choice]:
    """The names that begin with `word`, whatever the case; those in the same case come first."""
    start = word.removeprefix("`")
    shown = (name for name in names if name.lower().startswith(start.lower()))
    ordered = sorted(shown, key=lambda name: not name.startswith(start))
    return [
        Choice(quote_name(n) + ending, len(word), note) for n in ordered if start or n[0] != "."
    ]


def _paths(typed: str) -> list[Choice]:
    start = typed.rpartition("/")[2]
    try:
        with os.scandir(os.path.expanduser(typed.removesuffix(start)) or ".") as entries:
            names = [entry.name + "/" * entry.is_dir() for entry in entries]
    except (OSError, ValueError):
        return []
    shown = (n for n in sorted(names) if n.startswith(start) and (start or n[0] != "."))
    return [Choice(re.sub(r"""(["'\\])""", r"\\\1", name), len(start), "file") for name in shown]


def _chain_value(r: Machine, chain: str) -> Any:
    first, *rest = (name.strip("`") for name in re.findall(_PART, chain))
    return reduce(member, rest, peek(r.global_env, first))


def _function_of(r: Machine, call: OpenBracket) -> Function | None:
    """The function that an open call will reach: a method, if its first argument tells which."""
    function = peek_function(r.global_env, call.name) if call.bracket == "(" else None
    if function is None:
        return None
    first = peek(r.global_env, call.inside[0].text) if len(call.inside) > 1 else None
    classes = dispatch_classes(first) if is_object(first) else ()
    classes = ("formula",) if any(token.text == "~" for token in call.inside) else classes
    methods = (peek_function(r.global_env, f"{call.name}.{each}") for each in classes)
    return next(filter(None, methods), None) or main_method(r, call.name, function)


def _columns(r: Machine, code: str, cursor: int, word: str) -> list[Choice]:
    """The columns of data frames in the command; for a formula, of any in the workspace."""
    env, before = r.global_env, code[: cursor - len(word)]
    names = [t.text for t in tokens(f"{before} {code[cursor:]}") if t.kind == "name"]
    frames = {name: value for name in names if is_frame(value := peek(env, name))}
    if not frames and (
        "~" in code or any(b.name in ("lm", "glm", "aov") for b in open_brackets(before))
    ):
        frames = {name: value for name in env.names() if is_frame(value := peek(env, name))}
    return [
        choice
        for name, frame in frames.items()
        for choice in _matching(word, member_names(frame), f"in {name}")
    ]


def _in_string(r: Machine, typed: str, brackets: list[OpenBracket]) -> list[Choice]:
    inner = brackets[-1] if brackets else OpenBracket("", "", [])
    if inner.bracket == "[" or inner.name in _TAKE_PACKAGES:
        is_index = inner.bracket == "["
        names = member_names(peek(r.global_env, inner.name)) if is_index else included_packages()
        return [Choice(name, len(typed)) for name in names if name.startswith(typed)]
    return _paths(typed)


def _arguments(r: Machine, call: OpenBracket, word: str) -> list[Choice]:
    function = _function_of(r, call)
    formals = [name for name in (function.formals if function else ()) if name != "..."]
    return _matching(word, formals, "argument", " = ")


def _variables(r: Machine, word: str) -> list[Choice]:
    """The workspace's names; once a letter is typed, also the packages' and the reserved words."""
    own = sorted(r.global_env.names())
    if not word:
        return _matching(word, own)
    others = sorted(filter(is_valid_name, visible_names(r.global_env)))
    reserved = [Choice(name, len(word)) for name in sorted(RESERVED) if name.startswith(word)]
    return _matching(word, [*own, *others]) + reserved


def _choices(r: Machine, code: str, cursor: int) -> list[Choice]:
    before = code[:cursor]
    token, brackets = last_token(before), open_brackets(before)
    line = before[before.rfind("\n") + 1 :][-300:]
    if token.kind == "comment":
        return []
    if token.kind == "unclosed" and token.text[0] != "`":
        return _in_string(r, token.text[1:], brackets)
    if match := _MEMBER.search(line):
        owner = _chain_value(r, match["owner"])
        is_slot = match["mark"] == "@" and is_formal(owner)
        return _matching(match["word"], slots_of(owner) if is_slot else member_names(owner))
    if match := _EXPORT.search(line):
        names = package_index(match["package"]) if match["package"] in included_packages() else {}
        return _matching(match["word"], sorted(filter(is_valid_name, names)), match["package"])
    word = token.text if token.kind in ("name", "unclosed") else ""
    if brackets and brackets[-1].name in _TAKE_PACKAGES and len(brackets[-1].inside) == bool(word):
        return _matching(word, included_packages(), "package")
    if brackets and brackets[-1].name == "data":
        sets = (name for package in r.namespaces for name in catalogue(package))
        return _matching(word, sets, "data set")
    choices = []
    if brackets and before.removesuffix(word).rstrip()[-1:] in ("(", ","):
        choices += _arguments(r, brackets[-1], word)
    choices += _columns(r, code, cursor, word) if brackets or "~" in code else []
    return choices + _variables(r, word)


def complete(session: Session, code: str, cursor: int) -> list[Choice]:
    """The ways to go on from an offset in some code, likeliest first."""
    try:
        choices = session.perform(lambda: _choices(session.machine, code, cursor))
    except RError:
        return []
    distinct: dict[str, Choice] = {}
    for choice in choices:
        distinct.setdefault(choice.text, choice)
    return list(distinct.values())


def signature_at(session: Session, code: str) -> str:
    """The usage of the innermost call that is open at the end of the code, or an empty string."""

    def find() -> str:
        for call in reversed(open_brackets(code)):
            if call.name not in RESERVED and (function := _function_of(session.machine, call)):
                return usage(call.name, function)
        return ""

    try:
        return session.perform(find)
    except RError:
        return ""
