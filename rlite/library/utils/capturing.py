"""Capturing printed output, and showing progress."""

from __future__ import annotations

import sys
from typing import Any

from rlite.files.connection import write_text
from rlite.library.api import (
    Choice,
    Dots,
    Environment,
    Evaluator,
    Invisible,
    LazyDots,
    RError,
    Value,
    builtin,
    method,
    option,
)
from rlite.library.base.sourcing import auto_print
from rlite.runtime.attributes import inherits
from rlite.runtime.build import named_list, strings
from rlite.runtime.values import RList


@builtin(
    'capture.output(..., file = NULL, append = FALSE, type = c("output", "message"), split = FALSE)'
)
def capture_output(
    r: Evaluator, dots: LazyDots, file: Value, append: bool, type_: Choice, split: bool
) -> Value | Invisible:
    """The lines that expressions print, as strings; or write them to `file`."""
    sinks = r.out.sinks if type_ == "output" else r.out.error_sinks
    pieces: list[str] = []
    previous = sinks[-1]

    def keep(text: str) -> None:
        pieces.append(text)
        if split:
            previous(text)

    sinks.append(keep)
    try:
        for argument in dots:
            r.visible = True
            value = argument.force()
            if r.visible:
                auto_print(r, value)
    finally:
        sinks.remove(keep)
    text = "".join(pieces)
    if file is None:
        return strings(text.removesuffix("\n").split("\n") if text else [])
    write_text(r, file, text, append)
    return Invisible(None)


@builtin("flush.console()", visible=False)
def flush_console() -> None:
    """Show at once whatever has been printed."""
    sys.stdout.flush()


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
    fixed = {"min": min_, "max": max_, "char": char, "width": int(width), "style": style}
    changing = {"value": initial, "drawn": 0, "percent": -1, "closed": False}
    state = Environment(r.empty_env, {**fixed, **changing, "file": file})
    bar = named_list({"state": state}, "txtProgressBar")
    set_txt_progress_bar(r, bar, initial)
    return bar


def _state(pb: Any) -> Environment:
    if not inherits(pb, "txtProgressBar"):
        raise RError("'pb' is not from class “txtProgressBar”")
    return pb["state"]


def _redrawing(state: Environment, count: int, percent: int) -> str:
    char, width, drawn, style = map(state.get, ("char", "width", "drawn", "style"))
    if style == 3:
        if (count, percent) == (drawn, state.get("percent")):
            return ""
        filling = (char * count).ljust(len(char) * width)
        return f"\r  |{' ' * (len(char) * width + 6)}\r  |{filling}| {percent:3d}%"
    if count < drawn:
        return f"\r{' ' * (drawn * len(char))}\r{char * count}"
    return str(char * (count - drawn) if style == 1 else f"\r{char * count}")


@builtin(
    "setTxtProgressBar(pb, value, title = NULL, label = NULL)",
    visible=False,
    ignore=("title", "label"),
)
def set_txt_progress_bar(r: Evaluator, pb: Value, value: float) -> Any:
    """Move a progress bar to a value, and give the one it had."""
    state = _state(pb)
    former, low, high = map(state.get, ("value", "min", "max"))
    if low <= value <= high:
        share = (value - low) / (high - low)
        count, percent = round(state.get("width") * share), round(100 * share)
        if text := _redrawing(state, count, percent):
            write_text(r, state.get("file"), text, append=True)
            flush_console()
        for name, item in (("value", value), ("drawn", count), ("percent", percent)):
            state.set(name, item)
    return former


@builtin("getTxtProgressBar(pb)")
def get_txt_progress_bar(pb: Value) -> Any:
    """The value that a progress bar shows."""
    return _state(pb).get("value")


@method("close.txtProgressBar(con, ...)", visible=False)
def close_progress_bar(r: Evaluator, con: Value, dots: Dots) -> None:
    """End the line of a progress bar."""
    state = _state(con)
    if not state.get("closed"):
        write_text(r, state.get("file"), "\n", append=True)
        state.set("closed", True)
