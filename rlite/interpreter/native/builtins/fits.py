"""Parts of a linear model that was fitted before the loop, as a residual bootstrap needs."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.native.builtins.regression import extracted
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.containers import Outcome, view
from rlite.interpreter.native.operands import Known, UnsupportedError, call_of
from rlite.interpreter.native.places import LongView
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import Symbol
from rlite.runtime.environment import UNBOUND
from rlite.runtime.evaluator import current
from rlite.runtime.values import RList

_GENERICS = {"resid": "residuals", "coefficients": "coef"}


class _Part(LongView):
    """The evaluator works it out when the program starts."""

    def __init__(self, generic: str) -> None:
        self.generic = generic

    def __call__(self, fit: RList) -> Any:
        is_whole = all(fit[name] is not None for name in ("residuals", "fitted.values"))
        return current().call(self.generic, fit) if is_whole else UNBOUND


@writes("fitted residuals resid coef coefficients", "object")
def _part_of_fit(w: Statements, name: str, x: Any) -> Any:
    fit, generic = w.value(x), _GENERICS.get(name, name)
    if isinstance(fit, Known) and isinstance(fit.value, Outcome):
        if not fit.value.classes and generic == "coef":  # as from `lm.fit`
            w.require_no_method(generic, ("list", "default"), but_ours=True)
            return w.value(call_of(Known("$"), fit, Symbol("coefficients")))
        return extracted(w, generic, fit)
    if not isinstance(fit, Known) or type(fit.value) is not RList or fit.value.classes != ("lm",):
        raise UnsupportedError
    w.require_no_method(generic, ("lm", "default"), but_ours=True)
    return w.read(view(w, fit, _Part(generic), "$"))
