"""Assignment to a part of a variable: `names(x$a)[2] <- value`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.interpreter.access import peek, shared
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.conditions import signalled
from rlite.interpreter.dispatch import apply, choose_method, strict_entry
from rlite.interpreter.indexing import (
    element_position,
    frame_cell,
    is_standard_frame,
)
from rlite.interpreter.setters import FITS, SETTERS, set_element
from rlite.interpreter.sites import find_function, lookup_function, supplied_arguments
from rlite.runtime.attributes import dispatch_classes, is_object
from rlite.runtime.build import boxed
from rlite.runtime.code import DOTS, Call, Symbol
from rlite.runtime.environment import UNBOUND, Environment, Owned, Promise
from rlite.runtime.errors import RError
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.subassign import assign_dollar, assign_subset, assign_subset2
from rlite.runtime.values import ArgNames, RList, Value, Vector

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

_TEMPORARY = Symbol("*tmp*")


class Step(NamedTuple):
    """One call in the target. `op` is set for a subscript that compiled code evaluates."""

    call: Call
    op: str | None
    rest: Call  # its arguments after the first
    setter: Value  # the replacement function's name, if there can be one
    labels: ArgNames  # of that function's arguments


def _setter_name(head: Value) -> Value:
    if isinstance(head, Call) and head.head in ("::", ":::"):
        return Call(head.function, (head.args[0], _setter_name(head.args[1])))
    return Symbol(f"{head.name}<-") if isinstance(head, Symbol) else None


def _step(call: Call) -> Step:
    op = call.head
    if op == "$":
        is_direct = len(call.args) == 2 and isinstance(call.args[1], (Symbol, str))
    else:
        is_direct = op in ("[", "[[") and call.names is None and DOTS not in call.args
    is_direct = is_direct and not Symbol(f"{op}<-").shadowed and not Symbol(str(op)).shadowed
    rest = Call(None, call.args[1:], call.names and call.names[1:])
    labels = (None, *(rest.names or (None,) * len(rest.args)), "value")
    return Step(call, op if is_direct else None, rest, _setter_name(call.function), labels)


def _setter_entry(r: Machine, env: Environment, step: Step, x: Value) -> Any:
    """The quick way into a builtin such as `names<-`, if the other arguments are plain strings."""
    name = step.setter
    function = name.builtin or lookup_function(env, name) if isinstance(name, Symbol) else None
    if type(function) is not Builtin or not function.body or {*map(type, step.rest.args)} - {str}:
        return None
    if is_object(x) and choose_method(r, function.name, dispatch_classes(x), env):
        return None
    return strict_entry(function, step.labels or (), step.labels)[0]


def _own(target: Any) -> Owned:
    """A box for a vector that may be changed in place: the one given, or that of a copy."""
    if type(target) is Owned and not target.pins:
        return target
    x = boxed(shared(target))
    return Owned(x.like(x.data.copy(), x.attrs))


def replace_child(target: Any, place: int, child: Any) -> Owned:
    box = _own(target)
    if type(child) is Owned:
        box.value.data[place], box.children[place] = child.value, child
    else:
        box.value.data[place] = child
        box.children.pop(place, None)
    return box


def _get(target: Any, place: int) -> Any:
    if type(target) is not Owned:
        return target.data[place]
    child = None if target.pins else target.children.get(place)
    return child or target.value.data[place]


def own_variable(env: Environment, name: str) -> Owned:
    box = env.vars[name] = _own(peek(env, name))
    return box


def own_child(box: Owned, place: int) -> Owned:
    child = _own(_get(box, place))
    replace_child(box, place, child)
    return child


def _bind(scope: Environment, name: str, value: Any) -> None:
    scope.set(name, value if scope.locks is None else shared(value))


class Replacement:
    """The steps from a variable to the part that is assigned, innermost first.

    Along the way a value may be in its `Owned` box, and a result in a box is a new owner.
    """

    def __init__(self, call: Call) -> None:
        self.call = call
        self.is_super = call.head == "<<-"
        self.steps: list[Step] = []
        target = call.args[0]
        while isinstance(target, Call):
            if not target.args:
                raise RError("invalid (NULL) left side of assignment", call)
            self.steps.insert(0, _step(target))
            target = target.args[0]
        if not isinstance(target, (Symbol, str)):
            raise RError("target of assignment expands to non-language object", call)
        self.name = target if isinstance(target, str) else target.name
        Symbol(self.name).shadow()

    def run(self, r: Machine, r_call: Call, env: Environment, value: Value, keys: Any) -> None:
        """`keys` holds the evaluated subscripts of each step that has an `op`."""
        name = self.name
        try:
            scope: Any = env
            if self.is_super:
                scope = env.parent and env.parent.where(name)
                if scope is None:
                    UNBOUND.read(env, name)
            target = peek(scope, name)
            if name not in scope.vars or scope.locks is not None:
                target = shared(target)
            result = self._assign(r, env, target, 0, keys, value)
            if result is not target or scope.vars.get(name) is not target:
                _bind(scope, name, result)
        except Exception as failure:
            raise signalled(r, failure, r_call) from None

    def _assign(
        self, r: Machine, env: Environment, target: Any, level: int, keys: Any, value: Value
    ) -> Any:
        op, args = self.steps[level].op, keys[level]
        if level == len(self.steps) - 1:
            return self._set(r, env, target, level, args, value)
        x = target.value if type(target) is Owned else target
        if op in ("$", "[[") and len(args) == 1:
            is_plain = not is_object(x) or not self._has_method(r, env, op, x)
            key = args[0]
            if is_plain and isinstance(x, Environment) and type(key) is str and key in x.vars:
                child = peek(x, key) if x.locks is None else x.get(key)
                _bind(x, key, self._assign(r, env, child, level + 1, keys, value))
                return x
            if type(x) is RList and (place := element_position(x, key)) >= 0:
                if is_plain:
                    child = self._assign(r, env, _get(target, place), level + 1, keys, value)
                    if child is not None:
                        return replace_child(target, place, child)
                    return self._set(r, env, target, level, args, None)
                if is_frame(x) and is_standard_frame(r, env, f"{op}<-", x):
                    return self._assign_column(r, env, target, place, level, keys, value)
        x = shared(target)
        child = self._assign(r, env, self._call(r, env, level, args, x), level + 1, keys, value)
        return self._set(r, env, x, level, args, shared(child))

    def _assign_column(
        self,
        r: Machine,
        env: Environment,
        target: Any,
        place: int,
        level: int,
        keys: Any,
        value: Value,
    ) -> Any:
        """A column changes in place only within its length, as a longer one may be refused."""
        column, rows = (
            _get(target, place),
            row_count(target.value if type(target) is Owned else target),
        )
        if level == len(self.steps) - 2 and self.steps[-1].op in ("[", "[[") and len(keys[-1]) == 1:
            i = keys[-1][0]
            if type(i) in (int, float) and i <= rows and set_element(column, i, value):
                return target
        child = self._assign(r, env, shared(column), level + 1, keys, value)
        if type(child) is Owned and not child.value.attrs and len(child.value) == rows:
            return replace_child(target, place, child)
        return self._set(r, env, target, level, keys[level], shared(child))

    @staticmethod
    def _has_method(r: Machine, env: Environment, op: str, x: Value) -> bool:
        classes = dispatch_classes(x)
        return bool(choose_method(r, op, classes, env) or choose_method(r, f"{op}<-", classes, env))

    def _set(
        self, r: Machine, env: Environment, target: Any, level: int, args: Any, value: Value
    ) -> Any:
        op = self.steps[level].op
        box = target if type(target) is Owned else None
        x = target if box is None else box.value
        if op is None:
            return self._call(r, env, level, args, shared(target), value)
        if is_object(x) and choose_method(r, f"{op}<-", dispatch_classes(x), env):
            if len(args) == 2 and (place := frame_cell(r, env, f"{op}<-", x, *args)) >= 0:
                column = _get(target, place)
                if set_element(column, args[0], value):
                    return target
                if type(value) in (float, int, bool, str):
                    return replace_child(
                        target, place, Owned(assign_subset(shared(column), args[:1], value))
                    )
            return self._call(r, env, level, args, shared(target), value)
        if type(x) is RList and op != "[" and len(args) == 1 and value is not None:
            if (place := element_position(x, args[0])) >= 0:
                return replace_child(target, place, value)
        elif (type(x), type(value)) in FITS and (setter := SETTERS.get((op, len(args)))):
            box = _own(target)
            if setter(box, *args, value):
                return box
            x = box.value
        if op == "$":
            result = assign_dollar(x, args[0], value, box)
        else:
            result = (assign_subset if op == "[" else assign_subset2)(x, args, value, box)
        if box is not None and result is x:
            return box
        return Owned(result) if isinstance(result, Vector) else result

    def _call(
        self,
        r: Machine,
        env: Environment,
        level: int,
        keys: Sequence[Value],
        x: Value,
        *value: Value,
    ) -> Any:
        """Call a step's function on `x`, or with a `value` its replacement function."""
        step = self.steps[level]
        if value and step.op is None and (entry := _setter_entry(r, env, step, x)) is not None:
            return entry(r, self.call, env, None, (x, *step.rest.args, *value))
        args, names = supplied_arguments(step.rest, env) if step.op is None else (keys, None)
        args = [Promise.of(x, _TEMPORARY), *args]
        head, shown, labels = (
            step.call.function,
            keys if step.op == "$" else step.rest.args,
            step.call.names,
        )
        if value:
            head = step.setter or self._refuse()
            args.append(Promise.of(value[0], value[0]))
            names = (None, *(names or (None,) * (len(args) - 2)), "value")
            shown, labels = (*shown, value[0]), step.labels
        elif names is not None:
            names = (None, *names)
        call = Call(head, (_TEMPORARY, *shown), labels)
        if isinstance(head, Symbol):
            function = head.builtin or find_function(env, head, self.call)
        else:
            function = r.eval(head, env)
        return apply(r, call, env, function, args, names)

    def _refuse(self) -> Value:
        raise RError("invalid function in complex assignment", self.call)


def assign_outer(r: Machine, env: Environment, name: str, value: Value) -> None:
    """`name <<- value`."""
    scope = env.parent
    while scope is not None and name not in scope.vars:
        scope = scope.parent
    (scope or r.global_env).set(name, value)
