"""The line in which `str` describes a vector, a function or code."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np

from rlite.library.api import (
    Evaluator,
    option,
)
from rlite.printing.cells import complex_cells, number_cells
from rlite.printing.marks import Marks
from rlite.printing.text import display_width, pad_all
from rlite.printing.wrapping import trim_to_width
from rlite.runtime.attributes import inherits
from rlite.runtime.code import Call, Closure, Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.factors import is_factor, levels_of
from rlite.runtime.frames import row_count
from rlite.runtime.number_text import number_text
from rlite.runtime.values import (
    Atomic,
    Character,
    Complex,
    Double,
    Expression,
    Integer,
    Logical,
    RList,
    RObject,
    Vector,
)
from rlite.syntax.deparse import PLAIN, deparse
from rlite.syntax.literals import quote_string

_KINDS = {
    "logical": "logi", "integer": "int", "double": "num", "character": "chr", "complex": "cplx",
    "raw": "raw",
}  # fmt: skip
_SHOWN_PER_VEC_LEN = {"integer": 2.5, "double": 1.25, "complex": 0.75}
_LEVELS_WIDTH = 13
_TRUNCATED = "| __truncated__"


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
    methods = (current().find_method(name, x.classes) for name in ("[", "format"))
    if inherits(x, "roman") or all(isinstance(method, Closure) for method in methods):
        first = current().call("[", x, np.arange(1, min(count, len(x)) + 1))
        return _listed(as_strings(current().call("format", first, trim=True)).tolist(), len(x))
    if isinstance(x, Double) and x.classes == ("AsIs",) and not x.dim:
        first = x.like(x.data[:count], {"class": "AsIs"})
        texts = as_strings(current().call("format", first)).tolist()
    elif isinstance(x, Double) and not inherits(x, "difftime"):
        cells = number_cells(x.data[:count], layout.digits)
        tidy = Marks(decimal=(point := option("OutDec", ".")), drop_trailing=True).apply
        texts = [tidy(cell.replace(point, ".")) for cell in cells]
    elif isinstance(x, Complex):
        cells = complex_cells(x.data[:count], layout.digits)
        texts = [
            re.sub(r"(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)", r"\1", cell.replace(" ", ""))
            for cell in cells
        ]
    else:
        texts = [text or "NA" for text in as_strings(x.like(x.data[:count]))]
    return _listed(pad_all(texts) if inherits(x, "AsIs") and not x.dim else texts, len(x))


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


def atomic_line(x: Atomic, layout: Layout) -> tuple[str, tuple[str, ...]]:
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


def time_lines(r: Evaluator, x: Vector, layout: Layout) -> list[str]:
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


def code_line(x: Call | Expression, layout: Layout) -> str:
    lines = deparse(x.replace_attrs(None), min(max(layout.width - 10, 20), 500), options=PLAIN)
    if isinstance(x, Expression):
        return "  " + _shortened(" ".join(lines), layout.nchar_max)
    if x.head == "{":
        statements = "; ".join(line.strip() for line in lines[1:-1])
        return " language " + _shortened(f"{{  {statements} }}", layout.nchar_max)
    label = ' language, mode "(": ' if x.head == "(" else " language "
    return class_label(x) + label + _shortened(" ".join(lines), layout.nchar_max)


def class_label(x: RObject) -> str:
    quoted = ", ".join(f"'{name}'" for name in x.classes)
    return f"Class{'es' * (len(x.classes) > 1)} {quoted} " if quoted else ""


def function_line(r: Evaluator, x: Function) -> str:
    header = deparse(r.call("args", x).replace_attrs(None), 70)[:-1]
    return "\n".join(header) + " "


def frame_heading(x: RList) -> str:
    others = ", ".join(f"‘{name}’" for name in x.classes if name != "data.frame")
    variables = f"{len(x)} variable{'s' * (len(x) != 1)}{':' * bool(len(x))}"
    return f"Classes {others} and " * bool(others) + (
        f"'data.frame':\t{row_count(x)} obs. of  {variables}"
    )
