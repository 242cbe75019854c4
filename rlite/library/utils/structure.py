"""`str`: a value's structure, one line for each part."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, NamedTuple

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
from rlite.printing.cells import complex_cells, number_cells
from rlite.printing.display import environment_text
from rlite.printing.marks import Marks
from rlite.printing.text import display_width, pad_all
from rlite.printing.wrapping import trim_to_width, wrap
from rlite.runtime.attributes import attr, inherits, is_object
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.factors import is_factor, levels_of
from rlite.runtime.formal import is_formal, slots_of
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.number_text import number_text
from rlite.runtime.values import (
    Atomic,
    Call,
    Character,
    Closure,
    Complex,
    Double,
    Expression,
    Function,
    Integer,
    Logical,
    Pairlist,
    RList,
    RObject,
    Symbol,
    Vector,
)
from rlite.syntax.deparse import PLAIN, deparse
from rlite.syntax.literals import quote_string

_KINDS = {
    "logical": "logi", "integer": "int", "double": "num", "character": "chr", "complex": "cplx",
    "raw": "raw",
}  # fmt: skip
_SHOWN_PER_VEC_LEN = {"integer": 2.5, "double": 1.25, "complex": 0.75}
_USUAL: dict[str, Any] = {"strict.width": "no", "digits.d": 3, "vec.len": 4, "list.len": 99}
_LEVELS_WIDTH = 13
_TRUNCATED = "| __truncated__"

generic(__name__, "str(object, ...)")


class Layout(NamedTuple):
    """The arguments of `str`. Without a `vec_len`, strings fill the line."""

    max_level: float = np.inf
    vec_len: float | None = None
    digits: int = 3
    nchar_max: int = 128
    give_attr: bool = True
    give_head: bool = True
    give_length: bool | None = None  # by default, everywhere but in a data frame at the top
    width: int = 80
    level: int = 0
    indent: str = " "
    comp_str: str = "$ "
    no_list: bool = False
    list_len: int = 99

    def count(self, factor: float = 1) -> int:
        """How many elements to show."""
        return round((4 if self.vec_len is None else self.vec_len) * factor)

    def deeper(self) -> Layout:
        return self._replace(
            vec_len=4 if self.vec_len is None else self.vec_len,
            level=self.level + 1,
            indent=self.indent + " ..",
            comp_str="$ ",
            no_list=False,
        )


def _shortened(text: str, most: int, ending: str = _TRUNCATED) -> str:
    if display_width(text) <= most:
        return text
    return trim_to_width(text, max(most - len(ending), 1)) + ending


def _quoted(texts: Any, layout: Layout) -> list[str]:
    return [
        "NA" if text is None else _shortened(quote_string(text), layout.nchar_max, '"' + _TRUNCATED)
        for text in texts
    ]


def _listed(texts: list[str], total: int) -> str:
    return " ".join(texts) + " ..." * (total > len(texts))


def _looks_whole(data: Any, digits: int) -> bool:
    """Whether numbers are short enough to show as many of them as of integers."""
    sizes = [abs(number) for number in data.tolist() if number == number and number]
    return all(
        1e-10 < size < 1e10 and abs(size - float(f"{size:.{digits}g}")) <= 9e-16 * size
        for size in sizes
    )


def _string_count(texts: Any, layout: Layout, head: str) -> int:
    if layout.vec_len is not None:
        return layout.count()
    room = layout.width - 4 - 3 * layout.level - len(head)
    sizes = [3 + (2 if text is None else display_width(text)) for text in texts[: layout.width]]
    return max(1, int(np.count_nonzero(np.cumsum(sizes) < room)))


def _number_count(x: Atomic, layout: Layout) -> int:
    if isinstance(x, Logical):
        return max(int(1.5 * layout.count()), 1)
    if inherits(x, "difftime"):
        return layout.count()
    many = layout.count(_SHOWN_PER_VEC_LEN["integer"])
    if isinstance(x, Double) and _looks_whole(x.data[:many], layout.digits):
        return many
    return layout.count(_SHOWN_PER_VEC_LEN.get(x.kind, 1))


def _values(x: Atomic, layout: Layout, head: str) -> str:
    if isinstance(x, Character):
        return _listed(_quoted(x.data[: _string_count(x.data, layout, head)], layout), len(x))
    count = _number_count(x, layout)
    if all(isinstance(current().find_method(name, x.classes), Closure) for name in ("[", "format")):
        first = current().call("[", x, np.arange(1, min(count, len(x)) + 1))
        return _listed(as_strings(current().call("format", first, trim=True)).tolist(), len(x))
    if isinstance(x, Double) and not inherits(x, "difftime"):
        tidy = Marks(drop_trailing=True).apply
        texts = list(map(tidy, number_cells(x.data[:count], layout.digits)))
    elif isinstance(x, Complex):
        cells = complex_cells(x.data[:count], layout.digits)
        texts = [
            re.sub(r"(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)", r"\1", cell.replace(" ", ""))
            for cell in cells
        ]
    else:
        texts = [text or "NA" for text in as_strings(x.like(x.data[:count]))]
    return _listed(pad_all(texts) if inherits(x, "AsIs") else texts, len(x))


def _extent(x: Vector, layout: Layout) -> str:
    """The index ranges, with the space before them."""
    if (dim := x.dim) is not None:
        ranges = ", ".join(f"1:{n}" if n > 1 else "1" if n else "0 " for n in dim)
        return f"{' ' * bool(len(x))}[{ranges}{'(1d)' * (len(dim) == 1)}]"
    if len(x) == 1:
        return ""
    if layout.give_length is False:
        return " " * bool(len(x))
    return f" [1:{len(x)}]" if len(x) else "(0)"


def _factor_line(x: Integer, layout: Layout) -> str:
    levels, is_ordered = levels_of(x), inherits(x, "ordered")
    texts = _quoted(levels[:_LEVELS_WIDTH], layout)
    widths = np.cumsum([1 + len(text) for text in texts])
    texts = texts[: np.count_nonzero(widths <= _LEVELS_WIDTH) + 1]
    listed = ("<" if is_ordered else ",").join(texts + [".."] * (len(texts) < len(levels)))
    count = f"{len(levels)} level{'s' * (len(levels) != 1)}"
    shape = _extent(x, layout).strip() if x.dim else ""
    head = f" {'Ord.factor' if is_ordered else 'Factor'}{shape} w/ {count} {listed}".rstrip(" ")
    return f"{head}: " * layout.give_head + _values(x, layout, "")


def _atomic_line(x: Atomic, layout: Layout) -> tuple[str, tuple[str, ...]]:
    """The line, and the attributes that it has already described."""
    if isinstance(x, Integer) and is_factor(x):
        return _factor_line(x, layout), ("class", "levels", "dim")
    if inherits(x, "ts") and (tsp := x.attr("tsp")) is not None:
        start, end = (number_text(time, layout.digits) for time in as_doubles(tsp)[:2])
        head = f"Time-Series{_extent(x, layout)} from {start} to {end}: "
    else:
        named = "Named " * (x.attr("names") is not None)
        label = f"'{x.classes[0]}' " if x.classes else ""
        head = f"{label}{named}{_KINDS[x.kind]}{_extent(x, layout)} "
    described = ("class", "dim", *["tsp"] * inherits(x, "ts"))
    return f" {head}" * layout.give_head + _values(x, layout, head), described


def _time_lines(r: Evaluator, x: Vector, layout: Layout) -> list[str]:
    total = row_count(x)
    first = r.call("[", x, np.arange(1, min(total, 1000) + 1))
    texts = as_strings(r.call("format", first))
    extent = f"[1:{total}]" * (layout.give_head and layout.give_length is not False)
    head = f" {x.classes[0]}{extent}, format: "
    count = _string_count(texts, layout, "") if not layout.level else min(layout.count(), 2)
    if (names := x.names if isinstance(x, Atomic) else None) is None:
        return [head + _listed(_quoted(texts[:count], layout), total)]
    count = min(count, layout.count())
    values, labels = (_listed(_quoted(each[:count], layout), total) for each in (texts, names))
    return [head + values, f'{layout.indent}- attr(*, "names")={labels}'][: 1 + layout.give_attr]


def _code_line(x: Call | Expression, layout: Layout) -> str:
    lines = deparse(x.replace_attrs(None), min(max(layout.width - 10, 20), 500), options=PLAIN)
    if isinstance(x, Expression):
        return "  " + _shortened(" ".join(lines), layout.nchar_max)
    if x.head == "{":
        statements = "; ".join(line.strip() for line in lines[1:-1])
        return " language " + _shortened(f"{{  {statements} }}", layout.nchar_max)
    label = ' language, mode "(": ' if x.head == "(" else " language "
    return _class_label(x) + label + _shortened(" ".join(lines), layout.nchar_max)


def _class_label(x: RObject) -> str:
    quoted = ", ".join(f"'{name}'" for name in x.classes)
    return f"Class{'es' * (len(x.classes) > 1)} {quoted} " if quoted else ""


def _function_line(r: Evaluator, x: Function) -> str:
    header = deparse(r.call("args", x).replace_attrs(None), 70)[:-1]
    return "\n".join(header) + " "


def _frame_heading(x: RList) -> str:
    others = ", ".join(f"‘{name}’" for name in x.classes if name != "data.frame")
    variables = f"{len(x)} variable{'s' * (len(x) != 1)}{':' * bool(len(x))}"
    return f"Classes {others} and " * bool(others) + (
        f"'data.frame':\t{row_count(x)} obs. of  {variables}"
    )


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
        r.out.lines([_frame_heading(x)] * (not layout.no_list))
        give_length = layout.level > 0 if layout.give_length is None else layout.give_length
        _describe_items(r, x.items(), layout._replace(give_length=give_length))
        return ("names", "row.names", "class")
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
        return r.out.lines(_time_lines(r, x, layout))
    if isinstance(x, Atomic):
        line, described = _atomic_line(x, layout)
        r.out.line(line)
    elif isinstance(x, (Call, Expression)):
        r.out.line(_code_line(x, layout))
        described = ("class", "names")
    elif isinstance(x, RList):
        described = _describe_list(r, x, layout)
    elif isinstance(x, Environment):
        r.out.line(f"{_class_label(x)}{environment_text(x).splitlines()[0]} ")
        described = ("class",)
    else:
        r.out.line(_function_line(r, x))
    if is_object(x) and isinstance(x, (Call, Environment)):
        layout = layout._replace(indent=layout.indent + " ..")
    for name, item in (x.attrs or {}).items() if layout.give_attr else ():
        if name not in described:
            r.out.write(f'{layout.indent}- attr(*, "{name}")=')
            _describe_part(r, item, layout.deeper()._replace(give_length=True))
    return None


def _describe_part(r: Evaluator, x: Any, layout: Layout) -> None:
    """Describe an element or attribute, by its own method if it has one."""
    if not is_object(x) or not isinstance(r.find_method("str", x.classes), Closure):
        return describe(r, x, layout)
    r.call(
        "str", x, vec_len=layout.vec_len, give_attr=layout.give_attr, nest_lev=layout.level,
        give_length=layout.give_length, indent_str=layout.indent,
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
