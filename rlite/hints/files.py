"""Hints about a file or folder that is not there."""

from __future__ import annotations

import os
import re
from itertools import islice
from pathlib import Path

from rlite.hints.scene import Rule, Scene
from rlite.hints.scope import nearest

_MOST_ENTRIES = 2000
_FOREIGN = re.compile(r"[A-Za-z]:[/\\]|\\\\|/(?:Users|home|Volumes)/")


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(islice(folder.iterdir(), _MOST_ENTRIES))
    except (OSError, ValueError):
        return []


def _nearest_path(path: Path, name: str) -> Path | None:
    """A file of the same or a like name: where it was sought, in the working folder, or below."""
    folders = [path.parent, Path(), *filter(os.path.isdir, _entries(Path())[:50])]
    found = {entry.name: entry for folder in reversed(folders) for entry in _entries(folder)}
    longer = next((each for each in found if each.rpartition(".")[0] == name), None)
    return found.get(name) or found.get(longer or nearest(name, found) or "")


def _missing_file(scene: Scene, typed: str) -> str:
    path, name = Path(os.path.expanduser(typed)), re.split(r"[/\\]", typed.rstrip("/\\"))[-1]
    if _FOREIGN.match(typed) and not os.path.isdir(path.parent):
        opening = "That path seems to be from another computer. "
    elif not os.path.isdir(path.parent):
        opening = f'There is no folder "{path.parent.as_posix()}". '
    else:
        opening = ""
    found = _nearest_path(path, name)
    ending = f' Did you mean "{found.as_posix()}"?' if found else ""
    return f'{opening}The working folder is "{Path.cwd().as_posix()}".{ending}'


def _missing_folder(scene: Scene) -> str | None:
    paths = [
        a if isinstance(a, str) else scene.value(a) for c in scene.calls("setwd") for a in c.args
    ]
    return _missing_file(scene, paths[0]) if paths and isinstance(paths[0], str) else None


RULES: tuple[Rule, ...] = (
    (r"^cannot open (?:compressed )?file '(.+?)'[:,] .*No such file", _missing_file),
    (r"^cannot change working directory", _missing_folder),
)
