"""k-nearest-neighbour classification."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.extremes import all_finite
from rlite.estimation.learning.neighbours import neighbour_totals, winners
from rlite.estimation.random.sampling import sample_positions
from rlite.library.api import Evaluator, RError, Value, builtin, warn
from rlite.library.base.shapes import extents
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.build import doubles
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import as_factor, levels_of, make_factor
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array


def _classify(
    r: Evaluator,
    train: Array,
    test: Array | None,
    cl: Value,
    k: int,
    least: int,
    prob: bool,
    ties: bool,
) -> Value:
    classes = as_factor(cl)
    if len(classes) != len(train):
        raise RError("'train' and 'class' have different lengths")
    if classes.has_na() or not all_finite(train) or not (test is None or all_finite(test)):
        raise RError("no missing values are allowed")
    if k > (most := len(train) - (test is None)):
        warn(f"k = {k} exceeds number {most} of patterns")
        k = most
    if k < 1:
        raise RError(f"k = {k} must be at least 1")
    if test is not None and test.shape[1] != train.shape[1]:
        raise RError("dims of 'test' and 'train' differ")
    levels = levels_of(classes)
    # Without ties the first rows win, so a shuffle makes that choice a random one.
    order: Any = slice(None) if ties else sample_positions(random_stream(r), len(train))
    ballots = np.eye(len(levels) + 1, len(levels), -1, bool).take(classes.data[order], axis=0)
    votes = neighbour_totals(train[order], ballots, test, k, ties)
    votes = votes[np.argsort(order)] if test is None and not ties else votes
    floors = least - 1 - k + votes.sum(axis=1) if least > 0 else np.zeros(len(votes))
    result = make_factor(winners(votes, floors, least, random_stream(r)), levels)
    if not prob:
        return result
    shares = np.maximum(votes.max(axis=1), floors) / votes.sum(axis=1)
    return result.with_attrs({"prob": doubles(shares)})


@builtin("knn(train, test, cl, k = 1, l = 0, prob = FALSE, use.all = TRUE)")
def knn(
    r: Evaluator, train: Value, test: Value, cl: Value, k: int, l_: int, prob: bool, use_all: bool
) -> Value:
    """Classify each test row by the majority of its `k` nearest training rows."""
    queries = as_doubles(test)[None, :] if extents(test) is None else real_matrix(test)
    return _classify(r, real_matrix(train), queries, cl, k, l_, prob, use_all)


@builtin("knn1(train, test, cl)")
def knn1(r: Evaluator, train: Value, test: Value, cl: Value) -> Value:
    """Classify each test row as its nearest training row."""
    return knn(r, train, test, cl, 1, 0, False, True)


@builtin("knn.cv(train, cl, k = 1, l = 0, prob = FALSE, use.all = TRUE)")
def knn_cv(
    r: Evaluator, train: Value, cl: Value, k: int, l_: int, prob: bool, use_all: bool
) -> Value:
    """Classify each row by the majority of the `k` nearest other rows."""
    return _classify(r, real_matrix(train), None, cl, k, l_, prob, use_all)
