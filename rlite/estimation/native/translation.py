"""Translates a kernel, and the functions it calls, to a module of LLVM assembly."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from rlite.estimation.native.expressions import ExpressionWriter, Variable
from rlite.estimation.native.operands import (
    BOOL,
    FLOAT,
    INT,
    POINTER,
    RAISED,
    VECTOR,
    Buffer,
    Draws,
    Emitter,
    KernelError,
    Routine,
    Scalar,
    calls_back,
    common_type,
    constant,
    flatten,
    form_of,
    rebuild,
    tuple_like,
)
from rlite.estimation.random.stream import RandomStream

_ANNOTATIONS = {"float": FLOAT, "int": INT, "bool": BOOL}
_NEXT_STATEMENT = re.compile(r"\n[^\s)]")
_HASTILY_INLINED_LINES, _INLINED_LINES = 40, 150
_ASSIGNING: dict[type, tuple[str, ...]] = {
    ast.Assign: ("targets",), ast.AnnAssign: ("target",), ast.AugAssign: ("target",),
    ast.For: ("target", "body"), ast.If: ("body", "orelse"), ast.Tuple: ("elts",),
    ast.While: ("body",),
}  # fmt: skip
_ADDRESS, _WHOLE = Scalar(POINTER, ""), Scalar(INT, "")
_FORMS: dict[type | str, Any] = {
    float: Scalar(FLOAT, ""),
    int: _WHOLE,
    RandomStream: Draws((_ADDRESS,)),
    "floats": Buffer(FLOAT, (_ADDRESS, _WHOLE)),
    "ints": Buffer(INT, (_ADDRESS, _WHOLE)),
    "matrix": Buffer(FLOAT, (_ADDRESS, _WHOLE, _WHOLE)),
    "routine": Routine((_ADDRESS, _ADDRESS)),
}


@cache
def _source(path: str) -> str:
    return Path(path).read_text(encoding="utf-8")


@cache
def _definition(function: FunctionType) -> Any:
    """Only this function is parsed: up to the next line that starts in the first column."""
    source = _source(function.__code__.co_filename)
    start = source.index(f"\ndef {function.__name__}(")
    end = _NEXT_STATEMENT.search(source, start + 1)
    return ast.parse(source[start + 1 : end.start() if end else None]).body[0]


def _assigned(statements: list[Any]) -> set[str]:
    """The names that some code assigns. Only statements are searched, as that is much quicker."""
    names, nodes = set(), list(statements)
    for node in nodes:
        if type(node) is ast.Name:
            names.add(node.id)
        for field in _ASSIGNING.get(type(node), ()):
            nodes += part if type(part := getattr(node, field)) is list else [part]
    return names


def _result_form(annotation: ast.expr | None, args: Any = ()) -> Any:
    """An operand of the form that a function returns; a float unless it says otherwise."""
    if any(getattr(arg, "type", None) == VECTOR for arg in args):
        return Scalar(VECTOR, "")  # it is called abreast
    if isinstance(annotation, ast.Subscript) and isinstance(annotation.slice, ast.Tuple):
        return tuple(map(_result_form, annotation.slice.elts))
    if isinstance(annotation, ast.Constant):
        return None
    return Scalar(_ANNOTATIONS.get(getattr(annotation, "id", ""), FLOAT), "")


def _llvm_type(form: Any) -> str:
    if isinstance(form, tuple):
        return "{" + ", ".join(scalar.type for scalar in flatten(form)) + "}"
    return "void" if form is None else str(form.type)


def _packed(writer: Emitter, form: Any, values: Any) -> Scalar:
    """A tuple of numbers as one value."""
    packed = Scalar(_llvm_type(form), "undef")
    for place, (model, part) in enumerate(zip(form, values, strict=True)):
        number = writer.cast(part, model.type)
        packed = writer.emit(packed.type, f"insertvalue {packed}, {number}, {place}")
    return packed


class _Widened(Exception):
    """A variable turned out to need a wider type, so its function must be translated again."""


class _FunctionWriter(ExpressionWriter):
    def __init__(self, module: Module, function: FunctionType, types: dict[str, str]) -> None:
        super().__init__(module, function)
        self.definition = _definition(function)
        self.types, self.sizes = types, module.inlined_sizes
        self.loops: list[tuple[str, str]] = []  # where `continue` and `break` go

    def write(self, name: str, args: tuple[Any, ...]) -> str:
        self.result = _result_form(self.definition.returns, args)
        parameters = [Scalar(s.type, f"%p{place}") for place, s in enumerate(flatten(args))]
        changed = _assigned(self.definition.body)  # the rest need no place in memory
        for formal, value in zip(
            self.definition.args.args, rebuild(args, iter(parameters)), strict=True
        ):
            if formal.arg in changed:
                self.bind(formal.arg, value)
            else:
                self.locals[formal.arg] = value
        self.run(self.definition.body)
        self.lines.append("ret void" if self.result is None else "unreachable")
        if self.may_raise:
            self.start(RAISED)
            value = "" if self.result is None else " undef"
            self.lines.append(f"ret {_llvm_type(self.result)}{value}")
        head = f"define internal {_llvm_type(self.result)} {name}"
        size = len(self.lines) + sum(self.sizes.get(callee, 0) for callee in self.callees)
        if size < _INLINED_LINES:
            self.sizes[name] = size
        inlining = "alwaysinline" if size < _HASTILY_INLINED_LINES else "inlinehint"
        if name not in self.sizes:
            inlining = ""
        head += f"({', '.join(map(str, parameters))}) {inlining} nounwind {{"
        return "\n".join((head, "entry:", *self.slots, *self.lines, "}"))

    def bind(self, name: str, value: Any) -> None:
        if not isinstance(value, Scalar):
            if name in self.locals:
                raise KernelError(f"`{name}` is not a number, so it can be assigned only once")
            self.locals[name] = value
            return
        kind = self.types.setdefault(name, value.type)
        if kind != value.type and (wider := common_type(Scalar(kind, ""), value)) != kind:
            self.types[name] = wider
            raise _Widened
        if name not in self.locals:
            self.locals[name] = Variable(kind, self.slot(kind))
        slot = self.locals[name].slot
        self.held[slot] = self.cast(value, kind)
        self.store(kind, slot, self.held[slot])

    def assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self.bind(target.id, value)
        elif isinstance(target, ast.Tuple):
            for part, item in zip(target.elts, value, strict=True):
                self.assign(part, item)
        elif isinstance(target, ast.Subscript):
            self.store(*self.place(self.value(target.value), target.slice), value)
        else:
            raise KernelError(f"cannot assign to `{ast.unparse(target)}`")

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            try:
                self.statement(statement)
            except KernelError as error:
                error.add_note(f"in line {statement.lineno} of {self.definition.name}")
                raise

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                pass
            case ast.Expr(value=ast.Call() as call):
                self._call(call, is_wanted=False)
            case ast.Expr():
                self.value(node.value)
            case ast.Assign():
                value = self.value(node.value)
                for target in node.targets:
                    self.assign(target, value)
            case ast.AnnAssign(value=ast.expr() as source):
                self.assign(node.target, self.value(source))
            case ast.AugAssign():
                self.assign(node.target, self.value(ast.BinOp(node.target, node.op, node.value)))
            case ast.If():
                self.choose(node)
            case ast.While(orelse=[]):
                with self.loop(node.body) as end:
                    self.require(node.test, end)
            case ast.For(ast.Name(name), ast.Call(ast.Name("abreast"), [count]), orelse=[]):
                for _ in self.abreast(name, count):
                    self.run(node.body)
            case ast.For(orelse=[]):
                self.count_through(node)
            case ast.Continue() | ast.Break():
                self.jump(self.loops[-1][isinstance(node, ast.Break)], then=self.label())
            case ast.Return():
                self.give(None if node.value is None else self.value(node.value))
            case _:
                raise KernelError(f"cannot compile a statement of type {type(node).__name__}")

    def choose(self, node: ast.If) -> None:
        otherwise, end = self.label(), self.label()
        self.require(node.test, otherwise if node.orelse else end)
        self.run(node.body)
        if node.orelse:
            self.jump(end, then=otherwise)
            self.run(node.orelse)
        self.jump(end)

    @contextmanager
    def loop(self, body: list[ast.stmt]) -> Iterator[str]:
        """The caller writes what starts each turn, and is given the label that ends the loop."""
        head, end = self.label(), self.label()
        self.jump(head)
        yield end
        self.loops.append((head, end))
        self.run(body)
        self.loops.pop()
        self.jump(head, then=end)

    def count_through(self, node: ast.For) -> None:
        array = None
        match node.iter:
            case ast.Call(func=ast.Name(id="range"), args=args):
                bounds = [self.cast(bound, INT) for bound in self.values(args)]
            case _:
                array = self.value(node.iter)
                if not isinstance(array, Buffer):
                    raise KernelError("a loop must be over a range or an array")
                bounds = [array.parts[1]]
        if len(bounds) == 1:
            bounds = [constant(0), *bounds]
        start, stop, step = bounds if len(bounds) == 3 else [*bounds, constant(1)]
        counter = self.slot(INT)
        self.store(INT, counter, start)
        with self.loop(node.body) as end:
            at = self.load(INT, counter)
            is_ahead = self.operate(ast.Lt, at, stop)
            if step.text.startswith("-"):
                is_ahead = self.operate(ast.Gt, at, stop)
            elif not step.text.isdigit():
                is_rising = self.operate(ast.Gt, step, constant(0))
                is_ahead = self.select(is_rising, is_ahead, self.operate(ast.Gt, at, stop))
            self.branch(is_ahead, end)
            self.store(INT, counter, self.operate(ast.Add, at, step))
            item = at if array is None else self.load(array.item, self.address(array, (at,)))
            self.assign(node.target, item)

    def give(self, value: Any) -> None:
        kind = _llvm_type(self.result)
        if isinstance(self.result, tuple):
            value = _packed(self, self.result, value)
        self.lines.append("ret void" if value is None else f"ret {self.cast(value, kind)}")
        self.start(self.label())


class Module:
    """Each function is translated once for each form of its arguments."""

    def __init__(self) -> None:
        self.declarations: set[str] = set()
        self.functions: list[str] = []
        self.names: dict[Any, str] = {}
        self.inlined_sizes: dict[str, int] = {}  # of the functions that are short enough

    def table(self, numbers: tuple[float, ...]) -> Buffer:
        item = INT if all(isinstance(number, int) for number in numbers) else FLOAT
        items = [constant(number if item == INT else float(number)) for number in numbers]
        listed = ", ".join(map(str, items))
        name = self.names.setdefault(listed, f"@table{len(self.names)}")
        self.declarations.add(f"{name} = internal constant [{len(items)} x {item}] [{listed}]")
        return Buffer(item, (Scalar(POINTER, name), constant(len(items))))

    def _specialised(self, function: FunctionType, args: tuple[Any, ...]) -> str:
        key = function, form_of(args)
        if key not in self.names:
            name = self.names[key] = f"@{function.__name__}.{len(self.names)}"
            types: dict[str, str] = {}
            while True:
                try:
                    self.functions.append(_FunctionWriter(self, function, types).write(name, args))
                    break
                except _Widened:
                    continue
        return self.names[key]

    def call(self, caller: Emitter, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        definition = _definition(function)
        if named or len(args) != len(definition.args.args):
            bound = inspect.signature(function).bind(*args, **named)
            bound.apply_defaults()
            args = list(bound.args)
        values = []
        for formal, value in zip(definition.args.args, args, strict=True):
            value = constant(value) if isinstance(value, (int, float)) else value
            kind = _ANNOTATIONS.get(getattr(formal.annotation, "id", ""))
            values.append(caller.cast(value, kind) if kind else value)
        name = self._specialised(function, tuple(values))
        form = _result_form(definition.returns, values)
        caller.callees.append(name)
        listed = ", ".join(map(str, flatten(tuple(values))))
        instruction = f"call {_llvm_type(form)} {name}({listed})"
        result = caller.emit(_llvm_type(form), instruction) if form else None
        if result is None:
            caller.lines.append(instruction)
        if calls_back(tuple(values)):
            caller.leave_if_raised()
        if not isinstance(form, tuple):
            return result
        return tuple(
            caller.emit(part.type, f"extractvalue {result}, {place}")
            for place, part in enumerate(form)
        )

    def assembly(self, head: str, entry: Emitter) -> str:
        lines = (f"define {head} nounwind {{", "entry:", *entry.lines, "}")
        return "\n".join((*sorted(self.declarations), *self.functions, *lines))


def _form(kind: Any) -> Any:
    return tuple_like(kind, list(map(_form, kind))) if isinstance(kind, tuple) else _FORMS[kind]


def plain_entry(function: FunctionType, kinds: tuple[type | str, ...]) -> str:
    """A module whose `entry` takes machine values of these kinds, and gives some numbers."""
    forms = _form(kinds)
    module = Module()
    entry = Emitter(module.declarations)
    parameters = [Scalar(s.type, f"%p{place}") for place, s in enumerate(flatten(forms))]
    result = module.call(entry, function, list(rebuild(forms, iter(parameters))), {}) or constant(0)
    kind = _llvm_type(result) if isinstance(result, tuple) else common_type(result, constant(0))
    result = _packed(entry, result, result) if isinstance(result, tuple) else result
    entry.lines.append(f"ret {entry.cast(result, kind)}")
    return module.assembly(f"{kind} @entry({', '.join(map(str, parameters))})", entry)
