"""Facts about a session and its objects."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from rlite import __version__
from rlite.library.api import Dots, Evaluator, RError, Strings, Value, builtin, method, warn
from rlite.library.loader import STANDARD, included_packages
from rlite.runtime.build import boxed, class_attr, doubles, named_list, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.number_text import number_text
from rlite.runtime.values import (
    NA,
    Call,
    Character,
    Closure,
    Logical,
    Pairlist,
    RList,
    RowNumbers,
    Symbol,
    Vector,
)

_NODE, _VECTOR_HEADER, _POINTER = 56, 48, 8  # bytes in a 64-bit GNU R
_UNITS = {
    "legacy": (1024, ("b", "Kb", "Mb", "Gb", "Tb", "Pb")),
    "IEC": (1024, ("B", "KiB", "MiB", "GiB", "TiB", "PiB")),
    "SI": (1000, ("B", "kB", "MB", "GB", "TB", "PB")),
}


def _vector_bytes(size: int) -> int:
    pools = (0, 8, 16, 32, 48, 64, 128)
    return _VECTOR_HEADER + next((pool for pool in pools if size <= pool), -(-size // 8) * 8)


def _linked_bytes(pairs: Iterable[tuple[str | None, Value]]) -> int:
    return sum(_NODE * (1 + bool(name)) + _size(item) for name, item in pairs)


def _size(value: Value) -> int:
    x = boxed(value)
    if x is None:
        return 0
    if isinstance(x, RowNumbers):
        return _vector_bytes(8 * bool(len(x)))
    if isinstance(x, Pairlist):
        return _linked_bytes(x.items())
    size = 0 if isinstance(x, Symbol) else _linked_bytes((x.attrs or {}).items())
    if isinstance(x, RList):
        return size + _vector_bytes(_POINTER * len(x)) + sum(map(_size, x.data))
    if isinstance(x, Character):
        texts = (text.encode(errors="surrogateescape") for text in set(x.data.tolist()) - {None})
        return (
            size + _vector_bytes(_POINTER * len(x)) + sum(_vector_bytes(len(t) + 1) for t in texts)
        )
    if isinstance(x, Vector):
        return size + _vector_bytes(len(x) * (4 if isinstance(x, Logical) else x.data.itemsize))
    if isinstance(x, Call):
        return size + _linked_bytes([(None, x.function), *x.items()])
    if isinstance(x, Closure):
        size += _linked_bytes(x.formals.items()) + _size(x.definition.body)
    return size + _NODE


@builtin("object.size(x)")
def object_size(x: Value) -> Value:
    """The bytes that GNU R would use to store an object."""
    return doubles([_size(x)]).with_attrs({"class": class_attr("object_size")})


@method('format.object_size(x, units = "b", standard = "auto", digits = 1L, ...)')
def format_object_size(x: Value, units: str, standard: str, digits: int, dots: Dots) -> Character:
    """A size as text, in bytes or in a larger unit; "auto" picks one."""
    if standard == "auto":
        standard = "IEC" if units.endswith("iB") else "SI" if units == "kB" else "legacy"
    if standard not in _UNITS:
        raise RError("invalid 'standard' argument")
    base, names = _UNITS[standard]
    known = [name.upper() for name in names]
    if units != "auto" and units.upper() not in known:
        raise RError(f"Unit “{units}” is not part of standard “{standard}”")

    def text(size: float) -> str:
        fitting = min(int(math.log(max(size, 1), base)), len(names) - 1)
        power = fitting if units == "auto" else known.index(units.upper())
        unit = "bytes" if names[power] == "b" else names[power]
        return f"{number_text(round(size / base**power, digits))} {unit}"

    return strings([text(size) for size in as_doubles(x).tolist()])


@method(
    'print.object_size(x, quote = FALSE, units = "b", standard = "auto", digits = 1L, ...)',
    visible=False,
)
def print_object_size(
    r: Evaluator, x: Value, quote: bool, units: str, standard: str, digits: int, dots: Dots
) -> Value:
    """Print a size with its unit."""
    texts = format_object_size(x, units, standard, digits, dots)
    r.out.show(texts) if quote else r.out.lines(texts.data)
    return x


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
    return next(iter(chosen.values())) if drop and len(chosen) == 1 else chosen


@builtin('citation(package = "base", ...)', visible=False)
def citation(r: Evaluator, package: str) -> None:
    """Say how to cite the software that ran an analysis."""
    package_version(r, package)
    r.out.line(f"To cite the software that you used: rlite {__version__}, an implementation of R.")
    if package not in STANDARD:
        r.out.line(f"Its functions for ‘{package}’ follow the R package of that name.")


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
