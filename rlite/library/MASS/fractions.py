"""Numbers that are shown as fractions."""

from __future__ import annotations

import numpy as np

from rlite.estimation.continued_fractions import refine_fractions
from rlite.formula.matrices import like
from rlite.library.api import (
    MISSING,
    Count,
    Dispatch,
    Dots,
    Evaluator,
    Missing,
    Subscripts,
    Value,
    builtin,
    method,
)
from rlite.runtime.attributes import dim_of, inherits, is_numeric
from rlite.runtime.build import boxed, class_attr, shape_of, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, Character, Double, Vector, length


def _convergents(x: Array, cycles: int, max_denominator: float) -> tuple[Array, Array]:
    tops, bottoms = np.floor(x), np.ones(len(x))
    refine_fractions(
        x - tops, cycles, 1 / max_denominator if max_denominator else np.inf, tops, bottoms
    )
    return tops, bottoms


def _plain(x: Value) -> Value:
    return boxed(x).with_attrs({"class": None, "fracs": None}) if inherits(x, "fractions") else x


@builtin("rational(x, cycles = 10, max.denominator = 2000, ...)")
def rational(x: Value, cycles: Count, max_denominator: float) -> Value:
    """Numbers replaced by nearby simple fractions."""
    return like(_plain(x), np.divide(*_convergents(as_doubles(x), cycles, max_denominator)))


@builtin("fractions(x, cycles = 10, max.denominator = 2000, ...)", aliases=("as.fractions",))
def fractions(x: Value, cycles: Count = 10, max_denominator: float = 2000) -> Value:
    """Numbers that print as nearby simple fractions."""
    above, below = _convergents(as_doubles(x), cycles, max_denominator)
    numbers = as_strings(Double(np.concatenate((above, below)))).tolist()
    tops, bottoms = numbers[: len(above)], numbers[len(above) :]
    texts = [
        (top or "NA") if bottom == "1" else f"{top}/{bottom}"
        for top, bottom in zip(tops, bottoms, strict=True)
    ]
    classes = ("fractions", *(("matrix", "array") if len(dim_of(x) or ()) == 2 else ("numeric",)))
    values = like(_plain(x), above / below)
    return values.with_attrs({"fracs": strings(texts), "class": class_attr(classes)})


@builtin("is.fractions(f)")
def is_fractions(f: Value) -> bool:
    """Whether a value prints as fractions."""
    return inherits(f, "fractions")


@method("as.character.fractions(x, ...)")
def fraction_texts(x: Vector) -> Character:
    """The fractions as text, in the same shape."""
    return Character(
        as_strings(
            boxed(fractions(x)).attr("fracs")
            if len(x) != length(x.attr("fracs"))
            else x.attr("fracs")
        ),
        shape_of(x),
    )


@method("print.fractions(x, ...)", visible=False)
def print_fractions(r: Evaluator, x: Vector) -> Value:
    """Show numbers as fractions."""
    r.out.show(r.call("format", fraction_texts(x), justify="right"), quote=False)
    return x


def _as_fractions(x: Value) -> Value:
    return fractions(x) if is_numeric(x) else x


@method("Ops.fractions(e1, e2)")
def fraction_operator(r: Evaluator, dispatch: Dispatch, e1: Value, e2: Value | Missing) -> Value:
    """Arithmetic on fractions gives fractions."""
    operands = (e1,) if e2 is MISSING else (e1, e2)
    return _as_fractions(r.call(dispatch.generic, *map(_plain, operands)))


@method("Math.fractions(x, ...)", aliases=("Summary.fractions", "t.fractions"))
def fraction_function(r: Evaluator, dispatch: Dispatch, x: Value, dots: Dots) -> Value:
    """A function of fractions, as fractions."""
    return _as_fractions(r.call(dispatch.generic, _plain(x), dots))


@method("`[.fractions`(x, ...)", aliases=("[<-.fractions",))
def fraction_parts(r: Evaluator, dispatch: Dispatch, x: Value, dots: Subscripts) -> Value:
    """Some of the fractions, or all of them with some replaced."""
    return _as_fractions(r.call(dispatch.generic, _plain(x), dots))
