"""What R reports about itself: its version, its platform and its locale."""

from __future__ import annotations

import os
import sys
import sysconfig

from rlite import __version__
from rlite.library.api import (
    Dots,
    Evaluator,
    LazyValue,
    RError,
    Value,
    builtin,
    define,
    method,
    warn,
)
from rlite.runtime.build import logicals, matrix, named_list, string_array, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.collation import Collation
from rlite.runtime.values import Logical, RList

_MAJOR, _MINOR, _DATE = "4", "5.3", "2026-03-11"  # the release of R that rlite follows
_VERSION_STRING = f"R version {_MAJOR}.{_MINOR} ({_DATE})"
_LOCALE = "en_US.UTF-8"
_SETTABLE = ("LC_CTYPE", "LC_TIME", "LC_COLLATE", "LC_MONETARY")  # what LC_ALL stands for
_CATEGORIES = {
    "LC_CTYPE": _LOCALE, "LC_NUMERIC": "C", "LC_TIME": _LOCALE, "LC_COLLATE": _LOCALE,
    "LC_MONETARY": _LOCALE, "LC_MESSAGES": _LOCALE, "LC_PAPER": _LOCALE, "LC_NAME": "C",
    "LC_ADDRESS": "C", "LC_TELEPHONE": "C", "LC_MEASUREMENT": _LOCALE, "LC_IDENTIFICATION": "C",
}  # fmt: skip
_IS_WINDOWS = os.name == "nt"


@builtin("R.Version()")
def r_version() -> RList:
    """The version of R that rlite follows, and the platform."""
    system, _, arch = sysconfig.get_platform().rpartition("-")
    year, month, day = _DATE.split("-")
    return named_list(
        {
            "platform": f"{arch}-{system}", "arch": arch, "os": system,
            "system": f"{arch}, {system}", "status": "", "major": _MAJOR, "minor": _MINOR,
            "year": year, "month": month, "day": day, "svn rev": "", "language": "R",
            "version.string": _VERSION_STRING, "nickname": f"rlite {__version__}",
        }
    )  # fmt: skip


for _name in ("R.version", "version"):
    define(__name__, _name, LazyValue(lambda: r_version().with_attrs({"class": "simple.list"})))
define(__name__, "R.version.string", _VERSION_STRING)
define(
    __name__,
    ".Platform",
    named_list(
        {
            "OS.type": "windows" if _IS_WINDOWS else "unix", "file.sep": "/",
            "dynlib.ext": ".dll" if _IS_WINDOWS else ".so", "GUI": "unknown",
            "endian": sys.byteorder, "pkgType": "source", "path.sep": os.pathsep, "r_arch": "",
        }
    ),
)  # fmt: skip


@method("print.simple.list(x, ...)", visible=False)
def print_simple_list(r: Evaluator, x: Value, dots: Dots) -> Value:
    """Print each element beside its name."""
    flat = r.call("unlist", x)
    table = matrix(as_strings(flat)[:, None], as_strings(r.call("names", flat)), ["_"])
    r.out.show(table, dots, quote=False)
    return x


@builtin("getRversion()")
def get_r_version(r: Evaluator) -> Value:
    """The version of R that rlite follows, in a form that can be compared."""
    return r.call("R_system_version", f"{_MAJOR}.{_MINOR}")


class Locale:
    """The names that a script has chosen. They change only how text is sorted."""

    def __init__(self) -> None:
        self.names = dict(_CATEGORIES)


@builtin('Sys.getlocale(category = "LC_ALL")')
def sys_getlocale(r: Evaluator, category: str) -> str:
    """The locale in use, for one category or for all."""
    names = r.state(Locale).names
    if category == "LC_ALL":
        return ";".join(f"{key}={name}" for key, name in names.items())
    if category not in names:
        raise RError("invalid 'category' argument")
    return names[category]


@builtin('Sys.setlocale(category = "LC_ALL", locale = "")')
def sys_setlocale(r: Evaluator, category: str, locale: str) -> str:
    """Ask for a locale. rlite has English with UTF-8, and "C"; for any other it warns."""
    sys_getlocale(r, category)
    name = {"": _LOCALE, "POSIX": "C"}.get(locale, locale)
    if name not in (_LOCALE, "en_US.utf8", "C", "C.UTF-8") and not name.startswith("LC_CTYPE="):
        warn(f'OS reports request to set locale to "{locale}" cannot be honored')
        return ""
    names = r.state(Locale).names
    if "=" in name:
        names.update(part.partition("=")[::2] for part in name.split(";"))
    else:
        names.update(dict.fromkeys(_SETTABLE if category == "LC_ALL" else (category,), name))
    r.state(Collation).is_by_code_point = names["LC_COLLATE"] in ("C", "C.UTF-8")
    return sys_getlocale(r, category)


@builtin('Sys.setLanguage(lang, unset = "en")', visible=False, ignore=("unset",))
def sys_set_language(lang: str) -> str:
    """Choose the language of messages; rlite has only English."""
    if not lang.startswith("en"):
        warn("messages are in English only")
    return "en"


@builtin("l10n_info()")
def l10n_info() -> RList:
    """How text is encoded: always as UTF-8."""
    return named_list({"MBCS": True, "UTF-8": True, "Latin-1": False, "codeset": "UTF-8"})


@builtin("Sys.localeconv()")
def sys_localeconv() -> Value:
    """The locale's marks in numbers."""
    return strings((".", "", ""), ("decimal_point", "thousands_sep", "grouping"))


@builtin("capabilities(what = NULL, Xchk = FALSE)", ignore=("Xchk",))
def capabilities(what: Value) -> Logical:
    """Which optional features are there."""
    present = ("jpeg", "png", "tiff", "http/ftp", "iconv", "cairo", "libcurl")
    absent = ("tcltk", "X11", "aqua", "sockets", "fifo", "NLS", "profmem", "ICU", "long.double")
    names = [n for n in (*present, *absent) if what is None or n in as_strings(what)]
    return logicals([name in present for name in names], string_array(names))
