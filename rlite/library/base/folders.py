"""Listing, making, copying and removing files and folders."""

from __future__ import annotations

import glob
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from rlite.files.streams import replacing, write_file
from rlite.library.api import Dots, Evaluator, RError, Value, builtin, warn
from rlite.library.base.paths import forward_slashes
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, integers, logicals, strings
from rlite.runtime.coerce import as_integers, as_logicals, as_strings
from rlite.runtime.collation import collation_key
from rlite.runtime.values import Character, Logical


def expanded_paths(values: Iterable[Value], name: str = "file") -> list[str]:
    """The paths among the arguments; NA is one that cannot exist."""
    vectors = [boxed(value) for value in values if value is not None]
    if not all(isinstance(vector, Character) for vector in vectors):
        raise RError(f"invalid '{name}' argument")
    return [os.path.expanduser(path or "") for vector in vectors for path in vector.data.tolist()]


def _succeeds(action: Callable[..., object], complaint: str | None, *paths: str) -> bool:
    """Whether an action on paths works; if not, the complaint is a warning."""
    try:
        action(*paths)
    except OSError as error:
        if complaint is not None:
            warn(f"{complaint.format(*paths)}, reason '{error.strerror or error}'")
        return False
    return True


def _pairs(first: Value, second: Value) -> list[tuple[str, str]]:
    left, right = expanded_paths([first], "from"), expanded_paths([second], "to")
    return list(islice(zip(cycle(left), cycle(right)), max(len(left), len(right))))


def _entries(folder: str, hidden: bool, recursive: bool) -> Iterator[tuple[str, bool]]:
    """The path of each entry below a folder, from there on, and whether it is a folder."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        if hidden or not entry.name.startswith("."):
            is_folder = os.path.isdir(entry)
            yield entry.name, is_folder
            if recursive and is_folder and not _leads_upward(entry):
                below = _entries(entry.path, hidden, recursive)
                yield from ((f"{entry.name}/{name}", kind) for name, kind in below)


def _leads_upward(entry: os.DirEntry[str]) -> bool:
    """Whether a link goes to a folder that holds it, so that following it would never end."""
    if not entry.is_symlink():
        return False
    above = Path(os.path.abspath(entry.path)).parents
    return any(os.path.samefile(entry.path, folder) for folder in above)


@builtin(
    'list.files(path = ".", pattern = NULL, all.files = FALSE, full.names = FALSE,'
    " recursive = FALSE, ignore.case = FALSE, include.dirs = FALSE, no.. = FALSE)",
    aliases=("dir",),
)
def list_files(
    r: Evaluator,
    path: Value,
    pattern: str | None,
    all_files: bool,
    full_names: bool,
    recursive: bool,
    ignore_case: bool,
    include_dirs: bool,
    no: bool,
) -> Character:
    """The names of the files in folders, in order; `pattern` is a regular expression."""
    found = []
    for folder in filter(os.path.isdir, expanded_paths([path], "path")):
        entries = _entries(folder, all_files, recursive)
        names = [
            name for name, is_folder in entries if not (is_folder and recursive) or include_dirs
        ]
        names += [".", ".."] * (all_files and not recursive and not no)
        if pattern is not None:
            last_parts = strings([name.rpartition("/")[2] for name in names])
            matches = as_logicals(r.call("grepl", pattern, last_parts, ignore_case=ignore_case))
            names = [name for name, match in zip(names, matches, strict=True) if match]
        found += (
            [f"{folder}{'/' * (folder != '/')}{name}" for name in names] if full_names else names
        )
    return strings(sorted(found, key=collation_key))


@builtin('list.dirs(path = ".", full.names = TRUE, recursive = TRUE)')
def list_dirs(path: Value, full_names: bool, recursive: bool) -> Character:
    """The folders within folders."""
    found = []
    for folder in filter(os.path.isdir, expanded_paths([path], "directory")):
        names = [name for name, is_folder in _entries(folder, True, recursive) if is_folder]
        found += [folder if full_names else ""] * recursive
        found += [f"{folder}/{name}" for name in names] if full_names else names
    return strings(sorted(found, key=collation_key))


@builtin("Sys.glob(paths, dirmark = FALSE)")
def sys_glob(paths: Value, dirmark: bool) -> Character:
    """The paths that match patterns with `*` and `?`."""
    found = [
        p
        for pattern in expanded_paths([paths])
        for p in sorted(glob.glob(pattern), key=collation_key)
    ]
    return strings([forward_slashes(p) + "/" * (dirmark and os.path.isdir(p)) for p in found])


@builtin("file.exists(...)")
def file_exists(dots: Dots) -> Logical:
    """Whether each file or folder exists."""
    return logicals([os.path.exists(path) for path in expanded_paths(dots)])


@builtin("dir.exists(paths)")
def dir_exists(paths: Value) -> Logical:
    """Whether each path is a folder."""
    return logicals([os.path.isdir(path) for path in expanded_paths([paths], "paths")])


@builtin("file.access(names, mode = 0)")
def file_access(names: Value, mode: int) -> Value:
    """0 for each file that exists and may be run (1), written (2) or read (4); else -1."""
    paths = expanded_paths([names], "names")
    return integers([os.access(path, mode) - 1 for path in paths], as_strings(names))


@builtin("file.create(..., showWarnings = TRUE)")
def file_create(dots: Dots, showwarnings: bool) -> Logical:
    """Make empty files, emptying any that exist."""
    complaint = "cannot create file '{}'" if showwarnings else None
    return logicals(
        [_succeeds(lambda p: open(p, "wb").close(), complaint, p) for p in expanded_paths(dots)]
    )


def _mode(mode: Value) -> int:
    if inherits(mode, "octmode") or not isinstance(boxed(mode), Character):
        return int(as_integers(mode)[0])
    try:
        return int(as_strings(mode)[0], 8)
    except (ValueError, TypeError):
        raise RError("'x' cannot be coerced to class \"octmode\"") from None


@builtin('dir.create(path, showWarnings = TRUE, recursive = FALSE, mode = "0777")', visible=False)
def dir_create(path: str, showwarnings: bool, recursive: bool, mode: Value) -> bool:
    """Make a folder; with `recursive`, also those that lead to it."""
    folder = os.path.expanduser(path)
    if os.path.lexists(folder):
        if showwarnings:
            warn(f"'{folder}' already exists")
        return False
    make: Any = os.makedirs if recursive else os.mkdir
    complaint = "cannot create dir '{}'" if showwarnings else None
    return _succeeds(lambda name: make(name, _mode(mode)), complaint, folder)


@builtin("file.remove(...)")
def file_remove(dots: Dots) -> Logical:
    """Delete files, and folders that are empty."""

    def remove(path: str) -> None:
        (os.rmdir if _is_real_folder(path) else os.remove)(path)

    return logicals(
        [_succeeds(remove, "cannot remove file '{}'", path) for path in expanded_paths(dots)]
    )


def _is_real_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


@builtin("unlink(x, recursive = FALSE, force = FALSE, expand = TRUE)", visible=False)
def unlink(x: Value, recursive: bool, force: bool, expand: bool) -> int:
    """Delete files, which may be named with `*` and `?`; folders go only with `recursive`."""
    names = [name for name in as_strings(x).tolist() if name]
    home = os.path.realpath(os.path.expanduser("~"))
    if expand:
        patterns = expanded_paths([strings(names)])
        names = [
            p for name in patterns for p in ([name] if os.path.lexists(name) else glob.glob(name))
        ]
    failed = False
    for path in filter(os.path.lexists, names):
        if force and not os.path.islink(path):
            _succeeds(lambda name: os.chmod(name, os.stat(name).st_mode | stat.S_IWUSR), None, path)
        if not _is_real_folder(path):
            failed |= not _succeeds(os.remove, None, path)
        elif (
            not recursive or os.path.basename(path) in (".", "..") or os.path.realpath(path) == home
        ):
            failed = True
        else:
            failed |= not _succeeds(shutil.rmtree, None, path)
    return int(failed)


@builtin("file.rename(from, to)")
def file_rename(from_: Value, to: Value) -> Logical:
    """Rename or move files."""
    if len(expanded_paths([from_], "from")) != len(expanded_paths([to], "to")):
        raise RError("'from' and 'to' are of different lengths")
    complaint = "cannot rename file '{}' to '{}'"
    return logicals([_succeeds(os.replace, complaint, *pair) for pair in _pairs(from_, to)])


@builtin(
    "file.copy(from, to, overwrite = recursive, recursive = FALSE, copy.mode = TRUE,"
    " copy.date = FALSE)"
)
def file_copy(
    from_: Value, to: Value, overwrite: bool, recursive: bool, copy_mode: bool, copy_date: bool
) -> Logical:
    """Copy files to new names, or into a folder."""

    def copy(source: str, target: str) -> bool:
        if os.path.isdir(source):
            if not recursive or Path(target).resolve().is_relative_to(Path(source).resolve()):
                return False
            names = os.listdir(source)
            os.makedirs(target, exist_ok=True)
            done = [copy(os.path.join(source, name), os.path.join(target, name)) for name in names]
            return all(done)
        if not os.path.exists(source) or (os.path.exists(target) and not overwrite):
            return False
        if os.path.exists(target) and os.path.samefile(source, target):
            raise RError("file can't be copied both 'from' and 'to'")
        return _succeeds(copy_file, "cannot copy '{}' to '{}'", source, target)

    def copy_file(source: str, target: str) -> None:
        with open(source, "rb") as content, replacing(target) as stream:
            shutil.copyfileobj(content, stream)
        if copy_date or copy_mode:
            (shutil.copystat if copy_date else shutil.copymode)(source, target)

    sources, targets = expanded_paths([from_], "from"), expanded_paths([to], "to")
    if len(targets) == 1 and os.path.isdir(targets[0]):
        targets = [os.path.join(targets[0], Path(source).name) for source in sources]
    elif len(sources) > len(targets):
        raise RError("more 'from' files than 'to' files")
    return logicals([copy(*pair) for pair in zip(cycle(sources), targets)])


@builtin("file.append(file1, file2)")
def file_append(file1: Value, file2: Value) -> Logical:
    """Add the content of each second file to the end of the first."""

    def append(target: str, source: str) -> None:
        write_file(target, Path(source).read_bytes(), append=True)

    return logicals([_succeeds(append, None, *pair) for pair in _pairs(file1, file2)])


@builtin("file.symlink(from, to)")
def file_symlink(from_: Value, to: Value) -> Logical:
    """Make symbolic links."""

    def link(source: str, target: str) -> None:
        os.symlink(source, Path(target, Path(source).name) if os.path.isdir(target) else target)

    return logicals([_succeeds(link, "cannot symlink '{}' to '{}'", *p) for p in _pairs(from_, to)])


@builtin("Sys.readlink(paths)")
def sys_readlink(paths: Value) -> Character:
    """Where each symbolic link leads; an empty string for other files."""
    return strings(
        [os.readlink(path) if os.path.islink(path) else "" for path in expanded_paths([paths])]
    )


@builtin("file.link(from, to)")
def file_link(from_: Value, to: Value) -> Logical:
    """Give files further names: hard links."""
    return logicals([_succeeds(os.link, "cannot link '{}' to '{}'", *p) for p in _pairs(from_, to)])


@builtin('Sys.chmod(paths, mode = "0777", use_umask = TRUE)', visible=False)
def sys_chmod(paths: Value, mode: Value, use_umask: bool) -> Logical:
    """Set the permissions of files."""
    os.umask(mask := os.umask(0o077))
    bits = _mode(mode) & ~mask if use_umask else _mode(mode)
    return logicals(
        [_succeeds(lambda p: os.chmod(p, bits), None, p) for p in expanded_paths([paths])]
    )


@builtin(
    "file.show(..., header, title, delete.file = FALSE, pager, encoding)",
    visible=False,
    ignore=("header", "title", "pager"),
)
def file_show(r: Evaluator, dots: Dots, delete_file: bool) -> None:
    """Page through the text of files."""
    from rlite.library.utils.interaction import page_text

    for path in expanded_paths(dots):
        page_text(r, path, as_strings(r.call("readLines", path, warn=False)).tolist())
        if delete_file:
            os.remove(path)
