"""Machine code for statements: the body of a hot loop, and the functions that it calls."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rlite.interpreter.compiler import inline_form
from rlite.interpreter.native import draws, layout
from rlite.interpreter.native.emitter import UNSET, Emitter, Scalar, UnsupportedError
from rlite.interpreter.native.expressions import TAGS, Expressions, matched
from rlite.interpreter.native.layout import Layout, Path, Place
from rlite.interpreter.native.operations import ZERO
from rlite.runtime.environment import Environment
from rlite.runtime.values import Call, Closure, Symbol, Value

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
    is_range: bool


# What is left to run: statements, and the loops around them, innermost first.
Resumption = tuple[Value | LoopState, ...]


def _head(expr: Value) -> str | None:
    return expr.head if isinstance(expr, Call) and inline_form(expr) else None


def assigned_names(expr: Value) -> Iterator[str]:
    if isinstance(expr, Call):
        if expr.head in (*_ASSIGNMENTS, "for") and expr.args:
            target = expr.args[0]
            while isinstance(target, Call) and target.args:
                target = target.args[0]
            yield getattr(target, "name", str(target))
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

    def assign(self, target: Any, value: Any) -> None:
        if type(target) is not Symbol:
            raise UnsupportedError
        targets = [target]
        while _head(value) in _ASSIGNMENTS and type(value.args[0]) is Symbol:
            targets.append(value.args[0])
            value = value.args[1]
        x = self.expression(value)
        for each in targets:
            self.assign_scalar(each.name, x)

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
        head = _head(expr)
        if head == "{":
            for place, part in enumerate(expr.args, start=1):
                self.statement(part, (*expr.args[place:], *rest))
        elif head == "if":
            with self.atomic(expr, rest):
                truth = self.truth(self.expression(expr.args[0]))
            for test, branch in zip((truth, self.negated(truth)), expr.args[1:], strict=False):
                with self.branch(test):
                    self.statement(branch, rest)
        elif head in _LOOPS:
            self.loop(expr, rest)
        elif head in ("next", "break") and self.loops:
            self.jump(self.loops[-1][head == "break"])
        else:
            with self.atomic(expr, rest):
                self.assign(*expr.args) if head in _ASSIGNMENTS else self.expression(expr)

    def loop(self, call: Call, rest: Resumption) -> None:
        words, cells = self.counters()
        vector = None
        if call.head == "for":
            with self.atomic(call, rest):
                start, step, count, vector = self.sequence(call.args[1])
                self.require(self.value(f"icmp sgt i64 {count}, 0"))
            # The vector must not change under the loop.
            if vector is not None and self.place(call.args[1]).name in self.assigned:
                raise UnsupportedError
            for cell, initial in zip(cells, ("0", count, start, step), strict=True):
                self.store("i64", initial, cell)
        self.rounds(LoopState(call, words, vector is None), cells, vector, rest)

    def rounds(
        self, state: LoopState, cells: list[str], vector: int | None, rest: Resumption
    ) -> None:
        call, top, end = state.call, self.label(), self.label()
        self.start(top)
        with self.atomic(state, rest):
            self.check_interrupt()
            if call.head == "while":
                self.require(self.truth(self.expression(call.args[0])), end)
            elif call.head == "for":
                position, count, start, step = (self.load("i64", cell) for cell in cells)
                self.require(self.value(f"icmp slt i64 {position}, {count}"), end)
                self.assign_scalar(call.args[0].name, self.item_of(start, step, vector, position))
                self.store("i64", self.value(f"add i64 {position}, 1"), cells[POSITION])
        self.loops.append((top, end))
        self.statement(call.args[-1], (state, *rest))
        self.loops.pop()
        self.jump(top)
        self.start(end)

    def closure_call(self, call: Call, function: Closure) -> Scalar:
        given = function.formals | matched(function, call)
        defaults = [expr for name, expr in given.items() if expr is function.formals.get(name)]
        if "..." in given or any(type(expr) not in TAGS for expr in defaults):
            raise UnsupportedError
        vectors = {name: self.place(expr) for name, expr in given.items() if self.is_vector(expr)}
        # Evaluating arguments early could reorder random draws, but nothing else.
        drew, self.shared.draws = self.shared.draws, False
        try:
            args = [
                Scalar(ZERO, UNSET) if name in vectors else self.expression(expr)
                for name, expr in given.items()
            ]
            if self.shared.draws:
                raise UnsupportedError
        finally:
            self.shared.draws |= drew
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
    """A closure changes only its own scalars, so a call that gives up can simply be run again."""

    def supported_statement(self, expr: Any, rest: Resumption) -> None:
        if _head(expr) == "return":
            self.tail(expr)
        else:
            super().supported_statement(expr, rest)

    def tail(self, expr: Any) -> None:
        head = _head(expr)
        if head in ("{", "return") and (len(expr.args) == 1 or (expr.args and head == "{")):
            for part in expr.args[:-1]:
                self.statement(part, ())
            self.tail(expr.args[-1])
        elif head == "if":
            truth = self.truth(self.expression(expr.args[0]))
            for test, branch in zip((truth, self.negated(truth)), expr.args[1:], strict=False):
                with self.branch(test):
                    self.statement(Call(Symbol("return"), (branch,)), ())
            self.jump(self.give_up)
        elif head in _LOOPS:
            self.loop(expr, ())
            self.jump(self.give_up)
        else:
            x = self.expression(expr)
            partial = self.value(f"insertvalue {_RESULT} undef, double {x.number}, 0")
            self.leave(
                f"ret {_RESULT} {self.value(f'insertvalue {_RESULT} {partial}, i64 {x.tag}, 1')}"
            )


def compile_closure(
    shared: Layout, path: Path, function: Closure, vectors: dict[str, Place]
) -> str:
    """Add a closure to the program, once for each choice of vectors as arguments; give its name."""
    key = (path, function.definition, *vectors.items())
    if not vectors.keys().isdisjoint(assigned_names(function.definition.body)):
        raise UnsupportedError
    if key in shared.definitions:
        return shared.definitions[key]
    if len(shared.definitions) >= _MAX_FUNCTIONS:
        raise UnsupportedError
    name = shared.definitions[key] = f"@closure{len(shared.definitions)}"
    body = FunctionBody(shared, path, function.env)
    body.vector_arguments = vectors
    for variable in (*function.formals, *assigned_names(function.definition.body)):
        body.locals.setdefault(variable, (body.local("double", ZERO), body.local("i64", UNSET)))
    for place, formal in enumerate(function.formals):
        body.assign_scalar(formal, Scalar(f"%number{place}", f"%tag{place}"))
    body.depth = body.value("add i64 %depth, 1")
    limit = body.load("i64", body.word(layout.DEPTH_LIMIT))
    body.require(body.value(f"icmp slt i64 %depth, {limit}"))
    body.check_interrupt()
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
        if shared.draws:
            shared.drawing.add(name)
        shared.draws |= drew
    shared.assembly.append(body.text(header, ending))
    return name


class LoopBody(Statements):
    """The outermost loop, whose variables are the evaluator's own."""

    def __init__(self, shared: Layout, call: Call, is_range: bool) -> None:
        super().__init__(shared, (), shared.env)
        self.assigned = frozenset(assigned_names(call))
        self.resumptions: list[Resumption] = []
        self.words, cells = self.counters()
        vector = None if is_range else shared.vector(Place((), SEQUENCE.name))
        self.rounds(LoopState(call, self.words, is_range), cells, vector, ())

    def assembly(self) -> str:
        exits = [f"give_up{n}:\nret i64 {n}" for n in range(1, len(self.resumptions) + 1)]
        ending = "\n".join([f"ret i64 {FINISHED}", *exits])
        return self.text("define i64 @entry(ptr noalias %words)", ending)

    @contextmanager
    def atomic(self, expr: Any, rest: Resumption) -> Iterator[None]:
        self.resumptions.append((expr, *rest))
        self.give_up = f"give_up{len(self.resumptions)}"
        cursor = self.load("ptr", self.word(layout.CURSOR_ADDRESS))
        mark = self.value(f"getelementptr ptr, ptr {cursor}, i64 {draws.MARK}")
        self.store("ptr", self.load("ptr", cursor), mark)
        yield

    def counters(self) -> tuple[int, list[str]]:
        words = self.shared.words(LOOP_WORDS)
        return words, [self.word(words + part) for part in range(LOOP_WORDS)]

    def assign_scalar(self, name: str, x: Scalar) -> None:
        super().assign_scalar(name, x)
        place = Place((), name)
        self.shared.written.add(place)
        self.shared.assigned.add(place)
        self.store("i64", "1", self.word(self.shared.scalar(place) + layout.CHANGED))

    def assign(self, target: Any, value: Value) -> None:
        if _head(target) not in ("[", "[[") or target.names or Symbol(f"{target.head}<-").shadowed:
            return super().assign(target, value)
        if target.head == "[" and len(target.args) == 2 and self.listed(target.args[1]):
            return self.permute(target, value)
        x, place = self.expression(value), self.place(target.args[0])
        vector = self.vector(target.args[0])
        # One place past the end may be filled, while the vector has room for it.
        length, room = self.field(vector, layout.LENGTH), self.field(vector, layout.ROOM)
        longer = self.value(f"add i64 {length}, 1")
        extent = self.value(f"call i64 @llvm.smin.i64(i64 {longer}, i64 {room})")
        position = self.offset(vector, target.args[1:], extent)
        self.write_item(vector, position, x, coerces=place.name != RESULTS.name)
        self.shared.written.add(place)
        is_added = self.value(f"icmp eq i64 {position}, {length}")
        self.store(
            "i64", self.select(is_added, "i64", longer, length), self.word(vector + layout.LENGTH)
        )

    def permute(self, target: Call, value: Any) -> None:
        """`x[c(i, j)] <- x[c(j, i)]`."""
        place, vector = self.place(target.args[0]), self.vector(target.args[0])
        is_own = _head(value) == "[" and len(value.args) == 2 and self.place(value.args[0]) == place
        sources, targets = self.listed(value.args[1]) if is_own else [], self.listed(target.args[1])
        if len(sources) != len(targets):
            raise UnsupportedError
        room = self.field(vector, layout.ROOM)  # none, unless the vector may be written
        length = self.value(
            f"call i64 @llvm.smin.i64(i64 {self.field(vector, layout.LENGTH)}, i64 {room})"
        )
        items = [self.read_item(vector, self.offset(vector, (i,), length)) for i in sources]
        positions = [self.offset(vector, (i,), length) for i in targets]
        for position, item in zip(positions, items, strict=True):
            self.write_item(vector, position, item, coerces=True)
        self.shared.written.add(place)


def call_assembly(shared: Layout, function: Closure) -> tuple[str, int]:
    """The entry for one call of a closure, and the words that hold its arguments and result."""
    name = compile_closure(shared, (), function, {})
    entry = Statements(shared, (), shared.env)
    start = shared.words(2 * len(function.formals) + 2)
    kinds = ("double", "i64") * len(function.formals)
    operands = "".join(
        f", {kind} {entry.load(kind, entry.word(start + n))}" for n, kind in enumerate(kinds)
    )
    result = entry.value(f"call {_RESULT} {name}(ptr %words, i64 0{operands})")
    entry.store(_RESULT, result, entry.word(start))
    return entry.text("define i64 @entry(ptr noalias %words)", f"ret i64 {FINISHED}"), start
