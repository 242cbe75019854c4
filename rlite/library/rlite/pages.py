"""Putting the panels of one plot on one page."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager

from rlite.library.api import Evaluator
from rlite.runtime.coerce import as_integers


@contextmanager
def panels(r: Evaluator, count: int) -> Iterator[None]:
    """Divide the page for `count` panels, unless the script has divided it already."""
    if count < 2 or as_integers(r.call("par", "mfrow")).prod() > 1:
        yield
        return
    columns = math.ceil(math.sqrt(count))
    before = r.call("par", mfrow=[math.ceil(count / columns), columns])
    try:
        yield
    finally:
        r.call("par", before)
