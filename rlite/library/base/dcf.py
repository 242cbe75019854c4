"""Files of `Name: value` records, such as the DESCRIPTION of a package."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from rlite.files.connection import write_text
from rlite.library.api import Evaluator, RError, Strings, Value, builtin
from rlite.printing.wrapping import wrap
from rlite.runtime.build import matrix, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import RList

Record = dict[str, list[list[str]]]  # for each name, the lines of each of its values


def _records(lines: Iterable[str]) -> list[Record]:
    records: list[Record] = [{}]
    value: list[str] = []
    for line in lines:
        if not line.strip():
            records.append({})
        elif line[0].isspace() and records[-1]:
            value.append("" if line.strip() == "." else line)
        elif found := re.fullmatch(r"([^\s:#][^:]*):\s*(.*)", line):
            value = [found[2]]
            records[-1].setdefault(found[1], []).append(value)
        elif line[0] != "#":
            raise RError(f"Line starting '{line[:20]} ...' is malformed!")
    return [record for record in records if record]


@builtin("read.dcf(file, fields = NULL, all = FALSE, keep.white = NULL)")
def read_dcf(
    r: Evaluator, file: Value, fields: Strings | None, all_: bool, keep_white: Strings
) -> Value:
    """A matrix with a row for each record; with `all`, a data frame that keeps repeated fields."""
    records = _records(as_strings(r.call("readLines", file, warn=False)))
    found = dict.fromkeys(name for record in records for name in record)
    names = list(found if fields is None else fields)

    def values(record: Record, name: str) -> list[Any]:
        if name in keep_white:
            return ["\n".join(lines) for lines in record.get(name, [])] or [None]
        tidied = ("\n".join(map(str.strip, lines)).strip() for lines in record.get(name, []))
        return list(tidied) or [None]

    columns = [[values(record, name) for record in records] for name in names]
    last = [[cell[-1] for cell in column] for column in columns]
    if not all_:
        return matrix(np.array(last, object).reshape(len(names), len(records)).T, None, names)
    return make_frame(
        (name, RList([*map(strings, cells)]) if any(c[1:] for c in cells) else strings(plain))
        for name, cells, plain in zip(names, columns, last, strict=True)
    )


@builtin(
    'write.dcf(x, file = "", append = FALSE, useBytes = FALSE, indent = 0.1 * getOption("width"),'
    ' width = 0.9 * getOption("width"), keep.white = NULL)',
    visible=False,
    ignore=("useBytes",),
)
def write_dcf(
    r: Evaluator, x: Value, file: Value, append: bool, indent: int, width: int, keep_white: Strings
) -> None:
    """Write each row of a data frame as a record, leaving out what is NA."""

    def field(name: str, text: str) -> str:
        entry = f"{name}: {text}"
        first, *rest = entry.split("\n") if name in keep_white else wrap(entry, width, 0, indent)
        rest = [line if line[:1].isspace() else f" {line or '.'}" for line in rest]
        return "".join(line + "\n" for line in (first, *rest))

    table = r.call("as.data.frame", x)
    columns = [
        [
            "" if text is None else field(name, text)
            for text in as_strings(r.call("as.character", c))
        ]
        for name, c in table.items()
    ]
    write_text(r, file, "\n".join(map("".join, zip(*columns, strict=True))), append)
