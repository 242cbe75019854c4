"""`data`: loading the data sets of packages by name."""

from __future__ import annotations

from rlite.library.api import (
    Dots,
    Environment,
    Evaluator,
    Invisible,
    LazyDots,
    RError,
    Strings,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.loader import included_packages
from rlite.library.package_data import DataSet, catalogue
from rlite.library.utils.interaction import page_text
from rlite.runtime.build import matrix, named_list, string_array, strings
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import RList


def _find(name: str, packages: list[str]) -> list[DataSet]:
    """The sets that a name stands for, in the first package that knows it."""
    for package in packages:
        if found := [s for s in catalogue(package).values() if name in (s.name, s.topic)]:
            return found
    return []


def _listing(packages: list[str]) -> RList:
    rows = [
        (s.package, "", f"{s.name} ({s.topic})" if s.topic else s.name, s.title)
        for package in packages
        for s in catalogue(package).values()
    ]
    table = matrix(
        string_array([cell for row in rows for cell in row]).reshape(-1, 4),
        columns=("Package", "LibPath", "Item", "Title"),
    )
    parts = {"title": "Data sets", "header": None, "results": table, "footer": None}
    return named_list(parts, "packageIQR")


@builtin(
    "data(..., list = character(), package = NULL, lib.loc = NULL, verbose = FALSE,"
    " envir = .GlobalEnv, overwrite = TRUE)",
    ignore=("lib.loc", "verbose"),
)
def data(
    r: Evaluator,
    dots: LazyDots,
    list_: Strings,
    package: Strings | None,
    envir: Environment,
    overwrite: bool,
) -> Value | Invisible:
    """Copy data sets of packages into the workspace. With no names, list the sets."""
    packages = (as_strings(r.call(".packages")) if package is None else package).tolist()
    for unknown in () if package is None else set(packages) - set(included_packages()):
        raise RError(f"there is no package called ‘{unknown}’", classes=("packageNotFoundError",))
    written = [argument.expr for argument in dots]
    names = [
        e.name if isinstance(e, Symbol) else e if type(e) is str else r.deparse(e) for e in written
    ]
    names += list_.tolist()
    if not names:
        return _listing(packages)
    for name in names:
        if not (found := _find(name, packages)):
            warn(f"data set ‘{name}’ not found")
        for entry in found:
            if overwrite or entry.name not in envir:
                envir.set(entry.name, entry.load())
            else:
                warn(f"an object named ‘{entry.name}’ already exists and will not be overwritten")
    return Invisible(strings(names))


@method("print.packageIQR(x, ...)", visible=False)
def print_listing(r: Evaluator, x: RList, dots: Dots) -> RList:
    """List items with their titles, package by package."""
    rows = x["results"].shaped().tolist()
    if not rows:
        r.out.line(f"no {str(x['title']).lower()} found")
        return x
    lines = []
    for package in dict.fromkeys(row[0] for row in rows):
        items = [f"{item:<23} {title}" for owner, _, item, title in rows if owner == package]
        lines += [f"{x['title']} in package ‘{package}’:", "", *items, ""]
    page_text(r, x["title"], lines)
    return x
