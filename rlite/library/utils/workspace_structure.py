"""`ls.str`: the structure of each object in an environment."""

from __future__ import annotations

from rlite.library.api import Caller, Dots, Environment, Evaluator, Value, builtin, method
from rlite.runtime.build import class_attr, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import Character, Vector


@builtin('ls.str(pos = -1, name = NULL, envir = NULL, all.names = FALSE, pattern, mode = "any")')
def ls_str(
    r: Evaluator, caller: Caller, pos: Value, name: Value, envir: Value,
    all_names: bool, pattern: str | None, mode: str,
) -> Character:  # fmt: skip
    """The names of the objects in an environment; printing them shows each one's structure."""
    where = next(each for each in (envir, name, pos) if each is not None)
    env = caller if where in (-1, -1.0) else r.call("as.environment", where)
    names = as_strings(r.call("ls", env, all_names=all_names, pattern=pattern or ""))
    kept = [each for each in names if r.call("exists", each, envir=env, mode=mode, inherits=False)]
    return strings(kept).with_attrs({"envir": env, "mode": mode, "class": class_attr("ls_str")})


@builtin("lsf.str(pos = -1, envir = NULL, ...)")
def lsf_str(r: Evaluator, caller: Caller, pos: Value, envir: Value, dots: Dots) -> Value:
    """The names of the functions in an environment; printing them shows their arguments."""
    where = envir or (caller if pos in (-1, -1.0) else pos)
    return r.call("ls.str", where, dots, mode="function")


@method("print.ls_str(x, max.level = 1, give.attr = FALSE, ...)", visible=False)
def print_ls_str(r: Evaluator, x: Vector, max_level: Value, give_attr: bool, dots: Dots) -> Value:
    """Show the structure of each object that `ls.str` found."""
    env: Environment = x.attr("envir")
    for name in as_strings(x):
        r.out.write(f"{name} : ")
        r.call("str", env.get(name), dots, max_level=max_level, give_attr=give_attr)
    return x
