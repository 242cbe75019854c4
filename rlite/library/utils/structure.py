"""`str`: a value's structure, part by part."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

import numpy as np

from rlite.library.api import (
    Between,
    Count,
    Dots,
    Environment,
    Evaluator,
    Value,
    builtin,
    generic,
    method,
    option,
)
from rlite.library.utils.structure_lines import (
    Layout,
    atomic_line,
    class_label,
    code_line,
    frame_heading,
    function_line,
    time_lines,
)
from rlite.printing.display import environment_text
from rlite.printing.text import display_width, pad_all
from rlite.printing.wrapping import trim_to_width, wrap
from rlite.runtime.attributes import attr, inherits, is_object
from rlite.runtime.build import boxed
from rlite.runtime.code import Call, Closure, Symbol
from rlite.runtime.formal import is_formal, slots_of
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.values import Atomic, Expression, Pairlist, RList, RObject, Vector

_USUAL: dict[str, Any] = {"strict.width": "no", "digits.d": 3, "vec.len": 4, "list.len": 99}

generic(__name__, "str(object, ...)")


def _describe_items(r: Evaluator, items: list[tuple[Any, Value]], layout: Layout) -> None:
    if layout.level >= layout.max_level:
        return
    shown = items[: layout.list_len]
    labels = pad_all(["NA" if name is None else name for name, _ in items], 0, "left")
    for label, (_, item) in zip(labels, shown, strict=False):
        r.out.write(f"{layout.indent}{layout.comp_str}{label}:")
        _describe_part(r, item, layout.deeper())
    if len(shown) < len(items):
        r.out.line(f"{layout.indent} [list output truncated]")


def _describe_list(r: Evaluator, x: RList, layout: Layout) -> tuple[str, ...]:
    if is_frame(x):
        r.out.lines([frame_heading(x)] * (not layout.no_list))
        give_length = layout.level > 0 if layout.give_length is None else layout.give_length
        _describe_items(r, x.items(), layout._replace(give_length=give_length))
        return ("names", "row.names", "class")
    if inherits(x, "numeric_version"):
        r.out.line(f"{class_label(x)} hidden list of {len(x)}")
        _describe_items(r, x.items(), layout)
        return ("names", "class")
    if not len(x):
        r.out.line(" Named list()" if x.names is not None else " list()")
    elif not layout.no_list:
        r.out.line(f"{'Dotted pair list' if isinstance(x, Pairlist) else 'List'} of {len(x)}")
    _describe_items(r, x.items(), layout)
    return ("names",)


def _describe_instance(r: Evaluator, x: RObject, layout: Layout) -> None:
    title = f"class '{x.classes[0]}' [package \"{attr(x.attr('class'), 'package')}\"] with"
    if isinstance(x, Environment):
        fields = [(name, x.get(name)) for name in x.names() if name != ".self"]
        r.out.line(f"Reference {title} {len(fields)} field{'s' * (len(fields) != 1)}")
        return _describe_items(r, fields, layout)
    slots = list(slots_of(x).items())
    if isinstance(x, Vector):
        slots.insert(0, (".Data", x.replace_attrs(None)))
    r.out.line(f"Formal {title} {len(slots)} slot{'s' * (len(slots) != 1)}")
    return _describe_items(r, slots, layout._replace(indent=layout.indent + " ..", comp_str="@ "))


def describe(r: Evaluator, value: Value, layout: Layout) -> None:
    """`str.default`."""
    x = boxed(value)
    described: tuple[str, ...] = ("srcref",)
    if x is None or isinstance(x, Symbol):
        return r.out.line(" NULL" if x is None else f" symbol {x.name}")
    if is_formal(x):
        return _describe_instance(r, x, layout)
    if (inherits(x, "Date") or inherits(x, "POSIXt")) and row_count(x):
        return r.out.lines(time_lines(r, x, layout))
    if isinstance(x, Atomic):
        line, described = atomic_line(x, layout)
        r.out.line(line)
    elif isinstance(x, (Call, Expression)):
        r.out.line(code_line(x, layout))
        described = ("class", "names")
    elif isinstance(x, RList):
        described = _describe_list(r, x, layout)
    elif isinstance(x, Environment):
        r.out.line(f"{class_label(x)}{environment_text(x).splitlines()[0]} ")
        described = ("class",)
    else:
        r.out.line(function_line(r, x))
    if is_object(x) and isinstance(x, (Call, Environment)):
        layout = layout._replace(indent=layout.indent + " ..")
    for name, item in (x.attrs or {}).items() if layout.give_attr else ():
        if name not in described:
            r.out.write(f'{layout.indent}- attr(*, "{name}")=')
            _describe_part(r, item, layout.deeper()._replace(give_length=True))
    return None


def _describe_part(r: Evaluator, x: Any, layout: Layout) -> None:
    """Describe an element or attribute, by its own method if it has one."""
    if inherits(x, "logLik"):
        r.call("str", x, digits=3)
        return None
    is_written_in_r = is_object(x) and isinstance(r.find_method("str", x.classes), Closure)
    if not (is_written_in_r or inherits(x, "dendrogram")):
        return describe(r, x, layout)
    r.call(
        "str", x, vec_len=layout.vec_len, give_attr=layout.give_attr, nest_lev=layout.level,
        give_length=layout.give_length, indent_str=layout.indent, max_level=layout.max_level,
    )  # fmt: skip
    return None


def _fitted(line: str, width: int, how: str) -> list[str]:
    if how == "wrap":
        return [line] if "\t" in line else wrap(line, width, 0, 3)
    if display_width(line) <= width or "\t" in line:
        return [line]
    kept = trim_to_width(line, width - 2)
    is_in_string = len(re.findall(r'(?<!\\)"', kept)) % 2
    return [(kept[:-1] + '"' if is_in_string else kept) + ".."]


@builtin('strOptions(strict.width = "no", digits.d = 3L, vec.len = 4L, list.len = 99L)')
def str_options(strict_width: str, digits_d: Count, vec_len: Count, list_len: Count) -> Any:
    """Defaults for `str`, to be set with `options(str = ...)`."""
    return dict(zip(_USUAL, (strict_width, digits_d, vec_len, list_len), strict=True))


@method(
    "str.default(object, max.level = NA, vec.len = NULL, digits.d = NULL, nchar.max = 128,"
    " give.attr = TRUE, drop.deparse.attr = TRUE, give.head = TRUE, give.length = NULL,"
    ' width = getOption("width"), nest.lev = 0, indent.str = NULL, comp.str = "$ ",'
    " no.list = FALSE, envir = baseenv(), strict.width = NULL, formatNum = NULL, list.len = NULL,"
    " deparse.lines = NULL, ...)",
    visible=False,
    ignore=("envir",),
)
def str_default(
    r: Evaluator,
    object: Value,
    max_level: float,
    vec_len: Annotated[float, Between(0, 2**31)] | None,
    digits_d: Count | None,
    nchar_max: Count,
    give_attr: bool,
    give_head: bool,
    give_length: bool | None,
    width: Count,
    nest_lev: Count,
    indent_str: str | None,
    comp_str: str,
    no_list: bool,
    strict_width: Literal["no", "cut", "wrap"] | None,
    list_len: float | None,
    dots: Dots,
) -> None:
    """Show what a value is made of: the type, size and first few elements of each part."""
    chosen = option("str")
    usual = _USUAL | (dict(chosen.items()) if isinstance(chosen, RList) else {})
    if vec_len is None and usual["vec.len"] != _USUAL["vec.len"]:
        vec_len = usual["vec.len"]
    digits_d = int(usual["digits.d"]) if digits_d is None else digits_d
    list_len = usual["list.len"] if list_len is None else list_len
    strict_width = strict_width or usual["strict.width"]
    layout = Layout(
        np.inf if max_level != max_level else max_level, vec_len, digits_d, nchar_max, give_attr,
        give_head, give_length, width, nest_lev, indent_str or " " + " .." * nest_lev, comp_str,
        no_list, int(min(list_len, 2**31)),
    )  # fmt: skip
    if strict_width == "no":
        return describe(r, object, layout)
    with r.out.captured() as pieces:
        describe(r, object, layout)
    for line in "".join(pieces).splitlines():
        r.out.lines(_fitted(line, width, strict_width))
    return None
