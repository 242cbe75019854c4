"""Progress bars made of text."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

from rlite.files.connection import write_text
from rlite.interpreter.builtin import Builtin
from rlite.library.api import Dots, Evaluator, RError, Value, builtin, method, option
from rlite.runtime.build import named_list
from rlite.runtime.values import RList


@dataclass
class _Bar:
    r: Evaluator
    low: float
    high: float
    value: float
    char: str
    width: int
    style: int
    file: Value
    drawn: int = 0
    percent: int = -1
    is_closed: bool = False

    def _redrawing(self, count: int, percent: int) -> str:
        char, room = self.char, len(self.char) * self.width
        if self.style == 3:
            if (count, percent) == (self.drawn, self.percent):
                return ""
            return f"\r  |{' ' * (room + 6)}\r  |{(char * count).ljust(room)}| {percent:3d}%"
        if count < self.drawn:
            return f"\r{' ' * (self.drawn * len(char))}\r{char * count}"
        return char * (count - self.drawn) if self.style == 1 else f"\r{char * count}"

    def move(self, value: float) -> None:
        if not self.low <= value <= self.high:
            return
        share = (value - self.low) / (self.high - self.low)
        count, percent = round(self.width * share), round(100 * share)
        is_same = count == self.drawn and self.style == 1
        if not is_same and (text := self._redrawing(count, percent)):
            write_text(self.r, self.file, text, append=True)
            sys.stdout.flush()
        self.value, self.drawn, self.percent = value, count, percent

    def close(self) -> None:
        if not self.is_closed:
            write_text(self.r, self.file, "\n", append=True)
        self.is_closed = True


@builtin(
    'txtProgressBar(min = 0, max = 1, initial = 0, char = "=", width = NA, title, label,'
    ' style = 1, file = "")',
    ignore=("title", "label"),
)
def txt_progress_bar(
    r: Evaluator,
    min_: float,
    max_: float,
    initial: float,
    char: str,
    width: float,
    style: int,
    file: Value,
) -> RList:
    """A bar of text that `setTxtProgressBar` lengthens; style 3 also shows the percentage."""
    if not max_ > min_:
        raise RError("must have 'max' > 'min'")
    if not char:
        raise RError("'char' must have a non-zero width")
    if width != width:
        width = (option("width", 80) - 10 * (style == 3)) // len(char)
    bar = _Bar(r, min_, max_, initial, char, int(width), style, file)
    bar.move(initial)

    def up(value: float) -> None:
        bar.move(value)

    parts = {
        "getVal": Builtin("getVal()", lambda: bar.value),
        "up": Builtin("up(value)", up, visible=False),
        "kill": Builtin("kill()", lambda: bar.close(), visible=False),
    }
    return named_list(parts, "txtProgressBar")


def _run(r: Evaluator, pb: Value, name: str, *args: float) -> Any:
    """Call one of a bar's functions."""
    if not isinstance(pb, RList) or "txtProgressBar" not in pb.classes:
        raise RError("'pb' is not from class “txtProgressBar”")
    part = pb[name]
    is_own = type(part) is Builtin and part.name == name and part.body is not None
    return part.body(*args) if is_own else r.call(part, *args)


@builtin("getTxtProgressBar(pb)")
def get_txt_progress_bar(r: Evaluator, pb: Value) -> Any:
    """The value that a progress bar shows."""
    return _run(r, pb, "getVal")


@builtin(
    "setTxtProgressBar(pb, value, title = NULL, label = NULL)",
    visible=False,
    ignore=("title", "label"),
)
def set_txt_progress_bar(r: Evaluator, pb: Value, value: float) -> Any:
    """Move a progress bar to a value, and give the one it had."""
    former = _run(r, pb, "getVal")
    _run(r, pb, "up", value)
    return former


@method("close.txtProgressBar(con, ...)", visible=False)
def close_progress_bar(r: Evaluator, con: Value, dots: Dots) -> None:
    """End the line of a progress bar."""
    _run(r, con, "kill")
