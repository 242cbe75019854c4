"""Finding functions and S3 methods."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.machine import Machine
from rlite.library.api import Console, Lazy, RError, Value, builtin, method
from rlite.library.base.environments import search_name
from rlite.library.loader import search_path
from rlite.printing.cells import default_style
from rlite.printing.layout import vector_lines
from rlite.runtime.build import class_attr, strings
from rlite.runtime.ordering import collation_key
from rlite.runtime.values import Atomic, Function, Symbol

_GROUPS = ("Ops", "Math", "Summary")


def _visible_names(r: Machine) -> list[str]:
    names = {name for env in (*search_path(r), *r.namespaces.values()) for name in env.names()}
    return sorted(names | r.registered_methods.keys(), key=collation_key)


def _is_generic(r: Machine, name: str) -> bool:
    return name in _GROUPS or bool(r.method_named(name, r.global_env))


@builtin("methods(generic.function, class, all.names = FALSE, dropPath = FALSE)")
def methods(r: Machine, generic_function: Lazy | None, class_: Lazy | None) -> Value:
    """The S3 methods of a generic function, or for a class."""
    given = generic_function or class_
    if given is None:
        raise RError("must supply 'generic.function' or 'class'")
    is_bare = isinstance(given.expr, Symbol) and (
        given is generic_function or not r.global_env.where(given.text)
    )
    word = given.text if is_bare else given.force()
    if generic_function is not None:
        if word not in _GROUPS:
            r.find_function(word, r.global_env)
        names = [name for name in _visible_names(r) if name.startswith(f"{word}.")]
    else:
        names = [name for name in _visible_names(r) if name.endswith(f".{word}")]
    found = [name for name in names if r.method_named(name, r.global_env)]
    if generic_function is None:  # `print.summary.lm` is no method for class "lm"
        found = [name for name in found if _is_generic(r, name.removesuffix(f".{word}"))]
    shown = found if generic_function else [name.removesuffix(f".{word}") for name in found]
    return strings(found).with_attrs(
        {"shown": strings(shown), "class": class_attr("MethodsFunction")}
    )


@method("print.MethodsFunction(x, ...)", visible=False)
def print_methods(out: Console, x: Atomic) -> Value:
    """List the methods that `methods` found."""
    if len(x):
        out.lines(vector_lines(x.attr("shown"), default_style(quote=False)))
    out.line("see '?methods' for accessing help and source code" if len(x) else "no methods found")
    return x


@builtin("getS3method(f, class, optional = FALSE, envir = parent.frame())")
def get_s3_method(r: Machine, f: str, class_: str, optional: bool, envir: Value) -> Function | None:
    """The method of a generic function for a class."""
    found = r.find_method(f, (class_,), r.call("as.environment", envir))
    if found is None and not optional:
        raise RError(f"S3 method '{f}.{class_}' not found")
    return found


@builtin('apropos(what, where = FALSE, ignore.case = TRUE, mode = "any")')
def apropos(r: Machine, what: str, ignore_case: bool) -> Any:
    """The names on the search path that match a regular expression."""
    names = {name for env in search_path(r) for name in env.names()}
    listed = strings(sorted(names, key=collation_key))
    return r.call("grep", what, listed, ignore_case=ignore_case, value=True)


@builtin('find(what, mode = "any", numeric = FALSE, simple.words = TRUE)')
def find(r: Machine, what: str) -> Value:
    """The places on the search path that have a variable of this name."""
    return strings([search_name(env) for env in search_path(r) if what in env])


@builtin("hasName(x, name)")
def has_name(r: Machine, x: Value, name: Value) -> Any:
    """Whether a list or a data frame has an element of each name."""
    return r.call("%in%", name, r.call("names", x))


@builtin("formalArgs(def)")
def formal_args(def_: Function) -> Value:
    """The names of a function's arguments."""
    return strings(list(def_.formals)) if def_.formals else None


@builtin("getFromNamespace(x, ns)")
def get_from_namespace(r: Machine, x: str, ns: Value) -> Any:
    """A package's variable."""
    return r.call("getExportedValue", ns, x)
