"""Machine code for statements: the body of a hot loop, and the functions that it calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from rlite.interpreter.native import calls, complex_numbers, layout, subscripts
from rlite.interpreter.native.boxes import is_list
from rlite.interpreter.native.closure_variables import Fields
from rlite.interpreter.native.conversion import identity
from rlite.interpreter.native.emitter import FALSE, TRUE
from rlite.interpreter.native.expressions import NOTHING, Expressions
from rlite.interpreter.native.lists import stepper
from rlite.interpreter.native.operands import (
    FACTOR,
    FRAME,
    LOGICAL,
    NO_NAMES,
    TAG,
    Form,
    Items,
    Known,
    Scalar,
    Store,
    UnsupportedError,
    bare,
    call_of,
)
from rlite.interpreter.native.places import Place
from rlite.interpreter.native.recipes import assign_by_recipe
from rlite.interpreter.native.resumption import LOOP_WORDS, POSITION, Guard, LoopState, Resumption
from rlite.interpreter.native.scopes import field_name
from rlite.interpreter.strictness import ASSIGNMENTS, member_key, syntax_of
from rlite.runtime.code import DOTS, MISSING, Call, Symbol
from rlite.runtime.values import Complex, Value

_LOOPS = ("for", "while", "repeat")
_SIGNALS = ("stop", "warning", "message", "cat", "print")  # which are rare after a `return`
_PASSING_VISIBILITY, _JOINERS = (
    ("do.call", "identity", "force", "with", "local", "%>%", "NextMethod"),
    ("c", "cbind", "rbind"),
)
_STATEMENTS = (*_LOOPS, *ASSIGNMENTS, "<<-", "return", "break", "next")


def _has_statements(expr: Any) -> bool:
    head = syntax_of(expr)
    if head in ("if", "switch", "{"):
        return (head == "{" and len(expr.args) > 1) or any(map(_has_statements, expr.args))
    return head in _STATEMENTS


def _pushed_in(assignment: Call) -> Value:
    """An assignment of a block, a choice or an assignment, as statements that end in plain ones."""
    target, value = assignment.args
    head, args = value.head, value.args

    def to(expr: Value) -> Value:
        is_jump = syntax_of(expr) in ("return", "break", "next")
        return expr if is_jump or expr is MISSING else Call(assignment.function, (target, expr))

    if head == "{":
        return Call(value.function, (*args[:-1], to(args[-1])))
    if head == "if":
        return Call(value.function, (args[0], to(args[1]), to(args[2] if args[2:] else None)))
    if head == "switch" and value.names:
        default = (to(None),) * bool(value.names[-1])
        names = (*value.names, *(None,) * len(default))
        return Call(value.function, (args[0], *map(to, args[1:]), *default), names)
    if head in ASSIGNMENTS and type(args[0]) is Symbol:
        return Call(Symbol("{"), (value, to(args[0])))
    raise UnsupportedError


def _by_replacement(target: Call, value: Any) -> tuple[Value, Call]:
    """The two sides of the plain assignment that `f(x) <- value` stands for."""
    if type(target.function) is not Symbol or not target.args or _has_calls(target.args[0]):
        raise UnsupportedError
    names = (*(target.names or [None] * len(target.args)), "value")
    return target.args[0], call_of(f"{target.head}<-", *target.args, value, names=names)


def _has_calls(target: Any) -> bool:
    """Whether it would matter that a target is evaluated twice."""
    return _has_calls(target.args[0]) if member_key(target) else isinstance(target, Call)


class Statements(Expressions):
    """`rest` is what follows a statement, for the evaluator to go on with."""

    depth = "0"  # of the calls in progress
    next_frame = "%frames"

    def nested(self) -> Statements:
        """A writer for another function of the same program."""
        return Statements(self.shared, self.outermost)

    @contextmanager
    def atomic(self, expr: Any, rest: Resumption) -> Iterator[None]:
        """Around the code that may give up on a statement."""
        yield

    def loop_state(self, call: Call) -> tuple[LoopState, list[str], Store]:
        """The cells for a loop's counters, and a store for what it steps through."""
        cells = [self.cell("i64") for _ in range(LOOP_WORDS)]
        return LoopState(call, 0), cells, self.new_store(Form(True))

    def _lengthened(self, name: str, value: Any) -> bool:
        """Write `x <- c(x, ...)` without copying `x`, if that is what this is."""
        is_growth = isinstance(value, Call) and value.args[:1] == (Symbol(name),)
        if not is_growth or calls.builtin_name(self, value) not in ("c", "append") or value.names:
            return False
        x = self.sequence(value.args[0])
        if not isinstance(x, Items) or x.axes != NO_NAMES or x.store is None or DOTS in value.args:
            return False
        if x.store.is_spare or len(value.args) != 2:
            return False
        more = self.sequence(value.args[1])
        if more.axes != NO_NAMES:
            raise UnsupportedError
        if is_list(more) and not x.store.form.is_list:
            self.assign_name(name, self.value(call_of(Known("c"), x, more)))  # which widens it
            return True
        tag = self.common(x.tag, more.tag)
        self.append(x.store, self.copied(more) if isinstance(more, Items) else self.as_items(more))
        self.set_field(x.store, TAG, self.code(tag))
        if isinstance(place := self.resolve(name), Place):
            self.note_change(self.written(place))
        return True

    def assign(self, call: Call, is_wanted: bool = False) -> Any:
        """Gives an expression for the value, if that `is_wanted` or costs nothing."""
        target, expr = call.args
        is_outer = call.head == "<<-"
        if not is_outer and member_key(target) and (owner := self.fields_of(target.args[0])):
            return self._assign_field(owner, call)
        is_own = type(target) is Symbol and not is_outer
        if is_own and self.scope is self.outermost and target.name in self.shared.facts.held_back:
            assign_by_recipe(self, target.name, expr)
            return target
        if is_own and self._lengthened(target.name, expr):
            return target
        if isinstance(target, Call) and not syntax_of(target) and not is_outer:
            with self.shared.without_effects():  # the value would come before the arguments
                return self.assign(Call(call.function, _by_replacement(target, expr))) and call
        x = self.value(expr)
        x = self.lasting(x) if is_wanted and (is_outer or type(target) is not Symbol) else x
        if isinstance(target, Call):
            subscripts.replace(self, target, x, is_outer)
        elif type(target) is not Symbol:
            raise UnsupportedError
        elif is_outer:
            self.assign_outer(target.name, x)
        else:
            self.assign_name(target.name, self._like_variable(target.name, x))
            return target
        return call if isinstance(x, Known) or (isinstance(x, Items) and not is_wanted) else x

    def _like_variable(self, name: str, x: Any) -> Any:
        """A real number in the form of a complex one, if that is what the variable holds now."""
        if self.scope is not self.outermost or not isinstance(x, Scalar) or x.axes != NO_NAMES:
            return x
        is_complex = identity(self.shared.finder[Place(None, name)].value) is Complex
        return complex_numbers.from_real(self, x) if is_complex else x

    def _assign_field(self, owner: Fields, call: Call) -> Any:
        """`x$name <- value`, for a list of the closure's own."""
        key, x = member_key(call.args[0]), self.as_record(self.value(call.args[1]))
        x = x if isinstance(x, Known) else self.narrowed(x, LOGICAL, FACTOR)  # NULL would remove it
        if owner.scope is not self.scope or owner.shape.is_complex:
            raise UnsupportedError
        for op in ("$<-", "[[<-"):
            self.shared.require_unbound(op)
        self.require_set(owner)
        if owner.shape.classes == FRAME:
            self.require_no_method(f"{call.args[0].head}<-", FRAME, but_ours=True)
            first = self.scope.variables[field_name(owner.name, owner.shape.fields[0])]
            x = self.as_column(self.data(x, LOGICAL, FACTOR), first)
        if key not in (keys := owner.shape.fields):
            if keys != (owner.shape.names or ()) or not self.scope.renew(owner.name):
                raise UnsupportedError
            shape = owner.shape._replace(names=(*keys, key), fields=(*keys, key))
            self.scope.variables[owner.name] = owner._replace(shape=shape)
        self.bind(name := field_name(owner.name, key), x)
        return Symbol(name)

    def _branches(self, call: Call, rest: Resumption, write: Callable[[Any], None]) -> None:
        """An `if` or a `switch`. The code gives up in a branch that it cannot have."""
        with self.atomic(call, rest):
            cases = self.cases(call)
        for test, branch in cases:
            if test == FALSE:
                continue
            self.scope.branches += test != TRUE
            try:
                with self.when(test), self.block():
                    write(branch)
            finally:
                self.scope.branches -= test != TRUE

    def _or_give_up(self, write: Callable[[], None], expr: Any, rest: Resumption) -> None:
        is_rare = self.scope.results and getattr(expr, "head", None) in _SIGNALS
        if not self.scope.branches and not is_rare:
            write()  # giving up every time would gain nothing
        elif not self.attempt(write):
            self.shared.gaps += getattr(expr, "head", None) not in _SIGNALS
            with self.atomic(expr, rest):
                self.jump(self.give_up)

    def statement(self, expr: Any, rest: Resumption = ()) -> None:
        self._or_give_up(partial(self._statement, expr, rest), expr, rest)

    def _statement(self, expr: Any, rest: Resumption) -> None:
        scope = self.scope
        head = syntax_of(expr := expr if scope is self.outermost else calls.unguarded(self, expr))
        if head == "{":
            for place, part in enumerate(expr.args, start=1):
                self.statement(part, (*expr.args[place:], *rest))
        elif scope is self.outermost and len(block := self._guarded_block(expr)) > 1:
            guard = Guard(expr)
            for place, part in enumerate(block[:-1], start=1):
                self.statement(part, (*block[place:], guard, *rest))
            self.statement(guard.around(block[-1:]), rest)
        elif head in ("if", "switch"):
            self._branches(expr, rest, lambda branch: self.statement(branch, rest))
        elif head in _LOOPS:
            self.loop(expr, rest)
        elif head in ("next", "break") and scope.loops:
            self.jump(scope.loops[-1][head == "break"])
        elif head == "return" and scope is not self.outermost:
            self.tail(expr)
        elif head in (*ASSIGNMENTS, "<<-") and _has_statements(expr.args[1]):
            self.statement(_pushed_in(expr), rest)
        elif expr is not NOTHING:
            with self.atomic(expr, rest):
                if head in (*ASSIGNMENTS, "<<-"):
                    self.assign(expr)
                elif calls.is_call_of(self, expr, "rm") and not expr.names:
                    self.remove([getattr(arg, "name", arg) for arg in expr.args])
                elif isinstance(x := self.value(expr), Items):
                    self.checked(x)

    def _guarded_block(self, expr: Any) -> tuple[Value, ...]:
        """The statements in `x <- tryCatch({ ... })`, or in that without the assignment."""
        value = expr.args[1] if syntax_of(expr) in ASSIGNMENTS else expr
        inner = calls.unguarded(self, value)
        return inner.args if inner is not value and syntax_of(inner) == "{" else ()

    def tail(self, expr: Any) -> None:
        """A closure's last expression, whose values go to its scope's `results`."""
        self._or_give_up(partial(self._tail, expr), expr, ())

    def _tail(self, expr: Any) -> None:
        head = syntax_of(expr := calls.unguarded(self, expr))
        if head == "{" and expr.args:
            for part in expr.args[:-1]:
                self.statement(part)
            self.tail(expr.args[-1])
        elif head == "return" and len(expr.args) < 2:
            self.tail(expr.args[0] if expr.args else None)
        elif head in ("if", "switch"):
            self._branches(expr, (), self.tail)
        elif head in _LOOPS:
            self.loop(expr, ())
            if head != "repeat" or _has_break(expr.args[0]):
                self._give(NOTHING, is_visible=False)
        elif head in (*ASSIGNMENTS, "<<-"):
            if _has_statements(expr.args[1]):
                return self.tail(_pushed_in(expr))
            self._give(self.value(self.assign(expr, is_wanted=True)), is_visible=False)
        else:
            x = self.value(expr)
            name = "" if head or not isinstance(expr, Call) else calls.builtin_name(self, expr)
            is_joining = name == "do.call" and getattr(expr.args[0], "name", "") in _JOINERS
            if name in _PASSING_VISIBILITY and not is_joining:
                self.shared.is_visibility_known = False
            is_hidden = expr is NOTHING or name in ("invisible", "stopifnot", "set.seed", "assign")
            self._give(x, None if name is None else not is_hidden)

    def _give(self, x: Any, is_visible: bool | None) -> None:
        if is_visible is not None:
            self.store("i64", str(int(is_visible)), self.word(layout.VISIBLE))
        self.scope.results.append((label := self.label(), x))
        self.jump(label)

    def _integer_range(self, expr: Any) -> tuple[str, str, str] | None:
        """The start, step and count of `a:b`, `seq_len` or `seq_along`; None for anything else."""
        if syntax_of(expr) == "(":
            return self._integer_range(expr.args[0])
        if syntax_of(expr) == ":":
            return self.colon(*expr.args)
        is_call = isinstance(expr, Call) and not syntax_of(expr)
        if is_call and calls.builtin_name(self, expr) in ("seq_len", "seq_along"):
            return "1", "1", self.items(expr).size
        return None

    def loop(self, call: Call, rest: Resumption) -> None:
        state, cells, store = self.loop_state(call)
        sequence, is_of_lists = None, False
        if call.head == "for":
            with self.atomic(call, rest):
                if (numbers := self._integer_range(call.args[1])) is None:
                    x = self.value(call.args[1])
                    if not isinstance(x, Known) or self.scope is self.outermost:
                        x = self.as_items(self.sequence(x))
                        self.put(store, bare(x))
                        x = self.held(store, x.size, x.tag)
                    sequence, size = stepper(self, x)
                    numbers, is_of_lists = ("0", "1", size), isinstance(x, Known)
                if (is_empty := self.holds("eq", numbers[2], "0")) != FALSE:
                    with self.when(is_empty):
                        self._empty_loop(call.args[0], is_of_lists)
            for cell, initial in zip(cells, ("0", numbers[2], *numbers[:2]), strict=True):
                self.store("i64", initial, cell)
        state, scope = state if sequence else state._replace(sequence=None), self.scope
        with self.region_apart():
            if scope is not self.outermost and call in self.shared.facts.peeled:
                self._first_round(state, cells, sequence)
            elif scope is not self.outermost:
                scope.peelable[len(scope.blocks)] = call
            try:
                self.rounds(state, cells, sequence, rest)
            finally:
                scope.peelable.pop(len(scope.blocks), None)

    def _first_round(self, state: LoopState, cells: list[str], sequence: Any) -> None:
        """A round that is sure to run to its end, so that variables can start afresh in it."""
        self._open_round(state, cells, sequence, self.give_up)
        self.scope.loops.append((self.give_up, self.give_up))
        self.statement(state.call.args[-1])
        self.scope.loops.pop()

    def _empty_loop(self, variable: Any, is_of_lists: bool) -> None:
        if is_of_lists or not self.attempt(lambda: self.assign_name(variable.name, NOTHING)):
            self.jump(self.give_up)

    def _open_round(
        self, state: LoopState, cells: list[str], sequence: Any, end: str, is_limited: bool = False
    ) -> None:
        """Go to `end` if the loop is over; else step on."""
        call = state.call
        self.check_interrupt()
        position, count, start, step = (self.load("i64", cell) for cell in cells)
        following = self.count_by("add", position, "1")
        if call.head == "for" or is_limited:
            with self.when(self.holds("sge", position, count)):
                self.store("i64", following, cells[POSITION])
                self.jump(end)
        if call.head == "while":
            self.unless(self.condition(call.args[0]), end)
        elif call.head == "for":
            item = sequence or stepper(self, self.steps(start, step, count))[0]
            self.assign_name(call.args[0].name, item(position))
        self.store("i64", following, cells[POSITION])

    def rounds(
        self,
        state: LoopState,
        cells: list[str],
        sequence: Callable[[str], Any] | None,
        rest: Resumption,
    ) -> None:
        top, end = self.label(), self.label()
        self.start(top)
        with self.atomic(state, rest):
            # The outermost loop, of any kind, runs so many rounds at a time.
            self._open_round(state, cells, sequence, end, not rest and self.scope is self.outermost)
        self.scope.loops.append((top, end))
        with self.block():
            self.statement(state.call.args[-1], (state, *rest))
        self.scope.loops.pop()
        self.jump(top)
        self.resume(end)


def _has_break(expr: Any) -> bool:
    return isinstance(expr, Call) and (expr.head == "break" or any(map(_has_break, expr.args)))
