"""`brief` of data: the ends of a table or a vector."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    Dots,
    Evaluator,
    Integers,
    RError,
    Value,
    generic,
    method,
    not_supported,
    option,
)
from rlite.printing.text import display_width, pad
from rlite.runtime.attributes import class_of
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Array, Atomic, Character, RList, Vector

_GAP, _LAST_COLUMNS, _FEW_ROWS = ". . .", 2, 10
_CLASS_LETTERS = {"ordered": "c", "POSIXct": "P"}

generic(__name__, "brief(object, ...)")


def _ends(count: int, kept: Array | tuple[int, int]) -> tuple[list[int], list[int]]:
    """The places at the start, and those at the end if any lie between."""
    if len(kept) != 2 or min(kept) < 0:
        raise RError("'rows' and 'cols' must each be two counts: from the start, and from the end")
    if sum(kept) >= count:
        return list(range(count)), []
    return list(range(kept[0])), list(range(count - kept[1], count))


def _padded(cells: list[str], side: str) -> list[str]:
    width = max(map(display_width, cells))
    return [pad(cell, width, side) for cell in cells]


def _columns(r: Evaluator, x: Value, rows: list[int], with_classes: bool) -> list[list[str]]:
    """The row names, then each column, as texts of one width under their headings."""
    part = r.call("[", x, np.array(rows, int) + 1, True, drop=False)
    names, titles = r.call("rownames", part), r.call("colnames", part)
    numbers = _padded([f"[{row + 1},]" for row in rows], "right")
    sides = numbers if names is None else as_strings(names).tolist()
    columns = [_padded([""] * (1 + with_classes) + sides, "left")]
    for place in range(as_integers(r.call("ncol", part))[0]):
        column = r.call("[", part, True, place + 1, drop=True)
        kind = class_of(column)[0]
        marks = [f"[{_CLASS_LETTERS.get(kind, kind[0])}]"] * with_classes
        column = r.call("as.character", column) if is_factor(column) else column
        least = 3 * (with_classes and isinstance(boxed(column), Character))
        cells = as_strings(r.call("format", column, width=least)).tolist()
        title = f"[,{place + 1}]" if titles is None else as_strings(titles)[place]
        columns.append(_padded([title, *marks, *cells], "right"))
    return columns


def _fitting(columns: list[list[str]], is_named: bool) -> tuple[int, int]:
    """How many columns from each end fit in a line."""
    side, *widths = (display_width(each[0]) + 1 for each in columns)
    room = int(as_integers(option("width"))[0]) - side
    if sum(widths) <= room:
        return len(widths), 0
    room -= len(_GAP) + 1 + sum(widths[-_LAST_COLUMNS:])
    ends = np.cumsum(widths if is_named else [max(widths)] * len(widths))
    return max(int(np.count_nonzero(ends <= room)), 1), _LAST_COLUMNS


@method(
    "brief.data.frame(object, rows, cols, head = FALSE, tail = FALSE, elided = TRUE,"
    ' classes = inherits(object, "data.frame"), ...)',
    visible=False,
    aliases=("brief.matrix",),
)
def brief_table(
    r: Evaluator,
    object: Vector,
    rows: Integers | None,
    cols: Integers | None,
    elided: bool,
    classes: bool,
) -> Value:
    """Show a table's size, and its first and last rows and columns."""
    height, width = as_integers(r.call("dim", object)).tolist()
    top, bottom = _ends(
        height, ((height, 0) if height <= _FEW_ROWS else (3, 2)) if rows is None else rows
    )
    if not width or not top + bottom:
        raise RError("there is nothing to show")
    side, *columns = every = _columns(r, object, top + bottom, classes)
    is_named = r.call("colnames", object) is not None
    left, right = _ends(width, _fitting(every, is_named) if cols is None else cols)
    lost = {"rows": height - len(top + bottom), "columns": width - len(left + right)}
    note = " and ".join(f"{count} {name}" for name, count in lost.items() if count)
    kind = "data.frame" if is_frame(object) else "matrix"
    r.out.line(f"{height} x {width} {kind}" + f" ({note} omitted)" * bool(note and elided))
    gap = [_padded([_GAP, *[""] * (len(side) - 1)], "left")] * bool(lost["columns"])
    shown = [side, *(columns[k] for k in left), *gap, *(columns[k] for k in right)]
    lines = list(map(" ".join, zip(*shown, strict=True)))
    if lost["rows"]:
        lines.insert(len(lines) - len(bottom), _GAP + " " * display_width(lines[0]))
    r.out.lines(lines)
    return object


@method("brief.default(object, ...)", visible=False)
def brief_default(r: Evaluator, object: Value, dots: Dots) -> Value:
    """Show the first two lines of a long vector, and its last."""
    if isinstance(object, RList) and object.classes:
        raise not_supported(f"an object of class '{object.classes[0]}'")
    with r.out.captured() as pieces:
        r.out.show(object, dots)
    lines, kept = "".join(pieces).splitlines(), 1 + is_factor(object)
    if not isinstance(object, Atomic) or len(lines) <= 2 + kept:
        r.out.lines(lines)
        return object
    kind = "factor" if is_factor(object) else f"{class_of(object)[0]} vector"
    r.out.line(f"{len(object)} element {kind}")
    r.out.lines(
        [f" {lines[0]}", f" {lines[1]}", "", f"{_GAP} ({len(lines) - 2 - kept} lines omitted)", ""]
    )
    r.out.lines([f" {lines[-kept]} ", *lines[len(lines) - kept + 1 :]])
    return object
