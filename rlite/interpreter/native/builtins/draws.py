"""Random draws of several numbers that belong together."""

from __future__ import annotations

from typing import Any

from rlite.estimation.random import counts, variates
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import INTEGER, Operand, UnsupportedError
from rlite.interpreter.native.operations import count


@writes("rmultinom", "n, size, prob")
def _multinomial(w: Expressions, name: str, n: Any, size: Any, prob: Any) -> Operand:
    samples, total, chances = w.count_of(n), w.count_of(size), w.copied(w.items(prob))
    w.check("slt", total, str(counts.LARGEST_INTEGER))
    if chances.dims:
        raise UnsupportedError
    w.succeed(variates.make_successive, w.array(chances))
    drawn = w.blank(w.count_by("mul", chances.size, samples), INTEGER)
    arrays = w.array(chances), w.array(drawn)
    w.routine(variates.fill_multinomial, "i64", w.stream(), count(total), *arrays)
    return drawn._replace(axes=(chances.axes[0], None), dims=(chances.size, samples))
