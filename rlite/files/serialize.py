"""R values in R's serialization format."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rlite.files import wire
from rlite.files.model_families import family_recipe, qualified
from rlite.files.wire import Code
from rlite.interpreter.builtin import DEFINITIONS, Builtin
from rlite.runtime.build import integers, make_call
from rlite.runtime.code import DOTS, MISSING, Call, Closure, Definition, Symbol
from rlite.runtime.coerce import as_integers
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.environment import Dots, Environment, Promise
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import Evaluator, warn
from rlite.runtime.values import (
    NA_INTEGER,
    Attrs,
    Character,
    Complex,
    Logical,
    Pairlist,
    RList,
    S4Object,
    Value,
    Vector,
)

_VECTOR_CODES = {code.name.lower(): code.value for code in Code}
_WRITER_VERSION = 0x040503
_READER_VERSION = {2: 0x020300, 3: 0x030500}


def _forwarder(r: Evaluator, target: Value, attrs: Attrs | None = None) -> Closure:
    """`function(...) target(...)`, which means the same to GNU R."""
    return Closure(Definition({"...": MISSING}, Call(target, (DOTS,))), r.global_env, attrs)


def _portable_builtin(r: Evaluator, function: Builtin) -> Closure:
    for module, members in DEFINITIONS.items():
        known = members.get(function.name)
        if isinstance(known, Builtin) and known.body is function.body:
            package = module.split(".")[2].replace("_", ".")
            return _forwarder(r, qualified(package, function.name), function.attrs)
    warn("a function that a built-in function made cannot be saved: make it again after loading")
    body = make_call("stop", "this function could not be saved: make it again")
    return Closure(Definition(function.formals, body), r.global_env, function.attrs)


def _portable_family(r: Evaluator, family: RList) -> RList:
    """A model family whose functions ask for those of a new one."""
    if (fresh := family_recipe(r, family)) is None:
        return family
    parts = [
        _forwarder(r, make_call("$", fresh, Symbol(name))) if isinstance(part, Builtin) else part
        for name, part in family.items()
    ]
    return RList(parts, family.attrs)


class _Writer:
    def __init__(self, r: Evaluator, output: wire.BinaryOutput | wire.TextOutput) -> None:
        self.r, self.output = r, output
        self.data = io.BytesIO()
        self.write = self.data.write
        self.references: dict[Any, int] = {}
        self.string = output.string
        spellings: dict[type, tuple[int, Any]] = {
            bool: (Code.LOGICAL, output.integer), int: (Code.INTEGER, output.integer),
            float: (Code.DOUBLE, output.double), str: (Code.CHARACTER, output.string),
        }  # fmt: skip
        self.scalars = {
            kind: (output.integer(code) + output.integer(1), spell)
            for kind, (code, spell) in spellings.items()
        }

    def integers(self, *numbers: int) -> None:
        self.write(b"".join(map(self.output.integer, numbers)))

    def start(self, code: int, attrs: Attrs | None) -> None:
        flags = code | wire.HAS_ATTRIBUTES if attrs else code
        flags |= wire.IS_OBJECT if attrs and "class" in attrs else 0
        self.write(self.output.integer(flags))

    def attributes(self, attrs: Attrs | None) -> None:
        if not attrs:
            return
        rows = attrs.get("row.names")
        if isinstance(rows, RowNumbers) and len(rows):
            attrs = {**attrs, "row.names": integers([NA_INTEGER, -len(rows)])}
        self.cells(Code.PAIRLIST, attrs.items())

    def cells(
        self, code: int, pairs: Iterable[tuple[Any, Any]], attrs: Attrs | None = None
    ) -> None:
        for name, item in pairs:
            self.start(code | wire.HAS_TAG if name else code, attrs)
            self.attributes(attrs)
            if name:
                self.item(Symbol(name))
            self.item(item)
            code, attrs = Code.PAIRLIST, None
        self.integers(Code.NULL)

    def is_new(self, value: Any) -> bool:
        """Whether a symbol or environment is met for the first time; if not, refer to it."""
        if value in self.references:
            self.integers(Code.REFERENCE | self.references[value] << 8)
            return False
        self.references[value] = len(self.references) + 1
        return True

    def item(self, value: Any) -> None:
        if (scalar := self.scalars.get(type(value))) is not None:
            self.write(scalar[0] + scalar[1](value))
        elif value is None or value is MISSING:
            self.integers(Code.NULL if value is None else Code.MISSING)
        elif isinstance(value, Symbol):
            if self.is_new(value):
                self.integers(Code.SYMBOL)
                self.write(self.string(value.name))
        elif isinstance(value, Pairlist):
            attrs = {name: item for name, item in (value.attrs or {}).items() if name != "names"}
            self.cells(Code.PAIRLIST, value.items(), attrs)
        elif isinstance(value, Vector):
            self.vector(value)
        elif isinstance(value, Call):
            self.cells(Code.CALL, [(None, value.function), *value.items()], value.attrs)
        elif isinstance(value, Environment):
            self.environment(value)
        elif isinstance(value, (Closure, Builtin)):
            self.closure(value if isinstance(value, Closure) else _portable_builtin(self.r, value))
        elif isinstance(value, Promise):
            self.promise(value)
        elif isinstance(value, Dots):
            self.cells(Code.DOTS, value.items()) if len(value) else self.item(MISSING)
        elif isinstance(value, S4Object):
            self.start(Code.S4 | wire.IS_S4, value.attrs)
            self.attributes(value.attrs)
        else:
            raise RError(f"cannot serialize an object of type '{value.kind}'")

    def items(self, items: list[Any]) -> None:
        if (packed := self.output.scalars(items)) is not None:
            self.write(packed)
        else:
            for item in items:
                self.item(item)

    def vector(self, x: Vector) -> None:
        self.start(_VECTOR_CODES[x.kind], x.attrs)
        self.write(self.output.integer(len(x)))
        if isinstance(x, RList):
            self.items((_portable_family(self.r, x) if x.classes == ("family",) else x).data)
        elif isinstance(x, Character):
            for piece in self.output.strings(x):
                self.write(piece)
        else:
            data = np.ascontiguousarray(as_integers(x) if isinstance(x, Logical) else x.data)
            self.write(self.output.numbers(data.view("f8") if isinstance(x, Complex) else data))
        self.attributes(x.attrs)

    def closure(self, function: Closure) -> None:
        self.start(Code.CLOSURE | wire.HAS_TAG, function.attrs)
        self.attributes(function.attrs)
        self.item(function.env)
        self.cells(Code.PAIRLIST, function.formals.items())
        self.item(function.definition.body)

    def promise(self, promise: Promise) -> None:
        if promise.env is None:
            self.integers(Code.PROMISE)
            self.item(promise.value)
        else:
            self.integers(Code.PROMISE | wire.HAS_TAG)
            self.item(promise.env)
            self.integers(Code.UNBOUND)
        self.item(promise.expr)

    def environment(self, env: Environment) -> None:
        r = self.r
        fixed = {r.global_env: Code.GLOBAL, r.empty_env: Code.EMPTY, r.base_env: Code.BASE}
        kind, _, package = (env.label or "").partition(":")
        if env in fixed:
            self.integers(fixed[env])
        elif not self.is_new(env):
            return
        elif kind in ("package", "namespace"):
            self.integers(Code[kind.upper()], 0, 1)
            self.write(self.string(env.label if kind == "package" else package))
        else:
            self.integers(Code.ENVIRONMENT, "" in (env.locks or ()))
            self.item(env.parent)
            self.cells(Code.PAIRLIST, _bindings(env))
            self.integers(Code.NULL)
            self.attributes(env.attrs) if env.attrs else self.integers(Code.NULL)


def _bindings(env: Environment) -> Sequence[tuple[str, Any]]:
    """What is bound in an environment, without evaluating any argument."""
    return [
        (name, bound if isinstance(bound, (Promise, Dots)) else env.get(name))
        for name, bound in list(env.vars.items())
    ]


def serialize(r: Evaluator, value: Value, mark: str = "X", version: int = 3) -> bytes:
    """`mark` is X for big-endian binary, B for little-endian, and A for text."""
    if version not in _READER_VERSION:
        raise RError(f"version {version} not supported")
    output = wire.TextOutput() if mark == "A" else wire.BinaryOutput(">" if mark == "X" else "<")
    writer = _Writer(r, output)
    writer.write(f"{mark}\n".encode())
    writer.integers(version, _WRITER_VERSION, _READER_VERSION[version])
    if version == 3:
        writer.integers(5)
        writer.write(output.text(b"UTF-8"))
    writer.item(value)
    return writer.data.getvalue()
