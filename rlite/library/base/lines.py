"""Reading and writing lines of text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from rlite.files.connection import Connections, reading, write_text
from rlite.library.api import MISSING, Evaluator, Missing, RError, Value, builtin, warn
from rlite.library.base.text_values import texts_or_na
from rlite.runtime.values import Character, Integer


def _checked_lines(
    blocks: Iterable[str], description: str, warns: bool, skips_nul: bool
) -> Iterator[list[str]]:
    """The lines of each block, which end at a nul unless nuls are skipped."""
    count, nul_line = 0, 0
    for text in blocks:
        lines = (text.replace("\0", "") if skips_nul else text).split("\n")
        if not lines[-1]:
            lines.pop()
        elif warns:
            warn(f"incomplete final line found on '{description}'")
        if "\0" in text and not skips_nul:
            nul_line = nul_line or count + text.count("\n", 0, text.index("\0")) + 1
            lines = [line.partition("\0")[0] for line in lines]
        count += len(lines)
        yield lines
    if nul_line and warns:
        warn(f"line {nul_line} appears to contain an embedded nul")


@builtin(
    'readLines(con = stdin(), n = -1L, ok = TRUE, warn = TRUE, encoding = "unknown",'
    " skipNul = FALSE)"
)
def read_lines(
    r: Evaluator, con: Value, n: int, ok: bool, warn_: bool, encoding: str, skipnul: bool
) -> Value:
    """The lines of a file, URL or connection; the next `n` of them, if that is not negative."""
    if n == 1 and type(con) is Integer and (source := r.state(Connections)[con]).reader:
        line = source.read_line()  # the quick way, for a loop over an open file
        if line[-1:] == "\n" and "\0" not in line:
            return line[:-1]
        source.pushed.extend([line] * bool(line))
    with reading(r, con, "latin1" if encoding == "latin1" else "") as source:
        blocks = iter(source.read_block, "") if n < 0 else [source.read_lines(n)]
        lines = _checked_lines(blocks, source.description, warn_, skipnul)
        found = np.fromiter(chain.from_iterable(lines), object)
    if len(found) < n and not ok:
        raise RError("too few lines read in readLines")
    return Character(found)


@builtin(
    'writeLines(text, con = stdout(), sep = "\\n", useBytes = FALSE)',
    visible=False,
    ignore=("useBytes",),
)
def write_lines(r: Evaluator, text: Value, con: Value | Missing, sep: str) -> None:
    """Write strings to the console, a file or a connection, each followed by `sep`."""
    if not isinstance(text, (str, Character)):
        raise RError("can only write character objects")
    lines = text + sep if isinstance(text, str) else sep.join([*texts_or_na(text.data), ""])
    if con is MISSING:
        r.out.write(lines)
    else:
        write_text(r, con, lines)


@builtin(
    'write(x, file = "data", ncolumns = if (is.character(x)) 1 else 5, append = FALSE, sep = " ")',
    visible=False,
)
def write(r: Evaluator, x: Value, file: Value, ncolumns: int, append: bool, sep: str) -> None:
    """Write the elements of a vector, `ncolumns` to a line."""
    if ncolumns < 1:
        raise RError("invalid 'ncolumns' argument")
    r.call("cat", x, file=file, sep=[sep] * (ncolumns - 1) + ["\n"], append=append)
