"""Calls of builtins that have no rule, which a running program hands to the evaluator.

The program may give up later in the same statement, which is then run again. So an errand must
leave no trace: one that prints, signals or calls a closure makes it give up (`messenger.py`).
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.dispatch import call_builtin, strict_entry
from rlite.interpreter.native import layout
from rlite.interpreter.native.containers import Outcome, elements
from rlite.interpreter.native.conversion import has_extras, identity, vector_form
from rlite.interpreter.native.layout import Variable
from rlite.interpreter.native.operands import (
    DOUBLE,
    FRAME,
    LOGICAL,
    STORE_WORDS,
    UNTRACKED,
    Form,
    Items,
    Known,
    Scalar,
    Store,
    UnsupportedError,
    form_of,
)
from rlite.interpreter.samples import shortened
from rlite.runtime.code import Call, Symbol
from rlite.runtime.environment import Environment, Promise
from rlite.runtime.values import RList, Value, length

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine
    from rlite.interpreter.native.exchange import Exchange
    from rlite.interpreter.native.expressions import Expressions

_FUNCTIONS_PASSED = frozenset("sum mean median sd var min max prod length + - * /".split())


def is_possible(call: Call, function: Any) -> bool:
    sample = call.sample
    return sample is not None and sample.function is function and sample.is_repeatable()


def _labels(x: RList) -> tuple[list[str], tuple[str, ...]]:
    return [] if (names := x.names) is None else names.tolist(), x.classes


class Errand:
    """One call, with the stores for its arguments and for the parts of its result that are used."""

    def __init__(self, written: Call, call: Call) -> None:
        """`call` is the one that was `written`, with its dots spelt out."""
        self.written, self.call = written, call
        self.function, self.model, _, self.draws = written.sample
        self.constants: list[Value] = list(call.args)
        self.inputs: list[tuple[int, int, Form]] = []  # each argument's place, store and form
        self.outputs: dict[int | None, Variable] = {}  # by its place, if the result is a list
        self.wrapped: dict[int | None, Any] = {}  # the `identity` of each with more attributes
        is_strict = self.function.body or self.function.strict
        self.entry = strict_entry(self.function, call.args, call.names)[0] if is_strict else None

    def result(self, r: Machine, env: Environment, exchange: Exchange) -> Value:
        args, call = self.constants.copy(), self.call
        for place, start, form in self.inputs:
            args[place] = exchange.value(start, form)
        if self.entry is not None:
            return self.entry(r, call, env, None, args)
        shown = [expr if isinstance(expr, (Call, Symbol)) else None for expr in call.args]
        return call_builtin(
            r, call, env, self.function, [*map(Promise.of, args, shown)], call.names
        )

    def learn(self, **changes: Any) -> None:
        """Correct the sample, for the next program."""
        self.written.sample = self.written.sample._replace(**changes)

    def deliver(self, result: Any, exchange: Exchange) -> bool:
        """Say whether the result is like the sample."""
        is_list = type(self.model) is RList
        if is_list and (type(result) is not RList or _labels(result) != _labels(self.model)):
            return False
        for place, variable in self.outputs.items():
            x = result if place is None else result.data[place]
            if place in self.wrapped:
                if identity(x) != self.wrapped[place]:
                    return False
                x = elements(x)
            is_number = type(x) is float or variable.form.is_vector or _form(x)
            if not is_number or not exchange.put(variable, x):
                if place is None and _form(x) and length(x) != 1:
                    self.learn(value=shortened(x))
                return False
        return True


def _form(x: Value) -> Form | None:
    """Strings are left out, as the program has tables of those that it started with."""
    form = vector_form(x)
    if form is None or not LOGICAL <= form.tag <= DOUBLE or UNTRACKED in form.axes:
        return None
    return form


def _output(w: Expressions, errand: Errand, place: int | None) -> Any:
    if place not in errand.outputs:
        model = errand.model if place is None else errand.model.data[place]
        if has_extras(model) or (getattr(model, "classes", ()) == ("ts",) and not model.dim):
            errand.wrapped[place], model = identity(model), elements(model)
        if (form := _form(model)) is None:
            raise UnsupportedError
        if length(model) == 1 and len(form.axes) == 1:
            form = Form(False, form.axes)
        errand.outputs[place] = Variable(w.shared.words(STORE_WORDS), form, False, True, 0)
    x = w.narrowed(w.contents(w.store_of(errand.outputs[place])), LOGICAL, DOUBLE)
    x = w.copied(x) if isinstance(x, Items) else x
    if place not in errand.wrapped:
        return x
    if "class" in errand.wrapped[place][0]:
        return Known(Outcome({}, ("ts",), w.lent(w.as_items(x))))
    return x._replace(axes=(UNTRACKED,) * len(x.axes))  # so that it is used, but not kept


def _hand_over(w: Expressions, errand: Errand, values: dict[int, Any]) -> None:
    for place, x in values.items():
        if isinstance(x, Known):
            if type(x.value) is not Builtin or x.value.name not in _FUNCTIONS_PASSED:
                raise UnsupportedError
            errand.constants[place] = x.value
            continue
        if UNTRACKED in x.axes:
            raise UnsupportedError
        start = w.shared.words(STORE_WORDS)
        w.put(Store(w.word(start), form_of(x)), x)
        errand.inputs.append((place, start, form_of(x)))


def send(w: Expressions, written: Call, call: Call) -> Any:
    """Write the code for a call that `is_possible`."""
    errand, shared, values = Errand(written, call), w.shared, dict[int, Any]()
    for place, expr in enumerate(call.args):
        if isinstance(expr, (Call, Symbol, Promise, Scalar, Items, Known)):
            effects = shared.effects
            values[place] = w.lasting(w.value(expr))
            if errand.entry is None and shared.effects != effects and place:
                raise UnsupportedError  # the builtin may never evaluate it
    _hand_over(w, errand, values)
    if errand.draws:
        w.stream()
    shared.errands.append(errand)
    callback = w.load("ptr", w.word(layout.ERRANDS_ADDRESS))
    w.check("ne", w.emit(f"call i64 {callback}(i64 {len(shared.errands) - 1})"), "0")
    if type(errand.model) is not RList:
        return _output(w, errand, None)
    names, classes = _labels(errand.model)
    if classes[-1:] == FRAME or not all(names) or len(set(names)) < len(names):
        raise UnsupportedError
    parts = {name: partial(_output, w, errand, place) for place, name in enumerate(names)}
    return Known(Outcome(parts, classes))
