"""R values from R's serialization format, versions 2 and 3."""

from __future__ import annotations

import struct
from typing import IO, Any, NamedTuple

import numpy as np

from rlite.files import wire
from rlite.files.model_families import family_recipe
from rlite.files.streams import codec_of
from rlite.files.wire import Code
from rlite.runtime.build import boxed, name_attrs, simplest
from rlite.runtime.code import MISSING, Call, Closure, Definition, Symbol
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.deferred import RowNumbers, integer_range
from rlite.runtime.environment import Dots, Environment, Promise
from rlite.runtime.errors import RError, check_length
from rlite.runtime.evaluator import Evaluator
from rlite.runtime.values import (
    NA_INT,
    NA_INTEGER,
    NA_LOGICAL,
    NA_STRING,
    Array,
    Attrs,
    Character,
    Complex,
    Double,
    Expression,
    Integer,
    Logical,
    Pairlist,
    Raw,
    RList,
    RObject,
    S4Object,
    Value,
)

_CODES = {code.value: code for code in Code}
_NUMBERS = {Code.INTEGER.value: Integer, Code.DOUBLE.value: Double, Code.RAW.value: Raw}
_PLAIN_STRINGS, _SYMBOL, _REFERENCE = Code.CHARACTER.value, Code.SYMBOL.value, Code.REFERENCE.value
_TAGGED_CELL, _NULL = Code.PAIRLIST.value | wire.HAS_TAG, Code.NULL.value
_CONSTANTS = {Code.NULL: None, Code.MISSING: MISSING, Code.UNBOUND: MISSING}
_ENVIRONMENTS = {
    Code.EMPTY: "empty_env", Code.BASE: "base_env", Code.BASE_NAMESPACE: "base_env",
    Code.GLOBAL: "global_env",
}  # fmt: skip
_CELLS = (Code.PAIRLIST, Code.CALL, Code.DOTS)
_FUNCTIONS = (Code.CLOSURE, Code.PROMISE)
_UNATTRIBUTED = {Code.SYMBOL, Code.ENVIRONMENT, *(code for code in Code if code > Code.S4)}
_CODE_CELLS = (Code.PAIRLIST, Code.CALL, Code.PAIRLIST_WITH_ATTRIBUTES, Code.CALL_WITH_ATTRIBUTES)
_STRETCH = 200  # items of a list, between looks for a run of scalars
_SOURCE_REFERENCES = ("srcref", "srcfile", "wholeSrcref")


class _Cell(NamedTuple):
    """A link of a call or pairlist inside byte code, where links can be shared."""

    is_call: bool
    attrs: Attrs | None
    tag: Any
    item: Any
    rest: Any


def _linked(code: int, tags: list[Any], items: list[Any], attrs: Attrs | None) -> Any:
    names = tuple(tag.name if isinstance(tag, Symbol) else None for tag in tags)
    if code == Code.DOTS:
        return Dots(items, names if any(names) else None)
    if code == Code.PAIRLIST:
        labels = name_attrs([name or "" for name in names]) if any(names) else None
        return Pairlist(items, {**(labels or {}), **(attrs or {})} or None)
    if items[0] is Symbol("function"):
        items[3:] = [None] * len(items[3:])  # the source reference
    return Call(items[0], items[1:], names[1:], attrs)


def _uncelled(value: Any) -> Any:
    if not isinstance(value, _Cell):
        return value
    cells = [value]
    while isinstance(cells[-1].rest, _Cell):
        cells.append(cells[-1].rest)
    items = [_uncelled(cell.item) for cell in cells]
    code = Code.CALL if value.is_call else Code.PAIRLIST
    return _linked(code, [cell.tag for cell in cells], items, value.attrs)


def _row_names(value: Any) -> Value:
    """R stores the numbers 1 to n as NA and n, with n negative if they are automatic."""
    if not isinstance(value, Integer) or len(value) != 2 or value.data[0] != NA_INTEGER:
        return RowNumbers(0) if isinstance(value, Integer) and not len(value) else value
    count = int(value.data[1])
    return RowNumbers(-count) if count <= 0 else integer_range(range(1, count + 1))


class _Reader:
    def __init__(self, r: Evaluator, source: wire.BinaryInput | wire.TextInput) -> None:
        self.r, self.source, self.integer = r, source, source.integer
        self.references: list[Any] = []
        self.codec = "utf-8"

    def header(self) -> None:
        version = self.integer()
        self.integer(), self.integer()  # the versions of R that wrote it and that can read it
        if version not in (2, 3):
            raise RError(f"cannot read workspace version {version}")
        if version == 3:
            name = self.source.text(self.integer()).decode()
            self.codec = "utf-8" if name in ("ANSI_X3.4-1968", "US-ASCII") else codec_of(name)

    def length(self) -> int:
        size = self.integer()
        if size < -1:
            raise wire.damaged()
        return size if size >= 0 else check_length(self.integer() * 2**32 + self.integer() % 2**32)

    def decode(self, data: bytes, flags: int) -> str:
        codec = "latin1" if flags & wire.LATIN1 else "utf-8" if flags & wire.UTF8 else self.codec
        return data.decode(codec, "surrogateescape")

    def strings(self) -> Array:
        return self.source.strings(self.length(), self.decode)

    def attributes(self) -> Attrs | None:
        attrs: Attrs = {}
        while (flags := self.integer()) == _TAGGED_CELL:
            name, value = self.item().name, self.item()
            if name not in _SOURCE_REFERENCES:
                attrs[name] = value if isinstance(value, RObject) else boxed(value)
        if flags != _NULL:
            attrs |= {name: boxed(value) for name, value in self.item(flags).items()}
        if "row.names" in attrs:
            attrs["row.names"] = _row_names(attrs["row.names"])
        return attrs or None

    def kept(self, value: Any) -> Any:
        self.references.append(value)
        return value

    def item(self, flags: int | None = None) -> Any:
        flags = self.integer() if flags is None else flags
        if flags in _NUMBERS:
            return self.plain_numbers(_NUMBERS[flags])
        if flags == _PLAIN_STRINGS:
            return self.plain_strings()
        if flags == _SYMBOL:
            return self.kept(Symbol(self.source.string(self.decode) or "NA"))
        if flags & 0xFF == _REFERENCE:
            return self.references[((flags >> 8) or self.integer()) - 1]
        code = _CODES[flags & 0xFF]
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if code in _ENVIRONMENTS:
            return getattr(self.r, _ENVIRONMENTS[code])
        if code in _CELLS:
            return self.cells(flags)
        if code in _FUNCTIONS:
            return self.function(flags)
        if code in _UNATTRIBUTED:
            return self.unattributed(code, flags)
        value = self.content(code, flags)
        if flags & wire.HAS_ATTRIBUTES and (attrs := self.attributes()):
            return self.renewed(value.replace_attrs(attrs)) if isinstance(value, RObject) else value
        return simplest(value)

    def items(self, count: int) -> list[Any]:
        if count <= _STRETCH:
            return [self.item() for _ in range(count)]
        items: list[Any] = []
        while len(items) < count:
            items += self.source.scalars(count - len(items))
            items += self.items(min(count - len(items), _STRETCH))
        return items

    def plain_numbers(self, cls: Any) -> Any:
        """A vector with no attributes, which in a long list is often just one number."""
        if (count := self.length()) != 1 or cls is Raw:
            return cls(self.source.numbers(cls.dtype, count))
        if cls is Double:
            return self.source.double()
        return NA_INT if (number := self.integer()) == NA_INTEGER else number

    def plain_strings(self) -> Any:
        if (count := self.length()) != 1:
            return Character(self.source.strings(count, self.decode))
        return NA_STRING if (text := self.source.string(self.decode)) is None else text

    def unattributed(self, code: Code, flags: int) -> Any:
        match code:
            case Code.SYMBOL:
                return self.item(_SYMBOL)
            case Code.ENVIRONMENT:
                return self.environment()
            case Code.ALTREP:
                return self.compact_vector()
            case Code.PACKAGE | Code.NAMESPACE:
                self.integer()
                return self.kept(self.package(str(self.strings()[0]).removeprefix("package:")))
        raise wire.damaged()

    def package(self, name: str) -> Any:
        if self.r.call("requireNamespace", name, quietly=True):
            return self.r.call("getNamespace", name)
        return self.r.global_env

    def content(self, code: Code, flags: int) -> Any:
        numbers = self.source.numbers
        if (cls := _NUMBERS.get(code)) is not None:
            return cls(numbers(cls.dtype, self.length()))
        match code:
            case Code.LIST | Code.EXPRESSION:
                items = self.items(self.length())
                return RList(items) if code == Code.LIST else Expression(items)
            case Code.STRING:
                return self.decode(self.source.text(self.integer()), flags)
            case Code.LOGICAL:
                values = numbers(np.int32, self.length())
                return Logical(
                    np.where(values == NA_INTEGER, NA_LOGICAL, values != 0).astype(np.int8)
                )
            case Code.COMPLEX:
                return Complex(numbers(np.float64, 2 * self.length()).view(np.complex128))
            case Code.CHARACTER:
                return Character(self.strings())
            case Code.SPECIAL | Code.BUILTIN:
                return self.r.find_function(self.source.text(self.integer()).decode())
            case Code.BYTECODE:
                self.integer()
                return self.compiled({})
            case Code.S4:
                return S4Object(None)
        self.kept(None)  # a pointer into another process means nothing here
        if code == Code.POINTER:
            self.item(), self.item()
        return None

    def cells(self, flags: int) -> Any:
        code, tags, items = flags & 0xFF, [], []
        attrs: list[Attrs | None] = []
        while flags & 0xFF in _CELLS:
            attrs.append(self.attributes() if flags & wire.HAS_ATTRIBUTES else None)
            tags.append(self.item() if flags & wire.HAS_TAG else None)
            items.append(self.item())
            flags = self.integer()
        if flags & 0xFF != Code.NULL:
            tags.append(None)
            items.append(self.item(flags))
        return _linked(code, tags, items, attrs[0])

    def function(self, flags: int) -> Any:
        attrs = self.attributes() if flags & wire.HAS_ATTRIBUTES else None
        env = self.item() if flags & wire.HAS_TAG else None
        first, code = self.item(), self.item()
        if flags & 0xFF == Code.PROMISE:
            return Promise.of(first, code) if env is None else Promise(code, env)
        definition = Definition({} if first is None else dict(first.items()), code)
        return Closure(definition, env or self.r.base_env, attrs)

    def environment(self) -> Environment:
        is_locked = self.integer()
        env: Environment = self.kept(Environment(None))
        parent, frame, table = self.item(), self.item(), self.item()
        env.parent = parent if isinstance(parent, Environment) else self.r.empty_env
        for pairs in filter(None, (frame, *(table or ()))):
            for name, value in pairs.items():
                Symbol(name).shadow()
                env.set(name, value)
        env.attrs = self.attributes()
        env.locks = {""} if is_locked else None
        return env

    def compact_vector(self) -> Any:
        """A vector that R stored by a rule, such as 1:n, or in a wrapper."""
        kind, state = self.item().data[0].name, self.item()
        if kind in ("compact_intseq", "compact_realseq"):
            count, start, step = as_doubles(state)
            values = start + step * np.arange(check_length(count))
            vector: Any = Double(values) if "real" in kind else Integer(values.astype(np.int32))
        elif kind == "deferred_string":
            vector = Character(as_strings(state.data[0]))
        elif kind.startswith("wrap_"):
            vector = boxed(state.data[0])
        else:
            raise RError(f"cannot unserialize ALTREP object of class '{kind}'")
        return vector.replace_attrs(self.attributes())

    def compiled(self, shared: dict[int, Any]) -> Any:
        """The expression that byte code was compiled from, which is its first constant."""
        self.item()
        constants = []
        for _ in range(self.length()):
            code = self.integer()
            constants.append(
                self.compiled(shared) if code == Code.BYTECODE else self.cell(code, shared)
            )
        return _uncelled(constants[0])

    def cell(self, code: int, shared: dict[int, Any]) -> Any:
        if code == Code.SHARED_CODE:
            return shared[self.integer()]
        place = -1
        if code == Code.SHARED_CODE_DEFINITION:
            place, code = self.integer(), self.integer()
        if code not in _CODE_CELLS:
            return self.item()
        attrs = self.attributes() if code > Code.ALTREP else None
        is_call = code in (Code.CALL, Code.CALL_WITH_ATTRIBUTES)
        tag, item = self.item(), self.cell(self.integer(), shared)
        shared[place] = _Cell(is_call, attrs, tag, item, self.cell(self.integer(), shared))
        return shared[place]

    def renewed(self, value: Any) -> Any:
        """A model family is made afresh, as GNU R's own call its compiled code."""
        if not isinstance(value, RList) or value.classes != ("family",):
            return value
        recipe = family_recipe(self.r, value)
        return value if recipe is None else self.r.eval(recipe, self.r.base_env)


def unserialize(r: Evaluator, stream: IO[bytes]) -> Any:
    """The next value in a stream."""
    mark = stream.read(2)
    if mark not in (b"X\n", b"B\n", b"A\n"):
        advice = ": it is a workspace, so use load()" if mark == b"RD" else ""
        raise RError(f"unknown input format{advice}")
    order: Any = ">" if mark == b"X\n" else "<"
    reader = _Reader(
        r, wire.TextInput(stream) if mark == b"A\n" else wire.BinaryInput(stream, order)
    )
    try:
        reader.header()
        return reader.item()
    except (ValueError, LookupError, AttributeError, TypeError, struct.error):
        raise wire.damaged() from None
