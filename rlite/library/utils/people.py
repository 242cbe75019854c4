"""`person`: the names, addresses and roles of authors."""

from __future__ import annotations

import re
from typing import Any

from rlite.library.api import Dots, Evaluator, RError, Strings, Subscripts, Value, builtin, method
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, named_list, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import Character, RList, length

_BRACES = {"given": "", "family": "", "email": "<>", "role": "[]", "comment": "()"}
_PARTICLES = ("de", "del", "der", "di", "du", "la", "le", "ten", "ter", "van", "von", "zu")
_ASIDE = r"<[^>]*>|\([^)]*\)|\[[^]]*\]"


def _people(entries: list[Any]) -> RList:
    return RList(entries, {"class": class_attr("person")})


@builtin(
    "person(given = NULL, family = NULL, middle = NULL, email = NULL, role = NULL, comment = NULL)"
)
def person(given: Value, family: Value, email: Value, role: Value, comment: Value) -> RList:
    """A person, or with just `given` an organisation. Join several with `c`."""
    parts = {"given": given, "family": family, "role": role, "email": email, "comment": comment}
    if any(isinstance(part, RList) for part in parts.values()):
        raise RError("lists of names are not supported: join several people with c()")
    known = {name: part if any(as_strings(part)) else None for name, part in parts.items()}
    return _people([named_list(known)] if any(map(length, known.values())) else [])


def _read_person(text: str) -> RList:
    asides = {aside[0]: aside[1:-1] for aside in re.findall(_ASIDE, text)}
    words = re.sub(_ASIDE, " ", text).split()
    start = next((k for k, word in enumerate(words) if word.lower() in _PARTICLES), -1)
    roles = strings(re.findall(r"\w+", asides.get("[", "")))
    family = " ".join(words[start:])
    return person(strings(words[:start]), family, asides.get("<"), roles, asides.get("("))


@builtin("as.person(x)")
def as_person(x: Value) -> Value:
    """The people in text such as "Ann Lee <ann@example.org> and Bo Kim"."""
    if inherits(x, "person"):
        return x
    between = r"(?:,?\s+and\s+|,\s*)(?![^<(\[]*[>)\]])"
    names = [name for text in as_strings(x) for name in re.split(between, text or "")]
    return _people([entry for name in names for entry in _read_person(name)])


@method("c.person(..., recursive = FALSE)", ignore=("recursive",))
def join_people(dots: Dots) -> RList:
    """Several people as one list."""
    if not all(inherits(x, "person") for x in dots):
        raise RError("method is only applicable to ‘person’ objects")
    return _people([entry for x in dots for entry in x])


@method("`[.person`(x, ...)", aliases=("[[.person",))
def some_people(r: Evaluator, x: RList, dots: Subscripts) -> RList:
    """Some of the people."""
    return _people(r.call("[", RList(x.data), dots).data)


@method("`$.person`(x, name)")
def person_field(x: RList, name: str) -> Any:
    """A part, such as `family`, of one person; or a list of that part of each."""
    return x.data[0][name] if len(x) == 1 else RList([entry[name] for entry in x])


@method(
    'format.person(x, include = c("given", "family", "email", "role", "comment"), braces = NULL,'
    " collapse = NULL, ...)",
    aliases=("as.character.person",),
)
def format_people(x: RList, include: Strings, braces: RList, collapse: RList) -> Character:
    """Each person as text. `braces` and `collapse` are lists that say how to write each part."""
    if not set(include) <= set(_BRACES):
        raise RError(f"'include' should be among {', '.join(_BRACES)}")

    def written(entry: RList, name: str) -> str:
        ends = as_strings(braces[name]).tolist() if name in braces else list(_BRACES[name])
        joint = (
            as_strings(collapse[name])[0] if name in collapse else ", " if _BRACES[name] else " "
        )
        return "".join([*ends[:1], joint.join(as_strings(entry[name])), *ends[1:]])

    return strings(
        [" ".join(written(entry, name) for name in include if length(entry[name])) for entry in x]
    )


@method("print.person(x, ...)", visible=False)
def print_people(r: Evaluator, x: RList, dots: Dots) -> RList:
    """Show people as text."""
    if len(x):
        r.out.show(r.call("format", x, dots))
    else:
        r.out.line("person()")
    return x
