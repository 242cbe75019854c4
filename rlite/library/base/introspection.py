"""Looking at the search path, and at how values are stored."""

from __future__ import annotations

from collections import Counter
from typing import Any

from rlite.library.api import MISSING, Environment, Evaluator, Missing, RError, Value, builtin
from rlite.library.base.environments import search_name
from rlite.library.loader import search_path
from rlite.runtime.build import named_list, strings
from rlite.runtime.code import Function
from rlite.runtime.collation import collation_key


def _listed(env: Environment) -> list[str]:
    return sorted((name for name in env.names() if name[:1] != "."), key=collation_key)


@builtin("conflicts(where = search(), detail = FALSE)")
def conflicts(r: Evaluator, detail: bool) -> Value:
    """The names that more than one place on the search path defines."""
    places = {search_name(env): _listed(env) for env in search_path(r)}
    counts: Counter[str] = Counter()
    masked = []
    for names in places.values():
        masked += [name for name in names if counts[name]]
        counts.update(names)
    if not detail:
        return strings(masked)
    shared = {place: [n for n in names if counts[n] > 1] for place, names in places.items()}
    return named_list({place: names for place, names in shared.items() if names})


@builtin("tracemem(x)")
def tracemem(x: Value) -> str:
    """The address of a value. Its copies are not reported."""
    if x is None or isinstance(x, Function):
        raise RError("'tracemem' must not be used on NULL or on functions")
    return f"<{id(getattr(x, 'data', x)):#x}>"


@builtin("untracemem(x)", visible=False, ignore=("x",))
def untracemem() -> None:
    """Does nothing, since `tracemem` reports no copies."""


@builtin("prmatrix(x, rowlab, collab, quote = TRUE, right = FALSE, na.print = NULL)", visible=False)
def prmatrix(
    r: Evaluator, x: Value, rowlab: Value | Missing, collab: Value | Missing, quote: bool,
    right: bool, na_print: Value,
) -> Any:  # fmt: skip
    """Print a value as a matrix, with its own or other labels."""
    shown = grid = r.call("as.matrix", x)
    for setter, labels in ("rownames<-", rowlab), ("colnames<-", collab):
        shown = shown if labels is MISSING else r.call(setter, shown, value=labels)
    r.call("print.default", shown, quote=quote, right=right, na_print=na_print)
    return grid
