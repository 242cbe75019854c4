"""Reading the files that the command line names."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

DOCUMENT_SUFFIXES = (".rmd", ".qmd")


class UnreadableError(Exception):
    """The message says which file, and why."""


def is_document(path: str | Path) -> bool:
    """Whether a file is text with chunks of code."""
    return os.path.splitext(path)[1].lower() in DOCUMENT_SUFFIXES


def read_script(path: str | Path | None, encoding: str = "utf-8") -> str:
    """The text of a file; of standard input for None or "-"."""
    try:
        if path is None or path == "-":
            data = sys.stdin.buffer.read()
        else:
            with open(path, "rb") as file:
                data = file.read()
        stream = io.TextIOWrapper(io.BytesIO(data), encoding, errors="surrogateescape")
        return stream.read().removeprefix("\ufeff")
    except OSError as error:
        raise UnreadableError(f"cannot open file '{path}': {error.strerror}") from None
    except (LookupError, UnicodeError):
        raise UnreadableError(f"cannot read '{path or '-'}' in encoding '{encoding}'") from None
