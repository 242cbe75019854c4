"""The annotations of a builtin's parameters, and the conversion that each asks for."""

from __future__ import annotations

import types
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, Union, get_args, get_origin

from rlite.interpreter.matching import match_choice
from rlite.runtime import coerce
from rlite.runtime.attributes import is_object, label_strings
from rlite.runtime.build import boxed
from rlite.runtime.code import Call, Function, Missing, Symbol
from rlite.runtime.environment import Dots, Environment, Promise
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.frames import is_frame
from rlite.runtime.values import (
    NA_LOGICAL,
    Array,
    Atomic,
    Character,
    RList,
    RObject,
    Value,
    Vector,
    length,
)

Converter = Callable[[Any, str], Any]  # takes the value and the name of the formal


def invalid(name: str) -> RError:
    return RError(f"invalid '{name}' argument")


def _first(x: Value, name: str) -> Atomic:
    vector = boxed(x)
    if isinstance(vector, RList) and len(vector) == 1:
        vector = boxed(vector.data[0])
    if not isinstance(vector, Atomic) or not len(vector):
        raise invalid(name)
    return vector.like(vector.data[:1])


def to_bool(x: Value, name: str) -> bool:
    if x is True or x is False:
        return x
    if (truth := coerce.as_logicals(_first(x, name))[0]) == NA_LOGICAL:
        raise invalid(name)
    return bool(truth)


def to_float(x: Value, name: str) -> float:
    """The first element, which may be NA."""
    if type(x) is float or type(x) is int:
        return float(x)
    if length(x) > 1:
        current().warn(f"only the first element of '{name}' is used")
    return float(coerce.as_doubles(_first(x, name))[0])


def to_int(x: Value, name: str) -> int:
    """The first element, truncated; NA and infinities are refused."""
    if type(x) is int:
        return x
    if not abs(number := to_float(x, name)) < 2**63:
        raise invalid(name)
    return int(number)


def to_str(x: Value, name: str) -> str:
    if type(x) is str:
        return x
    vector = boxed(x)
    if not isinstance(vector, Character) or not len(vector) or vector.data[0] is None:
        raise invalid(name)
    return vector.data[0]


def to_strings(x: Value, name: str = "x") -> Array:
    """`as.character(x)`, with dispatch."""
    if is_object(x):
        x = current().call("as.character", x)
    return label_strings(x)


def _to_vector(x: Value, name: str) -> Vector:
    return coerce.as_vector(x)


def _to_atomic(x: Value, name: str) -> Atomic:
    vector = coerce.as_vector(x) if x is None else boxed(x)
    if not isinstance(vector, Atomic):
        raise RError(f"'{name}' must be atomic")
    return vector


def _to_list(x: Value, name: str) -> RList:
    if x is None:
        return RList([])
    if not isinstance(x, RList):
        raise RError(f"'{name}' must be a list")
    return x


def _to_frame(x: Value, name: str) -> Value:
    return x if is_frame(x) else current().call("as.data.frame", x)


def _to_environment(x: Value, name: str) -> Environment:
    if not isinstance(x, Environment):
        raise invalid(name)
    return x


def _to_call(x: Value, name: str) -> Call:
    if not isinstance(x, Call):
        raise invalid(name)
    return x


def to_function(x: Value, env: Environment, written: Value = None) -> Function:
    """`match.fun`: a function, or the one that a name means in `env`.

    A variable such as `mean <- 3` is passed over, if that is how the argument was `written`.
    """
    if isinstance(x, Function):
        return x
    if not isinstance(x, (str, Symbol)) and not (isinstance(x, Character) and len(x) == 1):
        if type(written) is not Symbol:
            text = current().deparse(x if written is None else written)[:60]
            raise RError(f"'{text}' is not a function, character or symbol")
        x = written
    name = x if type(x) is str else coerce.as_strings(x)[0] or "NA"
    try:
        return current().find_function(name, env)
    except RError:
        raise RError(f"object '{name}' of mode 'function' was not found") from None


class Between(NamedTuple):
    """Bounds on a number: `Annotated[int, Between(1, 9)]`."""

    low: float
    high: float = float("inf")

    def __call__(self, x: Any, name: str) -> Any:
        if not self.low <= x <= self.high:
            raise invalid(name)
        return x


Doubles: TypeAlias = Annotated[Array, lambda x, name: coerce.as_doubles(x)]
Integers: TypeAlias = Annotated[Array, lambda x, name: coerce.as_integers(x)]
Logicals: TypeAlias = Annotated[Array, lambda x, name: coerce.as_logicals(x)]
Strings: TypeAlias = Annotated[Array, to_strings]
DataFrame: TypeAlias = Annotated[RList, "as given", _to_frame]
Count: TypeAlias = Annotated[int, Between(0)]
Choice: TypeAlias = Annotated[str, "choice"]  # one of the strings in the formal's default
Quoted: TypeAlias = Annotated[Any, "quoted"]  # the expression, not evaluated
Lazy: TypeAlias = Annotated[Promise, "lazy"]  # `.expr`, `.text`, `.env` and `.force()`
LazyDots: TypeAlias = Annotated[Dots, "lazy"]  # each of them a `Promise`
Subscripts: TypeAlias = Annotated[Dots, "subscripts"]  # values, with MISSING for an empty one
Caller: TypeAlias = Annotated[Environment, "caller"]  # where the call stands
ThisCall: TypeAlias = Annotated[Call, "call"]  # `sys.call()`
MatchedCall: TypeAlias = Annotated[Call, "matched call"]  # `match.call()`

_CONVERTERS: dict[Any, Converter] = {
    bool: to_bool,
    int: to_int,
    float: to_float,
    str: to_str,
    Vector: _to_vector,
    Atomic: _to_atomic,
    RList: _to_list,
    Environment: _to_environment,
    Call: _to_call,
}


class Parameter(NamedTuple):
    """What an annotation asks for."""

    base: Any
    marks: tuple[str, ...]
    converters: tuple[Converter, ...]
    takes_null: bool
    takes_missing: bool

    @property
    def is_lazy(self) -> bool:
        return "lazy" in self.marks or "quoted" in self.marks


def choice_converter(choices: tuple[str, ...]) -> Converter:
    def convert(x: Value, name: str) -> str:
        if type(x) is str and x in choices:
            return x
        if x is None or (length(x) > 1 and tuple(coerce.as_strings(x)) == choices):
            return choices[0]
        if not isinstance(boxed(x), Character):
            raise RError("'arg' must be NULL or a character vector")
        if length(x) != 1:
            raise RError("'arg' must be of length 1")
        return match_choice(to_str(x, name), choices)

    return convert


def read_annotation(annotation: Any) -> Parameter:
    is_union = get_origin(annotation) in (Union, types.UnionType)
    members = list(get_args(annotation)) if is_union else [annotation]
    takes_null, takes_missing = type(None) in members, Missing in members
    members = [member for member in members if member not in (type(None), Missing)]
    if RObject in members or members in ([], [Any]):
        return Parameter(Any, (), (), False, takes_missing)
    if len(members) > 1:
        raise TypeError(f"no conversion to {annotation}; take a Value")
    base, *extras = get_args(members[0]) if get_origin(members[0]) is Annotated else members
    marks = tuple(extra for extra in extras if isinstance(extra, str))
    converters = [extra for extra in extras if callable(extra)]
    if get_origin(base) is Literal:
        converters.insert(0, choice_converter(get_args(base)))
    elif base in _CONVERTERS and not marks:
        converters.insert(0, _CONVERTERS[base])
    return Parameter(
        base, marks, tuple(converters), takes_null, takes_missing or "subscripts" in marks
    )
