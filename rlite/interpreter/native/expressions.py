"""Machine code for scalar expressions, none of which has an effect but on the random stream."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable
from typing import Any

from rlite.estimation import distributions
from rlite.estimation.random import continuous, counts
from rlite.estimation.random.stream import RandomStream
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.compiler import inline_form
from rlite.interpreter.matching import match_arguments
from rlite.interpreter.native import draws, layout
from rlite.interpreter.native.emitter import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    UNSET,
    Scalar,
    UnsupportedError,
    literal,
)
from rlite.interpreter.native.layout import Layout, Path, Place, known_value
from rlite.interpreter.native.operations import ONE, ZERO, Operations
from rlite.interpreter.operators import KERNELS
from rlite.interpreter.sites import known_function
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.runtime.values import DOTS, MISSING, Call, Closure, Function, Symbol, Value, length

TAGS: dict[type, str] = {bool: LOGICAL, int: INTEGER, float: DOUBLE}
MATH = {
    name: name for name in ("sqrt", "exp", "log", "log2", "log10", "sin", "cos", "floor", "trunc")
}
MATH |= {"ceiling": "ceil", "round": "roundeven"}
_MEASURES = {"length": layout.LENGTH, "nrow": layout.ROWS, "ncol": layout.COLUMNS}
# The R functions whose first formals are just the parameters of their method.
_SAMPLERS: dict[str, Any] = {
    "runif": continuous.uniform,
    "rnorm": continuous.normal,
    "rlnorm": continuous.log_normal,
    "rexp": continuous.exponential,
    "rgamma": continuous.gamma,
    "rbeta": continuous.beta,
    "rchisq": continuous.chi_squared,
    "rt": continuous.student,
    "rcauchy": continuous.cauchy,
    "rbinom": counts.binomial,
    "rpois": counts.poisson,
    "rgeom": counts.geometric,
}
_LAWS = ("norm", "lnorm", "unif", "t", "beta", "chisq", "cauchy", "logis")
Arguments = dict[str, Any]


def matched(function: Function, call: Call) -> Arguments:
    """The expression for each formal that the call supplies; a list of them for `...`."""
    if DOTS in call.args or MISSING in call.args:
        raise UnsupportedError
    try:
        plan = match_arguments(tuple(function.formals), call.args, call.names)
    except RError:
        raise UnsupportedError from None
    args: Arguments = {formal: call.args[place] for formal, place in plan.supplied.items()}
    return args | {"...": [call.args[place] for place in plan.dots]} if plan.dots else args


def _leading_formals(function: Function, count: int) -> dict[str, Value]:
    return dict(list(function.formals.items())[:count])


def _taking(args: Arguments, /, *required: str, **defaults: Value) -> list[Any]:
    """The arguments in this order, if the call has no others."""
    if not set(required) <= args.keys() <= {*required, *defaults}:
        raise UnsupportedError
    return [args.get(name, defaults.get(name)) for name in (*required, *defaults)]


class Expressions(Operations):
    def __init__(self, shared: Layout, path: Path, env: Environment) -> None:
        super().__init__()
        self.shared, self.path, self.env = shared, path, env
        self.locals: dict[str, tuple[str, str]] = {}  # a function's own: cells of number and tag
        self.vector_arguments: dict[str, Place] = {}  # the caller's vectors, by formal

    def cells(self, name: str) -> tuple[str, str]:
        if name in self.locals:
            return self.locals[name]
        start = self.shared.scalar(Place(self.path, name))
        return self.word(start + layout.NUMBER), self.word(start + layout.TAG)

    def place(self, expr: Value) -> Place:
        if type(expr) is Symbol and expr.name in self.vector_arguments:
            return self.vector_arguments[expr.name]
        member = None
        if isinstance(expr, Call) and expr.head == "$" and inline_form(expr):
            expr, member = expr.args[0], getattr(expr.args[1], "name", expr.args[1])
        if type(expr) is not Symbol or expr.name in self.locals:
            raise UnsupportedError
        return Place(self.path, expr.name, member)

    def is_vector(self, expr: Value) -> bool:
        """Whether an argument is now a vector, and so is to be passed by its place."""
        try:
            place = self.place(expr)
        except UnsupportedError:
            return False
        is_passed_on = place in self.vector_arguments.values()
        return is_passed_on or length(known_value(self.env, place)) > 1

    def listed(self, expr: Value) -> list[Value]:
        """The items of a call to `c`; none for anything else."""
        call = self.builtin_call(expr, "c")
        return [] if call is None else _taking(call[1], "...")[0]

    def vector(self, expr: Value, keeps_names: bool = False) -> int:
        """The words of a vector, which must be one that machine code can read."""
        place = self.place(expr)
        if keeps_names:
            self.shared.named_reads.add(place)
        start = self.shared.vector(place)
        self.require(self.value(f"icmp ne i64 {self.field(start, layout.ITEM_TAG)}, {UNSET}"))
        return start

    def callee(self, call: Call) -> Any:
        """The function that a call names, which is checked again each time the program starts."""
        symbol = call.function
        if type(symbol) is not Symbol or symbol.name in self.locals:
            raise UnsupportedError
        if (function := known_function(self.env, symbol)) is None:
            raise UnsupportedError
        home = getattr(function, "env", None)
        nearness = (home is self.shared.env, home is self.env)
        self.shared.functions[self.path, symbol] = (
            getattr(function, "definition", function),
            nearness,
        )
        return function

    def builtin_call(self, expr: Value, *names: str) -> tuple[str, Arguments] | None:
        if isinstance(expr, Call) and expr.head in names:
            function = self.callee(expr)
            if isinstance(function, Builtin) and function.name == expr.head:
                return function.name, matched(function, expr)
        return None

    def expression(self, expr: Value) -> Scalar:
        if type(expr) in TAGS:
            return Scalar(literal(expr), TAGS[type(expr)])  # type: ignore[arg-type]
        if type(expr) is Symbol:
            number, tag = self.cells(expr.name)
            found = Scalar(self.load("double", number), self.load("i64", tag))
            self.require(self.value(f"icmp ne i64 {found.tag}, {UNSET}"))
            return found
        if not isinstance(expr, Call):
            raise UnsupportedError
        if inline_form(expr) is not None:
            return self.form(str(expr.head), expr)
        function = self.callee(expr)
        if isinstance(function, Closure):
            return self.closure_call(expr, function)
        return self.builtin(function, matched(function, expr))

    def closure_call(self, call: Call, function: Closure) -> Scalar:
        raise NotImplementedError

    def choice(self, test: str, yes: Callable[[], Scalar], no: Callable[[], Scalar]) -> Scalar:
        number, tag = self.local("double", ZERO), self.local("i64", UNSET)
        for condition, branch in ((test, yes), (self.negated(test), no)):
            with self.when(condition):
                result = branch()
                self.store("double", result.number, number)
                self.store("i64", result.tag, tag)
        return Scalar(self.load("double", number), self.load("i64", tag))

    def conditional(self, test: Value, yes: Value, no: Value) -> Scalar:
        truth = self.truth(self.expression(test))
        return self.choice(truth, lambda: self.expression(yes), lambda: self.expression(no))

    def offset(self, vector: int, subscripts: tuple[Value, ...], extent: str) -> str:
        if len(subscripts) == 2:
            return self.cell(vector, *map(self.expression, subscripts))
        if len(subscripts) != 1:
            raise UnsupportedError
        return self.position(self.expression(subscripts[0]), extent)

    def form(self, op: str, call: Call) -> Scalar:
        args = call.args
        if op in ("(", "{") and len(args) == 1:
            return self.expression(args[0])
        if op == "if" and len(args) == 3:
            return self.conditional(*args)
        if op in ("&&", "||"):
            first, decisive = self.truth(self.expression(args[0])), op == "||"
            return self.choice(
                first if decisive else self.negated(first),
                lambda: self.expression(decisive),
                lambda: self.logical(self.truth(self.expression(args[1]))),
            )
        if op in ("[", "[[") and call.names is None:
            vector = self.vector(args[0], keeps_names=op == "[")
            return self.read_item(
                vector, self.offset(vector, args[1:], self.field(vector, layout.LENGTH))
            )
        if op in ("-", "+", "!") and len(args) == 1:
            return self.unary(op, self.expression(args[0]))
        if op in KERNELS:
            return self.binary(op, self.expression(args[0]), self.expression(args[1]))
        raise UnsupportedError

    def measure(self, expr: Value, field: int) -> str:
        size = self.field(self.vector(expr), field)
        if field != layout.LENGTH:
            self.require(self.value(f"icmp sgt i64 {size}, 0"))
        return size

    def builtin(self, function: Builtin, args: Arguments) -> Scalar:
        name = function.name
        if name in _MEASURES:
            return self.integer(self.measure(_taking(args, "x")[0], _MEASURES[name]))
        if name in ("min", "max"):
            return self.extreme(name, *_taking(args, "..."))
        if name == "ifelse":
            return self.conditional(*_taking(args, "test", "yes", "no"))
        if name in ("sample", "sample.int"):
            return self.sampled(
                *_taking(args, "n" if "int" in name else "x", "size", replace=False)
            )
        if name in _SAMPLERS:
            return self.variate(function, args)
        if name[0] in "dpq" and name[1:] in _LAWS:
            return self.law(function, args)
        if name not in (*MATH, "abs", "is.na", "as.double", "as.numeric", "as.integer"):
            raise UnsupportedError
        x = self.expression(*_taking(args, "x"))
        if name == "abs":
            return Scalar(self.math("fabs", x.number), self.wider(x.tag))
        if name == "is.na":
            return self.logical(self.test("uno", x.number, ZERO))
        if name == "as.integer":
            return self.integer(self.whole(x.number))
        if name not in MATH:
            return Scalar(x.number, DOUBLE)
        tag = self.wider(x.tag) if name == "round" else DOUBLE
        return Scalar(self.require_number(self.math(MATH[name], x.number)), tag)

    def extreme(self, name: str, exprs: list[Value]) -> Scalar:
        values = [self.expression(expr) for expr in exprs]
        best = self.require_number(values[0].number)
        for value in values[1:]:
            is_better = self.test(
                "olt" if name == "min" else "ogt", self.require_number(value.number), best
            )
            best = self.select(is_better, "double", value.number, best)
        return Scalar(best, self.wider(*(value.tag for value in values)))

    def kernel(self, function: Any, result: str, *operands: str) -> str:
        """Call a function of the estimation layer, so that its method is written only there."""
        from rlite.estimation.native import linking  # LLVM is slow to load

        kinds = {"ptr": RandomStream, "double": float, "i64": int}
        entry = linking.compiled(function, tuple(kinds[operand.split()[0]] for operand in operands))
        address = self.value(f"inttoptr i64 {ctypes.cast(entry, ctypes.c_void_p).value} to ptr")
        return self.value(f"call {result} {address}({', '.join(operands)})")

    def draw(self, function: Any, result: str, *operands: str) -> str:
        self.shared.draws = True
        cursor = self.load("ptr", self.word(layout.CURSOR_ADDRESS))
        return self.kernel(function, result, f"ptr {cursor}", *operands)

    def finite(self, expr: Value) -> str:
        number = self.expression(expr).number
        self.require(self.test("olt", self.math("fabs", number), literal(math.inf)))
        return number

    def variate(self, function: Builtin, args: Arguments) -> Scalar:
        sampler = _SAMPLERS[function.name]
        formals = _leading_formals(function, sampler.__code__.co_argcount)
        count, *parameters = _taking(args, **formals)
        if count != 1:
            raise UnsupportedError
        numbers = [self.finite(expr) for expr in parameters]
        if "rate" in formals:  # samplers take the scale
            numbers[-1] = self.value(f"fdiv double {ONE}, {numbers[-1]}")
        drawn = self.require_number(self.draw(sampler, "double", *(f"double {n}" for n in numbers)))
        is_count = sampler.__module__ == counts.__name__
        return self.integer(self.whole(drawn)) if is_count else Scalar(drawn, DOUBLE)

    def sampled(self, x: Value, size: Value, replace: Value) -> Scalar:
        """`sample(x, 1)` of a number, a range, a vector or `c()` of scalars."""
        if size != 1 or type(replace) is not bool:
            raise UnsupportedError
        if listed := self.listed(x):
            values = [self.expression(item) for item in listed]
            position = self.drawn_position(str(len(values)))
            number, tag = values[0]
            for place, value in enumerate(values[1:], start=1):
                is_chosen = self.value(f"icmp eq i64 {position}, {place}")
                number = self.select(is_chosen, "double", value.number, number)
                tag = self.value(f"call i64 @llvm.smax.i64(i64 {tag}, i64 {value.tag})")
            return Scalar(number, tag)
        is_number = type(x) in TAGS
        start, step, count, vector = self.sequence(
            Call(Symbol(":"), (1, x)) if is_number else x, True
        )
        if is_number:
            self.require(self.test("oge", self.expression(x).number, ONE))
        return self.item_of(start, step, vector, self.drawn_position(count))

    def drawn_position(self, count: str) -> str:
        self.require(self.value(f"icmp sgt i64 {count}, 1"))
        return self.draw(draws.index, "i64", f"i64 {count}")

    def law(self, function: Builtin, args: Arguments) -> Scalar:
        """A density, distribution or quantile function."""
        method = getattr(distributions, function.name)
        flags = {"log": False} if function.name[0] == "d" else {"lower.tail": True, "log.p": False}
        given = _taking(args, **_leading_formals(function, method.arity), **flags)
        operands = [f"double {self.finite(expr)}" for expr in given[: method.arity]]
        truths = [self.truth(self.expression(expr)) for expr in given[method.arity :]]
        operands += [f"i64 {self.value(f'zext i1 {truth} to i64')}" for truth in truths]
        return Scalar(
            self.require_number(self.kernel(method.function, "double", *operands)), DOUBLE
        )

    def sequence(self, expr: Value, keeps_names: bool = False) -> tuple[str, str, str, int | None]:
        """A range as its start, step and count; or 0, 1, the length, and the words of a vector."""
        if isinstance(expr, Call) and expr.head == "(" and inline_form(expr):
            return self.sequence(expr.args[0], keeps_names)
        if isinstance(expr, Call) and expr.head == ":" and inline_form(expr):
            low, high = (self.expression(arg).number for arg in expr.args)
            start = self.whole(low)
            self.require(self.test("oeq", self.integer(start).number, low))
            self.require_size(high, 2**31 - 2)
            span = self.math("fabs", self.value(f"fsub double {high}, {low}"))
            steps = self.whole(self.value(f"fadd double {span}, {literal(1e-10)}"))
            step = self.select(self.test("oge", high, low), "i64", "1", "-1")
            return start, step, self.value(f"add i64 {steps}, 1"), None
        if (counted := self.builtin_call(expr, "seq_len", "seq_along")) is not None:
            (argument,) = counted[1].values() or (None,)
            if counted[0] == "seq_along":
                return "1", "1", self.measure(argument, layout.LENGTH), None
            number = self.expression(argument).number
            self.require(self.test("oge", number, ZERO))
            return "1", "1", self.whole(number), None
        vector = self.vector(expr, keeps_names)
        return "0", "1", self.field(vector, layout.LENGTH), vector

    def item_of(self, start: str, step: str, vector: int | None, position: str) -> Scalar:
        if vector is not None:
            return self.read_item(vector, position)
        return self.integer(
            self.value(f"add i64 {start}, {self.value(f'mul i64 {step}, {position}')}")
        )
