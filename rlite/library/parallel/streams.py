"""Independent streams of random numbers for workers, from L'Ecuyer's generator."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from rlite.library.api import Evaluator, Integers, RError, Value, builtin
from rlite.runtime.seed import KINDS, SEED, current_seed, random_stream
from rlite.runtime.values import Integer

KIND = "L'Ecuyer-CMRG"
# Each half of the state is a recurrence of order three: its modulus and its coefficients.
_RECURRENCES = ((4294967087, (-810728, 1403580, 0)), (4294944443, (-1370589, 0, 527612)))


def _advanced(seed: Integers, doublings: int) -> Integer:
    """The seed after 2 ^ `doublings` draws."""
    if len(seed) != 7 or seed[0] % 100 != KINDS.index(KIND):
        raise RError("invalid value of 'seed'")
    words = seed.view(np.uint32).tolist()
    for start, (modulus, coefficients) in zip((1, 4), _RECURRENCES, strict=True):
        step = np.array([(0, 1, 0), (0, 0, 1), coefficients], dtype=object)
        for _ in range(doublings):
            step = step.dot(step) % modulus
        words[start : start + 3] = step.dot(words[start : start + 3]) % modulus
    return Integer(np.array(words, dtype=np.uint32).view(np.int32))


@builtin("nextRNGStream(seed)")
def next_stream(seed: Integers) -> Integer:
    """A value for `.Random.seed` that is 2^127 draws further along L'Ecuyer's generator."""
    return _advanced(seed, 127)


@builtin("nextRNGSubStream(seed)")
def next_substream(seed: Integers) -> Integer:
    """A value for `.Random.seed` that is 2^76 draws further along L'Ecuyer's generator."""
    return _advanced(seed, 76)


@contextmanager
def drawing_from(r: Evaluator, seed: Value) -> Iterator[None]:
    """Leave the session's own stream as it is. With no seed, the draws are unpredictable."""
    own = current_seed(r)
    if seed is None:
        r.call("set.seed", None, "default", "default", "default")
    else:
        r.global_env.set(SEED, seed)
    try:
        yield
    finally:
        r.global_env.set(SEED, own)
        random_stream(r)
