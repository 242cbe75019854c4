"""How much more time some code will take, judged by its share of the loop that it runs in.

Times are in seconds. They only ever affect speed, so all sessions share them.
"""

from __future__ import annotations

from time import perf_counter

_SHORTEST_SAMPLE = 0.001
_began = _expires = _ends = 0.0  # of the latest forecast, and of those that it has renewed
_outdated = 0.0  # a pace that was measured before this no longer holds


def foresee(ahead: float, stretch: float) -> None:
    """Note that a loop will go on for so long, and will say so again after about `stretch`."""
    global _began, _expires, _ends
    if (now := perf_counter()) - stretch < _outdated:
        return
    if now > _expires:
        _began, _ends = now, 0.0
    _expires, _ends = max(_expires, now + 3 * stretch), max(_ends, now + ahead)


def change_pace() -> None:
    """Note that some code has just become much quicker, so loops will end sooner than they said."""
    global _expires, _outdated
    _expires, _outdated = 0.0, perf_counter()


class Usage:
    """The time spent in some code."""

    __slots__ = ("_before", "_since", "spent")

    def __init__(self) -> None:
        self.spent = self._before = self._since = 0.0

    def expected(self) -> float:
        """What is still to be spent: as much again, unless the present loop promises more."""
        if (now := perf_counter()) > _expires:
            return self.spent
        if self._since < _began:
            self._since, self._before = now, self.spent
        share = (self.spent - self._before) / max(now - self._since, _SHORTEST_SAMPLE)
        return max(self.spent, share * (_ends - now))
