"""What a kernel's expressions stand for while it is translated, and LLVM's arithmetic on them."""

from __future__ import annotations

import ast
import itertools
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from rlite.estimation.abreast import LANES

FLOAT, INT, BOOL, POINTER = "double", "i64", "i1", "ptr"
VECTOR = f"<{LANES} x double>"
RAISED = "raised"  # the label to go to when a callback has failed
_VARIADIC = {"Py_BuildValue": "ptr, ...", "PyObject_CallFunction": "ptr, ptr, ..."}
_WIDTHS = {BOOL: 0, INT: 1, FLOAT: 2, VECTOR: 3, POINTER: 4}


class KernelError(TypeError):
    """A kernel uses Python that cannot be compiled."""


class Scalar:
    __slots__ = ("text", "type")

    def __init__(self, type: str, text: str) -> None:
        self.type, self.text = type, text

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


class Buffer:
    """A C-contiguous array: the LLVM type of its items; and its address, then its shape."""

    __slots__ = ("item", "parts")

    def __init__(self, item: str, parts: tuple[Scalar, ...]) -> None:
        self.item, self.parts = item, parts


class Draws:
    """A random stream, whose one part is the address of its cursor."""

    __slots__ = ("parts",)

    def __init__(self, parts: tuple[Scalar, ...]) -> None:
        self.parts = parts


class Callee:
    """A `Callback`, whose one part is its address."""

    __slots__ = ("parts",)

    def __init__(self, parts: tuple[Scalar, ...]) -> None:
        self.parts = parts


class Routine:
    """Machine code in place of a `Callback`: its address, and the one pointer that it is given."""

    __slots__ = ("parts",)

    def __init__(self, parts: tuple[Scalar, ...]) -> None:
        self.parts = parts


class Lanes:
    """The subscripts of the turns that a loop takes abreast."""

    __slots__ = ("first",)

    def __init__(self, first: Scalar) -> None:
        self.first = first


def calls_back(value: Any) -> bool:
    """Whether an operand is a callback, or holds one."""
    return type(value) is Callee or (isinstance(value, tuple) and any(map(calls_back, value)))


def constant(number: float) -> Scalar:
    if isinstance(number, bool):
        return Scalar(BOOL, str(int(number)))
    if isinstance(number, int):
        return Scalar(INT, str(number))
    return Scalar(FLOAT, "0x" + struct.pack(">d", number).hex())


def flatten(value: Any) -> list[Scalar]:
    """The machine values in an operand. A function has none: it is known when compiling."""
    if isinstance(value, Scalar):
        return [value]
    if not isinstance(value, tuple):
        return list(getattr(value, "parts", ()))
    scalars: list[Scalar] = []
    for part in value:
        scalars += (part,) if type(part) is Scalar else flatten(part)
    return scalars


def tuple_like(model: Any, parts: list[Any]) -> Any:
    """A tuple, with the field names of `model` if it has any."""
    return getattr(model, "_make", tuple)(parts)


def rebuild(model: Any, scalars: Iterator[Scalar]) -> Any:
    """An operand of the same form as `model`, from other machine values."""
    if isinstance(model, Scalar):
        return next(scalars)
    if isinstance(model, tuple):
        return tuple_like(model, [rebuild(part, scalars) for part in model])
    if isinstance(model, (Buffer, Draws, Callee, Routine)):
        parts = tuple(itertools.islice(scalars, len(model.parts)))
        return Buffer(model.item, parts) if isinstance(model, Buffer) else type(model)(parts)
    return model


def form_of(value: Any) -> Any:
    """Equal for operands that the same code suits."""
    if isinstance(value, Scalar):
        return value.type
    if isinstance(value, tuple):
        return type(value), *map(form_of, value)
    if isinstance(value, Buffer):
        return value.item, len(value.parts)
    return type(value) if isinstance(value, (Draws, Callee, Routine)) else value


def common_type(first: Scalar, second: Scalar) -> str:
    if first.type == second.type:
        return first.type
    return first.type if _WIDTHS[first.type] > _WIDTHS[second.type] else second.type


class _Opcodes(NamedTuple):
    whole: str | None
    real: str | None


_ARITHMETIC: dict[type, _Opcodes] = {
    ast.Add: _Opcodes("add", "fadd"),
    ast.Sub: _Opcodes("sub", "fsub"),
    ast.Mult: _Opcodes("mul", "fmul"),
    ast.Div: _Opcodes(None, "fdiv"),
    ast.BitAnd: _Opcodes("and", None),
    ast.BitOr: _Opcodes("or", None),
    ast.BitXor: _Opcodes("xor", None),
    ast.LShift: _Opcodes("shl", None),
    ast.RShift: _Opcodes("ashr", None),
    ast.Eq: _Opcodes("icmp eq", "fcmp oeq"),
    ast.NotEq: _Opcodes("icmp ne", "fcmp une"),
    ast.Lt: _Opcodes("icmp slt", "fcmp olt"),
    ast.LtE: _Opcodes("icmp sle", "fcmp ole"),
    ast.Gt: _Opcodes("icmp sgt", "fcmp ogt"),
    ast.GtE: _Opcodes("icmp sge", "fcmp oge"),
}
_CASTS = {(INT, FLOAT): "sitofp", (BOOL, FLOAT): "uitofp", (BOOL, INT): "zext"}
_ALIGNMENTS = {VECTOR: ", align 8"}  # LLVM would assume that of the whole vector
_UNSIGNED = 2**63 - 1  # a float's bits, but for its sign
_INTRINSICS = frozenset(("sqrt", "floor", "ceil", "trunc", "copysign"))


class Emitter:
    """Writes the instructions of one LLVM function."""

    def __init__(self, declarations: set[str]) -> None:
        self.declarations = declarations
        self.lines: list[str] = []
        self.slots: list[str] = []
        self.callees: list[str] = []
        self.count, self.may_raise = 0, False
        self.held: dict[str, Scalar] = {}  # what this block knows to be in variables' slots

    def label(self) -> str:
        self.count += 1
        return f"n{self.count}"

    def emit(self, kind: str, instruction: str) -> Scalar:
        self.count += 1
        name = f"%{self.count}"  # LLVM keeps no table of names that are numbers
        self.lines.append(f"{name} = {instruction}")
        return Scalar(kind, name)

    def slot(self, kind: str) -> str:
        name = "%" + self.label()
        self.slots.append(f"{name} = alloca {kind}")
        return name

    def start(self, label: str) -> None:
        self.lines.append(label + ":")
        self.held = {}

    def jump(self, label: str, then: str | None = None) -> None:
        """Leave this block for `label`, and go on writing in the block `then`."""
        self.lines.append(f"br label %{label}")
        self.start(then or label)

    def branch(self, test: Scalar, otherwise: str) -> None:
        """Go on writing in a block that runs only if the test holds."""
        then = self.label()
        self.lines.append(f"br i1 {self.cast(test, BOOL).text}, label %{then}, label %{otherwise}")
        self.start(then)

    def cast(self, value: Any, kind: str) -> Scalar:
        if not isinstance(value, Scalar):
            raise KernelError("a number is needed")
        if value.type == kind:
            return value
        if kind == BOOL:
            return self.operate(ast.NotEq, value, constant(0))
        if kind == VECTOR:
            one = self.emit(kind, f"insertelement {kind} poison, {self.cast(value, FLOAT)}, i32 0")
            return self.emit(kind, f"shufflevector {one}, {one}, <{LANES} x i32> zeroinitializer")
        if (value.type, kind) == (INT, FLOAT) and value.text.isdigit():
            return constant(float(value.text))
        if (value.type, kind) == (FLOAT, INT):
            self.declarations.add("declare i64 @llvm.fptosi.sat.i64.f64(double)")
            return self.emit(INT, f"call i64 @llvm.fptosi.sat.i64.f64({value})")
        return self.emit(kind, f"{_CASTS[value.type, kind]} {value} to {kind}")

    def library(self, name: str, *args: Scalar) -> Scalar:
        """Call a function of the C mathematics library."""
        if name == "fabs":  # hasty code is slow to choose instructions for the intrinsic
            bits = self.emit(INT, f"bitcast {self.cast(args[0], FLOAT)} to i64")
            return self.emit(
                FLOAT, f"bitcast {self.emit(INT, f'and {bits}, {_UNSIGNED}')} to double"
            )
        name = f"llvm.{name}.f64" if name in _INTRINSICS else name
        types = ", ".join([FLOAT] * len(args))
        self.declarations.add(f"declare double @{name}({types}) nobuiltin nounwind readnone")
        values = ", ".join([str(self.cast(arg, FLOAT)) for arg in args])
        return self.emit(FLOAT, f"call double @{name}({values})")

    def python(self, kind: str, name: str, *args: Any) -> Scalar:
        """Call a function of Python's C interface."""
        types = _VARIADIC.get(name) or ", ".join([arg.type for arg in args])
        self.declarations.add(f"declare {kind} @{name}({types}) nounwind")
        call = f"call {kind} ({types}) @{name}({', '.join(map(str, args))})"
        if kind != "void":
            return self.emit(kind, call)
        self.lines.append(call)
        return Scalar(kind, "")

    def c_string(self, text: str) -> str:
        name = f'@"text.{text}"'
        self.declarations.add(f'{name} = private constant [{len(text) + 1} x i8] c"{text}\\00"')
        return f"ptr {name}"

    def leave_if_raised(self) -> None:
        """Go to `RAISED`, where a function returns at once, if Python has an exception."""
        self.may_raise = True
        raised = self.python(POINTER, "PyErr_Occurred")
        self.branch(self.emit(BOOL, f"icmp eq {raised}, null"), RAISED)

    def call_back(self, callee: Callee, args: list[Any], is_wanted: bool) -> Scalar | None:
        numbers = [self.cast(arg, FLOAT) for arg in args]
        codes = self.c_string("d" * len(args))
        result = self.python(POINTER, "PyObject_CallFunction", *callee.parts, codes, *numbers)
        self.branch(self.emit(BOOL, f"icmp ne {result}, null"), RAISED)
        number = self.python(FLOAT, "PyFloat_AsDouble", result) if is_wanted else None
        self.python("void", "Py_DecRef", result)
        self.leave_if_raised()
        return number

    def select(self, test: Scalar, yes: Scalar, no: Scalar) -> Scalar:
        kind = common_type(yes, no)
        return self.emit(kind, f"select {test}, {self.cast(yes, kind)}, {self.cast(no, kind)}")

    def negate(self, value: Scalar) -> Scalar:
        if value.type == FLOAT:
            return self.emit(FLOAT, f"fneg {value}")
        return self.operate(ast.Sub, constant(0), value)

    def _modulo(self, left: Scalar, right: Scalar) -> Scalar:
        """Python's remainder, which has the sign of the divisor."""
        zero = constant(0)
        if common_type(left, right) == FLOAT:
            rest = self.library("fmod", left, right)
        else:
            rest = self.emit(INT, f"srem {self.cast(left, INT)}, {right.text}")
        signs = self.operate(ast.Lt, rest, zero), self.operate(ast.Lt, right, zero)
        is_off = self.operate(ast.BitAnd, self.cast(rest, BOOL), self.operate(ast.NotEq, *signs))
        return self.select(self.cast(is_off, BOOL), self.operate(ast.Add, rest, right), rest)

    def operate(self, operator: type, left: Scalar, right: Scalar) -> Scalar:
        if operator is ast.Pow:
            return self.library("pow", left, right)
        if operator is ast.Mod:
            return self._modulo(left, right)
        if operator is ast.FloorDiv:
            multiple = self.operate(ast.Sub, left, self._modulo(left, right))
            if multiple.type == INT:
                return self.emit(INT, f"sdiv {multiple}, {right.text}")
            quotient = self.operate(ast.Div, multiple, right)
            return self.library("floor", self.operate(ast.Add, quotient, constant(0.5)))
        if operator not in _ARITHMETIC:
            raise KernelError(f"no operator {operator.__name__}")
        whole, real = _ARITHMETIC[operator]
        given = left.type, right.type
        is_real = whole is None or (real is not None and (FLOAT in given or VECTOR in given))
        kind = VECTOR if VECTOR in given else FLOAT if is_real else INT
        operands = f"{self.cast(left, kind).text}, {self.cast(right, kind).text}"
        result = BOOL if issubclass(operator, ast.cmpop) else kind
        return self.emit(result, f"{real if is_real else whole} {kind} {operands}")

    def address(self, array: Buffer, subscripts: tuple[Scalar, ...]) -> str:
        start, *shape = array.parts
        if len(subscripts) != len(shape):
            raise KernelError("an array needs one subscript for each dimension")
        offset = None
        for subscript, extent in zip(subscripts, shape, strict=True):
            if subscript.text.startswith("-"):
                subscript = self.operate(ast.Add, subscript, extent)
            before = offset and self.operate(ast.Mult, offset, extent)
            offset = self.cast(subscript, INT)
            offset = self.operate(ast.Add, before, offset) if before else offset
        return self.emit(POINTER, f"getelementptr {array.item}, ptr {start.text}, {offset}").text

    def load(self, item: str, address: str) -> Scalar:
        value = self.emit(item, f"load {item}, ptr {address}{_ALIGNMENTS.get(item, '')}")
        return self.emit(INT, f"sext {value} to i64") if item in ("i8", "i32") else value

    def store(self, item: str, address: str, value: Scalar) -> None:
        if item in ("i8", "i32"):
            value = self.emit(item, f"trunc {self.cast(value, INT)} to {item}")
        self.lines.append(
            f"store {item} {self.cast(value, item).text}, ptr {address}{_ALIGNMENTS.get(item, '')}"
        )
