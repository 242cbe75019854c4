"""Hints about a name that R cannot find: of a variable, column, function, argument or package."""

from __future__ import annotations

import re

from rlite.hints.scene import Rule, Scene, parts_of
from rlite.hints.scope import member_names, nearest, peek, peek_function, scopes, visible_names
from rlite.library.loader import included_packages, package_index
from rlite.runtime.code import Call, Function, Symbol
from rlite.syntax.literals import CONSTANTS, quote_name

_TAKE_TEXT = ("install.packages", "read.csv", "read.table", "setwd", "source", "load", "readRDS")
_ELSEWHERE = {
    "ggplot2": ("ggplot", "aes", "qplot"),
    "dplyr": ("mutate", "summarise", "summarize", "group_by", "arrange", "select", "glimpse"),
}


def suggest(word: str, found: str | None, where: str = "") -> str | None:
    if found is None:
        return None
    case = " R tells capitals from small letters." if found.lower() == word.lower() else ""
    return f"Did you mean `{found}`{where}?{case}"


def _in_package(name: str) -> str | None:
    if name == "view":  # tibble's only calls `View`, which is the likelier meaning
        return None
    for package in included_packages():
        if name in package_index(package):
            return f"`{name}` is in package {package}. Run library({package}) first."
    return None


def _column_used_bare(scene: Scene, name: str) -> str | None:
    for label, frame in scene.frames.items():
        if name not in member_names(frame):
            continue
        formulas = scene.calls("~")
        if any(part is Symbol(name) for formula in formulas for part in parts_of(formula)):
            given = any("data" in (c.names or ()) for c in scene.parts if isinstance(c, Call))
            return f"`{name}` is a column of `{label}`. {'Use' if given else 'Add'} data = {label}."
        return f"`{name}` is a column of `{label}`. Write {label}${quote_name(name)}."
    return None


def near_column(scene: Scene, name: str) -> str | None:
    for label, frame in scene.named_frames.items():
        if hint := suggest(name, nearest(name, member_names(frame)), f", a column of `{label}`"):
            return hint
    return None


def _unquoted(scene: Scene, name: str) -> str | None:
    compared = [call.args[-1] for call in scene.calls("==", "!=") if call.args]
    passed = [call.args[0] for call in scene.calls(*_TAKE_TEXT) if call.args]
    if any(part is Symbol(name) for part in (*compared, *passed)):
        return f'If `{name}` is text, and not a variable, put it in quotes: "{name}".'
    return None


def _unknown_object(scene: Scene, name: str) -> str | None:
    own = [
        n for scope in scopes(scene.env) if scope.label in (None, "R_GlobalEnv") for n in scope.vars
    ]
    if name == "exit" and scene.command is Symbol(name):
        return "To leave, type q()."
    return (
        _column_used_bare(scene, name)
        or near_column(scene, name)
        or suggest(name, nearest(name, [*own, *CONSTANTS]))
        or _unquoted(scene, name)
        or _in_package(name)
        or suggest(name, nearest(name, visible_names(scene.env)) if len(name) > 3 else None)
    )


def _unknown_function(scene: Scene, name: str) -> str | None:
    is_data = peek(scene.r.global_env, name) is not None
    if not is_data and (hint := _in_package(name)):
        return hint
    for package, functions in _ELSEWHERE.items():
        if name in functions:
            return f"`{name}` is in package {package}, which rlite does not include."
    if is_data:
        return (
            f"`{name}` is not a function. Write {name}[...] for a part, {name} * (...) to multiply."
        )
    found = nearest(name, visible_names(scene.env))
    return suggest(name, found if found and peek_function(scene.env, found) else None)


def _unused_argument(scene: Scene, listed: str) -> str | None:
    head = "" if scene.call is None else scene.call.head or ""
    if (match := re.match(r"([\w.]+) = ", listed)) is None:
        return None
    if head.startswith("["):
        return f"To compare, write {match[1]} == ..., with two equals signs."
    function = peek_function(scene.env, head) or scene.r.package_function(head)
    formals = list(function.formals) if isinstance(function, Function) else []
    return suggest(match[1], nearest(match[1], formals), f", an argument of {head}()")


def _unknown_package(scene: Scene, name: str) -> str | None:
    return suggest(name, nearest(name, included_packages()))


def _function_used_as_data(scene: Scene) -> str | None:
    arguments = [call.args[0] for call in scene.calls("$", "[", "[[") if call.args]
    for part in arguments:
        if isinstance(part, Symbol) and isinstance(scene.value(part), Function):
            return (
                f"`{part.name}` is a function here. Call it with ( ), or first assign your data "
                f"to `{part.name}`."
            )
    return None


RULES: tuple[Rule, ...] = (
    (r"^object '(.+)' not found", _unknown_object),
    (r'^could not find function "(.+)"', _unknown_function),
    (r"^unused arguments? \((.*)", _unused_argument),
    (r"there is no package called ‘(.+?)’", _unknown_package),
    (r"^object of type '(?:closure|builtin)' is not subsettable", _function_used_as_data),
)
