"""Splitting lines of text into fields, by R's rules for quotes and comments."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from typing import Any

from rlite.runtime.errors import RError
from rlite.runtime.letters import NUL

_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_BLANKS = " \t"


def unescape(text: str) -> str:
    """The text with its C escapes, such as `\\t`, replaced."""

    def meaning(match: re.Match[str]) -> str:
        octal, hexadecimal, letter = match.groups()
        if letter is not None:
            return _ESCAPED.get(letter, letter)
        return chr(int(octal, 8) if octal else int(hexadecimal, 16))

    return re.sub(r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(.))", meaning, text)


def _words(line: str) -> list[str]:
    # Python would also split at a non-breaking space.
    return line.split() if line.isascii() else re.findall(r"[^ \t]+", line)


@lru_cache(maxsize=64)
def _searches(sep: str, quotes: str, comment: str) -> tuple[Any, Any, Any]:
    """For a quote or comment; for one of those or a separator; and for the next word."""
    special, stop = (
        f"[{re.escape(s)}]" if s else "(?!)" for s in (quotes + comment, sep + quotes + comment)
    )
    word = f"[ \\t]*([^ \\t{re.escape(comment)}]*)"
    return re.compile(special).search, re.compile(stop).search, re.compile(word).match


class Splitter:
    """Splits at `sep`, or at runs of blanks if that is empty.

    Between separators a quote may open anywhere in a field, and is doubled to stand for itself.
    Between blanks it opens only at the start of a field, and a backslash protects it.
    """

    def __init__(
        self, sep: str, quotes: str, comment: str = "", strip: bool = False, escapes: bool = False
    ) -> None:
        if len(sep.encode(errors="surrogateescape")) > 1:
            raise RError("invalid 'sep' value: must be one byte")
        if len(comment) > 1:
            raise RError("invalid 'comment.char' argument")
        self.sep, self.quotes, self.comment = sep, quotes, comment
        self.strip, self.escapes = strip, escapes
        self.rules = sep, quotes, comment, strip, escapes
        self.ended_in_quote = False
        self.other_marks = quotes.replace('"', "") + comment
        self._obstacles = NUL + self.other_marks + _BLANKS * strip  # to `_marked`
        self._special, self._stop, self._word = _searches(sep, quotes, comment)

    def records(self, source: Iterable[str]) -> Iterator[list[str]]:
        """The fields of each line; none for a blank one. A quoted field may span lines."""
        lines = iter(source)
        records = self._separated(lines) if self.sep else self._spaced(lines)
        return ([*map(unescape, fields)] for fields in records) if self.escapes else records

    def all_records(self, lines: list[str]) -> list[list[str]]:
        """`records` at once, which is quicker where no field spans lines."""
        if self.sep and lines and not self.escapes and (bare := self._marked("\n".join(lines))):
            return [line.split(NUL) if line else [] for line in bare.split("\n")]
        return list(self.records(lines))

    def has_a_record_a_line(self, text: str) -> bool:
        """Whether it is plain to see that no line is blank and no field spans two."""
        if any(map(text.__contains__, self.other_marks)) or (not self.sep and '"' in text):
            return False
        lines = text.removesuffix("\n").split("\n")
        is_paired = not any(count % 2 for count in set(map(str.count, lines, repeat('"'))))
        return is_paired and all(map(str.strip, lines, repeat(' \t"')))

    def field(self, text: str) -> str:
        """The text between two separators, without its quotes and any blanks to be stripped."""
        if not self._special(text):
            return text.strip(_BLANKS) if self.strip else text
        first, *rest = text.split("\n")
        return self._split_separated(first, iter(rest))[0]

    def line(self, fields: list[str]) -> str:
        """A line that splits into these fields again."""
        quote, sep = self.quotes[:1], self.sep or " "
        inner = quote * 2 if self.sep else "\\" + quote

        def written(field: str) -> str:
            is_plain = (
                field and sep not in field and field.isprintable() and not self._special(field)
            )
            return field if is_plain or not quote else quote + field.replace(quote, inner) + quote

        return sep.join(map(written, fields)) + "\n"

    def is_of_plain_words(self, text: str) -> bool:
        """Whether Python's `split` gives the fields."""
        has_marks = any(map(text.__contains__, self.quotes + self.comment))
        return text.isascii() and not (self.sep or self.escapes or has_marks)

    def even_fields(self, text: str, width: int) -> list[str] | None:
        """The fields of all lines, if each has `width` and no field spans two."""
        if not self.sep or self.escapes or width < 2 or (bare := self._marked(text)) is None:
            return None
        text = bare.rstrip("\n")
        if set(map(str.count, text.split("\n"), repeat(NUL))) != {width - 1}:
            return None
        return text.replace("\n", NUL).split(NUL)

    def _marked(self, text: str) -> str | None:
        """The lines with nuls for separators and no quotes; None unless that is simply done."""
        if any(map(text.__contains__, self._obstacles)):
            return None
        if '"' not in self.quotes or '"' not in text:
            return text.replace(self.sep, NUL)
        pieces = text.split('"')
        if len(pieces) % 2 == 0 or "\n" in (quoted := "".join(pieces[1::2])):
            return None
        if self.sep not in quoted and "" not in pieces[2:-1:2]:
            return "".join(pieces).replace(self.sep, NUL)
        pieces[2:-1:2] = [piece or '"' for piece in pieces[2:-1:2]]  # a quote that was doubled
        pieces[::2] = [piece.replace(self.sep, NUL) for piece in pieces[::2]]
        return "".join(pieces)

    def _separated(self, lines: Iterator[str]) -> Iterator[list[str]]:
        sep, strip, special = self.sep, self.strip, self._special
        for line in lines:
            if not special(line):
                fields = line.split(sep)
                if strip:
                    fields = [field.strip(_BLANKS) for field in fields]
            elif (marked := self._marked(line)) is not None:
                fields = marked.split(NUL)
            else:
                fields = self._split_separated(line, lines)
            yield fields if fields[0] or len(fields) > 1 else []

    def _split_separated(self, line: str, lines: Iterator[str]) -> list[str]:
        fields: list[str] = []
        pieces: list[str] = []
        position = 0
        while True:
            stop = self._stop(line, position)
            plain = line[position : stop.start() if stop else None]
            pieces.append(plain.lstrip(_BLANKS) if self.strip and not pieces else plain)
            mark = stop[0] if stop else ""
            if stop and mark != self.sep and mark in self.quotes:
                quoted, line, position = self._quoted(mark, line, stop.end(), lines)
                pieces.append(quoted + mark if line.startswith(mark, position) else quoted)
                continue
            if self.strip:
                pieces[-1] = pieces[-1].rstrip(_BLANKS)
            fields.append("".join(pieces))
            if not stop or mark != self.sep:
                return fields
            pieces, position = [], stop.end()

    def _spaced(self, lines: Iterator[str]) -> Iterator[list[str]]:
        special = self._special
        for line in lines:
            yield self._split_spaced(line, lines) if special(line) else _words(line)

    def _split_spaced(self, line: str, lines: Iterator[str]) -> list[str]:
        fields, position = list[str](), 0
        while (word := self._word(line, position)) and word[1]:
            field, position = word[1], word.end()
            if field[0] in self.quotes:
                field, line, position = self._quoted(field[0], line, word.start(1) + 1, lines)
                if not self._special(line, position):
                    return [*fields, field, *_words(line[position:])]
            fields.append(field)
        return fields

    def _quoted(
        self, quote: str, line: str, start: int, lines: Iterator[str]
    ) -> tuple[str, str, int]:
        """The text up to the closing quote, the line where that is, and the position after it."""
        pieces = []
        while True:
            end = line.find(quote, start)
            if end < 0:
                pieces.append(line[start:] + "\n")
                following = next(lines, None)
                if following is None:
                    self.ended_in_quote = True
                    return "".join(pieces), "", 0
                line, start = following, 0
                continue
            piece = line[start:end]
            if self.sep or (len(piece) - len(piece.rstrip("\\"))) % 2 == 0:
                return "".join((*pieces, piece)), line, end + 1
            pieces.append(piece[:-1] + quote)
            start = end + 1


def line_count(records: Iterable[list[str]]) -> int:
    """How many lines of text these records took."""
    return sum(1 + "".join(fields).count("\n") for fields in records)
