"""Machine code for expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from rlite.interpreter.native import calls, closures, complex_numbers, subscripts
from rlite.interpreter.native.assigning import Assigning
from rlite.interpreter.native.boxes import is_list
from rlite.interpreter.native.conversion import SCALAR_TAGS, Coding, identity, vector_form
from rlite.interpreter.native.emitter import FALSE, TRUE, literal
from rlite.interpreter.native.methods import operator_method
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    LIST,
    LOGICAL,
    NULL,
    TEXT,
    Form,
    Items,
    Known,
    Operand,
    Scalar,
    Store,
    Tag,
    UnsupportedError,
    call_of,
    form_of,
    put_together,
    taken_apart,
    unlabelled,
)
from rlite.interpreter.native.operations import ZERO
from rlite.interpreter.native.promises import Postponed
from rlite.interpreter.operators import KERNELS
from rlite.interpreter.sites import dot_number
from rlite.interpreter.strictness import ASSIGNMENTS, syntax_of
from rlite.runtime.arithmetic import COMPARISON
from rlite.runtime.code import DOTS, MISSING, Call, Symbol
from rlite.runtime.values import Atomic, Complex, RList, Value

NOTHING = Scalar(ZERO, NULL)


class Expressions(Assigning):
    """An operand may stand in place of an expression."""

    def value(self, expr: Any) -> Any:
        """Any value."""
        x = self.unchecked(expr)
        return x if isinstance(x, Known) else self.narrowed(x, NULL, LIST)

    def data(self, expr: Any, least: Tag = NULL, most: Tag = TEXT) -> Operand:
        """A vector or NULL."""
        if isinstance(x := unlabelled(self.unchecked(expr)), Known):
            raise UnsupportedError
        # In such a form NULL would pass for a matrix with no rows, or have names.
        return self.narrowed(x, max(least, LOGICAL) if form_of(x).is_shaped else least, most)

    def sequence(self, expr: Any, least: Tag = NULL) -> Operand:
        """The same, or a boxed list."""
        x = self.unchecked(expr)
        return self.data(x, least, LIST if is_list(x) else TEXT)

    def index(self, expr: Any) -> Operand:
        """A subscript."""
        return self.data(self.codes(self.unchecked(expr)), LOGICAL)

    def numbers(self, expr: Any) -> Operand:
        return self.data(expr, LOGICAL, DOUBLE)

    def items(self, expr: Any) -> Items:
        return self.as_items(self.numbers(expr))

    def scalar(self, expr: Any) -> Scalar:
        return self.as_scalar(self.numbers(expr))

    def condition(self, expr: Any) -> str:
        if (op := syntax_of(expr)) not in COMPARISON:
            return self.truth(self.scalar(expr))
        values = [self.unchecked(arg) for arg in expr.args]  # whose names do not matter
        values = [x if isinstance(x, Known) else self.as_scalar(self.value(x)) for x in values]
        return self.truth(self.scalar(call_of(op, *values)))

    def count_of(self, expr: Any) -> str:
        """A number of elements."""
        whole = self.exact(self.scalar(expr).number)
        self.check("sge", whole, "0")
        return whole

    def constant(self, x: Any) -> Any:
        if type(x) in SCALAR_TAGS:
            number = self.shared.text_code(x) if type(x) is str else x or 0
            return Scalar(literal(x if type(x) is float else number), SCALAR_TAGS[type(x)])
        if identity(x) is Complex:
            return complex_numbers.made(
                *map(self.constant, (x.data.real.item(), x.data.imag.item()))
            )
        if not isinstance(x, Atomic) or len(x) != 1 or x.attrs or not (form := vector_form(x)):
            raise UnsupportedError
        return Scalar(literal(Coding(self.shared.texts).numbers_of(x).item()), form.tag)

    def unchecked(self, expr: Any) -> Any:
        """A value that may be that of a variable which has none yet."""
        if isinstance(expr, (Scalar, Items, Known)):
            return expr
        try:
            return self._evaluated(expr)
        except UnsupportedError as error:
            error.within += (expr,)
            raise

    def _evaluated(self, expr: Any) -> Any:
        effects = self.shared.effects
        if type(expr) is Symbol and (number := dot_number(expr.name)):
            if not isinstance(dots := self.resolve("..."), Call) or number > len(dots.args):
                raise UnsupportedError
            return dots.args[number - 1]
        if type(expr) is Symbol and expr is not DOTS:
            x = self.read(binding := self.resolve(expr.name))
            if not isinstance(binding, Postponed):
                return x
        elif isinstance(expr, Call):
            x = self.form(op, expr) if (op := syntax_of(expr)) else calls.call(self, expr)
        else:
            return self.constant(expr)
        if self.shared.effects != effects:
            self.shared.effectful.append(expr)
        return x

    def merged(self, results: Sequence[tuple[str, Any]]) -> Any:
        """Go on from several labels, with the value that the code had on going to each."""
        if len(results) == 1:
            self.resume(results[0][0])
            return results[0][1]
        if not results:
            raise UnsupportedError
        shapes, rows = zip(*[taken_apart(x) for _, x in results], strict=True)
        if any(shape != shapes[0] for shape in shapes):
            raise UnsupportedError
        stores, end = [self._store_for(column) for column in zip(*rows, strict=True)], self.label()
        for (label, _), row in zip(results, rows, strict=True):
            self.resume(label)
            for store, x in zip(stores, row, strict=True):
                self.put(store, x)
            self.jump(end)
        self.resume(end)
        values = [self.contents(store) for store in stores]
        return put_together(shapes[0], map(self.lasting, values)) if shapes[0] else values[0]

    def _store_for(self, values: Sequence[Operand]) -> Store:
        bounds = Tag(min(x.tag.least for x in values), max(x.tag.most for x in values))
        form = reduce(Form.joined, map(form_of, values))
        return self.new_store(form._replace(tag=bounds), is_spare=True)

    def lasting(self, x: Any) -> Any:
        """A value for several uses, which later assignments do not change."""
        return self.lent(self.copied(x)) if isinstance(x, Items) else x

    def attempt(self, write: Callable[[], Any]) -> bool:
        """Write some code, or else nothing; say which."""
        scope, give_up = self.scope, self.give_up
        lines, results, loops = len(self.lines), len(scope.results), len(scope.loops)
        try:
            with self.shared.tentatively():
                write()
        except UnsupportedError:
            del self.lines[lines:], scope.results[results:], scope.loops[loops:]
            self.give_up = give_up
            return False
        return True

    def choice(self, *cases: tuple[str, Callable[[], Any]]) -> Any:
        """The value for the one test that holds. The code gives up at one that it cannot have."""
        results: list[tuple[str, Any]] = []

        def write(value: Callable[[], Any]) -> None:
            results.append((self.label(), value()))
            self.jump(results[-1][0])

        for test, value in cases:
            if test == TRUE:
                return value()
            if test != FALSE:
                with self.when(test):
                    if not self.attempt(partial(write, value)):
                        self.shared.gaps += 1
                        self.jump(self.give_up)
        return self.merged(results)

    def cases(self, call: Call) -> list[tuple[str, Any]]:
        """The branches of an `if` or a `switch`, each with the test for taking it."""
        if call.head == "if":
            truth = self.condition(call.args[0])
            return [(truth, call.args[1]), (self.negated(truth), (*call.args, NOTHING)[2])]
        (first, selector), *branches = call.items()
        by_name = any(name for name, _ in branches)
        default = branches.pop()[1] if by_name and not branches[-1][0] else NOTHING
        names = [name for name, _ in branches]
        if first or (by_name and (not all(names) or len(set(names)) < len(names))):
            raise UnsupportedError
        x = self.as_scalar(self.data(selector, TEXT) if by_name else self.numbers(selector))
        code, cases, taken, falling = self.whole(x.number), [], FALSE, FALSE
        for place, (name, expr) in enumerate(branches, start=1):
            is_chosen = self.holds("eq", code, str(self.shared.text_code(name) if name else place))
            falling = self.either(falling, is_chosen)
            if expr is not MISSING:
                cases.append((falling, expr))
                taken, falling = self.either(taken, falling), FALSE
            elif not by_name:
                raise UnsupportedError
        return [*cases, (self.negated(taken), default)]

    def _short_circuit(self, decisive: bool, left: Value, right: Value) -> Operand:
        first = self.condition(left)
        is_decided = first if decisive else self.negated(first)
        return self.choice(
            (is_decided, lambda: self.constant(decisive)),
            (self.negated(is_decided), lambda: self.logical(self.condition(right))),
        )

    def _equality(self, op: str, left: Any, right: Any) -> Operand:
        x, y = (self.data(arg, LOGICAL, FACTOR) for arg in (left, right))
        if x.tag.least >= TEXT.least and type(right) in (int, float) and right in range(1000):
            y = self.constant(str(int(right)))  # as in `group == 1`
        are_factors = self.both(*[self.is_within(each.tag, FACTOR) for each in (x, y)])
        if are_factors != FALSE:  # whose levels must be the same
            are_alike = self.holds("eq", self.code(x.tag), self.code(y.tag))
            self.require(self.either(self.negated(are_factors), are_alike))
        are_numbers = [self.is_within(each.tag, LOGICAL, DOUBLE) for each in (x, y)]
        self.require(
            self.select(are_numbers[0], "i1", are_numbers[1], self.negated(are_numbers[1]))
        )
        return self.each(partial(self.binary, op), x, y)

    def _in_order(self, op: str, x: Operand, y: Operand) -> Operand:
        if min(x.tag.most, y.tag.most) < TEXT.least:
            return self.each(partial(self.binary, op), self.numbers(x), self.numbers(y))
        self.common(x.tag, y.tag)
        return self.each(partial(self.binary, op), self.comparable(x), self.comparable(y))

    def form(self, op: str, call: Call) -> Any:
        args = call.args
        if op in ("(", "{") and args:
            for expr in args[:-1]:
                if isinstance(x := self.value(expr), Items):
                    self.checked(x)
            return self.value(args[-1])
        if op in ("if", "switch"):
            return self.choice(*((test, partial(self.value, x)) for test, x in self.cases(call)))
        if op in ("&&", "||"):
            return self._short_circuit(op == "||", *args)
        if op in ASSIGNMENTS and type(args[0]) is Symbol:
            return self.assign_within(args[0].name, self.value(args[1]))
        if op in ("[", "[[", "$"):
            return subscripts.subset(self, call)
        if op == ":":
            return self.steps(*self.colon(*args))
        if op == "function":
            formals = dict(args[0].items()) if isinstance(args[0], RList) else {}
            return Known(closures.Lambda(formals, args[1]), scope=self.scope)
        if op in ("==", "!="):
            return self._equality(op, *args)
        if op in KERNELS or op == "!":
            operation = self.unary if len(args) == 1 else self.binary
            values = [unlabelled(self.unchecked(arg)) for arg in args]
            if (method := operator_method(self, op, values)) is not None:
                return self.value(call_of(method, *values))
            if any(isinstance(x, Known) for x in values):
                return complex_numbers.arithmetic(self, op, values)
            if op in COMPARISON:
                return self._in_order(op, *[self.data(x, LOGICAL) for x in values])
            return self.each(partial(operation, op), *map(self.numbers, values))
        raise UnsupportedError

    def colon(self, left: Any, right: Any) -> tuple[str, str, str]:
        """The start, step and count of `left:right`."""
        low, high = self.scalar(left).number, self.scalar(right).number
        start = self.exact(low)
        span = self.math("fabs", self.real("fsub", self.require_size(high, 2**31 - 2), low))
        steps = self.whole(self.real("fadd", span, literal(1e-10)))
        step = self.select(self.test("oge", high, low), "i64", "1", "-1")
        return start, step, self.count_by("add", steps, "1")
