"""Paths as text, the working folder, and temporary names."""

from __future__ import annotations

import os
from itertools import cycle, islice

from rlite.files.streams import local_path
from rlite.library.api import (
    Dots,
    Evaluator,
    Logicals,
    RError,
    Strings,
    Value,
    builtin,
    warn,
)
from rlite.library.base.pasting import paste
from rlite.runtime.build import boxed, strings
from rlite.runtime.values import Character, length

_SLASHES = os.sep + (os.altsep or "")


def forward_slashes(path: str) -> str:
    """R writes `/` between folders on Windows too."""
    return path.replace(os.sep, "/")


def _paths(path: Value) -> list[str | None]:
    if not isinstance(path, (str, Character)):
        raise RError("a character vector argument expected")
    names = [path] if isinstance(path, str) else path.data.tolist()
    return [os.path.expanduser(name) if name and name[0] == "~" else name for name in names]


@builtin('file.path(..., fsep = "/")')
def file_path(dots: Dots, fsep: str) -> Value:
    """Join folder and file names into paths."""
    if not dots.values or not all(map(length, dots)):
        return strings([])
    return paste(dots, fsep, None, False)


@builtin("basename(path)")
def basename(path: Value) -> Character:
    """The last part of each path."""
    return strings([name and os.path.basename(name.rstrip(_SLASHES)) for name in _paths(path)])


@builtin("dirname(path)")
def dirname(path: Value) -> Character:
    """Each path without its last part."""

    def folder(name: str) -> str:
        return forward_slashes(os.path.dirname(name.rstrip(_SLASHES) or "/")) or "."

    return strings([name and folder(name) for name in _paths(path)])


@builtin("path.expand(path)")
def path_expand(path: Value) -> Character:
    """Paths with the home folder in place of a leading `~`."""
    return strings(_paths(path))


@builtin(r'normalizePath(path, winslash = "\\", mustWork = NA)')
def normalize_path(path: Value, winslash: str, mustwork: Logicals) -> Character:
    """Absolute paths, with links followed."""
    result = []
    for number, name in enumerate(_paths(path), start=1):
        if name is not None and os.path.exists(name):
            name = os.path.realpath(name)
            name = forward_slashes(name) if winslash == "/" else name
        elif mustwork[0] != 0:
            problem = f'path[{number}]="{name or ""}": No such file or directory'
            if mustwork[0] == 1:
                raise RError(problem)
            warn(problem)
        result.append(name)
    return strings(result)


@builtin("getwd()")
def getwd() -> str | None:
    """The working folder, where relative paths start."""
    try:
        return forward_slashes(os.getcwd())
    except FileNotFoundError:
        return None


@builtin("setwd(dir)", visible=False)
def setwd(dir_: Value) -> str | None:
    """Change the working folder, and give the former one."""
    if not isinstance(dir_, str):
        if not isinstance(dir_, Character) or len(dir_) != 1 or dir_.has_na():
            raise RError("character argument expected")
        dir_ = dir_.data[0]
    former = getwd()
    try:
        os.chdir(local_path(str(dir_)))
    except (OSError, ValueError):
        raise RError("cannot change working directory") from None
    return former


class TemporaryFolder:
    """A session's own folder, which goes when the session ends."""

    closes_last = True  # after the files in it

    def __init__(self) -> None:
        import tempfile

        self.folder = tempfile.TemporaryDirectory(prefix="Rtmp", ignore_cleanup_errors=True)

    def close(self) -> None:
        self.folder.cleanup()


@builtin("tempdir(check = FALSE)")
def tempdir(r: Evaluator, check: bool) -> str:
    """The session's temporary folder, which is removed when the session ends."""
    path = r.state(TemporaryFolder).folder.name
    if check:
        os.makedirs(path, mode=0o700, exist_ok=True)
    return forward_slashes(path)


@builtin('tempfile(pattern = "file", tmpdir = tempdir(), fileext = "")')
def temporary_names(pattern: Strings, tmpdir: Strings, fileext: Strings) -> Character:
    """Paths that no file has yet, in the session's temporary folder."""
    parts = {"pattern": pattern, "tempdir": tmpdir, "fileext": fileext}
    for name, part in parts.items():
        if not len(part):
            raise RError(f"no '{name}'")
    triples = islice(zip(*map(cycle, parts.values()), strict=False), max(map(len, parts.values())))
    return strings(
        [f"{folder}/{start}{os.urandom(6).hex()}{end}" for start, folder, end in triples]
    )


@builtin("file.choose(new = FALSE)")
def file_choose(r: Evaluator, new: bool) -> str:
    """Ask for the path of a file. It may be typed, or dragged onto the terminal."""
    answer = (r.out.read_line("Enter file name: ") or "").strip().strip("'\"")
    if not answer:
        raise RError("file choice cancelled")
    path = local_path(answer)
    # A terminal puts a backslash before each blank of a path that is dropped on it.
    return path if new or os.path.exists(path) else path.replace("\\ ", " ")


@builtin('R.home(component = "home")')
def r_home(component: str) -> str:
    """The folder where rlite is installed."""
    import rlite

    home = forward_slashes(os.path.dirname(rlite.__file__))
    return home if component == "home" else f"{home}/{component}"


@builtin(
    'system.file(..., package = "base", lib.loc = NULL, mustWork = FALSE)', ignore=("lib.loc",)
)
def system_file(r: Evaluator, dots: Dots, package: str, mustwork: bool) -> Value:
    """The path of a package's folder or of files in it; an empty string if there are none."""
    from rlite.library.loader import folder_of

    folder = folder_of(package).as_posix()
    found = [
        path for path in boxed(r.call("file.path", folder, *dots)).data if os.path.exists(path)
    ]
    if not found and mustwork:
        raise RError("no file found")
    return strings(found or [""])
