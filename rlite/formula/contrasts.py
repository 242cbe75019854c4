"""The contrasts that code a factor in a design matrix."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.householder import decompose
from rlite.runtime.attributes import inherits, is_numeric
from rlite.runtime.build import boxed, matrix
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current, option
from rlite.runtime.factors import as_factor, is_factor, levels_of, make_factor
from rlite.runtime.values import Array, Character, Integer, Logical, Value


def codable_factor(x: Value) -> Integer:
    """A factor, or strings or logicals as one; logicals always have both levels."""
    vector = boxed(x)
    if isinstance(vector, Logical):
        return make_factor(vector.data.astype(np.intp), ("FALSE", "TRUE"))
    return as_factor(vector)


def contrast_choice(factor: Integer) -> Value:
    """A factor's own contrasts, a matrix or a function's name, or else the option's."""
    if (own := factor.attr("contrasts")) is not None:
        return own
    names = as_strings(option("contrasts"))
    if len(names) != 2:
        raise RError("invalid value for the option 'contrasts'")
    return names[int(inherits(factor, "ordered"))]


def check_levels(factor: Integer) -> None:
    if len(levels_of(factor)) < 2:
        raise RError("contrasts can be applied only to factors with 2 or more levels")


def contrast_matrix(factor: Integer) -> Any:
    """`contrasts(factor)`."""
    choice = boxed(contrast_choice(factor))
    if not isinstance(choice, Character):
        return choice
    r = current()
    function = r.find_function(choice.data[0], r.global_env)
    return r.call(function, factor.attr("levels"), contrasts=True)


def _completed(value: Value, levels: Array, how_many: int | None) -> Value:
    """A contrast matrix with `how_many` columns: cut short, or filled with orthogonal ones."""
    given = as_vector(value)
    dim = given.dim if given.dim and len(given.dim) == 2 else (len(given), 1)
    if dim[0] != len(levels):
        raise RError("wrong number of contrast matrix rows")
    columns = as_doubles(given).reshape(dim, order="F")
    names = given.dimnames[1] if given.dimnames and len(given.dimnames) == 2 else None
    wanted = len(levels) - 1 if how_many is None else how_many
    if dim[1] >= wanted:
        return matrix(columns[:, :wanted], levels, None if names is None else names[:wanted])
    qr = decompose(np.column_stack((np.ones(len(levels)), columns)))
    if qr.rank != dim[1] + 1:
        raise RError("singular contrast matrix")
    full = qr.qy(np.eye(len(levels)))[:, 1 : wanted + 1]
    full[:, : dim[1]] = columns
    return matrix(full, levels, None if names is None else [*names, *[""] * (wanted - dim[1])])


def with_contrasts(x: Value, value: Value, how_many: int | None = None) -> Integer:
    """`contrasts(x, how_many) <- value`."""
    if not is_factor(x) and not isinstance(boxed(x), Logical):
        raise RError("contrasts apply only to factors")
    factor = codable_factor(x)
    check_levels(factor)
    levels = levels_of(factor)
    if isinstance(value, Function):
        value = current().call(value, len(levels))
    if is_numeric(value):
        value = _completed(value, levels, how_many)
    elif value is not None and not isinstance(boxed(value), Character):
        raise RError("numeric contrasts or contrast name expected")
    return factor.with_attrs({"contrasts": value})
