"""Marks inside formatted numbers: thousands, decimals, and what stands for zero."""

from __future__ import annotations

import re
from typing import NamedTuple

_FEW_TEXTS = 20  # which are quicker to mark one by one


def _grouped(digits: str, mark: str, interval: int) -> str:
    """Digits with a mark after each `interval` of them, counted from the left."""
    return mark.join([digits[at : at + interval] for at in range(0, len(digits), interval)])


class Marks(NamedTuple):
    """The choices of `prettyNum`, for text whose decimal mark is a point."""

    big: str = ""
    big_interval: int = 3
    small: str = ""
    small_interval: int = 5
    decimal: str = "."
    zero: str | None = None
    replace_zero: bool = False
    drop_trailing: bool = False

    @property
    def is_plain(self) -> bool:
        has_marks = self.big or self.small or self.decimal != "."
        return not (has_marks or self.drop_trailing or self.zero is not None)

    def _zero_text(self, text: str, zero: str) -> str:
        """`zero` in the place of the first digit, with blanks for the rest."""
        start = max(min(text.index("0"), len(text) - len(zero)), 0)
        placed = (" " * start + zero).ljust(len(text))
        return placed if self.replace_zero else placed[: len(text)]

    def apply_to_all(self, texts: list[str]) -> list[str]:
        """Where only thousands are marked in plain numbers, one search serves for all."""
        joined = "\n".join(texts)
        is_usual = (
            len(texts) > _FEW_TEXTS and self._replace(big="").is_plain and self.big.isprintable()
        )
        end = r"\." if "." in joined else "$"
        if is_usual and re.fullmatch(rf"(?m)(?: *-?(?:\d+{end}\d*|NA)\n)*+", joined + "\n"):
            places = rf"(?m)(?<=\d)(?=(?:\d{{{self.big_interval}}})+{end})"
            marked = re.sub(places, self.big.replace("\\", "\\\\"), joined).split("\n")
            if len(marked) == len(texts):
                return marked
        return list(map(self.apply, texts))

    def apply(self, text: str) -> str:
        if self.zero is not None and re.fullmatch(r"\s*[-+]?0+(?:\.0*)?(?:[eE][-+]0+)?\s*", text):
            return self._zero_text(text, self.zero)
        parts = re.fullmatch(r"(?s)(\D*)(\d*)(?:(\.)(\d*))?(.*)", text)
        assert parts is not None
        lead, whole, point, fraction, tail = parts.groups("")
        if self.drop_trailing and point:
            if re.fullmatch(r"e[-+]0+", tail):
                tail = ""
            elif not tail.startswith("e"):
                fraction = fraction.rstrip("0")
        if not fraction and (self.drop_trailing or not tail):
            point = ""
        if self.big:
            whole = _grouped(whole[::-1], self.big[::-1], self.big_interval)[::-1]
        if self.small:
            fraction = _grouped(fraction, self.small, self.small_interval)
        return f"{lead}{whole}{point and self.decimal}{fraction}{tail}"
