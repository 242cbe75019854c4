"""The warnings of the last command, as a value."""

from __future__ import annotations

from collections import Counter
from typing import Any

from rlite.interpreter import conditions
from rlite.interpreter.machine import Machine
from rlite.library.api import (
    Console,
    Dots,
    Subscripts,
    Value,
    builtin,
    method,
)
from rlite.runtime.build import boxed, class_attr, integers, strings
from rlite.runtime.combine import combine
from rlite.runtime.subset import subset
from rlite.runtime.values import RList
from rlite.syntax.deparse import deparse


@builtin("warnings(...)")
def warnings(r: Machine) -> Value:
    """The warnings of the last command that had any."""
    if not r.last_warnings:
        return RList([], {"class": class_attr("warnings")})
    messages, calls = zip(*r.last_warnings, strict=True)
    return RList(list(calls), {"names": strings(messages), "class": class_attr("warnings")})


@method("print.warnings(x, tags, header, ...)", visible=False)
def print_warnings(out: Console, x: RList) -> Value:
    """Show warnings with their calls."""
    out.write(conditions.warnings_text(x.items()) if len(x) else "")
    return x


@method("`[.warnings`(x, ...)")
def subset_warnings(x: RList, dots: Subscripts) -> Any:
    """Some of the warnings."""
    return subset(x, dots.values).with_attrs({"class": x.attr("class")})


@method("c.warnings(...)")
def join_warnings(dots: Dots) -> Value:
    """Several lists of warnings as one."""
    return boxed(combine(dots.values)).with_attrs({"class": class_attr("warnings")})


def _repeats(x: RList) -> tuple[list[int], list[int]]:
    """Where each distinct warning first is, and how often it came."""
    keys = [(message, *deparse(call)) for message, call in x.items()]
    counts = Counter(keys)
    return list(map(keys.index, counts)), list(counts.values())


@method("unique.warnings(x, ...)")
def distinct_warnings(x: RList) -> Any:
    """Each warning once."""
    return subset_warnings(x, Dots([integers([at + 1 for at in _repeats(x)[0]])]))


@method("summary.warnings(object, ...)")
def summarise_warnings(object: RList) -> Any:
    """Each warning once, with how often it came."""
    counts = integers(_repeats(object)[1])
    return distinct_warnings(object).with_attrs(
        {"class": class_attr("summary.warnings"), "counts": counts}
    )


@method("print.summary.warnings(x, ...)", visible=False)
def print_warning_counts(out: Console, x: RList) -> Value:
    """Show each warning after its count."""
    counts = x.attr("counts").data.tolist()
    if not counts:
        out.line("No warnings")
    elif len(counts) == 1:
        out.line(f"{counts[0]} identical warnings:" if counts[0] > 1 else "Warning message:")
    else:
        out.line(f"Summary of (a total of {sum(counts)}) warning messages:")
    for count, (message, call) in zip(counts, x.items(), strict=True):
        tag = f"{count:{len(str(max(counts)))}}x : " * (len(counts) > 1)
        out.line(conditions.describe(f"{tag}In ", tag, message, call))
    return x
