"""Seeding the random stream, and sampling from it."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from rlite.estimation.random import sampling
from rlite.estimation.random.stream import RandomStream
from rlite.library.api import MISSING, Evaluator, Invisible, Missing, RError, Value, builtin, warn
from rlite.runtime.attributes import is_numeric, is_object
from rlite.runtime.build import boxed, strings
from rlite.runtime.coerce import as_doubles, as_logicals
from rlite.runtime.deferred import IntegerRange
from rlite.runtime.errors import check_length
from rlite.runtime.frames import is_bare
from rlite.runtime.seed import KINDS, NORMAL_KINDS, SAMPLE_KINDS, check_kinds, random_stream
from rlite.runtime.subset import take
from rlite.runtime.values import MAX_INTEGER, NA_LOGICAL, Array, Atomic, Double, Integer, length

_DEFAULT_KINDS = ("Mersenne-Twister", "Inversion", "Rejection")
_LARGEST_POPULATION = 4.5e15
_SHORT = 1000  # elements, or weights
_ONE = np.array(1, dtype=np.int32)  # quicker to add than a Python int


def _kind(given: str | None, choices: tuple[str, ...], default: str, complaint: str) -> str | None:
    if given is None or given in choices:
        return given
    matches = [choice for choice in (*choices, "default") if choice.startswith(given)]
    if len(matches) != 1:
        raise RError(f"'{given}' is not a valid {complaint}")
    return default if matches == ["default"] else matches[0]


def _set_kinds(
    stream: RandomStream, kind: str | None, normal_kind: str | None, sample_kind: str | None
) -> None:
    kind = _kind(kind, KINDS, _DEFAULT_KINDS[0], "abbreviation of an RNG")
    normal_kind = _kind(normal_kind, NORMAL_KINDS, _DEFAULT_KINDS[1], "choice")
    sample_kind = _kind(sample_kind, SAMPLE_KINDS, _DEFAULT_KINDS[2], "choice")
    check_kinds(kind, normal_kind)
    if kind is not None:
        stream.use_engine(kind, int(stream.uniform() * (2**32 - 1)))
    if normal_kind is not None:
        stream.box_muller, stream.spare_normal = normal_kind == "Box-Muller", None
    if sample_kind is not None:
        stream.rounding = sample_kind == "Rounding"
    if kind == "Marsaglia-Multicarry":
        warn("RNGkind: Marsaglia-Multicarry has poor statistical properties")
    if sample_kind == "Rounding":
        warn("non-uniform 'Rounding' sampler used")


@builtin("set.seed(seed, kind = NULL, normal.kind = NULL, sample.kind = NULL)", visible=False)
def set_seed(
    r: Evaluator, seed: Value, kind: str | None, normal_kind: str | None, sample_kind: str | None
) -> None:
    """Start the random numbers from a point that the whole number `seed` fixes."""
    number = seed if type(seed) is int else as_doubles(seed).item(0) if length(seed) else math.nan
    if seed is not None and not abs(number) < MAX_INTEGER + 1:
        raise RError("supplied seed is not a valid integer")
    stream = random_stream(r)
    if not kind is normal_kind is sample_kind is None:
        _set_kinds(stream, kind, normal_kind, sample_kind)
    stream.seed(None if seed is None else int(number))


@builtin("RNGkind(kind = NULL, normal.kind = NULL, sample.kind = NULL)")
def rng_kind(
    r: Evaluator, kind: str | None, normal_kind: str | None, sample_kind: str | None
) -> Value | Invisible:
    """Choose how uniform numbers, normal variates and samples are made; gives the old choices."""
    stream = random_stream(r)
    normal = "Box-Muller" if stream.box_muller else "Inversion"
    before = strings([stream.kind, normal, SAMPLE_KINDS[not stream.rounding]])
    _set_kinds(stream, kind, normal_kind, sample_kind)
    return before if kind is normal_kind is sample_kind is None else Invisible(before)


@builtin("RNGversion(vstr)")
def rng_version(r: Evaluator, vstr: Value) -> Value | Invisible:
    """Make random numbers as the given version of R did by default."""
    parts = str(boxed(r.call("as.character", vstr)).data[0] if length(vstr) else "").split(".")
    if len(parts) < 2 or not all(part.isdecimal() for part in parts[:2]):
        raise RError("malformed version string")
    version = int(parts[0]), int(parts[1])
    normal = "Inversion" if version >= (1, 7) else "Buggy Kinderman-Ramage"
    return rng_kind(r, _DEFAULT_KINDS[0], normal, SAMPLE_KINDS[version >= (3, 6)])


def _size(size: Value) -> int:
    if (type(size) is float or type(size) is int) and 0 <= size <= MAX_INTEGER:
        return int(size)
    if length(size) != 1 or not 0 <= (number := as_doubles(size).item(0)) < math.inf:
        raise RError("invalid 'size' argument")
    return check_length(number)


def _replace(replace: Value) -> bool:
    if replace is True or replace is False:
        return replace
    if length(replace) != 1 or (truth := as_logicals(replace)[0]) == NA_LOGICAL:
        raise RError("invalid 'replace' argument")
    return bool(truth)


def _checked_weights(weights: Array) -> sampling.Weights:
    if not np.isfinite(weights).all():
        raise RError("NA in probability vector")
    if np.count_nonzero(weights < 0):
        raise RError("negative probability")
    if not np.count_nonzero(weights):
        raise RError("too few positive probabilities")
    return sampling.Weights(weights)


@lru_cache(maxsize=64)
def _familiar_weights(raw: bytes) -> sampling.Weights:
    """A simulation samples by the same few weights again and again."""
    return _checked_weights(np.frombuffer(raw))


def _weights(prob: Value, n: int) -> sampling.Weights:
    if len(weights := as_doubles(prob)) != n:
        raise RError("incorrect number of probabilities")
    return _familiar_weights(weights.tobytes()) if n <= _SHORT else _checked_weights(weights)


def _position(r: Evaluator, n: int, replace: bool, prob: Value) -> int:
    if prob is None:
        return sampling.random_index(random_stream(r), n)
    return _weights(prob, n).one(random_stream(r), replace)


def _positions(r: Evaluator, n: int, size: int, replace: bool, prob: Value) -> Array:
    if size and not n:
        raise RError("invalid first argument")
    if size > n and not replace:
        raise RError("cannot take a sample larger than the population when 'replace = FALSE'")
    if prob is None:
        return sampling.sample_positions(random_stream(r), n, size, replace)
    if (weights := _weights(prob, n)).positive < size and not replace:
        raise RError("too few positive probabilities")
    return weights.sample(random_stream(r), size, replace)


def _numbered(positions: Array, n: float) -> Atomic:
    if n > MAX_INTEGER:
        return Double(positions + 1.0)
    numbers = positions.astype(np.int32)
    numbers += _ONE
    return Integer(numbers)


@builtin("sample.int(n, size = n, replace = FALSE, prob = NULL, useHash = NULL)")
def sample_int(
    r: Evaluator, n: float, size: Value | Missing, replace: Value, prob: Value, usehash: bool | None
) -> Value:
    """A random sample of the whole numbers from 1 to `n`."""
    if not 0 <= n <= _LARGEST_POPULATION:
        raise RError("invalid first argument")
    count, repeats = _size(n if size is MISSING else size), _replace(replace)
    if count == 1 <= n <= MAX_INTEGER:
        return _position(r, int(n), repeats, prob) + 1
    if usehash is None or repeats or prob is not None or count > n:
        return _numbered(_positions(r, int(n), count, repeats, prob), n)
    if usehash and count > n / 2:
        raise RError("This algorithm is for size <= n/2")
    draw = sampling.without_repeats if usehash else sampling.without_replacement
    return _numbered(draw(random_stream(r), int(check_length(n) if not usehash else n), count), n)


@builtin("sample(x, size, replace = FALSE, prob = NULL)")
def sample(r: Evaluator, x: Value, size: Value | Missing, replace: Value, prob: Value) -> Value:
    """A random sample of the elements of `x`, or of `1:x` if `x` is one number.

    Without `size` it is a random permutation. `prob` gives each element's weight.
    """
    if isinstance(x, Integer) and x.attrs and is_bare(x) and len(x.data) > 1:  # a factor
        return Integer(boxed(sample(r, Integer(x.data), size, replace, prob)).data, x.attrs)
    plain = x if isinstance(x, Atomic) and not x.attrs else None
    n = len(plain) if plain is not None else int(r.call("length", x)) if is_object(x) else length(x)
    if n == 1 and is_numeric(x) and (not is_object(x) or r.call("is.numeric", x)):
        top = float(x) if isinstance(x, (int, float)) else as_doubles(x).item(0)
        if 1 <= top < math.inf:
            return sample_int(r, top, size, replace, prob, None)
    count, repeats = n if size is MISSING else _size(size), _replace(replace)
    if isinstance(x, Atomic) and x.attrs and x.attrs.keys() == {"names"}:
        return take(x, _positions(r, n, count, repeats, prob))
    if plain is None:
        return r.call("[", x, _numbered(_positions(r, n, count, repeats, prob), n))
    if n > _SHORT and type(plain) is IntegerRange and type(numbers := plain.pending) is range:
        chosen = numbers.start + numbers.step * _positions(r, n, count, repeats, prob)
        return Integer(chosen.astype(np.int32))  # without making the whole range
    if count == 1 and n:
        return plain.element(_position(r, n, repeats, prob))
    return plain.like(plain.data.take(_positions(r, n, count, repeats, prob)))
