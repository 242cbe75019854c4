"""Help pages, made from each function's signature and docstring and from the notes in `notes/`.

A file of notes has entries like this one, which may serve several functions:

    == mean
    x: the numbers.
    > mean(c(1, 2, 6))

The entry `*` explains the arguments that mean the same in most functions of that file.
"""

from __future__ import annotations

import inspect
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.machine import Machine
from rlite.library.loader import included_packages, load_namespace, package_index
from rlite.library.package_data import catalogue
from rlite.printing.wrapping import wrap
from rlite.runtime.code import MISSING, Function
from rlite.syntax.deparse import deparse_line
from rlite.syntax.literals import quote_name

_WIDTH = 79
_MOST_METHODS = 6  # whose usage a generic's page shows


class Note(NamedTuple):
    arguments: dict[str, str]
    example: list[str]


@cache
def notes() -> dict[str, Note]:
    """The argument notes and the example of each function that has them."""
    found: dict[str, Note] = {}
    for path in sorted(Path(__file__).with_name("notes").glob("*.txt")):
        shared: dict[str, str] = {}
        note = Note(shared, [])
        for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
            if line.startswith("== "):
                note = Note(shared if line == "== *" else dict(shared), [])
                found |= dict.fromkeys(line.split()[1:] if line != "== *" else (), note)
            elif line.startswith("> "):
                note.example.append(line[2:])
            else:
                names, _, meaning = line.partition(": ")
                note.arguments.update(dict.fromkeys(names.split(", "), meaning))
    return found


def usage(name: str, function: Function) -> str:
    formals = (
        quote_name(formal) + ("" if default is MISSING else f" = {deparse_line(default)}")
        for formal, default in function.formals.items()
    )
    return f"{quote_name(name)}({', '.join(formals)})"


def _is_generic(function: Function) -> bool:
    return isinstance(function, Builtin) and function.body is None


def methods_of(r: Machine, name: str) -> dict[str, Function]:
    """The packages' methods for a generic, the default first; only loaded packages count."""
    names = [
        each for env in r.namespaces.values() for each in env.vars if each.startswith(f"{name}.")
    ]
    generics = tuple(f"{each}." for each in names if f"{each}.default" in names)
    own = (each for each in names if not f"{each}.".startswith(generics))
    first = (f"{name}.default", f"{name}.formula", f"{name}.lm", f"{name}.data.frame")
    ordered = sorted(own, key=lambda each: first.index(each) if each in first else len(first))
    found = {each: r.package_function(each) for each in ordered[:_MOST_METHODS]}
    return {each: function for each, function in found.items() if function is not None}


def main_method(r: Machine, name: str, function: Function) -> Function:
    """The function that says most about a name: for a generic, its default method."""
    if not _is_generic(function):
        return function
    return r.package_function(f"{name}.default") or next(
        iter(methods_of(r, name).values()), function
    )


def description(r: Machine, name: str, function: Function) -> str:
    body = getattr(main_method(r, name, function), "body", None)
    text = inspect.getdoc(body) if body is not None else None
    return text or "A generic function: what it does depends on the class of its first argument."


def package_of(r: Machine, topic: str) -> str | None:
    """The package that has a name; one that is loaded is preferred."""
    packages = (*r.namespaces, *included_packages())
    return next((each for each in packages if topic in package_index(each)), None)


def _usage_lines(name: str, function: Function) -> list[str]:
    lines = ["  "]
    for part in usage(name, function).replace(", ", ",\0").split("\0"):
        if len(lines[-1]) + len(part) >= _WIDTH and lines[-1].strip():
            lines.append(" " * 6)
        lines[-1] += f" {part}" if lines[-1].strip() else part
    return lines


def _argument_lines(note: Note, functions: list[Function]) -> list[str]:
    grouped: dict[str, list[str]] = {}
    for formal in dict.fromkeys(formal for function in functions for formal in function.formals):
        if formal in note.arguments:
            grouped.setdefault(note.arguments[formal], []).append(formal)
    texts = (f"{', '.join(names)}: {meaning}" for meaning, names in grouped.items())
    return [line for text in texts for line in wrap(text, _WIDTH, 2, 6)]


def _function_sections(r: Machine, topic: str, function: Function) -> dict[str, list[str]]:
    shown = {topic: function} | (methods_of(r, topic) if _is_generic(function) else {})
    note = notes().get(topic, Note({}, []))
    return {
        "": wrap(description(r, topic, function), _WIDTH),
        "Usage": [line for name, each in shown.items() for line in _usage_lines(name, each)],
        "Arguments": _argument_lines(note, list(shown.values())),
        "Example": ["  " + line for line in note.example],
    }


def _value_sections(r: Machine, package: str, topic: str, value: Any) -> dict[str, list[str]]:
    with r.out.captured() as pieces:
        r.call("str", value, give_attr=False, strict_width="cut", width=_WIDTH - 2)
    entry = catalogue(package).get(topic)
    return {
        "": [f"{entry.title.rstrip('.')}." if entry else "A constant."],
        "Contents": ["  " + line.replace("\t", " ") for line in "".join(pieces).splitlines()],
        "Source": wrap(entry.source, _WIDTH, 2, 2) if entry else [],
    }


def page(r: Machine, package: str, topic: str) -> list[str]:
    """The lines of the page for one of a package's names."""
    value = load_namespace(r, package).get(topic)
    if isinstance(value, Function):
        sections = _function_sections(r, topic, value)
    else:
        sections = _value_sections(r, package, topic, value)
    lines = [f"{topic} (package {package})"]
    for title, body in sections.items():
        if body:
            lines += ["", title, *body] if title else ["", *body]
    return lines
