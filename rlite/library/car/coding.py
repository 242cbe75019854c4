"""R's contrasts, with column names that say which kind they are."""

from __future__ import annotations

from rlite.library.api import Evaluator, Value, builtin
from rlite.runtime.build import matrix


def _marked(r: Evaluator, kind: str, n: Value, contrasts: bool, **options: Value) -> Value:
    coding = r.call(f"contr.{kind}", n, contrasts=contrasts, **options)
    levels, titles = coding.dimnames
    if titles is None:
        titles = range(1, len(levels)) if kind == "helmert" else levels[:-1]
    mark = f"{kind[0].upper()}." if contrasts else ""
    return matrix(coding.shaped(), levels, [f"[{mark}{title}]" for title in titles])


@builtin("contr.Treatment(n, base = 1, contrasts = TRUE)")
def contr_treatment(r: Evaluator, n: Value, base: Value, contrasts: bool) -> Value:
    """Each level against a baseline."""
    return _marked(r, "treatment", n, contrasts, base=base)


@builtin("contr.Sum(n, contrasts = TRUE)")
def contr_sum(r: Evaluator, n: Value, contrasts: bool) -> Value:
    """Each level but the last against the mean of all."""
    return _marked(r, "sum", n, contrasts)


@builtin("contr.Helmert(n, contrasts = TRUE)")
def contr_helmert(r: Evaluator, n: Value, contrasts: bool) -> Value:
    """Each level against those before it."""
    return _marked(r, "helmert", n, contrasts)
