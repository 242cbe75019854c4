"""Runs a program's errands, in a session that is closed to all that would leave a trace."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from rlite.interpreter.conditions import Handler
from rlite.interpreter.native.errands import Errand
from rlite.runtime.environment import UNBOUND, Binding, Environment
from rlite.runtime.errors import Unwind
from rlite.runtime.seed import SEED

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine
    from rlite.interpreter.native.exchange import Exchange


_Callback = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


class _Forbidden(Binding):
    """Stands for the random stream while an errand runs that is not expected to draw."""

    def read(self, env: Environment, name: str) -> Any:
        raise Unwind(SEED, None)


def _refuse(*_: object) -> None:
    raise Unwind(None, None)


_FORBIDDEN, _HANDLERS = _Forbidden(), ([Handler("condition", _refuse)],)


class Messenger:
    def __init__(self, errands: list[Errand], exchange: Exchange) -> None:
        self.errands, self.exchange = errands, exchange
        self.env = Environment(None)  # in which an argument that is taken as code can only fail
        self.session: Any = None  # the evaluator, the cursor and the seed, while the program runs
        next(rounds := self._rounds())
        self.callback = _Callback(rounds.send)
        self.address = ctypes.cast(self.callback, ctypes.c_void_p).value or 0

    def _rounds(self) -> Generator[bool, int, None]:
        """A generator, as Ctrl-C would strike a function on entry, before any `try`."""
        is_done = False
        while True:
            try:
                number = yield is_done
                is_done = self.session is not None and self._run(self.errands[number])
            except (Exception, Unwind) as refusal:
                is_done = False
                if getattr(refusal, "target", None) == SEED:
                    self.errands[number].learn(draws=True)
            except KeyboardInterrupt:
                is_done, self.session[0].interrupted.value = False, 1

    def _run(self, errand: Errand) -> bool:
        r, cursor, seed = self.session
        if not errand.draws:
            return errand.deliver(errand.result(r, self.env, self.exchange), self.exchange)
        paused, r.global_env.vars[SEED] = cursor.pause(), seed
        try:
            return errand.deliver(errand.result(r, self.env, self.exchange), self.exchange)
        finally:
            r.global_env.vars[SEED] = _FORBIDDEN
            cursor.resume(*paused)

    def during(self, r: Machine, cursor: Any, run: Callable[[], int]) -> int:
        """Run the program, with the session closed to all that an errand must not do."""
        variables, out = r.global_env.vars, r.out
        seed = variables.get(SEED, UNBOUND)
        usual = r.handlers, r.max_depth, out.sinks, out.error_sinks
        try:
            self.session, variables[SEED] = (r, cursor, seed), _FORBIDDEN
            r.handlers, r.max_depth, out.sinks, out.error_sinks = _HANDLERS, 0, [_refuse], [_refuse]
            return run()
        finally:
            r.handlers, r.max_depth, out.sinks, out.error_sinks = usual
            self.session, variables[SEED] = None, seed
            if seed is UNBOUND:
                del variables[SEED]
