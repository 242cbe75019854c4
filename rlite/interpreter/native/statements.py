"""Machine code for statements: the body of a hot loop, and the functions that it calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rlite.interpreter.native import layout
from rlite.interpreter.native.emitter import UNSET, Emitter, Scalar, UnsupportedError
from rlite.interpreter.native.expressions import TAGS, Expressions
from rlite.interpreter.native.items import Items, Operand
from rlite.interpreter.native.layout import Layout, Path, VectorAssignedError
from rlite.interpreter.native.operations import ZERO, Operations
from rlite.interpreter.native.variables import matched, syntax_of
from rlite.runtime.environment import Environment
from rlite.runtime.values import MISSING, Call, Closure, Symbol, Value

FINISHED = 0  # any other result of a program numbers the statement at which it gave up
POSITION, COUNT, START, STEP, LOOP_WORDS = range(5)
SEQUENCE = Symbol("*sequence*")  # what the outermost `for` steps through, if not a range
RESULTS = Symbol("*results*")  # where `lapply` gathers scalars, all of one type
_ASSIGNMENTS = ("<-", "=")
_LOOPS = ("for", "while", "repeat")
_RESULT = "{double, i64}"
_MAX_FUNCTIONS = 50


class LoopState(NamedTuple):
    """A loop around a statement, and where its counters are."""

    call: Call
    words: int
    vector: int | None  # that it steps through, if not a range


# What is left to run: statements, and the loops around them, innermost first.
Resumption = tuple[Value | LoopState, ...]


def _variable_of(target: Value) -> list[str]:
    """The variable that `x`, `x[i]` or `x$a[i]` is part of."""
    while isinstance(target, Call) and target.args:
        target = target.args[0]
    return [getattr(target, "name", str(target))]


def assigned_names(expr: Value) -> Iterator[str]:
    if isinstance(expr, Call):
        if expr.head in (*_ASSIGNMENTS, "for") and expr.args:
            yield from _variable_of(expr.args[0])
        for arg in expr.args:
            yield from assigned_names(arg)


class Statements(Expressions):
    """What loop bodies and function bodies share. `rest` is what follows a statement."""

    def __init__(self, shared: Layout, path: Path, env: Environment) -> None:
        super().__init__(shared, path, env)
        self.loops: list[tuple[str, str]] = []  # the labels for `next` and `break`
        self.depth = "0"
        self.branches = 0  # the `if`s around the statement
        self.assigned: frozenset[str] = frozenset()

    @contextmanager
    def atomic(self, expr: Any, rest: Resumption) -> Iterator[None]:
        """Around the code that may give up on a statement, before it has had any effect."""
        yield

    @contextmanager
    def branch(self, test: str) -> Iterator[None]:
        self.branches += 1
        with self.when(test):
            yield
        self.branches -= 1

    def counters(self) -> tuple[int, list[str]]:
        return -1, [self.local("i64") for _ in range(LOOP_WORDS)]

    def assign_scalar(self, name: str, x: Scalar) -> None:
        number, tag = self.cells(name)
        self.store("double", x.number, number)
        self.store("i64", x.tag, tag)

    def own_vector(self, name: str) -> int | None:
        """The scratch vector that holds a variable, if it is one that is given whole vectors."""
        raise NotImplementedError

    def note_vector(self, name: str) -> None:
        raise NotImplementedError

    def note_change(self, target: Value, vector: int) -> None:
        """Allow a write to a vector, or refuse it."""
        raise NotImplementedError

    def assign_variable(self, target: Symbol, x: Operand) -> None:
        if (vector := self.own_vector(target.name)) is not None:
            self.fill(vector, self.as_items(x))
            self.note_change(target, vector)
        elif isinstance(x, Items):
            self.note_vector(target.name)
            raise VectorAssignedError
        else:
            self.assign_scalar(target.name, x)

    def assign(self, target: Any, value: Any) -> None:
        if type(target) is not Symbol:
            return self.replace(target, value)
        targets = [target]
        while syntax_of(value) in _ASSIGNMENTS and type(value.args[0]) is Symbol:
            targets.append(value.args[0])
            value = value.args[1]
        x = self.operand(value)
        if isinstance(x, Items):
            x = self.copied(x)
        for each in targets:
            self.assign_variable(each, x)

    def copied(self, x: Items) -> Items:
        """A copy, so that all checks have passed and all reads are done before anything changes."""
        return self.stored(x._replace(is_stored=False))

    def replace(self, target: Any, value: Value) -> None:
        op = syntax_of(target)
        if op not in ("[", "[[") or target.names or Symbol(f"{op}<-").shadowed:
            raise UnsupportedError
        x, vector, subscripts = self.operand(value), self.vector(target.args[0]), target.args[1:]
        length, room = self.field(vector, layout.LENGTH), self.field(vector, layout.ROOM)
        self.require(self.value(f"icmp sle i64 {length}, {room}"))  # none, unless it may be written
        if op == "[" and len(subscripts) == 2 and MISSING in subscripts:
            self.write_items(vector, *self.line_of(vector, subscripts), x)
        elif op == "[" and len(subscripts) == 1 and isinstance(x, Items):
            index = self.each(
                lambda i: self.integer(self.position(i, length)), self.items(subscripts[0])
            )
            places = self.copied(self.as_items(index))
            self.require(self.value(f"icmp eq i64 {self.field(vector, layout.ROWS)}, 0"))
            self.write_items(vector, places.size, lambda at: self.whole(places.at(at).number), x)
        else:
            # One place past the end may be filled, while the vector has room for it.
            longer = self.value(f"add i64 {length}, 1")
            extent = self.value(f"call i64 @llvm.smin.i64(i64 {longer}, i64 {room})")
            position = self.offset(vector, subscripts, extent)
            self.write_item(vector, position, self.as_scalar(x), target.args[0] is not RESULTS)
            size = self.select(
                self.value(f"icmp eq i64 {position}, {length}"), "i64", longer, length
            )
            self.store("i64", size, self.word(vector + layout.LENGTH))
        self.note_change(target.args[0], vector)

    def write_items(self, vector: int, count: str, where: Callable[[str], str], x: Operand) -> None:
        if isinstance(x, Items):
            self.require(self.value(f"icmp eq i64 {x.size}, {count}"))
            x = self.copied(x)
        with self.positions(count) as position:
            self.write_item(vector, where(position), self.as_items(x).at(position), coerces=True)

    def statement(self, expr: Any, rest: Resumption) -> None:
        """Code for a statement, or if there can be none, code that gives up there."""
        size, loops, give_up = len(self.lines), self.loops[:], self.give_up
        try:
            self.supported_statement(expr, rest)
        except UnsupportedError:
            if not self.branches:
                raise  # giving up in every round would gain nothing
            del self.lines[size:]
            self.loops, self.give_up = loops, give_up
            with self.atomic(expr, rest):
                self.jump(self.give_up)

    def supported_statement(self, expr: Any, rest: Resumption) -> None:
        head = syntax_of(expr)
        if head == "{":
            for place, part in enumerate(expr.args, start=1):
                self.statement(part, (*expr.args[place:], *rest))
        elif head == "if":
            with self.atomic(expr, rest):
                truth = self.truth(self.scalar(expr.args[0]))
            for test, branch in zip((truth, self.negated(truth)), expr.args[1:], strict=False):
                with self.branch(test):
                    self.statement(branch, rest)
        elif head in _LOOPS:
            self.loop(expr, rest)
        elif head in ("next", "break") and self.loops:
            self.jump(self.loops[-1][head == "break"])
        else:
            with self.atomic(expr, rest):
                if head in _ASSIGNMENTS:
                    self.assign(*expr.args)
                else:
                    self.stored(self.items(expr))

    def sequence_vector(self, expr: Value) -> int:
        """What a `for` steps through, which must not change under it."""
        if type(expr) is Symbol and expr.name not in self.assigned:
            return self.vector(expr)
        self.fill(vector := self.shared.scratch(), self.items(expr))
        return vector

    def loop(self, call: Call, rest: Resumption) -> None:
        words, cells = self.counters()
        vector = None
        if call.head == "for":
            with self.atomic(call, rest):
                if (numbers := self.integer_range(call.args[1])) is None:
                    vector = self.sequence_vector(call.args[1])
                start, step, count = numbers or ("0", "1", self.field(vector or 0, layout.LENGTH))
                self.require(self.value(f"icmp sgt i64 {count}, 0"))
            for cell, initial in zip(cells, ("0", count, start, step), strict=True):
                self.store("i64", initial, cell)
        self.rounds(LoopState(call, words, vector), cells, rest)

    def rounds(self, state: LoopState, cells: list[str], rest: Resumption) -> None:
        call, vector, top, end = state.call, state.vector, self.label(), self.label()
        self.start(top)
        with self.atomic(state, rest):
            self.check_interrupt()
            if call.head == "while":
                self.require(self.truth(self.scalar(call.args[0])), end)
            elif call.head == "for":
                position, count, start, step = (self.load("i64", cell) for cell in cells)
                self.require(self.value(f"icmp slt i64 {position}, {count}"), end)
                item = (
                    self.range_item(start, step, position)
                    if vector is None
                    else self.read_item(vector, position)
                )
                self.assign_variable(call.args[0], item)
                self.store("i64", self.value(f"add i64 {position}, 1"), cells[POSITION])
        self.loops.append((top, end))
        self.statement(call.args[-1], (state, *rest))
        self.loops.pop()
        self.jump(top)
        self.start(end)

    def argument(self, formal: str, expr: Value, vectors: dict[str, int]) -> Scalar:
        """A scalar; or no scalar, and the vector's words entered in `vectors`."""
        if (type(expr) is Symbol or syntax_of(expr) == "$") and self.is_vector(expr):
            vectors[formal] = self.vector(expr)
            return Scalar(ZERO, UNSET)
        reducing, self.reducing = self.reducing, 0
        try:
            x = self.operand(expr)
        finally:
            self.reducing = reducing
        if isinstance(x, Scalar):
            return x
        vectors[formal] = self.shared.scratch()
        self.fill(vectors[formal], x)
        return Scalar(ZERO, UNSET)

    def closure_call(self, call: Call, function: Closure) -> Scalar:
        given = function.formals | matched(function, call)
        defaults = [expr for name, expr in given.items() if expr is function.formals.get(name)]
        if (
            given.keys() != function.formals.keys()
            or "..." in given
            or any(type(expr) not in TAGS for expr in defaults)
        ):
            raise UnsupportedError
        vectors: dict[str, int] = {}
        with self.shared.without_draws():
            args = [self.argument(name, expr, vectors) for name, expr in given.items()]
        path = self.path if function.env is self.env else (*self.path, Symbol(str(call.head)))
        name = compile_closure(
            self.shared, () if function.env is self.shared.env else path, function, vectors
        )
        self.shared.draws |= name in self.shared.drawing
        operands = "".join(f", double {x.number}, i64 {x.tag}" for x in args)
        result = self.value(f"call {_RESULT} {name}(ptr %words, i64 {self.depth}{operands})")
        x = Scalar(*(self.value(f"extractvalue {_RESULT} {result}, {part}") for part in (0, 1)))
        self.require(self.value(f"icmp ne i64 {x.tag}, {UNSET}"))
        return x


class FunctionBody(Statements):
    """A closure changes only its own variables, so a call that gives up can be run again."""

    def __init__(
        self, shared: Layout, path: Path, function: Closure, vectors: dict[str, int]
    ) -> None:
        super().__init__(shared, path, function.env)
        self.definition = function.definition
        self.assigned = frozenset(assigned_names(self.definition.body))
        if not self.assigned.isdisjoint(vectors):
            raise UnsupportedError
        self.local_vectors = dict(vectors)
        for name in sorted({*function.formals, *self.assigned}):
            self.locals[name] = self.local("double", ZERO), self.local("i64", UNSET)
            if (self.definition, name) in shared.vector_variables and name not in vectors:
                if name in function.formals:
                    raise UnsupportedError
                self.local_vectors[name] = shared.scratch()
                self.store("i64", UNSET, self.word(self.local_vectors[name] + layout.ITEM_TAG))
        for place, formal in enumerate(function.formals):
            self.assign_scalar(formal, Scalar(f"%number{place}", f"%tag{place}"))
        self.depth = self.value("add i64 %depth, 1")
        self.require(
            self.value(f"icmp slt i64 %depth, {self.load('i64', self.word(layout.DEPTH_LIMIT))}")
        )
        self.check_interrupt()

    def own_vector(self, name: str) -> int | None:
        return self.local_vectors.get(name)

    def note_vector(self, name: str) -> None:
        self.shared.vector_variables.add((self.definition, name))

    def note_change(self, target: Value, vector: int) -> None:
        if type(target) is not Symbol or target.name not in self.local_vectors:
            raise UnsupportedError

    def supported_statement(self, expr: Any, rest: Resumption) -> None:
        if syntax_of(expr) == "return":
            self.tail(expr)
        else:
            super().supported_statement(expr, rest)

    def tail(self, expr: Any) -> None:
        head = syntax_of(expr)
        if head in ("{", "return") and (len(expr.args) == 1 or (expr.args and head == "{")):
            for part in expr.args[:-1]:
                self.statement(part, ())
            self.tail(expr.args[-1])
        elif head == "if":
            truth = self.truth(self.scalar(expr.args[0]))
            for test, branch in zip((truth, self.negated(truth)), expr.args[1:], strict=False):
                with self.branch(test):
                    self.statement(Call(Symbol("return"), (branch,)), ())
            self.jump(self.give_up)
        elif head in _LOOPS:
            self.loop(expr, ())
            self.jump(self.give_up)
        else:
            x = self.branch_value(expr)
            partial = self.value(f"insertvalue {_RESULT} undef, double {x.number}, 0")
            self.leave(
                f"ret {_RESULT} {self.value(f'insertvalue {_RESULT} {partial}, i64 {x.tag}, 1')}"
            )


def compile_closure(shared: Layout, path: Path, function: Closure, vectors: dict[str, int]) -> str:
    """Add a closure to the program, once for each choice of vectors as arguments; give its name."""
    key = (path, function.definition, *vectors.items())
    shared.is_recursive |= function.definition in shared.unfinished
    if key in shared.definitions:
        return shared.definitions[key]
    if len(shared.definitions) >= _MAX_FUNCTIONS:
        raise UnsupportedError
    body = FunctionBody(shared, path, function, vectors)
    name = shared.definitions[key] = f"@closure{len(shared.definitions)}"
    shared.unfinished.append(function.definition)
    drew, shared.draws = shared.draws, False
    ending = f"br label %give_up\ngive_up:\nret {_RESULT} zeroinitializer"
    operands = "".join(f", double %number{n}, i64 %tag{n}" for n in range(len(function.formals)))
    header = f"define internal {_RESULT} {name}(ptr noalias %words, i64 %depth{operands})"
    try:
        body.tail(function.definition.body)
    except UnsupportedError:
        shared.assembly.append(Emitter().text(header, ending))  # others may already call it
        raise
    finally:
        shared.unfinished.pop()
        if shared.draws:
            shared.drawing.add(name)
        shared.draws |= drew
    shared.assembly.append(body.text(header, ending))
    return name


def call_assembly(shared: Layout, function: Closure) -> tuple[str, int]:
    """The entry for one call of a closure, and the words that hold its arguments and result."""
    name = compile_closure(shared, (), function, {})
    entry = Operations(shared)
    start = shared.words(2 * len(function.formals) + 2)
    kinds = ("double", "i64") * len(function.formals)
    operands = "".join(
        f", {kind} {entry.load(kind, entry.word(start + n))}" for n, kind in enumerate(kinds)
    )
    result = entry.value(f"call {_RESULT} {name}(ptr %words, i64 0{operands})")
    entry.store(_RESULT, result, entry.word(start))
    return entry.text("define i64 @entry(ptr noalias %words)", f"ret i64 {FINISHED}"), start
