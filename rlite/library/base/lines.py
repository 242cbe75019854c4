"""Reading and writing lines of text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from rlite.files.connection import Connections, reading, write_text
from rlite.library.api import MISSING, Evaluator, Missing, RError, Value, builtin, warn
from rlite.library.base.text_values import texts_or_na
from rlite.runtime.letters import NUL, JoinedText
from rlite.runtime.repeats import LONG
from rlite.runtime.texts import texts_of
from rlite.runtime.unmade_texts import JoinedTexts
from rlite.runtime.values import Character, Integer

_SHORT_LINE = 200  # letters, on average


def _checked_blocks(
    blocks: Iterable[str], description: str, warns: bool, skips_nul: bool
) -> Iterator[str]:
    """Blocks of whole lines. A line ends at a nul, unless nuls are skipped."""
    count, nul_line = 0, 0
    for text in filter(None, blocks):
        if "\0" in text and not skips_nul:
            nul_line = nul_line or count + text.count("\n", 0, text.index("\0")) + 1
        lines = re.sub("\0" if skips_nul else "\0.*", "", text) if "\0" in text else text
        if not text.endswith("\n") and (lines or not skips_nul):
            lines += "\n"
            if warns:
                warn(f"incomplete final line found on '{description}'")
        count += lines.count("\n")
        yield lines
    if nul_line and warns:
        warn(f"line {nul_line} appears to contain an embedded nul")


def _vector_of_lines(blocks: list[str]) -> Character:
    """Many short lines stay joined, as most are then searched or split."""
    count = sum([block.count("\n") for block in blocks])
    if count >= LONG and sum(map(len, blocks)) < _SHORT_LINE * count:
        texts = (NUL + block.replace("\n", NUL) for block in blocks if block)
        if (joined := JoinedTexts(map(JoinedText, texts))).count == count:
            return joined.vector()
    lines = chain.from_iterable(block.split("\n")[:-1] for block in blocks)
    return Character(np.fromiter(lines, object, count))


def _written_lines(x: Character, sep: str) -> Iterator[str]:
    if len(x) < LONG or not (texts := texts_of(x)).is_joined or len(texts.missing):
        yield sep.join([*texts_or_na(x.data), ""])
    else:
        yield from (text.text[1:].replace(NUL, sep) for _, text in texts.blocks() if text)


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
        found = _vector_of_lines([*_checked_blocks(blocks, source.description, warn_, skipnul)])
    if len(found) < n and not ok:
        raise RError("too few lines read in readLines")
    return found


@builtin(
    'writeLines(text, con = stdout(), sep = "\\n", useBytes = FALSE)',
    visible=False,
    ignore=("useBytes",),
)
def write_lines(r: Evaluator, text: Value, con: Value | Missing, sep: str) -> None:
    """Write strings to the console, a file or a connection, each followed by `sep`."""
    if not isinstance(text, (str, Character)):
        raise RError("can only write character objects")
    lines = text + sep if isinstance(text, str) else _written_lines(text, sep)
    if con is MISSING:
        r.out.write(lines if isinstance(lines, str) else "".join(lines))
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
