"""What a call of a builtin gave the first time, which tells machine code what to expect of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.interpreter.builtin import Builtin
from rlite.runtime.evaluator import current
from rlite.runtime.seed import draws_made
from rlite.runtime.values import SCALAR_KINDS, Atomic, RList, Value

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

_LONGEST, _MOST_PARTS = 10_000, 32
# The library's modules that only compute, but for functions that give their result invisibly.
_BASE = """applying binding combining conversions cumulative diagonals intervals linear_algebra
    margins matching maths matrices parallel_extremes patterns predicates products qr reductions
    runs scaling selecting sequences sets sorting special strings table_margins""".split()
_COMPUTING = tuple(
    f"rlite.library.{name}"
    for name in ("stats.", "MASS.", "splines.", "utils.combinations", "utils.head")
    + tuple(f"base.{module}" for module in (*_BASE, "random"))
)


class Sample(NamedTuple):
    function: Builtin
    value: Any  # without anything that is large; NULL stands for that
    is_visible: bool
    draws: bool

    def is_repeatable(self) -> bool:
        """Whether such a call changes nothing but the random stream, and gives something of use."""
        function = self.function
        method = (
            function if function.body else current().package_function(f"{function.name}.default")
        )
        body = getattr(method, "body", None)
        is_computing = body and body.__module__.startswith(_COMPUTING)
        return bool(is_computing) and self.is_visible and self.value is not None


def shortened(x: Value) -> Value:
    return x if type(x) in SCALAR_KINDS or (isinstance(x, Atomic) and len(x) <= _LONGEST) else None


def sampled(r: Machine, call: Any, function: Builtin, run: Callable[[], Value]) -> Value:
    """Make a call, and keep its sample on it."""
    call.sample, before = Sample(function, None, False, False), draws_made(r)
    result = run()
    kept = shortened(result)
    if (
        type(result) is RList
        and len(result.data) <= _MOST_PARTS
        and "names" in (result.attrs or ())
    ):
        labels = {name: result.attr(name) for name in ("names", "class")}
        kept = RList([*map(shortened, result.data)]).with_attrs(labels)
    call.sample = Sample(function, kept, r.visible, draws_made(r) != before)
    return result
