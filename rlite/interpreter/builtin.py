"""Functions written in Python, and the decorators that declare them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeVar

from rlite.runtime.code import Function
from rlite.runtime.values import Attrs, Value
from rlite.syntax.deparse import BASIC_FUNCTIONS
from rlite.syntax.parser import parse_one

F = TypeVar("F", bound=Callable[..., Any])

# What each library module defines, by module and then by R name.
DEFINITIONS: dict[str, dict[str, Any]] = {}


# R has these as primitives; every other builtin stands for a closure.
_SPECIALS = frozenset(
    "if for while repeat break next return function quote switch substitute missing on.exit call"
    " expression <- = <<- { && || [ [[ $ @ [<- [[<- $<- ~ rep log round signif UseMethod".split()
)
_BUILTINS = BASIC_FUNCTIONS.union("+ - * / ^ %% %/% == != < > <= >= & | ! : ( %*%".split())


class Invisible(NamedTuple):
    """A result that is not printed, for a function that only sometimes returns one."""

    value: Any


class LazyValue(NamedTuple):
    """A package's variable that is made on first use in each session."""

    make: Callable[[], Any]


class Builtin(Function):
    """A Python body with R formals. Without a body it is a generic that only dispatches."""

    __slots__ = (
        "body", "dispatch", "entries", "ignored", "name", "parsed", "signature", "strict",
        "visible",
    )  # fmt: skip

    def __init__(
        self,
        signature: str,
        body: Callable[..., Any] | None,
        visible: bool | None = True,
        dispatch: bool | str = False,
        ignored: tuple[str, ...] = (),
        strict: bool = False,
    ) -> None:
        signature = signature.strip()
        start = signature.index("(", signature.index("`", 1) if signature[0] == "`" else 1)
        self.name, self.signature = signature[:start].strip("`"), signature[start:]
        self.body = body
        self.visible = visible
        self.dispatch = dispatch
        self.ignored = ignored
        self.strict = strict
        self.attrs = None
        self.parsed: dict[str, Value] | None = None
        self.entries: dict[Any, Any] = {}  # generated code, for each shape of call

    def __repr__(self) -> str:
        return f"<builtin {self.name}>"

    @property
    def kind(self) -> str:  # type: ignore[override]
        is_builtin = self.name in _BUILTINS
        return "special" if self.name in _SPECIALS else "builtin" if is_builtin else "closure"

    @property
    def formals(self) -> dict[str, Value]:
        if self.parsed is None:
            formals = parse_one(f"function{self.signature} NULL").args[0]
            self.parsed = {} if formals is None else dict(formals.items())
        return self.parsed

    def replace_attrs(self, attrs: Attrs | None) -> Self:
        copy = object.__new__(type(self))
        for slot in Builtin.__slots__:
            setattr(copy, slot, getattr(self, slot))
        copy.attrs = attrs
        return copy


def define(module: str, name: str, value: Any) -> None:
    """Give the package that `module` belongs to a variable: an R value or a `LazyValue`."""
    DEFINITIONS.setdefault(module, {})[name] = value


def builtin(
    signature: str,
    *,
    visible: bool | None = True,
    dispatch: bool | str = False,
    ignore: tuple[str, ...] = (),
    aliases: tuple[str, ...] = (),
    module: str | None = None,
) -> Callable[[F], F]:
    """Declare an R function; docs/architecture.md describes the annotations.

    `visible=None` keeps the visibility of the last R code that the body ran. `dispatch` makes an
    internal generic, which first looks for an S3 method if its argument has a class; a string
    names its group. A formal with no Python parameter is refused as not supported when it is
    supplied, unless `ignore` lists it as one that cannot change the result. `module` is for a
    body that was made in another module.
    """

    def declare(body: F) -> F:
        function = Builtin(signature, body, visible, dispatch, ignore)
        for name in (function.name, *aliases):
            define(module or body.__module__, name, function)
        return body

    return declare


method = builtin  # an S3 method is a function named `generic.class`


def generic(
    module: str, signature: str, *, strict: bool = False, aliases: tuple[str, ...] = ()
) -> None:
    """Declare a function that only calls `UseMethod`.

    `strict` says that its methods evaluate all their arguments, which makes calls faster.
    """
    function = Builtin(signature, None, visible=None, strict=strict)
    for name in (function.name, *aliases):
        define(module, name, function)
