"""The formal classes of a session, and how they are related."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from rlite.library.api import Dots, Evaluator, RError, Value
from rlite.runtime.attributes import attr, class_of, dispatch_classes, is_object
from rlite.runtime.build import make_call, strings
from rlite.runtime.code import DOTS, MISSING, Closure, Definition, Function
from rlite.runtime.coerce import as_strings
from rlite.runtime.formal import FORMAL, Lineages, is_formal
from rlite.runtime.values import Character, S4Object

HOME = ".GlobalEnv"
ANY = "ANY"
DATA = ".Data"
# The classes that need no definition: what each extends, and code for an empty one.
BASIC: dict[str, tuple[tuple[str, ...], str]] = {
    "NULL": (("OptionalFunction", "optionalMethod"), "NULL"),
    "logical": (("vector",), "logical()"),
    "integer": (("double", "numeric", "vector", "data.frameRowLabels"), "integer()"),
    "double": (("numeric", "vector"), "numeric()"),
    "numeric": (("vector",), "numeric()"),
    "complex": (("vector",), "complex()"),
    "character": (("vector", "data.frameRowLabels", "SuperClassMethod"), "character()"),
    "raw": (("vector",), "raw()"),
    "list": (("vector",), "list()"),
    "expression": (("vector",), "expression()"),
    "vector": ((), "logical()"),
    "array": (("structure", "vector"), "array(NA)"),
    "matrix": (("array", "structure", "vector"), "matrix(NA, 0, 0)"),
    "function": (("OptionalFunction", "PossibleMethod", "optionalMethod"), "function() NULL"),
    "environment": ((), "new.env()"),
    "name": (("language",), "as.name('<UNDEFINED>')"),
    "call": (("language",), "call('<undef>')"),
    "factor": (("integer", "oldClass", "double", "numeric", "vector"), "factor()"),
    "data.frame": (("list", "oldClass", "vector"), "data.frame()"),
    "Date": (("oldClass",), ".Date(numeric())"),
    "POSIXct": (("POSIXt", "oldClass"), ".POSIXct(numeric())"),
}
_OWN_PARENTS = {
    **{name: parents for name, (parents, _) in BASIC.items()},
    **dict.fromkeys(
        ("MethodDefinition", "standardGeneric", "classGeneratorFunction"), ("function",)
    ),
    **dict.fromkeys(("formula", "lm", "table", "POSIXt", "difftime"), ("oldClass",)),
    "glm": ("lm",),
    "ordered": ("factor",),
    "ts": ("structure", "oldClass", "vector"),
    "envRefClass": (".environment", "refClass", "environment", "refObject"),
}
_ALSO_KNOWN = frozenset(
    (ANY, "missing", "language", "structure", "oldClass", "formula", "lm", "glm", "table", "ts",
     "ordered", "POSIXt", "POSIXlt", "difftime")
)  # fmt: skip
_SCALAR_CLASSES: dict[type, tuple[str, ...]] = {
    type(x): class_of(x) for x in (None, True, 1, 1.0, "")
}


@dataclass
class FormalClass:
    """A class from `setClass` or `setClassUnion`. `slots` includes the inherited ones."""

    name: str
    contains: tuple[str, ...] = ()
    slots: dict[str, str] = field(default_factory=dict)
    prototype: dict[str, Value] = field(default_factory=dict)
    is_virtual: bool = False
    members: tuple[str, ...] = ()  # of a union
    validity: Function | None = None
    is_sealed: bool = False

    def instantiate(self, r: Evaluator, arguments: Dots) -> Value:
        """A new instance, for a kind of class that does not use `initialize`; else None."""
        return None


class Classes:
    """A session's class definitions."""

    def __init__(self) -> None:
        self.defined: dict[str, FormalClass] = {}
        self._paths: dict[tuple[str, ...], dict[str, tuple[int, str]]] = {}

    def is_known(self, name: str) -> bool:
        return name in self.defined or name in BASIC or name in _ALSO_KNOWN

    def find(self, name: str) -> FormalClass:
        if name not in self.defined:
            raise RError(f"“{name}” is not a defined class")
        return self.defined[name]

    def change(self, r: Evaluator, name: str, definition: FormalClass | None) -> None:
        """Add or replace a class, or with None remove it."""
        if definition is None:
            del self.defined[name]
        else:
            self.defined[name] = definition
        self._paths.clear()
        r.state(Lineages).update({each: tuple(self.paths(each)) for each in self.defined})

    def _parents(self, name: str) -> list[str]:
        own = self.defined[name].contains if name in self.defined else _OWN_PARENTS.get(name, ())
        return [*own, *(union.name for union in self.defined.values() if name in union.members)]

    def paths(self, *names: str) -> dict[str, tuple[int, str]]:
        """Classes and all that they extend, nearest first: how far, and through which parent."""
        if names not in self._paths:
            found = {name: (distance, name) for distance, name in enumerate(names)}
            queue = list(names)
            for name in queue:
                distance, through = found[name]
                for parent in self._parents(name):
                    if parent not in found:
                        found[parent] = (distance + 1, through if distance else parent)
                        queue.append(parent)
            self._paths[names] = found
        return self._paths[names]

    def superclasses(self, name: str) -> dict[str, tuple[int, str]]:
        return {each: path for each, path in self.paths(name).items() if each != name}

    def subclasses(self, name: str) -> dict[str, tuple[int, str]]:
        """The classes that extend one, nearest first."""
        others = [each for each in (*self.defined[name].members, *self.defined) if each != name]
        below = {each: self.paths(each)[name] for each in others if name in self.paths(each)}
        return dict(sorted(below.items(), key=lambda item: item[1][0]))

    def paths_of(self, x: Value) -> dict[str, tuple[int, str]]:
        """Every class that a value is of."""
        if type(x) is S4Object:
            return self._paths.get(names := x.classes) or self.paths(*names)
        if names := _SCALAR_CLASSES.get(type(x), ()):
            return self._paths.get(names) or self.paths(*names)
        if is_formal(x) or not is_object(x):
            return self.paths(class_of(x)[0])
        return self.paths(*(each for each in dispatch_classes(x) if each != FORMAL))

    def is_a(self, x: Value, name: str) -> bool:
        return name == ANY or name in self.paths_of(x)

    def accepts(self, name: str, x: Value) -> bool:
        """Whether a slot of a class may hold `x`; one that has no empty instance starts NULL."""
        if name == ANY or name in self.paths_of(x):
            return True
        definition = self.defined.get(name)
        return x is None and not (name in BASIC or (definition is not None and definition.members))


@cache
def formal_name(name: str, package: str = HOME) -> Character:
    """The class attribute of an instance."""
    return strings([name]).with_attrs({"package": package})


def class_name(x: Value) -> str:
    """The class that a string, a generator or a definition stands for."""
    names = [x] if type(x) is str else as_strings(attr(x, "className") or x)
    if not len(names) or not names[0]:
        raise RError("a class name must be a non-empty string")
    return str(names[0])


def is_old_class(r: Evaluator, name: str) -> bool:
    """Whether the instances of a class are S3 objects."""
    return "oldClass" in r.state(Classes).paths(name)


def make_generator(r: Evaluator, name: str, kind: str = "classGeneratorFunction") -> Closure:
    """The function that makes instances of a class."""
    attrs: dict[str, Any] = {"className": name, "class": formal_name(kind, "methods")}
    return Closure(Definition({"...": MISSING}, make_call("new", name, DOTS)), r.global_env, attrs)
