"""Capturing printed output."""

from __future__ import annotations

import sys

from rlite.files.connection import write_text
from rlite.library.api import (
    Choice,
    Evaluator,
    Invisible,
    LazyDots,
    Value,
    builtin,
)
from rlite.printing.display import auto_print
from rlite.runtime.build import strings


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
