"""Opening PDF and PostScript devices, and setting their options."""

from __future__ import annotations

import math
from typing import Any

from rlite.graphics.colours import colour_name
from rlite.graphics.devices import Devices, FileNames, document_device
from rlite.graphics.documents import DOCUMENT_DEFAULTS, DocumentOptions
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Invisible,
    Missing,
    RError,
    Value,
    builtin,
    not_supported,
)
from rlite.library.graphics.arguments import colours, flag, number
from rlite.runtime.coerce import as_strings

# These say how the file stores the picture, which rlite decides.
_STORAGE = (
    "fonts", "version", "encoding", "useDingbats", "compress", "timestamp", "producer", "author",
    "command", "antialias", "fallback_resolution", "symbolfamily",
)  # fmt: skip
_UNSUPPORTED_IF_TRUE = ("fillOddEven", "print.it")
_OPTIONS = tuple(name.replace("kerning", "Kerning") for name in DocumentOptions._fields)
_SUFFIXES = {"pdf": ".pdf", "postscript": ".ps"}
_COLOUR_MODELS = ("srgb", "srgb+gray", "rgb", "rgb-nogray", "cmyk", "gray", "grey", "grayscale")


def _full_name(given: str) -> str:
    known = (*_OPTIONS, *_STORAGE, *_UNSUPPORTED_IF_TRUE)
    matches = [given] if given in known else [name for name in known if name.startswith(given)]
    if len(matches) != 1:
        raise RError(f"invalid argument name '{given}'")
    return matches[0]


def _setting(name: str, value: Value, old: Any) -> Any:
    if name in ("bg", "fg"):
        return colour_name(colours(value)[0])
    if isinstance(old, bool):
        return flag(value)
    if isinstance(old, float):
        if not 0 <= number(value) < math.inf:
            raise RError(f"invalid '{name}' argument")
        return number(value)
    text = as_strings(value)
    if not len(text) or text[0] is None or (name == "colormodel" and text[0] not in _COLOUR_MODELS):
        raise RError(f"invalid '{name}' argument")
    return text[0]


def _changed(options: DocumentOptions, settings: dict[str, Value]) -> DocumentOptions:
    """With the settings that are given and not NULL."""
    for given, value in settings.items():
        name = _full_name(given)
        if name in _UNSUPPORTED_IF_TRUE and flag(value):
            raise not_supported(f"'{name} = TRUE'")
        if name in _OPTIONS and value is not None:
            field = name.lower()
            options = options._replace(**{field: _setting(name, value, getattr(options, field))})
    return options


def _declare_device(name: str, kind: str, first: str, in_order: tuple[str, ...]) -> None:
    """`first` names the file's argument, and `in_order` those that may follow `height` unnamed."""

    def open_file(r: Evaluator, file: Any, width: Value, height: Value, dots: Dots) -> None:
        devices, unnamed = r.state(Devices), (each for each in in_order if each not in dots)
        given = {label or next(unnamed, ""): value for label, value in dots.items()}
        defaults = devices.options.get(name, DocumentOptions(bg="white"))
        options = _changed(defaults, {"width": width, "height": height, **given})
        if file is MISSING:
            file = ("Rplots" if options.onefile else "Rplot%03d") + _SUFFIXES[kind]
        elif file and name != "pdf" and FileNames(file).is_numbered:
            options = options._replace(onefile=False)
        devices.add(document_device(kind, file, options, name))

    def by_file(
        r: Evaluator,
        file: str | Missing | None,
        width: float | None,
        height: float | None,
        dots: Dots,
    ) -> None:
        open_file(r, file, width, height, dots)

    def by_filename(
        r: Evaluator, filename: str | Missing, width: float | None, height: float | None, dots: Dots
    ) -> None:
        open_file(r, filename, width, height, dots)

    body = by_file if first == "file" else by_filename
    body.__doc__ = (
        f"Send plots to a {_SUFFIXES[kind]} file, sized in inches, until `dev.off()`.\n\n"
        f"The further settings are {', '.join(f'`{each}`' for each in _OPTIONS[2:])}."
    )
    builtin(f"{name}({first}, width, height, ...)", visible=False)(body)


_declare_device("pdf", "pdf", "file", ("onefile", "family", "title"))
for _name, _kind in ("postscript",) * 2, ("cairo_ps", "postscript"), ("cairo_pdf", "pdf"):
    _declare_device(_name, _kind, "filename", ("pointsize", "onefile", "family", "bg"))


def _set_options(r: Evaluator, kind: str, dots: Dots, reset: bool = False, **more: Value) -> Any:
    """The old options, which are printed only if there are no new ones."""
    options = r.state(Devices).options
    old, given = options[kind], {name or "": value for name, value in dots.items()}
    options[kind] = _changed(DOCUMENT_DEFAULTS[kind] if reset else old, more | given)
    listed = dict(zip(_OPTIONS, old, strict=True))
    return Invisible(listed) if given or more or reset else listed


@builtin("pdf.options(..., reset = FALSE)")
def pdf_options(r: Evaluator, dots: Dots, reset: bool) -> Any:
    """Set defaults for the arguments of `pdf`, and give the old ones."""
    return _set_options(r, "pdf", dots, reset)


@builtin("ps.options(..., reset = FALSE)")
def ps_options(r: Evaluator, dots: Dots, reset: bool) -> Any:
    """Set defaults for the arguments of `postscript`, and give the old ones."""
    return _set_options(r, "postscript", dots, reset)


@builtin("setEPS(...)")
def set_eps(r: Evaluator, dots: Dots) -> Any:
    """Make `postscript` write an upright, encapsulated file of 7 by 7 inches for each page."""
    return _set_options(
        r, "postscript", dots, onefile=False, horizontal=False, paper="special", width=7, height=7
    )


@builtin("setPS(...)")
def set_ps(r: Evaluator, dots: Dots) -> Any:
    """Make `postscript` fill sheets of paper, sideways and in one file, as it does at first."""
    return _set_options(
        r, "postscript", dots, onefile=True, horizontal=True, paper="default", width=0, height=0
    )
