"""`integrate`, of a function that is itself machine code."""

from __future__ import annotations

from typing import Any

from rlite.estimation.arrays import EPSILON
from rlite.estimation.optimize import quadrature
from rlite.estimation.optimize.brent import DEFAULT_TOLERANCE
from rlite.estimation.optimize.extrapolation import TABLE_SIZE
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.containers import Outcome
from rlite.interpreter.native.emitter import literal
from rlite.interpreter.native.objectives import Objectives, packed, room
from rlite.interpreter.native.operands import DOUBLE, Known, Scalar
from rlite.interpreter.native.operations import real
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import MISSING, Call


@writes(
    "integrate",
    f"f, lower, upper, ..., subdivisions = 100, rel.tol = {DEFAULT_TOLERANCE!r}, abs.tol,"
    " stop.on.error = TRUE, keep.xy, aux",
)
def _integrate(
    w: Statements, name: str, f: Any, lower: Any, upper: Any, dots: Call, *options: Any
) -> Known:
    with w.shared.without_effects():
        low, high = (w.require_number(w.scalar(end).number) for end in (lower, upper))
        limit, relative = w.count_of(options[0]), w.scalar(options[1]).number
        absolute = relative if options[2] is MISSING else w.scalar(options[2]).number
        w.condition(options[3])
    w.check("sgt", limit, "0")
    w.require(w.test("ogt", relative, literal(50 * EPSILON)))
    is_bounded = w.both(w.is_finite(low), w.is_finite(high))
    count = w.select(
        is_bounded, "i64", str(quadrature.BOUNDED_POINTS), str(quadrature.UNBOUNDED_POINTS)
    )
    points, values, group = w.lent(w.blank(count)), w.lent(w.blank(count)), Objectives(w, f, dots)
    integrand = packed(
        quadrature.Integrand, group.filler(f, points, False, values), w.array(points),
        w.array(values), room(w, count), real(low), real(high),
    )  # fmt: skip
    partition = packed(
        quadrature.Partition, room(w, limit, str(quadrature.PIECE_SIZE)),
        room(w, str(quadrature.TOTALS_SIZE)), room(w, str(TABLE_SIZE)), real(relative),
        real(w.require_number(absolute)),
    )  # fmt: skip
    area, error, pieces, outcome = group.run(quadrature.area_under, "ddii", integrand, partition)
    w.check("eq", outcome, str(quadrature.OK))
    parts = {
        "value": lambda: Scalar(area, DOUBLE),
        "abs.error": lambda: Scalar(error, DOUBLE),
        "subdivisions": lambda: w.integer(pieces),
        "message": lambda: w.constant(quadrature.MESSAGES[quadrature.OK]),
    }
    return Known(Outcome({**parts, "call": None}, ("integrate",)))
