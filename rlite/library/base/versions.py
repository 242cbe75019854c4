"""Version numbers such as 4.5.3, which compare part by part."""

from __future__ import annotations

import operator
import re

import numpy as np

from rlite.library.api import (
    Dispatch,
    Dots,
    Evaluator,
    RError,
    Strings,
    Subscripts,
    Value,
    builtin,
    method,
)
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import class_attr, integers, logicals, strings
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.values import NA_INTEGER, Character, Integer, RList

_VERSION = re.compile(r"\d{1,9}(?:[.-]\d{1,9})*", re.ASCII)
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
    "!=": operator.ne,
}  # fmt: skip


def _parts(x: Value, strict: bool = True) -> list[list[int]]:
    """The numbers of each version; none for an invalid one."""
    if isinstance(x, RList):
        return [as_integers(item).tolist() for item in x.data]
    parts = []
    for text in as_strings(x).tolist():
        is_valid = text is not None and _VERSION.fullmatch(text)
        if strict and not is_valid:
            raise RError(f"invalid version specification ‘{text}’")
        parts.append([int(part) for part in re.split("[.-]", text)] if is_valid else [])
    return parts


def _declare(*classes: str) -> None:
    def make(x: Value, strict: bool) -> RList:
        return RList([integers(p) for p in _parts(x, strict)], {"class": class_attr(classes)})

    def test(x: Value) -> bool:
        return inherits(x, classes[0])

    make.__doc__ = 'Version numbers, made from text such as "1.2.3".'
    test.__doc__ = f"Whether an object is of class `{classes[0]}`."
    builtin(f"{classes[0]}(x, strict = TRUE)", aliases=(f"as.{classes[0]}",))(make)
    builtin(f"is.{classes[0]}(x)")(test)


_declare("numeric_version")
_declare("package_version", "numeric_version")
_declare("R_system_version", "package_version", "numeric_version")


@method("as.character.numeric_version(x, ...)", aliases=("format.numeric_version",))
def version_text(x: RList, dots: Dots) -> Character:
    """Versions as text."""
    return strings([".".join(map(str, parts)) or None for parts in _parts(x)])


@method("print.numeric_version(x, ...)", visible=False)
def print_version(r: Evaluator, x: RList, dots: Dots) -> RList:
    """Print versions in quotes."""
    r.out.show(strings([text and f"‘{text}’" for text in version_text(x, dots).data]), quote=False)
    return x


def _significant(parts: list[int]) -> list[int]:
    return np.trim_zeros(parts, "b")


@method("Ops.numeric_version(e1, e2)")
def compare_versions(dispatch: Dispatch, e1: Value, e2: Value) -> Value:
    """Compare versions with each other, or with text."""
    if dispatch.generic not in _COMPARISONS:
        raise RError(f'{dispatch.generic} not defined for "numeric_version" objects')
    left, right = _parts(e1), _parts(e2)
    count = max(len(left), len(right)) if left and right else 0
    pairs = [(left[i % len(left)], right[i % len(right)]) for i in range(count)]
    truths = [_COMPARISONS[dispatch.generic](*map(_significant, pair)) for pair in pairs]
    return logicals(truths, na=np.array([not all(pair) for pair in pairs], dtype=bool))


@method("`[.numeric_version`(x, ...)")
def subset_versions(r: Evaluator, x: RList, dots: Subscripts) -> Value:
    """Some of the versions."""
    return r.call("[", RList(x.data), dots).replace_attrs(x.attrs)


@method("`[[.numeric_version`(x, ...)")
def one_version(r: Evaluator, x: RList, dots: Subscripts) -> Value:
    """One of the versions, or with two subscripts one of its numbers."""
    if len(dots) == 2:
        return r.call("[[", r.call("[[", RList(x.data), dots.values[0]), dots.values[1])
    return RList([r.call("[[", RList(x.data), dots)], x.attrs)


@method("c.numeric_version(..., recursive = FALSE)", ignore=("recursive",))
def join_versions(dots: Dots) -> RList:
    """Join versions, or text that spells them."""
    versions = [integers(parts) for x in dots for parts in _parts(x)]
    return RList(versions, {"class": attr(next(iter(dots), None), "class")})


@method("as.list.numeric_version(x, ...)")
def list_versions(x: RList) -> RList:
    """A list with one version in each element."""
    return RList([RList([parts], {"class": x.attr("class")}) for parts in x.data])


@method("unique.numeric_version(x, ...)")
def distinct_versions(r: Evaluator, x: RList) -> Value:
    """Each version once."""
    return r.call("[", x, r.call("!", r.call("duplicated", version_ranks(x))))


@method("xtfrm.numeric_version(x)")
def version_ranks(x: RList) -> Value:
    """Numbers in the order of the versions."""
    keys = [tuple(_significant(parts)) if parts else None for parts in _parts(x)]
    ranks = {key: rank for rank, key in enumerate(sorted({k for k in keys if k is not None}), 1)}
    return integers([NA_INTEGER if key is None else ranks[key] for key in keys])


@method("Summary.numeric_version(..., na.rm = FALSE)")
def extreme_versions(dispatch: Dispatch, dots: Dots, na_rm: bool) -> RList:
    """The earliest or the latest of some versions, or both."""
    picks = {"min": [min], "max": [max], "range": [min, max]}.get(dispatch.generic)
    if picks is None:
        raise RError(f'{dispatch.generic} not defined for "numeric_version" objects')
    versions = join_versions(dots)
    known = [parts for parts in _parts(versions) if parts]
    if not known or (len(known) < len(versions) and not na_rm):
        known = [[]]
    return RList([integers(pick(known, key=_significant)) for pick in picks], versions.attrs)


@method("`$.package_version`(x, name)")
def version_part(x: RList, name: str) -> Integer | None:
    """The `major`, `minor` or `patchlevel` number."""
    place = {"major": 0, "minor": 1, "patchlevel": 2}.get(name)
    return None if place is None else integers([[*p, 0, 0][place] for p in _parts(x)])


@builtin("compareVersion(a, b)")
def compare_version(a: Strings, b: Strings) -> float:
    """-1, 0 or 1, as version `a` is earlier than, the same as or later than `b`."""
    left, right = (_parts(strings(text[:1]), strict=False) for text in (a, b))
    return float((left > right) - (left < right))
