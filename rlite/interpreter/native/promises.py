"""Arguments that must not be evaluated ahead of the call. Their closure is written in line."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rlite.interpreter.native.emitter import FALSE, TRUE
from rlite.interpreter.native.operands import (
    LIST,
    NULL,
    Items,
    Store,
    UnsupportedError,
    form_of,
)
from rlite.interpreter.native.scopes import Scope

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions


class Postponed:
    """Each use writes the code for the argument, until one that is sure to come before the rest."""

    def __init__(self, w: Expressions, expr: Any, scope: Scope) -> None:
        self.w, self.expr, self.scope = w, expr, scope
        self.is_forced = w.cell("i1", FALSE)
        self.region = -1  # of the closure's body
        self.store: Store | None = None
        self.operand: Any = None
        self.is_running = False

    def forced(self) -> Any:
        if self.operand is not None:
            return self.operand
        w = self.w
        is_sure = w.region == self.region
        if is_sure and self.store is None:
            x = self._evaluated()
            x = w.lent(w.copied(x)) if isinstance(x, Items) else x
        else:
            with w.when(w.negated(w.load("i1", self.is_forced))):
                x = w.data(self._evaluated(), NULL, LIST)
                self.store = self.store or w.new_store(form_of(x))
                if self.store.form != form_of(x):
                    raise UnsupportedError
                w.put(self.store, x)
                w.store("i1", TRUE, self.is_forced)
            x = w.contents(self.store)
        self.operand = x if is_sure else None
        return x

    def _evaluated(self) -> Any:
        if self.is_running:
            raise UnsupportedError
        self.is_running = True
        try:
            with self.w.seen_from(self.scope):
                return self.w.value(self.expr)
        finally:
            self.is_running = False
