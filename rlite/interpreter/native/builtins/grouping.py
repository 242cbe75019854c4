"""Counts and summaries by group.

A table, or what `tapply` gives, passes for a vector whose names are not tracked. So it can be used
but not kept, and `Facts.has_tables` turns off the few rules that would tell the two apart.
"""

from __future__ import annotations

from itertools import chain
from typing import Any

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
    Operand,
    Scalar,
    UnsupportedError,
    bare,
)
from rlite.interpreter.native.statements import Statements
from rlite.runtime.values import MISSING, Call, Symbol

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


def _groups(w: Statements, expr: Any) -> tuple[Items, Items]:
    """Each element as a number, and the numbers of the groups in their order."""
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
        return codes, w.lent(written_as(w, code, x=levels._replace(tag=DOUBLE), codes=codes))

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
        (w.is_within(x.tag, FACTOR), w.levels),
    )
    return codes, w.lent(w.as_items(levels))


@writes("table", "..., exclude, useNA, dnn, deparse.level")
def _table(w: Statements, name: str, dots: Call, *options: Any) -> Operand:
    if len(dots.args) not in (1, 2) or any(option is not MISSING for option in options):
        raise UnsupportedError
    groups = [_groups(w, expr) for expr in dots.args]
    known = dict(zip(("x", "rows", "y", "columns"), [*chain(*groups)], strict=False))
    if len(groups) == 1:
        return _untracked(w, written_as(w, "tabulate(.match(x, rows), length(rows))", **known))
    code = """
        i <- .match(x, rows); j <- .match(y, columns)
        stopifnot(length(x) == length(y))
        tabulate(i + length(rows) * (j - 1), length(rows) * length(columns))"""
    return _untracked(w, written_as(w, code, **known), (known["rows"].size, known["columns"].size))


def _by_group(w: Statements, values: Items, groups: tuple[Items, Items], call: Any) -> Items:
    """One value for each group."""
    codes, levels = groups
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


@writes("tapply", "X, INDEX, FUN, ..., default, simplify")
def _tapply(
    w: Statements, name: str, x: Any, index: Any, fun: Any, dots: Call, *options: Any
) -> Operand:
    call, groups = caller(w, fun, dots, *options), _groups(w, index)
    return _untracked(w, _by_group(w, w.lent(w.as_items(w.data(x, LOGICAL))), groups, call))


@writes("ave", "x, ..., FUN = mean")
def _group_values(w: Statements, name: str, x: Any, dots: Call, fun: Any) -> Operand:
    if len(dots.args) != 1 or fun is not Symbol("mean"):
        raise UnsupportedError
    w.require_builtin("mean")
    values, (codes, levels) = w.lent(w.items(x)), _groups(w, dots.args[0])
    means = w.lent(_by_group(w, values, (codes, levels), caller(w, fun, Call(None))))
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
