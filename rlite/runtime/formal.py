"""What the core must know of formal (S4 and reference) classes."""

from __future__ import annotations

from typing import Any

from rlite.runtime.code import Symbol
from rlite.runtime.evaluator import current
from rlite.runtime.values import RObject, Value

NULL_SLOT = Symbol("\x01NULL\x01")  # an attribute cannot be NULL, so R stores this instead
FORMAL = "S4"  # the last class that S3 dispatch tries for an instance of any formal class


class Lineages(dict[str, tuple[str, ...]]):
    """Each formal class of a session, followed by its superclasses, nearest first."""


def is_formal(x: Value) -> bool:
    """`isS4`: the class of such a value names its package."""
    name = x.attrs.get("class") if isinstance(x, RObject) and x.attrs else None
    return isinstance(name, RObject) and name.attr("package") is not None


def formal_classes(name: str) -> tuple[str, ...]:
    """The classes that S3 dispatch tries for an instance of a formal class."""
    return (*current().state(Lineages).get(name, (name,)), FORMAL)


def slots_of(x: RObject) -> dict[str, Any]:
    attrs = x.attrs or {}
    return {k: None if v is NULL_SLOT else v for k, v in attrs.items() if k != "class"}
