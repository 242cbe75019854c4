"""The paths that a lab names: absolute ones, and those of files that are not there."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rlite.frontends.check.facts import Facts, Use
from rlite.hints.scope import nearest
from rlite.runtime.code import Call, Symbol

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:")
_READER = re.compile(
    r"read(?:[._]\w.*|Lines|RDS)|scan|load|source|sys\.source|dget|unzip|fread|excel_sheets|include_graphics"
)
# Where the path is among the arguments of each function that writes one, if it is not named.
_WRITERS = {
    **dict.fromkeys(("sink", "pdf", "png", "jpeg", "svg", "tiff", "bmp", "postscript"), 0),
    **dict.fromkeys(("file", "gzfile", "file.create", "dir.create", "save.image"), 0),
    **dict.fromkeys(
        ("write", "write.table", "write.csv", "write.csv2", "writeLines", "saveRDS"), 1
    ),
    **dict.fromkeys(("dump", "dput", "download.file", "file.copy", "file.rename"), 1),
    **dict.fromkeys(("cat", "save", "capture.output"), None),
}
_PATH_NAMES = ("file", "filename", "path", "con", "destfile", "dir", "zipfile", "description", "to")
_UNPACKERS = ("unzip", "untar", "system", "system2")  # after these, any file may be there
_JOINERS = {"file.path": "/", "paste0": "", "paste": " "}


def constant_text(expr: Any, facts: Facts, depth: int = 0) -> str | None:
    """The string that code always gives, if that is plain to see."""
    if isinstance(expr, str) or depth > 10:
        return expr if isinstance(expr, str) else None
    if isinstance(expr, Symbol):
        values = facts.values.get(expr.name, [])
        return constant_text(values[0], facts, depth + 1) if len(values) == 1 else None
    if not isinstance(expr, Call) or expr.head not in _JOINERS:
        return None
    sep = dict(expr.items()).get("sep", _JOINERS[expr.head])
    parts = [constant_text(arg, facts, depth + 1) for name, arg in expr.items() if name != "sep"]
    return sep.join(map(str, parts)) if isinstance(sep, str) and None not in parts else None


def path_argument(use: Use, facts: Facts) -> str | None:
    named = [arg for name, arg in use.call.items() if name in _PATH_NAMES]
    unnamed = [arg for name, arg in use.call.items() if not name]
    place = _WRITERS.get(use.name, 0)
    candidates = named or (unnamed[place : place + 1] if place is not None else [])
    text = constant_text(candidates[0], facts) if candidates else None
    return text if text and not re.search(r"://|\n|^(?:stdin|/dev/\w+)$", text) else None


def _absence(text: str, folder: Path, noun: str) -> str:
    path = folder / text
    neighbours = os.listdir(path.parent) if path.parent.is_dir() else []
    similar = nearest(path.name, neighbours)
    return f"there is no {noun} '{text}'" + (f"; there is '{similar}'" if similar else "")


def path_problems(facts: Facts, folders: list[Path]) -> Iterator[tuple[int, str, str]]:
    """The line, kind and message of each. The lab may start in any of the `folders`."""
    written: set[str] = set()
    can_tell = True
    for use in facts.uses:
        is_move, is_write = use.name == "setwd", use.name in _WRITERS
        if use.name in facts.defined or not (is_move or is_write or _READER.fullmatch(use.name)):
            can_tell &= use.name not in _UNPACKERS
            continue
        text = path_argument(use, facts)
        if text is None:
            can_tell &= not is_move and not (is_write and use.name != "cat")
        elif _ABSOLUTE.match(text):
            yield use.line, "absolute path", f"'{text}' will not be there on another computer"
        elif is_write or use.is_guarded or any(os.path.normpath(text) == w for w in written):
            written.add(os.path.normpath(text))
            can_tell &= not is_move
        elif found := [folder for folder in folders if os.path.exists(folder / text)]:
            folders = [found[0] / text] if is_move else folders
        elif can_tell:
            yield (
                use.line,
                "missing path",
                _absence(text, folders[0], "folder" if is_move else "file"),
            )
        can_tell &= use.name not in _UNPACKERS
