"""Finding a function wherever it lives, and small conveniences of a session."""

from __future__ import annotations

import math
from typing import Any

from rlite.interpreter.machine import Machine
from rlite.library.api import Evaluator, Lazy, Value, builtin, method, warn
from rlite.library.base.environments import search_name
from rlite.library.loader import search_path
from rlite.runtime.build import named_list, strings
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import RList


@builtin("getAnywhere(x)")
def get_anywhere(r: Machine, x: Lazy) -> RList:
    """Every value of a name on the search path or in a loaded package, with where it is."""
    name = x.text if isinstance(x.expr, Symbol) else as_strings(x.force())[0]
    places = [env for env in (*search_path(r), *r.namespaces.values()) if name in env]
    values = [env.get(name) for env in places]
    repeats = [any(value is other for other in values[:k]) for k, value in enumerate(values)]
    where = strings([search_name(env) for env in places])
    parts = {"name": name, "objs": RList(values), "where": where, "dups": repeats}
    return named_list(parts, "getAnywhere")


@builtin("argsAnywhere(x)")
def args_anywhere(r: Machine, x: Lazy) -> Any:
    """As `args`, for a function on the search path or in any loaded package."""
    found = get_anywhere(r, x)["objs"].data
    return r.call("args", found[0]) if found else None


@method("print.getAnywhere(x, ...)", visible=False)
def print_found(r: Evaluator, x: RList) -> Value:
    """Show where a name was found, and its value if it has just one."""
    count, name = len({id(value) for value in x["objs"]}), f"‘{x['name']}’"
    if not count:
        r.out.line(f"no object named {name} was found")
        return x
    if count == 1:
        r.out.line(f"A single object matching {name} was found")
        r.out.line("It was found in the following places")
    else:
        r.out.line(f"{count} differing objects matching {name} were found")
        r.out.line("in the following places")
    r.out.lines(f"  {place}" for place in as_strings(x["where"]))
    if count == 1:
        r.out.line("with value\n")
        r.out.show(x["objs"].data[0])
    return x


@builtin(
    'timestamp(stamp = date(), prefix = "##------ ", suffix = " ------##", quiet = FALSE)',
    visible=False,
)
def timestamp(r: Evaluator, stamp: Value, prefix: str, suffix: str, quiet: bool) -> Any:
    """Print the date and time as a comment."""
    text = r.call("paste0", prefix, stamp, suffix)
    if not quiet:
        r.out.lines(as_strings(text))
    return text


@builtin("memory.limit(size = NA)", aliases=("memory.size",), ignore=("size",))
def memory_limit() -> float:
    """Infinity, with a warning: there is no limit to set."""
    warn("'memory.limit()' is Windows-specific")
    return math.inf


@builtin("globalVariables(names, package, add = TRUE)", ignore=("package", "add"))
def global_variables(names: Value) -> Value:
    """The names themselves; declaring them matters only to checks of packages."""
    return names


@builtin("alarm()", visible=False)
def alarm(r: Evaluator) -> None:
    """Ring the terminal's bell."""
    r.out.write("\a")
