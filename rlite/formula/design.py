"""Design matrices, built a block of rows at a time so that a large fit never holds a whole one."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.blocks import whole
from rlite.formula.contrasts import (
    check_levels,
    codable_factor,
    contrast_choice,
    contrast_matrix,
    with_contrasts,
)
from rlite.formula.frame import term_columns, term_levels
from rlite.formula.matrices import axis_names
from rlite.formula.terms import Terms, read_terms
from rlite.runtime.attributes import dim_of, names_of
from rlite.runtime.build import boxed, integers, matrix, named_list, numbered, shape_attrs, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.errors import RError, check_length
from rlite.runtime.evaluator import warn
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import row_count, row_names
from rlite.runtime.values import (
    NA_REAL,
    Array,
    Attrs,
    Character,
    Double,
    Integer,
    Logical,
    RList,
    Value,
    Vector,
    length,
)

INTERCEPT = "(Intercept)"
_FEW_LEVELS, _FEW_ROWS = 100, 500


class _Part(NamedTuple):
    """The columns that one variable brings to a term."""

    names: list[str]
    values: Array  # (columns, rows); for a factor (columns, 1 + levels), with NA first
    codes: Array | None
    are_dummies: bool = False

    def block(self, rows: slice | Array, out: Array | None = None) -> Array:
        if self.codes is not None:
            codes = self.codes[rows]
            if self.are_dummies and len(codes) > _FEW_ROWS and codes.item(codes.argmin()) > 0:
                return self._indicators(codes, out)
            return self.values.take(codes, 1, out, "clip")  # NA clips to zero
        if out is None:
            return self.values[:, rows]
        out[:] = self.values[:, rows]
        return out

    def _indicators(self, codes: Array, out: Array | None) -> Array:
        count, beyond = self.values.shape
        levels = np.arange(beyond - count, beyond, dtype=codes.dtype)[:, None]
        if out is None:
            return (codes == levels).astype(np.float64)
        out[:] = codes == levels
        return out


def _suffixes(names: Array | None, count: int) -> list[str]:
    if names is None:
        return numbered(count)
    return ["NA" if name is None else name for name in names.tolist()]


def _numeric_part(label: str, column: Any) -> _Part:
    if not isinstance(column, (Double, Integer)):
        raise RError(f"variables of type '{column.kind}' are invalid in model matrices")
    count = math.prod(dim[1:]) if column.attrs and (dim := column.dim) else 1
    if count == 1:
        return _Part([label], as_doubles(column)[None], None)
    suffixes = _suffixes(axis_names(column, 1), count)
    values = as_doubles(column).reshape(count, row_count(column))
    return _Part([label + suffix for suffix in suffixes], values, None)


def _dummies(label: str, levels: Value, first: int) -> tuple[list[str], Array]:
    """The names and `_Part.values` of the indicators of the levels from the `first` on."""
    texts = as_strings(levels)
    check_length(len(texts) ** 2)
    values = np.eye(len(texts) - first, len(texts) + 1, first + 1)
    values[:, 0] = NA_REAL
    return [label + suffix for suffix in _suffixes(texts[first:], len(values))], values


_usual_dummies = lru_cache(maxsize=32)(_dummies)  # a simulation codes one factor many times


def _factor_part(label: str, factor: Integer, all_dummies: bool) -> _Part:
    levels = factor.attr("levels")
    count = length(levels)
    if all_dummies or contrast_choice(factor) == "contr.treatment":
        make = _usual_dummies if count <= _FEW_LEVELS else _dummies
        return _Part(*make(label, levels, int(not all_dummies)), factor.data, True)
    contrasts = boxed(contrast_matrix(factor))
    if (dim_of(contrasts) or (0,))[0] != count:
        raise RError("wrong number of contrast matrix rows")
    values = np.full((len(contrasts) // count, count + 1), NA_REAL)
    values[:, 1:] = as_doubles(contrasts).reshape(-1, count)
    suffixes = _suffixes(axis_names(contrasts, 1), len(values))
    return _Part([label + suffix for suffix in suffixes], values, factor.data)


def _factors(model: Terms, columns: list[Any], contrasts: Value) -> dict[int, Integer]:
    """The predictors that are coded by contrasts, by place."""
    found = {}
    for place in range(model.response, len(columns)):
        column = columns[place]
        if isinstance(column, (Character, Logical)) or (column.attrs and is_factor(column)):
            found[place] = codable_factor(column)
            check_levels(found[place])
    if contrasts is None:
        return found
    if not isinstance(contrasts, RList):
        warn("non-list contrasts argument ignored")
        return found
    if len(contrasts) and names_of(contrasts) is None:
        raise RError("invalid 'contrasts.arg' argument")
    for name, choice in contrasts.items():
        if name not in model.names:
            warn(f"variable '{name}' is absent, its contrast will be ignored")
            continue
        place, dim = model.names.index(name), dim_of(choice)
        found[place] = with_contrasts(
            found.get(place, columns[place]), choice, dim[-1] if dim else None
        )
    return found


class Design:
    """The design matrix of a terms object on a model frame."""

    def __init__(self, terms: Value, frame: RList, contrasts: Value = None) -> None:
        model = read_terms(terms)
        columns = term_columns(model, frame)
        factors = _factors(model, columns, contrasts)
        self.frame = frame
        self.rows = row_count(frame)
        self.intercept = model.intercept
        self.names = [INTERCEPT] if model.intercept else []
        self.assign = [0] * len(self.names)
        self._terms: list[list[_Part]] = []
        self.contrasts, self._model, self._factors = None, model, factors
        if factors:
            choices = {model.names[place]: contrast_choice(f) for place, f in factors.items()}
            self.contrasts = named_list(choices)
        spans_constant = model.intercept
        for number, term in enumerate(model.codings, start=1):
            if model.response and term == [(0, 1)]:
                warn("the response appeared on the right-hand side and was dropped")
                warn(f"problem with term {number} in model.matrix: no columns are assigned")
                continue
            parts = []
            for place, coding in term:
                label = model.variable_labels[place]
                if place in factors:
                    all_dummies = coding == 2 or not spans_constant
                    parts.append(_factor_part(label, factors[place], all_dummies))
                    spans_constant = True
                else:
                    parts.append(_numeric_part(label, columns[place]))
            self._add_term(number, parts)
        self.shape = (self.rows, len(self.names))

    def _add_term(self, number: int, parts: list[_Part]) -> None:
        names = parts[0].names
        for part in parts[1:]:
            check_length(len(names) * len(part.names) * max(self.rows, 1))
            names = [f"{left}:{right}" for right in part.names for left in names]
        self._terms.append(parts)
        self.names += names
        self.assign += [number] * len(names)

    def fill(self, rows: slice | Array, out: Array) -> None:
        """Write these rows into `out`, transposed."""
        start = int(self.intercept)
        out[:start] = 1
        for parts in self._terms:
            if len(parts) == 1:
                end = start + len(parts[0].names)
                parts[0].block(rows, out[start:end])
                start = end
                continue
            block = parts[0].block(rows)
            for part in parts[1:-1]:
                block = (part.block(rows)[:, None] * block).reshape(-1, out.shape[1])
            last = parts[-1].block(rows)
            product = out[start : start + len(last) * len(block)]
            start += len(product)
            np.multiply(last[:, None], block, out=product.reshape(len(last), *block.shape))

    def levels(self) -> RList | None:
        """The `xlevels` of a fit."""
        return term_levels(self._model, self.frame, self._factors)

    def array(self) -> Array:
        """The whole (rows, columns) matrix."""
        check_length(self.rows * len(self.names))
        return whole(self)

    def attrs(self) -> Attrs:
        attrs = shape_attrs(self.shape, (row_names(self.frame), strings(self.names)))
        attrs["assign"] = integers(self.assign)
        return attrs if self.contrasts is None else {**attrs, "contrasts": self.contrasts}

    def without_intercept(self) -> Vector:
        """The matrix without its column of ones."""
        first = int(self.intercept)
        return matrix(self.array()[:, first:], row_names(self.frame), self.names[first:])

    def matrix(self) -> Double:
        """What `model.matrix` gives."""
        return Double(self.array().ravel(order="F"), self.attrs())
