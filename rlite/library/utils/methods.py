"""Finding functions and S3 methods."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.machine import Machine
from rlite.library.api import (
    MISSING,
    Console,
    Environment,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.base.environments import search_name
from rlite.library.loader import search_path
from rlite.library.methods.dispatching import Generics
from rlite.printing.cells import default_style
from rlite.printing.layout import vector_lines
from rlite.runtime.build import boxed, class_attr, integers, logicals, strings
from rlite.runtime.code import Call, Closure, Function, Symbol
from rlite.runtime.coerce import as_logicals, as_strings
from rlite.runtime.collation import collation_key
from rlite.runtime.values import Atomic

_GROUPS = ("Ops", "Math", "Summary")
_NOT_METHODS = (
    "plot.new", "plot.window", "plot.xy", "plot.design", "t.test", "seq.int", "sort.int",
    "sort.list", "rep.int", "format.pval", "format.info", "split.screen", "lag.plot",
    "close.screen", "flush.console", "max.col", "boxplot.stats", "update.packages", "kappa.tri",
    "qr.coef", "qr.fitted", "qr.resid", "qr.solve", "qr.Q", "qr.R", "qr.X", "qr.qy", "qr.qty",
    "influence.measures", "all.names", "all.vars",
)  # fmt: skip


def _visible_names(r: Machine) -> list[str]:
    names = {name for env in (*search_path(r), *r.namespaces.values()) for name in env.names()}
    return sorted(names | r.registered_methods.keys(), key=collation_key)


def _split(r: Machine, name: str) -> tuple[str, str] | None:
    """The generic and the class of a method's name; None for another name, such as `plot.new`."""
    dots = [place for place, letter in enumerate(name) if letter == "." and place]
    if name in _NOT_METHODS or not r.method_named(name, r.global_env):
        return None
    heads = [name[:place] for place in dots if _is_generic(r, name[:place])]
    return (heads[-1], name[len(heads[-1]) + 1 :]) if heads else None


def _is_generic(r: Machine, name: str) -> bool:
    function = r.method_named(name, r.global_env)
    if isinstance(function, Closure):
        return name in r.state(Generics) or "UseMethod" in r.deparse(function.definition.body)
    is_internal = isinstance(function, Builtin) and (function.body is None or function.dispatch)
    return bool(is_internal) or name in _GROUPS or (bool(function) and not name[0].isalpha())


def _formal_methods(r: Machine, generic: str | None, kind: str | None) -> dict[str, str]:
    return {
        f"{name},{','.join(table.padded(signature))}-method": name
        for name, table in r.state(Generics).items()
        for signature in table.methods
        if name == generic or kind in signature
    }


def _word(r: Machine, given: Lazy, is_function: bool) -> str:
    is_bare = isinstance(given.expr, Symbol) and (is_function or not r.global_env.where(given.text))
    return str(as_strings(given.expr if is_bare else given.force())[0])


@builtin(
    "methods(generic.function, class, all.names = FALSE, dropPath = FALSE)", aliases=(".S3methods",)
)
def methods(r: Machine, generic_function: Lazy | None, class_: Lazy | None) -> Value:
    """The methods of a generic function, or for a class."""
    generic = _word(r, generic_function, True) if generic_function else None
    kind = _word(r, class_, False) if class_ and not generic else None
    if not (generic or kind):
        raise RError("must supply 'generic.function' or 'class'")
    if generic and generic not in _GROUPS:
        r.find_function(generic, r.global_env)
    found = _formal_methods(r, generic, kind)
    for name in _visible_names(r):
        is_near = name.startswith(f"{generic}.") if generic else name.endswith(f".{kind}")
        if is_near and (parts := _split(r, name)) and (parts[0] == generic or parts[1] == kind):
            found[name] = parts[0]
    names = sorted(found, key=collation_key)
    places = [r.global_env.where(name) for name in names]
    info = r.call(
        "data.frame",
        visible=logicals([bool(env) or "," in n for n, env in zip(names, places, strict=True)]),
        from_=strings([search_name(env) if env else "" for env in places]),
        generic=strings([found[name] for name in names]),
        isS4=logicals(["," in name for name in names]),
        row_names=strings(names),
    )
    attrs = {"info": info, "byclass": not generic, "class": class_attr("MethodsFunction")}
    return strings(names).with_attrs(attrs)


@method('format.MethodsFunction(x, byclass = attr(x, "byclass"), ...)')
def format_methods(x: Atomic, byclass: bool | Missing) -> Value:
    """The names of the methods that `methods` found, or with `byclass` of their generics."""
    if x.attr("byclass") if byclass is MISSING else byclass:
        return strings(list(dict.fromkeys(as_strings(x.attr("info")["generic"]))))
    hidden = as_logicals(x.attr("info")["visible"]) == 0
    return strings([name + "*" * int(star) for name, star in zip(x.data, hidden, strict=True)])


@method('print.MethodsFunction(x, byclass = attr(x, "byclass"), ...)', visible=False)
def print_methods(out: Console, x: Atomic, byclass: bool | Missing) -> Value:
    """List the methods that `methods` found."""
    if len(x):
        out.lines(vector_lines(boxed(format_methods(x, byclass)), default_style(quote=False)))
    out.line("see '?methods' for accessing help and source code" if len(x) else "no methods found")
    return x


@builtin("isS3method(method, f, class)")
def is_s3_method(r: Machine, method: str | None, f: str | None, class_: str | None) -> bool:
    """Whether a name is that of a generic function, a dot and a class, and has a function."""
    return _split(r, method or f"{f}.{class_}") is not None


@builtin("getS3method(f, class, optional = FALSE, envir = parent.frame())")
def get_s3_method(r: Machine, f: str, class_: str, optional: bool, envir: Value) -> Function | None:
    """The method of a generic function for a class."""
    found = r.find_method(f, (class_,), r.call("as.environment", envir))
    if found is None and not optional:
        raise RError(f"S3 method '{f}.{class_}' not found")
    return found


def _has(r: Machine, env: Environment, name: str, mode: str) -> bool:
    return name in env and r.call("exists", name, envir=env, mode=mode, inherits=False) is True


def _names_like(
    r: Machine, env: Environment, pattern: str, mode: str, ignore_case: bool = False
) -> list[str]:
    names = r.call("grep", pattern, strings(list(env.names())), ignore_case=ignore_case, value=True)
    return [name for name in as_strings(names) if _has(r, env, name, mode)]


@builtin("isS3stdGeneric(f)")
def is_standard_generic(f: Function) -> Value:
    """Whether a function does nothing but call `UseMethod`; if so, named after the generic."""
    if isinstance(f, Builtin):
        return f.body is None and logicals([True], [f.name])
    code: Any = f.definition.body if isinstance(f, Closure) else None
    while isinstance(code, Call) and code.head == "{" and code.args:
        code = code.args[0]
    is_generic = isinstance(code, Call) and code.head == "UseMethod"
    return is_generic and logicals([True], as_strings(code.args[0]))


@builtin('apropos(what, where = FALSE, ignore.case = TRUE, mode = "any")')
def apropos(r: Machine, what: str, where: bool, ignore_case: bool, mode: str) -> Value:
    """The names on the search path that match a regular expression."""
    found = [
        (name, str(place))
        for place, env in enumerate(search_path(r), 1)
        for name in _names_like(r, env, what, mode, ignore_case)
    ]
    found.sort(key=lambda pair: collation_key(pair[0]))
    return strings([name for name, _ in found], [place for _, place in found] if where else None)


@builtin('find(what, mode = "any", numeric = FALSE, simple.words = TRUE)')
def find(r: Machine, what: str, mode: str, numeric: bool, simple_words: bool) -> Value:
    """The places on the search path that have a variable of this name."""
    places = {
        place: search_name(env)
        for place, env in enumerate(search_path(r), 1)
        if (_has(r, env, what, mode) if simple_words else _names_like(r, env, what, mode))
    }
    names = list(places.values())
    return integers(list(places), names) if numeric else strings(names)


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
