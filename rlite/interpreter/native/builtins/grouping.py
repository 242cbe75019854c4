"""Counts and summaries by group.

A table, or what `tapply` gives, passes for a vector whose names are not tracked. So it can be used
but not kept, and `Facts.has_tables` turns off the few rules that would tell the two apart.
"""

from __future__ import annotations

from typing import Any

from rlite.interpreter.native.builtins.mapping import caller, gathered
from rlite.interpreter.native.calls import writes, written_as
from rlite.interpreter.native.containers import Outcome
from rlite.interpreter.native.layout import RestartError
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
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
from rlite.runtime.values import MISSING, Call

_MOST_GROUPS = 30  # each costs a pass over all the values
_TABLE_GENERICS = "Ops Math Summary [ [[ length c sort rev mean median quantile as.vector".split()


def _passing_for_vector(w: Statements, x: Operand) -> Items:
    if not w.shared.facts.has_tables:
        w.shared.facts.has_tables = True
        raise RestartError
    for generic in _TABLE_GENERICS:
        w.shared.require_unbound(f"{generic}.table")
    w.check("ne", (items := w.as_items(x)).size, "0")
    return items._replace(axes=(UNTRACKED,))


def _groups(w: Statements, expr: Any) -> tuple[Items, Items]:
    """Each element as a number, and the numbers of the groups in their order."""
    x = w.as_items(w.data(expr, LOGICAL, FACTOR))
    if len(x.axes) > 1:
        raise UnsupportedError
    codes = w.lent(w.copied(bare(x))._replace(tag=DOUBLE))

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
    if len(dots.args) != 1 or any(option is not MISSING for option in options):
        raise UnsupportedError
    codes, levels = _groups(w, dots.args[0])
    code = "tabulate(.match(codes, levels), length(levels))"
    return _passing_for_vector(w, written_as(w, code, codes=codes, levels=levels))


@writes("tapply", "X, INDEX, FUN, ..., default, simplify")
def _tapply(
    w: Statements, name: str, x: Any, index: Any, fun: Any, dots: Call, *options: Any
) -> Operand:
    call, (codes, levels) = caller(w, fun, dots, *options), _groups(w, index)
    values = w.lent(w.as_items(w.data(x, LOGICAL)))
    w.check("eq", values.size, codes.size)
    w.check("sle", levels.size, str(_MOST_GROUPS))

    def result(at: str) -> Operand:
        level = Scalar(levels.at(at), DOUBLE)
        group = written_as(w, "values[codes == level]", values=values, codes=codes, level=level)
        w.check("ne", group.size, "0")
        return w.as_scalar(w.data(call(group), LOGICAL))

    if values.dims:
        raise UnsupportedError
    return _passing_for_vector(w, gathered(w, levels.size, result, None))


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
