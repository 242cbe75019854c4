"""`read.ftable`: a flat table from text in which a label is left out while it stays the same."""

from __future__ import annotations

import math

import numpy as np

from rlite.library.api import Count, Evaluator, RError, Strings, Value, builtin
from rlite.library.stats.flat_tables import Variables, make_flat
from rlite.runtime.build import doubles, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import RList

Lines = list[list[str]]  # the fields of each
_NO_TABLE = "incorrect 'file' format: it is not laid out as a flat table"


def _split_header(lines: Lines) -> tuple[list[str], Variables, Lines]:
    """The names of the variables down the side, the variables across, and the lines of counts."""
    counts = [len(line) for line in lines]
    if len(lines) > 2 and counts[0] == 1:  # one name, above a line with its levels
        depth = counts[2] - counts[-1] + 1
        return lines[1][:depth], [(lines[0][0], lines[1][depth:])], lines[2:]
    for start in range(2, len(lines)):
        if counts[start] == counts[start - 1] + counts[start - 2] - 1 == max(counts):
            across = [(name, list(dict.fromkeys(rest))) for name, *rest in lines[: start - 1]]
            return lines[start - 1], across, lines[start:]
    raise RError(_NO_TABLE)


@builtin('read.ftable(file, sep = "", quote = "\\"", row.var.names, col.vars, skip = 0)')
def read_flat(
    r: Evaluator,
    file: Value,
    sep: str,
    quote: str,
    row_var_names: Strings | None,
    col_vars: RList | None,
    skip: Count,
) -> Value:
    """Read what `write.ftable` writes; or skip the header, and name the variables yourself."""
    texts = as_strings(r.call("readLines", file, warn=False))[skip:]
    scanned = (r.call("scan", text=t, what="", sep=sep, quote=quote, quiet=True) for t in texts)
    split = (["NA" if f is None else f.strip() for f in as_strings(line)] for line in scanned)
    lines = [[field for field in line if field] for line in split if any(line)]
    if row_var_names is None or col_vars is None:
        names, across, lines = _split_header(lines)
    else:
        names = row_var_names.tolist()
        across = [(name, as_strings(levels).tolist()) for name, levels in col_vars.items()]
    width = math.prod(len(levels) for _, levels in across)
    if not width or not all(width < len(line) <= width + len(names) for line in lines):
        raise RError(_NO_TABLE)
    down = [
        (name, list(dict.fromkeys(line[-back] for line in lines if len(line) >= back)))
        for name, back in zip(names, range(width + len(names), width, -1), strict=True)
    ]
    if math.prod(len(levels) for _, levels in down) != len(lines):
        raise RError(_NO_TABLE)
    cells = as_doubles(strings([field for line in lines for field in line[-width:]]))
    return make_flat(doubles(np.reshape(cells, (-1, width))), down, across)
