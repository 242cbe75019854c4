"""Questions about functions and their arguments."""

from __future__ import annotations

from typing import Any

from rlite.library.api import Caller, Dots, Evaluator, Quoted, builtin
from rlite.runtime.coerce import as_strings


@builtin("hasArg(name)")
def has_argument(caller: Caller, name: Quoted) -> bool:
    """Whether the call to this function gave an argument, as a formal or among the dots."""
    wanted, dots = as_strings(name)[0], caller.vars.get("...")
    if wanted in caller:
        return not caller.is_missing(wanted)
    return isinstance(dots, Dots) and wanted in dots


@builtin("existsFunction(name)")
def exists_function(r: Evaluator, caller: Caller, name: str) -> Any:
    """Whether there is a function of this name."""
    return r.call("exists", name, envir=caller, mode="function")
