"""The parts of Pandoc's Markdown that courses use, rewritten as CommonMark."""

from __future__ import annotations

import re
from itertools import pairwise

_FENCED = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}|~{3,}).*?^[ \t>]*(?P=fence)", re.MULTILINE | re.DOTALL
)
_HEADING = re.compile(r"^(#{1,6}) +(.*?)(?:[ \t]*\{([-#.][^{}\n]*)\})?[ \t]*$", re.MULTILINE)
_LAYOUT_LINE = re.compile(r"^(?::{3,}.*|\\(?:newpage|pagebreak|clearpage))[ \t]*$", re.MULTILINE)
_SIMPLE_TABLE = re.compile(
    r"(?<=\n\n)(?P<head>.+)\n(?P<rule> *-{2,}(?: +-{2,})+) *\n(?P<rows>(?:.*\S.*(?:\n|$))+)"
)
_LETTERED_ITEM = re.compile(r"(?<=\S)\n(?=\(?[a-z][.)] )")


def _pipe_table(table: re.Match[str]) -> str:
    """A table whose columns are marked by runs of dashes; a title's place gives the alignment."""
    runs = list(re.finditer("-+", table["rule"]))
    head = table["head"]
    edges = [0, *(run.start() for run in runs[1:]), None]
    rules = []
    for run in runs:
        title = head[run.start() : run.end()].ljust(len(run[0]))
        rules.append("---" if title[0] != " " else "--:" if title[-1] != " " else ":-:")

    def row(line: str) -> list[str]:
        return [line[start:end].strip().replace("|", "\\|") for start, end in pairwise(edges)]

    lines = [line for line in table["rows"].splitlines() if line.strip(" -")]
    return "".join(f"|{'|'.join(cells)}|\n" for cells in (row(head), rules, *map(row, lines)))


class _Headings:
    """Takes the attributes off headings, and numbers them if asked."""

    def __init__(self, is_numbered: bool) -> None:
        self.is_numbered = is_numbered
        self.counts = [0] * 6

    def __call__(self, heading: re.Match[str]) -> str:
        marks, title, attributes = heading.groups("")
        if self.is_numbered and not {"-", ".unnumbered"} & set(attributes.split()):
            level = len(marks)
            self.counts[level - 1 :] = [self.counts[level - 1] + 1] + [0] * (6 - level)
            title = f"{'.'.join(map(str, self.counts[:level]))} {title}"
        return f"{marks} {title}"


def in_commonmark(text: str, is_numbered: bool) -> str:
    """The same document for a CommonMark parser; fenced code is left as it is."""
    headings = _Headings(is_numbered)

    def rewritten(prose: str) -> str:
        prose = _LAYOUT_LINE.sub("", _HEADING.sub(headings, prose))
        return _LETTERED_ITEM.sub("  \n", _SIMPLE_TABLE.sub(_pipe_table, prose))

    parts, start = [], 0
    for fenced in _FENCED.finditer(text):
        parts += [rewritten(text[start : fenced.start()]), fenced[0]]
        start = fenced.end()
    return "".join([*parts, rewritten(text[start:])])
