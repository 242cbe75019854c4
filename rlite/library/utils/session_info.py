"""Facts about a session and its packages."""

from __future__ import annotations

from typing import Any

from rlite import __version__
from rlite.library.api import (
    Dots,
    Environment,
    Evaluator,
    Invisible,
    RError,
    Strings,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.loader import STANDARD, included_packages
from rlite.runtime.build import named_list, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import NA, RList


@builtin("packageVersion(pkg, lib.loc = NULL)", ignore=("lib.loc",))
def package_version(r: Evaluator, pkg: str) -> Any:
    """The version of a package: R's for its own packages, and rlite's for the others."""
    if pkg not in included_packages():
        raise RError(f"there is no package called ‘{pkg}’", classes=("packageNotFoundError",))
    text = r.call("format", r.call("getRversion")) if pkg in STANDARD else __version__
    return r.call("package_version", text)


@builtin("packageDescription(pkg, lib.loc = NULL, fields = NULL, drop = TRUE)", ignore=("lib.loc",))
def package_description(r: Evaluator, pkg: str, fields: Strings | None, drop: bool) -> Any:
    """A list of a package's name and version, or just some of those `fields`."""
    if pkg not in included_packages():
        warn(f"no package '{pkg}' was found")
        return NA
    facts = {"Package": pkg, "Version": r.call("format", package_version(r, pkg))}
    chosen = facts if fields is None else {name: facts.get(name, NA) for name in fields}
    if drop and len(chosen) == 1:
        return next(iter(chosen.values()))
    return named_list(chosen, "packageDescription")


@method("print.packageDescription(x, ...)", visible=False)
def print_description(r: Evaluator, x: RList) -> RList:
    """Show each fact about a package on a line."""
    r.out.lines(f"{name}: {as_strings(fact)[0] or 'NA'}" for name, fact in x.items())
    return x


@builtin("packageName(env = parent.frame())")
def package_name(r: Evaluator, env: Environment) -> Any:
    """The package that an environment belongs to, if any."""
    name = as_strings(r.call("environmentName", r.call("topenv", env)))[0]
    return name if name in included_packages() else Invisible(None)


@builtin("getNamespaceVersion(ns)")
def namespace_version(r: Evaluator, ns: Value) -> Value:
    """The version of a package, as text."""
    name = as_strings(r.call("getNamespaceName", ns))[0]
    return strings(as_strings(r.call("format", package_version(r, name))), ["version"])


@builtin("sessionInfo(package = NULL)")
def session_info(r: Evaluator) -> RList:
    """The version, platform and locale of the session, and its attached packages."""
    import platform

    attached = as_strings(r.call(".packages")).tolist()
    version = r.call("R.Version")
    facts = {
        "R.version": version,
        "platform": version["platform"],
        "locale": r.call("Sys.getlocale"),
        "running": f"{platform.system()} {platform.release()}, Python {platform.python_version()}",
        "basePkgs": strings([name for name in attached if name in STANDARD]),
        "otherPkgs": {name: {"Package": name} for name in attached if name not in STANDARD} or None,
    }
    return named_list(facts, "sessionInfo")


@method("print.sessionInfo(x, locale = TRUE, ...)", visible=False)
def print_session_info(r: Evaluator, x: RList, locale: bool, dots: Dots) -> RList:
    """Print the facts about a session."""
    r.out.line(f"{x['R.version']['version.string']}, as implemented by rlite {__version__}")
    r.out.lines([f"Platform: {x['platform']}", f"Running under: {x['running']}"])
    sections = {
        "locale": strings(x["locale"].split(";")) if locale else None,
        "attached base packages": x["basePkgs"],
        "other attached packages": r.call("names", x["otherPkgs"]),
    }
    for title, items in sections.items():
        if items is not None:
            r.out.line(f"\n{title}:")
            r.out.show(items, quote=False)
    return x
