"""Sums, differences and summaries of dates, times and durations."""

from __future__ import annotations

from operator import eq, ge, gt, le, lt, ne
from typing import Any

import numpy as np

from rlite.calendar.zones import DAY
from rlite.interpreter.parameters import to_str
from rlite.library.api import (
    MISSING,
    Choice,
    Dispatch,
    Dots,
    Evaluator,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.time_conversion import read_times
from rlite.library.base.time_values import (
    SECONDS_IN,
    UTC,
    bare,
    compact,
    converted_for,
    in_units,
    instants_of,
    like,
    make_date,
    make_duration,
    make_time,
    numbers,
    restored,
    single_number,
    units_of,
)
from rlite.runtime.arithmetic import arithmetic, compare, unary
from rlite.runtime.attributes import class_of, inherits, is_numeric, is_object, names_of
from rlite.runtime.build import boxed, class_attr, doubles, shape_of, simplest, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.values import NA, Character, Double, Vector

_COMPARISONS = {"<": lt, ">": gt, "==": eq, "!=": ne, "<=": le, ">=": ge}

generic(__name__, "units(x)")
generic(__name__, "`units<-`(x, value)")
generic(__name__, "julian(x, ...)")


def _kind(x: Value) -> str:
    for each in x.classes if isinstance(x, Vector) else ():
        if each in ("Date", "POSIXt", "difftime"):
            return each
    return ""


def _undefined(operation: str, kind: str) -> RError:
    shown = operation if kind == "Date" or " " in operation else f"'{operation}'"
    return RError(f'{shown} not defined for "{kind}" objects')


def _duration(seconds: Value, units: str) -> Vector:
    """Seconds in these units; "auto" takes the largest unit that the shortest of them reaches."""
    if units == "auto":
        sizes = np.abs(as_doubles(seconds))
        least = sizes[np.isfinite(sizes)].min(initial=np.inf)
        reached = [unit for unit in ("mins", "hours", "days") if SECONDS_IN[unit] <= least < np.inf]
        units = reached[-1] if reached else "secs"
    if units not in SECONDS_IN:
        raise RError("invalid units specified")
    return make_duration(arithmetic("/", seconds, float(SECONDS_IN[units])), units)


def _seconds(r: Evaluator, x: Any, tz: str) -> Vector:
    if class_of(x) in (("Date",), ("POSIXct", "POSIXt")):
        return Double(instants_of(x), shape_of(x))
    return bare(r.call("as.POSIXct", x, tz=tz))


@builtin('difftime(time1, time2, tz, units = c("auto", "secs", "mins", "hours", "days", "weeks"))')
def difftime(r: Evaluator, time1: Value, time2: Value, tz: str | None, units: Choice) -> Vector:
    """The time from `time2` to `time1`."""
    ends = [simplest(_seconds(r, compact(each), tz or "")) for each in (time1, time2)]
    return _duration(arithmetic("-", *ends), units)


@builtin('as.difftime(tim, format = "%X", units = "auto", tz = "UTC")', ignore=("tz",))
def as_difftime(tim: Value, format: Strings, units: str) -> Value:
    """Durations from numbers of some `units`, or from text such as "01:30:00"."""
    if inherits(tim, "difftime"):
        return tim
    if isinstance(boxed(tim), Character):
        seconds = read_times(as_strings(tim), format, UTC) % DAY
        return _duration(numbers(seconds, names_of(tim)), units)
    if not is_numeric(tim):
        raise RError("'tim' is not character or numeric")
    if units == "auto":
        raise RError("need explicit units for numeric conversion")
    if units not in SECONDS_IN:
        raise RError("invalid units specified")
    return make_duration(Double(as_doubles(tim), bare(tim).attrs), units)


def _offset(amount: Value, kind: str) -> Any:
    """What to add to the numbers of a date or a time."""
    if not inherits(amount, "difftime"):
        return bare(amount)
    if kind == "POSIXt":
        return in_units(amount, "secs")
    return Double(np.round(as_doubles(in_units(amount, "days"))), bare(amount).attrs)


def _moved(op: str, x: Value, amount: Value) -> Vector:
    start = compact(x)
    step = amount if type(amount) in (int, float) else _offset(amount, _kind(x))
    return like(start, arithmetic(op, simplest(bare(start)), step))


def _subtract(kind: str, e1: Value, e2: Value) -> Vector:
    if _kind(e1) != kind:
        raise RError(f'can only subtract from "{kind}" objects')
    if _kind(e2) == "Date" == kind:
        days = arithmetic("-", Double(as_doubles(e1), bare(e1).attrs), bare(e2))
        return make_duration(days, "days")
    if _kind(e2) == kind:
        ends = [simplest(bare(compact(each))) for each in (e1, e2)]
        return _duration(arithmetic("-", *ends), "auto")
    if is_object(e2) and _kind(e2) != "difftime":
        raise RError(f'can only subtract numbers from "{kind}" objects')
    return _moved("-", e1, e2)


def _on_single_values(op: str, e1: Any, e2: Any) -> Value:
    """The quick way, for loops: one date plus or minus a number, or with another."""
    if (left := single_number(e1)) is None:
        return None
    if type(e2) in (float, int):
        if op not in ("+", "-") or e2 != e2:
            return None
        return Double(np.array([left + e2 if op == "+" else left - e2]), e1.attrs)
    if (right := single_number(e2)) is None:
        return None
    if op == "-" and _kind(e1) == _kind(e2) == "Date":
        return make_duration(left - right, "days")
    if op not in _COMPARISONS:
        return None
    return _COMPARISONS[op](left, right) if left == left and right == right else NA


def _declare_operators(kind: str) -> None:
    @method(f"Ops.{kind}(e1, e2)", aliases=(f"+.{kind}", f"-.{kind}"))
    def operate(dispatch: Dispatch, e1: Value, e2: Value | Missing) -> Value:
        """Compare dates or times, add a length of time to them, or subtract them."""
        op = dispatch.generic
        if (quick := _on_single_values(op, e1, e2)) is not None:
            return quick
        if isinstance(e2, Missing):
            if op == "+":
                return e1
            raise _undefined(f"unary {op} is", kind)
        model, other = (e1, e2) if _kind(e1) == kind else (e2, e1)
        if op in _COMPARISONS:
            is_text = isinstance(boxed(other), Character) or is_factor(other)
            sides = [converted_for(model, e) if is_text else bare(compact(e)) for e in (e1, e2)]
            return compare(op, *sides)
        if op == "-":
            return _subtract(kind, e1, e2)
        if op != "+" or _kind(other) == kind:
            raise _undefined("binary + is" if op == "+" else op, kind)
        return _moved("+", model, other)

    @method(f"Math.{kind}(x, ...)")
    def refuse_maths(dispatch: Dispatch, x: Value, dots: Dots) -> None:
        """Dates and times have no square root, logarithm or the like."""
        raise _undefined(dispatch.generic, kind)


_declare_operators("Date")
_declare_operators("POSIXt")


def common_units(values: list[Value]) -> str:
    """The units of some durations if they agree, else seconds."""
    units = {units_of(x) for x in values if inherits(x, "difftime")}
    return units.pop() if len(units) == 1 else "secs"


def _amounts(values: list[Value], units: str) -> list[Vector]:
    return [in_units(x, units) if inherits(x, "difftime") else bare(x) for x in values]


@method("Ops.difftime(e1, e2)", aliases=("*.difftime", "/.difftime"))
def operate_on_durations(dispatch: Dispatch, e1: Value, e2: Value | Missing) -> Any:
    """Compare, add, subtract, scale or divide durations."""
    op = dispatch.generic
    if isinstance(e2, Missing):
        if op not in "+-":
            raise _undefined(f"unary '{op}'", "difftime")
        return like(e1, unary(op, bare(e1)))
    units = common_units([e1, e2])
    amounts = _amounts([e1, e2], units)
    are_both = inherits(e1, "difftime") and inherits(e2, "difftime")
    if op in _COMPARISONS:
        return compare(op, *amounts)
    if op == "*" and are_both:
        raise RError('both arguments of * cannot be "difftime" objects')
    if op == "/" and not inherits(e1, "difftime"):
        raise RError('second argument of / cannot be a "difftime" object')
    if op not in ("+", "-", "*", "/"):
        raise _undefined(op, "difftime")
    result = arithmetic(op, *amounts)
    return result if op == "/" and are_both else make_duration(result, units)


@method("Math.difftime(x, ...)")
def duration_maths(r: Evaluator, dispatch: Dispatch, x: Value, dots: Dots) -> Vector:
    """Round durations, or take their sizes or running totals."""
    name = dispatch.generic
    if name not in ("abs", "sign", "floor", "ceiling", "trunc", "round", "signif", "cumsum",
                    "cummax", "cummin"):  # fmt: skip
        raise _undefined(name, "difftime")
    return like(x, r.call(name, bare(x), dots))


@method(
    "Summary.Date(..., na.rm = FALSE)",
    aliases=("Summary.POSIXct", "Summary.POSIXlt", "Summary.difftime"),
)
def extremes(r: Evaluator, dispatch: Dispatch, dots: Dots, na_rm: bool) -> Value:
    """The least or greatest of dates, times or durations, or the sum of durations."""
    name, x = dispatch.generic, dots.values[0]
    is_plain = len(dots.values) == 1 and type(x) is Double and len(x.data) and not x.has_na()
    if is_plain and name in ("min", "max"):  # the quick way, for groups
        place = x.data.argmin() if name == "min" else x.data.argmax()
        return like(x, Double(x.data[place : place + 1].copy()))
    values = dots.without("finite").values
    first = values[0]
    if name not in ("min", "max", "range") and (name, _kind(first)) != ("sum", "difftime"):
        raise _undefined(name, _kind(first))
    model = compact(first)
    if _kind(first) == "difftime":
        model = make_duration(None, common_units(values))
    extra = {"finite": dots.get("finite")} if "finite" in dots else {}
    result = r.call(name, *[converted_for(model, x) for x in values], na_rm=na_rm, **extra)
    return restored(first, like(model, result))


@method("mean.Date(x, ...)", aliases=("mean.POSIXct", "mean.POSIXlt", "mean.difftime"))
def mean_time(r: Evaluator, x: Value, dots: Dots) -> Any:
    """The mean of dates, times or durations."""
    times = compact(x)
    return restored(x, like(times, r.call("mean", bare(times), dots)))


@method("diff.Date(x, lag = 1L, differences = 1L, ...)", aliases=("diff.POSIXt", "diff.difftime"))
def diff_time(r: Evaluator, x: Value, lag: Value, differences: Value, dots: Dots) -> Vector:
    """The time between each element and the next, in `units` if those are given."""
    steps = r.call("diff", bare(compact(x)), lag, differences)
    units = to_str(dots.get("units") or "auto", "units")
    if _kind(x) == "POSIXt":
        return _duration(steps, units)
    if _kind(x) == "Date" and units != "auto":
        return _duration(arithmetic("*", steps, float(SECONDS_IN["days"])), units)
    return make_duration(steps, "days" if _kind(x) == "Date" else units_of(x))


@method(
    "summary.Date(object, digits = 12L, ...)",
    aliases=("summary.POSIXct", "summary.POSIXlt", "summary.difftime"),
)
def summarise_times(r: Evaluator, object: Value, digits: Value | Missing, dots: Dots) -> Vector:
    """The extremes, quartiles and mean of dates, times or durations."""
    times = compact(object)
    rounding = {"digits": digits} if digits is not MISSING and inherits(times, "difftime") else {}
    summary = boxed(r.call("summary.default", Double(as_doubles(times)), dots, **rounding))
    six = like(times, doubles(summary.data[:6], summary.names[:6]))
    missing = int(summary.data[6]) if len(summary) > 6 else None
    return six.with_attrs({"class": class_attr(("summaryDefault", *six.classes)), "NAs": missing})


@method("julian.Date(x, origin = NULL, ...)")
def julian_date(x: Value, origin: Value, dots: Dots) -> Value:
    """Days since `origin`, by default 1 January 1970."""
    origin = make_date(0.0) if origin is None else origin
    return boxed(arithmetic("-", bare(x), bare(origin))).with_attrs({"origin": origin})


@method("julian.POSIXt(x, origin = NULL, ...)")
def julian_time(r: Evaluator, x: Value, origin: Value, dots: Dots) -> Vector:
    """Days since `origin`, by default 1 January 1970."""
    origin = make_time(0.0, "GMT") if origin is None else origin
    return difftime(r, x, origin, None, "days").with_attrs({"origin": origin})


@method("units.difftime(x)")
def get_units(x: Value) -> str:
    """The units of a duration."""
    return units_of(x)


@method("`units<-.difftime`(x, value)")
def set_units(x: Value, value: str) -> Vector:
    """The same durations in other units."""
    return make_duration(in_units(x, value), value)


@method('as.double.difftime(x, units = "auto", ...)')
def duration_numbers(x: Value, units: str, dots: Dots) -> Any:
    """Durations as plain numbers, of their own units or of others."""
    return as_doubles(x if units == "auto" else in_units(x, units))


@method("format.difftime(x, ..., with.units = TRUE)")
def format_duration(r: Evaluator, x: Value, dots: Dots, with_units: bool) -> Character:
    """Durations as text, each followed by its units."""
    suffix = f" {units_of(x)}" * with_units
    return strings(
        [text + suffix for text in as_strings(r.call("format", bare(x), dots))], names_of(x)
    )


@method('print.difftime(x, digits = getOption("digits"), ...)', visible=False)
def print_duration(r: Evaluator, x: Vector, digits: Value, dots: Dots) -> Value:
    """Show durations with their units."""
    if not len(x):
        r.out.line("difftime of length 0")
    elif len(x) == 1 and x.dim is None:
        amount = as_strings(r.call("format", bare(x), digits=digits))[0]
        r.out.line(f"Time difference of {amount} {units_of(x)}")
    else:
        r.out.line(f"Time differences in {units_of(x)}")
        r.out.show(x.with_attrs({"class": None, "units": None}), dots, digits=digits)
    return x
