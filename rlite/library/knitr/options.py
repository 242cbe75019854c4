"""The options of chunks, and the ways a chunk talks to the report around it."""

from __future__ import annotations

import os

from rlite.interpreter.builtin import Builtin
from rlite.library.api import (
    Dots,
    Evaluator,
    Invisible,
    LazyValue,
    RError,
    Strings,
    Value,
    builtin,
    define,
    method,
)
from rlite.runtime.build import class_attr, named_list, simplest, strings
from rlite.runtime.evaluator import current
from rlite.runtime.values import Character, RList

_CHUNK_DEFAULTS: dict[str, Value] = {
    "eval": True, "echo": True, "results": "markup", "tidy": False, "collapse": False,
    "prompt": False, "comment": "##", "highlight": True, "cache": False, "fig.keep": "high",
    "fig.show": "asis", "fig.align": "default", "fig.width": 7.0, "fig.height": 5.0, "dpi": 96.0,
    "warning": True, "error": False, "message": True, "include": True,
}  # fmt: skip


class Knitting:
    """A session's sets of options, and whether a report is being made."""

    def __init__(self) -> None:
        self.options: dict[str, dict[str, Value]] = {
            "opts_chunk": dict(_CHUNK_DEFAULTS), "opts_knit": {}, "opts_current": {},
            "opts_template": {}, "knit_hooks": {},
        }  # fmt: skip
        self.is_rendering = False
        self.source: str | None = None  # the absolute path of the report's document


def _accessors(name: str) -> RList:
    options = current().state(Knitting).options[name]
    defaults = dict(options)

    def get_options(name: Strings | None, default: bool, drop: bool) -> Value:
        source = defaults if default else options
        if name is not None and len(name) == 1 and drop:
            return source.get(name[0])
        return named_list(source if name is None else {key: source.get(key) for key in name})

    def set_options(dots: Dots) -> Invisible:
        is_list = dots.names is None and len(dots) == 1 and isinstance(dots.values[0], RList)
        changes = dict((dots.values[0] if is_list else dots).items())
        former = {key: options.get(key) for key in changes if key}
        options.update({key: simplest(changes[key]) for key in former})
        return Invisible(named_list(former))

    def restore_options(target: RList | None) -> Invisible:
        options.clear()
        options.update(defaults if target is None else target.items())
        return Invisible(None)

    return named_list(
        {
            "get": Builtin("get(name, default = FALSE, drop = TRUE)", get_options),
            "set": Builtin("set(...)", set_options),
            "restore": Builtin("restore(target)", restore_options),
        }
    )


def _declare(name: str) -> None:
    define(__name__, name, LazyValue(lambda: _accessors(name)))


for _name in Knitting().options:
    _declare(_name)


@builtin("current_input(dir = FALSE)")
def current_input(r: Evaluator, dir: bool) -> str | None:
    """The name of the document that is being rendered, or with `dir` its path; else NULL."""
    source = r.state(Knitting).source
    return source if dir or source is None else os.path.basename(source)


@builtin("is_html_output(fmt, excludes = NULL)")
def is_html_output(r: Evaluator) -> bool:
    """Whether the code is running inside `rlite render`."""
    return r.state(Knitting).is_rendering


@builtin("is_latex_output()")
def is_latex_output() -> bool:
    """FALSE: rlite renders reports as HTML only."""
    return False


@builtin("asis_output(x, meta = NULL, cacheable = NA)", ignore=("meta", "cacheable"))
def asis_output(x: Strings) -> Value:
    """Mark text as Markdown, for a report to take as it is."""
    return strings(x).with_attrs({"class": class_attr("knit_asis")})


@builtin(
    "include_graphics(path, auto_pdf = FALSE, dpi = NULL, rel_path = TRUE, error = TRUE)",
    ignore=("auto_pdf", "rel_path"),
)
def include_graphics(path: Strings, error: bool) -> Value:
    """Mark the paths of pictures, for a report to show them."""
    absent = [f'"{name}"' for name in path if "://" not in name and not os.path.exists(name)]
    if absent and error:
        raise RError(f"Cannot find the file(s): {'; '.join(absent)}")
    return strings(path).with_attrs({"class": class_attr(("knit_image_paths", "knit_asis"))})


@builtin(
    'combine_words(words, sep = ", ", and = " and ", before = "", after = before,'
    " oxford_comma = TRUE)"
)
def combine_words(
    words: Strings, sep: str, and_: str, before: str, after: str, oxford_comma: bool
) -> Character:
    """Join words as in a sentence: "a, b, and c"."""
    items = [f"{before}{word}{after}" for word in words]
    if len(items) > 2:
        last = sep.rstrip(" ") + and_ if oxford_comma and and_ else and_ or sep
        items = [sep.join(items[:-1]) + last + items[-1]]
    joined = strings([(and_ or sep).join(items)] if items else [])
    return joined.with_attrs({"class": class_attr("xfun_raw_string")})


@method("print.xfun_raw_string(x, ...)", visible=False)
def print_raw_string(r: Evaluator, x: Value) -> Value:
    """Print text with no quotes or numbering."""
    r.out.lines(x.data if isinstance(x, Character) else ())
    return x
