"""What the names in machine code stand for."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.compiler import inline_form
from rlite.interpreter.matching import match_arguments
from rlite.interpreter.native import layout
from rlite.interpreter.native.emitter import UNSET, Scalar, UnsupportedError
from rlite.interpreter.native.items import ItemWriter, Operand
from rlite.interpreter.native.layout import Layout, Path, Place, known_value
from rlite.interpreter.sites import known_function
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.runtime.values import DOTS, MISSING, Call, Function, Symbol, Value, length

Arguments = dict[str, Any]


def syntax_of(expr: Value) -> str | None:
    """The operator or keyword of a call that has its usual meaning."""
    return expr.head if isinstance(expr, Call) and inline_form(expr) else None


def matched(function: Function, call: Call) -> Arguments:
    """The expression for each argument, by name; the unnamed ones in `...` as a list."""
    if DOTS in call.args or MISSING in call.args:
        raise UnsupportedError
    try:
        plan = match_arguments(tuple(function.formals), call.args, call.names)
    except RError:
        raise UnsupportedError from None
    args: Arguments = {formal: call.args[place] for formal, place in plan.supplied.items()}
    for name, place in zip(plan.dot_names or [None] * len(plan.dots), plan.dots, strict=True):
        if name is None:
            args.setdefault("...", []).append(call.args[place])
        elif args.setdefault(name, call.args[place]) is not call.args[place]:
            raise UnsupportedError
    return args


def taking(args: Arguments, /, *required: str, **defaults: Value) -> list[Any]:
    """The arguments in this order, if the call has no others."""
    if not set(required) <= args.keys() <= {*required, *defaults}:
        raise UnsupportedError
    return [args.get(name, defaults.get(name)) for name in (*required, *defaults)]


class Variables(ItemWriter):
    def __init__(self, shared: Layout, path: Path, env: Environment) -> None:
        super().__init__(shared)
        self.path, self.env = path, env
        self.locals: dict[str, tuple[str, str]] = {}  # a function's scalars: number and tag
        self.local_vectors: dict[str, int] = {}  # and its vectors, its arguments included
        self.reducing = 0  # above zero within a call such as `sum`, which drops names anyway

    def cells(self, name: str) -> tuple[str, str]:
        return self.locals.get(name) or self.shared_cells(Place(self.path, name))

    def shared_cells(self, place: Place) -> tuple[str, str]:
        start = self.shared.scalar(place)
        return self.word(start + layout.NUMBER), self.word(start + layout.TAG)

    def place(self, expr: Any) -> Place:
        member = None
        if syntax_of(expr) == "$":
            expr, member = expr.args[0], getattr(expr.args[1], "name", expr.args[1])
        if type(expr) is not Symbol or expr.name in self.locals:
            raise UnsupportedError
        return Place(self.path, expr.name, member)

    def is_vector(self, expr: Value) -> bool:
        """Whether a variable or a list's element is to be read as a vector."""
        if type(expr) is Symbol and expr.name in self.locals:
            return expr.name in self.local_vectors
        place = self.place(expr)
        if place in self.shared.vector_variables:
            return True
        return place not in self.shared.assigned and length(known_value(self.env, place)) > 1

    def vector(self, expr: Value, keeps_names: bool = False) -> int:
        """The words of a vector, which must be one that machine code can read."""
        if type(expr) is Symbol and expr.name in self.local_vectors:
            start = self.local_vectors[expr.name]
        else:
            start = self.shared.vector(self.place(expr))
        if keeps_names and not self.reducing:
            self.shared.named_reads.add(start)
        self.require(self.value(f"icmp ne i64 {self.field(start, layout.ITEM_TAG)}, {UNSET}"))
        return start

    def variable(self, expr: Any) -> Operand:
        if self.is_vector(expr):
            vector = self.vector(expr, keeps_names=True)
            if not self.reducing:
                self.require(self.value(f"icmp eq i64 {self.field(vector, layout.ROWS)}, 0"))
            return self.contents(vector)
        number, tag = (
            self.cells(expr.name) if type(expr) is Symbol else self.shared_cells(self.place(expr))
        )
        found = Scalar(self.load("double", number), self.load("i64", tag))
        self.require(self.value(f"icmp ne i64 {found.tag}, {UNSET}"))
        return found

    def callee(self, call: Call) -> Any:
        """The function that a call names, which is checked again each time the program starts."""
        symbol = call.function
        if type(symbol) is not Symbol or symbol.name in self.locals:
            raise UnsupportedError
        if (function := known_function(self.env, symbol)) is None:
            raise UnsupportedError
        if isinstance(function, Builtin) and function.body is None:
            self.shared.generics.add(function.name)
        home = getattr(function, "env", None)
        nearness = (home is self.shared.env, home is self.env)
        self.shared.functions[self.path, symbol] = (
            getattr(function, "definition", function),
            nearness,
        )
        return function

    def builtin_call(self, expr: Value, name: str) -> Arguments | None:
        """The arguments, if `expr` calls the builtin of this name."""
        if isinstance(expr, Call) and expr.head == name:
            function = self.callee(expr)
            if isinstance(function, Builtin) and function.name == name:
                return matched(function, expr)
        return None
