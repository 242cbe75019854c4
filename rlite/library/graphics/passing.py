"""Passing a plot method's arguments on. A model's module can import this without the graphics."""

from __future__ import annotations

from typing import Any

from rlite.library.api import Dots, Promise
from rlite.runtime.build import r_name, to_value


def with_defaults(dots: Dots, **defaults: Any) -> Dots:
    """`dots`, and those of `defaults` that it does not name, in full or by a beginning."""
    given = tuple(name for name in dots.names or () if name)
    kept = [
        (name, value if isinstance(value, Promise) else to_value(value))
        for name, value in zip(map(r_name, defaults), defaults.values(), strict=True)
        if not name.startswith(given)
    ]
    items = dots.items() + kept
    return Dots([value for _, value in items], tuple(name for name, _ in items) or None)
