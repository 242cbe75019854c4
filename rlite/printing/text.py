"""The width of text on a terminal, padding to a width, and plurals."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import repeat


@cache
def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def is_narrow(text: str) -> bool:
    """Whether each character takes one column, as Latin, Greek and Cyrillic letters do."""
    return text.isascii() or not _unusual().search(text)


@cache
def _unusual() -> re.Pattern[str]:
    return re.compile(r"[^\x00-\xac\xae-\u02ff\u0370-\u0482\u048a-\u052f]")


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    unusual = _unusual().findall(text)
    return len(text) - len(unusual) + sum(map(_character_width, unusual)) if unusual else len(text)


def widest(texts: Iterable[str]) -> int:
    texts = list(texts)
    return max(map(len if is_narrow("".join(texts)) else display_width, texts), default=0)


def pad(text: str, width: int, justify: str = "right") -> str:
    """Text filled out with spaces; `justify` is "left", "right" or "centre"."""
    spare = width - display_width(text)
    before = spare if justify == "right" else spare // 2 if justify == "centre" else 0
    return text if spare <= 0 else " " * before + text + " " * (spare - before)


def pad_all(texts: list[str], width: int = 0, justify: str = "right") -> list[str]:
    """Texts padded to the widest of them, or to `width`."""
    if texts and justify != "centre" and is_narrow("".join(texts)):
        width = max(width, max(map(len, texts)))
        return list(map(str.ljust if justify == "left" else str.rjust, texts, repeat(width)))
    width = max(width, widest(texts))
    return [pad(text, width, justify) for text in texts]


def plural(noun: str, count: float) -> str:
    return noun if count == 1 else noun + "s"


def counted(count: int, noun: str) -> str:
    """A number of things, such as "1 row" or "2 rows"."""
    return f"{count} {plural(noun, count)}"
