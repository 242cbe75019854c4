"""The sizes, times and owners of files."""

from __future__ import annotations

import os
import stat
from typing import Any

import numpy as np

from rlite.library.api import Dots, Value, builtin
from rlite.library.base.folders import expanded_paths
from rlite.runtime.build import class_attr, doubles, integers, logicals, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import make_frame, make_unique
from rlite.runtime.values import NA_INTEGER, NA_REAL, RList


def _owner(module: str, lookup: str, number: int) -> str | None:
    try:
        return str(getattr(__import__(module), lookup)(number)[0])
    except (ImportError, KeyError):
        return None


@builtin("file.info(..., extra_cols = TRUE)")
def file_info(dots: Dots, extra_cols: bool) -> RList:
    """A data frame of the size, kind, permissions and times of files."""
    paths = expanded_paths(dots)
    facts = [os.stat(path) if os.path.exists(path) else None for path in paths]

    def column(name: str, na: Any) -> list[Any]:
        return [na if fact is None else getattr(fact, f"st_{name}") for fact in facts]

    modes = [NA_INTEGER if fact is None else stat.S_IMODE(fact.st_mode) for fact in facts]
    columns: dict[str, Value] = {
        "size": doubles(column("size", NA_REAL)),
        "isdir": logicals([*map(os.path.isdir, paths)], na=np.array([not f for f in facts], bool)),
        "mode": integers(modes).with_attrs({"class": class_attr("octmode")}),
    }
    moment = {"class": class_attr(("POSIXct", "POSIXt"))}
    for name in ("mtime", "ctime", "atime"):
        columns[name] = doubles(column(name, NA_REAL)).with_attrs(dict(moment))
    if extra_cols:
        columns |= {name: integers(column(name, NA_INTEGER)) for name in ("uid", "gid")}
        columns["uname"] = strings([f and _owner("pwd", "getpwuid", f.st_uid) for f in facts])
        columns["grname"] = strings([f and _owner("grp", "getgrgid", f.st_gid) for f in facts])
    names = [name or "NA" for value in dots for name in as_strings(value).tolist()]
    return make_frame(columns, strings(make_unique(names)))


@builtin("file.size(...)")
def file_size(dots: Dots) -> Any:
    """The sizes of files in bytes; NA for one that does not exist."""
    return file_info(dots, False)["size"]


@builtin("file.mtime(...)")
def file_mtime(dots: Dots) -> Any:
    """When files were last changed."""
    return file_info(dots, False)["mtime"]


@builtin("file.mode(...)")
def file_mode(dots: Dots) -> Any:
    """The permissions of files."""
    return file_info(dots, False)["mode"]
