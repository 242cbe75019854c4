"""Environments, and the things other than values that a name can be bound to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar, Self

from rlite.runtime.code import MISSING, Call, Function, Missing, Symbol
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.values import ArgNames, Attrs, Character, RObject, Value

INDIRECT: set[type] = {Missing}  # the types of binding that must be `read`


class Binding:
    """Something bound to a name that is not yet the name's value."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        INDIRECT.add(cls)

    def read(self, env: Environment, name: str) -> Any:
        raise NotImplementedError


class Unbound(Binding):
    """What a failed look in one environment gives; reading it looks in the enclosing ones."""

    __slots__ = ()

    def read(self, env: Environment, name: str) -> Any:
        scope = env.parent
        while scope is not None:
            if name in scope.vars:
                value = scope.vars[name]
                return value.read(scope, name) if type(value) in INDIRECT else value
            scope = scope.parent
        error = RError(f"object '{name}' not found", env.call if isinstance(env, Frame) else None)
        error.env = env
        raise error


UNBOUND = Unbound()


class Promise(Binding):
    """An argument that is evaluated when first needed; `env` is None from then on."""

    __slots__ = ("env", "expr", "value")
    is_default: ClassVar[bool] = False
    value: Any

    def __init__(self, expr: Value, env: Environment | None) -> None:
        self.expr: Any = expr
        self.env = env

    @staticmethod
    def of(value: Value, expr: Value) -> Promise:
        """An argument that is already evaluated, and was written as `expr`."""
        promise = Promise(expr, None)
        promise.value = value
        return promise

    def force(self, _env: object = None, _name: object = None) -> Any:
        env = self.env
        if env is None:
            return self.value
        expr = self.expr
        if type(expr) is Call and expr.code is not None:
            value = expr.code(current(), env)
        elif (
            type(expr) is Symbol and type(value := env.vars.get(expr.name, UNBOUND)) not in INDIRECT
        ):
            current().visible = True
        else:
            value = current().eval(expr, env)
        self.value = value
        self.env = None
        return value

    read = force  # type: ignore[assignment]

    @property
    def text(self) -> str:
        """The argument as it was written: `deparse1(substitute(x))`."""
        return current().deparse(self.expr)


class Default(Promise):
    """The default of an argument that the call left out."""

    __slots__ = ("running",)
    is_default = True

    def force(self, _env: object = None, _name: object = None) -> Any:
        if self.env is None:
            return self.value
        if getattr(self, "running", False):
            raise RError(
                "promise already under evaluation: "
                "recursive default argument reference or earlier problems?"
            )
        self.running = True
        try:
            return Promise.force(self)
        finally:
            self.running = False

    read = force


class ActiveBinding(Binding):
    __slots__ = ("function",)

    def __init__(self, function: Value) -> None:
        self.function = function

    def read(self, env: Environment, name: str) -> Any:
        return current().apply(self.function, ())


class Owned(Binding):
    """A vector that nothing else refers to, so that a replacement may change it in place.

    Only the copy that a replacement makes is put in such a box, and any read that could keep the
    value calls `share`. `children` holds the boxes of a list's elements, by position; `buffer`
    is spare room for growth.
    """

    __slots__ = ("buffer", "children", "pins", "value")

    def __init__(self, value: Any) -> None:
        self.value = value
        self.pins = 0  # readers that hold the value; with any, a replacement must copy
        self.children: dict[int, Owned] = {}
        self.buffer: Any = None
        if isinstance(value, Character):
            value.forms = None

    def share(self) -> Any:
        self.pins += 1
        return self.value

    def read(self, env: Environment, name: str) -> Any:
        self.pins += 1
        value = env.vars[name] = self.value
        return value


class Dots(Binding):
    """The arguments that `...` stands for: values, or promises in an environment or `LazyDots`."""

    __slots__ = ("names", "values")

    def __init__(self, values: list[Any], names: ArgNames = None) -> None:
        self.values = values
        self.names = names

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __contains__(self, name: str) -> bool:
        return self.names is not None and name in self.names

    def items(self) -> list[tuple[str | None, Any]]:
        return list(zip(self.names or [None] * len(self.values), self.values, strict=True))

    def get(self, name: str, default: Any = None) -> Any:
        """The value of the argument of exactly this name."""
        if self.names is None or name not in self.names:
            return default
        return force(self.values[self.names.index(name)])

    def without(self, *names: str) -> Self:
        kept = [item for item in self.items() if item[0] not in names]
        labels = tuple(name for name, _ in kept)
        return type(self)([value for _, value in kept], labels if any(labels) else None)

    def forced(self) -> Dots:
        return Dots([force(value) for value in self.values], self.names)

    def read(self, env: Environment, name: str) -> Any:
        raise RError("'...' used in an incorrect context")


def force(argument: Any) -> Any:
    """The value of an argument that may be a promise."""
    return argument.force() if isinstance(argument, Promise) else argument


def expression_of(argument: Any) -> Any:
    """How an argument that may be a promise was written."""
    return argument.expr if isinstance(argument, Promise) else argument


class Environment(RObject):
    """Names and their bindings. Outside the interpreter, reach `vars` only through the methods."""

    __slots__ = ("locks", "parent", "vars")
    kind = "environment"
    label: str | None = None  # of the global, empty and package environments

    def __init__(self, parent: Environment | None, values: dict[str, Any] | None = None) -> None:
        self.vars: dict[str, Any] = {} if values is None else values
        self.parent = parent
        self.attrs = None
        # Locked names, and "" if no name may be added. Not None once any binding is locked or
        # active, which sends compiled assignments through `set`.
        self.locks: set[str] | None = None
        for name, value in self.vars.items():
            if isinstance(value, (Function, Binding)):
                Symbol(name).shadow()

    def replace_attrs(self, attrs: Attrs | None) -> Self:
        self.attrs = attrs  # an environment is never copied
        return self

    def __contains__(self, name: str) -> bool:
        return name in self.vars

    def part_count(self) -> int:
        return len(self.vars)

    def names(self) -> list[str]:
        return list(self.vars)

    def get(self, name: str, default: Any = None) -> Any:
        """The value bound here, not in an enclosing environment."""
        value = self.vars.get(name, default)
        if type(value) in INDIRECT and name in self.vars and value is not MISSING:
            return value.read(self, name)
        return value

    def lookup(self, name: str) -> Any:
        """The value of a variable, as R code here would see it."""
        value = self.vars.get(name, UNBOUND)
        return value.read(self, name) if type(value) in INDIRECT else value

    def where(self, name: str) -> Environment | None:
        """The nearest environment, from here outward, that binds `name`."""
        scope: Environment | None = self
        while scope is not None and name not in scope.vars:
            scope = scope.parent
        return scope

    def set(self, name: str, value: Any) -> None:
        if self.locks is not None:
            bound = self.vars.get(name, UNBOUND)
            if name in self.locks:
                raise RError(f"cannot change value of locked binding for '{name}'")
            if bound is UNBOUND and "" in self.locks:
                raise RError("cannot add bindings to a locked environment")
            if isinstance(bound, ActiveBinding):
                shared = value.share() if type(value) is Owned else value
                current().apply(bound.function, (shared,))
                return
        if type(value) is not float and isinstance(value, (Function, Promise, ActiveBinding)):
            Symbol(name).shadow()
        self.vars[name] = value

    def remove(self, name: str) -> None:
        if self.locks is not None:
            if "" in self.locks:
                raise RError("cannot remove bindings from a locked environment")
            self.locks.discard(name)
        del self.vars[name]

    def is_missing(self, name: str) -> bool:
        """What `missing(name)` says here."""
        bound = self.vars.get(name)
        if isinstance(bound, Dots):
            return not bound.values
        return isinstance(bound, Default) or is_missing(bound)


def is_missing(argument: Any) -> bool:
    """Whether an argument is empty, or passes on a caller's argument that has no value."""
    while type(argument) is Promise:
        if argument.env is None or not isinstance(argument.expr, Symbol):
            return argument.expr is MISSING
        argument = argument.env.vars.get(argument.expr.name)
    return argument is MISSING


class NamedEnvironment(Environment):
    """The global or empty environment, or one on the search path."""

    __slots__ = ("is_standard", "label")

    def __init__(self, parent: Environment | None, label: str) -> None:
        super().__init__(parent)
        self.label = label
        self.is_standard = False  # whether every session has it attached from the start


class Frame(Environment):
    """The environment of a call to a closure, with what is known of that call.

    The interpreter fills the slots itself, as calls are too frequent to pay for `__init__`.
    """

    __slots__ = ("arg_names", "args", "call", "caller", "dispatch", "function", "on_exit")
    __init__ = object.__init__
    call: Any
    function: Any
    caller: Environment
    args: Any  # as supplied: values and promises
    arg_names: ArgNames
    dispatch: Any  # how S3 dispatch chose the function, if it did
    on_exit: list[Value] | None
