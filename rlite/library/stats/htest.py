"""The `htest` objects that tests return: building them and printing them."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.estimation.hypothesis.outcome import Interval, Outcome
from rlite.library.api import Dots, Evaluator, RError, Value, method, option
from rlite.library.base.formatting import format_number, format_p_values
from rlite.printing.wrapping import wrap
from rlite.runtime.attributes import attr, is_numeric, names_of
from rlite.runtime.build import class_attr, labels, strings, to_value
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.deferred import deferred
from rlite.runtime.values import Atomic, Attrs, Double, Integer, RList, length

ALTERNATIVE = 'alternative = c("two.sided", "less", "greater")'
_HTEST = class_attr("htest")
_READY = frozenset((float, str, Double, Integer))
_RELATIONS = {"less": "less than", "greater": "greater than", "two.sided": "not equal to"}


@lru_cache(maxsize=256)
def _name_attrs(names: str | tuple[str, ...]) -> Attrs:
    return {"names": labels(names)}


def named(name: str, number: float) -> Atomic:
    """One number with a name; a Python int stays an integer."""
    if type(number) is int:
        return Integer(np.array([number], np.int32), _name_attrs(name))
    return Double(np.array([float(number)]), _name_attrs(name))


def all_named(names: tuple[str, ...], numbers: Any) -> Atomic:
    if len(numbers) and type(numbers[0]) is int and set(map(type, numbers)) == {int}:
        return Integer(np.array(numbers, np.int32), _name_attrs(names))
    return Double(np.array(numbers, np.float64), _name_attrs(names))


def confidence(ends: Interval | Callable[[], Interval], level: float) -> Double:
    """A `conf.int`. Given a function, it is found only if read, which simulations seldom do."""
    if callable(ends):
        return deferred(Double, 2, lambda: np.array(ends(), dtype=float), {"conf.level": level})
    return Double(np.array(ends, dtype=np.float64), {"conf.level": level})


def confidence_level(level: Value, is_open: bool = False) -> float:
    if type(level) is not float:
        level = as_doubles(level).item(0) if length(level) == 1 and is_numeric(level) else -1.0
    if not (0 < level < 1 if is_open else 0 <= level <= 1):
        raise RError("'conf.level' must be a single number between 0 and 1")
    return level


@lru_cache(maxsize=256)
def _list_attrs(keywords: tuple[str, ...]) -> Attrs:
    return {"names": strings([keyword.replace("_", ".") for keyword in keywords]), "class": _HTEST}


def htest(**parts: Any) -> RList:
    """A list of class `htest`, with `_` in a keyword standing for `.`."""
    values = [part if type(part) in _READY else to_value(part) for part in parts.values()]
    return RList(values, _list_attrs(tuple(parts)))


def outcome_parts(outcome: Outcome, statistic: str, *df: str) -> dict[str, Any]:
    """The first components of most tests. `df` names the parameters, if not as usual."""
    df = df or ((), ("df",), ("num df", "denom df"))[len(outcome.df)]
    parts: dict[str, Any] = {"statistic": named(statistic, float(outcome.statistic))}
    if df:
        parts["parameter"] = all_named(df, outcome.df)
    parts["p_value"] = outcome.p_value
    return parts


def with_parts(test: RList, **changes: Any) -> RList:
    """A test with components replaced, or added at its end."""
    parts = {name.replace(".", "_"): part for name, part in test.items()} | changes
    return htest(**parts).with_attrs({"class": test.attr("class")})


def joined(value: Value) -> str:
    return "".join(["NA" if text is None else text for text in as_strings(value)])


def _figures(r: Evaluator, x: RList, digits: int) -> str:
    figures = []
    for part in (r.call("$", x, "statistic"), r.call("$", x, "parameter")):
        texts = as_strings(
            None if part is None else r.call("format", part, digits=max(1, digits - 2))
        )
        names = names_of(part)
        for place, text in enumerate(texts):
            figures.append(f"{'' if names is None else names[place]} = {text}")
    for text in format_p_values(as_doubles(r.call("$", x, "p.value")), max(1, digits - 3)):
        figures.append(f"p-value {text}" if text.startswith("<") else f"p-value = {text}")
    return ", ".join(figures)


def _print_alternative(r: Evaluator, x: RList, digits: int, dots: Dots) -> None:
    alternative, null = joined(x["alternative"]), x["null.value"]
    if length(null) != 1:
        r.out.line(f"alternative hypothesis: {alternative}")
        if null is not None:
            r.out.line("null values:")
            r.out.show(null, dots, digits=digits)
        return
    name = "" if (names := names_of(null)) is None else names[0]
    relation = _RELATIONS.get(alternative, "")
    r.call("cat", f"alternative hypothesis: true {name} is {relation} ", null, "\n", sep="")


@method('print.htest(x, digits = getOption("digits"), prefix = "\\t", ...)', visible=False)
def print_htest(r: Evaluator, x: RList, digits: int, prefix: str, dots: Dots) -> Value:
    """Show the result of a hypothesis test."""
    width = 0.9 * option("width", 80)
    title = [
        line and prefix + line for text in as_strings(x["method"]) for line in wrap(text, width)
    ]
    r.out.lines(["", *(title or [""]), "", f"data:  {joined(x['data.name'])}"])
    r.out.lines(wrap(_figures(r, x, digits), width) or [""])
    if x["alternative"] is not None:
        _print_alternative(r, x, digits, dots)
    if (ends := x["conf.int"]) is not None:
        percent = "".join(format_number(100 * p) for p in as_doubles(attr(ends, "conf.level")))
        texts = r.call("format", r.call("[", ends, np.arange(1, 3)), digits=digits)
        r.out.line(f"{percent} percent confidence interval:\n {' '.join(as_strings(texts))}")
    if (estimate := r.call("$", x, "estimate")) is not None:
        r.out.line("sample estimates:")
        r.out.show(estimate, dots, digits=digits)
    r.out.line()
    return x
