"""Fitting text to a width."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rlite.printing.text import display_width, is_narrow

_PARAGRAPH_BREAK = re.compile(r"\n[ \t\n]*\n")
_WORD = re.compile(r"([^ \t\n]+)([ \t\n]*)")
_SENTENCE_END = re.compile(r"[.?!][)\"']?$")


def trim_to_width(text: str, width: int) -> str:
    """The longest start of `text` that is no wider than `width`."""
    if is_narrow(text):
        return text[:width]
    for end, character in enumerate(text):
        width -= display_width(character)
        if width < 0:
            return text[:end]
    return text


def _paragraph_lines(
    paragraph: str, width: float, indent: int, exdent: int, taken: int
) -> Iterator[str]:
    line, used, gap = " " * indent, indent + taken, ""
    for word, after in _WORD.findall(paragraph):
        size = display_width(word)
        if gap and used + len(gap) + size >= width:
            yield line
            line, used, gap = " " * exdent, exdent, ""
        line += gap + word
        used += len(gap) + size
        gap = "  " if len(after) > 1 and _SENTENCE_END.search(word) else " "
    yield line if gap else ""


def wrap(text: str, width: float, indent: int = 0, exdent: int = 0, taken: int = 0) -> list[str]:
    """`strwrap`: lines narrower than `width`, with an empty one between paragraphs.

    The first line has `taken` columns less room.
    """
    lines: list[str] = []
    for paragraph in _PARAGRAPH_BREAK.split(text.rstrip(" \t\n")):
        if lines:
            lines.append("")
        lines += _paragraph_lines(paragraph, width, indent, exdent, 0 if lines else taken)
    return lines
