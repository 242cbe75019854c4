"""What compiled code calls for an operator or a subscript when its own guard does not hold."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rlite.interpreter.conditions import signalled
from rlite.interpreter.dispatch import (
    call_builtin,
    call_method,
    choose_method,
    choose_operator_method,
)
from rlite.runtime import arithmetic
from rlite.runtime.attributes import dispatch_classes, inherits, is_object, label_strings
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_condition, as_vector
from rlite.runtime.environment import INDIRECT, UNBOUND, Environment, Owned, Promise, is_missing
from rlite.runtime.errors import RError
from rlite.runtime.frames import is_frame
from rlite.runtime.subscripts import line_position, partial_position
from rlite.runtime.subset import dollar, subset, subset2
from rlite.runtime.values import (
    MISSING,
    NA,
    SCALAR_KINDS,
    Atomic,
    Call,
    Character,
    Double,
    Integer,
    IntegerRange,
    Logical,
    RList,
    S4Object,
    Symbol,
    Value,
    Vector,
    label_position,
)

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

KERNELS: dict[str, Any] = (
    dict.fromkeys(arithmetic.ARITHMETIC, arithmetic.arithmetic)
    | dict.fromkeys(arithmetic.COMPARISON, arithmetic.compare)
    | dict.fromkeys(("&", "|"), arithmetic.logic)
)
_PLAIN_VECTORS = frozenset((Double, Integer, Logical, Character))
_VECTORS = _PLAIN_VECTORS | {RList}
_NUMBERS = frozenset((int, float))
_CHUNK = 4096
_LONG = 16384


def binary(r: Machine, r_call: Call, env: Environment, op: str, x: Any, y: Any) -> Any:
    try:
        left, right = getattr(x, "attrs", None), getattr(y, "attrs", None)
        has_class = (left and "class" in left) or (right and "class" in right)
        if has_class and (chosen := choose_operator_method(r, op, (x, y), env)):
            return call_method(r, r_call, chosen, (x, y), None)
        return KERNELS[op](op, x, y)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def overwriting(r: Machine, call: Call, env: Environment, op: str, x: Any, y: Any) -> Any:
    """`binary` where an operand is in a box, which marks it as spare. So may the result be."""
    left, right, spare = shared(x), shared(y), x if type(x) is Owned else y
    if arithmetic.arithmetic_into(spare.value, op, left, right):
        return spare
    return spared(binary(r, call, env, op, left, right), left, right)


def spared(result: Any, x: Any, y: Any) -> Any:
    """A result that only goes on to more arithmetic: in a box, if overwriting it would pay."""
    is_long = type(result) is Double and len(result.data) > _LONG and not result.attrs
    return Owned(result) if is_long and not is_object(x) and not is_object(y) else result


def unary(r: Machine, r_call: Call, env: Environment, op: str, x: Any) -> Any:
    try:
        if is_object(x) and (chosen := choose_operator_method(r, op, (x,), env)):
            return call_method(r, r_call, chosen, (x,), None)
        return arithmetic.unary(op, x)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def colon(r: Machine, r_call: Call, x: Value, y: Value) -> Any:
    try:
        if isinstance(x, Integer) and inherits(x, "factor") and inherits(y, "factor"):
            return r.call("interaction", x, y, sep=":", lex_order=True)
        return arithmetic.colon(x, y)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def condition(r: Machine, r_call: Call, x: Value) -> bool:
    if type(x) is int or (type(x) is float and x == x):
        return x != 0
    try:
        return as_condition(x)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def truth(r: Machine, r_call: Call, x: Value, op: str, side: str) -> Value:
    try:
        return arithmetic.scalar_logic(x, op, side)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def loop_sequence(call: Call, value: Any) -> range | Vector:
    """What `for` steps through."""
    if type(value) is IntegerRange and type(value.pending) is range:
        return value.pending
    x = Character(label_strings(value)) if inherits(value, "factor") else boxed(value)
    if x is None or isinstance(x, Call):
        return as_vector(x)
    if not isinstance(x, Vector):
        raise RError("invalid for() loop sequence", call)
    return x


def loop_items(x: range | Vector, start: int = 0, stop: int | None = None) -> Iterable[Value]:
    if isinstance(x, range):
        return x[start:stop]
    if not start and stop in (None, len(x)) and len(x) <= _CHUNK:
        return x.elements()
    starts = range(start, stop := len(x) if stop is None else stop, _CHUNK)
    chunks = (x.like(x.data[at : min(at + _CHUNK, stop)]).elements() for at in starts)
    return itertools.chain.from_iterable(chunks)


def peek(env: Environment, name: str) -> Any:
    """A variable's value, or its `Owned` box, for a reader that will not keep it."""
    scope: Any = env
    while scope is not None:
        if name in scope.vars:
            value = scope.vars[name]
            if type(value) in INDIRECT and type(value) is not Owned:
                return value.read(scope, name)
            return value
        scope = scope.parent
    return UNBOUND.read(env, name)


def missing_or_value(env: Environment, name: str) -> Any:
    """A variable as a subscript, where a missing argument counts as an empty one."""
    return MISSING if is_missing(env.vars.get(name)) else env.lookup(name)


def settled(env: Environment, name: str) -> Any:
    """A function's variable. An argument's value takes the place of its promise."""
    bound = env.vars.get(name, UNBOUND)
    value = bound.read(env, name)
    if type(bound) is Promise and env.vars.get(name) is bound and env.locks is None:
        env.vars[name] = value
    return value


def borrowed(x: Any) -> Any:
    """A peeked value for a builtin that keeps nothing, unless a method could be called on it."""
    if type(x) is not Owned:
        return x
    return x.share() if is_object(x.value) and x.value.classes != ("data.frame",) else x.value


def length_of(r: Machine, call: Call, env: Environment, target: Any) -> Any:
    x = target.value if type(target) is Owned else target
    if type(x) in _VECTORS and (x.attrs is None or "class" not in x.attrs):
        return len(x.data)
    if type(x) in SCALAR_KINDS:
        return int(x is not None)
    return call_builtin(r, call, env, r.package_function("length"), (borrowed(target),), None)


def shared(x: Any) -> Any:
    return x.share() if type(x) is Owned else x


def index(r: Machine, r_call: Call, env: Environment, op: str, target: Any, args: Any) -> Any:
    """`target[args]` or `target[[args]]`; the target may be an `Owned` box."""
    x = target.value if type(target) is Owned else target
    try:
        if r_call.names is not None or is_object(x):
            function = r.package_function(op)
            return call_builtin(r, r_call, env, function, (shared(target), *args), r_call.names)
        if op == "[":
            return subset(x if isinstance(x, Atomic) else shared(target), args)
        if type(target) is Owned:
            for child in target.children.values():
                child.pins += 1
            target.children.clear()
        return subset2(x, args)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def index_one(r: Machine, call: Call, env: Environment, op: str, target: Any, i: Any) -> Any:
    x = target.value if type(target) is Owned else target
    kind = type(x)
    if kind is Double and x.attrs is None and type(i) in _NUMBERS and 1 <= i <= len(x.data):
        return x.data.item(int(i) - 1)
    if kind in _VECTORS and (x.attrs is None or "class" not in x.attrs):
        place = element_position(x, i)
        if place < 0:
            if op == "[" and kind is not RList:
                return _subset(r, call, x, (i,))
        elif kind is RList:
            if op == "[[":
                return shared(_child(target, place)) if x is not target else x.data[place]
        elif op == "[[" or x.attrs is None:
            return x.element(place)
        elif len(x.attrs) == 1 and type(names := x.attrs.get("names")) is Character:
            part = slice(place, place + 1)
            return kind(x.data[part].copy(), {"names": Character(names.data[part].copy())})
    elif kind is Environment and op == "[[" and type(i) is str and x.attrs is None:
        value = x.vars.get(i)
        return x.get(i) if type(value) in INDIRECT else value
    return index(r, call, env, op, target, (i,))


def _subset(r: Machine, r_call: Call, x: Atomic, args: tuple[Any, ...]) -> Any:
    try:
        return subset(x, args)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def element_position(x: Vector, i: Any) -> int:
    """Where the element is that one number or name selects; -1 for any other subscript."""
    if type(i) in _NUMBERS:
        return int(i) - 1 if 1 <= i <= len(x.data) else -1
    return x.position(i) if type(i) is str and i else -1


def cell_offset(x: Any, i: Any, j: Any) -> int:
    """Where `x[i, j]` is, for single numbers or names within a matrix of no class; else -1."""
    dim = x.dim
    if dim is None or len(dim) != 2 or "class" in x.attrs:
        return -1
    if type(i) in _NUMBERS and type(j) in _NUMBERS:
        is_within = 1 <= i <= dim[0] and 1 <= j <= dim[1]
        return int(i) - 1 + (int(j) - 1) * dim[0] if is_within else -1
    row, column = line_position(x, 0, dim[0], i), line_position(x, 1, dim[1], j)
    return -1 if row < 0 or column < 0 else row + column * dim[0]


def frame_cell(r: Machine, env: Environment, op: str, x: Any, i: Any, j: Any) -> int:
    """The column of `x[i, j]`, if that is a cell of a plain column of a data frame; else -1."""
    if type(i) not in (int, float) or not is_frame(x) or not is_standard_frame(r, env, op, x):
        return -1
    place = (
        x.position(j)
        if type(j) is str
        else int(j) - 1
        if type(j) in (int, float) and j >= 1
        else -1
    )
    if not 0 <= place < len(x.data):
        return -1
    column = x.data[place]
    is_plain = isinstance(column, Atomic) and not column.attrs
    return place if is_plain and 1 <= i <= len(column) else -1


def is_standard_frame(r: Machine, env: Environment, op: str, x: Value) -> bool:
    """Whether the method of `op` for `x` is rlite's own one for data frames."""
    chosen = choose_method(r, op, dispatch_classes(x), env)
    return chosen is not None and getattr(chosen[0], "name", "") == f"{op}.data.frame"


def index_two(
    r: Machine, call: Call, env: Environment, op: str, target: Any, i: Any, j: Any
) -> Any:
    x = target.value if type(target) is Owned else target
    if type(x) in _PLAIN_VECTORS:
        dimnames = x.attrs and x.attrs.get("dimnames")
        is_nameless = not dimnames or op == "[[" or None not in dimnames.data
        if is_nameless and i is not MISSING and (offset := cell_offset(x, i, j)) >= 0:
            return x.element(offset)
        if op == "[" and not is_object(x):
            return _subset(r, call, x, (i, j))
    elif type(x) is RList and (place := frame_cell(r, env, op, x, i, j)) >= 0:
        return x.data[place].element(int(i) - 1)
    return index(r, call, env, op, target, (i, j))


def _child(target: Any, place: int) -> Any:
    """An element of a list, in its own box if it has one."""
    if type(target) is Owned:
        return target.children.get(place) or target.value.data[place]
    return target.data[place]


def member(r: Machine, r_call: Call, env: Environment, target: Any, name: str) -> Any:
    """`target$name`; both the target and the result may be `Owned` boxes."""
    x = target.value if type(target) is Owned else target
    if type(x) is RList and (attrs := x.attrs) and "class" not in attrs:
        if (place := label_position(attrs.get("names"), name)) >= 0:
            return x.data[place] if x is target else _child(target, place)
    elif (
        type(x) is Environment
        and x.attrs is None
        and type(value := x.vars.get(name)) not in INDIRECT
    ):
        return value
    try:
        if is_object(x) and (chosen := choose_method(r, "$", dispatch_classes(x), env)):
            return call_method(
                r,
                Call(r_call.function, (r_call.args[0], name)),
                chosen,
                (shared(target), name),
                None,
            )
        if isinstance(x, RList):
            if (place := x.position(name)) < 0:
                place = partial_position(x.names, name)
            return None if place < 0 else _child(target, place)
        if isinstance(x, Environment) and type(box := x.vars.get(name)) is Owned:
            return box
        return dollar(x, name)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def slot(r: Machine, call: Call, env: Environment, x: Any, name: str) -> Any:
    """`x@name`."""
    value = x.attrs.get(name) if type(x) is S4Object and x.attrs else None
    if value is None or isinstance(value, Symbol):  # a name stands for NULL in a slot
        return call_builtin(
            r, call, env, r.package_function("@"), (Promise.of(x, call.args[0]), name), None
        )
    return value


def named_branch(call: Call, wanted: str | None) -> int:
    """Which argument of a `switch` call a string chooses; 0 for none."""
    count = len(call.args)
    names = (call.names or (None,) * count)[1:]
    key = wanted if wanted in names else None
    place = names.index(key) + 1 if key in names else 0
    while 0 < place < count and call.args[place] is MISSING:
        place += 1
    return place if place < count else 0


def switch_branch(r: Machine, r_call: Call, selector: Value) -> int:
    """Which argument of a `switch` call to evaluate; 0 for none."""
    x = boxed(selector)
    if not isinstance(x, Atomic) or len(x) != 1:
        raise RError("EXPR must be a length 1 vector", r_call)
    count = len(r_call.args)
    if not isinstance(x, Character):
        if inherits(x, "factor"):
            r.warn(
                'EXPR is a "factor", treated as integer.\n'
                " Consider using 'switch(as.character(*), ...)' instead."
            )
        number = x.data.item(0)
        return (
            int(number)
            if selector is not NA and isinstance(number, (int, float)) and 1 <= number < count
            else 0
        )
    if (r_call.names or (None,) * count)[1:].count(None) > 1:
        raise RError("duplicate 'switch' defaults", r_call)
    return named_branch(r_call, x.data[0] or "NA")
