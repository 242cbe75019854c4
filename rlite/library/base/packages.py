"""Packages and the search path."""

from __future__ import annotations

import importlib
from typing import Any

from rlite.interpreter.machine import Machine
from rlite.library import loader
from rlite.library.api import (
    Count,
    Environment,
    Invisible,
    Lazy,
    Missing,
    Promise,
    Quoted,
    RError,
    Strings,
    Value,
    builtin,
    warn,
)
from rlite.library.base.environments import search_name, variable_names
from rlite.runtime.build import strings
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.collation import collation_key
from rlite.runtime.environment import NamedEnvironment
from rlite.runtime.identity import identical
from rlite.runtime.values import Character, RList

_LOADING = "lib.loc = NULL, character.only = FALSE, warn.conflicts = TRUE, quietly = FALSE"


def _package_name(package: Lazy, character_only: bool) -> str:
    name = package.force() if character_only else package.expr
    if not isinstance(name, (Symbol, str, Character)) or len(names := as_strings(name)) != 1:
        raise RError("'package' must be of length 1")
    return str(names[0])


def _attached(r: Machine) -> list[str]:
    names = map(search_name, loader.search_path(r))
    return [name.removeprefix("package:") for name in names if name.startswith("package:")]


def _report_masking(r: Machine, env: Environment, package: str | None = None) -> None:
    path = loader.search_path(r)
    notes = []
    for other in path:
        shared = () if other is env else env.vars.keys() & other.vars.keys()
        masked = sorted((name for name in shared if name[0] != "."), key=collation_key)
        if package:
            masked = [name for name in masked if not identical(env.get(name), other.get(name))]
        if masked:
            subject = "objects are" if len(masked) > 1 else "object is"
            verb = "_by_" if path.index(other) < path.index(env) else "from"
            where = f"‘{search_name(other)}’" if package else search_name(other)
            notes.append(
                f"The following {subject} masked {verb} {where}:\n\n    {', '.join(masked)}\n"
            )
    if notes and package:
        r.message(f"\nAttaching package: ‘{package}’\n")
    for note in notes:
        r.message(note)


def _attach_package(
    r: Machine,
    name: str,
    position: int,
    report: bool,
    exclude: Strings | None = None,
    only: Strings | None = None,
) -> None:
    if name in _attached(r):
        return
    loader.load_namespace(r, name)
    folder = importlib.import_module(f"rlite.library.{loader.folder_of(name).name}")
    for needed in getattr(folder, "DEPENDS", ()):
        _attach_package(r, needed, position, report)
    env = loader.attach_package(r, name, position)
    if exclude is not None or only is not None:
        kept = set(env.vars if only is None else only) - set(() if exclude is None else exclude)
        env.vars = {key: value for key, value in env.vars.items() if key in kept}
    if report:
        _report_masking(r, env, name)


@builtin(
    f"library(package, help, pos = 2, {_LOADING}, logical.return = FALSE, verbose = FALSE,"
    " mask.ok, exclude = NULL, include.only = NULL)",
    visible=False,
    ignore=("lib.loc", "verbose", "mask.ok"),
)
def library(
    r: Machine,
    package: Lazy | None,
    pos: Count,
    character_only: bool,
    warn_conflicts: bool,
    quietly: bool,
    logical_return: bool,
    exclude: Strings | None = None,
    include_only: Strings | None = None,
    help: Lazy | None = None,
) -> Value:
    """Attach a package, so that its functions and data can be used by name."""
    if package is None and help is not None:
        r.call("help", package=_package_name(help, character_only))
        return None
    if package is None:
        r.message("Packages included in rlite: " + ", ".join(loader.included_packages()))
        return None
    name = _package_name(package, character_only)
    if logical_return and name not in loader.included_packages():
        warn(loader.absence(name))
        return False
    _attach_package(r, name, pos, warn_conflicts and not quietly, exclude, include_only)
    return True if logical_return else strings(_attached(r))


@builtin(
    f"require(package, {_LOADING}, mask.ok, exclude = NULL, include.only = NULL)",
    visible=False,
    ignore=("lib.loc", "mask.ok"),
)
def require(
    r: Machine,
    package: Lazy,
    character_only: bool,
    warn_conflicts: bool,
    quietly: bool,
    exclude: Strings | None = None,
    include_only: Strings | None = None,
) -> Value:
    """As `library`, but give FALSE and a warning if there is no such package."""
    name = _package_name(package, character_only)
    if name not in _attached(r) and not quietly:
        r.message(f"Loading required package: {name}")
    return library(
        r, package, 2, character_only, warn_conflicts, quietly, True, exclude, include_only
    )


@builtin("loadNamespace(package, ...)", aliases=("asNamespace", "getNamespace"))
def load_namespace(r: Machine, package: Value) -> Environment:
    """Load a package without attaching it."""
    return (
        package
        if isinstance(package, Environment)
        else loader.load_namespace(r, as_strings(package)[0])
    )


@builtin("requireNamespace(package, ..., quietly = FALSE)", visible=False, ignore=("quietly",))
def require_namespace(r: Machine, package: str) -> bool:
    """Load a package without attaching it; say whether that worked."""
    return package in loader.included_packages() and bool(loader.load_namespace(r, package))


@builtin("unloadNamespace(ns)", visible=False)
def unload_namespace(r: Machine, ns: str) -> None:
    """Detach a package if it is attached."""
    if ns in _attached(r):
        detach(r, Promise.of(None, f"package:{ns}"), 2, False)


@builtin("searchpaths()")
def search_paths(r: Machine) -> Value:
    """As `search`, with the folder of each package."""
    folders = {f"package:{name}": loader.folder_of(name).as_posix() for name in _attached(r)}
    return strings([folders.get(name, name) for name in as_strings(search(r))])


@builtin("loadedNamespaces()")
def loaded_namespaces(r: Machine) -> Value:
    """The names of the loaded packages."""
    return strings(list(r.namespaces))


@builtin("isNamespace(ns)")
def is_namespace(r: Machine, ns: Value) -> bool:
    """Whether a value is the environment of a package's own functions."""
    return any(ns is each for each in r.namespaces.values())


@builtin("getNamespaceName(ns)")
def namespace_name(r: Machine, ns: Value) -> Value:
    """The name of the package whose environment this is."""
    return strings(as_strings(r.call("environmentName", load_namespace(r, ns))), ["name"])


@builtin("builtins(internal = FALSE)")
def builtins(r: Machine) -> Value:
    """The names of all that the base package defines."""
    return strings(variable_names(r.base_env, all_names=True, sort=True)[::-1])


@builtin("isNamespaceLoaded(name)")
def is_namespace_loaded(r: Machine, name: str) -> bool:
    """Whether a package is loaded."""
    return name in r.namespaces


@builtin("getExportedValue(ns, name)")
def exported_value(r: Machine, ns: Value, name: str) -> Any:
    """A package's variable."""
    namespace = load_namespace(r, ns)
    if name in namespace:
        return namespace.get(name)
    # rlite keeps a few of the standard packages' functions in another of those packages.
    if as_strings(ns)[0] in (*loader.STANDARD, "stats4") and (function := r.package_function(name)):
        return function
    raise RError(f"'{name}' is not an exported object from '{namespace.label}'", None)


@builtin("`::`(pkg, name)", aliases=(":::",))
def qualified_name(r: Machine, pkg: Quoted, name: Quoted) -> Any:
    """A package's variable, whether or not the package is attached."""
    return exported_value(r, as_strings(pkg)[0], as_strings(name)[0])


@builtin("search()")
def search(r: Machine) -> Value:
    """The workspace, data and packages in which names are looked up, in order."""
    return strings([search_name(env) for env in loader.search_path(r)])


@builtin(".packages(all.available = FALSE, lib.loc = NULL)", visible=False, ignore=("lib.loc",))
def packages(r: Machine, all_available: bool) -> Value:
    """The names of the attached packages, or of all."""
    return strings(loader.included_packages() if all_available else _attached(r))


@builtin(".libPaths(new, include.site = TRUE)", ignore=("include.site",))
def library_paths(new: Value | Missing) -> str | Invisible:
    """The folder that holds the packages. It is part of rlite, and cannot be changed."""
    folder = loader.LIBRARY.as_posix()
    return folder if isinstance(new, Missing) else Invisible(folder)


@builtin("attach(what, pos = 2L, name, warn.conflicts = TRUE)", visible=False)
def attach(r: Machine, what: Lazy, pos: Count, name: str | None, warn_conflicts: bool) -> Value:
    """Put a copy of a data frame's columns, or a list's elements, on the search path."""
    source = what.force()
    env = NamedEnvironment(
        None, name or (f"file:{source}" if isinstance(source, str) else what.text)
    )
    if isinstance(source, str):
        r.call("load", source, envir=env)
    elif isinstance(source, Environment):
        source = r.call("as.list.environment", source, all_names=True)
    elif source is not None and not isinstance(source, RList):
        raise RError("'attach' only works for lists, data frames and environments")
    for key, value in reversed(source.items()) if isinstance(source, RList) else ():
        if not key:
            raise RError("all elements of a list must be named")
        env.set(key, value)
    loader.attach_environment(r, env, pos)
    if warn_conflicts:
        _report_masking(r, env)
    return env


@builtin(
    "detach(name, pos = 2L, unload = FALSE, character.only = FALSE, force = FALSE)",
    visible=False,
    ignore=("unload", "force"),
)
def detach(r: Machine, name: Lazy | None, pos: int, character_only: bool) -> Value:
    """Take a data frame or a package off the search path."""
    path = loader.search_path(r)
    if name is not None:
        wanted = name.force() if character_only else name.expr
        if isinstance(wanted, (int, float)):
            pos = int(wanted)
        else:
            text = wanted if isinstance(wanted, str) else r.deparse(wanted)
            pos = next((n for n, env in enumerate(path, 1) if search_name(env) == text), 0)
    if not 2 <= pos < len(path):
        raise RError("invalid 'name' argument")
    env = path[pos - 1]
    path[pos - 2].parent = env.parent
    if getattr(env, "is_standard", False):
        for variable in env.names():
            Symbol(variable).shadow()
    return env


@builtin("getNamespaceExports(ns)")
def namespace_exports(r: Machine, ns: Value) -> Value:
    """The names of a package's variables."""
    return strings(variable_names(load_namespace(r, ns), all_names=False, sort=True))


@builtin(
    "find.package(package, lib.loc = NULL, quiet = FALSE, verbose)",
    ignore=("lib.loc", "verbose"),
    aliases=("path.package",),
)
def find_package(package: Strings, quiet: bool) -> Value:
    """The folders of packages."""
    known = [name for name in package if name in loader.included_packages()]
    if len(known) < len(package) and not quiet:
        raise RError(loader.absence(next(name for name in package if name not in known)))
    return strings([loader.folder_of(name).as_posix() for name in known])
