"""The commonest statistics of many small groups at once, without a call for each group."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from rlite.estimation.arrays import run_positions
from rlite.estimation.sorting import lexical_order
from rlite.estimation.threads import BLOCK, LONG, in_threads
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.dispatch import choose_method
from rlite.library.base.text_values import texts_or_na
from rlite.runtime.attributes import dispatch_classes
from rlite.runtime.build import SCALAR_CLASSES, from_array
from rlite.runtime.code import Call, Closure, Function, Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import Dots, force
from rlite.runtime.evaluator import current
from rlite.runtime.ordering import group_codes
from rlite.runtime.subset import take
from rlite.runtime.summation import HAS_EXTENDED
from rlite.runtime.values import (
    MAX_INTEGER,
    NA_REAL,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    Value,
    Vector,
    is_real_na,
)

LARGE = 512  # for groups larger than this on average, a call each costs little
_SHORT_RUN = 100  # longer ones on average are quicker to sort one by one
_LONGEST_RUNNING, _FEW_GROUPS = 200, 8
_GENERIC = ("mean", "median", "head", "tail")


class _Runs:
    """Numbers that lie group after group. No group is empty, and no number is NA."""

    def __init__(self, data: Array, sizes: Array) -> None:
        self.data, self.sizes = data, sizes
        self.starts = np.add.accumulate(sizes) - sizes
        self.is_real = data.dtype.kind == "f"

    def sums(self) -> Array:
        kind = np.longdouble if self.is_real else np.int64
        return np.add.reduceat(self.data, self.starts, dtype=kind)

    def means(self) -> Array:
        return (self.sums() / self.sizes).astype(np.float64)

    def extremes(self, ufunc: np.ufunc) -> Array:
        return ufunc.reduceat(self.data, self.starts, dtype=None if self.is_real else np.int32)


def _sums(runs: _Runs) -> Array | None:
    sums = runs.sums()
    if runs.is_real:
        return sums.astype(np.float64)
    return sums if np.abs(sums).max() <= MAX_INTEGER else None


def _variances(runs: _Runs, is_root: bool = False) -> Array:
    deviations = runs.data.astype(np.longdouble)
    deviations -= runs.means().repeat(runs.sizes)
    deviations *= deviations
    variances = (np.add.reduceat(deviations, runs.starts) / (runs.sizes - 1)).astype(np.float64)
    return np.where(runs.sizes > 1, np.sqrt(variances) if is_root else variances, NA_REAL)


def _first_extremes(ufunc: np.ufunc, runs: _Runs) -> Array:
    places = (runs.data == runs.extremes(ufunc).repeat(runs.sizes)).nonzero()[0]
    return places.take(places.searchsorted(runs.starts)) - runs.starts + 1


def _medians(runs: _Runs) -> Array | None:
    if not runs.is_real:
        return None
    sizes, size = runs.sizes, runs.sizes.item(0)
    if np.count_nonzero(sizes != size):
        if len(runs.data) > _SHORT_RUN * len(sizes):
            return None
        ordered = runs.data.take(lexical_order([np.arange(len(sizes)).repeat(sizes), runs.data]))
    else:
        ordered = np.sort(runs.data.reshape(-1, size)).ravel()
    low, high = (ordered.take(runs.starts + middle) for middle in ((sizes - 1) // 2, sizes // 2))
    return np.where(sizes % 2, low, low / 2 + high / 2)


def _truths(ufunc: np.ufunc, runs: _Runs) -> Array | None:
    return runs.extremes(ufunc) != 0 if runs.data.dtype == Logical.dtype else None


_STATISTICS: dict[str, Callable[[_Runs], Array | None]] = {
    "sum": _sums,
    "mean": _Runs.means,
    "var": _variances,
    "sd": partial(_variances, is_root=True),
    "median": _medians,
    "max": lambda runs: runs.extremes(np.maximum),
    "min": lambda runs: runs.extremes(np.minimum),
    "which.max": partial(_first_extremes, np.maximum),
    "which.min": partial(_first_extremes, np.minimum),
    "any": partial(_truths, np.maximum),
    "all": partial(_truths, np.minimum),
}
_WITHOUT_NA_RM = ("which.max", "which.min")
_EXTENDED = ("sum", "mean", "var", "sd")
_OF_NOTHING = {"sum": 0, "mean": np.nan, "var": NA_REAL, "sd": NA_REAL, "median": NA_REAL}
_SPOILT_BY_NA = (*_EXTENDED, "median", "max", "min")


def _has_users_method(name: str, x: Vector) -> bool:
    r: Any = current()
    chosen = choose_method(r, name, (*dispatch_classes(x), "default"), r.global_env)
    return chosen is not None and type(chosen[0]) is Closure


def _element_of_runs(name: str, x: Atomic, sizes: Array, dots: Dots) -> Atomic | None:
    """`group[k]`, `group[[k]]`, `head(group, 1)` or `tail(group, 1)`."""
    is_end = name in ("head", "tail")
    if len(dots) != 1 or (dots.names and not (is_end and "n" in dots)):
        return None
    k = force(dots.values[0])
    if type(k) not in (int, float) or not 1 <= k <= (1 if is_end else MAX_INTEGER):
        return None
    at, is_short = sizes.cumsum() - (1 if name == "tail" else sizes - (int(k) - 1)), sizes < int(k)
    if name == "[[" and is_short.any():
        return None
    return take(x, np.where(is_short, -1, at), bool(is_short.any()))


def _pasted_runs(x: Atomic, sizes: Array, dots: Dots) -> Atomic | None:
    """`paste(group, collapse = )`."""
    collapse = dots.get("collapse") if len(dots) == 1 else None
    if type(collapse) is not str:
        return None
    texts, bounds = texts_or_na(as_strings(x)), [0, *sizes.cumsum().tolist()]
    parts = map(texts.__getitem__, map(slice, bounds, bounds[1:]))
    return Character(np.fromiter(map(collapse.join, parts), object, len(sizes)))


def _inner_call(function: Closure) -> tuple[Function, Dots] | None:
    """For `function(v) f(v, constants)`, `f` and those constants; `v[length(v)]` is `tail`."""
    body, formals = function.definition.body, list(function.formals)
    while isinstance(body, Call) and body.head == "{" and len(body.args) == 1:
        body = body.args[0]
    if len(formals) != 1 or not isinstance(body, Call) or not body.head or not body.args:
        return None
    name, (first, *rest), names = body.head, body.args, body.names and body.names[1:]
    if first is not Symbol(formals[0]) or (body.names and body.names[0]):
        return None
    if name in ("[", "[[") and len(rest) == 1 and _is_length_of(rest[0], first):
        name, rest = "tail", [1]
    is_standard = not any(Symbol(each).shadowed for each in (name, body.head, "{"))
    if not is_standard or not SCALAR_CLASSES.keys() >= set(map(type, rest)):
        return None
    return (inner, Dots(rest, names)) if (inner := current().package_function(name)) else None


def _counts_distinct(function: Closure) -> bool:
    """Whether it is `function(v) length(unique(v))`."""
    body, formals = function.definition.body, list(function.formals)
    if len(formals) != 1 or not isinstance(body, Call) or len(body.args) != 1:
        return False
    inner = body.args[0]
    is_unique = isinstance(inner, Call) and inner.head == "unique" and not inner.names
    is_own = is_unique and inner.args == (Symbol(formals[0]),) and not Symbol("unique").shadowed
    return is_own and _is_length_of(body, inner)


def _distinct_counts(x: Atomic, sizes: Array) -> Integer:
    codes, firsts = group_codes(x)
    pairs = (np.arange(len(sizes)) * len(firsts)).repeat(sizes) + codes
    pairs.sort()
    is_new = np.append(True, pairs[1:] != pairs[:-1])
    return Integer(np.add.reduceat(is_new, sizes.cumsum() - sizes, dtype=np.int32))


def _is_length_of(code: Value, x: Value) -> bool:
    is_call = isinstance(code, Call) and code.head == "length" and code.args == (x,)
    return is_call and not Symbol("length").shadowed


def _statistic(name: str, data: Array, sizes: Array) -> Atomic | None:
    statistic = _STATISTICS[name]
    if len(data) < LONG:
        result = statistic(_Runs(data, sizes))
        return None if result is None else from_array(np.ascontiguousarray(result))
    bounds = np.append(0, sizes.cumsum())
    firsts = sorted({*bounds.searchsorted(range(0, len(data), BLOCK)).tolist(), len(sizes)})

    def of_some(groups: tuple[int, int]) -> Any:
        first, end = groups
        return statistic(_Runs(data[bounds[first] : bounds[end]], sizes[first:end]))

    parts = in_threads(of_some, list(pairwise(firsts)))
    return None if any(part is None for part in parts) else from_array(np.concatenate(parts))


def _running_sums(data: Array, sizes: Array) -> Array:
    """The second element of each run is added at once, then the third, and so on."""
    sums, places = data.astype(np.longdouble), sizes.cumsum() - sizes
    for done in range(1, sizes.max()):
        goes_on = sizes > done
        places, sizes = places[goes_on] + 1, sizes[goes_on]
        sums[places] += sums[places - 1]
    return sums.astype(np.float64)


def running_in_runs(
    function: Function, x: Vector, sizes: Array, line_up: Callable[[Array], Array]
) -> Atomic | None:
    """`cumsum` or `seq_along` of each group, one after another; None for anything else."""
    name = function.name if type(function) is Builtin and not x.attrs and len(sizes) else ""
    if name == "seq_along":
        return from_array(run_positions(1, sizes))
    if name == "cumsum" and type(x) is Double and HAS_EXTENDED and not x.has_na():
        is_worth_it = sizes.max() <= min(len(sizes), _LONGEST_RUNNING)
        return Double(_running_sums(line_up(x.data), sizes)) if is_worth_it else None
    return None


def _without_na(name: str, x: Atomic, missing: Array, left: Array) -> Atomic | None:
    """The statistic of what is `left` in each run, which may be nothing."""
    if (is_filled := left > 0).all():
        return _statistic(name, x.data.compress(~missing), left)
    if name not in _OF_NOTHING or not is_filled.any():
        return None
    if (found := _statistic(name, x.data.compress(~missing), left[is_filled])) is None:
        return None
    result = np.full(len(left), _OF_NOTHING[name], found.dtype)
    result[is_filled] = found.data
    return found.like(result)


def _despite_na(name: str, x: Atomic, sizes: Array, na_rm: bool) -> Atomic | None:
    missing = x.na_mask()
    lost = np.add.reduceat(missing, sizes.cumsum() - sizes, dtype=np.intp)
    if na_rm:
        return _without_na(name, x, missing, sizes - lost)
    if name not in _SPOILT_BY_NA or (
        isinstance(x, Double) and not is_real_na(x.data[missing]).all()
    ):
        return None
    result = _statistic(name, np.where(missing, 0, x.data), sizes)
    return result and result.like(np.where(lost > 0, result.na, result.data))


def statistic_of_runs(function: Function, x: Vector, sizes: Array, dots: Dots) -> Atomic | None:
    """`function(group, ...)` for groups that follow each other in `x`; None if that needs calls."""
    if type(function) is Closure and not dots.values and len(sizes) > _FEW_GROUPS:
        if isinstance(x, Atomic) and not x.attrs and sizes.all() and _counts_distinct(function):
            return None if _has_users_method("unique", x) else _distinct_counts(x, sizes)
        function, dots = _inner_call(function) or (function, dots)
    name = function.name if type(function) is Builtin else ""
    if not name or x.attrs or not isinstance(x, Atomic) or not 0 < len(x) <= LARGE * len(sizes):
        return None
    if name in _GENERIC and _has_users_method(name, x):
        return None
    if name in ("[", "[[", "head", "tail"):
        return _element_of_runs(name, x, sizes, dots)
    if name in ("paste", "paste0"):
        return _pasted_runs(x, sizes, dots)
    if name == "length" and not dots.values:
        return Integer(sizes.astype(np.int32))
    if name not in _STATISTICS or not isinstance(x, (Double, Integer, Logical)):
        return None
    if name in _EXTENDED and not HAS_EXTENDED:
        return None
    na_rm = dots.get("na.rm") if len(dots.values) == 1 and name not in _WITHOUT_NA_RM else None
    if dots.values and type(na_rm) is not bool:
        return None
    if x.has_na():
        return _despite_na(name, x, sizes, bool(na_rm))
    return _statistic(name, x.data, sizes)
