"""Translates a kernel's expressions."""

from __future__ import annotations

import ast
import builtins
import math
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, Protocol

from rlite.estimation.abreast import LANES, sum_abreast
from rlite.estimation.arrays import ratio
from rlite.estimation.native.operands import (
    BOOL,
    FLOAT,
    INT,
    VECTOR,
    Buffer,
    Callee,
    Draws,
    Emitter,
    KernelError,
    Lanes,
    Routine,
    Scalar,
    common_type,
    constant,
    flatten,
    rebuild,
)
from rlite.estimation.random.stream import normal_by_inversion

# The functions of `math` that are the C library's own, so both ways of running give the same bits.
_LIBRARY = frozenset(
    "acos asin atan atan2 ceil copysign cos cosh erf erfc exp expm1 fabs floor fmod log log10"
    " log1p log2 pow sin sinh sqrt tan tanh trunc".split()
)
_CONVERSIONS: dict[Any, str] = {float: FLOAT, int: INT, bool: BOOL}
_FOLDS: dict[Any, tuple[type, Any]] = {sum: (ast.Add, 0), any: (ast.BitOr, False)}

# A stream's cursor is the next number's address, the block's end, and a function that renews both.
_UNIFORM = """
define internal double @uniform(ptr %cursor) {
entry:
  %next = load ptr, ptr %cursor
  %end.at = getelementptr ptr, ptr %cursor, i64 1
  %end = load ptr, ptr %end.at
  %spent = icmp eq ptr %next, %end
  br i1 %spent, label %refill, label %draw
refill:
  %last = getelementptr double, ptr %next, i64 -1
  store ptr %last, ptr %cursor
  %refill.at = getelementptr ptr, ptr %cursor, i64 2
  %function = load ptr, ptr %refill.at
  call void %function() cold
  br label %draw
draw:
  %at = load ptr, ptr %cursor
  %number = load double, ptr %at
  %after = getelementptr double, ptr %at, i64 1
  store ptr %after, ptr %cursor
  ret double %number
}
"""


class Variable(NamedTuple):
    type: str
    slot: str


class Linker(Protocol):
    declarations: set[str]

    def call(self, caller: Emitter, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        """Emit a call to another kernel."""

    def table(self, numbers: tuple[float, ...]) -> Buffer:
        """A constant array."""


class ExpressionWriter(Emitter):
    def __init__(self, linker: Linker, function: FunctionType) -> None:
        super().__init__(linker.declarations)
        self.linker = linker
        self.globals = function.__globals__
        self.locals: dict[str, Any] = {}

    def value(self, node: ast.expr) -> Any:
        if (translate := _TRANSLATORS.get(type(node))) is None:
            raise KernelError(f"cannot compile `{ast.unparse(node)}`")
        return translate(self, node)

    def require(self, node: ast.expr, otherwise: str) -> None:
        """Go on writing in a block that runs only if a condition holds."""
        match node:
            case ast.BoolOp(ast.And(), parts):
                for part in parts:
                    self.require(part, otherwise)
            case ast.BoolOp(ast.Or(), [*parts, last]):
                holds = self.label()
                for part in parts:
                    fails = self.label()
                    self.require(part, fails)
                    self.jump(holds, then=fails)
                self.require(last, otherwise)
                self.jump(holds)
            case ast.UnaryOp(ast.Not(), operand):
                fails = self.label()
                self.require(operand, fails)
                self.jump(otherwise, then=fails)
            case ast.Compare():
                for truth in self._comparisons(node):
                    self.branch(truth, otherwise)
            case _:
                self.branch(self.value(node), otherwise)

    def values(self, nodes: Sequence[ast.expr]) -> list[Any]:
        items: list[Any] = []
        for node in nodes:
            items += self.value(node.value) if isinstance(node, ast.Starred) else [self.value(node)]
        return items

    def place(self, array: Buffer, subscript: ast.expr) -> tuple[str, str]:
        """The type and the address of an element, or of several abreast."""
        subscripts = self.value(subscript)
        *leading, last = subscripts if isinstance(subscripts, tuple) else (subscripts,)
        if not isinstance(last, Lanes):
            return array.item, self.address(array, (*leading, last))
        if array.item != FLOAT:
            raise KernelError("only floats can be taken abreast")
        return VECTOR, self.address(array, (*leading, last.first))

    def abreast(self, name: str, count: ast.expr) -> Iterator[str]:
        """The caller writes a turn twice: for vectors, then for the floats that are left over."""
        outer, stop, counter = self.locals, self.cast(self.value(count), INT), self.slot(INT)
        self.store(INT, counter, constant(0))
        for kind, width in ((VECTOR, LANES), (FLOAT, 1)):
            head, end = self.label(), self.label()
            self.jump(head)
            at = self.load(INT, counter)
            after = self.operate(ast.Add, at, constant(width))
            self.branch(self.operate(ast.LtE, after, stop), end)
            self.locals = outer | {name: Lanes(at) if kind == VECTOR else at}
            yield kind
            self.store(INT, counter, after)
            self.jump(head, then=end)
        self.locals = outer

    def _sum_abreast(self, terms: Any) -> Scalar:
        (loop,) = terms.generators
        if loop.ifs or len(loop.iter.args) != 1:
            raise KernelError("a sum abreast must be over all of a range from 0")
        slots = {kind: self.slot(kind) for kind in (VECTOR, FLOAT)}
        self.store(VECTOR, slots[VECTOR], Scalar(VECTOR, "zeroinitializer"))
        self.store(FLOAT, slots[FLOAT], constant(0.0))
        for kind in self.abreast(loop.target.id, loop.iter.args[0]):
            total = self.operate(ast.Add, self.load(kind, slots[kind]), self.value(terms.elt))
            self.store(kind, slots[kind], total)
        rest, lanes = self.load(FLOAT, slots[FLOAT]), self.load(VECTOR, slots[VECTOR])
        parts = [self.emit(FLOAT, f"extractelement {lanes}, i32 {lane}") for lane in range(LANES)]
        return reduce(partial(self.operate, ast.Add), parts, rest)

    def _known(self, item: Any) -> Any:
        if isinstance(item, (int, float)):
            return constant(item)
        return self.linker.table(item) if isinstance(item, tuple) else item

    def _constant(self, node: ast.Constant) -> Any:
        return self._known(node.value)

    def _name(self, node: ast.Name) -> Any:
        if node.id not in self.locals:
            is_global = node.id in self.globals
            return self._known(self.globals[node.id] if is_global else getattr(builtins, node.id))
        local = self.locals[node.id]
        if not isinstance(local, Variable):
            return local
        if local.slot not in self.held:
            self.held[local.slot] = self.load(*local)
        return self.held[local.slot]

    def _attribute(self, node: ast.Attribute) -> Any:
        owner = self.value(node.value)
        if isinstance(owner, ModuleType):
            return self._known(getattr(owner, node.attr))
        if isinstance(owner, tuple):
            return getattr(owner, node.attr)
        if isinstance(owner, Buffer) and node.attr == "shape":
            return owner.parts[1:]
        if isinstance(owner, Draws) and node.attr == "uniform":
            self.declarations.add(_UNIFORM)
            return partial(self.emit, FLOAT, f"call double @uniform({owner.parts[0]})")
        if isinstance(owner, Draws) and node.attr == "normal":
            return partial(self.linker.call, self, normal_by_inversion, [owner], {})
        raise KernelError(f"no attribute `{node.attr}`")

    def _tuple(self, node: ast.Tuple) -> tuple[Any, ...]:
        return tuple(self.values(node.elts))

    def _listcomp(self, node: ast.ListComp) -> tuple[Any, ...]:
        """Unrolled, as the length of a tuple is known."""
        (loop,) = node.generators
        if loop.ifs or not isinstance(loop.target, ast.Name):
            raise KernelError("a comprehension must be a plain map over a tuple")
        outer, items = self.locals, []
        for item in self.value(loop.iter):
            self.locals = outer | {loop.target.id: item}
            items.append(self.value(node.elt))
        self.locals = outer
        return tuple(items)

    def _subscript(self, node: ast.Subscript) -> Any:
        owner = self.value(node.value)
        if isinstance(owner, Buffer):
            return self.load(*self.place(owner, node.slice))
        return owner[ast.literal_eval(node.slice)]

    def _binop(self, node: ast.BinOp) -> Scalar:
        return self.operate(type(node.op), self.value(node.left), self.value(node.right))

    def _unaryop(self, node: ast.UnaryOp) -> Scalar:
        if isinstance(node.op, ast.Not):
            return self._truth(node)
        if not isinstance(node.op, ast.USub):
            raise KernelError(f"cannot compile `{ast.unparse(node)}`")
        if isinstance(node.operand, ast.Constant):
            return constant(ast.literal_eval(node))
        return self.negate(self.value(node.operand))

    def _truth(self, condition: ast.expr) -> Scalar:
        slot, end = self.slot(BOOL), self.label()
        self.store(BOOL, slot, constant(False))
        self.require(condition, end)
        self.store(BOOL, slot, constant(True))
        self.jump(end)
        return self.load(BOOL, slot)

    def _boolop(self, node: ast.BoolOp) -> Scalar:
        slot, end, goes_on = self.slot(BOOL), self.label(), isinstance(node.op, ast.And)
        for part in node.values:
            if (truth := self.value(part)).type != BOOL:
                raise KernelError("outside a condition, `and` and `or` need truth values")
            self.store(BOOL, slot, truth)
            if part is not node.values[-1]:
                self.branch(truth if goes_on else self.emit(BOOL, f"xor {truth}, 1"), end)
        self.jump(end)
        return self.load(BOOL, slot)

    def _comparisons(self, node: ast.Compare) -> Iterator[Scalar]:
        """Each link of a chain, written only when it is asked for."""
        right = self.value(node.left)
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            left, right = right, self.value(operand)
            yield self.operate(type(operator), left, right)

    def _compare(self, node: ast.Compare) -> Scalar:
        return next(self._comparisons(node)) if len(node.ops) == 1 else self._truth(node)

    def _ifexp(self, node: ast.IfExp) -> Any:
        otherwise, finish_first, end = self.label(), self.label(), self.label()
        self.require(node.test, otherwise)
        first = self.value(node.body)
        self.jump(finish_first, then=otherwise)
        arms = flatten(self.value(node.orelse)), flatten(first)
        kinds = [common_type(*pair) for pair in zip(*arms, strict=True)]
        slots = [self.slot(kind) for kind in kinds]
        # The first arm is stored last, as only now is the type of the result known.
        for arm, then in zip(arms, (finish_first, end), strict=True):
            for kind, slot, scalar in zip(kinds, slots, arm, strict=True):
                self.store(kind, slot, scalar)
            self.jump(end, then)
        return rebuild(first, map(self.load, kinds, slots))

    def _extreme(self, beats: type, best: Scalar, rival: Scalar) -> Scalar:
        return self.select(self.operate(beats, rival, best), rival, best)

    def _builtin(self, function: Any, args: list[Any]) -> Scalar:
        first = args[0]
        if function in _CONVERSIONS:
            return self.cast(first, _CONVERSIONS[function])
        if function in _FOLDS:
            operator, start = _FOLDS[function]
            total = reduce(partial(self.operate, operator), first, constant(start))
            return self.cast(total, BOOL) if function is any else total
        if function is min or function is max:
            return reduce(partial(self._extreme, ast.Lt if function is min else ast.Gt), args)
        if function is len:
            return first.parts[1] if isinstance(first, Buffer) else constant(len(first))
        if function is abs:
            if first.type == FLOAT:
                return self.library("fabs", first)
            return self._extreme(ast.Gt, first, self.negate(first))
        if function is math.isnan:
            return self.operate(ast.NotEq, first, first)
        if function is math.isfinite:
            return self.operate(ast.Lt, self.library("fabs", first), constant(math.inf))
        if function.__module__ == "math" and function.__name__ in _LIBRARY:
            return self.library(function.__name__, *args)
        raise KernelError(f"cannot call `{function.__name__}`")

    def _call(self, node: ast.Call, is_wanted: bool = True) -> Any:
        if (function := self.value(node.func)) is sum_abreast:
            return self._sum_abreast(*node.args)
        args = self.values(node.args)
        if isinstance(function, Routine):
            return self.emit(FLOAT, f"call double {function.parts[0].text}({function.parts[1]})")
        if isinstance(function, Callee):
            return self.call_back(function, args, is_wanted)
        if function is ratio:
            return self.operate(ast.Div, *args)
        if isinstance(function, partial):
            return function()
        if not isinstance(function, FunctionType):
            return self._builtin(function, args)
        named = {str(keyword.arg): self.value(keyword.value) for keyword in node.keywords}
        return self.linker.call(self, function, args, named)


_TRANSLATORS = {
    kind: getattr(ExpressionWriter, f"_{kind.__name__.lower()}", None)
    for kind in ast.expr.__subclasses__()
}
