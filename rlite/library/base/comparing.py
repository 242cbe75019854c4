"""`all.equal`: equality up to round-off, with an account of the differences."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import Dots, Doubles, Evaluator, RError, Value, generic, method
from rlite.printing.cells import default_style, scalar_cell
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import (
    attr,
    class_of,
    dim_of,
    inherits,
    is_numeric,
    label_strings,
    mode_of,
    names_of,
)
from rlite.runtime.build import boxed, named_list, strings
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_complexes, as_doubles, as_strings, as_vector
from rlite.runtime.environment import Environment
from rlite.runtime.factors import is_factor
from rlite.runtime.values import (
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Expression,
    RList,
    RObject,
    length,
)

_CLOSE = 1e-8
_NUMBERS = (float, int)

generic(__name__, "all.equal(target, current, ...)")


def _verdict(messages: list[str]) -> Value:
    return strings(messages) if messages else True


def _differences(r: Evaluator, target: Value, current: Value, dots: Dots) -> list[str]:
    result = r.call("all.equal", target, current, dots)
    return list(as_strings(result)) if isinstance(boxed(result), Character) else []


def _data_class(x: Value) -> str:
    if type(x) in _NUMBERS:
        return "numeric"
    if isinstance(x, RObject) and x.classes:
        return x.classes[0]
    return mode_of(x) if dim_of(x) is None else class_of(x)[0]


def _class_difference(target: Value, current: Value) -> list[str]:
    ours, theirs = _data_class(target), _data_class(current)
    return [] if ours == theirs else [f"target is {ours}, current is {theirs}"]


def _other_attrs(x: Value) -> Value:
    attrs = {k: v for k, v in (getattr(x, "attrs", None) or {}).items() if k != "names"}
    if not attrs:
        return RList([]) if getattr(x, "attrs", None) else None
    return named_list(dict(sorted(attrs.items())))


def _name_differences(r: Evaluator, target: Value, current: Value) -> list[str]:
    ours, theirs = names_of(target), names_of(current)
    if ours is None and theirs is None:
        return []
    if ours is None or theirs is None:
        has, lacks = ("current", "target") if ours is None else ("target", "current")
        return [f"names for {has} but not for {lacks}"]
    texts = _differences(r, strings(ours), strings(theirs), Dots([]))
    if mode_of(target) == mode_of(current) and not _class_difference(target, current):
        texts = [text for text in texts if not text.startswith("Lengths")]  # said of the values
    return [f"Names: {text}" for text in texts]


def _attribute_differences(r: Evaluator, target: Value, current: Value, dots: Dots) -> list[str]:
    are_scalars = type(target) in _NUMBERS and type(current) in _NUMBERS
    if are_scalars or dots.get("check.attributes", True) is False:
        return []
    messages = []
    if mode_of(target) != mode_of(current):
        messages.append(f"Modes: {mode_of(target)}, {mode_of(current)}")
    by_element = isinstance(target, RList) and isinstance(boxed(current), Atomic)
    if length(target) != length(current) and _class_difference(target, current) and not by_element:
        messages.append(f"Lengths: {length(target)}, {length(current)}")
    if dots.get("check.names", True) is not False:
        messages += _name_differences(r, target, current)
    ours, theirs = _other_attrs(target), _other_attrs(current)
    if length(ours) or length(theirs):
        messages += [f"Attributes: < {text} >" for text in _differences(r, ours, theirs, dots)]
    return messages


def _missing_difference(target: Atomic, current: Atomic) -> list[str]:
    if not (target.has_na() or current.has_na()):
        return []
    ours, theirs = target.na_mask(), current.na_mask()
    if not np.count_nonzero(ours != theirs):
        return []
    return [f"'is.NA' value mismatch: {theirs.sum()} in current {ours.sum()} in target"]


def _mean_difference(
    target: Array, current: Array, tolerance: float, scale: Array | None, counts_equal: bool
) -> tuple[str, float]:
    """The kind of difference and its size."""
    differs = (target == target) & (target != current)
    if not (count := int(np.count_nonzero(differs))):
        return "", 0.0
    count = len(target) if counts_equal else count
    gaps = np.abs(target[differs] - current[differs])
    if scale is not None:
        kind = "absolute" if np.all(np.abs(scale - 1) < 1e-7) else "scaled"
        return kind, (gaps / np.resize(scale, len(target))[differs]).sum() / count
    size = np.abs(target[target == target if counts_equal else differs]).sum() / count
    if tolerance < size < np.inf:
        return "relative", gaps.sum() / count / size
    return "absolute", gaps.sum() / count


@method(
    "all.equal.numeric(target, current, tolerance = sqrt(.Machine$double.eps), scale = NULL,"
    " countEQ = FALSE, formatFUN, ..., giveErr = FALSE)"
)
def all_equal_numeric(
    r: Evaluator,
    target: Value,
    current: Value,
    tolerance: Value,
    scale: Doubles | None,
    counteq: bool,
    dots: Dots,
) -> Value:
    """TRUE if the mean relative difference is within the tolerance; otherwise a description."""
    if not is_numeric(tolerance):
        raise RError("'tolerance' should be numeric")
    passed = Dots([tolerance, *dots], ("tolerance", *(name for name, _ in dots.items())))
    messages = _attribute_differences(r, target, current, passed)
    checks_class = dots.get("check.class", True) is not False
    if (checks_class or not is_numeric(current)) and (kinds := _class_difference(target, current)):
        return _verdict(messages + kinds)
    is_complex = isinstance(target, Complex)
    if length(target) != length(current):
        sizes = f"lengths ({length(target)}, {length(current)}) differ"
        return _verdict([*messages, f"{'Complex' if is_complex else 'Numeric'}: {sizes}"])
    if missing := _missing_difference(boxed(target), boxed(current)):
        return _verdict(messages + missing)
    ours, theirs = map(as_complexes if is_complex else as_doubles, (target, current))
    limit = as_doubles(tolerance)[0]
    kind, size = _mean_difference(ours, theirs, limit, scale, counteq)
    if not size <= limit:
        shown = scalar_cell(float(size), default_style())
        messages.append(f"Mean {kind}{' Mod' * is_complex} difference: {shown}")
    return _verdict(messages)


def _compare_exactly(r: Evaluator, target: Atomic, current: Value, dots: Dots) -> Value:
    messages = _attribute_differences(r, target, current, dots)
    if kinds := _class_difference(target, current):
        return _verdict(messages + kinds)
    other: Atomic = boxed(current)
    is_text, count = isinstance(target, Character), min(len(target), len(other))
    if len(target) != len(other):
        how = (
            f"string compare on first {count}"
            if is_text
            else f"comparison on first {count} components"
        )
        messages.append(f"Lengths ({len(target)}, {len(other)}) differ ({how})")
    ours, theirs = (x.like(x.data[:count]) for x in (target, other))
    if missing := _missing_difference(ours, theirs):
        return _verdict(messages + missing)
    if wrong := int(np.count_nonzero(ours.data != theirs.data)):
        messages.append(
            f"{wrong} {'string' if is_text else 'element'} mismatch{'es' * (wrong > 1)}"
        )
    return _verdict(messages)


@method("all.equal.list(target, current, ..., use.names = TRUE)")
def all_equal_list(
    r: Evaluator, target: RList, current: Value, dots: Dots, use_names: bool
) -> Value:
    """Compare two lists, element by element."""
    messages = _attribute_differences(r, target, current, dots)
    if is_factor(current) or not isinstance(boxed(current), (RList, Atomic)):
        return _verdict([*messages, "current is not list-like"])
    others = as_vector(current).elements()
    if len(target) != len(others):
        count = min(len(target), len(others))
        messages.append(f"Length mismatch: comparison on first {count} components")
    their_names = names_of(current)
    for place, ((name, item), other) in enumerate(zip(target.items(), others, strict=False)):
        is_shared = use_names and name and their_names is not None and their_names[place] == name
        label = f"“{name}”" if is_shared else place + 1
        messages += [f"Component {label}: {text}" for text in _differences(r, item, other, dots)]
    return _verdict(messages)


@method("all.equal.factor(target, current, ...)")
def all_equal_factor(r: Evaluator, target: Value, current: Value, dots: Dots) -> Value:
    """Compare the levels and the labels of two factors."""
    if not inherits(current, "factor"):
        return "'current' is not a factor"
    ours, theirs = (Character(label_strings(x)) for x in (target, current))
    messages = _attribute_differences(r, target, current, dots)
    if len(ours) != len(theirs) and not _class_difference(target, current):
        messages.insert(0, f"Lengths: {len(ours)}, {len(theirs)}")
    count = max(len(ours), len(theirs)) if len(ours) and len(theirs) else 0
    gaps = [recycle(x.na_mask(), count) for x in (ours, theirs)]
    if wrong := np.count_nonzero(gaps[0] != gaps[1]):
        return _verdict([*messages, "1, NA mismatch" if wrong == 1 else f"{wrong} NA mismatches"])
    ours, theirs = (Character(x.data[~x.na_mask()]) for x in (ours, theirs))
    return _verdict(messages + _differences(r, ours, theirs, dots))


@method("all.equal.POSIXt(target, current, ..., tolerance = 0.001, check.tzone = TRUE)")
def all_equal_times(
    r: Evaluator, target: Value, current: Value, tolerance: float, check_tzone: bool
) -> Value:
    """Compare two times, to within a number of seconds."""
    if not inherits(current, "POSIXt"):
        return "'current' is not a POSIXt"
    ours, theirs = (r.call("as.numeric", x) for x in (target, current))
    verdict = all_equal_numeric(r, ours, theirs, tolerance, np.ones(1), False, Dots([]))
    one, other = (as_strings(attr(x, "tzone") or "")[0] for x in (target, current))
    if not check_tzone or one == other:
        return verdict
    note = f"'tzone' attributes are inconsistent ('{one}' and '{other}')"
    return note if verdict is True else r.call("c", note, verdict)


@method("all.equal.formula(target, current, ...)")
def all_equal_formula(r: Evaluator, target: Call, current: Value) -> Value:
    """Compare two formulas as they are written."""
    if length(target) != length(current):
        sides = ", ".join(str(length(x) == 3).upper() for x in (target, current))
        return f"target, current differ in having response: {sides}"
    return r.deparse(target) == r.deparse(current) or "formulas differ in contents"


def _contents(env: Environment) -> Any:
    return named_list({name: env.get(name) for name in sorted(env.names()) if name != ".self"})


def _are_close_numbers(target: Any, current: Any) -> bool:
    """Whether plain numbers are each well within the default tolerance."""
    if type(target) in (float, int) and type(current) in (float, int):
        return target == current or abs(target - current) < _CLOSE * abs(target)
    if type(target) is not Double or type(current) is not Double or target.attrs or current.attrs:
        return False
    if len(target) != len(current) or len(target) > 1000:
        return False
    gaps = np.abs(target.data - current.data)
    return np.count_nonzero(gaps < _CLOSE * np.abs(target.data)) == len(gaps)


@method("all.equal.default(target, current, ...)", aliases=("all.equal.character",))
def all_equal_default(r: Evaluator, target: Value, current: Value, dots: Dots) -> Value:
    """TRUE if two objects are equal up to round-off; otherwise a list of their differences."""
    if target is current or (not dots.values and _are_close_numbers(target, current)):
        return True
    if isinstance(target, (Call, Symbol, Function, Expression)):
        same = r.deparse(target) == r.deparse(current)
        return same or "target, current do not match when deparsed"
    if isinstance(target, Environment):
        if not isinstance(current, Environment):
            return "'current' is not an environment"
        return all_equal_list(r, _contents(target), _contents(current), dots, True)
    if isinstance(target, RList):
        return all_equal_list(r, target, current, dots, True)
    if is_numeric(target) or isinstance(target, Complex):
        return r.call("all.equal.numeric", target, current, dots)
    if isinstance(boxed(target), Atomic):
        return _compare_exactly(r, boxed(target), current, dots)
    if target is None:
        return _verdict(_class_difference(target, current))
    return _verdict(_attribute_differences(r, target, current, dots))
