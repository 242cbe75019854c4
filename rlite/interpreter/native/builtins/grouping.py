"""Counts and summaries by group.

A table, or what `tapply` gives, passes for a vector whose names are not tracked. So it can be used
but not kept, and `Facts.has_tables` turns off the few rules that would tell the two apart.
"""

from __future__ import annotations

import re
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

from rlite.interpreter.native import calls
from rlite.interpreter.native.builtins.mapping import caller, gathered
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.closures import written_as
from rlite.interpreter.native.containers import Outcome
from rlite.interpreter.native.layout import RestartError
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    INTEGER,
    LOGICAL,
    TEXT,
    UNTRACKED,
    Items,
    Known,
    Labelled,
    Operand,
    Scalar,
    Tag,
    UnsupportedError,
    bare,
)
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import MISSING, Call, Symbol

_MOST_GROUPS = 30  # each costs a pass over all the values
_TABLE_GENERICS = "Ops Math Summary [ [[ length c sort rev mean median quantile as.vector".split()


def _untracked(w: Statements, x: Operand, dims: tuple[str, str] | None = None) -> Items:
    if not w.shared.facts.has_tables:
        w.shared.facts.has_tables = True
        if w.shared.assumes_no_tables:
            raise RestartError
    for generic in _TABLE_GENERICS:
        w.shared.require_unbound(f"{generic}.table")
    w.check("ne", (items := w.as_items(x)).size, "0")
    return items._replace(axes=(UNTRACKED,) * (2 if dims else 1), dims=dims)


class _Groups(NamedTuple):
    codes: Items  # each element as a number
    levels: Items  # the numbers of the groups, in their order
    tag: Tag  # of what the numbers stand for


def _require_label(w: Statements, groups: _Groups, place: int, label: str) -> None:
    meanings = [(w.is_within(groups.tag, TEXT, FACTOR), w.constant(label))]
    if label in ("FALSE", "TRUE"):
        meanings.append((w.is_within(groups.tag, LOGICAL), w.constant(label == "TRUE")))
    elif re.fullmatch("0|-?[1-9][0-9]{0,3}", label):
        meanings.append((w.is_within(groups.tag, INTEGER, DOUBLE), w.constant(float(label))))
    level = groups.levels.at(str(place))
    tests = [w.both(is_meant, w.test("oeq", level, x.number)) for is_meant, x in meanings]
    w.require(reduce(w.either, tests))


def _one_way(w: Statements, x: Operand, groups: _Groups, sample: Any) -> Any:
    """If its names are needed, the code expects those that the call gave the first time."""
    items, names = _untracked(w, x), getattr(sample, "names", None)
    is_wanted = w.shared.facts.offers_labels()
    if not is_wanted or names is None or len(names) > _MOST_GROUPS or None in names:
        return items
    w.check("eq", groups.levels.size, str(len(names)))
    for place, label in enumerate(names):
        _require_label(w, groups, place, label)
    return Known(Labelled(w.lasting(items), tuple(names), sample.classes))


def _groups(w: Statements, expr: Any) -> _Groups:
    given: dict[str, Any] = {}
    if calls.is_call_of(w, expr, "factor"):
        given = calls.arguments_of(w, expr, "x, levels")
    x = w.as_items(w.data(given.get("x", expr), LOGICAL, TEXT if given else FACTOR))
    if len(x.axes) > 1:
        raise UnsupportedError
    codes = w.lent(w.copied(bare(x))._replace(tag=DOUBLE))
    if "levels" in given:
        with w.shared.without_effects():
            levels = w.lasting(bare(w.as_items(w.data(given["levels"], LOGICAL))))
        are_alike = [w.is_within(each.tag, INTEGER, DOUBLE) for each in (x, levels)]
        w.require(w.either(w.both(*are_alike), w.holds("eq", w.code(x.tag), w.code(levels.tag))))
        # 1e5 and 100000L have different labels.
        code = "stopifnot(!duplicated(x), x == round(x), abs(x) < 1e5, .match(codes, x) > 0); x"
        checked = written_as(w, code, x=levels._replace(tag=DOUBLE), codes=codes)
        return _Groups(codes, w.lent(checked), x.tag)

    def of_numbers() -> Any:
        # Labels have 15 digits, so other numbers could share one.
        code = "stopifnot(x == round(x), abs(x) < 1e15); sort(unique(x))"
        return written_as(w, code, x=codes)

    def of_texts() -> Any:
        ranks = w.collation()
        return written_as(w, "x <- unique(x); x[order(ranks[x + 1])]", x=codes, ranks=ranks)

    levels = w.choice(
        (w.is_within(x.tag, LOGICAL, DOUBLE), of_numbers),
        (w.is_within(x.tag, TEXT), of_texts),
        (w.is_within(x.tag, FACTOR), lambda: w.levels(x.tag)),
    )
    return _Groups(codes, w.lent(w.as_items(levels)), x.tag)


@writes("table", "..., exclude, useNA, dnn, deparse.level, .sample")
def _table(w: Statements, name: str, dots: Call, *others: Any) -> Any:
    *options, sample = others
    if len(dots.args) not in (1, 2) or any(option is not MISSING for option in options):
        raise UnsupportedError
    groups = [_groups(w, expr) for expr in dots.args]
    known = dict(zip(("x", "rows", "y", "columns"), chain(*[g[:2] for g in groups]), strict=False))
    if len(groups) == 1:
        counts = written_as(w, "tabulate(.match(x, rows), length(rows))", **known)
        return _one_way(w, counts, groups[0], sample)
    code = """
        i <- .match(x, rows); j <- .match(y, columns)
        stopifnot(length(x) == length(y))
        tabulate(i + length(rows) * (j - 1), length(rows) * length(columns))"""
    return _untracked(w, written_as(w, code, **known), (known["rows"].size, known["columns"].size))


def _by_group(w: Statements, values: Items, groups: _Groups, call: Any) -> Items:
    """One value for each group."""
    codes, levels, _ = groups
    w.check("eq", values.size, codes.size)
    w.check("sle", levels.size, str(_MOST_GROUPS))
    if values.dims:
        raise UnsupportedError

    def result(at: str) -> Operand:
        level = Scalar(levels.at(at), DOUBLE)
        group = written_as(w, "values[codes == level]", values=values, codes=codes, level=level)
        w.check("ne", group.size, "0")
        return w.as_scalar(w.data(call(group), LOGICAL))

    return gathered(w, levels.size, result, None)


@writes("tapply", "X, INDEX, FUN, ..., default, simplify, .sample")
def _tapply(w: Statements, name: str, x: Any, index: Any, fun: Any, *others: Any) -> Any:
    call, groups = caller(w, fun, *others[:-1]), _groups(w, index)
    results = _by_group(w, w.lent(w.as_items(w.data(x, LOGICAL))), groups, call)
    return _one_way(w, results, groups, others[-1])


@writes("ave", "x, ..., FUN = mean")
def _group_values(w: Statements, name: str, x: Any, dots: Call, fun: Any) -> Operand:
    if len(dots.args) != 1 or fun is not Symbol("mean"):
        raise UnsupportedError
    w.require_builtin("mean")
    values, groups = w.lent(w.items(x)), _groups(w, dots.args[0])
    means = w.lent(_by_group(w, values, groups, caller(w, fun, Call(None))))
    codes, levels, _ = groups
    spread = written_as(w, "means[.match(codes, levels)]", means=means, codes=codes, levels=levels)
    return spread._replace(axes=values.axes)


@writes(".sapply.split", "split, call")
def _over_split(w: Statements, name: str, split: Call, call: Any) -> Operand:
    """`sapply(split(x, f), ...)`, where each result is one value."""
    given = calls.arguments_of(w, split, "x, f")
    with w.shared.without_effects():
        values = w.lent(w.as_items(w.data(given.get("x", MISSING), LOGICAL)))
    w.shared.require_unbound("split.default")
    results = _by_group(w, values, _groups(w, given.get("f", MISSING)), call)
    return results._replace(axes=(UNTRACKED,))


@writes("rle", "x")
def _runs(w: Statements, name: str, x: Any) -> Known:
    values = w.lasting(w.as_items(w.data(x, LOGICAL)))
    if values.axes != (None,):
        raise UnsupportedError
    code = "n <- length(x); stopifnot(n > 0, !is.na(x)); c(which(x[-1] != x[-n]), n)"
    ends = w.lent(written_as(w, code, x=values))
    parts = {
        "lengths": lambda: written_as(w, "diff(c(0L, ends))", ends=ends),
        "values": lambda: written_as(w, "x[ends]", x=values, ends=ends),
    }
    return Known(Outcome(parts, ("rle",)))
