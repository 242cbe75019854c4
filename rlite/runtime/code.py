"""R's code as values: names, calls and functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from rlite.runtime.values import ArgNames, Attrs, RObject, Value


class Symbol(RObject):
    """A name; there is one object for each spelling.

    `builtin` and `shadowed` are look-up hints. They only ever turn a short cut off, so sessions can
    share them.
    """

    __slots__ = ("builtin", "name", "shadowed")
    kind = "symbol"
    table: ClassVar[dict[str, Symbol]] = {}
    on_shadow: ClassVar[dict[str, Callable[[], None]]] = {}
    name: str
    builtin: Any  # the standard function of this name, while no other can be in scope
    shadowed: bool

    def __new__(cls, name: str) -> Symbol:
        symbol = cls.table.get(name)
        if symbol is None:
            symbol = cls.table[name] = object.__new__(cls)
            symbol.name, symbol.attrs, symbol.builtin = name, None, None
            symbol.shadowed = False
        return symbol

    def __repr__(self) -> str:
        return f"Symbol({self.name!r})"

    def shadow(self) -> None:
        """Note that R code may bind a function to this name."""
        if self.shadowed:
            return
        self.shadowed, self.builtin = True, None
        if self.name in self.on_shadow:
            self.on_shadow[self.name]()


class Missing(Symbol):
    """The empty name: an argument that was left out."""

    __slots__ = ()

    def read(self, env: Any, name: str) -> Value:
        from rlite.runtime.errors import missing_argument  # errors imports this module

        raise missing_argument(name)


MISSING: Missing = Missing("")
DOTS = Symbol("...")


class Call(RObject):
    """An unevaluated call. `code` and `sample` are the evaluator's; `line` is the parser's."""

    __slots__ = ("args", "code", "function", "line", "names", "sample", "source")
    kind = "language"

    def __init__(
        self,
        function: Value,
        args: Sequence[Value] = (),
        names: ArgNames = None,
        attrs: Attrs | None = None,
    ) -> None:
        self.function = function
        self.args: tuple[Any, ...] = tuple(args)
        self.names = names if names and any(names) else None
        self.attrs = attrs
        self.code: Any = None
        self.sample: Any = None
        self.line = 0
        self.source: str | None = None  # of a `function`, as it was typed

    def __repr__(self) -> str:
        return f"Call({self.function!r}, {self.args!r}, {self.names!r})"

    @property
    def head(self) -> str | None:
        """The name of the function, if it is called by name."""
        return self.function.name if isinstance(self.function, Symbol) else None

    def part_count(self) -> int:
        return len(self.args) + 1

    def items(self) -> list[tuple[str | None, Any]]:
        return list(zip(self.names or [None] * len(self.args), self.args, strict=True))

    def replace_attrs(self, attrs: Attrs | None) -> Self:
        return type(self)(self.function, self.args, self.names, attrs)


class Function(RObject):
    """A closure or a builtin."""

    __slots__ = ()

    @property
    def formals(self) -> dict[str, Value]:
        """Each parameter with its default expression, or MISSING."""
        raise NotImplementedError


class Definition:
    """What all closures made by one `function` expression share."""

    __slots__ = (
        "body", "code", "formals", "is_objective", "leading", "loops", "plans", "reads_promises",
        "source",
    )  # fmt: skip

    def __init__(self, formals: dict[str, Value], body: Value, source: str | None = None) -> None:
        self.formals = formals
        self.body = body
        self.source = source
        self.code: Any = None
        self.is_objective = False  # whether an optimiser has been given it
        self.loops: dict[Any, Any] = {}  # that `sapply` and its kin have run it in
        self.plans: dict[Any, Any] = {}
        self.reads_promises: bool | None = None
        self.leading: dict[Any, Any] = {}  # for each shape of call, what it evaluates first
        for name in formals:
            Symbol(name).shadow()


class Closure(Function):
    __slots__ = ("definition", "env")
    kind = "closure"

    def __init__(self, definition: Definition, env: Any, attrs: Attrs | None = None) -> None:
        self.definition = definition
        self.env = env
        self.attrs = attrs

    @property
    def formals(self) -> dict[str, Value]:
        return self.definition.formals

    def replace_attrs(self, attrs: Attrs | None) -> Self:
        return type(self)(self.definition, self.env, attrs)
