"""How far apart strings are, and where one nearly occurs in another."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.edit_distance import Costs, edit_steps
from rlite.library.api import Value, builtin, not_supported
from rlite.library.base.approximate import (
    FUZZY_FORMALS,
    compared_texts,
    distances,
    fuzzy_pattern,
    read_costs,
    read_fuzzy,
)
from rlite.library.base.match_positions import NA_POSITION, NO_MATCH, positions_of
from rlite.library.base.text_values import map_texts
from rlite.runtime.attributes import names_of
from rlite.runtime.build import matrix, shape_attrs
from rlite.runtime.values import NA_INTEGER, Attrs, Character, Integer, RList


def _edit_attrs(x: Character, y: Character, costs: Costs, ignore_case: bool, *names: Any) -> Attrs:
    sources, targets = (map_texts(str.lower if ignore_case else str, each) for each in (x, y))
    steps = [None if None in (a, b) else edit_steps(a, b, costs) for b in targets for a in sources]
    counts = [NA_INTEGER if each is None else each.count(kind) for kind in "IDS" for each in steps]
    shape = shape_attrs((len(x), len(y), 3), (*names, ["ins", "del", "sub"]))
    return {
        "counts": Integer(np.array(counts, np.int32), shape),
        "trafos": Character(np.array(steps, object), shape_attrs((len(x), len(y)), names)),
    }


@builtin(
    "adist(x, y = NULL, costs = NULL, counts = FALSE, fixed = TRUE, partial = FALSE,"
    " ignore.case = FALSE, useBytes = FALSE)"
)
def adist(
    x: Value, y: Value, costs: Value, counts: bool, partial: bool, ignore_case: bool, usebytes: bool
) -> Value:
    """A matrix of how many single-letter edits turn each string of `x` into each of `y`."""
    if counts and partial:
        raise not_supported("'counts' with 'partial'")
    y, prices = x if y is None else y, read_costs(costs)
    prices = Costs(*map(float, map(int, prices))) if partial else prices
    texts, names = (
        (compared_texts(x, usebytes), compared_texts(y, usebytes)),
        (names_of(x), names_of(y)),
    )
    table = matrix(distances(*texts, prices, partial, ignore_case), *names)
    return table.with_attrs(_edit_attrs(*texts, prices, ignore_case, *names)) if counts else table


@builtin(f"aregexec(pattern, text, {FUZZY_FORMALS}, fixed = FALSE, useBytes = FALSE)")
def aregexec(
    pattern: Value, text: Value, max_distance: Value, costs: Value, ignore_case: bool, fixed: bool
) -> RList:
    """Where the closest match in each string, and each of its groups, starts."""
    wanted, prices, bounds = read_fuzzy(pattern, max_distance, costs, False)
    search = fuzzy_pattern(wanted, fixed, ignore_case, prices, bounds).search

    def locate(each: str) -> Value:
        return positions_of(list(match.regs) if (match := search(each)) else [NO_MATCH], {})

    return RList(map_texts(locate, compared_texts(text, False), NA_POSITION).tolist())
