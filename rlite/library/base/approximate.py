"""Matching that allows for misspelling: `agrep`, on the edit distance."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.estimation.edit_distance import Costs, edit_distances
from rlite.library.api import RError, Value, builtin
from rlite.library.base.patterns import chosen
from rlite.library.base.regex_syntax import known_pattern, translated
from rlite.library.base.text_values import as_bytes, character_of, first_of, map_texts
from rlite.runtime.attributes import names_of
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import NA_REAL, Array, Character, Logical, length

EDITS = ("insertions", "deletions", "substitutions")
FUZZY_FORMALS = "max.distance = 0.1, costs = NULL, ignore.case = FALSE"
_USUAL_SHARE = 0.1


def _by_name(x: Value, known: Sequence[str], argument: str) -> dict[str, float]:
    found, names = {}, names_of(x)
    for name, number in zip([""] if names is None else names, as_doubles(x), strict=False):
        if len(fits := [each for each in known if name and each.startswith(name)]) != 1:
            raise RError(f"'{argument}' must have names among {', '.join(known)}")
        if not number >= 0:
            raise RError(f"'{argument}' components must be non-negative")
        found[fits[0]] = float(number)
    return found


def read_costs(costs: Value) -> Costs:
    given = _by_name(costs, EDITS, "costs")
    return Costs(*(given.get(name, 1.0) for name in EDITS))


def compared_texts(x: Value, by_bytes: bool) -> Character:
    return character_of(as_bytes(x) if by_bytes else x)


def distances(x: Character, y: Character, costs: Costs, partial: bool, ignore_case: bool) -> Array:
    """The edit distance from each string of `x` to each of `y`, as a matrix."""
    fold = str.lower if ignore_case else str
    sources, targets = (map_texts(fold, each, "").tolist() for each in (x, y))
    table = edit_distances(sources, targets, costs, partial)
    table[x.na_mask()] = table[:, y.na_mask()] = NA_REAL
    return table


def _bounds(max_distance: Value, size: int, costs: Costs) -> dict[str, int]:
    """The most that a match may cost, and the most edits of each kind and of "all"."""
    if not length(max_distance):
        raise RError("invalid 'max.distance' argument")
    if names_of(max_distance) is None:
        given = {"cost": float(as_doubles(max_distance)[0])}
    else:
        given = _by_name(max_distance, ("cost", "all", *EDITS), "max.distance")
    if "cost" not in given:
        given.setdefault("all", _USUAL_SHARE)
    return {
        name: math.ceil(most * size * (max(costs) if name == "cost" else 1))
        if most < 1
        else int(most)
        for name, most in given.items()
    }


def fuzzy_pattern(
    pattern: str, fixed: bool, ignore_case: bool, costs: Costs, bounds: dict[str, int]
) -> Any:
    """A compiled pattern whose `search` finds the closest match within some bounds."""
    import regex

    most = bounds.get("all", bounds.get("cost", len(pattern)) + len(pattern) * (0 in costs))
    limits = [f"{name[0]}<={bounds.get(name, most)}" for name in EDITS] + [f"e<={most}"]
    if "cost" in bounds:
        limits.append("{}i+{}d+{}s<={}".format(*map(int, costs), bounds["cost"]))
    (known := known_pattern(pattern, False, fixed)).compiled  # noqa: B018 - it reports a bad one
    source = f"(?bs{'i' * ignore_case})(?:{translated(known)[0]}){{{','.join(limits)}}}"
    return regex.compile(source)


def read_fuzzy(
    pattern: Value, max_distance: Value, costs: Value, by_bytes: bool
) -> tuple[str, Costs, dict[str, int]]:
    if not (wanted := first_of(as_bytes(pattern) if by_bytes else pattern, "pattern")):
        raise RError("'pattern' must be a non-empty character string")
    whole = Costs(*map(float, map(int, read_costs(costs))))
    return wanted, whole, _bounds(max_distance, len(wanted), whole)


def _near(
    pattern: Value, x: Value, max_distance: Value, costs: Value, ignore_case: bool, fixed: bool,
    by_bytes: bool,
) -> Array:  # fmt: skip
    wanted, prices, bounds = read_fuzzy(pattern, max_distance, costs, by_bytes)
    texts = compared_texts(x, by_bytes)
    if fixed and bounds.keys() in ({"cost"}, {"all"}):
        prices = prices if "cost" in bounds else Costs()
        return distances(character_of(wanted), texts, prices, True, ignore_case)[0] <= max(
            bounds.values()
        )
    search = fuzzy_pattern(wanted, fixed, ignore_case, prices, bounds).search
    return map_texts(search, texts, False, bool)


@builtin(f"agrep(pattern, x, {FUZZY_FORMALS}, value = FALSE, fixed = TRUE, useBytes = FALSE)")
def agrep(
    pattern: Value, x: Value, max_distance: Value, costs: Value, ignore_case: bool, value: bool,
    fixed: bool, usebytes: bool,
) -> Any:  # fmt: skip
    """The positions of the strings that contain something close to `pattern`."""
    return chosen(x, _near(pattern, x, max_distance, costs, ignore_case, fixed, usebytes), value)


@builtin(f"agrepl(pattern, x, {FUZZY_FORMALS}, fixed = TRUE, useBytes = FALSE)")
def agrepl(
    pattern: Value, x: Value, max_distance: Value, costs: Value, ignore_case: bool, fixed: bool,
    usebytes: bool,
) -> Logical:  # fmt: skip
    """Whether each string contains something close to `pattern`."""
    found = _near(pattern, x, max_distance, costs, ignore_case, fixed, usebytes)
    return Logical(found.view(np.int8))
