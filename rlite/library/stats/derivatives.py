"""Symbolic derivatives of R expressions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from rlite.library.api import MISSING, Evaluator, RError, Strings, Value, builtin, generic, method
from rlite.runtime.attributes import inherits, is_number_like
from rlite.runtime.build import boxed, make_call, simplest
from rlite.runtime.code import Call, Closure, Definition, Function, Symbol
from rlite.runtime.evaluator import current
from rlite.runtime.values import NA_REAL, Character, Expression, type_of

generic(__name__, "deriv(expr, ...)")
generic(__name__, "deriv3(expr, ...)")


def _is(x: Value, number: float) -> bool:
    return isinstance(x, (int, float)) and x == number


def _negated(x: Value) -> Any:
    """The operand of a unary minus; None for anything else."""
    return x.args[0] if isinstance(x, Call) and x.head == "-" and len(x.args) == 1 else None


def _negative(a: Value) -> Value:
    if _is(a, 0):
        return 0.0
    return make_call("-", a) if _negated(a) is None else _negated(a)


def _plus(a: Value, b: Value) -> Value:
    if _is(a, 0) or _is(b, 0):
        return b if _is(a, 0) else a
    if _negated(a) is not None:
        return _minus(b, _negated(a))
    return make_call("+", a, b) if _negated(b) is None else _minus(a, _negated(b))


def _minus(a: Value, b: Value) -> Value:
    if _is(a, 0) or _is(b, 0):
        return a if _is(b, 0) else _negative(b)
    if _negated(a) is not None:
        return _negative(_plus(_negated(a), b))
    return make_call("-", a, b) if _negated(b) is None else make_call("+", a, _negated(b))


def _signed(operator: str, build: Callable[[Value, Value], Value], a: Value, b: Value) -> Value:
    """A product or quotient, with any minus sign moved to its front."""
    if _negated(a) is not None:
        return _negative(build(_negated(a), b))
    return make_call(operator, a, b) if _negated(b) is None else _negative(build(a, _negated(b)))


def _times(a: Value, b: Value) -> Value:
    if _is(a, 0) or _is(b, 0):
        return 0.0
    return b if _is(a, 1) else a if _is(b, 1) else _signed("*", _times, a, b)


def _over(a: Value, b: Value) -> Value:
    if _is(a, 0) or _is(b, 0):
        return 0.0 if _is(a, 0) else NA_REAL
    return a if _is(b, 1) else _signed("/", _over, a, b)


def _power(a: Value, b: Value) -> Value:
    if _is(b, 1):
        return a
    if _is(b, 0):
        return 1.0
    return 0.0 if _is(a, 0) else make_call("^", a, b)


_of, _PI = make_call, Symbol("pi")
# The derivative of each function of `u`, given `du`, arranged as R arranges it.
_CHAIN_RULES: dict[str, Callable[[Value, Value], Value]] = {
    "(": lambda u, du: du,
    "+": lambda u, du: du,
    "-": lambda u, du: _negative(du),
    "exp": lambda u, du: _times(_of("exp", u), du),
    "expm1": lambda u, du: _times(_of("exp", u), du),
    "log": lambda u, du: _over(du, u),
    "log1p": lambda u, du: _over(du, _plus(1.0, u)),
    "log2": lambda u, du: _over(du, _times(u, _of("log", 2.0))),
    "log10": lambda u, du: _over(du, _times(u, _of("log", 10.0))),
    "sqrt": lambda u, du: _power_rule(u, 0.5, du, 0.0),
    "sin": lambda u, du: _times(_of("cos", u), du),
    "cos": lambda u, du: _negative(_times(_of("sin", u), du)),
    "tan": lambda u, du: _over(du, _power(_of("cos", u), 2.0)),
    "sinpi": lambda u, du: _times(_of("cospi", u), _times(_PI, du)),
    "cospi": lambda u, du: _negative(_times(_of("sinpi", u), _times(_PI, du))),
    "tanpi": lambda u, du: _over(_times(_PI, du), _power(_of("cospi", u), 2.0)),
    "sinh": lambda u, du: _times(_of("cosh", u), du),
    "cosh": lambda u, du: _times(_of("sinh", u), du),
    "tanh": lambda u, du: _over(du, _power(_of("cosh", u), 2.0)),
    "asin": lambda u, du: _over(du, _of("sqrt", _minus(1.0, _power(u, 2.0)))),
    "acos": lambda u, du: _negative(_CHAIN_RULES["asin"](u, du)),
    "atan": lambda u, du: _over(du, _plus(1.0, _power(u, 2.0))),
    "pnorm": lambda u, du: _times(_of("dnorm", u), du),
    "dnorm": lambda u, du: _times(_negative(u), _times(_of("dnorm", u), du)),
    "gamma": lambda u, du: _times(du, _times(_of("gamma", u), _of("digamma", u))),
    "lgamma": lambda u, du: _times(du, _of("digamma", u)),
    "digamma": lambda u, du: _times(du, _of("trigamma", u)),
    "trigamma": lambda u, du: _times(du, _of("psigamma", u, 2)),
    "psigamma": lambda u, du: _times(du, _of("psigamma", u, 1)),
    "factorial": lambda u, du: _times(du, _times(_of("factorial", u), _of("digamma", _plus(u, 1)))),
    "lfactorial": lambda u, du: _times(du, _of("digamma", _plus(u, 1))),
}


def _power_rule(u: Value, v: Value, du: Value, dv: Value) -> Value:
    if isinstance(v, (int, float)):
        return _times(v, _times(du, _power(u, v - 1.0)))
    along_base = _times(_power(u, _minus(v, 1.0)), _times(v, du))
    return _plus(along_base, _times(_power(u, v), _times(_of("log", u), dv)))


def _polygamma_rule(u: Value, order: Value, du: Value, _: Value) -> Value:
    higher = int(order) + 1 if isinstance(order, (int, float)) else _plus(order, 1)
    return _times(du, _of("psigamma", u, higher))


_BINARY_RULES: dict[str, Callable[[Value, Value, Value, Value], Value]] = {
    "+": lambda u, v, du, dv: _plus(du, dv),
    "-": lambda u, v, du, dv: _minus(du, dv),
    "*": lambda u, v, du, dv: _plus(_times(du, v), _times(u, dv)),
    "/": lambda u, v, du, dv: _minus(_over(du, v), _over(_times(u, dv), _power(v, 2.0))),
    "^": _power_rule,
    "psigamma": _polygamma_rule,
}


def derivative(expr: Value, name: str) -> Value:
    if isinstance(expr, Symbol):
        return float(expr.name == name)
    if not isinstance(expr, Call):
        return 0.0 if is_number_like(expr) else NA_REAL
    head, args = expr.head or "", [simplest(arg) for arg in expr.args]
    rules: dict[str, Any] = _CHAIN_RULES if len(args) == 1 else _BINARY_RULES
    if head in rules and len(args) in (1, 2):
        return rules[head](*args, *(derivative(arg, name) for arg in args))
    if head in _CHAIN_RULES:
        hint = ";\n  maybe use log(x,a) = log(x)/log(a)" if head == "log" else ""
        raise RError(f"only single-argument calls to {head}() are supported{hint}")
    raise RError(f"Function '{current().deparse(expr.function)}' is not in the derivatives table")


# For each operator, the operators that need brackets as its left operand and as its right one.
_BRACKETED = {
    "+": ("", "+"), "-": ("", "+-"), "*": ("+-", "+-*/"), "/": ("+-", "+-*/"), "^": ("^", "+-*/"),
}  # fmt: skip


def _bracketed(expr: Value) -> Value:
    if not isinstance(expr, Call):
        return expr
    args = [_bracketed(arg) for arg in expr.args]
    sides = _BRACKETED.get(expr.head or "", ())[-len(args) :]
    for place, operators in enumerate(sides):
        if isinstance(arg := args[place], Call) and len(arg.args) == 2 and arg.head in [*operators]:
            args[place] = make_call("(", arg)
    return Call(expr.function, args, expr.names)


def _subject(expr: Value) -> Value:
    if isinstance(expr, Expression) and len(expr):
        return expr.data[0]
    if isinstance(expr, Call) and inherits(expr, "formula"):
        return expr.args[-1]
    if not isinstance(expr, (Call, Symbol)) and not is_number_like(expr):
        raise RError(f"expression must not be type '{type_of(expr)}'")
    return expr


@builtin("D(expr, name)")
def differentiate(expr: Value, name: Value) -> Value:
    """The derivative of an expression with respect to the variable of this name."""
    names = boxed(name)
    if not isinstance(names, Character) or not len(names):
        raise RError("variable must be a character string")
    return _bracketed(derivative(expr if isinstance(expr, Call) else _subject(expr), names.data[0]))


class _Subexpressions:
    """Names for the distinct calls in some expressions, so that each is computed once."""

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.symbols: dict[Any, Symbol] = {}
        self.calls: dict[Symbol, Call] = {}
        self.uses: Counter[Any] = Counter()

    def _named(self, expr: Value) -> Value:
        if not isinstance(expr, Call):
            return expr
        args = [self._named(arg) for arg in expr.args]
        if expr.head == "(":
            return args[0]
        if (key := (expr.function, *((type(arg), arg) for arg in args))) not in self.symbols:
            self.symbols[key] = Symbol(f"{self.tag}{len(self.symbols) + 1}")
            self.calls[self.symbols[key]] = Call(expr.function, args, expr.names)
            self.uses.update(args)
        return self.symbols[key]

    def add(self, expr: Value) -> Value:
        self.uses[named := self._named(expr)] += 1
        return named

    def written(self, expr: Any) -> Value:
        """An expression with the parts that are used once put back in place."""
        if isinstance(expr, Call):
            return Call(expr.function, [self.written(arg) for arg in expr.args], expr.names)
        return (
            self.written(self.calls[expr]) if expr in self.calls and self.uses[expr] < 2 else expr
        )

    def assignments(self) -> list[tuple[Value, Value]]:
        return [(name, call) for name, call in self.calls.items() if self.uses[name] > 1]


def _zeros(names: list[str], order: int) -> Call:
    shape = make_call("c", make_call("length", Symbol(".value")), *[len(names)] * order)
    return make_call(
        "array", 0.0, shape, make_call("list", None, *[make_call("c", *names)] * order)
    )


def gradient_code(expr: Value, names: list[str], has_hessian: bool, tag: str = ".expr") -> Call:
    """A block that computes `expr` with its derivatives as attributes."""
    parts, value, grad, hessian = (
        _Subexpressions(tag),
        *map(Symbol, (".value", ".grad", ".hessian")),
    )
    steps: list[tuple[Value, ...]] = [(value, parts.add(expr)), (grad, _zeros(names, 1))]
    if has_hessian:
        steps.append((hessian, _zeros(names, 2)))
    for place, name in enumerate(names):
        slope = derivative(expr, name)
        steps.append((make_call("[", grad, MISSING, name), parts.add(slope)))
        for other in names[place:] if has_hessian else ():
            bend = derivative(slope, other)
            if not _is(bend, 0) or (other == name and isinstance(slope, Call)):
                cells = dict.fromkeys([(name, other), (other, name)])
                steps.append(
                    (*(make_call("[", hessian, MISSING, *c) for c in cells), parts.add(bend))
                )
    steps.append((make_call("attr", value, "gradient"), grad))
    if has_hessian:
        steps.append((make_call("attr", value, "hessian"), hessian))
    lines = []
    for *targets, source in [*parts.assignments(), *steps]:
        line = _bracketed(parts.written(source))
        for target in reversed(targets):
            line = make_call("<-", target, line)
        lines.append(line)
    return make_call("{", *lines, value)


@method(
    'deriv.default(expr, namevec, function.arg = NULL, tag = ".expr", hessian = FALSE, ...)',
    aliases=("deriv.formula",),
)
@method(
    'deriv3.default(expr, namevec, function.arg = NULL, tag = ".expr", hessian = TRUE, ...)',
    aliases=("deriv3.formula",),
)
def deriv(
    r: Evaluator, expr: Value, namevec: Strings, function_arg: Value, tag: str, hessian: bool
) -> Value:
    """Code, or a function, that computes an expression with its gradient and perhaps Hessian."""
    if not len(namevec):
        raise RError("invalid variable names")
    code = gradient_code(_subject(expr), namevec.tolist(), hessian, tag)
    if isinstance(function_arg, Function):
        return Closure(Definition(dict(function_arg.formals), code), r.global_env)
    names = namevec if function_arg is True else getattr(boxed(function_arg), "data", None)
    if function_arg is None or function_arg is False or names is None:
        return Expression([code])
    return Closure(Definition(dict.fromkeys(names, MISSING), code), r.global_env)
