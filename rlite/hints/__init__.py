"""One hint to follow an error or warning, where its cause is clear. No R code is run to find it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rlite.hints import data, files, names, plots, syntax
from rlite.hints.scene import Rule, Scene
from rlite.interpreter.machine import Machine
from rlite.runtime.errors import RError
from rlite.runtime.values import Value
from rlite.syntax.errors import ParseError

_RULES: tuple[Rule, ...] = (
    *files.RULES,
    *data.FIRST_RULES,
    *names.RULES,
    *data.RULES,
    *plots.RULES,
)


def hint_for(
    r: Machine, error: RError | None, warnings: Sequence[tuple[str, Value]], command: Value
) -> str | None:
    """A hint about what a top-level `command` failed with, or else warned of."""
    if isinstance(error, ParseError):
        return syntax.hint_for(error)
    scene = Scene(r, command, error, error.call if error else warnings[0][1])
    messages = [*([error.message] if error else []), *(message for message, _ in warnings)]
    for pattern, rule in _RULES:
        for message in messages:
            if (match := re.search(pattern, message)) and (hint := rule(scene, *match.groups())):
                return hint
    return None
