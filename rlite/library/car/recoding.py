"""Recoding values, and other small helpers for data."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from rlite.estimation.random.sampling import sample_positions
from rlite.formula.matrices import like
from rlite.library.api import (
    MISSING,
    Caller,
    Count,
    DataFrame,
    Environment,
    Evaluator,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    warn,
)
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.build import boxed, integers
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.number_text import parse_number
from rlite.runtime.seed import random_stream
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import Character, RList
from rlite.syntax.parser import parse_one

_QUOTED = r"""'[^']*'|"[^"]*"|\([^()]*\)"""
_OPEN_ENDS = {"lo": -math.inf, "hi": math.inf}


def _split(text: str, mark: str) -> list[str]:
    """Split at a mark, except inside quotes or parentheses."""
    cuts = [found for found in re.finditer(f"{_QUOTED}|({re.escape(mark)})", text) if found[1]]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def _value(r: Evaluator, text: str, env: Environment) -> Value:
    try:
        return _OPEN_ENDS[text] if text in _OPEN_ENDS else r.eval(parse_one(text), env)
    except RError as error:
        raise RError(f"in recode term: {text}\n  message: {error.message}") from None


def _matched(r: Evaluator, values: Value, source: str, interval: str, env: Environment) -> Any:
    if source == "else":
        return np.ones(len(boxed(values)), dtype=bool)
    ends = [_value(r, part, env) for part in _split(source, interval)]
    if len(ends) == 1:
        return r.call("%in%", values, ends[0])
    return r.call(
        "which", r.call("&", r.call(">=", values, ends[0]), r.call("<=", values, ends[-1]))
    )


@builtin(
    'recode(var, recodes, as.factor, as.numeric = TRUE, levels, to.value = "=", interval = ":",'
    ' separator = ";")',
    aliases=("Recode",),
)
def recode(
    r: Evaluator,
    caller: Caller,
    var: Value,
    recodes: str,
    as_factor: bool | Missing,
    as_numeric: bool,
    levels: Value | Missing,
    to_value: str,
    interval: str,
    separator: str,
) -> Any:
    """Replace values by rules such as "1:3 = 'low'; c(4, 5) = 'high'; else = NA".

    The first rule that fits a value decides. `lo` and `hi` are open ends of a range.
    """
    result = values = r.call("as.character", var) if is_factor(var) else var
    for rule in filter(None, _split(recodes, separator)[::-1]):
        if len(parts := _split(rule, to_value)) != 2:
            raise RError(f"in recode term: {rule}\n  it must have the form old {to_value} new")
        chosen = _matched(r, values, parts[0], interval, caller)
        result = r.call("[<-", result, chosen, value=_value(r, parts[1], caller))
    if is_factor(var) if as_factor is MISSING else as_factor:
        return r.call("factor", result) if levels is MISSING else r.call("factor", result, levels)
    is_text = isinstance(boxed(result), Character)
    if (
        as_numeric
        and is_text
        and all(t is None or parse_number(t) is not None for t in as_strings(result))
    ):
        return as_doubles(result)
    return result


@builtin("some(x, n = 10, ...)")
def some(r: Evaluator, x: Value, n: Count) -> Value:
    """A few elements or rows picked at random, in their own order."""
    count = row_count(x)
    chosen = np.sort(sample_positions(random_stream(r), count, min(n, count))) + 1
    if is_frame(x) or len(dim_of(x) or ()) == 2:
        return r.call("[", x, chosen, MISSING, drop=False)
    return r.call("[", x, chosen)


@builtin("logit(p, percents, adjust)")
def logit(r: Evaluator, p: Value, percents: bool | Missing, adjust: float | Missing) -> Value:
    """The log odds of proportions or percentages, pulled in from 0 and 1 by `adjust`."""
    shares = as_doubles(p)
    if percents is MISSING and (percents := bool(np.any(shares > 1))):
        r.message("Note: largest value of p > 1 so values of p interpreted as percents")
    shares = shares / 100 if percents else shares
    if np.any(np.abs(shares - 0.5) > 0.5):
        raise RError(f"p must be in the range 0 to {100 if percents else 1}")
    if isinstance(adjust, Missing):
        adjust = 0.025 if np.isin(shares, (0, 1)).any() else 0.0
        if adjust:
            warn("proportions remapped to (0.025, 0.975)")
    shares = 0.5 + (1 - 2 * adjust) * (shares - 0.5)
    return like(p, np.log(shares / (1 - shares)))


@builtin("whichNames(names, object, ...)")
def which_names(r: Evaluator, names: Strings, object: Value) -> Value:
    """The places of some names among the row names of a data frame, or in a vector."""
    known = r.call("rownames", object) if inherits(object, "data.frame") else object
    places = as_integers(r.call("match", names, known))
    if absent := names[places < 0].tolist():
        warn(f"{', '.join(name or 'NA' for name in absent)} not matched")
    return integers(places[places > 0], names[places > 0])


@builtin("wcrossprod(x, y, w)")
def weighted_cross_product(r: Evaluator, x: Value, y: Value | Missing, w: Value | Missing) -> Value:
    """`t(x) %*% diag(w) %*% y`, where `y` is `x` unless it is given."""
    y = x if y is MISSING else y
    return r.call("crossprod", x, y if w is MISSING else r.call("*", y, w))


@builtin(
    "strings2factors(object, which, not, exclude.unique = TRUE, levels = list(),"
    " verbose = TRUE, ...)"
)
def strings_to_factors(
    r: Evaluator, object: DataFrame, which: Strings | None, not_: Strings | None,
    exclude_unique: bool, levels: RList, verbose: bool,
) -> Value:  # fmt: skip
    """A data frame with its columns of text as factors, but for those that never repeat a value."""
    made = {}
    for name, column in object.items():
        is_chosen = (which is None or name in which) and (not_ is None or name not in not_)
        if not is_chosen or not isinstance(boxed(column), Character):
            continue
        if not r.call("anyDuplicated", column):
            if exclude_unique:
                continue
            warn(f"all values of {name} are unique")
        made[name] = r.call("factor", column, levels[name] or MISSING)
    if verbose and len(made) > 1:
        r.out.line(
            f"\nThe following character variables were converted to factors\n {' '.join(made)} "
        )
    elif verbose:
        r.out.write(f"\n {''.join(made)} was converted to a factor")
    return with_parts(object, made)
